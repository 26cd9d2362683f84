package level

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/internal/bind"
	"github.com/abuild/abuild/internal/cook/internal/modeljob"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/schema/wire"
	source "github.com/abuild/abuild/internal/source/json"
)

// componentsCooker has the option "slots", the number that its first input has. That
// is a model's prefab, and the others are cooked schemas. Its outputs are the prefab
// with components, and a manifest of its further slots.
var componentsCooker = &cook.Cooker{
	Name: "components", Kind: "Components", Estimate: modeljob.Estimate, Cook: cookComponents,
	Prepare: cook.OptionsAsGiven[componentOptions],
}

type componentOptions struct {
	Slots uint32 `json:"slots"`
}

// components cooks those of one prefab.
type components struct {
	*bind.Binder
	order cooked.Order
	types map[string]declared // by name, as declared and in snake_case
	names []string            // of the asset types
}

type declared struct {
	*schema.Type
	schema int // its input
}

// newComponents takes the types from the job's inputs after the first.
func newComponents(job *cook.Job, slots *bind.Slots, order cooked.Order) (*components, error) {
	c := &components{Binder: bind.New(slots, job.Inputs[0].Size()), order: order, types: map[string]declared{}}
	magics := map[uint32]*schema.Type{}
	for i := 1; i < len(job.Inputs); i++ {
		file, err := bind.ReadSchema(job.Inputs[i])
		if err != nil {
			return nil, err
		}
		for _, t := range file.Types {
			// Schemas that import one file each have its types.
			other := cmp.Or(c.types[t.Name].Type, magics[t.Magic])
			switch {
			case other == nil:
				c.types[t.Name], c.types[schema.Snake(t.Name)] = declared{t, i}, declared{t, i}
				if t.IsAsset() {
					magics[t.Magic], c.names = t, append(c.names, t.Name)
				}
			case other.Name != t.Name:
				return nil, &cook.Problem{Text: fmt.Sprintf("its schemas give %s and %s the same magic", other.Name, t.Name), Fix: "change one"}
			case other.Magic != t.Magic || other.Version != t.Version:
				return nil, &cook.Problem{Text: "its schemas have two types named " + t.Name, Fix: "rename one"}
			}
		}
	}
	return c, nil
}

// read takes {TYPE: VALUE, …} or a list of such objects, and reports any error to
// the Binder.
func (c *components) read(v *source.Value) []cooked.PrefabComponent {
	members := c.members(nil, v)
	if len(members) == 0 {
		return nil
	}
	slices.SortStableFunc(members, func(a, b *source.Value) int { return strings.Compare(c.types[a.Key].Name, c.types[b.Key].Name) })
	list := make([]cooked.PrefabComponent, 0, len(members))
	for i, member := range members {
		t := c.types[member.Key]
		if i > 0 && c.types[members[i-1].Key] == t {
			c.Report(member.KeyPlace, member.KeyPlace.Problem("the component "+t.Name+" is given twice", "keep one"))
		}
		value := c.Value(t.Type, c.unquoted(member))
		if c.Failed() {
			continue
		}
		var out cook.Buffer
		c.Report(member.Place, wire.Write(&out, t.Type, &value, c.order))
		slot := c.Slots.Slot(bind.Asset{Schema: t.schema}, func() string { return "" })
		list = append(list, cooked.PrefabComponent{Magic: t.Magic, Schema: cooked.Ref(slot), Data: cooked.BulkOf(out.Bytes())})
	}
	return list
}

// members appends those of v that name a component.
func (c *components) members(to []*source.Value, v *source.Value) []*source.Value {
	if v == nil {
		return to
	}
	if v = c.unquoted(v); v.Kind != source.Object && v.Kind != source.List {
		c.Report(v.Place, v.Want(`an object such as {"Health": {"max": 10}}`))
	}
	for i := range v.Items {
		switch member := &v.Items[i]; {
		case v.Kind == source.List:
			to = c.members(to, member)
		case member.Kind == source.Null:
		case c.types[member.Key].Type != nil && c.types[member.Key].IsAsset():
			to = append(to, member)
		default:
			c.Report(member.KeyPlace, c.unknown(member))
		}
	}
	return to
}

// unquoted returns the object that a string holds as JSON, which is how an editor's
// custom property is easiest to type; or else v.
func (c *components) unquoted(v *source.Value) *source.Value {
	if c.Within == "" || v.Kind != source.String || !strings.HasPrefix(strings.TrimSpace(v.Text), "{") {
		return v
	}
	inner, err := source.Parse([]byte(v.Text))
	c.Report(v.Place, err)
	return cmp.Or(inner, &source.Value{Kind: source.Object})
}

func (c *components) unknown(member *source.Value) error {
	at := member.KeyPlace
	switch t := c.types[member.Key]; {
	case len(c.types) == 0:
		return at.Problem(fmt.Sprintf("the component %.100q needs a schema, and none is given", member.Key),
			`set schema = "FILE.schema" on this file's target, or in defaults(level, …) and defaults(prefab, …)`)
	case t.Type != nil:
		return at.Problem(t.Name+" cannot be a component, since only an asset type has a version", "declare it as `asset "+t.Name+" { … }`")
	case len(c.names) == 0:
		return at.Problem(fmt.Sprintf("there is no component %.100q", member.Key), "declare it in the schema as an asset")
	}
	return at.Problem(fmt.Sprintf("there is no component %.100q", member.Key), bind.Suggest(member.Key, "those of its schemas", c.names))
}

func cookComponents(job *cook.Job) error {
	var o componentOptions
	if err := job.Start(max(len(job.Inputs), 2), 2, &o); err != nil {
		return err
	}
	data, err := cook.ReadAll(job.Inputs[0])
	if err != nil {
		return err
	}
	prefab, err := cooked.ReadPrefab(data)
	if err != nil {
		return err
	}
	slots := &bind.Slots{First: o.Slots}
	c, err := newComponents(job, slots, cooked.OrderOf(data))
	if err != nil {
		return err
	}
	for i := range prefab.Nodes {
		c.takeFromExtras(&prefab.Nodes[i])
	}
	if c.Failed() {
		return c.Err()
	}
	if err := cooked.Write(job.Outputs[0], prefab, c.order); err != nil {
		return err
	}
	return cook.WriteJSON(job.Outputs[1], slots)
}

func (c *components) takeFromExtras(n *cooked.PrefabNode) {
	if !strings.Contains(n.Extras, `"components":`) {
		return
	}
	if c.Within = fmt.Sprintf("node %q", n.Name); n.Name == "" {
		c.Within = fmt.Sprintf("the node with no name at %v", n.World[12:15])
	}
	extras, err := source.Parse([]byte(n.Extras))
	if c.Report(source.Place{}, err); err != nil || extras.Get("components") == nil {
		return
	}
	n.Components = c.read(given(extras, "components"))
	extras.Items = slices.DeleteFunc(extras.Items, func(v source.Value) bool { return v.Key == "components" })
	n.Extras = modeljob.Extras(extras.Append(nil))
}

// componentType is a type in the schema of one of the world's slots.
type componentType struct {
	schema cooked.Ref
	magic  uint32
}

// components returns copies whose references are the piece's slots.
func (p *piece) components(list []cooked.PrefabComponent) ([]cooked.PrefabComponent, error) {
	list = slices.Clone(list)
	for i := range list {
		c := &list[i]
		t := p.from.types[componentType{c.Schema, c.Magic}]
		if t == nil {
			return nil, errors.New(`the prefab has a component whose schema is not among "slots"`)
		}
		c.Data = cooked.BulkOf(slices.Clone(c.Data.Items))
		if err := wire.MapRefs(c.Data.Items, t, func(slot uint32) uint32 { return uint32(p.slot(cooked.Ref(slot))) }); err != nil {
			return nil, err
		}
		c.Schema = p.slot(c.Schema)
	}
	return list, nil
}
