package engine

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/mayi/mayi/bridge/internal/token"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

// maxNote is the most characters of a person's words that go to the agent.
const maxNote = 20_000

// Decide settles a request on an admin's word. An admin may always deny, but is
// one person, and so approves only where one is enough.
func (e *Engine) Decide(ctx context.Context, caller Caller, id string, ruling wire.Ruling) (store.Request, error) {
	if err := caller.RequireAdmin(); err != nil {
		return store.Request{}, err
	}
	if ruling.Decision != wire.Approved && ruling.Decision != wire.Denied {
		return store.Request{}, Invalid(`decision must be "approved" or "denied"`)
	}
	note := strings.TrimSpace(token.Strip(ruling.Note))
	if length := utf8.RuneCountInString(note); length > maxNote {
		return store.Request{}, Invalid(fmt.Sprintf("note has %d characters, and may have %d", length, maxNote))
	}
	by := caller.actor()
	return e.end(ctx, caller, id, func(c *change, r *store.Request) error {
		switch {
		case ruling.Decision == wire.Denied:
			c.settle(r, byPerson(store.Denied, by, note, c.say.refused(by)), store.Receipt{})
		case r.Kind == store.KindQuestion && note == "":
			return Invalid("this request is a question: give the answer as the note")
		case r.Kind == store.KindQuestion:
			c.settle(r, byPerson(store.Answered, by, note, c.say.answered(by)), store.Receipt{})
		case r.Quorum > 1:
			return errForbidden(fmt.Sprintf("the request needs %d approvers, and an admin approves only where one is enough", r.Quorum),
				"Have the approvers reply to their mail. An admin can still deny it.")
		default:
			c.approve(r, by, note, ruling.Always, store.Receipt{})
		}
		return nil
	})
}

func byPerson(status store.Status, by, note, reason string) store.Outcome {
	return store.Outcome{Status: status, Via: string(wire.ViaHuman), DecidedBy: by, Note: note, Reason: reason}
}

// Cancel withdraws a request.
func (e *Engine) Cancel(ctx context.Context, caller Caller, id string) (store.Request, error) {
	return e.end(ctx, caller, id, func(c *change, r *store.Request) error {
		c.settle(r, bySystemVia(store.Denied, wire.ViaCancelled, c.say.withdrawn(caller.actor())), store.Receipt{})
		return nil
	})
}

// end has settle end a request that is still open. The loser of a race gets the outcome that stands.
func (e *Engine) end(ctx context.Context, caller Caller, id string, settle func(*change, *store.Request) error) (r store.Request, err error) {
	var won bool
	err = e.update(ctx, func(c *change) (err error) {
		if err := c.settings.admit(caller); err != nil {
			return err
		}
		if r, err = caller.find(c.Tx, id); err != nil {
			return err
		}
		if won = c.stillOpen(&r); !won {
			return nil // not an error yet: stillOpen may have expired it, and that must commit
		}
		return settle(c, &r)
	})
	if err == nil && !won {
		err = errAlreadyDecided(Approval(r))
	}
	if err != nil {
		return store.Request{}, err
	}
	return r, nil
}
