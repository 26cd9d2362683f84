package bind

import (
	"cmp"
	"fmt"
	"slices"

	source "github.com/abuild/abuild/internal/source/json"
)

// Slots numbers the assets that a file names by first use. It is what a cooker tells
// its rule, which alone can find them.
type Slots struct {
	References []Reference `json:"references"`
	// First is the slot of References[0].
	First uint32 `json:"-"`
	// Uses, if it is set, gets each string that names an asset.
	Uses   *[]source.Value `json:"-"`
	slotOf map[Asset]uint32
}

// Reference is what stands in one slot.
type Reference struct {
	Asset
	Where string `json:"where"` // of its first use
}

// Asset is an asset as a file names it.
type Asset struct {
	Path string `json:"path"`
	Type string `json:"type"` // empty for any
	Mode string `json:"mode"`
	Hint string `json:"hint"`
	// Nested is set where a cycle of such references could never be loaded.
	Nested bool `json:"nested"`
	// Schema, from 1, stands for one of the cooker's schemas in place of Path.
	Schema int `json:"schema"`
}

// Slot returns an asset's slot, and adds it if it is new.
func (s *Slots) Slot(a Asset, where func() string) uint32 {
	slot, ok := s.slotOf[a]
	if !ok {
		if s.slotOf == nil {
			s.slotOf = map[Asset]uint32{}
		}
		slot = s.First + uint32(len(s.References))
		s.slotOf[a], s.References = slot, append(s.References, Reference{a, where()})
	}
	return slot
}

// Read returns the slot of "PATH" or {"asset": "PATH", "mode": MODE, "hint": HINT},
// laid over what a already says. within, if set, is its place.
func (s *Slots) Read(v *source.Value, a Asset, within string) (uint32, error) {
	path := v
	if v.Kind == source.Object {
		var err error
		if path, err = readOptions(v, &a); err != nil {
			return 0, err
		}
	}
	if path.Kind != source.String || path.Text == "" {
		return 0, path.Want("a path, a label or a guid:")
	}
	if s.Uses != nil {
		*s.Uses = append(*s.Uses, *path)
	}
	a.Path, a.Mode = path.Text, cmp.Or(a.Mode, "eager")
	return s.Slot(a, func() string { return cmp.Or(within, path.Where()) }), nil
}

func readOptions(v *source.Value, a *Asset) (path *source.Value, err error) {
	if err := v.ExpectKeys("a reference", "asset", "path", "mode", "hint"); err != nil {
		return nil, err
	}
	for i := range v.Items {
		switch m := &v.Items[i]; {
		case m.Kind == source.Null:
		case m.Key == "mode":
			if a.Mode = m.Text; !slices.Contains([]string{"eager", "lazy", "external"}, m.Text) {
				return nil, m.Want(`"eager", "lazy" or "external"`)
			}
		case m.Key == "hint":
			if a.Hint = m.Text; m.Kind != source.String {
				return nil, m.Want(`a usage, such as "normal"`)
			}
		case path != nil:
			return nil, m.KeyPlace.Problem(fmt.Sprintf("%q and %q are both given", path.Key, m.Key), "keep one")
		default:
			path = m
		}
	}
	if path == nil {
		return nil, v.Problem("this reference names no asset", `add "asset": "PATH"`)
	}
	return path, nil
}
