package lock

import (
	"fmt"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/schema"
)

// A layout is all that gives cooked bytes their meaning: the names, order, types
// and sections of fields, the names and numbers of members, and what references
// lead to. The names of types are no part of it.
type comparison struct {
	seen    map[[2]*schema.Type]bool
	changes []string
	// earlier has the members' names in the version before. A @was that names one
	// decides what migration keeps.
	earlier map[string]bool
}

// maxChanges ends the comparison of two schemas that have little in common.
const maxChanges = 1000

// Changes says in words how the layout of t differs from old's, or is empty.
func Changes(old, t *schema.Type) string { return (&comparison{}).run(old, t) }

// renamings says how two types of one layout differ in what they keep of before.
func renamings(before, old, t *schema.Type) string {
	c := &comparison{earlier: map[string]bool{}}
	for _, held := range before.File.Types {
		for _, f := range held.Fields {
			c.earlier[f.Name] = true
		}
		for _, v := range held.Values {
			c.earlier[v.Name] = true
		}
	}
	return c.run(old, t)
}

func (c *comparison) renamed(t *schema.Type, member string, old, was []string) {
	count := map[string]int{}
	for _, name := range old {
		count[name]--
	}
	for _, name := range was {
		count[name]++
	}
	for _, name := range slices.Concat(old, was) {
		if c.earlier[name] && count[name] != 0 {
			c.note("%s.%s has %s @was(%q)", t.Name, member, map[int]string{-1: "lost", 1: "gained"}[count[name]], name)
		}
	}
}

func (c *comparison) run(old, t *schema.Type) string {
	const shown = 5
	c.seen = map[[2]*schema.Type]bool{}
	c.declared(old, t)
	if len(c.changes) > shown {
		c.changes = append(c.changes[:shown], "and more")
	}
	return strings.Join(c.changes, "; ")
}

func (c *comparison) note(format string, args ...any) {
	c.changes = append(c.changes, fmt.Sprintf(format, args...))
}

func (c *comparison) declared(old, t *schema.Type) {
	pair := [2]*schema.Type{old, t}
	if c.seen[pair] || len(c.changes) > maxChanges {
		return
	}
	c.seen[pair] = true
	if t.Kind == schema.Enum || t.Kind == schema.Flags {
		c.values(old, t)
	} else {
		c.fields(old, t)
	}
}

func (c *comparison) values(old, t *schema.Type) {
	if old.Size != t.Size {
		c.note("%s was a %s and is a %s", t.Name, old.Elem.Name, t.Elem.Name)
	}
	left := map[string]int{}
	for i, v := range old.Values {
		left[v.Name] = i
	}
	for _, v := range t.Values {
		i, ok := c.takeOut(left, t, v.Name, v.Was)
		if !ok {
			continue
		}
		if c.renamed(t, v.Name, old.Values[i].Was, v.Was); old.Values[i].Number != v.Number {
			c.note("%s.%s was %d and is %d", t.Name, v.Name, old.Values[i].Number, v.Number)
		}
	}
	for _, v := range old.Values {
		if _, gone := left[v.Name]; gone {
			c.note("%s.%s is gone", t.Name, v.Name)
		}
	}
}

// takeOut removes from left the old member that the named one was, and notes if
// there is none or it had another name.
func (c *comparison) takeOut(left map[string]int, t *schema.Type, name string, was []string) (old int, ok bool) {
	for _, earlier := range append([]string{name}, was...) {
		if old, ok = left[earlier]; ok {
			if delete(left, earlier); earlier != name {
				c.note("%s.%s was named %s", t.Name, name, earlier)
			}
			return old, true
		}
	}
	c.note("%s.%s is new", t.Name, name)
	return old, false
}

func (c *comparison) fields(old, t *schema.Type) {
	left := map[string]int{}
	for i, f := range old.Fields {
		left[f.Name] = i
	}
	var order []int
	for _, f := range t.Fields {
		i, ok := c.takeOut(left, t, f.Name, f.Was)
		if !ok {
			continue
		}
		order = append(order, i)
		c.renamed(t, f.Name, old.Fields[i].Was, f.Was)
		if before := old.Fields[i].Type; before.Section != f.Type.Section {
			c.note("%s.%s was %s and is %s", t.Name, f.Name, before.Section, f.Type.Section)
		} else if !c.sameShape(before, f.Type) {
			c.note("%s.%s was %s and is %s", t.Name, f.Name, describe(before, f.Type), describe(f.Type, before))
		}
	}
	for _, f := range old.Fields {
		if _, gone := left[f.Name]; gone {
			c.note("%s.%s is gone", t.Name, f.Name)
		}
	}
	if !slices.IsSorted(order) {
		c.note("the members of %s are in another order", t.Name)
	}
}

// sameShape compares two uses of types. Where they end in declared types of one
// kind, those note their own differences.
func (c *comparison) sameShape(old, t *schema.Type) bool {
	switch {
	case old.Kind != t.Kind || old.Len != t.Len || schema.Snake(old.Target) != schema.Snake(t.Target):
		return false
	case t.File != nil:
		c.declared(old, t)
		return true
	case t.Elem != nil:
		return c.sameShape(old.Elem, t.Elem)
	}
	return old.Size == t.Size
}

// describe spells t so that it differs from other.
func describe(t, other *schema.Type) string {
	if t.Spelling() != other.Spelling() {
		return t.Spelling()
	}
	for t.File == nil && t.Elem != nil {
		t = t.Elem
	}
	return t.Heading()
}
