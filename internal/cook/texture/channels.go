package texture

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/texture/internal/mip"
	"github.com/abuild/abuild/internal/cook/texture/internal/raster"
)

// channel says what fills one of red, green, blue and alpha.
type channel struct {
	Input *int    `json:"input,omitempty"` // or nil for a constant
	Value float32 `json:"value,omitempty"`
	// From is r, g, b or a. Empty means the same channel, except that an image
	// whose alpha is not used gives its red for alpha.
	From   string `json:"from,omitempty"`
	Invert bool   `json:"invert,omitempty"`
}

type channelsOptions struct {
	Texture  options   `json:"texture"`
	Channels []channel `json:"channels"`
}

const channelNames = "rgba"

// hasChannels reports whether options, prepared or not, pack channels of the inputs.
func hasChannels(raw []byte) bool {
	var o struct {
		Channels any `json:"channels"`
	}
	return json.Unmarshal(raw, &o) == nil && o.Channels != nil
}

// prepareTexture is prepare with the attribute channels, which cubemap and atlas lack.
func prepareTexture(raw []byte, platform cook.Platform) (_ []byte, err error) {
	var o channelsOptions
	if !hasChannels(raw) {
		if o.Texture, err = prepareWith(raw, platform, map[string]any{"channels": &o.Channels}, nil); err != nil {
			return nil, err
		}
		return json.Marshal(o.Texture)
	}
	if o.Texture, err = prepareWith(raw, platform, map[string]any{"channels": &o.Channels}, map[string]any{"usage": "data"}); err != nil {
		return nil, err
	}
	if len(o.Channels) != len(channelNames) {
		return nil, errors.New("channels must have four entries")
	}
	for _, c := range o.Channels {
		if len(c.From) > 1 || !strings.Contains(channelNames, c.From) {
			return nil, fmt.Errorf("an image has no channel %q", c.From)
		}
		if c.Value < 0 || c.Value > 1 {
			return nil, fmt.Errorf("channels has the constant %v, and a constant is from 0 to 1", c.Value)
		}
	}
	return json.Marshal(o)
}

func openChannels(job *cook.Job) (options, *picture, error) {
	var o channelsOptions
	if err := cook.DecodeOptions(job.Options, &o); err != nil {
		return o.Texture, nil, err
	}
	for _, c := range o.Channels {
		if c.Input != nil && (*c.Input < 0 || *c.Input >= len(job.Inputs)) {
			return o.Texture, nil, fmt.Errorf("channels names input %d of %d", *c.Input, len(job.Inputs))
		}
	}
	all, err := openSources(job, o.Texture)
	if err != nil {
		return o.Texture, nil, err
	}
	alpha := o.Channels[3]
	pic := &picture{width: 1, height: 1, hdr: all.hdr, opaque: alpha.Input == nil && alpha.Value >= 1}
	for _, src := range all.pictures {
		pic.width, pic.height = max(pic.width, src.width), max(pic.height, src.height)
	}
	// A wide source and a tall one must not make a huge image out of two small files.
	largest := int64(1)
	for _, src := range all.pictures {
		largest = max(largest, texelBytes(src.width, src.height, false))
	}
	if texelBytes(pic.width, pic.height, false) > max(16*largest, texelBytes(4096, 4096, false)) {
		return o.Texture, nil, &cook.Problem{
			Input: -1,
			Text:  fmt.Sprintf("the images in channels differ so much in shape that they would make %d×%d texels", pic.width, pic.height),
			Fix:   "give them one shape",
		}
	}
	pic.memory = texelBytes(pic.width, pic.height, pic.hdr) + all.memory()
	filter := mip.Filter{SRGB: o.Texture.isSRGB(), Wrap: wraps[o.Texture.Wrap].filter, Threads: job.Threads}
	pic.paint(packChannels[uint8](pic, all, o.Channels, filter), packChannels[uint16](pic, all, o.Channels, filter))
	return o.Texture, pic, nil
}

func packChannels[V raster.Value](pic *picture, all sources, channels []channel, filter mip.Filter) func(int) (raster.Image[V], error) {
	return func(int) (raster.Image[V], error) {
		dst := raster.New[V](pic.width, pic.height)
		for to, c := range channels {
			if c.Input == nil {
				value := raster.CodingOf[V](false).Encode(c.Value)
				for i := to; i < len(dst.Pix); i += 4 {
					dst.Pix[i] = value
				}
			}
		}
		for input, source := range all.pictures {
			src, err := read[V](source, filter.SRGB)
			if err != nil {
				return dst, err
			}
			for to, c := range channels {
				if c.Input != nil && *c.Input == input {
					copyChannel(dst, src, to, c, filter)
				}
			}
		}
		return dst, nil
	}
}

func copyChannel[V raster.Value](dst, src raster.Image[V], to int, c channel, filter mip.Filter) {
	from := to
	if c.From != "" {
		from = strings.Index(channelNames, c.From)
	} else if to == 3 && !src.UsesAlpha() {
		from = 0
	}
	coding := raster.CodingOf[V](false)
	filter.Enlarge(
		mip.Channel{Width: dst.Width, Height: dst.Height, Row: func(y int, values []float32) {
			row := dst.Row(y)
			for x, v := range values {
				if c.Invert {
					v = 1 - v
				}
				if to == 3 {
					v = min(v, 1)
				}
				row[4*x+to] = coding.Encode(max(v, 0))
			}
		}},
		mip.Channel{Width: src.Width, Height: src.Height, Row: func(y int, values []float32) {
			row := src.Row(y)
			for x := range values {
				values[x] = coding.Light[row[4*x+from]]
			}
		}},
	)
}
