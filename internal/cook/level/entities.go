package level

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/internal/bind"
	"github.com/abuild/abuild/internal/cook/internal/modeljob"
	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/schema"
	source "github.com/abuild/abuild/internal/source/json"
)

// manifest is what a rule needs to know of a file of entities.
type manifest struct {
	CellSize float64 `json:"cell_size"`
	bind.Slots
}

var (
	fileKeys   = []string{"entities", "name", "cell_size", "references", "extras", "$schema"}
	entityKeys = slices.Concat([]string{"name", "prefab", "model", "mesh", "collider"}, transformKeys,
		[]string{"transform", "children", "components", "references", "always_loaded", "extras"})
)

// reader turns a file of entities into a prefab.
type reader struct {
	manifest
	prefab cooked.Prefab
	unit   float64
	box    vec.Box
	parts  *components
	warn   func(cook.Problem)
}

func cookEntities(job *cook.Job) error {
	var o modeljob.Options
	if err := job.Start(max(len(job.Inputs), 1), 2, &o); err != nil {
		return err
	}
	root, err := source.Read(job)
	if err != nil {
		return err
	}
	r := &reader{unit: float64(o.Scale), warn: job.Warn}
	if err := r.read(job, root, o.Order); err != nil {
		return err
	}
	r.identify()
	r.prefab.Bounds = boundsOf(r.box)
	if err := cooked.Write(job.Outputs[0], &r.prefab, o.Order); err != nil {
		return err
	}
	return cook.WriteJSON(job.Outputs[1], r.manifest)
}

func (r *reader) read(job *cook.Job, root *source.Value, order cooked.Order) (err error) {
	if r.parts, err = newComponents(job, &r.Slots, order); err != nil {
		return err
	}
	// Any other error ends the reading, so it is the last.
	r.parts.Report(source.Place{Line: math.MaxInt32}, r.file(root))
	if r.parts.Failed() {
		return r.parts.Err()
	}
	return nil
}

// References returns the strings of a file of entities that name assets.
func References(text []byte, schemas []*schema.File) (uses []source.Value, err error) {
	root, err := source.Parse(text)
	if err != nil {
		return nil, err
	}
	job := &cook.Job{}
	add := func(data []byte) {
		job.Inputs = append(job.Inputs, io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
	}
	add(text)
	for _, file := range schemas {
		var out cook.Buffer
		if err := cooked.Write(&out, cooked.Describe(file), cooked.Little); err != nil {
			return nil, err
		}
		add(out.Bytes())
	}
	r := &reader{unit: 1, warn: func(cook.Problem) {}}
	r.Uses = &uses
	err = r.read(job, root, cooked.Little)
	return uses, err
}

// oneOf returns the one key that an object has of several that mean the same, or
// nil. A null is as good as none, since programs write it so.
func oneOf(object *source.Value, keys ...string) (found *source.Value, err error) {
	for _, key := range keys {
		if v := object.Get(key); v != nil && v.Kind != source.Null {
			if found != nil {
				return nil, v.KeyPlace.Problem(fmt.Sprintf("%q and %q are both given", found.Key, key), "keep one")
			}
			found = v
		}
	}
	return found, nil
}

// given returns an object's member, unless it has none or a null.
func given(object *source.Value, key string) *source.Value {
	v, _ := oneOf(object, key)
	return v
}

func (r *reader) file(root *source.Value) (err error) {
	switch {
	case root.Kind == source.List:
		return r.entities(root, -1, vec.Identity)
	case root.Kind != source.Object:
		return root.Want(`{"entities": [...]}, or a list of entities`)
	case cmp.Or(root.Get("entities"), root.Get("cell_size")) == nil && cmp.Or(root.Get("children"), root.Get("prefab"), root.Get("model"), root.Get("mesh")) != nil:
		return r.entity(root, -1, vec.Identity)
	}
	if err := root.ExpectKeys("a file of entities", fileKeys...); err != nil {
		return err
	}
	if v := given(root, "cell_size"); v != nil {
		if r.CellSize, err = v.Float(64); err != nil {
			return err
		}
		if r.CellSize = float64(r.CellSize * r.unit); !isCellSize(r.CellSize) {
			return v.Want("from 0.001 to 1e9, or 0")
		}
	}
	if err := r.entities(given(root, "entities"), -1, vec.Identity); err != nil {
		return err
	}
	r.prefab.Extras = extras(root)
	r.prefab.Links, err = r.links(given(root, "references"))
	return err
}

func (r *reader) entities(list *source.Value, parent int, within vec.Affine) error {
	if list == nil {
		return nil
	}
	if list.Kind != source.List {
		return list.Want("a list of entities")
	}
	r.prefab.Nodes = slices.Grow(r.prefab.Nodes, len(list.Items))
	for i := range list.Items {
		if err := r.entity(&list.Items[i], parent, within); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) entity(v *source.Value, parent int, within vec.Affine) error {
	if err := v.ExpectKeys("an entity", entityKeys...); err != nil {
		if problem, ok := errors.AsType[*cook.Problem](err); ok && strings.HasPrefix(problem.Fix, "its keys") {
			problem.Fix = `put the game's own data in "components" or "extras": ` + problem.Fix
		}
		return err
	}
	n := cooked.DefaultPrefabNode()
	n.Parent, n.Extras = int32(parent), extras(v)
	if name := given(v, "name"); name != nil {
		if name.Kind != source.String || strings.Contains(name.Text, "\x00") {
			return name.Want("a string with no NUL")
		}
		n.Name = norm.NFC.String(name.Text)
	}
	if stay := given(v, "always_loaded"); stay != nil {
		if err := stay.Expect(source.Bool); err != nil {
			return err
		}
		if stay.Text == "true" {
			n.Flags |= cooked.NodeFlagsAlwaysLoaded
		}
	}
	world, err := r.place(v, &n, within)
	if err != nil {
		return err
	}
	if err := r.contents(v, &n); err != nil {
		return err
	}
	n.Components = r.parts.read(given(v, "components"))
	r.prefab.Nodes = append(r.prefab.Nodes, n)
	return r.entities(given(v, "children"), len(r.prefab.Nodes)-1, world)
}

// place fills in a node's transforms, and returns that in the file's space.
func (r *reader) place(v *source.Value, n *cooked.PrefabNode, within vec.Affine) (vec.Affine, error) {
	t, err := readTransform(v, r.unit)
	if err != nil {
		return within, err
	}
	if t.sheared {
		r.warn(cook.Problem{Where: v.Where(), Text: "its matrix has shear, which only its world matrix keeps", Fix: "give a translation, a rotation and a scale"})
	}
	world := within.Mul(t.matrix)
	if world.TooLarge() || t.matrix.TooLarge() {
		return world, v.Problem("its transform is too large for a float", "check its scale and those of its parents")
	}
	n.World = world.Float32()
	if world.Mirrors() {
		n.Flags |= cooked.NodeFlagsMirrored
	}
	setTransform(n, t.matrix[3], t.rotation, t.scale)
	r.box.Add(vec.At(n.World[:], 12))
	return world, nil
}

func (r *reader) contents(v *source.Value, n *cooked.PrefabNode) error {
	body, err := oneOf(v, "prefab", "model", "mesh")
	switch {
	case body == nil:
	case strings.Contains(body.Text, "#mesh/") || body.Key == "mesh" && strings.Contains(body.Text, "#"):
		n.Mesh, err = r.refer(body, "mesh")
	default:
		n.Prefab, err = r.refer(body, "prefab")
	}
	if collider := given(v, "collider"); collider != nil && err == nil {
		n.Collider, err = r.refer(collider, "collider")
	}
	if err == nil {
		n.Links, err = r.links(given(v, "references"))
	}
	return err
}

func (r *reader) refer(path *source.Value, kind string) (cooked.Ref, error) {
	if path.Kind != source.String || path.Text == "" {
		return cooked.NoRef, path.Want("a path, a label or a guid:")
	}
	slot, err := r.Read(path, bind.Asset{Type: kind, Nested: kind == "prefab"}, "")
	return cooked.Ref(slot), err
}

// links reads {NAME: PATH} and {NAME: {"asset": PATH, "mode": MODE}}.
func (r *reader) links(object *source.Value) ([]cooked.Link, error) {
	if object == nil {
		return nil, nil
	}
	if object.Kind != source.Object {
		return nil, object.Want(`an object such as {"next": {"asset": "cave.level.json", "mode": "lazy"}}`)
	}
	var links []cooked.Link
	for _, v := range slices.SortedFunc(slices.Values(object.Items), func(a, b source.Value) int { return strings.Compare(a.Key, b.Key) }) {
		if strings.Contains(v.Key, "\x00") {
			return nil, v.KeyPlace.Problem("this key has a NUL", "")
		}
		slot, err := r.Read(&v, bind.Asset{}, "")
		if err != nil {
			return nil, err
		}
		links = append(links, cooked.Link{Name: v.Key, Target: cooked.Ref(slot)})
	}
	return links, nil
}

func extras(object *source.Value) string {
	if v := given(object, "extras"); v != nil {
		return modeljob.Extras(v.Append(nil))
	}
	return ""
}

// identify gives each node its id. One with no name of its own is told apart by its
// place and not by its index, or adding an entity would change every cell.
func (r *reader) identify() {
	holders := make(map[string]int, len(r.prefab.Nodes))
	for i := range r.prefab.Nodes {
		holders[r.prefab.Nodes[i].Name]++
	}
	twins := map[string]int{}
	for i := range r.prefab.Nodes {
		n := &r.prefab.Nodes[i]
		name := n.Name
		if name == "" || holders[name] > 1 {
			// No name has a NUL, so none can be the same as this.
			name = fmt.Sprintf("%s\x00%x,%x,%x", name, math.Float32bits(n.World[12]), math.Float32bits(n.World[13]), math.Float32bits(n.World[14]))
			twins[name]++
			name = fmt.Sprintf("%s,%d", name, twins[name])
		}
		n.Id = modeljob.NodeID(name)
	}
}
