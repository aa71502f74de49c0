//go:build linux

package main

import (
	"context"
	"fmt"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

func replicas(r *run) []row { return append(onPostgres(r, 1), onPostgres(r, 3)...) }

func onPostgres(r *run, count int) []row {
	server, url := rig.StartPostgres(r)
	daemons := rig.StartReplicas(r, rig.Setup{Mail: rig.StartLoopback(r)}.OnPostgres(url), count)
	var rates []float64
	for range 5 {
		rates = append(rates, rate(r, settledByTier(), daemons...))
	}
	wake := median(wakeTimes(r, daemons[0], daemons[count-1]))
	for _, d := range daemons {
		d.Stop()
	}
	server.Stop()
	name := fmt.Sprintf("PostgreSQL, %d replica(s): ", count)
	return []row{
		{measure: name + "settled by tier", figures: "64 connections in all", value: median(rates), unit: "/s"},
		{measure: name + "decision to waiter", figures: "from the first to the last", value: wake.Seconds() * 1000, unit: "ms"},
	}
}

// wakeTimes runs from sending a decision to one daemon until a caller waiting at the other has it.
func wakeTimes(r *run, deciding, waiting *rig.Daemon) (times []time.Duration) {
	ctx, agent, admin := context.Background(), waiting.Client(rig.AgentKey), deciding.Client(rig.AdminKey)
	for range 51 {
		pending, err := agent.Create(ctx, wire.Request{Summary: "to decide"})
		rig.Must(r, err)
		woken := make(chan time.Time, 1)
		go func() {
			if approval, _ := agent.Get(ctx, pending.ID, rig.Patience); approval.Allowed {
				woken <- time.Now()
			}
		}()
		time.Sleep(20 * time.Millisecond) // until the caller waits
		start := time.Now()
		_, err = admin.Decide(ctx, pending.ID, wire.Ruling{Decision: wire.Approved})
		rig.Must(r, err)
		times = append(times, when(r, woken).Sub(start))
	}
	return times
}
