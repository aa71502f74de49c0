package runner

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/agent/driver"
	"github.com/mayi/mayi/bridge/agent/internal/child"
	"github.com/mayi/mayi/bridge/wire"
)

const attachmentsFolder = "attachments"

// take carries out an order, once. If it cannot be saved it still holds, and the daemon is not yet told.
func (r *runner) take(order wire.Order) error {
	if order.Kind == wire.OrderPatch {
		return r.sendPatch(order)
	}
	r.mu.Lock()
	s := r.sessions[order.SessionID]
	repeated := s != nil && slices.Contains(s.Orders, order.ID)
	r.mu.Unlock()
	if order.Kind == wire.OrderStop && s != nil && !repeated {
		r.stop(s)
	}
	text, lost := r.Home.saveAttachments(order)

	r.mu.Lock()
	defer r.mu.Unlock()
	project := slices.IndexFunc(r.projects, func(p Project) bool { return p.is(order.Project) })
	switch {
	case repeated:
		return r.save(s)
	case s != nil && order.Kind == wire.OrderMessage:
		r.deliver(s, message{Text: text, Ours: order.Outcome})
	case s != nil && order.Kind == wire.OrderStop:
		r.giveUpMessages(s)
	case s != nil:
	case order.Kind == wire.OrderTask && project >= 0:
		p := r.projects[project]
		p.Tier = lowerTier(p.Tier, order.Tier)
		s = r.add(order.SessionID, p.Name, p.Setup, text)
	default:
		s = r.turnDown(order)
	}
	if lost != nil {
		s.note("fact.attachment_lost", "", lost.Error())
	}
	s.Orders = append(s.Orders, order.ID)
	r.resync()
	return r.save(s)
}

// turnDown answers an order for a project or a session that is not here. Its session has no
// age, and so expires as soon as the daemon has the answer. It is called with mu held.
func (r *runner) turnDown(order wire.Order) *session {
	s := &session{record: record{ID: order.SessionID, Project: order.Project, Goal: order.Text, State: wire.SessionFailed}}
	r.sessions[s.ID] = s
	cause := fmt.Errorf("the runner on %s no longer has this session", r.machine)
	if order.Kind == wire.OrderTask {
		cause = fmt.Errorf("the runner on %s no longer lists the project %s", r.machine, order.Project)
	}
	if order.Kind != wire.OrderStop {
		report := driver.Report("", cause, "")
		report.NoReply = true
		r.post(s, report)
	}
	return s
}

// stop ends a session's agent and commands. The session stays, and a later message resumes it.
func (r *runner) stop(s *session) {
	r.interrupt(s, driver.ErrStopped)
	child.KillMarked(r.mark(s))
}

// interrupt returns when the session has no program, and will start none unless a message comes.
func (r *runner) interrupt(s *session, cause error) {
	r.mu.Lock()
	for s.turn != nil {
		t := s.turn
		t.end(cause)
		r.mu.Unlock()
		<-t.done
		r.mu.Lock()
	}
	if s.State == wire.SessionPaused || s.State == wire.SessionQueued && errors.Is(cause, driver.ErrStopped) {
		r.setState(s, wire.SessionWaiting)
		_ = r.save(s)
	}
	r.mu.Unlock()
	r.release(s)
}

// saveAttachments writes an order's files outside the project, and returns its text with their paths.
// The number before each name keeps it from meaning anything to a host or a system, as CLAUDE.md or CON would.
func (h Home) saveAttachments(order wire.Order) (_ string, lost error) {
	if len(order.Attachments) == 0 {
		return order.Text, nil
	}
	lines := []string{order.Text, "", "These files were attached to the message:"}
	for i, file := range order.Attachments {
		path := h.workFile(order.SessionID, filepath.Join(attachmentsFolder, safeName(order.ID), fmt.Sprint(i+1, "-", safeName(file.Name))))
		if err := write(path, file.Data); err != nil {
			path, lost = "(one that could not be saved)", errors.Join(lost, err)
		}
		lines = append(lines, path)
	}
	return strings.TrimSpace(strings.Join(lines, "\n")), lost
}
