package hook

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/agent/internal/hosts"
	"github.com/mayi/mayi/bridge/wire"
)

// In an interactive session the person answers at the host's own prompt. Only when that prompt, or a finished
// turn, has been left for a while are they away, and the hook does what it would do for a headless host.

// How long after a hook's start the host has to show the prompt, or to come to rest. A subagent's prompt is held back meanwhile.
const (
	appearWithin         = 10 * time.Second
	appearWithinSubagent = time.Second
)

func (in invocation) atDesk() bool {
	if in.AwayAfter == 0 || in.host.Screen == nil {
		return false
	}
	_, interactive := in.host.Screen()
	return interactive
}

func (in invocation) screen() hosts.Screen {
	screen, _ := in.host.Screen()
	return screen
}

func (in invocation) gateAtDesk(ctx context.Context) Response {
	foreseen, err := in.foreseeAtDesk(ctx)
	switch {
	case foreseen.Status == wire.StatusDenied || foreseen.Quorum > 1: // one person at a prompt is no quorum
	case in.event.Role == hosts.WhenAsked:
		in.onScreen = true
		if in.call.Subagent != "" {
			return in.promptOfSubagent(ctx, foreseen)
		}
		return in.whenAway(ctx, invocation.judge)
	case in.host.Dialogue(in.call) != nil || err != nil && in.host.Harmless(in.call):
		return Response{}
	case err != nil:
		return Response{Stdout: hosts.Ask(fmt.Sprintf("mayi could not judge this call: %v", err)).Bytes()}
	case foreseen.Status == wire.StatusPending:
		return Response{Stdout: hosts.Ask(whyAsked(foreseen, in.AwayAfter)).Bytes()}
	}
	return in.connected(ctx, invocation.judge)
}

func (in invocation) foreseeAtDesk(ctx context.Context) (wire.Explanation, error) {
	if in.host.Dialogue(in.call) != nil {
		return wire.Explanation{}, nil
	}
	request, err := in.request()
	if err != nil {
		return wire.Explanation{Status: wire.StatusDenied}, nil
	}
	in.daemon, err = in.Connect()
	if err != nil {
		return wire.Explanation{}, err
	}
	defer in.daemon.Close()
	return in.foresee(ctx, request)
}

func whyAsked(foreseen wire.Explanation, awayAfter time.Duration) string {
	why := "mayi wants a yes for this call (" + strings.Join(foreseen.Effects, ", ")
	if foreseen.Rule != "" {
		why += "; rule " + foreseen.Rule
	}
	return why + fmt.Sprintf("). If nobody answers here, it asks by mail after %s.", awayAfter)
}

// promptOfSubagent is apart because Claude Code shows a background subagent's prompt only once the hook has ended, and
// then no mail can answer it. So a call for which mayi wants a person is held until a key is pressed or the mail is answered.
// Any other goes to the prompt, unless the person is known to be away.
func (in invocation) promptOfSubagent(ctx context.Context, foreseen wire.Explanation) Response {
	if !in.away(in.screen()).isSet() {
		if _, shown := in.awaitScreen(ctx, appearWithinSubagent); shown {
			return in.whenAway(ctx, invocation.judge)
		}
		if foreseen.Status != wire.StatusPending {
			return Response{}
		}
	}
	response, _ := in.whileUntouched(ctx, invocation.judge)
	return response
}

// whenAway does work once the person has left the screen alone. Whatever they type withdraws it, and the wait starts
// again. It gives up when the host moves on.
func (in invocation) whenAway(ctx context.Context, work func(invocation, context.Context) Response) Response {
	waiting, shown := in.awaitScreen(ctx, appearWithin)
	if !shown {
		return Response{}
	}
	ctx, cancel := until(ctx, func() bool { return in.movedOn(waiting) })
	defer cancel()
	for ctx.Err() == nil {
		if response, done := in.whileUntouched(ctx, work); done {
			return response
		}
	}
	if in.onScreen { // someone has answered there, even if the terminal has not noted their keys
		in.away(waiting).clear()
	}
	return Response{}
}

// whileUntouched is not done if the person types or the host moves on first.
func (in invocation) whileUntouched(ctx context.Context, work func(invocation, context.Context) Response) (_ Response, done bool) {
	before := in.screen()
	away := in.away(before)
	ctx, cancel := until(ctx, func() bool { now := in.screen(); return now != hosts.Screen{} && in.away(now) != away })
	defer cancel()
	if !away.isSet() && !pause(ctx, in.AwayAfter) {
		return Response{}, false
	}
	if !in.screen().Busy { // or else nothing was shown that they could have answered
		away.setOnce()
	}
	if response := in.connected(ctx, work); ctx.Err() == nil {
		return response, true
	}
	return Response{}, false
}

// away is set while the person is known to be away. Their typing makes it another mark.
func (in invocation) away(screen hosts.Screen) mark {
	return markOf("away", in.call.Session, fmt.Sprint(screen.Typed, screen.Submitted))
}

// awaitScreen returns the screen once it shows what this hook is about.
func (in invocation) awaitScreen(ctx context.Context, within time.Duration) (screen hosts.Screen, shown bool) {
	ctx, cancel := context.WithTimeout(ctx, within)
	defer cancel()
	for {
		screen = in.screen()
		if screen == (hosts.Screen{}) || !screen.Busy && screen.Prompting == in.onScreen {
			return screen, true
		}
		if !pause(ctx, lookEvery) {
			return screen, false
		}
	}
}

// movedOn takes a screen that cannot be seen, as while its file is written, for one that has not changed.
func (in invocation) movedOn(from hosts.Screen) bool {
	now := in.screen()
	return from != hosts.Screen{} && now != hosts.Screen{} && (now.Since != from.Since || now.Submitted != from.Submitted)
}
