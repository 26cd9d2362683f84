package pak

// A signature covers a tree of hashes, where a flat list would make a game read
// all of it to mount a pak. The leaves of long entries are placed by offset, so
// that no column is needed to find them.

import (
	"context"
	"crypto/sha256"
	"runtime"
	"slices"

	"github.com/abuild/abuild/internal/parallel"
)

const (
	pieceSize = 256 << 10
	fanOut    = 16
)

type digest = [sha256.Size]byte

// treeShape numbers a pak's leaves: its pages, its rows, then its later pieces.
type treeShape struct{ pages, rows, leaves int64 }

func (x *index) treeShape() treeShape {
	pages, rows := divideUp(x.headEnd, indexPage), int64(x.Entries)
	return treeShape{pages, rows, pages + rows + divideUp(int64(x.FileSize), pieceSize)}
}

func divideUp(n, by int64) int64 { return (n + by - 1) / by }

// size is the bytes of all the levels.
func (s treeShape) size() int64 {
	hashes := s.leaves
	for count := s.leaves; count > fanOut; {
		count = divideUp(count, fanOut)
		hashes += count
	}
	return hashes * sha256.Size
}

// piece is a range of the file with the number of its leaf.
type piece struct {
	section
	leaf int64
}

func (s treeShape) pieces(row int64, e *Entry) []piece {
	pieces := []piece{{section{e.Offset, min(e.StoredSize, pieceSize)}, s.pages + row}}
	for at, end := e.Offset+pieceSize, e.Offset+e.StoredSize; at < end; at += pieceSize {
		pieces = append(pieces, piece{section{at, min(end-at, pieceSize)}, s.pages + s.rows + at/pieceSize})
	}
	return pieces
}

type tree struct {
	treeShape
	levels []byte // as a signature block holds them
	digest digest
}

func (t *tree) leaf(i int64) []byte { return t.levels[i*sha256.Size:][:sha256.Size] }

// hashesOf returns the leaves of a row, one after another.
func (t *tree) hashesOf(row int64, e *Entry) (hashes []byte) {
	for _, p := range t.pieces(row, e) {
		hashes = append(hashes, t.leaf(p.leaf)...)
	}
	return hashes
}

// hashTree hashes a pak whose entries and layout have been verified.
func (x *index) hashTree(ctx context.Context, entries []Entry, l *Layout) (*tree, error) {
	t := &tree{treeShape: x.treeShape()}
	t.levels = make([]byte, t.leaves*sha256.Size, t.size())
	for p := range t.pages {
		hash := sha256.Sum256(l.Head[p*indexPage : min((p+1)*indexPage, x.headEnd)])
		copy(t.leaf(p), hash[:])
	}
	if err := t.hashEntries(interruptible{ctx, x.file}, entries, l.Stored); err != nil {
		return nil, err
	}
	level := t.levels
	for len(level) > fanOut*sha256.Size {
		start := len(t.levels)
		for group := range slices.Chunk(level, fanOut*sha256.Size) {
			hash := sha256.Sum256(group)
			t.levels = append(t.levels, hash[:]...)
		}
		level = t.levels[start:]
	}
	t.digest = sha256.Sum256(slices.Concat(l.Head[:headerSize], level))
	return t, nil
}

// hashEntries fills the leaves of entries, reading only those that are stored.
func (t *tree) hashEntries(file interruptible, entries []Entry, stored []int) error {
	var pieces []piece
	firstLeaf := make(map[section]int64, len(stored))
	for _, i := range stored {
		own := t.pieces(int64(i), &entries[i])
		firstLeaf[own[0].section] = own[0].leaf
		pieces = append(pieces, own...)
	}
	err := parallel.TryRows(runtime.GOMAXPROCS(0), len(pieces), indexPage, func(from, to int) error {
		buffer := make([]byte, 0)
		for _, p := range pieces[from:to] {
			buffer = slices.Grow(buffer[:0], int(p.size))[:p.size]
			if err := readFull(file, buffer, p.start); err != nil {
				return err
			}
			hash := sha256.Sum256(buffer)
			copy(t.leaf(p.leaf), hash[:])
		}
		return nil
	})
	for i, e := range entries {
		copy(t.leaf(t.pages+int64(i)), t.leaf(firstLeaf[section{e.Offset, min(e.StoredSize, pieceSize)}]))
	}
	return err
}
