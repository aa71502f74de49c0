// Package terminal keeps credentials and disguises out of what the commands print.
package terminal

import (
	"encoding/json"
	"strings"

	"github.com/mayi/mayi/bridge/internal/credential"
	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/wire"
)

// Redact replaces each credential in text. Call it before any cut.
func Redact(text string) string { return credential.Redact(text) }

// Escape turns characters that cannot be seen, or that pass for others, into escapes between ⟦ and ⟧.
func Escape(text string) string { return display.Escape(text) }

// Detail returns a request's detail for reading. The result is still the agent's text.
func Detail(detail json.RawMessage) string { return display.Detail(detail) }

// Redacted is an approval with no credentials in its texts.
func Redacted(a wire.Approval) wire.Approval {
	var redacted wire.Approval
	encoded, _ := json.Marshal(a) // it came as JSON, and stays that
	_ = json.Unmarshal(redactJSON("", encoded), &redacted)
	redacted.ID, redacted.RelayKey = a.ID, a.RelayKey
	return redacted
}

// redactJSON goes through the strings of a value. The name of a member may be what shows its value to be a credential.
func redactJSON(name string, value json.RawMessage) json.RawMessage {
	var text string
	var list []json.RawMessage
	var members map[string]json.RawMessage
	switch {
	case value[0] == '"' && json.Unmarshal(value, &text) == nil:
		lead := name + `: "`
		if named, _ := strings.CutPrefix(Redact(lead+text+`"`), lead); !strings.ContainsAny(text, "\"\n") && strings.HasPrefix(named, credential.Redacted) {
			text = strings.TrimSuffix(named, `"`)
		}
		value, _ = json.Marshal(Redact(text))
	case value[0] == '[' && json.Unmarshal(value, &list) == nil:
		for i := range list {
			list[i] = redactJSON(name, list[i])
		}
		value, _ = json.Marshal(list)
	case value[0] == '{' && json.Unmarshal(value, &members) == nil:
		for name := range members {
			members[name] = redactJSON(name, members[name])
		}
		value, _ = json.Marshal(members)
	}
	return value
}
