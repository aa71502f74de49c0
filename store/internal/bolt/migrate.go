package bolt

import (
	"strconv"

	"go.etcd.io/bbolt"

	"github.com/mayi/mayi/store/internal/kv"
)

// startMigration gives a file of an older format the tables of this one, and leaves the records to package store.
func startMigration(t *bbolt.Tx) error {
	if err := layOut(t); err != nil {
		return err
	}
	return tx{bolt: t}.Put(kv.Values, kv.Migrating, []byte("{}"))
}

// layOut adds the tables that are missing, and sets the format.
func layOut(t *bbolt.Tx) error {
	for _, table := range kv.Tables() {
		if _, err := t.CreateBucketIfNotExists([]byte(table)); err != nil {
			return err
		}
	}
	return setFormat(t, strconv.Itoa(kv.Format))
}
