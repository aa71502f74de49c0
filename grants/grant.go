package grants

import (
	"slices"
	"time"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants/internal/shell"
	"github.com/mayi/mayi/store"
)

// A grant by command must be short enough for the mail to say what it covers.
const (
	maxGrantedCommands = 16
	maxGrantedLength   = 200
)

// Offer returns the grant that "always" would make, or nil if there can be none.
func Offer(call Call, covers config.Covers) *store.Scope {
	if call.SessionID == "" || call.Tool == "" || call.Kind == store.KindQuestion {
		return nil
	}
	scope := &store.Scope{Key: call.Key, SessionID: call.SessionID, Tool: call.Tool}
	if covers != config.CoversCommand || call.Command == "" {
		return scope
	}
	plain := shell.New(call.Command).Plain()
	if !call.isOnlyCommand() || !call.pathsAreIn(plain) {
		return nil
	}
	for _, words := range plain.Commands {
		if family := shell.Family(words); !slices.Contains(scope.Commands, family) {
			scope.Commands = append(scope.Commands, family)
			if len(family) > maxGrantedLength || len(scope.Commands) > maxGrantedCommands {
				return nil
			}
		}
	}
	if len(scope.Commands) == 0 {
		return nil // no commands would mean the whole tool
	}
	return scope
}

// coverWithGrants returns the grant that completes the cover of the call, if one does.
func (h *hearing) coverWithGrants(held []store.Grant, now time.Time) *store.Grant {
	for i := range held {
		grant := &held[i]
		if !h.mayUse(grant, now) {
			continue
		}
		granted := func(words []string) bool { return slices.Contains(grant.Commands, shell.Family(words)) }
		if len(grant.Commands) == 0 || h.isOnlyCommand() && h.pathsAreIn(h.script.Plain()) && cover(&h.covered, h.script.Plain().Commands, granted) {
			return grant
		}
	}
	return nil
}

// clockSlack is how far the clock may step back before a grant from the future is distrusted.
const clockSlack = time.Minute

func (c Call) mayUse(grant *store.Grant, now time.Time) bool {
	return c.SessionID != "" && c.Tool != "" && grant.Key == c.Key && grant.SessionID == c.SessionID && grant.Tool == c.Tool &&
		now.Before(grant.ExpiresAt) && !now.Add(clockSlack).Before(grant.CreatedAt)
}

// TermsFor lists the index terms of the grants that could cover a request with that offer, which may be nil.
func TermsFor(offer *store.Scope) []string {
	if offer == nil {
		return nil
	}
	return store.Scope{Tool: offer.Tool, Narrowed: slices.Concat(offer.Reach(), offer.Earlier, []store.Reach{{Kind: store.ReachTool}})}.Terms()
}

// Covering returns a grant that, with the others held, covers a pending request, or nil.
// It needs only the request's offer, which may be nil, and does not read the command again.
func Covering(offer *store.Scope, held []store.Grant, now time.Time) *store.Grant {
	if offer == nil {
		return nil
	}
	call := Call{Key: offer.Key, Action: store.Action{SessionID: offer.SessionID, Tool: offer.Tool}}
	var covered []bool
	for i := range held {
		grant := &held[i]
		granted := func(command string) bool { return slices.Contains(grant.Commands, command) }
		if call.mayUse(grant, now) && (len(grant.Commands) == 0 || cover(&covered, offer.Commands, granted)) {
			return grant
		}
	}
	return nil
}
