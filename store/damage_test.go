package store

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"go.etcd.io/bbolt"

	"github.com/mayi/mayi/store/internal/bolt"
	"github.com/mayi/mayi/store/internal/kv"
)

var flips = flag.Int("flips", 400, "how many damaged files TestDamageIsRefusedOrHarmless tries")

func openBytes(dir string, content []byte) (*Store, error) {
	check(os.WriteFile(filepath.Join(dir, FileName), content, 0o600))
	return OpenFile(dir, time.Now)
}

// usedFile has trees of two levels, large values, tables inside their parent's page, and free pages with stale rows.
func usedFile(t *testing.T) (content []byte, all map[kv.Table]map[string]string) {
	path := filepath.Join(t.TempDir(), FileName)
	s := newSubject(t, must(bolt.Open(path, time.Now)))
	s.fill(40)
	s.pass(time.Hour)
	s.update(func(tx *Tx) { tx.PruneRequests(tx.Now(), 3) })
	var backup bytes.Buffer // the file without its unused tail
	check(s.Backup(t.Context(), &backup))
	return must(os.ReadFile(path))[:backup.Len()], rows(t, s.Store)
}

func TestDamageIsRefusedOrHarmless(t *testing.T) {
	t.Parallel()
	whole, want := usedFile(t)
	dir, pageSize, refused := t.TempDir(), os.Getpagesize(), 0
	try := func(what string, damage func(content []byte)) {
		content := bytes.Clone(whole)
		damage(content)
		s, err := openBytes(dir, content)
		if err != nil {
			if refused++; !strings.Contains(err.Error(), "Restore a backup") && !strings.Contains(err.Error(), "newer mayi") {
				t.Errorf("%s: an unclear refusal: %v", what, err)
			}
			return
		}
		defer s.Close()
		if !reflect.DeepEqual(rows(t, s), want) {
			t.Fatalf("%s: the store opened with other content", what)
		}
	}
	random, pages := rand.New(rand.NewPCG(9, 10)), len(whole)/pageSize
	for page := range pages {
		at, other := page*pageSize, random.IntN(pages)*pageSize
		try(fmt.Sprint("zeroed page ", page), func(c []byte) { clear(c[at:][:pageSize]) })
		try(fmt.Sprint("one row fewer on page ", page), func(c []byte) { c[at+10]-- })
		if page > 1 { // one meta page over the other is a sound, older file
			try(fmt.Sprint("overwritten page ", page), func(c []byte) { copy(c[at:], whole[other:][:pageSize]) })
		}
	}
	for range *flips {
		// Counts and pointers are at the start of a page.
		at, bit := random.IntN(pages)*pageSize+random.IntN(pick(random, 16, 80, 400, pageSize)), random.IntN(8)
		try(fmt.Sprintf("bit %d of byte %d", bit, at), func(c []byte) { c[at] ^= 1 << bit })
	}
	if t.Logf("%d of %d were refused", refused, *flips+3*pages-2); refused == 0 {
		t.Error("no damage reached the data")
	}
}

func TestAFileThatIsNotWholeIsRefusedAndLeftAlone(t *testing.T) {
	t.Parallel()
	whole, _ := usedFile(t)
	dir := t.TempDir()
	contents := [][]byte{nil, whole[:1], whole[:100], whole[:len(whole)-1], make([]byte, len(whole)), bytes.Repeat([]byte("text\n"), 9999)}
	for end := os.Getpagesize(); end < len(whole); end *= 2 {
		contents = append(contents, whole[:end])
	}
	for _, content := range contents {
		_, err := openBytes(dir, content)
		wantError(t, err, "it is damaged")
		if !bytes.Equal(must(os.ReadFile(filepath.Join(dir, FileName))), content) {
			t.Errorf("a file of %d bytes was changed", len(content))
		}
	}
}

func TestOtherFormatsAreRefused(t *testing.T) {
	t.Parallel()
	for want, change := range map[string]func(*bbolt.Tx) error{
		"newer mayi, in format 4": func(tx *bbolt.Tx) error { return tx.Bucket([]byte("meta")).Put([]byte("format"), []byte("4")) },
		"not a mayi database":     func(tx *bbolt.Tx) error { return tx.DeleteBucket([]byte("meta")) },
		`"grants" is missing`:     func(tx *bbolt.Tx) error { return tx.DeleteBucket([]byte(kv.Grants)) },
	} {
		dir := t.TempDir()
		check(must(OpenFile(dir, time.Now)).Close())
		db := must(bbolt.Open(filepath.Join(dir, FileName), 0, nil))
		check(db.Update(change))
		check(db.Close())
		_, err := OpenFile(dir, time.Now)
		wantError(t, err, want)
	}
}

func TestAFileIsPrivateAndHasOneUser(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "new")
	first := must(OpenFile(dir, time.Now))
	defer first.Close()
	_, err := OpenFile(dir, time.Now)
	wantError(t, err, "is a mayi daemon already running?")
	for _, file := range must(os.ReadDir(dir)) {
		known := file.Name() == FileName || file.Name() == LastCommitName
		if mode := must(file.Info()).Mode(); !known || (mode != 0o600 && runtime.GOOS != "windows") {
			t.Errorf("the folder holds %s, with mode %v", file.Name(), mode)
		}
	}
}
