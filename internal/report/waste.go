package report

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/inventory"
)

// duplicatesIn compares references too: two materials with the same bytes may fill their
// slots with different textures.
func duplicatesIn(index int, from *inventory.Pak, p *Pak) (all []Duplicate) {
	type content struct {
		digest digest.Digest
		kind   string
		slots  string
	}
	places := map[content]int{}
	for i := range from.Assets {
		a := &p.Assets[i]
		key := content{from.Assets[i].Digest, a.Type, strings.Join(from.Assets[i].Slots, "\x00")}
		at, seen := places[key]
		if !seen {
			at, places[key] = len(all), len(all)
			all = append(all, Duplicate{Pak: index, Type: a.Type, Size: a.Size, Wasted: -a.Size})
		}
		all[at].Names, all[at].Wasted = append(all[at].Names, a.Name), all[at].Wasted+a.Size
	}
	return slices.DeleteFunc(all, func(d Duplicate) bool { return d.Wasted == 0 })
}

// sharedAmong counts a name only where it has the same bytes, as it has not in the
// voice paks of two languages.
func sharedAmong(inv *inventory.Inventory, paks []Pak) []Shared {
	type carried struct {
		platform, name string
		digest         digest.Digest
	}
	all, places := []Shared{}, map[carried]int{}
	for i := 0; i < len(paks) && len(paks) > 1; i++ {
		for k := range paks[i].Assets {
			a := &paks[i].Assets[k]
			key := carried{paks[i].Platform, a.Name, inv.Paks[i].Assets[k].Digest}
			if at, seen := places[key]; seen {
				all[at].Paks, all[at].Wasted = append(all[at].Paks, i), all[at].Wasted+a.StoredSize
			} else {
				places[key], all = len(all), append(all, Shared{Name: a.Name, Type: a.Type, Paks: []int{i}, StoredSize: a.StoredSize})
			}
		}
	}
	all = slices.DeleteFunc(all, func(s Shared) bool { return len(s.Paks) == 1 })
	slices.SortStableFunc(all, func(x, y Shared) int { return cmp.Compare(y.Wasted, x.Wasted) })
	return all
}

func unusedSources(inv *inventory.Inventory) []Source {
	usedStems := map[string]bool{}
	for name := range inv.Used {
		usedStems[stem(name)] = true
	}
	all := []Source{}
	for _, f := range inv.Unused {
		if !isArt(f) || isWorkingFile(f.Path) && usedStems[stem(f.Path)] {
			continue
		}
		if info, err := os.Stat(f.Host); err == nil {
			all = append(all, Source{f.Path, info.Size()})
		}
	}
	slices.SortFunc(all, func(x, y Source) int { return cmp.Or(cmp.Compare(y.Size, x.Size), strings.Compare(x.Path, y.Path)) })
	return all
}

// isArt leaves out the code, notes and settings that lie in any project, and that could
// be packed as they are.
func isArt(f inventory.File) bool {
	if f.Rule == "raw" {
		return hasExtension(f.Path, ".ttf", ".otf", ".ttc", ".woff", ".woff2", ".fnt")
	}
	return f.Rule != "schema"
}

// isWorkingFile reports whether a file is of a kind from which others are exported.
func isWorkingFile(name string) bool { return hasExtension(name, ".psd", ".psb", ".blend") }

func hasExtension(name string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(path.Ext(name)))
}

// stem is a file's name in lower case, without its folder or extension.
func stem(name string) string {
	return strings.ToLower(strings.TrimSuffix(path.Base(name), path.Ext(name)))
}
