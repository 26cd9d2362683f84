// Package pin plans what `abuild meta` does: it pins the GUIDs that files have, and
// gives each copy of a .meta file one of its own.
//
// [New] lists the workspace (walk.go, sources.go), reads its .meta files (sidecars.go)
// and tells originals from copies (original.go, history.go). It writes nothing.
package pin

import (
	"context"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/changeset"
	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/meta"
	"github.com/abuild/abuild/pak"
)

// Options say what to pin. Paths start from the root, with slashes, and "." is the root.
type Options struct {
	Root  string   // absolute
	Paths []string // the files and folders that may change
	Keep  []string // those that hold originals

	Browser   graph.Browser
	Builtin   declared.Importers
	Importers []string // the setting
}

// Plan is all that is to be done. Its JSON form is part of the command line's contract.
type Plan struct {
	Pinned   []Pinned      `json:"pinned"`
	Mended   []Mended      `json:"mended"`
	Orphans  []string      `json:"orphans"` // .meta files whose files are gone
	Warnings diag.List     `json:"warnings"`
	Changes  changeset.Set `json:"-"`
}

// Pinned is a file that keeps the GUID that its name gave it.
type Pinned struct {
	Path string `json:"path"`
	GUID string `json:"guid"`
}

// Mended is a copy, which gets a new GUID.
type Mended struct {
	Path     string `json:"path"`
	GUID     string `json:"guid"`
	OldGUID  string `json:"old_guid"`
	Original string `json:"original"` // which keeps OldGUID
	Reason   Reason `json:"reason"`
}

type planner struct {
	Options
	*Plan
	*tree
	taken  map[string]bool // GUIDs
	faults diag.List
}

// New returns the plan, or all that stands in its way.
func New(ctx context.Context, o Options) (*Plan, error) {
	p := &planner{Options: o, Plan: &Plan{Pinned: []Pinned{}, Mended: []Mended{}, Orphans: []string{}, Warnings: diag.List{}}}
	var err error
	if p.tree, err = walk(ctx, o); err != nil {
		return nil, err
	}
	p.Changes.Root = o.Root
	p.findSources()
	p.readSidecars()
	p.noteOrphans()
	if len(p.faults) == 0 {
		p.mend(ctx)
		p.pin()
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case len(p.faults) > 0:
		return nil, p.faults
	}
	return p.Plan, nil
}

func (p *planner) warn(m *diag.Message) { p.Warnings = append(p.Warnings, m) }

// mend looks for duplicates in the whole workspace, whatever may change.
func (p *planner) mend(ctx context.Context) {
	holders := map[string][]*item{}
	var shared []string
	var rivals []*item
	for _, it := range p.items {
		if it.guid == "" {
			continue
		}
		if holders[it.guid] = append(holders[it.guid], it); len(holders[it.guid]) == 2 {
			shared = append(shared, it.guid)
		}
	}
	for _, guid := range shared {
		holders[guid] = p.mendable(holders[guid])
		if len(holders[guid]) > 1 {
			rivals = append(rivals, holders[guid]...)
		}
	}
	ages := guidAges(ctx, p.Root, rivals)
	for _, guid := range shared {
		if len(holders[guid]) < 2 {
			continue
		}
		original, why := p.original(holders[guid], ages)
		for _, it := range holders[guid] {
			switch {
			case it == original:
			case !it.chosen:
				p.warn(diag.Errorf(it.path, "this has the GUID of %s, and was left as it is", original.path).
					WithFix("run `abuild meta` with no path to give it its own, and add --keep if this is the original"))
			default:
				it.guid = p.unusedGUID(it.path)
				p.Mended = append(p.Mended, Mended{it.path, it.guid, guid, original.path, why})
				p.write(it)
			}
		}
	}
	slices.SortFunc(p.Mended, func(x, y Mended) int { return strings.Compare(x.Path, y.Path) })
}

// mendable returns those holders of a GUID that are ours to tell apart.
func (p *planner) mendable(holders []*item) []*item {
	ours := slices.DeleteFunc(slices.Clone(holders), func(it *item) bool { return it.foreign })
	if !slices.ContainsFunc(ours, func(it *item) bool { return it.chosen }) {
		return nil
	}
	for _, it := range holders {
		if it.foreign && !it.isFolder {
			p.warn(diag.Errorf(it.path, "this has the GUID of %s, and was left as it is, since it does not seem to be one of your assets", ours[0].path).
				WithFix("name it to `abuild meta` if it is"))
		}
	}
	// A linked folder's files have one .meta file for all their names.
	seen := map[string]*item{}
	return slices.DeleteFunc(ours, func(it *item) bool {
		place := path.Join(it.in.resolved, path.Base(it.path))
		if seen[place] == nil {
			seen[place] = it
			return false
		}
		if !it.isFolder {
			p.warn(diag.Errorf(it.path, "through a link this is also %s, so the two have one GUID", seen[place].path).WithFix("remove the link, or use only one of the names"))
		}
		return true
	})
}

// unusedGUID prefers the one that the file would have with no .meta. It draws no random
// number, so that two people who mend the same copy make the same change.
func (p *planner) unusedGUID(name string) string {
	for n, seed := 1, name; ; n, seed = n+1, name+"\x00"+strconv.Itoa(n) {
		if guid := pak.GUIDOf(seed).String(); !p.taken[guid] {
			p.taken[guid] = true
			return guid
		}
	}
}

func (p *planner) pin() {
	warned := map[*folder]bool{}
	for _, it := range p.items {
		switch {
		case !it.isSource || !it.chosen || it.foreign || it.pinned:
		case p.names[it.in.resolved] > 1:
			if !warned[it.in] {
				p.warn(diag.Errorf(it.in.path, "a link gives this folder a second name, so its files are not pinned: both names would get one GUID").WithFix("remove the link"))
			}
			warned[it.in] = true
		default:
			p.Pinned = append(p.Pinned, Pinned{it.path, it.guid})
			p.write(it)
			p.pinUnityFolders(it.in)
		}
	}
}

// pinUnityFolders gives the folders above a file the .meta files that Unity would
// otherwise make, with other GUIDs for each person.
func (p *planner) pinUnityFolders(f *folder) {
	for ; f.inUnityAssets && f.self.in.inUnityAssets; f = f.self.in {
		if it := f.self; it.sidecar == "" && !it.pinned && it.chosen {
			it.guid = p.unusedGUID(it.path + "/")
			p.Pinned = append(p.Pinned, Pinned{it.path + "/", it.guid})
			p.write(it)
		}
	}
}

func (p *planner) write(it *item) {
	it.pinned = true
	name, old, err := p.sidecarToChange(it)
	if err != nil {
		p.faults = append(p.faults, err)
		return
	}
	p.Changes.Writes = append(p.Changes.Writes, changeset.Write{Path: name, Old: old, New: meta.Pin(old, it.guid, it.isFolder)})
}
