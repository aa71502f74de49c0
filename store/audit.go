package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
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
	EventVoided    Event = "voided"
	EventReminded  Event = "reminded"
	EventEscalated Event = "escalated"
	EventOutcome   Event = "outcome"
	EventGranted   Event = "granted"
	EventRevoked   Event = "revoked"
	EventStopped   Event = "stopped"
	EventClock     Event = "clock"
	EventPruned    Event = "pruned"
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
	// Verified says how its sender was checked.
	Verified string `json:"verified,omitempty"`
}

func hexSum(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// withField adds a field to the end of a JSON object, in a copy.
func withField(object []byte, field string) []byte {
	end := len(object) - 1
	return append(object[:end:end], ","+field+"}"...)
}

// Audit appends an entry, filling in Seq, At, Prev and Hash.
func (t *Tx) Audit(e Entry) {
	// Invalid UTF-8 would encode differently once read back, and so hash differently.
	for _, text := range []*string{&e.Actor, &e.Detail, &e.MessageID, &e.Verified} {
		*text = strings.ToValidUTF8(*text, "\uFFFD")
	}
	h := t.changeHead()
	e.Seq, e.At, e.Prev = h.LastEntry+1, t.now, h.EntryHash
	unhashed := encode(t, e)
	if t.err != nil {
		return
	}
	h.LastEntry, h.EntryAt, h.EntryHash = e.Seq, e.At, hexSum(unhashed)
	t.put(kv.Audit, number(e.Seq), withField(unhashed, `"hash":"`+h.EntryHash+`"`))
	if e.RequestID != "" {
		t.put(kv.Trails, e.RequestID+number(e.Seq), nil)
	}
}

// Trail returns the first entries about a request, in order.
func (t *Tx) Trail(requestID string, limit int) (trail []Entry) {
	for _, pair := range t.scan(kv.Trails, kv.Prefix(requestID, limit)) {
		trail = append(trail, follow[Entry](t, kv.Audit, pair.Key[idSize:]))
	}
	return trail
}

// PruneAudit removes up to limit entries made before the cutoff from the start
// of the chain, and returns how many. It appends an entry that vouches for the new start.
func (t *Tx) PruneAudit(cutoff time.Time, limit int) int {
	var old []Entry
	worthIt := false
	for _, pair := range t.scan(kv.Audit, kv.Span{Limit: limit}) {
		e := decode[Entry](t, pair.Value)
		if !e.At.Before(cutoff) {
			break
		}
		old, worthIt = append(old, e), worthIt || e.Event != EventPruned
	}
	if !worthIt && len(old) < limit {
		return 0 // or an idle daemon would prune its own pruning for ever
	}
	for _, e := range old {
		t.delete(kv.Audit, number(e.Seq))
		t.delete(kv.Trails, e.RequestID+number(e.Seq))
	}
	last := old[len(old)-1]
	t.Audit(Entry{Event: EventPruned, PrunedSeq: last.Seq, PrunedHash: last.Hash})
	return len(old)
}

var errPrunedMeanwhile = errors.New("retention removed entries during the export; export again")

// ExportAudit writes the chain as it stands now to w, as JSON Lines. It reads in
// short transactions, so a slow reader holds nothing up.
func (s *Store) ExportAudit(ctx context.Context, w io.Writer) error {
	for span := (kv.Span{Limit: 1000}); ; {
		var lines []byte
		err := s.View(ctx, func(t *Tx) error {
			if span.High == "" {
				span.High = after(number(t.readHead().LastEntry))
			} else if len(t.scan(kv.Audit, kv.Span{High: span.Low, Limit: 1})) == 0 {
				return errPrunedMeanwhile
			}
			for _, pair := range t.scan(kv.Audit, span) {
				if span.Low = after(pair.Key); span.Low == span.High && len(pair.Value) > 0 {
					pair.Value = withField(pair.Value, `"last":true`)
				}
				lines = append(append(lines, pair.Value...), '\n')
			}
			return nil
		})
		if err != nil || len(lines) == 0 {
			return err
		}
		if _, err := w.Write(lines); err != nil || span.Low == span.High {
			return err
		}
	}
}
