package schema

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// InRange reports whether a number of type t is within t's range. Only the
// field of n that suits t is read. NaN is in no range.
func (t *Type) InRange(n *Literal) bool {
	switch r := t.Range; {
	case r == nil:
		return true
	case t.Kind == Uint:
		return r.Min.Uint <= n.Uint && n.Uint <= r.Max.Uint
	case t.Kind == Int:
		return r.Min.Int <= n.Int && n.Int <= r.Max.Int
	default:
		return r.Min.Float <= n.Float && n.Float <= r.Max.Float
	}
}

// IsText reports whether s can be a cooked string.
func IsText(s string) bool { return utf8.ValidString(s) && !strings.Contains(s, "\x00") }

func (r *resolver) checkRange(t *Type) {
	r.number(t, t.Range.Min)
	r.number(t, t.Range.Max)
	if !t.InRange(t.Range.Min) {
		panic(failure{r.errorf(t.Range.Min.token.pos, "this range is empty: %s is over %s", t.Range.Min.Text, t.Range.Max.Text)})
	}
}

func (r *resolver) number(t *Type, l *Literal) {
	var err error
	digits, base := integerDigits(l.Text)
	switch t.Kind {
	case Uint:
		l.Uint, err = strconv.ParseUint(digits, base, 8*t.Size)
	case Int:
		l.Int, err = strconv.ParseInt(digits, base, 8*t.Size)
	default:
		l.Float, err = strconv.ParseFloat(l.Text, 8*t.Size)
	}
	if err != nil || l.token.kind != numberToken || strings.ContainsAny(l.Text, "iI_") { // ParseFloat takes "-inf"
		panic(failure{r.errorf(l.token.pos, "%s is not a value of %s", l.token, t.Name)})
	}
}

// constant checks that l is a value of t, and works out its numbers.
func (r *resolver) constant(t *Type, l *Literal) {
	need := func(ok bool, what string) {
		if !ok {
			panic(failure{r.errorf(l.token.pos, "this default must be %s", what)})
		}
	}
	switch t.Kind {
	case Uint, Int, Float:
		if r.number(t, l); !t.InRange(l) {
			need(false, "from "+t.Range.Min.Text+" to "+t.Range.Max.Text)
		}
	case Bool:
		need(l.token.kind == wordToken && (l.Text == "true" || l.Text == "false"), "true or false")
		if l.Text == "true" {
			l.Uint = 1
		}
	case Enum:
		l.Uint = r.member(t, l)
	case Flags:
		need(l.opens("["), "a list of flags in brackets")
		for _, item := range l.Items {
			l.Uint |= r.member(t, item)
		}
	case String:
		need(l.token.kind == stringToken && IsText(l.Text), "UTF-8 text in quotes, with no NUL")
	case Array, List:
		need(t.Kind == List || len(l.Items) == t.Len && l.opens("["), strconv.Itoa(t.Len)+" values in brackets")
		need(l.opens("["), "a list in brackets")
		for _, item := range l.Items {
			r.constant(t.Elem, item)
		}
	case Box:
		r.constant(t.Elem, l)
	case Optional:
		if !l.isNull() {
			value := *l
			r.constant(t.Elem, &value)
			l.Items = []*Literal{&value}
		}
	case Ref:
		need(l.isNull(), "null: a reference takes its asset from the data")
		l.Uint = NoRef
	case Struct:
		need(l.opens("{"), "fields in braces, as in {"+t.Fields[0].Name+": ...}")
		r.fields(t, l)
	case Union:
		if !l.isNull() {
			need(l.opens("{") && len(l.Items) == 1, "null, or one member in braces, as in {"+t.Fields[0].Name+": ...}")
			i := r.index(t, l.Items[0].key)
			l.Uint = uint64(i + 1)
			r.constant(t.Fields[i].Type, l.Items[0])
		}
	default:
		panic(failure{r.errorf(l.token.pos, "bulk data cannot have a default").WithFix("make it a variable array, or drop the default")})
	}
}

func (l *Literal) opens(mark string) bool { return l.token.kind == markToken && l.Text == mark }

func (l *Literal) isNull() bool { return l.token.kind == wordToken && l.Text == "null" }

// fields puts a struct's constants at their fields' indices.
func (r *resolver) fields(t *Type, l *Literal) {
	given := l.Items
	l.Items = nil
	for _, item := range given {
		i := r.index(t, item.key)
		if more := i + 1 - len(l.Items); more > 0 {
			if r.set.slots += more; r.set.slots > maxSize {
				panic(failure{r.errorf(item.key.pos, "the defaults of this schema hold over %d fields", maxSize)})
			}
			l.Items = append(l.Items, make([]*Literal, more)...)
		}
		if l.Items[i] != nil {
			panic(failure{r.errorf(item.key.pos, "this default gives %s twice", item.key.text)})
		}
		l.Items[i] = item
		r.constant(t.Fields[i].Type, item)
	}
}

func (r *resolver) member(t *Type, l *Literal) uint64 { return t.Values[r.index(t, l.token)].Number }

// index returns the place of a member among t's fields or values.
func (r *resolver) index(t *Type, name token) int {
	if r.indices[t] == nil {
		r.indices[t] = map[string]int{}
		for i, f := range t.Fields {
			r.indices[t][f.Name] = i
		}
		for i, v := range t.Values {
			r.indices[t][v.Name] = i
		}
	}
	i, ok := r.indices[t][name.text]
	if ok && name.kind == stringToken {
		panic(failure{r.errorf(name.pos, "a member of %s is written without quotes", t.Name)})
	} else if !ok {
		panic(failure{r.errorf(name.pos, "%s is not a member of %s", name, t.Name).Suggest(name.text, slices.Sorted(maps.Keys(r.indices[t])))})
	}
	return i
}
