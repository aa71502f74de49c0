package engine

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

// draft checks what an agent sent, and returns it as a record that is not yet judged.
func draft(key string, asked wire.Request) (store.Request, error) {
	r := store.Request{Key: key, RelayKey: asked.RelayKey, Action: store.Action{
		Kind: string(cmp.Or(asked.Kind, wire.KindElicitation)), Summary: strings.TrimSpace(asked.Summary),
		Tool: asked.Tool, Command: asked.Command, Paths: asked.Paths, Cwd: asked.Cwd, Content: asked.Content,
		SessionID: asked.SessionID, TaskID: asked.TaskID, ProjectID: asked.ProjectID, Root: asked.Root, Home: asked.Home, ReadOnly: asked.ReadOnly,
	}}
	for _, link := range asked.Links {
		r.Links = append(r.Links, store.Link(link))
	}
	if string(asked.Detail) != "null" {
		r.Detail = asked.Detail
	}
	if faults := faultsOf(&r); len(faults) > 0 {
		return r, Invalid(strings.Join(faults, "; "))
	}
	if r.RelayKey == "" {
		// The time leads, because ascending keys are the cheapest to index.
		r.RelayKey = strconv.FormatInt(time.Now().UnixMicro(), 36) + "-" + rand.Text()
	}
	digest := sha256.New()
	if err := json.NewEncoder(digest).Encode(r.Action); err != nil {
		return r, Invalid("detail is not JSON")
	}
	fmt.Fprintf(digest, "%s\n%d\n", asked.Tier, asked.TimeoutSeconds)
	r.Digest = hex.EncodeToString(digest.Sum(nil))
	return r, nil
}

func faultsOf(r *store.Request) (faults []string) {
	limit := func(name string, length, most int) {
		if length > most {
			faults = append(faults, fmt.Sprintf("%s has %d characters, and may have %d", name, length, most))
		}
	}
	count := utf8.RuneCountInString
	if r.Summary == "" {
		faults = append(faults, "summary is required")
	}
	limit("summary", count(r.Summary), wire.MaxSummary)
	limit("detail", detailLength(r.Detail), wire.MaxDetail)
	limit("command with content", count(r.Command)+count(r.Content), wire.MaxContent)
	limit("tool", count(r.Tool), wire.MaxLabel)
	limit("session_id", count(r.SessionID), wire.MaxLabel)
	limit("task_id", count(r.TaskID), wire.MaxLabel)
	limit("project_id", count(r.ProjectID), wire.MaxLabel)
	limit("relay_key", count(r.RelayKey), wire.MaxLabel)
	limit("cwd", count(r.Cwd), wire.MaxPath)
	longest := 0
	for _, path := range r.Paths {
		longest = max(longest, count(path))
	}
	limit("one of the paths", longest, wire.MaxPath)
	if len(r.Paths) > wire.MaxPaths {
		faults = append(faults, fmt.Sprintf("paths has %d entries, and may have %d", len(r.Paths), wire.MaxPaths))
	}
	switch wire.Kind(r.Kind) {
	case wire.KindElicitation, wire.KindCommand, wire.KindFileChange, wire.KindPermissions:
	case wire.KindUserInput:
		if r.Command != "" || r.Content != "" || len(r.Paths) > 0 {
			faults = append(faults, "a user_input request is a question, and carries no command, paths or content")
		}
	default:
		faults = append(faults, "kind must be elicitation, command, file_change, permissions or user_input")
	}
	return faults
}

// detailLength counts a string's own characters, and for other values those of
// their compact JSON, however the sender chose to escape and indent them.
func detailLength(detail json.RawMessage) int {
	if len(detail) == 0 {
		return 0
	}
	var text string
	if json.Unmarshal(detail, &text) == nil {
		return utf8.RuneCountInString(text)
	}
	var compact bytes.Buffer
	if json.Compact(&compact, detail) != nil {
		return len(detail)
	}
	const escapeSurplus = len(`\uXXXX`) - 1
	withoutBackslashes := bytes.ReplaceAll(compact.Bytes(), []byte(`\\`), nil)
	return utf8.RuneCount(compact.Bytes()) - escapeSurplus*bytes.Count(withoutBackslashes, []byte(`\u`))
}

// timeoutOf returns how long a request may wait; zero seconds asks for the default.
func timeoutOf(seconds int, limits config.Limits) (time.Duration, error) {
	if seconds == 0 {
		return limits.DefaultTimeout, nil
	}
	if least, most := limits.MinTimeout.Seconds(), limits.MaxTimeout.Seconds(); float64(seconds) < least || float64(seconds) > most {
		return 0, Invalid(fmt.Sprintf("timeout_seconds is %d, and must be from %.0f to %.0f (limits.min_timeout and max_timeout)", seconds, least, most))
	}
	return time.Duration(seconds) * time.Second, nil
}
