package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/agent/driver"
	"github.com/mayi/mayi/bridge/agent/internal/child"
	"github.com/mayi/mayi/bridge/client"
)

// Why the runner itself ends a turn, besides driver.ErrStopped.
var (
	errInterrupted = errors.New("the runner stopped")
	errReplaced    = errors.New("a message interrupted the silent agent")
	errTaken       = errors.New("a person took the session over")
)

func (t *turn) poke() { child.Offer(t.news, struct{}{}) }

// work runs one turn, on all the messages that wait, and puts the session to rest.
func (r *runner) work(ctx context.Context, s *session) {
	t := s.turn
	defer close(t.done)
	defer t.end(nil)
	var said string
	err := r.prepare(ctx, s)
	if err == nil {
		said, err = r.converse(ctx, s, t)
	}
	if cause := context.Cause(ctx); cause != nil {
		err = cause
	}

	r.mu.Lock()
	cannotResume := s.agent != nil && s.agent.Running() && s.Conversation == ""
	keep := cannotResume && ctx.Err() == nil && r.count(func(other *session) bool { return other.agent != nil && !other.works() }) < r.AtOnce
	r.mu.Unlock()
	if _, crashed := errors.AsType[*child.ExitError](err); crashed || ctx.Err() != nil || errors.Is(err, driver.ErrStopped) {
		child.KillMarked(r.mark(s))
	}
	if !keep {
		r.release(s)
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	s.turn = nil
	r.conclude(s, said, err)
	r.schedule()
}

// release ends the session's program, if it has one.
func (r *runner) release(s *session) {
	r.mu.Lock()
	agent := s.agent
	s.agent = nil
	r.mu.Unlock()
	if agent != nil {
		agent.Close()
		agent.Daemon.Close()
	}
}

// prepare gives the session its folder and its agent. If that fails, its messages count as handed over, and are so reported.
func (r *runner) prepare(ctx context.Context, s *session) error {
	dir := s.dir() // only this goroutine changes it
	d, err := driverNamed(s.Agent)
	if err == nil {
		err = checkFolder(dir)
	}
	if err == nil && s.Worktree && s.WorkDir == "" {
		dir, err = r.Home.worktreeOf(&s.record).create(ctx, s.Dir)
	}
	var flags []string
	if err == nil && d.FolderFlag != "" {
		flags = []string{d.FolderFlag, r.Home.workFile(s.ID, attachmentsFolder)}
		err = os.MkdirAll(flags[1], 0o700)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	s.hand().taken = true
	if err != nil {
		return err
	}
	s.WorkDir = dir
	if err := r.save(s); err != nil || s.agent != nil {
		return err
	}
	connection := r.Daemon
	connection.ParkAfter = s.parkAfter()
	daemon, err := client.New(connection)
	if err != nil {
		return err
	}
	s.agent = &driver.Session{
		Driver: d, Command: append(s.command(d), flags...), Dir: dir, Sandbox: r.confinement(s), Env: r.environment(s), Conversation: s.Conversation,
		Daemon: daemon, Base: s.base(), NoGoal: s.NoGoal, Version: r.Version, Commands: &s.commands,
		Tell: func(event driver.Event) { r.hear(s, event) },
	}
	return nil
}

// environment leaves out the key, which the agent does not need: the gate is the runner's.
func (r *runner) environment(s *session) []string {
	env := slices.Clone(s.env)
	if env == nil {
		env = os.Environ()
	}
	env = slices.DeleteFunc(env, func(variable string) bool { return strings.HasPrefix(variable, "MAYI_KEY=") })
	return append(env, r.mark(s), "PWD="+s.WorkDir)
}

// hand makes one message of the inbox, and moves it to Handed. The caller saves the session.
func (s *record) hand() *message {
	all := message{Text: joined(s.Inbox), Ours: true}
	for _, m := range s.Inbox {
		if !m.Ours {
			s.Goal, all.Ours = m.Text, false
		}
	}
	s.Handed, s.Inbox = append(s.Handed, all), nil
	return &s.Handed[len(s.Handed)-1]
}

func joined(messages []message) string {
	texts := make([]string, len(messages))
	for i, m := range messages {
		texts[i] = m.Text
	}
	return strings.Join(texts, "\n\n")
}

// converse runs the turn, and meanwhile passes on each message that comes.
func (r *runner) converse(ctx context.Context, s *session, t *turn) (said string, err error) {
	r.mu.Lock()
	agent, prompt := s.agent, joined(s.Handed)
	agent.SetGoal(s.Goal)
	r.mu.Unlock()
	r.log(s, driver.Event{Kind: Told, Text: prompt})
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		if agent.Running() || agent.Conversation != "" {
			if said, err = agent.Turn(ctx, prompt); !errors.Is(err, driver.ErrForgotten) {
				return
			}
			agent.Conversation = ""
		}
		said, err = agent.Turn(ctx, r.withRecap(s, prompt))
	}()
	for {
		select {
		case <-ended:
			return said, err
		case <-t.news:
			r.steer(ctx, s, agent)
		}
	}
}

// withRecap is the prompt that opens a conversation. Unless it is the task, there was one before, which is lost.
func (r *runner) withRecap(s *session, prompt string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	s.Conversation = ""
	if s.LastReport == "" && strings.HasPrefix(prompt, s.Task) {
		return prompt
	}
	s.note("fact.began_anew", "", "")
	return fmt.Sprintf("Your earlier conversation could not be resumed. Look at the folder to see what is already done.\n\n"+
		"The task was:\n\n%s\n\nYour last report was:\n\n%s\n\nThe new message is:\n\n%s", s.Task, cmp.Or(s.LastReport, "(none)"), prompt)
}

// steer gives the agent what is in the inbox, if it takes that in the middle of a turn.
func (r *runner) steer(ctx context.Context, s *session, agent *driver.Session) {
	r.mu.Lock()
	defer r.mu.Unlock()
	batch, goal := slices.Clone(s.Inbox), s.Goal
	if len(batch) == 0 || ctx.Err() != nil {
		return
	}
	text := s.hand().Text
	err := driver.ErrNotNow
	if r.save(s) == nil {
		r.mu.Unlock()
		err = agent.Steer(ctx, text)
		r.mu.Lock()
	}
	if err == nil {
		agent.SetGoal(s.Goal)
		r.log(s, driver.Event{Kind: Told, Text: text})
		return
	}
	if last := len(s.Handed) - 1; last >= 0 && s.Handed[last].Text == text { // else the model has answered it meanwhile
		s.Handed = s.Handed[:last]
	}
	if errors.Is(err, driver.ErrNotNow) {
		s.Inbox, s.Goal = append(batch, s.Inbox...), goal
	} else {
		s.doubt(batch)
	}
	_ = r.save(s)
}

// hear follows the agent.
func (r *runner) hear(s *session, event driver.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	t := s.turn
	switch {
	case event.Kind == driver.Opened:
		s.Conversation, s.Opening = event.Text, false
		if err := r.save(s); err != nil {
			t.end(err)
		}
		return
	case event.Kind == driver.Taken:
		if i := slices.IndexFunc(s.Handed, func(m message) bool { return !m.taken && m.Text == event.Text }); i >= 0 {
			s.Handed[i].taken = true
		}
		return
	case event.Kind == driver.Untold:
		r.deliver(s, message{Text: event.Text, Ours: true})
		_ = r.save(s)
		return
	case t == nil: // an agent that is kept alive may speak between turns
	case event.Kind == driver.Abandoned:
		s.note("fact.background_ended", "", event.Text)
	case event.Kind == driver.Trouble:
		t.step = event.Text
	default:
		t.heardAt, t.step, t.silent, s.Limits = r.Now(), event.Text, false, 0
		if slices.ContainsFunc(s.Handed, message.isTaken) {
			s.Handed = slices.DeleteFunc(s.Handed, message.isTaken)
			_ = r.save(s)
			t.poke() // for what came while the program was starting
		}
	}
	r.log(s, event)
}
