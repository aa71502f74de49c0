package install

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/agent/hook"
	"github.com/mayi/mayi/bridge/agent/internal/hosts"
)

// Report is the state of mayi's hook in one host.
type Report struct {
	// File holds the hook, on Events. Both are empty if it is not installed.
	File   string
	Events []string
	Faults []Fault
	// Notices tell what a hook that is in order does not see.
	Notices []hosts.Notice
	// Timeouts are how long its requests would wait, each once.
	Timeouts []time.Duration
}

// Fault is a reason why a host would skip the hook, or run a tool in spite of it.
type Fault struct{ Problem, Fix string }

// inspection collects the faults of one host's settings.
type inspection struct {
	*settings
	report Report
}

// Check reads the user's settings for a host, and those of the project in dir. Program is the running mayi.
func Check(hostName, program, dir string) Report {
	s, err := readSettings(hostName, program)
	if err != nil {
		return unreadable(s.path, err)
	}
	ours := s.ourHooks()
	if len(ours) == 0 {
		return Report{}
	}
	in := &inspection{s, Report{File: s.path}}
	for _, p := range ours {
		in.report.Events = appendNew(in.report.Events, p.event)
		in.checkEntry(p)
		in.checkTimeouts(p)
	}
	first := hosts.WhenAsked
	if in.hooked(hosts.BeforeTool) {
		first = hosts.BeforeTool
	}
	if notice, has := in.Notices[first]; has && in.hooked(first) {
		in.notice(notice.Limit, notice.Advice)
	}
	switch {
	case first == hosts.BeforeTool && !in.hooked(in.Gate):
		in.notice("A call that you approve does not run if "+in.host.Title+" asks about it too.", in.installAgain())
	case !in.hooked(first) && len(in.report.Faults) == 0:
		in.reinstall("no hook is on an event on which %s asks before a tool", hostName)
	}
	if in.host.Screen != nil && !hosts.OnWindows && !slices.ContainsFunc(ours, func(p placed) bool { return slices.Contains(p.words(), "--away-after") }) {
		in.notice("This hook takes an interactive session for a headless one: it mails at once, and skips the host's own prompts.", in.installAgain())
	}
	if s.mark && !s.SkipsMark {
		in.reinstall("%s begins with a byte-order mark, which %s may not read past", s.path, hostName)
	}
	in.checkSwitches(ours, dir)
	return in.report
}

// unreadable is a fault only if the broken file seems to hold our hook.
func unreadable(path string, cause error) Report {
	if text, _ := os.ReadFile(path); !bytes.Contains(text, []byte("mayi")) || !bytes.Contains(text, []byte("hook")) {
		return Report{}
	}
	return Report{File: path, Faults: []Fault{{"the hook is off: " + cause.Error(), "Repair the file."}}}
}

func (in *inspection) hooked(role hosts.Role) bool {
	return slices.Contains(in.report.Events, in.host.EventFor(role).Name)
}

// appendNew tells each thing once, though several of our entries may have it.
func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

func (in *inspection) notice(limit, advice string) {
	in.report.Notices = appendNew(in.report.Notices, hosts.Notice{Limit: limit, Advice: advice})
}

func (in *inspection) fault(fix, problem string, args ...any) {
	in.report.Faults = appendNew(in.report.Faults, Fault{fmt.Sprintf(problem, args...), fix})
}

func (in *inspection) reinstall(problem string, args ...any) {
	in.fault(in.installAgain(), problem, args...)
}

func (in *inspection) installAgain() string {
	command := "mayi install " + in.host.Name
	if slices.ContainsFunc(in.ourHooks(), func(p placed) bool { return p.role == hosts.TurnEnd && !slices.Contains(p.words(), "--no-report") }) {
		command += " --follow-up"
	}
	return "Run '" + command + "', with the --timeout that you want."
}

func (in *inspection) checkEntry(p placed) {
	words := p.words()
	if _, err := exec.LookPath(words[0]); err != nil {
		in.reinstall("the hook's program %s is missing or cannot be run", words[0])
	} else if strings.Contains(words[0], "go-build") && filepath.Base(words[0]) == "mayi" {
		in.fault("Install mayi itself, as with 'go install ./cmd/mayi', and install the hook from there.", "the hook's program %s is a temporary build of 'go run'", words[0])
	}
	name, role := in.host.Name, p.role
	if role.Gates() && slices.ContainsFunc(in.Strips, func(variable string) bool { return p.Env[variable] == "" }) {
		in.notice("When GITHUB_SHA is set, "+name+" hides MAYI_TIER and mayi's other variables from this hook.",
			"Run 'mayi install "+name+"' again, which lists them in the hook's env.")
	}
	switch {
	case p.invalid != nil:
		in.reinstall("the hook is off: its entry has a value of the wrong type (%v)", p.invalid)
	case role == 0:
		in.reinstall("the hook is on %s, which is not an event on which %s asks before a tool", p.event, name)
	case !slices.Contains(words, name):
		in.reinstall("the hook answers as another host than %s", name)
	case p.Async && role != hosts.SessionEnd:
		in.reinstall("the hook is async, so %s does not wait for its answer", name)
	case role == hosts.BeforeTool && !in.FailsClosed(hosts.Entry(p.entry)):
		in.reinstall("%s runs the tool if the hook crashes, since its entry does not say to block", name)
	case role == hosts.TurnEnd && in.FailsClosed(hosts.Entry(p.entry)):
		in.reinstall("the %s hook blocks if it crashes, which would keep %s from ever ending", p.event, name)
	}
}

func (in *inspection) checkTimeouts(p placed) {
	if p.role == hosts.SessionEnd {
		return // it waits for nobody
	}
	timeout, err := p.requestTimeout()
	switch wait := in.Wait(hosts.Entry(p.entry)); {
	case err != nil:
		in.reinstall("the hook's --timeout is wrong, so it denies every call: %v", err)
	case wait < timeout+hook.Overrun:
		in.reinstall("%s gives the hook a timeout of %s, too little to wait %s for an answer", in.host.Name, short(wait), short(timeout))
	case wait > longestWait && in.Overflows:
		in.reinstall("the hook's timeout overflows, so %s kills it at once and runs the tool", in.host.Name)
	default:
		in.report.Timeouts = appendNew(in.report.Timeouts, timeout)
	}
}
