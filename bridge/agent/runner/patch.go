package runner

import (
	"path/filepath"
	"slices"

	"github.com/mayi/mayi/bridge/agent/internal/facts"
	"github.com/mayi/mayi/bridge/agent/origin"
	"github.com/mayi/mayi/bridge/wire"
)

// sendPatch answers a person's "diff". The request comes from the daemon, which may name no folder: so only
// the session's own project is read.
func (r *runner) sendPatch(order wire.Order) error {
	asked, err := r.daemon.Get(r.ctx, order.ID, 0)
	if err != nil {
		return err
	}
	var root string
	r.mu.Lock()
	if s := r.sessions[order.SessionID]; s != nil {
		root = origin.Root(s.dir())
	}
	r.mu.Unlock()
	root, err = filepath.EvalSymlinks(root)
	foreign := func(shown wire.CommitRange) bool {
		dir, err := filepath.EvalSymlinks(shown.Dir)
		below, _ := filepath.Rel(root, dir) // it is empty, and so not local, if there is no way
		return err != nil || !filepath.IsLocal(below)
	}
	patch := wire.Patch{Stale: true}
	if err == nil && filepath.IsAbs(root) && !slices.ContainsFunc(asked.Commits, foreign) {
		patch = facts.Patch(r.ctx, asked.Request)
	}
	return r.daemon.SendPatch(r.ctx, order.ID, patch)
}
