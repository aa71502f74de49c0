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
	// DefaultAwayAfter is how long a prompt waits for the person at the desk.
	DefaultAwayAfter = time.Minute
	// atDesk is how much longer a hook may run while the person's typing keeps putting off the mail.
	atDesk = 24 * time.Hour
	// margin is how much longer the host waits than the request does. It must exceed hook.Overrun.
	margin = time.Minute
	// longestWait is what a JavaScript timer holds. Past it, the timer fires at once.
	longestWait = math.MaxInt32 * time.Millisecond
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
	// AwayAfter is for a host whose interactive use mayi can follow. Zero treats that as headless too.
	AwayAfter time.Duration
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
	if timeout+hook.AwayAfter+margin > longestWait {
		return nil, fmt.Errorf("a timeout of %s is more than the hosts can count; the most is 596h", timeout)
	}
	if hook.FollowUp && host.EventFor(hosts.TurnEnd).Role == 0 {
		return nil, fmt.Errorf("--follow-up does not work with the hooks of %s; if it speaks the Agent Client Protocol, use 'mayi acp --follow-up'", host.Name)
	}
	var wanted []wish
	for _, event := range host.Events {
		if !hook.needs(host, event.Role) {
			continue
		}
		for _, launch := range hook.launches(host, event, timeout) {
			made, err := host.Settings.Entry(launch)
			if err != nil {
				return nil, err
			}
			wanted = append(wanted, wish{event.Name, entry(made)})
		}
	}
	return wanted, nil
}

// launches are the calls of mayi on one event. At a turn's end, a host with a desk has one for headless runs and one that lets the person type on.
func (hook Hook) launches(host *hosts.Host, event hosts.Event, timeout time.Duration) []hosts.Launch {
	role, desk := event.Role, hook.servesDesk(host) && event.Role != hosts.SessionEnd
	launch := hosts.Launch{Role: role, Program: hook.Program, Wait: timeout + margin, Windows: hosts.OnWindows}
	launch.Args = append([]string{"hook", host.Name, "--timeout", short(timeout)}, hook.Flags...)
	flag := func(applies bool, words ...string) {
		if applies {
			launch.Args = append(launch.Args, words...)
		}
	}
	flag(!role.Gates(), "--event", event.Name)
	flag(role == hosts.BeforeTool && !hook.EveryCall, "--judge-reads=false")
	flag(role == hosts.BeforeTool && host.EventFor(hosts.AfterTool).Role != 0, "--note-after-tool")
	flag(role == hosts.TurnEnd && !hook.FollowUp, "--no-report")
	flag(desk, "--away-after", short(hook.AwayAfter))

	patient := launch
	patient.Wait = min(launch.Wait+hook.AwayAfter+atDesk, longestWait)
	switch {
	case role == hosts.SessionEnd:
		launch.Wait = farewell
	case desk && role == hosts.WhenAsked:
		launch = patient
	case desk && !role.Gates():
		patient.Args, patient.Background = append(slices.Clone(launch.Args), "--background"), true
		return []hosts.Launch{launch, patient}
	}
	return []hosts.Launch{launch}
}

// servesDesk is false on Windows, where a hook in the background has no shell to tell a crash from a reply.
func (hook Hook) servesDesk(host *hosts.Host) bool {
	return hook.AwayAfter > 0 && host.Screen != nil && !hosts.OnWindows
}

// Interactive tells what to expect of a host's interactive sessions with this hook.
func (hook Hook) Interactive(hostName string) string {
	host, err := hosts.Named(hostName)
	switch {
	case err != nil:
		return ""
	case hook.servesDesk(host):
		return fmt.Sprintf("In an interactive session you answer at %s's own prompt. Mail takes over when you leave it for %s.", host.Title, short(hook.AwayAfter))
	}
	waits := "a call that needs a person waits"
	if hook.FollowUp {
		waits = "a call that needs a person, and each end of a turn, waits"
	}
	return fmt.Sprintf("This holds for interactive sessions of %s too: %s for your mail, with no prompt on the screen. 'mayi uninstall %s' ends that.", host.Title, waits, host.Name)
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
