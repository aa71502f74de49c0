package engine

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/internal/letter"
	"github.com/mayi/mayi/bridge/internal/token"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer"
	"github.com/mayi/mayi/store"
)

// maxTokens bounds the look-ups that one mail can cause.
const maxTokens = 16

// incoming is a mail from the inbox, read and checked outside any transaction.
type incoming struct {
	mailer.Received
	Interpretation Interpretation
	tokens         []string
	receipt        store.Receipt
	// distrust is why the sender is not believed, if they are not.
	distrust error
}

func (m *incoming) sender() string { return excerpt(strings.Join(m.From, ", "), 200) }

// receive gives one mail its effect. With patient set, a passing DNS failure is
// returned, to be tried again, instead of denying the request.
func (e *Engine) receive(ctx context.Context, delivery mailer.Delivery, patient bool) error {
	if delivery.Skipped != "" {
		return e.skip(ctx, delivery, delivery.Skipped)
	}
	cfg := e.Config()
	if unrelated(cfg, delivery.Raw) {
		return nil
	}
	received, err := mailer.Read(delivery.Raw, cfg.Replies.Banners)
	if err != nil {
		return e.skip(ctx, delivery, err.Error())
	}
	m := &incoming{Received: received, tokens: token.In(received.Searchable, maxTokens)}
	fromApprover := m.Kind == mailer.KindReply && len(m.From) > 0 && speaksForAnApprover(cfg, m.From[0])
	if m.Own || (len(m.tokens) == 0 && !fromApprover) {
		return nil // the mailbox may be someone's own, and their other mail is not ours to record
	}
	sum := sha256.Sum256(delivery.Raw)
	m.receipt = store.Receipt{MessageID: excerpt(m.MessageID, 300), MessageSHA256: hex.EncodeToString(sum[:])}
	if fromApprover && len(m.tokens) > 0 {
		verifier := mailer.Verifier{Mode: cfg.Mail.Verify, TrustedReceivers: cfg.Mail.TrustedReceivers, LookupTXT: e.options.LookupTXT}
		m.receipt.Verified, m.distrust = verifier.Check(ctx, delivery.Raw, m.tokens...)
		if errors.Is(m.distrust, mailer.ErrLookup) && patient {
			return m.distrust
		}
		m.Interpretation = Interpret(received, cfg.Replies)
	} else {
		m.distrust = errors.New("its sender is not an approver")
	}
	return e.update(ctx, func(c *change) error { c.route(m); return nil })
}

// unrelated spares most of a busy inbox a full reading, which would hold up the replies behind it.
func unrelated(cfg *config.Config, raw []byte) bool {
	from, searchable, ok := mailer.Skim(raw)
	return ok && (len(from) == 0 || !speaksForAnApprover(cfg, from[0])) && len(token.In(searchable, 1)) == 0
}

func (e *Engine) skip(ctx context.Context, delivery mailer.Delivery, why string) error {
	return e.update(ctx, func(c *change) error {
		detail := fmt.Sprintf("message %d in %s was skipped: %s", delivery.UID, delivery.Folder, excerpt(why, 300))
		c.audit(slog.LevelWarn, store.Entry{Event: store.EventIgnored, Detail: detail})
		return nil
	})
}

// route finds the request that a mail is about, and acts on it once.
func (c *change) route(m *incoming) {
	var requests []store.Request
	for _, token := range m.tokens {
		if r, found := c.RequestByToken(token); found && !slices.ContainsFunc(requests, func(o store.Request) bool { return o.ID == r.ID }) {
			requests = append(requests, r)
		}
	}
	if len(requests) == 0 {
		c.auditIgnored("", m, "it carries no token of a known request")
		return
	}
	for i := range requests {
		r := &requests[i]
		if c.SeenReply(r.ID, m.receipt.MessageSHA256) {
			continue
		}
		c.MarkReply(r.ID, m.receipt.MessageSHA256)
		copies := slices.DeleteFunc(slices.Clone(r.Voters), func(v store.Voter) bool { return !slices.Contains(m.tokens, v.Token) })
		switch {
		case len(requests) > 1 || len(m.tokens) > maxTokens:
			c.ignore(r, m, "it carries the tokens of more than one request")
		case m.Kind == mailer.KindBounce:
			c.hearBounce(r, copies[0], m)
		case m.Kind != mailer.KindReply:
			c.ignore(r, m, "it is not a person's reply ("+m.Why+")")
		default:
			c.checkSender(r, copies, m)
		}
	}
}

// checkSender passes on a reply that comes from the approver whose token it carries.
func (c *change) checkSender(r *store.Request, copies []store.Voter, m *incoming) {
	i := slices.IndexFunc(copies, func(v store.Voter) bool { return len(m.From) == 1 && c.settings.Speaks(m.From[0], v.Address) })
	switch {
	case len(m.From) != 1:
		c.ignore(r, m, "it does not have exactly one From address")
	case i < 0:
		c.ignore(r, m, "its sender is neither the approver who got that mail nor an alias of theirs")
	case copies[i].Removed || !c.settings.IsApprover(copies[i].Address):
		c.ignore(r, m, "its sender is no longer an approver")
	case errors.Is(m.distrust, mailer.ErrLookup) && c.stillOpen(r):
		// It may be a refusal, which no later yes may overtake.
		c.settle(r, bySystemVia(store.Denied, wire.ViaTransport, c.say.uncheckedReply(copies[i].Address)), m.receipt)
	case m.distrust != nil:
		c.ignore(r, m, m.distrust.Error())
	default:
		c.hearReply(r, copies[i].Address, m)
	}
}

// hearBounce needs no sender, since a bounce can only deny. That of a later mail
// means nothing: the request itself arrived.
func (c *change) hearBounce(r *store.Request, to store.Voter, m *incoming) {
	c.audit(slog.LevelWarn, store.Entry{Event: store.EventBounced, RequestID: r.ID, Actor: to.Address, Detail: m.Why, Receipt: m.receipt})
	followUp := slices.ContainsFunc(m.Refers, func(id string) bool { return letter.IsFollowUp(id, to.Token) })
	if !followUp && c.stillOpen(r) {
		c.lose(r, voterAt(r, to.Address), "the mail bounced ("+cmp.Or(m.Why, "no cause given")+")", true, m.receipt)
	}
}

// ignore records a mail that does not count. It is never answered, so there is no backscatter and no loop.
func (c *change) ignore(r *store.Request, m *incoming, why string) {
	c.auditIgnored(r.ID, m, why)
	if r.Status == store.Pending {
		r.Ignored++
		r.IgnoredWhy = excerpt(why, 300)
		c.save(r)
	}
}

func (c *change) auditIgnored(requestID string, m *incoming, why string) {
	c.audit(slog.LevelWarn, store.Entry{
		Event: store.EventIgnored, RequestID: requestID, Actor: m.sender(), Detail: excerpt(why, 500), Receipt: m.receipt,
	})
}

func speaksForAnApprover(cfg *config.Config, from string) bool {
	for approver := range cfg.Aliases {
		if cfg.Speaks(from, approver) {
			return true
		}
	}
	return cfg.IsApprover(from)
}
