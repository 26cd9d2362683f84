package asset_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/abuild/abuild/asset"
	"github.com/abuild/abuild/internal/schema/gen"
)

func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestGeneratedFilesAreCurrent(t *testing.T) {
	files, err := gen.BuiltIn(os.DirFS(".."))
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range files {
		if !bytes.Equal(read(t, "../"+path), want) {
			t.Errorf("%s is out of date: run `go generate ./asset`", path)
		}
	}
	written, err := gen.PublicHeaders(os.DirFS(".."))
	if err != nil {
		t.Fatal(err)
	}
	written = append(written, gen.CDir+"layout.h", gen.CDir+"versions.h")
	for _, pattern := range []string{gen.GoDir + "*.gen.go", gen.CDir + "*.h"} {
		paths, _ := filepath.Glob("../" + pattern)
		for _, path := range paths {
			if name := filepath.ToSlash(path)[3:]; files[name] == nil && !slices.Contains(written, name) {
				t.Errorf("%s has no schema: delete it", name)
			}
		}
	}
}

// Each is a type, and after a dash any kind that has a layout of its own.
var builtIn = []string{
	"atlas", "audio", "clip", "collider", "collider-box", "collider-capsule", "collider-convex", "collider-sphere",
	"level", "material", "mesh", "prefab", "schema", "shader", "skeleton", "texture",
}

// The files in testdata/v1 are never cooked again. If this fails, a layout has
// changed under assets that already exist.
func TestVersion1StillReads(t *testing.T) {
	for _, name := range builtIn {
		for _, order := range []string{"little", "big"} {
			data := read(t, "testdata/v1/"+name+"."+order)
			var dump strings.Builder
			if err := asset.WriteJSON(&dump, data); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(string(read(t, "testdata/v1/"+name+"."+order+".json")), dump.String()); diff != "" {
				t.Errorf("%s, %s: %s", name, order, diff)
			}
			want, _, _ := strings.Cut(name, "-")
			if got, err := asset.TypeOf(data); got != want {
				t.Errorf("the type of a %s is %q, %v", name, got, err)
			}
		}
	}
}

func TestOtherBytesAreRefused(t *testing.T) {
	texture := read(t, "testdata/v1/texture.little")
	for want, data := range map[string][]byte{
		"0 bytes are too few for a header":               nil,
		`no built-in type has the magic "text"`:          bytes.Repeat([]byte("text"), 20),
		"damaged texture: its header gives":              texture[:len(texture)-1],
		"this texture is version 9, newer than version ": append([]byte("ATEX\x09"), texture[5:]...),
	} {
		if err := asset.Validate(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// What validates dumps as well-formed JSON.
func FuzzValidate(f *testing.F) {
	for _, name := range builtIn {
		f.Add(read(f, "testdata/v1/"+name+".little"))
		f.Add(read(f, "testdata/v1/"+name+".big"))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var dump bytes.Buffer
		if asset.Validate(data) == nil && (asset.WriteJSON(&dump, data) != nil || !json.Valid(dump.Bytes())) {
			t.Errorf("a valid asset dumps as %q", &dump)
		}
	})
}
