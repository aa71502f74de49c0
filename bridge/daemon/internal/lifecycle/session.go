package lifecycle

import (
	"cmp"
	"time"

	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

// maxReported is how many refused requests a report lists.
const maxReported = 20

// Stopped is the outcome of a request whose session a person has stopped.
func Stopped(by string) Outcome {
	outcome := byPerson(store.Denied, "reason.stopped", by, "", store.Receipt{})
	outcome.Stop = true
	return outcome
}

// Join makes a new request part of its session, which may be new too. The request's goal becomes the latest instruction.
func Join(s *store.Session, r *store.Request, now time.Time) {
	s.Key, s.ID, s.Ended, s.SeenAt, s.StartedAt = r.Key, r.SessionID, false, now, cmp.Or(s.StartedAt, now)
	s.Root, s.ProjectID, s.Branch = cmp.Or(s.Root, r.Root), cmp.Or(r.ProjectID, s.ProjectID), cmp.Or(r.Branch, s.Branch)
	// The session is written with every call, so it keeps only what a mail would show.
	if goal := display.Shorten(r.Goal, 2_000); goal != "" && goal != s.Goal {
		s.Task, s.Goal, s.Instruction = cmp.Or(s.Task, s.Goal, goal), goal, ""
	}
	s.Host, s.Head = cmp.Or(r.Host, s.Host), cmp.Or(s.Head, r.Head)
	r.Goal, r.Runner = cmp.Or(s.Instruction, r.Goal, s.Goal), cmp.Or(s.Runner, r.Runner)
}

// CountOpened notes a request that has just been opened. A report that will be mailed takes over what there is to tell.
func CountOpened(s *store.Session, r *store.Request) {
	kind := TraitsOf(r.Kind)
	switch {
	case r.Status != store.Pending:
	case kind.Report:
		r.Activity, s.Unreported, s.Head = new(s.Unreported), store.Activity{}, cmp.Or(r.Head, s.Head)
	default:
		s.Asked++
	}
}

// CountSettled notes the outcome of a stored request.
func CountSettled(s *store.Session, r *store.Request) {
	kind := TraitsOf(r.Kind)
	switch {
	case kind.Report && r.Status == store.Answered:
		Instruct(s, r.Note)
		return
	case kind.Report, r.Status == store.Answered, r.Via == wire.ViaCancelled:
		return
	case r.Status == store.Approved && len(r.Voters) == 0:
		s.Passed++
		s.Unreported.Passed++
		if RunsInside(r) {
			s.Unreported.Confined++
		}
		return
	case r.Status == store.Approved:
		s.Unreported.Approved++
		return
	case r.Status == store.Expired:
		s.Expired++
	default:
		s.Refused++
	}
	if len(s.Unreported.Denied) < maxReported {
		s.Unreported.Denied = append(s.Unreported.Denied, r.ID)
	} else {
		s.Unreported.MoreDenied++
	}
}
