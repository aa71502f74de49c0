package loopback

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapserver/imapmemserver"
)

type mailbox struct {
	user     *imapmemserver.User
	password string
	// epoch is added to UIDVALIDITY, so that a cursor kept from an earlier run is void.
	epoch uint32

	mu        sync.Mutex
	delivered [][]byte
	changed   chan struct{} // closed, and replaced, at each delivery
}

func newMailbox(address, password string) (*mailbox, error) {
	box := &mailbox{user: imapmemserver.NewUser(address, password), password: password, epoch: rand.Uint32N(1 << 30), changed: make(chan struct{})}
	return box, errors.Join(box.user.Create("INBOX", nil), box.user.Create("Junk", nil))
}

func (b *mailbox) deliver(raw []byte, arrived time.Time) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, err := b.user.Append("INBOX", bytes.NewReader(raw), &imap.AppendOptions{Time: arrived}); err != nil {
		return err
	}
	b.delivered = append(b.delivered, bytes.Clone(raw))
	close(b.changed)
	b.changed = make(chan struct{})
	return nil
}

func (b *mailbox) state() (delivered [][]byte, changed <-chan struct{}) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.delivered, b.changed
}
