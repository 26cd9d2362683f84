package graph

import (
	"cmp"
	"strings"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/ledger"
	"github.com/abuild/abuild/internal/wire"
	"github.com/abuild/abuild/internal/work"
)

// listActions returns the actions among nodes, in their order.
func (b *builder) listActions(t *memo.Task, nodes []*memo.Node) (all []ledger.Action, err error) {
	importedBy := map[label.Label]string{}
	for _, n := range nodes {
		if n.Key()[0] != analysisNode {
			continue
		}
		if _, s := getAnalysisKey(wire.NewReader(n.Key()[1:])); !s.IsTarget() {
			importedBy[s.OwnLabel()] = plan.DecodeAnalysis(n.Value()).Kind
		}
	}
	for _, n := range nodes {
		if !isAction(n.Key()[0]) {
			continue
		}
		s := specOf(n.Key())
		a := ledger.Action{
			ID: n.ID(), Key: digest.Of(fingerprintOf(n.Detail())), Kind: s.Kind, Label: s.Label.String(),
			Rule: importedBy[s.Label], File: cmp.Or(s.Source, s.Label.Path()), Command: s.Work == plan.CommandWork,
		}
		if pkg, err := b.pkg(t, s.Label.Package); err == nil {
			if target := pkg.Find(s.Label.Name); target != nil {
				a.Rule, a.File, a.Line = target.Kind, pkg.File, target.Line
			}
		}
		if a.Made, err = b.listMade(t, n, s); err != nil {
			return nil, err
		}
		all = append(all, a)
	}
	return all, nil
}

// listMade returns an action's files, with those of a folder in its place. For a pak
// it gives the head, which starts the file and is all that its action makes.
func (b *builder) listMade(t *memo.Task, n *memo.Node, s *plan.Spec) (all []ledger.Made, err error) {
	for i, out := range s.Outputs {
		name, blob := strings.TrimPrefix(out.Path, plan.GeneratedPrefix), blobOf(n, i)
		files := []work.Input{{Blob: blob}}
		if out.Dir {
			name += "/"
			if files, err = b.tree(t, content{Input: files[0], node: n}); err != nil {
				return nil, err
			}
		}
		for _, f := range files {
			all = append(all, ledger.Made{Name: name + f.Path, Digest: f.Digest, Executable: f.Executable, Path: b.Runner.Cache.BlobPath(f.Digest)})
		}
	}
	return all, nil
}
