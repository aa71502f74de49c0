// Package store keeps mayi's records: requests, grants, outgoing mail, mailbox
// cursors and the audit log. It keeps their indexes true, and knows nothing of
// what a change means.
package store

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mayi/mayi/store/internal/bolt"
	"github.com/mayi/mayi/store/internal/kv"
	"github.com/mayi/mayi/store/internal/postgres"
)

// FileName is the name of the bbolt file in the data folder.
const FileName = "mayi.db"

// LastCommitName is that of a note beside it, by which an older file that is put in its place is known for a backup.
const LastCommitName = FileName + bolt.LastCommitSuffix

var errClosed = errors.New("the store is closed")

// Store is safe for concurrent use.
type Store struct {
	backend  kv.Backend
	watchers watchers
	changes  chan *queuedUpdate
	closed   context.Context
	close    context.CancelFunc
	running  sync.WaitGroup
	migrated atomic.Bool
}

// OpenFile opens the bbolt store in dir, creating or migrating it if need be. Transactions take their time from now.
func OpenFile(dir string, now func() time.Time) (*Store, error) {
	backend, err := bolt.Open(filepath.Join(dir, FileName), now)
	if err != nil {
		return nil, err
	}
	return openMigrated(context.Background(), backend)
}

// CheckFile reads all of the bbolt store in dir, which no daemon may have open. It changes no record.
func CheckFile(dir string) error { return bolt.Check(filepath.Join(dir, FileName)) }

// OpenPostgres opens the store that replicas share, laying it out or migrating it if need be. It
// fails if the server refuses, but not if it is merely away: calls then fail until it is back.
// No error holds the URL's password.
func OpenPostgres(ctx context.Context, url string) (*Store, error) {
	backend, err := postgres.Open(ctx, url)
	if err != nil {
		return nil, err
	}
	if !backend.Reached() {
		return open(backend), nil
	}
	return openMigrated(ctx, backend)
}

// CheckPostgres finds out whether the server can be reached, and can hold a store. It lays nothing out.
func CheckPostgres(ctx context.Context, url string) error { return postgres.Check(ctx, url) }

func openMigrated(ctx context.Context, backend kv.Backend) (*Store, error) {
	s := open(backend)
	if err := s.migrate(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func open(backend kv.Backend) *Store {
	s := &Store{backend: backend, changes: make(chan *queuedUpdate)}
	s.closed, s.close = context.WithCancel(context.Background())
	s.running.Go(s.write)
	s.running.Go(func() { backend.Listen(s.closed, s.watchers.wake) })
	return s
}

// Close finishes the commit under way and releases the back end.
func (s *Store) Close() error {
	s.close()
	s.running.Wait()
	return s.backend.Close()
}

// View runs read on one snapshot. Keep it short, and do not call Update from it.
func (s *Store) View(ctx context.Context, read func(*Tx) error) error {
	if err := s.migrate(ctx); err != nil {
		return err
	}
	return s.backend.View(ctx, func(raw kv.Tx) error {
		return (&Tx{raw: raw, head: new(headCache)}).run(read)
	})
}

// Shared reports whether other daemons may use the same store.
func (s *Store) Shared() bool { return s.backend.Shared() }

// Lead waits until this daemon alone leads, then calls work with a context that
// ends when the lead is lost. It returns when work does, or when it cannot wait on.
func (s *Store) Lead(ctx context.Context, work func(context.Context)) error {
	return s.backend.Lead(ctx, work)
}

// Backup writes a consistent copy that OpenFile opens under the name FileName. In the copy, [Tx.IsBackup] is true.
func (s *Store) Backup(ctx context.Context, w io.Writer) error { return s.backend.Backup(ctx, w) }
