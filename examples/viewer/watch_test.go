package viewer_test

import (
	"bufio"
	"math"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/abuild/abuild/internal/testenv"
)

// running is a program whose lines of output a test waits for.
type running struct {
	lines chan string
	heard strings.Builder
}

func start(t *testing.T, cmd *exec.Cmd) *running {
	t.Helper()
	out, err := cmd.StdoutPipe()
	if err == nil {
		cmd.Stderr = cmd.Stdout
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
		_ = cmd.Wait()
	})
	r := &running{lines: make(chan string, 10000)}
	go func() {
		defer close(r.lines)
		for scanner := bufio.NewScanner(out); scanner.Scan(); {
			r.lines <- scanner.Text()
		}
	}()
	return r
}

// expect waits for a line with each of the texts in turn.
func (r *running) expect(t *testing.T, texts ...string) {
	t.Helper()
	for deadline := time.After(3 * time.Minute); len(texts) > 0; {
		select {
		case line, open := <-r.lines:
			if !open {
				t.Fatalf("it ended before it said %q:\n%s", texts[0], &r.heard)
			}
			r.heard.WriteString(line + "\n")
			if strings.Contains(line, texts[0]) {
				texts = texts[1:]
			}
		case <-deadline:
			t.Fatalf("it never said %q:\n%s", texts[0], &r.heard)
		}
	}
}

func TestSavesChangeTheRunningScene(t *testing.T) {
	testenv.Program(t, "glslangValidator")
	testenv.Program(t, "spirv-cross")
	w := newStage(t)
	build := []string{"//stage", "//viewer:shaders", "--platform=linux", "--config=opengl"}
	w.abuild(t, build...)
	const size = "--size=400x200" // with room for an error above the wall's foot
	builtIn := w.draw(t, stagePak, stageCamera, size)
	start(t, w.command(w.tool, append([]string{"watch"}, build...)...))
	viewer := start(t, w.headless(t, stagePak, "abuild-out/linux-opengl/viewer/shaders.pak", stageCamera, size,
		"--watch=abuild-out/reload.txt", "--wav=mix.wav"))
	after := func(texts ...string) picture {
		t.Helper()
		viewer.expect(t, append(texts, "drew ")...)
		return w.picture(t)
	}
	heard := func(hertz float64) float64 { return level(w.read(t, "mix.wav")[wavHeader:], hertz) }
	banner := area{0, 0, 1, 0.1}

	p := after()
	within(t, "PSNR of the cooked shaders against the built-in ones", p.psnr(builtIn, whole), 50, math.Inf(1))
	within(t, "green on the wall", p.share(middle, green), 1, 1)
	within(t, "440 Hz", heard(440), 0.48, 0.52)

	w.write(t, "stage/paint.png", painted(violetPaint, violetPaint))
	p = after("reloaded stage/paint.png")
	within(t, "a texture: violet on the wall", p.share(middle, violet), 1, 1)
	within(t, "violet above it", p.share(aboveMiddle, violet), 0, 0)

	w.replace(t, "stage/wall.obj", "v 1 1 0\nv -1 1 0", "v 1 2 0\nv -1 2 0")
	p = after("reloaded stage/wall.obj")
	within(t, "a model: violet above", p.share(aboveMiddle, violet), 1, 1)

	w.write(t, "stage/hum.wav", tone(880))
	after("reloaded stage/hum.wav")
	within(t, "a sound: 880 Hz", heard(880), 0.48, 0.52)
	within(t, "440 Hz", heard(440), 0, 0.01)

	w.write(t, "stage/script.txt", []byte("0 move Wall 2 0 0\n0.5 sound bell 0.5\n"))
	p = after("reloaded stage/script.txt")
	within(t, "a script: violet to the right", p.share(rightOfMiddle, violet), 1, 1)
	within(t, "violet in the middle", p.share(middle, violet), 0, 0)
	within(t, "the bell, at half its volume for half the time", heard(2000), 0.11, 0.13)

	w.replace(t, "stage/scene.toml", "exposure = 1", "exposure = 0.4")
	within(t, "data: the brightness that is left", after("reloaded stage/scene.toml").brightness(whole)/p.brightness(whole), 0.4, 0.8)

	w.replace(t, "viewer/shaders/surface.glsl", "lit(color.rgb);", "vec3(0.0, 1.0, 0.0);")
	good := after("reloaded viewer/shaders/surface.glsl")
	within(t, "a shader: green on the wall", good.share(rightOfMiddle, green), 1, 1)
	within(t, "red at the top", good.share(banner, alarm), 0, 0)

	// One error is the build's, and one the viewer's own.
	for _, broken := range []struct{ file, from, to, want string }{
		{"viewer/shaders/surface.glsl", "vec3(0.0, 1.0, 0.0)", "misspelt", "misspelt"},
		{"stage/script.txt", "move", "jump", "stage/script.txt:1: the commands are"},
	} {
		w.replace(t, broken.file, broken.from, broken.to)
		p = after(broken.want)
		within(t, "red at the top for a broken "+broken.file, p.share(banner, alarm), 0.5, 0.98)
		within(t, "PSNR of the wall's foot", p.psnr(good, area{0.7, 0.7, 0.9, 0.78}), math.Inf(1), math.Inf(1))

		w.replace(t, broken.file, broken.to, broken.from)
		for after().share(banner, alarm) > 0 {
			t.Log("the error is still shown")
		}
	}
}
