package abuild

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/abuild/abuild/internal/testenv"
)

func embedded(t *testing.T) fstest.MapFS {
	t.Helper()
	files := fstest.MapFS{}
	err := fs.WalkDir(sources, ".", func(name string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			files[name] = &fstest.MapFile{}
			files[name].Data, err = sources.ReadFile(name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// The list is made here from the imports in the files, and not as the generator makes it.
func TestIdentityEmbedsWhatCookersImportAndNoMore(t *testing.T) {
	imports := importGraph(t)
	roots := slices.DeleteFunc(imports["cmd/abuild"], func(dir string) bool { return !matches(dir, "internal/cook/...", "cmd/abuild/internal/packer") })
	want := []string{"go.mod", "go.sum", "cmd/abuild/cookers.go"}
	args := []string{"list", "-f", `{{range .EmbedFiles}}{{$.ImportPath}}/{{println .}}{{end}}`}
	for dir := range reach(imports, roots...) {
		args = append(args, "./"+dir)
		entries, err := os.ReadDir(dir)
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range entries {
			if isSource(e.Name()) {
				want = append(want, path.Join(dir, e.Name()))
			}
		}
	}
	out, err := exec.Command(testenv.Program(t, "go"), args...).Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		want = append(want, strings.TrimPrefix(strings.TrimSpace(line), module+"/"))
	}
	if !slices.Contains(want, "internal/codec/bc7/kernels_amd64.s") {
		t.Fatalf("the walk did not reach the encoders' assembly: %v", want)
	}

	var got []string
	for name := range embedded(t) {
		got = append(got, name)
	}
	slices.Sort(got)
	slices.Sort(want)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("run `go generate .`, or cooks can go stale (-imported +embedded):\n%s", diff)
	}
}

func TestIdentityChangesWithEachFileAndWithGo(t *testing.T) {
	files, original := embedded(t), CookerIdentity()
	if identityOf(runtime.Version(), files) != original {
		t.Fatal("a copy of the sources has another identity")
	}
	if identityOf("go1.0", files) == original {
		t.Error("the version of Go does not count")
	}
	for name, file := range files {
		data := file.Data
		file.Data = bytes.Clone(data)
		file.Data[len(data)-1] ^= 1
		if identityOf(runtime.Version(), files) == original {
			t.Errorf("the last byte of %s does not count", name)
		}
		file.Data = data
	}
}
