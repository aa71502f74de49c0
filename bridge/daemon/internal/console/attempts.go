package console

import (
	"maps"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	// An address may try this many wrong keys, and then one more for each attemptEvery.
	attemptBurst = 5
	attemptEvery = time.Minute
	// Beyond maxAddresses, newcomers share one allowance, which bounds the memory.
	maxAddresses = 4096
)

// attempts limits failed logins by address. The zero value is ready.
type attempts struct {
	mu   sync.Mutex
	left map[netip.Addr]*rate.Limiter
}

// try calls login unless the address has used up its failures, and reports whether it did.
// The lock is held throughout, so that parallel guesses count too: login must be quick.
func (a *attempts) try(from netip.Addr, now time.Time, login func() bool) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	maps.DeleteFunc(a.left, func(_ netip.Addr, left *rate.Limiter) bool { return left.TokensAt(now) >= attemptBurst })
	if a.left[from] == nil && len(a.left) >= maxAddresses {
		from = netip.Addr{}
	}
	if a.left == nil {
		a.left = map[netip.Addr]*rate.Limiter{}
	}
	if a.left[from] == nil {
		a.left[from] = rate.NewLimiter(rate.Every(attemptEvery), attemptBurst)
	}
	if a.left[from].TokensAt(now) < 1 {
		return false
	}
	if !login() {
		a.left[from].AllowN(now, 1)
	}
	return true
}

// caller is the address that attempts are counted for: in IPv6 its network, of which a host may use any address.
func caller(r *http.Request, behindProxy bool) netip.Addr {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	address := peer.Addr()
	if behindProxy {
		// Only the last entry is the proxy's own word.
		chain := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
		if forwarded, err := netip.ParseAddr(strings.TrimSpace(chain[strings.LastIndexByte(chain, ',')+1:])); err == nil {
			address = forwarded
		}
	}
	address = address.Unmap()
	if address.Is6() {
		network, _ := address.Prefix(64)
		return network.Addr()
	}
	return address
}
