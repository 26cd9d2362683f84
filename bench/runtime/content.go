//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/abuild/abuild/bench/internal/harness"
)

// workspace is sources, and the pak that is cooked from them.
type workspace struct {
	sources []string
	files   []string // with the buffers and images that the sources name
	pak     string
	copy    string // of the pak, which the program lists
}

func (b *bench) content() { b.compare("games and models", b.corpus(), 20) }
func (b *bench) meshes()  { b.compare("meshes alone", b.stripped(), 5) }

func (b *bench) compare(what string, w workspace, goal float64) {
	ours, theirs := timed(b.ours, "load", w.pak, w.copy), timed(b.peer, append([]string{"load"}, w.sources...)...)
	what = fmt.Sprintf("%s, %d sources", what, len(w.sources))
	warm := medians(ours, theirs)
	row(what+", warm", warm[0], "tinygltf", warm[1], goal)
	cold := medians(ours.cold(w.pak), theirs.cold(w.files...))
	row(what+", cold", cold[0], "tinygltf", cold[1], goal)
}

// corpus is every glTF model that tinygltf reads, and every PNG of the games.
func (b *bench) corpus() workspace {
	return b.workspace("content", func(root string) (sources []string) {
		for _, folder := range []string{"game", "gltf"} {
			harness.Check(os.CopyFS(filepath.Join(root, folder), os.DirFS(harness.Corpus(folder))))
		}
		for _, path := range filesUnder(root) {
			isSprite := strings.HasSuffix(path, ".png") && strings.HasPrefix(path, filepath.Join(root, "game"))
			if (isModel(path) || isSprite) && succeeds(exec.Command(b.peer, "load", path)) {
				sources = append(sources, path)
			}
		}
		return sources
	})
}

// stripped is the corpus's models without their materials, images and animations.
func (b *bench) stripped() workspace {
	return b.workspace("meshes", func(root string) (sources []string) {
		for i, path := range b.corpus().sources {
			glb := filepath.Join(root, fmt.Sprintf("%03d.glb", i))
			if isModel(path) && succeeds(exec.Command(b.peer, "strip", path, glb)) {
				sources = append(sources, glb)
			}
		}
		return sources
	})
}

// workspace cooks with default options what gather puts in a folder, unless an earlier run did.
func (b *bench) workspace(name string, gather func(root string) []string) workspace {
	root := b.path(name)
	w := workspace{pak: b.path(name + ".pak")}
	list := b.once(name+".json", func() []byte {
		harness.Check(os.RemoveAll(root))
		harness.Check(os.MkdirAll(root, 0o777))
		sources := gather(root)
		harness.Check(os.WriteFile(w.pak, b.cook(root, sources), 0o666))
		return harness.Must(json.Marshal(sources))
	})
	harness.Check(json.Unmarshal(harness.Must(os.ReadFile(list)), &w.sources))
	w.files = filesUnder(root)
	w.copy = b.once(name+".copy.pak", func() []byte { return harness.Must(os.ReadFile(w.pak)) })
	return w
}

func (b *bench) cook(root string, sources []string) []byte {
	abuild.Prepare(b.dir)
	var assets strings.Builder
	for _, path := range sources {
		fmt.Fprintf(&assets, "    %q,\n", harness.Must(filepath.Rel(root, path)))
	}
	harness.Check(os.WriteFile(filepath.Join(root, "abuild.toml"), nil, 0o666))
	harness.Check(os.WriteFile(filepath.Join(root, "ASSETS"), fmt.Appendf(nil, "pak(name = \"all\", assets = [\n%s])\n", &assets), 0o666))
	output(abuild.Path, "-C", root, "//:all", "--platform=linux")
	out := filepath.Join(root, "abuild-out")
	defer os.RemoveAll(out)
	return harness.Must(os.ReadFile(filepath.Join(out, "linux", "all.pak")))
}

func isModel(path string) bool {
	return strings.HasSuffix(path, ".gltf") || strings.HasSuffix(path, ".glb")
}

func succeeds(cmd *exec.Cmd) bool {
	out, err := cmd.CombinedOutput()
	if err != nil {
		log.Printf("left out: %s", strings.TrimSpace(string(out)))
	}
	return err == nil
}

func filesUnder(root string) (files []string) {
	harness.Check(filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() {
			files = append(files, path)
		}
		return err
	}))
	return files
}
