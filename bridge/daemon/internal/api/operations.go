package api

import (
	"context"
	"io"
	"net/http"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
	"github.com/mayi/mayi/bridge/wire"
)

type probe struct {
	Status string `json:"status"`
}

func (s *Server) healthy(x *exchange) error { return reply(x, http.StatusOK, probe{"ok"}) }

func (s *Server) ready(x *exchange) error {
	health, err := s.service.Health(x.ctx())
	if err != nil {
		return err
	}
	why := health.NotReady()
	if s.draining.Err() != nil {
		why = "the daemon is stopping"
	}
	if why != "" {
		return &wire.Error{Code: wire.CodeUnavailable, Message: "not ready", Detail: why, Suggestion: "See the daemon's log, or run `mayi doctor`."}
	}
	return reply(x, http.StatusOK, probe{"ready"})
}

func (s *Server) audit(x *exchange) error {
	return download(x, "application/x-ndjson", s.service.ExportAudit)
}

func (s *Server) backup(x *exchange) error {
	return download(x, "application/octet-stream", s.service.Backup)
}

// download streams what produce writes. A failure on the way breaks the
// connection, so that a part is never taken for the whole.
func download(x *exchange, contentType string, produce func(context.Context, auth.Caller, io.Writer) error) error {
	body := &lateBody{x: x, contentType: contentType}
	err := produce(x.ctx(), x.caller, body)
	if err != nil && body.begun {
		panic(http.ErrAbortHandler)
	}
	if err == nil {
		_, _ = body.Write(nil)
	}
	return err
}

// lateBody keeps the status open until there is something to send.
type lateBody struct {
	x           *exchange
	contentType string
	begun       bool
}

func (b *lateBody) Write(p []byte) (int, error) {
	if !b.begun {
		b.begun = true
		b.x.begin(http.StatusOK, b.contentType)
	}
	return b.x.Write(p)
}
