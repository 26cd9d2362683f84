package main

import (
	"encoding/json"
	"io"

	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/compress"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/pak"
)

// packer joins the pak format to the engine.
type packer struct{}

// packOptions is what Prepare hands to Lay.
type packOptions struct {
	pak.Options
	Compression pak.Compression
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
	}{"none", target.Alignment}
	if err := cook.DecodeOptions(options, &asked); err != nil {
		return nil, "", nil, err
	}
	o := packOptions{Options: pak.Options{Platform: target.Name, BigEndian: target.Endian == "big", Alignment: asked.Alignment, PageSize: target.PageSize}}
	if o.Compression, err = pak.ParseCompression(asked.Compression); err != nil {
		return nil, "", nil, err
	}
	if err := o.Check(); err != nil {
		return nil, "", nil, err
	}
	if o.Compression != pak.None {
		cooker, cookerOptions = compress.Cooker.Name, []byte(`{"compression":"`+o.Compression.String()+`"}`)
	}
	prepared, err = json.Marshal(o)
	return prepared, cooker, cookerOptions, err
}

type basePak struct {
	name    string
	options pak.Options
	entries []pak.Entry
	names   map[pak.ID]string
}

func (packer) ReadBase(name string, file *io.SectionReader) (graph.Base, error) {
	r, err := pak.NewReader(file, file.Size())
	if err != nil {
		return nil, err
	}
	base := &basePak{name: name, names: map[pak.ID]string{}}
	if base.options, err = r.Options(); err != nil {
		return nil, err
	}
	base.entries, err = r.Entries()
	for _, e := range base.entries {
		base.names[e.ID] = e.Name
	}
	return base, err
}

func (b *basePak) Bases() []string { return b.options.Bases }

func (b *basePak) Platform() string { return b.options.Platform }

// Has leaves another name with the same ID for Lay to refuse.
func (b *basePak) Has(name string) bool {
	found, ok := b.names[pak.IDOf(name)]
	return ok && (found == name || found == "")
}

func (packer) Lay(prepared []byte, assets []graph.Entry, bases []graph.Base) (*graph.Layout, error) {
	var o packOptions
	if err := json.Unmarshal(prepared, &o); err != nil {
		return nil, err
	}
	var inBases []pak.Entry
	for _, base := range bases {
		base := base.(*basePak)
		if base.options.BigEndian != o.BigEndian {
			return nil, diag.Errorf("", "the base %s was built for %s, whose byte order is not that of %s", base.name, base.options.Platform, o.Platform).
				WithFix("choose each platform's own base with select")
		}
		o.Bases, inBases = append(o.Bases, base.name), append(inBases, base.entries...)
	}
	entries := make([]pak.Entry, len(assets))
	for i := range assets {
		var err error
		if entries[i], err = pakEntry(&assets[i], o.Compression); err != nil {
			return nil, err
		}
	}
	layout, err := pak.Lay(o.Options, entries, inBases)
	return (*graph.Layout)(layout), err
}

func pakEntry(a *graph.Entry, compression pak.Compression) (e pak.Entry, err error) {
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
