package texture

// An atlas is cooked in three steps, so that an edit costs what it changes:
// atlas_scan measures some sprites, atlas_layout places them all and writes the
// asset, and atlas_page draws and encodes one page. The cooker atlas does all three.

import (
	"encoding/json"
	"strconv"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/parallel"
)

// atlasCooker takes the sprites, and writes the atlas and then each of its pages.
var atlasCooker = &cook.Cooker{Name: "atlas", Kind: "Atlas", Prepare: prepareAtlas, Estimate: estimateAtlas, Cook: cookAtlas}

const (
	defaultPadding     = 2
	defaultMipsPadding = 8
	mostPadding        = 256
	// defaultPageSide keeps an edit cheap where the platform allows far more.
	defaultPageSide = 4096
)

type atlasOptions struct {
	Texture options `json:"texture"`
	Padding int     `json:"padding"`
	Trim    bool    `json:"trim"`
	// PageSide is passed only for a sprite that needs it, up to Texture.MaxSize.
	PageSide int      `json:"page_side"`
	Names    []string `json:"names,omitempty"` // the sprites', or else their numbers
}

// readAtlasOptions also decodes the options named in own.
func readAtlasOptions(raw []byte, platform cook.Platform, own map[string]any) (o atlasOptions, err error) {
	var padding *int
	var trim *bool
	own["padding"], own["trim"], own["names"] = &padding, &trim, &o.Names
	if o.Texture, err = prepareWith(raw, platform, own, map[string]any{"usage": "ui", "wrap": "clamp"}); err != nil {
		return o, err
	}
	// A tile that repeats keeps its period, and an alpha that is data hides nothing.
	o.Trim = valueOr(trim, o.Texture.Opacity && o.Texture.Wrap == "clamp")
	if o.Padding = valueOr(padding, defaultPadding); o.Texture.Mips {
		o.Padding = valueOr(padding, defaultMipsPadding)
	}
	if o.Padding < 0 || o.Padding > mostPadding {
		return o, diag.Errorf("", "padding is %d", o.Padding).WithFix("give 0 to %d texels", mostPadding)
	}
	var given attributes
	if err := json.Unmarshal(raw, &given); err != nil {
		return o, err
	}
	o.PageSide = min(valueOr(given.MaxSize, defaultPageSide), o.Texture.MaxSize)
	return o, nil
}

func prepareAtlas(raw []byte, platform cook.Platform) ([]byte, error) {
	o, err := readAtlasOptions(raw, platform, map[string]any{})
	if err != nil {
		return nil, err
	}
	return json.Marshal(o)
}

func estimateAtlas(job *cook.Job) int64 {
	var o atlasOptions
	if cook.DecodeOptions(job.Options, &o) != nil {
		return leastMemory
	}
	all, err := openSources(job, o.Texture)
	if err != nil {
		return leastMemory
	}
	page := &picture{width: o.PageSide, hdr: all.hdr}
	for _, pic := range all.pictures {
		page.width = min(max(page.width, pic.width+2*o.Padding, pic.height+2*o.Padding), o.Texture.MaxSize)
	}
	page.height = page.width
	page.memory = texelBytes(page.width, page.height, page.hdr) + all.spritesMemory()
	return estimatePicture(o.Texture, page, job.Threads)
}

func cookAtlas(job *cook.Job) error {
	var o atlasOptions
	if err := cook.DecodeOptions(job.Options, &o); err != nil {
		return err
	}
	sprites, err := scanSprites(job, o.scan())
	if err != nil {
		return err
	}
	atlas, pages, err := o.layOut(sprites)
	if err != nil {
		return err
	}
	if len(job.Outputs) != 1+len(pages) {
		return diag.Errorf("", "the atlas has %d page(s), and the cook has %d output(s)", len(pages), len(job.Outputs)).
			WithFix("declare an output for the atlas, and one for each page")
	}
	for i, page := range pages {
		part := *job
		part.Inputs = nil
		part.Warn = func(p cook.Problem) {
			if p.Input >= 0 && p.Input < len(page.Sprites) {
				p.Input = page.Sprites[p.Input]
			}
			job.Warn(p)
		}
		for _, sprite := range page.Sprites {
			part.Inputs = append(part.Inputs, job.Inputs[sprite])
		}
		texture, pic, err := page.Page.open(&part, o.Texture)
		if err != nil {
			return err
		}
		if err := cookCombined(&part, job.Outputs[1+i], texture, pic); err != nil {
			return err
		}
	}
	return o.write(job.Outputs[0], atlas)
}

func (o atlasOptions) name(sprite int) string {
	if sprite < len(o.Names) {
		return o.Names[sprite]
	}
	return strconv.Itoa(sprite)
}

// Small sprites are read side by side, and large ones one at a time.
const (
	spriteThreads = 8
	smallSprite   = 8 << 20
)

func (s sources) spritesMemory() int64 {
	if one := s.memory(); one > smallSprite {
		return one
	}
	return s.memory() * int64(min(len(s.pictures), spriteThreads))
}

// eachSprite calls do for each input, from several threads. Warnings come in the
// inputs' order, and the error is the first input's.
func eachSprite(job *cook.Job, o options, all sources, do func(i int, pic *picture) error) error {
	across, within := min(job.Threads, spriteThreads), 1
	if all.memory() > smallSprite {
		across, within = 1, job.Threads
	}
	errs, warnings := make([]error, len(job.Inputs)), make([][]cook.Problem, len(job.Inputs))
	parallel.For(across, len(job.Inputs), func(i int) {
		own := &cook.Job{Inputs: job.Inputs, Threads: within, Warn: func(p cook.Problem) { warnings[i] = append(warnings[i], p) }}
		pic, err := openPicture(own, i, o)
		if errs[i] = err; err == nil {
			errs[i] = do(i, pic)
		}
	})
	for i, err := range errs {
		for _, warning := range warnings[i] {
			job.Warn(warning)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
