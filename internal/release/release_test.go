//go:build unix

package main

import (
	"bytes"
	"debug/pe"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/abuild/abuild/internal/testenv"
)

var commitTime = time.Date(2020, 2, 29, 23, 30, 0, 0, time.UTC)

// shell is a folder, and variables to add to the environment.
type shell struct {
	*testing.T
	dir string
	env []string
}

func newShell(t *testing.T, env ...string) shell {
	return shell{t, t.TempDir(), append([]string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}, env...)}
}

func (s shell) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s shell) path(names ...string) string {
	return filepath.Join(append([]string{s.dir}, names...)...)
}

func (s shell) with(env ...string) shell { return shell{s.T, s.dir, slices.Concat(s.env, env)} }

func (s shell) run(program string, args ...string) string {
	s.Helper()
	if !filepath.IsAbs(program) {
		program = testenv.Program(s, program)
	}
	cmd := exec.Command(program, args...)
	cmd.Dir = s.dir
	cmd.Env = append(cmd.Environ(), s.env...)
	out, err := output(cmd)
	s.check(err)
	return string(out)
}

func (s shell) read(names ...string) []byte {
	s.Helper()
	data, err := os.ReadFile(s.path(names...))
	s.check(err)
	return data
}

func (s shell) write(name, text string) {
	s.Helper()
	s.check(os.MkdirAll(filepath.Dir(s.path(name)), 0o777))
	s.check(os.WriteFile(s.path(name), []byte(text), 0o666))
}

func (s shell) commit() {
	s.run("git", "init", "-q")
	s.run("git", "-c", "core.compression=0", "add", "--force", ".")
	s.with("GIT_COMMITTER_DATE="+commitTime.Format(time.RFC3339)).
		run("git", "-c", "user.name=A", "-c", "user.email=a@example.com", "-c", "gc.auto=0", "commit", "-q", "--allow-empty", "-m", "A commit")
}

// listing gives each entry's mode and name, and checks its time.
func (s shell) listing(top string) (lines []string) {
	s.check(fs.WalkDir(os.DirFS(s.path(top)), ".", func(name string, e fs.DirEntry, err error) error {
		s.check(err)
		info, err := e.Info()
		s.check(err)
		if !info.ModTime().Equal(commitTime) {
			s.Errorf("%s has the time %v, and not its commit's", name, info.ModTime())
		}
		lines = append(lines, info.Mode().String()+" "+name)
		return nil
	}))
	return lines
}

// onlyInCI guards a test that compiles with a release's flags, which no other test shares.
func onlyInCI(t *testing.T) {
	if !testenv.UnderCI() {
		t.Skip("this compiles for minutes: set ABUILD_CI=1 to run it")
	}
}

// smallProject has the files that a release reads.
func smallProject(t *testing.T) shell {
	s := newShell(t)
	s.write("go.mod", "module example.com/small\n\ngo 1.26\n")
	s.write(versionFile, "package main\n\nconst sourceVersion = \"1.2.0\"\n\nfunc main() { println(sourceVersion) }\n")
	for _, name := range []string{"LICENSE", "runtime/src/pak.c", "runtime/testdata/pak.c", "docs/a_test.go", "docs/testdata/a.txtar", "examples/tree.png"} {
		s.write(name, "committed\n")
	}
	s.commit()
	return s
}

func TestOtherProgramsUnpackBothKindsOfArchive(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("é", 60) + " .h"
	files := arrange("top", []file{{name: "runtime/" + long}, {"abuild", []byte("program"), true}, {name: "runtime/src/a.c", data: []byte("a\r\nb\n")}})
	want := []string{
		"drwxr-xr-x .", "-rwxr-xr-x abuild", "drwxr-xr-x runtime", "drwxr-xr-x runtime/src", "-rw-r--r-- runtime/src/a.c", "-rw-r--r-- runtime/" + long,
	}
	for _, kind := range []struct {
		write          func([]file, time.Time) ([]byte, error)
		program, flags string
	}{{tarGz, "tar", "-xzpf"}, {zipped, "unzip", "-q"}} {
		t.Run(kind.program, func(t *testing.T) {
			s := newShell(t, "TZ=EST5", "LC_ALL=C.UTF-8")
			data, err := kind.write(files, commitTime)
			s.check(err)
			if east, _ := kind.write(files, commitTime.In(time.FixedZone("", 9*60*60))); !bytes.Equal(east, data) {
				t.Error("the time zone changes the archive")
			}
			s.write("archive.bin", string(data))
			s.run(kind.program, kind.flags, "archive.bin")
			if diff := cmp.Diff(want, s.listing("top")); diff != "" {
				t.Error(diff)
			}
			if got := string(s.read("top/runtime/src/a.c")); got != "a\r\nb\n" {
				t.Errorf("a.c holds %q", got)
			}
		})
	}
}

func TestWhatCannotBeReleasedIsRefusedWithNothingWritten(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		want, target string
		prepare      func(s shell)
	}{
		{`"linux/386" is no target`, "linux/386", func(shell) {}},
		{"run this in a Git checkout", "linux/amd64", func(s shell) { s.check(os.RemoveAll(s.path(".git"))) }},
		{"tagged v1.3.0, and cmd/abuild/version.go says 1.2.0", "linux/amd64", func(s shell) { s.run("git", "tag", "v1.3.0") }},
		{"v1.2.0 is another commit", "linux/amd64", func(s shell) { s.run("git", "tag", "v1.2.0"); s.commit() }},
		{"has no line such as", "linux/amd64", func(s shell) { s.write(versionFile, `const sourceVersion = "../1"`); s.commit() }},
		{"example.com/absent", "linux/amd64", func(s shell) { s.write("cmd/abuild/a.go", `package main; import _ "example.com/absent"`); s.commit() }},
	} {
		s, out := smallProject(t), t.TempDir()
		c.prepare(s)
		if err := release(t.Context(), s.dir, out, []string{c.target}, io.Discard); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("want %q, and the error is: %v", c.want, err)
		}
		if left, _ := os.ReadDir(out); len(left) > 0 {
			t.Errorf("%s: it wrote %v", c.want, left)
		}
	}
}

func TestAWindowsArchiveHoldsTheCommitAndNotTheWorkingTree(t *testing.T) {
	onlyInCI(t)
	t.Parallel()
	const top = "abuild-1.2.0-windows-arm64"
	s, out := smallProject(t), newShell(t)
	s.write("runtime/src/pak.c", "edited\n")
	s.write("runtime/src/stray.c", "")
	var log strings.Builder
	s.check(release(t.Context(), s.path("runtime"), out.dir, []string{"windows/arm64"}, &log))
	if !strings.Contains(log.String(), "not committed are left out") {
		t.Errorf("there is no warning in:\n%s", &log)
	}
	out.run("unzip", "-q", top+".zip")
	want := []string{
		"drwxr-xr-x .", "-rw-r--r-- LICENSE", "-rw-r--r-- THIRD-PARTY-LICENSES.txt", "-rwxr-xr-x abuild.exe",
		"drwxr-xr-x runtime", "drwxr-xr-x runtime/src", "-rw-r--r-- runtime/src/pak.c",
	}
	if diff := cmp.Diff(want, out.listing(top)); diff != "" {
		t.Error(diff)
	}
	if got := string(out.read(top, "runtime/src/pak.c")); got != "committed\n" {
		t.Errorf("pak.c holds %q", got)
	}
	program, err := pe.NewFile(bytes.NewReader(out.read(top, "abuild.exe")))
	if s.check(err); program.Machine != pe.IMAGE_FILE_MACHINE_ARM64 {
		t.Errorf("abuild.exe is for machine %#x", program.Machine)
	}
}

func TestALicenceIsLookedForFromThePackageUp(t *testing.T) {
	s := newShell(t)
	for _, name := range []string{"a/b/LICENSE.txt", "a/b/license.go", "a/NOTICE", "c/COPYING", "d/d.go"} {
		s.write(name, "")
	}
	m, paths := &linkedModule{Path: "example.com/m", Version: "v1.0.0", Dir: s.dir}, map[string]string{}
	s.check(linkedPackage{"example.com/m/a/b", m}.addNotices(paths))
	want := map[string]string{"example.com/m@v1.0.0/a/b/LICENSE.txt": s.path("a/b/LICENSE.txt"), "example.com/m@v1.0.0/a/NOTICE": s.path("a/NOTICE")}
	if diff := cmp.Diff(want, paths); diff != "" {
		t.Error(diff)
	}
	if err := (linkedPackage{"example.com/m/d", m}).addNotices(paths); err == nil || !strings.Contains(err.Error(), "example.com/m/d has no licence") {
		t.Errorf("for a package with none, the error is: %v", err)
	}
}

func thisVersion(t *testing.T) string {
	found := versionLine.FindSubmatch(shell{T: t, dir: testenv.Repo()}.read(versionFile))
	if found == nil {
		t.Fatalf("%s has no line that matches %v", versionFile, versionLine)
	}
	return string(found[1])
}

func TestTheBindingsHaveAbuildsVersion(t *testing.T) {
	s, line := shell{T: t, dir: testenv.Repo("runtime", "bindings")}, `version = "`+thisVersion(t)+`"`
	for _, name := range []string{"rust/Cargo.toml", "zig/build.zig.zon"} {
		if !strings.Contains(string(s.read(name)), line) {
			t.Errorf("%s lacks %s", name, line)
		}
	}
}
