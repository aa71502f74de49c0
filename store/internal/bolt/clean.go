package bolt

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// A large file takes many seconds to check. So a clean stop leaves a mark beside it, which describes the
// file as it was left. The check is skipped if the mark still fits. A crash leaves none, since opening removes it.

// alwaysChecked is the size up to which the check takes too little time to be worth skipping. Tests lower it.
var alwaysChecked int64 = 32 << 20

func markPath(path string) string { return path + ".clean" }

// fingerprint changes with any write to the file, and when another file takes its place. It is empty for a small file.
func fingerprint(path string) string {
	info, err := os.Stat(path)
	if err != nil || info.Size() <= alwaysChecked {
		return ""
	}
	return fmt.Sprintln(info.Size(), info.ModTime().UnixNano(), identity(path))
}

func leftClean(path string) bool {
	mark, _ := os.ReadFile(markPath(path))
	return len(mark) > 0 && string(mark) == fingerprint(path)
}

func markClean(path string) {
	if mark := fingerprint(path); mark != "" {
		_ = os.WriteFile(markPath(path), []byte(mark), 0o600) // without it, the next start only takes longer
	}
}

func unmark(path string) error {
	if err := os.Remove(markPath(path)); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return syncDir(filepath.Dir(path))
}

// Check reads the whole file, as Open does after a crash. If it finds a fault, so will the next Open.
func Check(path string) error {
	err := explain(path, inspect(path))
	if err != nil {
		_ = unmark(path) // whoever may only read the folder has still been told
	}
	return err
}
