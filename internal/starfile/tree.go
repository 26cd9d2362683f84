package starfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"
	"go.starlark.net/syntax"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/textfile"
)

// layoutRewrites are those of buildifier's that keep a file's meaning. The others
// sort lists, arguments or loads, whose order can decide an output, or shorten
// strings that look like labels, which may be file names.
var layoutRewrites = []string{"removeParens", "loadsort", "formatdocstrings", "editfloat", "collapseEmpty"}

// Tree is a file as buildtools sees it. What that cannot read is disguised, on the
// line where it was: a while loop is a for loop, and a bytes literal is a name.
type Tree struct {
	*build.File
	parsed *syntax.File
	source []byte
	unmask *strings.Replacer
}

// Open parses a file, however it was saved. The error is a diag.List.
func Open(file string, source []byte) (*Tree, error) {
	text := textfile.Decode(source)
	// The interpreter's parser has the last word on what is valid, and better errors.
	parsed, err := Parse(file, text)
	if err != nil {
		return nil, err
	}
	parse := build.ParseBzl
	if layout.IsPackageFile(file) {
		parse = build.ParseBuild
	}
	t := &Tree{parsed: parsed, source: source}
	text, t.unmask = mask(text, parsed)
	if t.File, err = parse(file, text); err != nil {
		e, _ := errors.AsType[build.ParseError](err)
		return nil, diag.List{{File: file, Line: e.Pos.Line, Text: "the formatter cannot read this line: " + cmp.Or(e.Message, err.Error())}}
	}
	return t, nil
}

// Written returns a string as the file has it, quotes and all.
func (t *Tree) Written(s *build.StringExpr) string { return t.unmask.Replace(s.Token) }

// Text returns a string's value as the interpreter has it.
func (t *Tree) Text(s *build.StringExpr) string { return t.unmask.Replace(s.Value) }

// Print returns the tree in the standard layout, saved as its file was.
func (t *Tree) Print() []byte {
	text := t.unmask.Replace(string(build.FormatWithRewriter(&build.Rewriter{RewriteSet: layoutRewrites}, t.File)))
	return textfile.Encode([]byte(text), t.source)
}

// Format returns a file in the standard layout, with the encoding and the line ends that
// it had. It fails rather than change what the file means.
func Format(file string, source []byte) ([]byte, error) {
	t, err := Open(file, source)
	if err != nil {
		return nil, err
	}
	formatted := t.Print()
	if after, err := Parse(file, textfile.Decode(formatted)); err != nil || !slices.Equal(meaning(t.parsed), meaning(after)) {
		return nil, diag.List{diag.Errorf(file, "the standard layout would change what this file means, so it is left as it is").
			WithFix("check that it is saved as UTF-8, and look for unusual escapes in its strings")}
	}
	return formatted, nil
}

// mask rewrites what Bazel's dialect lacks, while loops, bytes literals and paths with
// backslashes, as what it has, and returns the way back.
func mask(text []byte, file *syntax.File) ([]byte, *strings.Replacer) {
	text, stand := maskPaths(text)
	mark := "_masked"
	for bytes.Contains(text, []byte(mark)) {
		mark += "X"
	}
	lines := strings.SplitAfter(string(text), "\n")
	offset := func(p syntax.Position) int {
		return len(strings.Join(lines[:p.Line-1], "")) + len(string([]rune(lines[p.Line-1])[:p.Col-1]))
	}
	type edit struct {
		at       int
		old, new string
	}
	var edits []edit
	back := []string{"for " + mark + " in ", "while "}
	if stand != "" { // The printer spells it so where it changes the quotes.
		back = append(back, stand, `\`, fmt.Sprintf(`\%03o`, stand[0]), `\`)
	}
	syntax.Walk(file, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.WhileStmt:
			edits = append(edits, edit{offset(n.While), "while", back[0]})
		case *syntax.Literal:
			if n.Token == syntax.BYTES {
				name := fmt.Sprintf("%s%d_", mark, len(edits))
				edits, back = append(edits, edit{offset(n.TokenPos), n.Raw, name}), append(back, name, n.Raw)
			}
		}
		return true
	})
	slices.SortFunc(edits, func(x, y edit) int { return y.at - x.at })
	for _, e := range edits {
		if bytes.HasPrefix(text[min(e.at, len(text)):], []byte(e.old)) { // Columns are out in a line that is not UTF-8.
			text = slices.Concat(text[:e.at], []byte(e.new), text[e.at+len(e.old):])
		}
	}
	return text, strings.NewReplacer(back...)
}

// meaning lists a file's syntax, less what a layout may change: brackets, the
// spelling of literals, docstrings, and the order of the names in one load.
func meaning(file *syntax.File) (words []string) {
	var ends []string // what closes each open node
	syntax.Walk(file, func(n syntax.Node) bool {
		word := fmt.Sprintf("%T", n)
		switch n := n.(type) {
		case nil:
			last := len(ends) - 1
			if ends[last] != "" {
				words = append(words, ends[last])
			}
			ends = ends[:last]
			return true
		case *syntax.ParenExpr:
			ends = append(ends, "")
			return true
		case *syntax.ExprStmt:
			if _, isDoc := n.X.(*syntax.Literal); isDoc {
				return false
			}
		case *syntax.LoadStmt:
			names := []string{n.ModuleName()}
			for i := range n.To {
				names = append(names, n.To[i].Name+"="+n.From[i].Name)
			}
			slices.Sort(names)
			words = append(words, slices.Compact(names)...)
			return false
		case *syntax.Ident:
			word = n.Name
		case *syntax.Literal:
			word = fmt.Sprint(n.Token, " ", n.Value)
		case *syntax.BinaryExpr:
			word += n.Op.String()
		case *syntax.UnaryExpr:
			word += n.Op.String()
		case *syntax.AssignStmt:
			word += n.Op.String()
		case *syntax.BranchStmt:
			word += n.Token.String()
		case *syntax.IfStmt:
			word += fmt.Sprint(len(n.True))
		case *syntax.SliceExpr:
			word += fmt.Sprint(n.Lo == nil, n.Hi == nil)
		}
		words, ends = append(words, word), append(ends, "end")
		return true
	})
	return words
}
