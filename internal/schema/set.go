package schema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/diag"
)

// Set is a group of files that share one namespace, as their C headers do.
type Set struct {
	read    func(name string) ([]byte, error)
	files   map[string]*File
	types   map[string]*Type
	magics  map[uint32]*Type
	loading []string
}

// NewSet returns a set that gets its files from read.
func NewSet(read func(name string) ([]byte, error)) *Set {
	return &Set{read: read, files: map[string]*File{}, types: map[string]*Type{}, magics: map[uint32]*Type{}}
}

// Load reads, checks and lays out a file and its imports. A fault in one of
// them is a *diag.Message with its line and column.
func (s *Set) Load(name string) (file *File, err error) {
	if f := s.files[name]; f != nil {
		return f, nil
	}
	source, err := s.read(name)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", name, err)
	}
	p := parser{file: &File{Name: name, Source: string(source)}}
	if p.tokens, err = scan(name, p.file.Source); err != nil {
		return nil, err
	}
	s.loading = append(s.loading, name)
	defer func() { s.loading = s.loading[:len(s.loading)-1] }()
	defer catch(&err)
	for _, imported := range p.parse() {
		p.file.Imports = append(p.file.Imports, s.loadImport(&p, imported))
	}
	s.checkUnique(&p)
	resolve(p.file)
	s.files[name] = p.file
	for _, t := range p.file.Types {
		s.types[t.Name] = t
		if t.IsAsset() {
			s.magics[t.Magic] = t
		}
	}
	return p.file, nil
}

func (s *Set) loadImport(p *parser, name token) *File {
	if i := slices.Index(s.loading, name.text); i >= 0 {
		panic(failure{p.errorf(name.pos, "imports form a cycle: %s -> %s", strings.Join(s.loading[i:], " -> "), name.text).
			WithFix("move the shared types to a file of their own")})
	}
	f, err := s.Load(name.text)
	if err == nil {
		return f
	}
	m := diag.From(err)
	if m.Line == 0 {
		m = p.errorf(name.pos, "%s", m.Text)
	}
	panic(failure{m})
}

func (s *Set) checkUnique(p *parser) {
	types, magics := map[string]*Type{}, map[uint32]*Type{}
	for _, t := range p.file.Types {
		for _, other := range []*Type{s.types[t.Name], types[t.Name]} {
			if other != nil {
				panic(failure{p.errorf(t.Pos, "%s is already declared at %s:%d", t.Name, other.File.Name, other.Pos.Line)})
			}
		}
		for _, other := range []*Type{s.magics[t.Magic], magics[t.Magic]} {
			if t.IsAsset() && other != nil {
				panic(failure{p.errorf(t.Pos, "%s has the same magic as %s", t.Name, other.Name)})
			}
		}
		types[t.Name], magics[t.Magic] = t, t
	}
}
