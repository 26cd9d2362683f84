// Package packer joins the pak format to the engine. It decides bytes of paks, so it is
// part of the cookers' identity.
package packer

import (
	"encoding/json"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/compress"
	"github.com/abuild/abuild/internal/cook/strip"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/gpusize"
	"github.com/abuild/abuild/internal/packing"
	"github.com/abuild/abuild/pak"
)

// New returns what the engine lays out paks with.
func New() packing.Packer { return packer{} }

type packer struct{}

// Options is what Prepare hands to Lay.
type Options struct {
	pak.Options
	Compression pak.Compression
	// Strip stands for Options.StripNames, under the name by which a rebuild is explained.
	Strip bool `json:"strip_names"`
}

func (packer) Prepare(options, platform []byte) (prepared []byte, cooker string, cookerOptions []byte, err error) {
	var target struct {
		Name      string `json:"name"`
		Endian    string `json:"endian"`
		Alignment int    `json:"alignment"`
		PageSize  int    `json:"page_size"`
	}
	if err := json.Unmarshal(platform, &target); err != nil {
		return nil, "", nil, err
	}
	asked := struct {
		Compression string `json:"compression"`
		Alignment   int    `json:"alignment"`
		StripNames  bool   `json:"strip_names"`
	}{"none", target.Alignment, false}
	if err := cook.DecodeOptions(options, &asked); err != nil {
		return nil, "", nil, err
	}
	o := Options{Options: pak.Options{Platform: target.Name, BigEndian: target.Endian == "big", Alignment: asked.Alignment, PageSize: target.PageSize}}
	o.Strip = asked.StripNames
	if o.Compression, err = pak.ParseCompression(asked.Compression); err != nil {
		return nil, "", nil, err
	}
	// An empty pak shows what is wrong with the options before anything is cooked.
	if _, err := pak.Lay(o.Options, nil, nil); err != nil {
		return nil, "", nil, err
	}
	if o.Compression != pak.None {
		cooker, cookerOptions = compress.Cooker.Name, []byte(`{"compression":"`+o.Compression.String()+`"}`)
	}
	prepared, err = json.Marshal(o)
	return prepared, cooker, cookerOptions, err
}

func (packer) Lay(prepared []byte, assets []packing.Entry, bases []packing.Base) (*packing.Layout, error) {
	var o Options
	if err := json.Unmarshal(prepared, &o); err != nil {
		return nil, err
	}
	o.StripNames = o.Strip
	var inBases []pak.Entry
	for _, base := range bases {
		base := base.(*basePak)
		if base.options.BigEndian != o.BigEndian {
			return nil, diag.Errorf("", "the base %s was built for %s, whose byte order is not that of %s", base.name, base.options.Platform, o.Platform).
				WithFix("choose each platform's own base with select")
		}
		o.Bases, inBases = append(o.Bases, baseLabel(base.name, o.Strip)), append(inBases, base.entries...)
	}
	entries := make([]pak.Entry, len(assets))
	for i := range assets {
		var err error
		if entries[i], err = Entry(&assets[i], o.Compression); err != nil {
			return nil, err
		}
	}
	layout, err := pak.Lay(o.Options, entries, inBases)
	return (*packing.Layout)(layout), err
}

// Entry gives the engine's entry as a pak has it.
func Entry(a *packing.Entry, compression pak.Compression) (e pak.Entry, err error) {
	e = pak.Entry{Name: a.Name, Type: a.Type, Size: a.Size, StoredSize: a.Stored.Size, Checksum: a.Stored.Digest}
	if a.Compressed {
		e.Compression = compression
	}
	whole := a.Name
	if a.Part != "" {
		whole = whole[:len(whole)-len(a.Part)-1]
	}
	if e.GUID = pak.GUIDOf(whole); a.GUID != "" {
		if e.GUID, err = pak.ParseGUID(a.GUID); err != nil {
			return e, err
		}
	}
	if a.Part != "" {
		e.GUID = e.GUID.Part(a.Part)
	}
	for _, r := range a.References {
		mode, err := pak.ParseMode(r.Mode)
		if err != nil {
			return e, err
		}
		e.References = append(e.References, pak.Reference{Name: r.Name, Mode: mode})
	}
	return e, nil
}

func (packer) GUID(name string) string { return pak.GUIDOf(name).String() }

func (packer) Stripper(kind string) string {
	if strip.Applies(kind) {
		return strip.Cooker.Name
	}
	return ""
}

func (packer) GPUSize(e *packing.Entry, head []byte) int64 { return gpusize.Of(e.Type, head, e.Size) }

func (packer) IsBuiltIn(kind string) bool { return kind == "raw" || cooked.IsBuiltIn(kind) }
