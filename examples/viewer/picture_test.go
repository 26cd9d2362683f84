package viewer_test

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/png"
	"math"
	"regexp"
	"strconv"
	"testing"
)

// picture is a frame, with what the viewer printed as it drew.
type picture struct {
	image.Image
	report string
}

func (w workspace) picture(t *testing.T) picture {
	t.Helper()
	decoded, err := png.Decode(bytes.NewReader(w.read(t, "frame.png")))
	if err != nil {
		t.Fatal(err)
	}
	return picture{Image: decoded}
}

// count returns the number that the report has before a word.
func (p picture) count(t *testing.T, word string) int {
	t.Helper()
	found := regexp.MustCompile(`(\d+) ` + word).FindStringSubmatch(p.report)
	if found == nil {
		t.Fatalf("no count of %s in %q", word, p.report)
	}
	n, _ := strconv.Atoi(found[1])
	return n
}

// area is a part of a picture, in shares of its width and height from the top left.
type area struct{ left, top, right, bottom float64 }

var whole = area{0, 0, 1, 1}

// colour has red, green and blue from 0 to 255.
type colour struct{ r, g, b float64 }

func blue(c colour) bool   { return c.b > c.r+15 && c.b >= c.g }
func green(c colour) bool  { return c.g > c.r && c.g > c.b+15 }
func orange(c colour) bool { return c.r > 1.5*c.g && c.r > 2*c.b && c.r > 90 }
func violet(c colour) bool { return c.b > c.g+40 && c.r > c.g }
func alarm(c colour) bool  { return c.r > 120 && c.g < 40 && c.b < 40 }

func (p picture) at(x, y int) colour {
	r, g, b, _ := p.At(x, y).RGBA()
	return colour{float64(r >> 8), float64(g >> 8), float64(b >> 8)}
}

func (p picture) mean(a area, of func(x, y int) float64) float64 {
	width, height := float64(p.Bounds().Dx()), float64(p.Bounds().Dy())
	sum, count := 0.0, 0.0
	for y := int(a.top * height); y < int(a.bottom*height); y++ {
		for x := int(a.left * width); x < int(a.right*width); x++ {
			sum += of(x, y)
			count++
		}
	}
	return sum / count
}

// share returns how much of an area has a kind of colour.
func (p picture) share(a area, is func(colour) bool) float64 {
	return p.mean(a, func(x, y int) float64 {
		if is(p.at(x, y)) {
			return 1
		}
		return 0
	})
}

func (p picture) brightness(a area) float64 {
	return p.mean(a, func(x, y int) float64 { c := p.at(x, y); return (c.r + c.g + c.b) / 3 })
}

// psnr is infinite where the two are equal.
func (p picture) psnr(other picture, a area) float64 {
	return 10 * math.Log10(255*255/p.mean(a, func(x, y int) float64 {
		c, d := p.at(x, y), other.at(x, y)
		return ((c.r-d.r)*(c.r-d.r) + (c.g-d.g)*(c.g-d.g) + (c.b-d.b)*(c.b-d.b)) / 3
	}))
}

func within(t *testing.T, what string, got, low, high float64) {
	t.Helper()
	t.Logf("%s: %.3f", what, got)
	if !(got >= low && got <= high) {
		t.Errorf("%s is %.3f, want from %g to %g", what, got, low, high)
	}
}

const mixRate, wavHeader = 48000, 44

// tone returns a WAV file of one second of a sine, at half of full scale.
func tone(hertz float64) []byte {
	const rate = 22050
	samples := make([]int16, rate)
	for i := range samples {
		samples[i] = int16(16384 * math.Sin(2*math.Pi*hertz*float64(i)/rate))
	}
	var out bytes.Buffer
	for _, field := range []any{
		[]byte("RIFF"), uint32(36 + 2*rate), []byte("WAVEfmt "), uint32(16), []uint16{1, 1}, []uint32{rate, 2 * rate},
		[]uint16{2, 16}, []byte("data"), uint32(2 * rate), samples,
	} {
		_ = binary.Write(&out, binary.LittleEndian, field)
	}
	return out.Bytes()
}

// level returns the amplitude of a frequency in the left of some mixed frames, where 1 is full scale.
func level(frames []byte, hertz float64) float64 {
	var sine, cosine float64
	count := len(frames) / 4
	for i := range count {
		sample := float64(int16(binary.LittleEndian.Uint16(frames[4*i:]))) / 32768
		s, c := math.Sincos(2 * math.Pi * hertz * float64(i) / mixRate)
		sine, cosine = sine+sample*s, cosine+sample*c
	}
	return 2 * math.Hypot(sine, cosine) / float64(count)
}
