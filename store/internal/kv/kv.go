// Package kv is the contract of a back end: ordered tables of bytes, changed in
// transactions. A back end stores and commits. Records, indexes and the audit
// chain are built once, above it, so they cannot differ between back ends.
package kv

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"
)

// Format is the version of the stored layout: the tables, their keys and their records.
const Format = 3

// ErrNewer refuses a store that this release would misread.
var ErrNewer = errors.New("it was written by a newer mayi")

// CheckFormat refuses a format above Format.
func CheckFormat(format int) error {
	if format > Format {
		return fmt.Errorf("%w, in format %d, and this one reads up to format %d. Upgrade mayi", ErrNewer, format, Format)
	}
	return nil
}

// MaxKey is the longest key in bytes. A PostgreSQL index takes little more.
const MaxKey = 2000

// Table names an ordered map. Keys compare as bytes, may hold any byte, and are 1 to MaxKey bytes long.
type Table string

// The tables. Package store describes their keys where it writes them.
// Values stays small and nearly every write needs it, so a back end may read it whole.
const (
	Values     Table = "values"
	Requests   Table = "requests"
	Filters    Table = "filters"
	Relays     Table = "relays"
	Tokens     Table = "tokens"
	Due        Table = "due"
	Events     Table = "events"
	Replies    Table = "replies"
	Grants     Table = "grants"
	GrantIndex Table = "grant_index"
	Outbox     Table = "outbox"
	Audit      Table = "audit"
	Trails     Table = "trails"
	Logins     Table = "logins"
	Bodies     Table = "bodies"
	Sessions   Table = "sessions"
	Orders     Table = "orders"
	Runners    Table = "runners"
)

// Tables lists every table.
func Tables() []Table { return TablesOf(Format) }

// TablesOf lists the tables that a store of some format has.
func TablesOf(format int) []Table {
	tables := []Table{Values, Requests, Filters, Relays, Tokens, Due, Events, Replies, Grants, GrantIndex, Outbox, Audit, Trails, Logins}
	if format >= 2 {
		tables = append(tables, Bodies, Sessions)
	}
	if format >= 3 {
		tables = append(tables, Orders, Runners)
	}
	return tables
}

// Pair is a row. Value is valid only until its transaction ends.
type Pair struct {
	Key   string
	Value []byte
}

// Span selects the keys from Low up to but not including High. An empty High is no bound.
type Span struct {
	Low, High string
	Reverse   bool
	// Limit is the most rows to return. It is never zero.
	Limit int
}

// Prefix returns the span of the keys that begin with prefix.
func Prefix(prefix string, limit int) Span {
	high := []byte(prefix)
	for len(high) > 0 && high[len(high)-1] == 0xff {
		high = high[:len(high)-1]
	}
	if len(high) > 0 {
		high[len(high)-1]++
	}
	return Span{Low: prefix, High: string(high), Limit: limit}
}

// Tx is a transaction, used by one goroutine. It sees one snapshot and its own writes.
type Tx interface {
	// Now is the time by the clock that all users of the back end share.
	Now() time.Time
	Get(table Table, key string) (value []byte, found bool, err error)
	// Expect says that these rows will be got next, so that a distant back end can fetch them together.
	Expect(table Table, keys []string) error
	Scan(table Table, span Span) ([]Pair, error)
	// Put copies value.
	Put(table Table, key string, value []byte) error
	Delete(table Table, key string) error
	// Announce tells other processes, if the transaction commits, that these topics changed.
	Announce(topics []string) error
}

// The keys in Values that a back end knows of.
const (
	// OAuthToken is the mailbox's login that replicas share.
	OAuthToken = "oauth-token"
	// Migrating is set to "{}" in the transaction that raises an older format. Package store then rewrites the records.
	Migrating = "migrating"
	// IsBackup is set, to nothing, in a copy that may have been left behind by the store that it was taken from.
	IsBackup = "is-backup"
)

// Backend is a place where tables are kept.
type Backend interface {
	// View runs read on durable data. A write in it fails.
	View(ctx context.Context, read func(Tx) error) error
	// Update runs write alone among the writers of all processes, and returns
	// nil only once its changes are durable. An error from write undoes them;
	// after any other error they may or may not stand.
	Update(ctx context.Context, write func(Tx) error) error
	// Import copies in every row of from, or fails with ErrNotEmpty. No process
	// ever opens a part of the copy. Nothing else in this one may use the tables meanwhile.
	Import(ctx context.Context, from Tx) error
	// Shared reports whether other processes may use the same tables.
	Shared() bool
	// Listen passes on what other processes announce, until ctx ends. It calls
	// changed with no topics whenever something may have been missed.
	Listen(ctx context.Context, changed func(topics []string))
	// Lead waits until this process alone leads, then calls work. The context
	// of work ends when the lead is lost. Lead returns when work does.
	Lead(ctx context.Context, work func(context.Context)) error
	// Backup writes a consistent copy, as a bbolt file in which IsBackup is set.
	Backup(ctx context.Context, w io.Writer) error
	Close() error
}
