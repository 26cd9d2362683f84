package migrate

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/schema/wire"
)

// Upgrade returns an asset as the last of versions, which run from the oldest to the
// current one. Current data is validated and returned as it is. Older data comes back
// as a copy in its own byte order, with the bytes that cooking its new values gives.
func Upgrade(data []byte, versions []*schema.Type) ([]byte, error) {
	current := versions[len(versions)-1]
	name := schema.Snake(current.Name)
	if magic, err := wire.Magic(data); err != nil || magic != current.Magic {
		return nil, wire.Validate(data, current)
	}
	order, version := wire.OrderOf(data), binary.LittleEndian.Uint32(data[4:])
	if order == wire.Big {
		version = binary.BigEndian.Uint32(data[4:])
	}
	first := slices.IndexFunc(versions, func(t *schema.Type) bool { return t.Version == version })
	switch {
	case version > current.Version:
		return nil, fmt.Errorf("this %s is version %d, newer than version %d of its schema here: update the schema", name, version, current.Version)
	case first < 0:
		return nil, fmt.Errorf("this %s is version %d, and version %d has no migration from that: cook it again", name, version, current.Version)
	case version == current.Version:
		if err := wire.Validate(data, current); err != nil {
			return nil, err
		}
	}
	// Each version is written out, as the runtime does, so that both meet the same limits.
	for i := first; i+1 < len(versions); i++ {
		rule, err := Plan(versions[i], versions[i+1])
		if err != nil {
			return nil, err
		}
		old, err := wire.Read(data, versions[i])
		if err != nil {
			return nil, err
		}
		a := applier{room: spareValues + 4*len(data)}
		next := a.apply(rule, *old)
		if a.room < 0 {
			return nil, fmt.Errorf("this %s grows by over %d values in version %d, too many to migrate here: cook it again",
				name, spareValues, versions[i+1].Version)
		}
		var out buffer
		if err := wire.Write(&out, versions[i+1], &next, order); err != nil {
			return nil, fmt.Errorf("cannot migrate from version %d to %d: %w", versions[i].Version, versions[i+1].Version, err)
		}
		data = out
	}
	return data, nil
}

type buffer []byte

func (b *buffer) WriteAt(p []byte, offset int64) (int, error) {
	if missing := int(offset) + len(p) - len(*b); missing > 0 {
		*b = append(*b, make([]byte, missing)...)
	}
	return copy((*b)[offset:], p), nil
}

// spareValues is how far migration may enlarge an asset, which is held as a tree.
const spareValues = 1 << 23

type applier struct {
	room int // for values, and words of bulk data; below 0, the result is of no use
}

func (a *applier) apply(r *Rule, old wire.Value) (v wire.Value) {
	switch r.Op {
	case Copy, Text:
		return old
	case Constant:
		return r.Value
	case Number:
		v.Bits = convert(r.From, r.To, old.Bits)
	case Enum:
		v = r.Value
		if i := slices.IndexFunc(r.Members, func(m Member) bool { return m.From == old.Bits }); i >= 0 {
			v.Bits = r.Members[i].To
		}
	case Flags:
		for _, m := range r.Members {
			if old.Bits&m.From != 0 {
				v.Bits |= m.To
			}
		}
	case Struct:
		v.Items, a.room = make([]wire.Value, len(r.Members)), a.room-len(r.Members)
		for i, m := range r.Members {
			v.Items[i] = a.apply(m.Rule, old.Items[m.From])
		}
	case Union:
		if old.Bits != 0 && r.Members[old.Bits-1].Rule != nil {
			m := r.Members[old.Bits-1]
			v = wire.Value{Bits: m.To, Items: []wire.Value{a.apply(m.Rule, old.Items[0])}}
		}
	case Unwrap:
		return a.apply(r.Item, old.Items[0])
	case Wrap:
		return a.sequence(r, 1, func(int) wire.Value { return old })
	case Items:
		if r.From.Kind != schema.Bulk {
			return a.sequence(r, len(old.Items), func(i int) wire.Value { return old.Items[i] })
		} else if r.To.Kind == schema.Bulk && r.Item.Op == Copy {
			return old
		}
		item := r.From.Elem
		return a.sequence(r, len(old.Text)/item.Size, func(i int) wire.Value { return readPlain(item, old.Text[i*item.Size:]) })
	}
	return v
}

func (a *applier) sequence(r *Rule, count int, old func(int) wire.Value) (v wire.Value) {
	var bulk []byte
	for i := 0; i < count && a.room >= 0; i++ {
		before := a.room
		if item := a.apply(r.Item, old(i)); a.room < 0 {
			return v
		} else if r.To.Kind == schema.Bulk {
			bulk, a.room = appendPlain(bulk, r.To.Elem, item), before-max(r.To.Elem.Size/8, 1)
		} else {
			v.Items, a.room = append(v.Items, item), a.room-1
		}
	}
	if count < r.To.Len {
		v.Items, a.room = append(v.Items, r.Value.Items[count:]...), a.room-(r.To.Len-count)
	}
	v.Text = string(bulk)
	return v
}

// partOf is the type of a plain struct's field, or of a plain array's element.
func partOf(t *schema.Type, i int) *schema.Type {
	if t.Kind == schema.Struct {
		return t.Fields[i].Type
	}
	return t.Elem
}

// readPlain reads an item of bulk data, which has no padding.
func readPlain(t *schema.Type, bytes string) (v wire.Value) {
	if t.Kind < schema.Struct {
		var word [8]byte
		copy(word[:], bytes[:t.Size])
		v.Bits = binary.LittleEndian.Uint64(word[:])
		if shift := 64 - 8*t.Size; t.Kind == schema.Int {
			v.Bits = uint64(int64(v.Bits<<shift) >> shift)
		}
		return v
	}
	for i := range max(t.Len, len(t.Fields)) {
		part := partOf(t, i)
		v.Items, bytes = append(v.Items, readPlain(part, bytes)), bytes[part.Size:]
	}
	return v
}

func appendPlain(b []byte, t *schema.Type, v wire.Value) []byte {
	if t.Kind < schema.Struct {
		return binary.LittleEndian.AppendUint64(b, v.Bits)[:len(b)+t.Size]
	}
	for i, item := range v.Items {
		b = appendPlain(b, partOf(t, i), item)
	}
	return b
}

// convert is exact, but for the new range. A NaN that changes its width becomes the
// usual quiet one, and one that meets a range becomes its lower limit.
func convert(from, to *schema.Type, bits uint64) uint64 {
	n := schema.Literal{Uint: bits, Int: int64(bits), Float: math.Float64frombits(bits)}
	switch {
	case from.Kind == schema.Uint:
		n.Float = float64(n.Uint)
	case from.Kind == schema.Int:
		n.Float = float64(n.Int)
	case from.Size == 4:
		n.Float = float64(math.Float32frombits(uint32(bits)))
	}
	if r := to.Range; !to.InRange(&n) {
		if to.Kind == schema.Uint && n.Uint > r.Max.Uint || to.Kind == schema.Int && n.Int > r.Max.Int ||
			to.Kind == schema.Float && n.Float > r.Max.Float {
			return wire.Default(to, r.Max).Bits
		}
		return wire.Default(to, r.Min).Bits
	}
	if to.Kind == schema.Float && (from.Kind != schema.Float || from.Size != to.Size) {
		return wire.FloatBits(to, n.Float)
	}
	return bits
}
