package probe

import (
	"io"
	"math"
	"slices"
	"sync/atomic"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/texture"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/inventory"
)

func textureCooker(name string) *cook.Cooker {
	if i := slices.IndexFunc(texture.Cookers, func(c *cook.Cooker) bool { return c.Name == name }); i >= 0 {
		return texture.Cookers[i]
	}
	return nil
}

// makerJob returns the job that made the probed texture, with outputs that drop all.
func makerJob(job *cook.Job, maker inventory.Maker) *cook.Job {
	blind := &texture.Witness{Begin: func() {}, Bytes: func(int, int, codec.Image) {}, Halves: func(int, int, codec.HalfImage) {}}
	return &cook.Job{
		Inputs: job.Inputs[1:], Outputs: slices.Repeat([]io.WriterAt{blind}, maker.Outputs),
		Options: maker.Options, Threads: job.Threads, Warn: func(cook.Problem) {},
	}
}

// tally sums squared errors. They are integers, so that the order of the strips
// cannot change the result.
type tally struct{ squares, samples atomic.Uint64 }

// tonePeak is what white is in the errors of floats, which are of 12 bits.
const tonePeak = 1<<12 - 1

// measure runs the texture's cook again as far as the encoder, and compares what that
// would get with level 0. It counts the channels that the format stores, and alpha only
// where the texture uses it.
func (t texels) measure(job *cook.Job, maker inventory.Maker) (psnr float64, lossless bool, err error) {
	var sum tally
	again := makerJob(job, maker)
	again.Outputs[maker.Output] = &texture.Witness{
		Begin: func() {
			sum.squares.Store(0)
			sum.samples.Store(0)
		},
		Bytes:  func(image, top int, strip codec.Image) { t.compareBytes(&sum, image, top, strip) },
		Halves: func(image, top int, strip codec.HalfImage) { t.compareHalves(&sum, image, top, strip) },
	}
	if err := textureCooker(maker.Cooker).Cook(again); err != nil {
		return 0, false, err
	}
	if sum.squares.Load() == 0 { // So it is for blocks that came from the source as they were.
		return 0, true, nil
	}
	peak := 255.0
	if t.format.DecodeHalf != nil {
		peak = tonePeak
	}
	psnr = 10 * math.Log10(peak*peak*float64(sum.samples.Load())/float64(sum.squares.Load()))
	return max(math.Round(psnr*100), 1) / 100, false, nil
}

func (t texels) compareBytes(sum *tally, image, top int, given codec.Image) {
	// A cook may first guess that its source is opaque, and with that at another format.
	if given.Width != int(t.Width) || top%t.format.Height != 0 || top+given.Height > int(t.Height) {
		return
	}
	channels := t.format.Channels
	if channels == 4 && !t.has(cooked.TextureFlagsAlpha) {
		channels = 3
	}
	got := t.format.Decode(t.blocks(0, image, top, given.Height), given.Width, given.Height)
	var squares, samples uint64
	for y := range given.Height {
		want, have := given.Pix[y*given.Stride:][:4*given.Width], got.Pix[y*got.Stride:][:4*given.Width]
		for x := 0; x < len(want); x += 4 {
			first := 0
			if t.Format == cooked.TextureFormatBc1 && have[x+3] == 0 && channels == 4 {
				first = 3 // A hole has no color.
			}
			for c := first; c < channels; c++ {
				d := int(want[x+c]) - int(have[x+c])
				squares += uint64(d * d)
			}
			samples += uint64(channels - first)
		}
	}
	sum.squares.Add(squares)
	sum.samples.Add(samples)
}

func (t texels) compareHalves(sum *tally, image, top int, given codec.HalfImage) {
	got, curve := t.format.DecodeHalf(t.blocks(0, image, top, given.Height), given.Width, given.Height), toneCurve()
	var squares uint64
	for y := range given.Height {
		want, have := given.Pix[y*given.Stride:][:4*given.Width], got.Pix[y*got.Stride:][:4*given.Width]
		for i := range want {
			if i%4 != 3 {
				d := int(curve[want[i]]*tonePeak) - int(curve[have[i]]*tonePeak)
				squares += uint64(d * d)
			}
		}
	}
	sum.squares.Add(squares)
	sum.samples.Add(uint64(3 * given.Width * given.Height))
}
