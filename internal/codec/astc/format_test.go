package astc

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestMesaDecodesAnyLegalBlockAsWeDo(t *testing.T) {
	const side = 40
	for _, f := range slices.AppendSeq(slices.Collect(maps.Keys(linearFormats)), maps.Keys(largeFormats)) {
		random, texels := rand.New(rand.NewPCG(1, uint64(f.area()))), make([]byte, 4*f.area())
		blocks := make([]byte, blockBytes*side*side)
		for i := 0; i < len(blocks); {
			w := word{random.Uint64(), random.Uint64()}
			if i%1024 == 0 {
				w.lo = w.lo&^0xfff | 0xc00 | voidExtent
			}
			if decodeBlock(texels, w, f, false) {
				w.store(blocks[i:])
				i += blockBytes
			}
		}
		for _, srgb := range []bool{false, true} {
			checkWithMesa(t, blocks, side*f.w-1, side*f.h-2, Options{BlockWidth: f.w, BlockHeight: f.h, SRGB: srgb})
		}
	}
}

func TestBadBlocksAreMagenta(t *testing.T) {
	const twoBitWeights = 0x42 // on a 4x4 grid
	bytesOf := func(lo uint64) []byte {
		b := make([]byte, blockBytes)
		word{lo: lo}.store(b)
		return b
	}
	for name, c := range map[string]struct {
		blocks []byte
		bad    bool
	}{
		"legal":                      {bytesOf(twoBitWeights | uint64(rgb)<<13), false},
		"missing":                    {bytesOf(twoBitWeights | uint64(rgb)<<13)[:15], true},
		"reserved mode":              {bytesOf(0), true},
		"grid wider than the block":  {bytesOf(twoBitWeights | 1<<7), true},
		"HDR endpoints":              {bytesOf(twoBitWeights | 11<<13), true},
		"four partitions, two plane": {bytesOf(twoBitWeights | 1<<10 | 3<<11), true},
		"too many colour values":     {bytesOf(twoBitWeights | 2<<11 | uint64(rgba)<<25), true},
		"HDR void extent":            {bytesOf(flatBlock(0).lo | 1<<9), true},
		"empty void extent":          {bytesOf(0xc00 | voidExtent), true},
	} {
		got := Decode(c.blocks, 4, 4, Options{BlockWidth: 4, BlockHeight: 4})
		if bytes.Equal(got.Pix, bytes.Repeat(errorColour[:], 16)) != c.bad {
			t.Errorf("%s: decodes to %v", name, got.Pix[:4])
		}
	}
}

func TestSequencesSurviveAndStayInTheirBits(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for q := range quant256 + 1 {
		for range 2000 {
			values := make([]uint8, 1+random.IntN(12), 16)
			for i := range values {
				values[i] = uint8(random.IntN(q.levels()))
			}
			var w word
			q.write(&w, 17, values)
			got := make([]uint8, len(values))
			q.read(got, w, 17)
			if !slices.Equal(got, values) || w.field(17+q.size(len(values)), 12) != 0 {
				t.Fatalf("%d levels: %v is stored as %x and read as %v", q.levels(), values, w, got)
			}
		}
	}
}

func TestLaddersGiveTheFormatsWeights(t *testing.T) {
	for q, ladder := range weightLadder {
		var got []uint8
		for k := range int(ladder.top) + 1 {
			v := uint8(float32(k) * ladder.step)
			got = append(got, v, 64-v)
		}
		slices.Sort(got)
		want := slices.Sorted(slices.Values(weightValue[q][:quant(q).levels()]))
		if got = slices.Compact(got); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestRanksCanIndexEveryMode(t *testing.T) {
	for f := range linearFormats {
		for _, menus := range tablesFor(f).menus {
			for _, m := range menus {
				if len(m.modes) < shortlist || len(m.modes) > rankIndex {
					t.Errorf("%v has a menu of %d modes", f, len(m.modes))
				}
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, s := range mainFootprints {
		f.Add(encode(awkward(9, s, 3, 3), Options{BlockWidth: s.w, BlockHeight: s.h}), uint8(11), uint8(9))
	}
	f.Fuzz(func(t *testing.T, blocks []byte, width, height uint8) {
		w, h := int(width%32), int(height%32)
		for _, s := range mainFootprints {
			img := Decode(blocks, w, h, Options{BlockWidth: s.w, BlockHeight: s.h, SRGB: width >= 128})
			if len(img.Pix) != 4*w*h {
				t.Fatalf("%dx%d has %d bytes", w, h, len(img.Pix))
			}
		}
	})
}
