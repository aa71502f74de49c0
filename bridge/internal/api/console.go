package api

import (
	"net/http"

	"github.com/mayi/mayi/bridge/internal/console"
	"github.com/mayi/mayi/bridge/internal/engine"
	"github.com/mayi/mayi/bridge/wire"
)

func (s *Server) consoleLink(x *exchange) error {
	secret, err := s.engine.NewLink(x.ctx(), x.caller)
	if err != nil {
		return err
	}
	return reply(x, http.StatusCreated, wire.ConsoleLink{
		URL: console.LinkURL(x.r, s.engine.Config(), secret), ExpiresInSeconds: int(engine.LinkLife.Seconds()),
	})
}
