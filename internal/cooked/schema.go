package cooked

import (
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/schema"
)

// MaxSchemaSize is more than the largest schema cooks to.
const MaxSchemaSize = 16 * schema.MaxSetSize

// StudioSet returns a set for a studio's files, which knows the built-in types.
func StudioSet(read func(name string) ([]byte, error)) *schema.Set {
	magics := map[string]uint32{"Raw": 0}
	for magic, k := range kinds {
		magics[k.declared] = magic
	}
	return schema.NewSet(read).Reserve(magics)
}

var schemaKinds = map[schema.Kind]SchemaKind{
	schema.Struct: SchemaKindStructure, schema.Union: SchemaKindVariant,
	schema.Enum: SchemaKindEnumeration, schema.Flags: SchemaKindFlagSet,
}

// Describe returns the types of a file and its imports as an asset.
func Describe(f *schema.File) *Schema {
	s := &Schema{}
	for _, from := range f.Closure() {
		for _, t := range from.Types {
			d := SchemaDeclaration{
				Name: t.Name, Kind: schemaKinds[t.Kind], Size: uint32(t.Size), Alignment: uint32(t.Align), Magic: t.Magic, Version: t.Version,
			}
			for _, f := range t.Fields {
				d.Members = append(d.Members, SchemaMember{Name: f.Name, Spelling: f.Type.Spelling(), Attributes: f.Attributes(), Number: uint64(f.Offset)})
			}
			for _, v := range t.Values {
				d.Members = append(d.Members, SchemaMember{Name: v.Name, Attributes: v.Attributes(), Number: v.Number})
			}
			s.Declarations = append(s.Declarations, d)
		}
	}
	slices.SortFunc(s.Declarations, func(a, b SchemaDeclaration) int { return strings.Compare(a.Name, b.Name) })
	return s
}

// LoadSchema returns the types of a cooked schema, of either byte order, as one
// file. It trusts nothing: the types are spelt out and parsed as a studio's text
// is, and must then describe the very same asset.
func LoadSchema(data []byte) (*schema.File, error) {
	if len(data) > MaxSchemaSize {
		return nil, fmt.Errorf("damaged schema: it is over %d MiB", MaxSchemaSize>>20)
	}
	s, err := ReadSchema(data)
	if err != nil {
		return nil, err
	}
	var text strings.Builder
	for i := range s.Declarations {
		s.Declarations[i].spell(&text)
	}
	f, err := schema.Parse("", text.String())
	if err != nil {
		return nil, fmt.Errorf("damaged schema: %s", diag.From(err).Text)
	}
	if !reflect.DeepEqual(Describe(f), s) {
		return nil, errors.New("damaged schema: its layout is not the one that its types give")
	}
	return f, nil
}

func (d *SchemaDeclaration) spell(text *strings.Builder) {
	numbered := d.Kind == SchemaKindEnumeration || d.Kind == SchemaKindFlagSet
	switch {
	case d.Version != 0:
		fmt.Fprintf(text, "asset %s %q version %d{", d.Name, binary.LittleEndian.AppendUint32(nil, d.Magic), d.Version)
	case d.Kind == SchemaKindEnumeration:
		fmt.Fprintf(text, "enum %s:u%d{", d.Name, 8*d.Size)
	case d.Kind == SchemaKindFlagSet:
		fmt.Fprintf(text, "flags %s:u%d{", d.Name, 8*d.Size)
	case d.Kind == SchemaKindVariant:
		fmt.Fprintf(text, "union %s{", d.Name)
	default:
		fmt.Fprintf(text, "struct %s{", d.Name)
	}
	for _, m := range d.Members {
		if numbered {
			fmt.Fprintf(text, "%s=%d%s,", m.Name, m.Number, m.Attributes)
		} else {
			fmt.Fprintf(text, "%s:%s%s,", m.Name, m.Spelling, m.Attributes)
		}
	}
	text.WriteString("}\n")
}
