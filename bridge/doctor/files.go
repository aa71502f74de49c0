package doctor

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mayi/mayi/config"
)

const (
	anyAccess   fs.FileMode = 0o077
	writeAccess fs.FileMode = 0o022
	otherUsers  fs.FileMode = 0o007
)

func (e *exam) guardedFiles() []config.Guarded {
	files := []config.Guarded{{Path: e.ClientPath, Holds: "an agent key", Secret: true}}
	s := e.settings
	if s == nil {
		return files
	}
	files = append(files, s.GuardedFiles(e.ConfigPath)...)
	stored, _ := os.ReadDir(s.DataDir) // There is none before the first run.
	for _, entry := range stored {
		if entry.Type().IsRegular() {
			files = append(files, config.Guarded{Path: filepath.Join(s.DataDir, entry.Name()), Holds: "the daemon's data", Secret: true})
		}
	}
	return files
}

func (e *exam) checkFiles(context.Context) {
	if runtime.GOOS == "windows" {
		e.skip("file modes", "Windows has access lists instead; keep the settings and data in a folder of the daemon's user")
		return
	}
	seen, loose := 0, 0
	for _, file := range e.guardedFiles() {
		info, err := os.Stat(file.Path)
		if err != nil {
			continue
		}
		seen++
		open := info.Mode() & anyAccess
		if !file.Secret {
			open &= writeAccess
		}
		if open != 0 {
			loose++
			e.reportLoose(file, info.Mode().Perm(), open)
		}
	}
	if seen > 0 && loose == 0 {
		e.ok("file modes", "other users can reach no key, password or data")
	}
}

func (e *exam) reportLoose(file config.Guarded, mode, open fs.FileMode) {
	status, who := Fail, "every user"
	if open&otherUsers == 0 {
		status, who = Warn, "its group"
	} else if shielded(file.Path) {
		status, who = Warn, "every user, but for a folder above it"
	}
	quoted, err := syntax.Quote(file.Path, syntax.LangBash)
	if err != nil {
		quoted = "FILE"
	}
	e.found("file modes", status, fmt.Sprintf("%s holds %s, and its mode %04o opens it to %s", file.Path, file.Holds, mode, who),
		fmt.Sprintf("chmod %o %s", mode&^anyAccess, quoted))
}

// shielded says whether some folder above the file keeps other users out.
func shielded(path string) bool {
	const othersEnter = 0o001
	path, err := filepath.Abs(path)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	for err == nil && path != filepath.Dir(path) {
		path = filepath.Dir(path)
		if info, err := os.Stat(path); err == nil && info.Mode()&othersEnter == 0 {
			return true
		}
	}
	return false
}

// checkUsers rests on two facts about whoever runs it: it has an agent key, and it has read the daemon's secrets.
func (e *exam) checkUsers(context.Context) {
	switch {
	case e.settings == nil:
	case e.Packaged:
		e.ok("users", "the daemon has a user of its own")
	case e.Agent == nil:
		e.ok("users", "this user can read the daemon's settings, and has no agent key")
	default:
		e.found("users", Warn, "agent and daemon share a user: an agent running as this user can read the mailbox login and the admin key, and so approve its own requests",
			"Run the daemon as another user or on another host, and give agents only the client file.")
	}
}
