//go:build linux

package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mayi/mayi/cmd/internal/rig"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants"
	"github.com/mayi/mayi/store"
)

var callsFile = flag.String("calls", "../shared/agent-calls/calls.jsonl", "the `file` of real calls; docs/performance.md has its format")

// realCall is a line of that file.
type realCall struct {
	Run, Cwd, Tool string
	Input          struct {
		Command string
		Path    string `json:"file_path"`
	}
	MustAsk string `json:"must_ask"`
}

func (c realCall) call() grants.Call {
	action := store.Action{Kind: "command", Tool: c.Tool, Command: c.Input.Command, SessionID: c.Run, Cwd: c.Cwd, Root: "/home/dev/project", Home: "/home/dev"}
	if c.Input.Command == "" {
		action.Kind, action.Paths = "file_change", []string{c.Input.Path}
	}
	return grants.Call{Key: "agent", Tier: config.TierWorkspace, Action: action}
}

// realCalls judges them by the preset "coding". The person allows once what must be asked, and says "always" to the rest.
func realCalls(r *run) []row {
	path := filepath.Join(r.TempDir(), "mayi", "mayi.toml")
	if result := rig.Run(r, rig.Command(r, "init", "bridge@gmail.com", "--preset", "coding", "--config", path), "made-up"); result.Code != 0 {
		r.Fatalf("init: %s", result.Stderr)
	}
	settings, err := config.LoadRules(path)
	rig.Must(r, err)
	file, err := os.Open(*callsFile)
	if os.IsNotExist(err) && *callsFile == flag.Lookup("calls").DefValue {
		return []row{{measure: "Real calls", figures: "left out: name their file with -calls", value: math.NaN()}}
	}
	rig.Must(r, err)
	defer file.Close()

	var times []time.Duration
	var needless, wrong float64
	held, needlessIn, now := map[string][]store.Grant{}, map[string]float64{}, time.Now()
	for lines := json.NewDecoder(file); lines.More(); {
		var c realCall
		rig.Must(r, lines.Decode(&c))
		var judged grants.Judgement
		times = append(times, timed(func() { judged = grants.Examine(settings, c.call()).WithGrants(held[c.Run], now) }))
		needlessIn[c.Run] += 0
		switch {
		case judged.Handling == grants.Refuse, judged.Handling == grants.Permit && c.MustAsk != "":
			wrong++
		case judged.Handling == grants.Ask && c.MustAsk == "":
			needless++
			needlessIn[c.Run]++
			if judged.Offer != nil {
				held[c.Run] = append(held[c.Run], store.Grant{Scope: *judged.Offer, ExpiresAt: now.Add(time.Hour)})
			}
		}
	}
	return []row{
		{measure: "Real calls: missed or refused", figures: fmt.Sprintf("of %d", len(times)), value: wrong, none: true},
		{measure: "Real calls: asked needlessly", value: 100 * needless / float64(len(times)), unit: "%", atMost: 3,
			figures: fmt.Sprintf("%g calls; %g in the median run of %d", needless, median(slices.Collect(maps.Values(needlessIn))), len(needlessIn))},
		{measure: "Judging a real call", figures: "the median", value: float64(median(times).Nanoseconds()) / 1000, unit: "µs", atMost: 200},
	}
}
