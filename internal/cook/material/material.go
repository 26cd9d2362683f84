// Package material checks parameters and textures against a cooked shader's
// reflection, and lays the parameters out as the shader's blocks.
package material

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/diag"
)

// Cooker takes a cooked shader, and writes the material and its modeljob.Needs. Slot 0
// is the shader, and the option "textures" lists the slots that follow.
var Cooker = &cook.Cooker{
	Name: "material", Kind: "Material", Prepare: prepare, Cook: run,
	Estimate: func(job *cook.Job) int64 { return 4*maxBlocks + 4*job.FirstSize() },
}

type attributes struct {
	Params      json.RawMessage `json:"params"`
	Textures    []texture       `json:"textures"`
	Samplers    map[string]any  `json:"samplers"`
	AlphaMode   string          `json:"alpha_mode"`
	AlphaCutoff float32         `json:"alpha_cutoff"`
	DoubleSided bool            `json:"double_sided"`
}

type options struct {
	attributes
	Order cooked.Order `json:"endian"`
}

// params keeps numbers as they are written, since a u64 does not fit a float.
func (a *attributes) params() (params map[string]any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(a.Params))
	decoder.UseNumber()
	return params, decoder.Decode(&params)
}

func prepare(text []byte, platform cook.Platform) ([]byte, error) {
	order, err := cooked.ParseOrder(platform.Endian)
	if err != nil {
		return nil, err
	}
	o := options{attributes{Params: []byte("{}"), AlphaMode: "opaque", AlphaCutoff: 0.5}, order}
	if err := cook.DecodeOptions(text, &o.attributes); err != nil {
		return nil, err
	}
	if _, ok := cooked.ParseAlphaMode(o.AlphaMode); !ok {
		return nil, diag.Errorf("", "alpha_mode is %q, and must be opaque, mask or blend", o.AlphaMode)
	}
	if o.AlphaCutoff < 0 || o.AlphaCutoff > 1 {
		return nil, diag.Errorf("", "alpha_cutoff is %v, and must be from 0 to 1", o.AlphaCutoff)
	}
	params, err := o.params()
	if err == nil {
		o.Params, err = json.Marshal(params) // in order of name
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(o)
}

func run(job *cook.Job) error {
	var o options
	if err := job.Start(1, 2, &o); err != nil {
		return err
	}
	params, err := o.params()
	if err != nil {
		return err
	}
	data, err := cook.ReadAll(job.Inputs[0])
	if err != nil {
		return err
	}
	shader, err := cooked.ReadShader(data)
	if err != nil {
		return &cook.Problem{Text: "is not a cooked shader: " + err.Error()}
	}

	m := cooked.DefaultMaterial()
	m.Shader, m.BaseColor, m.Metallic, m.AlphaCutoff = 0, [4]float32{1, 1, 1, 1}, 0, o.AlphaCutoff
	if m.AlphaMode, _ = cooked.ParseAlphaMode(o.AlphaMode); o.DoubleSided {
		m.Flags |= cooked.MaterialFlagsDoubleSided
	}
	c := checker{shader: shader, bigEndian: o.Order == cooked.Big}
	m.Blocks, m.Textures = c.blocks(params), c.textures(o.Textures, c.samplers(o.Samplers, o.Textures))
	if len(c.problems) > 0 {
		first := c.problems[0]
		first.More = c.problems[1:]
		return &first
	}
	if len(c.unset) > 0 {
		job.Warn(cook.Problem{Text: "params does not set " + listed(c.unset) + ", so zeros are used", Fix: "set each, or start the name of padding with _ or pad"})
	}
	if err := cook.WriteJSON(job.Outputs[1], needsOf(shader, m.Textures)); err != nil {
		return err
	}
	return cooked.Write(job.Outputs[0], &m, o.Order)
}

// checker gathers all that is wrong with a material, so that one build shows it.
type checker struct {
	shader    *cooked.Shader
	bigEndian bool
	problems  []cook.Problem
	unset     []string
}

func (c *checker) fail(fix, format string, args ...any) {
	if len(c.problems) < 20 {
		c.problems = append(c.problems, cook.Problem{Input: cook.Attributes, Text: fmt.Sprintf(format, args...), Fix: fix})
	}
}

func listed(names []string) string {
	const most = 12
	if len(names) == 0 {
		return "none"
	} else if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

func suggest(word string, names []string) string {
	if near := diag.Nearest(word, names); near != "" {
		return fmt.Sprintf("did you mean %q?", near)
	}
	return "it has " + listed(names)
}
