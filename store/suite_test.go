package store

import (
	"bytes"
	"context"
	"fmt"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mayi/mayi/store/internal/bolt"
	"github.com/mayi/mayi/store/internal/kv"
)

// backends is what the suite runs against. The build tag "integration" adds PostgreSQL.
var backends = map[string]func(*testing.T) kv.Backend{
	"bbolt": func(t *testing.T) kv.Backend { return must(bolt.Open(t.TempDir()+"/"+FileName, time.Now)) },
}

var epoch = time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)

// subject is a store under test, on a clock that moves only when told to.
type subject struct {
	*testing.T
	*Store
	elapsed *atomic.Int64
}

func newSubject(t *testing.T, backend kv.Backend) subject {
	s := subject{T: t, elapsed: new(atomic.Int64)}
	s.Store = open(clocked{backend, s.now})
	t.Cleanup(func() { check(s.Close()) })
	return s
}

func onEach(t *testing.T, test func(subject)) {
	t.Parallel()
	for name, backend := range backends {
		t.Run(name, func(t *testing.T) { test(newSubject(t, backend(t))) })
	}
}

func (s subject) now() time.Time        { return epoch.Add(time.Duration(s.elapsed.Load())) }
func (s subject) pass(by time.Duration) { s.elapsed.Add(int64(by)) }

func (s subject) tryUpdate(apply func(*Tx)) error {
	return s.Update(s.Context(), func(tx *Tx) error { apply(tx); return nil })
}

// update runs apply in the writer's goroutine, where a test may call Error but not Fatal.
func (s subject) update(apply func(*Tx)) {
	s.Helper()
	if err := s.tryUpdate(apply); err != nil {
		s.Fatal(err)
	}
}

func (s subject) view(read func(*Tx)) {
	s.Helper()
	if err := s.View(s.Context(), func(tx *Tx) error { read(tx); return nil }); err != nil {
		s.Fatal(err)
	}
}

func (s subject) export() []byte {
	var lines bytes.Buffer
	check(s.ExportAudit(s.Context(), &lines))
	return lines.Bytes()
}

// rows returns all that a store holds.
func rows(t *testing.T, s *Store) map[kv.Table]map[string]string {
	all := map[kv.Table]map[string]string{}
	check(s.backend.View(t.Context(), func(tx kv.Tx) error {
		for _, table := range kv.Tables() {
			for _, pair := range must(tx.Scan(table, kv.Span{Limit: everything})) {
				if all[table] == nil {
					all[table] = map[string]string{}
				}
				all[table][pair.Key] = string(pair.Value)
			}
		}
		return nil
	}))
	return all
}

// fill writes into every table.
func (s subject) fill(requests int) {
	s.update(func(tx *Tx) {
		for i := range requests {
			r := pending(tx, "laptop", fmt.Sprint(i))
			if i%3 == 0 {
				r.Content = string(bytes.Repeat([]byte("line\n"), i%7*300))
				r.Status, r.DecidedAt = Approved, tx.Now()
			}
			if i == 1 {
				r.Content = string(bytes.Repeat([]byte("line\n"), largeBody))
				tx.SaveSession(Session{}, Session{Key: r.Key, ID: "s", SeenAt: tx.Now()})
			}
			tx.SaveRequest(&r)
			tx.Audit(Entry{Event: EventAsked, RequestID: r.ID, Detail: r.Summary})
			tx.MarkReply(r.ID, "fingerprint")
			if i%20 == 0 {
				tx.QueueMail(Mail{Kind: MailRequest, RequestID: r.ID, Key: r.Key})
				tx.SaveGrant(&Grant{Scope: Scope{Key: r.Key, SessionID: "s", Tool: "Bash"}, ExpiresAt: r.ExpiresAt})
			}
		}
		tx.SaveLogin("secret", Login{ExpiresAt: tx.Now().Add(time.Hour)})
		tx.SaveCursor("box", "INBOX", Cursor{1, 2})
		tx.SaveRunner(Runner{}, Runner{Key: "laptop", ID: "r", SeenAt: tx.Now()})
		tx.AddOrder(Order{Key: "laptop", Runner: "r"})
	})
}

func pending(tx *Tx, key, name string) Request {
	return Request{
		Key: key, RelayKey: name, Action: Action{Summary: name}, Outcome: Outcome{Status: Pending},
		Voting:    Voting{Voters: []Voter{{Address: "alice@example.com", Token: fmt.Sprintf("%x", term(key+name))}}},
		CreatedAt: tx.Now(), ExpiresAt: tx.Now().Add(time.Hour),
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %.600s\nwant %.600s", what, fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", want))
	}
}

func sameList[T any](t testing.TB, what string, got, want []T) {
	t.Helper()
	if len(got)+len(want) > 0 {
		equal(t, what, got, want)
	}
}

func wantError(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

type clocked struct {
	kv.Backend
	now func() time.Time
}

type clockedTx struct {
	kv.Tx
	now func() time.Time
}

func (c clockedTx) Now() time.Time { return c.now() }

func (c clocked) View(ctx context.Context, read func(kv.Tx) error) error {
	return c.Backend.View(ctx, func(tx kv.Tx) error { return read(clockedTx{tx, c.now}) })
}

func (c clocked) Update(ctx context.Context, write func(kv.Tx) error) error {
	return c.Backend.Update(ctx, func(tx kv.Tx) error { return write(clockedTx{tx, c.now}) })
}
