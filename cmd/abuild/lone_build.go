package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/buildlog"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/packing"
	"github.com/abuild/abuild/internal/rmtree"
	"github.com/abuild/abuild/internal/settings"
)

// loneBuild runs a built-in rule on a file that is in no workspace. It makes a
// temporary one, in which the file's whole volume is graph.OutsideFolder, so that
// any relative path in the file can be followed.
type loneBuild struct {
	packer
	input   string // as the user named it
	volume  string
	source  string // the input's path in the workspace
	scratch string
	// pak is the result. Its assets are named from the deepest folder that holds all
	// their sources, which common is, with a slash at its end.
	pak, common string
}

func newLoneBuild(input string) (*loneBuild, error) {
	absolute, err := filepath.Abs(input)
	if err != nil {
		return nil, err
	}
	// The system follows a link before it takes a "..", and the engine after.
	folder, err := filepath.EvalSymlinks(filepath.Dir(absolute))
	if err != nil {
		return nil, err
	}
	b := &loneBuild{input: input, volume: filepath.VolumeName(folder) + string(filepath.Separator)}
	b.source = graph.OutsideFolder + "/" + norm.NFC.String(filepath.ToSlash(filepath.Join(folder, filepath.Base(absolute))[len(b.volume):]))
	b.scratch, err = os.MkdirTemp("", "abuild-cook-")
	return b, err
}

func (b *loneBuild) close() { _ = rmtree.Remove(b.scratch) }

// assetName is the input's own in the pak.
func (b *loneBuild) assetName() string { return strings.TrimPrefix(b.source, b.common) }

// pack cooks the input by a rule, whose other arguments each start with a comma.
func (b *loneBuild) pack(ctx context.Context, a *app, rule, arguments string) (warnings diag.List, err error) {
	const assets = "ASSETS"
	w := &workspace{root: filepath.Join(b.scratch, "workspace"), settings: &settings.Settings{}}
	text := fmt.Sprintf("%s(name = \"cooked\", src = %q%s)\npak(name = \"packed\", assets = [\":cooked\"])\n", rule, b.source, arguments)
	if err := errors.Join(os.MkdirAll(filepath.Join(w.root, graph.OutsideFolder), 0o777), os.WriteFile(filepath.Join(w.root, assets), []byte(text), 0o666)); err != nil {
		return nil, err
	}
	if len(a.platforms) > 1 || slices.ContainsFunc(a.platforms, func(name string) bool { return strings.ContainsAny(name, ":/") }) {
		return nil, wrongCall{errors.New("cook takes one stock platform")}
	}
	request, err := a.request(w, []string{"//:packed"})
	if err != nil {
		return nil, err
	}
	if a.cacheDir == "" {
		a.cacheDir = filepath.Join(b.scratch, "cache")
	}
	if err := a.connect(w); err != nil {
		return nil, err
	}
	options, err := a.engine(w, silence{})
	if err != nil {
		return nil, err
	}
	defer options.Runner.Close()
	options.Outside, options.Packer = b.volume, b
	report := graph.Build(ctx, options, request)
	if ctx.Err() != nil {
		return nil, diag.List{{Text: "interrupted"}}
	}
	for _, m := range slices.Concat(report.Warnings, report.Errors) {
		b.reword(m)
	}
	for _, m := range report.Errors {
		if m.File == assets { // All that is in it came from the command line.
			return report.Warnings, wrongCall{&diag.Message{Text: strings.TrimPrefix(m.Text, rule+` "cooked": `), Fix: m.Fix}}
		}
	}
	if len(report.Errors) > 0 {
		return report.Warnings, report.Errors
	}
	b.pak = filepath.Join(w.root, filepath.FromSlash(report.Outputs[0].Path))
	return report.Warnings, nil
}

// reword spells a message's paths as the user would.
func (b *loneBuild) reword(m *diag.Message) {
	folder, _ := filepath.Split(b.input)
	paths := strings.NewReplacer(
		b.source[:strings.LastIndexByte(b.source, '/')+1], folder, graph.OutsideFolder+"/", b.volume,
		", or say where it is under [tools] in abuild.local.toml", "",
	)
	m.File, m.Text, m.Fix = paths.Replace(m.File), paths.Replace(m.Text), paths.Replace(m.Fix)
	m.Notes = slices.DeleteFunc(m.Notes, func(note string) bool { return strings.HasPrefix(note, "needed by ") })
	for i, note := range m.Notes {
		m.Notes[i] = paths.Replace(note)
	}
}

// Lay keeps the folders of this machine out of the pak.
func (b *loneBuild) Lay(prepared []byte, entries []packing.Entry, bases []packing.Base) (*packing.Layout, error) {
	b.common = b.source[:strings.LastIndexByte(b.source, '/')+1]
	for _, e := range entries {
		for !strings.HasPrefix(e.Name, b.common) {
			b.common = b.common[:strings.LastIndexByte(b.common[:len(b.common)-1], '/')+1]
		}
	}
	entries = slices.Clone(entries)
	for i := range entries {
		e := &entries[i]
		e.Name, e.References = strings.TrimPrefix(e.Name, b.common), slices.Clone(e.References)
		for j := range e.References {
			e.References[j].Name = strings.TrimPrefix(e.References[j].Name, b.common)
		}
	}
	return b.packer.Lay(prepared, entries, bases)
}

// silence is an observer that shows nothing.
type silence struct{}

func (silence) Expect()                             {}
func (silence) Settled()                            {}
func (silence) Started(buildlog.Step, int) func()   { return func() {} }
func (silence) Transfer(buildlog.Step, bool) func() { return func() {} }
func (silence) Phase(string) func()                 { return func() {} }
func (silence) Say(string)                          {}
