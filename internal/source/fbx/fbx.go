// Package fbx reads what assimp loses or garbles of an FBX file of version 7: its
// unit and axes, its nodes' transforms, its bind poses and its animation. Meshes
// and materials are left to assimp.
//
// A file, binary or ASCII, is a tree of records. Those under "Objects" have IDs,
// and "Connections" joins them into a graph, which is what [Parse] returns.
package fbx

import (
	"bytes"
	"fmt"
	"math"
	"strings"

	"github.com/abuild/abuild/internal/cook"
)

const (
	oldestVersion = 7100
	maxDepth      = 64
	exportAgain   = "export it again as FBX 2011 or later, or as glTF"
)

func damaged(format string, args ...any) error {
	return &cook.Problem{Text: "is a damaged FBX file: " + fmt.Sprintf(format, args...), Fix: "export it again"}
}

// record is one node of the tree. A value is an int64, a float64, a string or an array.
type record struct {
	name     string
	values   []any
	children []record
}

// child returns the first record of that name, or an empty one.
func (r *record) child(name string) *record {
	for i := range r.children {
		if r.children[i].name == name {
			return &r.children[i]
		}
	}
	return &record{}
}

func valueAt[T any](values []any, i int) (v T, ok bool) {
	if i < len(values) {
		v, ok = values[i].(T)
	}
	return v, ok
}

func (r *record) text(i int) string {
	s, _ := valueAt[string](r.values, i)
	return s
}

func numberAt(values []any, i int) (float64, bool) {
	if n, ok := valueAt[int64](values, i); ok {
		return float64(n), true
	}
	n, ok := valueAt[float64](values, i)
	return n, ok && !math.IsNaN(n) && !math.IsInf(n, 0)
}

// File is a file's graph of objects.
type File struct {
	// Root has the top nodes as its children, and the global settings as its properties.
	Root    *Object
	Objects []*Object
}

// Object is a node, a deformer, a curve or the like.
type Object struct {
	Class    string // such as "Model"
	Subclass string // such as "LimbNode"
	Name     string
	// Links lead to what is connected to it, in the file's order.
	Links []Link

	record               *record
	properties, template map[string]*record
}

// Link connects an object to another, or to one property of it.
type Link struct {
	From     *Object
	Property string
}

// versionOf fails for a file that assimp cannot read.
func versionOf(head []byte) (int, error) {
	version := binaryVersion(head)
	if _, rest, ok := bytes.Cut(head, []byte("FBXVersion:")); version == 0 && ok {
		_, _ = fmt.Sscan(string(rest[:min(len(rest), 16)]), &version) // It stays 0 if there is no number.
	}
	switch {
	case version <= 0:
		return 0, &cook.Problem{Text: "is not an FBX file", Fix: exportAgain}
	case version < oldestVersion:
		return 0, &cook.Problem{Text: fmt.Sprintf("is FBX version %d, and assimp reads only %d (FBX 2011) and later", version, oldestVersion), Fix: exportAgain}
	}
	return version, nil
}

// Parse reads a file, and keeps parts of data.
func Parse(data []byte) (*File, error) {
	version, err := versionOf(data)
	if err != nil {
		return nil, err
	}
	var top record
	if binaryVersion(data) != 0 {
		r := binaryReader{data: data, at: len(binaryMagic) + 4, wide: version >= 7500}
		top.children, err = r.records(len(data), 0)
	} else {
		r := textReader{data: data, at: len(data) - len(bytes.TrimPrefix(data, []byte("\ufeff")))}
		top.children, err = r.records(0)
	}
	if err != nil {
		return nil, err
	}
	return link(&top), nil
}

func propertiesOf(r *record) map[string]*record {
	list := r.child("Properties70").children
	properties := make(map[string]*record, len(list))
	for i := range list {
		properties[list[i].text(0)] = &list[i]
	}
	return properties
}

func link(top *record) *File {
	templates := map[string]map[string]*record{}
	for _, kind := range top.child("Definitions").children {
		templates[kind.text(0)] = propertiesOf(kind.child("PropertyTemplate"))
	}
	settings := top.child("GlobalSettings")
	f := &File{Root: &Object{record: settings, properties: propertiesOf(settings)}}
	byID := map[int64]*Object{0: f.Root}
	objects := top.child("Objects").children
	for i := range objects {
		r := &objects[i]
		id, ok := valueAt[int64](r.values, 0)
		if !ok || id == 0 {
			continue
		}
		// A binary file has "Name\x00\x01Class", and a text one "Class::Name".
		name, _, binary := strings.Cut(r.text(1), "\x00\x01")
		if _, rest, ok := strings.Cut(name, "::"); ok && !binary {
			name = rest
		}
		byID[id] = &Object{Class: r.name, Subclass: r.text(2), Name: name, record: r, properties: propertiesOf(r), template: templates[r.name]}
		f.Objects = append(f.Objects, byID[id])
	}
	for _, c := range top.child("Connections").children {
		from, _ := valueAt[int64](c.values, 1)
		to, ok := valueAt[int64](c.values, 2)
		if ok && from != 0 && byID[from] != nil && byID[to] != nil {
			byID[to].Links = append(byID[to].Links, Link{byID[from], c.text(3)})
		}
	}
	return f
}

// Children returns the objects of a class or subclass that are connected to o itself.
func (o *Object) Children(class string) (children []*Object) {
	for _, l := range o.Links {
		if l.Property == "" && (l.From.Class == class || l.From.Subclass == class) {
			children = append(children, l.From)
		}
	}
	return children
}

// A property's values follow its name, type, label and flags.
const (
	propertyFlags  = 3
	propertyValues = 4
)

func (o *Object) property(name string) []any {
	p := o.properties[name]
	if p == nil {
		p = o.template[name]
	}
	if p == nil || len(p.values) < propertyValues {
		return nil
	}
	return p.values[propertyValues:]
}

// Number returns a property, or absent if it is no finite number.
func (o *Object) Number(name string, absent float64) float64 {
	if n, ok := numberAt(o.property(name), 0); ok {
		return n
	}
	return absent
}

// Vector is Number for a property of three numbers.
func (o *Object) Vector(name string, absent float64) (v [3]float64) {
	values := o.property(name)
	for i := range v {
		var ok bool
		if v[i], ok = numberAt(values, i); !ok {
			v[i] = absent
		}
	}
	return v
}

// UserProperties returns those that the artist added: strings, numbers and lists of numbers.
func (o *Object) UserProperties() map[string]any {
	found := map[string]any{}
	for name, p := range o.properties {
		if !strings.Contains(p.text(propertyFlags), "U") {
			continue
		}
		values := o.property(name)
		if s, ok := valueAt[string](values, 0); ok {
			found[name] = s
		} else if n, ok := numberAt(values, 0); ok && strings.EqualFold(p.text(1), "bool") {
			found[name] = n != 0
		} else if kind := p.text(1); ok && (strings.HasPrefix(kind, "Vector") || strings.HasPrefix(kind, "Color")) {
			found[name] = o.Vector(name, 0)
		} else if ok {
			found[name] = n
		}
	}
	return found
}

// Array decodes one of the object's arrays, and gives nil for one that it lacks.
func (o *Object) Array(name string) ([]float64, error) {
	a, ok := valueAt[array](o.record.child(name).values, 0)
	if !ok {
		return nil, nil
	}
	values, err := a.decode()
	if err != nil {
		return nil, damaged("%s of %s %.80q: %v", name, o.Class, o.Name, err)
	}
	return values, nil
}
