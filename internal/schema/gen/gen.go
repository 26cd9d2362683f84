// Package gen turns schema files into source: the Go and C of the built-in types,
// and the declarations with which a game in any of five languages reads assets.
package gen

import (
	"bytes"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/lazy"
	"github.com/abuild/abuild/internal/schema"
)

// stemOf is a schema file's name without its extension. Generated files take it.
func stemOf(f *schema.File) string { return strings.TrimSuffix(f.Name, path.Ext(f.Name)) }

var fileName = lazy.Regexp(`^[a-z][a-z0-9_]*\.schema$`)

// output is the text of one generated file, and the first fault found on the way.
type output struct {
	bytes.Buffer
	file  *schema.File
	taken scope
	err   error
}

func newOutput(f *schema.File) *output {
	o := &output{file: f, taken: map[string]bool{}}
	if !fileName().MatchString(f.Name) {
		o.err = diag.Errorf(f.Name, "this name cannot go into an #include").WithFix("name the file in snake_case, ending in .schema")
	}
	return o
}

func (o *output) line(format string, args ...any) { fmt.Fprintf(o, format+"\n", args...) }

// claim returns a generated name, and fails if it is in use: joining words can
// turn two names of a schema into one.
func (o *output) claim(name string, pos schema.Pos) string {
	if o.taken[name] && o.err == nil {
		o.err = &diag.Message{File: o.file.Name, Line: pos.Line, Column: pos.Column,
			Text: "the generated name " + name + " is already in use", Fix: "rename this"}
	}
	o.taken[name] = true
	return name
}

// docOf adds to a field's comment what its declaration no longer shows.
func docOf(f *schema.Field) string {
	notes := []string{f.Doc}
	for t := f.Type; t != nil && t.File == nil; t = t.Elem {
		if t.Range != nil {
			notes = append(notes, "From "+t.Range.Min.Text+" to "+t.Range.Max.Text+".")
		}
		if t.Target != "" {
			// A target may be any string, where a comment holds only what is printable.
			notes = append(notes, "The slot of its "+strings.Trim(strconv.QuoteToASCII(schema.Snake(t.Target)), `"`)+".")
		}
	}
	return strings.TrimPrefix(strings.Join(notes, "\n"), "\n")
}

func docLines(doc string) []string {
	if doc == "" {
		return nil
	}
	return strings.Split(doc, "\n")
}
