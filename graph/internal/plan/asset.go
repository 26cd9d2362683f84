package plan

import "github.com/abuild/abuild/internal/wire"

// The modes of a reference.
const (
	Eager byte = iota
	Lazy
	External
)

// ModeNames are as rules and users spell them.
var ModeNames = []string{"eager", "lazy", "external"}

// Link is a reference: to an asset of the same analysis, or to what a subject gives.
type Link struct {
	Asset int // the index of a local asset plus one, or zero
	Subject
	Part  string
	Mode  byte
	Where string // the place in the referring file
	// Matched says that a pattern named the target, which gives only its own assets,
	// and may have none.
	Matched bool
	Kind    string // the type that the asset must have, or empty for any
	// Nested says that the asset stands inside its owner, so that it cannot lead back.
	Nested bool
}

// Put appends the link.
func (l *Link) Put(w *wire.Writer) {
	w.Byte(l.Mode)
	if w.Int(l.Asset); l.Asset == 0 {
		l.Subject.Put(w)
		w.Text(l.Part)
		w.Text(l.Where)
		w.Bool(l.Matched)
		w.Text(l.Kind)
		w.Bool(l.Nested)
	}
}

// Get reads what Put wrote.
func (l *Link) Get(r *wire.Reader) {
	if l.Mode, l.Asset = r.Byte(), r.Int(); l.Asset == 0 {
		l.Subject.Get(r)
		l.Part, l.Where, l.Matched = r.Text(), r.Text(), r.Bool()
		l.Kind, l.Nested = r.Text(), r.Bool()
	}
}

// Asset is something that a pak can hold.
type Asset struct {
	Whole      string // the name of what it is a part of, or its own
	Part       string // what follows the #, with any hint
	GUID       string // that a .meta file pins for the whole
	Source     string // the file that it is cooked from, if that is one
	Kind       string
	File       File
	References []Link
	IsPart     bool // it was declared with a part, as opposed to having only a hint
}

// OwnName is the asset's name in the workspace. A pak may give it another.
func (a *Asset) OwnName() string { return AssetName(a.Whole, a.Part) }

func (a *Asset) put(w *wire.Writer) {
	w.Text(a.Whole)
	w.Text(a.Part)
	w.Text(a.GUID)
	if w.Bool(a.Source == a.Whole); a.Source != a.Whole {
		w.Text(a.Source)
	}
	w.Text(a.Kind)
	a.File.Put(w)
	wire.Put(w, a.References, (*Link).Put)
	w.Bool(a.IsPart)
}

func (a *Asset) get(r *wire.Reader) {
	a.Whole, a.Part, a.GUID = r.Text(), r.Text(), r.Text()
	if a.Source = a.Whole; !r.Bool() {
		a.Source = r.Text()
	}
	a.Kind = r.Text()
	a.File.Get(r)
	a.References, a.IsPart = wire.Get(r, (*Link).Get), r.Bool()
}

// AssetName joins the name of a whole and any part.
func AssetName(whole, part string) string {
	if part == "" {
		return whole
	}
	return whole + "#" + part
}
