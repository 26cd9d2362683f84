package main

import (
	"github.com/spf13/cobra"

	"github.com/abuild/abuild/cmd/abuild/internal/lone"
)

func (a *app) cookTextureVerb() *cobra.Command {
	verb := &cobra.Command{
		Use:     "texture IN -o OUT.ktx2",
		Short:   "Cook an image into a KTX2 file, or into a PNG of what a GPU would show",
		Example: "  abuild cook texture bark.png -o bark.ktx2 --format astc6x6",
	}
	flags := verb.Flags()
	flags.String("usage", "", "its `USAGE`: color, normal, data, ui or hdr (default: color, or as the source and the format suggest)")
	flags.String("format", "auto", "the `FORMAT`: auto, rgba8, r8, rg8, rgba16f, bc1, bc3, bc4, bc5, bc6h, bc7, etc2, etc2a, eac_r, eac_rg, astc4x4, astc6x6 or astc8x8")
	flags.String("quality", "default", "the `QUALITY`: fast, default or best")
	flags.Bool("mips", false, "make mips (default: true, except for ui)")
	flags.Int("max-size", 0, "keep at most `N` texels on a side")
	flags.Float64("alpha-cutoff", 0, "keep the share of texels that pass a test against `ALPHA` in every mip")
	flags.Bool("alpha-is-opacity", false, "weight color by alpha, and bleed it (default: true for color, ui and hdr)")
	flags.Bool("premultiply", false, "multiply color by alpha")
	flags.Bool("flip-green", false, "invert green")
	flags.String("wrap", "", "the `MODE` at the edges: repeat, clamp or mirror (default: repeat, or clamp for ui)")
	flags.String("exif-rotation", "apply", "the `ACTION` for a rotation in EXIF: apply, ignore or warn")
	return a.withCook(verb, ".ktx2, .png or .hdr", (*lone.Job).Texture)
}
