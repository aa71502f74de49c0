package rpc

import (
	"context"
	"sync"
)

// Pending holds the child's requests that wait for an outcome, by their ids. The zero value is ready.
type Pending struct {
	mu       sync.Mutex
	requests map[string]*context.CancelFunc
}

// Begin returns the context in which to answer a request. Call settle once the outcome
// is known: it reports whether that is still wanted. An id that comes again withdraws the earlier request.
func (p *Pending) Begin(ctx context.Context, id string) (_ context.Context, settle func() bool) {
	ctx, withdraw := context.WithCancel(ctx)
	p.Withdraw(id)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.requests == nil {
		p.requests = map[string]*context.CancelFunc{}
	}
	p.requests[id] = &withdraw
	return ctx, func() bool {
		defer withdraw()
		p.mu.Lock()
		defer p.mu.Unlock()
		wanted := p.requests[id] == &withdraw
		if wanted {
			delete(p.requests, id)
		}
		return wanted
	}
}

// Withdraw ends the context of a request, if it is pending.
func (p *Pending) Withdraw(id string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if withdraw := p.requests[id]; withdraw != nil {
		(*withdraw)()
		delete(p.requests, id)
	}
}

// Has reports whether a request is pending.
func (p *Pending) Has(id string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.requests[id] != nil
}
