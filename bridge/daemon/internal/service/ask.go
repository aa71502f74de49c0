package service

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

// gatewayTimeout stays under the ten minutes that AgentMail bridges wait.
const gatewayTimeout = 540 * time.Second

// Ask judges a request and stores it, settled or pending with its mail. For a
// retry of an earlier call it returns that call's request, and created is false.
func (s *Service) Ask(ctx context.Context, caller auth.Caller, asked wire.Request) (r lifecycle.Snapshot, created bool, err error) {
	if err := cmp.Or(caller.RequireAgent(), checkTimeout(asked.TimeoutSeconds, s.Config().Limits)); err != nil {
		return r, false, err
	}
	return s.ask(ctx, caller, asked, time.Duration(asked.TimeoutSeconds)*time.Second, false)
}

// AskByGateway is Ask for the gateway dialect, where a known relay key is a retry whatever the body.
// Those clients know no limits and have no content field, so what is too long for its own field moves there, whole.
func (s *Service) AskByGateway(ctx context.Context, caller auth.Caller, asked wire.Request) (r lifecycle.Snapshot, created bool, err error) {
	if err := caller.RequireAgent(); err != nil {
		return r, false, err
	}
	question := strings.TrimSpace(asked.Summary)
	if question == "" {
		return r, false, Invalid("question is required")
	}
	var overflow []string
	if utf8.RuneCountInString(question) > wire.MaxSummary {
		asked.Summary, overflow = display.Shorten(question, 200), append(overflow, question)
	}
	if detailLength(asked.Detail) > wire.MaxDetail {
		text := string(asked.Detail)
		_ = json.Unmarshal(asked.Detail, &text) // anything but a string stays as JSON
		asked.Detail, overflow = nil, append(overflow, text)
	}
	asked.Content = strings.Join(overflow, "\n\n")
	return s.ask(ctx, caller, asked, gatewayTimeout, true)
}

func (s *Service) ask(ctx context.Context, caller auth.Caller, asked wire.Request, timeout time.Duration, gateway bool) (_ lifecycle.Snapshot, created bool, err error) {
	fresh, err := draft(caller.Name(), asked)
	if err != nil {
		return lifecycle.Snapshot{}, false, err
	}
	fresh.Gateway = gateway
	// The call is judged outside the transaction, and again if that finds other settings, or the session with another root.
	for {
		j, err := s.settings.Load().judge(&fresh, asked.Tier)
		if err != nil {
			return lifecycle.Snapshot{}, false, err
		}
		var r store.Request
		var root string
		err = s.updateAs(ctx, caller, func(tx *transaction) (err error) {
			r, created = fresh, false
			if earlier, found := tx.RequestByRelay(r.Key, r.RelayKey); found {
				return tx.repeat(&r, earlier, asked)
			}
			session, _ := tx.Session(r.Key, r.SessionID)
			root = cmp.Or(session.Root, r.Root)
			if root != r.Root || j.settings != tx.settings {
				return nil
			}
			created = true
			return tx.open(&r, session, tx.withGrants(j).conclude(), timeout)
		})
		switch {
		case err != nil:
			return lifecycle.Snapshot{}, false, err
		case r.ID != "":
			return s.collected(ctx, caller, lifecycle.SnapshotOf(r)), created, nil
		}
		fresh.Root = root
	}
}

// repeat makes r the earlier request with its relay key, if it is a retry of that.
func (tx *transaction) repeat(r *store.Request, earlier store.Request, asked wire.Request) error {
	tx.LoadBody(&earlier)
	if !r.Gateway && earlier.Digest != r.Digest && !repeats(earlier, *r, asked) {
		return errDuplicateRelay(earlier.ID)
	}
	*r = earlier
	return nil
}

// open stores a new request as its judgement says. old is its session as it stands, or the zero value.
func (tx *transaction) open(r *store.Request, old store.Session, result lifecycle.Judgement, timeout time.Duration) error {
	if quota := tx.settings.DiskQuota(r.Key); quota > 0 && config.Size(tx.BytesOf(r.Key)+int64(r.Size())) > quota {
		return errOverQuota(quota)
	}
	session := old
	lifecycle.Join(&session, r, tx.Now())
	if !r.NoReply || r.Runner == "" { // a runner must be able to say which messages a stop has overtaken
		result = unlessStopped(result, session)
	}
	if r.FactsFollow && (result.Outcome.Status == store.Pending || r.Kind == wire.KindReport) {
		return errFactsWanted(old.Head)
	}
	switch earlier, parked := tx.parkedAs(r, session, result); {
	case parked && earlier.Status == store.Pending: // it brings no second mail
		earlier.RelayKey = r.RelayKey
		*r = earlier
		return nil
	case parked:
		result.Outcome = spend(&session, earlier)
	}
	t := lifecycle.Begin(r, tx)
	t.Open(tx.withMessages(r, &session, result), tx.timeoutFor(r, timeout))
	// Reports have a limit of their own: they wait for days, and their agent cannot ask again.
	limit, report := tx.settings.Limits.PendingPerKey, lifecycle.TraitsOf(r.Kind).Report
	if report {
		limit = max(limit, wire.MaxRuns)
	}
	if r.Status == store.Pending && tx.PendingOf(r.Key, report) >= limit {
		return errTooManyPending(limit)
	}
	if r.SessionID == "" {
		tx.record(t)
		return nil
	}
	if report && !r.NoReply && r.Runner != "" {
		tx.retireReports(r.Key, r.SessionID)
	}
	lifecycle.CountOpened(&session, r)
	tx.record(t)
	if t.Settled {
		lifecycle.CountSettled(&session, r)
	}
	tx.SaveSession(old, session)
	if report && session.Unread > 0 {
		tx.answerReports(r.Key, r.SessionID)
		*r, _ = tx.Request(r.ID)
		tx.LoadBody(r)
	}
	return nil
}

// timeoutFor returns how long a new request waits. asked is zero if it named no timeout.
func (tx *transaction) timeoutFor(r *store.Request, asked time.Duration) time.Duration {
	switch {
	case r.Runner == "":
		return cmp.Or(asked, tx.settings.Limits.DefaultTimeout)
	case lifecycle.TraitsOf(r.Kind).Report:
		return wire.ResumeFor
	}
	return cmp.Or(asked, tx.settings.Limits.MaxTimeout)
}

// unlessStopped denies a call of a stopped session, whatever would have allowed it.
func unlessStopped(result lifecycle.Judgement, session store.Session) lifecycle.Judgement {
	if session.Stopped() {
		result.Outcome = lifecycle.Stopped(session.StoppedBy)
	}
	return result
}
