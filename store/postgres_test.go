//go:build integration

package store

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/mayi/mayi/store/internal/kv"
	"github.com/mayi/mayi/store/internal/postgres"
	"github.com/mayi/mayi/store/pgtest"
)

// sharedServer has defaults that mayi must not inherit.
var sharedServer = sync.OnceValues(func() (*pgtest.Server, error) {
	return pgtest.Start("fsync=off", "max_connections=300", "synchronous_commit=off", "default_transaction_isolation=serializable", "timezone=Asia/Shanghai")
})

func TestMain(m *testing.M) {
	backends["postgres"] = func(t *testing.T) kv.Backend { return must(postgres.Open(t.Context(), newDatabase(t))) }
	m.Run()
	if server, err := sharedServer(); err == nil {
		server.Close()
	}
}

func needServer(t *testing.T, start func() (*pgtest.Server, error)) *pgtest.Server {
	server, err := start()
	if errors.Is(err, pgtest.ErrNotInstalled) && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	return must(server, err)
}

func newDatabase(t *testing.T) string { return must(needServer(t, sharedServer).NewDatabase()) }

func replica(t *testing.T, url string) subject {
	s := subject{T: t, Store: must(OpenPostgres(t.Context(), url))}
	t.Cleanup(func() { check(s.Close()) })
	return s
}

func runSQL(t *testing.T, url, sql string) {
	conn := must(pgconn.Connect(t.Context(), url))
	defer conn.Close(t.Context())
	check(conn.Exec(t.Context(), sql).Close())
}

func (s subject) pendingCount() (count int, err error) {
	err = s.View(s.Context(), func(tx *Tx) error { count = tx.Totals().Pending; return nil })
	return count, err
}

// stand has a replica stand for the lead until the test ends, and yields the context of each term.
func (s subject) stand() <-chan context.Context {
	terms := make(chan context.Context, 16)
	var standing sync.WaitGroup
	s.Cleanup(standing.Wait)
	standing.Go(func() {
		for s.Context().Err() == nil {
			_ = s.Lead(s.Context(), func(term context.Context) { terms <- term; <-term.Done() })
		}
	})
	return terms
}

func TestReplicasStartTogetherAndWriteInTurn(t *testing.T) {
	t.Parallel()
	url, stores := newDatabase(t), make([]*Store, 6)
	var starting sync.WaitGroup
	for i := range stores {
		starting.Go(func() { stores[i] = replica(t, url).Store })
	}
	starting.Wait()
	contend(t, stores...)
}

func TestAnnouncementsReachOtherReplicas(t *testing.T) {
	t.Parallel()
	url := newDatabase(t)
	here, there := replica(t, url), must(postgres.Open(t.Context(), url))
	defer there.Close()
	heard := make(chan []string, 99)
	go there.Listen(t.Context(), func(topics []string) { heard <- topics })
	sameList(t, "on subscribing", await(t, "the subscription", heard), nil)
	announce := func(from kv.Backend, outcome error, topics ...string) {
		equal(t, "the error", from.Update(t.Context(), func(tx kv.Tx) error { check(tx.Announce(topics)); return outcome }), outcome)
	}
	var want, got []string
	for i := range 900 { // several payloads
		want = append(want, fmt.Sprint("odd \x00\xff topic ", i))
	}
	announce(there, nil, "its own")
	announce(here.backend, errUndo, "undone")
	announce(here.backend, nil, want...)
	for len(got) < len(want) {
		got = append(got, await(t, "topics", heard)...)
	}
	equal(t, "topics", got, want)
	announce(here.backend, nil, strings.Repeat("long", 9000))
	sameList(t, "for a topic too long", await(t, "a call for all", heard), nil)
}

func TestANewerFormatOrLostTablesStopReplicas(t *testing.T) {
	t.Parallel()
	url := newDatabase(t)
	s := replica(t, url)
	term := await(t, "the lead", s.stand())
	runSQL(t, url, "UPDATE mayi.format SET version = 4")
	_, err := OpenPostgres(t.Context(), url)
	wantError(t, err, "newer mayi, in format 4")
	wantError(t, s.Update(t.Context(), asking("a", nil)), "newer mayi")
	_, err = s.pendingCount()
	wantError(t, err, "newer mayi")
	await(t, "the end of the lead", term.Done())

	runSQL(t, url, "DROP SCHEMA mayi CASCADE")
	wantError(t, s.Update(t.Context(), asking("a", nil)), "does not exist")
}

func TestARoleNeedsOnlyItsSchema(t *testing.T) {
	t.Parallel()
	address := must(url.Parse(newDatabase(t)))
	role := "role_" + address.Path[1:]
	runSQL(t, address.String(), fmt.Sprintf("CREATE ROLE %s LOGIN PASSWORD 'p@ss/w?rd'", role))
	asRole := *address
	asRole.User = url.UserPassword(role, "p@ss/w?rd")
	_, err := OpenPostgres(t.Context(), asRole.String())
	wantError(t, err, "permission denied")
	runSQL(t, address.String(), "CREATE SCHEMA mayi AUTHORIZATION "+role)
	check(replica(t, asRole.String()).Update(t.Context(), asking("a", nil)))
}

func TestARefusalIsClearAndHoldsNoPassword(t *testing.T) {
	t.Parallel()
	good := must(url.Parse(newDatabase(t)))
	for rest, want := range map[string]string{
		"mayi:hunter2@HOST/postgres":                             "password authentication failed",
		"mayi:a?hunter2@HOST/postgres":                           "password authentication failed",
		"HOST/postgres?user=mayi&password=hunter2":               "password authentication failed",
		good.User.String() + "@HOST/absent":                      "does not exist",
		"mayi:hunter2@HOST/postgres?sslmode=require":             "TLS",
		"mayi:hunter2@HOST/postgres?sslmode=maybe":               "not valid",
		"mayi:hunter2%@HOST/postgres":                            "not valid",
		"mayi:hunter2@HOST/postgres?sslrootcert=/absent/ca.cert": "/absent/ca.cert",
	} {
		_, err := OpenPostgres(t.Context(), "postgres://"+strings.Replace(rest, "HOST", good.Host, 1))
		if wantError(t, err, want); strings.Contains(fmt.Sprintf("%+v", err), "hunter2") {
			t.Errorf("the password is in: %v", err)
		}
	}
}

func TestAFailedImportLeavesNothing(t *testing.T) {
	t.Parallel()
	to := replica(t, newDatabase(t))
	newSubject(t, backends["bbolt"](t)).importPartly(to.backend)
	equal(t, "tables in use", len(rows(t, to.Store)), 0)
}

func TestCopyRefusesAStoreInUse(t *testing.T) {
	t.Parallel()
	url := newDatabase(t)
	await(t, "the lead", replica(t, url).stand())
	_, err := Copy(t.Context(), replica(t, url).Store, newSubject(t, backends["bbolt"](t)).Store)
	wantError(t, err, "the source is in use")
}

func TestACrashLosesNoCommitAndAllRecovers(t *testing.T) {
	t.Parallel()
	// Left to these defaults, the server would keep the last commits in memory.
	server := needServer(t, func() (*pgtest.Server, error) {
		return pgtest.Start("fsync=off", "synchronous_commit=off", "wal_writer_delay=10s")
	})
	t.Cleanup(server.Close)
	url, freshURL := must(server.NewDatabase()), must(server.NewDatabase())
	s, idle := replica(t, url), replica(t, url)
	terms := s.stand()
	term := await(t, "the lead", terms)
	for i := range 5 {
		check(s.Update(t.Context(), asking(fmt.Sprint(i), nil)))
	}
	must(idle.pendingCount())
	server.Crash()
	await(t, "the end of the lead", term.Done())
	late := replica(t, freshURL)
	for _, away := range []subject{s, late} {
		_, err := away.pendingCount()
		wantError(t, err, "failed to connect")
		wantError(t, away.Update(t.Context(), asking("away", nil)), "failed to connect")
	}
	check(server.Resume())
	equal(t, "requests, by a connection from before", must(idle.pendingCount()), 5)
	check(idle.Update(t.Context(), asking("back", nil)))
	check(late.Update(t.Context(), asking("back", nil)))
	await(t, "the lead again", terms)
}

func TestAFrozenServerGivesErrorsUntilItThaws(t *testing.T) {
	t.Parallel()
	link := newLink(t, newDatabase(t))
	s := replica(t, link.url)
	link.freeze()
	var callers sync.WaitGroup
	var late subject
	callers.Go(func() { late = replica(t, link.url) })
	for i := range 3 * maxGroup {
		callers.Go(func() {
			call := s.Update
			if i%20 == 0 {
				call = s.View
			}
			if call(t.Context(), func(*Tx) error { return nil }) == nil {
				t.Error("a frozen server answered")
			}
		})
	}
	callers.Wait()
	link.thaw()
	for s.Update(t.Context(), asking("thawed", nil)) != nil {
		time.Sleep(50 * time.Millisecond)
	}
	equal(t, "requests", must(late.pendingCount()), 1)
}

func TestALeaderThatIsCutOffStopsBeforeAnotherLeads(t *testing.T) {
	t.Parallel()
	url := newDatabase(t)
	link := newLink(t, url)
	first := await(t, "the lead", replica(t, link.url).stand())
	others := replica(t, url).stand()
	select {
	case <-others:
		t.Fatal("two lead")
	case <-first.Done():
		t.Fatal(context.Cause(first))
	case <-time.After(1500 * time.Millisecond): // a heartbeat, and several tries by the other
	}
	link.freeze()
	defer link.thaw()
	cut := time.Now()
	await(t, "another to lead", others)
	if t.Log("another led after", time.Since(cut)); first.Err() == nil {
		t.Error("the first still leads")
	}
}

func TestAWriterThatIsCutOffLosesTheLock(t *testing.T) {
	t.Parallel()
	// The second is cut off between two statements of one exchange, where the server runs no timer.
	for name, statements := range map[string]int32{"idle": 0, "in mid-exchange": 1} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := newDatabase(t)
			link := newLink(t, url)
			cut, other := replica(t, link.url), replica(t, url)
			check(cut.Update(t.Context(), asking("prepares the statements", nil)))
			holding, result := make(chan struct{}), make(chan error)
			go func() {
				result <- cut.Update(t.Context(), func(tx *Tx) error {
					link.freezeAfter(statements)
					close(holding)
					return asking("cut off", nil)(tx)
				})
			}()
			await(t, "the lock", holding)
			check(other.Update(t.Context(), asking("other", nil)))
			link.thaw()
			wantError(t, await(t, "the first writer", result), "not confirmed")
			equal(t, "requests", must(other.pendingCount()), 2)
		})
	}
}

func TestACommitWithoutAnAnswerIsAnError(t *testing.T) {
	t.Parallel()
	url := newDatabase(t)
	link := newLink(t, url)
	s := replica(t, link.url)
	check(s.Update(t.Context(), asking("prepares the statements", nil)))
	link.dropCommitAnswer.Store(true)
	wantError(t, s.Update(t.Context(), asking("unconfirmed", nil)), "not confirmed")
	equal(t, "requests, the unconfirmed one only once", must(s.pendingCount()), 2)
}

func TestCommitsAndListsCostFewRoundTrips(t *testing.T) {
	t.Parallel()
	link := newLink(t, newDatabase(t))
	s := &Store{backend: must(postgres.Open(t.Context(), link.url))} // no listener shares the link
	defer s.backend.Close()
	s.migrated.Store(true)
	together(s, asking("prepares the statements", nil))
	before := link.exchanges.Load()
	equal(t, "answers", together(s, asking("a", nil), asking("b", nil), asking("c", nil)), make([]error, 3))
	equal(t, "round trips", link.exchanges.Load()-before, 2)

	together(s, func(tx *Tx) error {
		for i := range 300 {
			check(asking(fmt.Sprint(i), nil)(tx))
		}
		return nil
	})
	before = link.exchanges.Load()
	subject{T: t, Store: s}.view(func(tx *Tx) { equal(t, "listed", len(slices.Collect(tx.Requests(Filter{Status: Pending}))), 304) })
	if trips := link.exchanges.Load() - before; trips > 40 {
		t.Errorf("the list took %d round trips", trips)
	}
}

func TestAuditorsViewsShowTheRecordsAndNoToken(t *testing.T) {
	url := newDatabase(t)
	s := replica(t, url)
	long := "echo \x00 \\u0000 " + strings.Repeat("x", 2*largeBody)
	for _, command := range []string{"git push", long} {
		check(s.Update(t.Context(), func(tx *Tx) error {
			r := pending(tx, "key", command[:3])
			r.Rule = Prose("no-push (git push)")
			r.Command, r.Effects, r.Detail = command, []string{"publish"}, []byte(`"\ud800"`)
			tx.SaveRequest(&r)
			tx.Audit(Entry{Event: EventAsked, Detail: command, Effects: []string{"publish"}})
			return nil
		}))
	}
	conn := must(pgconn.Connect(t.Context(), url))
	defer conn.Close(t.Context())
	results := must(conn.Exec(t.Context(), `SELECT command, effects, rule FROM mayi.request_history ORDER BY id; SELECT count(*) FROM mayi.audit_entries WHERE hash <> '';
		SELECT string_agg(r::text, '') FROM mayi.request_history r`).ReadAll())
	equal(t, "the small one", fmt.Sprintf("%s", results[0].Rows[0]), "[git push {publish} no-push (git push)]")
	equal(t, "the large one", string(results[0].Rows[1][0]) == strings.Replace(long, "\x00", "\ufffd", 1), true)
	equal(t, "the entries", string(results[1].Rows[0][0]), fmt.Sprint(must(s.VerifyAudit(t.Context())).Entries))
	s.view(func(tx *Tx) {
		for r := range tx.Requests(Filter{}) {
			equal(t, "a token is shown", strings.Contains(string(results[2].Rows[0][0]), r.Voters[0].Token), false)
		}
	})
}

func TestALoadedDumpIsABackup(t *testing.T) {
	t.Parallel()
	isBackup := func(url string) (is bool) {
		replica(t, url).view(func(tx *Tx) { is = tx.IsBackup() })
		return is
	}
	original, loaded := newDatabase(t), newDatabase(t)
	check(replica(t, original).Update(t.Context(), asking("a", nil)))
	runSQL(t, original, "VACUUM (FULL, FREEZE)")
	equal(t, "the original, opened again", isBackup(original), false)

	check(exec.Command("sh", "-ec", `pg_dump "$0" | psql -q -v ON_ERROR_STOP=1 "$1"`, original, loaded).Run())
	equal(t, "the dump", []bool{isBackup(loaded), isBackup(loaded)}, []bool{true, true})
	replica(t, loaded).update((*Tx).MarkRestored)
	equal(t, "the dump, once restored", isBackup(loaded), false)
}
