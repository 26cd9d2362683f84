package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/audio"
	"github.com/abuild/abuild/internal/cook/mesh"
	"github.com/abuild/abuild/internal/cook/model"
	"github.com/abuild/abuild/internal/cook/texture"
	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/pak"
)

// exportDir is a folder of paks. levels/level.pak holds a sound and a textured
// triangle, and rests on common/props.pak, which rests on the texture's
// common/art.pak.
type exportDir struct {
	*testing.T
	dir string
}

func (d exportDir) check(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d exportDir) read(path string) []byte {
	d.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(d.dir, path)
	}
	b, err := os.ReadFile(path)
	d.check(err)
	return b
}

func newExportDir(t *testing.T) exportDir {
	d := exportDir{t, t.TempDir()}
	run := func(c *cook.Cooker, options string, outputs int, input []byte) [][]byte {
		out, _, err := c.Run([]byte(options), cook.Platform{TextureFamily: "bc", MaxTextureSize: 4096, Endian: "big"}, 1, outputs, input)
		d.check(err)
		return out
	}
	write := func(path string, bases []string, entries []pak.Entry, payloads ...[]byte) {
		var b bytes.Buffer
		d.check(pak.Write(&b, pak.Options{Platform: "test", BigEndian: true, Bases: bases}, entries, payloads))
		d.check(os.MkdirAll(filepath.Join(d.dir, filepath.Dir(path)), 0o777))
		d.check(os.WriteFile(filepath.Join(d.dir, path), b.Bytes(), 0o666))
	}
	parts := run(model.Cooker, "{}", 3, d.read(testenv.Repo("testdata/models/uri_escaped.gltf")))
	write("common/art.pak", nil, []pak.Entry{{Name: "wall.png", Type: "texture", Compression: pak.Zstd}},
		run(texture.Cooker, `{"format": "rgba8"}`, 1, d.read(testenv.Repo("testdata/images/size_182x242.png")))[0])
	write("common/props.pak", []string{"common/art.pak"}, nil)
	write("levels/level.pak", []string{"common/props.pak"}, []pak.Entry{
		{Name: "a.gltf", Type: "prefab", References: []pak.Reference{{Name: "a.gltf#mesh/Triangle"}}},
		{Name: "a.gltf#material/0", Type: "material", References: []pak.Reference{{Name: "wall.png"}}},
		{Name: "a.gltf#mesh/Triangle", Type: "mesh", References: []pak.Reference{{Name: "a.gltf#material/0"}}},
		{Name: "step.wav", Type: "audio"},
		{Name: "notes.txt", Type: "raw"},
		{Name: "ranger.txt", Type: "dialogue"},
	}, parts[0], parts[1], run(mesh.Cooker, "{}", 1, parts[2])[0],
		run(audio.Cooker, "{}", 1, d.read(testenv.Repo("testdata/sounds/plain.wav")))[0], []byte("notes"), []byte("hello"))
	return d
}

// export runs the real binary, and requires an exit status and a text on
// standard error, or silence if that is empty.
func (d exportDir) export(args string, status int, text string) {
	d.Helper()
	cmd := exec.Command("abuild", append([]string{"export"}, strings.Fields(args)...)...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = d.dir, &stderr
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		d.check(err)
	}
	if got := cmd.ProcessState.ExitCode(); got != status || !strings.Contains(stderr.String(), text) || text == "" && stderr.Len() > 0 {
		d.Errorf("export %s: got status %d and %q, want %d and %q", args, got, &stderr, status, text)
	}
}

func TestExportFormats(t *testing.T) {
	d := newExportDir(t)
	d.export("common/art.pak wall.png -o new/wall.PNG --mip 1", 0, "")
	if c, err := png.DecodeConfig(bytes.NewReader(d.read("new/wall.PNG"))); err != nil || c.Width != 91 || c.Height != 121 {
		t.Errorf("mip 1 is %dx%d: %v", c.Width, c.Height, err)
	}
	d.export("common/art.pak wall.png -o wall.ktx2", 0, "")
	if b := d.read("wall.ktx2"); string(b[1:7]) != "KTX 20" || binary.LittleEndian.Uint32(b[20:]) != 182 {
		t.Errorf("the KTX2 starts with %q", b[:24])
	}
	d.export("levels/level.pak step.wav -o step.wav", 0, "")
	samples, _ := binary.Append(nil, binary.LittleEndian, []int16{0, 1000, 2000, 3000, 4000, 5000, 6000, 7000})
	if b := d.read("step.wav"); !bytes.HasSuffix(b, samples) {
		t.Errorf("the WAV is %q", b)
	}
	d.export("levels/level.pak a.gltf -o a.json", 0, "")
	if b := d.read("a.json"); !json.Valid(b) || !bytes.Contains(b, []byte(`"Thing"`)) {
		t.Errorf("the JSON is %s", b)
	}
}

func TestExportFindsBases(t *testing.T) {
	d := newExportDir(t)
	move := func(from, to string) { d.check(os.Rename(filepath.Join(d.dir, from), filepath.Join(d.dir, to))) }
	wantTexture := func(flags, warning string, want bool) {
		t.Helper()
		d.export("levels/level.pak a.gltf -o a.glb "+flags, 0, warning)
		if b := d.read("a.glb"); !bytes.Contains(b, []byte("POSITION")) || bytes.Contains(b, []byte("\x89PNG")) != want {
			t.Errorf("a texture is wanted: %v, and the GLB is %.800q", want, b)
		}
	}
	wantTexture("", "", true)
	move("common/props.pak", "levels/props.pak")
	wantTexture("", "", true)
	move("common/art.pak", "elsewhere.pak")
	wantTexture("", "warning: levels/level.pak: wall.png is in another pak, and is left out\n  name that pak with --base\n  bases not found: common/art.pak", false)
	wantTexture("--base elsewhere.pak", "", true)
}

func TestExportErrors(t *testing.T) {
	d := newExportDir(t)
	d.export("common/art.pak wall.png -o x.wav", 1, "wall.png is of type texture, which cannot be exported as .wav\n  export it as .png, .ktx2, .hdr or .json")
	d.export("common/art.pak wall.png -o x.png --mip 8", 1, "common/art.pak: wall.png: the texture has no mip 8")
	d.export("common/art.pak wal.png -o x.png", 1, "did you mean wall.png?")
	d.export("levels/level.pak notes.txt -o x.png", 1, "notes.txt is of type raw, which cannot be exported as .png\n  export it as .json")
	d.export("levels/level.pak ranger.txt -o x.json --schema a.schema", 1, "--schema goes only with data of a studio's type, and this is of type dialogue")
	d.export("levels/level.pak a.gltf -o x.glb --base absent.pak", 1, "absent.pak: ")
	d.export("common/art.pak wall.png -o x.jpg", 2, "end its name with .png, .ktx2, .hdr, .glb, .wav, ")
	d.export("common/art.pak wall.png", 2, "usage: abuild export PAK NAME -o FILE")
	d.export("common/art.pak wall.png -o x.png --mip=-1", 2, "no mip -1")
	d.export("levels/level.pak step.wav -o x.wav --mip 1", 2, "--mip goes only with .png, .ktx2 or .hdr")
	if left, _ := filepath.Glob(filepath.Join(d.dir, "*.*")); left != nil {
		t.Errorf("failed exports left %v", left)
	}
}
