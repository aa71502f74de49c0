package store

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mayi/mayi/store/internal/kv"
)

var errUndo = errors.New("undo")

// tableModel is what one table should hold.
type tableModel map[string]string

func (m tableModel) scan(span kv.Span) (want [][2]string) {
	for _, key := range slices.Sorted(maps.Keys(m)) {
		if key >= span.Low && (span.High == "" || key < span.High) {
			want = append(want, [2]string{key, m[key]})
		}
	}
	if span.Reverse {
		slices.Reverse(want)
	}
	return want[:min(len(want), span.Limit)]
}

func (m tableModel) checkScan(t *testing.T, tx kv.Tx, table kv.Table, span kv.Span) {
	var got [][2]string
	for _, pair := range must(tx.Scan(table, span)) {
		got = append(got, [2]string{pair.Key, string(pair.Value)})
	}
	sameList(t, fmt.Sprintf("scan of %s, %#v", table, span), got, m.scan(span))
}

func oddKey(random *rand.Rand) string {
	const alphabet = "\x00\x01\\a\x80\xff"
	key := make([]byte, 1+random.IntN(4))
	for i := range key {
		key[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(key)
}

func oddSpan(random *rand.Rand) kv.Span {
	span := kv.Span{Reverse: random.IntN(2) == 0, Limit: 1 << random.IntN(10)}
	if random.IntN(3) > 0 {
		span.Low = oddKey(random)
	}
	if random.IntN(3) > 0 {
		span.High = oddKey(random)
	}
	return span
}

// step does one random thing to a table and its model. Runs of writes fill and empty whole pages.
func (m tableModel) step(t *testing.T, tx kv.Tx, table kv.Table, random *rand.Rand) {
	switch key := oddKey(random); random.IntN(10) {
	case 0, 1:
		for range random.IntN(60) {
			key, value := oddKey(random), strings.Repeat(key, random.IntN(3)*90)
			check(tx.Put(table, key, append([]byte(nil), value...)))
			m[key] = value
		}
	case 2:
		span := oddSpan(random)
		for _, row := range append(m.scan(span), [2]string{key}) {
			check(tx.Delete(table, row[0]))
			delete(m, row[0])
		}
	case 3:
		check(tx.Expect(table, append(slices.Sorted(maps.Keys(m)), key)))
	case 4, 5, 6:
		for _, key := range []string{key, key[:1], key[len(key)/2:]} {
			value, found, err := tx.Get(table, key)
			if want, there := m[key]; err != nil || found != there || string(value) != want {
				t.Errorf("get of %s %q: %q, %t, %v; want %q, %t", table, key, value, found, err, want, there)
			}
		}
	default:
		m.checkScan(t, tx, table, oddSpan(random))
	}
}

func TestTablesBehaveAsOrderedMaps(t *testing.T) {
	onEach(t, func(s subject) {
		random := rand.New(rand.NewPCG(1, 2))
		tables := []kv.Table{kv.Values, kv.Filters}
		committed := []tableModel{{}, {}}
		for round := 0; round < 60 && !s.Failed(); round++ {
			models := []tableModel{maps.Clone(committed[0]), maps.Clone(committed[1])}
			outcome := []error{nil, nil, nil, errUndo}[random.IntN(4)]
			err := s.backend.Update(s.Context(), func(tx kv.Tx) error {
				for range 40 {
					i := random.IntN(len(tables))
					models[i].step(s.T, tx, tables[i], random)
				}
				return outcome
			})
			if equal(s, "the error", err, outcome); err == nil {
				committed = models
			}
			check(s.backend.View(s.Context(), func(tx kv.Tx) error {
				for i, table := range tables {
					committed[i].checkScan(s.T, tx, table, kv.Span{Limit: everything})
				}
				return nil
			}))
		}
	})
}

func TestScansCrossPagesThatTheTransactionEmptied(t *testing.T) {
	onEach(t, func(s subject) {
		model := tableModel{}
		s.update(func(tx *Tx) {
			for i := range uint64(300) {
				model[number(i)] = strings.Repeat("x", 200)
				tx.put(kv.Due, number(i), []byte(model[number(i)]))
			}
		})
		s.update(func(tx *Tx) {
			for _, run := range [][2]uint64{{100, 200}, {250, 300}, {0, 50}, {0, 300}} {
				for i := run[0]; i < run[1]; i++ {
					tx.delete(kv.Due, number(i))
					delete(model, number(i))
				}
				for _, high := range []string{"", number(20), number(200), number(280)} {
					model.checkScan(s.T, tx.raw, kv.Due, kv.Span{High: high, Limit: 300})
					model.checkScan(s.T, tx.raw, kv.Due, kv.Span{High: high, Limit: 300, Reverse: true})
				}
			}
		})
	})
}

func TestLimitsOfKeysAndValues(t *testing.T) {
	onEach(t, func(s subject) {
		noise := make([]byte, 5<<20) // does not compress
		_ = must(rand.NewChaCha8([32]byte{}).Read(noise))
		longest := string(noise[:kv.MaxKey])
		s.update(func(tx *Tx) { tx.put(kv.Tokens, longest, noise) })
		if rows(s.T, s.Store)[kv.Tokens][longest] != string(noise) {
			s.Error("the value came back changed")
		}
		for _, key := range []string{"", longest + "x"} {
			wantError(s, s.tryUpdate(func(tx *Tx) { tx.put(kv.Tokens, key, nil) }), "takes no key")
			s.view(func(tx *Tx) {
				_, found := tx.get(kv.Tokens, key)
				equal(s, "found", found, false)
			})
		}
	})
}

func TestViewIsOneSnapshotAndCannotWrite(t *testing.T) {
	onEach(t, func(s subject) {
		save := func(uid uint32) { s.update(func(tx *Tx) { tx.SaveCursor("box", "INBOX", Cursor{NextUID: uid}) }) }
		save(1)
		s.view(func(tx *Tx) {
			save(2)
			cursor, _ := tx.Cursor("box", "INBOX")
			equal(s, "the cursor in the snapshot", cursor.NextUID, 1)
		})
		if s.View(s.Context(), func(tx *Tx) error { tx.SaveMailHealth(MailHealth{}); return nil }) == nil {
			s.Error("a view wrote")
		}
	})
}
