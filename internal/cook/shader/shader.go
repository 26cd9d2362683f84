// Package shader does all that a shader needs but compiling and translating it:
//
//	shader_scan  lists what one file may include
//	shader_text  joins the files into the text for glslangValidator
//	shader_link  reports its errors, fits the stages together and reflects them
//	shader       writes the asset, with any text that spirv-cross made
//
// Only the last depends on the platform.
package shader

import (
	"encoding/json"
	"fmt"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/source/glsl"
)

// Cookers are those that the shader rule needs.
var Cookers = []*cook.Cooker{
	{Name: "shader_scan", Kind: "ShaderScan", Prepare: cook.NoOptions, Estimate: estimate, Cook: scan},
	{Name: "shader_text", Kind: "ShaderText", Prepare: prepareText, Estimate: estimate, Cook: flatten},
	{Name: "shader_link", Kind: "ShaderLink", Prepare: prepareLink, Estimate: estimate, Cook: link},
	{Name: "shader", Kind: "Shader", Prepare: prepareAsset, Estimate: estimate, Cook: writeAsset},
}

// maxInput leaves room for the SPIR-V and the translation of the longest text.
const maxInput = 8 * glsl.MaxText

func estimate(job *cook.Job) int64 {
	total := int64(1 << 20)
	for _, in := range job.Inputs {
		total += 32 * min(in.Size(), maxInput)
	}
	return total
}

func readInput(job *cook.Job, index int, limit int64) ([]byte, error) {
	if job.Inputs[index].Size() > limit {
		return nil, &cook.Problem{Input: index, Text: fmt.Sprintf("is over %d MiB, which is too large for a shader", limit>>20)}
	}
	return cook.ReadAll(job.Inputs[index])
}

// inVariant adds a variant's name to an error or warning.
func inVariant(p cook.Problem, variant string) cook.Problem {
	if variant != "" {
		p.Text += " (in variant " + variant + ")"
	}
	return p
}

type assetOptions struct {
	Language  string       `json:"language"`
	Variants  []string     `json:"variants"`
	KeepSPIRV bool         `json:"keep_spirv"`
	Order     cooked.Order `json:"endian"`
}

func prepareAsset(raw []byte, platform cook.Platform) ([]byte, error) {
	o := assetOptions{Language: "spirv"}
	if err := cook.DecodeOptions(raw, &o); err != nil {
		return nil, err
	}
	if _, ok := cooked.ParseShaderLanguage(o.Language); !ok {
		return nil, fmt.Errorf("there is no shader language %q", o.Language)
	}
	order, err := cooked.ParseOrder(platform.Endian)
	if err != nil {
		return nil, err
	}
	o.Order, o.KeepSPIRV = order, o.KeepSPIRV || o.Language == "spirv"
	return json.Marshal(o)
}

// writeAsset takes what link wrote, and then each stage's translation, if any.
func writeAsset(job *cook.Job) error {
	var o assetOptions
	if err := job.Start(max(len(job.Inputs), 1), 1, &o); err != nil {
		return err
	}
	data, err := readInput(job, 0, maxInput)
	if err != nil {
		return err
	}
	s, err := cooked.ReadShader(data)
	if err != nil {
		return err
	}
	s.Language, _ = cooked.ParseShaderLanguage(o.Language)
	for i, name := range o.Variants {
		s.Variants = append(s.Variants, cooked.ShaderVariant{Name: name, Shader: cooked.Ref(i)})
	}
	for i := range s.Stages {
		stage := &s.Stages[i]
		if s.Language == cooked.ShaderLanguageSpirv {
			stage.Slots = nil
			continue
		}
		if err := job.Expect(1+len(s.Stages), 1); err != nil {
			return err
		}
		text, err := readInput(job, 1+i, maxInput)
		if err != nil {
			return err
		}
		addTranslation(s, stage, text)
		if !o.KeepSPIRV {
			stage.Spirv = cooked.Bulk[uint32]{}
		}
	}
	return cooked.Write(job.Outputs[0], s, o.Order)
}
