package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/internal/atomicfile"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/export/audio"
	"github.com/abuild/abuild/internal/export/model"
	"github.com/abuild/abuild/internal/export/shader"
	"github.com/abuild/abuild/internal/export/texture"
)

// exportFormat is a kind of file that export writes.
type exportFormat struct {
	extension string
	types     []string // none: any
	hasMips   bool
	// encode takes the mip of a texture, a mesh's level of detail or a shader's stage. JSON has none.
	encode func(a *model.Asset, level int) ([]byte, error)
}

var exportFormats = []exportFormat{
	{".png", []string{"texture", "atlas"}, true, func(a *model.Asset, mip int) ([]byte, error) { return texture.PNG(a.Data, mip) }},
	{".ktx2", []string{"texture", "atlas"}, true, func(a *model.Asset, mip int) ([]byte, error) { return texture.KTX2(a.Data, mip) }},
	{".hdr", []string{"texture", "atlas"}, true, func(a *model.Asset, mip int) ([]byte, error) { return texture.Radiance(a.Data, mip) }},
	{".glb", model.Types, false, model.GLB},
	{".wav", []string{"audio"}, false, func(a *model.Asset, _ int) ([]byte, error) { return audio.WAV(a.Data) }},
	{".ogg", []string{"audio"}, false, func(a *model.Asset, _ int) ([]byte, error) { return audio.Ogg(a.Data) }},
	{".mp3", []string{"audio"}, false, func(a *model.Asset, _ int) ([]byte, error) { return audio.MP3(a.Data) }},
	{".spv", []string{"shader"}, false, func(a *model.Asset, stage int) ([]byte, error) { return shader.SPIRV(a.Data, stage) }},
	{".glsl", []string{"shader"}, false, func(a *model.Asset, stage int) ([]byte, error) {
		return shader.Text(a.Data, stage, cooked.ShaderLanguageGlslEs)
	}},
	{".metal", []string{"shader"}, false, func(a *model.Asset, stage int) ([]byte, error) {
		return shader.Text(a.Data, stage, cooked.ShaderLanguageMetal)
	}},
	{".json", nil, false, nil},
}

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
			"FILE ends in " + exportExtensions(func(exportFormat) bool { return true }) + ".\n" + entryNameHelp,
		Example:     "  abuild export forest.pak levels/sky.png -o sky.png --patch patch1.pak",
		Annotations: failsInJSON,
		Args:        withUsage(cobra.ExactArgs(2)),
		RunE: func(cmd *cobra.Command, args []string) error {
			format, err := chooseExportFormat(cmd, output, mip, lod)
			if err != nil {
				return err
			}
			if err := checkNotAnInput(output, slices.Concat(args[:1], patches, bases, []string{schemaPath})...); err != nil {
				return err
			}
			paks := &pakFamily{paths: append([]string{args[0]}, bases...), patches: patches}
			defer paks.close()
			var chosenPage *int
			if cmd.Flags().Changed("page") {
				chosenPage = &page
			}
			level := max(mip, lod)
			if slices.Contains(format.types, "shader") {
				level = shader.StageIn(filepath.Base(output))
			}
			file, err := exportEntry(cmd.Context(), paks, args[1], format, level, chosenPage, schemaPath)
			if err != nil {
				return aboutPak(args[0], err)
			}
			if err := os.MkdirAll(filepath.Dir(output), 0o777); err != nil {
				return cannotWrite(output, err)
			}
			if err := atomicfile.WriteBytes(output, file); err != nil {
				return cannotWrite(output, err)
			}
			for _, w := range paks.warnings {
				shown := *w
				shown.Text = "warning: " + w.Text
				fmt.Fprintln(os.Stderr, &shown)
			}
			if a.json {
				return printJSON(map[string]any{"ok": true, "path": output, "size": len(file), "warnings": append([]*diag.Message{}, paks.warnings...)})
			}
			_, err = fmt.Printf("%s  %d bytes\n", output, len(file))
			return err
		},
	}
	verb.Flags().StringVarP(&output, "output", "o", "", "the file to write, whose extension chooses the format")
	verb.Flags().IntVar(&mip, "mip", 0, "the texture's mip: that one for .png and .hdr, and the first for .ktx2")
	verb.Flags().IntVar(&lod, "lod", 0, "the meshes' level of detail, for .glb; a mesh with fewer gives its last")
	verb.Flags().IntVar(&page, "page", 0, "the atlas's page, for an image")
	verb.Flags().StringArrayVar(&bases, "base", nil, "another pak in which to look for what the asset refers to")
	verb.Flags().StringVar(&schemaPath, "schema", "", "migrate data to the version in this .schema `FILE`, for .json")
	return withPatchFlag(verb, &patches, "PAK")
}

func chooseExportFormat(cmd *cobra.Command, output string, mip, lod int) (exportFormat, error) {
	i := slices.IndexFunc(exportFormats, func(f exportFormat) bool { return strings.EqualFold(f.extension, filepath.Ext(output)) })
	switch {
	case output == "":
		return exportFormat{}, usageError(cmd, "no file to write")
	case i < 0:
		return exportFormat{}, wrongCall{diag.Errorf(output, "export does not write this kind of file").
			WithFix("end its name with %s", exportExtensions(func(exportFormat) bool { return true }))}
	case mip < 0:
		return exportFormat{}, wrongCall{diag.Errorf("", "there is no mip %d", mip).WithFix("the largest is 0, and each next is half the size")}
	case lod < 0:
		return exportFormat{}, wrongCall{diag.Errorf("", "there is no level of detail %d", lod).WithFix("the finest is 0")}
	case cmd.Flags().Changed("schema") && exportFormats[i].extension != ".json":
		return exportFormat{}, wrongCall{diag.Errorf("", "--schema goes only with .json")}
	case cmd.Flags().Changed("lod") && exportFormats[i].extension != ".glb":
		return exportFormat{}, wrongCall{diag.Errorf("", "--lod goes only with .glb")}
	}
	for _, flag := range []string{"mip", "page"} {
		if cmd.Flags().Changed(flag) && !exportFormats[i].hasMips {
			return exportFormat{}, wrongCall{diag.Errorf("", "--%s goes only with %s", flag, exportExtensions(func(f exportFormat) bool { return f.hasMips }))}
		}
	}
	return exportFormats[i], nil
}

// exportExtensions lists some of the formats, as in ".png, .ktx2 or .json".
func exportExtensions(wanted func(exportFormat) bool) string {
	var list []string
	for _, f := range exportFormats {
		if wanted(f) {
			list = append(list, f.extension)
		}
	}
	if last := len(list) - 1; last > 0 {
		return strings.Join(list[:last], ", ") + " or " + list[last]
	}
	return strings.Join(list, "")
}

func exportEntry(ctx context.Context, paks *pakFamily, name string, format exportFormat, level int, page *int, schemaPath string) ([]byte, error) {
	r, err := paks.reader(0)
	if err != nil {
		return nil, err
	}
	e, err := findEntry(r, name)
	if err != nil {
		return nil, err
	}
	a, err := paks.load(ctx, 0, e)
	if err != nil {
		return nil, err
	}
	fits := func(f exportFormat) bool { return f.types == nil || slices.Contains(f.types, e.Type) }
	if !fits(format) {
		return nil, diag.Errorf("", "%s is of type %s, which cannot be exported as %s", printable(e.String()), printable(e.Type), format.extension).
			WithFix("export it as %s", exportExtensions(fits))
	}
	if e.Type == "atlas" && format.hasMips {
		if a, err = atlasPage(paks, a, page); err != nil {
			return nil, err
		}
	} else if page != nil {
		return nil, diag.Errorf("", "%s is of type %s, and only an atlas has pages", printable(e.String()), printable(e.Type))
	}
	var file []byte
	if format.encode == nil {
		file, err = exportJSON(a, e.References, schemaPath)
		if schemaPath != "" {
			paks.warnings = nil // the file stands in for a schema that is in another pak
		}
	} else {
		file, err = format.encode(a, level)
	}
	if err != nil {
		m := diag.From(err)
		if m.File == "" && !strings.HasPrefix(m.Text, a.Name+": ") {
			m.Text = printable(a.Name) + ": " + m.Text
		}
		return nil, m
	}
	return file, nil
}

// atlasPage returns the chosen page's texture, or else the first's.
func atlasPage(paks *pakFamily, a *model.Asset, chosen *int) (*model.Asset, error) {
	atlas, err := cooked.ReadAtlas(a.Data)
	if err != nil {
		return nil, err
	}
	page, name, count := 0, printable(a.Name), len(atlas.Pages)
	if chosen != nil {
		page = *chosen
	} else if count > 1 {
		paks.warnings = append(paks.warnings, diag.Errorf("", "%s has %d pages, and this is page 0", name, count).WithFix("choose one with --page"))
	}
	if page < 0 || page >= count {
		return nil, diag.Errorf("", "%s has no page %d", name, page).WithFix("its pages are 0 to %d", count-1)
	}
	texture, err := a.Reference(int(atlas.Pages[page].Texture))
	if texture == nil && err == nil {
		err = diag.Errorf("", "page %d of %s is in another pak", page, name).WithFix("name that pak with --base")
	}
	return texture, err
}
