package store

import (
	"bytes"
	"context"
	"errors"
	"os"
	"testing"
	"time"

	"github.com/mayi/mayi/store/internal/bolt"
	"github.com/mayi/mayi/store/internal/kv"
)

func TestCopyBetweenAnyTwo(t *testing.T) {
	onEach(t, func(from subject) {
		from.fill(256) // ends on a page's edge
		all := rows(from.T, from.Store)
		equal(from, "tables in use", len(all), len(kv.Tables()))
		for _, backend := range backends {
			to := newSubject(from.T, backend(from.T))
			_, err := Copy(from.Context(), to.Store, from.Store)
			wantError(from, err, "the source is empty")
			copied := must(Copy(from.Context(), from.Store, to.Store))
			equal(from, "the report", []int{copied.Requests, copied.Grants, copied.Audit.Entries}, []int{256, 13, 256})
			equal(from, "the copy", rows(from.T, to.Store), all)
			check(to.Update(to.Context(), asking("next", nil)))
			equal(from, "the chain goes on", must(to.VerifyAudit(to.Context())).Entries, 257)
			_, err = Copy(from.Context(), to.Store, from.Store)
			wantError(from, err, "the target is not empty")
			from.view(func(tx *Tx) { equal(from, "the source is a backup", tx.IsBackup(), true) })
			from.update(func(tx *Tx) { tx.delete(kv.Values, kv.IsBackup) })
		}
		equal(from, "the source", rows(from.T, from.Store), all)
	})
}

// careless spoils what it imports.
type careless struct {
	kv.Backend
	spoil func(kv.Tx) error
}

func (c careless) Import(ctx context.Context, from kv.Tx) error {
	return errors.Join(c.Backend.Import(ctx, from), c.Update(ctx, c.spoil))
}

func TestCopyVerifies(t *testing.T) {
	onEach(t, func(from subject) {
		from.fill(128)
		for _, spoil := range []func(kv.Tx) error{
			func(tx kv.Tx) error { return tx.Delete(kv.Audit, number(7)) },
			func(tx kv.Tx) error { return tx.Put(kv.Audit, number(7), []byte("{}")) },
			func(tx kv.Tx) error { return tx.Put(kv.Requests, "zzz", nil) },
		} {
			_, err := Copy(from.Context(), from.Store, newSubject(from.T, careless{backends["bbolt"](from.T), spoil}).Store)
			wantError(from, err, "differs from the source")
		}
		from.update(func(tx *Tx) { tx.delete(kv.Audit, number(7)) })
		_, err := Copy(from.Context(), from.Store, newSubject(from.T, backends["bbolt"](from.T)).Store)
		wantBroken(from, "a broken source", err, 7)
	})
}

// failingSource breaks off at the last table.
type failingSource struct{ kv.Tx }

func (f failingSource) Scan(table kv.Table, span kv.Span) ([]kv.Pair, error) {
	if table == kv.Logins {
		return nil, errUndo
	}
	return f.Tx.Scan(table, span)
}

func (s subject) importPartly(to kv.Backend) {
	s.fill(10)
	equal(s, "the import", s.backend.View(s.Context(), func(tx kv.Tx) error { return to.Import(s.Context(), failingSource{tx}) }), errUndo)
}

func TestAnUnfinishedCopyIsRefused(t *testing.T) {
	dir := t.TempDir()
	file := must(bolt.Open(dir+"/"+FileName, time.Now))
	newSubject(t, backends["bbolt"](t)).importPartly(file)
	check(file.Close())
	_, err := OpenFile(dir, time.Now)
	wantError(t, err, "a copy that was not finished")
}

func TestABackupRestoresAsOfItsStart(t *testing.T) {
	onEach(t, func(s subject) {
		s.fill(100)
		want := rows(s.T, s.Store)
		if s.Shared() {
			check(s.SaveToken(s.Context(), []byte("which no backup may hold")))
		}
		var backup bytes.Buffer
		check(s.Backup(s.Context(), writerFunc(func(p []byte) {
			backup.Write(p)
			s.update(func(tx *Tx) { tx.Audit(Entry{}) })
		})))
		restored := must(openBytes(s.TempDir(), backup.Bytes()))
		defer restored.Close()
		want[kv.Values][kv.IsBackup] = ""
		equal(s, "the rows", rows(s.T, restored), want)
		s.view(func(tx *Tx) { equal(s, "the original is a backup", tx.IsBackup(), false) })
		check(restored.Update(s.Context(), asking("next", nil)))
		equal(s, "entries", must(restored.VerifyAudit(s.Context())).Entries, 101)
	})
}

func TestAnOlderFileThatIsPutBackIsABackup(t *testing.T) {
	dir := t.TempDir()
	run := func(name string) (wasBackup bool) {
		s := must(OpenFile(dir, time.Now))
		defer s.Close()
		check(s.Update(t.Context(), func(tx *Tx) error {
			wasBackup = tx.IsBackup()
			tx.MarkRestored()
			return asking(name, nil)(tx)
		}))
		return wasBackup
	}
	run("first")
	old := must(os.ReadFile(dir + "/" + FileName))
	equal(t, "at a restart", run("second"), false)
	check(os.WriteFile(dir+"/"+FileName, old, 0o600))
	equal(t, "put back, and at the restart after", []bool{run("third"), run("fourth")}, []bool{true, false})
	check(os.Remove(dir + "/" + FileName))
	equal(t, "a new file", run("fifth"), false)
}
