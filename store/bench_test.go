package store

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var storedRequests = flag.Int("requests", 100_000, "how many requests BenchmarkOpen stores first")

// BenchmarkOpen times the checks at start-up, on requests that were settled by tier.
func BenchmarkOpen(b *testing.B) {
	dir := b.TempDir()
	s := must(OpenFile(dir, time.Now))
	for made := 0; made < *storedRequests; made += 1000 {
		check(s.Update(b.Context(), func(tx *Tx) error {
			for i := range 1000 {
				r := Request{
					Key: "laptop", RelayKey: fmt.Sprintf("%036d", made+i), Digest: strings.Repeat("0", 64), Tier: "full",
					Action:    Action{Kind: "command", Summary: "go test ./...", Command: "go test ./...", Tool: "Bash", SessionID: fmt.Sprint(made)},
					Outcome:   Outcome{Status: Approved, Via: "tier", DecidedBy: "system", DecidedAt: tx.Now()},
					CreatedAt: tx.Now(), UpdatedAt: tx.Now(), ExpiresAt: tx.Now(),
				}
				tx.SaveRequest(&r)
				tx.Audit(Entry{Event: EventAsked, RequestID: r.ID, Actor: "agent:laptop", Detail: r.Summary, Digest: r.Digest})
				tx.Audit(Entry{Event: EventOutcome, RequestID: r.ID, Actor: "system", Status: Approved, Via: "tier"})
			}
			return nil
		}))
	}
	check(s.Close())
	for b.Loop() {
		check(must(OpenFile(dir, time.Now)).Close())
	}
	b.ReportMetric(float64(must(os.Stat(filepath.Join(dir, FileName))).Size())/float64(*storedRequests), "bytes/request")
}
