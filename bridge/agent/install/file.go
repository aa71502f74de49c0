package install

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/moby/sys/atomicwriter"
)

// Change tells what was done to one file. It quotes nothing of the user's, since settings hold secrets.
type Change struct {
	File  string
	Lines []string
}

// file is the text of a settings file, and an account of what has been done to it since it was read.
type file struct {
	Change
	// text lacks the byte-order mark, if there was one. Some hosts cannot read a file with it, so it is not written back.
	text []byte
	mark bool
	// gone is set if the file is to be removed.
	gone bool
}

// readFile takes a missing file for an empty one.
func readFile(path string) (file, error) {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return file{}, err
	}
	text, mark := bytes.CutPrefix(text, []byte("\ufeff"))
	return file{Change: Change{File: path}, text: text, mark: mark}, nil
}

func (f *file) note(format string, args ...any) {
	f.Lines = append(f.Lines, fmt.Sprintf(format, args...))
}

func (f *file) newline() string {
	if bytes.Contains(f.text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// write replaces the file in one step, so that a host never reads half of it.
// It keeps the file's mode, and a link to it, as dotfile managers make.
func (f *file) write() error {
	if f.gone {
		return os.Remove(f.File)
	}
	path, mode := f.File, fs.FileMode(0o600)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
		path, err = filepath.EvalSymlinks(path)
		if err != nil {
			return err
		}
	} else if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s is a link that leads nowhere", path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomicwriter.WriteFile(path, f.text, mode)
}
