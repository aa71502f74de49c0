// Package runner holds the agents that mayi starts, on the machine where they work. It keeps their sessions on disk,
// reports every end, and takes messages, stops and tasks from the daemon.
//
// A crash may repeat an order or a report, and both are recognised. It never repeats a message to an agent.
package runner

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/mayi/mayi/bridge/agent/internal/child"
	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/wire"
)

const (
	// DefaultAtOnce is how many agents work at a time, unless Options say otherwise.
	DefaultAtOnce = 3
	// silentAfter is how long an agent may show no progress before the person is told.
	silentAfter = 30 * time.Minute
	// keepFor outlasts the session's last report, so that no reply to it comes too late.
	keepFor = wire.ResumeFor + time.Hour
	// farewellWithin bounds the last word to the daemon.
	farewellWithin = 3 * time.Second
	lockFile       = "lock"
)

// ErrRunning means that this Home has a runner already.
var ErrRunning = errors.New("a runner is already running; 'mayi runner stop' ends it")

// Options say where a runner lives, and whom it works for.
type Options struct {
	Home   Home
	Daemon client.Config
	// AtOnce is how many agents may work at a time.
	AtOnce  int
	Version string
	Log     *slog.Logger
	// Now is the wall clock, which goes on while a laptop sleeps. It may be nil.
	Now func() time.Time
}

type runner struct {
	Options
	id, machine string
	daemon      *client.Client
	lock        *flock.Flock
	// ctx ends, with errInterrupted, when the runner does.
	ctx     context.Context
	quit    func()
	working sync.WaitGroup

	mu       sync.Mutex
	sessions map[string]*session
	projects []Project
	tickedAt time.Time
	link
}

// Run is the runner. It returns when ctx ends or it is told to stop, after it has ended its agents.
func Run(ctx context.Context, options Options) error {
	if _, set := os.LookupEnv("PATH"); !set { // a shell would still find Git, and Go does not
		_ = os.Setenv("PATH", "/usr/local/bin:/usr/bin:/bin") // the name is valid
	}
	r, err := load(ctx, options)
	if err != nil {
		return err
	}
	return r.run()
}

func (r *runner) run() error {
	defer r.lock.Close()
	defer r.daemon.Close()
	defer r.quit()
	socket, err := r.serve()
	if err != nil {
		return err
	}
	defer socket.Close()
	r.Log.Info("running", "daemon", r.Daemon.URL, "sessions", len(r.sessions))
	r.working.Go(r.listen)
	for ticks := time.Tick(time.Second); r.ctx.Err() == nil; {
		select {
		case <-ticks:
			r.tick()
		case <-r.ctx.Done():
		}
	}
	r.mu.Lock() // whoever starts work holds it, and looks at ctx first
	r.Log.Info("stopping")
	r.mu.Unlock()
	r.working.Wait()
	for _, s := range r.snapshot() {
		r.release(s)
	}
	farewell, cancel := context.WithTimeout(context.WithoutCancel(r.ctx), farewellWithin)
	defer cancel()
	_, _ = r.exchange(farewell, 0) // what is not posted now is posted by the next runner
	return nil
}

// load takes the Home for itself, and takes up what the last runner left. The caller must run the result.
func load(ctx context.Context, options Options) (*runner, error) {
	if err := os.MkdirAll(options.Home.State, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(options.Home.file(lockFile))
	if locked, err := lock.TryLock(); !locked {
		return nil, cmp.Or(err, ErrRunning)
	}
	if options.Now == nil {
		options.Now = func() time.Time { return time.Now().Round(0) }
	}
	options.AtOnce = cmp.Or(options.AtOnce, DefaultAtOnce)
	r := &runner{Options: options, lock: lock, sessions: map[string]*session{}, link: link{stale: true}}
	var err error
	r.id, err = readJSON[string](r.Home.file("id"))
	if errors.Is(err, os.ErrNotExist) {
		r.id = rand.Text()
		err = writeJSON(r.Home.file("id"), r.id)
	}
	if err == nil {
		r.machine, err = os.Hostname()
	}
	if err == nil {
		r.daemon, err = client.New(r.Daemon)
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	var end context.CancelCauseFunc
	r.ctx, end = context.WithCancelCause(context.WithoutCancel(ctx))
	r.quit = func() { end(errInterrupted) }
	context.AfterFunc(ctx, r.quit)

	records, damaged := r.Home.records()
	if damaged != nil {
		r.Log.Error("some sessions are left out", "error", damaged)
	}
	for _, each := range records {
		s := &session{record: each}
		r.sessions[s.ID] = s
		if s.State != wire.SessionActive {
			continue
		}
		child.KillMarked(r.mark(s))
		if s.Opening {
			s.State, s.Inbox, s.Handed = wire.SessionQueued, append(s.Handed, s.Inbox...), nil
			continue
		}
		s.orphaned = true
		r.conclude(s, r.Home.lastSaid(&s.record), errInterrupted)
	}
	return r, nil
}

// mark is in the environment of the session's agent, and so of all that it starts.
func (r *runner) mark(s *session) string { return "MAYI_HELD=" + r.Home.sessionFile(s.ID, heldFile) }

// snapshot returns the sessions, those first that have been longest in their state.
func (r *runner) snapshot() []*session {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.sorted()
}

// The methods from here to tick are called with mu held.

func (r *runner) sorted() []*session {
	return slices.SortedFunc(maps.Values(r.sessions), func(a, b *session) int { return cmp.Or(a.Since.Compare(b.Since), cmp.Compare(a.ID, b.ID)) })
}

// save logs a failure, and tick tries again.
func (r *runner) save(s *session) error {
	err := writeJSON(r.Home.sessionFile(s.ID, recordFile), s.record)
	if err != nil && !s.unsaved {
		r.Log.Error("saving a session", "session", s.ID, "error", err)
	}
	s.unsaved = err != nil
	return err
}

func (r *runner) setState(s *session, state wire.SessionState) {
	s.State, s.Since = state, r.Now()
	r.resync()
}

// add makes a session that has its task still to do. The caller saves it.
func (r *runner) add(id, project string, setup Setup, task string) *session {
	s := &session{record: record{ID: id, Project: project, Setup: setup, Task: task}}
	r.sessions[id] = s
	r.deliver(s, message{Text: task})
	return s
}

// deliver puts a message on its way. The caller saves the session.
func (r *runner) deliver(s *session, m message) {
	s.Inbox = append(s.Inbox, m)
	switch {
	case s.turn != nil && s.turn.silent && !m.Ours: // only a person may take a long build for a hang
		s.turn.end(errReplaced)
	case s.turn != nil:
		s.turn.poke()
	case s.State != wire.SessionQueued:
		r.setState(s, wire.SessionQueued)
	}
}

func (r *runner) count(which func(*session) bool) (n int) {
	for _, s := range r.sessions {
		if which(s) {
			n++
		}
	}
	return n
}

// schedule starts as many queued sessions as there is room for.
func (r *runner) schedule() {
	room := r.AtOnce - r.count((*session).works)
	for _, s := range r.sorted() {
		if room <= 0 || r.ctx.Err() != nil {
			return
		}
		if s.State != wire.SessionQueued || !s.listed || s.unsaved || r.Home.isTaken(s.ID) {
			continue
		}
		room--
		ctx, end := context.WithCancelCause(r.ctx)
		s.turn = &turn{end: end, news: make(chan struct{}, 1), done: make(chan struct{}), heardAt: r.Now()}
		s.Opening = s.agent == nil
		r.setState(s, wire.SessionActive)
		r.working.Go(func() { r.work(ctx, s) })
	}
}

// tick does what is due by the clock.
func (r *runner) tick() {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := r.Now()
	slept := now.Sub(r.tickedAt) > time.Minute // and so did the agents
	r.tickedAt = now
	for _, s := range r.sessions {
		switch t := s.turn; {
		case s.unsaved:
			_ = r.save(s)
		case t != nil && (slept || s.agent != nil && s.agent.Asking()):
			t.heardAt = now
		case t != nil && !t.silent && now.Sub(t.heardAt) >= silentAfter:
			t.silent = true
			r.reportSilence(s)
		case s.State == wire.SessionPaused && !now.Before(s.WakeAt):
			r.deliver(s, message{Ours: true, Text: "A usage limit interrupted you, and has now ended. Go on with your work. The latest instruction was:\n\n" + s.Goal})
			_ = r.save(s)
		}
	}
	r.schedule()
}

// expire ends the sessions that can no longer be resumed. It follows a sync that brought no orders, so none has a reply on its way.
func (r *runner) expire(ctx context.Context) {
	r.mu.Lock()
	over := slices.DeleteFunc(r.sorted(), func(s *session) bool {
		return !s.rests() || len(s.Outbox)+len(s.Orders) > 0 || r.Now().Sub(s.Since) < keepFor || r.Home.isTaken(s.ID)
	})
	r.mu.Unlock()
	for _, s := range over {
		if err := r.daemon.EndSession(ctx, s.ID); err != nil && !hasCode(err, wire.CodeNotFound) {
			return
		}
		r.release(s)
		r.mu.Lock()
		delete(r.sessions, s.ID)
		r.resync()
		r.mu.Unlock()
		if err := r.Home.remove(ctx, &s.record); err != nil {
			r.Log.Warn("a session has ended, but not all of it is removed", "session", s.ID, "error", err)
		}
	}
}

// remove deletes a session's files. A worktree that holds work stays, and doctor names it.
func (h Home) remove(ctx context.Context, s *record) error {
	err := errors.Join(os.RemoveAll(h.sessionFile(s.ID, "")), os.RemoveAll(h.workFile(s.ID, attachmentsFolder)))
	if s.Worktree {
		if kept := h.worktreeOf(s).remove(ctx); kept != nil {
			return errors.Join(err, fmt.Errorf("its worktree is kept: %w", kept))
		}
	}
	return errors.Join(err, os.RemoveAll(h.workFile(s.ID, "")))
}

func hasCode(err error, codes ...wire.Code) bool {
	refusal, ok := errors.AsType[*wire.Error](err)
	return ok && slices.Contains(codes, refusal.Code)
}

// headline is the start of an instruction, for a list.
func (s *record) headline() string {
	if s.NoGoal {
		return ""
	}
	return display.Headline(s.Task)
}
