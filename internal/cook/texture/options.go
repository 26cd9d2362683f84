package texture

import (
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

// options are the attributes with the defaults and the platform worked in.
type options struct {
	Usage        string `json:"usage"`
	Format       string `json:"format"`
	Quality      string `json:"quality,omitempty"`
	Mips         bool   `json:"mips"`
	MaxSize      int    `json:"max_size"`
	Cutoff       int    `json:"alpha_cutoff,omitempty"` // the least alpha that passes, or 0
	Opacity      bool   `json:"alpha_is_opacity"`
	Premultiply  bool   `json:"premultiply,omitempty"`
	FlipGreen    bool   `json:"flip_green,omitempty"`
	Wrap         string `json:"wrap"`
	ExifRotation string `json:"exif_rotation"`
	Endian       string `json:"endian"`
}

// usage holds what follows from a texture's meaning.
type usage struct {
	cooked cooked.TextureUsage
	color  bool              // sRGB, with alpha as opacity unless told otherwise
	auto   map[string]string // the format for each family of platforms
}

var usages = map[string]usage{
	"color":  {cooked.TextureUsageColor, true, map[string]string{"bc": "bc7", "astc": "astc6x6"}},
	"normal": {cooked.TextureUsageNormal, false, map[string]string{"bc": "bc7", "astc": "astc4x4"}},
	"data":   {cooked.TextureUsageData, false, map[string]string{"bc": "bc7", "astc": "astc4x4"}},
	"ui":     {cooked.TextureUsageUi, true, map[string]string{"bc": "rgba8", "astc": "rgba8", "etc2": "rgba8"}},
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
	a := attributes{Usage: "color", Format: "auto", Quality: "default", ExifRotation: "apply"}
	if err := cook.DecodeOptions(raw, &a); err != nil {
		return nil, err
	}
	if err := a.check(); err != nil {
		return nil, err
	}
	if _, err := cooked.ParseOrder(platform.Endian); err != nil {
		return nil, err
	}
	use := usages[a.Usage]
	o := options{
		Usage:        a.Usage,
		Format:       a.Format,
		Quality:      a.Quality,
		Mips:         valueOr(a.Mips, a.Usage != "ui"),
		MaxSize:      min(valueOr(a.MaxSize, image.MaxSide), image.MaxSide),
		Opacity:      valueOr(a.AlphaIsOpacity, use.color),
		Premultiply:  a.Premultiply,
		FlipGreen:    a.FlipGreen,
		Wrap:         valueOr(a.Wrap, "repeat"),
		ExifRotation: a.ExifRotation,
		Endian:       platform.Endian,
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
		if o.Format = use.auto[platform.TextureFamily]; o.Format == "" {
			return nil, diag.Errorf("", `format "auto" has no choice for a platform with %q textures: abuild cannot encode those`, platform.TextureFamily).
				WithFix(`set format = "rgba8", which every GPU reads; the formats are %s`, strings.Join(names(formats), ", "))
		}
	}
	if formats[o.Format].encode == nil {
		o.Quality = ""
	}
	return json.Marshal(o)
}

func (a *attributes) check() error {
	_, knownFormat := cooked.ParseTextureFormat(a.Format)
	for _, choice := range []struct {
		name, value string
		values      []string
		known       bool // the value is spelt right, even if it is not among values
	}{
		{"usage", a.Usage, names(usages), a.Usage == "hdr"},
		{"format", a.Format, append([]string{"auto"}, names(formats)...), knownFormat},
		{"quality", a.Quality, names(qualities), false},
		{"wrap", valueOr(a.Wrap, "repeat"), names(wraps), false},
		{"exif_rotation", a.ExifRotation, []string{"apply", "ignore", "warn"}, false},
	} {
		if slices.Contains(choice.values, choice.value) {
			continue
		}
		fix := "use one of " + strings.Join(choice.values, ", ")
		if choice.known {
			return diag.Errorf("", "%s %q is not supported", choice.name, choice.value).WithFix("%s", fix)
		}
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
