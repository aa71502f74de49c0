package daemon

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/mayi/mayi/config"
)

// drainWithin is how long calls under way get to finish at shutdown.
const drainWithin = 3 * time.Second

// webServer is the daemon's listener, with or without TLS.
type webServer struct {
	url         string
	listener    net.Listener
	server      *http.Server
	certificate atomic.Pointer[tls.Certificate]
	failed      chan error
}

func listen(cfg *config.Config, log *slog.Logger) (_ *webServer, err error) {
	w := &webServer{failed: make(chan error, 1), server: &http.Server{
		ReadHeaderTimeout: 10 * time.Second,
		// ReadTimeout ends once the body is in. Handlers that hold a response renew WriteTimeout as they write.
		ReadTimeout:    30 * time.Second,
		WriteTimeout:   time.Minute,
		IdleTimeout:    2 * time.Minute,
		MaxHeaderBytes: 32 << 10,
		ErrorLog:       slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		Protocols:      new(http.Protocols),
	}}
	// One call to a connection keeps those deadlines, and the limits on each key, simple and true.
	w.server.Protocols.SetHTTP1(true)
	if err := w.loadCertificate(cfg); err != nil {
		return nil, err
	}
	w.listener, err = net.Listen("tcp", cfg.Listen)
	if err != nil {
		return nil, fmt.Errorf("%w; is a daemon already running, or should `listen` change?", err)
	}
	w.url = "http://" + w.listener.Addr().String()
	if cfg.TLSCert != "" {
		w.url = "https://" + w.listener.Addr().String()
		w.listener = tls.NewListener(w.listener, &tls.Config{
			MinVersion:     tls.VersionTLS12,
			GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return w.certificate.Load(), nil },
		})
	}
	return w, nil
}

func (w *webServer) loadCertificate(cfg *config.Config) error {
	if cfg.TLSCert == "" {
		return nil
	}
	certificate, err := tls.LoadX509KeyPair(cfg.TLSCert, cfg.TLSKey)
	if err != nil {
		return fmt.Errorf("loading tls_cert and tls_key: %w", err)
	}
	w.certificate.Store(&certificate)
	return nil
}

// certificateExpiry is zero without TLS.
func (w *webServer) certificateExpiry() time.Time {
	if certificate := w.certificate.Load(); certificate != nil && certificate.Leaf != nil {
		return certificate.Leaf.NotAfter
	}
	return time.Time{}
}

func (w *webServer) serve() {
	if err := w.server.Serve(w.listener); !errors.Is(err, http.ErrServerClosed) {
		w.failed <- err
	}
}

func (w *webServer) shutDown() {
	ctx, cancel := context.WithTimeout(context.Background(), drainWithin)
	defer cancel()
	if w.server.Shutdown(ctx) != nil {
		_ = w.server.Close() // whoever is left is stalling
	}
}
