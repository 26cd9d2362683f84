package graph

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"
	"strings"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/graph/internal/outdir"
	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/atomicfile"
	"github.com/abuild/abuild/internal/busy"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/filename"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/rmtree"
	"github.com/abuild/abuild/internal/stamp"
	"github.com/abuild/abuild/internal/wire"
)

func (b *builder) outputOf(place string, f *plan.File) *memo.Node {
	key := newKey(outputNode, 64+2*len(place))
	key.Text(place)
	f.Put(&key)
	return b.graph.Node(memo.Key(key))
}

// computeOutput puts a file in the workspace. Its value is the size, and the number
// of assets.
func (b *builder) computeOutput(t *memo.Task, r *wire.Reader) ([]byte, error) {
	place := r.Text()
	var f plan.File
	f.Get(r)
	// A power cut can lose a file's bytes and keep its stamp. Checking the outputs
	// once after each start of the machine costs less than flushing each one.
	boot, err := b.setting(t, bootSetting)
	if err != nil {
		return nil, err
	}
	contents, err := b.contents(t, []plan.File{f})
	if err != nil {
		return nil, err
	}
	defer b.Observer.Phase("write " + place)()
	size, assets := int64(0), -1
	names, keep := outdir.Names{}, map[string]string{}
	var warning *diag.Message
	for _, c := range contents {
		name := place + strings.TrimPrefix(c.Path, f.Path)
		unfit, err := outdir.UnfitForWindows(name)
		if warning = cmp.Or(warning, unfit); err != nil {
			return nil, err
		} else if clash := names.Add(name); clash != nil {
			return nil, diag.List{clash}
		}
	}
	if warning != nil {
		setWarnings(t, warning)
	}
	for _, c := range contents {
		name := place + strings.TrimPrefix(c.Path, f.Path)
		if b.outdir.MendCase(name); c.EmptyDir {
			err = b.outdir.Dir.MakeFolder(name)
		} else {
			keep[filename.Fold(name)] = name
			err = b.place(t, name, c, len(boot) == 0)
		}
		if busy.Is(err) {
			return nil, diag.List{diag.Errorf(name, "cannot replace it, since another program has it open").
				WithFix("close that program and build again, or have it open the file with FILE_SHARE_DELETE; the last good one is untouched")}
		} else if err != nil {
			return nil, placed(err, func(m *diag.Message) {
				m.File, m.Text, m.Fix = name, "cannot write it: "+m.Text, "free some space, or close what holds it open; the last good one is untouched"
			})
		}
		if size += c.Size; c.isPak() {
			assets = planOf(c.node, false).assets
		}
	}
	if f.IsDir {
		b.outdir.Dir.Prune(place, keep, func(folder string) { b.watchOutput(t, folder) })
	}
	var w wire.Writer
	w.Int64(size)
	w.Int(assets)
	return w, nil
}

// place makes the file at name the content, if it is not so already.
func (b *builder) place(t *memo.Task, name string, c content, flush bool) error {
	host := b.onDisk(name)
	if s := stamp.Of(host); s.Size == c.Size {
		if !s.Settle() {
			s = stamp.Untrusted
		}
		if holds(host, c) {
			t.Watch(name, s)
			return nil
		}
	}
	if err := errors.Join(b.outdir.Dir.MakeFolder(layout.Parent(name)), b.outdir.Dir.MakeFolder(outdir.Unfinished)); err != nil {
		return err
	}
	if info, err := os.Lstat(host); err == nil && info.IsDir() {
		_ = rmtree.Remove(host)
	}
	mode := fs.FileMode(0o666)
	if c.Executable {
		mode = 0o777
	}
	err := atomicfile.WriteVia(b.onDisk(outdir.Unfinished), host, mode, func(f *os.File) (err error) {
		if err := atomicfile.Reserve(f, c.Size); err != nil {
			return err
		}
		if c.isPak() {
			err = b.writePak(t, c, f)
		} else {
			err = b.copy(t, c, f, func() { _, _ = f.Seek(0, io.SeekStart) })
		}
		if err == nil && flush {
			err = f.Sync()
		}
		return err
	})
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	b.watchOutput(t, name)
	return err
}

// watchOutput takes the stamp of what has just been written. The build does not end
// until that has settled.
func (b *builder) watchOutput(t *memo.Task, name string) {
	s := stamp.Of(b.onDisk(name))
	if !s.SettlesSoon() {
		s = stamp.Untrusted
	}
	t.Watch(name, s)
	b.mu.Lock()
	defer b.mu.Unlock()
	if s.Ctime > b.youngest.Ctime {
		b.youngest = s
	}
}

// holds reports whether the file at host is the content.
func holds(host string, c content) bool {
	info, err := os.Lstat(host)
	if err != nil || !info.Mode().IsRegular() || runtime.GOOS != "windows" && c.Executable != (info.Mode()&0o100 != 0) {
		return false
	}
	f, err := busy.Open(host)
	if err != nil {
		return false
	}
	defer f.Close()
	if c.isPak() {
		return holdsPak(f, c)
	}
	found, _, err := digest.Copy(io.Discard, f)
	return err == nil && found == c.Digest
}
