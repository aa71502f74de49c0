package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/mail"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/idna"
)

// ParseAddress returns the bare, lower-case form of an address that may have a display name.
func ParseAddress(text string) (string, error) {
	bare := strings.TrimSpace(text)
	// People do not quote a name such as Smith, Alice; it is dropped unread.
	if i := strings.LastIndex(bare, "<"); i > 0 && (!strings.Contains(bare[:i], "@") || strings.HasPrefix(bare, `"`) && strings.Count(bare, "<") == 1) {
		bare = bare[i:]
	}
	list, err := mail.ParseAddressList(bare)
	switch {
	case err == nil && len(list) > 1:
		return "", errors.New("holds several addresses; give each on its own")
	case err != nil || len(list) == 0 || strings.ContainsAny(list[0].Address, " \t\"<>,;:\\"):
		return "", fmt.Errorf("%.80q is not a mail address", text)
	}
	return FoldAddress(list[0].Address), nil
}

// PanelFor returns who decides under an ask rule, or at the top level if rule is nil.
//
// What the rule leaves unset comes from the top level. But a rule with its own
// approvers inherits no quorum larger than their number, and no escalation
// unless it sets escalate_after, since that would let others decide for them.
//
// It takes no key into account; PanelForKey does.
func (c *Config) PanelFor(rule *Rule) Panel { return c.under(rule) }

// PanelForKey returns who decides a request of the named key, under an ask rule or, for nil, under none.
//
// The key's approvers and quorum take the place of the top-level ones, and the rule applies as in PanelFor.
// But a key never lowers the quorum among approvers whom a rule names.
func (c *Config) PanelForKey(name string, rule *Rule) Panel {
	key, panel := c.key(name), c.Panel
	if rule != nil && rule.Approvers != nil {
		panel.Quorum = max(panel.Quorum, key.Quorum)
		return panel.under(rule)
	}
	if key.Approvers != nil {
		panel.Approvers, panel.Quorum = key.Approvers, min(panel.Quorum, len(key.Approvers))
	}
	panel.Quorum = cmp.Or(key.Quorum, panel.Quorum)
	return panel.under(rule)
}

// under returns the panel as a rule, which may be nil, changes it.
func (p Panel) under(rule *Rule) Panel {
	panel := p
	if rule != nil {
		if rule.Approvers != nil {
			panel.Approvers, panel.Quorum = rule.Approvers, min(panel.Quorum, len(rule.Approvers))
			if rule.EscalateAfter == 0 {
				panel.EscalateTo = nil
			}
		}
		if rule.EscalateTo != nil {
			panel.EscalateTo = rule.EscalateTo
		}
		panel.Quorum = cmp.Or(rule.Quorum, panel.Quorum)
		panel.RemindAfter = cmp.Or(rule.RemindAfter, panel.RemindAfter)
		panel.EscalateAfter = cmp.Or(rule.EscalateAfter, panel.EscalateAfter)
	}
	panel.Quorum = max(panel.Quorum, 1)
	panel.Approvers = slices.Clone(panel.Approvers)
	panel.EscalateTo = slices.DeleteFunc(slices.Clone(panel.EscalateTo), func(address string) bool {
		return slices.Contains(panel.Approvers, address)
	})
	if len(panel.EscalateTo) == 0 || panel.EscalateAfter == 0 {
		panel.EscalateTo, panel.EscalateAfter = nil, 0
	}
	return panel
}

// Speaks reports whether the bare address from is the approver's, or an alias of theirs.
func (c *Config) Speaks(from, approver string) bool {
	spellings := append([]string{approver}, c.Aliases[FoldAddress(approver)]...)
	return from != "" && hasAddress(spellings, from)
}

// IsApprover reports whether any approvers or escalate_to list names the bare address.
func (c *Config) IsApprover(address string) bool {
	return hasAddress(c.AllApprovers(), address)
}

// MayDecide reports whether the bare address could be asked about any request of the named key.
// A key with approvers of its own leaves out the top-level ones, and every key those of other keys.
func (c *Config) MayDecide(address, key string) bool { return hasAddress(c.deciders(key), address) }

func (c *Config) deciders(key string) []string {
	all := slices.Concat(c.PanelForKey(key, nil).Approvers, c.EscalateTo)
	for _, rule := range c.Rules {
		if rule.Selects(rule.Keys, key) {
			all = slices.Concat(all, rule.Approvers, rule.EscalateTo)
		}
	}
	return all
}

// MayGrant reports whether the bare address could answer "always" for the named key. An ask rule's own approvers cannot.
func (c *Config) MayGrant(address, key string) bool {
	return hasAddress(slices.Concat(c.PanelForKey(key, nil).Approvers, c.EscalateTo), address)
}

func hasAddress(list []string, address string) bool {
	return slices.ContainsFunc(list, func(listed string) bool { return sameAddress(address, listed) })
}

// AllApprovers returns, in order, every address for which IsApprover holds.
func (c *Config) AllApprovers() []string {
	all := slices.Concat(c.Approvers, c.EscalateTo)
	for _, rule := range c.Rules {
		all = slices.Concat(all, rule.Approvers, rule.EscalateTo)
	}
	for _, key := range c.Keys {
		all = append(all, key.Approvers...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// ASCIIDomain writes the domain of an address as DNS has it, so that alice@bücher.example becomes alice@xn--bcher-kva.example.
func ASCIIDomain(address string) string {
	at := strings.LastIndex(address, "@") + 1
	if at == 0 || !strings.ContainsFunc(address[at:], func(r rune) bool { return r > unicode.MaxASCII }) {
		return address
	}
	domain, err := idna.Lookup.ToASCII(address[at:])
	if err != nil {
		return address
	}
	return address[:at] + domain
}

// sameAddress takes both spellings of an international domain for one. It maps no look-alike letters.
func sameAddress(a, b string) bool {
	spelled := func(address string) string {
		at := strings.LastIndex(address, "@") + 1
		domain, _ := idna.Punycode.ToASCII(FoldAddress(address[at:])) // it returns what it cannot convert as it is
		return FoldAddress(address[:at]) + domain
	}
	return spelled(a) == spelled(b) || spelled(a) == FoldAddress(ASCIIDomain(b))
}

// FoldAddress lowers ASCII letters only: Unicode would lower the Kelvin sign to k, making two addresses one.
func FoldAddress(address string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, address)
}

func (f *file) checkPeople(c *Config) {
	f.cleanPanel("", &c.Panel)
	for i := range c.Rules {
		f.cleanPanel(place("rules").index(i), &c.Rules[i].Panel)
	}
	for i, key := range c.Keys {
		c.Keys[i].Approvers = f.addresses(place("keys").index(i).key("approvers"), key.Approvers)
	}
	f.checkAliases(c)
	f.checkQuorums(c)
	f.checkEscalation(c)
}

func (f *file) address(at place, text string) string {
	address, err := ParseAddress(text)
	if err != nil {
		f.fault(at, "%v", err)
		return text
	}
	return address
}

func (f *file) cleanPanel(at place, panel *Panel) {
	panel.Approvers = f.addresses(at.key("approvers"), panel.Approvers)
	panel.EscalateTo = f.addresses(at.key("escalate_to"), panel.EscalateTo)
}

// addresses keeps an empty list apart from an unset one.
func (f *file) addresses(at place, texts []string) []string {
	clean := texts[:0:0]
	for i, text := range texts {
		if address := f.address(at.index(i), text); slices.Contains(clean, address) {
			f.warn(at.index(i), "%s is listed twice, and counts once", address)
		} else {
			clean = append(clean, address)
		}
	}
	return clean
}

// checkAliases sees to it that no address stands for two voters.
func (f *file) checkAliases(c *Config) {
	written := c.Aliases
	c.Aliases = map[string][]string{}
	owners := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(written)) {
		at := place("aliases").key(name)
		person := f.address(at, name)
		if !c.IsApprover(person) {
			f.warn(at, "is not an approver, so these aliases have no effect")
			continue
		}
		for i, text := range written[name] {
			switch alias := f.address(at.index(i), text); {
			case alias == person || owners[alias] == person:
			case c.IsApprover(alias):
				f.fault(at.index(i), "%s is both an approver and an alias of %s, so one person would have two votes", alias, person)
			case owners[alias] != "":
				f.fault(at.index(i), "%s is already an alias of %s; an address belongs to one person", alias, owners[alias])
			default:
				owners[alias] = person
				c.Aliases[person] = append(c.Aliases[person], alias)
			}
		}
	}
}

// checkEscalation wants its two settings together. A rule may supply the half that the top level lacks.
func (f *file) checkEscalation(c *Config) {
	halves := func(at place, own Panel, hasAfter, hasTo bool) {
		if after := at.key("escalate_after"); own.EscalateAfter > 0 && !hasTo && f.sound(at.key("escalate_to")) {
			f.fault(after, "needs escalate_to as well")
		} else if len(own.EscalateTo) > 0 && !hasAfter && f.sound(after) {
			f.fault(at.key("escalate_to"), "needs escalate_after as well")
		}
	}
	anyAfter, anyTo := c.EscalateAfter > 0, len(c.EscalateTo) > 0
	for i, rule := range c.Rules {
		hasAfter, hasTo := rule.EscalateAfter+c.EscalateAfter > 0, len(rule.EscalateTo)+len(c.EscalateTo) > 0
		halves(place("rules").index(i), rule.Panel, hasAfter, hasTo)
		anyAfter, anyTo = anyAfter || hasAfter, anyTo || hasTo
	}
	halves("", c.Panel, anyAfter, anyTo)
}
