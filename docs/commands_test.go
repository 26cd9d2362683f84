//go:build linux

package docs

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/internal/testenv/ctest"
	"github.com/abuild/abuild/internal/testenv/reapitest"
)

type command = func(ts *testscript.TestScript, negated bool, args []string)

func (p *page) commands() map[string]command {
	return map[string]command{
		"run": p.run, "shown": p.shown, "fields": p.fields, "elsewhere": p.elsewhere, "unrun": p.unrun,
		"game": p.game, "copy": copyFromRepo, "append": appendFile, "exist": p.exist, "toolchain": toolchain,
		"farm": p.farm,
	}
}

// block returns the one that the first argument picks, and requires n arguments.
func (p *page) block(ts *testscript.TestScript, args []string, n int) *block {
	if len(args) != n {
		ts.Fatalf("want %d arguments", n)
	}
	b, err := find(p.blocks, args[0])
	ts.Check(err)
	return b
}

// run types a block's commands into a shell. Negated, its last command must fail.
func (p *page) run(ts *testscript.TestScript, negated bool, args []string) {
	steps := p.block(ts, args, 1).steps()
	for i, s := range steps {
		ts.Logf("$ %s", s.command)
		err := ts.Exec("bash", "-e", "-o", "pipefail", "-c", "exec 2>&1\n"+s.command)
		if mustFail := negated && i == len(steps)-1; mustFail != (err != nil) {
			ts.Fatalf("%s: `%s` ended with error %v", p.name, s.command, err)
		}
		if s.output != "" && !agrees(s.output, ts.ReadFile("stdout")) {
			ts.Fatalf("%s shows, for `%s`:\n%s", p.name, s.command, s.output)
		}
	}
}

// shown compares a block with a file, which may be stdout or stderr.
func (p *page) shown(ts *testscript.TestScript, _ bool, args []string) {
	if b := p.block(ts, args, 2); !agrees(b.text, ts.ReadFile(args[1])) {
		ts.Fatalf("%s:%d shows:\n%s\nand %s is:\n%s", p.name, b.line, b.text, args[1], ts.ReadFile(args[1]))
	}
}

// fields requires a block of JSON to have the fields of a file, whatever their values.
func (p *page) fields(ts *testscript.TestScript, _ bool, args []string) {
	b := p.block(ts, args, 2)
	var found [2][]string
	for i, text := range []string{b.text, ts.ReadFile(args[1])} {
		var value any
		ts.Check(json.Unmarshal([]byte(text), &value))
		paths := map[string]bool{}
		addFields(paths, "", value)
		found[i] = slices.Sorted(maps.Keys(paths))
	}
	if !slices.Equal(found[0], found[1]) {
		ts.Fatalf("%s:%d has the fields %v, and %s has %v", p.name, b.line, found[0], args[1], found[1])
	}
}

func addFields(paths map[string]bool, path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			paths[path+"."+key] = true
			addFields(paths, path+"."+key, member)
		}
	case []any:
		for _, item := range value {
			addFields(paths, path, item)
		}
	}
}

// elsewhere leaves a block to a test that reads the page itself.
func (p *page) elsewhere(ts *testscript.TestScript, _ bool, args []string) {
	p.block(ts, args, 2)
	if !strings.Contains(ts.ReadFile(testenv.Repo(args[1])), `"`+filepath.Base(p.name)+`"`) {
		ts.Fatalf("%s does not read %s", args[1], p.name)
	}
}

// unrun excuses a block that no test can run, with the reason.
func (p *page) unrun(ts *testscript.TestScript, _ bool, args []string) { p.block(ts, args, 2) }

// game links a C file with the runtime and the sanitizers, and runs it in the current folder.
func (p *page) game(ts *testscript.TestScript, _ bool, args []string) {
	program := ctest.Native.Build(p.t, ts.MkAbs(args[0]), "-I"+ts.MkAbs("."), "-I"+testenv.Repo("docs", "testdata"), "-Wno-unused", "-lm").Command(p.t, args[1:]...)
	program.Dir, program.Stdout, program.Stderr = ts.MkAbs("."), ts.Stdout(), ts.Stderr()
	ts.Check(program.Run())
}

// farm has $FARM name a server on loopback, which from now on serves only the given instance.
func (p *page) farm(ts *testscript.TestScript, _ bool, args []string) {
	if p.server == nil {
		p.server = reapitest.NewFake(p.t)
		ts.Setenv("FARM", p.server.URL)
	}
	p.server.Set(reapitest.Switches{Instance: strings.Join(args, "")})
}

// toolchain runs a compiler with the user's own environment, where it finds its caches.
func toolchain(ts *testscript.TestScript, _ bool, args []string) {
	program := exec.Command(args[0], args[1:]...)
	program.Dir, program.Stdout, program.Stderr = ts.MkAbs("."), ts.Stdout(), ts.Stderr()
	ts.Check(program.Run())
}

// copyFromRepo copies a folder of the repository, less outputs, and keeps files that are there.
func copyFromRepo(ts *testscript.TestScript, _ bool, args []string) {
	if len(args) != 2 {
		ts.Fatalf("usage: copy FOLDER TO")
	}
	from := os.DirFS(testenv.Repo(args[0]))
	ts.Check(fs.WalkDir(from, ".", func(name string, e fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if e.Name() == "abuild-out" {
			return fs.SkipDir
		}
		to := ts.MkAbs(filepath.Join(args[1], name))
		if e.IsDir() {
			return os.MkdirAll(to, 0o777)
		}
		if _, err := os.Stat(to); err == nil {
			return nil
		}
		data, err := fs.ReadFile(from, name)
		if err != nil {
			return err
		}
		return os.WriteFile(to, data, 0o666)
	}))
}

func appendFile(ts *testscript.TestScript, _ bool, args []string) {
	if len(args) != 2 {
		ts.Fatalf("usage: append FILE TO")
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(ts.ReadFile(args[1])+ts.ReadFile(args[0])), 0o666))
}
