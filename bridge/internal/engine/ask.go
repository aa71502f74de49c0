package engine

import (
	"context"
	"encoding/json"
	"log/slog"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/mayi/mayi/bridge/internal/token"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/grants"
	"github.com/mayi/mayi/store"
)

// gatewayTimeout stays under the ten minutes that AgentMail bridges wait.
const gatewayTimeout = 540 * time.Second

// Ask judges a request and stores it, settled or pending with its mail. For a
// retry of an earlier call it returns that call's request, and created is false.
func (e *Engine) Ask(ctx context.Context, caller Caller, asked wire.Request) (r store.Request, created bool, err error) {
	if err := caller.requireAgent(); err != nil {
		return r, false, err
	}
	timeout, err := timeoutOf(asked.TimeoutSeconds, e.Config().Limits)
	if err != nil {
		return r, false, err
	}
	return e.ask(ctx, caller, asked, timeout, false)
}

// AskByGateway is Ask for the gateway dialect, where a known relay key is a retry whatever the body.
// Those clients know no limits and have no content field, so what is too long for its own field moves there, whole.
func (e *Engine) AskByGateway(ctx context.Context, caller Caller, asked wire.Request) (r store.Request, created bool, err error) {
	if err := caller.requireAgent(); err != nil {
		return r, false, err
	}
	question := strings.TrimSpace(asked.Summary)
	if question == "" {
		return r, false, Invalid("question is required")
	}
	var overflow []string
	if utf8.RuneCountInString(question) > wire.MaxSummary {
		asked.Summary, overflow = shorten(question, 200), append(overflow, question)
	}
	if detailLength(asked.Detail) > wire.MaxDetail {
		text := string(asked.Detail)
		_ = json.Unmarshal(asked.Detail, &text) // anything but a string stays as JSON
		asked.Detail, overflow = nil, append(overflow, text)
	}
	asked.Content = strings.Join(overflow, "\n\n")
	return e.ask(ctx, caller, asked, gatewayTimeout, true)
}

func (e *Engine) ask(ctx context.Context, caller Caller, asked wire.Request, timeout time.Duration, gateway bool) (r store.Request, created bool, err error) {
	fresh, err := draft(caller.name, asked)
	if err != nil {
		return r, false, err
	}
	fresh.Gateway = gateway
	j, err := e.settings.Load().judge(&fresh, asked.Tier)
	if err != nil {
		return r, false, err
	}
	err = e.update(ctx, func(c *change) (err error) {
		if err := c.settings.admit(caller); err != nil {
			return err
		}
		var known bool
		r, known = c.RequestByRelay(fresh.Key, fresh.RelayKey)
		if created = !known; known && r.Digest != fresh.Digest && !gateway {
			return errDuplicateRelay(r.ID)
		} else if known {
			return nil
		}
		if r = fresh; j.settings != c.settings {
			if j, err = c.settings.judge(&r, asked.Tier); err != nil {
				return err
			}
		}
		return c.begin(&r, j.withGrants(c.Tx), timeout)
	})
	if err != nil {
		return store.Request{}, false, err
	}
	return r, created, nil
}

// begin stores a new request as its judgement says.
func (c *change) begin(r *store.Request, j judgement, timeout time.Duration) error {
	r.Tier, r.Rule = string(j.call.Tier), j.RuleName
	r.CreatedAt, r.ExpiresAt = c.Now(), c.Now().Add(timeout)
	outcome := j.outcome()
	if outcome.Status == store.Pending {
		outcome = c.whyNobodyCanBeAsked(j)
	}
	if outcome.Status != store.Pending {
		c.settle(r, outcome, store.Receipt{})
		return nil
	}
	if limit := c.settings.Limits.PendingPerKey; c.PendingOf(r.Key) >= limit {
		return errTooManyPending(limit)
	}
	c.openPoll(r, j)
	return nil
}

// whyNobodyCanBeAsked returns a pending outcome if somebody can.
func (c *change) whyNobodyCanBeAsked(j judgement) store.Outcome {
	switch health := c.MailHealth(); {
	case len(j.panel().Approvers) == 0:
		return bySystemVia(store.Denied, wire.ViaPermanentFailure, c.say.noApprover())
	case health.LoginRefused:
		return bySystemVia(store.Denied, wire.ViaPermanentFailure, c.say.loginRefused(health.InboxError))
	case health.InboxDown:
		return bySystemVia(store.Denied, wire.ViaTransport, c.say.inboxDown(health.InboxError))
	}
	return store.Outcome{Status: store.Pending}
}

// openPoll makes the request pending and queues a mail to each approver.
func (c *change) openPoll(r *store.Request, j judgement) {
	panel := j.panel()
	r.Status = store.Pending
	r.Poll = store.Poll{Quorum: panel.Quorum, EscalateTo: panel.EscalateTo, OnceOnly: j.Line == lineAskRule}
	if !r.OnceOnly {
		r.Offer = grants.Offer(j.call, c.settings.Grants.Covers)
	}
	inTime := func(delay time.Duration) bool { return delay > 0 && c.Now().Add(delay).Before(r.ExpiresAt) }
	if inTime(panel.RemindAfter) {
		r.RemindAt = c.Now().Add(panel.RemindAfter)
	}
	if inTime(panel.EscalateAfter) {
		r.EscalateAt = c.Now().Add(panel.EscalateAfter)
	}
	for _, address := range panel.Approvers {
		r.Voters = append(r.Voters, store.Voter{Address: address, Token: token.New()})
	}
	c.save(r)
	for _, voter := range r.Voters {
		c.queue(r, store.Mail{Kind: store.MailRequest, To: voter.Address})
	}
	if len(r.Voters) < r.Quorum {
		c.tally(r, "", store.Receipt{}) // the escalation that the quorum needs may come too late
	}
}

// save stores a request, and audits its asking if it is new.
func (c *change) save(r *store.Request) {
	isNew := r.ID == ""
	r.UpdatedAt = c.Now()
	c.SaveRequest(r)
	if isNew {
		what := shorten(r.Summary, 200)
		if r.Command != "" && r.Command != r.Summary {
			what += "\n$ " + shorten(r.Command, 500)
		}
		c.audit(levelOf(r), store.Entry{Event: store.EventAsked, RequestID: r.ID, Actor: "agent:" + r.Key, Digest: r.Digest, Detail: what})
	}
}

// levelOf keeps the calls that nobody is asked about, which come by the thousand, out of the everyday log.
func levelOf(r *store.Request) slog.Level {
	if len(r.Voters) == 0 && r.Status == store.Approved {
		return slog.LevelDebug
	}
	return slog.LevelInfo
}

func (c *change) queue(r *store.Request, mail store.Mail) {
	mail.RequestID, mail.Key = r.ID, r.Key
	c.QueueMail(mail)
}
