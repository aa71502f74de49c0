package store

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxLine is far above any entry that mayi writes.
const maxLine = 1 << 20

// Chain describes an audit log that verifies.
type Chain struct {
	Entries  int    `json:"entries"`
	FirstSeq uint64 `json:"first_seq"`
	LastSeq  uint64 `json:"last_seq"`
	// LastHash, kept somewhere else, later proves that the chain up to here was not rewritten whole.
	LastHash string `json:"last_hash"`
}

// BrokenChain names the first bad entry of an audit log.
type BrokenChain struct {
	Seq   uint64 `json:"seq"`
	Line  int    `json:"line"`
	Fault string `json:"fault"`
}

func (b *BrokenChain) Error() string {
	return fmt.Sprintf("the audit log is broken at entry %d (line %d): %s", b.Seq, b.Line, b.Fault)
}

// VerifyAudit checks an export. A fault in the chain is a *BrokenChain.
func VerifyAudit(export io.Reader) (Chain, error) {
	var v verifier
	lines := bufio.NewScanner(transform.NewReader(export, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLine)
	for lines.Scan() {
		v.line++
		line := bytes.TrimSpace(lines.Bytes())
		if len(line) == 0 {
			continue
		}
		if fault := v.add(line); fault != "" {
			return Chain{}, errors.Join(lines.Err(), v.broken(fault))
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		v.line++
		return Chain{}, v.broken("the line is too long for an entry")
	case err != nil:
		return Chain{}, err
	case v.Entries > 0 && !v.ended:
		v.line++
		return Chain{}, v.broken("it is missing: the log stops before its last entry")
	case v.unvouched != "":
		return Chain{}, &BrokenChain{Seq: min(v.pruned+1, v.FirstSeq-1), Line: 1, Fault: "it is missing, and retention did not remove it"}
	}
	return v.Chain, nil
}

type verifier struct {
	Chain
	line  int
	ended bool
	// unvouched is the hash before the first entry, until a record of pruning names it.
	unvouched string
	// pruned is the last entry that retention claims to have removed.
	pruned uint64
}

func (v *verifier) broken(fault string) error {
	return &BrokenChain{Seq: v.LastSeq + 1, Line: v.line, Fault: fault}
}

// add takes the next entry, or says what is wrong with it.
func (v *verifier) add(line []byte) (fault string) {
	var e Entry
	if err := json.Unmarshal(line, &e); err != nil {
		return "it is not an entry: " + err.Error()
	}
	if v.Entries == 0 && e.Seq > 1 && e.Prev != "" {
		v.LastSeq, v.LastHash, v.unvouched = e.Seq-1, e.Prev, e.Prev
	}
	unhashed := e
	unhashed.Hash, unhashed.Last = "", false
	content, err := json.Marshal(unhashed)
	switch {
	case err != nil || hexSum(content) != e.Hash || !saysOnly(line, e):
		return "it was edited: its content does not match its hash"
	case e.Seq > v.LastSeq+1:
		return fmt.Sprintf("it is missing or out of place: entry %d stands there", e.Seq)
	case e.Seq <= v.LastSeq:
		return fmt.Sprintf("entry %d is repeated there", e.Seq)
	case e.Prev != v.LastHash:
		return "it does not follow from the entry before, which was edited and hashed anew"
	}
	v.Entries++
	if v.Entries == 1 {
		v.FirstSeq = e.Seq
	}
	if e.Event == EventPruned {
		v.pruned = e.PrunedSeq
		if e.PrunedHash == v.unvouched {
			v.unvouched = ""
		}
	}
	v.LastSeq, v.LastHash, v.ended = e.Seq, e.Hash, e.Last
	return ""
}

// saysOnly reports whether line holds exactly the fields of e. Spacing and order
// may differ, but no field may ride along outside the hash.
func saysOnly(line []byte, e Entry) bool {
	canonical, err := json.Marshal(e)
	if err != nil || bytes.Equal(canonical, line) {
		return err == nil
	}
	var known map[string]json.RawMessage
	if json.Unmarshal(canonical, &known) != nil {
		return false
	}
	// A map would hide a repeated name, of which some readers show the first value and others the last.
	fields := json.NewDecoder(bytes.NewReader(line))
	for _, err = fields.Token(); err == nil && fields.More(); err = fields.Decode(new(json.RawMessage)) {
		token, _ := fields.Token()
		name, _ := token.(string)
		if _, found := known[name]; !found {
			return false
		}
		delete(known, name)
	}
	return err == nil && len(known) == 0
}
