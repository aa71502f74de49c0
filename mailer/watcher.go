package mailer

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/mayi/mayi/mailer/internal/cause"
	"github.com/mayi/mayi/mailer/internal/link"
)

const inboxName = "INBOX"

// refusalsPerSession is how many looks in a row may fail before a live connection is replaced.
// A session can outlive its token or its back end, and then refuses everything.
const refusalsPerSession = 3

// Watcher passes new mail in the inbox and in Junk to a Receiver. It never changes the mailbox.
type Watcher struct {
	account  *Account
	timing   timing
	receiver Receiver
	log      *slog.Logger

	check     chan struct{}
	inboxRead chan struct{}

	failures   int // of the inbox, in a row
	idleFaults int // connections in a row that died of the IDLE command

	reporting    sync.Mutex
	inboxFailing bool
}

// NewWatcher dials nothing until Run. Failures to read the inbox go to the receiver; the log gets the rest.
func (a *Account) NewWatcher(r Receiver, log *slog.Logger) *Watcher {
	return &Watcher{
		account: a, timing: a.timing, receiver: &serialReceiver{inner: r}, log: log,
		check: make(chan struct{}, 1), inboxRead: make(chan struct{}, 1),
	}
}

// Check asks for a look now, and never blocks. It cuts short any pause but that after a refused login.
func (w *Watcher) Check() { nudge(w.check) }

// Run watches until ctx ends, and calls the receiver no more once it has returned. It may then be
// run again, and starts from the receiver's cursors.
func (w *Watcher) Run(ctx context.Context) {
	var junk sync.WaitGroup
	defer junk.Wait()
	junk.Go(func() { w.finishLooks(ctx) })

	inbox := &folderReader{name: inboxName, receiver: w.receiver}
	drops := 0 // of working connections, in quick succession
	for ctx.Err() == nil {
		began := time.Now()
		worked, err := w.follow(ctx, inbox)
		if !worked {
			w.noteInbox(ctx, err)
			w.backOff(ctx, w.failures, err)
			continue
		}
		if time.Since(began) >= w.timing.quietPoll {
			drops = 0
		}
		w.log.Debug("reconnecting to the inbox", "cause", err)
		w.backOff(ctx, drops, err)
		drops++
	}
}

// follow reads the inbox for the life of one connection, and says whether that was working until it was lost.
func (w *Watcher) follow(ctx context.Context, inbox *folderReader) (worked bool, err error) {
	s, err := w.account.connectIMAP(ctx)
	if err != nil {
		return false, err
	}
	defer s.close()
	if w.idleFaults >= severalTries {
		w.log.Warn("the IMAP server fails at IDLE; polling instead")
		s.canIdle, w.idleFaults = false, 0
	}
	var opened time.Time
	for announced := false; ; {
		if !announced {
			opened = time.Now()
			drain(w.check)
			err = inbox.open(ctx, s)
		}
		if err == nil {
			drain(s.arrived)
			err = inbox.read(ctx, s)
		}
		if s.lost {
			return worked, err
		}
		w.noteInbox(ctx, err)
		if _, ours := errors.AsType[receiverError](err); err != nil && !ours && w.failures%refusalsPerSession == 0 {
			return true, err
		}
		worked = err == nil
		if announced, err = w.await(ctx, s, opened); err != nil {
			return true, err
		}
	}
}

// await rests until the next look is due, and says whether the server announced mail in an inbox known to be open.
func (w *Watcher) await(ctx context.Context, s *imapSession, opened time.Time) (announced bool, err error) {
	arrived, due := s.arrived, time.Until(opened.Add(w.interval()))
	if w.failures > 0 {
		arrived, due = nil, w.retry().after(w.failures)
	} else if err := w.idle(ctx, s); err != nil {
		return false, err
	}
	timer := time.NewTimer(due)
	defer timer.Stop()
	for check := w.check; ; {
		select {
		case <-arrived:
			return true, s.revive(ctx)
		case <-timer.C:
			return false, s.revive(ctx)
		case <-check:
			check = nil
			timer.Reset(time.Until(opened.Add(w.timing.checkGap)))
		case <-s.client.Closed():
			return false, s.link.Explain(link.ErrHungUp)
		case <-ctx.Done():
			return false, ctx.Err()
		}
	}
}

func (w *Watcher) idle(ctx context.Context, s *imapSession) error {
	err := s.idle(ctx)
	if w.idleFaults++; err == nil {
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

func (w *Watcher) retry() backoff {
	if w.receiver.Expecting() {
		return w.timing.urgentRetry
	}
	return w.timing.retry
}

// backOff pauses before a new connection.
func (w *Watcher) backOff(ctx context.Context, failures int, cause error) {
	if errors.Is(cause, ErrLoginRefused) {
		ctx, cancel := context.WithTimeout(ctx, w.timing.loginRetry.after(failures))
		defer cancel()
		if w.account.tokens != nil {
			w.account.tokens.awaitSignIn(ctx, w.timing.signInPoll)
		} else {
			<-ctx.Done()
		}
		return
	}
	// However often Check is called, the server is not dialled in a tight loop.
	if failures > 0 && pause(ctx, w.timing.checkGap, nil) {
		pause(ctx, w.retry().after(failures)-w.timing.checkGap, w.check)
	}
}

// noteInbox reports a failure at once. A success is reported by finishLooks.
func (w *Watcher) noteInbox(ctx context.Context, err error) {
	w.reporting.Lock()
	defer w.reporting.Unlock()
	if w.inboxFailing = err != nil; !w.inboxFailing {
		w.failures = 0
		nudge(w.inboxRead)
		return
	}
	w.failures++
	if _, ours := errors.AsType[receiverError](err); !ours {
		err = w.account.imapError(err)
	} else if CauseOf(err).Code == "" {
		err = &cause.Error{Code: "inbox.local", Text: err.Error(), Err: err}
	}
	if ctx.Err() == nil {
		w.receiver.Report(err)
	}
}

// finishLooks follows each reading of the inbox with one of Junk, and then reports.
func (w *Watcher) finishLooks(ctx context.Context) {
	junk := &junkReader{account: w.account, receiver: w.receiver, log: w.log, folders: map[string]*folderReader{}, busy: make(chan struct{}, 1)}
	defer junk.stop()
	for {
		select {
		case <-w.inboxRead:
		case <-ctx.Done():
			return
		}
		err := junk.lookWithin(ctx, w.timing.junkWait)
		w.reporting.Lock()
		if !w.inboxFailing && ctx.Err() == nil {
			w.receiver.Report(err)
		}
		w.reporting.Unlock()
	}
}

func drain(signal <-chan struct{}) {
	select {
	case <-signal:
	default:
	}
}

// pause waits for the time or the signal, which may be nil. It returns false if ctx ends first.
func pause(ctx context.Context, d time.Duration, signal <-chan struct{}) bool {
	select {
	case <-time.After(d):
	case <-signal:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
