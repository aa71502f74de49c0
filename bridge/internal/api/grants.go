package api

import (
	"net/http"

	"github.com/mayi/mayi/bridge/internal/engine"
	"github.com/mayi/mayi/bridge/wire"
)

func (s *Server) grants(x *exchange) error {
	live, err := s.engine.Grants(x.ctx(), x.caller)
	if err != nil {
		return err
	}
	list := wire.GrantList{Grants: make([]wire.Grant, len(live))}
	for i, grant := range live {
		list.Grants[i] = engine.Grant(grant)
	}
	return reply(x, http.StatusOK, list)
}

func (s *Server) revoke(x *exchange) error {
	return x.noContent(s.engine.Revoke(x.ctx(), x.caller, x.r.PathValue("id")))
}

func (s *Server) endSession(x *exchange) error {
	return x.noContent(s.engine.EndSession(x.ctx(), x.caller, x.r.PathValue("session_id")))
}
