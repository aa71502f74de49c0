package install

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/hook"
)

// Report is the state of mayi's hook in one host.
type Report struct {
	// File holds the hook, on Events. Both are empty if it is not installed.
	File   string
	Events []string
	Faults []Fault
}

// Fault is a reason why a host would skip the hook, or run a tool in spite of it.
type Fault struct{ Problem, Fix string }

// inspection collects the faults of one host's settings.
type inspection struct {
	*settings
	Report
}

// Check reads the user's settings for a host, and those of the project in dir. Program is the running mayi.
func Check(hostName, program, dir string) Report {
	s, err := readSettings(hostName, program)
	if err != nil {
		return unreadable(hostName, err)
	}
	ours := s.ourHooks()
	if len(ours) == 0 {
		return Report{}
	}
	in := &inspection{s, Report{File: s.path}}
	for _, p := range ours {
		in.Events = append(in.Events, p.event)
		in.checkEntry(p)
		in.checkTimeouts(p)
	}
	if s.mark && hostName != claude {
		in.reinstall("%s begins with a byte-order mark, which %s may not read past", s.path, hostName)
	}
	switch hostName {
	case claude:
		in.checkClaude(dir)
	case codex:
		in.checkCodex(ours, dir)
	case gemini:
		in.checkGemini(ours, dir)
	case zcode:
		if !s.is("true", "hooks", "enabled") {
			in.reinstall("the hook is off: hooks.enabled is not true in %s", s.path)
		}
	}
	return in.Report
}

// unreadable is a fault only if the broken file seems to hold our hook.
func unreadable(hostName string, cause error) Report {
	h, _ := findHost(hostName)
	if text, _ := os.ReadFile(h.path); !bytes.Contains(text, []byte("mayi")) || !bytes.Contains(text, []byte("hook")) {
		return Report{}
	}
	return Report{File: h.path, Faults: []Fault{{"the hook is off: " + cause.Error(), "Repair the file."}}}
}

func (in *inspection) fault(fix, problem string, args ...any) {
	in.Faults = append(in.Faults, Fault{fmt.Sprintf(problem, args...), fix})
}

func (in *inspection) reinstall(problem string, args ...any) {
	command := "mayi install " + in.name
	if in.everyCall != in.whenAsked && slices.Contains(in.Events, in.everyCall) {
		command += " --every-call"
	}
	in.fault("Run '"+command+"', with the --timeout that you want.", problem, args...)
}

func (in *inspection) checkEntry(p placed) {
	words := p.words()
	if _, err := exec.LookPath(words[0]); err != nil {
		in.reinstall("the hook's program %s is missing or cannot be run", words[0])
	} else if strings.Contains(words[0], "go-build") && filepath.Base(words[0]) == "mayi" {
		in.fault("Install mayi itself, as with 'go install ./cmd/mayi', and install the hook from there.", "the hook's program %s is a temporary build of 'go run'", words[0])
	}
	switch {
	case p.invalid != nil:
		in.reinstall("the hook is off: its entry has a value of the wrong type (%v)", p.invalid)
	case p.event != in.everyCall && (p.event != permissionRequest || in.name == gemini):
		in.reinstall("the hook is on %s, which is not an event on which %s asks before a tool", p.event, in.name)
	case !slices.Contains(words, in.name):
		in.reinstall("the hook answers as another host than %s", in.name)
	case p.Async:
		in.reinstall("the hook is async, so %s does not wait for its answer", in.name)
	case p.event == in.everyCall && !in.failsClosed(p):
		in.reinstall("%s runs the tool if the hook crashes, since its entry does not say to block", in.name)
	}
}

func (in *inspection) failsClosed(p placed) bool {
	switch in.name {
	case gemini:
		return strings.Contains(p.Command, "||") && strings.Contains(p.Command, "exit 2")
	case zcode:
		return p.OnError == "deny"
	}
	return p.OnFailure == "block"
}

func (in *inspection) checkTimeouts(p placed) {
	timeout, err := p.requestTimeout()
	switch wait := in.wait(p.entry); {
	case err != nil:
		in.reinstall("the hook's --timeout is wrong, so it denies every call: %v", err)
	case wait < timeout+hook.Overrun:
		in.reinstall("%s gives the hook a timeout of %s, too little to wait %s for an answer", in.name, short(wait), short(timeout))
	case wait > math.MaxInt32*time.Millisecond && in.name == gemini:
		in.reinstall("the hook's timeout overflows, so gemini kills it at once and runs the tool")
	}
}
