package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
	"github.com/mayi/mayi/bridge/daemon/internal/service"
	"github.com/mayi/mayi/bridge/wire"
)

// writeWithin is how long a client may take over one write.
const writeWithin = 30 * time.Second

// exchange is one request and its response.
type exchange struct {
	w        http.ResponseWriter
	r        *http.Request
	control  *http.ResponseController
	caller   auth.Caller
	budget   *budget
	reserved int64
	// written is set once the body has begun, and the status can no longer change.
	written bool
	// admit, if set, fails once the caller's key is removed. Nothing is sent after that, however long the call has been open.
	admit func() error
}

func (x *exchange) ctx() context.Context { return x.r.Context() }

func (x *exchange) admitted() error {
	if x.admit == nil {
		return nil
	}
	return x.admit()
}

// Write renews the write deadline, so a response may be long in coming, but a client may not stall it.
func (x *exchange) Write(p []byte) (int, error) {
	x.written = true
	if err := x.admitted(); err != nil {
		return 0, err
	}
	_ = x.control.SetWriteDeadline(time.Now().Add(writeWithin)) // fails only on a dead connection, as the write will
	return x.w.Write(p)
}

func (x *exchange) setType(contentType string) {
	header := x.w.Header()
	header.Set("Content-Type", contentType)
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
}

// reply sends a value as JSON. A client that has gone is no error.
func reply[T any](x *exchange, status int, value T) error {
	if err := x.admitted(); err != nil {
		return err
	}
	x.setType("application/json")
	x.w.WriteHeader(status)
	_ = json.NewEncoder(x).Encode(value)
	return nil
}

// answer replies with what a call of the service returned, unless that failed.
func (x *exchange) answer(value any, err error) error {
	if err != nil {
		return err
	}
	return reply(x, http.StatusOK, value)
}

func (x *exchange) noContent(err error) error {
	if err == nil {
		x.w.WriteHeader(http.StatusNoContent)
	}
	return err
}

// refuse sends an error, and returns its code.
func (x *exchange) refuse(err error) wire.Code {
	refusal, ok := errors.AsType[*wire.Error](err)
	if !ok {
		refusal = &wire.Error{Code: wire.CodeUnavailable, Message: "the daemon failed", Detail: "the call could not be completed", Suggestion: "Try again later."}
	}
	status := cmp.Or(statuses[refusal.Code], http.StatusServiceUnavailable)
	switch status {
	case http.StatusUnauthorized:
		x.w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		x.w.Header().Set("Retry-After", "1")
	}
	_ = reply(x, status, refusal)
	return refusal.Code
}

// statuses has the HTTP status that carries each error code.
var statuses = map[wire.Code]int{
	wire.CodeInvalidRequest:   http.StatusBadRequest,
	wire.CodeUnauthorized:     http.StatusUnauthorized,
	wire.CodeForbidden:        http.StatusForbidden,
	wire.CodeOverQuota:        http.StatusForbidden,
	wire.CodeNotFound:         http.StatusNotFound,
	wire.CodeMethodNotAllowed: http.StatusMethodNotAllowed,
	wire.CodeAlreadyDecided:   http.StatusConflict,
	wire.CodeDuplicateRelay:   http.StatusConflict,
	wire.CodePermanentFailure: http.StatusConflict,
	wire.CodeFactsWanted:      http.StatusConflict,
	wire.CodeTooLarge:         http.StatusRequestEntityTooLarge,
	wire.CodeTooManyPending:   http.StatusTooManyRequests,
	wire.CodeTooManyRequests:  http.StatusTooManyRequests,
	wire.CodeUnavailable:      http.StatusServiceUnavailable,
}

func errInvalid(format string, args ...any) error {
	return service.Invalid(fmt.Sprintf(format, args...))
}

func errTooLarge() error {
	return &wire.Error{
		Code: wire.CodeTooLarge, Message: "the request is too large", Detail: "a body may have 4 MiB",
		Suggestion: "Nothing was stored. Ask about the change in smaller parts.",
	}
}

// strictness says what becomes of a field that is not known.
type strictness bool

const (
	// strict refuses it: a misspelt "tier" must not quietly give the higher one.
	strict  strictness = true
	lenient strictness = false
)

// decode reads a body that is one JSON object.
func decode[T any](x *exchange, unknownFields strictness) (value T, err error) {
	body, err := x.body()
	if err != nil {
		return value, err
	}
	if !utf8.Valid(body) {
		return value, errInvalid("the body is not UTF-8")
	}
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(body, []byte("\ufeff"))))
	if unknownFields == strict {
		decoder.DisallowUnknownFields()
	}
	err = decoder.Decode(&value)
	if wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrongType.Field != "" {
		return value, errInvalid("%s cannot be a %.40s", wrongType.Field[strings.LastIndex(wrongType.Field, ".")+1:], wrongType.Value)
	} else if ok || errors.Is(err, io.EOF) {
		return value, errInvalid("the body must be a JSON object")
	} else if err != nil {
		return value, errInvalid("the body cannot be read: %.200s", strings.TrimPrefix(err.Error(), "json: "))
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return value, errInvalid("the body goes on after its JSON object")
	}
	return value, nil
}

func (x *exchange) body() ([]byte, error) {
	size := x.r.ContentLength
	if size > wire.MaxBody {
		return nil, errTooLarge()
	} else if size < 0 {
		size = wire.MaxBody
	}
	if err := x.reserve(size); err != nil {
		return nil, err
	}
	body, err := io.ReadAll(http.MaxBytesReader(x.w, x.r.Body, wire.MaxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, errTooLarge()
	} else if err != nil {
		return nil, errInvalid("the body did not arrive whole")
	}
	return body, nil
}

// hold prepares for a long wait. Its context ends when the client leaves, or the daemon drains.
func (s *Server) hold(x *exchange, longest time.Duration) (context.Context, func()) {
	x.release()
	ctx, cancel := context.WithTimeout(x.ctx(), longest)
	onDrain := context.AfterFunc(s.draining, cancel)
	return ctx, func() { onDrain(); cancel() }
}
