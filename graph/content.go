package graph

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/busy"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/parallel"
	"github.com/abuild/abuild/internal/wire"
	"github.com/abuild/abuild/internal/work"
)

// maxRead is the largest file that is taken into memory for analysis.
const maxRead = 1 << 30

// content is a file whose digest is known.
type content struct {
	work.Input
	file plan.File
	node *memo.Node // of the source, or of the action that makes it
}

func (c *content) isSource() bool { return c.node.Key()[0] == fileNode }

// isPak tells a whole pak from its head, which is a blob like any other.
func (c *content) isPak() bool { return c.node.Key()[0] == packNode && c.file.Path != "" }

// nodeOf returns the node that has a file's digest.
func (b *builder) nodeOf(f *plan.File) *memo.Node {
	if f.IsSource() {
		return b.graph.Node(textKey(fileNode, cmp.Or(f.Inner, f.Path)))
	}
	return b.graph.Find(f.Action)
}

// packNodeOf is nodeOf for a pak that is built, and nil for any other file.
func (b *builder) packNodeOf(f *plan.File) *memo.Node {
	if !f.IsSource() {
		if n := b.nodeOf(f); n.Key()[0] == packNode {
			return n
		}
	}
	return nil
}

// contents returns the files' contents, with those of a folder in its place.
func (b *builder) contents(t *memo.Task, files []plan.File) ([]content, error) {
	nodes := make([]*memo.Node, len(files))
	for i := range files {
		nodes[i] = b.nodeOf(&files[i])
	}
	var failed failures
	if failed.add(t.NeedAll(slices.Compact(slices.Clone(nodes)))...); failed.err() != nil {
		return nil, failed.err()
	}
	all := make([]content, 0, len(files))
	for i := range files {
		c, err := b.contentOf(t, files[i], nodes[i])
		if failed.add(err); err == nil && files[i].IsDir {
			all, err = b.appendFolder(t, all, c)
			failed.add(err)
		} else {
			all = append(all, c)
		}
	}
	return all, failed.err()
}

// contentOf reads a file's digest from its node, which has been evaluated.
func (b *builder) contentOf(t *memo.Task, f plan.File, n *memo.Node) (content, error) {
	c := content{Input: work.Input{Path: f.Path}, file: f, node: n}
	if f.IsSource() {
		s := sourceOf(n)
		c.Blob = s.Blob
		return c, s.check(f.Path)
	}
	if c.Blob = blobOf(n, f.Output); f.Inner == "" {
		return c, nil
	}
	tree, err := b.tree(t, c)
	at, found := slices.BinarySearchFunc(tree, f.Inner, func(in work.Input, name string) int { return strings.Compare(in.Path, name) })
	if err != nil || !found {
		return c, cmp.Or(err, fmt.Errorf("its action no longer makes %s", f.Path))
	}
	c.Blob = tree[at].Blob
	return c, nil
}

// blobOf returns one output of an action. Only a long list is worth keeping decoded.
func blobOf(n *memo.Node, output int) (blob work.Blob) {
	if r := wire.NewReader(n.Value()); output < 8 {
		r.Count()
		for range output + 1 {
			blob.Get(r)
		}
		return blob
	}
	return memo.Decoded(n, func(value []byte) []work.Blob { return wire.Get(wire.NewReader(value), (*work.Blob).Get) })[output]
}

// tree lists a generated folder.
func (b *builder) tree(t *memo.Task, folder content) ([]work.Input, error) {
	if tree, ok := b.trees.Load(folder.Digest); ok {
		return tree.([]work.Input), nil
	}
	var data bytes.Buffer
	if err := b.copy(t, folder, &data, data.Reset); err != nil {
		return nil, err
	}
	tree := work.DecodeTree(data.Bytes())
	b.trees.Store(folder.Digest, tree)
	return tree, nil
}

func (b *builder) appendFolder(t *memo.Task, all []content, folder content) ([]content, error) {
	tree, err := b.tree(t, folder)
	if len(tree) == 0 {
		folder.Input = work.Input{Path: folder.Path, EmptyDir: true}
		return append(all, folder), err
	}
	for _, in := range tree {
		c := content{Input: work.Input{Path: folder.Path + "/" + in.Path, Blob: in.Blob}, file: folder.file, node: folder.node}
		c.file.Path, c.file.Inner, c.file.IsDir = c.Path, in.Path, false
		all = append(all, c)
	}
	return all, nil
}

// read returns a file's bytes, and makes them an input of t's node.
func (b *builder) read(t *memo.Task, f plan.File) ([]byte, error) {
	n := b.nodeOf(&f)
	if err := t.Need(n); err != nil {
		return nil, worded(err)
	}
	c, err := b.contentOf(t, f, n)
	if err != nil {
		return nil, err
	}
	if c.Size > maxRead {
		return nil, diag.List{about(f.Path, "is over the 1 GiB that a rule can read", "have an action print what the rule needs of it")}
	}
	data := bytes.NewBuffer(make([]byte, 0, c.Size))
	err = b.copy(t, c, data, data.Reset)
	return data.Bytes(), err
}

func (b *builder) pathOf(c *content) string {
	if c.isSource() {
		return b.onDisk(string(c.node.Key()[1:]))
	}
	return b.Runner.Cache.BlobPath(c.Digest)
}

// copy writes a content to w, checking it on the way. If it was damaged and could
// be made again, copy calls rewind and starts over.
func (b *builder) copy(t *memo.Task, c content, w io.Writer, rewind func()) error {
	name, want := b.pathOf(&c), &c.Digest
	if c.isPak() {
		var err error
		want = nil // Its pieces are checked as it is put together.
		if name, err = b.assemble(t, c); err != nil {
			return err
		}
	}
	for tries := 0; ; tries++ {
		switch err := copyChecked(w, name, c.Size, want); {
		case !errors.Is(err, errDamaged):
			return err
		case c.isSource():
			return b.sourceMoved(c.node)
		case tries > 0:
			return b.blobLost(c.node)
		}
		b.Runner.Cache.Discard(c.Digest)
		if err := b.remake(t, c.node); err != nil {
			return err
		}
		rewind()
	}
}

var errDamaged = errors.New("missing or damaged")

// copyChecked copies a file that should have this size and any given digest. Its
// error is errDamaged, or w's.
func copyChecked(w io.Writer, name string, size int64, want *digest.Digest) error {
	f, err := busy.Open(name)
	if err != nil {
		return errDamaged
	}
	defer f.Close()
	out := &recordingWriter{Writer: w}
	found, copied, err := digest.Copy(out, io.LimitReader(f, size))
	if out.err == nil && (err != nil || copied != size || want != nil && found != *want) {
		return errDamaged
	}
	return out.err
}

// recordingWriter tells a fault in writing from one in reading.
type recordingWriter struct {
	io.Writer
	err error
}

func (w *recordingWriter) Write(p []byte) (n int, err error) {
	n, w.err = w.Writer.Write(p)
	return n, w.err
}

// fetch returns where each content is on this machine, whole.
func (b *builder) fetch(t *memo.Task, contents []content) ([]string, error) {
	paths := make([]string, len(contents))
	var void voided
	err := inParallel(b.Runner.Jobs, len(contents), func(i int) (err error) {
		switch c := &contents[i]; {
		case c.EmptyDir:
		case c.isPak():
			paths[i], err = b.assemble(t, *c)
		case c.isSource() || b.Runner.Cache.Check(c.Digest):
			paths[i] = b.pathOf(c)
		default:
			if paths[i], err = b.pathOf(c), b.remake(t, c.node); err == nil && !b.Runner.Cache.Check(c.Digest) {
				err = b.blobLost(c.node)
			}
		}
		return void.note(err)
	})
	return paths, void.or(err)
}

// inParallel calls do for each index below count. After an error it starts no more.
func inParallel(threads, count int, do func(i int) error) error {
	var first atomic.Pointer[error]
	parallel.For(threads, count, func(i int) {
		if first.Load() != nil {
			return
		}
		if err := do(i); err != nil {
			failure := err // Only this escapes to the heap.
			first.CompareAndSwap(nil, &failure)
		}
	})
	if err := first.Load(); err != nil {
		return *err
	}
	return nil
}
