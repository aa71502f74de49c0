package service

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/daemon/internal/text"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

// draft checks what an agent sent, and returns it as a record that is not yet judged.
func draft(key string, asked wire.Request) (store.Request, error) {
	r := store.Request{Key: key, RelayKey: asked.RelayKey, Action: lifecycle.ActionOf(asked)}
	if faults := faultsOf(&r, asked); len(faults) > 0 {
		return r, Invalid(strings.Join(faults, "; "))
	}
	if err := text.WordPhrases(&r.Action); err != nil {
		return r, Invalid(err.Error())
	}
	if r.RelayKey == "" {
		r.RelayKey = newRelayKey()
	}
	digest := sha256.New()
	if err := json.NewEncoder(digest).Encode(r.Action); err != nil {
		return r, Invalid("detail and arguments must be JSON")
	}
	fmt.Fprintf(digest, "%s\n%d\n", asked.Tier, asked.TimeoutSeconds)
	r.Digest = hex.EncodeToString(digest.Sum(nil))
	return r, nil
}

// newRelayKey leads with the time, because ascending keys are the cheapest to index.
func newRelayKey() string { return strconv.FormatInt(time.Now().UnixMicro(), 36) + "-" + rand.Text() }

// repeats reports whether a request with the relay key of an earlier one asks for the same. Their digests
// may differ even so, if the daemon was upgraded between them. A tier or a timeout that is left out matches any.
func repeats(earlier, r store.Request, asked wire.Request) bool {
	if r.SessionID != "" {
		r.Root = earlier.Root // the session's
	}
	if r.FactsFollow { // they did, the first time
		r.Facts, r.Adds, r.Seal, r.Commits = earlier.Facts, earlier.Adds, earlier.Seal, earlier.Commits
	}
	before, _ := json.Marshal(earlier.Action) // both were encoded before
	now, _ := json.Marshal(r.Action)
	seconds := int(earlier.ExpiresAt.Sub(earlier.CreatedAt).Seconds())
	return bytes.Equal(before, now) && cmp.Or(asked.Tier, earlier.Tier) == earlier.Tier && cmp.Or(asked.TimeoutSeconds, seconds) == seconds
}

func faultsOf(r *store.Request, asked wire.Request) []string {
	asked.Summary = r.Summary
	faults := excesses("", reflect.ValueOf(asked), "", 0)
	if r.Summary == "" && r.Phrase == nil {
		faults = append(faults, "summary is required")
	}
	faults = append(faults, tooLong("detail", detailLength(r.Detail), wire.MaxDetail)...)
	faults = append(faults, tooLong("command with content", utf8.RuneCountInString(r.Command)+utf8.RuneCountInString(r.Content), wire.MaxContent)...)
	faults = append(faults, tooLong("arguments", len(r.Arguments), wire.MaxArguments)...)
	if len(r.Arguments) > 0 && !bytes.HasPrefix(bytes.TrimSpace(r.Arguments), []byte("{")) {
		faults = append(faults, "arguments must be a JSON object")
	}
	if slices.ContainsFunc(r.Options, func(option string) bool { return strings.TrimSpace(option) == "" }) {
		faults = append(faults, "an option must not be empty")
	}
	return append(faults, faultsOfKind(r)...)
}

func faultsOfKind(r *store.Request) (faults []string) {
	kind := lifecycle.TraitsOf(r.Kind)
	acts := r.Command != "" || len(r.Paths) > 0
	switch {
	case kind.Name != r.Kind:
		return []string{fmt.Sprintf("kind must be one of %s", lifecycle.KindNames())}
	case kind.Own:
		return []string{fmt.Sprintf("only the daemon makes a request of the kind %s", kind.Name)}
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

// checkTimeout checks the timeout that a request names. Zero asks for the default.
func checkTimeout(seconds int, limits config.Limits) error {
	if least, most := limits.MinTimeout.Seconds(), limits.MaxTimeout.Seconds(); seconds != 0 && (float64(seconds) < least || float64(seconds) > most) {
		return Invalid(fmt.Sprintf("timeout_seconds is %d, and must be from %.0f to %.0f (limits.min_timeout and max_timeout)", seconds, least, most))
	}
	return nil
}
