package engine

import (
	"context"

	"github.com/mayi/mayi/store"
)

// maxLooks bounds how many of a key's waiters read the store at once, for all may be woken together.
const maxLooks = 8

// Settled is the usual thing to wait for.
func Settled(r *store.Request) bool { return r.Status != store.Pending }

// Await returns once done is true of a request, or when hold ends. The caller
// then reads the request: thousands may wait, and none of them holds it meanwhile.
func (e *Engine) Await(hold context.Context, caller Caller, id string, done func(*store.Request) bool) (err error) {
	changed, stop := e.store.Watch(store.RequestTopic(id))
	defer stop()
	looks := e.looksOf(caller)
	for over := false; hold.Err() == nil; {
		looks <- struct{}{}
		Aside(func() {
			defer func() { <-looks }()
			r, failure := e.Get(context.WithoutCancel(hold), caller, id)
			over, err = failure != nil || done(&r), failure
		})
		if over {
			break
		}
		select {
		case <-changed:
		case <-hold.Done():
		}
	}
	return err
}

func (e *Engine) looksOf(caller Caller) chan struct{} {
	looks, _ := e.looks.LoadOrStore(caller.name, make(chan struct{}, maxLooks))
	return looks.(chan struct{})
}

// Aside runs work on a stack of its own, and waits for it. Decoding a request
// grows a stack to 32 KiB, which a goroutine would keep all through a long wait.
func Aside(work func()) {
	panicked := make(chan any)
	go func() {
		defer func() { panicked <- recover() }()
		work()
	}()
	if cause := <-panicked; cause != nil {
		panic(cause)
	}
}
