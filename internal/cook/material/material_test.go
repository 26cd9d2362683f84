package material

import (
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/internal/modeljob"
	"github.com/abuild/abuild/internal/cooked"
)

func member(name string, scalar cooked.ShaderScalar, rows uint8, offset uint32) cooked.ShaderMember {
	return cooked.ShaderMember{Name: name, Scalar: scalar, Rows: rows, Columns: 1, Offset: offset}
}

// cookWith cooks against a shader with the blocks Frame, name and Push, and spells
// the material's blocks, its warnings, or its errors.
func cookWith(t testing.TB, name, options string) string {
	t.Helper()
	const f32 = cooked.ShaderScalarF32
	sampler := func(name string, d cooked.ShaderDimension, count uint32) cooked.ShaderResource {
		return cooked.ShaderResource{Name: name, Kind: cooked.ShaderResourceKindSampledTexture, Dimension: d, Count: count}
	}
	shader, err := cooked.Marshal(&cooked.Shader{Resources: []cooked.ShaderResource{
		{Name: "Frame", Count: 1, Size: 8, Members: []cooked.ShaderMember{member("time", f32, 1, 0), member("id", f32, 1, 4)}},
		{Name: name, Count: 1, Size: 22, Members: []cooked.ShaderMember{
			member("tint", f32, 2, 0), member("id", cooked.ShaderScalarU64, 1, 8), member("pad0", cooked.ShaderScalarI32, 1, 16), member("_h", cooked.ShaderScalarF16, 1, 20),
		}},
		{Name: "Push", Kind: cooked.ShaderResourceKindPushConstants, Count: 1, Size: 4, Members: []cooked.ShaderMember{member("on", cooked.ShaderScalarU32, 1, 0)}},
		sampler("albedo", cooked.ShaderDimensionD2, 1), sampler("layers", cooked.ShaderDimensionD2, 2), sampler("lut", cooked.ShaderDimensionD3, 1),
	}}, cooked.Little)
	if err != nil {
		t.Fatal(err)
	}
	out, problems, err := Cooker.Run([]byte(options), cook.Platform{Endian: "big"}, 1, 2, shader)
	text := ""
	if p, ok := errors.AsType[*cook.Problem](err); ok {
		problems = append(p.More, *p)
	} else if err != nil {
		return err.Error()
	} else {
		m, err := cooked.ReadMaterial(out[0])
		if err != nil {
			t.Fatal(err)
		}
		for _, b := range m.Blocks {
			text += b.Name + "=" + hex.EncodeToString(b.Data.Items) + " "
		}
		for _, t := range m.Textures {
			text += fmt.Sprintf("%s[%d]=%d:%s ", t.Name, t.Element, t.Texture, t.Role)
			if t.Sampler != (cooked.Sampler{}) {
				text += fmt.Sprint(t.Sampler)
			}
		}
	}
	for _, p := range problems {
		text += p.Text + "; " + p.Fix + "\n"
	}
	return "<" + text + ">"
}

func TestMaterials(t *testing.T) {
	const albedo = `"textures": [{"name": "albedo"}], "samplers": `
	const flat = `"shape": {"cube": false, "layered": false}`
	for _, c := range []struct{ block, options, want string }{
		{"Surface", `"params": {}`, "<>"},
		{"Surface", `"params": {"on": true}`, "<Push=00000001 >"},
		{"Surface", `"params": {"tint": [1, -2]}`, "params does not set id, so"},
		{"Surface", `"params": {"id": 1}`, `write "Frame.id" or "Surface.id"`},
		{"Material", `"params": {}`, "<Material=0000"},
		{"Material", `"params": {"tint": [1, -2], "id": 18446744073709551615, "pad0": -2.0, "_h": -1.5, "Push.on": 7}`,
			"<Material=3f800000c0000000fffffffffffffffffffffffebe0000000000000000000000 Push=00000007 >"},
		{"Material", `"params": {"time": 1}`, `"time" is in the block Frame, and not in Material`},
		{"Material", `"params": {"id": 1, "Material.id": 1}`, "twice"},
		{"Material", `"params": {"tnit": 1}`, `did you mean "tint"?`},
		{"Material", `"params": {"tint[0]": 1}`, "a part of a parameter"},
		{"Material", `"params": {"albedo": "a.png"}`, "move it to textures"},
		{"Material", `"params": {"tint": [1, 2, 3]}`, "tint is a list of 3, and the shader wants a vector of 2 f32"},
		{"Material", `"params": {"tint": [true, 1]}`, "tint[0] is True"},
		{"Material", `"params": {"tint": [1, 1e39]}`, "fits an f32"},
		{"Material", `"params": {"id": -1}`, "fits u64"},
		{"Material", `"params": {"pad0": 0.5}`, "a whole number"},
		{"Material", `"params": {"_h": 65520}`, "fits an f16"},
		{"Surface", `"alpha_cutoff": 2`, "from 0 to 1"},
		{"Surface", `"textures": [{"name": "albedo", "role": "normal"}, {"name": "layers[1]", "role": "normal"}]`, "<layers[1]=2:other albedo[0]=1:normal >"},
		{"Surface", albedo + `{"albedo": {"filter": "nearest", "min_filter": "linear", "wrap": "clamp", "wrap_v": "mirror"}}`, "{nearest linear nearest clamp mirror}"},
		{"Surface", `"textures": [{"name": "layers[0]"}, {"name": "layers[1]"}], "samplers": {"layers": {"wrap_u": "clamp"}, "layers[1]": {"mip_filter": "none"}}`,
			"<layers[0]=1:other {linear linear linear clamp repeat}layers[1]=2:other {linear linear none repeat repeat}>"},
		{"Surface", albedo + `{"albdo": {}}`, `textures has no "albdo"; did you mean "albedo"?`},
		{"Surface", albedo + `{"albedo": "nearest"}`, "is no dict"},
		{"Surface", albedo + `{"albedo": {"warp": "clamp"}}`, `did you mean "wrap"?`},
		{"Surface", albedo + `{"albedo": {"filter": "none"}}`, "use linear or nearest"},
		{"Surface", `"textures": [{"name": "albdo"}]`, `did you mean "albedo"?`},
		{"Surface", `"textures": [{"name": "tint"}]`, "it is a parameter"},
		{"Surface", `"textures": [{"name": "layers"}]`, "is an array"},
		{"Surface", `"textures": [{"name": "layers[2]"}]`, "past the end"},
		{"Surface", `"textures": [{"name": "lut", ` + flat + `}]`, "neither a 2D texture nor a cube map"},
		{"Surface", `"textures": [{"name": "albedo", "shape": {"layered": true}}]`, "has layers"},
	} {
		if got := cookWith(t, c.block, "{"+c.options+"}"); !strings.Contains(got, c.want) {
			t.Errorf("%s:\ngot  %s\nwant %s", c.options, got, c.want)
		}
	}
}

func TestHalves(t *testing.T) {
	for text, want := range map[string]uint64{
		"0": 0, "1": 0x3c00, "-2": 0xc000, "0.333333": 0x3555, "65504": 0x7bff, "6.103515625e-5": 0x400, "6e-8": 1, "2049": 0x6800, "2047.9": 0x6800,
	} {
		if got, ok := floatBits(text, 2); !ok || got != want {
			t.Errorf("%s is %#x, want %#x", text, got, want)
		}
	}
}

func TestNeeds(t *testing.T) {
	for name, want := range map[string]modeljob.Needs{
		"a_tangent": {Tangents: true}, "inUV": {UVSets: 1}, "a_uv1": {UVSets: 2}, "TEXCOORD_2": {UVSets: 3}, "aTexCoords": {UVSets: 1}, "fluvial": {},
	} {
		shader := cooked.Shader{Stages: []cooked.ShaderStage{{Stage: cooked.ShaderStageMaskVertex}}, Inputs: []cooked.ShaderVariable{{Name: name}}}
		if got := needsOf(&shader, nil); got != want {
			t.Errorf("%s needs %+v, want %+v", name, got, want)
		}
	}
}

func FuzzOptions(f *testing.F) {
	f.Add(`{"params": {"tint": [1, 2], "Push.on": true, "_h": 1e3}, "textures": [{"name": "layers[0]", "shape": {}}]}`)
	f.Fuzz(func(t *testing.T, options string) { cookWith(t, "Material", options) })
}
