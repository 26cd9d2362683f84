// Package texture cooks an image into a texture: sized for the platform, with
// mips, in a format that the GPU reads.
package texture

import (
	"fmt"
	"math"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/texture/internal/mip"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/parallel"
	"github.com/abuild/abuild/internal/source/image"
)

// Cooker takes one image and writes one texture.
var Cooker = &cook.Cooker{Name: "texture", Kind: "Texture", Prepare: prepare, Estimate: estimate, Cook: cookTexture}

// plan is all that follows from the options and the source's header.
type plan struct {
	options
	usage       usage
	format      format
	header      image.Header
	orientation image.Orientation // the one to apply

	sourceWidth, sourceHeight   int // once turned
	contentWidth, contentHeight int // once resized
	width, height               int // once padded
	levels                      int
}

func newPlan(job *cook.Job) (*plan, error) {
	p := new(plan)
	if err := job.Expect(1, 1); err != nil {
		return nil, err
	}
	if err := cook.DecodeOptions(job.Options, &p.options); err != nil {
		return nil, err
	}
	if err := job.CheckSource(0); err != nil {
		return nil, err
	}
	var err error
	if p.header, err = image.ReadHeader(job.Inputs[0]); err != nil {
		return nil, err
	}
	p.usage, p.format, p.orientation = usages[p.Usage], formats[p.Format], image.Upright
	if p.ExifRotation == "apply" {
		p.orientation = p.header.Orientation
	}
	p.sourceWidth, p.sourceHeight = p.orientation.Size(p.header.Width, p.header.Height)

	multiple := p.format.multiple
	limit, longest := max(p.MaxSize/multiple, 1)*multiple, max(p.sourceWidth, p.sourceHeight)
	fit := func(side int) (content, padded int) {
		if longest > limit {
			side = max((side*limit+longest/2)/longest, 1)
		}
		padded = (side + multiple - 1) / multiple * multiple
		// A mesh's UVs span the whole texture, but an interface is drawn texel
		// for pixel.
		if p.Usage == "ui" {
			return side, padded
		}
		return padded, padded
	}
	p.contentWidth, p.width = fit(p.sourceWidth)
	p.contentHeight, p.height = fit(p.sourceHeight)
	p.levels = 1
	if p.Mips {
		p.levels = mip.Count(p.width, p.height)
	}

	size := int64(1 << 12) // room for all but the texels
	for level := range p.levels {
		size += p.format.cooked.Block().Size(mip.Size(p.width, level), mip.Size(p.height, level))
	}
	if size > math.MaxUint32 {
		return nil, &cook.Problem{
			Text: fmt.Sprintf("is too large as %s: %d×%d makes %d MiB, and an asset must be under 4 GiB", p.Format, p.width, p.height, size>>20),
			Fix:  "set max_size, or choose a compressed format",
		}
	}
	return p, nil
}

func estimate(job *cook.Job) int64 {
	const base, perThread = 4 << 20, 4 << 20
	p, err := newPlan(job)
	if err != nil {
		return base
	}
	level0 := 4 * int64(p.width) * int64(p.height)
	total := p.header.Memory + level0 // the mips take a third of level 0, and their wide forms two thirds
	if p.orientation != image.Upright {
		total += 4 * int64(p.sourceWidth) * int64(p.sourceHeight)
	}
	if p.contentWidth != p.sourceWidth || p.contentHeight != p.sourceHeight {
		total += level0
	}
	if p.width != p.contentWidth || p.height != p.contentHeight {
		total += level0
	}
	return base + total + min(int64(max(job.Threads, 1))*perThread, total)
}

func cookTexture(job *cook.Job) error {
	p, err := newPlan(job)
	if err != nil {
		return err
	}
	order, err := cooked.ParseOrder(p.Endian)
	if err != nil {
		return err
	}
	img, err := p.header.Decode(job.Inputs[0], job.Threads)
	if err != nil {
		return err
	}
	if p.ExifRotation == "warn" && p.header.Orientation != image.Upright {
		job.Warn(cook.Problem{
			Text: fmt.Sprintf("is cooked as stored, and not turned or mirrored as its EXIF orientation (%d) says", p.header.Orientation),
			Fix:  "glTF ignores that tag and image viewers obey it: save the image without it",
		})
	}
	levels, hasAlpha := p.makeLevels(p.orientation.Apply(img, job.Threads), job)
	texture := p.describe(hasAlpha)
	w, err := cooked.Begin(job.Outputs[0], texture, order)
	if err != nil {
		return err
	}
	if err := p.writeLevels(texture, levels, job.Threads); err != nil {
		return err
	}
	return w.Close()
}

// makeLevels takes over img, and returns the texels of each level.
func (p *plan) makeLevels(img codec.Image, job *cook.Job) (levels []codec.Image, hasAlpha bool) {
	if p.FlipGreen {
		flipGreen(img, job.Threads)
	}
	alphas := mip.CountAlphas(img, job.Threads)
	hasAlpha, visible := alphas[255] != alphas.AtLeast(0), alphas.AtLeast(1) > 0
	filter := mip.Filter{
		SRGB:   p.usage.color,
		Normal: p.Usage == "normal",
		// With no visible texel to take color from, the hidden color is the best.
		Opacity: p.Opacity && hasAlpha && visible,
		Wrap:    wraps[p.Wrap].filter,
		Threads: job.Threads,
	}
	resized := img.Width != p.contentWidth || img.Height != p.contentHeight
	if resized {
		img = filter.Resize(img, p.contentWidth, p.contentHeight)
	}
	if img.Width != p.width || img.Height != p.height {
		img = mip.Pad(img, p.width, p.height)
	}

	// Bleeding draws on the whole chain, even where only level 0 is kept.
	bleed := filter.Opacity && !p.Premultiply && (alphas[0] > 0 || resized || p.Cutoff > 0)
	levels = []codec.Image{img}
	if p.Mips || bleed {
		levels = filter.Chain(img)
	}
	for i, level := range levels[:p.levels] {
		if p.Cutoff > 0 && hasAlpha && (i > 0 || resized) {
			mip.KeepCoverage(level, alphas, p.Cutoff, job.Threads)
		}
		if p.Premultiply && hasAlpha {
			filter.Premultiply(level)
		}
	}
	if bleed {
		filter.Bleed(levels)
	}
	return levels[:p.levels], hasAlpha
}

func flipGreen(img codec.Image, threads int) {
	parallel.Rows(threads, img.Height, img.Width, func(from, to int) {
		for i := from*img.Stride + 1; i < to*img.Stride; i += 4 {
			img.Pix[i] = 255 - img.Pix[i]
		}
	})
}

// describe returns the texture, with room reserved for its texels.
func (p *plan) describe(hasAlpha bool) *cooked.Texture {
	block := p.format.cooked.Block()
	t := &cooked.Texture{
		Format:        p.format.cooked,
		VkFormat:      p.format.cooked.VkFormat(p.usage.color),
		Width:         uint32(p.width),
		Height:        uint32(p.height),
		ContentWidth:  uint32(p.contentWidth),
		ContentHeight: uint32(p.contentHeight),
		SourceWidth:   uint32(p.sourceWidth),
		SourceHeight:  uint32(p.sourceHeight),
		Layers:        1,
		Faces:         1,
		Usage:         p.usage.cooked,
		Wrap:          wraps[p.Wrap].cooked,
		BlockWidth:    uint8(block.Width),
		BlockHeight:   uint8(block.Height),
		BlockBytes:    uint8(block.Bytes),
	}
	if p.usage.color {
		t.Flags |= cooked.TextureFlagsSrgb
	}
	if hasAlpha {
		t.Flags |= cooked.TextureFlagsAlpha
	}
	if p.Premultiply {
		t.Flags |= cooked.TextureFlagsPremultiplied
	}
	for level := range p.levels {
		width, height := mip.Size(p.width, level), mip.Size(p.height, level)
		t.Mips = append(t.Mips, cooked.TextureMip{
			Width:  uint32(width),
			Height: uint32(height),
			Texels: cooked.Reserve[byte](block.Size(width, height)),
		})
	}
	return t
}
