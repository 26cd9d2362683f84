// Package export turns an asset of a pak back into a file that other programs open. The
// packages below it write the formats, and know nothing of paks.
package export

import (
	"context"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/export/model"
	"github.com/abuild/abuild/internal/pakfile"
	"github.com/abuild/abuild/pak"
)

// Request says what file to make of an asset.
type Request struct {
	Format Format
	// Level is a texture's mip, a mesh's level of detail or a shader's stage.
	Level  int
	Page   *int   // of an atlas; nil for the first
	Schema string // the path of one to migrate data to
}

// Export returns the file for the entry that a user named.
func (f *Paks) Export(ctx context.Context, name string, to Request) ([]byte, error) {
	a, e, err := f.Load(ctx, name)
	if err != nil {
		return nil, err
	}
	return f.Encode(a, e.References, to)
}

// Encode returns the file for an asset that was loaded.
func (f *Paks) Encode(a *model.Asset, references []pak.Reference, to Request) (file []byte, err error) {
	format := to.Format
	fits := func(f Format) bool { return f.Types == nil || slices.Contains(f.Types, a.Type) }
	if !fits(format) {
		return nil, diag.Errorf("", "%s is of type %s, which cannot be exported as %s", pakfile.Printable(a.Name), pakfile.Printable(a.Type), format.Extension).
			WithFix("export it as %s", Extensions(fits))
	}
	if a.Type == "atlas" && format.HasMips {
		if a, err = f.atlasPage(a, to.Page); err != nil {
			return nil, err
		}
	} else if to.Page != nil {
		return nil, diag.Errorf("", "%s is of type %s, and only an atlas has pages", pakfile.Printable(a.Name), pakfile.Printable(a.Type))
	}
	if format.encode == nil {
		file, err = exportJSON(a, references, to.Schema)
		if to.Schema != "" {
			f.Warnings = nil // the file stands in for a schema that is in another pak
		}
	} else {
		file, err = format.encode(a, to.Level)
	}
	if err != nil {
		m := diag.From(err)
		if m.File == "" && !strings.HasPrefix(m.Text, a.Name+": ") {
			m.Text = pakfile.Printable(a.Name) + ": " + m.Text
		}
		return nil, m
	}
	return file, nil
}

// atlasPage returns the chosen page's texture, or else the first's.
func (f *Paks) atlasPage(a *model.Asset, chosen *int) (*model.Asset, error) {
	atlas, err := cooked.ReadAtlas(a.Data)
	if err != nil {
		return nil, err
	}
	page, name, count := 0, pakfile.Printable(a.Name), len(atlas.Pages)
	if chosen != nil {
		page = *chosen
	} else if count > 1 {
		f.Warnings = append(f.Warnings, diag.Errorf("", "%s has %d pages, and this is page 0", name, count).WithFix("choose one with --page"))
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
