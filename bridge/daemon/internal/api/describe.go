package api

import (
	"net/http"

	"github.com/mayi/mayi/bridge/daemon/internal/metrics"
)

func (s *Server) metrics(x *exchange) error {
	if err := x.caller.RequireSeesAll(); err != nil {
		return err
	}
	state := metrics.Read(x.ctx(), s.service, x.caller)
	x.begin(http.StatusOK, "text/plain; version=0.0.4; charset=utf-8")
	s.meter.Write(x, state)
	return nil
}
