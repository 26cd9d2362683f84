package migrate_test

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/schema/wire"
)

// A model of what migration means, which shares nothing with the planner: a member is
// known by its address whatever its name, and a value carries no type.

type shape struct {
	kind   schema.Kind
	number string // such as "u16"
	limit  int64  // if not 0, the range is from -limit or 0 to limit
	length int
	elem   *shape
	decl   *decl
}

type decl struct {
	kind    schema.Kind
	name    string
	base    string
	members []*member
}

type member struct {
	name, was, attributes string
	shape                 *shape
	preset                *value
	number                uint64
}

type value struct {
	kind   schema.Kind // Optional, List for any other sequence, or else Uint
	number *big.Float
	text   string
	fields map[*member]*value // for an enum or flags, the members that are set
	items  []*value
}

func (s *shape) innermost() *shape {
	for s.elem != nil {
		s = s.elem
	}
	return s
}

func (s *shape) String() string {
	switch {
	case s.decl != nil:
		return s.decl.name
	case s.kind == schema.Array:
		return fmt.Sprintf("[%d]%s", s.length, s.elem)
	case s.elem != nil:
		return map[schema.Kind]string{schema.List: "[]", schema.Optional: "?", schema.Bulk: "bulk "}[s.kind] + s.elem.String()
	}
	return s.number + map[schema.Kind]string{schema.Bool: "bool", schema.String: "string", schema.Ref: "ref"}[s.kind]
}

func (s *shape) lowest() int64 {
	if s.number[0] == 'u' {
		return 0
	}
	return -s.limit
}

func source(decls []*decl, version int) string {
	var b strings.Builder
	for _, d := range decls {
		switch {
		case d == decls[len(decls)-1]:
			fmt.Fprintf(&b, "asset %s \"ITEM\" version %d {\n", d.name, version)
		case d.base != "":
			fmt.Fprintf(&b, "%s %s: %s {\n", map[bool]string{true: "enum", false: "flags"}[d.kind == schema.Enum], d.name, d.base)
		default:
			fmt.Fprintf(&b, "%s %s {\n", map[bool]string{true: "struct", false: "union"}[d.kind == schema.Struct], d.name)
		}
		for _, m := range d.members {
			if d.base != "" {
				fmt.Fprintf(&b, "  %s = %d", m.name, m.number)
			} else {
				fmt.Fprintf(&b, "  %s: %s", m.name, m.shape)
				if m.preset != nil {
					b.WriteString(" = " + literal(m.shape, m.preset))
				}
				if n := m.shape.innermost(); n.limit != 0 {
					fmt.Fprintf(&b, " @range(%d, %d)", n.lowest(), n.limit)
				}
				if m.shape.kind == schema.List && m.number%2 == 1 {
					b.WriteString(" @reversed")
				}
			}
			if m.was != "" {
				fmt.Fprintf(&b, " @was(%q)", m.was)
			}
			b.WriteString(m.attributes + ",\n")
		}
		b.WriteString("}\n")
	}
	return b.String()
}

func literal(s *shape, v *value) string {
	var parts []string
	for _, item := range v.items {
		parts = append(parts, literal(s.elem, item))
	}
	for i := 0; s.decl != nil && i < len(s.decl.members); i++ {
		if m := s.decl.members[i]; v.fields[m] != nil {
			parts = append(parts, m.name)
		}
	}
	switch s.kind {
	case schema.Uint:
		return v.number.Text('f', -1)
	case schema.Bool:
		return strconv.FormatBool(v.number.Sign() != 0)
	case schema.String:
		return strconv.Quote(v.text)
	case schema.Enum, schema.Optional:
		return append(parts, "null")[0]
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

// carry returns what v, or nothing if it is nil, becomes under a shape.
func carry(s *shape, v, preset *value) *value {
	if v == nil && preset != nil {
		return preset
	} else if v == nil {
		v = &value{number: new(big.Float)}
		if s.elem != nil {
			v.kind = schema.Optional
		} else if s.kind == schema.Ref {
			v.number.SetUint64(schema.NoRef)
		}
	}
	next := &value{number: v.number, text: v.text, fields: map[*member]*value{}}
	switch {
	case s.elem != nil:
		items := v.items
		if v.kind == schema.Uint || s.kind == schema.Optional && v.kind != schema.Optional {
			items = []*value{v}
		}
		if next.kind = schema.List; s.kind == schema.Optional {
			next.kind = s.kind
		}
		presetAt := func(i int) *value {
			if preset == nil || i >= len(preset.items) {
				return nil
			}
			return preset.items[i]
		}
		for _, item := range items {
			next.items = append(next.items, carry(s.elem, item, presetAt(0)))
		}
		for i := len(items); s.kind == schema.Array && i < s.length; i++ {
			next.items = append(next.items, carry(s.elem, nil, presetAt(i)))
		}
	case s.limit != 0 && v.number.Cmp(big.NewFloat(float64(s.limit))) > 0:
		next.number = big.NewFloat(float64(s.limit))
	case s.limit != 0 && v.number.Cmp(big.NewFloat(float64(s.lowest()))) < 0:
		next.number = big.NewFloat(float64(s.lowest()))
	case s.decl != nil:
		for _, m := range s.decl.members {
			if old := v.fields[m]; old != nil && m.shape == nil {
				next.fields[m] = old
			} else if old != nil || s.kind == schema.Struct {
				next.fields[m] = carry(m.shape, old, m.preset)
			}
		}
		if s.kind == schema.Enum && len(next.fields) == 0 {
			if preset != nil {
				return preset
			}
			next.fields[s.decl.members[slices.IndexFunc(s.decl.members, func(m *member) bool { return m.number == 0 })]] = &value{}
		}
	}
	return next
}

// lower gives a value as the cooker takes it.
func lower(s *shape, v *value) (w wire.Value) {
	for _, item := range v.items {
		w.Items = append(w.Items, lower(s.elem, item))
	}
	switch {
	case s.kind == schema.Bulk:
		bits, _ := strconv.Atoi(s.innermost().number[1:])
		return wire.Value{Text: string(flatten(nil, w.Items, bits/8))}
	case s.kind == schema.String:
		w.Text = v.text
	case s.number == "f32":
		x, _ := v.number.Float32()
		w.Bits = uint64(math.Float32bits(x))
	case s.number == "f64":
		x, _ := v.number.Float64()
		w.Bits = math.Float64bits(x)
	case s.decl != nil:
		for i, m := range s.decl.members {
			if v.fields[m] == nil {
				continue
			} else if m.shape == nil {
				w.Bits |= m.number
				continue
			}
			item := lower(m.shape, v.fields[m])
			if m.attributes != "" && m.shape.kind < schema.List {
				item = wire.Value{Items: []wire.Value{item}}
			}
			if w.Items = append(w.Items, item); s.kind == schema.Union {
				w.Bits = uint64(i + 1)
			}
		}
	case s.elem == nil && v.number.Sign() < 0:
		n, _ := v.number.Int64()
		w.Bits = uint64(n)
	case s.elem == nil:
		w.Bits, _ = v.number.Uint64()
	}
	return w
}

func flatten(b []byte, items []wire.Value, size int) []byte {
	for _, item := range items {
		for i := 0; i < size && item.Items == nil; i++ {
			b = append(b, byte(item.Bits>>(8*i)))
		}
		b = flatten(b, item.Items, size)
	}
	return b
}
