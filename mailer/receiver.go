package mailer

import (
	"context"
	"time"
)

// Cursor is how far a folder has been read.
type Cursor struct{ UIDValidity, NextUID uint32 }

// Delivery is one message from a folder.
type Delivery struct {
	Folder string
	UID    uint32
	Raw    []byte
	// Skipped, unless zero, says why there is no Raw: the message is past MaxMessageSize, or the server withholds it.
	Skipped Finding
	// Start is the first 64 KiB of a message that is past MaxMessageSize, for [ReadStart] and [Verifier.CheckStart].
	Start []byte
	// Arrived is when the server received the message (INTERNALDATE), by its own clock and to the second. It may be zero.
	Arrived time.Time
	// Unread says that another folder has been unreadable for too long to wait for it.
	// An earlier message there may therefore not have been delivered.
	Unread bool
}

// Receiver takes what a Watcher finds, and remembers how far it has read.
// Calls of Deliver, Advance and Report never overlap. The other methods may be called at any time.
type Receiver interface {
	// Cursor returns what Advance last stored for the folder, and whether there is any.
	Cursor(ctx context.Context, folder string) (Cursor, bool, error)
	// Since is the time from which mail matters, or zero if no past mail does. A folder
	// without a valid cursor is read from then, or from its end.
	Since(ctx context.Context) (time.Time, error)
	// Refuses reports whether the message may be a refusal, and must have no effect. What does not refuse is held until every
	// folder has been read again, so that messages come in their order of arrival. Within one second, a refusal comes first.
	Refuses(d Delivery) bool
	// Deliver is called in UID order, and again later for a message that it fails on. After a
	// crash, a rescan or a move between folders it may see a message twice.
	Deliver(ctx context.Context, d Delivery) error
	// Advance follows a batch of deliveries.
	Advance(ctx context.Context, folder string, c Cursor) error
	// Expecting says whether mail is awaited, and so whether to look every mail.poll.
	Expecting() bool
	// Report follows every reading of the folders, with nil, and every failure. A dropped connection
	// that is made again at the first try is no failure. See also ErrLoginRefused.
	Report(err error)
}
