// Package earlier finds the paks that `report --against` compares a build with.
package earlier

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/inventory"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/pakfile"
	"github.com/abuild/abuild/internal/report"
)

// earlierPak is a value of --against: a pak, or a folder to look for them in.
type earlierPak struct {
	path     string
	isFolder bool
	platform string // of a pak
}

// Paks are all of its values.
type Paks []earlierPak

// Find fails for a wrong value before anything is cooked.
func Find(paths []string) (all Paks, err error) {
	for _, name := range paths {
		e := earlierPak{path: name}
		if info, statErr := os.Stat(name); statErr == nil && info.IsDir() {
			e.isFolder = true
		} else if e.platform, err = platformOfPak(name); err != nil {
			return nil, err
		}
		all = append(all, e)
	}
	return all, nil
}

func platformOfPak(name string) (platform string, err error) {
	err = pakfile.With(name, nil, func(r pakfile.File) error {
		if info, err := r.Info(); err == nil && info.Patch != nil {
			return diag.Errorf("", "this is a patch, and --against takes a whole pak").WithFix("give the newer of the two paks that it was made from")
		}
		o, err := r.Options()
		platform = o.Platform
		return err
	})
	return platform, err
}

// Compare gives each pak of a report its change, and warns of those that have none.
func (all Paks) Compare(found *inventory.Inventory, r *report.Report) (warnings diag.List, err error) {
	for i := 0; i < len(found.Paks) && len(all) > 0; i++ {
		p := &found.Paks[i]
		name, err := all.find(p, found.Paks)
		if err != nil {
			return nil, err
		}
		if name == "" {
			warnings = append(warnings, diag.Errorf("", "--against has no %s that was built for %s", path.Base(p.Path), p.Platform).
				WithFix("name that pak, or a copy of the folder %s", layout.OutputFolder))
			continue
		}
		err = pakfile.With(name, nil, func(older pakfile.File) error {
			info, err := os.Stat(name)
			if err == nil {
				r.Paks[i].Change, err = report.Compare(older.Reader, filepath.ToSlash(name), info.Size(), p)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	if len(warnings) == len(found.Paks) {
		return nil, warnings
	}
	return warnings, nil
}

// find returns the earlier pak for one of paks, or "". A file's name and platform count
// only as far as they are needed to tell paks apart.
func (all Paks) find(p *inventory.Pak, paks []inventory.Pak) (string, error) {
	onlyLabel := !slices.ContainsFunc(paks, func(other inventory.Pak) bool { return other.Label != p.Label })
	for _, e := range all {
		if !e.isFolder && (len(paks) == 1 && len(all) == 1 || e.platform == p.Platform && (onlyLabel || filepath.Base(e.path) == path.Base(p.Path))) {
			return e.path, nil
		}
	}
	// A folder may be a copy of any folder that the pak lies below, or hold paks side by side.
	for rest, more := p.Path, true; more; _, rest, more = strings.Cut(rest, "/") {
		for _, e := range all {
			name := filepath.Join(e.path, filepath.FromSlash(rest))
			if info, err := os.Stat(name); !e.isFolder || err != nil || info.IsDir() {
				continue
			}
			if platform, err := platformOfPak(name); err != nil || platform == p.Platform {
				return name, err
			}
		}
	}
	return "", nil
}
