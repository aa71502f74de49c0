package daemon

import (
	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants"
)

// CallOf is a stored request as the rules see it, in the tier that it had then.
func CallOf(stored wire.Approval) grants.Call {
	return grants.Call{Key: stored.RequestedBy, Tier: config.Tier(stored.Tier), Action: lifecycle.ActionOf(stored.Request)}
}
