package graph

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/abuild/abuild/actions"
	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/buildlog"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/ledger"
	"github.com/abuild/abuild/internal/stamp"
	"github.com/abuild/abuild/internal/wire"
	"github.com/abuild/abuild/internal/work"
)

// Record is Build, and if that succeeds also gives the SHA-256 of all that the outputs
// rest on. Each is of the very bytes that were built, whatever is edited meanwhile.
//
// If trial is not empty, that folder takes the place of abuild-out, nothing in the
// workspace is written, and the ledger lists the actions too.
func Record(ctx context.Context, o Options, r Request, trial string) (*buildlog.Report, *ledger.Ledger) {
	s := newSession(ctx, o)
	defer s.close()
	if trial != "" {
		s.mounts = append(s.mounts, mount{layout.OutputFolder, trial})
	}
	var last *ledger.Ledger
	err := s.build(r, func(b *builder, root *memo.Node) (err error) {
		last, err = b.record(root, trial != "")
		return err
	})
	if err != nil {
		return s.finish(err), nil
	}
	return s.finish(nil), last
}

func (b *builder) record(root *memo.Node, withActions bool) (*ledger.Ledger, error) {
	defer b.Observer.Phase("SHA-256")()
	t, nodes, l := b.graph.Task(), b.graph.InputsFirst(root), &ledger.Ledger{}
	files, err := b.hashFiles(nodes)
	if err != nil {
		return nil, err
	}
	requested := map[string]buildlog.Output{}
	for _, o := range wire.Get(wire.NewReader(root.Value()), (*buildlog.Output).Get) {
		if _, taken := requested[o.Path]; !taken {
			requested[o.Path] = o
		}
	}
	for _, n := range nodes {
		switch key := n.Key(); key[0] {
		case fileNode:
			if f, ok := files[n.ID()]; ok && !filepath.IsAbs(f.Path) {
				l.Sources = append(l.Sources, f.File)
			}
		case toolNode:
			l.Tools = appendTool(l.Tools, n, files)
		case outputNode:
			if l.Outputs, err = b.appendOutputs(t, l.Outputs, n, requested); err != nil {
				return nil, err
			}
		}
	}
	if withActions {
		l.Actions, err = b.listActions(t, nodes)
	}
	return l, err
}

// portableName is a name as every system spells it, and as JSON can hold it.
func portableName(name string) string { return strings.ToValidUTF8(norm.NFC.String(name), "\uFFFD") }

// hashFiles reads the files among nodes again, and voids the pass if one has changed.
func (b *builder) hashFiles(nodes []*memo.Node) (map[memo.ID]ledger.ToolFile, error) {
	var readable []*memo.Node
	for _, n := range nodes {
		if n.Key()[0] == fileNode && sourceOf(n).problem == "" {
			readable = append(readable, n)
		}
	}
	files := make([]ledger.ToolFile, len(readable))
	var void voided
	err := inParallel(b.Runner.Jobs, len(readable), func(i int) error {
		n, hash := readable[i], sha256.New()
		name := string(n.Key()[1:])
		now, err := actions.ReadSource(pausing{hash, b.session}, b.onDisk(name))
		if b.ctx.Err() != nil {
			return b.ctx.Err()
		} else if err != nil || now.Digest != sourceOf(n).Digest {
			return void.note(b.sourceMoved(n))
		}
		files[i] = ledger.ToolFile{File: ledger.File{Name: portableName(name), SHA256: [32]byte(hash.Sum(nil)), Size: now.Size}, Path: name}
		return nil
	})
	byID := make(map[memo.ID]ledger.ToolFile, len(files))
	for i, f := range files {
		byID[readable[i].ID()] = f
	}
	return byID, void.or(err)
}

// appendTool names a tool's files as NAME, NAME/LIBRARY and NAME/dirs/N/PATH.
func appendTool(all []ledger.ToolFile, n *memo.Node, files map[memo.ID]ledger.ToolFile) []ledger.ToolFile {
	var tool work.Tool
	tool.Get(wire.NewReader(n.Value()))
	for i, r := 0, wire.NewReader(n.Detail()); len(r.Rest()) > 0; i++ {
		f, ok := files[r.Digest()]
		if !ok {
			continue
		}
		inner := path.Base(f.Path)
		if f.Path == filepath.ToSlash(tool.Found.Program) {
			inner = ""
		}
		for k, dir := range tool.Found.Dirs {
			if rest, within := strings.CutPrefix(f.Path, filepath.ToSlash(dir)+"/"); within && i >= len(tool.Found.Files) {
				inner = fmt.Sprint("dirs/", k, "/", rest)
				break
			}
		}
		f.Name = portableName(path.Join(tool.Found.Name, inner))
		all = append(all, f)
	}
	return all
}

// appendOutputs hashes what an output's node wrote, and voids the pass if that has changed.
func (b *builder) appendOutputs(t *memo.Task, all []ledger.Output, n *memo.Node, requested map[string]buildlog.Output) ([]ledger.Output, error) {
	r := wire.NewReader(n.Key()[1:])
	place := r.Text()
	var f plan.File
	f.Get(r)
	contents, err := b.contents(t, []plan.File{f})
	if err != nil {
		return nil, err
	}
	for _, c := range contents {
		if c.EmptyDir {
			continue
		}
		name, hash := place+strings.TrimPrefix(c.Path, f.Path), sha256.New()
		host := b.onDisk(name)
		before := stamp.Of(host)
		before.Settle()
		// A pak's digest is that of its head alone, so checking takes a reading of its own.
		if before.Size != c.Size || copyChecked(pausing{hash, b.session}, host, c.Size, nil) != nil || !holds(host, c) || stamp.Of(host) != before {
			return nil, cmp.Or(b.ctx.Err(), b.void(n, diag.Errorf(name, "the file keeps changing after it is built").WithFix("stop the program that writes to it")))
		}
		file := ledger.File{Name: portableName(name), SHA256: [32]byte(hash.Sum(nil)), Size: c.Size}
		all = append(all, ledger.Output{File: file, Label: requested[place].Label, Platform: requested[place].Platform})
	}
	return all, nil
}
