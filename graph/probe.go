package graph

import (
	"context"
	"slices"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/answer"
)

// Probe imports source files as a pak that named them would, for the request's first
// platform, and runs their actions but for those of the skipped kinds. It follows no
// reference, writes nothing to the workspace, and needs no ASSETS file there.
func Probe(ctx context.Context, o Options, r Request, files, skipped []string) (found []answer.Probed, err error) {
	o.KeepGoing = true
	err = inspect(ctx, o, r, func(b *builder, t *memo.Task, v plan.Variant) error {
		found = make([]answer.Probed, len(files))
		var analyses, cooks owned
		for i, name := range files {
			if f, _, err := b.findFile(t, name); err != nil {
				failProbe(&found[i], err)
			} else {
				analyses.add(b.analysisOf(v, plan.Subject{File: f}), i)
			}
		}
		analyses.need(t, found)
		for k, n := range analyses.nodes {
			i := analyses.owners[k]
			if found[i].Errors != nil {
				continue
			}
			rec := plan.DecodeRecord(n.Detail())
			describeProbe(&found[i], files[i], plan.DecodeAnalysis(n.Value()), rec)
			for _, action := range rec.Actions {
				if n := b.graph.Find(action.ID); !slices.Contains(skipped, specOf(n.Key()).Kind) {
					cooks.add(n, i)
				}
			}
		}
		cooks.need(t, found)
		return nil
	})
	return found, err
}

// owned is nodes, each with the index of the file that it is for.
type owned struct {
	nodes  []*memo.Node
	owners []int
}

func (o *owned) add(n *memo.Node, owner int) {
	o.nodes, o.owners = append(o.nodes, n), append(o.owners, owner)
}

func (o *owned) need(t *memo.Task, found []answer.Probed) {
	for i, err := range t.NeedAll(o.nodes) {
		failProbe(&found[o.owners[i]], err)
	}
}

func failProbe(p *answer.Probed, err error) {
	var f failures
	if f.add(worded(err)); p.Errors == nil {
		p.Errors = f.list
	}
}

func describeProbe(p *answer.Probed, name string, a *plan.Analysis, rec plan.Record) {
	for _, s := range rec.Inputs {
		if !s.IsTarget() && s.File.IsSource() && s.File.Path != name {
			p.Inputs = append(p.Inputs, s.File.Path)
		}
	}
	p.Hints = map[string][]string{}
	for _, asset := range a.Assets {
		if asset.IsPart {
			p.Parts = append(p.Parts, asset.Part)
		}
		for _, l := range asset.References {
			if l.Asset == 0 && !l.IsTarget() && l.File.IsSource() && !slices.Contains(p.Hints[l.File.Path], l.Hint) {
				p.Hints[l.File.Path] = append(p.Hints[l.File.Path], l.Hint)
			}
		}
	}
}
