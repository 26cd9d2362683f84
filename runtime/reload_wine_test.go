//go:build linux

package runtime_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/internal/testenv/ctest"
)

// The game has the output itself mapped, by a path longer than MAX_PATH.
func TestWatchAndAGameBothOnWindows(t *testing.T) {
	t.Parallel()
	program := buildReloadGame(t, ctest.Windows)
	w := watched{t: t, dir: t.TempDir()}
	deep := strings.Repeat("a_folder_with_a_long_name/", 11) + "in"
	check(t, os.MkdirAll(filepath.Join(w.dir, deep), 0o777))
	save := func(name string, content []byte) {
		check(t, os.WriteFile(filepath.Join(w.dir, "draft"), content, 0o666))
		check(t, os.Rename(filepath.Join(w.dir, "draft"), filepath.Join(w.dir, deep, name)))
	}
	w.save("abuild.toml", nil)
	save("ASSETS", []byte(`pak(name = "game", assets = glob(["*.lua", "*.png"]), compression = "none")`))
	save("main.lua", []byte("first script"))
	save("wall.png", grayPNG(t, 1))

	var printed bytes.Buffer
	watch := testenv.Wine(t.Context(), t, testenv.Abuild(t, "GOOS=windows"), "watch", "//...", "--listen=127.0.0.1:0", "--cache-dir", t.TempDir())
	watch.Dir, watch.Stdout, watch.Stderr, watch.WaitDelay = w.dir, &printed, &printed, time.Minute
	check(t, watch.Start())
	t.Cleanup(func() {
		if _ = watch.Wait(); t.Failed() || strings.Contains(printed.String(), "cannot") {
			t.Errorf("watch printed:\n%s", &printed)
		}
	})
	output := filepath.Join(w.dir, "abuild-out", "windows", deep, "game.pak")
	pakComesToHold := func(text string) {
		t.Helper()
		for end := time.Now().Add(2 * time.Minute); ; time.Sleep(10 * time.Millisecond) {
			if file, _ := os.ReadFile(output); bytes.Contains(file, []byte(text)) {
				return
			} else if time.Now().After(end) {
				t.Fatalf("the pak never held %q", text)
			}
		}
	}
	pakComesToHold("first script")

	g := &reloadGame{t: t, p: program.Start(t)}
	g.answers("", "mount", output)
	g.answers("first script", "hold", deep+"/main.lua")
	wall := g.do("hold", deep+"/wall.png")
	g.answers("", "connect", filepath.Join(w.dir, "abuild-out", "reload.txt"))
	g.until("^state connected")
	for _, script := range []string{"second script", "third script"} {
		save("main.lua", []byte(script))
		g.until("^replaced held raw .*main.lua")
		pakComesToHold(script)
		g.answers(script+" "+wall, "held")
	}
	save("wall.png", grayPNG(t, 2))
	g.until("^replaced held texture .*wall.png")
	save("new.lua", []byte("new script"))
	g.until("^added unloaded raw .*new.lua")
	pakComesToHold("new script")
	if beside, err := os.ReadDir(filepath.Dir(output)); len(beside) != 1 {
		t.Errorf("beside the pak are %v (%v)", beside, err)
	}
}
