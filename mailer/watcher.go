package mailer

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/mayi/mayi/mailer/internal/cause"
	"github.com/mayi/mayi/mailer/internal/imap"
)

// refusalsPerSession is how many readings in a row may fail before a live connection is replaced.
// A session can outlive its token or its back end, and then refuses everything.
const refusalsPerSession = 3

// Watcher passes new mail in the inbox, in Junk and in mail.folders to a Receiver. It never changes the mailbox.
type Watcher struct {
	account  *Account
	timing   timing
	receiver *arrivalOrder
	others   *otherFolders
	log      *slog.Logger

	check     chan struct{}
	inboxRead chan struct{}

	failures   int     // of the inbox, in a row
	retries    retries // after those failures
	idleFaults int     // connections in a row that died of the IDLE command

	reporting    sync.Mutex
	inboxFailing bool
}

// NewWatcher dials nothing until Run. Failures to read the inbox go to the receiver; the log gets the rest.
func (a *Account) NewWatcher(r Receiver, log *slog.Logger) *Watcher {
	return &Watcher{
		account: a, timing: a.timing, retries: a.timing.retries, receiver: &arrivalOrder{Receiver: r}, log: log,
		check: make(chan struct{}, 1), inboxRead: make(chan struct{}, 1),
	}
}

// Check asks for a reading now, and never blocks. It cuts short any pause but that after a refused login.
func (w *Watcher) Check() { nudge(w.check) }

// Run watches until ctx ends, and calls the receiver no more once it has returned. It may then be
// run again, and starts from the receiver's cursors.
func (w *Watcher) Run(ctx context.Context) {
	w.receiver = &arrivalOrder{Receiver: w.receiver.Receiver, patience: w.timing.holdYes, cursors: map[string]Cursor{}}
	w.others = &otherFolders{account: w.account, order: w.receiver, log: w.log, folders: map[string]*folderReader{}}
	defer w.others.stop()
	var finishing sync.WaitGroup
	defer finishing.Wait()
	finishing.Go(func() { w.finishRounds(ctx) })

	inbox := &folderReader{name: imap.Inbox, receiver: w.receiver, timing: w.timing}
	var drops *retries // after working connections that are lost in quick succession; the first costs no pause
	for ctx.Err() == nil {
		began := time.Now()
		worked, err := w.follow(ctx, inbox)
		if !worked {
			w.noteInbox(ctx, err)
			w.backOff(ctx, &w.retries, err)
			continue
		}
		w.log.Debug("reconnecting to the inbox", "cause", err)
		if drops == nil || time.Since(began) >= w.timing.quietPoll {
			drops = new(w.timing.retries)
		} else {
			w.backOff(ctx, drops, err)
		}
	}
}

// follow reads the inbox for the life of one connection, and says whether that was working until it was lost.
func (w *Watcher) follow(ctx context.Context, inbox *folderReader) (worked bool, err error) {
	s, err := w.account.connectIMAP(ctx)
	if err != nil && w.others.own.Load() != nil { // that one may have taken the last place
		w.others.giveWay()
		s, err = w.account.connectIMAP(ctx)
	}
	if err != nil {
		return false, err
	}
	defer s.Close()
	if w.idleFaults >= severalTries {
		w.log.Warn("the IMAP server fails at IDLE; polling instead")
		s.CanIdle, w.idleFaults = false, 0
	}
	var opened time.Time
	for announced := false; ; {
		if !announced {
			opened = time.Now()
			drain(w.check)
		}
		err = w.readInbox(ctx, s, inbox, !announced)
		if err == nil {
			err = w.lend(ctx, s, inbox)
		}
		if s.Lost {
			return worked, err
		}
		w.noteInbox(ctx, err)
		if _, ours := errors.AsType[receiverError](err); err != nil && !ours && w.failures%refusalsPerSession == 0 {
			return true, err
		}
		worked = err == nil
		announced, err = w.await(ctx, s, opened)
		if err != nil {
			return true, err
		}
	}
}

func (w *Watcher) readInbox(ctx context.Context, s *imap.Session, inbox *folderReader, reopen bool) error {
	began := time.Now()
	if reopen {
		if err := inbox.open(ctx, s); err != nil {
			return err
		}
	}
	drain(s.Arrived)
	err := inbox.read(ctx, s)
	if err == nil {
		w.receiver.noteRead(inboxReader, began)
	}
	return err
}

// lend has the other folders read on the inbox's connection, if they have none of their own.
func (w *Watcher) lend(ctx context.Context, s *imap.Session, inbox *folderReader) error {
	left, err := w.others.readOn(ctx, s)
	if left && !s.Lost {
		return cmp.Or(w.readInbox(ctx, s, inbox, true), err)
	}
	return err
}

// await rests until the next reading is due, and says whether the server announced mail in an inbox known to be open.
func (w *Watcher) await(ctx context.Context, s *imap.Session, opened time.Time) (announced bool, err error) {
	arrived, due := s.Arrived, time.Until(opened.Add(w.interval()))
	if w.failures > 0 {
		arrived, due = nil, w.nextPause(&w.retries)
	} else if err := w.idle(ctx, s); err != nil {
		return false, err
	}
	timer := time.NewTimer(due)
	defer timer.Stop()
	for check := w.check; ; {
		select {
		case <-arrived:
			return true, s.Revive(ctx)
		case <-timer.C:
			return false, s.Revive(ctx)
		case <-check:
			check = nil
			timer.Reset(time.Until(opened.Add(w.timing.checkGap)))
		case <-s.HungUp():
			return false, s.HangUpCause()
		case <-ctx.Done():
			return false, ctx.Err()
		}
	}
}

func (w *Watcher) idle(ctx context.Context, s *imap.Session) error {
	err := s.Idle(ctx)
	w.idleFaults++
	if err == nil {
		w.idleFaults = 0
	}
	return err
}

func (w *Watcher) interval() time.Duration {
	if poll := w.account.cfg.Poll; poll > 0 && w.receiver.Expecting() {
		return min(poll, w.timing.quietPoll)
	}
	return w.timing.quietPoll
}

func (w *Watcher) nextPause(r *retries) time.Duration {
	if w.receiver.Expecting() {
		return r.urgent.NextBackOff()
	}
	return r.calm.NextBackOff()
}

// backOff pauses before a new connection.
func (w *Watcher) backOff(ctx context.Context, r *retries, cause error) {
	if errors.Is(cause, ErrLoginRefused) {
		ctx, cancel := context.WithTimeout(ctx, r.login.NextBackOff())
		defer cancel()
		if w.account.tokens != nil {
			w.account.tokens.AwaitSignIn(ctx, w.timing.signInPoll)
		} else {
			<-ctx.Done()
		}
		return
	}
	// However often Check is called, the server is not dialled in a tight loop.
	pause(ctx, w.timing.checkGap, nil)
	pause(ctx, w.nextPause(r)-w.timing.checkGap, w.check)
}

// noteInbox reports a failure at once. A success is reported by finishRounds.
func (w *Watcher) noteInbox(ctx context.Context, err error) {
	w.reporting.Lock()
	defer w.reporting.Unlock()
	w.inboxFailing = err != nil
	if !w.inboxFailing {
		w.failures, w.retries = 0, w.timing.retries
		nudge(w.inboxRead)
		return
	}
	w.failures++
	if _, ours := errors.AsType[receiverError](err); !ours {
		err = w.account.imapError(err)
	}
	w.report(ctx, err)
}

func (w *Watcher) report(ctx context.Context, err error) {
	if err != nil && CauseOf(err).Code == "" {
		err = cause.Errorf("inbox.local", err.Error(), "%w", err)
	}
	if ctx.Err() == nil {
		w.receiver.Report(err)
	}
}

// finishRounds follows each reading of the inbox with one of the other folders, delivers what was held for that, and reports.
func (w *Watcher) finishRounds(ctx context.Context) {
	var again <-chan time.Time
	for wait, waits := time.Duration(0), w.timing.retries.urgent; ; {
		var err error
		select {
		case <-w.inboxRead:
			err = w.others.readWithin(ctx, w.timing.junkWait)
		case <-again:
			w.Check()
			if !w.receiver.holds() {
				continue
			}
		case <-ctx.Done():
			return
		}
		if errors.Is(err, errShares) {
			again = time.After(0)
			continue
		}
		err = cmp.Or(err, w.receiver.release(ctx))
		holds := w.receiver.holds()
		if holds {
			again, wait = time.After(wait), waits.NextBackOff()
		} else {
			again, wait, waits = nil, 0, w.timing.retries.urgent
		}
		w.reporting.Lock()
		if !w.inboxFailing && (err != nil || !holds) {
			w.report(ctx, err)
		}
		w.reporting.Unlock()
	}
}

// nudge fills a channel of size one, and never blocks.
func nudge(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}

func drain(signal <-chan struct{}) {
	select {
	case <-signal:
	default:
	}
}

// pause waits for the time, the end of ctx or the signal, which may be nil.
func pause(ctx context.Context, d time.Duration, signal <-chan struct{}) {
	select {
	case <-time.After(d):
	case <-signal:
	case <-ctx.Done():
	}
}
