// Package schema cooks a studio's schema files: into an asset that data is cooked
// against, and into declarations for the game's code.
package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/schema/gen"
	"github.com/abuild/abuild/internal/schema/lock"
)

// Cookers are those of the schema rule.
var Cookers = []*cook.Cooker{scanner, cooker, declarer}

// scanner writes the outline of its one input, as JSON.
var scanner = &cook.Cooker{Name: "schema_scan", Kind: "SchemaScan", Estimate: estimate, Cook: scan, Prepare: cook.NoOptions}

// cooker's inputs are a schema file, all that it imports, and their locks. It
// checks them, and writes the asset.
var cooker = &cook.Cooker{
	Name: "schema", Kind: "Schema", Estimate: estimate, Cook: cookSchema,
	Prepare: prepare,
}

// declarer has the same inputs, and an output for each of gen.Extensions.
var declarer = &cook.Cooker{
	Name: "schema_declarations", Kind: "Declarations", Estimate: estimate, Cook: declare,
	Prepare: cook.OptionsAsGiven[options],
}

type options struct {
	// Paths has each input's place in the workspace, by which imports find it.
	// None reaches an output.
	Paths []string `json:"paths"`
	// Imports has, for each schema file, the inputs that its imports name. With it the
	// paths are made up, so that the action outlasts a move. A fault then leaves the asset
	// empty, and the rule asks again with the true paths, which the fault's words need.
	Imports []map[string]int `json:"imports,omitempty"`
	Name    string           `json:"name,omitempty"`
	Prefix  string           `json:"prefix,omitempty"`
	Order   cooked.Order     `json:"endian"`
}

func prepare(text []byte, platform cook.Platform) ([]byte, error) {
	var o options
	if err := cook.DecodeOptions(text, &o); err != nil {
		return nil, err
	}
	order, err := cooked.ParseOrder(platform.Endian)
	if err != nil {
		return nil, err
	}
	o.Order = order
	return json.Marshal(o)
}

// estimate allows for a token, and the generated text of five languages, from
// every byte or two.
func estimate(job *cook.Job) int64 {
	var size int64
	for _, in := range job.Inputs {
		size += min(in.Size(), lock.MaxSize)
	}
	return 64<<20 + 256*size
}

// sources are a job's inputs, by path.
type sources struct {
	*cook.Job
	options
}

func open(job *cook.Job, outputs int) (*sources, error) {
	s := &sources{Job: job}
	if err := cook.DecodeOptions(job.Options, &s.options); err != nil {
		return nil, err
	}
	if err := job.Expect(max(len(s.Paths), 1), outputs); err != nil || len(s.Paths) == 0 {
		return nil, fmt.Errorf("this cooker takes a path for each input, and %d output(s)", outputs)
	}
	return s, nil
}

// locate returns the path of the input that an import names.
func (s *sources) locate(from, written string) (string, error) {
	if s.Imports == nil {
		return schema.ImportPath(from, written)
	}
	if i := slices.Index(s.Paths, from); i < len(s.Imports) {
		if input, found := s.Imports[i][written]; found && input >= 0 && input < len(s.Paths) {
			return s.Paths[input], nil
		}
	}
	return "", fs.ErrNotExist
}

// read stops one byte past the limit, which is enough for the parser to refuse.
func (s *sources) read(path string, limit int64) ([]byte, error) {
	i := slices.Index(s.Paths, path)
	if i < 0 {
		return nil, fs.ErrNotExist
	}
	data := make([]byte, min(s.Inputs[i].Size(), limit+1))
	if len(data) == 0 {
		return nil, nil
	}
	_, err := s.Inputs[i].ReadAt(data, 0)
	return data, err
}

// problem puts messages at the inputs that they name.
func (s *sources) problem(first *diag.Message, more ...*diag.Message) *cook.Problem {
	p := &cook.Problem{Input: max(slices.Index(s.Paths, first.File), 0), Where: cook.Line(first.Line, first.Column), Text: first.Text, Fix: first.Fix}
	for _, m := range more {
		p.More = append(p.More, *s.problem(m))
	}
	return p
}

type outline struct {
	Imports   []need `json:"imports"`
	HasAssets bool   `json:"has_assets"`
}

type need struct {
	Written string `json:"written"`
	Path    string `json:"path"` // from the file's folder, or from //
}

func scan(job *cook.Job) error {
	if err := job.Expect(1, 1); err != nil {
		return err
	}
	s := &sources{job, options{Paths: []string{"scanned"}}}
	if err := job.CheckSource(0); err != nil {
		return err
	}
	source, err := s.read(s.Paths[0], schema.MaxFileSize)
	if err != nil {
		return err
	}
	imports, hasAssets, err := schema.Outline(s.Paths[0], source)
	if err != nil {
		return s.problem(diag.From(err))
	}
	o := outline{Imports: []need{}, HasAssets: hasAssets}
	for _, imported := range imports {
		// The cooker reports one that is no path.
		if path, ok := schema.ImportPlace(imported.Path); ok {
			o.Imports = append(o.Imports, need{imported.Path, path})
		}
	}
	return cook.WriteJSON(job.Outputs[0], o)
}

// load returns the first input's types, once they agree with the locks, and the
// older versions of each asset.
func (s *sources) load() (*schema.File, map[string][]*schema.Type, error) {
	root, err := cooked.StudioSet(func(path string) ([]byte, error) { return s.read(path, schema.MaxFileSize) }).Locating(s.locate).Load(s.Paths[0])
	if err != nil {
		return nil, nil, s.problem(diag.From(err))
	}
	older := map[string][]*schema.Type{}
	var faults diag.List
	for _, f := range root.Closure() {
		if !slices.Contains(s.Paths, f.Name+lock.Suffix) {
			continue
		}
		text, err := s.read(f.Name+lock.Suffix, lock.MaxSize)
		if err != nil {
			return nil, nil, err
		}
		l, err := lock.Parse(f.Name+lock.Suffix, text)
		if err != nil {
			return nil, nil, s.problem(diag.From(err))
		}
		faults = append(faults, l.Check(f)...)
		for _, t := range f.Assets() {
			older[t.Name] = l.Older(t)
		}
	}
	if len(faults) > 0 {
		return nil, nil, s.problem(faults[0], faults[1:]...)
	}
	return root, older, nil
}

func cookSchema(job *cook.Job) error {
	s, err := open(job, 1)
	if err != nil {
		return err
	}
	root, _, err := s.load()
	if _, isFault := errors.AsType[*cook.Problem](err); isFault && s.Imports != nil {
		return nil
	} else if err != nil {
		return err
	}
	return cooked.Write(job.Outputs[0], cooked.Describe(root), s.Order)
}

func declare(job *cook.Job) error {
	s, err := open(job, len(gen.Extensions))
	if err != nil {
		return err
	}
	root, older, err := s.load()
	if err != nil {
		return err
	}
	files, err := gen.Declarations(root, gen.Options{Name: s.Name, Prefix: s.Prefix, Older: older})
	if err != nil {
		return s.problem(diag.From(err))
	}
	for i, extension := range gen.Extensions {
		if _, err := job.Outputs[i].WriteAt(files[extension], 0); err != nil {
			return err
		}
	}
	return nil
}
