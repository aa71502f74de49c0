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

func (s *Server) metrics(x *exchange) error {
	if err := x.caller.RequireSeesAll(); err != nil {
		return err
	}
	x.setType("text/plain; version=0.0.4; charset=utf-8")
	s.meter.Write(x.ctx(), x, s.service, x.caller)
	return nil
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
	x.setType(contentType)
	err := produce(x.ctx(), x.caller, x)
	if err != nil && x.written {
		panic(http.ErrAbortHandler)
	}
	return err
}
