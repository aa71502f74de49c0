package store

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strings"
	"time"

	"github.com/mayi/mayi/store/internal/kv"
)

// Event is what an audit entry records.
type Event string

// The events.
const (
	EventAsked     Event = "asked"
	EventMailed    Event = "mailed"
	EventUnsent    Event = "unsent"
	EventBounced   Event = "bounced"
	EventIgnored   Event = "ignored"
	EventVote      Event = "vote"
	EventHeld      Event = "held"
	EventVoided    Event = "voided"
	EventReminded  Event = "reminded"
	EventEscalated Event = "escalated"
	EventOutcome   Event = "outcome"
	EventGranted   Event = "granted"
	EventRevoked   Event = "revoked"
	EventStopped   Event = "stopped"
	EventResumed   Event = "resumed"
	EventEnded     Event = "ended"
	EventParked    Event = "parked"
	// EventUnheard says that the agent did not fetch what a person had decided.
	EventUnheard     Event = "unheard"
	EventMessage     Event = "message"
	EventDelivered   Event = "delivered"
	EventUndelivered Event = "undelivered"
	EventPatchWanted Event = "patch_wanted"
	EventClock       Event = "clock"
	EventPruned      Event = "pruned"
)

// Entry is a link of the audit chain. Hash is the SHA-256 of the entry's JSON
// without Hash and Last, so the order of the fields is part of the format, and a
// new field must be left out when empty.
type Entry struct {
	Seq       uint64    `json:"seq"`
	At        time.Time `json:"at"`
	Event     Event     `json:"event"`
	RequestID string    `json:"request_id,omitempty"`
	GrantID   string    `json:"grant_id,omitempty"`
	// Actor is who acted or, for mail that went out, who was written to.
	Actor  string `json:"actor,omitempty"`
	Status Status `json:"status,omitempty"`
	Via    string `json:"via,omitempty"`
	Detail string `json:"detail,omitempty"`
	// Cause is Detail as data, where Detail is in mayi's own words.
	Cause *Cause `json:"cause,omitempty"`
	// Key, SessionID and ProjectID are those of the request or the session that the entry is about.
	Key       string `json:"key,omitempty"`
	SessionID string `json:"session_id,omitempty"`
	ProjectID string `json:"project_id,omitempty"`
	// Rule and Effects are those of the request, in the entries that record its asking and its outcome.
	Rule    string   `json:"rule,omitempty"`
	Effects []string `json:"effects,omitempty"`
	// Confined is set there too, if the call was approved for the host's sandbox alone.
	Confined bool `json:"confined,omitempty"`
	// Digest is that of the request, in the entry that records its asking.
	Digest string `json:"request_sha256,omitempty"`
	Receipt
	// PrunedSeq and PrunedHash name the last entry that retention removed.
	PrunedSeq  uint64 `json:"pruned_seq,omitempty"`
	PrunedHash string `json:"pruned_hash,omitempty"`
	Prev       string `json:"prev"`
	Hash       string `json:"hash,omitempty"`
	// Last marks the end of an export, so that one cut short is noticed.
	Last bool `json:"last,omitempty"`
}

// Receipt identifies the incoming mail behind an entry.
type Receipt struct {
	MessageID     string `json:"message_id,omitempty"`
	MessageSHA256 string `json:"message_sha256,omitempty"`
	// VerifiedBy says how its sender was checked, and Verified is that in English.
	Verified   string `json:"verified,omitempty"`
	VerifiedBy *Cause `json:"verified_by,omitempty"`
}

func hexSum(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// withField adds a field to the end of a JSON object. Like append, it may write over its argument.
func withField(object []byte, field string) []byte {
	object = append(object[:len(object)-1], ',')
	return append(append(object, field...), '}')
}

// With every byte escaped sixfold, an entry within these limits still fits in maxLine.
const maxField, maxDetail = 4 << 10, 128 << 10

// fit cuts text with a mark, and mends invalid UTF-8, which would encode
// differently once read back, and so hash differently.
func fit(text string, limit int) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	if len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "") + "… [cut]"
	}
	return text
}

// Audit appends an entry, filling in Seq, At, Prev and Hash.
func (t *Tx) Audit(e Entry) {
	e.Actor, e.MessageID, e.Verified = fit(e.Actor, maxField), fit(e.MessageID, maxField), fit(e.Verified, maxField)
	e.Key, e.SessionID, e.ProjectID, e.Rule = fit(e.Key, maxField), fit(e.SessionID, maxField), fit(e.ProjectID, maxField), fit(e.Rule, maxField)
	e.Detail = fit(e.Detail, maxDetail)
	fitField := func(text string) string { return fit(text, maxField) }
	e.Cause, e.VerifiedBy = e.Cause.Rewrite(fitField), e.VerifiedBy.Rewrite(fitField)
	h := t.changeHead()
	e.Seq, e.At, e.Prev, e.Hash, e.Last = h.LastEntry+1, t.now, h.EntryHash, "", false
	unhashed, err := json.Marshal(&e) // not encode: the hashes are of text in which <, > and & are escaped
	t.fail(err)
	if t.err != nil {
		return
	}
	h.LastEntry, h.EntryAt, h.EntryHash = e.Seq, e.At, hexSum(unhashed)
	t.put(kv.Audit, number(e.Seq), withField(unhashed, `"hash":"`+h.EntryHash+`"`))
	t.addToTrail(e.RequestID, e.Seq)
}
