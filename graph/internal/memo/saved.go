package memo

import (
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/wire"
)

// savedGraph is a base, which has every node, and a delta, which has those that were
// computed since. An edit rewrites the delta alone, until that has grown enough to be
// worth a new base. Without its delta, a base is an older graph that is just as sound.
// A log would be cheaper still to write, but every build would have to replay it.
type savedGraph struct {
	base, delta layer
	revision    uint32
	flags       []status // by index
	ambient     []savedAmbient
	roots       []savedRoot // the latest first
	inDelta     []uint32    // by index: the number of its record in the delta, if it has one
}

// replaced is the flag of a node whose record is in the delta.
const replaced status = 1 << 7

const deltaSuffix = ".delta"

func openSaved(path string, salt digest.Digest) *savedGraph {
	s := &savedGraph{base: openLayer(path, salt)}
	if s.base.mapping == nil {
		return s
	}
	top := &s.base
	if s.delta = openLayer(path+deltaSuffix, s.base.header.sum); s.delta.mapping != nil {
		top = &s.delta
	}
	r := wire.NewReader(top.sections[rootsSection])
	s.ambient, s.roots = wire.Get(r, (*savedAmbient).get), wire.Get(r, (*savedRoot).get)
	s.revision, s.flags = uint32(top.header.revision), view[status](top.sections[flagsSection])
	return s
}

func (s *savedGraph) openBody() bool {
	if !s.base.openBody() || !s.delta.openBody() {
		return false
	}
	s.inDelta = make([]uint32, len(s.flags))
	for i := range s.delta.records {
		s.inDelta[s.delta.records[i].index] = uint32(i)
	}
	return true
}

func (s *savedGraph) close() {
	unmapFile(s.base.mapping)
	unmapFile(s.delta.mapping)
	*s = savedGraph{}
}

func (s *savedGraph) layers() [2]*layer { return [2]*layer{&s.base, &s.delta} }

// holds reports whether a watch of a layer still counts.
func (s *savedGraph) holds(l *layer, w *savedWatch) bool {
	flags := s.flags[w.node]
	return flags&^replaced != stale && (l == &s.delta || flags&replaced == 0)
}

func (s *savedGraph) locate(index uint32) (*layer, *record) {
	if s.flags[index]&replaced != 0 {
		return &s.delta, &s.delta.records[s.inDelta[index]]
	}
	return &s.base, &s.base.records[index]
}

func (s *savedGraph) record(index uint32) *record {
	_, r := s.locate(index)
	return r
}

func (s *savedGraph) edgesOf(index uint32) []edge {
	l, r := s.locate(index)
	return l.edges[r.firstEdge:][:r.edgeCount:r.edgeCount]
}

func (s *savedGraph) contents(index uint32) (Key, result) {
	l, r := s.locate(index)
	data := l.sections[dataSection][r.data:]
	var parts [4][]byte
	for i, size := range r.sizes {
		if size > 0 {
			parts[i], data = data[:size:size], data[size:]
		}
	}
	return parts[0], result{parts[1], parts[2], parts[3]}
}

func (s *savedGraph) find(id ID) (uint32, bool) {
	if index, ok := s.base.find(id); ok {
		return index, true
	}
	return s.delta.find(id)
}

// users is the edges, reversed.
type users struct{ starts, indexes []uint32 }

func (u users) of(index uint32) []uint32 { return u.indexes[u.starts[index]:u.starts[index+1]] }

// users counts a node that failed as a user of all that it tried. Reversing the edges
// takes a few milliseconds for a million, which is less than saving them would.
func (s *savedGraph) users() users {
	starts := make([]uint32, len(s.flags)+1)
	for i, flags := range s.flags {
		for _, e := range s.edgesOf(uint32(i)) {
			if e&weak == 0 || flags&^replaced == stale {
				starts[e.index()]++
			}
		}
	}
	for i := range s.flags {
		starts[i+1] += starts[i]
	}
	indexes := make([]uint32, starts[len(s.flags)])
	for i, flags := range s.flags {
		for _, e := range s.edgesOf(uint32(i)) {
			if e&weak == 0 || flags&^replaced == stale {
				starts[e.index()]--
				indexes[starts[e.index()]] = uint32(i)
			}
		}
	}
	return users{starts, indexes}
}
