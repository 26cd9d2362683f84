package pin

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/filename"
	"github.com/abuild/abuild/internal/meta"
	"github.com/abuild/abuild/internal/parallel"
	"github.com/abuild/abuild/internal/textfile"
	"github.com/abuild/abuild/pak"
)

// maxSidecar is far above what the largest sprite sheet needs.
const maxSidecar = 256 << 20

func (p *planner) read(name string) ([]byte, fs.FileInfo, *diag.Message) {
	host := filepath.Join(p.Root, filepath.FromSlash(name))
	info, err := os.Stat(host)
	var data []byte
	switch {
	case err != nil:
	case !info.Mode().IsRegular() || info.Size() > maxSidecar:
		return nil, nil, diag.Errorf(name, "this is no .meta file, but has the name of one").WithFix("rename it")
	default:
		data, err = os.ReadFile(host)
	}
	if err != nil {
		return nil, nil, diag.Errorf(name, "cannot read this file: %v", errors.Unwrap(err))
	}
	return data, info, nil
}

// readSidecars gives each item the GUID that a build would.
func (p *planner) readSidecars() {
	faults := make([]*diag.Message, len(p.items))
	parallel.For(runtime.GOMAXPROCS(0), len(p.items), func(i int) {
		it := p.items[i]
		if it.sidecar != "" {
			if faults[i] = p.readSidecar(it); faults[i] != nil {
				return
			}
		}
		if it.pinned = it.guid != ""; !it.pinned && !it.isFolder {
			it.guid = pak.GUIDOf(it.path).String()
		}
	})
	p.taken = make(map[string]bool, len(p.items))
	for i, it := range p.items {
		switch p.taken[it.guid] = true; {
		case faults[i] == nil || it.foreign:
		case it.chosen:
			p.faults = append(p.faults, faults[i])
		default:
			p.warn(faults[i])
		}
	}
}

func (p *planner) readSidecar(it *item) *diag.Message {
	data, info, fault := p.read(it.sidecar)
	if fault != nil {
		return fault
	}
	var err error
	if it.guid, err = meta.Read(it.path+meta.Suffix, data); err != nil {
		return diag.All(err)[0]
	}
	it.saved = info.ModTime()
	return nil
}

// sidecarToChange returns where an item's .meta file is or goes, and what it holds.
func (p *planner) sidecarToChange(it *item) (name string, old []byte, fault *diag.Message) {
	if it.sidecar == "" {
		return it.disk + meta.Suffix, nil, it.in.nearMiss(path.Base(it.path) + meta.Suffix)
	}
	if info, err := os.Lstat(filepath.Join(p.Root, it.sidecar)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return "", nil, diag.Errorf(it.sidecar, "this is a link, so a change would reach another file").WithFix("replace it with a copy")
	}
	old, _, fault = p.read(it.sidecar)
	return it.sidecar, old, fault
}

// nearMiss objects to a new file that Windows and macOS would take for one that is there.
func (f *folder) nearMiss(name string) *diag.Message {
	if f.folded == nil {
		f.folded = make(map[string]string, len(f.spellings))
		for other := range f.spellings {
			f.folded[filename.Fold(other)] = other
		}
	}
	key := filename.Fold(name)
	other, clashes := f.folded[key]
	if f.folded[key] = name; !clashes {
		return nil
	}
	if owner := strings.TrimSuffix(other, meta.Suffix); owner != other && f.spellings[owner] != "" {
		return diag.Errorf(path.Join(f.path, owner), "this differs only in case from %s", strings.TrimSuffix(name, meta.Suffix)).
			WithFix("rename one: on Windows and macOS they are the same file")
	}
	return diag.Errorf(path.Join(f.path, other), "this differs only in case from %s, so it pins nothing", name).WithFix("give it that name")
}

// noteOrphans removes none: the file may be on its way, or have moved without its .meta.
func (p *planner) noteOrphans() {
	unpinned := map[string]string{}
	for _, it := range p.items {
		if it.sidecar == "" && it.isSource && !it.foreign {
			unpinned[path.Base(it.path)] = it.path
		}
	}
	for _, f := range p.folders {
		if !f.self.chosen || f.self.foreign {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(f.spellings)) {
			owner, ok := strings.CutSuffix(name, meta.Suffix)
			if !ok || name[0] == '.' || f.spellings[owner] != "" {
				continue
			}
			data, _, fault := p.read(path.Join(f.self.disk, f.spellings[name]))
			guid, _ := meta.Read(name, data)
			p.taken[guid] = true
			// Git keeps no empty folder, and so leaves many a folder's .meta alone.
			if fault != nil || bytes.Contains(textfile.Decode(data), []byte("\nfolderAsset: yes")) {
				continue
			}
			m := diag.Errorf(path.Join(f.path, name), "its file is gone").WithFix("remove it, or put it beside the file if that has moved")
			if moved := unpinned[owner]; moved != "" {
				m = m.WithFix("if that is now %s, move this to %s%s, which gives it its old GUID", moved, moved, meta.Suffix)
			}
			p.Orphans = append(p.Orphans, m.File)
			p.warn(m)
		}
	}
}
