package imap

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"
)

// Message is the beginning of a message, or all of it.
type Message struct {
	Size    int64 // as the server states it; some only estimate
	Raw     []byte
	Whole   bool
	Arrived time.Time
}

// Fetch returns the messages that the server hands over, each up to limit bytes. Some may be missing.
func (s *Session) Fetch(ctx context.Context, uids []imap.UID, limit int64) (map[imap.UID]Message, error) {
	// One byte more tells a message that just fits from one that was cut.
	section := &imap.FetchItemBodySection{Peek: true, Partial: &imap.SectionPartial{Size: limit + 1}}
	options := &imap.FetchOptions{UID: true, RFC822Size: true, InternalDate: true, BodySection: []*imap.FetchItemBodySection{section}}
	wanted := imap.UIDSetNum(uids...)
	return call(ctx, s, "FETCH", s.server.Answer, func() (map[imap.UID]Message, error) {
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
	caught map[imap.UID]Message
}

func (c *bodyCatcher) expect(wanted imap.UIDSet, limit int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.wanted, c.limit, c.caught = wanted, limit, map[imap.UID]Message{}
}

func (c *bodyCatcher) take() map[imap.UID]Message {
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
	var message Message
	for item := response.Next(); item != nil; item = response.Next() {
		switch item := item.(type) {
		case imapclient.FetchItemDataUID:
			uid = item.UID
		case imapclient.FetchItemDataRFC822Size:
			message.Size = item.Size
		case imapclient.FetchItemDataInternalDate:
			message.Arrived = item.Time
		case imapclient.FetchItemDataBodySection:
			if item.Literal == nil {
				continue
			}
			message.Whole = item.Literal.Size() <= c.limit
			message.Raw, err = readLiteral(item.Literal, c.limit)
			if err != nil {
				return err
			}
		}
	}
	if len(message.Raw) > 0 && c.wanted.Contains(uid) {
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

// ErrExpunged means that a message is no longer there.
var ErrExpunged = errors.New("the message has been deleted")

// Complete fetches what is missing of a message. One that is too large stays incomplete.
func (s *Session) Complete(ctx context.Context, uid imap.UID, message Message, maxSize int64) (_ Message, err error) {
	if message.Raw == nil {
		message, err = s.FetchOne(ctx, uid, StartBytes)
		if err != nil {
			return message, err
		}
	}
	if message.Whole || message.Size > maxSize {
		return message, nil
	}
	return s.FetchOne(ctx, uid, maxSize)
}

// FetchOne tells a message that is gone from one that the server withholds.
func (s *Session) FetchOne(ctx context.Context, uid imap.UID, limit int64) (Message, error) {
	messages, refusal := s.Fetch(ctx, []imap.UID{uid}, limit)
	if message, ok := messages[uid]; ok && refusal == nil || s.Lost {
		return message, refusal
	}
	there, err := s.Search(ctx, s.server.Answer, imap.SearchCriteria{UID: []imap.UIDSet{imap.UIDSetNum(uid)}})
	switch {
	case err != nil:
		return Message{}, err
	case !slices.Contains(there, uid):
		return Message{}, ErrExpunged
	case refusal != nil:
		return Message{}, refusal
	}
	return Message{}, errors.New("FETCH: the server sent no body")
}

// StartBytes is how much of a message is fetched at first, which is all of most replies.
const StartBytes = 64 << 10
