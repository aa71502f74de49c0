package postgres

import (
	"context"
	"encoding/base64"
	"strings"
	"sync"
	"time"
)

const (
	channel = "mayi"
	// maxPayload is under the 8,000 bytes that NOTIFY takes.
	maxPayload = 7900
	// backstop is how often everyone is woken in any case. Each waiter then reads once.
	backstop = 15 * time.Second
)

// Listen implements kv.Backend. While it cannot subscribe, it wakes everyone after each try.
func (d *DB) Listen(ctx context.Context, changed func(topics []string)) {
	var timer sync.WaitGroup
	defer timer.Wait()
	timer.Go(func() {
		for pause(ctx, backstop) {
			changed(nil)
		}
	})
	for {
		_ = d.subscribe(ctx, changed) // those who are woken meet the same fault, and report it
		changed(nil)
		if !pause(ctx, heartbeat) {
			return
		}
	}
}

func (d *DB) subscribe(ctx context.Context, changed func(topics []string)) error {
	s, err := d.openSession(ctx)
	if err != nil {
		return err
	}
	defer s.close()
	if _, err := s.ask(ctx, "LISTEN "+channel); err != nil {
		return err
	}
	changed(nil)
	return s.keep(ctx, "SELECT true", func(payload string) {
		if sender, topics := decodeTopics(payload); sender != d.name {
			changed(topics)
		}
	})
}

// encodeTopics makes payloads of words: the sender, then topics in base64, since those may hold any byte.
// A topic that fits in no payload turns into the sender alone, which wakes everyone.
func encodeTopics(sender string, topics []string) (payloads []string) {
	for _, topic := range topics {
		word := " " + base64.RawStdEncoding.EncodeToString([]byte(topic))
		switch last := len(payloads) - 1; {
		case len(sender)+len(word) > maxPayload:
			return []string{sender}
		case last >= 0 && len(payloads[last])+len(word) <= maxPayload:
			payloads[last] += word
		default:
			payloads = append(payloads, sender+word)
		}
	}
	return payloads
}

func decodeTopics(payload string) (sender string, topics []string) {
	sender, words, _ := strings.Cut(payload, " ")
	for word := range strings.FieldsSeq(words) {
		topic, err := base64.RawStdEncoding.DecodeString(word)
		if err != nil {
			return sender, nil
		}
		topics = append(topics, string(topic))
	}
	return sender, topics
}
