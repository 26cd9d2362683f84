package bind

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/schema/wire"
	source "github.com/abuild/abuild/internal/source/json"
)

func (b *Binder) scalar(t *schema.Type, v *source.Value) uint64 {
	switch t.Kind {
	case schema.Bool:
		// Older Blenders, and many programs in C, write 0 and 1.
		if v.Kind != source.Bool && (v.Kind != source.Number || v.Text != "0" && v.Text != "1") {
			b.want(v, "true or false", "write true or false, with no quotes")
		} else if v.Text == "true" || v.Text == "1" {
			return 1
		}
		return 0
	case schema.Enum, schema.Flags:
		return b.members(t, v)
	case schema.Ref:
		slot, err := b.Slots.Read(v, Asset{Type: schema.Snake(t.Target), Mode: t.Mode, Hint: t.Hint}, b.Within)
		b.Report(v.Place, err)
		return uint64(slot)
	}
	read := integer
	if t.Kind == schema.Float {
		read = float
	}
	bits, err := read(t, v)
	if err == nil && wire.Check(t, bits) == nil {
		return bits
	}
	fix := ""
	if errors.Is(err, errFraction) {
		fix = "round it, or make the field an f32"
	} else if !errors.Is(err, strconv.ErrSyntax) {
		fix = nearestLimit(t, v)
	}
	b.want(v, describe(t), fix)
	return 0
}

// limits spells the least and the greatest number of a type.
func limits(t *schema.Type) (low, high string) {
	switch shift := 64 - 8*t.Size; {
	case t.Range != nil:
		return t.Range.Min.Text, t.Range.Max.Text
	case t.Kind == schema.Uint:
		return "0", strconv.FormatUint(math.MaxUint64>>shift, 10)
	case t.Kind == schema.Int:
		return strconv.FormatInt(math.MinInt64>>shift, 10), strconv.FormatInt(math.MaxInt64>>shift, 10)
	case t.Size == 4:
		return "-3.4e38", "3.4e38"
	}
	return "-1.7e308", "1.7e308"
}

// describe says what a number or an enum may be.
func describe(t *schema.Type) string {
	switch low, high := limits(t); {
	case t.Kind == schema.Enum:
		return "a member of " + t.Name
	case t.Kind != schema.Float:
		return fmt.Sprintf("a whole number from %s to %s", low, high)
	case t.Range != nil:
		return fmt.Sprintf("a number from %s to %s", low, high)
	}
	return "a number that an " + t.Name + " can hold"
}

// nearestLimit is the fix for a number that is out of range.
func nearestLimit(t *schema.Type, v *source.Value) string {
	low, high := limits(t)
	x, _ := strconv.ParseFloat(v.Text, 64)
	if least, _ := strconv.ParseFloat(low, 64); x <= least {
		high = low
	}
	if t.Range != nil {
		return fmt.Sprintf("the nearest allowed is %s; or widen the field's @range", high)
	}
	return fmt.Sprintf("the nearest allowed is %s; or give the field another type than %s", high, t.Name)
}

var errFraction = errors.New("not a whole number")

// integer reads a number exactly, however it is written: 1200, 1200.0 or 1.2e3. A
// string may hold one in hexadecimal, or one of 64 bits, which JavaScript cannot
// write as a number.
func integer(t *schema.Type, v *source.Value) (uint64, error) {
	text, base := v.Text, 10
	switch digits, hex := strings.CutPrefix(text, "0x"); {
	case v.Kind == source.String && hex:
		text, base = digits, 16
	case v.Kind == source.String && t.Size == 8:
	case v.Kind != source.Number:
		return 0, strconv.ErrSyntax
	case text == "-0" || strings.ContainsAny(text, ".eE"):
		var err error
		if text, err = wholeDigits(text); err != nil {
			return 0, err
		}
	}
	if t.Kind == schema.Int {
		n, err := strconv.ParseInt(text, base, 8*t.Size)
		return uint64(n), err
	} else if v.Kind == source.Number && strings.HasPrefix(text, "-") {
		return 0, strconv.ErrRange
	}
	return strconv.ParseUint(text, base, 8*t.Size)
}

// wholeDigits rewrites a JSON number without its point and exponent.
func wholeDigits(text string) (string, error) {
	mantissa, power, _ := strings.Cut(strings.ToLower(text), "e")
	unsigned := strings.TrimPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(unsigned, ".")
	exponent, _ := strconv.ParseInt(cmp.Or(power, "0"), 10, 32) // One that is too large is clamped.
	all := strings.TrimLeft(whole+fraction, "0")
	digits := strings.TrimRight(all, "0")
	switch zeros := exponent - int64(len(fraction)) + int64(len(all)-len(digits)); {
	case digits == "":
		return "0", nil
	case zeros < 0:
		return "", errFraction
	case zeros > 20:
		return "", strconv.ErrRange
	default:
		return mantissa[:len(mantissa)-len(unsigned)] + digits + strings.Repeat("0", int(zeros)), nil
	}
}

func float(t *schema.Type, v *source.Value) (uint64, error) {
	x, err := strconv.ParseFloat(v.Text, 8*t.Size)
	if v.Kind != source.Number && (v.Kind != source.String || err != nil || !math.IsNaN(x) && !math.IsInf(x, 0)) {
		return 0, strconv.ErrSyntax
	}
	return wire.FloatBits(t, x), err
}

// members reads an enum's member or a set of flags.
func (b *Binder) members(t *schema.Type, v *source.Value) (bits uint64) {
	switch {
	case v.Kind == source.Number:
		if bits, err := integer(t.Elem, v); err == nil && wire.Check(t, bits) == nil {
			return bits
		}
	case v.Kind == source.String && t.Kind == schema.Enum:
		return b.member(t, v, v.Text)
	case v.Kind == source.String:
		for name := range strings.FieldsFuncSeq(v.Text, func(c rune) bool { return c == '|' || c == ',' }) {
			bits |= b.member(t, v, name)
		}
		return bits
	case v.Kind == source.List && t.Kind == schema.Flags:
		for i := range v.Items {
			bits |= b.members(t, &v.Items[i])
		}
		return bits
	}
	what := "a member of "
	if t.Kind == schema.Flags {
		what = "a list of members of "
	}
	b.want(v, what+t.Name, Suggest("", "they", names(t)))
	return 0
}

var spaces = strings.NewReplacer(" ", "_", "-", "_")

// member finds a name as it is spelt, or as "Two Handed" or "TwoHanded".
func (b *Binder) member(t *schema.Type, v *source.Value, name string) uint64 {
	index := b.index(t)
	if i, ok := index[name]; ok {
		return t.Values[i].Number
	}
	name = strings.TrimSpace(name)
	for _, spelling := range []string{strings.ToLower(spaces.Replace(name)), schema.Snake(name)} {
		if i, ok := index[spelling]; ok {
			return t.Values[i].Number
		}
	}
	if !b.full() {
		b.fail(v.Place, fmt.Sprintf("%s has no member %.100q", t.Name, name), Suggest(name, "its members", names(t)))
	}
	return 0
}

func (b *Binder) bulk(t *schema.Type, v *source.Value) wire.Value {
	var bytes []byte
	switch {
	case v.Kind == source.String && t.Elem.Name == "u8":
		var err error
		if bytes, err = base64.StdEncoding.DecodeString(v.Text); err != nil {
			b.want(v, "base64, or a list of bytes", "")
		}
	case v.Kind != source.List:
		b.want(v, "a list", "put it in [ ]")
	case b.take(v, int64(len(v.Items))*int64(t.Elem.Size)):
		for i := range v.Items {
			item := b.value(t.Elem, &v.Items[i], 0)
			bytes = flatten(bytes, t.Elem, &item)
		}
	}
	return wire.Value{Text: string(bytes)}
}

// flatten appends a value of a plain type, little-endian.
func flatten(out []byte, t *schema.Type, v *wire.Value) []byte {
	if t.Kind < schema.Struct {
		return binary.LittleEndian.AppendUint64(out, v.Bits)[:len(out)+t.Size]
	}
	for i := range v.Items {
		if t.Kind == schema.Struct {
			out = flatten(out, t.Fields[i].Type, &v.Items[i])
		} else {
			out = flatten(out, t.Elem, &v.Items[i])
		}
	}
	return out
}
