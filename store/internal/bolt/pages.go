package bolt

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"slices"
)

// This file checks the structure of a bbolt file, version 2, with plain reads.
// bbolt's Tx.Check trusts every count and pointer, so on a damaged file it may
// loop, exhaust memory or fault beyond recovery; and it passes a leaf whose
// count has shrunk, which silently drops rows.

const (
	// A page begins: id (8 bytes), kind (2), count of elements (2), further pages that it fills (4).
	headerSize = 16
	// A branch element is: offset (4), key size (4), child (8).
	// A leaf element is: flags (4), offset (4), key size (4), value size (4).
	elementSize = 16
	// A bucket's value is: root page (8), sequence (8), and its only leaf if the root is zero.
	bucketSize = 16

	branchPage, leafPage, freelistPage = 0x01, 0x02, 0x10
	bucketFlag                         = 0x01
	// maxDepth is far above the height of any real tree.
	maxDepth = 64
)

func u16(b []byte) uint64 { return uint64(binary.NativeEndian.Uint16(b)) }
func u32(b []byte) uint64 { return uint64(binary.NativeEndian.Uint32(b)) }
func u64(b []byte) uint64 { return binary.NativeEndian.Uint64(b) }

type meta struct{ root, freelist, pages, txid uint64 }

// newestMeta demands that both meta pages are whole. Given one bad page bbolt quietly
// uses the other, which undoes the last commit and could revive a revoked grant.
func newestMeta(file *os.File, pageSize int) (newest meta, err error) {
	const summed = 56 // the fields under an FNV-1a sum
	for id := range 2 {
		var page [headerSize + summed + 8]byte
		if _, err := file.ReadAt(page[:], int64(id*pageSize)); err != nil {
			return meta{}, err
		}
		fields, sum := page[headerSize:], fnv.New64a()
		sum.Write(fields[:summed])
		if sum.Sum64() != u64(fields[summed:]) {
			return meta{}, fmt.Errorf("meta page %d fails its checksum", id)
		}
		if m := (meta{u64(fields[16:]), u64(fields[32:]), u64(fields[40:]), u64(fields[48:])}); m.txid >= newest.txid {
			newest = m
		}
	}
	return newest, nil
}

// checkPages demands that every page is well formed, and either free or in one place in the tree.
func checkPages(file *os.File, pageSize int) error {
	m, err := newestMeta(file, pageSize)
	if err != nil {
		return err
	}
	if info, err := file.Stat(); err != nil {
		return err
	} else if size := m.pages * uint64(pageSize); uint64(info.Size()) < size {
		return fmt.Errorf("the file is truncated, to %d of %d bytes", info.Size(), size)
	}
	w := walker{file: file, pageSize: uint64(pageSize), claimed: make([]bool, m.pages)}
	if err := errors.Join(w.claim(0, 2), w.freelist(m.freelist), w.tree(m.root, place{})); err != nil {
		return err
	}
	if id := slices.Index(w.claimed, false); id >= 0 {
		return fmt.Errorf("page %d is neither used nor free", id)
	}
	return nil
}

type walker struct {
	file     *os.File
	pageSize uint64
	claimed  []bool
	// buffers has one for each depth.
	buffers [maxDepth][]byte
}

func (w *walker) claim(id, count uint64) error {
	if total := uint64(len(w.claimed)); id >= total || count > total-id {
		return fmt.Errorf("page %d reaches past the end", id)
	}
	for i := id; i < id+count; i++ {
		if w.claimed[i] {
			return fmt.Errorf("page %d is used twice", i)
		}
		w.claimed[i] = true
	}
	return nil
}

// read claims a page with those that it runs over into.
func (w *walker) read(id uint64, depth int) ([]byte, error) {
	if err := w.claim(id, 1); err != nil {
		return nil, err
	}
	page := slices.Grow(w.buffers[depth][:0], int(w.pageSize))[:w.pageSize]
	if _, err := w.file.ReadAt(page, int64(id*w.pageSize)); err != nil {
		return nil, err
	}
	if u64(page) != id {
		return nil, fmt.Errorf("page %d has a bad header", id)
	}
	if more := u32(page[12:]); more > 0 {
		if err := w.claim(id+1, more); err != nil {
			return nil, err
		}
		page = append(page, make([]byte, more*w.pageSize)...)
		if _, err := w.file.ReadAt(page[w.pageSize:], int64((id+1)*w.pageSize)); err != nil {
			return nil, err
		}
	}
	w.buffers[depth] = page
	return page, nil
}

func (w *walker) freelist(id uint64) error {
	page, err := w.read(id, 0)
	if err != nil {
		return err
	}
	count, ids := u16(page[10:]), page[headerSize:]
	if count == 0xffff {
		count, ids = u64(ids), ids[8:]
	}
	if u16(page[8:]) != freelistPage || count > uint64(len(ids)/8) {
		return errors.New("the list of free pages has a bad header")
	}
	for i := range count {
		if err := w.claim(u64(ids[8*i:]), 1); err != nil {
			return err
		}
	}
	return nil
}

// place is where a node stands: its keys lie from low up to high, where nil is no bound.
type place struct {
	low, high []byte
	depth     int
	// inTable is false in the tree of tables.
	inTable bool
}

func (w *walker) tree(id uint64, at place) error {
	if at.depth == maxDepth {
		return errors.New("the tree is too deep")
	}
	page, err := w.read(id, at.depth)
	if err != nil {
		return err
	}
	if u16(page[10:]) == 0 && at.inTable {
		return fmt.Errorf("page %d has lost its rows", id)
	}
	return w.node(id, page, at)
}

func (w *walker) node(id uint64, page []byte, at place) error {
	elements, ok := elementsOf(page)
	if !ok {
		return fmt.Errorf("page %d is malformed", id)
	}
	for i, e := range elements {
		below := place{low: e.key, high: at.high, depth: at.depth + 1, inTable: at.inTable}
		if i+1 < len(elements) {
			below.high = elements[i+1].key
		}
		var err error
		switch {
		case bytes.Compare(e.key, at.low) < 0 || (below.high != nil && bytes.Compare(e.key, below.high) >= 0):
			err = fmt.Errorf("page %d has keys out of order", id)
		case u16(page[8:]) == branchPage:
			err = w.tree(e.child, below)
		case !at.inTable && e.flags == bucketFlag:
			err = w.bucket(id, e.value, place{depth: below.depth, inTable: true})
		case !at.inTable || e.flags != 0:
			err = fmt.Errorf("page %d confuses rows and tables", id)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) bucket(id uint64, value []byte, at place) error {
	if len(value) == bucketSize {
		return w.tree(u64(value), at)
	}
	const empty = bucketSize + headerSize
	if len(value) < empty || u64(value) != 0 {
		return fmt.Errorf("page %d has a malformed table", id)
	}
	leaf := value[bucketSize:]
	if u16(leaf[8:]) != leafPage || (u16(leaf[10:]) == 0) != (len(value) == empty) {
		return fmt.Errorf("page %d has a malformed table", id)
	}
	return w.node(id, leaf, at)
}

type element struct {
	key, value   []byte
	flags, child uint64
}

// elementsOf relies on bbolt packing keys and values right behind the elements,
// so that a changed count, offset or size shows as a gap or an overlap.
func elementsOf(page []byte) (elements []element, ok bool) {
	kind, count := u16(page[8:]), u16(page[10:])
	next := headerSize + count*elementSize
	if (kind != branchPage && kind != leafPage) || next > uint64(len(page)) {
		return nil, false
	}
	elements = make([]element, count)
	for i := range count {
		start, e := headerSize+i*elementSize, &elements[i]
		var offset, keySize, valueSize uint64
		if raw := page[start:]; kind == branchPage {
			offset, keySize, e.child = u32(raw), u32(raw[4:]), u64(raw[8:])
		} else {
			e.flags, offset, keySize, valueSize = u32(raw), u32(raw[4:]), u32(raw[8:]), u32(raw[12:])
		}
		end := next + keySize + valueSize
		if start+offset != next || keySize == 0 || end > uint64(len(page)) {
			return nil, false
		}
		e.key, e.value, next = page[next:next+keySize], page[next+keySize:end], end
	}
	return elements, true
}
