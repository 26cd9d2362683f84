package sandbox_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/program"
	"github.com/abuild/abuild/sandbox"
)

func TestFindToolErrors(t *testing.T) {
	f := newFixture(t, sandbox.Default)
	unixOnly(f)
	for _, c := range []struct{ name, program, dir, want string }{
		{"x", "no-such-program", "", "not on PATH"},
		{"x", "bin/x", "", "absolute path"},
		{"a/b", "sh", "", "cannot be a tool's name"},
		{"x", f.write("data", ""), "", "not a program"},
		{"x", "sh", f.dir + "/none", "`dirs`"},
		{"x", f.write("lost", "#!/no/such/shell\n"), "", `"/no/such/shell" does not exist`},
		{"x", f.write("unlisted", "#!/usr/bin/env no-such-shell\n"), "", `"no-such-shell" is not on PATH`},
		{"x", f.write("crlf", "#!/bin/sh\r\n"), "", "Unix line endings"},
		{"x", f.write("loop", "#!"+f.dir+"/loop\n"), "", "loop of scripts"},
	} {
		if _, err := program.FindTool(c.name, c.program, strings.Fields(c.dir)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.program, err, c.want)
		}
	}
}

func TestAWrapperBringsTheProgramOfItsName(t *testing.T) {
	f := newFixture(t, sandbox.Default)
	unixOnly(f)
	inner, other := f.write("real/paint", "#!/bin/sh\n"), f.write("real/other", "#!/bin/sh\n")
	wrapper := f.write("local/paint", fmt.Sprintf("#!/bin/sh\n%s\nreal=%q\nexec $real\n", other, inner))
	if files := f.tool("paint", wrapper).Files; !slices.Contains(files, inner) || slices.Contains(files, other) {
		t.Errorf("got %q, want %s and not %s", files, inner, other)
	}
}

func TestShims(t *testing.T) {
	f := newFixture(t, sandbox.Default)
	unixOnly(f)
	f.write("pyenv/shims/snake", "#!/usr/bin/env bash\nexport PYENV_ROOT=\"...\"\n")
	f.write("asdf/shims/gem", "#!/usr/bin/env bash\nexec asdf exec gem\n")
	for _, program := range []string{
		"pyenv/versions/3.9.2/bin/snake", "pyenv/versions/3.9.10/bin/snake", "pyenv/versions/3.9.11rc1/bin/snake",
		"pyenv/versions/2.7.1/bin/other", "asdf/installs/ruby/3.1/bin/gem", "asdf/installs/ruby/3.2/bin/gem", "system/snake",
	} {
		f.write(program, "#!/bin/sh\n")
	}
	t.Setenv("PATH", fmt.Sprintf("%[1]s/pyenv/shims:%[1]s/asdf/shims:%[1]s/system", f.dir))
	t.Setenv("PYENV_VERSION", "")
	t.Chdir(f.workspace + "/pkg")
	finds := func(name, want string) {
		t.Helper()
		if got := f.tool(name, name).Program; got != filepath.Join(f.dir, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	f.write("pyenv/version", "2.7.1\n3.9.2\n")
	finds("snake", "pyenv/versions/3.9.2/bin/snake")
	f.write("ws/.python-version", "# the latest\r\n3.9\r\n")
	finds("snake", "pyenv/versions/3.9.10/bin/snake")
	t.Setenv("PYENV_VERSION", "system:3.9.2")
	finds("snake", "system/snake")

	if _, err := program.FindTool("gem", "gem", nil); err == nil || !strings.Contains(err.Error(), `tool(name = "gem"`) {
		t.Errorf("with no version selected, got %v", err)
	}
	f.write(".tool-versions", "ruby 3.1\n")
	f.write("ws/.tool-versions", "nodejs 20\n")
	finds("gem", "asdf/installs/ruby/3.1/bin/gem")
	t.Setenv("ASDF_RUBY_VERSION", "3.2")
	finds("gem", "asdf/installs/ruby/3.2/bin/gem")
}

// The loader's own account of a program's libraries is the judge.
func TestFilesAgreeWithLdd(t *testing.T) {
	if _, err := exec.LookPath("ldd"); err != nil || os.PathSeparator != '/' {
		t.Skip("the system has no ldd")
	}
	resolved := func(paths []string) (files []string) {
		for _, path := range paths {
			file, err := filepath.EvalSymlinks(path)
			must(t, err)
			files = append(files, file)
		}
		slices.Sort(files)
		return slices.Compact(files)
	}
	for _, name := range []string{"sh", "ls", "python3", "curl", "ffmpeg", "ninja"} {
		tool, err := program.FindTool(name, name, nil)
		if err != nil {
			continue
		}
		ldd := exec.Command("ldd", resolved([]string{tool.Program})[0])
		ldd.Env = []string{}
		listing, err := ldd.Output()
		if err != nil {
			continue
		}
		want := resolved(append(regexp.MustCompile(`/\S+`).FindAllString(string(listing), -1), tool.Program))
		got := resolved(slices.DeleteFunc(tool.Files, func(file string) bool { return filepath.Base(file) == "pyvenv.cfg" }))
		if !slices.Equal(got, want) {
			t.Errorf("%s:\n got %q\nwant %q", name, got, want)
		}
	}
}
