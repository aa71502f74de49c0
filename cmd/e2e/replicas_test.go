//go:build integration && unix

package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
	"github.com/mayi/mayi/store/pgtest"
)

// cluster is three daemons on one PostgreSQL, and on Postfix and Dovecot.
type cluster struct {
	rig.Replicas
	database *pgtest.Server
	url      string
	mail     rig.Mail
}

func TestThreeReplicas(t *testing.T) {
	t.Parallel()
	c := &cluster{mail: rig.StartStack(t)}
	c.database, c.url = rig.StartPostgres(t)
	c.Replicas = rig.StartReplicas(t, rig.Setup{Mail: c.mail, InMail: "per_minute = 1000"}.OnPostgres(c.url), 3)
	step := func(name string, run func(t *testing.T, r rig.Replicas)) {
		if !t.Run(name, func(t *testing.T) { run(t, c.LeaderFirst()) }) {
			t.FailNow()
		}
	}
	step("one mail wakes a waiter elsewhere, and the grant is shared", c.roundTrip)
	step("of racing decisions one wins", c.race)
	step("a stream resumes elsewhere", c.resumeStream)
	step("a console login holds everywhere", c.shareLogin)
	step("the mail replica is killed", c.killLeader)
	step("the mail replica freezes", c.freezeLeader)
	step("the database restarts", c.restartDatabase)

	chain := c.Replicas[0].Admin("audit", "verify")
	password, _ := parsed(t, c.url).User.Password()
	for _, d := range c.Replicas {
		wantResult(t, d.Admin("audit", "verify"), 0, "whole", chain.Stdout)
		if d.Stop(); strings.Contains(d.Stderr(), password) {
			t.Error("the database's password is in a log")
		}
	}
}

func parsed(t *testing.T, address string) *url.URL {
	u, err := url.Parse(address)
	rig.Must(t, err)
	return u
}

func createOn(t *testing.T, d *rig.Daemon, request wire.Request) string {
	t.Helper()
	approval, err := d.Client(rig.AgentKey).Create(t.Context(), request)
	rig.Must(t, err)
	return approval.ID
}

func wantSettledOn(t *testing.T, d *rig.Daemon, id string, status wire.Status) {
	t.Helper()
	if got, err := d.Client(rig.AgentKey).Get(t.Context(), id, rig.Patience); err != nil || got.Status != status {
		t.Fatalf("got %+v, %v; want %s", got, err, status)
	}
}

// askAny starts an ask that knows every replica, and tries them in that order.
func askAny(t *testing.T, r rig.Replicas, summary string) *rig.Process {
	return ask(t, r[0], summary, "--url", r.URL())
}

func (c *cluster) wantOneMail(t *testing.T, subject string) {
	t.Helper()
	if count := len(rig.Received(t, c.mail, rig.Alice, "request", subject)); count != 1 {
		t.Errorf("%d mails were sent", count)
	}
}

// awaitMailed waits until the store knows that all mail is out. Before that, a crash may repeat one.
func (c *cluster) awaitMailed(t *testing.T, d *rig.Daemon, subject string) {
	rig.Await(t, c.mail, rig.Alice, "request", subject)
	rig.Eventually(t, "the mail to be on record", func() bool {
		log := d.Admin("audit", "export").Stdout
		return strings.Contains(log[max(0, strings.LastIndex(log, subject)):], `"event":"mailed"`)
	})
}

func (c *cluster) roundTrip(t *testing.T, r rig.Replicas) {
	id := createOn(t, r[1], wire.Request{Summary: "across replicas", Tool: "Bash", SessionID: "night"})
	rig.Answer(t, c.mail, rig.Alice, "across replicas", "always")
	wantSettledOn(t, r[2], id, wire.StatusApproved)
	c.wantOneMail(t, "across replicas")
	for _, d := range r {
		wantOutcome(t, ask(t, d, "granted", "--tool", "Bash", "--session", "night"), 0, wire.ViaGrant)
	}
	rig.Must(t, r[1].Client(rig.AgentKey).EndSession(t.Context(), "night"))
	if left, err := r[2].Client(rig.AgentKey).Grants(t.Context()); err != nil || len(left) > 0 {
		t.Errorf("after the session: %v, %v", left, err)
	}
}

func (c *cluster) race(t *testing.T, r rig.Replicas) {
	for round := range 10 {
		id := createOn(t, r[round%3], wire.Request{Summary: "raced"})
		told, won := make([]string, 6), make(chan string, 6)
		var racers sync.WaitGroup
		for i := range told {
			admin := r[i%3].Client(rig.AdminKey)
			racers.Go(func() {
				got, err := admin.Decide(t.Context(), id, wire.Ruling{Decision: []wire.Decision{wire.Approved, wire.Denied}[i%2], Note: fmt.Sprint("racer ", i)})
				if refusal, ok := errors.AsType[*wire.Error](err); ok && refusal.Code == wire.CodeAlreadyDecided {
					got = *refusal.Approval
				} else if won <- got.Note; err != nil {
					t.Error(err)
				}
				told[i] = fmt.Sprint(got.Status, " by ", got.Note)
			})
		}
		if racers.Wait(); len(won) != 1 || len(slices.Compact(told)) != 1 {
			t.Fatalf("%d won, and they were told %q", len(won), told)
		}
	}
}

// eventsFrom opens a replica's stream. next returns the data and the id of the next event.
func eventsFrom(t *testing.T, d *rig.Daemon, lastID string) (next func() (data, id string)) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, d.URL+"/api/v1/events/stream", nil)
	rig.Must(t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + rig.AgentKey}, "Last-Event-Id": {lastID}}
	response, err := (&http.Client{Timeout: rig.Patience}).Do(request)
	rig.Must(t, err)
	t.Cleanup(func() { response.Body.Close() })
	lines := bufio.NewScanner(response.Body)
	next = func() (data, id string) {
		for lines.Scan() {
			if name, value, _ := strings.Cut(lines.Text(), ": "); name == "data" {
				data = value
			} else if name == "id" {
				return data, value
			}
		}
		t.Fatalf("the stream ended: %v", lines.Err())
		return "", ""
	}
	next() // connected
	return next
}

func (c *cluster) resumeStream(t *testing.T, r rig.Replicas) {
	settleOn := func(d *rig.Daemon) string {
		id := createOn(t, d, wire.Request{Summary: "streamed"})
		_, err := d.Client(rig.AgentKey).Cancel(t.Context(), id)
		rig.Must(t, err)
		return id
	}
	next := eventsFrom(t, r[0], "")
	want := func(request string) (eventID string) {
		data, eventID := next()
		if !strings.Contains(data, request) {
			t.Fatalf("got %s, want the event of %s", data, request)
		}
		return eventID
	}
	last := want(settleOn(r[1]))
	missed := []string{settleOn(r[2]), settleOn(r[0])}
	next = eventsFrom(t, r[1], last)
	want(missed[0])
	want(missed[1])
	want(settleOn(r[2]))
}

func (c *cluster) shareLogin(t *testing.T, r rig.Replicas) {
	link, err := r[0].Client(rig.AdminKey).ConsoleLink(t.Context())
	rig.Must(t, err)
	path := parsed(t, link.URL).Path
	jar, err := cookiejar.New(nil) // cookies ignore the port, so the replicas pass for one site
	rig.Must(t, err)
	root := "/" // and then that of the login's pages
	signedIn := func(address string) bool {
		response, err := (&http.Client{Jar: jar}).Get(address)
		rig.Must(t, err)
		defer response.Body.Close()
		landed := response.Request.URL.Path
		if response.StatusCode != http.StatusOK || !strings.HasPrefix(landed, "/in/") || !strings.HasSuffix(landed, "/") {
			return false
		}
		root = landed
		return true
	}
	got := []bool{signedIn(r[2].URL + root), signedIn(r[1].URL + path)}
	got = append(got, signedIn(r[2].URL+root), signedIn(r[0].URL+path))
	if !slices.Equal(got, []bool{false, true, true, false}) {
		t.Errorf("signed in before, by the link, on another replica, and by the spent link: %v", got)
	}
}

// loseLeader has a client wait on the mail replica, loses that, and only then sends the reply.
func (c *cluster) loseLeader(t *testing.T, r rig.Replicas, subject string, lose func()) {
	asking := askAny(t, r, subject)
	c.awaitMailed(t, r[1], subject)
	lose()
	lost := time.Now()
	rig.Answer(t, c.mail, rig.Alice, subject, "yes")
	approval := wantOutcome(t, asking, 0, wire.ViaHuman)
	t.Logf("the reply was read after %v, and the client knew after %v", approval.DecidedAt.Sub(lost), time.Since(lost))
	if approval.DecidedAt.Sub(lost) > 10*time.Second {
		t.Error("that is later than the 10 s that are promised")
	}
	c.wantOneMail(t, subject)
}

func (c *cluster) killLeader(t *testing.T, r rig.Replicas) {
	c.loseLeader(t, r, "through a kill", r[0].Kill)
	r[0].Up()
}

func (c *cluster) freezeLeader(t *testing.T, r rig.Replicas) {
	c.loseLeader(t, r, "through a freeze", func() { r[0].Signal(syscall.SIGSTOP) })
	r[0].Signal(syscall.SIGCONT)
	rig.Eventually(t, "the thawed replica to give up the mail", func() bool { return !r[0].DoesMail() })
	asking := ask(t, r[0], "after the thaw")
	rig.Answer(t, c.mail, rig.Alice, "after the thaw", "yes")
	wantOutcome(t, asking, 0, wire.ViaHuman)
	c.wantOneMail(t, "after the thaw")
}

func (c *cluster) restartDatabase(t *testing.T, r rig.Replicas) {
	asking := askAny(t, r, "through an outage")
	c.awaitMailed(t, r[0], "through an outage")
	before := r[0].Admin("audit", "export").Stdout
	c.database.Crash()

	r[2].Stop()
	r[2].Up()
	for _, d := range r {
		_, err := d.Client(rig.FullKey).Create(t.Context(), wire.Request{Summary: "in the outage"})
		refusal, _ := errors.AsType[*wire.Error](err)
		if refusal == nil || refusal.Code != wire.CodeUnavailable || d.Probe("/readyz") != http.StatusServiceUnavailable || d.Probe("/healthz") != http.StatusOK {
			t.Errorf("got %v, with /readyz %d", err, d.Probe("/readyz"))
		}
	}
	rig.Answer(t, c.mail, rig.Alice, "through an outage", "yes")
	wantOutcome(t, askAny(t, r, "in the outage"), 4, wire.ViaTransport)

	rig.Must(t, c.database.Resume())
	wantOutcome(t, asking, 0, wire.ViaHuman)
	c.wantOneMail(t, "through an outage")
	for _, d := range r {
		d.AwaitReady()
	}
	wantResult(t, r[2].Admin("audit", "export"), 0, strings.TrimSuffix(before, `,"last":true}`+"\n"))
}
