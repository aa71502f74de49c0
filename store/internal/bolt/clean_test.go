package bolt

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/mayi/mayi/store/internal/kv"
)

func TestOnlyAFileThatIsAsItWasLeftSkipsTheCheck(t *testing.T) {
	defer func(size int64) { alwaysChecked = size }(alwaysChecked)
	alwaysChecked = 0
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	path := filepath.Join(t.TempDir(), "mayi.db")
	for range 2 {
		db, err := Open(path, time.Now)
		must(err)
		if _, err := os.Stat(markPath(path)); err == nil {
			t.Error("a crash now would leave the mark")
		}
		must(db.Update(t.Context(), func(tx kv.Tx) error { return tx.Put(kv.Values, "a", []byte("precious")) }))
		must(db.Close())
		if !leftClean(path) || Check(path) != nil {
			t.Error("a clean stop is not known for one")
		}
	}
	before, _ := os.Stat(path)
	content, _ := os.ReadFile(path)
	must(os.WriteFile(path+".new", bytes.ReplaceAll(content, []byte("precious"), []byte("pernicio")), 0o600))
	must(os.Chtimes(path+".new", before.ModTime(), before.ModTime()))
	must(os.Rename(path+".new", path))
	if _, err := Open(path, time.Now); err == nil || Check(path) == nil {
		t.Error("the damage was missed")
	}
}
