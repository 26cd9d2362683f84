package gen

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/schema/migrate"
	"github.com/abuild/abuild/internal/schema/wire"
)

// assetType writes the function that describes an asset's type to the runtime, with
// the tables that migrate its older versions. abuild/versions.h gives their meaning.
func (c cOutput) assetType(t *schema.Type, older []*schema.Type) {
	validate := c.verb("validate_root_of", t)
	c.line("\nstatic inline int %s(ab_validator *c, const void *root) {", validate)
	c.line("    return %s(c, (const %s *)root);\n}", c.validatorOf(t), c.cType(t))
	c.line("\nstatic inline const ab_asset_type *%s(void) {", c.verb("type_of", t))
	tables := "0, NULL, NULL, NULL, NULL"
	if len(older) > 0 {
		if err := c.migrations(append(older[:len(older):len(older)], t)); err != nil && c.err == nil {
			c.err = err
		}
		tables = fmt.Sprintf("%d, migrations, rules, members, texts", len(older))
	}
	c.line("    static const ab_asset_type type = {\n        %q, %s, %s, %d,\n        %s, %s};\n    return &type;\n}",
		schema.Snake(t.Name), c.constant(t, "magic"), c.constant(t, "version"), t.Size, validate, tables)
}

// getter writes what the runtime has itself for a built-in type.
func (c cOutput) getter(t *schema.Type) {
	c.line("\n/* The root of a loaded asset, once %s() is registered with the store.", c.verb("type_of", t))
	c.line(" * NULL for a stale handle or another type. */")
	c.line("static inline const %s *%s(const ab_store *store, ab_handle handle) {", c.cType(t), c.verb("get", t))
	c.line("    return (const %s *)ab_get(store, handle, %s);\n}", c.cType(t), c.constant(t, "magic"))
}

func (c cOutput) migrations(versions []*schema.Type) error {
	// C has no empty array, so members and texts start with an entry that nothing uses.
	tables := cTables{planned: map[*migrate.Rule]int{}, constants: map[constantKey]int{}, rows: map[string]int{},
		runs: map[string]int{}, members: []string{"{0u, 0u, 0}"}, texts: []byte{0}}
	var steps []string
	for i, old := range versions[:len(versions)-1] {
		layout, err := migrate.Plan(old, old)
		if err != nil {
			return err
		}
		rule, err := migrate.Plan(old, versions[i+1])
		if err != nil {
			return err
		}
		steps = append(steps, fmt.Sprintf("{%q, %du, %d, %d, %d}", schema.Snake(old.Name), old.Version, old.Size, tables.rule(layout), tables.rule(rule)))
	}
	var texts []string
	for chunk := range slices.Chunk(tables.texts, 20) {
		var numbers []string
		for _, b := range chunk {
			numbers = append(numbers, strconv.Itoa(int(b)))
		}
		texts = append(texts, strings.Join(numbers, ", "))
	}
	array := func(declaration string, rows []string) {
		c.line("    static const %s[] = {\n        %s,\n    };", declaration, strings.Join(rows, ",\n        "))
	}
	array("ab_migration migrations", steps)
	array("ab_migration_rule rules", tables.rules)
	array("ab_migration_member members", tables.members)
	array("uint8_t texts", texts)
	return nil
}

// cTables are the rows of the arrays of one type's migrations.
type cTables struct {
	rules, members []string
	texts          []byte

	planned    map[*migrate.Rule]int
	constants  map[constantKey]int
	rows, runs map[string]int // equal rules, and equal runs of members, are written once
}

// constantKey tells values that share their items, which are many in a large array.
type constantKey struct {
	t     *schema.Type
	items *wire.Value
}

type cSide struct {
	form                    string
	section                 schema.Section
	alignment, size, length int
	reversed                bool
}

func (s cSide) String() string {
	if s.form == "" {
		return fmt.Sprintf("{0, 0, %d, 0, %d, 0}", s.alignment, s.size)
	}
	return fmt.Sprintf("{AB_FORM_%s, %d, %d, %d, %d, %d}", s.form, s.section, s.alignment, map[bool]int{true: 1}[s.reversed], s.size, s.length)
}

var cForms = map[schema.Kind]string{schema.Uint: "UINT", schema.Bool: "UINT", schema.Int: "INT", schema.Float: "FLOAT",
	schema.List: "ARRAY", schema.String: "STRING", schema.Optional: "OPTIONAL", schema.Box: "ONE", schema.Bulk: "BULK"}

func sideOf(t *schema.Type) cSide {
	if t.IsPointer() {
		return cSide{form: cForms[t.Kind], section: t.Section, alignment: t.TargetAlign(), size: t.Elem.Size, reversed: t.Reversed}
	} else if t.Kind == schema.Array {
		return inline(t.Elem, t.Len)
	}
	return cSide{form: cForms[t.Kind], alignment: t.Align, size: t.Size}
}

func inline(item *schema.Type, count int) cSide {
	return cSide{form: "INLINE", size: item.Size, length: count}
}

type cRule struct {
	op                 string
	from, to           cSide
	item, first, count int
	low, high          uint64
	name               string
}

func (r cRule) String() string {
	name := "NULL"
	if r.name != "" {
		name = `"` + r.name + `"`
	}
	return fmt.Sprintf("{AB_MIGRATE_%s, %s, %s, %d, %d, %d, %#xu, %#xu, %s}", r.op, r.from, r.to, r.item, r.first, r.count, r.low, r.high, name)
}

func (c *cTables) add(r cRule) int {
	row := r.String()
	if _, known := c.rows[row]; !known {
		c.rows[row], c.rules = len(c.rules), append(c.rules, row)
	}
	return c.rows[row]
}

func cMemberRow(from, to uint64, rule int) string {
	return fmt.Sprintf("{%du, %du, %d}", from, to, rule)
}

func (c *cTables) run(members []string) (first, count int) {
	key := strings.Join(members, "")
	if _, known := c.runs[key]; !known {
		c.runs[key], c.members = len(c.members), append(c.members, members...)
	}
	return c.runs[key], len(members)
}

func (c *cTables) copyOf(t *schema.Type) int {
	return c.add(cRule{op: "COPY", to: cSide{size: t.Size}})
}

func (c *cTables) rule(r *migrate.Rule) int {
	switch r.Op {
	case migrate.Copy:
		return c.copyOf(r.To)
	case migrate.Constant:
		return c.constant(r.To, r.Value)
	case migrate.Struct, migrate.Union:
		return c.record(r)
	}
	row := cRule{op: "ITEMS", from: sideOf(r.From), to: sideOf(r.To)}
	switch r.Op {
	case migrate.Number:
		row.op = "NUMBER"
		if limits := r.To.Range; limits != nil {
			row.count, row.low, row.high = 1, limitBits(r.To, limits.Min), limitBits(r.To, limits.Max)
		} else if r.To.Kind == schema.Bool {
			row.count, row.high = 1, 1
		}
	case migrate.Enum, migrate.Flags:
		var members []string
		for _, m := range r.Members {
			members = append(members, cMemberRow(m.From, m.To, 0))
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
func (c *cTables) record(r *migrate.Rule) int {
	if index, known := c.planned[r]; known {
		return index
	}
	index := len(c.rules)
	c.planned[r], c.rules = index, append(c.rules, "")
	row := cRule{op: "STRUCT", from: sideOf(r.From), to: sideOf(r.To), name: r.From.Name}
	if r.Op == migrate.Union {
		row.op = "UNION"
	}
	var members []string
	for _, m := range r.Members {
		switch {
		case r.Op == migrate.Struct:
			members = append(members, cMemberRow(uint64(r.From.Fields[m.From].Offset), uint64(r.To.Fields[m.To].Offset), c.rule(m.Rule)))
		case m.Rule == nil:
			members = append(members, cMemberRow(0, 0, 0))
		default:
			members = append(members, cMemberRow(m.From, m.To, c.rule(m.Rule)))
		}
	}
	row.first, row.count = c.run(members)
	c.rules[index] = row.String()
	return index
}

// constant adds a rule that writes v and reads nothing.
func (c *cTables) constant(t *schema.Type, v wire.Value) int {
	row := cRule{op: "STRUCT", to: sideOf(t)}
	switch {
	case t.Kind < schema.Struct:
		return c.add(cRule{op: "CONSTANT", to: cSide{size: t.Size}, low: v.Bits})
	case v.Text != "":
		row.op, row.first, row.count = "TEXT", len(c.texts), len(v.Text)
		c.texts = append(c.texts, v.Text...)
		return c.add(row)
	case len(v.Items) == 0:
		return c.add(cRule{op: "STRUCT"})
	}
	key := constantKey{t, &v.Items[0]}
	if index, known := c.constants[key]; known {
		return index
	}
	var members []string
	switch t.Kind {
	case schema.Struct:
		for i, f := range t.Fields {
			members = append(members, cMemberRow(0, uint64(f.Offset), c.constant(f.Type, v.Items[i])))
		}
		row.first, row.count = c.run(members)
	case schema.Union:
		f, tag := t.Fields[v.Bits-1], c.add(cRule{op: "CONSTANT", to: cSide{size: 4}, low: v.Bits})
		row.first, row.count = c.run([]string{cMemberRow(0, 0, tag), cMemberRow(0, uint64(f.Offset), c.constant(f.Type, v.Items[0]))})
	default:
		row.op, row.from, row.to.length = "ITEMS", inline(t.Elem, 0), len(v.Items)
		row.first, row.count = c.fill(t.Elem, v.Items)
	}
	c.constants[key] = c.add(row)
	return c.constants[key]
}

// fill adds the members that make new items. The runtime repeats the last.
func (c *cTables) fill(t *schema.Type, items []wire.Value) (first, count int) {
	for n := len(items); n > 1 && reflect.DeepEqual(&items[n-1], &items[n-2]); n-- {
		items = items[:n-1]
	}
	var members []string
	for _, item := range items {
		members = append(members, cMemberRow(0, 0, c.constant(t, item)))
	}
	return c.run(members)
}
