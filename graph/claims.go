package graph

import (
	"slices"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/wire"
)

func (b *builder) computeClaims(t *memo.Task, folder string) ([]byte, error) {
	p, err := b.pkg(t, folder)
	if err != nil {
		return nil, err
	}
	var w wire.Writer
	for i := range p.Targets {
		for _, source := range p.Targets[i].Sources {
			w.Text(source)
			w.Text(p.Targets[i].Name)
		}
	}
	return w, nil
}

// claimants returns the targets of a package that may have the file as their src.
func (b *builder) claimants(t *memo.Task, folder, name string) ([]string, error) {
	n, err := b.get(t, textKey(claimsNode, folder))
	if err != nil {
		return nil, err
	}
	return memo.Decoded(n, func(value []byte) map[string][]string {
		claims := map[string][]string{}
		for r := wire.NewReader(value); !r.Done(); {
			source, target := r.Text(), r.Text()
			claims[source] = slices.Compact(append(claims[source], target))
		}
		return claims
	})[name], nil
}

// claim is a target that cooks a file, and what it makes of that file.
type claim struct {
	target plan.Subject
	share  *plan.Analysis
}

func (c claim) file() plan.File { return c.share.Assets[c.share.Gives[0].Asset-1].File }

// claimOn returns the target that gives a file's asset, or nil. Of several, that is
// the one which sets no asset_name.
func (b *builder) claimOn(t *memo.Task, v plan.Variant, s plan.Subject) (*claim, error) {
	name, pkg := s.File.ShortPath(), s.File.Owner.Package
	claimants, err := b.claimants(t, pkg, name)
	if err != nil {
		return nil, err
	}
	var own, renamed []claim
	for _, claimant := range claimants {
		c := claim{target: plan.Subject{Label: label.Label{Package: pkg, Name: claimant}, Hint: s.Hint}}
		n := b.analysisOf(v, c.target)
		if err := t.Need(n); err != nil {
			return nil, err
		}
		switch c.share = indexOf(n).shares()[name]; {
		case c.share == nil: // A select chose another file.
		case c.share.Renamed:
			renamed = append(renamed, c)
		case len(own) > 0 && own[0].file() != c.file():
			return nil, diag.Errorf("", "both %s and %s have this file as src, and would give assets its name", own[0].target, c.target).
				WithFix(`give all but one an asset_name = "..."`)
		default:
			own = append(own, c)
		}
	}
	switch {
	case len(own) > 0:
		return &own[0], nil
	case len(renamed) == 1:
		return &renamed[0], nil
	}
	return nil, nil
}
