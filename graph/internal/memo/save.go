package memo

import (
	"bufio"
	"bytes"
	"io"
	"math/bits"
	"os"
	"slices"

	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/stamp"
	"github.com/abuild/abuild/internal/wire"
)

// maxRoots is how many different requests keep their nodes.
const maxRoots = 32

// Changed reports whether there is anything new to save.
func (s *Snapshot) Changed() bool { return s.touched.Load() }

// Save writes the nodes that root and other recent roots rest on, to be renamed
// over the graph's file. Summary gives summary back for as long as nothing moves.
func (s *Snapshot) Save(f *os.File, root *Node, summary []byte) error {
	w := &saver{Snapshot: s}
	w.roots = []savedRoot{{root.id, root.index, summary}}
	for _, r := range s.saved.roots {
		if r.id != root.id && len(w.roots) < maxRoots {
			w.roots = append(w.roots, r)
		}
	}
	w.number()
	return w.write(f)
}

type saver struct {
	*Snapshot
	roots   []savedRoot
	kept    []bool
	order   []uint32 // the kept nodes' indexes
	renamed []uint32 // by index: the index in the new file
	ambient []savedAmbient
}

// number keeps the nodes' order, so that most data is copied in long runs.
func (w *saver) number() {
	var tops []uint32
	for _, r := range w.roots {
		tops = append(tops, r.index)
	}
	w.kept = w.reach(tops, 0)
	w.renamed = make([]uint32, len(w.kept))
	w.order = make([]uint32, 0, len(w.kept))
	for index, kept := range w.kept {
		if kept {
			w.renamed[index] = uint32(len(w.order))
			w.order = append(w.order, uint32(index))
		}
	}
}

func (w *saver) write(f *os.File) error {
	watches, paths := w.collectWatches()
	sections := [sectionCount]func(io.Writer){
		rootsSection:   w.writeRoots,
		watchesSection: func(out io.Writer) { _, _ = out.Write(bytesOf(watches)) },
		pathsSection:   func(out io.Writer) { _, _ = out.Write(paths) },
		recordsSection: w.writeRecords,
		edgesSection:   w.writeEdges,
		tableSection:   w.writeTable,
		dataSection:    w.writeData,
	}
	h := header{salt: w.Salt, revision: uint64(w.revision)}
	offset := int64(headerSize)
	buffer := bufio.NewWriterSize(nil, 256<<10)
	for i, write := range sections {
		var hasher digest.Hasher
		at := io.NewOffsetWriter(f, offset)
		buffer.Reset(io.MultiWriter(&hasher, at))
		write(buffer) // The buffer keeps the first error.
		if err := buffer.Flush(); err != nil {
			return err
		}
		size, _ := at.Seek(0, io.SeekCurrent)
		h.sections[i].size, h.sections[i].sum = uint64(size), hasher.Digest()
		offset += int64(padded(uint64(size)))
	}
	h.sum = h.checksum()
	if _, err := f.WriteAt(h.bytes(), 0); err != nil {
		return err
	}
	return f.Truncate(offset)
}

// collectWatches puts the files of one folder together, which a Prober is
// quickest at.
func (w *saver) collectWatches() (watches []savedWatch, paths []byte) {
	watches = make([]savedWatch, 0, len(w.saved.watches)+64)
	paths = make([]byte, 0, len(w.saved.sections[pathsSection])+4096)
	w.watches(func(index uint32) bool { return w.kept[index] }, func(index uint32, path []byte, st stamp.Stamp) {
		watches = append(watches, savedWatch{st, uint64(len(paths)), w.renamed[index], uint32(len(path) + 1)})
		paths = append(append(paths, path...), 0)
	})
	if len(watches) > len(w.saved.watches)+len(w.saved.watches)/64 {
		slices.SortFunc(watches, func(a, b savedWatch) int {
			return bytes.Compare(paths[a.path:][:a.pathSize], paths[b.path:][:b.pathSize])
		})
	}
	return watches, paths
}

func (w *saver) writeRoots(out io.Writer) {
	for _, a := range w.saved.ambient {
		if n := w.nodes[a.index]; w.kept[a.index] && (n == nil || n.fresh == nil) && w.statusOf(a.index) == current {
			w.ambient = append(w.ambient, savedAmbient{w.renamed[a.index], a.key, a.value})
		}
	}
	for _, n := range w.nodes {
		if n != nil && n.fresh != nil && w.kept[n.index] && w.Ambient(n.key[0]) {
			w.ambient = append(w.ambient, savedAmbient{w.renamed[n.index], n.key, n.result.value})
		}
	}
	for i := range w.roots {
		r := &w.roots[i]
		if w.statusOf(r.index) != current || i > 0 && w.status[r.index] != current {
			r.summary = nil
		}
		r.index = w.renamed[r.index]
	}
	var section wire.Writer
	wire.Put(&section, w.ambient, (*savedAmbient).put)
	wire.Put(&section, w.roots, (*savedRoot).put)
	_, _ = out.Write(section)
}

// rewritten returns the node if its data is not that of the saved file.
func (w *saver) rewritten(index uint32) *Node {
	if n := w.nodes[index]; n != nil && (n.fresh != nil || !w.isSaved(index)) {
		return n
	}
	return nil
}

func (n *Node) parts() [4][]byte {
	return [4][]byte{n.key, n.result.value, n.result.detail, n.result.note}
}

func (w *saver) writeRecords(out io.Writer) {
	var data uint64
	var edges uint32
	one := make([]record, 1)
	for _, index := range w.order {
		r := &one[0]
		if n := w.rewritten(index); n != nil {
			*r = record{id: n.id, kind: n.key[0], changedAt: n.changedAt}
			for i, part := range n.parts() {
				r.sizes[i] = uint32(len(part))
			}
		} else {
			*r = w.saved.records[index]
		}
		if r.status = w.statusOf(index); r.status == current {
			r.confirmedAt = w.revision
		}
		r.data, r.firstEdge, r.edgeCount = data, edges, uint32(len(w.edgesOf(index)))
		data, edges = data+r.dataSize(), edges+r.edgeCount
		_, _ = out.Write(bytesOf(one))
	}
}

func (w *saver) writeEdges(out io.Writer) {
	run := make([]edge, 0, 16<<10)
	for _, index := range w.order {
		for _, e := range w.edgesOf(index) {
			run = append(run, edge(w.renamed[e.index()]<<edgeShift)|e&(weak|together))
		}
		if len(run) >= 8<<10 {
			_, _ = out.Write(bytesOf(run))
			run = run[:0]
		}
	}
	_, _ = out.Write(bytesOf(run))
}

func (w *saver) writeTable(out io.Writer) {
	table := make([]uint32, 1<<bits.Len(uint(len(w.order)*3/2)))
	for i, index := range w.order {
		var id ID
		if w.isSaved(index) {
			id = w.saved.records[index].id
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
	var start, end uint64
	flush := func() {
		_, _ = out.Write(w.saved.sections[dataSection][start:end])
		start = end
	}
	for _, index := range w.order {
		if n := w.rewritten(index); n != nil {
			flush()
			for _, part := range n.parts() {
				_, _ = out.Write(part)
			}
			continue
		}
		r := &w.saved.records[index]
		if r.data != end {
			flush()
			start = r.data
		}
		end = r.data + r.dataSize()
	}
	flush()
}
