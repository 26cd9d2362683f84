package table

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/lazy"
	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/source/csv"
)

// node is a part of the row that one column fills, or that its children's columns do.
type node struct {
	typ      *schema.Type
	fallback *schema.Literal // its default, if it has one
	index    int             // among its parent's fields or elements
	column   int             // the first that lies in it
	title    string          // of that column
	children []*node         // in order of index
}

// fold drops what people vary in a name: "Max HP" is max_hp.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// find returns the index of the one name that is meant, or -1.
func find(word string, names []string) int {
	if i := slices.Index(names, word); i >= 0 {
		return i
	}
	found, folded := -1, fold(word)
	for i, name := range names {
		if fold(name) == folded {
			if found >= 0 {
				return -1
			}
			found = i
		}
	}
	return found
}

func fieldNames(t *schema.Type) []string {
	names := make([]string, len(t.Fields))
	for i, f := range t.Fields {
		names[i] = f.Name
	}
	return names
}

// findField is find among the names of t's fields, and then among their earlier ones.
func findField(word string, t *schema.Type, names []string) int {
	if i := find(word, names); i >= 0 {
		return i
	}
	return slices.IndexFunc(t.Fields, func(f *schema.Field) bool { return f.Was != nil && find(word, f.Was) >= 0 })
}

func isComment(title string) bool {
	title = strings.TrimSpace(title)
	return strings.HasPrefix(title, "#") || strings.HasPrefix(title, "//")
}

// steps splits "drops[0].item" into drops, 0 and item.
func steps(title string) []string {
	return strings.FieldsFunc(strings.TrimSpace(title), func(r rune) bool { return r == '.' || r == '[' || r == ']' })
}

// likeness scores a row as a header: 2 for each field that it names, 1 for a near miss.
func likeness(cells []csv.Cell, row *schema.Type, names []string) (sum int) {
	scores := make([]int, len(names))
	for _, cell := range cells[:min(len(cells), maxColumns)] {
		// With the wrong separator, a cell holds a whole row.
		path := steps(cell.Text)
		if len(path) == 0 || len(cell.Text) > 1000 || isComment(cell.Text) || strings.ContainsAny(cell.Text, ",;\t|") {
			continue
		}
		if i := findField(path[0], row, names); i >= 0 {
			scores[i] = 2
		} else if i := slices.Index(names, nearest(path[0], names)); i >= 0 {
			scores[i] = max(scores[i], 1)
		}
	}
	for _, score := range scores {
		sum += score
	}
	return sum
}

var unit = lazy.Regexp(`\s*\(.*`)

func nearest(word string, names []string) string {
	return diag.Nearest(unit().ReplaceAllString(word, ""), names)
}

// inner looks through what a table does not show.
func inner(t *schema.Type) *schema.Type {
	for t.Kind == schema.Optional || t.Kind == schema.Box {
		t = t.Elem
	}
	return t
}

// bind gives each column its place in the row.
func (t *table) bind(row *schema.Type) {
	t.root, t.columns = &node{typ: row}, make([]*node, len(t.header))
	for i, cell := range t.header {
		if cell.Text == "" || isComment(cell.Text) || len(t.faults) == maxFaults {
			continue
		}
		var err error
		if t.columns[i], err = t.root.add(i, cell); err != nil {
			t.fault(cell.Place, err)
		}
	}
}

// add returns the node below n that a column fills.
func (n *node) add(column int, cell csv.Cell) (*node, error) {
	at, path := n, steps(cell.Text)
	if len(path) == 0 || len(path) > schema.MaxDepth {
		path = []string{cell.Text}
	}
	// No node joins the tree until the whole title is known to be right.
	nodes := make([]*node, len(path))
	for depth, step := range path {
		child, err := at.step(strings.TrimSpace(step), cell)
		if err != nil {
			return nil, err
		}
		child.column, child.title = column, strings.TrimSpace(cell.Text)
		nodes[depth], at = child, child
	}
	at = n
	for depth, child := range nodes {
		j, exists := slices.BinarySearchFunc(at.children, child.index, func(n *node, index int) int { return cmp.Compare(n.index, index) })
		if !exists {
			at.children = slices.Insert(at.children, j, child)
		}
		if at = at.children[j]; exists && (at.children == nil || depth == len(path)-1) {
			return nil, cell.Problem(fmt.Sprintf("columns %d and %d, %.60q and %.60q, fill the same field", at.column+1, column+1, at.title, child.title), `remove one, or put "#" before its name`)
		}
	}
	return at, nil
}

// step returns a new node for the part of n that a word of a column's title names.
func (n *node) step(word string, cell csv.Cell) (*node, error) {
	switch t := n.typ; t.Kind {
	case schema.Struct, schema.Union:
		names := fieldNames(t)
		if i := findField(word, t, names); i >= 0 {
			return &node{typ: inner(t.Fields[i].Type), fallback: t.Fields[i].Default, index: i}, nil
		}
		fix := "its fields are " + strings.Join(names, ", ") + `; put "#" before the name of a column of comments`
		if near := nearest(word, names); near != "" {
			fix = fmt.Sprintf("did you mean %q?", near)
		}
		return nil, cell.Problem(fmt.Sprintf("%s has no field %.60q", t.Name, word), fix)
	case schema.Array, schema.List, schema.Bulk:
		i, err := strconv.Atoi(word)
		if axis := strings.Index("xyzwrgba", fold(word)); len(fold(word)) == 1 && axis >= 0 && t.Kind == schema.Array && t.Len <= 4 {
			i, err = axis%4, nil
		}
		if err != nil || i < 0 {
			return nil, cell.Problem(fmt.Sprintf("the column %.60q has %.60q where a list needs an index", cell.Text, word), "number the elements, as in drops[0].item")
		} else if t.Kind == schema.Array && i >= t.Len {
			return nil, cell.Problem(fmt.Sprintf("the column %.60q is past the end of an array of %d", cell.Text, t.Len), "count from 0")
		}
		return &node{typ: inner(t.Elem), fallback: element(n.fallback, i), index: i}, nil
	default:
		return nil, cell.Problem(fmt.Sprintf("the column %.60q names a part %.60q of a field that has no parts", cell.Text, word), "remove it from the name")
	}
}

func element(list *schema.Literal, i int) *schema.Literal {
	if list == nil || i >= len(list.Items) {
		return nil
	}
	return list.Items[i]
}
