package starvalue

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	sl "go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
)

// Select is a sum of selects and plain values. Each part is a dict from
// condition to value, and a plain value is one with only a default.
type Select struct{ parts []sl.Value }

const defaultCondition = sl.String("default")

// Conditions is what a select chooses by.
type Conditions struct {
	Config string
	// Platforms holds the platform and its bases, nearest first.
	Platforms []label.Label
	Tags      []string
}

// NewSelect returns the select of a dict from condition to value, as written in a package.
func NewSelect(choices *sl.Dict, pkg string) (sl.Value, error) {
	if choices.Len() == 0 {
		return nil, errors.New("select: there is nothing to choose from")
	}
	part := sl.NewDict(choices.Len())
	for key, value := range choices.Entries() {
		if l, ok := key.(label.Label); ok {
			key = sl.String(l.String())
		}
		condition, ok := key.(sl.String)
		switch {
		case !ok:
			return nil, fmt.Errorf("select: a condition is a %s, want string", key.Type())
		case value.Type() == "select":
			return nil, errors.New("select: a choice cannot be another select")
		case strings.HasPrefix(string(condition), "@"):
			return nil, diag.Errorf("", "select: %s can never match", condition).WithFix(`write a platform such as "android", a tag such as "mobile", or "config:NAME"`)
		case condition == "//conditions:default":
			condition = defaultCondition
		case label.Is(string(condition)):
			l, err := label.Parse(string(condition), pkg)
			if err != nil {
				return nil, err
			}
			condition = sl.String(l.String())
		}
		if _, twice, _ := part.Get(condition); twice {
			return nil, fmt.Errorf("select: %s is given twice", condition)
		}
		_ = part.SetKey(condition, value)
	}
	return &Select{[]sl.Value{part}}, nil
}

// Choices returns all the values that a select could choose among, or else v alone.
func Choices(v sl.Value) (all []sl.Value) {
	s, ok := v.(*Select)
	if !ok {
		return []sl.Value{v}
	}
	for _, part := range s.parts {
		for _, choice := range part.(*sl.Dict).Entries() {
			all = append(all, choice)
		}
	}
	return all
}

func (s *Select) String() string {
	texts := make([]string, len(s.parts))
	for i, part := range s.parts {
		texts[i] = "select(" + part.String() + ")"
	}
	return strings.Join(texts, " + ")
}

// Type implements starlark.Value.
func (*Select) Type() string { return "select" }

// Freeze implements starlark.Value.
func (s *Select) Freeze() { sl.Tuple(s.parts).Freeze() }

// Truth implements starlark.Value.
func (*Select) Truth() sl.Bool { return true }

// Hash implements starlark.Value.
func (*Select) Hash() (uint32, error) { return 0, errors.New("unhashable type: select") }

// Binary implements starlark.HasBinary.
func (s *Select) Binary(op syntax.Token, other sl.Value, side sl.Side) (sl.Value, error) {
	if op != syntax.PLUS && op != syntax.PIPE {
		return nil, nil
	}
	more, ok := other.(*Select)
	if !ok {
		part := sl.NewDict(1)
		_ = part.SetKey(defaultCondition, other)
		more = &Select{[]sl.Value{part}}
	}
	if side == sl.Left {
		return &Select{slices.Concat(s.parts, more.parts)}, nil
	}
	return &Select{slices.Concat(more.parts, s.parts)}, nil
}

// Map returns the select with f applied to each choice.
func (s *Select) Map(f func(sl.Value) (sl.Value, error)) (sl.Value, error) {
	result := &Select{}
	for _, part := range s.parts {
		converted := sl.NewDict(1)
		for condition, value := range part.(*sl.Dict).Entries() {
			value, err := f(value)
			if err != nil {
				return nil, err
			}
			_ = converted.SetKey(condition, value)
		}
		result.parts = append(result.parts, converted)
	}
	return result, nil
}

// Choose returns v with any select in it decided, those that are values of a dict too.
func (c *Conditions) Choose(v sl.Value) (sl.Value, error) {
	s, ok := v.(*Select)
	if !ok {
		return c.chooseValues(v)
	}
	var sum sl.Value = sl.None
	for _, part := range s.parts {
		choice, err := c.choose(part.(*sl.Dict))
		switch {
		case err != nil:
		case sum == sl.None:
			sum = choice
		case choice == sl.None:
		case sum.Type() == "dict":
			sum, err = sl.Binary(syntax.PIPE, sum, choice)
		default:
			sum, err = sl.Binary(syntax.PLUS, sum, choice)
		}
		if err != nil {
			return nil, err
		}
	}
	return c.chooseValues(sum)
}

// chooseValues copies a dict that has a select or a dict among its values.
func (c *Conditions) chooseValues(v sl.Value) (sl.Value, error) {
	d, ok := v.(*sl.Dict)
	if !ok || !hasNested(d) {
		return v, nil
	}
	chosen := sl.NewDict(d.Len())
	for key, value := range d.Entries() {
		value, err := c.Choose(value)
		if err != nil {
			return nil, err
		}
		_ = chosen.SetKey(key, value) // It is a key already.
	}
	chosen.Freeze()
	return chosen, nil
}

func hasNested(d *sl.Dict) bool {
	for _, value := range d.Entries() {
		switch value.(type) {
		case *Select, *sl.Dict:
			return true
		}
	}
	return false
}

func (c *Conditions) choose(choices *sl.Dict) (sl.Value, error) {
	var conditions []string
	if c.Config != "" {
		conditions = append(conditions, "config:"+c.Config)
	}
	for _, p := range c.Platforms {
		conditions = append(conditions, p.String(), p.Name)
	}
	for _, condition := range conditions {
		if v, ok, _ := choices.Get(sl.String(condition)); ok {
			return v, nil
		}
	}
	var tag string
	var chosen sl.Value
	for _, other := range c.Tags {
		if v, ok, _ := choices.Get(sl.String(other)); ok && chosen != nil {
			return nil, diag.Errorf("", "select matches both the tags %q and %q of platform %s", tag, other, c.Platforms[0].Name).
				WithFix("add a choice for %q", c.Platforms[0].Name)
		} else if ok {
			tag, chosen = other, v
		}
	}
	if chosen != nil {
		return chosen, nil
	}
	if v, ok, _ := choices.Get(defaultCondition); ok {
		return v, nil
	}
	if len(c.Platforms) == 0 {
		return nil, diag.Errorf("", "a platform's own attributes cannot use select")
	}
	m := diag.Errorf("", "select has no choice for platform %s", c.Platforms[0].Name).WithFix(`add one for %q, or a "default"`, c.Platforms[0].Name)
	for _, key := range choices.Keys() {
		// One that starts alike, as "web-mobile" does, is another platform and no slip.
		near := diag.Nearest(Str(key), slices.Concat(conditions, c.Tags, []string{string(defaultCondition)}))
		if near != "" && !strings.HasPrefix(Str(key), near+"-") {
			m.Notes = []string{fmt.Sprintf("did you mean %q for %s?", near, key)}
		}
	}
	return nil, m
}
