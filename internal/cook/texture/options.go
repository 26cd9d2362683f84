package texture

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/texture/internal/mip"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/source/image"
)

// attributes are the rule's. One that is absent or null keeps its default.
type attributes struct {
	Usage          string   `json:"usage"`
	Format         string   `json:"format"`
	Quality        string   `json:"quality"`
	Mips           *bool    `json:"mips"`
	MaxSize        *int     `json:"max_size"`
	AlphaCutoff    *float64 `json:"alpha_cutoff"`
	AlphaIsOpacity *bool    `json:"alpha_is_opacity"`
	Premultiply    bool     `json:"premultiply"`
	FlipGreen      bool     `json:"flip_green"`
	Wrap           *string  `json:"wrap"`
	ExifRotation   string   `json:"exif_rotation"`
}

// options are the attributes with the defaults and the platform worked in. They
// are the cook's key, so what cannot change the output is left out.
type options struct {
	Usage        string       `json:"usage,omitempty"` // unset where it is left to the source
	Format       string       `json:"format"`
	Family       string       `json:"family,omitempty"` // the platform's, while Format is "auto"
	Quality      string       `json:"quality,omitempty"`
	Mips         bool         `json:"mips"`
	MaxSize      int          `json:"max_size"`
	Cutoff       int          `json:"alpha_cutoff,omitempty"` // the least alpha that passes, or 0
	Opacity      bool         `json:"alpha_is_opacity"`
	OpacityIsSet bool         `json:"alpha_is_opacity_for_any_usage,omitempty"`
	Premultiply  bool         `json:"premultiply,omitempty"`
	FlipGreen    bool         `json:"flip_green,omitempty"`
	Wrap         string       `json:"wrap"`
	ExifRotation string       `json:"exif_rotation"`
	Order        cooked.Order `json:"endian"`

	// These follow from the source.
	premultiplied bool // its color is already multiplied by alpha
	passing       bool // its blocks pass through
}

// usage holds what follows from a texture's meaning.
type usage struct {
	cooked cooked.TextureUsage
	color  bool // sRGB where it has 8 bits, with alpha as opacity unless told otherwise
}

var usages = map[string]usage{
	"color":  {cooked.TextureUsageColor, true},
	"normal": {cooked.TextureUsageNormal, false},
	"data":   {cooked.TextureUsageData, false},
	"ui":     {cooked.TextureUsageUi, true},
	"hdr":    {cooked.TextureUsageHdr, true},
}

var qualities = map[string]codec.Quality{"fast": codec.Fast, "default": codec.Default, "best": codec.Best}

var wraps = map[string]struct {
	filter mip.Wrap
	cooked cooked.TextureWrap
}{
	"repeat": {mip.Repeat, cooked.TextureWrapRepeat},
	"clamp":  {mip.Clamp, cooked.TextureWrapClamp},
	"mirror": {mip.Mirror, cooked.TextureWrapMirror},
}

func prepare(raw []byte, platform cook.Platform) ([]byte, error) {
	a := attributes{Format: "auto", Quality: "default", ExifRotation: "apply"}
	if err := cook.DecodeOptions(raw, &a); err != nil {
		return nil, err
	}
	if err := a.check(); err != nil {
		return nil, err
	}
	order, err := cooked.ParseOrder(platform.Endian)
	if err != nil {
		return nil, err
	}
	switch f := formats[a.Format]; {
	case a.Usage != "":
	case f.isNarrow():
		a.Usage = "data"
	case f.isFloat():
		a.Usage = "hdr"
	}
	use := usages[cmp.Or(a.Usage, "color")]
	o := options{
		Usage:        a.Usage,
		Format:       a.Format,
		Quality:      a.Quality,
		Mips:         valueOr(a.Mips, a.Usage != "ui"),
		MaxSize:      min(valueOr(a.MaxSize, image.MaxSide), image.MaxSide),
		Opacity:      valueOr(a.AlphaIsOpacity, use.color),
		OpacityIsSet: a.Usage == "" && valueOr(a.AlphaIsOpacity, false),
		Premultiply:  a.Premultiply,
		FlipGreen:    a.FlipGreen,
		Wrap:         valueOr(a.Wrap, "repeat"),
		ExifRotation: a.ExifRotation,
		Order:        order,
	}
	if a.Usage == "ui" {
		o.Wrap = valueOr(a.Wrap, "clamp")
	}
	if platform.MaxTextureSize > 0 {
		o.MaxSize = min(o.MaxSize, platform.MaxTextureSize)
	}
	if a.AlphaCutoff != nil {
		// A cutoff that is a whole step, but for its rounding, stays that step.
		o.Cutoff = int(math.Ceil(float64(*a.AlphaCutoff*255) - 1e-4))
	}
	if o.Format == "auto" {
		auto, ok := autoFormats[cmp.Or(o.Usage, "color")][platform.TextureFamily]
		switch {
		case !ok:
			return nil, diag.Errorf("", `format "auto" has no choice for a platform with %q textures`, platform.TextureFamily).
				WithFix(`set format = "rgba8", which every GPU reads; the formats are %s`, strings.Join(names(formats), ", "))
		case formats[auto.opaque].family == "": // no source changes this choice
			o.Format = auto.opaque
		default:
			o.Family = platform.TextureFamily
		}
	}
	if f, ok := formats[o.Format]; ok {
		if f.family == "" {
			o.Quality = ""
		}
		if !f.hasAlpha() {
			o.Cutoff = 0
		}
		if f.channels == 1 {
			o.FlipGreen = false
		}
	}
	return json.Marshal(o)
}

func (a *attributes) check() error {
	for _, choice := range []struct {
		name, value string
		values      []string
	}{
		{"usage", cmp.Or(a.Usage, "color"), names(usages)},
		{"format", a.Format, append([]string{"auto"}, names(formats)...)},
		{"quality", a.Quality, names(qualities)},
		{"wrap", valueOr(a.Wrap, "repeat"), names(wraps)},
		{"exif_rotation", a.ExifRotation, []string{"apply", "ignore", "warn"}},
	} {
		if slices.Contains(choice.values, choice.value) {
			continue
		}
		fix := "use one of " + strings.Join(choice.values, ", ")
		if near := diag.Nearest(choice.value, choice.values); near != "" {
			fix = fmt.Sprintf("did you mean %s? Otherwise %s", near, fix)
		}
		return diag.Errorf("", "unknown %s %q", choice.name, choice.value).WithFix("%s", fix)
	}
	switch cutoff := valueOr(a.AlphaCutoff, 0); {
	case valueOr(a.MaxSize, 1) < 1:
		return diag.Errorf("", "max_size is %d", *a.MaxSize).WithFix("give 1 or more texels, or leave it unset for the platform's limit")
	case cutoff < 0 || cutoff > 1:
		return diag.Errorf("", "alpha_cutoff is %v", cutoff).WithFix("give the shader's threshold from 0 to 1, such as 0.5")
	case a.Premultiply && a.Usage == "normal":
		return diag.Errorf("", "premultiply would ruin a normal map").WithFix("leave it unset for this texture")
	}
	return nil
}

func valueOr[T any](set *T, otherwise T) T {
	if set != nil {
		return *set
	}
	return otherwise
}

func names[V any](table map[string]V) []string { return slices.Sorted(maps.Keys(table)) }
