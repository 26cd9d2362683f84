package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/pak"
)

// everything is a copy of the workspace that uses every cooker and format.
type everything struct{ dir, cache string }

func newEverything(t *testing.T) everything {
	for _, program := range strings.Fields("sh convert sox ffmpeg oggenc gltfpack assimp glslangValidator spirv-cross") {
		testenv.Program(t, program)
	}
	w := everything{t.TempDir(), t.TempDir()}
	archive, err := txtar.ParseFile("testdata/everything/workspace.txtar")
	orFatal(t, err)
	rig, err := newLump(14).gltf()
	orFatal(t, err)
	add := func(name string, data []byte) {
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: data})
	}
	add("models/rig.gltf", rig)
	add("models/rock.obj", newLump(9).obj())
	add("textures/deep.png", noisyPNG(1, 45, 38, true))
	add("textures/bumps.png", noisyPNG(2, 41, 36, false))
	add("textures/panorama.png", noisyPNG(3, 64, 32, false))
	for i, face := range strings.Fields("px nx py ny pz nz") {
		add("textures/faces/"+face+".png", noisyPNG(uint64(10+i), 16, 16, false))
	}
	orFatal(t, txtar.Write(archive, w.dir))
	save := exec.Command("sh", testenv.Repo("cmd/abuild/testdata/everything/save.sh"))
	save.Dir, save.Env = w.dir, append(os.Environ(), "ABUILD="+testenv.Abuild(t), "ABUILD_CACHE_DIR="+t.TempDir())
	if out, err := save.CombinedOutput(); err != nil {
		t.Fatalf("saving the sources: %v\n%s", err, out)
	}
	return w
}

// copy returns the sources in another folder, with an empty cache.
func (w everything) copy(t *testing.T) everything {
	c := everything{t.TempDir(), t.TempDir()}
	orFatal(t, os.CopyFS(c.dir, os.DirFS(w.dir)))
	return c
}

// A launcher makes the command that starts one build of abuild.
type launcher func(args ...string) *exec.Cmd

func launch(command ...string) launcher {
	return func(args ...string) *exec.Cmd { return exec.Command(command[0], slices.Concat(command[1:], args)...) }
}

// cookedPaks is what builds made, and said.
type cookedPaks struct {
	files  map[string][]byte // by their paths in the workspace
	ran    map[string]bool   // the kinds of action
	stderr string
}

func (w everything) build(t *testing.T, abuild launcher) cookedPaks {
	return buildPaks(t, abuild, w.dir, w.cache,
		"//:plain //:lz4 //:zstd //:stripped //data:types --platform=linux --config=everything",
		"//:ported --platform=//:big,//:small")
}

// buildPaks runs a build for each line of arguments.
func buildPaks(t *testing.T, abuild launcher, dir, cache string, lines ...string) cookedPaks {
	t.Helper()
	c := cookedPaks{files: map[string][]byte{}, ran: map[string]bool{}}
	for _, line := range lines {
		var stderr bytes.Buffer
		cmd := abuild(append(strings.Fields(line), "--json", "-k", "--cache-dir", cache)...)
		cmd.Dir, cmd.Stderr = dir, &stderr
		out, err := cmd.Output()
		var result struct {
			Outputs []struct{ Path string }
			Ran     []struct{ Kind string }
			Errors  json.RawMessage
		}
		if jsonErr := json.Unmarshal(out, &result); err != nil || jsonErr != nil {
			t.Fatalf("abuild %s: %v, %v\n%s\n%s", line, err, jsonErr, result.Errors, &stderr)
		}
		for _, output := range result.Outputs {
			c.files[output.Path], err = os.ReadFile(filepath.Join(dir, output.Path))
			orFatal(t, err)
		}
		for _, action := range result.Ran {
			c.ran[action.Kind] = true
		}
		c.stderr += stderr.String()
	}
	return c
}

type cookedEntry struct {
	pak.Entry
	data []byte
}

// entries returns all assets by "PAK: NAME", and any other output by its path.
func (c cookedPaks) entries(t *testing.T) map[string]cookedEntry {
	all := map[string]cookedEntry{}
	for path, file := range c.files {
		if !strings.HasSuffix(path, ".pak") {
			all[path] = cookedEntry{data: file}
			continue
		}
		r, err := pak.NewReader(bytes.NewReader(file), int64(len(file)))
		orFatal(t, err)
		entries, err := r.Entries()
		orFatal(t, err)
		for _, e := range entries {
			var data bytes.Buffer
			orFatal(t, r.Copy(t.Context(), &data, e))
			e.Offset = 0
			all[path+": "+e.String()] = cookedEntry{e, data.Bytes()}
		}
	}
	return all
}

// differences says how each asset differs, by the keys of entries.
func (c cookedPaks) differences(t *testing.T, other cookedPaks) map[string]string {
	found, ours, theirs := map[string]string{}, c.entries(t), other.entries(t)
	for name := range theirs {
		if _, ok := ours[name]; !ok {
			found[name] = "is extra"
		}
	}
	for name, a := range ours {
		switch b, ok := theirs[name]; {
		case !ok:
			found[name] = "is missing"
		case !bytes.Equal(a.data, b.data):
			at := 0
			for at < min(len(a.data), len(b.data)) && a.data[at] == b.data[at] {
				at++
			}
			found[name] = fmt.Sprintf("differs from byte %d of %d", at, len(a.data))
		case a.GUID != b.GUID || a.Type != b.Type || !slices.Equal(a.References, b.References):
			found[name] = "has another GUID, type or reference"
		case a.Checksum != b.Checksum:
			found[name] = "is compressed to other bytes"
		}
	}
	return found
}

func (c cookedPaks) mustEqual(t *testing.T, other cookedPaks) {
	t.Helper()
	found := c.differences(t, other)
	for _, name := range slices.Sorted(maps.Keys(found)) {
		t.Errorf("%s %s", name, found[name])
	}
	if len(found) == 0 && !maps.EqualFunc(c.files, other.files, bytes.Equal) {
		t.Error("the assets are the same, but a pak's header, index or padding differs")
	}
}
