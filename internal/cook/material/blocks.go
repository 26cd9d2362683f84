package material

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/schema"
)

// maxBlocks bounds the bytes of a material's blocks. GPUs bind 64 KiB at a time.
const maxBlocks = 1 << 20

type block struct {
	*cooked.ShaderResource
	own    bool           // its name says that it is the material's
	values map[string]any // by member
}

func (b *block) has(name string) bool {
	return slices.Contains(memberNames(b.Members), name)
}

func memberNames(members []cooked.ShaderMember) []string {
	names := make([]string, len(members))
	for i := range members {
		names[i] = members[i].Name
	}
	return names
}

// blocks fills those that are named as the material's, and those that params reach.
// The others are the game's, which a block of zeros would overwrite.
func (c *checker) blocks(params map[string]any) (filled []cooked.MaterialBlock) {
	var all []*block
	for i := range c.shader.Resources {
		if r := &c.shader.Resources[i]; r.Kind == cooked.ShaderResourceKindUniformBuffer || r.Kind == cooked.ShaderResourceKindPushConstants {
			own := r.Count == 1 && strings.Contains(strings.ToLower(r.Name+" "+r.Instance), "material")
			all = append(all, &block{r, own, map[string]any{}})
		}
	}
	for _, key := range slices.Sorted(maps.Keys(params)) {
		holders, name := c.holders(all, key)
		for _, b := range holders {
			if _, twice := b.values[name]; twice {
				c.fail("remove one", "params: %s.%s is set twice", b.Name, name)
			}
			b.values[name] = params[key]
		}
	}
	room := maxBlocks
	for _, b := range all {
		if !b.own && len(b.values) == 0 {
			continue
		}
		if b.Count != 1 {
			c.fail("put the array inside one block", "params: %s is an array of blocks, which a material cannot fill", b.Name)
			continue
		}
		if int64(b.Size) > int64(room) {
			c.fail("keep so much in a storage buffer, which the game fills", "shader: the block %s has %d bytes, and a material holds %d at most", b.Name, b.Size, maxBlocks)
			continue
		}
		out, align := cooked.MaterialBlock{Name: b.Name, Set: b.Set, Binding: b.Binding}, 16
		if b.Kind == cooked.ShaderResourceKindPushConstants {
			out.PushConstants, align = true, 4
		}
		data := make([]byte, schema.AlignUp(int(b.Size), align))
		(&writer{c, data}).members(0, b.Members, b.values, "")
		out.Data, room = cooked.BulkOf(data), room-len(data)
		filled = append(filled, out)
	}
	return filled
}

// holders returns the blocks that a key of params sets a member of, and its name.
func (c *checker) holders(all []*block, key string) (found []*block, name string) {
	scope, name := slices.DeleteFunc(slices.Clone(all), func(b *block) bool { return !b.own }), key
	if len(scope) == 0 {
		scope = all
	}
	if prefix, rest, qualified := strings.Cut(key, "."); qualified {
		if i := slices.IndexFunc(all, func(b *block) bool { return b.Name == prefix || b.Instance == prefix }); i >= 0 {
			scope, name = all[i:i+1], rest
		}
	}
	var names []string
	for _, b := range scope {
		if names = append(names, memberNames(b.Members)...); b.has(name) {
			found = append(found, b)
		}
	}
	// A loose uniform that both stages declare is one variable to its author.
	if len(found) == 1 || len(found) == 2 && strings.TrimPrefix(found[0].Name, "Vertex") == "Globals" && strings.TrimPrefix(found[1].Name, "Vertex") == "Globals" {
		return found, name
	}
	other := slices.IndexFunc(all, func(b *block) bool { return b.has(name) })
	whole := name[:strings.IndexAny(name+".", ".[")]
	switch {
	case len(found) > 0:
		c.fail(fmt.Sprintf(`write "%s.%s" or "%s.%[2]s"`, found[0].Name, name, found[1].Name), "params: %q is in both %s and %s", key, found[0].Name, found[1].Name)
	case other >= 0:
		c.fail(fmt.Sprintf(`remove it, or write "%s.%s" for the material to fill that block too`, all[other].Name, name), "params: %q is in the block %s, and not in %s", key, all[other].Name, scope[0].Name)
	case slices.Contains(c.textureNames(), key):
		c.fail("move it to textures", "params: %q is a texture", key)
	case slices.Contains(names, whole):
		c.fail(fmt.Sprintf("give all of %q, with a list for an array and a dict for a struct", whole), "params: %q names a part of a parameter", key)
	default:
		c.fail(suggest(name, names), "params: the shader has no parameter %q", key)
	}
	return nil, name
}
