package survival

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

// watchMemory logs the most that the daemon holds until the test ends, and fails the test past the bound.
// It counts anonymous memory: the pages of the mapped database are the kernel's to drop.
func (s *site) watchMemory(boundMiB int) {
	var peak int
	var watching sync.WaitGroup
	watching.Go(func() {
		for ; s.t.Context().Err() == nil; time.Sleep(10 * time.Millisecond) {
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.Pid()))
			_, figure, _ := strings.Cut(string(status), "RssAnon:")
			var kiB int
			_, _ = fmt.Sscan(figure, &kiB) // a peak of zero is caught below
			peak = max(peak, kiB>>10)
		}
	})
	s.t.Cleanup(func() {
		watching.Wait()
		if s.t.Logf("the daemon held at most %d MiB", peak); peak == 0 || peak > boundMiB {
			s.t.Errorf("want at most %d MiB", boundMiB)
		}
	})
}

func large(summary string) wire.Request {
	return wire.Request{Summary: summary, Content: strings.Repeat("a line of text\n", wire.MaxContent/15)}
}

func TestSlowSenders(t *testing.T) {
	s := start(t, rig.Setup{})
	s.watchMemory(150)
	for range 300 {
		dial(t, s.Address, "")
		dial(t, s.Address, "POST /api/v1/approvals HTTP/1.1\r\nHost: ")
		dial(t, s.Address, head("POST", "/api/v1/approvals", rig.OtherKey, fmt.Sprint("Content-Length: ", wire.MaxBody))+`{"summary": "`)
	}
	s.wantRoundTrip("served")
}

func TestSlowReaders(t *testing.T) {
	s := start(t, rig.Setup{})
	s.watchMemory(150)
	asked, err := s.Client(rig.OtherKey).Create(t.Context(), large("awaited by many"))
	rig.Must(t, err)
	s.awaitMail(asked.Summary)
	for range 150 {
		// Several responses, as the socket's buffers would take the first.
		dial(t, s.Address, strings.Repeat(head("GET", "/api/v1/approvals/"+asked.ID+"?wait=60", rig.OtherKey), 8))
	}
	_, err = s.admin.Decide(t.Context(), asked.ID, wire.Ruling{Decision: wire.Denied})
	rig.Must(t, err)
	s.wantRoundTrip("served")
}

func TestAStalledEventStream(t *testing.T) {
	s := start(t, rig.Setup{InLimits: "pending_per_key = 1000"})
	s.watchMemory(150)
	stream, err := http.ReadResponse(bufio.NewReader(dial(t, s.Address, head("GET", "/api/v1/events/stream", rig.OtherKey))), nil)
	rig.Must(t, err)
	other, note := s.Client(rig.OtherKey), strings.Repeat("长", 20_000)
	var settled []string
	for range 120 { // 7 MB of events, which is more than the socket's buffers take
		asked, err := other.Create(t.Context(), request("unread", time.Hour))
		rig.Must(t, err)
		_, err = s.admin.Decide(t.Context(), asked.ID, wire.Ruling{Decision: wire.Denied, Note: note})
		rig.Must(t, err)
		settled = append(settled, asked.ID)
	}
	approval, err := s.Client(rig.FullKey).Ask(t.Context(), request("served", time.Hour))
	if err != nil || !approval.Allowed {
		t.Errorf("another key got %s: %v", approval.Status, err)
	}

	events := bufio.NewScanner(stream.Body)
	events.Buffer(nil, 1<<20)
	for len(settled) > 0 && events.Scan() {
		if strings.HasPrefix(events.Text(), `data: {"id":"`+settled[0]) {
			settled = settled[1:]
		}
	}
	if len(settled) > 0 {
		t.Errorf("the stream ended %d events short: %v", len(settled), events.Err())
	}
	t.Cleanup(func() { s.Kill(); _ = stream.Body.Close() }) // Close reads to the end
}

func TestAKeyFloods(t *testing.T) {
	s := start(t, rig.Setup{InMail: "per_minute = 1000000"})
	s.watchMemory(500)
	flooding, enough := context.WithTimeout(t.Context(), rig.Patience)
	var flood sync.WaitGroup
	defer flood.Wait()
	defer enough()
	var taken, refused atomic.Int32
	flooder, big := s.Client(rig.OtherKey), large("a large one")
	big.Tier = "plan"
	for n := range 240 {
		asked, most := []wire.Request{{Summary: "pending"}, {Summary: "settled", Tier: "plan"}}[n%2], 500
		if n < 40 {
			asked, most = big, 1
		}
		flood.Go(func() {
			for i := 0; i < most && flooding.Err() == nil; i++ {
				_, err := flooder.Create(flooding, asked)
				if refusal, ok := errors.AsType[*wire.Error](err); ok && refusal.Code == wire.CodeTooManyPending {
					refused.Add(1)
				} else if err == nil {
					taken.Add(1)
				}
			}
		})
	}
	rig.Eventually(t, "the flood to reach its limit", func() bool { return refused.Load() > 0 })
	s.wantRoundTrip("served")
	page, err := flooder.List(t.Context(), wire.Query{Status: wire.StatusPending, Limit: 1000})
	if enough(); err == nil && len(page.Approvals) != 100 {
		t.Errorf("the key has %d pending, want its limit of 100", len(page.Approvals))
	}
	t.Logf("%d requests of the flood were taken, and %d refused", taken.Load(), refused.Load())
}

func TestUnrelatedMail(t *testing.T) {
	s := start(t, rig.Setup{})
	s.watchMemory(60)
	behind := s.create("behind", time.Hour)
	mail, body := s.awaitMail("behind"), strings.Repeat("Yes, this is about something else.\r\n", 60)
	for n := range 10_000 {
		raw := fmt.Sprintf("From: news@example.com\r\nTo: %s\r\nSubject: Issue %d\r\nMessage-ID: <%[2]d@example.com>\r\n\r\n%s", rig.Bridge, n, body)
		rig.Must(t, s.mail.Deliver(rig.Bridge, []byte(raw)))
	}
	rig.Must(t, s.deliver(mail.Reply("no")))
	s.wantRoundTrip("served")
	s.wantOutcome(behind, wire.StatusDenied, wire.ViaHuman)
	if entries := s.audit(); len(entries) > 8 {
		t.Errorf("two requests left %d audit entries; other people's mail must leave none", len(entries))
	}
}
