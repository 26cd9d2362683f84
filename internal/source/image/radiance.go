package image

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"sync"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/lazy"
	"github.com/abuild/abuild/internal/parallel"
)

// The program that wrote a file may put its own name after the #?.
var radianceFormat = format{name: "Radiance HDR", magic: startsWith(`#\?[A-Za-z]`), header: radianceHeader, decodeHalf: decodeRadiance}

// radiance is a file's header. Like the tools that artists see their images in, we
// take the stored values and ignore EXPOSURE, COLORCORR, GAMMA and PRIMARIES.
type radiance struct {
	xyz           bool
	lines, length int // the scanlines, and the texels in each
	// The scanlines are columns, and each axis may run backwards.
	columns, leftward, upward bool
}

var radianceResolution = lazy.Regexp(`^([-+][XY])\s*(\d{1,9})\s*([-+][XY])\s*(\d{1,9})$`)

// readRadiance leaves the file at its first scanline. The header ends with the
// resolution, whether or not a blank line comes first.
func readRadiance(file *bufio.Reader) (radiance, error) {
	const longest = 1 << 20
	var r radiance
	for read := 0; read < longest; {
		raw, err := file.ReadSlice('\n')
		if read += len(raw); errors.Is(err, bufio.ErrBufferFull) {
			continue
		} else if err != nil {
			return r, err
		}
		line := string(bytes.TrimSpace(raw))
		if name, value, _ := strings.Cut(line, "="); strings.TrimSpace(name) == "FORMAT" {
			value = strings.ToLower(strings.TrimSpace(value))
			if r.xyz = value == "32-bit_rle_xyze"; !r.xyz && value != "32-bit_rle_rgbe" {
				return r, unsupported(fmt.Sprintf("the format %.40q", value))
			}
		}
		m := radianceResolution().FindStringSubmatch(line)
		if m == nil {
			continue
		}
		if m[1][1] == m[3][1] {
			return r, fmt.Errorf("its resolution, %.40q, names one axis twice", line)
		}
		r.lines, _ = strconv.Atoi(m[2])
		r.length, _ = strconv.Atoi(m[4])
		r.columns, r.leftward, r.upward = m[1][1] == 'X', m[1] == "-X" || m[3] == "-X", m[1] == "+Y" || m[3] == "+Y"
		return r, nil
	}
	return r, errors.New("its header has no line with the resolution")
}

func (r radiance) size() (width, height int) {
	if r.columns {
		return r.lines, r.length
	}
	return r.length, r.lines
}

// radianceBatch is about how many texels are unpacked before they are converted.
const radianceBatch = 1 << 19

func radianceHeader(whole *io.SectionReader) (Header, error) {
	file := stream(whole, 1<<12)
	r, err := readRadiance(file)
	if err != nil {
		return Header{}, err
	}
	h := Header{Orientation: Upright, HDR: true, Opaque: true}
	h.Width, h.Height = r.size()
	texels := int64(r.lines) * int64(r.length)
	h.Memory = 8*texels + 4*min(texels, radianceBatch) + min(whole.Size(), 1<<20)
	h.leastSize = 4 * int64(r.lines)
	if head, _ := file.Peek(4); len(head) == 4 && startsPlanes(head, r.length) {
		h.leastSize += texels * 8 / 127 // two bytes to a run, in each of four planes
	}
	return h, nil
}

// decodeRadiance returns the image upright: the order of the scanlines is part of
// the format, and not a hint as EXIF's is.
func decodeRadiance(whole *io.SectionReader, threads int) (codec.HalfImage, error) {
	file := stream(whole, 1<<20)
	r, err := readRadiance(file)
	if err != nil {
		return codec.HalfImage{}, err
	}
	img := codec.NewHalf(r.size())
	along, across, origin := 4, img.Stride, 0
	if r.leftward {
		along, origin = -along, (img.Width-1)*4
	}
	if r.upward {
		across, origin = -across, origin+(img.Height-1)*img.Stride
	}
	if r.columns {
		along, across = across, along
	}
	convert := convertRGBE
	if r.xyz {
		convert = convertXYZE
	}

	size, batch := 4*r.length, min(radianceBatch/r.length, r.lines)
	planes, lines := make([]byte, batch*size), scanlines{file: file}
	for first := 0; first < r.lines; first += batch {
		n := min(batch, r.lines-first)
		for i := range n {
			if err := lines.read(planes[i*size:][:size]); err != nil {
				return codec.HalfImage{}, err
			}
		}
		parallel.Rows(threads, n, r.length, func(from, to int) {
			for i := from; i < to; i++ {
				convert(img.Pix, origin+(first+i)*across, along, planes[i*size:][:size])
			}
		})
	}
	return img, nil
}

// radianceUnit returns what one step of a mantissa is worth. Radiance itself adds
// half a step to each, but other readers and writers do not, and so black stays
// black.
func radianceUnit(exponent byte) float64 {
	if exponent == 0 {
		return 0
	}
	return math.Float64frombits((1023 - 136 + uint64(exponent)) << 52)
}

// radianceHalves is indexed by exponent and mantissa.
var radianceHalves = sync.OnceValue(func() *[256][256]uint16 {
	table := new([256][256]uint16)
	for e := range table {
		for m := range table[e] {
			table[e][m] = codec.Half(float32(float64(m) * radianceUnit(byte(e))))
		}
	}
	return table
})

func splitPlanes(line []byte) (a, b, c, exponents []byte) {
	n := len(line) / 4
	return line[:n], line[n:][:n], line[2*n:][:n], line[3*n:][:n]
}

func convertRGBE(dst []uint16, at, step int, line []byte) {
	table := radianceHalves()
	r, g, b, exponents := splitPlanes(line)
	for x, e := range exponents {
		halves, d := &table[e], dst[at+x*step:][:4]
		d[0], d[1], d[2], d[3] = halves[r[x]], halves[g[x]], halves[b[x]], codec.HalfOne
	}
}

// convertXYZE gives the primaries and white of sRGB, and clips to its gamut.
func convertXYZE(dst []uint16, at, step int, line []byte) {
	matrix := [3][3]float64{{3.2404542, -1.5371385, -0.4985314}, {-0.9692660, 1.8760108, 0.0415560}, {0.0556434, -0.2040259, 1.0572252}}
	xs, ys, zs, exponents := splitPlanes(line)
	for i, e := range exponents {
		x, y, z, d := float64(xs[i]), float64(ys[i]), float64(zs[i]), dst[at+i*step:][:4]
		for c, m := range matrix {
			v := (float64(m[0]*x) + float64(m[1]*y) + float64(m[2]*z)) * radianceUnit(e)
			d[c] = codec.Half(float32(min(max(v, 0), math.MaxFloat32)))
		}
		d[3] = codec.HalfOne
	}
}
