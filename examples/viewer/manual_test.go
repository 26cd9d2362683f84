package viewer_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
)

// The viewer is already built, and viewer-headless draws one small frame for either program.
const standIns = `apt() { :; }
cmake() { :; }
viewer() { "$HEADLESS" --png="$PWD/frame.png" "$@" --size=16x8 --antialias=1 --frames=1; }
viewer-headless() { viewer "$@"; }
trap 'jobs -pr | xargs -r kill; wait' EXIT
`

func TestTheManualsCommands(t *testing.T) {
	for _, name := range []string{"convert", "glslangValidator", "spirv-cross"} {
		testenv.Program(t, name)
	}
	w, root := newWorkspace(t), workspace{dir: t.TempDir()}
	w.replace(t, "levels/forest.toml", "view_distance = 80", "view_distance = 7")
	root.write(t, "docs/forest.jpg", nil)
	if err := os.Symlink(w.dir, filepath.Join(root.dir, "examples")); err != nil {
		t.Fatal(err)
	}
	page := workspace{dir: testenv.Repo("docs")}.read(t, "viewer.md")
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllSubmatch(page, -1) {
		cmd := root.command(testenv.Program(t, "bash"), "-ec", standIns+strings.ReplaceAll(string(block[1]), "/tmp/viewer/", ""))
		cmd.Env = append(cmd.Env, "HEADLESS="+program(t, "viewer-headless"), "PATH="+filepath.Dir(w.tool)+":"+os.Getenv("PATH"))
		if out := run(t, cmd); !strings.Contains(out, "drew levels/forest") {
			t.Errorf("%sprints:\n%s", block[1], out)
		}
	}
	if len(root.read(t, "docs/forest.jpg")) == 0 {
		t.Error("no picture was made")
	}
}
