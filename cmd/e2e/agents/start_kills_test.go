//go:build integration && linux

package agents

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-message/mail"

	"github.com/mayi/mayi/cmd/internal/rig"
)

var seed = flag.Uint64("seed", 1, "seeds the kills among the messages")

func TestEachMessageIsDeliveredOnceOrItsWriterIsTold(t *testing.T) {
	for replicas, agent := range map[int]held{1: heldCodex, 2: heldClaude} {
		t.Run(fmt.Sprint(agent.name, " with ", replicas, " daemons"), func(t *testing.T) {
			d := newDesk(t, toolCall{})
			d.daemon.Stop()
			setup := rig.Setup{Mail: d.mail, InMail: "per_minute = 6000"}
			if replicas > 1 {
				_, url := rig.StartPostgres(t)
				setup = setup.OnPostgres(url)
			}
			daemons := rig.StartReplicas(t, setup, replicas)
			d.daemon, d.env = daemons[0], []string{"MAYI_URL=" + daemons.URL()}
			d.sendThroughKills(agent, daemons, rand.New(rand.NewPCG(*seed, uint64(replicas))))
		})
	}
}

func (d *desk) sendThroughKills(agent held, daemons rig.Replicas, random *rand.Rand) {
	const messages = 200
	text := func(n int) string { return fmt.Sprintf("Count shelf %03d.", n) }
	heard := d.play(step{words: lastWords})
	runner := d.runner()
	d.start(agent)
	report := d.awaitMail(lastWords)
	for n := range messages {
		rig.Send(d.t, d.mail, report.Reply(text(n)))
		time.Sleep(time.Duration(random.IntN(150)) * time.Millisecond)
		switch random.IntN(25) {
		case 0:
			daemon := daemons[random.IntN(len(daemons))]
			daemon.Kill()
			daemon.Up()
		case 1:
			runner.Kill()
			runner = d.runner()
		}
	}

	var told, missing []string
	d.t.Cleanup(func() {
		d.t.Logf("of %d messages, %d were only reported; unaccounted for: %q", messages, len(told), missing)
	})
	rig.Eventually(d.t, "every message to be accounted for", func() bool {
		told, missing = nil, nil
		requests, doubted := strings.Join(heard.all(), ""), d.doubted()
		for n := range messages {
			switch {
			case strings.Contains(requests, text(n)):
			case strings.Contains(doubted, text(n)):
				told = append(told, text(n))
			default:
				missing = append(missing, text(n))
			}
		}
		return len(missing) == 0
	})
	for _, request := range heard.all() { // each holds the whole conversation so far
		last := -1
		for n := range messages {
			at := strings.Index(request, text(n))
			if at >= 0 && (at < last || strings.Count(request, text(n)) > 1) {
				d.t.Fatalf("%q came twice, or out of its order: %s", text(n), request)
			}
			last = max(last, at)
		}
	}
	if len(told) > messages/2 {
		d.t.Error("most messages were only reported")
	}
}

// doubted is all that mail says an agent may not have read. A long list is whole only in an attachment.
func (d *desk) doubted() (text string) {
	for _, raw := range d.mail.Messages(rig.Alice) {
		parts, err := mail.CreateReader(bytes.NewReader(raw))
		rig.Must(d.t, err)
		for part, err := parts.NextPart(); err == nil; part, err = parts.NextPart() {
			body, _ := io.ReadAll(part.Body)
			_, doubted, _ := strings.Cut(string(body), "may not have read")
			text += doubted
		}
	}
	return text
}

// BenchmarkResume times a reply from its arrival to the model's next request, and the bare program from its start to the same.
func BenchmarkResume(b *testing.B) {
	d := newDesk(b, toolCall{})
	asked := make(chan time.Time, 1)
	d.model.follow(func(string, int) step {
		asked <- time.Now()
		return step{words: fmt.Sprintf("report %d.", d.model.answers.Load())}
	})
	const conversation = "3f2b8c1e-5d47-4a90-b6e2-0c9a7d41f583"
	rig.Run(b, d.command("claude", "-p", goal, "--session-id", conversation), "")
	<-asked
	d.runner()
	d.start(heldClaude)
	<-asked
	var ours, bare []time.Duration
	for round := 1; b.Loop(); round++ {
		rig.Eventually(b, "the report", func() bool { return len(d.mails("report ")) == round })
		began := time.Now()
		rig.Run(b, d.command("claude", "-p", "Go on", "--resume", conversation), "")
		bare = append(bare, (<-asked).Sub(began))
		rig.Send(b, d.mail, d.mails("report ")[round-1].Reply(fmt.Sprint("Go on with step ", round)))
		began = time.Now()
		ours = append(ours, (<-asked).Sub(began))
	}
	slices.Sort(ours)
	slices.Sort(bare)
	b.ReportMetric(ours[len(ours)/2].Seconds(), "reply-s")
	b.ReportMetric(bare[len(bare)/2].Seconds(), "bare-s")
}
