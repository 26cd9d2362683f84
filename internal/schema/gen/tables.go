package gen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/schema/migrate"
	"github.com/abuild/abuild/internal/schema/wire"
)

// tables are the rows with which the runtime validates and migrates one type, in
// whatever language declares it. abuild/versions.h gives their meaning.
type tables struct {
	steps   []step
	rules   []rule
	members []member
	texts   []byte

	planned   map[*migrate.Rule]int
	constants map[constantKey]int
	// Equal rules, and equal runs of members, are written once.
	rows map[rule]int
	runs map[string]int
}

type step struct {
	name               string
	version            uint32
	size, layout, rule int
}

type rule struct {
	op                 string
	from, to           side
	item, first, count int
	low, high          uint64
	name               string
}

type member struct {
	from, to uint64
	rule     int
}

type side struct {
	form                    string
	section                 schema.Section
	alignment, size, length int
	reversed                bool
}

// constantKey tells values that share their items, which are many in a large array.
type constantKey struct {
	t     *schema.Type
	items *wire.Value
}

// The members of ab_migration_op and ab_migration_form, in order.
var (
	opOrder   = strings.Fields("COPY CONSTANT TEXT NUMBER ENUM FLAGS STRUCT UNION ITEMS")
	formOrder = strings.Fields("ARRAY STRING OPTIONAL ONE BULK INLINE UINT INT FLOAT")
)

// numbers are the fields of an ab_migration_side.
func (s side) numbers() []any {
	return []any{max(slices.Index(formOrder, s.form), 0), int(s.section), s.alignment, map[bool]int{true: 1}[s.reversed], s.size, s.length}
}

// C has no empty array, so members and texts start with an entry that nothing uses.
func newTables() *tables {
	return &tables{planned: map[*migrate.Rule]int{}, constants: map[constantKey]int{}, rows: map[rule]int{},
		runs: map[string]int{}, members: []member{{}}, texts: []byte{0}}
}

func (c *tables) addOlder(t *schema.Type, older []*schema.Type) error {
	versions := append(slices.Clip(older), t)
	for i, old := range older {
		if err := c.addStep(old, versions[i+1]); err != nil {
			return err
		}
	}
	return nil
}

func (c *tables) addStep(old, next *schema.Type) error {
	layout, err := migrate.Plan(old, old)
	if err != nil {
		return err
	}
	way := layout
	if next != old {
		if way, err = migrate.Plan(old, next); err != nil {
			return err
		}
	}
	c.steps = append(c.steps, step{schema.Snake(old.Name), old.Version, old.Size, c.rule(layout), c.rule(way)})
	return nil
}

// describe returns the tables of each asset for a language that has no generated
// validator. So their last step is the current version's.
func describe(types []*schema.Type, older map[string][]*schema.Type) (map[*schema.Type]*tables, error) {
	all := map[*schema.Type]*tables{}
	for _, t := range types {
		if !t.IsAsset() {
			continue
		}
		all[t] = newTables()
		if err := all[t].addOlder(t, older[t.Name]); err != nil {
			return nil, err
		}
		if err := all[t].addStep(t, t); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func spell[T any](rows []T, one func(T) string) (lines []string) {
	for _, row := range rows {
		lines = append(lines, one(row))
	}
	return lines
}

// rowFormats spell a row of each table, given its fields in order.
type rowFormats struct{ step, rule, side, member string }

func (c *tables) spell(f rowFormats) (steps, rules, members []string) {
	steps = spell(c.steps, func(s step) string { return fmt.Sprintf(f.step, s.name, s.version, s.size, s.layout, s.rule) })
	rules = spell(c.rules, func(r rule) string {
		from, to := fmt.Sprintf(f.side, r.from.numbers()...), fmt.Sprintf(f.side, r.to.numbers()...)
		return fmt.Sprintf(f.rule, slices.Index(opOrder, r.op), from, to, r.item, r.first, r.count, r.low, r.high, r.name)
	})
	return steps, rules, spell(c.members, func(m member) string { return fmt.Sprintf(f.member, m.from, m.to, m.rule) })
}

func (c *tables) textRows() (rows []string) {
	for chunk := range slices.Chunk(c.texts, 20) {
		rows = append(rows, strings.Join(spell(chunk, func(b byte) string { return strconv.Itoa(int(b)) }), ", "))
	}
	return rows
}
