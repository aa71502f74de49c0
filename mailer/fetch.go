package mailer

import (
	"context"
	"io"
	"sync"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"
)

// fetched is the beginning of a message, or all of it.
type fetched struct {
	size    int64 // as the server states it; some only estimate
	raw     []byte
	whole   bool
	arrived time.Time
}

// fetch returns the messages that the server hands over, each up to limit bytes. Some may be missing.
func (s *imapSession) fetch(ctx context.Context, uids []imap.UID, limit int64) (map[imap.UID]fetched, error) {
	// One byte more tells a message that just fits from one that was cut.
	section := &imap.FetchItemBodySection{Peek: true, Partial: &imap.SectionPartial{Size: limit + 1}}
	options := &imap.FetchOptions{UID: true, RFC822Size: true, InternalDate: true, BodySection: []*imap.FetchItemBodySection{section}}
	wanted := imap.UIDSetNum(uids...)
	return imapCall(ctx, s, "FETCH", s.timing.answer, func() (map[imap.UID]fetched, error) {
		s.catcher.expect(wanted, limit)
		command := s.client.Fetch(wanted, options)
		for response := command.Next(); response != nil; response = command.Next() {
			if err := s.catcher.catch(response); err != nil {
				return nil, err
			}
		}
		err := command.Close()
		return s.catcher.take(), err
	})
}

// bodyCatcher gathers the bodies of one FETCH. go-imap passes a response to the unilateral handler,
// and not to the command, if its UID follows the body or a flag update came first; both lead here.
//
// The lock is held while a response is read. The client cannot get past a body until then, so take,
// called after the command's end, sees them all.
type bodyCatcher struct {
	mu     sync.Mutex
	wanted imap.UIDSet
	limit  int64
	caught map[imap.UID]fetched
}

func (c *bodyCatcher) expect(wanted imap.UIDSet, limit int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.wanted, c.limit, c.caught = wanted, limit, map[imap.UID]fetched{}
}

func (c *bodyCatcher) take() map[imap.UID]fetched {
	c.mu.Lock()
	defer c.mu.Unlock()
	caught := c.caught
	c.wanted, c.limit, c.caught = nil, 0, nil
	return caught
}

// catch consumes a response. After an error the connection is dead, and reading on would race with the client.
func (c *bodyCatcher) catch(response *imapclient.FetchMessageData) (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var uid imap.UID
	var message fetched
	for item := response.Next(); item != nil; item = response.Next() {
		switch item := item.(type) {
		case imapclient.FetchItemDataUID:
			uid = item.UID
		case imapclient.FetchItemDataRFC822Size:
			message.size = item.Size
		case imapclient.FetchItemDataInternalDate:
			message.arrived = item.Time
		case imapclient.FetchItemDataBodySection:
			if item.Literal == nil {
				continue
			}
			message.whole = item.Literal.Size() <= c.limit
			if message.raw, err = readLiteral(item.Literal, c.limit); err != nil {
				return err
			}
		}
	}
	if len(message.raw) > 0 && c.wanted.Contains(uid) {
		c.caught[uid] = message
	}
	return nil
}

// readLiteral keeps the first limit bytes. It reads to the end, as the client waits for that.
func readLiteral(literal imap.LiteralReader, limit int64) ([]byte, error) {
	kept := make([]byte, min(literal.Size(), limit))
	if _, err := io.ReadFull(literal, kept); err != nil {
		return nil, err
	}
	rest, err := io.Copy(io.Discard, literal)
	if err == nil && int64(len(kept))+rest < literal.Size() {
		err = io.ErrUnexpectedEOF
	}
	return kept, err
}
