// Package strip is the cooker that takes the paths of source files out of an asset, for
// a pak whose names are stripped.
package strip

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"io"
	"slices"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cooked"
)

// Cooker passes on as it is an input with no path in it, or in a studio's own format.
var Cooker = &cook.Cooker{
	Name:    "strip",
	Kind:    "Strip",
	Prepare: cook.NoOptions,
	Estimate: func(job *cook.Job) (bytes int64) {
		for _, in := range job.Inputs {
			bytes += 4 * in.Size()
		}
		return bytes
	},
	Cook: run,
}

// Applies reports whether entries of this type can hold a path.
func Applies(kind string) bool { return kind == "atlas" || kind == "prefab" }

func run(job *cook.Job) error {
	if err := job.Expect(1, 1); err != nil {
		return err
	}
	data, err := cook.ReadAll(job.Inputs[0])
	if err != nil {
		return err
	}
	if atlas, err := cooked.ReadAtlas(data); err == nil {
		if err := hashSprites(atlas); err != nil {
			return err
		}
		return cooked.Write(job.Outputs[0], atlas, cooked.OrderOf(data))
	}
	if prefab, err := cooked.ReadPrefab(data); err == nil && dropNestedPaths(prefab) {
		return cooked.Write(job.Outputs[0], prefab, cooked.OrderOf(data))
	}
	_, err = job.Outputs[0].WriteAt(data, 0)
	return err
}

// Hash is what stands for a name that the runtime must still recognise: its ID, as 16
// hex digits.
func Hash(name string) string {
	h := fnv.New64a()
	_, _ = io.WriteString(h, name)
	return fmt.Sprintf("%016x", h.Sum64())
}

// hashSprites makes each sprite's name the hashes of its keys, that of the whole name
// first. ab_atlas_find tries the hash of what it does not find.
func hashSprites(a *cooked.Atlas) error {
	type sprite struct {
		cooked.AtlasSprite
		keys []string
	}
	sprites := make([]sprite, len(a.Sprites))
	for i, s := range a.Sprites {
		sprites[i] = sprite{s, []string{s.Name}}
	}
	for _, k := range a.Keys {
		if int(k.Sprite) >= len(sprites) || k.Start > k.End || int(k.End) > len(sprites[k.Sprite].Name) || len(sprites[k.Sprite].keys) > 4 {
			return &cook.Problem{Text: "is an atlas whose keys do not fit its sprites"}
		}
		if s := &sprites[k.Sprite]; int(k.End-k.Start) < len(s.Name) {
			s.keys = append(s.keys, s.Name[k.Start:k.End])
		}
	}
	for i := range sprites {
		s := &sprites[i]
		s.Name = ""
		for _, key := range s.keys {
			s.Name += Hash(key)
		}
	}
	slices.SortStableFunc(sprites, func(x, y sprite) int { return cmp.Compare(x.Name, y.Name) })
	a.Keys = nil
	const digits = 16
	for i, s := range sprites {
		a.Sprites[i] = s.AtlasSprite
		for at := 0; at < len(s.Name); at += digits {
			a.Keys = append(a.Keys, cooked.AtlasKey{Sprite: uint32(i), Start: uint16(at), End: uint16(at + digits)})
		}
	}
	text := func(k cooked.AtlasKey) string { return sprites[k.Sprite].Name[k.Start:k.End] }
	slices.SortStableFunc(a.Keys, func(x, y cooked.AtlasKey) int { return cmp.Compare(text(x), text(y)) })
	for i := 1; i < len(a.Keys); i++ {
		if x, y := a.Keys[i-1], a.Keys[i]; text(x) == text(y) {
			return &cook.Problem{Text: fmt.Sprintf("the sprites %s and %s have the same ID", sprites[x.Sprite].keys[x.Start/digits], sprites[y.Sprite].keys[y.Start/digits]), Fix: "rename one"}
		}
	}
	return nil
}

// dropNestedPaths takes out of a node's extras the path that its prefab reference was
// made from, and reports whether there was one.
func dropNestedPaths(p *cooked.Prefab) (changed bool) {
	for i := range p.Nodes {
		n := &p.Nodes[i]
		var extras map[string]json.RawMessage
		if n.Prefab == cooked.NoRef || json.Unmarshal([]byte(n.Extras), &extras) != nil || !bytes.HasPrefix(extras["prefab"], []byte(`"`)) {
			continue
		}
		delete(extras, "prefab")
		var text bytes.Buffer
		encoder := json.NewEncoder(&text)
		if encoder.SetEscapeHTML(false); len(extras) > 0 {
			_ = encoder.Encode(extras) // It has just been read.
		}
		n.Extras, changed = string(bytes.TrimSpace(text.Bytes())), true
	}
	return changed
}
