package material

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/abuild/abuild/internal/cook/internal/modeljob"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/lazy"
)

// texture is what the rule knows of one without its texels, on which a material
// must not depend.
type texture struct {
	Name  string `json:"name"`
	Role  string `json:"role"`
	Shape *struct {
		Cube    bool `json:"cube"`
		Layered bool `json:"layered"`
	} `json:"shape"` // nil if it is unknown
}

func isTexture(r *cooked.ShaderResource) bool {
	return r.Kind == cooked.ShaderResourceKindSampledTexture || r.Kind == cooked.ShaderResourceKindTexture
}

func (c *checker) textureNames() (names []string) {
	for i := range c.shader.Resources {
		if r := &c.shader.Resources[i]; isTexture(r) {
			names = append(names, r.Name)
		}
	}
	return names
}

var indexed = lazy.Regexp(`^(.*)\[(0|[1-9]\d{0,8})\]$`)

func (c *checker) textures(given []texture, samplers map[string]cooked.Sampler) (bound []cooked.MaterialTexture) {
	for slot, t := range given {
		r, element := c.resource(t.Name)
		if r == nil {
			continue
		}
		c.checkShape(&t, r)
		out := cooked.MaterialTexture{
			Name: r.Name, Texture: cooked.Ref(1 + slot), UvScale: [2]float32{1, 1}, Strength: 1,
			Set: r.Set, Binding: r.Binding, Element: element, Sampler: samplers[t.Name],
		}
		role, _ := cooked.ParseTextureRole(t.Role)
		flat := r.Dimension == cooked.ShaderDimensionD2 && r.Flags&cooked.ShaderResourceFlagsLayered == 0
		if flat && !slices.ContainsFunc(bound, func(t cooked.MaterialTexture) bool { return t.Role == role }) {
			out.Role = role
		}
		bound = append(bound, out)
	}
	slices.SortStableFunc(bound, func(a, b cooked.MaterialTexture) int { return cmp.Compare(a.Role, b.Role) })
	return bound
}

// resource returns what a key of textures names, or nil.
func (c *checker) resource(key string) (*cooked.ShaderResource, uint32) {
	name, element := key, 0
	if m := indexed().FindStringSubmatch(key); m != nil {
		name = m[1]
		element, _ = strconv.Atoi(m[2])
	}
	i := slices.IndexFunc(c.shader.Resources, func(r cooked.ShaderResource) bool { return r.Name == name })
	if i < 0 {
		fix := suggest(name, c.textureNames())
		if slices.ContainsFunc(c.shader.Resources, func(r cooked.ShaderResource) bool { return slices.Contains(memberNames(r.Members), name) }) {
			fix = "it is a parameter: give its value in params"
		}
		c.fail(fix, "textures: the shader has no texture %q", name)
		return nil, 0
	}
	switch r := &c.shader.Resources[i]; {
	case !isTexture(r):
		c.fail("its textures are "+listed(c.textureNames()), "textures: the shader's %q is no texture, but of the kind %s", name, r.Kind)
	case r.Count != 1 && name == key:
		c.fail(fmt.Sprintf(`give each element a key, as in "%s[0]"`, name), "textures: the shader's %q is an array", name)
	case r.Count == 1 && name != key:
		c.fail(fmt.Sprintf("write %q", name), "textures: the shader's %q is one texture, and %q names an element", name, key)
	case r.Count > 0 && uint32(element) >= r.Count:
		c.fail("count from 0", "textures: %q is past the end of an array of %d", key, r.Count)
	default:
		return r, uint32(element)
	}
	return nil, 0
}

func (c *checker) checkShape(t *texture, r *cooked.ShaderResource) {
	const leave = "leave it for the game to bind"
	cube := r.Dimension == cooked.ShaderDimensionCube
	switch {
	case r.Flags&(cooked.ShaderResourceFlagsShadow|cooked.ShaderResourceFlagsMultisampled) != 0:
		c.fail(leave, "textures: the shader reads %q as a shadow map or with several samples, which no file gives", t.Name)
	case t.Shape == nil:
	case !cube && r.Dimension != cooked.ShaderDimensionD2:
		c.fail(leave+", or use a 2D sampler", "textures: the shader's %q is neither a 2D texture nor a cube map, and abuild cooks no other", t.Name)
	case r.Scalar == cooked.ShaderScalarI32 || r.Scalar == cooked.ShaderScalarU32:
		c.fail(leave+", or use a sampler of floats", "textures: the shader reads %q as integers, and cooked texels are read as floats", t.Name)
	case cube && !t.Shape.Cube:
		c.fail("name a `cubemap` target", "textures: %q is a 2D texture, and the shader wants a cube map", t.Name)
	case !cube && t.Shape.Cube:
		c.fail("name an image, or use a cube sampler", "textures: %q is a cube map, and the shader wants a 2D texture", t.Name)
	case t.Shape.Layered && r.Flags&cooked.ShaderResourceFlagsLayered == 0:
		c.fail("use an array sampler, such as sampler2DArray", "textures: %q has layers, and the shader wants one image", t.Name)
	}
}

var (
	tangentInput = lazy.Regexp(`(?i)tangent|tbn`)
	uvInput      = lazy.Regexp(`(?:(?:^|[^a-zA-Z])uv|U[Vv]|(?i:tex_?coord))s?_?(\d?)`)
)

// needsOf goes by the names of the shader's inputs, and by the textures. Only a vertex
// stage's numbers count sets: between stages, HLSL calls anything a TEXCOORD.
func needsOf(shader *cooked.Shader, textures []cooked.MaterialTexture) (needs modeljob.Needs) {
	vertex := len(shader.Stages) > 0 && shader.Stages[0].Stage == cooked.ShaderStageMaskVertex
	for _, input := range shader.Inputs {
		name := input.Name
		if vertex {
			name = cmp.Or(input.Semantic, name)
		}
		needs.Tangents = needs.Tangents || tangentInput().MatchString(name)
		if m := uvInput().FindStringSubmatch(name); m != nil {
			set := 0
			if vertex {
				set, _ = strconv.Atoi(m[1])
			}
			needs.UVSets = max(needs.UVSets, set+1)
		}
	}
	for _, t := range textures {
		if t.Role != cooked.TextureRoleOther {
			needs.UVSets = max(needs.UVSets, 1)
		}
		needs.Tangents = needs.Tangents || t.Role == cooked.TextureRoleNormal
	}
	return needs
}
