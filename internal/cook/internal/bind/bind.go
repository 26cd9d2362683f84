// Package bind checks a tree of values that people wrote against a schema type, and
// gives what package wire writes. It goes on after an error, so that one build
// reports all that is wrong with a file.
package bind

import (
	"cmp"
	"fmt"
	"unsafe"

	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/schema/wire"
	source "github.com/abuild/abuild/internal/source/json"
)

// Binder binds the values of one file.
type Binder struct {
	// Slots gets the references, which take their slots in the order of the
	// schema's fields, so that the order of a file's keys changes no byte.
	Slots *Slots
	// Within, if set, is the place of every value, for those that have no line.
	Within string

	room     int64 // bytes that values may yet take, in memory and cooked
	problems []problem
	list     *source.Value // the last whose item was begun, to name that in an error
	item     int
	defaults map[*schema.Field]*fallback
	indices  map[*schema.Type]map[string]int
}

// New returns a Binder for a file of this size. The size bounds what the file may
// grow to through defaults, as `[{}, {}]` does.
func New(slots *Slots, size int64) *Binder {
	return &Binder{Slots: slots, room: 256<<20 + 200*size, defaults: map[*schema.Field]*fallback{}, indices: map[*schema.Type]map[string]int{}}
}

// Value returns v as a value of type t. It is of no use unless Failed is false.
func (b *Binder) Value(t *schema.Type, v *source.Value) wire.Value {
	if !b.take(v, int64(t.Size)) {
		return wire.Value{}
	}
	return b.value(t, v, 0)
}

// take reports whether there is room for so many more bytes.
func (b *Binder) take(v *source.Value, bytes int64) bool {
	if b.room >= 0 && b.room < bytes {
		b.fail(v.Place, "the file grows too large here, once its defaults are filled in", "make large fields optional or variable arrays, or split the file")
	}
	b.room = max(b.room-bytes, -1)
	return b.room >= 0
}

// items returns count values that also take size bytes each when cooked, or nil.
func (b *Binder) items(v *source.Value, count, size int) []wire.Value {
	if count == 0 || !b.take(v, int64(count)*(int64(size)+int64(unsafe.Sizeof(wire.Value{})))) {
		return nil
	}
	return make([]wire.Value, count)
}

// mayBeNone reports whether null is a value of t. For a field of any other type, it
// is the same as leaving the field out.
func mayBeNone(t *schema.Type) bool {
	return t.Kind == schema.Optional || t.Kind == schema.Union || t.Kind == schema.Ref || t.Kind == schema.Box && mayBeNone(t.Elem)
}

// value binds what lies depth pointers from the root.
func (b *Binder) value(t *schema.Type, v *source.Value, depth int) wire.Value {
	switch {
	case b.full():
		return wire.Value{}
	case v.Kind == source.Null && mayBeNone(t):
		return wire.Default(t, nil)
	case t.Kind == schema.Struct:
		return b.object(t, v, depth)
	case t.Kind == schema.Union:
		return b.union(t, v, depth)
	case t.Kind == schema.Array:
		return b.array(t, v, depth)
	case !t.IsPointer():
		return wire.Value{Bits: b.scalar(t, v)}
	}
	value := b.pointer(t, v, depth+1)
	if depth == schema.MaxDepth && (value.Text != "" || value.Items != nil) {
		b.fail(v.Place, fmt.Sprintf("this lies in more than %d lists and optionals", schema.MaxDepth), "keep the items in one list, and link them by index")
	}
	return value
}

func (b *Binder) pointer(t *schema.Type, v *source.Value, depth int) wire.Value {
	switch {
	case t.Kind == schema.String && v.Kind != source.String:
		fix := ""
		if v.Kind == source.Number || v.Kind == source.Bool {
			fix = "put it in quotes"
		}
		b.want(v, "a string", fix)
	case t.Kind == schema.String && !schema.IsText(v.Text):
		b.want(v, "UTF-8 text with no NUL", "")
	case t.Kind == schema.String:
		return wire.Value{Text: v.Text}
	case t.Kind == schema.Bulk:
		return b.bulk(t, v)
	case t.Kind == schema.List && v.Kind != source.List:
		b.want(v, "a list", "put it in [ ]")
	case t.Kind == schema.List:
		return b.elements(t.Elem, v, t.Elem.Size, depth)
	default:
		if items := b.items(v, 1, t.Elem.Size); items != nil {
			items[0] = b.value(t.Elem, v, depth)
			return wire.Value{Items: items}
		}
	}
	return wire.Value{}
}

func (b *Binder) elements(t *schema.Type, list *source.Value, size, depth int) wire.Value {
	items := b.items(list, len(list.Items), size)
	for i := range items {
		b.list, b.item = list, i
		items[i] = b.value(t, &list.Items[i], depth)
	}
	return wire.Value{Items: items}
}

func (b *Binder) array(t *schema.Type, v *source.Value, depth int) wire.Value {
	if v.Kind == source.Object && t.Elem.Kind <= schema.Float {
		v = cmp.Or(vector(v, t.Len), v)
	}
	if v.Kind == source.List && len(v.Items) == t.Len {
		return b.elements(t.Elem, v, 0, depth)
	}
	fix := ""
	if extra := len(v.Items) - t.Len; v.Kind == source.List && extra > 0 {
		fix = fmt.Sprintf("remove %d", extra)
	} else if v.Kind == source.List {
		fix = fmt.Sprintf("add %d", -extra)
	}
	b.want(v, fmt.Sprintf("a list of %d", t.Len), fix)
	return wire.Value{}
}

// vector returns {"x": …, "y": …} or {"r": …, "g": …, "b": …}, as engines save them,
// as a list; or nil.
func vector(v *source.Value, count int) *source.Value {
	for _, keys := range []string{"xyzw", "rgba"} {
		list := source.Value{Place: v.Place, Kind: source.List}
		for i := range min(count, len(keys)) {
			if item := v.Get(keys[i : i+1]); item != nil {
				list.Items = append(list.Items, *item)
			}
		}
		if len(list.Items) == count && len(v.Items) == count {
			return &list
		}
	}
	return nil
}

func (b *Binder) object(t *schema.Type, v *source.Value, depth int) wire.Value {
	if v.Kind != source.Object {
		b.want(v, "an object with the fields of "+t.Name, "")
		return wire.Value{}
	}
	items := b.items(v, len(t.Fields), 0)
	if items == nil {
		return wire.Value{}
	}
	// Until its turn comes, an item's Bits say which member gives it, from 1.
	misspelt := false
	for m := range v.Items {
		member := &v.Items[m]
		if member.Key == "$schema" || member.Key == "$comment" {
			continue
		}
		if i := b.field(t, member, m); i < 0 {
			misspelt = true
		} else if other := items[i].Bits; other != 0 {
			b.fail(member.KeyPlace, fmt.Sprintf("%q and %q are the same field", v.Items[other-1].Key, member.Key), fmt.Sprintf("keep %q", t.Fields[i].Name))
		} else if member.Kind != source.Null || mayBeNone(t.Fields[i].Type) {
			items[i].Bits = uint64(m + 1)
		}
	}
	for i, f := range t.Fields {
		if m := items[i].Bits; m != 0 {
			items[i] = b.value(f.Type, &v.Items[m-1], depth)
		} else if !misspelt { // Or one slip would be two errors.
			items[i] = b.leftOut(t, f, v)
		}
	}
	return wire.Value{Items: items}
}

// field returns the index of the field that a member names, which is most likely
// guess. If there is none, it reports that and returns -1.
func (b *Binder) field(t *schema.Type, member *source.Value, guess int) int {
	if guess < len(t.Fields) && t.Fields[guess].Name == member.Key {
		return guess
	}
	if i, ok := b.index(t)[member.Key]; ok {
		return i
	}
	if !b.full() {
		word := map[schema.Kind]string{schema.Struct: "field", schema.Union: "member"}[t.Kind]
		b.fail(member.KeyPlace, fmt.Sprintf("%s has no %s %.100q", t.Name, word, member.Key), Suggest(member.Key, "its "+word+"s", names(t)))
	}
	return -1
}

// index finds the fields or members of a type by their names, old and new.
func (b *Binder) index(t *schema.Type) map[string]int {
	index := b.indices[t]
	if index == nil {
		index = map[string]int{}
		for i, f := range t.Fields {
			for _, old := range f.Was {
				index[old] = i
			}
		}
		for i, v := range t.Values {
			for _, old := range v.Was {
				index[old] = i
			}
		}
		for i, name := range names(t) {
			index[name] = i
		}
		b.indices[t] = index
	}
	return index
}

func names(t *schema.Type) (names []string) {
	for _, f := range t.Fields {
		names = append(names, f.Name)
	}
	for _, v := range t.Values {
		names = append(names, v.Name)
	}
	return names
}

func (b *Binder) union(t *schema.Type, v *source.Value, depth int) wire.Value {
	switch {
	case v.Kind != source.Object:
		b.want(v, "an object with one member of "+t.Name, fmt.Sprintf("write {%q: …}; %s", t.Fields[0].Name, Suggest("", "its members", names(t))))
	case len(v.Items) > 1:
		b.fail(v.Items[1].KeyPlace, fmt.Sprintf("%s holds one member, and is given both %.100q and %.100q", t.Name, v.Items[0].Key, v.Items[1].Key),
			"keep one; "+Suggest("", "its members", names(t)))
	case len(v.Items) == 1:
		if i := b.field(t, &v.Items[0], 0); i >= 0 {
			return wire.Value{Bits: uint64(i + 1), Items: []wire.Value{b.value(t.Fields[i].Type, &v.Items[0], depth)}}
		}
	}
	return wire.Value{}
}
