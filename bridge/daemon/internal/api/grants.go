package api

import (
	"net/http"

	"github.com/mayi/mayi/bridge/daemon/internal/service"
	"github.com/mayi/mayi/bridge/wire"
)

func (s *Server) grants(x *exchange) error {
	live, err := s.service.Grants(x.ctx(), x.caller)
	if err != nil {
		return err
	}
	list := wire.GrantList{Grants: make([]wire.Grant, len(live))}
	for i, grant := range live {
		list.Grants[i] = service.Grant(grant)
	}
	return reply(x, http.StatusOK, list)
}

func (s *Server) revoke(x *exchange) error {
	_, err := s.service.Revoke(x.ctx(), x.caller, x.r.PathValue("id"))
	return x.noContent(err)
}
