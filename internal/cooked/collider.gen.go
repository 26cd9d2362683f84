// Code generated from collider.schema. DO NOT EDIT.

package cooked

// A shape for physics, in the space of the node that holds it.
type Collider struct {
	Bounds Bounds
}

var kindOfCollider = addKind("collider.schema", "Collider", 0x4c4f4341)

func (*Collider) kind() *kind { return kindOfCollider }

// ReadCollider validates and reads an asset of either byte order. Its bulk items
// may share data's memory.
func ReadCollider(data []byte) (*Collider, error) { return read(data, new(Collider)) }

func init() {
	sources["collider.schema"] = "" +
		"import \"mesh.schema\"\n" +
		"asset Collider \"ACOL\" version 1 {\n" +
		"bounds: Bounds\n" +
		"}\n" +
		""
}
