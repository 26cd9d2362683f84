package viewer_test

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
)

const (
	stagePak   = "abuild-out/linux-opengl/stage/stage.pak"
	stageBuild = `
data(name = "scene", src = "scene.toml", schema = "//viewer:scene_types")
cubemap(name = "cube", srcs = ["sky.png"])
atlas(name = "sheet", srcs = ["paint.png"])
audio(name = "small", src = "tone.wav", asset_name = "stage/small", format = "adpcm")
model(name = "coarse", src = "//:props/fox.glb", asset_name = "stage/coarse", quantize = True)
pak(name = "stage", assets = [":scene", ":cube", ":sheet", ":small", ":coarse", "//:props/fox.glb", "bell.wav"])
`
	stageLevel = `{"cell_size": 8, "entities": [{"name": "Wall", "model": "wall.obj"}]}`
	stageScene = `level = "stage.level.json"
ambience = "hum.wav"
script = "script.txt"
exposure = 1
`
	// A square of 2 m that faces +Z, and fills the middle of the stage's camera's view.
	wall = "mtllib wall.mtl\nusemtl paint\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n"

	stageCamera = "--camera=0,0,4,0,0"
)

var (
	greenPaint, violetPaint = color.RGBA{20, 160, 20, 255}, color.RGBA{110, 20, 220, 255}

	middle, aboveMiddle, rightOfMiddle = area{0.45, 0.4, 0.55, 0.6}, area{0.45, 0.02, 0.55, 0.15}, area{0.75, 0.4, 0.85, 0.6}
	wallTop, wallBottom                = area{0.45, 0.25, 0.55, 0.45}, area{0.45, 0.55, 0.55, 0.75}
)

// painted returns a PNG of two colours, one above the other.
func painted(top, bottom color.RGBA) []byte {
	canvas := image.NewRGBA(image.Rect(0, 0, 64, 32))
	draw.Draw(canvas, canvas.Rect, image.NewUniform(bottom), image.Point{}, draw.Src)
	draw.Draw(canvas, image.Rect(0, 0, 64, 16), image.NewUniform(top), image.Point{}, draw.Src)
	var out bytes.Buffer
	_ = png.Encode(&out, canvas)
	return out.Bytes()
}

// newStage builds a scene so simple that a test can say where each colour belongs.
func newStage(t *testing.T) workspace {
	t.Helper()
	w := newWorkspace(t)
	for name, data := range map[string][]byte{
		"ASSETS": []byte(stageBuild), "stage.level.json": []byte(stageLevel), "scene.toml": []byte(stageScene),
		"wall.obj": []byte(wall), "wall.mtl": []byte("newmtl paint\nKd 1 1 1\nmap_Kd paint.png\n"), "script.txt": []byte("# nothing yet\n"),
		"paint.png": painted(greenPaint, greenPaint), "sky.png": painted(violetPaint, greenPaint),
		"hum.wav": tone(440), "tone.wav": tone(440), "bell.wav": tone(2000),
	} {
		w.write(t, "stage/"+name, data)
	}
	w.abuild(t, "//stage", "--platform=linux", "--config=opengl")
	return w
}

func TestEachKindOfAssetShows(t *testing.T) {
	w := newStage(t)
	show := func(t *testing.T, name string, args ...string) picture {
		return w.draw(t, append(args, stagePak, "--show", name)...)
	}
	t.Run("a texture has its own colours", func(t *testing.T) {
		within(t, "its mean", show(t, "paint.png").brightness(whole), 65, 68)
	})
	t.Run("a cube map is upright", func(t *testing.T) {
		p := show(t, "stage/cube")
		within(t, "violet above", p.share(area{0, 0, 1, 0.3}, violet), 1, 1)
		within(t, "green below", p.share(area{0, 0.7, 1, 1}, green), 1, 1)
	})
	t.Run("an atlas has its sprites", func(t *testing.T) {
		within(t, "green", show(t, "stage/sheet").share(middle, green), 0.9, 1)
	})
	t.Run("a sound is drawn and played", func(t *testing.T) {
		p := show(t, "stage/small", "--wav=mix.wav")
		within(t, "the waveform's height", p.share(whole, green), 0.4, 0.55)
		within(t, "440 Hz", level(w.read(t, "mix.wav")[wavHeader:], 440), 0.48, 0.52)
	})
	t.Run("a mesh is framed, and casts shadows", func(t *testing.T) {
		p, unshadowed := show(t, "props/fox.glb#mesh/Fox"), show(t, "props/fox.glb#mesh/Fox", "--without=shadows")
		within(t, "orange", p.share(whole, orange), 0.01, 0.3)
		within(t, "the light that shadows take", unshadowed.brightness(whole)-p.brightness(whole), 0.01, 5)
	})
	t.Run("a skinned model plays its clip", func(t *testing.T) {
		first := show(t, "props/fox.glb", "--clip=Walk")
		within(t, "PSNR of a stride later", first.psnr(show(t, "props/fox.glb", "--clip=Walk", "--time=0.25"), whole), 15, 35)
		within(t, "PSNR of quantized vertices", first.psnr(show(t, "stage/coarse", "--clip=Walk"), whole), 38, math.Inf(1))
	})
	t.Run("a normal map's green points up, to the sun", func(t *testing.T) {
		w.write(t, "stage/slopes.png", painted(color.RGBA{128, 218, 218, 255}, color.RGBA{128, 38, 218, 255}))
		w.replace(t, "stage/wall.mtl", "Kd 1", "norm slopes.png\nKd 1")
		w.abuild(t, "//stage", "--platform=linux", "--config=opengl")
		p, flat := w.draw(t, stagePak, stageCamera), w.draw(t, stagePak, stageCamera, "--without=normal-maps")
		within(t, "the light that the top gains", p.brightness(wallTop)-flat.brightness(wallTop), 3, 60)
		within(t, "the light that the bottom loses", flat.brightness(wallBottom)-p.brightness(wallBottom), 20, 100)
	})
	t.Run("a patch changes the level", func(t *testing.T) {
		w.write(t, "old.pak", w.read(t, stagePak))
		w.write(t, "stage/paint.png", painted(violetPaint, greenPaint))
		w.abuild(t, "//stage", "--platform=linux", "--config=opengl")
		w.abuild(t, "pak", "patch", "old.pak", stagePak, "-o", "new.patch")
		p := w.draw(t, stageCamera, "old.pak", "new.patch")
		within(t, "violet on the wall's top", p.share(wallTop, violet), 1, 1)
		within(t, "green on its bottom", p.share(wallBottom, green), 1, 1)
	})
}

func TestTheWindow(t *testing.T) {
	w := newStage(t)
	cmd := w.command(program(t, "viewer"), stagePak, stageCamera, "--size=160x80", "--antialias=1", "--frames=20", "--png=frame.png")
	cmd.Env = append(cmd.Env, "DISPLAY="+testenv.Display(t), "SDL_VIDEODRIVER=x11", "LIBGL_ALWAYS_SOFTWARE=1",
		"SDL_AUDIODRIVER=disk", "SDL_DISKAUDIOFILE=heard.raw", "DBUS_SESSION_BUS_ADDRESS=disabled:", "DBUS_SYSTEM_BUS_ADDRESS=disabled:")
	run(t, cmd)
	window := w.picture(t)
	within(t, "green on the wall", window.share(middle, green), 1, 1)
	within(t, "PSNR against the headless picture", window.psnr(w.draw(t, stagePak, stageCamera), whole), 40, math.Inf(1))

	// The device writes silence whenever it gets ahead of a slow machine.
	const block = 4 * 1024
	loudest := 0.0
	for heard := w.read(t, "heard.raw"); len(heard) >= block; heard = heard[block:] {
		loudest = max(loudest, level(heard[:block], 440))
	}
	within(t, "440 Hz at the sound device", loudest, 0.45, 0.55)
}
