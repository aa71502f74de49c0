// Package daemon is the mayi daemon: it takes agents' requests over HTTP, asks
// people by mail, and settles each request once. To ask a daemon from a Go
// program, use package client beneath it.
package daemon

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"reflect"
	"sync"
	"time"

	"github.com/mayi/mayi/bridge/daemon/internal/api"
	"github.com/mayi/mayi/bridge/daemon/internal/console"
	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/daemon/internal/metrics"
	"github.com/mayi/mayi/bridge/daemon/internal/service"
	"github.com/mayi/mayi/bridge/daemon/stores"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer"
	"github.com/mayi/mayi/store"
)

// Version is what the metrics call this build. Set it before Start.
var Version = "(devel)"

// Daemon is a running mayi.
type Daemon struct {
	options
	store   *store.Store
	service *service.Service
	account *mailer.Account
	started time.Time
	web     *webServer
	drain   context.CancelFunc
	running sync.WaitGroup
}

// options is what tests replace.
type options struct {
	log *slog.Logger
	// now times retries and pacing, and is the clock of a store in a file.
	now func() time.Time
	// tick is how often the clocks are read.
	tick time.Duration
	// lookupTXT replaces the system's resolver for DKIM.
	lookupTXT func(ctx context.Context, name string) ([]string, error)
}

// Start opens the store and begins to serve. It succeeds while the mail servers or PostgreSQL are down.
func Start(ctx context.Context, cfg *config.Config, log *slog.Logger) (*Daemon, error) {
	return start(ctx, cfg, options{log: log, now: time.Now, tick: 200 * time.Millisecond})
}

func start(ctx context.Context, cfg *config.Config, options options) (_ *Daemon, err error) {
	d := &Daemon{options: options, started: options.now()}
	var tokens mailer.TokenStore
	d.store, tokens, err = stores.Place{Dir: cfg.DataDir, URL: cfg.Store.URL}.Open(ctx, d.now)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, d.store.Close())
		}
	}()
	d.account, err = mailer.NewAccount(cfg.Mail, tokens)
	if err != nil {
		return nil, err
	}
	d.web, err = listen(cfg, d.log)
	if err != nil {
		return nil, err
	}
	meter := metrics.New(Version, d.started, d.web.certificateExpiry)
	d.service = service.New(service.Options{Config: cfg, Store: d.store, Log: d.log, OnOutcome: meter.Settled})

	var draining context.Context
	draining, d.drain = context.WithCancel(context.WithoutCancel(ctx))
	if d.store.Shared() {
		d.running.Go(func() { d.reconcileOnce(draining) })
	} else {
		// Do this before serving, or the last run's refused login would deny this run's first requests.
		_ = d.service.TakeOver(ctx) // lead tries again
	}
	mux := http.NewServeMux()
	api.New(draining, d.service, meter).Mount(mux)
	mux.Handle("/", console.New(d.service, d.log))
	d.running.Go(func() { d.seekLead(draining) })
	d.web.server.Handler = mux
	d.running.Go(d.web.serve)
	return d, nil
}

// URL is the address that the daemon listens on.
func (d *Daemon) URL() string { return d.web.url }

// Failed yields an error if the daemon can no longer accept connections.
func (d *Daemon) Failed() <-chan error { return d.web.failed }

// Reload puts new settings in force and reads the TLS certificate again. Changes
// to the listener, the store and the mail account are logged, and wait for a restart.
func (d *Daemon) Reload(ctx context.Context, cfg *config.Config) error {
	old, next := d.service.Config(), *cfg
	keep(d.log, "listen", &next.Listen, old.Listen)
	keep(d.log, "tls_cert", &next.TLSCert, old.TLSCert)
	keep(d.log, "tls_key", &next.TLSKey, old.TLSKey)
	keep(d.log, "data_dir", &next.DataDir, old.DataDir)
	keep(d.log, "store.url", &next.Store.URL, old.Store.URL)
	account := old.Mail
	account.Verify, account.TrustedReceivers, account.RetryFor = cfg.Mail.Verify, cfg.Mail.TrustedReceivers, cfg.Mail.RetryFor
	keep(d.log, "mail", &next.Mail, account)
	return errors.Join(d.service.Reload(ctx, &next), d.web.loadCertificate(&next))
}

func keep[T any](log *slog.Logger, name string, setting *T, inForce T) {
	if !reflect.DeepEqual(*setting, inForce) {
		log.Warn("this change needs a restart", "setting", name)
		*setting = inForce
	}
}

// Close drains the daemon. Calls under way are answered, waiting ones with
// "pending", and pending requests stay so for the next start.
func (d *Daemon) Close() error {
	d.drain()
	d.web.shutDown()
	d.running.Wait()
	return d.store.Close()
}

// Kinds names the kinds of request that the daemon takes.
func Kinds() (names []string) {
	for _, kind := range lifecycle.KindNames() {
		names = append(names, string(kind))
	}
	return names
}
