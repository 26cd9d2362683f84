package page

import (
	"encoding/base64"
	"math"

	"github.com/abuild/abuild/internal/report"
)

// pageData is Report in js/types.js. Its assets are rows of numbers, in which text is
// an index into Strings: that is a fraction of the size of their JSON objects.
type pageData struct {
	Version    string             `json:"version"`
	Workspace  string             `json:"workspace"`
	Config     string             `json:"config"`
	Paks       []pakData          `json:"paks"`
	Duplicates []report.Duplicate `json:"duplicates"`
	Shared     []report.Shared    `json:"shared"`
	Unused     []report.Source    `json:"unused"`
	Cooks      []report.Cook      `json:"cooks"`
	CookKinds  []report.CookKind  `json:"cook_kinds"`
	Thumbnails []string           `json:"thumbnails"`
	Strings    []string           `json:"strings"`

	indexes map[string]int
}

type pakData struct {
	Label    string          `json:"label"`
	Platform string          `json:"platform"`
	Path     string          `json:"path"`
	Size     int64           `json:"size"`
	GPUSize  int64           `json:"gpu_size"`
	Bases    []string        `json:"bases"`
	Budgets  []report.Budget `json:"budgets"`
	Rows     [][]float64     `json:"rows"`
	Change   *report.Change  `json:"change,omitempty"`
}

func compact(r *report.Report) *pageData {
	d := &pageData{
		Version: r.Version, Workspace: r.Workspace, Config: r.Config, Paks: []pakData{},
		Duplicates: list(r.Duplicates), Shared: list(r.Shared), Unused: list(r.Unused),
		Cooks: list(r.Cooks), CookKinds: list(r.CookKinds), Thumbnails: []string{},
		Strings: []string{""}, indexes: map[string]int{"": 0},
	}
	for _, t := range r.Thumbnails {
		d.Thumbnails = append(d.Thumbnails, "data:"+t.MediaType+";base64,"+base64.StdEncoding.EncodeToString(t.Data))
	}
	for _, p := range r.Paks {
		out := pakData{
			Label: p.Label, Platform: p.Platform, Path: p.Path, Size: p.Size, GPUSize: p.GPUSize,
			Bases: list(p.Bases), Budgets: list(p.Budgets), Rows: make([][]float64, len(p.Assets)),
		}
		for i := range p.Assets {
			out.Rows[i] = d.rowOf(&p.Assets[i])
		}
		if p.Change != nil {
			change := *p.Change
			change.Assets = list(change.Assets)
			out.Change = &change
		}
		d.Paks = append(d.Paks, out)
	}
	return d
}

// rowOf writes what readAsset in js/data.js reads, in the same order. A flag comes
// before each part that an asset may lack, and zeros at the end are left off.
func (d *pageData) rowOf(a *report.Asset) []float64 {
	row := []float64{
		d.text(a.Name), d.text(a.Type), d.text(a.Source), float64(a.Size), float64(a.StoredSize), float64(a.GPUSize),
		d.text(a.Compression), d.text(a.SameAs), d.text(a.Parent), d.text(a.Mode), d.text(a.Where),
		thousandths(a.CookSeconds), thousandths(a.Duration), float64(len(a.Uses)),
	}
	for _, name := range a.Uses {
		row = append(row, d.text(name))
	}
	row = append(row, flag(a.Texture != nil))
	if t := a.Texture; t != nil {
		row = append(row, d.text(t.Format), d.text(t.Usage), float64(t.Width), float64(t.Height),
			float64(t.SourceWidth), float64(t.SourceHeight), float64(t.Mips), float64(t.Layers), float64(t.Faces),
			flag(t.SRGB), flag(t.Alpha), thousandths(t.PSNR), float64(t.Thumbnail), flag(t.Lossless))
	}
	row = append(row, flag(a.Mesh != nil))
	if m := a.Mesh; m != nil {
		row = append(row, float64(m.Triangles), float64(m.Vertices), float64(m.Submeshes), float64(m.LODs))
	}
	row = append(row, flag(a.Audio != nil))
	if s := a.Audio; s != nil {
		row = append(row, d.text(s.Format), float64(s.SampleRate), float64(s.Channels))
	}
	for len(row) > 0 && row[len(row)-1] == 0 {
		row = row[:len(row)-1]
	}
	return row
}

func (d *pageData) text(s string) float64 {
	i, known := d.indexes[s]
	if !known {
		i = len(d.Strings)
		d.indexes[s] = i
		d.Strings = append(d.Strings, s)
	}
	return float64(i)
}

// thousandths rounds, and gives 0, which the page leaves blank, for what JSON cannot hold.
func thousandths(x float64) float64 {
	x = math.Round(x*1000) / 1000
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return 0
	}
	return x
}

func flag(set bool) float64 {
	if set {
		return 1
	}
	return 0
}

// list keeps null out of the JSON.
func list[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
