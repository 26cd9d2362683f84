package texture

import (
	"encoding/binary"
	"runtime/debug"
	"sync/atomic"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/parallel"
	"github.com/abuild/abuild/internal/source/image"
)

// A band is scanned before all else, while it is in the cache.
const rankScan = -100

// incoming is one 8-bit image of a picture, with the graph that finishes reading it
// and then cooks it.
type incoming struct {
	image.Rows
	graph parallel.Graph

	// What has been met so far: any texel, and some whose alpha is below one, is above
	// zero, and is zero.
	begun, alpha, visible, hidden atomic.Bool
	// grey holds for a normal map until a texel with a hue is met.
	grey atomic.Bool
}

// receive starts on image i, and adds the tasks that flip its green and look at its alpha.
func (pic *picture) receive(i int, o options) (*incoming, error) {
	in := new(incoming)
	// A stored image may pass through with only part of it looked at.
	flip, normal := o.FlipGreen, o.Usage == "normal" && pic.stored == nil
	in.grey.Store(normal)
	var err error
	if pic.stream != nil {
		in.Rows, err = pic.stream(&in.graph)
	} else if in.Image, err = pic.image(i); err == nil {
		reclaim(pic.memory - int64(len(in.Pix)))
	}
	if err != nil || pic.opaque && !flip && !normal {
		return in, err
	}
	if in.Bands == nil {
		for end := 0; end < in.Height; {
			end = min(end+max(mostStripTexels/in.Width, 1), in.Height)
			in.Bands = append(in.Bands, parallel.Band{End: end})
		}
	}
	top := 0
	for i, band := range in.Bands {
		pix := in.Pix[top*in.Stride : band.End*in.Stride]
		top = band.End
		in.Bands[i].Task = in.graph.Add(rankScan, func() error {
			if in.grey.Load() && !isGrey(pix) {
				in.grey.Store(false)
			}
			for i := 1; flip && i < len(pix); i += 4 {
				pix[i] = 255 - pix[i]
			}
			if !pic.opaque {
				in.scan(pix)
			}
			return nil
		}, band.Task)
	}
	return in, nil
}

func isGrey(pix []byte) bool {
	for i := 0; i+3 < len(pix); i += 4 {
		if pix[i] != pix[i+1] || pix[i] != pix[i+2] {
			return false
		}
	}
	return true
}

// warnOfHeights is for an image that has been read to its end.
func (in *incoming) warnOfHeights(job *cook.Job) {
	if in.grey.Load() {
		job.Warn(cook.Problem{
			Text: "is used as a normal map, and is all grey, as a height or bump map is",
			Fix:  "bake a normal map from it, or take it out of the material",
		})
	}
}

func (in *incoming) scan(pix []byte) {
	defer in.begun.Store(true)
	if in.visible.Load() && in.hidden.Load() {
		return
	}
	const alphas = 0xff000000ff000000
	rest, word := pix, binary.LittleEndian.Uint64
	for len(rest) >= 32 && word(rest)&word(rest[8:])&word(rest[16:])&word(rest[24:])&alphas == alphas {
		rest = rest[32:]
	}
	least, most := 255, 0
	if len(rest) < len(pix) {
		most = 255
	}
	for i := 3; i < len(rest); i += 4 {
		least, most = min(least, int(rest[i])), max(most, int(rest[i]))
	}
	if least < 255 {
		in.alpha.Store(true)
	}
	if least == 0 {
		in.hidden.Store(true)
	}
	if most > 0 {
		in.visible.Store(true)
	}
}

// reclaim gives back memory that has just become garbage, if there may be much. The
// collector would get to it only after the next large image was made beside it.
func reclaim(garbage int64) {
	if garbage > 32<<20 {
		debug.FreeOSMemory()
	}
}
