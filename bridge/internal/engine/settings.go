package engine

import (
	"context"
	"log/slog"
	"strings"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

// settings is a configuration with its keys ready for look-up.
type settings struct {
	*config.Config
	byHash map[string]config.Key
	byName map[string]config.Key
}

func newSettings(cfg *config.Config) *settings {
	s := &settings{Config: cfg, byHash: map[string]config.Key{}, byName: map[string]config.Key{}}
	for _, key := range cfg.Keys {
		s.byHash[strings.ToLower(key.SHA256)], s.byName[key.Name] = key, key
	}
	return s
}

// hasAgent reports whether an agent key of that name is in force.
func (s *settings) hasAgent(name string) bool {
	key, found := s.byName[name]
	return found && key.Role != config.RoleAdmin
}

// Reload puts new settings in force, and voids what belonged to the keys and
// approvers that they no longer name. If that fails the new settings still hold,
// and neither a removed key nor a removed approver's vote counts.
func (e *Engine) Reload(ctx context.Context, cfg *config.Config) error {
	e.settings.Store(newSettings(cfg))
	return e.update(ctx, (*change).reconcile)
}

func (c *change) reconcile() error {
	for _, grant := range c.Grants("") {
		switch {
		case !c.settings.hasAgent(grant.Key):
			c.revoke(grant, bySystem, "its key was removed")
		case c.fromRemovedApprover(grant):
			c.revoke(grant, bySystem, "its approver was removed")
		}
	}
	for r := range c.Requests(store.Filter{Status: store.Pending}) {
		c.stillOpen(&r)
	}
	return nil
}

func (c *change) fromRemovedApprover(grant store.Grant) bool {
	return !strings.HasPrefix(grant.GrantedBy, adminPrefix) && !c.settings.IsApprover(grant.GrantedBy)
}

// voidRemoved takes the votes and tokens of removed approvers out of a request, and reports whether there were any.
func (c *change) voidRemoved(r *store.Request) (voided bool) {
	for i := range r.Voters {
		voter := &r.Voters[i]
		if voter.Removed || c.settings.IsApprover(voter.Address) {
			continue
		}
		voter.Removed, voter.Vote, voided = true, nil, true
		voter.Lost, voter.LostForGood = "no longer an approver", true
		c.audit(slog.LevelInfo, store.Entry{Event: store.EventVoided, RequestID: r.ID, Actor: voter.Address, Detail: voter.Lost})
	}
	return voided
}
