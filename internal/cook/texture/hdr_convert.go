package texture

import (
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/texture/internal/mip"
	"github.com/abuild/abuild/internal/parallel"
)

// linear returns image i in linear light. A source of ordinary range is
// sRGB-encoded unless its usage says that it holds numbers.
func (p *plan) linear(pic *picture, i, threads int) (mip.Halves, error) {
	srgb := !pic.hdr && p.Usage != "data" && p.Usage != "normal"
	if !pic.hdr && !pic.deep {
		img, err := pic.image(i)
		return mip.Linearized(img, srgb), err
	}
	img, err := pic.half(i)
	if err == nil && srgb {
		table := linearHalves()
		parallel.Rows(threads, img.Height, img.Width, func(from, to int) {
			for at := from * img.Stride; at < to*img.Stride; at += 4 {
				for c, h := range img.Pix[at:][:3] {
					img.Pix[at+c] = table[min(h, codec.HalfOne)]
				}
			}
		})
	}
	return mip.Stored(img), err
}

var linearHalves = sync.OnceValue(func() *[codec.HalfOne + 1]uint16 {
	table := new([codec.HalfOne + 1]uint16)
	for h := range table {
		table[h] = codec.Half(float32(codec.SRGBToLinear(float64(codec.Float(uint16(h))))))
	}
	return table
})

// clamped returns an HDR picture as an 8-bit one, and warns once if that clips.
func (p *plan) clamped(pic *picture, job *cook.Job) *picture {
	narrow, total := *pic, int64(0)
	narrow.hdr = false
	narrow.image = func(i int) (codec.Image, error) {
		src, err := pic.half(i)
		if err != nil {
			return codec.Image{}, err
		}
		img, clipped := narrowInPlace(src, p.usage.color, job.Threads)
		if total += clipped; total > 0 && i == pic.count()-1 {
			job.Warn(cook.Problem{
				Text: fmt.Sprintf("is an HDR image, and %d of its %d texels are clipped to the range from 0 to 1 that an 8-bit format holds",
					total, int64(img.Width*img.Height)*int64(pic.count())),
				Fix: `to keep them, set usage = "hdr" and leave format unset, or set format = "rgba16f"`,
			})
		}
		return img, nil
	}
	return &narrow
}

// narrowInPlace reuses src's memory: both forms together would be three times the
// size of the result before the cook had begun.
func narrowInPlace(src codec.HalfImage, srgb bool, threads int) (img codec.Image, clipped int64) {
	var total atomic.Int64
	memory, stride := unsafe.Slice((*byte)(unsafe.Pointer(&src.Pix[0])), 2*len(src.Pix)), src.Stride
	parallel.Rows(threads, src.Height, src.Width, func(from, to int) {
		for y := from; y < to; y++ {
			total.Add(int64(codec.ToBytes(memory[2*y*stride:], src.Pix[y*stride:][:stride], srgb)))
		}
	})
	for y := range src.Height {
		copy(memory[y*stride:], memory[2*y*stride:][:stride])
	}
	returnPages(memory[src.Height*stride:])
	return codec.Image{Pix: memory[:src.Height*stride], Width: src.Width, Height: src.Height, Stride: stride}, total.Load()
}
