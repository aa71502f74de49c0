// Package api serves the service over HTTP.
package api

import (
	"context"
	"net/http"
	"strings"

	"github.com/mayi/mayi/bridge/daemon/internal/metrics"
	"github.com/mayi/mayi/bridge/daemon/internal/service"
	"github.com/mayi/mayi/bridge/wire"
)

// Server is the HTTP API. It adds nothing to what the service decides.
type Server struct {
	service *service.Service
	// draining ends when the daemon begins to stop. Held responses then go out as they stand.
	draining context.Context
	budgets  budgets
	meter    *metrics.Meter
}

// New returns the API of a service.
func New(draining context.Context, s *service.Service, meter *metrics.Meter) *Server {
	return &Server{service: s, draining: draining, budgets: budgets{byKey: map[string]*budget{}}, meter: meter}
}

// route is a pattern of http.ServeMux, and what serves it.
type route struct {
	method, path string
	serve        func(*exchange) error
	// public routes need no key.
	public bool
}

func (s *Server) routes() []route {
	const v1 = "/api/v1"
	return []route{
		{method: "POST", path: v1 + "/approvals", serve: s.create},
		{method: "GET", path: v1 + "/approvals", serve: s.list},
		{method: "GET", path: v1 + "/approvals/{id}", serve: s.get},
		{method: "POST", path: v1 + "/approvals/{id}/decision", serve: s.decide},
		{method: "POST", path: v1 + "/approvals/{id}/cancel", serve: s.cancel},
		{method: "POST", path: v1 + "/approvals/{id}/park", serve: s.park},
		{method: "POST", path: v1 + "/approvals/{id}/patch", serve: s.patch},
		{method: "POST", path: v1 + "/explain", serve: s.explain},
		{method: "GET", path: v1 + "/grants", serve: s.grants},
		{method: "DELETE", path: v1 + "/grants/{id}", serve: s.revoke},
		{method: "GET", path: v1 + "/sessions", serve: s.sessions},
		{method: "POST", path: v1 + "/sessions/{session_id}/stop", serve: s.stopSession},
		{method: "POST", path: v1 + "/sessions/{session_id}/resume", serve: s.resumeSession},
		{method: "DELETE", path: v1 + "/sessions/{session_id}", serve: s.endSession},
		{method: "POST", path: v1 + "/sessions/{session_id}/messages", serve: s.say},
		{method: "POST", path: v1 + "/runners/{runner_id}/sync", serve: s.sync},
		{method: "GET", path: v1 + "/events/stream", serve: s.stream},
		{method: "POST", path: v1 + "/permission/request", serve: s.gateway},
		{method: "GET", path: v1 + "/audit", serve: s.audit},
		{method: "GET", path: v1 + "/backup", serve: s.backup},
		{method: "POST", path: v1 + "/console/links", serve: s.consoleLink},
		{method: "GET", path: v1 + "/openapi.json", serve: s.openAPI, public: true},
		{method: "GET", path: "/metrics", serve: s.metrics},
		{method: "GET", path: "/healthz", serve: s.healthy, public: true},
		{method: "GET", path: "/readyz", serve: s.ready, public: true},
	}
}

// Mount adds the routes to mux, with answers in JSON for wrong methods and for unknown paths under /api/.
func (s *Server) Mount(mux *http.ServeMux) {
	methods := map[string][]string{}
	for _, r := range s.routes() {
		mux.Handle(r.method+" "+r.path, s.handler(r))
		methods[r.path] = append(methods[r.path], r.method)
	}
	for path, list := range methods {
		allowed := strings.Join(list, ", ")
		mux.Handle(path, s.handler(route{public: true, serve: func(x *exchange) error {
			x.w.Header().Set("Allow", allowed)
			return &wire.Error{Code: wire.CodeMethodNotAllowed, Message: "wrong method", Detail: "this route takes " + allowed, Suggestion: seeSpec}
		}}))
	}
	mux.Handle("/api/", s.handler(route{public: true, serve: func(*exchange) error {
		return &wire.Error{Code: wire.CodeNotFound, Message: "not found", Detail: "there is no such route", Suggestion: seeSpec}
	}}))
}

const seeSpec = "See /api/v1/openapi.json."

func (s *Server) handler(r route) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		x := &exchange{w: w, r: request, control: http.NewResponseController(w)}
		if err := s.serve(x, r); err != nil {
			if code := x.refuse(err); !r.public && code != wire.CodeFactsWanted {
				s.meter.Refused(code)
			}
		}
	})
}

func (s *Server) serve(x *exchange, r route) (err error) {
	if r.public {
		return r.serve(x)
	}
	scheme, key, _ := strings.Cut(x.r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		key = ""
	}
	x.caller, err = s.service.Authenticate(strings.TrimSpace(key))
	if err != nil {
		return err
	}
	x.admit = func() error { return s.service.Admit(x.caller) }
	defer func() { x.admit = nil }() // or the refusal itself could not be sent
	x.budget = s.budgets.of(x.caller.Name())
	if err := x.budget.enter(); err != nil {
		return err
	}
	defer x.budget.leave()
	defer x.release()
	return r.serve(x)
}
