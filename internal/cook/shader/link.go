package shader

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/source/spirv"
)

type linkOptions struct {
	Variant string `json:"variant"`
	Stages  []struct {
		HLSL  bool `json:"hlsl"`
		Files int  `json:"files"`
	} `json:"stages"`
}

// A stage's inputs are these, and then its source files, which are there to be blamed.
const (
	textInput = iota
	originsInput
	logInput
	spirvInput
	sourceInputs
)

func prepareLink(raw []byte, _ cook.Platform) ([]byte, error) {
	var o linkOptions
	if err := cook.DecodeOptions(raw, &o); err != nil {
		return nil, err
	}
	if len(o.Stages) == 0 || len(o.Stages) > 2 || o.Stages[0].Files < 1 || o.Stages[len(o.Stages)-1].Files < 1 {
		return nil, errors.New("stages must be one or two, each with files")
	}
	return json.Marshal(o)
}

// stage is a compiled stage.
type stage struct {
	*spirv.Module
	hlsl   bool
	text   string
	source int // its main file, among the inputs
	budget int // of members that may yet be reflected
}

func (s *stage) mask() cooked.ShaderStageMask { return 1 << s.Model }

// link writes a little-endian asset of SPIR-V, and each stage's module as spirv-cross
// should see it, which names the version of GLSL ES that it needs. The asset's slots have
// the names that are in those modules.
func link(job *cook.Job) error {
	var o linkOptions
	if err := cook.DecodeOptions(job.Options, &o); err != nil {
		return err
	}
	err := linkStages(job, &o)
	if p, ok := errors.AsType[*cook.Problem](err); ok {
		for i := range p.More {
			p.More[i] = inVariant(p.More[i], o.Variant)
		}
		return new(inVariant(*p, o.Variant))
	}
	return err
}

func linkStages(job *cook.Job, o *linkOptions) error {
	inputs := 0
	for _, s := range o.Stages {
		inputs += sourceInputs + s.Files
	}
	if err := job.Expect(inputs, 1+len(o.Stages)); err != nil {
		return err
	}
	var stages []*stage
	first := 0
	for _, given := range o.Stages {
		s, err := readStage(job, first, o.Variant)
		if err != nil {
			return err
		}
		s.hlsl = given.HLSL
		s.restoreNames()
		s.separate(spirv.Input)
		s.separate(spirv.Output)
		stages, first = append(stages, s), first+sourceInputs+given.Files
	}
	last := stages[len(stages)-1]
	if len(stages) == 2 {
		if err := joinVaryings(stages[0], last); err != nil {
			return err
		}
	}
	resources, err := bind(stages)
	if err != nil {
		return err
	}
	asset := &cooked.Shader{WorkgroupSize: last.WorkgroupSize, Inputs: stages[0].variables(spirv.Input), Outputs: last.variables(spirv.Output)}
	for _, r := range resources {
		asset.Resources = append(asset.Resources, r.ShaderResource)
	}
	version := versionOfES(asset, stages)
	for i, s := range stages {
		code := cooked.BulkOf(s.Words())
		asset.Stages = append(asset.Stages, cooked.ShaderStage{Stage: s.mask(), Entry: "main", Spirv: code, Slots: s.nameForTranslation(resources)})
		s.SetGLSL(version)
		module, _ := binary.Append(nil, binary.LittleEndian, s.Words())
		if _, err := job.Outputs[1+i].WriteAt(module, 0); err != nil {
			return err
		}
	}
	return cooked.Write(job.Outputs[0], asset, cooked.Little)
}

func readStage(job *cook.Job, first int, variant string) (*stage, error) {
	var in [sourceInputs][]byte
	var err error
	for i := range in {
		if in[i], err = readInput(job, first+i, maxInput); err != nil {
			return nil, err
		}
	}
	var origins []origin
	if err := json.Unmarshal(in[originsInput], &origins); err != nil {
		return nil, err
	}
	s := &stage{text: string(in[textInput]), source: first + sourceInputs, budget: maxMembers}
	errs, warnings := readLog(string(in[logInput]), origins, s.source)
	if len(in[spirvInput]) == 0 {
		if len(errs) == 0 {
			errs = []cook.Problem{{Input: s.source, Text: "does not compile: " + strings.Join(strings.Fields(string(in[logInput])), " ")}}
		}
		errs[0].More = errs[1:]
		return nil, &errs[0]
	}
	for _, w := range append(errs, warnings...) {
		job.Warn(inVariant(w, variant))
	}
	if s.Module, err = spirv.Parse(in[spirvInput]); err != nil {
		return nil, &cook.Problem{Input: s.source, Text: "glslangValidator made damaged SPIR-V: " + err.Error(), Fix: "try another version of it"}
	}
	return s, nil
}

// restoreNames undoes the text's renaming, and names the block of loose uniforms.
// Each stage has its own, so their names differ.
func (s *stage) restoreNames() {
	for _, v := range s.Variables {
		s.Rename(v.Target, strings.ReplaceAll(strings.TrimPrefix(s.Name(v.Target), renamedPrefix), renamedDot, "."))
		if name := s.Name(v.Type.Target); name != "gl_DefaultUniformBlock" && name != "$Global" {
			continue
		}
		if s.Rename(v.Type.Target, "Globals"); s.mask() == cooked.ShaderStageMaskVertex {
			s.Rename(v.Type.Target, "VertexGlobals")
		}
	}
}

// nameOf returns what the source calls a variable: for a block, its type's name.
// HLSL's structured buffers are blocks whose type may be shared.
func (s *stage) nameOf(v *spirv.Variable) string {
	if base, _ := v.Type.Base(); base.Kind == spirv.Struct && (s.Has(base.Target, spirv.Block) || s.Has(base.Target, spirv.BufferBlock)) {
		if !s.hlsl || s.Name(v.Target) == "" {
			return s.Name(base.Target)
		}
	}
	return s.Name(v.Target)
}

// states reports whether the source gives a variable's "binding" or "location",
// which the module does not tell from one that the compiler chose.
func (s *stage) states(qualifier string, v *spirv.Variable) bool {
	name := s.nameOf(v)
	name = `\b` + regexp.QuoteMeta(name[strings.LastIndex(name, ".")+1:]) + `\b`
	pattern := `\b` + qualifier + `\s?[=(][^;{]*` + name + `|#define .*\b` + qualifier + ` ?[=(]`
	if s.hlsl && qualifier == "binding" {
		pattern += `|` + name + `[^;{]*:\s?register\b`
	}
	stated, _ := regexp.MatchString(pattern, s.text)
	return stated
}
