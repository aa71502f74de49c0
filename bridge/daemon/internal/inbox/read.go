package inbox

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/daemon/internal/outbox"
	"github.com/mayi/mayi/bridge/daemon/internal/service"
	"github.com/mayi/mayi/bridge/internal/token"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer"
	"github.com/mayi/mayi/store"
)

// receive gives one message its effect. With waitForDNS, a DNS failure that may pass
// is returned, to be tried again, instead of denying the request.
func (in *Inbox) receive(ctx context.Context, delivery mailer.Delivery, waitForDNS bool) error {
	cfg := in.Records.Config()
	tokens, related := skim(cfg, delivery)
	if !related {
		return nil
	}
	letter, err := in.Records.Letter(ctx, tokens)
	if err != nil {
		return err
	}
	if delivery.Unread {
		in.Log.Warn("counting a reply although another folder cannot be read; an earlier refusal there would be missed")
	}
	received, raw, unread := read(delivery, cfg.Replies, letter)
	m := incomingOf(received, raw, unread != nil)
	m.Arrived = delivery.Arrived
	fromApprover := m.Class == mailer.ClassReply && len(m.From) > 0 && speaksForAnApprover(cfg, m.From[0])
	if len(m.Tokens) == 0 && unread != nil {
		if err := in.Records.Skip(ctx, store.Cause{Code: "ignored.skipped", Who: delivery.Folder, Count: int(delivery.UID), Because: []store.Cause{*unread}}); err != nil {
			return err
		}
	}
	if received.Own || len(m.Tokens) == 0 && !fromApprover {
		return nil // the mailbox may be someone's own, and their other mail is not ours to record
	}
	if !fromApprover && received.Class == mailer.ClassReply {
		stale, err := in.Records.Stale(ctx)
		if err != nil {
			return err
		}
		fromApprover = stale // the request knows its approvers
	}
	if !fromApprover {
		m.Distrust = &store.Cause{Code: "ignored.not_an_approver"}
		return in.Records.Receive(ctx, m)
	}
	if err := in.checkSender(ctx, cfg.Mail, raw, &m); err != nil {
		m.Distrust, m.Unchecked = new(outbox.CauseOf(err)), errors.Is(err, mailer.ErrLookup)
		if m.Unchecked && waitForDNS && len(m.Tokens) > 0 {
			return err
		}
	}
	return in.Records.Receive(ctx, m)
}

// read reads a message or, past a limit, its start. It returns the bytes that it went by, and why it could not read all.
func read(delivery mailer.Delivery, replies config.Replies, letter []string) (received mailer.Received, raw []byte, unread *store.Cause) {
	raw, unread = delivery.Start, lifecycle.CauseOf(delivery.Skipped)
	if unread == nil {
		received, err := mailer.Read(delivery.Raw, replies.Banners, letter...)
		if err == nil {
			return received, delivery.Raw, nil
		}
		raw, unread = delivery.Raw, &store.Cause{Code: "inbox.malformed", Text: err.Error()}
	}
	received, _ = mailer.ReadStart(raw, replies.Banners) // what is no message at all carries no token
	return received, raw, unread
}

func incomingOf(received mailer.Received, raw []byte, partial bool) lifecycle.Incoming {
	sum := sha256.Sum256(raw)
	m := lifecycle.Incoming{
		Received: received, Tokens: token.In(received.Searchable, service.MaxTokens), Partial: partial,
		Receipt: store.Receipt{MessageID: lifecycle.Shorten(token.Hide(received.MessageID), 300), MessageSHA256: hex.EncodeToString(sum[:])},
	}
	if received.IsForward() && len(m.Tokens) == 0 { // a task may pass on somebody's mail
		m.Class = mailer.ClassReply
	}
	if received.Class == mailer.ClassBounce {
		finding := mailer.BounceCause(received.Status, received.Diagnostic)
		m.Bounce = &lifecycle.Failure{Cause: *lifecycle.CauseOf(finding), Remedy: outbox.RemedyFor(finding.Code, true)}
	}
	return m
}

func (in *Inbox) checkSender(ctx context.Context, mail config.Mail, raw []byte, m *lifecycle.Incoming) error {
	verifier := mailer.Verifier{Mode: mail.Verify, TrustedReceivers: mail.TrustedReceivers, LookupTXT: in.LookupTXT}
	if !m.Partial {
		how, err := verifier.Check(ctx, raw, m.Tokens...)
		m.Receipt.VerifiedBy = lifecycle.CauseOf(how)
		return err
	}
	m.Unsigned = mail.Verify == config.VerifyDKIM
	how, err := verifier.CheckStart(raw)
	m.Receipt.VerifiedBy = lifecycle.CauseOf(how)
	return err
}

// Refuses lets the watcher deliver a refusal first, of two messages that arrived in the same second.
func (in *Inbox) Refuses(delivery mailer.Delivery) bool {
	cfg := in.Records.Config()
	if _, related := skim(cfg, delivery); !related {
		return true // it has no effect, and need hold nothing up
	}
	received, _, _ := read(delivery, cfg.Replies, nil)
	received.Rewrite(func(text string) string { return token.Strip(text, func(string) bool { return true }) })
	// A yes that says more may say only a known footer.
	return !lifecycle.Incoming{Received: received}.Vote(cfg.Replies, nil).SaysYes()
}

// skim finds a message's tokens. It spares most of a busy inbox a full reading, which would hold up the replies behind it.
func skim(cfg *config.Config, delivery mailer.Delivery) (tokens []string, related bool) {
	from, searchable, whole := mailer.Skim(delivery.Raw)
	tokens = token.In(searchable, service.MaxTokens)
	return tokens, !whole || len(tokens) > 0 || len(from) > 0 && speaksForAnApprover(cfg, from[0])
}

func speaksForAnApprover(cfg *config.Config, from string) bool {
	return slices.ContainsFunc(cfg.AllApprovers(), func(approver string) bool { return cfg.Speaks(from, approver) })
}
