package graph

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/packing"
	"github.com/abuild/abuild/internal/terms"
	"github.com/abuild/abuild/internal/units"
)

// largestShown is how many entries the error for a budget lists.
const largestShown = 10

// checkBudget holds a pak of size bytes to its budget. The entries are those of the
// closure's assets.
func (r *run) checkBudget(c *closure, entries []packing.Entry, size int64) error {
	var over diag.List
	for _, l := range r.Terms.Budget {
		shares, err := r.sharesOfLimit(l, c, entries)
		if err != nil {
			return err
		}
		used, subject := sum(shares), fmt.Sprintf("its %s entries take", l.What)
		switch l.What {
		case terms.TotalLimit:
			used, subject = size, "the file takes"
		case terms.GpuLimit:
			subject = "in GPU memory it takes"
		}
		if used <= l.Bytes {
			continue
		}
		m := diag.Errorf("", "%s %s, which is %s over the budget of %s", subject, units.Size(used), units.Size(used-l.Bytes), units.Size(l.Bytes)).
			WithFix("shrink or drop some assets, move them to another pak, or raise the budget")
		m.Notes = c.largest(shares)
		if rest := used - sum(shares); rest > used/10 {
			m.Notes = append(m.Notes, fmt.Sprintf("%10s  the index and padding", units.Size(rest)))
		}
		r.placeAtLabel(r.t, m, r.Label, "budget")
		over = append(over, m)
	}
	if over != nil {
		return over
	}
	return nil
}

// sharesOfLimit returns what each entry counts towards a limit. Equal bytes are stored
// once, and uploaded once for each name.
func (r *run) sharesOfLimit(l terms.Limit, c *closure, entries []packing.Entry) ([]int64, error) {
	shares := make([]int64, len(entries))
	if l.What == terms.GpuLimit {
		return shares, r.measureGPU(l, c, entries, shares)
	}
	seen := make(map[digest.Digest]bool, len(entries))
	for i := range entries {
		if e := &entries[i]; (l.What == terms.TotalLimit || l.What == e.Type) && !seen[e.Stored.Digest] {
			shares[i], seen[e.Stored.Digest] = e.Stored.Size, true
		}
	}
	return shares, nil
}

// measureGPU settles for upper bounds if those fit, and then reads no asset.
func (r *run) measureGPU(l terms.Limit, c *closure, entries []packing.Entry, shares []int64) error {
	for i := range entries {
		shares[i] = r.Packer.GPUSize(&entries[i], nil)
	}
	if sum(shares) <= l.Bytes {
		return nil
	}
	var void voided
	return void.or(inParallel(r.Runner.Jobs, len(entries), func(i int) error {
		if r.Pause(); shares[i] == 0 {
			return nil
		}
		f, t, head := c.assets[i].File, r.t.Aside(), new(firstBytes)
		plain, err := r.contentOf(t, f, r.nodeOf(&f))
		if err == nil {
			err = r.copy(t, plain, head, func() { *head = nil })
		}
		shares[i] = r.Packer.GPUSize(&entries[i], *head)
		return void.note(err)
	}))
}

// firstBytes keeps the start of what is written to it.
type firstBytes []byte

func (b *firstBytes) Write(data []byte) (int, error) {
	const kept = 256
	*b = append(*b, data[:min(len(data), kept-len(*b))]...)
	return len(data), nil
}

func sum(sizes []int64) (total int64) {
	for _, size := range sizes {
		total += size
	}
	return total
}

// largest words the assets that have the largest shares, and who pulled each in.
func (c *closure) largest(shares []int64) (lines []string) {
	var order []int
	for i, share := range shares {
		if share > 0 {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(x, y int) int { return cmp.Compare(shares[y], shares[x]) })
	assets := c.assets
	c.shortenChains()
	c.assets = assets
	var rest int64
	for rank, i := range order {
		if p := assets[i]; rank < largestShown {
			lines = append(lines, fmt.Sprintf("%10s  %s  (%s)", units.Size(shares[i]), p.name, c.pulledInBy(p)))
		} else {
			rest += shares[i]
		}
	}
	if rest > 0 {
		lines = append(lines, fmt.Sprintf("%10s  %d more", units.Size(rest), len(order)-largestShown))
	}
	return lines
}

func (c *closure) pulledInBy(p *packed) string {
	var names []string
	for above := p.parent; above != nil; above = above.parent {
		names = append(names, above.name)
	}
	if slices.Reverse(names); names == nil {
		return "in the assets of " + c.label.String()
	}
	// A file's parts are plain without its name each time.
	for i := len(names) - 1; i > 0; i-- {
		whole, _, _ := strings.Cut(names[i-1], "#")
		if part, ok := strings.CutPrefix(names[i], whole+"#"); ok {
			names[i] = "#" + part
		}
	}
	return "through " + strings.Join(names, " -> ")
}

// idleLimits warns of the limits that look misspelt, since those would never be reached.
func (c *closure) idleLimits() (warnings diag.List) {
	for _, l := range c.terms.Budget {
		if l.What == terms.TotalLimit || l.What == terms.GpuLimit || c.Packer.IsBuiltIn(l.What) {
			continue
		}
		known := map[string]bool{terms.TotalLimit: true, terms.GpuLimit: true}
		for _, p := range c.assets {
			known[p.Kind] = true
		}
		if names := slices.Sorted(maps.Keys(known)); !known[l.What] {
			warnings = append(warnings, diag.Errorf(c.label.String(), "budget: no entry has the type %q", l.What).
				WithFix("this pak can have limits for %s", strings.Join(names, ", ")).Suggest(l.What, names))
		}
	}
	return warnings
}
