// Package toml reads TOML into the tree that package json gives, so that one binder
// serves both. Numbers are spelled as in JSON. Dates and times are strings, as are
// "+Inf", "-Inf" and "NaN". Every error is a *cook.Problem.
package toml

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/abuild/abuild/internal/source/json"
	"github.com/abuild/abuild/internal/textfile"
)

// Parse reads a document as an object.
func Parse(data []byte) (*json.Value, error) {
	r := reader{text: bytes.TrimRight(textfile.Decode(data), "\x1a"), place: json.Place{Line: 1, Column: 1}}
	root := &node{Value: json.Value{Place: r.place, Kind: json.Object}}
	if err := r.document(root); err != nil {
		return nil, err
	}
	// The parser knows only the grammar. The decoder also knows which tables are
	// closed and which numbers and dates exist, and places every error.
	if err := toml.Unmarshal(r.text, new(map[string]any)); err != nil {
		return nil, r.explain(err)
	}
	tree := root.finish()
	return &tree, nil
}

// node is a value whose items may still grow.
type node struct {
	json.Value
	depth    int
	children []*node
	byKey    map[string]*node
}

func (n *node) add(place json.Place) (*node, error) {
	if n.depth >= json.MaxDepth {
		return nil, place.Problem(fmt.Sprintf("lists and tables are nested more than %d deep", json.MaxDepth), "")
	}
	child := &node{Value: json.Value{Place: place, Kind: json.Object}, depth: n.depth + 1}
	n.children = append(n.children, child)
	return child, nil
}

func (n *node) finish() json.Value {
	if len(n.children) > 0 {
		n.Items = make([]json.Value, len(n.children))
	}
	for i, child := range n.children {
		n.Items[i] = child.finish()
	}
	return n.Value
}

type reader struct {
	text   []byte
	offset int
	place  json.Place // of offset
}

// advance returns the place of an offset, or of the last one if that lies further on.
func (r *reader) advance(offset int) json.Place {
	for ; r.offset < min(offset, len(r.text)); r.offset++ {
		if b := r.text[r.offset]; b == '\n' {
			r.place = json.Place{Line: r.place.Line + 1, Column: 1}
		} else if utf8.RuneStart(b) {
			r.place.Column++
		}
	}
	return r.place
}

// document builds the tree, as far as the grammar holds.
func (r *reader) document(root *node) error {
	var p unstable.Parser
	p.Reset(r.text)
	for table := root; p.NextExpression(); {
		var err error
		if e := p.Expression(); e.Kind == unstable.KeyValue {
			err = r.pair(table, e)
		} else if table, _, err = r.descend(root, e.Key()); err == nil && e.Kind == unstable.ArrayTable {
			table.Kind = json.List
			table, err = table.add(r.place)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// descend follows a dotted key, making the tables that are missing.
func (r *reader) descend(at *node, keys unstable.Iterator) (last *node, existed bool, err error) {
	for keys.Next() {
		if at.Kind == json.List && len(at.children) > 0 {
			at = at.children[len(at.children)-1]
		}
		key, place := string(keys.Node().Data), r.advance(int(keys.Node().Raw.Offset))
		if last, existed = at.byKey[key]; !existed {
			if last, err = at.add(place); err != nil {
				return nil, false, err
			}
			if at.byKey == nil {
				at.byKey = map[string]*node{}
			}
			last.Key, last.KeyPlace, at.byKey[key] = key, place, last
		}
		at = last
	}
	return at, existed, nil
}

func (r *reader) pair(table *node, pair *unstable.Node) error {
	to, existed, err := r.descend(table, pair.Key())
	if err != nil {
		return err
	}
	if existed {
		return r.place.Problem(fmt.Sprintf("the key %.100q is given twice, first on line %d", to.Key, to.KeyPlace.Line), "remove one")
	}
	return r.value(pair.Value(), to)
}

func (r *reader) value(from *unstable.Node, to *node) error {
	// The parser gives a list no place, so it has that of what comes before it.
	to.Place, to.Text = r.advance(int(from.Raw.Offset)), string(from.Data)
	switch from.Kind {
	case unstable.Array:
		to.Kind = json.List
		for items := from.Children(); items.Next(); {
			item, err := to.add(r.place)
			if err == nil {
				err = r.value(items.Node(), item)
			}
			if err != nil {
				return err
			}
		}
	case unstable.InlineTable:
		for pairs := from.Children(); pairs.Next(); {
			if err := r.pair(to, pairs.Node()); err != nil {
				return err
			}
		}
	case unstable.Bool:
		to.Kind = json.Bool
	case unstable.Integer, unstable.Float:
		to.Kind, to.Text = number(to.Text)
	default:
		to.Kind = json.String
	}
	return nil
}

func number(text string) (json.Kind, string) {
	switch text = strings.TrimPrefix(strings.ReplaceAll(text, "_", ""), "+"); text {
	case "inf":
		return json.String, "+Inf"
	case "-inf":
		return json.String, "-Inf"
	case "nan", "-nan":
		return json.String, "NaN"
	}
	if n, err := strconv.ParseInt(text, 0, 64); err == nil {
		text = strconv.FormatInt(n, 10)
	}
	return json.Number, text
}

// explain rewords an error of the decoder, which counts columns in bytes.
func (r *reader) explain(err error) error {
	line, column := 1, 1
	if decode, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column = decode.Position()
	}
	start := 0
	for range line - 1 {
		start += bytes.IndexByte(r.text[start:], '\n') + 1
	}
	r.offset, r.place = 0, json.Place{Line: 1, Column: 1}
	place := r.advance(start + column - 1)
	text, fix := fmt.Sprintf("%.200s", strings.TrimPrefix(err.Error(), "toml: ")), ""
	switch first, _ := utf8.DecodeRune(r.text[r.offset:]); {
	case strings.Contains(text, "UTF-8"):
		fix = "save the file as UTF-8"
	case strings.Contains(text, "escape"):
		fix = `write / or \\ for a backslash, or put the string in single quotes`
	case first == '\u00a0':
		text, fix = "this is a no-break space", "replace it with a plain one"
	case strings.ContainsRune("‘’“”", first):
		fix = `write strings in plain quotes: "`
	case strings.Contains(text, "start of value"), strings.Contains(text, "keyword"):
		fix = "write strings in quotes, numbers as -0.5, and true and false in lower case"
	case first == ',':
		fix = "write a decimal point, and put a list in [ ]"
	case first == '/' || first == ';':
		fix = "start a comment with #"
	}
	return place.Problem(strings.ToValidUTF8(text, "?"), fix)
}
