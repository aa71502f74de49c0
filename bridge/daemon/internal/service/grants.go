package service

import (
	"context"
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants"
	"github.com/mayi/mayi/store"
)

// grant remembers the "always" that approved r, and settles the pending requests that it covers.
func (tx *transaction) grant(r *store.Request, grantors []store.Grantor) {
	grant := store.Grant{
		Scope: *r.Offer, RequestID: r.ID, ProjectID: r.ProjectID, GrantedBy: r.DecidedBy, Grantors: grantors,
		CreatedAt: tx.Now(), ExpiresAt: tx.Now().Add(tx.settings.Grants.TTL),
	}
	grant.Earlier = nil
	tx.SaveGrant(&grant)
	tx.auditRequest(r, store.Entry{
		Event: store.EventGranted, GrantID: grant.ID, Actor: grant.GrantedBy, Detail: strings.TrimSpace(grant.Tool + " " + strings.Join(grant.Commands(), ", ")),
	})
	for other := range tx.Requests(store.Filter{Key: r.Key, SessionID: r.SessionID, Status: store.Pending}) {
		tx.ifOpen(&other, func(t *lifecycle.Transition) {
			if covering := tx.releasing(&other, r, nil); covering != nil {
				t.Settle(coveredBy(covering))
			}
		})
	}
}

// releasing returns the grant that covers other once r has been approved for always, or nil.
// A request opened under an ask rule or a larger quorum keeps those terms, whatever was reloaded since.
func (tx *transaction) releasing(other, r *store.Request, unsaved []store.Grant) *store.Grant {
	if other.OnceOnly || other.Quorum > r.Quorum {
		return nil
	}
	held := tx.liveGrants(other.Key, other.SessionID, grants.TermsFor(other.Offer))
	return grants.Covering(other.Offer, append(held, unsaved...), tx.Now())
}

// WouldRelease returns the other pending requests that "always" to this one would approve.
func (s *Service) WouldRelease(ctx context.Context, caller auth.Caller, id string) (released []lifecycle.Snapshot, err error) {
	err = s.view(ctx, func(tx *transaction) error {
		r, err := tx.find(caller, id)
		if err != nil || r.Offer == nil || r.OnceOnly {
			return err
		}
		unsaved := []store.Grant{{Scope: *r.Offer, CreatedAt: tx.Now(), ExpiresAt: tx.Now().Add(tx.settings.Grants.TTL)}}
		for other := range tx.Requests(store.Filter{Key: r.Key, SessionID: r.SessionID, Status: store.Pending}) {
			if other.ID != r.ID && tx.releasing(&other, &r, unsaved) != nil {
				tx.LoadBody(&other)
				released = append(released, lifecycle.SnapshotOf(other))
			}
		}
		return nil
	})
	return released, err
}

// liveGrants returns those of a session's grants that have one of the terms, and whose grounds still hold.
func (tx *transaction) liveGrants(key, sessionID string, terms []string) []store.Grant {
	return slices.DeleteFunc(tx.GrantsWithTerms(key, sessionID, terms), func(grant store.Grant) bool { return tx.lostGrounds(grant) != "" })
}

// lostGrounds returns the code of the cause for which the settings in force end a grant, or "".
func (tx *transaction) lostGrounds(grant store.Grant) string {
	if !tx.HasAgent(grant.Key) {
		return "cause.key_removed"
	}
	for _, grantor := range grant.Grantors {
		admin, _ := tx.settings.keys.Holder(grantor.KeyHash) // the zero Caller is no admin
		isAdmin := admin.IsAdmin() || tx.settings.keys.Key(grantor.KeyName).Role == config.RoleAdmin
		switch {
		case grantor.Approver != "" && !tx.settings.MayGrant(grantor.Approver, grant.Key) && !tx.outdated():
			return "cause.approver_removed"
		case grantor.Approver == "" && !isAdmin && !tx.outdated():
			return "cause.admin_removed"
		}
	}
	if len(grant.Grantors) < tx.settings.PanelForKey(grant.Key, nil).Quorum && !tx.outdated() {
		return "cause.quorum_raised"
	}
	return ""
}

func (tx *transaction) reconcileGrants() {
	for _, grant := range tx.Grants("") {
		if code := tx.lostGrounds(grant); code != "" {
			tx.revoke(grant, lifecycle.System, &store.Cause{Code: code})
		}
	}
}

// revoke ends a grant. cause is nil when a person simply chose to.
func (tx *transaction) revoke(grant store.Grant, by string, cause *store.Cause) {
	tx.DeleteGrant(grant)
	tx.audit(store.Entry{
		Event: store.EventRevoked, RequestID: grant.RequestID, GrantID: grant.ID, Actor: by, Cause: cause,
		Key: grant.Key, SessionID: grant.SessionID, ProjectID: grant.ProjectID,
	})
}

// Grants returns the live grants that the caller may see, oldest first.
func (s *Service) Grants(ctx context.Context, caller auth.Caller) (live []store.Grant, err error) {
	err = s.view(ctx, func(tx *transaction) error {
		live = slices.DeleteFunc(tx.Grants(caller.Scope()), func(g store.Grant) bool { return !tx.Now().Before(g.ExpiresAt) })
		return nil
	})
	slices.SortFunc(live, func(a, b store.Grant) int { return strings.Compare(a.ID, b.ID) })
	return live, err
}

// Revoke ends a grant, and returns it.
func (s *Service) Revoke(ctx context.Context, caller auth.Caller, id string) (grant store.Grant, err error) {
	if err := caller.RequireWriter(); err != nil {
		return grant, err
	}
	err = s.updateAs(ctx, caller, func(tx *transaction) error {
		found := false
		if store.ValidID(id) {
			grant, found = tx.Grant(id)
		}
		if !found || !caller.Sees(grant.Key) {
			return errNotFound("grant", "It may have ended already. `mayi grants list` shows the live ones.")
		}
		tx.revoke(grant, caller.Actor(), nil)
		return nil
	})
	return grant, err
}
