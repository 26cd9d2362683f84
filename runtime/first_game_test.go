package runtime_test

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/internal/testenv/ctest"
)

// project is a game's folder, whose name a shell would split.
type project struct {
	*testing.T
	dir string
	env []string
}

func newProject(t *testing.T) project {
	testenv.Program(t, "cmake")
	p := project{T: t, dir: filepath.Join(t.TempDir(), "my game")}
	p.env = append(os.Environ(), "ABUILD_CACHE_DIR="+t.TempDir(),
		"PATH="+filepath.Dir(testenv.Abuild(t))+string(filepath.ListSeparator)+os.Getenv("PATH"))
	check(t, os.CopyFS(filepath.Join(p.dir, "runtime"), os.DirFS(".")))
	return p
}

func (p project) write(name, text string) {
	check(p.T, os.MkdirAll(filepath.Dir(filepath.Join(p.dir, name)), 0o777))
	check(p.T, os.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o666))
}

func (p project) command(line string) *exec.Cmd {
	c := exec.Command(testenv.Program(p, "sh"), "-c", "exec "+line)
	c.Dir, c.Env = p.dir, p.env
	return c
}

func (p project) run(line string) string {
	p.Helper()
	out, err := p.command(line).CombinedOutput()
	if err != nil {
		p.Fatalf("%s: %v\n%s", line, err, out)
	}
	return string(out)
}

// The files and commands are the page's own.
func TestTheManualPutsATextureOnTheScreen(t *testing.T) {
	t.Parallel()
	if !ctest.Works(t, "SDL2/SDL_opengl.h", "-lSDL2", "-lGL") {
		testenv.Missing(t, "SDL2 and OpenGL are not installed")
	}
	screenshot, p := testenv.Program(t, "import"), newProject(t)
	p.env = append(p.env, "DISPLAY="+testenv.Display(t), "SDL_VIDEODRIVER=x11", "CFLAGS=-Wall -Wextra -Werror")
	page, err := os.ReadFile(testenv.Repo("docs", "first-game.md"))
	check(t, err)
	for _, file := range regexp.MustCompile("(?ms)^`([^`]+)`[^\n]*:\n\n```\\w+\n(.*?)```").FindAllSubmatch(page, -1) {
		p.write(string(file[1]), string(file[2]))
	}
	corners := []color.RGBA{{255, 0, 0, 255}, {0, 255, 0, 255}, {0, 0, 255, 255}, {255, 255, 0, 255}}
	logo := image.NewRGBA(image.Rect(0, 0, 64, 64))
	for i := range 64 * 64 {
		logo.Set(i%64, i/64, corners[i%64/32+i/64/32*2])
	}
	var file bytes.Buffer
	check(t, png.Encode(&file, logo))
	p.write("art/logo.png", file.String())

	lines := strings.Split(string(regexp.MustCompile("(?s)```sh\n(.*?)\n```").FindSubmatch(page)[1]), "\n")
	for _, line := range lines[:len(lines)-1] {
		p.run(line)
	}
	game := p.command(lines[len(lines)-1])
	game.Stderr = t.Output()
	check(t, game.Start())
	defer func() {
		check(t, game.Process.Signal(os.Interrupt))
		check(t, game.Wait())
	}()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		screen, err := png.Decode(strings.NewReader(p.run(screenshot + " -silent -window root png24:-")))
		check(t, err)
		right, middle := 0, screen.Bounds().Max.Div(2)
		for i, want := range corners {
			if color.RGBAModel.Convert(screen.At(middle.X-128+i%2*256, middle.Y-128+i/2*256)) == want {
				right++
			}
		}
		if right == len(corners) {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("the screen shows %d of the picture's four corners", right)
		}
	}
}
