package verify

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/abuild/abuild/internal/atomicfile"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/ledger"
)

// difference is an action that made two things of the same inputs.
type difference struct {
	Label  string `json:"label"`
	Rule   string `json:"rule"`
	Kind   string `json:"kind"`
	Output string `json:"output"`
	// Offset is that of the first byte that differs. There is none if only one build
	// made the file, or made it executable.
	Offset *int64 `json:"offset,omitempty"`
	// First and Second are the bytes from there, in hex.
	First  string `json:"first"`
	Second string `json:"second"`
	Kept   string `json:"kept,omitempty"`
}

// compare reports how two builds differ.
func (v *Verification) compare(first, second *ledger.Ledger, keep string) error {
	causes := ledger.Compare(first, second)
	for i, cause := range causes {
		d, m, err := describeDivergence(cause)
		if err != nil {
			return err
		}
		if keep != "" {
			d.Kept = filepath.Join(keep, strconv.Itoa(i+1))
			if err := cmp.Or(keepVersion(cause.First, d.Kept, "first"), keepVersion(cause.Second, d.Kept, "second")); err != nil {
				d.Kept = ""
				v.warn(diag.From(diag.CannotWrite(keep, err)))
			} else {
				m.Notes = append(m.Notes, "both are kept in "+d.Kept)
			}
		} else if i == 0 {
			m.Notes = append(m.Notes, "--keep DIR keeps both versions")
		}
		v.Result.Differences = append(v.Result.Differences, d)
		v.fail(m)
	}
	v.Result.Changes = append(v.Result.Changes, ledger.Changes(first, second)...)
	if len(causes) > 0 { // The rest follows from them.
		return nil
	}
	edited := slices.ContainsFunc(v.Result.Changes, func(c ledger.Change) bool { return c.Kind != "output" })
	for _, c := range v.Result.Changes {
		if c.Kind != "output" {
			v.fail(diag.Errorf(c.Name, "this %s was %s between the two builds, so they cannot be compared", c.Kind, c.How).
				WithFix("verify again while nothing is being edited"))
		} else if !edited {
			v.fail(diag.Errorf(c.Name, "this output was %s in the second build, though no action made two things of the same inputs", c.How).
				WithFix("verify again while nothing is being edited; if it persists, it is a fault in abuild"))
		}
	}
	return nil
}

func describeDivergence(cause ledger.Divergence) (difference, *diag.Message, error) {
	d := difference{Label: cause.Label, Rule: cmp.Or(cause.Rule, cause.Kind), Kind: cause.Kind, Output: cause.Output}
	m := &diag.Message{File: cause.File, Line: cause.Line, Fix: "this is abuild's own code: please report it, with the source"}
	if cause.Command {
		m.Fix = "keep the time, random numbers, the working folder and files' modes out of it; $SOURCE_DATE_EPOCH is a fixed time"
	}
	var how string
	switch {
	case cause.First == nil:
		how = "was made only by the second build"
	case cause.Second == nil:
		how = "was made only by the first build"
	case cause.First.Digest == cause.Second.Digest:
		how = "is executable in one build only"
	default:
		e, err := ledger.Locate(cause.First.Path, cause.Second.Path)
		if err != nil {
			return d, nil, err
		}
		how = fmt.Sprintf("differs at offset %d (%#x)", e.Offset, e.Offset)
		d.Offset, d.First, d.Second = &e.Offset, hex.EncodeToString(e.First[e.Offset-e.From:]), hex.EncodeToString(e.Second[e.Offset-e.From:])
		m.Notes = showExcerpt(e)
	}
	m.Text = fmt.Sprintf("%s (rule %s, action %s) is not reproducible: %s %s", d.Label, d.Rule, d.Kind, d.Output, how)
	return d, m, nil
}

// showExcerpt gives both versions, as text if they are mostly that, over a mark.
func showExcerpt(e ledger.Excerpt) []string {
	at := int(e.Offset - e.From)
	show := func(b []byte) string { return strconv.QuoteToASCII(string(b)) }
	column := len(show(e.First[:at])) - 1
	if bytes.ContainsFunc(slices.Concat(e.First, e.Second), func(r rune) bool { return r < '\t' || r > '\r' && r < ' ' }) {
		skip := max(0, at-4)
		show = func(b []byte) string { return fmt.Sprintf("% x", b[skip:min(len(b), skip+16)]) }
		column = 3 * (at - skip)
	}
	return []string{"first:  " + show(e.First), "second: " + show(e.Second), fmt.Sprintf("        %*s^", column, "")}
}

// keepVersion copies a file to folder/NAME.EXTENSION, so that its usual program opens it.
func keepVersion(made *ledger.Made, folder, name string) error {
	if made == nil {
		return nil
	}
	from, err := os.Open(made.Path)
	if err != nil {
		return err
	}
	defer from.Close()
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(folder, name+filepath.Ext(made.Name)), 0o666, func(to *os.File) error {
		_, err := io.Copy(to, from)
		return err
	})
}
