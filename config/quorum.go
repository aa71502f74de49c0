package config

import "slices"

// checkQuorums looks at every panel that a request can get: that of the top level, of a key, and of an ask rule.
func (f *file) checkQuorums(c *Config) {
	if c.leansOnTopLevel(nil) {
		if !f.has("approvers") && !f.has("quorum") && !f.has("escalate_to") {
			f.warn("approvers", "nobody is asked, so a request that needs a person is denied")
		}
		f.checkQuorum("", c, c.PanelFor(nil))
	}
	for i, key := range c.Keys {
		f.checkQuorum(place("keys").index(i), c, c.PanelForKey(key.Name, nil))
	}
	for i := range c.Rules {
		rule, at := &c.Rules[i], place("rules").index(i)
		if rule.Action != ActionAsk {
			continue
		}
		if rule.Approvers != nil || c.leansOnTopLevel(rule) {
			f.checkQuorum(at, c, c.PanelFor(rule))
		}
		if rule.Approvers == nil && rule.Quorum > 0 {
			f.checkQuorumOfKeys(at, c, rule)
		}
	}
}

// agentsUnder returns the agent keys whose requests a rule can match, and all of them for nil.
func (c *Config) agentsUnder(rule *Rule) []Key {
	return slices.DeleteFunc(slices.Clone(c.Keys), func(key Key) bool {
		return key.Role != RoleAgent || rule != nil && !rule.Selects(rule.Keys, key.Name)
	})
}

// leansOnTopLevel is false if the top-level approvers are never asked, because every key concerned has its own.
func (c *Config) leansOnTopLevel(rule *Rule) bool {
	keys := c.agentsUnder(rule)
	return len(keys) == 0 || slices.ContainsFunc(keys, func(key Key) bool { return key.Approvers == nil })
}

// checkQuorum checks the panel that results from what the table at a place sets.
func (f *file) checkQuorum(at place, c *Config, panel Panel) {
	approvers, quorum := at.key("approvers"), at.key("quorum")
	inherited := !f.has(quorum) && !f.has(approvers) && !f.has(at.key("escalate_to"))
	if inherited || !f.sound(approvers) || !f.has(approvers) && !f.sound("approvers") {
		return
	}
	first, all := len(panel.Approvers), len(panel.Approvers)+len(panel.EscalateTo)
	switch {
	case panel.Quorum > max(all, 1):
		f.fault(quorum, "a quorum of %d cannot be met: only %d can vote", panel.Quorum, all)
	case first == 0:
		f.warn(approvers, "nobody is asked, so these requests are denied")
	case panel.Quorum > first && panel.EscalateAfter >= c.Limits.MaxTimeout:
		f.fault(quorum, "a quorum of %d cannot be met: every request expires before escalate_after adds voters", panel.Quorum)
	case panel.Quorum > first:
		f.warn(quorum, "a quorum of %d cannot be met until escalate_after has passed", panel.Quorum)
	case !f.has(quorum) && panel.Quorum < c.Quorum:
		owner := "rule"
		if at.within("keys") {
			owner = "key"
		}
		f.warn(approvers, "these are too few for the top level's quorum of %d, so the %s's is %d", c.Quorum, owner, panel.Quorum)
	}
}

// checkQuorumOfKeys warns of keys with too few approvers for a rule's own quorum, which is never lowered for them.
func (f *file) checkQuorumOfKeys(at place, c *Config, rule *Rule) {
	for _, key := range c.agentsUnder(rule) {
		panel := c.PanelForKey(key.Name, rule)
		if voters := len(panel.Approvers) + len(panel.EscalateTo); key.Approvers != nil && voters < panel.Quorum {
			f.warn(at.key("quorum"), "only %d can vote for key %q, so its requests under this rule are denied; give the rule approvers of its own", voters, key.Name)
		}
	}
}
