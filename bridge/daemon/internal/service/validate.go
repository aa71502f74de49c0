package service

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

// draft checks what an agent sent, and returns it as a record that is not yet judged.
func draft(key string, asked wire.Request) (store.Request, error) {
	r := store.Request{Key: key, RelayKey: asked.RelayKey, Action: lifecycle.ActionOf(asked)}
	if faults := faultsOf(&r); len(faults) > 0 {
		return r, Invalid(strings.Join(faults, "; "))
	}
	if r.RelayKey == "" {
		// The time leads, because ascending keys are the cheapest to index.
		r.RelayKey = strconv.FormatInt(time.Now().UnixMicro(), 36) + "-" + rand.Text()
	}
	digest := sha256.New()
	if err := json.NewEncoder(digest).Encode(r.Action); err != nil {
		return r, Invalid("detail and arguments must be JSON")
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
	limit("branch", count(r.Branch), wire.MaxLabel)
	limit("actor", count(r.Actor), wire.MaxLabel)
	limit("commit", count(r.Commit), wire.MaxLabel)
	limit("goal", count(r.Goal), wire.MaxContext)
	limit("why", count(r.Why), wire.MaxContext)
	limit("link", count(r.Link), wire.MaxContext)
	limit("arguments", len(r.Arguments), wire.MaxArguments)
	limit("cwd", count(r.Cwd), wire.MaxPath)
	limit("root", count(r.Root), wire.MaxPath)
	limit("home", count(r.Home), wire.MaxPath)
	limit("one of the paths", longest(r.Paths), wire.MaxPath)
	limit("one of the options", longest(r.Options), wire.MaxLabel)
	for _, link := range r.Links[:min(len(r.Links), wire.MaxPaths)] {
		limit("one of the links", longest([]string{link.Path, link.Target}), wire.MaxPath)
	}
	entries := func(name string, length, most int) {
		if length > most {
			faults = append(faults, fmt.Sprintf("%s has %d entries, and may have %d", name, length, most))
		}
	}
	entries("paths", len(r.Paths), wire.MaxPaths)
	entries("links", len(r.Links), wire.MaxPaths)
	entries("options", len(r.Options), wire.MaxOptions)
	if len(r.Arguments) > 0 && !bytes.HasPrefix(bytes.TrimSpace(r.Arguments), []byte("{")) {
		faults = append(faults, "arguments must be a JSON object")
	}
	if slices.ContainsFunc(r.Options, func(option string) bool { return strings.TrimSpace(option) == "" }) {
		faults = append(faults, "an option must not be empty")
	}
	return append(faults, faultsOfKind(r)...)
}

func longest(texts []string) (length int) {
	for _, text := range texts {
		length = max(length, utf8.RuneCountInString(text))
	}
	return length
}

func faultsOfKind(r *store.Request) (faults []string) {
	kind, known := lifecycle.KindNamed(wire.Kind(r.Kind))
	acts := r.Command != "" || len(r.Paths) > 0
	switch {
	case !known:
		var names []string
		for _, kind := range lifecycle.Kinds() {
			names = append(names, string(kind.Name))
		}
		return []string{"kind must be one of " + strings.Join(names, ", ")}
	case kind.Markdown && acts:
		faults = append(faults, fmt.Sprintf("a %s carries no command or paths", kind.Name))
	case !kind.Markdown && !kind.Permission && (acts || r.Content != ""):
		faults = append(faults, fmt.Sprintf("a %s request is a question, and carries no command, paths or content", kind.Name))
	}
	if len(r.Options) > 0 && !kind.Choices {
		faults = append(faults, "options are only for a question, whose kind is user_input")
	}
	if r.NoReply && !kind.Report {
		faults = append(faults, "no_reply is only for a report")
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
