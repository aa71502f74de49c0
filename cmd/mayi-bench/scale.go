//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
	"github.com/mayi/mayi/store"
)

// scale fills two daemons, and times them in turn.
func scale(r *run) []row {
	mail := rig.StartLoopback(r)
	small, large := rig.Start(r, rig.Setup{Mail: mail}), rig.Start(r, rig.Setup{Mail: mail})
	load(r, settledByTier(), 100_000, time.Hour, small)
	load(r, settledByTier(), 1_000_000, time.Hour, large)
	var decisions, pages [2][]time.Duration
	ctx := context.Background()
	for i := range 2 * 201 {
		d := []*rig.Daemon{small, large}[i%2]
		agent, admin := d.Client(rig.AgentKey), d.Client(rig.AdminKey)
		pending, err := agent.Create(ctx, wire.Request{Summary: "to decide"})
		rig.Must(r, err)
		pages[i%2] = append(pages[i%2], timed(func() {
			_, err := admin.List(ctx, wire.Query{Status: wire.StatusApproved, ProjectID: "shop", NewestFirst: true})
			rig.Must(r, err)
		}))
		decisions[i%2] = append(decisions[i%2], timed(func() {
			_, err := admin.Decide(ctx, pending.ID, wire.Ruling{Decision: wire.Approved})
			rig.Must(r, err)
		}))
	}
	large.Stop()
	file, err := os.Stat(filepath.Join(large.DataDir(), store.FileName))
	rig.Must(r, err)
	afterStop := timed(large.Up)
	large.Kill()
	return []row{
		timeRatio("A decision, 1,000,000 against 100,000", decisions[1], decisions[0], 2),
		timeRatio("A list page, 1,000,000 against 100,000", pages[1], pages[0], 2),
		{measure: "Start-up at 1,000,000, after a clean stop", value: afterStop.Seconds(), unit: "s", atMost: 1},
		{measure: "The same, after a crash", figures: fmt.Sprintf("checking a file of %d MiB", file.Size()>>20), value: timed(large.Up).Seconds(), unit: "s"},
	}
}
