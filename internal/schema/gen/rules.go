package gen

import (
	"fmt"
	"math"
	"reflect"

	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/schema/migrate"
	"github.com/abuild/abuild/internal/schema/wire"
)

var forms = map[schema.Kind]string{schema.Uint: "UINT", schema.Bool: "UINT", schema.Int: "INT", schema.Float: "FLOAT",
	schema.List: "ARRAY", schema.String: "STRING", schema.Optional: "OPTIONAL", schema.Box: "ONE", schema.Bulk: "BULK"}

func sideOf(t *schema.Type) side {
	if t.IsPointer() {
		return side{form: forms[t.Kind], section: t.Section, alignment: t.TargetAlign(), size: t.Elem.Size, reversed: t.Reversed}
	} else if t.Kind == schema.Array {
		return inline(t.Elem, t.Len)
	}
	return side{form: forms[t.Kind], alignment: t.Align, size: t.Size}
}

func inline(item *schema.Type, count int) side {
	return side{form: "INLINE", size: item.Size, length: count}
}

func (c *tables) add(r rule) int {
	if _, known := c.rows[r]; !known {
		c.rows[r], c.rules = len(c.rules), append(c.rules, r)
	}
	return c.rows[r]
}

func (c *tables) run(members []member) (first, count int) {
	key := fmt.Sprint(members)
	if _, known := c.runs[key]; !known {
		c.runs[key], c.members = len(c.members), append(c.members, members...)
	}
	return c.runs[key], len(members)
}

func (c *tables) copyOf(t *schema.Type) int {
	return c.add(rule{op: "COPY", to: side{size: t.Size}})
}

func (c *tables) rule(r *migrate.Rule) int {
	switch r.Op {
	case migrate.Copy:
		return c.copyOf(r.To)
	case migrate.Constant:
		return c.constant(r.To, r.Value)
	case migrate.Struct, migrate.Union:
		return c.record(r)
	}
	row := rule{op: "ITEMS", from: sideOf(r.From), to: sideOf(r.To)}
	switch r.Op {
	case migrate.Number:
		row.op = "NUMBER"
		if limits := r.To.Range; limits != nil {
			row.count, row.low, row.high = 1, limitBits(r.To, limits.Min), limitBits(r.To, limits.Max)
		} else if r.To.Kind == schema.Bool {
			row.count, row.high = 1, 1
		}
	case migrate.Enum, migrate.Flags:
		var members []member
		for _, m := range r.Members {
			members = append(members, member{m.From, m.To, 0})
		}
		row.op, row.low = map[migrate.Op]string{migrate.Enum: "ENUM", migrate.Flags: "FLAGS"}[r.Op], r.Value.Bits
		row.first, row.count = c.run(members)
	case migrate.Text:
		row.item = c.copyOf(r.To.Elem)
	case migrate.Wrap:
		row.item, row.from = c.rule(r.Item), inline(r.From, 1)
	case migrate.Unwrap:
		row.item, row.to = c.rule(r.Item), inline(r.To, 1)
	case migrate.Items:
		if row.item = c.rule(r.Item); r.From.Len < r.To.Len {
			row.first, row.count = c.fill(r.To.Elem, r.Value.Items[r.From.Len:])
		}
	}
	return c.add(row)
}

func limitBits(t *schema.Type, l *schema.Literal) uint64 {
	if t.Kind == schema.Float {
		return math.Float64bits(l.Float)
	}
	return wire.Default(t, l).Bits
}

// record takes its row before its members do, since they may lead back to it.
func (c *tables) record(r *migrate.Rule) int {
	if index, known := c.planned[r]; known {
		return index
	}
	index := len(c.rules)
	c.planned[r], c.rules = index, append(c.rules, rule{})
	row := rule{op: "STRUCT", from: sideOf(r.From), to: sideOf(r.To), name: r.From.Name}
	if r.Op == migrate.Union {
		row.op = "UNION"
	}
	var members []member
	for _, m := range r.Members {
		switch {
		case r.Op == migrate.Struct:
			members = append(members, member{uint64(r.From.Fields[m.From].Offset), uint64(r.To.Fields[m.To].Offset), c.rule(m.Rule)})
		case m.Rule == nil:
			members = append(members, member{0, 0, 0})
		default:
			members = append(members, member{m.From, m.To, c.rule(m.Rule)})
		}
	}
	row.first, row.count = c.run(members)
	c.rules[index] = row
	return index
}

// constant adds a rule that writes v and reads nothing.
func (c *tables) constant(t *schema.Type, v wire.Value) int {
	row := rule{op: "STRUCT", to: sideOf(t)}
	switch {
	case t.Kind < schema.Struct:
		return c.add(rule{op: "CONSTANT", to: side{size: t.Size}, low: v.Bits})
	case v.Text != "":
		row.op, row.first, row.count = "TEXT", len(c.texts), len(v.Text)
		c.texts = append(c.texts, v.Text...)
		return c.add(row)
	case len(v.Items) == 0:
		return c.add(rule{op: "STRUCT"})
	}
	key := constantKey{t, &v.Items[0]}
	if index, known := c.constants[key]; known {
		return index
	}
	var members []member
	switch t.Kind {
	case schema.Struct:
		for i, f := range t.Fields {
			members = append(members, member{0, uint64(f.Offset), c.constant(f.Type, v.Items[i])})
		}
		row.first, row.count = c.run(members)
	case schema.Union:
		f, tag := t.Fields[v.Bits-1], c.add(rule{op: "CONSTANT", to: side{size: 4}, low: v.Bits})
		row.first, row.count = c.run([]member{{0, 0, tag}, {0, uint64(f.Offset), c.constant(f.Type, v.Items[0])}})
	default:
		row.op, row.from, row.to.length = "ITEMS", inline(t.Elem, 0), len(v.Items)
		row.first, row.count = c.fill(t.Elem, v.Items)
	}
	c.constants[key] = c.add(row)
	return c.constants[key]
}

// fill adds the members that make new items. The runtime repeats the last.
func (c *tables) fill(t *schema.Type, items []wire.Value) (first, count int) {
	for n := len(items); n > 1 && reflect.DeepEqual(&items[n-1], &items[n-2]); n-- {
		items = items[:n-1]
	}
	var members []member
	for _, item := range items {
		members = append(members, member{0, 0, c.constant(t, item)})
	}
	return c.run(members)
}
