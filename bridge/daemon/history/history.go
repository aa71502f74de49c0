// Package history reads a running daemon's past: its audit log, what other settings would have changed, and which rules would save mail.
package history

import (
	"context"
	"slices"

	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/daemon/internal/text"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants"
)

// eachCall visits the stored requests that rules judge, the oldest first.
func eachCall(ctx context.Context, daemon *client.Client, visit func(wire.Approval)) error {
	for query := (wire.Query{Limit: 500}); ; {
		page, err := daemon.List(ctx, query)
		for _, stored := range page.Approvals {
			if stored.Kind != wire.KindUserInput && stored.Kind != wire.KindReport {
				visit(stored)
			}
		}
		if err != nil || page.Next == "" {
			return err
		}
		query.Cursor = page.Next
	}
}

// Trial is what other settings would have changed.
type Trial struct {
	Judged  int      `json:"judged"`
	Changes []Change `json:"changes"`
}

// Try judges every stored request by other settings.
func Try(ctx context.Context, daemon *client.Client, settings *config.Config) (Trial, error) {
	trial := Trial{Changes: []Change{}}
	err := eachCall(ctx, daemon, func(stored wire.Approval) {
		trial.Judged++
		if change, differs := compare(settings, stored); differs {
			trial.Changes = append(trial.Changes, change)
		}
	})
	return trial, err
}

// Fate is what rules and tiers make of a call. One that a grant covered counts as Asked: only a person's answer let it through.
type Fate string

// The three fates.
const (
	Passed  Fate = "passed"
	Asked   Fate = "asked"
	Refused Fate = "refused"
)

// Change is a request that other settings would treat differently.
type Change struct {
	ID      string `json:"id"`
	Summary string `json:"summary"`
	Was     Fate   `json:"was"`
	Now     Fate   `json:"now"`
	// Rule is the one that would apply, if one does.
	Rule string `json:"rule"`
	// PersonRefused is set if someone said no to it.
	PersonRefused bool `json:"person_refused"`
}

// compare judges a stored request by other settings, and reports whether its fate would change.
func compare(settings *config.Config, stored wire.Approval) (Change, bool) {
	judged := judge(settings, stored)
	change := Change{ID: stored.ID, Summary: stored.Summary, Was: Asked, Now: Asked, Rule: text.In(config.English).Cause(judged.Match.Cause()), PersonRefused: personRefused(stored)}
	switch {
	case stored.Stop && len(stored.Approvers) == 0:
		return change, false // its session was stopped, so no rule was looked at
	case stored.Via != wire.ViaRule && stored.Via != wire.ViaTier:
	case stored.Allowed:
		change.Was = Passed
	default:
		change.Was = Refused
	}
	switch judged.Handling {
	case grants.Permit:
		change.Now = Passed
	case grants.Refuse:
		change.Now = Refused
	case grants.Ask:
	}
	return change, change.Was != change.Now
}

func personRefused(stored wire.Approval) bool {
	return stored.Via == wire.ViaHuman && stored.Status == wire.StatusDenied
}

// judge keeps the request's tier, unless the settings give its key a lower one.
func judge(settings *config.Config, stored wire.Approval) grants.Judgement {
	call := grants.Call{Key: stored.RequestedBy, Tier: config.Tier(stored.Tier), Action: lifecycle.ActionOf(stored.Request)}
	tiers := []config.Tier{config.TierPlan, config.TierWorkspace, config.TierFull}
	for _, key := range settings.Keys {
		if key.Name == call.Key && key.Role == config.RoleAgent && slices.Index(tiers, key.Tier) < slices.Index(tiers, call.Tier) {
			call.Tier = key.Tier
		}
	}
	return grants.Examine(settings, call)
}
