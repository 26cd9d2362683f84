// Package adopt makes a workspace of a folder of assets.
//
// [New] lists the folder (walk.go), finds out which files can be packed (place.go,
// twins.go), guesses their attributes (guess.go, sidecar.go), and words an ASSETS file
// (assets.go, globs.go) and the lines for version control (vcs.go, attributes.go).
// [Plan.Apply] alone writes.
package adopt

import (
	"context"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/answer"
	"github.com/abuild/abuild/internal/changeset"
	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
)

// Options say what to adopt.
type Options struct {
	Root     string // absolute
	Builtins *declared.Builtins
	// Raw lists the files that raw targets name. It is called only if there are packages.
	Raw func() []string
	// Probe is graph.Probe for the folder.
	Probe func(files, skipped []string) ([]answer.Probed, error)
}

// Plan is all that is to be done. Its JSON form is part of the command line's contract.
type Plan struct {
	Project  string         `json:"project"`  // "unity", "godot" or "plain"
	Existing bool           `json:"existing"` // the folder is a workspace already
	Changes  []Change       `json:"changes"`
	Placed   map[string]int `json:"placed"` // how many files each rule gets
	Guesses  []Guess        `json:"guesses"`
	Unplaced []Unplaced     `json:"unplaced"`
	Warnings diag.List      `json:"warnings"`

	root string
}

// Change is a new file, or what goes at the end of an old one.
type Change struct {
	Path   string `json:"path"`
	Action string `json:"action"` // "create" or "append"
	Text   string `json:"text"`

	old []byte // nil for a new file
}

// Guess is an attribute that a file is given.
type Guess struct {
	Path      string `json:"path"`
	Attribute string `json:"attribute"`
	Value     any    `json:"value"`
	From      string `json:"from"` // "model", "meta", "import", "name" or "folder"
}

// Unplaced is a file that goes in no pak, or a folder, whose path ends in a slash.
type Unplaced struct {
	Path    string `json:"path"`
	Reason  Reason `json:"reason"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`
}

// Reason is why a file is not placed.
type Reason string

// The reasons, of which the last two need no mending.
const (
	NoImporter Reason = "no_importer"
	NoProgram  Reason = "no_program"
	Pointer    Reason = "lfs_pointer"
	Collides   Reason = "collision"
	Broken     Reason = "broken"
	Twin       Reason = "other_format"
	NoSource   Reason = "not_source"
)

// PakName is that of the one pak. More would each hold a copy of what their models share.
const PakName = "game"

const settingsText = `# This file marks the root of an abuild workspace, and holds the team's settings.
# One person's go in abuild.local.toml.

# platform = ["windows", "android"]  # this machine's by default

# abuild //... --config=release
[config.release]
quality = "best"
`

// New plans the workspace. In a folder that is one already, it plans only what is missing.
func New(o Options) (*Plan, error) {
	t, err := walk(o)
	if err != nil {
		return nil, err
	}
	p := &Plan{
		Project: t.project, Existing: t.isWorkspace, root: o.Root,
		Changes: []Change{}, Placed: map[string]int{}, Guesses: []Guess{}, Unplaced: []Unplaced{}, Warnings: diag.List{},
	}
	if !slices.Contains(t.packages, "") && (!t.isWorkspace || len(t.packages) == 0) {
		if err := t.place(); err != nil {
			return nil, err
		}
		t.guess()
		text, err := t.assets()
		if err != nil {
			return nil, err
		}
		p.Changes = append(p.Changes, Change{Path: t.assetsName, Action: "create", Text: text})
		p.report(t)
	}
	p.planIgnores()
	p.planAttributes(t)
	if !t.isWorkspace {
		p.Changes = append(p.Changes, Change{Path: layout.SettingsFile, Action: "create", Text: settingsText})
	}
	return p, nil
}

func (p *Plan) report(t *tree) {
	p.Unplaced = append(p.Unplaced, t.skipped...)
	for _, f := range t.files {
		if f.out.Reason != "" {
			p.Unplaced = append(p.Unplaced, f.out)
		} else if f.packed() {
			p.Placed[f.rule]++
		}
		for _, s := range f.settings {
			p.Guesses = append(p.Guesses, Guess{f.path, s.attribute, s.value, s.from})
		}
	}
	slices.SortFunc(p.Unplaced, func(x, y Unplaced) int { return strings.Compare(x.Path, y.Path) })
}

// Apply makes all of the changes or none.
func (p *Plan) Apply(ctx context.Context) error {
	set := changeset.Set{Root: p.root}
	for _, c := range p.Changes {
		set.Writes = append(set.Writes, changeset.Write{Path: c.Path, Old: c.old, New: slices.Concat(c.old, []byte(c.Text))})
	}
	return set.Apply(ctx)
}
