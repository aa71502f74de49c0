package hook

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// mark is a file by which one run of the hook tells later ones something. It is empty if the user has no cache folder.
type mark string

const marksLast = 24 * time.Hour

func markOf(names ...string) mark {
	cache, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return mark(filepath.Join(cache, "mayi", "hooks", fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q", names)))))
}

func (m mark) isSet() bool {
	_, err := os.Stat(string(m))
	return err == nil
}

// setOnce reports whether this call set the mark. It also clears out old marks.
func (m mark) setOnce() bool {
	folder := filepath.Dir(string(m))
	if m == "" || os.MkdirAll(folder, 0o700) != nil {
		return false
	}
	others, _ := os.ReadDir(folder)
	for _, other := range others {
		if info, err := other.Info(); err == nil && time.Since(info.ModTime()) > marksLast {
			_ = os.Remove(filepath.Join(folder, other.Name())) // another hook may have been quicker
		}
	}
	file, err := os.OpenFile(string(m), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	return err == nil && file.Close() == nil
}

func (m mark) clear() { _ = os.Remove(string(m)) } // it need not be set
