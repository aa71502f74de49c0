package service

import (
	"context"
	"log/slog"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/daemon/internal/text"
	"github.com/mayi/mayi/bridge/internal/credential"
	"github.com/mayi/mayi/bridge/internal/token"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

// auditRequest appends an entry about a request.
func (tx *transaction) auditRequest(r *store.Request, entry store.Entry) {
	entry.RequestID, entry.Key, entry.SessionID, entry.ProjectID = r.ID, r.Key, r.SessionID, r.ProjectID
	if entry.Event == store.EventAsked || entry.Event == store.EventOutcome {
		entry.Rule, entry.Effects = text.In(config.English).Cause(r.Rule), r.Effects
		entry.Confined = lifecycle.RunsInside(r)
	}
	// The calls that nobody is asked about come by the thousand, and stay out of the everyday log.
	if len(r.Voters) == 0 && r.Status == store.Approved {
		tx.auditAt(slog.LevelDebug, entry)
		return
	}
	tx.audit(entry)
}

func (tx *transaction) audit(entry store.Entry) {
	switch entry.Event {
	case store.EventUnsent, store.EventBounced, store.EventIgnored, store.EventClock, store.EventRestored:
		tx.auditAt(slog.LevelWarn, entry)
	default:
		tx.auditAt(slog.LevelInfo, entry)
	}
}

// auditAt appends an entry and, once that is on disk, logs it. Credentials go out here, since the chain of hashes forbids it later.
func (tx *transaction) auditAt(level slog.Level, entry store.Entry) {
	if entry.Cause != nil {
		entry.Cause = withoutTokens(entry.Cause)
		entry.Detail = tx.Word(*entry.Cause)
	} else {
		entry.Detail = credential.Redact(token.Hide(entry.Detail))
	}
	entry.Actor, entry.MessageID = token.Hide(entry.Actor), token.Hide(entry.MessageID)
	if entry.VerifiedBy != nil {
		entry.VerifiedBy = withoutTokens(entry.VerifiedBy)
		entry.Verified = text.In(config.English).Cause(entry.VerifiedBy)
	}
	tx.Audit(entry)
	if tx.service.log.Enabled(context.Background(), level) {
		tx.logAfterCommit(level, entry)
	}
}

func (tx *transaction) logAfterCommit(level slog.Level, entry store.Entry) {
	detail := entry.Detail
	if entry.Event == store.EventAsked || entry.Event == store.EventVote || entry.Event == store.EventHeld || entry.Event == store.EventMessage {
		detail = "" // an agent's or a person's own words, which may hold secrets
	}
	tx.AfterCommit(func() {
		var attrs []slog.Attr
		for _, pair := range [][2]string{
			{"request", entry.RequestID}, {"grant", entry.GrantID}, {"actor", entry.Actor},
			{"status", string(entry.Status)}, {"via", entry.Via}, {"detail", detail},
		} {
			if pair[1] != "" {
				attrs = append(attrs, slog.String(pair[0], pair[1]))
			}
		}
		tx.service.log.LogAttrs(context.Background(), level, string(entry.Event), attrs...)
	})
}
