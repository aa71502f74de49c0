package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/mayi/mayi/store/internal/kv"
)

const someID = "0000000100000000"

// audit appends entries, a minute apart, and returns the lines of the export.
func (s subject) audit(count int) []string {
	for i := range count {
		s.pass(time.Minute)
		s.update(func(tx *Tx) {
			tx.Audit(Entry{Event: EventVote, RequestID: someID, Actor: "alice", Detail: fmt.Sprint("同意 <&>\x00\xff", i)})
		})
	}
	return strings.Split(strings.TrimSuffix(string(s.export()), "\n"), "\n")
}

func verify(lines []string) (Chain, error) {
	return VerifyAudit(strings.NewReader(strings.Join(lines, "\n")))
}

func wantBroken(t testing.TB, what string, err error, seq uint64) {
	t.Helper()
	if broken, ok := errors.AsType[*BrokenChain](err); !ok || broken.Seq != seq {
		t.Errorf("%s: got %v, want a break at entry %d", what, err, seq)
	}
}

// rehashed is what a careful forger makes of a line.
func rehashed(line string) string {
	var e Entry
	check(json.Unmarshal([]byte(line), &e))
	e.Actor, e.Hash, e.Last = "mallory", "", false
	e.Hash = hexSum(must(json.Marshal(e)))
	return string(must(json.Marshal(e)))
}

func TestVerifyNamesTheFirstBadEntry(t *testing.T) {
	onEach(t, func(s subject) {
		lines := s.audit(6)
		chain := must(verify(lines))
		equal(s, "the chain", []uint64{uint64(chain.Entries), chain.FirstSeq, chain.LastSeq}, []uint64{6, 1, 6})
		for i, line := range lines {
			instead := func(what string, seq int, others ...string) {
				_, err := verify(slices.Concat(lines[:i], others, lines[i+1:]))
				wantBroken(s, fmt.Sprintf("entry %d %s", i+1, what), err, uint64(seq))
			}
			instead("removed", i+1)
			instead("edited", i+1, strings.Replace(line, "alice", "alicf", 1))
			instead("cut short", i+1, line[:len(line)/2])
			instead("with a new field", i+1, `{"approved":true,`+line[1:])
			instead("with a field twice", i+1, `{"actor":"mallory",`+line[1:])
			instead("with a field in other letters", i+1, `{"Actor":"mallory",`+line[1:])
			instead("repeated", i+2, line, line)
			instead("edited and hashed anew", i+2, rehashed(line))
		}
		for i := range 5 {
			_, err := verify(slices.Concat(lines[:i], []string{lines[i+1], lines[i]}, lines[i+2:]))
			wantBroken(s, "two swapped", err, []uint64{3, 2, 3, 4, 5}[i])
		}
		_, err := verify(lines[3:])
		wantBroken(s, "the first three removed", err, 1)
		_, err = verify([]string{lines[0], strings.Repeat("x", 2*maxLine)})
		wantBroken(s, "an endless line", err, 2)
		_, err = VerifyAudit(io.MultiReader(strings.NewReader(lines[0]+"\n"), iotest.ErrReader(errUndo)))
		equal(s, "a failed read", err, errUndo)
	})
}

func TestAnExportVerifiesHoweverItWasSaved(t *testing.T) {
	onEach(t, func(s subject) {
		lines := s.audit(3)
		plain, sorted := strings.Join(lines, "\n"), new(bytes.Buffer)
		for _, line := range lines {
			var fields map[string]any
			check(json.Unmarshal([]byte(line), &fields))
			encoder := json.NewEncoder(sorted)
			encoder.SetEscapeHTML(false)
			check(encoder.Encode(fields))
		}
		for name, text := range map[string]string{
			"CRLF":          strings.ReplaceAll(plain, "\n", "\r\n") + "\r\n\r\n",
			"a BOM":         "\ufeff" + plain,
			"UTF-16":        must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)),
			"spaced":        strings.ReplaceAll(plain, `":`, `": `),
			"re-serialised": sorted.String(),
		} {
			equal(s, name, must(VerifyAudit(strings.NewReader(text))), must(verify(lines)))
		}
	})
}

func TestTheChainVerifiesAfterPruning(t *testing.T) {
	onEach(t, func(s subject) {
		s.audit(8)
		s.update(func(tx *Tx) {
			cutoff := epoch.Add(5 * time.Minute)
			equal(s, "pruned", []int{tx.PruneAudit(cutoff, 0), tx.PruneAudit(cutoff, 3), tx.PruneAudit(cutoff, 3), tx.PruneAudit(cutoff, 3)}, []int{0, 3, 1, 0})
			equal(s, "the trail", []int{len(tx.Trail(someID, 99)), len(tx.Trail(someID, 2)), len(tx.Trail(someID[:4], 99))}, []int{4, 2, 0})
		})
		lines := s.audit(1)
		equal(s, "the start", must(verify(lines)).FirstSeq, 5)
		_, err := verify(lines[2:])
		wantBroken(s, "more removed than retention did", err, 5)

		for _, want := range []int{7, 0} {
			s.pass(time.Hour)
			s.update(func(tx *Tx) { equal(s, "pruned when idle", tx.PruneAudit(tx.Now(), 99), want) })
		}
		equal(s, "entries left", must(s.VerifyAudit(s.Context())).Entries, 1)
		equal(s, "trail rows left", len(rows(s.T, s.Store)[kv.Trails]), 0)
	})
}

func TestChangesInsideTheStoreAreCaught(t *testing.T) {
	onEach(t, func(s subject) {
		equal(s, "a new store", must(s.VerifyAudit(s.Context())), Chain{})
		lines := s.audit(3)
		after := func(what string, seq uint64, change func(*Tx)) {
			s.update(change)
			_, err := s.VerifyAudit(s.Context())
			wantBroken(s, what, err, seq)
		}
		after("the last hashed anew", 4, func(tx *Tx) { tx.put(kv.Audit, number(3), []byte(rehashed(lines[2]))) })
		after("the last removed", 3, func(tx *Tx) { tx.delete(kv.Audit, number(3)) })
		after("the first removed", 3, func(tx *Tx) { tx.delete(kv.Audit, number(1)) })
		after("all removed", 1, func(tx *Tx) { tx.delete(kv.Audit, number(2)) })
	})
}

type writerFunc func([]byte)

func (f writerFunc) Write(p []byte) (int, error) { f(p); return len(p), nil }

func TestALongExportIsOfOneMoment(t *testing.T) {
	onEach(t, func(s subject) {
		huge := strings.Repeat("\x01", maxLine)
		s.update(func(tx *Tx) {
			tx.Audit(Entry{Actor: huge, Detail: huge, Receipt: Receipt{MessageID: huge, Verified: huge}})
			for range 1999 {
				tx.Audit(Entry{Event: EventAsked})
			}
		})
		var export bytes.Buffer
		check(s.ExportAudit(s.Context(), writerFunc(func(p []byte) {
			export.Write(p)
			s.update(func(tx *Tx) { tx.Audit(Entry{}) })
		})))
		equal(s, "entries", must(VerifyAudit(&export)).Entries, 2000)
		s.pass(time.Hour)
		equal(s, "overtaken by retention", s.ExportAudit(s.Context(), writerFunc(func([]byte) {
			s.update(func(tx *Tx) { tx.PruneAudit(tx.Now(), 1500) })
		})), errPrunedMeanwhile)
	})
}

// FuzzVerifyAudit holds that whatever verifies with the true last hash has the true entries.
func FuzzVerifyAudit(f *testing.F) {
	s := must(OpenFile(f.TempDir(), func() time.Time { return epoch }))
	check(s.Update(f.Context(), func(tx *Tx) error {
		for range 3 {
			tx.Audit(Entry{Event: EventVote, Actor: "alice", Detail: "同意 <\x00"})
		}
		tx.PruneAudit(epoch.Add(time.Hour), 1)
		return nil
	}))
	var export bytes.Buffer
	check(errors.Join(s.ExportAudit(f.Context(), &export), s.Close()))
	truth := must(VerifyAudit(bytes.NewReader(export.Bytes())))
	f.Add(export.Bytes())
	f.Add(bytes.ReplaceAll(export.Bytes(), []byte(`":`), []byte(`": `)))
	f.Fuzz(func(t *testing.T, text []byte) {
		chain, err := VerifyAudit(bytes.NewReader(text))
		if _, broken := errors.AsType[*BrokenChain](err); (err != nil) != broken || (broken && chain != Chain{}) {
			t.Fatalf("got %+v and %v", chain, err)
		}
		if chain.LastHash == truth.LastHash && utf8.Valid(text) {
			equal(t, "the entries", entriesOf(text), entriesOf(export.Bytes()))
		}
	})
}

func entriesOf(export []byte) (entries []Entry) {
	for line := range bytes.Lines(bytes.TrimPrefix(export, []byte("\ufeff"))) {
		if line = bytes.TrimSpace(line); len(line) > 0 {
			var e Entry
			check(json.Unmarshal(line, &e))
			e.At, e.Last = e.At.UTC(), false
			entries = append(entries, e)
		}
	}
	return entries
}
