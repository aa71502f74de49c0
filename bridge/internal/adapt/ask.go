// Package adapt holds what the agent adapters share: it turns a tool call into a
// request that a person can judge, and an outcome into words for a model.
package adapt

import (
	"cmp"
	"context"
	"strings"

	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
)

// Ask waits for the outcome of request. Base gives it a tier, a timeout and
// labels, and a session that wins over the request's own. The project is
// otherwise named after the request's folder.
func Ask(ctx context.Context, daemon *client.Client, base, request wire.Request) wire.Approval {
	if !fits(request) {
		return Refuse("This is too long to show to a person (over 1 MiB), so nobody was asked. Do it in smaller steps.")
	}
	request.SessionID = cmp.Or(base.SessionID, request.SessionID)
	request.Tier, request.TimeoutSeconds = base.Tier, base.TimeoutSeconds
	request.ProjectID, request.TaskID = cmp.Or(base.ProjectID, project(request.Cwd)), base.TaskID
	approval, _ := daemon.Ask(ctx, request) // the approval's reason tells of any error
	return approval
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
	return text
}
