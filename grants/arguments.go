package grants

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants/internal/shell/survey"
)

// meetsArguments holds a rule's patterns against a tool's input. A value that is no string counts by its JSON text.
//
// It is Yes only if every pattern surely matches. It is Maybe where the tool might read the input otherwise than
// mayi does: a name that is given twice or in another case, or a pattern that matches only some lines or list items.
func (e *examination) meetsArguments(rule *config.Rule) survey.Match {
	members, whole := membersOf(e.Arguments)
	if !whole {
		return survey.Maybe // an older hook, or an input that was too large to send
	}
	match := survey.Yes
	for name, pattern := range rule.Arguments {
		best, given := survey.No, 0
		for _, member := range members {
			if strings.EqualFold(member.name, name) {
				best = max(best, meetsValue(pattern, member.value))
				given++
				if member.name != name {
					given++
				}
			}
		}
		if given > 1 {
			best = min(best, survey.Maybe)
		}
		match = min(match, best)
	}
	return match
}

type member struct {
	name  string
	value json.RawMessage
}

// membersOf keeps the members that have the same name, of which a map would keep one.
func membersOf(object json.RawMessage) (members []member, whole bool) {
	decoder := json.NewDecoder(bytes.NewReader(object))
	if open, err := decoder.Token(); err != nil || open != json.Delim('{') {
		return nil, false
	}
	for decoder.More() {
		token, err := decoder.Token()
		name, _ := token.(string)
		next := member{name: name}
		if err != nil || decoder.Decode(&next.value) != nil {
			return nil, false
		}
		members = append(members, next)
	}
	return members, true
}

func meetsValue(pattern config.Pattern, value json.RawMessage) survey.Match {
	text := string(value)
	var pieces []string
	if json.Unmarshal(value, &text) != nil {
		_ = json.Unmarshal(value, &pieces) // a list of strings, if it is one
	}
	if pattern.Matches(text) {
		return survey.Yes
	}
	pieces = slices.Concat(pieces, strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == ';' }), []string{strings.Join(strings.Fields(text), " ")})
	if slices.ContainsFunc(pieces, func(piece string) bool { return pattern.Matches(strings.TrimSpace(piece)) }) {
		return survey.Maybe
	}
	return survey.No
}
