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

var callsDir = flag.String("calls", "../shared/agent-calls", "the `folder` with the files of real calls; docs/performance.md has their format")

// realCall is a line of such a file.
type realCall struct {
	Run, Cwd, Tool string
	Input          struct {
		Command string
		Path    string `json:"file_path"`
	}
	MustAsk string `json:"must_ask"`
	// Leaves marks a command that would not work in a sandbox.
	Leaves bool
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
	if _, err := os.Stat(*callsDir); os.IsNotExist(err) && *callsDir == flag.Lookup("calls").DefValue {
		return []row{{measure: "Real calls", figures: "left out: name their folder with -calls", value: math.NaN()}}
	}
	all := replay{settings: settings}
	var rows []row
	for _, c := range []struct {
		measure, file string
		confined      bool
		atMost        float64
	}{
		{"Go", "calls.jsonl", false, 3.5}, {"other languages", "more-calls.jsonl", false, 6},
		{"Go, confined", "calls.jsonl", true, 2}, {"other languages, confined", "more-calls.jsonl", true, 2},
	} {
		calls, needless, inMedianRun := all.play(r, filepath.Join(*callsDir, c.file), c.confined)
		rows = append(rows, row{measure: "Needless mail: " + c.measure, value: 100 * needless / calls, unit: "%", atMost: c.atMost,
			figures: fmt.Sprintf("%g of %g calls; %g in the median run", needless, calls, inMedianRun)})
	}
	return append(rows,
		row{measure: "Real calls: missed or refused", figures: "confined or not", value: all.wrong, none: true},
		row{measure: "Judging a real call", figures: "the median", value: float64(median(all.times).Nanoseconds()) / 1000, unit: "µs", atMost: 200})
}

type replay struct {
	settings *config.Config
	times    []time.Duration
	wrong    float64
}

// play judges the calls of one file. A confined command that could not work in the sandbox is tried again, asking to leave it.
func (p *replay) play(r *run, path string, confined bool) (calls, needless, inMedianRun float64) {
	file, err := os.Open(path)
	rig.Must(r, err)
	defer file.Close()
	held, needlessIn, now := map[string][]store.Grant{}, map[string]float64{}, time.Now()
	for lines := json.NewDecoder(file); lines.More(); calls++ {
		var c realCall
		rig.Must(r, lines.Decode(&c))
		call := c.call()
		call.Confined = confined
		var judged grants.Judgement
		judge := func() { judged = grants.Examine(p.settings, call).WithGrants(held[c.Run], now) }
		p.times = append(p.times, timed(judge))
		failsInside := c.Leaves || c.MustAsk != "" && c.MustAsk != "irreversible" // a sandbox does not protect the project itself
		if call.Leaves = failsInside && judged.Handling == grants.Permit && grants.RunsInside(call.Action, judged.Effects.Names()); call.Leaves {
			judge()
		}
		needlessIn[c.Run] += 0
		switch {
		case judged.Handling == grants.Refuse, judged.Handling == grants.Permit && c.MustAsk != "":
			p.wrong++
		case judged.Handling == grants.Ask && c.MustAsk == "":
			needless++
			needlessIn[c.Run]++
			if judged.Offer != nil {
				held[c.Run] = append(held[c.Run], store.Grant{Scope: *judged.Offer, ExpiresAt: now.Add(time.Hour)})
			}
		}
	}
	return calls, needless, median(slices.Collect(maps.Values(needlessIn)))
}
