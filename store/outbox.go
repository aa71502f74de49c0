package store

import (
	"iter"

	"github.com/mayi/mayi/store/internal/kv"
)

// The outbox is ordered by class, agent key, request and mail.
const (
	classConfirmations = "!"
	classRequests      = "0"
	classOthers        = "1"
)

var classes = []string{classConfirmations, classRequests, classOthers}

func (m Mail) key() string {
	class := classOthers
	switch m.Kind {
	case MailConfirm:
		class = classConfirmations
	case MailRequest:
		class = classRequests
	}
	return class + term(m.Key) + m.RequestID + number(m.ID)
}

// QueueMail adds a mail to the outbox.
func (t *Tx) QueueMail(m Mail) {
	t.requireText(m.Key)
	h := t.changeHead()
	h.LastMail++
	h.Unsent++
	m.ID = h.LastMail
	t.put(kv.Outbox, m.key(), encode(t, m))
	t.announce(OutboxTopic)
}

// DeleteMail takes a mail out of the outbox, and reports whether it was there.
func (t *Tx) DeleteMail(m Mail) bool {
	_, queued := t.get(kv.Outbox, m.key())
	if queued {
		t.delete(kv.Outbox, m.key())
		t.changeHead().Unsent--
	}
	return queued
}

// MailOf returns the unsent mail about a request.
func (t *Tx) MailOf(r Request) (mails []Mail) {
	for _, class := range classes {
		for _, pair := range t.scan(kv.Outbox, kv.Prefix(class+term(r.Key)+r.ID, everything)) {
			mails = append(mails, decode[Mail](t, pair.Value))
		}
	}
	return mails
}

// AnswersOf returns a key's unsent mail, but for its requests and confirmations.
func (t *Tx) AnswersOf(key string) (mails []Mail) {
	for pair := range t.walk(kv.Outbox, kv.Prefix(classOthers+term(key), 0)) {
		mails = append(mails, decode[Mail](t, pair.Value))
	}
	return mails
}

// Outbox yields the unsent mail in sending order: confirmations, then requests, then
// the rest, and each agent key's oldest first. It begins with the key that follows lastKey, so
// a sender that names the key it served last gives all keys their turn.
func (t *Tx) Outbox(lastKey string) iter.Seq[Mail] {
	return func(yield func(Mail) bool) {
		for _, class := range classes {
			whole, turn := kv.Prefix(class, 0), kv.Prefix(class+term(lastKey), 0).High
			for _, span := range []kv.Span{{Low: turn, High: whole.High}, {Low: whole.Low, High: turn}} {
				for pair := range t.walk(kv.Outbox, span) {
					if m := decode[Mail](t, pair.Value); t.err != nil || !yield(m) {
						return
					}
				}
			}
		}
	}
}

// walk yields a span of any size, a page at a time.
func (t *Tx) walk(table kv.Table, span kv.Span) iter.Seq[kv.Pair] {
	span.Limit = 64
	return func(yield func(kv.Pair) bool) {
		for {
			page := t.scan(table, span)
			for _, pair := range page {
				if !yield(pair) {
					return
				}
			}
			if len(page) < span.Limit {
				return
			}
			span.Low = after(page[len(page)-1].Key)
		}
	}
}
