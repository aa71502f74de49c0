// Package metrics describes the daemon to Prometheus. No label holds anything
// that an agent or a mail chose, so the number of series is fixed.
//
// It uses VictoriaMetrics' library because `mayi hook` pays for every package's
// initialisation: about 0.3 ms for this one, against 1.4 ms for client_golang.
package metrics

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"time"

	vm "github.com/VictoriaMetrics/metrics"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/daemon/internal/service"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

// Meter counts what one process does. It is safe for concurrent use.
type Meter struct {
	version           string
	started           time.Time
	certificateExpiry func() time.Time

	outcomes, refusals, answers *vm.Set
	answerTime                  *vm.PrometheusHistogram
	ignoredReplies              vm.Counter
}

// New returns a meter whose series all stand at zero, since increase() misses the
// step that first makes a series. certificateExpiry returns zero without TLS.
func New(version string, started time.Time, certificateExpiry func() time.Time) *Meter {
	m := &Meter{
		version: version, started: started, certificateExpiry: certificateExpiry,
		outcomes: vm.NewSet(), refusals: vm.NewSet(), answers: vm.NewSet(),
	}
	m.answerTime = m.answers.NewPrometheusHistogramExt("mayi_answer_seconds", []float64{5, 15, 30, 60, 120, 300, 540, 1800, 3600, 14400, 43200, 86400})
	for status, causes := range map[store.Status][]wire.Via{
		store.Approved: {wire.ViaHuman, wire.ViaRule, wire.ViaTier, wire.ViaGrant},
		store.Denied:   {wire.ViaHuman, wire.ViaRule, wire.ViaTier, wire.ViaCancelled, wire.ViaTransport, wire.ViaPermanentFailure},
		store.Expired:  {wire.ViaTimeout, wire.ViaTransport},
		store.Answered: {wire.ViaHuman},
		store.Sent:     {""},
	} {
		for _, via := range causes {
			m.outcome(status, via)
		}
	}
	for _, code := range []wire.Code{
		wire.CodeInvalidRequest, wire.CodeUnauthorized, wire.CodeForbidden, wire.CodeOverQuota, wire.CodeNotFound, wire.CodeAlreadyDecided, wire.CodeDuplicateRelay,
		wire.CodePermanentFailure, wire.CodeTooLarge, wire.CodeTooManyPending, wire.CodeTooManyRequests, wire.CodeUnavailable,
	} {
		m.refusal(code)
	}
	return m
}

func (m *Meter) outcome(status store.Status, via wire.Via) *vm.Counter {
	return m.outcomes.GetOrCreateCounter(`mayi_outcomes_total{status="` + string(status) + `",via="` + string(via) + `"}`)
}

func (m *Meter) refusal(code wire.Code) *vm.Counter {
	return m.refusals.GetOrCreateCounter(`mayi_api_errors_total{code="` + string(code) + `"}`)
}

// Settled counts an outcome.
func (m *Meter) Settled(r lifecycle.Snapshot) {
	m.outcome(r.Status, r.Via).Inc()
	m.ignoredReplies.Add(r.Ignored)
	if r.Via == wire.ViaHuman {
		m.answerTime.Update(max(r.DecidedAt.Sub(r.CreatedAt), 0).Seconds())
	}
}

// Refused counts an error of the API.
func (m *Meter) Refused(code wire.Code) { m.refusal(code).Inc() }

// Write writes every metric in Prometheus's text format. It reads the store as the viewer.
func (m *Meter) Write(ctx context.Context, w io.Writer, s *service.Service, viewer auth.Caller) {
	describe(w, "mayi_build_info", "gauge", "The running version.")
	fmt.Fprintf(w, "mayi_build_info{version=%q,goversion=%q} 1\n", m.version, runtime.Version())
	describe(w, "mayi_outcomes_total", "counter", "Requests settled, by status and cause.")
	m.outcomes.WritePrometheus(w)
	describe(w, "mayi_answer_seconds", "histogram", "Time from a request until a person settled it.")
	m.answers.WritePrometheus(w)
	describe(w, "mayi_ignored_replies_total", "counter", "Mails about a pending request that did not count, added when it settles.")
	vm.WriteCounterUint64(w, "mayi_ignored_replies_total", m.ignoredReplies.Get())
	describe(w, "mayi_api_errors_total", "counter", "Calls that need a key and got an error, by its code.")
	m.refusals.WritePrometheus(w)
	if expiry := m.certificateExpiry(); !expiry.IsZero() {
		gauge(w, "mayi_tls_expiry_timestamp_seconds", "When the certificate in use expires.", float64(expiry.Unix()))
	}
	m.writeState(ctx, w, s, viewer)
	vm.WriteGoMetrics(w)
	vm.WriteProcMetrics(w)
	vm.WriteFDMetrics(w)
}

// describe is ours because the library keeps no help text.
func describe(w io.Writer, name, kind, help string) {
	fmt.Fprintf(w, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, kind)
}

func gauge(w io.Writer, name, help string, value float64) {
	describe(w, name, "gauge", help)
	vm.WriteGaugeFloat64(w, name, value)
}
