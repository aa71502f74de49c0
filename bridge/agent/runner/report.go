package runner

import (
	"cmp"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/agent/driver"
	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/wire"
)

const (
	// maxLimits is how often a session goes on by itself and meets a limit again, before it waits for a person.
	maxLimits = 3
	// afterLimit allows for clocks that differ.
	afterLimit = 5 * time.Second
)

// The functions here are called with mu held.

// conclude puts a session to rest after a turn, and queues the report that this calls for.
func (r *runner) conclude(s *session, said string, err error) {
	defer func() { _ = r.save(s) }()
	if err != nil {
		r.log(s, driver.Event{Kind: Ended, Text: err.Error()})
	}
	if errors.Is(err, driver.ErrStopped) {
		r.setState(s, wire.SessionWaiting)
		r.giveUpMessages(s)
		return
	}
	s.doubt(slices.DeleteFunc(s.Handed, func(m message) bool { return m.taken && err == nil }))
	s.Handed = nil

	state, summary, mailed := wire.SessionFailed, (*wire.Phrase)(nil), true
	limit, limited := errors.AsType[*driver.LimitError](err)
	switch {
	case errors.Is(err, errTaken), errors.Is(err, errReplaced):
		state, mailed = wire.SessionWaiting, false
	case err == nil:
		state, mailed = wire.SessionWaiting, len(s.Inbox) == 0 // else the next turn's report has its words
	case errors.Is(err, errInterrupted):
		summary = adapt.Say("summary.interrupted", "")
	case limited:
		summary = adapt.Say("summary.limited", limit.Message)
		if s.Limits++; !limit.Until.IsZero() && s.Limits <= maxLimits {
			state, s.WakeAt = wire.SessionPaused, limit.Until.Add(afterLimit)
			if mailed = s.Limits == 1; mailed {
				s.note("fact.goes_on_at", limit.Until.Local().Format("2006-01-02 15:04 MST"), "")
			}
		}
	}
	if len(s.Inbox) > 0 && state != wire.SessionPaused {
		state = wire.SessionQueued
	}
	r.setState(s, state)
	if said != "" && (mailed || err == nil) { // the words of a broken turn would give a later report its subject
		s.Said = append(s.Said, said)
	}
	if !mailed {
		return
	}
	switch {
	case s.Conversation != "" || s.WorkDir == "" || state == wire.SessionQueued:
	case s.agent != nil:
		s.note("fact.kept_alive", "", "")
	default:
		s.note("fact.will_begin_anew", "", "")
	}
	report := driver.Report(strings.Join(s.Said, "\n\n---\n\n"), err, s.dir())
	s.Said, s.LastReport = nil, cmp.Or(report.Content, s.LastReport)
	if summary != nil {
		report.Summary, report.Phrase = "", summary
	}
	report.NoReply = state == wire.SessionQueued
	r.post(s, report)
}

// giveUpMessages keeps what was written before a stop from being acted on after it, and tells the person what that was.
func (r *runner) giveUpMessages(s *session) {
	unread := slices.DeleteFunc(slices.Concat(s.Handed, s.Inbox), func(m message) bool { return m.Ours || m.taken || m.Text == s.Task })
	if s.Handed, s.Inbox = nil, nil; len(unread) > 0 {
		s.doubt(unread)
		r.post(s, wire.Request{Kind: wire.KindReport, Cwd: s.dir(), Phrase: adapt.Say("summary.stopped_unread", ""), NoReply: true})
	}
}

// doubt notes for the next report that these messages may not have reached the model.
func (s *record) doubt(messages []message) {
	const noteHolds = 100_000 // characters
	if s.NoGoal && len(messages) > 0 {
		messages = []message{{Text: "…"}}
	}
	for text := range slices.Chunk([]rune(joined(messages)), noteHolds) {
		s.Notes = append(s.Notes, wire.Fact{Phrase: wire.Phrase{Code: "fact.maybe_unread"}, Body: string(text), Warning: true})
	}
}

// reportSilence ends nothing, since a long build looks the same.
func (r *runner) reportSilence(s *session) {
	s.note("fact.still_running", "", display.Headline(s.turn.step))
	r.post(s, wire.Request{Kind: wire.KindReport, Cwd: s.dir(), Phrase: adapt.Say("summary.silent", ""), NoReply: true})
	_ = r.save(s)
}

// post puts a report in the outbox, with the notes that have gathered. The caller saves the session.
func (r *runner) post(s *session, report wire.Request) {
	base := s.base()
	base.TimeoutSeconds = 0 // the daemon lets it wait for as long as the session is kept
	if !s.NoGoal {
		report.Goal = s.Goal
	}
	report.Facts, s.Notes = append(report.Facts, s.Notes...), nil
	report.Host, report.RelayKey = s.title(), rand.Text()
	report, _ = adapt.Prepare(base, report) // a report is cut to fit, and has no paths
	report.FactsFollow = true               // send gathers them, since that takes too long for mu
	s.Outbox = append(s.Outbox, s.commands.AddLastCheck(report))
	r.resync()
}
