// Package console is how verbs speak: results go to standard output, and errors and a
// build's progress to standard error.
package console

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/progress"
)

// JSON writes a verb's result to standard output: "ok", then the fields of a struct or
// a map, then "errors".
func JSON(ok bool, fields any, errs diag.List) error {
	var flat, laid bytes.Buffer
	e := json.NewEncoder(&flat)
	e.SetEscapeHTML(false)
	if err := e.Encode(fields); err != nil {
		return err
	}
	between := strings.TrimSuffix(flat.String()[1:], "}\n")
	if between != "" {
		between += ","
	}
	flat.Reset()
	fmt.Fprintf(&flat, `{"ok":%t,%s"errors":`, ok, between)
	if err := e.Encode(append(diag.List{}, errs...)); err != nil {
		return err
	}
	flat.WriteString("}\n")
	if err := json.Indent(&laid, flat.Bytes(), "", "  "); err != nil {
		return err
	}
	_, err := laid.WriteTo(os.Stdout)
	return err
}

// Text writes a verb's result, which may hold users' names, to standard output.
func Text(text string) error {
	_, err := os.Stdout.WriteString(progress.Printable(text))
	return err
}

// maxShown bounds the errors, and the warnings, that are printed as text.
const maxShown = 50

func printMessages(prefix string, messages diag.List) {
	on, off := "", ""
	if len(messages) > 0 && progress.Colored(os.Stderr) {
		if on, off = "\x1b[1;31m", "\x1b[0m"; prefix != "" {
			on = "\x1b[33m"
		}
	}
	for _, m := range messages[:min(len(messages), maxShown)] {
		first, rest, _ := strings.Cut(progress.Printable(m.Error())+"\n", "\n")
		fmt.Fprintf(os.Stderr, "%s%s%s%s\n%s", on, prefix, first, off, rest)
	}
	if more := len(messages) - maxShown; more > 0 {
		fmt.Fprintf(os.Stderr, "%s%d more, which --json lists\n", prefix, more)
	}
}

// Errors writes the first of them to standard error, in red on a terminal.
func Errors(messages diag.List) { printMessages("", messages) }

// Warnings is Errors for what fails nothing.
func Warnings(messages diag.List) { printMessages("warning: ", messages) }

// Notes is Errors for advice.
func Notes(messages diag.List) { printMessages("note: ", messages) }

// Say writes a line of news to standard error.
func Say(text string) { fmt.Fprintln(os.Stderr, progress.Printable(text)) }
