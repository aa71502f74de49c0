package store

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/mayi/mayi/store/internal/bolt"
	"github.com/mayi/mayi/store/internal/kv"
)

// crashing commits one transaction, and loses the work of the next.
type crashing struct {
	kv.Backend
	committed bool
}

func (c *crashing) Update(ctx context.Context, write func(kv.Tx) error) error {
	return c.Backend.Update(ctx, func(tx kv.Tx) error {
		err := write(tx)
		if c.committed {
			return errUndo
		}
		c.committed = true
		return err
	})
}

func TestAMigrationGoesOnAfterACrashAtEveryPage(t *testing.T) {
	for _, file := range []string{"testdata/format1.db.gz", "testdata/format2-first-entry.db.gz"} {
		want := rows(t, openReleased(t, unpack(t, file), 0).Store)
		path := unpack(t, file)
		now, crashes := clockOf(path, 0), 0
		for ; ; crashes++ {
			s, err := openMigrated(t.Context(), &crashing{Backend: must(bolt.Open(path, now))})
			if err == nil {
				equal(t, "the rows", rows(t, s), want)
				check(s.Close())
				break
			}
			wantError(t, err, "goes on at the next start")
		}
		equal(t, "crashes", crashes, len(toFormat3)-1)
	}
}

func TestReplicasShareAMigrationOfManyPages(t *testing.T) {
	onEach(t, func(s subject) {
		const count = 300
		s.update(func(tx *Tx) {
			for range count {
				id := tx.newID()
				tx.put(kv.Requests, id, fmt.Appendf(nil, `{"id":%q,"key":"k","session_id":"s","status":"approved","reason":"why","created_at":"2026-01-01T00:00:00Z"}`, id))
			}
			tx.put(kv.Values, "footers/of someone", []byte(`["hash"]`))
			tx.put(kv.Values, kv.Migrating, []byte("{}"))
		})
		s.migrated.Store(false)
		done := make(chan error)
		for range 3 {
			go func() {
				done <- s.View(s.Context(), func(tx *Tx) error {
					session, _ := tx.Session("k", "s")
					equal(s, "each request counts once", session.Passed, count)
					_, kept := tx.get(kv.Values, "footers/of someone")
					equal(s, "a footer is kept", kept, false)
					return nil
				})
			}()
		}
		for range 3 {
			check(<-done)
		}
	})
}

func TestAStopThatHadLapsedStaysLifted(t *testing.T) {
	openReleased(t, unpack(t, "testdata/format2.db.gz"), time.Hour).view(func(tx *Tx) {
		day, found := tx.Session("agent", "day")
		equal(t, "found, and stopped", []bool{found, day.Stopped()}, []bool{true, false})
	})
}
