package table

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/lazy"
	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/source/csv"
	"github.com/abuild/abuild/internal/source/json"
)

var formulaError = lazy.Regexp(`^(#(N/A|NV|NAME\?|(DIV/0|VALUE|WERT|REF|BEZUG|NUM|NULL|SPILL|CALC|ERROR)!|##+)|Err:5\d\d)$`)

// Spreadsheets save TRUE and FALSE in their user's language.
var (
	yes = strings.Fields("true 1 yes y x on wahr vrai verdadero vero verdadeiro waar sant sand sann tosi prawda pravda истина")
	no  = strings.Fields("false 0 no n off falsch faux falso onwaar falskt falsk usann epätosi fałsz nepravda ложь")
)

// cell reads text as a value of a type. title names its column.
func (t *table) cell(c csv.Cell, typ *schema.Type, title string) (json.Value, error) {
	text := strings.TrimSpace(c.Text)
	if formulaError().MatchString(text) && (typ.Kind != schema.String || strings.Trim(text, "#") != "") {
		return json.Value{}, c.Problem(fmt.Sprintf("%q is %.60s, which a spreadsheet shows in place of a value", title, text), "mend the formula or widen the column, and save again")
	}
	// ="007" is how a file keeps Excel from reading text as a number.
	if len(text) > 2 && strings.HasPrefix(text, `="`) && strings.HasSuffix(text, `"`) {
		text = text[2 : len(text)-1]
		c.Text = text
	}
	v := json.Value{Place: c.Place, Kind: json.String, Text: text}
	switch typ.Kind {
	case schema.String:
		v.Text = c.Text
	case schema.Ref:
	case schema.Uint, schema.Int, schema.Float:
		return t.numbers.read(csv.Cell{Place: c.Place, Text: text}, typ.Kind != schema.Float, title)
	case schema.Bool:
		word := strings.ToLower(text)
		if v.Kind, v.Text = json.Bool, strconv.FormatBool(slices.Contains(yes, word)); v.Text == "false" && !slices.Contains(no, word) {
			return v, c.Problem(fmt.Sprintf("%q is %.60q, and must be true or false", title, text), "write TRUE or FALSE, yes or no, or 1 or 0")
		}
	case schema.Enum:
		v.Text, _ = member(text, typ)
	default:
		if strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{") {
			return embedded(csv.Cell{Place: c.Place, Text: text}, title)
		} else if typ.Kind == schema.Flags {
			return flags(v, typ), nil
		} else if typ.Elem == nil || !isScalar(inner(typ.Elem)) {
			return v, c.Problem(fmt.Sprintf("%q has parts, which %.60q does not name", title, text), "give each part a column, as in stats.hp or drops[0].item, or write the cell as JSON")
		}
		return t.list(csv.Cell{Place: c.Place, Text: text}, typ, title)
	}
	return v, nil
}

func isScalar(t *schema.Type) bool { return t.Kind <= schema.Ref || t.Kind == schema.String }

// member returns the schema's spelling of a word, or else the word for the binder to refuse.
func member(word string, t *schema.Type) (string, bool) {
	names := make([]string, len(t.Values))
	for i, v := range t.Values {
		names[i] = v.Name
	}
	if i := find(word, names); i >= 0 {
		return names[i], true
	}
	return word, false
}

func flags(cell json.Value, t *schema.Type) json.Value {
	list := json.Value{Place: cell.Place, Kind: json.List}
	for part := range strings.FieldsFuncSeq(cell.Text, func(r rune) bool { return strings.ContainsRune("|,;+\n", r) }) {
		words := []string{part}
		if _, known := member(part, t); !known {
			words = strings.Fields(part)
		}
		for _, word := range words {
			if name, known := member(word, t); known || fold(cell.Text) != "none" && cell.Text != "0" {
				list.Items = append(list.Items, json.Value{Place: cell.Place, Kind: json.String, Text: name})
			}
		}
	}
	return list
}

var commaInNumber = lazy.Regexp(`\d,\d`)

// list splits a cell at the strongest separator that it holds.
func (t *table) list(c csv.Cell, typ *schema.Type, title string) (json.Value, error) {
	v, elem := json.Value{Place: c.Place, Kind: json.List}, inner(typ.Elem)
	numeric, separators := elem.Kind <= schema.Float, []string{"|", "\n", ";", ","}
	if numeric {
		separators = []string{"|", "\n", ";", ", ", " ", ","}
		c.Text = strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(c.Text, "("), ")"))
	}
	parts := []string{c.Text}
	if i := slices.IndexFunc(separators, func(s string) bool { return strings.Contains(c.Text, s) }); i >= 0 {
		parts = strings.Split(c.Text, separators[i])
		if numeric && separators[i] == "," && commaInNumber().MatchString(c.Text) && typ.Kind != schema.Array && couldBeOne(c.Text, elem) {
			return v, c.Problem(fmt.Sprintf("%q is %.60s, which could be one number or several", title, c.Text), `put "|" between numbers, or after the only one`)
		}
		if separators[i] == " " {
			parts = strings.Fields(c.Text)
		} else if strings.TrimSpace(parts[len(parts)-1]) == "" {
			parts = parts[:len(parts)-1]
		}
	}
	for _, part := range parts {
		item, err := t.cell(csv.Cell{Place: c.Place, Text: strings.TrimSpace(part)}, elem, title)
		if err != nil {
			return v, err
		}
		v.Items = append(v.Items, item)
	}
	return v, nil
}

// couldBeOne reports whether the commas in text could be a number's own.
func couldBeOne(text string, t *schema.Type) bool {
	n, ok := split(text)
	return ok && (t.Kind == schema.Float || n.doubtful || n.grouped)
}

// embedded reads a cell of JSON, all of which has the cell's place.
func embedded(c csv.Cell, title string) (json.Value, error) {
	v, err := json.Parse([]byte(c.Text))
	if p, ok := errors.AsType[*cook.Problem](err); ok {
		return json.Value{}, c.Problem(fmt.Sprintf("%q starts as JSON does, but %s", title, p.Text), p.Fix)
	} else if err != nil {
		return json.Value{}, err
	}
	move(v, c.Place)
	return *v, nil
}

func move(v *json.Value, to json.Place) {
	v.Place, v.KeyPlace = to, to
	for i := range v.Items {
		move(&v.Items[i], to)
	}
}

// blank spells out a default, since a list cannot leave an element out.
func (t *table) blank(typ *schema.Type, fallback *schema.Literal, at json.Place) (v json.Value, err error) {
	if t.budget -= 1 + typ.Len; t.budget < 0 {
		return v, at.Problem("the table leaves out too many elements of fixed arrays", "use a variable array, or give each array in one cell")
	}
	if fallback == nil {
		fallback = &schema.Literal{}
	}
	switch v.Place = at; typ.Kind {
	case schema.Uint:
		v.Kind, v.Text = json.Number, strconv.FormatUint(fallback.Uint, 10)
	case schema.Int:
		v.Kind, v.Text = json.Number, strconv.FormatInt(fallback.Int, 10)
	case schema.Float:
		v.Kind, v.Text = json.Number, strconv.FormatFloat(fallback.Float, 'g', -1, 64)
	case schema.Bool:
		v.Kind, v.Text = json.Bool, strconv.FormatBool(fallback.Uint != 0)
	case schema.Enum:
		v.Kind, v.Text = json.String, typ.NameOf(fallback.Uint)
	case schema.String:
		v.Kind, v.Text = json.String, fallback.Text
	case schema.Struct:
		v.Kind = json.Object
	case schema.Flags:
		v.Kind = json.List
		for _, flag := range typ.Values {
			if fallback.Uint&flag.Number != 0 {
				v.Items = append(v.Items, json.Value{Place: at, Kind: json.String, Text: flag.Name})
			}
		}
	case schema.Array, schema.List, schema.Bulk:
		v.Kind, v.Items = json.List, make([]json.Value, typ.Len)
		for i := 0; i < typ.Len && err == nil; i++ {
			v.Items[i], err = t.blank(typ.Elem, element(fallback, i), at)
		}
	default:
		v.Text = "null"
	}
	return v, err
}
