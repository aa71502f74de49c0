package mailer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mayi/mayi/mailer/internal/imap"

	goimap "github.com/emersion/go-imap/v2"
)

// One FETCH brings the first batchBytes of batchSize messages, which is all of most replies.
// The longer ones are then fetched one at a time.
const (
	batchSize  = 64
	batchBytes = imap.StartBytes
)

// severalTries is how often something fails before the fault is taken to be lasting.
const severalTries = 3

// folderReader passes one folder's new mail to the receiver. It outlives connections.
type folderReader struct {
	name     string
	receiver Receiver
	timing   timing

	loaded bool
	placed bool   // whether cursor means anything
	cursor Cursor // everything before it has been delivered, except for earlier
	saved  Cursor
	// earlier is what a rescan by date has yet to deliver. Until that is done the cursor is not
	// saved, so a crash repeats the rescan.
	earlier []goimap.UID

	// singlyUntil ends a stretch in which a batch failed. Dovecot, for one, hangs up on an
	// unreadable message, and only fetching them one by one shows which it is.
	singlyUntil goimap.UID
	withheld    withheld
	undated     bool // the last attempt to learn arrival times failed
}

// receiverError is a failure on our side of the connection.
type receiverError struct{ error }

func (e receiverError) Unwrap() error { return e.error }

// open examines the folder, even if it is open: only that shows a new UIDVALIDITY, and some
// servers show new mail no other way.
func (f *folderReader) open(ctx context.Context, s *imap.Session) error {
	if !f.loaded {
		saved, found, err := f.receiver.Cursor(ctx, f.name)
		if err != nil {
			return receiverError{fmt.Errorf("loading the cursor of %s: %w", f.name, err)}
		}
		f.loaded, f.placed, f.cursor, f.saved = true, found && saved.NextUID > 0, saved, saved
	}
	state, err := s.Examine(ctx, f.name)
	if err != nil {
		return err
	}
	known := f.placed && f.cursor.UIDValidity == state.UIDValidity
	if known && (state.UIDNext == 0 || uint32(state.UIDNext) >= f.cursor.NextUID) {
		return nil
	}
	end, err := s.FolderEnd(ctx, state)
	if err != nil || known && uint32(end) >= f.cursor.NextUID {
		return err
	}
	// The folder is new to us, renumbered, or ends before the cursor, as one restored from a backup does.
	f.placed = false
	earlier, err := f.possibleReplies(ctx, s, end)
	if err != nil {
		return err
	}
	f.placed, f.cursor, f.earlier = true, Cursor{state.UIDValidity, uint32(end)}, earlier
	f.singlyUntil, f.withheld = 0, withheld{}
	return nil
}

// read delivers what is new in the folder, which must be open.
func (f *folderReader) read(ctx context.Context, s *imap.Session) error {
	next := goimap.UID(f.cursor.NextUID)
	uids, err := s.Search(ctx, f.timing.answer, goimap.SearchCriteria{UID: []goimap.UIDSet{{{Start: next}}}})
	if err != nil {
		return err
	}
	// "n:*" matches the last message even when its UID is below n (RFC 3501, 6.4.8).
	queue := slices.Concat(f.earlier, slices.DeleteFunc(uids, func(uid goimap.UID) bool { return uid < next }))
	for len(queue) > 0 {
		done, err := f.readBatch(ctx, s, queue)
		if err := errors.Join(err, f.save(ctx)); err != nil {
			return err
		}
		queue = queue[done:]
	}
	return f.save(ctx)
}

// readBatch delivers the first messages of the queue, and says how many.
func (f *folderReader) readBatch(ctx context.Context, s *imap.Session, queue []goimap.UID) (int, error) {
	if f.withheld.uid == queue[0] {
		return 1, f.readWithheld(ctx, s, queue)
	}
	if queue[0] <= f.singlyUntil {
		return 1, f.readOne(ctx, s, queue[0], imap.Message{})
	}
	batch := queue[:min(batchSize, len(queue))]
	starts, err := s.Fetch(ctx, batch, batchBytes)
	if s.Lost {
		f.singlyUntil = batch[len(batch)-1]
		return 0, err
	}
	for i, uid := range batch {
		if err := f.readOne(ctx, s, uid, starts[uid]); err != nil {
			f.singlyUntil = uid
			return i, err
		}
	}
	return len(batch), nil
}

// readOne delivers a message, of which start is what has been fetched, if anything.
func (f *folderReader) readOne(ctx context.Context, s *imap.Session, uid goimap.UID, start imap.Message) error {
	message, err := s.Complete(ctx, uid, start, MaxMessageSize)
	switch {
	case errors.Is(err, imap.ErrExpunged):
		f.pass(uid)
		return nil
	case err != nil:
		f.withheld.note(uid)
		return fmt.Errorf("message %d of %s: %w", uid, f.name, err)
	case !message.Whole:
		return f.deliver(ctx, Delivery{UID: uint32(uid), Arrived: message.Arrived, Start: message.Raw[:min(len(message.Raw), batchBytes)],
			Skipped: Finding{Code: "inbox.too_large", Text: fmt.Sprintf("%d MiB", MaxMessageSize>>20)}})
	}
	return f.deliver(ctx, Delivery{UID: uint32(uid), Raw: message.Raw, Arrived: message.Arrived})
}

// withheld is the record of a message that could not be fetched.
type withheld struct {
	uid   goimap.UID
	since time.Time
	tries int
	// hopeless means that its last try has failed.
	hopeless bool
}

func (w *withheld) note(uid goimap.UID) {
	if w.uid != uid {
		*w = withheld{uid: uid, since: time.Now()}
	}
	w.tries++
}

// readWithheld tries the head of the queue again, alone. Giving up may lose an answer, so it waits
// much longer when the fault may be an outage than when it is clearly this message's.
func (f *folderReader) readWithheld(ctx context.Context, s *imap.Session, queue []goimap.UID) error {
	w := &f.withheld
	if w.hopeless {
		return f.deliver(ctx, Delivery{UID: uint32(w.uid), Skipped: Finding{Code: "inbox.withheld"}})
	}
	lastTry := w.tries >= severalTries && time.Since(w.since) >= f.timing.skipAlone
	if !lastTry && w.tries >= severalTries && time.Since(w.since) >= f.timing.skipBlocking && len(queue) > 1 {
		_, err := s.FetchOne(ctx, queue[len(queue)-1], batchBytes)
		if s.Lost {
			return err
		}
		lastTry = err == nil
	}
	tries := w.tries
	err := f.readOne(ctx, s, w.uid, imap.Message{})
	w.hopeless = lastTry && w.tries > tries
	return err
}

func (f *folderReader) deliver(ctx context.Context, d Delivery) error {
	d.Folder = f.name
	if err := f.receiver.Deliver(ctx, d); err != nil {
		return receiverError{fmt.Errorf("handling message %d of %s: %w", d.UID, f.name, err)}
	}
	f.pass(goimap.UID(d.UID))
	return nil
}

func (f *folderReader) pass(uid goimap.UID) {
	if len(f.earlier) > 0 {
		f.earlier = f.earlier[1:]
	} else {
		f.cursor.NextUID = uint32(uid) + 1
	}
}

func (f *folderReader) save(ctx context.Context) error {
	if f.cursor == f.saved || len(f.earlier) > 0 {
		return nil
	}
	if err := f.receiver.Advance(ctx, f.name, f.cursor); err != nil {
		return receiverError{fmt.Errorf("saving the cursor of %s: %w", f.name, err)}
	}
	f.saved = f.cursor
	return nil
}
