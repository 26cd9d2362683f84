package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/internal/units"
	"github.com/abuild/abuild/pak"
)

func (a *app) pakDiffVerb() *cobra.Command {
	var patches []string
	verb := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "List the entries that were added, removed and changed",
		Args:  withUsage(cobra.ExactArgs(2)),
		RunE: func(_ *cobra.Command, args []string) error {
			return withTwoPaks(args, patches, func(older, newer openPak) error {
				d, err := comparePaks(older, newer)
				switch {
				case err != nil:
					return err
				case a.json:
					return printJSON(d)
				}
				return d.print()
			})
		},
	}
	return withPatchFlag(verb, &patches, "OLD")
}

func (a *app) pakPatchVerb() *cobra.Command {
	var patches []string
	var output string
	verb := &cobra.Command{
		Use:   "patch OLD NEW -o PATCH",
		Short: "Write the patch with which OLD reads as NEW",
		Args:  withUsage(cobra.ExactArgs(2)),
		RunE: func(cmd *cobra.Command, args []string) error {
			if output == "" {
				return usageError(cmd, "no file to write the patch to")
			}
			if err := checkNotAnInput(output, slices.Concat(args, patches)...); err != nil {
				return err
			}
			return withTwoPaks(args, patches, func(older, newer openPak) error {
				d, err := comparePaks(older, newer)
				if err != nil {
					return err
				}
				d.Path = output
				d.Size, err = replacePak(output, func(w io.Writer) error {
					return pak.WritePatch(cmd.Context(), w, older.Reader, newer.Reader)
				})
				switch {
				case err != nil:
					return err
				case a.json:
					return printJSON(d)
				}
				_, err = fmt.Printf("%s  %s: %s\n", output, units.Size(d.Size), d.summary())
				return err
			})
		},
	}
	verb.Flags().StringVarP(&output, "output", "o", "", "the patch to write")
	return withPatchFlag(verb, &patches, "OLD")
}

func withTwoPaks(paths, patches []string, use func(older, newer openPak) error) error {
	return withPak(paths[0], patches, func(older openPak) error {
		return withPak(paths[1], nil, func(newer openPak) error { return use(older, newer) })
	})
}

type pakDifference struct {
	OK        bool           `json:"ok"`
	Path      string         `json:"path,omitempty"` // of a patch
	Size      int64          `json:"size,omitempty"`
	Added     []changedEntry `json:"added"`
	Removed   []changedEntry `json:"removed"`
	Changed   []changedEntry `json:"changed"`
	Unchanged int            `json:"unchanged"`
	Settings  []string       `json:"settings"` // of the whole pak, that differ
}

type changedEntry struct {
	Name          string   `json:"name"`
	ID            string   `json:"id"`
	Type          string   `json:"type"`
	Size          int64    `json:"size"`
	StoredSize    int64    `json:"stored_size"`
	OldSize       *int64   `json:"old_size,omitempty"`
	OldStoredSize *int64   `json:"old_stored_size,omitempty"`
	What          []string `json:"what,omitempty"`
}

func comparePaks(older, newer openPak) (*pakDifference, error) {
	changes, err := pak.Diff(older.Reader, newer.Reader)
	if err != nil {
		return nil, err
	}
	d := &pakDifference{OK: true, Added: []changedEntry{}, Removed: []changedEntry{}, Changed: []changedEntry{}}
	for _, c := range changes {
		e := cmp.Or(c.New, c.Old)
		listed := changedEntry{Name: e.Name, ID: e.ID.String(), Type: e.Type, Size: e.Size, StoredSize: e.StoredSize}
		switch {
		case c.Old == nil:
			d.Added = append(d.Added, listed)
		case c.New == nil:
			d.Removed = append(d.Removed, listed)
		default:
			listed.OldSize, listed.OldStoredSize, listed.What = &c.Old.Size, &c.Old.StoredSize, entryDifferences(c.Old, c.New)
			d.Changed = append(d.Changed, listed)
		}
	}
	d.Unchanged = newer.Len() - len(d.Added) - len(d.Changed)
	d.Settings, err = settingDifferences(older, newer)
	return d, err
}

// keysThatHold returns the keys whose values are true, sorted.
func keysThatHold(facts map[string]bool) []string {
	keys := []string{}
	for key, holds := range facts {
		if holds {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

func entryDifferences(a, b *pak.Entry) []string {
	return keysThatHold(map[string]bool{
		"bytes":       a.Checksum != b.Checksum || a.Size != b.Size || a.StoredSize != b.StoredSize,
		"compression": a.Compression != b.Compression,
		"guid":        a.GUID != b.GUID,
		"name":        a.Name != b.Name,
		"type":        a.Type != b.Type,
		"references": !slices.EqualFunc(a.References, b.References, func(a, b pak.Reference) bool {
			return a.ID == b.ID && a.Mode == b.Mode
		}),
	})
}

func settingDifferences(older, newer openPak) ([]string, error) {
	a, err := older.Options()
	if err != nil {
		return nil, aboutPak(older.paths[0], err)
	}
	b, err := newer.Options()
	// A patch does not keep the padding of the pak that it leads to.
	whole := len(older.files) == 1
	return keysThatHold(map[string]bool{
		"alignment":   whole && a.Alignment != b.Alignment,
		"page_size":   whole && a.PageSize != b.PageSize,
		"bases":       !slices.Equal(a.Bases, b.Bases),
		"endian":      a.BigEndian != b.BigEndian,
		"platform":    a.Platform != b.Platform,
		"strip_names": a.StripNames != b.StripNames,
	}), err
}

func (d *pakDifference) summary() string {
	text := fmt.Sprintf("%d added, %d removed, %d changed, %d unchanged", len(d.Added), len(d.Removed), len(d.Changed), d.Unchanged)
	if len(d.Settings) > 0 {
		text += "; the paks differ in " + strings.Join(d.Settings, ", ")
	}
	return text
}

func (d *pakDifference) print() error {
	w := bufio.NewWriter(os.Stdout)
	line := func(change string, before, after any, name string) {
		fmt.Fprintf(w, "%-7s  %11v  %11v  %s\n", change, before, after, name)
	}
	name := func(e changedEntry) string { return printable(cmp.Or(e.Name, e.ID)) }
	if len(d.Added)+len(d.Removed)+len(d.Changed) > 0 {
		line("", "OLD", "NEW", "NAME")
	}
	for _, e := range d.Added {
		line("added", "-", e.StoredSize, name(e))
	}
	for _, e := range d.Removed {
		line("removed", e.StoredSize, "-", name(e))
	}
	for _, e := range d.Changed {
		line("changed", *e.OldStoredSize, e.StoredSize, name(e)+"  ("+strings.Join(e.What, ", ")+")")
	}
	fmt.Fprintln(w, d.summary())
	return w.Flush()
}
