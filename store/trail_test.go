package store

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/mayi/mayi/store/internal/kv"
)

// The whole chain, filtered, is the model.
func TestATrailIsEveryEntryAboutTheRequest(t *testing.T) {
	onEach(t, func(s subject) {
		random := rand.New(rand.NewPCG(1, 2))
		ids := []string{"0000000000000000"} // one that never was
		for round := range 60 {
			s.pass(time.Minute)
			s.update(func(tx *Tx) {
				for step := range 8 {
					switch random.IntN(10) {
					case 0, 1:
						r := Request{Key: "laptop", RelayKey: fmt.Sprint(round, step), Outcome: Outcome{Status: Approved, DecidedAt: tx.Now()}}
						tx.SaveRequest(&r)
						ids = append(ids, r.ID)
					case 2:
						tx.Audit(Entry{Event: EventClock})
					case 3:
						tx.Audit(Entry{Event: EventIgnored, RequestID: ids[random.IntN(len(ids))]})
					default:
						tx.Audit(Entry{Event: EventVote, RequestID: ids[len(ids)-1]})
					}
				}
				tx.PruneRequests(tx.Now().Add(-10*time.Minute), random.IntN(3))
				tx.PruneAudit(tx.Now().Add(-5*time.Minute), random.IntN(6))
			})
			if round%10 == 9 {
				s.view(func(tx *Tx) { wantWholeTrails(s.T, tx, ids) })
			}
		}
	})
}

func wantWholeTrails(t *testing.T, tx *Tx, ids []string) {
	t.Helper()
	about := map[string][]Entry{}
	for pair := range tx.walk(kv.Audit, kv.Span{}) {
		entry := decode[Entry](tx, pair.Value)
		about[entry.RequestID] = append(about[entry.RequestID], entry)
	}
	for _, id := range ids {
		for _, limit := range []int{1, 3, everything} {
			want := slices.Clip(about[id][:min(limit, len(about[id]))])
			equal(t, fmt.Sprint("the trail of ", id, " up to ", limit), tx.Trail(id, limit), want)
		}
	}
}
