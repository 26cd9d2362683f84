package graph

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/abuild/abuild/actions"
	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/work"
)

// reason says why the action needs a new result. It also notes the edit at the bottom
// of that, for the actions that use the result to name in their turn.
func (r *run) reason(f actions.Fingerprint) string {
	switch {
	case r.again:
		return "its output was missing from the cache, or damaged"
	case r.NoCache:
		r.origins.Store(r.node.ID(), r.Label.String()+" is marked no-cache")
		return "it is marked no-cache"
	}
	before := r.node
	if id, ok := r.previous.Load(r.node.ID()); ok {
		before = r.graph.Find(id.(memo.ID))
	}
	var old actions.Fingerprint
	if before != nil {
		old = fingerprintOf(r.graph.SavedDetail(before.ID()))
	}
	if f.SameKey(old) {
		return "its result was not in the cache"
	}
	changes := r.changes(f, old, before)
	if len(changes) == 0 {
		return "it was not built before"
	}
	for i := range changes[:min(len(changes), 2)] { // No more are shown.
		c := &changes[i]
		if c.Input != "" {
			c.Text = r.Staged.Restore(c.Input) + strings.TrimPrefix(c.Text, c.Input)
		}
		origin := c.Text
		if made := r.originOf(c.Input); made != "" && made != origin {
			origin, c.Text = made, c.Text+" because "+made
		} else if c.Input == "" {
			origin += " for " + r.Label.String()
		}
		if i == 0 {
			r.origins.Store(r.node.ID(), origin)
		}
	}
	return changes.String()
}

// noteOrigin is reason for a result that the cache had, which can still make others run.
func (r *run) noteOrigin(f actions.Fingerprint) {
	if _, replaces := r.previous.Load(r.node.ID()); replaces || len(r.node.Detail()) > 0 {
		r.reason(f)
	}
}

func (r *run) changes(f, old actions.Fingerprint, before *memo.Node) work.Changes {
	if len(old) == 0 {
		// An action that no rule declares, such as a compression, has no predecessor.
		if in := r.action.Inputs; len(in) == 1 && r.originOf(in[0].Path) != "" {
			return work.Changes{{Input: in[0].Path, Text: in[0].Path + " changed"}}
		}
		return nil
	}
	changes := f.Changes(old)
	if before == r.node || r.Work != plan.CookWork && r.Work != plan.PackWork {
		return changes
	}
	was := specOf(before.Key())
	names := changedFields(was.Data, r.Data)
	if r.Work == plan.PackWork && (was.Program != r.Program || !bytes.Equal(was.Compress, r.Compress)) && !slices.Contains(names, "compression") {
		names = append(names, "compression")
	}
	if !slices.Equal(was.Terms.Rename, r.Terms.Rename) {
		names = append(names, "rename")
	}
	if len(names) == 0 {
		return changes
	}
	text := "attribute " + names[0]
	if last := len(names) - 1; last > 0 {
		text = "attributes " + strings.Join(names[:last], ", ") + " and " + names[last]
	}
	changes = slices.DeleteFunc(changes, func(c work.Change) bool { return c.Options })
	return slices.Insert(changes, 0, work.Change{Text: text + " changed"})
}

// originOf returns the edit that changed a generated input in this build, or "".
func (r *run) originOf(input string) string {
	i := slices.IndexFunc(r.action.Inputs, func(in work.Input) bool { return in.Path == input })
	var maker *memo.Node
	switch {
	case i < 0:
		return ""
	case i < len(r.makers):
		maker = r.makers[i]
	default:
		maker = r.contents[i].node
	}
	origin, _ := r.origins.Load(maker.ID())
	text, _ := origin.(string)
	return text
}

// changedFields names what differs between two JSON objects, if both are that.
func changedFields(before, after []byte) (names []string) {
	var old, all map[string]json.RawMessage
	if json.Unmarshal(before, &old) != nil || json.Unmarshal(after, &all) != nil || all == nil {
		return nil
	}
	for name := range old {
		if all[name] == nil {
			all[name] = nil
		}
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if !bytes.Equal(old[name], all[name]) {
			names = append(names, strings.ToLower(name))
		}
	}
	return names
}
