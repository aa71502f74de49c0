// Package adapt holds what the agent adapters share: it turns a tool call into a
// request that a person can judge, and an outcome into words for a model.
package adapt

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/agent/origin"
	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
)

// Ask prepares request, and waits for its outcome.
func Ask(ctx context.Context, daemon *client.Client, base, request wire.Request) wire.Approval {
	request, refusal := Prepare(base, request)
	if refusal != nil {
		return *refusal
	}
	approval, _ := Decide(ctx, daemon, request) // the approval's reason tells of any error
	return approval
}

// Prepare completes request for the daemon, or refuses one that no person could be shown. Base gives it a tier, a timeout
// and labels, and a session and a root that win over the request's own. The project is otherwise named after the root.
func Prepare(base, request wire.Request) (_ wire.Request, refusal *wire.Approval) {
	if !fits(request) {
		return request, new(Refuse("This is too long to show to a person (over 1 MiB), so nobody was asked. Do it in smaller steps."))
	}
	if len(request.Paths) > wire.MaxPaths {
		return request, new(Refuse(fmt.Sprintf("This touches more paths than a person can be shown (over %d), so nobody was asked. Do it in smaller steps.", wire.MaxPaths)))
	}
	request.SessionID = cmp.Or(base.SessionID, request.SessionID)
	request.Tier, request.TimeoutSeconds = base.Tier, base.TimeoutSeconds
	request.Root = cmp.Or(base.Root, request.Root, origin.Root(request.Cwd))
	_, project := filepath.Split(origin.Root(request.Root))
	request.ProjectID, request.TaskID = cmp.Or(base.ProjectID, project), base.TaskID
	request.Goal, request.Why = shortened(cmp.Or(request.Goal, base.Goal)), shortened(request.Why)
	if !argumentsFit(request) {
		request.Arguments = nil // a rule with arguments then takes the call at its worst
	}
	return origin.Describe(request), nil
}

// Asker is Ask with its daemon and base chosen.
type Asker func(wire.Request) wire.Approval

// EndSession revokes the grants of a session that is over. If the daemon does not answer at once, they expire.
func EndSession(ctx context.Context, daemon *client.Client, id string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = daemon.EndSession(ctx, id)
}

// Refuse is the outcome of a call that cannot be put to anyone.
func Refuse(reason string) wire.Approval {
	return wire.Approval{Status: wire.StatusDenied, Via: wire.ViaPermanentFailure, Reason: reason}
}

// Refusal tells a model why it may not go on, with the person's own words. It is never empty.
func Refusal(approval wire.Approval) string {
	text := cmp.Or(strings.TrimSpace(approval.Reason), "The request was not approved.")
	if note := strings.TrimSpace(approval.Note); note != "" {
		text += "\nThe reply was: " + note
	}
	return text + messages(approval)
}

// Remark tells a model what the person wrote beside their yes, or to the session. It is empty if they wrote nothing.
func Remark(approval wire.Approval) string {
	var note string
	if approval.Remark != "" {
		note = "The person who approved this call added a note. Take it into account as you go on: " + approval.Remark
	}
	return strings.TrimPrefix(note+messages(approval), "\n\n")
}

// messages are delivered only once, so whoever words an outcome must not leave them out.
func messages(approval wire.Approval) (told string) {
	for _, message := range approval.Messages {
		told += "\n\nThe user has written to you by mail. Act on this before you go on:\n" + message
	}
	return told
}
