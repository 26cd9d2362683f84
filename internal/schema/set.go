package schema

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/textfile"
)

// Set is a group of files that share one namespace, as their C headers do.
type Set struct {
	read     func(name string) ([]byte, error)
	locate   func(from, written string) (string, error)
	reserved map[string]uint32
	files    map[string]*File
	types    map[string]*Type
	snakes   map[string]*Type // assets, by their type in a pak
	magics   map[uint32]*Type
	weights  map[*Type]int64
	loading  []string

	size, slots, steps int // spent so far, of what the limits allow
}

// NewSet returns a set that gets its files from read. Names are paths with
// slashes, from the workspace's root.
func NewSet(read func(name string) ([]byte, error)) *Set {
	return &Set{
		read: read, locate: ImportPath, files: map[string]*File{}, types: map[string]*Type{},
		snakes: map[string]*Type{}, magics: map[uint32]*Type{}, weights: map[*Type]int64{},
	}
}

// Reserve makes s a studio's set. Its files may name these types of asset in a
// ref, and no asset of theirs may take one's name or magic.
func (s *Set) Reserve(magics map[string]uint32) *Set {
	s.reserved = magics
	return s
}

// Locating makes s find imports with locate, in place of ImportPath.
func (s *Set) Locating(locate func(from, written string) (string, error)) *Set {
	s.locate = locate
	return s
}

// Parse reads text that abuild wrote, which has no imports.
func Parse(name, text string) (*File, error) {
	s := NewSet(func(string) ([]byte, error) { return nil, fs.ErrNotExist })
	if len(text) > 4*MaxSetSize { // a string's escapes may have grown
		return nil, diag.Errorf(name, "this schema is over %d MiB", 4*MaxSetSize>>20)
	}
	return s.load(name, text)
}

// Import is a file that another names.
type Import struct {
	Path string // as it was written
	Pos  Pos
}

// Outline returns what one file imports, and whether it declares an asset. It
// finds faults of syntax only.
func Outline(name string, source []byte) (imports []Import, hasAssets bool, err error) {
	text, err := decode(name, source)
	if err != nil {
		return nil, false, err
	}
	p := parser{file: &File{Name: name}}
	if p.tokens, err = scan(name, text); err != nil {
		return nil, false, err
	}
	defer catch(&err)
	for _, t := range p.parse() {
		imports = append(imports, Import{t.text, t.pos})
	}
	return imports, len(p.file.Assets()) > 0, nil
}

func decode(name string, source []byte) (string, error) {
	if len(source) > MaxFileSize {
		return "", diag.Errorf(name, "a schema file is at most %d MiB", MaxFileSize>>20).WithFix("split it, and import the parts")
	}
	return string(textfile.Decode(source)), nil
}

// Load reads, checks and lays out a file and its imports. A fault in one of
// them is a *diag.Message with its line and column.
func (s *Set) Load(name string) (*File, error) {
	if f := s.files[name]; f != nil {
		return f, nil
	}
	if len(s.files)+len(s.loading) == MaxFiles {
		return nil, fmt.Errorf("a schema is at most %d files", MaxFiles)
	}
	source, err := s.read(name)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", name, err)
	}
	text, err := decode(name, source)
	if err != nil {
		return nil, err
	}
	if s.size += len(text); s.size > MaxSetSize {
		return nil, fmt.Errorf("a schema and its imports are at most %d MiB", MaxSetSize>>20)
	}
	return s.load(name, text)
}

func (s *Set) load(name, text string) (file *File, err error) {
	p := parser{file: &File{Name: name, Source: text}}
	if p.tokens, err = scan(name, text); err != nil {
		return nil, err
	}
	s.loading = append(s.loading, name)
	defer func() { s.loading = s.loading[:len(s.loading)-1] }()
	defer catch(&err)
	imports := p.parse()
	p.tokens = nil
	for _, name := range imports {
		if imported := s.loadImport(&p, name); !slices.Contains(p.file.Imports, imported) {
			p.file.Imports = append(p.file.Imports, imported)
		}
	}
	for _, t := range p.file.Types {
		s.declare(&p, t)
	}
	s.resolve(p.file)
	s.files[name] = p.file
	return p.file, nil
}

// ImportPath returns the file that an import in from names: one from that file's
// folder, or from the workspace's root if it starts with //.
func ImportPath(from, written string) (string, error) {
	place, ok := ImportPlace(written)
	name, fromRoot := strings.CutPrefix(place, "//")
	if !fromRoot {
		name = path.Join(path.Dir(from), name)
	}
	if !ok || !fs.ValidPath(name) || name == "." {
		return "", diag.Errorf("", "%q is no file in the workspace", written).WithFix("give a path from this file's folder, or from the root with //")
	}
	return name, nil
}

// ImportPlace is ImportPath for a file that may lie anywhere: it returns a clean path from
// that file's folder, or one that starts with //.
func ImportPlace(written string) (place string, ok bool) {
	name, root := strings.ReplaceAll(written, `\`, "/"), ""
	if rest, ok := strings.CutPrefix(name, "//"); ok {
		name, root = strings.TrimPrefix(strings.Replace(rest, ":", "/", 1), "/"), "//"
	}
	return root + path.Clean(name), written != "" && !path.IsAbs(name) && !strings.Contains(name, ":")
}

func (s *Set) loadImport(p *parser, written token) *File {
	name, err := s.locate(p.file.Name, written.text)
	if i := slices.Index(s.loading, name); i >= 0 {
		panic(failure{p.errorf(written.pos, "imports form a cycle: %s -> %s", strings.Join(s.loading[i:], " -> "), name).
			WithFix("move the shared types to a file of their own")})
	}
	if err == nil {
		var f *File
		if f, err = s.Load(name); err == nil {
			return f
		}
	}
	m := diag.From(err)
	if m.File == "" {
		m.File, m.Line, m.Column = p.file.Name, written.pos.Line, written.pos.Column
	}
	if errors.Is(err, fs.ErrNotExist) {
		m.Fix = "give a path from this file's folder, or from the root with //"
	}
	panic(failure{m})
}

func (s *Set) declare(p *parser, t *Type) {
	if other := s.types[t.Name]; other != nil {
		panic(failure{p.errorf(t.Pos, "%s is already declared at %s:%d", t.Name, other.File.Name, other.Pos.Line)})
	}
	if s.types[t.Name] = t; len(s.types) > maxTypes {
		panic(failure{p.errorf(t.Pos, "a schema and its imports hold at most %d types", maxTypes)})
	}
	if !t.IsAsset() {
		return
	}
	const ownMagic = "give it another, of four letters or digits, as in `asset %s \"MINE\"`"
	snake := Snake(t.Name)
	for _, name := range slices.Sorted(maps.Keys(s.reserved)) {
		if Snake(name) == snake {
			panic(failure{p.errorf(t.Pos, "%s is a built-in type of asset", name).WithFix("give yours another name, such as Game%s", name)})
		} else if s.reserved[name] == t.Magic {
			panic(failure{p.errorf(t.Pos, "%s has the same magic as the built-in %s", t.Name, name).WithFix(ownMagic, t.Name)})
		}
	}
	if other := s.snakes[snake]; other != nil {
		panic(failure{p.errorf(t.Pos, "%s and %s would both be of type %s in a pak", t.Name, other.Name, snake).WithFix("rename one")})
	}
	if other := s.magics[t.Magic]; other != nil {
		panic(failure{p.errorf(t.Pos, "%s has the same magic as %s", t.Name, other.Name).WithFix(ownMagic, t.Name)})
	}
	s.snakes[snake], s.magics[t.Magic] = t, t
}
