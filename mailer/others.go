package mailer

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mayi/mayi/mailer/internal/imap"
)

// otherFolders reads Junk and the folders of mail.folders. It has a connection of its own, so that
// nothing in them can delay the inbox. But the inbox comes first: where a server has no room for both, they share one.
type otherFolders struct {
	account *Account
	order   *arrivalOrder
	log     *slog.Logger
	// sharesUntil is the time until which no second connection is tried.
	sharesUntil atomic.Pointer[time.Time]
	// own is the connection. It may be closed from outside a reading.
	own atomic.Pointer[imap.Session]

	busy     sync.Mutex // held during a reading, which owns the rest
	names    []string
	listed   time.Time
	folders  map[string]*folderReader
	failures int
	retries  retries
	retryAt  time.Time
}

// giveWay frees the second connection, and leaves the reading to the inbox's for a while.
func (o *otherFolders) giveWay() {
	o.sharesUntil.Store(new(time.Now().Add(o.account.timing.quietPoll)))
	o.hangUp()
}

func (o *otherFolders) shares() bool {
	until := o.sharesUntil.Load()
	return until != nil && time.Now().Before(*until)
}

func (o *otherFolders) hangUp() {
	if session := o.own.Swap(nil); session != nil {
		session.Close()
	}
}

// stop waits for a reading that is under way, whose context must have ended.
func (o *otherFolders) stop() {
	o.busy.Lock()
	defer o.busy.Unlock()
	o.hangUp()
}

// readWithin reads on its own connection. It lets a slow reading carry on unwatched, and starts no other until that has ended.
func (o *otherFolders) readWithin(ctx context.Context, patience time.Duration) error {
	if o.shares() || !o.claim() {
		return nil
	}
	done := make(chan error, 1)
	go func() {
		began := time.Now()
		session, err := o.connect(ctx)
		if err == nil {
			err = o.read(ctx, session, began)
		} else {
			o.log.Debug("no second IMAP connection; sharing the inbox's", "cause", err)
			o.giveWay()
			err = errShares
		}
		o.busy.Unlock()
		done <- err
	}()
	select {
	case err := <-done:
		return err
	case <-time.After(patience):
		return nil
	}
}

// errShares means that the folders were not read, and that the inbox's connection is to do it.
var errShares = errors.New("there is no second connection")

// readOn reads on the inbox's connection, if it is to be shared, and reports whether another folder is now open there.
func (o *otherFolders) readOn(ctx context.Context, session *imap.Session) (bool, error) {
	if !o.shares() || !o.claim() {
		return false, nil
	}
	defer o.busy.Unlock()
	err := o.read(ctx, session, time.Now())
	return len(o.folders) > 0, err
}

// claim begins a reading, unless one is under way or the last has just failed.
func (o *otherFolders) claim() bool {
	if !o.busy.TryLock() {
		return false
	}
	if time.Now().Before(o.retryAt) {
		o.busy.Unlock()
		return false
	}
	return true
}

func (o *otherFolders) connect(ctx context.Context) (*imap.Session, error) {
	if session := o.own.Load(); session != nil && !session.Lost && session.Revive(ctx) == nil {
		return session, nil
	}
	o.hangUp()
	session, err := o.account.connectIMAP(ctx)
	o.own.Store(session)
	return session, err
}

// read returns only the receiver's errors. The server's are logged, and make it rest for a while.
func (o *otherFolders) read(ctx context.Context, session *imap.Session, began time.Time) error {
	err := o.readAll(ctx, session)
	if err == nil {
		o.order.noteRead(others, began)
	}
	if _, ours := errors.AsType[receiverError](err); ours || err == nil || ctx.Err() != nil {
		o.failures = 0
		return err
	}
	o.failures++
	if o.failures == 1 {
		o.log.Warn("cannot read Junk or a folder of mail.folders; a reply filed there is not seen", "error", o.account.imapError(err))
		o.retries = o.account.timing.retries
	} else {
		o.retryAt = time.Now().Add(o.retries.calm.NextBackOff())
	}
	if o.failures%refusalsPerSession == 0 {
		o.hangUp()
	}
	o.names = nil
	return nil
}

func (o *otherFolders) readAll(ctx context.Context, session *imap.Session) error {
	// Many servers make Junk only when they first need it, which may be for the very refusal that a yes waits for.
	if len(o.names) <= len(o.account.cfg.Folders) || o.order.holds() || time.Since(o.listed) >= o.account.timing.quietPoll {
		all, err := session.Folders(ctx)
		if err != nil {
			return err
		}
		o.names, o.listed = o.account.watched(all), time.Now()
	}
	var failures error
	for _, name := range o.names {
		if o.folders[name] == nil {
			o.folders[name] = &folderReader{name: name, receiver: o.order, timing: o.account.timing}
		}
		err := o.folders[name].open(ctx, session)
		if err == nil {
			err = o.folders[name].read(ctx, session)
		}
		failures = errors.Join(failures, err)
		if session.Lost {
			break
		}
	}
	return failures
}

// watched returns the names of the folders that are read besides the inbox.
func (a *Account) watched(all []imap.Folder) (names []string) {
	for _, folder := range all {
		if folder.Junk || slices.ContainsFunc(a.cfg.Folders, isNameOf(folder)) {
			names = append(names, folder.Name)
		}
	}
	return names
}

// isNameOf takes a name as a mail program shows it: in any case, and without a parent such as "INBOX.".
func isNameOf(folder imap.Folder) func(name string) bool {
	return func(name string) bool {
		return strings.EqualFold(name, folder.Name) || strings.EqualFold(name, folder.Short)
	}
}
