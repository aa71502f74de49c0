package client

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/mayi/mayi/bridge/wire"
)

const (
	// holdFor is the length of one long poll. With replicas it is shorter, since a
	// frozen one goes unnoticed for that long and answerTimeout more.
	holdFor, holdForReplica = 20 * time.Second, 3 * time.Second
	// overtime is how long past the deadline the daemon has to report an expiry.
	overtime = 8 * time.Second
	// withdrawWithin bounds the farewell to the daemon when the caller gives up.
	withdrawWithin = 2 * time.Second
	// restartPatience replaces Config.Patience once the daemon may hold the request.
	restartPatience = 15 * time.Second
)

// Ask makes a request and waits for its outcome, through restarts of the daemon.
//
// The approval is settled, unless it was parked, and always says why. When the daemon gave no
// outcome, Ask makes up a denial and also returns the cause as an error. When
// ctx ends, Ask withdraws the request and denies, even if a yes came at that
// same moment.
func (c *Client) Ask(ctx context.Context, request wire.Request) (wire.Approval, error) {
	approval, err := c.Submit(ctx, request)
	if approval.Status != wire.StatusPending {
		return approval, err
	}
	return c.Await(ctx, approval)
}

// Submit is the first half of Ask. It returns as soon as the daemon has judged the request,
// so the approval may be pending. The caller must then give it to Await.
func (c *Client) Submit(ctx context.Context, request wire.Request) (wire.Approval, error) {
	if request.RelayKey == "" {
		request.RelayKey = newRelayKey()
	}
	unsettled := wire.Approval{Request: request}
	if ctx.Err() != nil {
		return denial(ctx, unsettled, ctx.Err())
	}
	approval, err := c.submit(ctx, request)
	switch {
	case err != nil:
		return denial(ctx, unsettled, err)
	case approval.Status != wire.StatusPending && ctx.Err() != nil:
		return denial(ctx, approval, ctx.Err())
	}
	return approval, nil
}

// Await is the second half of Ask: it waits for the outcome of a pending request.
func (c *Client) Await(ctx context.Context, pending wire.Approval) (wire.Approval, error) {
	return c.AwaitWithPatch(ctx, pending, nil)
}

// AwaitWithPatch is Await for a request with Commits. It calls patch if a person asks to see them.
func (c *Client) AwaitWithPatch(ctx context.Context, pending wire.Approval, patch func() wire.Patch) (wire.Approval, error) {
	if pending.Parked { // the call was made before
		return pending, nil
	}
	if c.config.OnPending != nil {
		c.config.OnPending(pending)
	}
	approval, err := c.await(ctx, pending, patch)
	if err != nil {
		c.withdraw(ctx, pending.ID)
		return denial(ctx, pending, err)
	}
	if ctx.Err() != nil {
		return denial(ctx, approval, ctx.Err())
	}
	return approval, nil
}

// submit gets the daemon to take the request. The relay key makes each retry the same call.
func (c *Client) submit(ctx context.Context, request wire.Request) (wire.Approval, error) {
	// A call in flight outlives ctx a little, to learn the id that must be withdrawn.
	lingering, stop := linger(ctx)
	defer stop()
	deadline, arrived := time.Now().Add(c.config.Patience), false
	for pause := newBackoff(); ; {
		approval, err := c.Create(lingering, request)
		if err == nil {
			err = verify(approval, request.RelayKey)
		} else if !arrived && mayHaveArrived(err) {
			deadline, arrived = time.Now().Add(max(c.config.Patience, restartPatience)), true
		}
		if err == nil {
			return approval, nil
		}
		if isTemporary(err) && time.Now().Before(deadline) && sleep(ctx, pause.NextBackOff()) {
			continue
		}
		if arrived {
			c.withdrawByRelayKey(ctx, request.RelayKey)
		}
		return wire.Approval{}, err
	}
}

// await polls until the request is settled. The deadline is counted on this
// machine's monotonic clock, which need not agree with the daemon's.
func (c *Client) await(ctx context.Context, pending wire.Approval, patch func() wire.Patch) (wire.Approval, error) {
	ctx, cancel := context.WithTimeout(ctx, pending.ExpiresAt.Sub(pending.CreatedAt)+overtime)
	defer cancel()
	cause := errors.New("the daemon reported no outcome by the deadline")
	hold := holdFor
	if len(c.daemons) > 1 {
		hold = holdForReplica
	}
	parkAt := time.Now().Add(c.config.ParkAfter)
	for pause := newBackoff(); ; {
		asked := time.Now()
		approval, err := c.poll(ctx, pending.ID, hold, parkAt)
		if err == nil {
			err = verify(approval, pending.RelayKey)
		}
		switch {
		case err == nil && (approval.Status != wire.StatusPending || approval.Parked):
			return approval, nil
		case err != nil && !isTemporary(err):
			return wire.Approval{}, err
		case err != nil && ctx.Err() == nil:
			cause = err
		case err == nil && approval.PatchWanted && patch != nil:
			_ = c.SendPatch(ctx, pending.ID, patch()) // if that fails, it is still wanted
		}
		if time.Since(asked) > time.Second {
			pause.Reset()
		}
		if !sleep(ctx, pause.NextBackOff()) {
			return wire.Approval{}, cause
		}
	}
}

// poll holds on for a request's outcome, and from parkAt tries to park it first.
func (c *Client) poll(ctx context.Context, id string, hold time.Duration, parkAt time.Time) (wire.Approval, error) {
	switch left := time.Until(parkAt); {
	case c.config.ParkAfter == 0:
	case left > 0:
		hold = min(hold, left+time.Second) // it is cut to whole seconds
	default:
		approval, err := fetch[wire.Approval](ctx, c, call{method: http.MethodPost, path: approvalsPath + segment(id) + "/park"})
		if err != nil || approval.Parked {
			return approval, err
		}
	}
	return c.Get(ctx, id, hold)
}

// withdraw cancels a request that nobody waits for any more. If that fails, the request expires by itself.
func (c *Client) withdraw(ctx context.Context, id string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), withdrawWithin)
	defer cancel()
	_, _ = c.Cancel(ctx, id)
}

// withdrawByRelayKey is withdraw for a request whose id never came back.
func (c *Client) withdrawByRelayKey(ctx context.Context, relayKey string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), withdrawWithin)
	defer cancel()
	page, _ := c.List(ctx, wire.Query{RelayKey: relayKey})
	for _, stored := range page.Approvals {
		if stored.RelayKey == relayKey && stored.Status == wire.StatusPending {
			_, _ = c.Cancel(ctx, stored.ID)
		}
	}
}

// verify refuses an answer that is about another call or contradicts itself,
// as one from a cache, a captive portal or the wrong service would.
func verify(a wire.Approval, relayKey string) error {
	if a.ID == "" || a.RelayKey != relayKey {
		return errors.New("the answer is not about this request")
	}
	switch a.Status {
	case wire.StatusApproved:
		if a.Allowed && a.Decision != nil && *a.Decision == wire.Approved {
			return nil
		}
	case wire.StatusPending, wire.StatusDenied, wire.StatusExpired, wire.StatusAnswered, wire.StatusSent:
		if !a.Allowed {
			return nil
		}
	}
	return fmt.Errorf("the answer makes no sense: status %q with allowed %t", a.Status, a.Allowed)
}

// denial is the outcome of a request for which the daemon gave none.
func denial(ctx context.Context, a wire.Approval, cause error) (wire.Approval, error) {
	refusal, refused := errors.AsType[*wire.Error](cause)
	switch {
	case ctx.Err() != nil:
		cause = context.Cause(ctx)
		a.Via, a.Reason = wire.ViaCancelled, "The caller stopped waiting, and the request was withdrawn. Ask again if it is still needed."
	case refused && !isTemporary(cause) && refusal.Code != wire.CodeTooManyPending:
		a.Via, a.Reason = wire.ViaPermanentFailure, fmt.Sprintf("Nobody could be asked: %v. %s", refusal, refusal.Suggestion)
	case refused:
		a.Via, a.Reason = wire.ViaTransport, fmt.Sprintf("No answer could be had: %v. %s", refusal, refusal.Suggestion)
	default:
		a.Via = wire.ViaTransport
		a.Reason = fmt.Sprintf("The mayi daemon gave no answer: %v. Nobody refused; check that `mayi serve` is running, then ask again.", cause)
	}
	a.Status, a.Decision, a.DecidedBy = wire.StatusDenied, new(wire.Denied), "system"
	a.Allowed, a.Always, a.Note, a.Remark = false, false, "", ""
	return a, cause
}

// mayHaveArrived reports whether the daemon may have stored a request whose call failed with err.
// Only a refusal, or a failure to connect, shows that it has not.
func mayHaveArrived(err error) bool {
	if _, refused := errors.AsType[*wire.Error](err); refused {
		return false
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return failure.Op == "read" || failure.Op == "write"
	}
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled)
}

// linger returns a context that ends withdrawWithin after ctx does.
func linger(ctx context.Context) (context.Context, func()) {
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(withdrawWithin, cancel) })
	return lingering, func() { stop(); cancel() }
}

// newRelayKey leads with the time, because ascending keys are the cheapest for the daemon to index.
func newRelayKey() string {
	return strconv.FormatInt(time.Now().UnixMicro(), 36) + "-" + rand.Text()
}

func newBackoff() *backoff.ExponentialBackOff {
	return &backoff.ExponentialBackOff{InitialInterval: 20 * time.Millisecond, Multiplier: 2, MaxInterval: 500 * time.Millisecond}
}

// sleep reports whether ctx still lives.
func sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-time.After(pause):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
