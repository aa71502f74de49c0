package install

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Hook is the call of mayi that a host is to make.
type Hook struct {
	// Program is mayi's absolute path, and Flags come after its own arguments.
	Program string
	Flags   []string
	// Timeout is how long a person has to answer.
	Timeout time.Duration
	// EveryCall picks the before-tool event even where the host has a PermissionRequest that works.
	EveryCall bool
}

// entry is a hook in any host's settings.
type entry struct {
	Type      string   `json:"type"`
	Command   string   `json:"command"`
	Args      []string `json:"args,omitempty"`
	Timeout   int64    `json:"timeout,omitempty"`
	TimeoutMs int64    `json:"timeoutMs,omitempty"`
	OnFailure string   `json:"onFailure,omitempty"`
	OnError   string   `json:"onError,omitempty"`
	// Install writes none of these, but a user may have.
	Async         bool   `json:"async,omitempty"`
	StatusMessage string `json:"statusMessage,omitempty"`
	Name          string `json:"name,omitempty"`
}

// group is the hooks of one event for some tools.
type group struct {
	Matcher string  `json:"matcher"`
	Hooks   []entry `json:"hooks"`
}

// geminiGuard stands in for onFailure, which Gemini lacks: it runs the tool unless a failure exits 2 and says something.
const geminiGuard = ` || { echo 'mayi did not allow this call' >&2; exit 2; }`

// entryFor makes the host wait longer than the request does, and refuse the call if the hook dies.
func (h host) entryFor(hook Hook) (entry, error) {
	timeout := hook.Timeout.Truncate(time.Second)
	wait := timeout + margin
	if wait.Milliseconds() > math.MaxInt32 { // a JavaScript timer would fire at once
		return entry{}, fmt.Errorf("a timeout of %s is more than the hosts can count; the most is 596h", timeout)
	}
	args := append([]string{"hook", h.name, "--timeout", short(timeout)}, hook.Flags...)
	if h.name == zcode {
		return entry{Type: "process", Command: hook.Program, Args: args, TimeoutMs: wait.Milliseconds(), OnError: "deny"}, nil
	}
	if runtime.GOOS == "windows" && h.name != claude {
		return entry{}, fmt.Errorf("install writes the hook for a POSIX shell, which %s does not use on Windows; add `mayi hook %[1]s` by hand", h.name)
	}
	line, err := commandLine(append([]string{hook.Program}, args...))
	if h.name == gemini {
		return entry{Type: "command", Command: line + geminiGuard, Timeout: wait.Milliseconds()}, err
	}
	return entry{Type: "command", Command: line, Timeout: int64(wait.Seconds()), OnFailure: "block"}, err
}

// wait is how long the host lets the hook run.
func (h host) wait(e entry) time.Duration {
	switch {
	case h.name == zcode && e.TimeoutMs != 0:
		return time.Duration(e.TimeoutMs) * time.Millisecond
	case h.name == gemini && e.Timeout != 0:
		return time.Duration(e.Timeout) * time.Millisecond
	case e.Timeout != 0:
		return time.Duration(e.Timeout) * time.Second
	case h.name == gemini || h.name == zcode:
		return time.Minute
	}
	return 10 * time.Minute
}

// short drops the zeros from "12h0m0s".
func short(d time.Duration) string {
	return strings.Replace(strings.Replace(d.String(), "m0s", "m", 1), "h0m", "h", 1)
}

func commandLine(words []string) (string, error) {
	for i, word := range words {
		var err error
		if words[i], err = syntax.Quote(word, syntax.LangPOSIX); err != nil {
			return "", fmt.Errorf("%q cannot be part of a hook's command: %w", word, err)
		}
	}
	return strings.Join(words, " "), nil
}

// words are the program that the entry runs first, and its arguments.
func (e entry) words() []string {
	if len(e.Args) > 0 {
		return append([]string{e.Command}, e.Args...)
	}
	script, err := syntax.NewParser().Parse(strings.NewReader(e.Command), "")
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
	return time.ParseDuration(timeout)
}

func (e entry) String() string {
	return strings.Join(append([]string{e.Command}, e.Args...), " ")
}
