// Package page draws a report as one HTML file that needs nothing else.
//
// No text of the user's becomes markup: all of it is in one block of JSON, which the
// script puts into text nodes. The page's policy allows only that script and one
// style sheet, and has the browser refuse any string as HTML.
package page

import (
	"bufio"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"io"
	"strings"

	"github.com/abuild/abuild/internal/report"
)

//go:embed page.html css js
var files embed.FS

// Write writes the page. The same report gives the same bytes.
func Write(w io.Writer, r *report.Report) error {
	// Marshal escapes every <, so that nothing can end the block or open a comment in it.
	data, err := json.Marshal(compact(r))
	if err != nil {
		return err
	}
	style := read("css/base.css") + read("css/frame.css") + read("css/views.css")
	script := bundle("main.js", map[string]bool{})
	policy := "default-src 'none'; img-src data:; style-src " + hashSource(style) + "; script-src " + hashSource(script) +
		"; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
	fill := strings.NewReplacer("{{policy}}", policy, "{{style}}", style, "{{script}}", script)
	before, after, _ := strings.Cut(read("page.html"), "{{data}}")

	// A bufio.Writer keeps its first error for Flush.
	out := bufio.NewWriter(w)
	_, _ = fill.WriteString(out, before)
	_, _ = out.Write(data)
	_, _ = fill.WriteString(out, after)
	return out.Flush()
}

// read returns an embedded file with Unix line ends, whatever Git made of them: a
// browser drops carriage returns before it hashes a script.
func read(name string) string {
	text, err := files.ReadFile(name)
	if err != nil {
		panic(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// bundle joins a module and those that it imports into one scope, each after what it
// needs. So an import is one line and renames nothing, and no two files declare one name.
func bundle(name string, done map[string]bool) string {
	if done[name] {
		return ""
	}
	done[name] = true
	var needed, own strings.Builder
	for line := range strings.Lines(read("js/" + name)) {
		if strings.HasPrefix(line, "import ") {
			_, path, _ := strings.Cut(line, " from './")
			needed.WriteString(bundle(strings.TrimSuffix(path, "';\n"), done))
		} else {
			own.WriteString(strings.TrimPrefix(line, "export "))
		}
	}
	return needed.String() + own.String()
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
