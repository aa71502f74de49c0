// Package grants decides what counts as permission: answers, tiers, rules and
// the reach of "always". It does no I/O.
package grants

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

// Call is a request as it is judged.
type Call struct {
	// Key is the name of the agent's key.
	Key  string
	Tier config.Tier
	store.Action
}

// Ruling is what to do with a call. The zero value refuses it.
type Ruling int

// Ask means that people decide.
const (
	Refuse Ruling = iota
	Permit
	Ask
)

// Verdict is a ruling with its grounds.
type Verdict struct {
	// Line is the step of Judge that applied, from 1 to 8.
	Line   int
	Ruling Ruling
	// Rule is set on lines 1, 2, 5 and 6, and RuleName then names it and what it matched.
	Rule     *config.Rule
	RuleName string
	// Grant is set on line 7.
	Grant *store.Grant
}

// Judge rules on a call. held may include grants that have expired or are another's.
func Judge(rules []config.Rule, call Call, held []store.Grant, now time.Time) Verdict {
	if call.Kind == store.KindQuestion {
		return Verdict{Line: 8, Ruling: Ask}
	}
	first := func(action config.Action, line int, ruling Ruling) (Verdict, bool) {
		for i := range rules {
			if rules[i].Action == action && matches(&rules[i], call) {
				return Verdict{Line: line, Ruling: ruling, Rule: &rules[i], RuleName: fmt.Sprintf("rules[%d]", i)}, true
			}
		}
		return Verdict{}, false
	}
	if verdict, ok := first(config.ActionDeny, 1, Refuse); ok {
		return verdict
	}
	asking, mustAsk := first(config.ActionAsk, 5, Ask)
	if verdict, ok := first(config.ActionRead, 2, Permit); ok && !mustAsk {
		return verdict
	}
	switch {
	case call.Tier == config.TierFull:
		return Verdict{Line: 4, Ruling: Permit}
	case call.Tier != config.TierWorkspace:
		return Verdict{Line: 3}
	case mustAsk:
		return asking
	}
	if verdict, ok := first(config.ActionAllow, 6, Permit); ok {
		return verdict
	}
	for i, grant := range held {
		if call.SessionID != "" && call.Tool != "" && grant.Key == call.Key && grant.SessionID == call.SessionID &&
			grant.Tool == call.Tool && now.Before(grant.ExpiresAt) && (len(grant.Commands) == 0 || slices.Contains(grant.Commands, call.Command)) {
			return Verdict{Line: 7, Ruling: Permit, Grant: &held[i]}
		}
	}
	return Verdict{Line: 8, Ruling: Ask}
}

// Offer returns the grant that "always" would make, or nil if there can be none.
func Offer(call Call, covers config.Covers) *store.Scope {
	if call.SessionID == "" || call.Tool == "" || call.Kind == store.KindQuestion {
		return nil
	}
	scope := &store.Scope{Key: call.Key, SessionID: call.SessionID, Tool: call.Tool}
	if covers == config.CoversCommand && call.Command != "" {
		scope.Commands = []string{call.Command}
	}
	return scope
}

func matches(rule *config.Rule, call Call) bool {
	glob := func(patterns []string, names ...string) bool {
		return len(patterns) == 0 || slices.ContainsFunc(patterns, func(pattern string) bool {
			return len(names) == 1 && func() bool { ok, _ := path.Match(pattern, names[0]); return ok }()
		})
	}
	wary := rule.Action == config.ActionDeny || rule.Action == config.ActionAsk
	return glob(rule.Tools, call.Tool) && glob(rule.Keys, call.Key) && glob(rule.Projects, call.ProjectID) && glob(rule.Paths, call.Paths...) &&
		(len(rule.Commands) == 0 || slices.ContainsFunc(rule.Commands, func(command string) bool {
			if wary {
				return strings.Contains(call.Command, command)
			}
			return strings.HasPrefix(call.Command+" ", command+" ") && !strings.ContainsAny(call.Command, ";&|<>$`()\n")
		}))
}
