package texture

import (
	"fmt"
	"math"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/texture/internal/mip"
)

// plan is all that follows from the options, the picture's size and whether its
// alpha is used.
type plan struct {
	options // settled
	usage   usage
	format  format
	alpha   bool // some texel's alpha is below one

	sourceWidth, sourceHeight   int // once turned
	contentWidth, contentHeight int // once resized
	width, height               int // once padded
	levels, layers, faces       int
	size                        int64 // of the file, or a little more
}

func newPlan(o options, pic *picture, alpha bool) (*plan, error) {
	o = o.settle(pic, alpha)
	p := &plan{
		options: o, usage: o.meaning(), format: formats[o.Format], alpha: alpha,
		sourceWidth: pic.width, sourceHeight: pic.height, layers: max(pic.layers, 1), faces: max(pic.faces, 1),
	}
	multiple := p.format.multiple
	limit, longest := max(p.MaxSize/multiple, 1)*multiple, max(p.sourceWidth, p.sourceHeight)
	fit := func(side int) (content, padded int) {
		if longest > limit {
			side = max((side*limit+longest/2)/longest, 1)
		}
		padded = (side + multiple - 1) / multiple * multiple
		// A mesh's UVs span the whole texture, but an interface is drawn texel
		// for pixel. A cube's faces must meet.
		if p.Usage == "ui" && p.faces == 1 {
			return side, padded
		}
		return padded, padded
	}
	p.contentWidth, p.width = fit(p.sourceWidth)
	p.contentHeight, p.height = fit(p.sourceHeight)
	if level, ok := o.firstPassing(pic.stored); ok {
		p.width, p.height = pic.stored.Size(level)
		p.contentWidth, p.contentHeight = p.width, p.height
	}
	p.levels = 1
	if p.Mips {
		p.levels = mip.Count(p.width, p.height)
	}
	if pic.maxLevels > 0 {
		p.levels = min(p.levels, pic.maxLevels)
	}

	p.size = 1 << 12 // room for all but the texels
	for level := range p.levels {
		p.size += p.format.cooked.Block().Size(mip.Size(p.width, level), mip.Size(p.height, level)) * int64(pic.count())
	}
	if p.size > math.MaxUint32 {
		return nil, &cook.Problem{
			Text: fmt.Sprintf("is too large as %s: %d×%d makes %d MiB, and an asset must be under 4 GiB", p.Format, p.width, p.height, p.size>>20),
			Fix:  "set max_size, or choose a compressed format",
		}
	}
	return p, nil
}
