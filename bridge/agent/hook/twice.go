package hook

import (
	"context"
	"crypto/rand"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/agent/internal/hosts"
	"github.com/mayi/mayi/bridge/wire"
)

// A host may ask about one call twice: before the tool, and again where it would ask its user. Codex may even try the
// command in its sandbox between the two. The person is asked the first time, and their yes serves for the second.
// Whatever is in doubt here leads to a new request, and never to a yes.

const (
	// yesLasts is how long after a yes the host may ask again.
	yesLasts = 10 * time.Minute
	// lookBack is how many of the session's requests are searched. Other calls may run beside this one.
	lookBack = 20
	// firstAskTag stands before the host's id of the call, in the relay key of a request that was made before a tool.
	firstAskTag = "/before/"
)

// firstAskKey leads with the time, because ascending keys are the cheapest for the daemon to index.
func firstAskKey(callID string) string {
	key := strconv.FormatInt(time.Now().UnixMicro(), 36) + "-" + rand.Text() + firstAskTag + callID
	return key[:min(len(key), wire.MaxLabel)]
}

// firstAsk is the request that was made for a call before its tool.
type firstAsk struct {
	wire.Approval
	callID string
	// latest is set if the session has only read since.
	latest bool
}

// firstAsk finds the earlier request, if the host may be asking again about a call that was allowed.
func (in invocation) firstAsk(ctx context.Context, request wire.Request) (_ firstAsk, found bool) {
	if in.daemon == nil || in.session() == "" {
		return firstAsk{}, false
	}
	if in.event.Role == hosts.BeforeTool && !in.mayBeRetry(request) {
		return firstAsk{}, false
	}
	page, _ := in.daemon.List(ctx, wire.Query{SessionID: in.session(), NewestFirst: true, Limit: lookBack})
	latest := true
	for _, earlier := range page.Approvals {
		if _, callID, isFirst := strings.Cut(earlier.RelayKey, firstAskTag); isFirst && in.host.Repeats(earlier.Request, request) {
			return firstAsk{earlier, callID, latest}, earlier.Allowed
		}
		latest = latest && slices.Equal(earlier.Effects, []string{"read"})
	}
	return firstAsk{}, false
}

func (in invocation) mayBeRetry(request wire.Request) bool {
	sandbox := in.host.Sandbox
	return sandbox != nil && sandbox.Retries != nil && request.Command != "" && sandbox.Leaves(in.call)
}

// takeYes reports whether a person's yes to the first request serves for this one, and uses it up.
func (in invocation) takeYes(ctx context.Context, first firstAsk, request wire.Request) bool {
	if first.Via != wire.ViaHuman || first.DecidedAt == nil || time.Since(*first.DecidedAt) > yesLasts {
		return false
	}
	use := func(role hosts.Role) mark {
		return markOf(first.ID, in.host.EventFor(role).Name, strings.Join(request.Paths, "\n"))
	}
	// Before a tool, this is a new call. It gets the yes only if the first failed without ever having left the sandbox.
	if in.event.Role == hosts.BeforeTool && (!first.latest || use(hosts.WhenAsked).isSet() || !in.host.Sandbox.Retries(in.call, first.callID)) {
		return false
	}
	now, err := in.foresee(ctx, request) // the session may have been stopped, or the rules changed
	return err == nil && now.Status != wire.StatusDenied && adapt.StillHolds(ctx, first.Approval) && use(in.event.Role).setOnce()
}
