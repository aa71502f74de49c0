package hosts

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"
)

// Settings says how a host keeps its hooks, and in what ways it turns them off.
type Settings struct {
	// The user's settings are File in the folder that Variable names, or else in Folder under the home folder.
	Variable, Folder, File string
	// Own is set if the file is there for mayi alone, and so goes when it is empty.
	Own bool
	// ProjectFiles may override the user's, the most binding first.
	ProjectFiles []string
	// Comments is set if the file may have them, and SkipsMark if the host reads past a byte-order mark.
	Comments, SkipsMark bool
	// Hooks is the object that has a list for each event. With Flat the list holds entries, and otherwise groups of them.
	Hooks []string
	Flat  bool
	// Gate is the role of the event that is always hooked. If that is WhenAsked, it is needed even beside
	// BeforeTool: the host may still ask at its own prompt about a call that mayi has allowed.
	Gate Role

	// Entry makes the hook's entry. FailsClosed reports whether an entry refuses the call if its program dies.
	Entry       func(Launch) (Entry, error)
	FailsClosed func(Entry) bool
	// Wait is how long the host lets an entry run. With Overflows, a wait past 2³¹ ms ends at once.
	Wait      func(Entry) time.Duration
	Overflows bool

	// Required must hold for any hook to run.
	Required *Value
	Limits   []Limit
	// Off turns all hooks off, and Disabled is the path of a list of hooks that are off.
	Off      *Value
	Disabled []string
	// Invalid says what makes the host ignore the whole file. It may be nil.
	Invalid func(settings []byte) []string
	// Trusts is set if the host skips a hook whose hash is not in the config.toml beside the file, as Codex does.
	Trusts bool
	// Strips are the variables that the host may hide from a hook whose entry does not list them.
	Strips []string
	// Notices tell, by the role of the event that is hooked, what the hook does not see.
	Notices map[Role]Notice
}

// Notice is a limit of a hook that is in order, and what to do about it.
type Notice struct{ Limit, Advice string }

// Limit is a setting that lifts a limit of the host's, which would cut short the hook with that role.
type Limit struct {
	Role Role
	Value
}

// Value is a setting and its JSON text.
type Value struct {
	Path []string
	JSON string
	// Purpose ends the sentence with which install tells of setting it.
	Purpose string
}

// Name is the setting as docs write it.
func (v Value) Name() string { return strings.Join(v.Path, ".") }

// Path is the user's settings file.
func (s Settings) Path() (string, error) {
	if dir := os.Getenv(s.Variable); dir != "" {
		return filepath.Abs(filepath.Join(dir, s.File))
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	return filepath.Abs(filepath.Join(home, s.Folder, s.File))
}

// Launch is a call of mayi that a host is to make on an event.
type Launch struct {
	Role    Role
	Program string
	Args    []string
	// Wait is how long the host must let it run.
	Wait time.Duration
	// Background is set for a hook that must not hold up the person's typing. Its exit with ExitWake wakes the model.
	Background bool
	// Windows is set if the host runs there.
	Windows bool
}

// ExitWake is how mayi tells its shell to wake the model. The host takes 2 for that, which is also the code of a crash.
const ExitWake = 3

// OnWindows is the value of Launch.Windows for this machine.
const OnWindows = runtime.GOOS == "windows"

// line is the call for a POSIX shell. Where it does not gate, it cannot fail: hosts
// take exit code 2, which is also that of a crashed Go program, as an order to go on.
func (l Launch) line() (string, error) {
	if l.Windows {
		return "", fmt.Errorf("install writes this hook for a POSIX shell, which the host does not use on Windows; add `mayi %s` by hand", strings.Join(l.Args, " "))
	}
	var words []string
	for _, word := range append([]string{l.Program}, l.Args...) {
		quoted, err := syntax.Quote(word, syntax.LangPOSIX)
		if err != nil {
			return "", fmt.Errorf("%q cannot be part of a hook's command: %w", word, err)
		}
		words = append(words, quoted)
	}
	if l.Background {
		words = append(words, fmt.Sprintf("|| test $? != %d || exit 2", ExitWake))
	} else if !l.Role.Gates() {
		words = append(words, "|| true")
	}
	return strings.Join(words, " "), nil
}

// Entry is a hook in any host's settings.
type Entry struct {
	Type       string            `json:"type"`
	Command    string            `json:"command,omitempty"`
	Bash       string            `json:"bash,omitempty"`
	Args       []string          `json:"args,omitempty"`
	Env        map[string]string `json:"env,omitempty"`
	Timeout    int64             `json:"timeout,omitempty"`
	TimeoutMs  int64             `json:"timeoutMs,omitempty"`
	TimeoutSec int64             `json:"timeoutSec,omitempty"`
	OnFailure  string            `json:"onFailure,omitempty"`
	OnError    string            `json:"onError,omitempty"`
	Wakes      bool              `json:"asyncRewake,omitempty"`
	// Install writes none of these, but a user may have.
	Async         bool   `json:"async,omitempty"`
	StatusMessage string `json:"statusMessage,omitempty"`
	Name          string `json:"name,omitempty"`
}

// blockingEntry is the entry of Claude Code and Codex. Only a gate blocks on failure: at a turn's end, that would start another turn.
func blockingEntry(l Launch) (Entry, error) {
	line, err := l.line()
	entry := Entry{Type: "command", Command: line, Timeout: int64(l.Wait.Seconds()), Wakes: l.Background}
	if l.Role.Gates() {
		entry.OnFailure = "block"
	}
	return entry, err
}

func blocksOnFailure(e Entry) bool { return e.OnFailure == "block" }

func waitInSeconds(e Entry) time.Duration {
	if e.Timeout == 0 {
		return 10 * time.Minute
	}
	return time.Duration(e.Timeout) * time.Second
}
