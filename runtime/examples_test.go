package runtime_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/internal/testenv/ctest"
	"github.com/abuild/abuild/pak"
)

// Small textures cook quickly, and take the same paths through the runtime.
const examplePlatforms = `[
    platform(name = "%s%d" % (endian, size), endian = endian, pointer_size = size, settings = {"quality": "fast", "texture": {"max_size": 64}})
    for endian, size in [("little", 8), ("little", 4), ("big", 8)]
]`

var examplePakNames = []string{
	"levels/forest", "levels/den", "levels/guide", "materials/materials", "data/tables", "music/small", "music/streamed", "shaders/shaders",
}

func examplePlatform(m *ctest.Machine) string { return fmt.Sprint(m.Endian(), m.PointerSize) }

// exampleSources hides what a build or a person's own settings have left in examples/.
type exampleSources struct{ fs.FS }

func (s exampleSources) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(s.FS, name)
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "abuild-out" || e.Name() == "abuild.local.toml" }), err
}

var examples struct {
	sync.Mutex
	paks map[string][][]byte
}

// cookExamples returns the paks that the real abuild makes of examples/ for a machine.
func cookExamples(t *testing.T, m *ctest.Machine) [][]byte {
	testenv.Program(t, "glslangValidator")
	testenv.Program(t, "oggenc")
	examples.Lock()
	defer examples.Unlock()
	if examples.paks == nil {
		dir, platforms := t.TempDir(), []string{"little8", "little4", "big8"}
		check(t, os.CopyFS(dir, exampleSources{os.DirFS(testenv.Repo("examples"))}))
		check(t, os.Mkdir(filepath.Join(dir, "machines"), 0o777))
		check(t, os.WriteFile(filepath.Join(dir, "machines", "ASSETS"), []byte(examplePlatforms), 0o666))
		args := []string{"-C", dir, "--cache-dir", t.TempDir(), "--platform=//machines:" + strings.Join(platforms, ",//machines:")}
		for _, name := range examplePakNames {
			args = append(args, "//"+strings.Replace(name, "/", ":", 1))
		}
		if out, err := exec.Command(testenv.Abuild(t), args...).CombinedOutput(); err != nil {
			t.Fatalf("abuild %q: %v\n%s", args, err, out)
		}
		paks := map[string][][]byte{}
		for _, platform := range platforms {
			for _, name := range examplePakNames {
				data, err := os.ReadFile(filepath.Join(dir, "abuild-out", platform, name+".pak"))
				check(t, err)
				paks[platform] = append(paks[platform], data)
			}
		}
		examples.paks = paks
	}
	return examples.paks[examplePlatform(m)]
}

// exampleItems is what Go's reader finds in those paks.
func exampleItems(t *testing.T, m *ctest.Machine) (items []item) {
	for _, data := range cookExamples(t, m) {
		r, err := pak.NewReader(bytes.NewReader(data), int64(len(data)))
		check(t, err)
		entries, err := r.Entries()
		check(t, err)
		for _, e := range entries {
			var payload bytes.Buffer
			check(t, r.Copy(t.Context(), &payload, e))
			items = slices.DeleteFunc(items, func(it item) bool { return it.ID == e.ID })
			items = append(items, item{e, payload.Bytes()})
		}
	}
	return items
}

func examplePaths(t *testing.T, m *ctest.Machine) (paths []string) {
	dir := t.TempDir()
	for i, data := range cookExamples(t, m) {
		paths = append(paths, filepath.Join(dir, filepath.Base(examplePakNames[i])+".pak"))
		check(t, os.WriteFile(paths[i], data, 0o666))
	}
	return paths
}

func TestEveryExampleAssetHasTheSameValuesOnEveryMachine(t *testing.T) {
	t.Parallel()
	want := slices.Sorted(slices.Values(loadEverything(t, ctest.Native, examplePaths(t, ctest.Native)...)))
	items, types := exampleItems(t, ctest.Native), map[string]bool{}
	if len(want) != len(items) {
		t.Fatalf("the runtime lists %d assets, and Go %d", len(want), len(items))
	}
	slices.SortFunc(items, func(a, b item) int { return strings.Compare(a.Name, b.Name) })
	for i, it := range items {
		types[it.Type] = true
		line := []string{it.Name, it.Type, fmt.Sprint(it.Size)}
		for _, r := range it.References {
			line = append(line, r.ID.String())
		}
		if got := strings.Split(want[i], "\t"); len(got) < 4 || !slices.Equal(slices.Delete(got, 3, 4), line) {
			t.Errorf("the runtime reads %q, and Go %q", want[i], line)
		}
	}
	for _, typ := range builtinTypes(t) {
		if typ.IsAsset() && !types[schema.Snake(typ.Name)] {
			t.Errorf("the examples have no %s", typ.Name)
		}
	}

	ctest.Each(t, func(t *testing.T, m *ctest.Machine) {
		got := slices.Sorted(slices.Values(loadEverything(t, m, examplePaths(t, m)...)))
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("the assets differ (-native +%s):\n%s", m, diff)
		}

		other := map[bool]*ctest.Machine{false: ctest.PPC64, true: ctest.ARM64}[m.BigEndian]
		refusal := fmt.Sprintf("forest.pak is %s-endian, and this machine is %s-endian", other.Endian(), m.Endian())
		got = loadEverything(t, m, examplePaths(t, other)[0])
		if len(got) != 1 || !strings.HasPrefix(got[0], "AB_ERROR_BYTE_ORDER") || !strings.Contains(got[0], refusal) {
			t.Errorf("got %q, want %q", got, refusal)
		}
	})
}
