package lifecycle

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

// ActionOf is what an agent sent, as it is stored. A summary of the caller's own stands in place of a phrase.
func ActionOf(asked wire.Request) store.Action {
	action := store.Action(asked)
	action.Tier, action.TimeoutSeconds, action.RelayKey = "", 0, ""
	action.Kind, action.Summary = cmp.Or(action.Kind, kinds[0].Name), strings.TrimSpace(action.Summary)
	action.Detail, action.Arguments = unlessNull(action.Detail), unlessNull(action.Arguments)
	if action.Summary != "" {
		action.Phrase = nil
	}
	action.Facts = slices.Clone(action.Facts)
	for i := range action.Facts {
		action.Facts[i].Label = ""
	}
	return action
}

func unlessNull(value json.RawMessage) json.RawMessage {
	if string(value) == "null" {
		return nil
	}
	return value
}

// Asked undoes ActionOf, and fills in the defaults that applied.
func (s Snapshot) Asked() wire.Request {
	asked := wire.Request(s.Action)
	asked.Paths = append([]string{}, s.Paths...)
	asked.Tier, asked.RelayKey, asked.TimeoutSeconds = s.Tier, s.RelayKey, int(s.ExpiresAt.Sub(s.CreatedAt).Seconds())
	return asked
}
