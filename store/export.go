package store

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/mayi/mayi/store/internal/kv"
)

var errPrunedMeanwhile = errors.New("retention removed entries during the export; export again")

// ExportAudit writes the chain as it stands now to w, as JSON Lines. It reads in
// short transactions, so a slow reader holds nothing up.
func (s *Store) ExportAudit(ctx context.Context, w io.Writer) error {
	for e := new(export); !e.done; {
		if err := s.View(ctx, e.readPage); err != nil {
			return err
		}
		if _, err := w.Write(e.lines); err != nil {
			return err
		}
	}
	return nil
}

type export struct {
	// end is the head as it was when the export began.
	end   head
	next  string
	lines []byte
	done  bool
}

func (e *export) readPage(t *Tx) error {
	const page = 1000
	if e.next == "" {
		e.end = *t.readHead()
	} else if len(t.scan(kv.Audit, kv.Span{High: e.next, Limit: 1})) == 0 {
		return errPrunedMeanwhile
	}
	last := number(e.end.LastEntry)
	pairs := t.scan(kv.Audit, kv.Span{Low: e.next, High: after(last), Limit: page})
	e.lines, e.done = e.lines[:0], len(pairs) < page
	if len(pairs) == 0 && e.next == "" && e.end.LastEntry > 0 {
		// An empty export would pass for that of a new store. The end mark alone does not verify.
		e.lines = append(e.lines, `{"last":true}`+"\n"...)
	}
	for _, pair := range pairs {
		line := pair.Value
		if pair.Key == last {
			// The end is marked only if it is the one that the store remembers.
			e.done = true
			if bytes.HasSuffix(line, []byte(`"hash":"`+e.end.EntryHash+`"}`)) {
				line = withField(bytes.Clone(line), `"last":true`)
			}
		}
		e.lines, e.next = append(append(e.lines, line...), '\n'), after(pair.Key)
	}
	return nil
}
