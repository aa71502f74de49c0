package api

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/daemon/internal/service"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

// longestHold only keeps a huge wait from overflowing.
const longestHold = 365 * 24 * time.Hour

// asking tells a timeout of zero, which is an error, from none.
type asking struct {
	wire.Request
	TimeoutSeconds *int `json:"timeout_seconds"`
}

func readRequest(x *exchange) (wire.Request, error) {
	asked, err := decode[asking](x, strict)
	if err == nil && asked.TimeoutSeconds != nil {
		asked.Request.TimeoutSeconds = *asked.TimeoutSeconds
		if *asked.TimeoutSeconds <= 0 {
			err = errInvalid("timeout_seconds must be above zero; leave it out for the default")
		}
	}
	return asked.Request, err
}

func waitOf(x *exchange) (time.Duration, error) {
	if x.r.URL.RawQuery == "" || x.r.URL.Query().Get("wait") == "" {
		return 0, nil
	}
	seconds, err := strconv.ParseFloat(x.r.URL.Query().Get("wait"), 64)
	if err != nil || !(seconds >= 0) {
		return 0, errInvalid("wait must be a number of seconds")
	}
	return time.Duration(min(seconds, longestHold.Seconds()) * float64(time.Second)), nil
}

func (s *Server) create(x *exchange) error {
	wait, err := waitOf(x)
	if err != nil {
		return err
	}
	var status int
	var pendingID string
	take := func() { status, pendingID, err = s.take(x, wait > 0) }
	if wait > 0 {
		service.OnOwnStack(take)
	} else {
		take()
	}
	if err != nil || pendingID == "" {
		return err
	}
	return s.replyWhenSettled(x, status, pendingID, wait)
}

// take stores the request in the body and replies, unless it is pending and the caller waits.
func (s *Server) take(x *exchange, callerWaits bool) (status int, pendingID string, err error) {
	asked, err := readRequest(x)
	if err != nil {
		return 0, "", err
	}
	r, created, err := s.service.Ask(x.ctx(), x.caller, asked)
	if err != nil {
		return 0, "", err
	}
	status = http.StatusOK
	if created {
		status = http.StatusCreated
	}
	if r.Status == store.Pending && callerWaits {
		return status, r.ID, nil
	}
	return status, "", reply(x, status, s.service.Approval(r))
}

func (s *Server) get(x *exchange) error {
	wait, err := waitOf(x)
	if err != nil {
		return err
	}
	return s.replyWhenSettled(x, http.StatusOK, x.r.PathValue("id"), wait)
}

// replyWhenSettled has no request among its variables. One would double the stack of every waiting caller.
func (s *Server) replyWhenSettled(x *exchange, status int, id string, wait time.Duration) error {
	needsCaller := func(r lifecycle.Snapshot) bool {
		return !r.Pending() || !r.PatchWantedAt.IsZero() && !x.caller.SeesAll()
	}
	if err := s.await(x, id, wait, needsCaller); err != nil {
		return err
	}
	return s.replyAsItStands(x, status, id)
}

// await returns once done is true of a request or the wait ends, and there is room to read the request.
func (s *Server) await(x *exchange, id string, longest time.Duration, done func(lifecycle.Snapshot) bool) error {
	hold, stop := s.hold(x, longest)
	defer stop()
	if err := s.service.Await(hold, x.caller, id, done); err != nil {
		return err
	}
	return x.awaitRoom(x.ctx())
}

func (s *Server) replyAsItStands(x *exchange, status int, id string) error {
	r, err := s.service.Get(x.ctx(), x.caller, id)
	if err != nil {
		return err
	}
	return reply(x, status, s.service.Approval(r))
}

func (s *Server) list(x *exchange) error {
	query, err := queryOf(x)
	if err != nil {
		return err
	}
	return x.answer(s.service.List(x.ctx(), x.caller, query))
}

// queryOf reads which page of a list is asked for, and reserves room for it.
func queryOf(x *exchange) (query wire.Query, err error) {
	values := x.r.URL.Query()
	query = wire.Query{
		Status: wire.Status(values.Get("status")), TaskID: values.Get("task_id"), ProjectID: values.Get("project_id"),
		SessionID: values.Get("session_id"), RelayKey: values.Get("relay_key"), Cursor: values.Get("cursor"), NewestFirst: values.Get("order") == "desc",
	}
	if order := values.Get("order"); order != "" && order != "asc" && order != "desc" {
		return query, errInvalid("order must be asc or desc")
	}
	if limit := values.Get("limit"); limit != "" {
		query.Limit, err = strconv.Atoi(limit)
		if err != nil || query.Limit < 1 {
			return query, errInvalid("limit must be a whole number above zero")
		}
	}
	return query, x.reserve(wire.MaxBody)
}

func (s *Server) decide(x *exchange) error {
	if err := x.caller.RequireAdmin(); err != nil {
		return err
	}
	ruling, err := decode[wire.Ruling](x, strict)
	if err != nil {
		return err
	}
	return x.answer(s.service.Decide(x.ctx(), x.caller, x.r.PathValue("id"), ruling))
}

func (s *Server) cancel(x *exchange) error { return change(x, s.service.Cancel) }
func (s *Server) park(x *exchange) error   { return change(x, s.service.Park) }

func change(x *exchange, act func(ctx context.Context, caller auth.Caller, id string) (wire.Approval, error)) error {
	if err := x.reserve(wire.MaxBody); err != nil {
		return err
	}
	return x.answer(act(x.ctx(), x.caller, x.r.PathValue("id")))
}

func (s *Server) patch(x *exchange) error {
	patch, err := decode[wire.Patch](x, strict)
	if err != nil {
		return err
	}
	return x.noContent(s.service.SendPatch(x.ctx(), x.caller, x.r.PathValue("id"), patch))
}

func (s *Server) explain(x *exchange) error {
	asked, err := readRequest(x)
	if err != nil {
		return err
	}
	return x.answer(s.service.Explain(x.ctx(), x.caller, asked))
}
