package client

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/mayi/mayi/bridge/wire"
)

// Sync tells the daemon how a runner stands, and returns its orders. If there are none, it holds
// on for up to wait. runnerID is the runner's own choice, and must last as long as its sessions do.
func (c *Client) Sync(ctx context.Context, runnerID string, sync wire.Sync, wait time.Duration) ([]wire.Order, error) {
	body, err := encode(sync)
	if err != nil {
		return nil, err
	}
	if len(c.daemons) > 1 {
		wait = min(wait, holdForReplica)
	}
	path := "/api/v1/runners" + segment(runnerID) + "/sync?wait=" + strconv.Itoa(int(wait.Seconds()))
	answer, err := fetch[wire.Orders](ctx, c, call{method: http.MethodPost, path: path, body: body, timeout: wait + answerTimeout})
	return answer.Orders, err
}

// Say sends a message to a session. It needs an admin key, and takes agentKey as StopSession does.
func (c *Client) Say(ctx context.Context, agentKey, sessionID, text string) (wire.Session, error) {
	return post[wire.Session](ctx, c, "/api/v1/sessions"+segment(sessionID)+"/messages?key="+url.QueryEscape(agentKey), wire.Message{Text: text})
}
