package plan

import (
	"strings"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/wire"
)

// GeneratedPrefix starts the path of every generated file, on every platform.
const GeneratedPrefix = "out/"

// File is a source file, or an output of an action.
type File struct {
	Path  string // as a command sees it
	Owner label.Label
	// Action makes the file as its Output-th output. It is zero for a source.
	Action memo.ID
	Output int
	IsDir  bool
	// Inner is, for a generated file, its path in the folder that is the output.
	// For a source, it is its path on disk. It is empty where there is no such thing.
	Inner string
}

// IsSource reports whether no action makes the file.
func (f *File) IsSource() bool { return f.Action == memo.ID{} }

// ShortPath is where the file is, or would be if it were a source.
func (f *File) ShortPath() string {
	if f.IsSource() {
		return f.Path
	}
	return strings.TrimPrefix(f.Path, GeneratedPrefix)
}

// Put appends the file.
func (f *File) Put(w *wire.Writer) {
	w.Text(f.Path)
	w.Text(f.Inner)
	// The owner's package is where the path starts.
	w.Int(len(f.Owner.Package))
	if w.Bool(f.IsSource()); !f.IsSource() {
		w.Text(f.Owner.Name)
		w.Digest(f.Action)
		w.Int(f.Output)
		w.Bool(f.IsDir)
	}
}

// Get reads what Put wrote.
func (f *File) Get(r *wire.Reader) {
	*f = File{Path: r.Text(), Inner: r.Text()}
	pkg := r.Int()
	if r.Bool() {
		f.Owner = label.In(f.Path[:pkg], f.Path)
		return
	}
	f.Owner = label.Label{Package: f.Path[len(GeneratedPrefix):][:pkg], Name: r.Text()}
	f.Action, f.Output, f.IsDir = r.Digest(), r.Int(), r.Bool()
}

// Subject is what an analysis is of: a target or its output, by label, or else a
// file, which is cooked by the target that has it as src or by its importer.
type Subject struct {
	Label label.Label
	File  File
	Hint  string
}

// OwnLabel is the label of the target or file itself.
func (s *Subject) OwnLabel() label.Label {
	if s.IsTarget() {
		return s.Label
	}
	return label.In(s.File.Owner.Package, s.File.ShortPath())
}

// Claimant returns the target that cooks a file in place of its importer, if one does.
func (s *Subject) Claimant(rec Record) (Subject, bool) {
	if !s.IsTarget() && len(rec.Inputs) == 1 && rec.Inputs[0].IsTarget() {
		return rec.Inputs[0], true
	}
	return *s, false
}

// IsTarget reports whether the subject is given by its label.
func (s *Subject) IsTarget() bool { return s.File.Path == "" }

func (s Subject) String() string {
	if s.IsTarget() {
		return s.Label.String()
	}
	return s.File.ShortPath()
}

// Put appends the subject.
func (s *Subject) Put(w *wire.Writer) {
	if w.Bool(s.IsTarget()); s.IsTarget() {
		putLabel(w, s.Label)
	} else {
		s.File.Put(w)
	}
	w.Text(s.Hint)
}

// Get reads what Put wrote.
func (s *Subject) Get(r *wire.Reader) {
	if r.Bool() {
		s.Label = getLabel(r)
	} else {
		s.File.Get(r)
	}
	s.Hint = r.Text()
}

// Variant is what a target is analysed for. The zero one is for platforms themselves.
type Variant struct {
	Platform label.Label
	Config   string
}

// Put appends the variant.
func (v Variant) Put(w *wire.Writer) {
	putLabel(w, v.Platform)
	w.Text(v.Config)
}

// Folder is the name of the variant's folder of outputs.
func (v Variant) Folder() string {
	if v.Config == "" {
		return v.Platform.Name
	}
	return v.Platform.Name + "-" + v.Config
}

func putLabel(w *wire.Writer, l label.Label) {
	w.Text(l.Package)
	w.Text(l.Name)
}

func getLabel(r *wire.Reader) label.Label {
	return label.Label{Package: r.Text(), Name: r.Text()}
}

// GetVariant reads what Put wrote.
func GetVariant(r *wire.Reader) Variant { return Variant{getLabel(r), r.Text()} }
