package texture

// What the cookers of several images have in common.

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"strings"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/texture/internal/raster"
)

// prepareWith reads the attributes of a rule that adds some to texture's. Those
// named in own are decoded into what it points at, and the others are prepared as
// a texture's, with these defaults.
func prepareWith(raw []byte, platform cook.Platform, own, defaults map[string]any) (o options, err error) {
	var given map[string]json.RawMessage
	if err := cook.DecodeOptions(raw, &given); err != nil {
		return o, err
	}
	rest := map[string]any{}
	maps.Copy(rest, defaults)
	for _, name := range names(given) {
		value := given[name]
		if into, isOwn := own[name]; isOwn {
			strict := json.NewDecoder(bytes.NewReader(value))
			if strict.DisallowUnknownFields(); strict.Decode(into) != nil {
				return o, errors.New(`option "` + name + `" is of the wrong type, or has an unknown field`)
			}
		} else if _, hasDefault := defaults[name]; !hasDefault || string(value) != "null" && string(value) != `""` {
			rest[name] = value
		}
	}
	if raw, err = json.Marshal(rest); err != nil {
		return o, err
	}
	if raw, err = prepare(raw, platform); err != nil {
		return o, err
	}
	return o, json.Unmarshal(raw, &o)
}

// cookCombined is cookPicture, with problems of the whole laid at no one input.
func cookCombined(job *cook.Job, out io.WriterAt, o options, pic *picture) error {
	if len(job.Inputs) == 1 {
		return cookPicture(job, out, o, pic)
	}
	ofTheWhole := func(p cook.Problem) cook.Problem {
		if p.Input = -1; strings.HasPrefix(p.Text, "is ") {
			p.Text = "the combined image " + p.Text
		}
		return p
	}
	_, err := newPlan(o, pic, false)
	if problem, ok := errors.AsType[*cook.Problem](err); ok {
		return new(ofTheWhole(*problem))
	}
	whole := *job
	whole.Warn = func(p cook.Problem) { job.Warn(ofTheWhole(p)) }
	return cookPicture(&whole, out, o, pic)
}

// sources are inputs that each hold one image.
type sources struct {
	pictures []*picture
	hdr      bool // some are
	opaque   bool // all are known to be
}

func openSources(job *cook.Job, o options) (sources, error) {
	all := sources{opaque: true}
	for i := range job.Inputs {
		pic, err := openPicture(job, i, o)
		if err != nil {
			return all, err
		}
		if pic.count() > 1 {
			return all, &cook.Problem{Input: i, Text: "is a cube map or an array, where one image is needed", Fix: "save the face or layer in a file of its own"}
		}
		all.pictures = append(all.pictures, pic)
		all.hdr, all.opaque = all.hdr || pic.hdr, all.opaque && pic.opaque
	}
	return all, nil
}

// memory returns the most that reading one of them holds.
func (s sources) memory() int64 {
	most := int64(0)
	for _, pic := range s.pictures {
		held := pic.memory
		if s.hdr && !pic.hdr {
			held += texelBytes(pic.width, pic.height, true)
		}
		most = max(most, held)
	}
	return most
}

func texelBytes(width, height int, hdr bool) int64 {
	if hdr {
		return 8 * int64(width) * int64(height)
	}
	return 4 * int64(width) * int64(height)
}

// read returns a picture's one image, with straight alpha.
// V is a byte only if the picture is not HDR.
// An 8-bit image that joins HDR ones is made linear.
func read[V raster.Value](pic *picture, srgb bool) (raster.Image[V], error) {
	premultiplied := pic.stored != nil && pic.stored.Premultiplied
	if pic.hdr {
		img, err := pic.half(0)
		if premultiplied && err == nil {
			raster.Image[uint16](img).Unpremultiply(false)
		}
		return any(raster.Image[uint16](img)).(raster.Image[V]), err
	}
	img, err := pic.image(0)
	if premultiplied && err == nil {
		raster.Image[uint8](img).Unpremultiply(!pic.stored.Linear)
	}
	if same, isByte := any(raster.Image[uint8](img)).(raster.Image[V]); isByte || err != nil {
		return same, err
	}
	linear := raster.New[uint16](img.Width, img.Height)
	codec.ToHalf(linear.Pix, img.Pix, srgb)
	return any(linear).(raster.Image[V]), nil
}

// paint gives a picture its images. The two are one generic function.
func (pic *picture) paint(narrow func(i int) (raster.Image[uint8], error), halves func(i int) (raster.Image[uint16], error)) {
	pic.image = func(i int) (codec.Image, error) {
		img, err := narrow(i)
		return codec.Image(img), err
	}
	pic.half = func(i int) (codec.HalfImage, error) {
		img, err := halves(i)
		return codec.HalfImage(img), err
	}
}

// isSRGB reports whether 8-bit sources are taken to be sRGB.
func (o options) isSRGB() bool { return o.Usage != "normal" && o.Usage != "data" }
