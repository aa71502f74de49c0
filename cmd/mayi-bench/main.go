//go:build linux

// Command mayi-bench measures the real binary against mayi's speed and memory
// targets, and prints the table. docs/performance.md has the method.
package main

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/mayi/mayi/cmd/internal/rig"
)

// row is one figure, and the bound that it must keep if it has one.
type row struct {
	measure, figures string
	value            float64
	unit             string
	atMost, atLeast  float64
	// none demands a value of zero.
	none bool
}

func (r row) verdict() (target string, holds bool) {
	switch {
	case r.none:
		return "0", r.value == 0
	case r.atMost > 0:
		return fmt.Sprintf("≤ %g %s", r.atMost, r.unit), r.value <= r.atMost
	case r.atLeast > 0:
		return fmt.Sprintf("≥ %g %s", r.atLeast, r.unit), r.value >= r.atLeast
	}
	return "", true
}

type benchmark struct {
	name string
	run  func(*run) []row
}

func benchmarks() []benchmark {
	return []benchmark{
		{"calls", realCalls}, {"reply", replyLatency}, {"hook", hookTime}, {"rate", tierRate}, {"memory", memory},
		{"resume", resumeTime}, {"runner", restingRunner}, {"costly", costlyRows}, {"facts", largePush}, {"scale", scale}, {"replicas", replicas},
	}
}

func main() {
	only := flag.String("only", "", "run just these, with commas: calls, reply, hook, rate, memory, resume, runner, costly, facts, scale, replicas")
	flag.Parse()
	chosen := benchmarks()
	if *only != "" {
		names := strings.Split(*only, ",")
		chosen = slices.DeleteFunc(chosen, func(b benchmark) bool { return !slices.Contains(names, b.name) })
		if len(chosen) != len(names) {
			flag.Usage()
			os.Exit(2)
		}
	}
	os.Exit(rig.Main(func() int { return report(chosen) }))
}

// report returns 1 if a benchmark could not run or a target is missed.
func report(chosen []benchmark) (code int) {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprintln(table, "MEASURE\tFIGURES\tRESULT\tTARGET\t")
	for _, b := range chosen {
		fmt.Fprintln(os.Stderr, "measuring:", b.name)
		rows, ok := isolate(b.run)
		if !ok {
			code = 1
			fmt.Fprintf(table, "%s\tcould not be measured\t\t\t\n", b.name)
		}
		for _, r := range rows {
			target, holds := r.verdict()
			if !holds {
				code, target = 1, target+", MISSED"
			}
			fmt.Fprintf(table, "%s\t%s\t%.4g %s\t%s\t\n", r.measure, r.figures, r.value, r.unit, target)
		}
	}
	return code
}

func median[T time.Duration | float64](samples []T) T {
	return slices.Sorted(slices.Values(samples))[len(samples)/2]
}

// timeRatio compares the medians of two sets of timings.
func timeRatio(measure string, ours, reference []time.Duration, atMost float64) row {
	a, b := median(ours), median(reference)
	figures := fmt.Sprintf("%.2f ms against %.2f ms", a.Seconds()*1000, b.Seconds()*1000)
	return row{measure: measure, figures: figures, value: float64(a) / float64(b), unit: "×", atMost: atMost}
}

func timed(do func()) time.Duration {
	start := time.Now()
	do()
	return time.Since(start)
}
