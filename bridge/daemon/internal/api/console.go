package api

import (
	"net/http"

	"github.com/mayi/mayi/bridge/daemon/internal/console"
	"github.com/mayi/mayi/bridge/daemon/internal/service"
	"github.com/mayi/mayi/bridge/wire"
)

func (s *Server) consoleLink(x *exchange) error {
	secret, err := s.service.NewLink(x.ctx(), x.caller)
	if err != nil {
		return err
	}
	return reply(x, http.StatusCreated, wire.ConsoleLink{
		URL: console.LinkURL(x.r, s.service.Config(), secret), ExpiresInSeconds: int(service.LinkLife.Seconds()),
	})
}
