package pakfile

import (
	"errors"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/textfile"
	"github.com/abuild/abuild/pak"
)

// Find looks up what a user typed. A name comes first, since one could
// look like an ID.
func Find(r *pak.Reader, typed string) (pak.Entry, error) {
	for _, name := range []string{typed, norm.NFC.String(typed), strings.TrimPrefix(textfile.Slashed(norm.NFC.String(typed)), "./")} {
		e, err := r.Find(pak.IDOf(name))
		if !errors.Is(err, pak.ErrNotFound) && (e.Name == "" || e.Name == name) {
			return e, err
		}
	}
	e, err := pak.Entry{}, pak.ErrNotFound
	if guid, notGUID := pak.ParseGUID(strings.TrimPrefix(typed, "guid:")); notGUID == nil {
		e, err = r.FindGUID(guid)
	} else if id, notID := strconv.ParseUint(typed, 16, 64); notID == nil && len(typed) == 16 {
		e, err = r.Find(pak.ID(id))
	}
	if errors.Is(err, pak.ErrNotFound) {
		err = noEntry(r, typed)
	}
	return e, err
}

func noEntry(r *pak.Reader, typed string) error {
	entries, err := r.Entries()
	if err != nil {
		return err
	}
	m := diag.Errorf("", "no entry %s", Printable(typed))
	var names, partial []string
	for _, e := range entries {
		for _, ref := range e.References {
			if ref.Name == typed && typed != "" {
				return m.WithFix("%s refers to it, and leaves it to another pak", Printable(e.String()))
			}
		}
		if strings.HasSuffix(e.Name, "/"+typed) || strings.HasPrefix(e.Name, typed+"#") {
			partial = append(partial, Printable(e.Name))
		}
		if e.Name != "" {
			names = append(names, Printable(e.Name))
		}
	}
	if len(partial) > 0 {
		return m.WithFix("did you mean %s?", strings.Join(partial[:min(len(partial), 3)], " or "))
	}
	return m.WithFix("`abuild pak ls` lists the entries").Suggest(typed, names)
}

// Choose returns each named entry once, or all if none is named.
func Choose(r *pak.Reader, names []string) ([]pak.Entry, error) {
	if len(names) == 0 {
		return r.Entries()
	}
	var entries []pak.Entry
	chosen := map[pak.ID]bool{}
	for _, name := range names {
		e, err := Find(r, name)
		if err != nil {
			return nil, err
		}
		if !chosen[e.ID] {
			chosen[e.ID] = true
			entries = append(entries, e)
		}
	}
	return entries, nil
}

// Printable quotes text from a pak that would break a line or steer a terminal.
func Printable(text string) string {
	if text == "" || strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsGraphic(r) }) {
		return strconv.QuoteToGraphic(text)
	}
	return text
}
