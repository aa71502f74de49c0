package api

import (
	"context"
	"net/http"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
	"github.com/mayi/mayi/bridge/wire"
)

func (s *Server) sessions(x *exchange) error {
	query, err := queryOf(x)
	if err != nil {
		return err
	}
	if err := x.reserve(wire.MaxBody); err != nil {
		return err
	}
	page, err := s.service.Sessions(x.ctx(), x.caller, wire.SessionQuery{Limit: query.Limit, Cursor: query.Cursor})
	if err != nil {
		return err
	}
	return reply(x, http.StatusOK, page)
}

func (s *Server) stopSession(x *exchange) error   { return steer(x, s.service.StopSession) }
func (s *Server) resumeSession(x *exchange) error { return steer(x, s.service.ResumeSession) }

func (s *Server) say(x *exchange) error {
	if err := x.caller.RequireAdmin(); err != nil {
		return err
	}
	message, err := decode[wire.Message](x, strict)
	if err != nil {
		return err
	}
	return steer(x, func(ctx context.Context, caller auth.Caller, key, id string) (wire.Session, error) {
		return s.service.Say(ctx, caller, key, id, message.Text)
	})
}

func steer(x *exchange, act func(ctx context.Context, caller auth.Caller, key, id string) (wire.Session, error)) error {
	session, err := act(x.ctx(), x.caller, x.r.URL.Query().Get("key"), x.r.PathValue("session_id"))
	if err != nil {
		return err
	}
	return reply(x, http.StatusOK, session)
}

func (s *Server) endSession(x *exchange) error {
	return x.noContent(s.service.EndSession(x.ctx(), x.caller, x.r.PathValue("session_id")))
}
