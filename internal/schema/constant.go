package schema

import (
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
	if err != nil || l.token.kind != numberToken || strings.ContainsAny(l.Text, "iI") { // ParseFloat takes "-inf"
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
		need(l.token.kind == markToken, "a list of flags in brackets")
		for _, item := range l.Items {
			l.Uint |= r.member(t, item)
		}
	case String:
		need(l.token.kind == stringToken && IsText(l.Text), "UTF-8 text in quotes, with no NUL")
	case Array:
		need(len(l.Items) == t.Len, strconv.Itoa(t.Len)+" values in brackets")
		for _, item := range l.Items {
			r.constant(t.Elem, item)
		}
	case Box:
		r.constant(t.Elem, l)
	default:
		panic(failure{r.errorf(l.token.pos, "only numbers, bools, enums, flags, strings and fixed arrays of them have defaults")})
	}
}

func (r *resolver) member(t *Type, l *Literal) uint64 {
	var names []string
	for _, v := range t.Values {
		if v.Name == l.Text && l.token.kind == wordToken {
			return v.Number
		}
		names = append(names, v.Name)
	}
	panic(failure{r.errorf(l.token.pos, "%s is not a member of %s", l.token, t.Name).Suggest(l.Text, names)})
}
