package pak

import (
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// extractNames extracts a pak in which each entry holds its own name.
func extractNames(t *testing.T, dir string, names ...string) error {
	var entries []Entry
	var payloads [][]byte
	for _, name := range names {
		entries, payloads = append(entries, named(name)), append(payloads, []byte(name))
	}
	r := must(opened(must(written(Options{}, entries, payloads))(t)))(t)
	return r.Extract(t.Context(), dir, must(r.Entries())(t))
}

func filesUnder(t *testing.T, dir string) (paths []string) {
	err := filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

func TestExtractKeepsEveryNameInsideAndApart(t *testing.T) {
	top := t.TempDir()
	dir := filepath.Join(top, "a", "out")
	ordinary := []string{"a.gltf", "a.gltf#mesh/x", "100%.png", "a b.png", "-o.png", "森.png", "file/below", ".hidden"}
	names := append([]string{
		"../up", "x/../../up", filepath.ToSlash(top) + "/absolute", `..\up`, "C:/drive", ".", "..", "x//y", "x/./y", "x/",
		"file", "FILE/BELOW/deeper/", "A.GLTF#mesh", "NUL", "dot.", "tab\tand\nline", "abuild.index", "abuild.index/x",
		`C:\drive`, "C:relative", `\\?\C:\long`, `\rooted`, `x\..\..\up`, "stream:s", "con", "COM1.txt", "aux/x", "CONOUT$", ".. /up", ".../up",
		"abuild.by-id", "abuild.by-id/" + IDOf("..").String(), strings.Repeat("n", 300), strings.Repeat("d/", 400) + "x",
	}, ordinary...)
	if err := extractNames(t, dir, names...); err != nil {
		t.Fatal(err)
	}
	if all, inside := filesUnder(t, top), filesUnder(t, dir); len(all) != len(names)+1 || len(inside) != len(all) {
		t.Errorf("%d names gave these files: %q", len(names), all)
	}
	index := string(must(os.ReadFile(filepath.Join(dir, "abuild.index")))(t))
	paths := map[string]string{}
	for _, line := range strings.Split(strings.TrimSuffix(index, "\n"), "\n")[1:] {
		fields := strings.Split(line, "\t")
		paths[must(url.PathUnescape(fields[4]))(t)] = must(url.PathUnescape(fields[3]))(t)
	}
	for _, name := range names {
		if got := must(os.ReadFile(filepath.Join(dir, paths[name])))(t); string(got) != name {
			t.Errorf("%q is at %q, which holds %q", name, paths[name], got)
		}
	}
	for _, name := range ordinary {
		if paths[name] != name {
			t.Errorf("%q is at %q", name, paths[name])
		}
	}
}

func TestExtractFollowsNoLinkOut(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("symbolic links need a privilege")
	}
	dir, outside := t.TempDir(), t.TempDir()
	kept := filepath.Join(outside, "kept")
	for _, err := range []error{
		os.WriteFile(kept, []byte("untouched"), 0o666),
		os.Symlink(outside, filepath.Join(dir, "folder")),
		os.Symlink(kept, filepath.Join(dir, "soft")),
		os.Symlink(filepath.Join("..", filepath.Base(outside)), filepath.Join(dir, "relative")),
		os.Symlink(filepath.Join(outside, "absent"), filepath.Join(dir, "dangling")),
		os.Symlink(outside, filepath.Join(dir, looseByID)),
		os.Symlink(kept, filepath.Join(dir, looseIndex)),
		os.Link(kept, filepath.Join(dir, "hard")),
		extractNames(t, dir, "soft", "hard", "dangling"),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"folder/new", "folder/kept", "relative/deeper/new", "../by its ID"} {
		wantError(t, extractNames(t, dir, name), "cannot write")
	}
	if got := must(os.ReadFile(kept))(t); string(got) != "untouched" || len(must(os.ReadDir(outside))(t)) != 1 {
		t.Errorf("outside are %v, holding %q", filesUnder(t, outside), got)
	}
}

func TestExtractLeavesNothingOfADamagedEntry(t *testing.T) {
	file := must(written(Options{}, []Entry{named("a")}, [][]byte{{1}}))(t)
	file[len(file)-1]++
	r, dir := must(opened(file))(t), t.TempDir()
	wantError(t, r.Extract(t.Context(), dir, must(r.Entries())(t)), "damaged: a does not match")
	if left := filesUnder(t, dir); left != nil {
		t.Errorf("left %v", left)
	}
}
