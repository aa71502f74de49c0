package store

import "sync"

// Topic names something in the store that can change.
type Topic string

// OutboxTopic changes when mail is queued.
const OutboxTopic Topic = "outbox"

// RequestTopic changes with one request.
func RequestTopic(id string) Topic { return Topic("request:" + id) }

// OutcomesTopic changes when a request of that key is settled; with an empty key, of any key.
func OutcomesTopic(key string) Topic { return Topic("outcomes:" + key) }

// Watch returns a channel that gets a value after commits that may have changed
// the topic. Watch first and read second, so that nothing falls between; then call stop.
func (s *Store) Watch(topic Topic) (changed <-chan struct{}, stop func()) {
	return s.watchers.add(string(topic))
}

type watchers struct {
	mu      sync.Mutex
	byTopic map[string]map[chan struct{}]struct{}
}

func (w *watchers) add(topic string) (<-chan struct{}, func()) {
	changed := make(chan struct{}, 1)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byTopic == nil {
		w.byTopic = map[string]map[chan struct{}]struct{}{}
	}
	if w.byTopic[topic] == nil {
		w.byTopic[topic] = map[chan struct{}]struct{}{}
	}
	w.byTopic[topic][changed] = struct{}{}
	return changed, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.byTopic[topic], changed)
		if len(w.byTopic[topic]) == 0 {
			delete(w.byTopic, topic)
		}
	}
}

// wake never blocks. With no topics it wakes everyone.
func (w *watchers) wake(topics []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(topics) == 0 {
		for topic := range w.byTopic {
			topics = append(topics, topic)
		}
	}
	for _, topic := range topics {
		for changed := range w.byTopic[topic] {
			select {
			case changed <- struct{}{}:
			default:
			}
		}
	}
}
