// Code generated from level.schema. DO NOT EDIT.

package cooked

// A square of the ground, and the entities that stand on it.
type LevelCell struct {
	// it spans x × cell_size to (x + 1) × cell_size
	X int32
	Z int32
	// Of its entities, which may reach past the square. One that nests another
	// file's asset counts as its origin alone.
	Bounds Bounds
	// lazy; its nodes are in the level's space
	// The slot of its prefab.
	Entities Ref
}

// DefaultLevelCell returns the schema's defaults, with no reference set.
func DefaultLevelCell() LevelCell {
	return LevelCell{
		Entities: NoRef,
	}
}

// A world, which may be loaded a cell at a time.
type Level struct {
	Bounds Bounds
	// 0 where the level is not split
	CellSize float32
	// those that are always loaded, with the level's links and extras
	// The slot of its prefab.
	Entities Ref
	// those that are not empty, by z and then x
	Cells []LevelCell
}

// DefaultLevel returns the schema's defaults, with no reference set.
func DefaultLevel() Level {
	return Level{
		Entities: NoRef,
	}
}

var kindOfLevel = addKind("level.schema", "Level", 0x4c564c41)

func (*Level) kind() *kind { return kindOfLevel }

// ReadLevel validates and reads an asset of either byte order. Its bulk items
// may share data's memory.
func ReadLevel(data []byte) (*Level, error) { return read(data, new(Level)) }

func init() {
	sources["level.schema"] = "" +
		"import \"mesh.schema\"\n" +
		"import \"prefab.schema\"\n" +
		"struct LevelCell {\n" +
		"x: i32 // it spans x × cell_size to (x + 1) × cell_size\n" +
		"z: i32\n" +
		"bounds: Bounds\n" +
		"entities: ref Prefab // lazy; its nodes are in the level's space\n" +
		"}\n" +
		"asset Level \"ALVL\" version 1 {\n" +
		"bounds: Bounds\n" +
		"cell_size: f32       // 0 where the level is not split\n" +
		"entities: ref Prefab // those that are always loaded, with the level's links and extras\n" +
		"cells: []LevelCell   // those that are not empty, by z and then x\n" +
		"}\n" +
		""
}
