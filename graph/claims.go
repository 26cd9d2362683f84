package graph

import (
	"slices"

	"github.com/abuild/abuild/graph/internal/memo"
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
	target subject
	share  *analysis
}

func (c claim) file() file { return c.share.assets[c.share.gives[0].asset-1].file }

// claimOn returns the target that gives a file's asset, or nil. Of several, that is
// the one which sets no asset_name.
func (b *builder) claimOn(t *memo.Task, v variant, s subject) (*claim, error) {
	name, pkg := s.file.shortPath(), s.file.owner.Package
	claimants, err := b.claimants(t, pkg, name)
	if err != nil {
		return nil, err
	}
	var own, renamed []claim
	for _, claimant := range claimants {
		c := claim{target: subject{label: label.Label{Package: pkg, Name: claimant}, hint: s.hint}}
		n := b.analysisOf(v, c.target)
		if err := t.Need(n); err != nil {
			return nil, err
		}
		switch c.share = indexOf(n).shares()[name]; {
		case c.share == nil: // A select chose another file.
		case c.share.renamed:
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

// sharesOf divides a target's analysis by source. Each share holds the one file's
// assets alone where it can, or a raw of many files would be copied for each of them.
func sharesOf(value []byte) map[string]*analysis {
	a := decodeAnalysis(value)
	divisible := !slices.ContainsFunc(a.assets, func(x asset) bool { return x.isPart || len(x.references) > 0 })
	shares := map[string]*analysis{}
	for _, l := range a.gives {
		if l.asset == 0 {
			continue
		}
		given := a.assets[l.asset-1]
		share := shares[given.source]
		if share == nil {
			share = &analysis{kind: a.kind, renamed: a.renamed}
			if shares[given.source] = share; !divisible {
				share.files, share.assets = a.files, a.assets
			}
		}
		if divisible {
			share.assets = append(share.assets, given)
			l.asset = len(share.assets)
		}
		share.gives = append(share.gives, l)
	}
	return shares
}
