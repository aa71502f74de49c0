package service

import (
	"context"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/store"
)

// maxReaders bounds how many of a key's waiters read the store at once, for all may be woken together.
const maxReaders = 8

// Await returns once done is true of a request, or when hold ends. done sees a large request without its body.
// The caller then reads the request: thousands may wait, and none of them holds it meanwhile.
func (s *Service) Await(hold context.Context, caller auth.Caller, id string, done func(lifecycle.Snapshot) bool) (err error) {
	changed, stop := s.store.Watch(store.RequestTopic(id))
	defer stop()
	slots := s.readSlotsOf(caller)
	for over := false; err == nil && hold.Err() == nil; err = s.awaitChange(hold, caller, changed) {
		slots <- struct{}{}
		OnOwnStack(func() {
			defer func() { <-slots }()
			err = s.view(context.WithoutCancel(hold), func(tx *transaction) error {
				r, err := tx.find(caller, id)
				over = err == nil && done(lifecycle.SnapshotOf(r))
				return err
			})
		})
		if over || err != nil {
			break
		}
	}
	return err
}

// awaitChange returns when changed signals, or hold ends. It fails as soon as a reload removes the caller's key.
func (s *Service) awaitChange(hold context.Context, caller auth.Caller, changed <-chan struct{}) error {
	for {
		settings := s.settings.Load()
		if err := settings.keys.Admit(caller); err != nil {
			return err
		}
		select {
		case <-settings.replaced:
		case <-changed:
			return nil
		case <-hold.Done():
			return nil
		}
	}
}

func (s *Service) readSlotsOf(caller auth.Caller) chan struct{} {
	slots, _ := s.readSlots.LoadOrStore(caller.Name(), make(chan struct{}, maxReaders))
	return slots.(chan struct{})
}

// OnOwnStack runs work in a goroutine, and waits for it. Decoding a request
// grows a stack to 32 KiB, which the caller would keep all through a long wait.
func OnOwnStack(work func()) {
	panicked := make(chan any)
	go func() {
		defer func() { panicked <- recover() }()
		work()
	}()
	if cause := <-panicked; cause != nil {
		panic(cause)
	}
}
