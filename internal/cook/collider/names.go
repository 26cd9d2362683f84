package collider

import (
	"strings"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/lazy"
)

// Shape is a kind of collider, as the option "collider" spells it.
type Shape string

// The shapes.
const (
	None    Shape = "none"
	Box     Shape = "box"
	Sphere  Shape = "sphere"
	Capsule Shape = "capsule"
	Convex  Shape = "convex"
	Mesh    Shape = "mesh"
)

// parseShape reads any spelling of a shape.
func parseShape(text string) (Shape, error) {
	switch s := Shape(text); s {
	case None, Box, Sphere, Capsule, Convex, Mesh:
		return s, nil
	case "hull", "convex_hull":
		return Convex, nil
	case "trimesh", "triangle_mesh":
		return Mesh, nil
	}
	return None, diag.Errorf("", "collider is %q, which is no shape", text).
		WithFix(`write "none", "box", "sphere", "capsule", "convex" or "mesh"`)
}

var (
	prefixes = map[string]Shape{"UCX_": Convex, "UBX_": Box, "USP_": Sphere, "UCP_": Capsule}
	// Blender numbers the copies of an object, as in "Wall-col.001".
	suffix = lazy.Regexp(`(?i)-(conv)?col(only)?(\.[0-9]+)?$`)
)

// FromName returns the collider that a node's name asks for in the manner of
// Unreal or Godot, and whether the node's mesh is drawn as well. Any other name
// gives None and true.
func FromName(name string) (shape Shape, drawn bool) {
	name = strings.TrimSpace(name)
	// Maya puts a referenced file's namespace first, as in "props:UCX_Crate".
	for _, own := range []string{name, name[strings.LastIndexByte(name, ':')+1:]} {
		if shape, ok := prefixes[strings.ToUpper(own[:min(4, len(own))])]; ok {
			return shape, false
		}
	}
	switch m := suffix().FindStringSubmatch(name); {
	case m == nil:
		return None, true
	case m[1] != "":
		return Convex, m[2] == ""
	default:
		return Mesh, m[2] == ""
	}
}
