// Package table turns CSV into the tree that JSON would give for a list of structs.
// Text has no types, so the row's type guides it: in finding the header and the
// separator, and in reading each cell. It checks no range.
package table

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/lazy"
	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/source/csv"
	"github.com/abuild/abuild/internal/source/json"
)

const (
	maxColumns = 16384 // as in Excel
	headerRows = 100   // how far down the header may be
	maxFaults  = 100   // more than are shown
)

// Fault is a wrong cell.
type Fault struct {
	At  json.Place
	Err error
}

// Faults are the wrong cells of a table, so that one build can report them all.
type Faults []Fault

func (f Faults) Error() string { return f[0].Err.Error() }

// Unwrap returns the first.
func (f Faults) Unwrap() error { return f[0].Err }

// Parse returns a list with an object for each row. Keys and members of enums are
// spelled as in the schema, and empty cells are left out. If the error is Faults,
// the list holds the rows that have none.
func Parse(data []byte, row *schema.Type) (*json.Value, error) {
	file, err := csv.Open(data)
	if err != nil {
		return nil, err
	}
	t := table{file: file, size: len(data)}
	if err := t.findHeader(row); err != nil {
		return nil, err
	}
	if t.bind(row); t.faults != nil {
		return &json.Value{Place: t.header[0].Place, Kind: json.List}, t.faults
	}
	list, err := t.rows()
	if t.numbers.surveyed = true; err == nil && t.numbers.doubted {
		list, err = t.rows()
	}
	if err == nil && t.faults != nil {
		return list, t.faults
	}
	return list, err
}

type table struct {
	file      *csv.File
	size      int
	separator rune
	header    []csv.Cell
	root      *node
	columns   []*node // nil where the header has a comment or nothing
	numbers   numbers
	budget    int // of values that no cell holds, which a small file could multiply
	faults    Faults
	spoilt    bool // whether the row at hand has a fault
}

func (t *table) fault(at json.Place, err error) {
	if t.spoilt = true; len(t.faults) < maxFaults {
		t.faults = append(t.faults, Fault{at, err})
	}
}

// findHeader takes the row, and the separator, that name the most fields.
func (t *table) findHeader(row *schema.Type) error {
	best, names := 0, fieldNames(row)
	var first []csv.Cell
	for _, separator := range t.file.Separators {
		seen := 0
		for cells, err := range t.file.Rows(separator) {
			if first == nil {
				first = cells
			}
			// A lone cell is more likely a title than the header of as good a row.
			n := likeness(cells, row, names)
			if err == nil && (n > best || n == best && len(t.header) == 1 && len(cells) > 1) {
				best, t.separator, t.header = n, separator, cells
			}
			if seen++; seen == headerRows || best >= 2*len(names) {
				break
			}
		}
	}
	fix := "start with a row that names fields of " + row.Name + ": " + strings.Join(names, ", ")
	switch {
	case first == nil:
		return &cook.Problem{Text: "is a table with no rows", Fix: fix}
	case best == 0:
		return first[0].Problem("this table has no header", fix)
	case len(t.header) > maxColumns:
		return t.header[maxColumns].Problem(fmt.Sprintf("a table has at most %d columns", maxColumns), "")
	case len(t.header) == 1 && len(t.file.Separators) > 1 && t.isHeader(csv.NoSeparator):
		t.separator = csv.NoSeparator
	}
	return nil
}

// isHeader reports whether another separator gives the same header.
func (t *table) isHeader(separator rune) bool {
	for cells := range t.file.Rows(separator) {
		if cells[0].Line >= t.header[0].Line {
			return slices.Equal(cells, t.header)
		}
	}
	return false
}

func (t *table) rows() (*json.Value, error) {
	list := &json.Value{Place: t.header[0].Place, Kind: json.List}
	t.budget, t.numbers.separator, t.faults = 1<<20+8*t.size, t.separator, nil
	for cells, err := range t.file.Rows(t.separator) {
		if line := cells[0].Line; line <= list.Line {
			if line < list.Line && err == nil && t.isData(cells) {
				return nil, cells[0].Problem(fmt.Sprintf("this row looks like data, and lies above the header on line %d", list.Line), `move it below, or start it with "# " if it is a comment`)
			}
			continue
		}
		if skip, err := t.skips(cells); err != nil {
			return nil, err
		} else if skip {
			continue
		}
		var item json.Value
		if err == nil {
			item, err = t.row(cells)
		}
		if err != nil {
			return nil, err
		}
		if len(item.Items) > 0 && !t.spoilt {
			list.Items = append(list.Items, item)
		}
	}
	if last := len(list.Items) - 1; last > 1 && t.faults == nil && isTotal(&list.Items[last], list.Items[:last]) {
		return nil, list.Items[last].Problem("this row looks like the total of those above it", `start it with "# " to make it a comment; if it is data, move it up`)
	}
	return list, nil
}

var totalLabel = lazy.Regexp(`(?i)^((grand )?totals?|totale|totaal|sum|summe|somme|suma|gesamt|итого):?$`)

// isTotal reports whether a row is named as a total, and has a column's sum.
func isTotal(row *json.Value, above []json.Value) bool {
	if !slices.ContainsFunc(row.Items, func(v json.Value) bool { return totalLabel().MatchString(v.Text) }) {
		return false
	}
	return slices.ContainsFunc(row.Items, func(total json.Value) bool {
		rest, err := total.Float(64)
		for i := 0; i < len(above) && err == nil; i++ {
			if v := above[i].Get(total.Key); v != nil {
				x, _ := v.Float(64)
				rest -= x
			}
		}
		return err == nil && math.Abs(rest) <= 0.5
	})
}

// isData tells a title from a row that sorting has moved above the header.
func (t *table) isData(cells []csv.Cell) bool {
	trial := *t
	trial.faults = nil
	item, err := trial.row(cells)
	t.budget = trial.budget
	return err == nil && !trial.spoilt && !strings.HasPrefix(cells[0].Text, "#") && len(item.Items) > max(1, len(t.root.children)/2) &&
		slices.ContainsFunc(item.Items, func(v json.Value) bool { return v.Kind != json.String })
}

var (
	commentRow = lazy.Regexp(`^((#+|//)(\s|$)|\x60{3}\w*$)`)     // or Markdown's fence
	hashedText = lazy.Regexp(`^#(\d|([[:xdigit:]]{3,4}){1,2}$)`) // a rank or a colour
)

// skips reports whether a row is a comment, or the header again.
func (t *table) skips(cells []csv.Cell) (bool, error) {
	switch first := cells[0]; {
	case commentRow().MatchString(first.Text) && (len(cells) == 1 || !formulaError().MatchString(first.Text)): // ### fills a narrow column.
		return true, nil
	case !strings.HasPrefix(first.Text, "#") || formulaError().MatchString(first.Text):
		return len(cells) > 1 && slices.EqualFunc(cells, t.header, func(a, b csv.Cell) bool { return a.Text == b.Text }), nil
	case t.columns[0] == nil || t.columns[0].typ.Kind != schema.String:
		return true, nil
	case hashedText().MatchString(first.Text):
		return false, nil
	default:
		return false, first.Problem(fmt.Sprintf("%.60q could be text, or the start of a comment", first.Text), "put a space after # for a comment; for text, put another column first")
	}
}

func (t *table) row(cells []csv.Cell) (json.Value, error) {
	t.spoilt = false
	for i, cell := range cells {
		if cell.Text == "" || i < len(t.header) && t.header[i].Text != "" {
			continue
		}
		fix := `name the column, with "#" first if it is a comment`
		if i >= len(t.header) && t.separator != '\t' {
			fix = fmt.Sprintf("put quotes around a cell that holds %q, or %s", t.separator, fix)
		}
		t.fault(cell.Place, cell.Problem(fmt.Sprintf("%.60q is in column %d, which the header on line %d does not name", cell.Text, i+1, t.header[0].Line), fix))
		return json.Value{}, nil
	}
	item, _, err := t.gather(t.root, cells)
	item.Place = cells[0].Place
	return item, err
}

// gather returns a node's value in one row, and false if all its cells are empty.
func (t *table) gather(n *node, cells []csv.Cell) (v json.Value, filled bool, err error) {
	if n.children == nil {
		if n.column >= len(cells) || cells[n.column].Text == "" {
			return v, false, nil
		}
		if v, err = t.cell(cells[n.column], n.typ, n.title); err != nil {
			t.fault(cells[n.column].Place, err)
		}
		return v, err == nil, nil
	}
	if v.Kind = json.List; n.typ.Fields != nil {
		v.Kind = json.Object
	}
	var indices []int
	for _, child := range n.children {
		if child.column >= len(cells) {
			continue
		}
		item, filled, err := t.gather(child, cells)
		if err != nil {
			return v, false, err
		} else if !filled {
			continue
		}
		if v.Kind == json.Object {
			item.Key, item.KeyPlace = n.typ.Fields[child.index].Name, item.Place
		}
		v.Items, indices = append(v.Items, item), append(indices, child.index)
	}
	if len(v.Items) == 0 {
		return v, false, nil
	}
	v.Place = v.Items[0].Place
	if n.typ.Kind == schema.Array && len(v.Items) < n.typ.Len {
		given := v.Items
		if v, err = t.blank(n.typ, n.fallback, v.Place); err != nil {
			return v, false, err
		}
		for i, index := range indices {
			v.Items[index] = given[i]
		}
	}
	return v, true, nil
}
