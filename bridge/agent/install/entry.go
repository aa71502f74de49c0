package install

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/mayi/mayi/bridge/agent/internal/hosts"
	"github.com/mayi/mayi/config/duration"
)

const (
	// DefaultTimeout and margin add up to the 600 s that Claude Code and Codex give a hook unless told otherwise.
	DefaultTimeout = 540 * time.Second
	// margin is how much longer the host waits than the request does. It must exceed hook.Overrun.
	margin = time.Minute
	// farewell is how long a host waits for the hook that ends a session. Codex allows no more.
	farewell = 3 * time.Second
)

// Hook is the call of mayi that a host is to make.
type Hook struct {
	// Program is mayi's absolute path, and Flags come after its own arguments.
	Program string
	Flags   []string
	// Timeout is how long a person has to answer.
	Timeout time.Duration
	// EveryCall hooks the before-tool event even where the host has a PermissionRequest that works, and has read-only tools judged too.
	EveryCall bool
	// FollowUp also hooks the end of a turn, to mail a report and go on with the reply.
	FollowUp bool
}

// entry is a hook in any host's settings.
type entry hosts.Entry

// wish is an entry that is to stand on an event.
type wish struct {
	event string
	entry entry
}

// entries make the host wait longer than the request does.
func (hook Hook) entries(host *hosts.Host) ([]wish, error) {
	timeout := hook.Timeout.Truncate(time.Second)
	if (timeout + margin).Milliseconds() > math.MaxInt32 { // a JavaScript timer would fire at once
		return nil, fmt.Errorf("a timeout of %s is more than the hosts can count; the most is 596h", timeout)
	}
	if hook.FollowUp && host.EventFor(hosts.TurnEnd).Role == 0 {
		return nil, fmt.Errorf("--follow-up does not work with the hooks of %s; if it speaks the Agent Client Protocol, use 'mayi acp --follow-up'", host.Name)
	}
	var wanted []wish
	for _, event := range host.Events {
		role := event.Role
		if !hook.needs(host, role) {
			continue
		}
		launch := hosts.Launch{Role: role, Program: hook.Program, Wait: timeout + margin, Windows: hosts.OnWindows}
		launch.Args = append([]string{"hook", host.Name, "--timeout", short(timeout)}, hook.Flags...)
		switch {
		case !role.Gates():
			launch.Args = append(launch.Args, "--event", event.Name)
		case role == hosts.BeforeTool && !hook.EveryCall:
			launch.Args = append(launch.Args, "--judge-reads=false")
		}
		if role == hosts.BeforeTool && host.EventFor(hosts.AfterTool).Role != 0 {
			launch.Args = append(launch.Args, "--note-after-tool")
		}
		if role == hosts.TurnEnd && !hook.FollowUp {
			launch.Args = append(launch.Args, "--no-report")
		}
		if role == hosts.SessionEnd {
			launch.Wait = farewell
		}
		made, err := host.Settings.Entry(launch)
		if err != nil {
			return nil, err
		}
		wanted = append(wanted, wish{event.Name, entry(made)})
	}
	return wanted, nil
}

// needs reports whether the host's event with that role is to be hooked.
func (hook Hook) needs(host *hosts.Host, role hosts.Role) bool {
	switch role {
	case host.Settings.Gate, hosts.AfterTool, hosts.SessionEnd:
		return true
	case hosts.BeforeTool:
		return hook.EveryCall
	case hosts.TurnEnd:
		return hook.FollowUp || host.LeavesCallsWaiting
	case hosts.TurnFailure:
		return hook.FollowUp
	}
	return false
}

// short drops the zeros from "12h0m0s".
func short(d time.Duration) string {
	return strings.Replace(strings.Replace(d.String(), "m0s", "m", 1), "h0m", "h", 1)
}

// words are the program that the entry runs first, and its arguments.
func (e entry) words() []string {
	if len(e.Args) > 0 {
		return append([]string{e.Command}, e.Args...)
	}
	script, err := syntax.NewParser().Parse(strings.NewReader(cmp.Or(e.Command, e.Bash)), "")
	if err != nil {
		return nil
	}
	for node := range syntax.Preorder(script) {
		if call, ok := node.(*syntax.CallExpr); ok {
			words, _ := expand.Fields(&expand.Config{Env: expand.ListEnviron(os.Environ()...)}, call.Args...)
			return words
		}
	}
	return nil
}

// callsMayi recognises our hook, also one that was written by hand or by a mayi that has since moved.
func (e entry) callsMayi(program string) bool {
	words := e.words()
	if len(words) < 3 || words[1] != "hook" {
		return false
	}
	if name := filepath.Base(words[0]); words[0] != program && strings.TrimSuffix(name, ".exe") != "mayi" {
		// A download such as mayi-linux-arm64 is ours, and a script such as mayi-notify is not.
		return strings.HasPrefix(name, "mayi") && slices.ContainsFunc(Hosts(), func(host string) bool { return slices.Contains(words[2:], host) })
	}
	return true
}

// requestTimeout is the value of the hook's own --timeout.
func (e entry) requestTimeout() (time.Duration, error) {
	timeout, words := DefaultTimeout.String(), e.words()
	for i, word := range words {
		if value, ok := strings.CutPrefix(word, "--timeout="); ok {
			timeout = value
		} else if word == "--timeout" && i+1 < len(words) {
			timeout = words[i+1]
		}
	}
	if _, err := strconv.Atoi(timeout); err == nil {
		timeout += "s"
	}
	return duration.Parse(timeout)
}

func (e entry) String() string {
	return strings.Join(append([]string{cmp.Or(e.Command, e.Bash)}, e.Args...), " ")
}
