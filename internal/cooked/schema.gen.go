// Code generated from schema.schema. DO NOT EDIT.

package cooked

// What a declaration declares. An asset is a struct with a version.
type SchemaKind uint8

// The values of SchemaKind.
const (
	SchemaKindStructure   SchemaKind = 1
	SchemaKindVariant     SchemaKind = 2
	SchemaKindEnumeration SchemaKind = 3
	SchemaKindFlagSet     SchemaKind = 4
)

var namesOfSchemaKind = map[SchemaKind]string{
	SchemaKindStructure:   "structure",
	SchemaKindVariant:     "variant",
	SchemaKindEnumeration: "enumeration",
	SchemaKindFlagSet:     "flag_set",
}

func (v SchemaKind) String() string { return nameOf(v, namesOfSchemaKind) }

// ParseSchemaKind returns the value that the schema calls name.
func ParseSchemaKind(name string) (SchemaKind, bool) { return valueOf(name, namesOfSchemaKind) }

// A field of a struct, or a member of a union, an enum or a set of flags.
type SchemaMember struct {
	Name string
	// a field's type as the language writes it, such as "[]ref Texture"
	Spelling string
	// its default and attributes, likewise
	Attributes string
	// a field's offset, or the value of an enum's member or a flag
	Number uint64
}

// One type, laid out.
type SchemaDeclaration struct {
	Name      string
	Kind      SchemaKind
	Size      uint32
	Alignment uint32
	// 0 unless it is an asset
	Magic uint32
	// likewise
	Version uint32
	Members []SchemaMember
}

// A studio's types, with no comments or paths. Data that was cooked against them
// has this as its last reference.
type Schema struct {
	// of a file and its imports, by name
	Declarations []SchemaDeclaration
}

var kindOfSchema = addKind("schema.schema", "Schema", 0x48435341)

func (*Schema) kind() *kind { return kindOfSchema }

// ReadSchema validates and reads an asset of either byte order. Its bulk items
// may share data's memory.
func ReadSchema(data []byte) (*Schema, error) { return read(data, new(Schema)) }

func init() {
	sources["schema.schema"] = "" +
		"enum SchemaKind: u8 { structure = 1, variant = 2, enumeration = 3, flag_set = 4 }\n" +
		"struct SchemaMember {\n" +
		"name: string\n" +
		"spelling: string   // a field's type as the language writes it, such as \"[]ref Texture\"\n" +
		"attributes: string // its default and attributes, likewise\n" +
		"number: u64        // a field's offset, or the value of an enum's member or a flag\n" +
		"}\n" +
		"struct SchemaDeclaration {\n" +
		"name: string\n" +
		"kind: SchemaKind\n" +
		"size: u32\n" +
		"alignment: u32\n" +
		"magic: u32   // 0 unless it is an asset\n" +
		"version: u32 // likewise\n" +
		"members: []SchemaMember\n" +
		"}\n" +
		"asset Schema \"ASCH\" version 1 {\n" +
		"declarations: []SchemaDeclaration // of a file and its imports, by name\n" +
		"}\n" +
		""
}
