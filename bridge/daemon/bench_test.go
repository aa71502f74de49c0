package daemon

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer/loopback"
)

// BenchmarkSettledByTier is the hot path without sockets, for profiling. cmd/mayi-bench measures the targets.
func BenchmarkSettledByTier(b *testing.B) {
	mail, err := loopback.Start(mailbox)
	if err != nil {
		b.Fatal(err)
	}
	defer mail.Close()
	cfg := config.Default()
	cfg.Listen, cfg.DataDir, cfg.Mail = "127.0.0.1:0", b.TempDir(), mail.Account(mailbox)
	cfg.Keys = []config.Key{{Name: "full", Role: config.RoleAgent, Tier: config.TierFull, SHA256: []string{config.HashKey("full")}}}
	daemon, err := Start(b.Context(), cfg, slog.New(slog.DiscardHandler))
	if err != nil {
		b.Fatal(err)
	}
	defer daemon.Close()
	const body = `{"summary":"Run go test ./...","kind":"command","tool":"Bash","command":"go test ./...","cwd":"/srv/shop","session_id":"nightly","project_id":"shop"}`
	b.SetParallelism(max(64/runtime.GOMAXPROCS(0), 1))
	b.ReportAllocs()
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			request, _ := http.NewRequest(http.MethodPost, "/api/v1/approvals", strings.NewReader(body))
			request.Header.Set("Authorization", "Bearer full")
			response := httptest.NewRecorder()
			if daemon.web.server.Handler.ServeHTTP(response, request); response.Code != http.StatusCreated {
				b.Error(response.Body)
			}
		}
	})
}
