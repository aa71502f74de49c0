package adapt

import (
	"context"
	"strings"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
)

func TestAYesThatIsNotConfirmedNamesItsCause(t *testing.T) {
	ended, end := context.WithCancel(t.Context())
	end()
	for want, ctx := range map[string]context.Context{"changed before it could run": t.Context(), "stopped waiting": ended} {
		got := unconfirmed(ctx, wire.Approval{Status: wire.StatusApproved, Allowed: true})
		if got.Allowed || got.Status != wire.StatusDenied || got.Via != wire.ViaCancelled || !strings.Contains(got.Reason, want) {
			t.Errorf("want a denial that says %q, got %+v", want, got)
		}
	}
}
