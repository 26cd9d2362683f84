package texture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/digest"
)

// lookUp is the face selection of the OpenGL and Vulkan specifications. It returns
// the texel that a direction meets, with the faces below one another.
func lookUp(d [3]float64, side int) (x, y int) {
	axis := 0
	for i := range d {
		if math.Abs(d[i]) > math.Abs(d[axis]) {
			axis = i
		}
	}
	face := 2 * axis
	if d[axis] < 0 {
		face++
	}
	st := [6][2]float64{{-d[2], -d[1]}, {d[2], -d[1]}, {d[0], d[2]}, {d[0], -d[2]}, {d[0], -d[1]}, {-d[0], -d[1]}}[face]
	at := func(c float64) int { return min(int((c/math.Abs(d[axis])+1)/2*float64(side)), side-1) }
	return at(st[0]), face*side + at(st[1])
}

// heading returns the direction of a panorama's texel.
func heading(x, y, width, height int) [3]float64 {
	round, down := 2*math.Pi*((float64(x)+0.5)/float64(width)-0.5), math.Pi*(float64(y)+0.5)/float64(height)
	return [3]float64{math.Sin(down) * math.Sin(round), math.Cos(down), math.Sin(down) * math.Cos(round)}
}

func colorOf(d [3]float64) texel {
	return texel{byte(128 + 127*d[0]), byte(128 + 127*d[1]), byte(128 + 127*d[2]), 255}
}

func cookSeveral(t *testing.T, c *cook.Cooker, options string, inputs ...[]byte) []byte {
	t.Helper()
	outputs, _, err := c.Run([]byte(options), desktop, 3, 1, inputs...)
	if err != nil {
		t.Fatal(options, err)
	}
	return outputs[0]
}

func radianceOf(width, height int, at func(x, y int) [4]byte) []byte {
	file := fmt.Appendf(nil, "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n", height, width)
	for i := range width * height {
		rgbe := at(i%width, i/width)
		file = append(file, rgbe[:]...)
	}
	return file
}

func TestPanoramaByDirection(t *testing.T) {
	const width, height = 512, 256
	panorama := draw(width, height, func(x, y int) texel { return colorOf(heading(x, y, width, height)) })
	for side, slack := range map[int]int{128: 3, 50: 5} {
		faces := levelsOf(cookSeveral(t, cubemapCooker, fmt.Sprintf(`{"usage": "data", "format": "rgba8", "max_size": %d}`, side), panorama))[0]
		if faces.Width != side || faces.Height != 6*side {
			t.Fatalf("the faces are %d×%d in all, want a side of %d", faces.Width, faces.Height, side)
		}
		for i := 0; i < width*height && !t.Failed(); i++ {
			d := heading(i%width, i/width, width, height)
			x, y := lookUp(d, side)
			wantTexel(t, faces, x, y, colorOf(d), slack)
		}
	}
}

// Stripes from pole to pole are finer than a texel near the poles, and everywhere in
// a small cube map. They must come out as their mean in linear light.
func TestPanoramaDoesNotAlias(t *testing.T) {
	stripes := draw(512, 256, func(x, _ int) texel { return texel{byte(x % 2 * 255), 0, 0, 255} })
	full := levelsOf(cookSeveral(t, cubemapCooker, `{"format": "rgba8"}`, stripes))[0]
	for i := range 16 * 16 {
		wantTexel(t, full, 56+i%16, 2*128+56+i/16, texel{188, 0, 0, 255}, 8)
	}
	small := levelsOf(cookSeveral(t, cubemapCooker, `{"format": "rgba8", "max_size": 8}`, stripes))[0]
	for i := range 8 * 48 {
		wantTexel(t, small, i%8, i/8, texel{188, 0, 0, 255}, 8)
	}
}

func TestASunKeepsItsEnergy(t *testing.T) {
	const width, height, side = 256, 128, 64
	for _, at := range [][2]int{{128, 64}, {0, 50}, {160, 39}, {77, 3}, {200, 125}} {
		file := radianceOf(width, height, func(x, y int) [4]byte {
			if x == at[0] && y == at[1] {
				return [4]byte{128, 128, 128, 128 + 13} // 4096
			}
			return [4]byte{}
		})
		cube := must(cooked.ReadTexture(cookSeveral(t, cubemapCooker, `{"format": "rgba16f"}`, file)))
		got := 0.0
		for i := range 6 * side * side {
			u, v := float64(2*(i%side)+1)/side-1, float64(2*(i/side%side)+1)/side-1
			got += float64(codec.Float(binary.LittleEndian.Uint16(cube.Mips[0].Texels.Items[8*i:]))) * 4 / (side * side) / math.Pow(1+u*u+v*v, 1.5)
		}
		want := 4096 * 2 * math.Pi / width * (math.Cos(math.Pi*float64(at[1])/height) - math.Cos(math.Pi*float64(at[1]+1)/height))
		if cube.Usage != cooked.TextureUsageHdr || math.Abs(got/want-1) > 0.2 {
			t.Errorf("a sun at %v gives %.4f as %v, want %.4f", at, got, cube.Usage, want)
		}
	}
}

func TestUnfoldedCubes(t *testing.T) {
	const side = 6
	at := func(face, x, y int) texel { return texel{byte(40 * face), byte(40 * x), byte(40 * y), 255} }
	var faces [][]byte
	for face := range 6 {
		faces = append(faces, draw(side, side, func(x, y int) texel { return at(face, x, y) }))
	}
	wantTexel(t, levelsOf(cookSeveral(t, cubemapCooker, `{"format": "rgba8"}`, faces...))[0], 1, 4*side+2, at(4, 1, 2), 0)
	for _, options := range []string{`{"format": "rgba8"}`, `{"format": "bc7", "usage": "ui"}`} {
		want := cookSeveral(t, cubemapCooker, options, faces...)
		if cube := must(cooked.ReadTexture(want)); cube.Faces != 6 || cube.ContentWidth != cube.Width || cube.Wrap != cooked.TextureWrapClamp {
			t.Errorf("%s gives %d faces, %d of %d texels wide, that %v", options, cube.Faces, cube.ContentWidth, cube.Width, cube.Wrap)
		}
		for _, layout := range []string{".2.. 1405 .3..", ".2. 140 .3. .S.", "012345", "0 1 2 3 4 5"} {
			rows := strings.Fields(layout)
			file := draw(side*len(rows[0]), side*len(rows), func(x, y int) texel {
				switch c := rows[y/side][x/side]; c {
				case '.':
					return texel{}
				case 'S':
					return at(5, side-1-x%side, side-1-y%side)
				default:
					return at(int(c-'0'), x%side, y%side)
				}
			})
			if !bytes.Equal(cookSeveral(t, cubemapCooker, options, file), want) {
				t.Errorf("%s, %s: differs from the six faces", layout, options)
			}
		}
	}
}

func TestCubemapErrors(t *testing.T) {
	face := noise(8, 8, true)
	for _, c := range []struct {
		want   string
		input  int
		inputs [][]byte
	}{
		{"is 4×4, and another face of its cube map is 8×8", 0, [][]byte{noise(4, 4, true), face, face, face, face, face}},
		{"is 8×4, and a cube map's face must be square", 2, [][]byte{face, face, noise(8, 4, true), face, face, face}},
		{"is empty", 5, [][]byte{face, face, face, face, face, nil}},
		{"is 8×8, which is no shape", 0, [][]byte{face}},
		{"of 2 images", -1, [][]byte{face, face}},
	} {
		_, _, err := cubemapCooker.Run([]byte("{}"), desktop, 1, 1, c.inputs...)
		if p, ok := errors.AsType[*cook.Problem](err); !ok || p.Input != c.input || !strings.Contains(p.Text, c.want) {
			t.Errorf("got %#v, want %q of input %d", err, c.want, c.input)
		}
	}
}

// The digests hold on every CPU, and for any number of threads.
func TestProjectionGivesTheSameBytesEverywhere(t *testing.T) {
	hdr := radianceOf(202, 101, func(x, y int) [4]byte { return [4]byte{byte(128 | x*y), byte(x * 7), byte(y * 13), byte(124 + x%9)} })
	for _, c := range []struct {
		cooker        *cook.Cooker
		options, want string
		inputs        [][]byte
	}{
		{cubemapCooker, `{"format": "rgba8", "mips": false, "alpha_is_opacity": true, "max_size": 90}`, "98f1db47a6ec04ae2a9507813c97b94f", [][]byte{noise(402, 200, true)}},
		{cubemapCooker, `{"format": "rgba16f", "mips": false}`, "1d695a35d62d2bba51a34be743999202", [][]byte{hdr}},
		{Cooker, `{"format": "rgba16f", "mips": false, "channels": [{"input": 0}, {"input": 1, "invert": true}, {}, {"value": 1}]}`, "b8795dc56a95ba7478d7c77d41b671d9", [][]byte{hdr, noise(71, 233, true)}},
	} {
		for _, threads := range []int{1, 5} {
			outputs, _, err := c.cooker.Run([]byte(c.options), desktop, threads, 1, c.inputs...)
			if err != nil {
				t.Fatal(err)
			}
			if got := digest.Of(must(cooked.ReadTexture(outputs[0])).Mips[0].Texels.Items).String(); got != c.want {
				t.Errorf("%s on %d threads: got %s, want %s", c.options, threads, got, c.want)
			}
		}
	}
}

func TestClippingIsCountedOverAllFaces(t *testing.T) {
	dim := radianceOf(4, 4, func(int, int) [4]byte { return [4]byte{128, 128, 128, 128} })
	bright := radianceOf(4, 4, func(int, int) [4]byte { return [4]byte{128, 128, 128, 132} })
	_, warnings, err := cubemapCooker.Run([]byte(`{"format": "rgba8"}`), desktop, 1, 1, dim, dim, bright, dim, bright, dim)
	if err != nil || len(warnings) != 1 || warnings[0].Input != -1 || !strings.Contains(warnings[0].Text, "32 of its 96 texels") {
		t.Errorf("got %+v, %v", warnings, err)
	}
}

// Each face allocates its scratch rows anew, so a little more is allocated than is held.
func TestAPanoramaIsEstimatedOnce(t *testing.T) {
	job := newJob(noisySky(2048, 1024), `{}`, desktop)
	job.Options = must(cubemapCooker.Prepare([]byte(`{"format": "rgba16f"}`), desktop))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	if err := cubemapCooker.Cook(job); err != nil {
		t.Fatal(err)
	}
	runtime.ReadMemStats(&after)
	if used, estimate := int64(after.TotalAlloc-before.TotalAlloc), cubemapCooker.Estimate(job); used > estimate*5/4 || estimate > used*5/4 {
		t.Errorf("allocated %d bytes, and estimated %d", used, estimate)
	}
}
