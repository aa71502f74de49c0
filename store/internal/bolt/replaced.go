package bolt

import (
	"context"
	"os"
	"strconv"

	"github.com/mayi/mayi/store/internal/kv"
)

// A plain copy of the file has no kv.IsBackup, nor has a backup of format 1 or 2. So each start and stop notes
// beside the file how far it had come. A file that stands before that has been put back, and is marked.

// LastCommitSuffix ends the name of that note.
const LastCommitSuffix = ".last"

func (d *DB) noteLastCommit(path string) {
	_ = os.WriteFile(path+LastCommitSuffix, strconv.AppendInt(nil, d.flushed.Load(), 10), 0o600) // a full disk must not keep the store shut
}

func (d *DB) markIfPutBack(path string) error {
	note, _ := os.ReadFile(path + LastCommitSuffix)
	if noted, _ := strconv.ParseInt(string(note), 10, 64); d.flushed.Load() < noted {
		return d.Update(context.Background(), func(t kv.Tx) error { return t.Put(kv.Values, kv.IsBackup, nil) })
	}
	return nil
}
