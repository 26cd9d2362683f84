// Package viewer_test builds the viewer as its manual says, and looks at what it draws.
package viewer_test

//go:generate go run ../../cmd/abuild -C .. //viewer:scene_types --platform=linux
//go:generate cp ../abuild-out/linux/viewer/scene_types.h src/scene_types.h

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/internal/testenv/ctest"
)

// scratch holds what the tests share: the programs, and the caches of abuild and Mesa.
var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "viewer"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(scratch)
	m.Run()
}

var (
	building   sync.Once
	buildError error
)

// program returns viewer or viewer-headless. CMake takes sanitizers from CFLAGS.
func program(t *testing.T, name string) string {
	t.Helper()
	cmake, dir := testenv.Program(t, "cmake"), filepath.Join(scratch, "build")
	testenv.Program(t, "make")
	if runtime.GOOS != "linux" || !hasStb() {
		testenv.Missing(t, "the viewer needs Linux and libstb-dev")
	}
	building.Do(func() {
		for _, args := range [][]string{{"-S", ".", "-B", dir}, {"--build", dir, "-j", "2"}} {
			if out, err := exec.Command(cmake, args...).CombinedOutput(); err != nil && buildError == nil {
				buildError = fmt.Errorf("cmake %q: %w\n%s", args, err, out)
			}
		}
	})
	if buildError != nil {
		t.Fatal(buildError)
	}
	path := filepath.Join(dir, name)
	if _, err := os.Stat(path); err != nil {
		testenv.Missing(t, "the libraries of %s are not installed", name)
	}
	return path
}

var hasStb = sync.OnceValue(func() bool {
	probe := exec.Command("cc", "-E", "-")
	probe.Stdin = strings.NewReader("#include <stb/stb_easy_font.h>\n")
	return probe.Run() == nil
})

// workspace is a copy of examples/, and the abuild that builds it.
type workspace struct{ dir, tool string }

func newWorkspace(t *testing.T) workspace {
	t.Helper()
	program(t, "viewer-headless")
	w := workspace{t.TempDir(), testenv.Abuild(t)}
	// Reading the runtime too tells Go's test cache of it.
	err := fs.WalkDir(os.DirFS(testenv.Repo()), ".", func(name string, entry fs.DirEntry, err error) error {
		top, rest, _ := strings.Cut(name, "/")
		switch {
		case err != nil || name == "." || entry.Name() == "abuild.local.toml":
			return err
		case entry.IsDir() && (entry.Name() == "abuild-out" || top != "examples" && top != "runtime"):
			return fs.SkipDir
		case entry.Type().IsRegular():
			if data, err := os.ReadFile(testenv.Repo(name)); err == nil && top == "examples" {
				w.write(t, rest, data)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return w
}

// write saves a file in one step, so that watch never sees half of it.
func (w workspace) write(t *testing.T, name string, data []byte) {
	t.Helper()
	path, draft := filepath.Join(w.dir, name), w.dir+".draft"
	for _, err := range []error{os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(draft, data, 0o666), os.Rename(draft, path)} {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func (w workspace) read(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(w.dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func (w workspace) replace(t *testing.T, name, from, to string) {
	t.Helper()
	data := w.read(t, name)
	if !bytes.Contains(data, []byte(from)) {
		t.Fatalf("%s has no %q", name, from)
	}
	w.write(t, name, bytes.Replace(data, []byte(from), []byte(to), 1))
}

func (w workspace) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = w.dir
	// Mesa and LLVM leak what they make once.
	cmd.Env = append(os.Environ(), "ASAN_OPTIONS=detect_leaks=0",
		"ABUILD_CACHE_DIR="+filepath.Join(scratch, "abuild"), "MESA_SHADER_CACHE_DIR="+filepath.Join(scratch, "mesa"))
	return cmd
}

func run(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, out)
	}
	return string(out)
}

func (w workspace) abuild(t *testing.T, args ...string) {
	t.Helper()
	run(t, w.command(w.tool, args...))
}

// headless draws a small frame, unless args give a size.
func (w workspace) headless(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	return w.command(program(t, "viewer-headless"), append([]string{"--size=160x80", "--antialias=1", "--png=frame.png"}, args...)...)
}

func (w workspace) draw(t *testing.T, args ...string) picture {
	t.Helper()
	report := run(t, w.headless(t, args...))
	p := w.picture(t)
	p.report = report
	return p
}

func TestTheSceneHeaderIsCurrent(t *testing.T) {
	w := workspace{t.TempDir(), testenv.Abuild(t)}
	w.write(t, "abuild.toml", nil)
	for _, name := range []string{"ASSETS", "scene.schema", "scene.schema.lock"} {
		w.write(t, "viewer/"+name, workspace{dir: "."}.read(t, name))
	}
	w.abuild(t, "//viewer:scene_types", "--platform=linux")
	if !bytes.Equal(w.read(t, "abuild-out/linux/viewer/scene_types.h"), workspace{dir: "."}.read(t, "src/scene_types.h")) {
		t.Error("src/scene_types.h is out of date: run `go generate ./examples/viewer`")
	}
}

func TestLibFuzzerScripts(t *testing.T) {
	ctest.Fuzz(t, ctest.Target{
		Args:  []string{"testdata/fuzz_script.c", "src/script.c", "-lm"},
		Seeds: [][]byte{[]byte("0 move \"\" 1 2 3\r\n2 move \"\" 4 5 6 # on\n1 play Fox Walk\n3 repeat"), []byte("1 sound a 0.5")},
		Runs:  5000,
	})
}
