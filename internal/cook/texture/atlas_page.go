package texture

import (
	"encoding/json"
	"errors"
	"image"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/texture/internal/raster"
	source "github.com/abuild/abuild/internal/source/image"
)

// atlasPageCooker takes the images on one page, and writes its texture.
var atlasPageCooker = ofOnePicture("atlas_page", "Texture", preparePage, openPage)

// page has no name in it, and nothing of the other pages but what they all share,
// so its cook is kept when they change.
type page struct {
	Size       image.Point
	Levels     int
	HDR, Alpha bool   // of the whole atlas, whose pages have one format
	Cells      []cell // one for each input
}

// cell is a sprite with its padding.
type cell struct {
	From  image.Rectangle // in the source
	Area  image.Rectangle // on the page
	Start image.Point     // of the sprite, within Area
}

type pageOptions struct {
	Texture options `json:"texture"`
	Page    page    `json:"page"`
}

func preparePage(raw []byte, platform cook.Platform) ([]byte, error) {
	var p page
	o, err := readAtlasOptions(raw, platform, map[string]any{"page": &p})
	if err != nil {
		return nil, err
	}
	// The layout has heeded the limit, and platforms that differ only in it share pages.
	o.Texture.MaxSize = source.MaxSide
	return json.Marshal(pageOptions{o.Texture, p})
}

func openPage(job *cook.Job) (options, *picture, error) {
	var o pageOptions
	if err := cook.DecodeOptions(job.Options, &o); err != nil {
		return o.Texture, nil, err
	}
	return o.Page.open(job, o.Texture)
}

// open returns the page as a picture, and the options for its texture.
func (p page) open(job *cook.Job, o options) (options, *picture, error) {
	all, err := openSources(job, o)
	if err != nil {
		return o, nil, err
	}
	if !p.holds(all) {
		return o, nil, errors.New("the page is not one that atlas_layout planned for these images")
	}
	pic := &picture{
		width: p.Size.X, height: p.Size.Y, maxLevels: p.Levels, boxMips: true, hdr: p.HDR, opaque: !p.Alpha,
		memory: texelBytes(p.Size.X, p.Size.Y, p.HDR) + all.spritesMemory(),
	}
	pic.paint(drawPage[uint8](job, o, p, all), drawPage[uint16](job, o, p, all))
	o.Wrap = "clamp" // The attribute is about each sprite.
	return o.settle(pic, p.Alpha), pic, nil
}

func (p page) holds(all sources) bool {
	if len(p.Cells) != len(all.pictures) || all.hdr && !p.HDR || min(p.Size.X, p.Size.Y) < 1 || max(p.Size.X, p.Size.Y) > source.MaxSide {
		return false
	}
	for i, c := range p.Cells {
		src := image.Rect(0, 0, all.pictures[i].width, all.pictures[i].height)
		if c.From.Empty() || c.Area.Empty() || !c.From.In(src) || !c.Area.In(image.Rectangle{Max: p.Size}) {
			return false
		}
	}
	return true
}

func drawPage[V raster.Value](job *cook.Job, o options, p page, all sources) func(int) (raster.Image[V], error) {
	return func(int) (raster.Image[V], error) {
		dst := raster.New[V](p.Size.X, p.Size.Y)
		if !p.Alpha {
			dst.MakeOpaque()
		}
		return dst, eachSprite(job, o, all, func(i int, pic *picture) error {
			src, err := read[V](pic, o.isSRGB())
			if c := p.Cells[i]; err == nil {
				dst.Part(c.Area).Extrude(src.Part(c.From), c.Start, wraps[o.Wrap].filter)
			}
			return err
		})
	}
}
