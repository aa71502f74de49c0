package bolt

import (
	"strconv"

	"go.etcd.io/bbolt"

	"github.com/mayi/mayi/store/internal/kv"
)

// migrate gives a file of an older format the tables of this one, and sets kv.Migrating.
func migrate(db *bbolt.DB) error {
	var format int
	err := db.View(func(t *bbolt.Tx) (err error) {
		format, err = storedFormat(t)
		return err
	})
	if err != nil || format == kv.Format {
		return err
	}
	return db.Update(func(t *bbolt.Tx) error {
		if err := layOut(t); err != nil {
			return err
		}
		return tx{bolt: t}.Put(kv.Values, kv.Migrating, []byte("{}"))
	})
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
