package kv

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
)

// ErrNotEmpty refuses an import that would mix two histories.
var ErrNotEmpty = errors.New("the target is not empty")

// RequireEmpty returns ErrNotEmpty if any table has a row.
func RequireEmpty(tx Tx) error {
	for _, table := range Tables() {
		if pairs, err := tx.Scan(table, Span{Limit: 1}); err != nil {
			return err
		} else if len(pairs) > 0 {
			return ErrNotEmpty
		}
	}
	return nil
}

// PageSize is how many rows of a table to read at a time, when all are wanted.
func PageSize(table Table) int {
	if table == Requests || table == Bodies {
		return 128 // each may be megabytes
	}
	return 4096
}

// Pages passes on every row of every table, with the span that read them. A
// table's last page is short, and may be empty.
func Pages(tx Tx, use func(Table, Span, []Pair) error) error {
	for _, table := range Tables() {
		span := Span{Limit: PageSize(table)}
		for {
			page, err := tx.Scan(table, span)
			if err == nil {
				err = use(table, span, page)
			}
			if err != nil {
				return err
			}
			if len(page) < span.Limit {
				break
			}
			span.Low = page[len(page)-1].Key + "\x00"
		}
	}
	return nil
}

// PutAll writes a page.
func PutAll(tx Tx, table Table, page []Pair) error {
	for _, pair := range page {
		if err := tx.Put(table, pair.Key, pair.Value); err != nil {
			return err
		}
	}
	return nil
}

// Compare fails unless both hold the same rows, which it counts.
func Compare(source, target Tx) (map[Table]int, error) {
	rows := map[Table]int{}
	same := func(a, b Pair) bool { return a.Key == b.Key && bytes.Equal(a.Value, b.Value) }
	return rows, Pages(source, func(table Table, span Span, page []Pair) error {
		copied, err := target.Scan(table, span)
		if err == nil && !slices.EqualFunc(page, copied, same) {
			err = fmt.Errorf("the copy of the table %q differs from the source, somewhere after its first %d rows", table, rows[table])
		}
		rows[table] += len(page)
		return err
	})
}
