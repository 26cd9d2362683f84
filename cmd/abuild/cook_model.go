package main

import (
	"github.com/spf13/cobra"

	"github.com/abuild/abuild/cmd/abuild/internal/lone"
)

func (a *app) cookModelVerb() *cobra.Command {
	verb := &cobra.Command{
		Use:     "model IN -o OUT.glb",
		Short:   "Cook a glTF, OBJ, FBX or .blend file into a GLB of what a game would get, or into a pak",
		Example: "  abuild cook model hero.fbx -o hero.glb --quantize\n  abuild cook model rock.obj -o rock.pak --lods 3 --collider convex",
	}
	flags := verb.Flags()
	flags.Float64("scale", 1, "multiply every length by `FACTOR`")
	flags.Bool("quantize", false, "store vertices in fewer bits")
	flags.String("lods", "", "the `LEVELS` of detail: a number of extra ones that each halve the triangles, or their shares, as in 0.5,0.25")
	flags.String("collider", "none", "the collider's `SHAPE`: none, box, sphere, capsule, convex or mesh")
	flags.Float64("tolerance", 0, "how many `METRES` dropping a clip's keys may move anything (default: 1/4000 of its size)")
	return a.withCook(verb, ".glb or .pak", (*lone.Job).Model)
}
