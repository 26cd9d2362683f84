package memo

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"math/bits"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/abuild/abuild/internal/busy"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/rmtree"
	"github.com/abuild/abuild/internal/stamp"
	"github.com/abuild/abuild/internal/wire"
)

const (
	// maxRoots is how many different requests keep their nodes.
	maxRoots = 32
	// A delta may grow to one part in maxDelta of its base.
	maxDelta = 4
)

// Save keeps the nodes that root and other recent roots rest on. Summary gives summary
// back for as long as nothing moves. temp makes a file on the graph's file system.
func (s *Snapshot) Save(temp func() (*os.File, error), root *Node, summary []byte) error {
	if !s.touched.Load() && s.Summary(root.key) != nil {
		return nil
	}
	w := &saver{Snapshot: s, roots: []savedRoot{{root.id, root.index, summary}}}
	for _, r := range s.saved.roots {
		if s.status[r.index] != current {
			r.summary = nil
		}
		if r.id != root.id && len(w.roots) < maxRoots {
			w.roots = append(w.roots, r)
		}
	}
	var tops []uint32
	for _, r := range w.roots {
		tops = append(tops, r.index)
	}
	w.kept = w.reach(tops, 0)
	name, salt := s.File+deltaSuffix, s.saved.base.header.sum
	if w.isDelta = w.planDelta(); !w.isDelta {
		name, salt = s.File, s.Salt
		w.planBase()
	}
	f, err := temp()
	if err != nil {
		return err
	}
	if err := errors.Join(w.write(f, salt), f.Close()); err != nil {
		return err
	}
	// Renaming over a file makes ext4 write the new one out at once, to be safe from a
	// power cut. The checksums see to that.
	_, _ = rmtree.Remove(s.File+deltaSuffix), rmtree.Remove(name)
	_ = os.Chtimes(s.File, time.Now(), time.Now()) // The base is in use for as long as a delta is.
	return busy.Rename(f.Name(), name)
}

// saver writes one layer.
type saver struct {
	*Snapshot
	roots   []savedRoot
	isDelta bool
	order   []uint32 // the indexes of the nodes whose records it holds
	// kept are the nodes that a root leads to. A delta marks the others stale, so that
	// nothing is checked for them. A base drops them, and numbers the rest again.
	kept    []bool
	renamed []uint32
}

func (w *saver) keeps(index uint32) bool { return w.kept[index] }

func (w *saver) newIndex(index uint32) uint32 {
	if w.isDelta {
		return index
	}
	return w.renamed[index]
}

// rewritten returns the node if its data is not what was saved.
func (w *saver) rewritten(index uint32) *Node {
	if n := w.nodes[index]; n != nil && (n.fresh != nil || !w.isSaved(index)) {
		return n
	}
	return nil
}

// recordOf returns a node's record, but for where its data and edges go.
func (w *saver) recordOf(index uint32) (r record) {
	if n := w.rewritten(index); n != nil {
		r = record{id: n.id, kind: n.key[0], changedAt: n.changedAt}
		for i, part := range n.parts() {
			r.sizes[i] = uint32(len(part))
		}
	} else {
		r = *w.saved.record(index)
	}
	if r.edgeCount = uint32(len(w.edgesOf(index))); w.statusOf(index) == current {
		r.confirmedAt = w.revision
	}
	return r
}

func (n *Node) parts() [4][]byte {
	return [4][]byte{n.key, n.result.value, n.result.detail, n.result.note}
}

// planDelta reports whether a delta will do. It need not hold a node that was only
// confirmed: none of that node's inputs has changed since its record's revision.
func (w *saver) planDelta() bool {
	const recordCost, edgeCost = 72, 4
	room := int64(len(w.saved.base.mapping)) / maxDelta
	for i := range w.nodes {
		if index := uint32(i); w.rewritten(index) != nil || w.saved.flags[index]&replaced != 0 {
			r := w.recordOf(index)
			if room -= recordCost + int64(r.dataSize()) + edgeCost*int64(r.edgeCount); room < 0 {
				return false
			}
			w.order = append(w.order, index)
		}
	}
	return room > 0
}

func (w *saver) planBase() {
	w.renamed = make([]uint32, len(w.kept))
	w.order = make([]uint32, 0, len(w.kept))
	for index, kept := range w.kept {
		if kept {
			w.renamed[index] = uint32(len(w.order))
			w.order = append(w.order, uint32(index))
		}
	}
}

func (w *saver) write(f *os.File, salt digest.Digest) error {
	h := header{salt: salt, revision: uint64(w.revision)}
	section := func(i int, offset int64, write func(io.Writer)) (end int64, err error) {
		var hasher digest.Hasher
		at := io.NewOffsetWriter(f, offset)
		buffer := bufio.NewWriterSize(io.MultiWriter(&hasher, at), min(1<<20, 512*len(w.order)))
		write(buffer) // The buffer keeps the first error.
		err = buffer.Flush()
		size, _ := at.Seek(0, io.SeekCurrent)
		h.sections[i].size, h.sections[i].sum = uint64(size), hasher.Digest()
		return offset + int64(padded(uint64(size))), err
	}
	// The data takes as long as all the rest, and is written beside it.
	var wg sync.WaitGroup
	var errs [sectionCount]error
	wg.Go(func() { _, errs[dataSection] = section(dataSection, int64(headerSize), w.writeData) })
	var dataSize uint64
	for _, index := range w.order {
		r := w.recordOf(index)
		dataSize += r.dataSize()
	}
	watches, paths := w.collectWatches()
	offset := int64(headerSize) + int64(padded(dataSize))
	for i, write := range [sectionCount]func(io.Writer){
		rootsSection:   w.writeRoots,
		flagsSection:   w.writeFlags,
		watchesSection: func(out io.Writer) { _, _ = out.Write(bytesOf(watches)) },
		pathsSection:   func(out io.Writer) { _, _ = out.Write(paths) },
		recordsSection: w.writeRecords,
		edgesSection:   w.writeEdges,
		tableSection:   w.writeTable,
	} {
		if i != dataSection {
			offset, errs[i] = section(i, offset, write)
		}
	}
	wg.Wait()
	if err := cmp.Or(errs[:]...); err != nil {
		return err
	}
	h.sum = h.checksum()
	if _, err := f.WriteAt(h.bytes(), 0); err != nil {
		return err
	}
	return f.Truncate(offset)
}

// collectWatches puts the files of one folder together, which a Prober is quickest at.
func (w *saver) collectWatches() (watches []savedWatch, paths []byte) {
	layers := w.saved.layers()
	from := layers[:]
	if w.isDelta {
		from = layers[1:]
	}
	w.watches(from, w.keeps, func(index uint32, path []byte, st stamp.Stamp) {
		watches = append(watches, savedWatch{st, uint64(len(paths)), w.newIndex(index), uint32(len(path) + 1)})
		paths = append(append(paths, path...), 0)
	})
	slices.SortFunc(watches, func(a, b savedWatch) int {
		return bytes.Compare(paths[a.path:][:a.pathSize], paths[b.path:][:b.pathSize])
	})
	return watches, paths
}

func (w *saver) writeRoots(out io.Writer) {
	var ambient []savedAmbient
	for _, a := range w.saved.ambient {
		if w.keeps(a.index) && w.rewritten(a.index) == nil && w.statusOf(a.index) == current {
			ambient = append(ambient, savedAmbient{w.newIndex(a.index), a.key, a.value})
		}
	}
	for _, n := range w.nodes {
		if n != nil && n.fresh != nil && w.keeps(n.index) && w.Ambient(n.key[0]) {
			ambient = append(ambient, savedAmbient{w.newIndex(n.index), n.key, n.result.value})
		}
	}
	for i := range w.roots {
		w.roots[i].index = w.newIndex(w.roots[i].index)
	}
	var section wire.Writer
	wire.Put(&section, ambient, (*savedAmbient).put)
	wire.Put(&section, w.roots, (*savedRoot).put)
	_, _ = out.Write(section)
}

func (w *saver) writeFlags(out io.Writer) {
	flags := make([]status, 0, len(w.nodes))
	for i := range w.nodes {
		if w.keeps(uint32(i)) {
			flags = append(flags, w.statusOf(uint32(i)))
		} else if w.isDelta {
			flags = append(flags, stale)
		}
	}
	if w.isDelta {
		for _, index := range w.order {
			flags[index] |= replaced
		}
	}
	_, _ = out.Write(bytesOf(flags))
}

func (w *saver) writeRecords(out io.Writer) {
	var data uint64
	var edges uint32
	one := make([]record, 1)
	for _, index := range w.order {
		r := &one[0]
		*r = w.recordOf(index)
		r.index, r.data, r.firstEdge = w.newIndex(index), data, edges
		data, edges = data+r.dataSize(), edges+r.edgeCount
		_, _ = out.Write(bytesOf(one))
	}
}

func (w *saver) writeEdges(out io.Writer) {
	var run []edge
	for _, index := range w.order {
		run = run[:0]
		for _, e := range w.edgesOf(index) {
			run = append(run, edge(w.newIndex(e.index())<<edgeShift)|e&(weak|together))
		}
		_, _ = out.Write(bytesOf(run))
	}
}

func (w *saver) writeTable(out io.Writer) {
	table := make([]uint32, 1<<bits.Len(uint(len(w.order)*3/2)))
	for i, index := range w.order {
		var id ID
		if w.isSaved(index) {
			id = w.saved.record(index).id
		} else {
			id = w.nodes[index].id
		}
		slot := firstSlot(id, table)
		for table[slot] != 0 {
			slot = (slot + 1) & (len(table) - 1)
		}
		table[slot] = uint32(i) + 1
	}
	_, _ = out.Write(bytesOf(table))
}

func (w *saver) writeData(out io.Writer) {
	for _, index := range w.order {
		if n := w.rewritten(index); n != nil {
			for _, part := range n.parts() {
				_, _ = out.Write(part)
			}
		} else {
			l, r := w.saved.locate(index)
			_, _ = out.Write(l.sections[dataSection][r.data:][:r.dataSize()])
		}
	}
}
