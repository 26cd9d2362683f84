// Package move plans and makes a move of assets that keeps their GUIDs, and mends what
// names them.
//
// The workspace is evaluated twice, as it is and as it will be, and the second is never
// on disk. A string is edited where its place says that it is a label. Any other that
// might be one is edited on trial, and kept if the targets then come out nearer to what
// they were. What still differs in the end is reported, so no macro can hide a change.
package move

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/abuild/abuild/internal/changeset"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/starfile"
	"github.com/abuild/abuild/starlark"
)

// Options say what to move. Paths start from Root, have slashes, and are "" for Root itself.
type Options struct {
	Root        string
	Sources     []string
	Destination string
	// IntoFolder says that the destination is a folder, even if it does not exist.
	IntoFolder  bool
	Interpreter *starlark.Interpreter
	Importers   []string // as the settings have them
}

// Plan is a move that has been checked. Its JSON is part of the command line's contract,
// and its paths are those after the move.
type Plan struct {
	Moved   []Move  `json:"moved"`
	Pinned  []Pin   `json:"pinned"`
	Renamed []Asset `json:"renamed"`
	Edited  []Edit  `json:"edited"`
	// Unmended is what the user must change, and Warnings what they may not have meant.
	Unmended diag.List `json:"unmended"`
	Warnings diag.List `json:"warnings"`

	set changeset.Set
}

// Move is one source and its new path.
type Move struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Pin is a file whose GUID is written to its .meta file.
type Pin struct {
	Path string `json:"path"`
	GUID string `json:"guid"`
}

// Asset is one that gets a new name, as its parts then do.
type Asset struct {
	Name    string `json:"name"`
	ID      string `json:"id"`
	OldName string `json:"old_name"`
	OldID   string `json:"old_id"`
	GUID    string `json:"guid"`
}

// Edit is text that is replaced, added or removed.
type Edit struct {
	File string `json:"file"`
	Line int    `json:"line"` // before any edit
	Old  string `json:"old"`
	New  string `json:"new"`
}

// New plans a move, and changes nothing. It fails if the move could not be made.
func New(ctx context.Context, o Options) (*Plan, error) {
	defer context.AfterFunc(ctx, o.Interpreter.Interrupt)()
	p := newPlanner(ctx, o)
	var err error
	for _, step := range []func() error{p.arrange, p.survey, p.mend, p.pin, p.report, p.collect, p.set.Check} {
		if err = cmp.Or(err, ctx.Err()); err == nil {
			err = step()
		}
	}
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	return p.Plan, nil
}

// collect turns the edits into writes.
func (p *planner) collect() error {
	for _, from := range slices.Sorted(maps.Keys(p.moves)) {
		p.set.Moves = append(p.set.Moves, changeset.Move{From: p.before.spelling(from), To: p.spellingAfter(from)})
	}
	for _, name := range slices.Sorted(maps.Keys(p.documents)) {
		d := p.documents[name]
		data, err := p.edited(d)
		if err != nil {
			return err
		} else if bytes.Equal(data, d.saved) {
			continue
		}
		p.set.Writes = append(p.set.Writes, changeset.Write{Path: p.spellingAfter(name), Old: d.saved, New: data})
		for _, e := range inForce(d.edits) {
			p.Edited = append(p.Edited, Edit{p.moves.apply(name), d.line(e.start), d.text[e.start:e.end], e.text})
		}
	}
	p.Unmended, p.Warnings = tidy(p.Unmended), tidy(p.Warnings)
	return nil
}

// edited returns a file's new bytes. A script that passed `fmt --check` goes on passing it.
func (p *planner) edited(d *document) ([]byte, error) {
	if inForce(d.edits) == nil {
		return d.saved, nil
	}
	data, err := d.bytes()
	if err != nil || p.scripts[d.name] == nil {
		return data, err
	}
	if was, err := starfile.Format(d.name, d.saved); err == nil && bytes.Equal(was, d.saved) {
		if formatted, err := starfile.Format(d.name, data); err == nil {
			return formatted, nil
		}
	}
	return data, nil
}

// spellingAfter returns where on disk a file will be.
func (p *planner) spellingAfter(name string) string {
	top, moves := p.moves.root(name)
	if !moves {
		return p.before.spelling(name)
	}
	to := p.moves[top]
	return path.Join(p.before.spelling(layout.Parent(to)), path.Base(to)) + p.before.spelling(name)[len(p.before.spelling(top)):]
}

func tidy(all diag.List) diag.List {
	slices.SortStableFunc(all, func(x, y *diag.Message) int { return cmp.Or(strings.Compare(x.File, y.File), x.Line-y.Line) })
	seen := map[string]bool{}
	return slices.DeleteFunc(all, func(m *diag.Message) bool {
		defer func() { seen[m.Error()] = true }()
		return seen[m.Error()]
	})
}

// Apply makes the move, or changes nothing. It first waits for any build of the
// workspace, which would otherwise see half of it, and calls waiting if there is one.
func (p *Plan) Apply(ctx context.Context, waiting func()) error {
	lock := flock.New(filepath.Join(p.set.Root, layout.OutputFolder, layout.BuildLock))
	defer lock.Close()
	held, err := lock.TryLock()
	if err == nil && !held {
		waiting()
		_, err = lock.TryLockContext(ctx, 20*time.Millisecond)
	}
	// With no folder for outputs, or none that can be written to, no build is under way.
	if err != nil && !errors.Is(err, os.ErrNotExist) && !errors.Is(err, os.ErrPermission) {
		return cmp.Or(ctx.Err(), error(diag.Errorf(layout.OutputFolder, "%v", err)))
	}
	return p.set.Apply(ctx)
}
