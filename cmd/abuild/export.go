package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/cmd/abuild/internal/console"
	"github.com/abuild/abuild/internal/atomicfile"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/export"
	"github.com/abuild/abuild/internal/export/shader"
	"github.com/abuild/abuild/internal/pakfile"
)

func (a *app) exportVerb() *cobra.Command {
	var (
		output string
		mip    int
		lod    int
		page   int
		bases  []string

		patches    []string
		schemaPath string
	)
	verb := &cobra.Command{
		Use:   "export PAK NAME -o FILE",
		Short: "Turn a cooked asset back into a file that other programs open",
		Long: "Turn a cooked asset back into a file that other programs open.\n" +
			"FILE ends in " + export.Extensions(func(export.Format) bool { return true }) + ".\n" + entryNameHelp,
		Example: "  abuild export forest.pak levels/sky.png -o sky.png --patch patch1.pak",
		Args:    withUsage(cobra.ExactArgs(2)),
		RunE: func(cmd *cobra.Command, args []string) error {
			format, err := chooseExportFormat(cmd, output, mip, lod)
			if err != nil {
				return err
			}
			if err := pakfile.CheckNotAnInput(output, slices.Concat(args[:1], patches, bases, []string{schemaPath})...); err != nil {
				return err
			}
			paks := export.Open(args[0], patches, bases)
			defer paks.Close()
			to := export.Request{Format: format, Level: max(mip, lod), Schema: schemaPath}
			if cmd.Flags().Changed("page") {
				to.Page = &page
			}
			if slices.Contains(format.Types, "shader") {
				to.Level = shader.StageIn(filepath.Base(output))
			}
			file, err := paks.Export(cmd.Context(), args[1], to)
			if err != nil {
				return pakfile.About(args[0], err)
			}
			if err := os.MkdirAll(filepath.Dir(output), 0o777); err != nil {
				return diag.CannotWrite(output, err)
			}
			if err := atomicfile.WriteBytes(output, file); err != nil {
				return diag.CannotWrite(output, err)
			}
			console.Warnings(paks.Warnings)
			return a.finish(fields{"path": output, "size": len(file), "warnings": list(paks.Warnings)}, fmt.Sprintf("%s  %d bytes\n", output, len(file)))
		},
	}
	verb.Flags().StringVarP(&output, "output", "o", "", "the `FILE` to write, whose extension chooses the format")
	verb.Flags().IntVar(&mip, "mip", 0, "the texture's mip `N`: that one for .png and .hdr, and the first for .ktx2")
	verb.Flags().IntVar(&lod, "lod", 0, "the meshes' level of detail `N`, for .glb; a mesh with fewer gives its last")
	verb.Flags().IntVar(&page, "page", 0, "the atlas's page `N`, for an image")
	verb.Flags().StringArrayVar(&bases, "base", nil, "also look in this `PAK` for what the asset refers to; may be repeated")
	verb.Flags().StringVar(&schemaPath, "schema", "", "migrate data to the version in this .schema `FILE`, for .json")
	return withPatchFlag(verb, &patches, "PAK")
}

func chooseExportFormat(cmd *cobra.Command, output string, mip, lod int) (export.Format, error) {
	format, known := export.FormatOf(output)
	switch {
	case output == "":
		return export.Format{}, usageError(cmd, "no file to write")
	case !known:
		return export.Format{}, diag.WrongCall(diag.Errorf(output, "export does not write this kind of file").
			WithFix("end its name with %s", export.Extensions(func(export.Format) bool { return true })))
	case mip < 0:
		return export.Format{}, diag.WrongCall(diag.Errorf("", "there is no mip %d", mip).WithFix("the largest is 0, and each next is half the size"))
	case lod < 0:
		return export.Format{}, diag.WrongCall(diag.Errorf("", "there is no level of detail %d", lod).WithFix("the finest is 0"))
	case cmd.Flags().Changed("schema") && format.Extension != ".json":
		return export.Format{}, diag.WrongCall(diag.Errorf("", "--schema goes only with .json"))
	case cmd.Flags().Changed("lod") && format.Extension != ".glb":
		return export.Format{}, diag.WrongCall(diag.Errorf("", "--lod goes only with .glb"))
	}
	for _, flag := range []string{"mip", "page"} {
		if cmd.Flags().Changed(flag) && !format.HasMips {
			return export.Format{}, diag.WrongCall(diag.Errorf("", "--%s goes only with %s", flag, export.Extensions(func(f export.Format) bool { return f.HasMips })))
		}
	}
	return format, nil
}
