package lifecycle

import (
	"time"

	"github.com/mayi/mayi/grants"
	"github.com/mayi/mayi/store"
)

// A patch stays on the agent's machine until a person asks for it. The mail that answers them is queued at once,
// and held until the waiting caller or the runner has sent the patch, or has had the time to.

// patchWithin is that time.
const patchWithin = 45 * time.Second

func asksPatch(m Incoming) bool {
	return grants.IsOnly(m.Reply(), "diff", "diff?", "差异", "差异?")
}

// wantPatch changes nothing else: what waits goes on waiting.
func (t *Transition) wantPatch(address string, m Incoming) store.MailKind {
	r := t.Request
	t.audit(store.Entry{Event: store.EventPatchWanted, Actor: address, Receipt: m.Receipt})
	if someoneHasIt := r.Runner != "" || t.StillOpen() && !r.NoReply; someoneHasIt && !t.world.HasPatch(r.ID) && len(r.Commits) > 0 {
		r.PatchWantedAt, t.Changed = t.now, true
	}
	return store.MailPatch
}

// AwaitsPatch reports whether the agent's machine is to send the request's patch.
func AwaitsPatch(r *store.Request, now time.Time) bool {
	return !r.PatchWantedAt.IsZero() && now.Sub(r.PatchWantedAt).Abs() < patchWithin
}
