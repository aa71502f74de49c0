package api

import (
	"encoding/json"
	"net/http"
	"slices"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

// gatewayRequest is what AgentMail bridges post. Their "options" is left unread: the mail offers the usual three.
type gatewayRequest struct {
	Question  string          `json:"question"`
	Context   json.RawMessage `json:"context"`
	SessionID string          `json:"session_id"`
	RelayKey  string          `json:"relay_key"`
}

type gatewayResponse struct {
	Status string `json:"status"`
	ID     string `json:"id,omitempty"`
	Detail string `json:"detail,omitempty"`
}

// gateway answers once the mail is out. The decision follows on the event stream.
func (s *Server) gateway(x *exchange) error {
	asked, err := decode[gatewayRequest](x, lenient)
	if err != nil {
		return err
	}
	r, created, err := s.service.AskByGateway(x.ctx(), x.caller, wire.Request{
		Summary: asked.Question, Detail: asked.Context, SessionID: asked.SessionID, RelayKey: asked.RelayKey,
	})
	if err != nil {
		return err
	}
	if !created {
		return reply(x, http.StatusOK, gatewayResponse{Status: "duplicate_relay", Detail: "this relay_key already names request " + r.ID + "; no new mail was sent"})
	}
	if err := s.await(x, r.ID, longestHold, mailedOrSettled); err != nil {
		return err
	}
	r, err = s.service.Get(x.ctx(), x.caller, r.ID)
	if err != nil {
		return err
	}
	switch r.Via {
	case wire.ViaPermanentFailure:
		return &wire.Error{Code: wire.CodePermanentFailure, Message: "nobody can be asked", Detail: s.service.Words().Cause(r.Cause), Suggestion: "Have the operator run `mayi doctor`."}
	case wire.ViaTransport:
		return &wire.Error{Code: wire.CodeUnavailable, Message: "nobody can be asked just now", Detail: s.service.Words().Cause(r.Cause), Suggestion: "Ask again later, with a new relay_key."}
	}
	return reply(x, http.StatusOK, gatewayResponse{Status: "accepted", ID: r.ID})
}

func mailedOrSettled(r lifecycle.Snapshot) bool {
	return !r.Pending() || slices.ContainsFunc(r.Voters, func(v store.Voter) bool { return !v.MailedAt.IsZero() })
}
