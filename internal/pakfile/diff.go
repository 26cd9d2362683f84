package pakfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/abuild/abuild/pak"
)

// Difference is how two paks differ, as JSON gives it.
type Difference struct {
	Path      string         `json:"path,omitempty"` // of a patch
	Size      int64          `json:"size,omitempty"`
	Added     []ChangedEntry `json:"added"`
	Removed   []ChangedEntry `json:"removed"`
	Changed   []ChangedEntry `json:"changed"`
	Unchanged int            `json:"unchanged"`
	Settings  []string       `json:"settings"` // of the whole pak, that differ
}

// ChangedEntry is as the newer pak has it, unless it was removed.
type ChangedEntry struct {
	Name          string   `json:"name"`
	ID            string   `json:"id"`
	Type          string   `json:"type"`
	Size          int64    `json:"size"`
	StoredSize    int64    `json:"stored_size"`
	OldSize       *int64   `json:"old_size,omitempty"`
	OldStoredSize *int64   `json:"old_stored_size,omitempty"`
	What          []string `json:"what,omitempty"`
}

// Compare reads only the two indexes.
func Compare(older, newer File) (*Difference, error) {
	changes, err := pak.Diff(older.Reader, newer.Reader)
	if err != nil {
		return nil, err
	}
	d := &Difference{Added: []ChangedEntry{}, Removed: []ChangedEntry{}, Changed: []ChangedEntry{}}
	for _, c := range changes {
		e := cmp.Or(c.New, c.Old)
		listed := ChangedEntry{Name: e.Name, ID: e.ID.String(), Type: e.Type, Size: e.Size, StoredSize: e.StoredSize}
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

func settingDifferences(older, newer File) ([]string, error) {
	a, err := older.Options()
	if err != nil {
		return nil, About(older.paths[0], err)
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

// Summary is one line of counts.
func (d *Difference) Summary() string {
	text := fmt.Sprintf("%d added, %d removed, %d changed, %d unchanged", len(d.Added), len(d.Removed), len(d.Changed), d.Unchanged)
	if len(d.Settings) > 0 {
		text += "; the paks differ in " + strings.Join(d.Settings, ", ")
	}
	return text
}
