package api

import (
	_ "embed"
	"io"
	"net/http"

	"github.com/mayi/mayi/bridge/daemon/internal/metrics"
)

// spec is written by hand, and tests hold it to the routes, the types and real responses.
//
//go:embed openapi.json
var spec string

func (s *Server) openAPI(x *exchange) error {
	x.begin(http.StatusOK, "application/json")
	_, _ = io.WriteString(x, spec) // a client that has gone is no error
	return nil
}

func (s *Server) metrics(x *exchange) error {
	if err := x.caller.RequireSeesAll(); err != nil {
		return err
	}
	state := metrics.Read(x.ctx(), s.service, x.caller)
	x.begin(http.StatusOK, "text/plain; version=0.0.4; charset=utf-8")
	s.meter.Write(x, state)
	return nil
}
