package api

import "github.com/mayi/mayi/bridge/wire"

func (s *Server) sessions(x *exchange) error {
	query, err := queryOf(x)
	if err != nil {
		return err
	}
	return x.answer(s.service.Sessions(x.ctx(), x.caller, wire.SessionQuery{Limit: query.Limit, Cursor: query.Cursor}))
}

func (s *Server) stopSession(x *exchange) error {
	return x.answer(s.service.StopSession(x.ctx(), x.caller, x.r.URL.Query().Get("key"), x.r.PathValue("session_id")))
}

func (s *Server) resumeSession(x *exchange) error {
	return x.answer(s.service.ResumeSession(x.ctx(), x.caller, x.r.URL.Query().Get("key"), x.r.PathValue("session_id")))
}

func (s *Server) say(x *exchange) error {
	if err := x.caller.RequireAdmin(); err != nil {
		return err
	}
	message, err := decode[wire.Message](x, strict)
	if err != nil {
		return err
	}
	return x.answer(s.service.Say(x.ctx(), x.caller, x.r.URL.Query().Get("key"), x.r.PathValue("session_id"), message.Text))
}

func (s *Server) endSession(x *exchange) error {
	return x.noContent(s.service.EndSession(x.ctx(), x.caller, x.r.PathValue("session_id")))
}
