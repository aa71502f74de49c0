package runner

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/agent/driver"
	"github.com/mayi/mayi/bridge/agent/internal/git"
	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
)

// stage is a runner between a daemon and an agent that the test plays, with a clock that the test moves.
type stage struct {
	t       *testing.T
	options Options
	r       *runner
	stop    func()
	ahead   atomic.Int64
	// turns gets each turn as it begins.
	turns chan *playedTurn
	// forgetful agents cannot resume, and forgotten ones have lost their conversation.
	forgetful, forgotten atomic.Bool
	opened               atomic.Int64
	// slow keeps the next program from opening.
	slow atomic.Bool
	// old makes the daemon one that knows no runners.
	old atomic.Bool

	mu      sync.Mutex
	sync    wire.Sync
	orders  []wire.Order
	ordered int
	reports []wire.Request
	ended   []string
	// deaf keeps the daemon from hearing that an order was taken.
	deaf bool
}

type playedTurn struct {
	*driver.Run
	text    string
	steered chan string
	end     chan error
}

func (p *playedTurn) say(text string) { p.Tell(driver.Event{Kind: driver.Said, Text: text}) }

func (p *playedTurn) finish(text string) {
	p.say(text)
	p.end <- nil
}

type playedAgent struct {
	*driver.Run
	b    *stage
	turn atomic.Pointer[playedTurn]
}

func (a *playedAgent) ID() string {
	if a.b.forgetful.Load() {
		return ""
	}
	return "conversation"
}

func (a *playedAgent) Turn(ctx context.Context, text string) error {
	turn := &playedTurn{a.Run, text, make(chan string, 9), make(chan error, 1)}
	a.turn.Store(turn)
	a.b.turns <- turn
	select {
	case err := <-turn.end:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (a *playedAgent) Steer(_ context.Context, text string) error {
	turn := a.turn.Load()
	if turn == nil || a.b.forgetful.Load() {
		return driver.ErrNotNow
	}
	turn.steered <- text
	return nil
}

func newStage(t *testing.T) *stage {
	b := &stage{t: t, turns: make(chan *playedTurn, 9)}
	usual := drivers
	t.Cleanup(func() { drivers = usual })
	drivers = append(slices.Clip(drivers), &driver.Driver{Name: "played", Title: "Played", BuiltIn: true, Open: func(ctx context.Context, run *driver.Run) (driver.Agent, error) {
		if b.slow.Swap(false) {
			<-ctx.Done()
			return nil, ctx.Err()
		}
		if run.Resume != "" && b.forgotten.Load() {
			return nil, driver.ErrForgotten
		}
		b.opened.Add(1)
		return &playedAgent{Run: run, b: b}, nil
	}})
	daemon := httptest.NewServer(b.daemon())
	t.Cleanup(daemon.Close)
	b.options = Options{
		Home: HomeIn(t.TempDir()), Daemon: client.Config{URL: daemon.URL, Key: "key"}, Log: slog.New(slog.DiscardHandler),
		Now: func() time.Time { return time.Now().Round(0).Add(time.Duration(b.ahead.Load())) },
	}
	b.up()
	return b
}

func (b *stage) daemon() http.Handler {
	mux := http.NewServeMux()
	route := func(pattern string, answer func(*http.Request) any) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if b.old.Load() {
				http.NotFound(w, r)
				return
			}
			b.mu.Lock()
			defer b.mu.Unlock()
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(answer(r))
		})
	}
	route("POST /api/v1/runners/{id}/sync", func(r *http.Request) any {
		b.sync = wire.Sync{}
		_ = json.NewDecoder(r.Body).Decode(&b.sync)
		b.orders = slices.DeleteFunc(b.orders, func(o wire.Order) bool { return slices.Contains(b.sync.Taken, o.ID) && !b.deaf })
		for len(b.orders) == 0 && r.FormValue("wait") != "0" && r.Context().Err() == nil {
			b.mu.Unlock()
			time.Sleep(time.Millisecond)
			b.mu.Lock()
		}
		if b.deaf && len(b.sync.Taken) > 0 {
			panic(http.ErrAbortHandler)
		}
		return wire.Orders{Orders: b.orders}
	})
	route("POST /api/v1/approvals", func(r *http.Request) any {
		var report wire.Request
		_ = json.NewDecoder(r.Body).Decode(&report)
		if !report.FactsFollow && !slices.ContainsFunc(b.reports, func(old wire.Request) bool { return old.RelayKey == report.RelayKey }) {
			b.reports = append(b.reports, report)
		}
		return wire.Approval{ID: "id", Request: report, Status: wire.StatusPending}
	})
	route("GET /api/v1/approvals", func(*http.Request) any { return wire.Page{} })
	route("DELETE /api/v1/sessions/{id}", func(r *http.Request) any {
		b.ended = append(b.ended, r.PathValue("id"))
		return struct{}{}
	})
	return mux
}

func (b *stage) up() {
	ctx, cancel := context.WithCancel(context.Background())
	r, err := load(ctx, b.options)
	must(b.t, err)
	done := make(chan error)
	go func() { done <- r.run() }()
	b.r, b.stop = r, sync.OnceFunc(func() {
		cancel()
		must(b.t, <-done)
	})
	b.t.Cleanup(b.stop)
	must(b.t, r.awaitSync())
}

// crash leaves the disk as it is now, and starts another runner on it.
func (b *stage) crash() {
	crashed := HomeIn(b.t.TempDir())
	b.r.mu.Lock()
	err := os.CopyFS(crashed.file("sessions"), os.DirFS(b.options.Home.file("sessions")))
	b.r.mu.Unlock()
	must(b.t, err)
	b.mu.Lock()
	reported := len(b.reports)
	b.mu.Unlock()
	b.stop()
	b.mu.Lock()
	b.reports, b.deaf = b.reports[:reported], false
	b.mu.Unlock()
	b.options.Home = crashed
	b.up()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (b *stage) await(what string, done func() bool) {
	b.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(time.Millisecond) {
		b.mu.Lock()
		finished := done()
		b.mu.Unlock()
		if finished {
			return
		} else if time.Now().After(deadline) {
			b.t.Fatalf("waited in vain for %s", what)
		}
	}
}

func (b *stage) start(text string, setup Setup) (id string, behind bool) {
	b.t.Helper()
	if setup.Agent = "played"; setup.Dir == "" {
		setup.Dir = b.t.TempDir()
	}
	id, behind, err := b.r.start(task{Setup: setup, Text: text, Env: []string{"SECRET=hunter2"}, Account: account(b.options.Daemon)})
	must(b.t, err)
	return id, behind
}

func (b *stage) order(order wire.Order) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.ordered++
	order.ID = "order-" + strconv.Itoa(b.ordered)
	b.orders = append(b.orders, order)
}

// tell sends a message, and waits until the runner has taken it.
func (b *stage) tell(id, text string) {
	b.t.Helper()
	b.order(wire.Order{Kind: wire.OrderMessage, SessionID: id, Text: text})
	b.await("the message to be taken", func() bool { return len(b.orders) == 0 })
}

func (b *stage) turn() *playedTurn {
	b.t.Helper()
	b.await("a turn", func() bool { return len(b.turns) > 0 })
	return <-b.turns
}

// report waits for the nth report, which must be the last so far.
func (b *stage) report(n int) (report wire.Request) {
	b.t.Helper()
	b.await("report "+strconv.Itoa(n), func() bool {
		if len(b.reports) != n {
			return false
		}
		report = b.reports[n-1]
		return true
	})
	must(b.t, b.r.awaitSync())
	return report
}

func (b *stage) awaitState(id string, state wire.SessionState) {
	b.t.Helper()
	b.await(id+" to be "+string(state), func() bool {
		return slices.ContainsFunc(b.sync.Runs, func(run wire.Run) bool { return run.SessionID == id && run.State == state })
	})
}

// pass moves the clock, and lets the runner act on it.
func (b *stage) pass(d time.Duration) {
	for b.r.tick(); d > 0; d -= 30 * time.Second {
		b.ahead.Add(int64(30 * time.Second))
		b.r.tick()
	}
	must(b.t, b.r.awaitSync())
	must(b.t, b.r.awaitSync()) // what follows the first has happened by then
}

// fact returns the body of a report's fact, and fails if it has none with that code.
func (b *stage) fact(report wire.Request, code string) string {
	b.t.Helper()
	i := slices.IndexFunc(report.Facts, func(fact wire.Fact) bool { return fact.Code == code })
	if i < 0 {
		b.t.Fatalf("the report has no %s: %+v", code, report)
	}
	return report.Facts[i].Body
}

func repository(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "shop")
	must(t, os.Mkdir(dir, 0o700))
	inGit(t, dir, "init")
	inGit(t, dir, "commit", "--allow-empty", "-m", "first")
	return dir
}

func inGit(t *testing.T, dir string, args ...string) string {
	t.Helper()
	out, err := git.Run(t.Context(), dir, append([]string{"-c", "user.name=Test", "-c", "user.email=test@lab.test", "-c", "commit.gpgSign=false"}, args...)...)
	must(t, err)
	return out
}
