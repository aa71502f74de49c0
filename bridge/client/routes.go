package client

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/wire"
)

// The methods here make one call each. When the daemon refuses, the error is a *wire.Error.

const approvalsPath = "/api/v1/approvals"

// segment escapes text for one path segment. Dots too, or "." and ".." would be cleaned away.
func segment(text string) string {
	return "/" + strings.ReplaceAll(url.PathEscape(text), ".", "%2E")
}

// Create stores a request without waiting for a person.
func (c *Client) Create(ctx context.Context, request wire.Request) (wire.Approval, error) {
	if request.RelayKey == "" {
		request.RelayKey = newRelayKey()
	}
	return post[wire.Approval](ctx, c, approvalsPath, request)
}

// Get returns an approval, holding on for up to wait while it is pending.
func (c *Client) Get(ctx context.Context, id string, wait time.Duration) (wire.Approval, error) {
	path := approvalsPath + segment(id) + "?wait=" + strconv.Itoa(int(wait.Seconds()))
	return fetch[wire.Approval](ctx, c, call{method: http.MethodGet, path: path, timeout: wait + answerTimeout})
}

// List returns a page of the approvals that the key may see.
func (c *Client) List(ctx context.Context, query wire.Query) (wire.Page, error) {
	values := url.Values{ // the daemon takes an empty value for none
		"status": {string(query.Status)}, "task_id": {query.TaskID}, "project_id": {query.ProjectID},
		"session_id": {query.SessionID}, "relay_key": {query.RelayKey}, "cursor": {query.Cursor},
	}
	if query.Limit != 0 {
		values.Set("limit", strconv.Itoa(query.Limit))
	}
	if query.NewestFirst {
		values.Set("order", "desc")
	}
	return fetch[wire.Page](ctx, c, call{method: http.MethodGet, path: approvalsPath + "?" + values.Encode()})
}

// Decide settles a pending request. It needs an admin key.
func (c *Client) Decide(ctx context.Context, id string, ruling wire.Ruling) (wire.Approval, error) {
	return post[wire.Approval](ctx, c, approvalsPath+segment(id)+"/decision", ruling)
}

// Cancel withdraws a pending request.
func (c *Client) Cancel(ctx context.Context, id string) (wire.Approval, error) {
	return fetch[wire.Approval](ctx, c, call{method: http.MethodPost, path: approvalsPath + segment(id) + "/cancel"})
}

// SendPatch answers [wire.Approval.PatchWanted].
func (c *Client) SendPatch(ctx context.Context, id string, patch wire.Patch) error {
	body, err := encode(patch)
	if err != nil {
		return err
	}
	return c.do(ctx, call{method: http.MethodPost, path: approvalsPath + segment(id) + "/patch", body: body, timeout: answerTimeout})
}

// Explain says what would happen to a request, and asks nobody.
func (c *Client) Explain(ctx context.Context, request wire.Request) (wire.Explanation, error) {
	return post[wire.Explanation](ctx, c, "/api/v1/explain", request)
}

// Grants returns the live grants that the key may see.
func (c *Client) Grants(ctx context.Context) ([]wire.Grant, error) {
	list, err := fetch[wire.GrantList](ctx, c, call{method: http.MethodGet, path: "/api/v1/grants"})
	return list.Grants, err
}

// Revoke ends a grant.
func (c *Client) Revoke(ctx context.Context, grantID string) error {
	return c.do(ctx, call{method: http.MethodDelete, path: "/api/v1/grants" + segment(grantID), timeout: answerTimeout})
}

// EndSession revokes a session's grants and cancels what it has pending.
func (c *Client) EndSession(ctx context.Context, sessionID string) error {
	return c.do(ctx, call{method: http.MethodDelete, path: "/api/v1/sessions" + segment(sessionID), timeout: answerTimeout})
}

// Sessions returns a page of the sessions that the key may see.
func (c *Client) Sessions(ctx context.Context, query wire.SessionQuery) (wire.SessionPage, error) {
	values := url.Values{"cursor": {query.Cursor}}
	if query.Limit != 0 {
		values.Set("limit", strconv.Itoa(query.Limit))
	}
	return fetch[wire.SessionPage](ctx, c, call{method: http.MethodGet, path: "/api/v1/sessions?" + values.Encode()})
}

// StopSession denies all that a session has pending, and all that it asks until it is resumed. It needs an admin key.
// agentKey is the name of the session's key, and may be empty unless several have a session of that id.
func (c *Client) StopSession(ctx context.Context, agentKey, sessionID string) (wire.Session, error) {
	return c.steer(ctx, agentKey, sessionID, "/stop")
}

// ResumeSession lifts a stop. Its arguments are those of StopSession.
func (c *Client) ResumeSession(ctx context.Context, agentKey, sessionID string) (wire.Session, error) {
	return c.steer(ctx, agentKey, sessionID, "/resume")
}

func (c *Client) steer(ctx context.Context, agentKey, sessionID, action string) (wire.Session, error) {
	path := "/api/v1/sessions" + segment(sessionID) + action + "?key=" + url.QueryEscape(agentKey)
	return fetch[wire.Session](ctx, c, call{method: http.MethodPost, path: path})
}

// ConsoleLink returns a link that signs a browser in to the console, once. It needs an admin key.
func (c *Client) ConsoleLink(ctx context.Context) (wire.ConsoleLink, error) {
	return fetch[wire.ConsoleLink](ctx, c, call{method: http.MethodPost, path: "/api/v1/console/links"})
}

// ExportAudit writes the audit log to w as JSON Lines. It needs an admin key.
func (c *Client) ExportAudit(ctx context.Context, w io.Writer) error {
	return c.download(ctx, "/api/v1/audit", w)
}

// Backup writes a consistent copy of the store to w. It needs an admin key.
func (c *Client) Backup(ctx context.Context, w io.Writer) error {
	return c.download(ctx, "/api/v1/backup", w)
}

// Ready returns nil if the daemon can take requests and read replies, and otherwise why it cannot.
func (c *Client) Ready(ctx context.Context) error {
	return c.do(ctx, call{method: http.MethodGet, path: "/readyz", timeout: answerTimeout})
}
