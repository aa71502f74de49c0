package engine

import (
	"context"
	"log/slog"
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

// grant remembers the "always" that approved r, and settles what it covers.
func (c *change) grant(r *store.Request) {
	grant := store.Grant{
		Scope: *r.Offer, RequestID: r.ID, GrantedBy: r.DecidedBy, CreatedAt: c.Now(), ExpiresAt: c.Now().Add(c.settings.Grants.TTL),
	}
	c.SaveGrant(&grant)
	c.audit(slog.LevelInfo, store.Entry{
		Event: store.EventGranted, RequestID: r.ID, GrantID: grant.ID, Actor: grant.GrantedBy,
		Detail: strings.TrimSpace(grant.Tool + " " + strings.Join(grant.Commands, ", ")),
	})
	for other := range c.Requests(store.Filter{Key: r.Key, SessionID: r.SessionID, Status: store.Pending}) {
		// A request opened under an ask rule or a larger quorum keeps those terms, whatever was reloaded since.
		if other.OnceOnly || other.Quorum > r.Quorum || !c.stillOpen(&other) {
			continue
		}
		if j, err := c.settings.judge(&other, other.Tier); err == nil {
			if j = j.withGrants(c.Tx); j.Line == lineGrant {
				c.settle(&other, j.outcome(), store.Receipt{})
			}
		}
	}
}

func (c *change) revoke(grant store.Grant, by, why string) {
	c.DeleteGrant(grant)
	c.audit(slog.LevelInfo, store.Entry{Event: store.EventRevoked, RequestID: grant.RequestID, GrantID: grant.ID, Actor: by, Detail: why})
}

// Grants returns the live grants that the caller may see, oldest first.
func (e *Engine) Grants(ctx context.Context, caller Caller) (live []store.Grant, err error) {
	err = e.view(ctx, func(tx *store.Tx) error {
		live = slices.DeleteFunc(tx.Grants(caller.scope()), func(g store.Grant) bool { return !tx.Now().Before(g.ExpiresAt) })
		return nil
	})
	slices.SortFunc(live, func(a, b store.Grant) int { return strings.Compare(a.ID, b.ID) })
	return live, err
}

// Revoke ends a grant.
func (e *Engine) Revoke(ctx context.Context, caller Caller, id string) error {
	return e.update(ctx, func(c *change) error {
		if store.ValidID(id) {
			if grant, found := c.Grant(id); found && caller.sees(grant.Key) {
				c.revoke(grant, caller.actor(), "")
				return nil
			}
		}
		return errNotFound("grant", "It may have ended already. `mayi grants list` shows the live ones.")
	})
}

// EndSession revokes the grants of one of the caller's sessions, and cancels what it has pending.
func (e *Engine) EndSession(ctx context.Context, caller Caller, sessionID string) error {
	if err := caller.requireAgent(); err != nil {
		return err
	}
	return e.update(ctx, func(c *change) error {
		outcome := bySystemVia(store.Denied, wire.ViaCancelled, c.say.sessionEnded())
		c.clearSession(caller.name, sessionID, outcome, store.Receipt{}, caller.actor(), "the session ended")
		return nil
	})
}

// clearSession gives outcome to all that a session has pending, and revokes its grants.
func (c *change) clearSession(key, sessionID string, outcome store.Outcome, receipt store.Receipt, by, why string) {
	if sessionID == "" {
		return // requests without a session have nothing to do with each other
	}
	for r := range c.Requests(store.Filter{Key: key, SessionID: sessionID, Status: store.Pending}) {
		if c.stillOpen(&r) {
			c.settle(&r, outcome, receipt)
		}
	}
	for _, grant := range c.SessionGrants(key, sessionID) {
		c.revoke(grant, by, why)
	}
}
