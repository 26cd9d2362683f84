//go:build unix

package runtime_test

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/internal/testenv/ctest"
	"github.com/abuild/abuild/pak"
)

// watched is a workspace, for the real abuild.
type watched struct {
	t                  *testing.T
	abuild, dir, cache string
}

func (w watched) save(name string, content []byte) {
	w.t.Helper()
	draft := filepath.Join(w.t.TempDir(), name)
	check(w.t, os.WriteFile(draft, content, 0o666))
	check(w.t, os.Rename(draft, filepath.Join(w.dir, name)))
}

func (w watched) savePak(compression pak.Compression, assets string) {
	w.save("ASSETS", fmt.Appendf(nil, `schema(name = "types", src = "note.schema")
data(name = "note", src = "note.json", schema = ":types")
pak(name = "game", assets = ["quad.gltf", "beep.wav", ":note", %s], compression = %q)
`, assets, compression))
}

func (w watched) command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, w.abuild, append(args, "//:game", "--platform=linux")...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "ABUILD_CACHE_DIR="+w.cache)
	return cmd
}

// build returns a pak of the sources as they are now, made apart from the watch.
func (w watched) build() string {
	w.t.Helper()
	dir := w.t.TempDir()
	files, err := os.ReadDir(w.dir)
	check(w.t, err)
	for _, file := range files {
		if !file.IsDir() {
			check(w.t, os.Link(filepath.Join(w.dir, file.Name()), filepath.Join(dir, file.Name())))
		}
	}
	if out, err := w.command(w.t.Context(), dir, "build").CombinedOutput(); err != nil {
		w.t.Fatalf("%v\n%s", err, out)
	}
	return filepath.Join(dir, "abuild-out", "linux", "game.pak")
}

// watch runs until kill ends it, as a crash would.
func (w watched) watch() (kill func()) {
	var out bytes.Buffer
	cmd := w.command(w.t.Context(), w.dir, "watch", "--listen=127.0.0.1:0")
	cmd.Stdout, cmd.Stderr = &out, &out
	check(w.t, cmd.Start())
	kill = sync.OnceFunc(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	w.t.Cleanup(func() {
		if kill(); w.t.Failed() {
			w.t.Logf("watch printed:\n%s", &out)
		}
	})
	return kill
}

// expectPak has the game load each of a pak's assets, and expects that pak's bytes.
func (g *reloadGame) expectPak(path string) {
	g.t.Helper()
	r, err := pak.Open(path)
	check(g.t, err)
	defer r.Close()
	entries, err := r.Entries()
	check(g.t, err)
	for _, e := range entries {
		var payload bytes.Buffer
		check(g.t, r.Copy(g.t.Context(), &payload, e))
		if e.Type != "note" {
			g.answers(digestOf(payload.Bytes()), "peek", e.Name)
		}
	}
}

func grayPNG(t *testing.T, level byte) []byte {
	m := image.NewGray(image.Rect(0, 0, 64, 64))
	copy(m.Pix, bytes.Repeat([]byte{level}, len(m.Pix)))
	var b bytes.Buffer
	check(t, png.Encode(&b, m))
	return b.Bytes()
}

func TestHotReloadFromWatch(t *testing.T) {
	t.Parallel()
	abuild, program := testenv.Abuild(t), buildReloadGame(t, ctest.Native)
	for _, compression := range []pak.Compression{pak.None, pak.Zstd} {
		t.Run(compression.String(), func(t *testing.T) {
			if compression != pak.None {
				ctest.Native.NeedCompression(t)
			}
			testReloadFromWatch(t, abuild, program, compression)
		})
	}
}

func testReloadFromWatch(t *testing.T, abuild string, program *ctest.Program, compression pak.Compression) {
	w := watched{t, abuild, t.TempDir(), t.TempDir()}
	script := func(word string) []byte { return bytes.Repeat([]byte("print('"+word+"')\n"), 100) }
	w.save("abuild.toml", nil)
	w.savePak(compression, `"main.lua"`)
	w.save("note.schema", []byte(currentNote))
	w.save("note.json", []byte(`{"level": 1}`))
	w.save("wall.png", grayPNG(t, 1))
	w.save("quad.gltf", quadGLTF())
	w.save("beep.wav", beepWAV())
	w.save("main.lua", script("one"))
	first, file := w.build(), filepath.Join(w.dir, "abuild-out", "reload.txt")
	start := func() *reloadGame {
		g := &reloadGame{t: t, p: program.Start(t)}
		g.answers("", "mount", first)
		for _, name := range []string{"note.json", "quad.gltf", "beep.wav", "main.lua"} {
			g.do("hold", name)
		}
		g.answers("", "connect", file)
		return g
	}
	changes := func(events []string) string {
		slices.Sort(events)
		return strings.Join(slices.DeleteFunc(events, regexp.MustCompile(`^(state|sees|dependent) `).MatchString), "\n")
	}

	// The game starts first, and is sent nothing that it has.
	g := start()
	g.until("^state waiting: cannot open")
	kill := w.watch()
	if got := changes(g.until("^state connected")); got != "" {
		t.Errorf("an up-to-date game heard:\n%s", got)
	}

	w.save("wall.png", grayPNG(t, 2))
	g.frame("sees .*", "replaced loaded texture wall.png", "dependent loaded material .*", "dependent loaded mesh .*",
		"dependent held prefab quad.gltf")
	w.save("quad.gltf", bytes.Replace(quadGLTF(), []byte("0.25"), []byte("0.75"), 1))
	g.until("^replaced loaded material quad.gltf#")
	w.save("beep.wav", append(beepWAV()[:len(beepWAV())-2], 1, 2))
	g.until("^replaced held audio beep.wav")
	w.save("main.lua", script("two"))
	g.until("^replaced held raw main.lua")
	w.save("note.json", []byte(`{"level": 2, "weight": 3}`))
	g.until("^sees note:2:3 ")
	g.expectPak(w.build())

	// A broken save keeps the old asset, and does not hold up another's.
	wall := g.do("peek", "wall.png")
	w.save("wall.png", grayPNG(t, 3)[:60])
	g.until(`^errors \[.*wall.png`)
	w.save("main.lua", script("three"))
	g.until("^replaced held raw main.lua")
	g.answers(wall, "peek", "wall.png")
	w.save("wall.png", grayPNG(t, 4))
	if got := changes(g.until(`^errors \[\]`)); !strings.Contains(got, "replaced loaded texture wall.png") {
		g.until("^replaced loaded texture wall.png")
	}

	w.save("new.lua", script("new"))
	w.savePak(compression, `"main.lua", "new.lua"`)
	g.until("^added unloaded raw new.lua")
	g.expectPak(w.build())

	// Watch dies, and misses some edits.
	kill()
	g.until("^state waiting")
	w.save("wall.png", grayPNG(t, 5))
	w.savePak(compression, `"main.lua"`)
	w.watch()
	if got, want := changes(g.until("^state connected")), "removed unloaded raw new.lua\nreplaced loaded texture wall.png"; got != want {
		t.Errorf("after watch's restart the game heard:\n%s\nwant:\n%s", got, want)
	}
	latest := w.build()
	g.expectPak(latest)

	// The game dies, and starts again from the first pak.
	g.p.Kill()
	g = start()
	g.until("^state connected")
	g.expectPak(latest)
	g.answers("note:2:3", "peek", "note.json")

	g.answers("", "disconnect")
	g.answers("", "connect", file, "", "not the token")
	g.until("^state refused: .*token")
	g.p.Wait()
}
