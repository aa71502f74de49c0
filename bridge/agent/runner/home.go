package runner

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/moby/sys/atomicwriter"
)

// HomeVariable names a folder that replaces both of a runner's.
const HomeVariable = "MAYI_RUNNER_DIR"

// Home is where a runner keeps things.
type Home struct {
	// State holds the projects, and each session's record and log. It lies among mayi's own files, which agents may not touch.
	State string
	// Work holds worktrees and attachments, which agents need.
	Work string
}

// HomeIn is the Home for a value of HomeVariable.
func HomeIn(dir string) Home {
	return Home{State: filepath.Join(dir, "mayi", "runner"), Work: filepath.Join(dir, "mayi-work")}
}

// FindHome returns this user's.
func FindHome() (Home, error) {
	if dir := os.Getenv(HomeVariable); dir != "" {
		dir, err := filepath.Abs(dir)
		return HomeIn(dir), err
	}
	settings, err := os.UserConfigDir()
	home, noHome := os.UserHomeDir()
	if err := cmp.Or(err, noHome); err != nil {
		return Home{}, fmt.Errorf("finding the runner's folders: %w; set %s", err, HomeVariable)
	}
	data := cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share"))
	return Home{State: HomeIn(settings).State, Work: HomeIn(data).Work}, nil
}

func (h Home) file(name string) string { return filepath.Join(h.State, name) }

// sessionFile is a file in a session's own folder, or with no name that folder.
func (h Home) sessionFile(id, name string) string {
	return filepath.Join(h.State, "sessions", safeName(id), name)
}

// workFile is sessionFile for what the agent may use.
func (h Home) workFile(id, name string) string { return filepath.Join(h.Work, safeName(id), name) }

// safeName makes one plain element of a path from someone else's text. It keeps the end, where the
// extension is: 50 letters of four bytes still leave room for a temporary file's prefix.
func safeName(text string) string {
	runes := []rune(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, text))
	return cmp.Or(strings.Trim(string(runes[max(0, len(runes)-50):]), ".-"), "_")
}

// write replaces a file whole, and returns once it would survive a loss of power.
func write(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := atomicwriter.WriteFile(path, data, 0o600); err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	_ = dir.Sync() // Windows cannot sync a folder
	return dir.Close()
}

func writeJSON[T any](path string, value T) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return write(path, data)
}

func readJSON[T any](path string) (value T, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return value, err
	}
	if err := json.Unmarshal(data, &value); err != nil {
		return value, fmt.Errorf("%s is damaged: %w", path, err)
	}
	return value, nil
}
