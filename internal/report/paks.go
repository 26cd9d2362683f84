package report

import (
	"bytes"
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/cook/probe"
	"github.com/abuild/abuild/internal/inventory"
	"github.com/abuild/abuild/internal/parallel"
	"github.com/abuild/abuild/pak"
)

// ChooseProbes gives each asset the probe whose answer New reads.
func ChooseProbes(inv *inventory.Inventory) {
	side := thumbnailSide(inv)
	for i := range inv.Paks {
		for at := range inv.Paks[i].Assets {
			a := &inv.Paks[i].Assets[at]
			a.Probe = probe.For(a, side)
		}
	}
}

// New returns the report of an inventory whose probes have run, but for its heading and
// any changes. Its paks are in the inventory's order.
func New(inv *inventory.Inventory) (*Report, error) {
	r := &Report{Paks: make([]Pak, len(inv.Paks)), Duplicates: []Duplicate{}, Unused: unusedSources(inv)}
	var pictures []picture
	for i := range inv.Paks {
		from := &inv.Paks[i]
		own, err := r.Paks[i].fill(from)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", from.Path, err)
		}
		pictures, r.Duplicates = append(pictures, own...), append(r.Duplicates, duplicatesIn(i, from, &r.Paks[i])...)
	}
	slices.SortStableFunc(r.Duplicates, func(x, y Duplicate) int { return cmp.Compare(y.Wasted, x.Wasted) })
	r.Shared, r.Thumbnails = sharedAmong(inv, r.Paks), keepThumbnails(pictures, thumbnailBytes)
	r.Cooks, r.CookKinds = slowestCooks(inv.Actions)
	return r, nil
}

// indexOf opens a pak that was laid out, of which only the index can be read.
func indexOf(p *inventory.Pak) (*pak.Reader, error) {
	return pak.NewReader(bytes.NewReader(p.Head), p.Size)
}

func (p *Pak) fill(from *inventory.Pak) (pictures []picture, err error) {
	*p = Pak{
		Label: from.Label, Platform: from.Platform, Path: from.Path, Size: from.Size,
		Bases: append([]string{}, from.Bases...), Budgets: []Budget{}, Assets: make([]Asset, len(from.Assets)),
	}
	index, err := indexOf(from)
	if err != nil {
		return nil, err
	}
	entries, err := index.Entries()
	if err != nil {
		return nil, err
	}
	byID := make(map[pak.ID]*pak.Entry, len(entries)) // A stripped pak has no names.
	for i := range entries {
		byID[entries[i].ID] = &entries[i]
	}
	answers := make([]probe.Answer, len(from.Assets))
	parallel.For(runtime.GOMAXPROCS(0), len(answers), func(i int) {
		answers[i], _ = probe.Read(from.Assets[i].Answer) // With none, there are no details.
	})

	type storedAs struct {
		offset int64
		kind   string
	}
	firstAt, counted, used := map[int64]string{}, map[storedAs]bool{}, map[string]int64{}
	for i := range from.Assets {
		e, a := byID[pak.IDOf(from.Assets[i].Name)], &p.Assets[i]
		if e == nil {
			return nil, fmt.Errorf("the index lacks %s", from.Assets[i].Name)
		}
		*a = describe(&from.Assets[i], e, &answers[i])
		if p.GPUSize += a.GPUSize; len(answers[i].Thumbnail) > 0 {
			pictures = append(pictures, picture{a, answers[i].Thumbnail})
		}
		if e.StoredSize == 0 {
			continue
		}
		if a.SameAs = firstAt[e.Offset]; a.SameAs == "" {
			firstAt[e.Offset] = a.Name
		}
		if key := (storedAs{e.Offset, a.Type}); !counted[key] {
			counted[key] = true
			used[a.Type] += a.StoredSize
		}
	}
	countUsers(p.Assets)
	used["total"], used["gpu"] = p.Size, p.GPUSize
	for _, limit := range from.Budget {
		p.Budgets = append(p.Budgets, Budget{Of: limit.Of, Limit: limit.Bytes, Used: used[limit.Of]})
	}
	return pictures, nil
}

func countUsers(assets []Asset) {
	users := map[string]int{}
	for i := range assets {
		for _, name := range assets[i].Uses {
			users[name]++
		}
	}
	for i := range assets {
		assets[i].Users = users[assets[i].Name]
	}
}

func describe(from *inventory.Asset, e *pak.Entry, found *probe.Answer) Asset {
	whole := from.Name
	if from.Part != "" { // A part's name may have slashes, and a folder's a #.
		whole = strings.TrimSuffix(whole, "#"+from.Part)
	}
	return Asset{
		Name: from.Name, Folder: whole[:max(strings.LastIndexByte(whole, '/'), 0)], Type: from.Type, Source: from.Source,
		Size: e.Size, StoredSize: e.StoredSize, GPUSize: found.GPUSize, Compression: e.Compression.String(),
		Parent: from.Parent, Mode: from.Mode, Where: from.Where, Uses: slices.Compact(slices.Sorted(slices.Values(from.Slots))), CookSeconds: seconds(from.Took),
		Texture: found.Texture, Mesh: found.Mesh, Audio: found.Audio, Duration: found.Duration,
	}
}
