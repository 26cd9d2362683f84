package psd

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"image"
	"slices"
)

// sample is a document to be written. Planes hold big-endian samples.
type sample struct {
	width, height, depth, mode, compression int
	wide, transparent                       bool
	palette                                 []byte
	resources                               [][]byte
	layers                                  []sampleLayer
	planes                                  [][]byte
}

type sampleLayer struct {
	rect, maskRect  image.Rectangle
	blend           string
	transparency    byte // 255 less the opacity
	hidden, clipped bool
	planes          [][]byte // colors
	alpha, mask     []byte
	maskTail        string // the color outside, the flags and any parameters
	ranges          string
	blocks          map[string]string
}

func be(values ...any) (out []byte) {
	for _, v := range values {
		if text, ok := v.(string); ok {
			v = []byte(text)
		}
		var err error
		if out, err = binary.Append(out, binary.BigEndian, v); err != nil {
			panic(err)
		}
	}
	return out
}

func sized(wide bool, body []byte) []byte {
	if wide {
		return be(uint64(len(body)), body)
	}
	return be(uint32(len(body)), body)
}

func resource(id uint16, body string) []byte {
	return be("8BIM", id, "\x00\x00", sized(false, []byte(body)), make([]byte, len(body)%2))
}

var (
	placeholder = resource(1057, "\x00\x00\x00\x01\x00")
	realMerged  = resource(1057, "\x00\x00\x00\x01\x01")
)

func packBits(row []byte) (out []byte) {
	for len(row) > 0 {
		n := 1
		for n < min(len(row), 128) && row[n] == row[0] {
			n++
		}
		if n > 1 {
			out = append(out, byte(1-n), row[0])
		} else {
			n = min(len(row), 37)
			out = append(append(out, byte(n-1)), row[:n]...)
		}
		row = row[n:]
	}
	return out
}

func (s sample) predict(row []byte) []byte {
	out := slices.Clone(row)
	if s.depth == 16 {
		for i := 2; i < len(row); i += 2 {
			binary.BigEndian.PutUint16(out[i:], binary.BigEndian.Uint16(row[i:])-binary.BigEndian.Uint16(row[i-2:]))
		}
		return out
	}
	for i := 0; i < len(row) && s.depth == 32; i++ {
		out[i%4*len(row)/4+i/4] = row[i]
	}
	for i := len(out) - 1; i > 0; i-- {
		out[i] -= out[i-1]
	}
	return out
}

func (s sample) compress(samples []byte, width int) []byte {
	var counts, data []byte
	for row := range slices.Chunk(samples, max((width*s.depth+7)/8, 1)) {
		switch s.compression {
		case runLength:
			row = packBits(row)
			if s.wide {
				counts = append(counts, 0, 0)
			}
			counts = binary.BigEndian.AppendUint16(counts, uint16(len(row)))
		case zipPredicted:
			row = s.predict(row)
		}
		data = append(data, row...)
	}
	if s.compression >= zip {
		var packed bytes.Buffer
		w := zlib.NewWriter(&packed)
		_, _ = w.Write(data) // A buffer takes everything.
		w.Close()
		data = packed.Bytes()
	}
	return be(uint16(s.compression), counts, data)
}

func rectBytes(r image.Rectangle) []byte {
	return be(int32(r.Min.Y), int32(r.Min.X), int32(r.Max.Y), int32(r.Max.X))
}

func (s sample) layerInfo() []byte {
	var records, data []byte
	for _, l := range s.layers {
		var list, mask, blocks []byte
		var count uint16
		add := func(id int, samples []byte, width int) {
			packed := s.compress(samples, width)
			framed := sized(s.wide, packed)
			list, data, count = be(list, int16(id), framed[:len(framed)-len(packed)]), append(data, packed...), count+1
		}
		if l.alpha != nil {
			add(alphaID, l.alpha, l.rect.Dx())
		}
		for id, samples := range l.planes {
			add(id, samples, l.rect.Dx())
		}
		if l.mask != nil {
			add(maskID, l.mask, l.maskRect.Dx())
			mask = be(rectBytes(l.maskRect), l.maskTail, "\x00\x00")
		}
		for key, body := range l.blocks {
			blocks = be(blocks, "8BIM", key, sized(false, be(body, make([]byte, -len(body)&3))))
		}
		extra := be(sized(false, mask), sized(false, []byte(l.ranges)), "\x05Paint\x00\x00", blocks)
		records = be(records, rectBytes(l.rect), count, list, "8BIM", (l.blend + "norm")[:4], ^l.transparency, l.clipped,
			be(l.hidden)[0]*2, "\x00", sized(false, extra))
	}
	count := int16(len(s.layers))
	if s.transparent {
		count = -count
	}
	return be(count, records, data, make([]byte, (len(records)+len(data))%2))
}

func (s sample) bytes() []byte {
	var layers []byte
	switch {
	case s.layers != nil && s.depth > 8:
		key := map[int]string{16: "Lr16", 32: "Lr32"}[s.depth]
		layers = be(sized(s.wide, nil), uint32(0), "8BIM", key, sized(s.wide, s.layerInfo()))
	case s.layers != nil:
		layers = be(sized(s.wide, s.layerInfo()), uint32(0))
	}
	return be("8BPS\x00", be(s.wide)[0]+1, [6]byte{}, uint16(len(s.planes)), uint32(s.height), uint32(s.width),
		uint16(s.depth), uint16(s.mode), sized(false, s.palette), sized(false, slices.Concat(s.resources...)),
		sized(s.wide, layers), s.compress(slices.Concat(s.planes...), s.width))
}

func open(data []byte) (*Document, error) { return Open(bytes.NewReader(data), int64(len(data))) }

func decode(data []byte, threads int) ([]byte, error) {
	d, err := open(data)
	if err != nil {
		return nil, err
	}
	pix := make([]byte, 4*d.Width*d.Height)
	return pix, d.Decode(pix, threads)
}

// planesOf turns texels of n bytes into n planes.
func planesOf(n int, texels ...byte) [][]byte {
	planes := make([][]byte, n)
	for i, v := range texels {
		planes[i%n] = append(planes[i%n], v)
	}
	return planes
}

// paint is a layer of one row of RGBA texels.
func paint(texels ...byte) sampleLayer {
	planes := planesOf(4, texels...)
	return sampleLayer{rect: image.Rect(0, 0, len(texels)/4, 1), planes: planes[:3], alpha: planes[3]}
}

func (l sampleLayer) with(change func(*sampleLayer)) sampleLayer {
	change(&l)
	return l
}

func (l sampleLayer) tagged(key, body string) sampleLayer {
	l.blocks = map[string]string{key: body}
	return l
}

func (l sampleLayer) in(blend string) sampleLayer {
	l.blend = blend
	return l
}

// group returns the records of a group with the settings of l.
func (l sampleLayer) group(children ...sampleLayer) []sampleLayer {
	start := sampleLayer{}.tagged("lsct", "\x00\x00\x00\x03")
	return slices.Concat([]sampleLayer{start}, children, []sampleLayer{l.tagged("lsct", "\x00\x00\x00\x018BIM"+(l.blend + "norm")[:4]).in("norm")})
}

// unmerged is an RGB document saved without Maximize Compatibility.
func unmerged(width, height int, layers ...sampleLayer) sample {
	white := bytes.Repeat([]byte{255}, width*height)
	return sample{
		width: width, height: height, depth: 8, mode: rgb, compression: runLength,
		resources: [][]byte{placeholder}, layers: layers, planes: [][]byte{white, white, white},
	}
}
