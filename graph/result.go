package graph

import (
	"fmt"
	"slices"
	"strings"

	sl "go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/starvalue"
	"github.com/abuild/abuild/internal/wire"
)

// generatedPrefix starts the path of every generated file, on every platform.
const generatedPrefix = "out/"

// file is a source file, or an output of an action.
type file struct {
	path  string // as a command sees it
	owner label.Label
	// action makes the file as its output-th output. It is zero for a source.
	action memo.ID
	output int
	isDir  bool
	// inner is, for a generated file, its path in the folder that is the output.
	// For a source, it is its path on disk. It is empty where there is no such thing.
	inner string
}

func (f *file) isSource() bool { return f.action == memo.ID{} }

// shortPath is where the file is, or would be if it were a source.
func (f *file) shortPath() string {
	if f.isSource() {
		return f.path
	}
	return strings.TrimPrefix(f.path, generatedPrefix)
}

func (f *file) put(w *wire.Writer) {
	w.Text(f.path)
	w.Text(f.inner)
	// The owner's package is where the path starts.
	w.Int(len(f.owner.Package))
	if w.Bool(f.isSource()); !f.isSource() {
		w.Text(f.owner.Name)
		w.Digest(f.action)
		w.Int(f.output)
		w.Bool(f.isDir)
	}
}

func (f *file) get(r *wire.Reader) {
	*f = file{path: r.Text(), inner: r.Text()}
	pkg := r.Int()
	if r.Bool() {
		f.owner = label.In(f.path[:pkg], f.path)
		return
	}
	f.owner = label.Label{Package: f.path[len(generatedPrefix):][:pkg], Name: r.Text()}
	f.action, f.output, f.isDir = r.Digest(), r.Int(), r.Bool()
}

// subject is what an analysis is of: a target or its output, by label, or else a
// file, which is cooked by the target that has it as src or by its importer.
type subject struct {
	label label.Label
	file  file
	hint  string
}

func (s *subject) isTarget() bool { return s.file.path == "" }

func (s subject) String() string {
	if s.isTarget() {
		return s.label.String()
	}
	return s.file.shortPath()
}

func (s *subject) put(w *wire.Writer) {
	if w.Bool(s.isTarget()); s.isTarget() {
		putLabel(w, s.label)
	} else {
		s.file.put(w)
	}
	w.Text(s.hint)
}

func (s *subject) get(r *wire.Reader) {
	if r.Bool() {
		s.label = getLabel(r)
	} else {
		s.file.get(r)
	}
	s.hint = r.Text()
}

// The modes of a reference.
const (
	eager byte = iota
	lazy
	external
)

var modeNames = []string{"eager", "lazy", "external"}

// link is a reference: to an asset of the same analysis, or to what a subject gives.
type link struct {
	asset int // the index of a local asset plus one, or zero
	subject
	part  string
	mode  byte
	where string // the place in the referring file
	// matched says that a pattern named the target, which gives only its own assets,
	// and may have none.
	matched bool
	kind    string // the type that the asset must have, or empty for any
	// nested says that the asset stands inside its owner, so that it cannot lead back.
	nested bool
}

func (l *link) put(w *wire.Writer) {
	w.Byte(l.mode)
	if w.Int(l.asset); l.asset == 0 {
		l.subject.put(w)
		w.Text(l.part)
		w.Text(l.where)
		w.Bool(l.matched)
		w.Text(l.kind)
		w.Bool(l.nested)
	}
}

func (l *link) get(r *wire.Reader) {
	if l.mode, l.asset = r.Byte(), r.Int(); l.asset == 0 {
		l.subject.get(r)
		l.part, l.where, l.matched = r.Text(), r.Text(), r.Bool()
		l.kind, l.nested = r.Text(), r.Bool()
	}
}

// asset is something that a pak can hold.
type asset struct {
	whole      string // the name of what it is a part of, or its own
	part       string // what follows the #, with any hint
	guid       string // that a .meta file pins for the whole
	source     string // the file that it is cooked from, if that is one
	kind       string
	file       file
	references []link
	isPart     bool // it was declared with a part, as opposed to having only a hint
}

func (a *asset) name() string {
	if a.part == "" {
		return a.whole
	}
	return a.whole + "#" + a.part
}

func (a *asset) put(w *wire.Writer) {
	w.Text(a.whole)
	w.Text(a.part)
	w.Text(a.guid)
	if w.Bool(a.source == a.whole); a.source != a.whole {
		w.Text(a.source)
	}
	w.Text(a.kind)
	a.file.put(w)
	wire.Put(w, a.references, (*link).put)
	w.Bool(a.isPart)
}

func (a *asset) get(r *wire.Reader) {
	a.whole, a.part, a.guid = r.Text(), r.Text(), r.Text()
	if a.source = a.whole; !r.Bool() {
		a.source = r.Text()
	}
	a.kind = r.Text()
	a.file.get(r)
	a.references, a.isPart = wire.Get(r, (*link).get), r.Bool()
}

// analysis is the value of an analysis node. It is plain data, and holds no place
// in an ASSETS file, so that moving a target about in one changes nothing.
type analysis struct {
	kind       string // of the rule
	files      []file // nil means those of the assets
	executable []file // at most one
	assets     []asset
	// gives is what naming the subject in a pak brings. If it is empty, that is what
	// the files give.
	gives     []link
	named     []file // the outputs in its attributes that are not among the files
	providers []byte
	renamed   bool // it sets asset_name

	byPart map[string][]int // made by withPart, so only one goroutine may call that
}

// withPart returns the indexes of the assets that a part's name can mean under a hint,
// in order.
func (a *analysis) withPart(part, hint string) []int {
	if a.byPart == nil {
		a.byPart = make(map[string][]int, len(a.assets))
		for i := range a.assets {
			a.byPart[a.assets[i].part] = append(a.byPart[a.assets[i].part], i)
		}
	}
	found := slices.Concat(a.byPart[part], a.byPart[part+"#"+hint])
	slices.Sort(found)
	return found
}

// noPart is the error for a part that an analysis of whole lacks.
func (a *analysis) noPart(whole subject, part string) error {
	parts := make([]string, len(a.assets))
	var kin []string
	kind, _, _ := strings.Cut(part, "/")
	for i := range a.assets {
		if parts[i] = a.assets[i].part; strings.HasPrefix(parts[i], kind+"/") {
			kin = append(kin, parts[i])
		}
	}
	m := diag.Errorf("", "%s has no part %s", whole, part)
	if shown := 12; len(kin) > shown {
		kin = append(kin[:shown], "and more")
	}
	if len(kin) > 0 {
		m.Text += "; it has " + strings.Join(kin, ", ")
	}
	return m.WithFix("`abuild pak ls` lists the parts of what is packed").Suggest(part, parts)
}

func (a *analysis) encode() []byte {
	w := make(wire.Writer, 0, 192)
	w.Text(a.kind)
	for _, files := range [][]file{a.files, a.executable, a.named} {
		wire.Put(&w, files, (*file).put)
	}
	wire.Put(&w, a.assets, (*asset).put)
	wire.Put(&w, a.gives, (*link).put)
	w.Bytes(a.providers)
	w.Bool(a.renamed)
	return w
}

func decodeAnalysis(value []byte) *analysis {
	r := wire.NewReader(value)
	return &analysis{
		kind: r.Text(), files: wire.Get(r, (*file).get), executable: wire.Get(r, (*file).get), named: wire.Get(r, (*file).get),
		assets: wire.Get(r, (*asset).get), gives: wire.Get(r, (*link).get), providers: r.Bytes(), renamed: r.Bool(),
	}
}

// defaultFiles are what building the subject puts in the workspace.
func (a *analysis) defaultFiles() []file {
	if a.files != nil {
		return a.files
	}
	var files []file
	for i := range a.assets {
		files = append(files, a.assets[i].file)
	}
	return files
}

// The values beside the language's own that a provider may hold.
const (
	fileTag byte = iota
	linkTag
	programTag
)

func putProvided(w *wire.Writer, v sl.Value) error {
	switch v := v.(type) {
	case *fileValue:
		w.Byte(fileTag)
		v.put(w)
	case *programValue:
		w.Byte(programTag)
		v.put(w)
	case *linkValue:
		if v.asset != 0 {
			return fmt.Errorf("a provider cannot hold an asset: give ctx.reference(ctx.label, part = ...) instead")
		}
		w.Byte(linkTag)
		v.put(w)
	default:
		return fmt.Errorf("a provider cannot hold a %s, which is not plain data", v.Type())
	}
	return nil
}

func getProvided(r *wire.Reader) sl.Value {
	switch r.Byte() {
	case fileTag:
		v := &fileValue{}
		v.get(r)
		return v
	case programTag:
		v := &programValue{}
		v.get(r)
		return v
	}
	v := &linkValue{}
	v.get(r)
	return v
}

var providerCodec = starvalue.Codec{PutOther: putProvided, GetOther: getProvided}

func (a *analysis) decodeProviders() sl.Tuple {
	if len(a.providers) == 0 {
		return nil
	}
	return providerCodec.Get(wire.NewReader(a.providers)).(sl.Tuple)
}

func findProvider(all sl.Tuple, p *starvalue.Provider) *starlarkstruct.Struct {
	for _, v := range all {
		if starvalue.ProviderOf(v).ID() == p.ID() {
			return v.(*starlarkstruct.Struct)
		}
	}
	return nil
}

// record is the detail of an analysis node.
type record struct {
	actions []recordedAction
	inputs  []subject // the targets and files that it was analysed from
}

type recordedAction struct {
	output string // the first, without the package
	id     memo.ID
}

func (rec *record) encode() []byte {
	w := make(wire.Writer, 0, 96)
	wire.Put(&w, rec.actions, func(a *recordedAction, w *wire.Writer) {
		w.Text(a.output)
		w.Digest(a.id)
	})
	wire.Put(&w, rec.inputs, (*subject).put)
	return w
}

func decodeRecord(detail []byte) record {
	r := wire.NewReader(detail)
	return record{
		wire.Get(r, func(a *recordedAction, r *wire.Reader) { *a = recordedAction{r.Text(), r.Digest()} }),
		wire.Get(r, (*subject).get),
	}
}
