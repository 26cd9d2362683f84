package memo

import (
	"bytes"
	"context"
	"path/filepath"
	"sort"

	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/stamp"
)

// Resident is a saved graph that is held open, with its edges reversed. Graphs are
// forked from it without a look at any file but those that are said to have moved.
// It never changes, and is safe for concurrent use.
type Resident struct {
	saved *savedGraph
	users users
}

// OpenResident returns nil if the saved graph is missing or damaged.
func OpenResident(file string, salt digest.Digest) *Resident {
	saved := openSaved(file, salt)
	if saved.base.mapping == nil || !saved.openBody() {
		saved.close()
		return nil
	}
	return &Resident{saved, saved.users()}
}

// Close unmaps the saved graph, which no fork may use any longer.
func (r *Resident) Close() { r.saved.close() }

// Fork returns a graph in which only the files at these absolute paths have changed,
// and the nodes that rest on those among them that are fresh. Cheap nodes keep their
// values, and a file that is gone keeps its own. The graph is ready for Task, and is
// neither saved nor closed.
func (r *Resident) Fork(ctx context.Context, o Options, moved, fresh []string) (g *Graph, reached []ID) {
	g = &Graph{Options: o, ctx: ctx, saved: r.saved}
	g.start()
	seen := make([]bool, len(g.status))
	mark := func(paths []string) (queue []uint32) {
		for _, path := range paths {
			for _, index := range r.watchers(&o, path) {
				if g.status[index] = stale; !seen[index] {
					seen[index], queue = true, append(queue, index)
				}
			}
		}
		for i := 0; i < len(queue); i++ {
			for _, user := range r.users.of(queue[i]) {
				if g.status[user] = max(g.status[user], suspect); !seen[user] {
					seen[user], queue = true, append(queue, user)
				}
			}
		}
		return queue
	}
	for _, index := range mark(fresh) {
		reached = append(reached, r.saved.record(index).id)
	}
	mark(moved)
	return g, reached
}

// watchers returns the nodes that saw another file at a path than is there now.
func (r *Resident) watchers(o *Options, path string) (indexes []uint32) {
	now := stamp.Of(path)
	if now == stamp.Absent {
		return nil
	}
	relative, _ := filepath.Rel(o.Root, path)
	for _, spelling := range []string{filepath.ToSlash(relative), path} {
		name := []byte(spelling + "\x00")
		for _, l := range r.saved.layers() {
			i := sort.Search(len(l.watches), func(i int) bool { return bytes.Compare(l.path(&l.watches[i]), name) >= 0 })
			for ; i < len(l.watches) && bytes.Equal(l.path(&l.watches[i]), name); i++ {
				if w := &l.watches[i]; r.saved.holds(l, w) && w.stamp != now && !o.Cheap(r.saved.record(w.node).kind) {
					indexes = append(indexes, w.node)
				}
			}
		}
	}
	return indexes
}

// Task returns a task from which to ask a fork for nodes.
func (g *Graph) Task() *Task { return &Task{graph: g} }

// Changed reports whether a node that has been evaluated has a new value.
func (g *Graph) Changed(n *Node) bool { return n.changedAt == g.revision }
