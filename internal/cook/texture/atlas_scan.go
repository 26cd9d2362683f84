package texture

import (
	"encoding/binary"
	"encoding/json"
	"image"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/texture/internal/raster"
	"github.com/abuild/abuild/internal/digest"
)

// atlasScanCooker takes some of an atlas's images, and writes their sprites as JSON.
var atlasScanCooker = &cook.Cooker{
	Name: "atlas_scan", Kind: "AtlasScan",
	Prepare: func(raw []byte, platform cook.Platform) ([]byte, error) {
		o, err := readAtlasOptions(raw, platform, map[string]any{})
		if err != nil {
			return nil, err
		}
		return json.Marshal(o.scan())
	},
	Estimate: func(job *cook.Job) int64 {
		all, _ := openSources(job, options{ExifRotation: "apply"})
		return leastMemory + all.spritesMemory()
	},
	Cook: func(job *cook.Job) error {
		var o scanOptions
		if err := job.Start(len(job.Inputs), 1, &o); err != nil {
			return err
		}
		sprites, err := scanSprites(job, o)
		if err != nil {
			return err
		}
		return cook.WriteJSON(job.Outputs[0], sprites)
	},
}

// scanOptions are so few that every platform shares a scan.
type scanOptions struct {
	Trim    bool `json:"trim"`
	Upright bool `json:"upright"`
}

func (o atlasOptions) scan() scanOptions {
	return scanOptions{o.Trim, o.Texture.ExifRotation == "apply"}
}

// sprite is what the layout needs to know of an image.
type sprite struct {
	Source image.Point     // its size
	Kept   image.Rectangle // what trimming leaves, which may be nothing
	Digest string          // of the kept texels
	Alpha  bool            // some kept texel's is below one
	HDR    bool
}

func scanSprites(job *cook.Job, o scanOptions) ([]sprite, error) {
	reading := options{ExifRotation: "ignore"}
	if o.Upright {
		reading.ExifRotation = "apply"
	}
	all, err := openSources(job, reading)
	if err != nil {
		return nil, err
	}
	sprites := make([]sprite, len(job.Inputs))
	return sprites, eachSprite(job, reading, all, func(i int, pic *picture) (err error) {
		if pic.hdr {
			sprites[i], err = measure[uint16](pic, o.Trim)
		} else {
			sprites[i], err = measure[uint8](pic, o.Trim)
		}
		return err
	})
}

func measure[V raster.Value](pic *picture, trim bool) (sprite, error) {
	img, err := read[V](pic, false)
	if err != nil {
		return sprite{}, err
	}
	s := sprite{Source: image.Pt(img.Width, img.Height), Kept: image.Rect(0, 0, img.Width, img.Height), HDR: pic.hdr}
	if trim {
		s.Kept = img.Visible()
	}
	img = img.Part(s.Kept)
	var h digest.Hasher
	var row []byte
	for y := range img.Height {
		if row, err = binary.Append(row[:0], binary.LittleEndian, img.Row(y)); err != nil {
			return s, err
		}
		_, _ = h.Write(row)
	}
	s.Digest, s.Alpha = h.Digest().String(), img.UsesAlpha()
	return s, nil
}
