package adapt

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/agent/internal/facts"
	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
)

// maxRounds bounds the mails about one call whose facts keep changing.
const maxRounds = 3

// Decide is [client.Client.Ask] with facts. They are gathered only if the daemon says that a person is needed.
// A yes is for the facts that were shown: if they have changed by then, the person is asked again.
func Decide(ctx context.Context, daemon *client.Client, request wire.Request) (wire.Approval, error) {
	if request.Kind == wire.KindReport {
		return ask(ctx, daemon, WithChanges(ctx, daemon, request))
	}
	request.Adds = append(request.Adds, facts.HiddenEffects(ctx, request)...)
	request.FactsFollow = request.Command != ""
	approval, err := ask(ctx, daemon, request)
	request.FactsFollow = false
	var found facts.Found
	switch {
	case wantsFacts(err) != nil:
		found = facts.Gather(ctx, request)
		approval, err = ask(ctx, daemon, found.AddTo(request))
	case approval.Allowed && !StillHolds(ctx, approval): // its relay key named an earlier request
		return unconfirmed(ctx, approval), nil
	}
	var remarks []string
	for round := 1; approval.Allowed; round++ {
		if approval.Remark != "" {
			remarks = append(remarks, approval.Remark)
		}
		now, holds := found.Recheck(ctx, request)
		if holds {
			approval.Remark = strings.Join(slices.Compact(remarks), "\n\n")
			break
		} else if round == maxRounds || ctx.Err() != nil {
			return unconfirmed(ctx, approval), nil //nolint:nilerr // The denial says why.
		}
		again := Warn(now.AddTo(request), "fact.changed_since_yes", "")
		if again.RelayKey != "" { // its end may say which call this is
			again.RelayKey = rand.Text()[:8] + again.RelayKey[max(len(again.RelayKey)+8-wire.MaxLabel, 0):]
		}
		found = now
		approval, err = ask(ctx, daemon, again)
	}
	return approval, err
}

// Foresee says what Decide would do with a prepared request, and asks nobody.
func Foresee(ctx context.Context, daemon *client.Client, request wire.Request) (wire.Explanation, error) {
	request.Adds = append(request.Adds, facts.HiddenEffects(ctx, request)...)
	return daemon.Explain(ctx, request)
}

// StillHolds reports whether the facts of a request that another process made are the same now.
func StillHolds(ctx context.Context, approval wire.Approval) bool {
	return approval.Seal == "" || facts.Seal(ctx, approval.Request) == approval.Seal
}

// unconfirmed denies what was approved, because its facts were not found to hold.
func unconfirmed(ctx context.Context, approval wire.Approval) wire.Approval {
	approval.Status, approval.Via, approval.Decision, approval.Allowed, approval.Always = wire.StatusDenied, wire.ViaCancelled, new(wire.Denied), false, false
	approval.Reason = "This was approved, but what it would do changed before it could run, so it did not run. Let whatever changes those files or commits finish, and ask again."
	if ctx.Err() != nil {
		approval.Reason = "This was approved, but the caller stopped waiting before its facts could be checked again, so it did not run. Ask again if it is still needed."
	}
	return approval
}

// WithChanges gives a report the facts of what its session has changed since the report before.
func WithChanges(ctx context.Context, daemon *client.Client, report wire.Request) wire.Request {
	if report.Head == "" {
		return report // it is outside Git
	}
	var since string
	_, err := daemon.Create(ctx, wire.Request{Kind: wire.KindReport, Summary: "since when?", SessionID: report.SessionID, FactsFollow: true})
	if wanted := wantsFacts(err); wanted != nil {
		since = wanted.Since
	}
	return facts.OfReport(ctx, report, since).AddTo(report)
}

func wantsFacts(err error) *wire.Error {
	if refusal, ok := errors.AsType[*wire.Error](err); ok && refusal.Code == wire.CodeFactsWanted {
		return refusal
	}
	return nil
}

// ask sends the patch too, if a person wants it meanwhile.
func ask(ctx context.Context, daemon *client.Client, request wire.Request) (wire.Approval, error) {
	approval, err := daemon.Submit(ctx, request)
	if approval.Status != wire.StatusPending {
		return approval, err
	}
	return daemon.AwaitWithPatch(ctx, approval, func() wire.Patch { return facts.Patch(ctx, request) })
}
