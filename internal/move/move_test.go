package move

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/gofrs/flock"
	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/textfile"
	"github.com/abuild/abuild/rules"
	"github.com/abuild/abuild/starlark"
)

var (
	update      = flag.Bool("update", false, "rewrite the expected results")
	interpreter = &starlark.Interpreter{Builtins: rules.Files}
)

type files map[string]string

func (f files) write(t *testing.T) string {
	root := t.TempDir()
	for name, text := range f {
		host := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(host), 0o777), os.WriteFile(host, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func filesIn(t *testing.T, root string) files {
	all := files{}
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, e fs.DirEntry, err error) error {
		if err == nil && e.Type().IsRegular() {
			data, _ := os.ReadFile(filepath.Join(root, name))
			all[name] = string(data)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// run moves as a command line would, on which ~ stands for a space.
func run(t *testing.T, root, line string) (*Plan, error) {
	args := strings.Fields(line)
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], "~", " ")
	}
	dest, into := strings.CutSuffix(args[len(args)-1], "/")
	o := Options{Root: root, Sources: args[:len(args)-1], Destination: dest, IntoFolder: into, Interpreter: interpreter}
	if _, err := os.Stat(filepath.Join(root, "tools/importers.star")); err == nil {
		o.Importers = []string{"//tools:importers.star"}
	}
	before := filesIn(t, root)
	plan, err := New(t.Context(), o)
	if diff := cmp.Diff(before, filesIn(t, root)); diff != "" {
		t.Errorf("planning changed files: %s", diff)
	}
	if err != nil {
		return nil, err
	}
	return plan, plan.Apply(t.Context(), nil)
}

// outcome describes a move by what is on disk after it: the new paths, the lines that
// have left and entered each file, and the messages.
func outcome(t *testing.T, before files, line string) string {
	root := before.write(t)
	plan, err := run(t, root, line)
	if err != nil {
		return "error: " + err.Error() + "\n"
	}
	var out strings.Builder
	was, after := mapping{}, filesIn(t, root)
	for _, m := range plan.set.Moves {
		was[m.To] = m.From
	}
	for _, name := range slices.Sorted(maps.Keys(after)) {
		old, existed := before[was.apply(name)]
		switch {
		case !existed:
			fmt.Fprintf(&out, "new %s\n", name)
		case was.apply(name) != name:
			fmt.Fprintf(&out, "moved %s\n", name)
		case old != after[name]:
			fmt.Fprintf(&out, "edited %s\n", name)
		}
		if existed || !strings.HasSuffix(name, ".meta") {
			out.WriteString(lineChanges(string(textfile.Decode([]byte(old))), string(textfile.Decode([]byte(after[name])))))
		}
	}
	for _, m := range plan.Unmended {
		fmt.Fprintf(&out, "unmended: %v\n", m)
	}
	for _, m := range plan.Warnings {
		fmt.Fprintf(&out, "warning: %v\n", m)
	}
	return out.String()
}

func lineChanges(before, after string) (changes string) {
	was, is := strings.Split(before, "\n"), strings.Split(after, "\n")
	is = slices.DeleteFunc(is, func(line string) bool {
		i := slices.Index(was, line)
		if i >= 0 {
			was = slices.Delete(was, i, i+1)
		}
		return i >= 0
	})
	for _, line := range was {
		changes += strings.TrimRight("  - "+line, " ") + "\n"
	}
	for _, line := range is {
		changes += strings.TrimRight("  + "+line, " ") + "\n"
	}
	return changes
}

func notepad(text string) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"))) {
		out = append(out, byte(unit), byte(unit>>8))
	}
	return string(out)
}

// Each archive is a workspace. A member named "mv ARGS" has the outcome of that move,
// which must be the same where the files that mv edits were saved by Notepad.
func TestMoves(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		plain, wide := files{}, files{}
		for _, f := range archive.Files {
			if !strings.HasPrefix(f.Name, "mv ") {
				plain[f.Name], wide[f.Name] = string(f.Data), notepad(string(f.Data))
			}
			if filepath.Ext(f.Name) == ".gltf" {
				wide[f.Name] = plain[f.Name]
			}
		}
		for i, f := range archive.Files {
			line, ok := strings.CutPrefix(f.Name, "mv ")
			if !ok {
				continue
			}
			t.Run(filepath.Base(name)+"/"+line, func(t *testing.T) {
				got := outcome(t, plain, line)
				if *update {
					archive.Files[i].Data = []byte(got)
				} else if diff := cmp.Diff(string(f.Data), got); diff != "" {
					t.Error(diff)
				}
				if diff := cmp.Diff(got, outcome(t, wide, line)); diff != "" {
					t.Errorf("in UTF-16: %s", diff)
				}
			})
		}
		if *update {
			if err := os.WriteFile(name, txtar.Format(archive), 0o666); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestOnlyTheLiteralChanges(t *testing.T) {
	const schema = "struct Row { name: string, icon: ref }\nasset Rows \"ROWS\" version 1 { rows: []Row }\n"
	text := func(name, latin string) files {
		return files{
			"ASSETS":   "\ufeff# caf\xe9 a.png\r\nraw(name='é😀',\tsrcs=[ '" + name + "' ],)\ndefaults(data,schema='t.schema')\r\n\r\n\r\n#end",
			"b/ASSETS": notepad("pak( name = \"😀\", assets = [r'//:" + name + "'] )\n"),
			"t.schema": schema, "t.data.csv": "name;icon\r\nCaf\xe9 au lait;" + latin + "\ra.png; " + latin + " \n",
		}
	}
	before := text("a.png", "a.png")
	before["a.png"] = ""
	root := before.write(t)
	if _, err := run(t, root, "a.png né.png"); err != nil {
		t.Fatal(err)
	}
	got := filesIn(t, root)
	maps.DeleteFunc(got, func(name, _ string) bool { return strings.HasPrefix(name, "né.png") })
	if diff := cmp.Diff(text("né.png", "n\xe9.png"), got); diff != "" {
		t.Error(diff)
	}
	if _, err := run(t, root, "né.png 木.png"); err == nil || !strings.Contains(err.Error(), "t.data.csv:2: the file is in Windows-1252") {
		t.Errorf("got %v", err)
	}
}

func TestDecomposedNames(t *testing.T) {
	root := files{"ASSETS": "raw(name = 'r', srcs = ['\u00e9/\u00e9.txt'])", "e\u0301/e\u0301.txt": "x", "out/.keep": ""}.write(t)
	plan, err := run(t, root, "\u00e9 out")
	if err != nil {
		t.Fatal(err)
	}
	got := filesIn(t, root)
	if len(plan.Pinned) != 1 || !strings.Contains(got["out/\u00e9/e\u0301.txt.meta"], plan.Pinned[0].GUID) || !strings.Contains(got["ASSETS"], "'out/\u00e9/\u00e9.txt'") {
		t.Errorf("got %+q", got)
	}
}

func TestLinks(t *testing.T) {
	root := files{"art/a.txt": "a", "b.txt": "b", "shared/ASSETS.real": "raw(name = 'r', srcs = ['//:art/a.txt'])"}.write(t)
	if err := errors.Join(os.Symlink("../b.txt", root+"/art/b.txt"), os.Symlink("ASSETS.real", root+"/shared/ASSETS"), os.Symlink(".", root+"/loop")); err != nil {
		t.Skip(err)
	}
	plan, err := run(t, root, "art deep/art")
	if err != nil {
		t.Fatal(err)
	}
	if got := plan.Unmended.Error(); got != "deep/art/b.txt: this link still leads to ../b.txt\n  make it lead to ../../b.txt" {
		t.Errorf("got %s", got)
	}
	if got := filesIn(t, root); !strings.Contains(got["shared/ASSETS.real"], "//:deep/art/a.txt") || got["shared/ASSETS"] != "" {
		t.Errorf("the link was not followed: %q", got)
	}
}

func TestReadOnlyFilesStopItBeforeItStarts(t *testing.T) {
	before := files{"ASSETS": "raw(name = 'r', srcs = ['art/a.txt'])", "art/a.txt": "", "art/a.txt.meta": "", "other/ASSETS": ""}
	root := before.write(t)
	for name := range before {
		if err := os.Chmod(filepath.Join(root, name), 0o444); err != nil {
			t.Fatal(err)
		}
	}
	const readOnly = ": the file is read-only\n  check it out of version control first\n"
	want := "ASSETS" + readOnly + "art/a.txt" + readOnly + "art/a.txt.meta" + readOnly + "  nothing was changed"
	if _, err := run(t, root, "art/a.txt b.txt"); err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}

func TestItWaitsForABuild(t *testing.T) {
	before := files{"a.txt": "", "abuild-out/.lock": ""}
	root := before.write(t)
	build := flock.New(filepath.Join(root, "abuild-out", layout.BuildLock))
	plan, err := New(t.Context(), Options{Root: root, Sources: []string{"a.txt"}, Destination: "b.txt", Interpreter: interpreter})
	if err := errors.Join(err, build.Lock()); err != nil {
		t.Fatal(err)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	if err := plan.Apply(ctx, interrupt); !errors.Is(err, context.Canceled) || !maps.Equal(before, filesIn(t, root)) {
		t.Errorf("got %v and %q", err, filesIn(t, root))
	}
	if err := plan.Apply(t.Context(), func() { _ = build.Close() }); err != nil || maps.Equal(before, filesIn(t, root)) {
		t.Errorf("got %v and %q", err, filesIn(t, root))
	}
}
