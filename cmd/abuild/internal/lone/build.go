package lone

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/abuild/abuild/cmd/abuild/internal/console"
	"github.com/abuild/abuild/cmd/abuild/internal/driver"
	"github.com/abuild/abuild/cmd/abuild/internal/workspace"
	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/atomicfile"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/export"
	"github.com/abuild/abuild/internal/packing"
	"github.com/abuild/abuild/internal/rmtree"
)

// byRule runs a rule on the input. Unless the output is a pak, write makes it of the
// asset of that name.
func (j *Job) byRule(ctx context.Context, d *driver.Driver, rule string, write func(paks *export.Paks, name string) error) error {
	if err := j.checkInput(); err != nil {
		return err
	}
	b, err := newRuleBuild(j.Input)
	if err != nil {
		return err
	}
	defer func() { _ = rmtree.Remove(b.scratch) }()
	if j.Warnings, err = b.pack(ctx, d, rule, j.arguments()); err != nil {
		return err
	}
	return j.write(func() error {
		if extensionOf(j.Output) == ".pak" {
			return moveFile(b.pak, j.Output)
		}
		paks := export.Open(b.pak, nil, nil)
		defer paks.Close()
		return write(paks, strings.TrimPrefix(b.source, b.common))
	})
}

// arguments spells the attributes in Starlark, each after a comma.
func (j *Job) arguments() (text string) {
	for _, name := range slices.Sorted(maps.Keys(j.Attributes)) {
		value, _ := json.Marshal(j.Attributes[name])
		if _, isBool := j.Attributes[name].(bool); isBool {
			value = append(bytes.ToUpper(value[:1]), value[1:]...)
		}
		text += fmt.Sprintf(", %s = %s", name, value)
	}
	return text
}

// ruleBuild runs a built-in rule on a file that is in no workspace. It makes a
// temporary one, in which the file's whole volume is graph.OutsideFolder, so that
// any relative path in the file can be followed.
type ruleBuild struct {
	packing.Packer
	input   string // as the user named it
	volume  string
	source  string // the input's path in the workspace
	scratch string
	// pak is the result. Its assets are named from the deepest folder that holds all
	// their sources, which common is, with a slash at its end.
	pak, common string
}

func newRuleBuild(input string) (*ruleBuild, error) {
	absolute, err := filepath.Abs(input)
	if err != nil {
		return nil, err
	}
	// The system follows a link before it takes a "..", and the engine after.
	folder, err := filepath.EvalSymlinks(filepath.Dir(absolute))
	if err != nil {
		return nil, err
	}
	b := &ruleBuild{input: input, volume: filepath.VolumeName(folder) + string(filepath.Separator)}
	b.source = graph.OutsideFolder + "/" + norm.NFC.String(filepath.ToSlash(filepath.Join(folder, filepath.Base(absolute))[len(b.volume):]))
	b.scratch, err = os.MkdirTemp("", "abuild-cook-")
	return b, err
}

// pack cooks the input by a rule, whose other arguments each start with a comma.
func (b *ruleBuild) pack(ctx context.Context, d *driver.Driver, rule, arguments string) (warnings diag.List, err error) {
	const assets = "ASSETS"
	w := workspace.Bare(filepath.Join(b.scratch, "workspace"))
	text := fmt.Sprintf("%s(name = \"cooked\", src = %q%s)\npak(name = \"packed\", assets = [\":cooked\"])\n", rule, b.source, arguments)
	if err := errors.Join(os.MkdirAll(filepath.Join(w.Root, graph.OutsideFolder), 0o777), os.WriteFile(filepath.Join(w.Root, assets), []byte(text), 0o666)); err != nil {
		return nil, err
	}
	if len(d.Platforms) > 1 || slices.ContainsFunc(d.Platforms, func(name string) bool { return strings.ContainsAny(name, ":/") }) {
		return nil, diag.WrongCall(errors.New("cook takes one stock platform"))
	}
	request, err := d.Request(w, []string{"//:packed"})
	if err != nil {
		return nil, err
	}
	if d.CacheDir == "" {
		d.CacheDir = filepath.Join(b.scratch, "cache")
	}
	if err := d.Connect(w); err != nil {
		return nil, err
	}
	options, err := d.Engine(w, console.Quiet)
	if err != nil {
		return nil, err
	}
	defer options.Runner.Close()
	b.Packer, options.Outside, options.Packer = options.Packer, b.volume, b
	report := graph.Build(ctx, options, request)
	if ctx.Err() != nil {
		return nil, diag.List{{Text: "interrupted"}}
	}
	for _, m := range slices.Concat(report.Warnings, report.Errors) {
		b.respell(m)
	}
	for _, m := range report.Errors {
		if m.File == assets { // All that is in it came from the command line.
			return report.Warnings, diag.WrongCall(&diag.Message{Text: strings.TrimPrefix(m.Text, rule+` "cooked": `), Fix: m.Fix})
		}
	}
	if len(report.Errors) > 0 {
		return report.Warnings, report.Errors
	}
	b.pak = filepath.Join(w.Root, filepath.FromSlash(report.Outputs[0].Path))
	return report.Warnings, nil
}

// respell spells a message's paths as the user would.
func (b *ruleBuild) respell(m *diag.Message) {
	folder, _ := filepath.Split(b.input)
	paths := strings.NewReplacer(b.source[:strings.LastIndexByte(b.source, '/')+1], folder, graph.OutsideFolder+"/", b.volume)
	m.File, m.Text, m.Fix = paths.Replace(m.File), paths.Replace(m.Text), paths.Replace(m.Fix)
	for i, note := range m.Notes {
		m.Notes[i] = paths.Replace(note)
	}
}

// Lay keeps the folders of this machine out of the pak.
func (b *ruleBuild) Lay(prepared []byte, entries []packing.Entry, bases []packing.Base) (*packing.Layout, error) {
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
	return b.Packer.Lay(prepared, entries, bases)
}

// moveFile copies only where it must, as from one file system to another.
func moveFile(from, to string) error {
	if os.Rename(from, to) == nil {
		return nil
	}
	return atomicfile.Write(to, 0o666, func(w *os.File) error {
		r, err := os.Open(from)
		if err != nil {
			return err
		}
		defer r.Close()
		_, err = io.Copy(w, r)
		return err
	})
}
