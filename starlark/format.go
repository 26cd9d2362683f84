package starlark

import (
	"bytes"
	"path"

	"github.com/bazelbuild/buildtools/build"

	"github.com/abuild/abuild/internal/textfile"
)

// Format returns an ASSETS or .star file in the standard layout, as UTF-8 with the
// line ends that it had. It never reorders a list, since the order of a command's
// inputs can decide its output.
func Format(file string, source []byte) ([]byte, error) {
	text := textfile.Decode(source)
	// The interpreter's parser has the last word on what is valid, and better errors.
	if _, err := dialect.Parse(file, text, 0); err != nil {
		return nil, explain(err, file, nil)
	}
	parse := build.ParseBzl
	if name := path.Base(file); name == "ASSETS" || name == "ASSETS.star" {
		parse = build.ParseBuild
	}
	tree, err := parse(file, text)
	if err != nil {
		return nil, explain(err, file, nil)
	}
	rewriter := &build.Rewriter{RewriteSet: []string{"removeParens", "loadsort", "formatdocstrings", "editoctal"}}
	formatted := build.FormatWithRewriter(rewriter, tree)
	if bytes.Contains(source, []byte("\r\n")) {
		formatted = bytes.ReplaceAll(formatted, []byte("\n"), []byte("\r\n"))
	}
	return formatted, nil
}
