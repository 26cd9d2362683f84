package migrate_test

import (
	"bytes"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/schema/migrate"
	"github.com/abuild/abuild/internal/schema/wire"
)

// studio makes up a schema, and changes it at random. Its last declaration is the asset.
type studio struct {
	*rand.Rand
	decls []*decl
}

func pick[T any](r *studio, from ...T) T { return from[r.IntN(len(from))] }

var wider = map[string]string{
	"u8": "u8 u16 u32 u64 i16 i32 i64 f32 f64", "u16": "u32 u64 i32 i64 f32 f64", "u32": "u64 i64 f64", "u64": "u64",
	"i8": "i8 i16 i32 i64 f32 f64", "i16": "i32 i64 f32 f64", "i32": "i64 f64", "i64": "i64", "f32": "f64", "f64": "f64",
}

func (r *studio) number() *shape {
	return &shape{number: pick(r, strings.Fields(wider[pick(r, "u8", "u8", "i8")])...)}
}

// shape holds by value only the declarations before owner, and may point to any but the asset.
func (r *studio) shape(owner, depth int, pointed bool) *shape {
	switch n := r.IntN(16 - depth*3); {
	case n < 3:
		return r.number()
	case n < 4:
		return &shape{kind: pick(r, schema.Bool, schema.String, schema.String, schema.Ref)}
	case n < 9:
		if pointed {
			owner = len(r.decls) - 1
		}
		d := r.decls[r.IntN(owner)]
		return &shape{kind: d.kind, decl: d}
	case n < 11:
		return &shape{kind: schema.Array, length: 1 + r.IntN(3), elem: r.shape(owner, depth+1, pointed)}
	case n < 15:
		return &shape{kind: pick(r, schema.List, schema.Optional), elem: r.shape(owner, depth+1, true)}
	}
	return &shape{kind: schema.Bulk, elem: pick(r, r.number(), &shape{kind: schema.Array, length: 2, elem: r.number()})}
}

func (r *studio) value(s *shape, depth int) *value {
	v := &value{number: new(big.Float).SetPrec(64), fields: map[*member]*value{}}
	switch s.kind {
	case schema.Uint:
		size, _ := strconv.Atoi(s.number[1:])
		bits := pick(r, r.Uint64(), r.Uint64()>>57<<(64-size), 1<<63, 1<<64-1)
		switch {
		case s.limit != 0:
			v.number.SetInt64(s.lowest() + r.Int64N(s.limit-s.lowest()+1))
		case s.number[0] == 'u':
			v.number.SetUint64(bits >> (64 - size))
		case s.number[0] == 'i':
			v.number.SetInt64(int64(bits) >> (64 - size))
		default:
			v.number.SetFloat64(float64(int64(bits)>>(72-size*7/8-size/16)) / 64)
		}
	case schema.Bool, schema.Ref:
		v.number.SetInt64(r.Int64N(2))
	case schema.String:
		v.text = strings.Repeat(pick(r, "axe", "é", "??/"), r.IntN(4))
	case schema.Enum:
		v.fields[pick(r, s.decl.members...)] = &value{}
	case schema.Union:
		if m := pick(r, s.decl.members...); r.IntN(5) != 0 {
			v.fields[m] = r.value(m.shape, depth)
		}
	case schema.Flags, schema.Struct:
		for _, m := range s.decl.members {
			if m.shape != nil {
				v.fields[m] = r.value(m.shape, depth)
			} else if r.IntN(2) == 0 {
				v.fields[m] = &value{}
			}
		}
	default:
		count := r.IntN(max(4-depth, 1))
		if v.kind = schema.List; s.kind == schema.Optional {
			v.kind, count = s.kind, min(count, 1)
		} else if s.kind == schema.Array {
			count = s.length
		}
		for range count {
			v.items = append(v.items, r.value(s.elem, depth+1))
		}
	}
	return v
}

func (r *studio) widen(s *shape, inBulk bool) *shape {
	if s.elem != nil {
		s.elem = r.widen(s.elem, inBulk || s.kind == schema.Bulk)
	}
	plain := s.elem != nil && s.elem.number != "" && s.elem.limit == 0
	switch n := r.IntN(12); {
	case n < 4 && s.number != "":
		s.number = pick(r, strings.Fields(wider[s.number])...)
	case n < 4 && s.kind == schema.Array:
		s.length += r.IntN(3)
	case inBulk:
	case n < 7 && s.number != "":
		s.limit = r.Int64N(100)
	case n == 7 && s.elem != nil:
		if s.kind = schema.List; plain && r.IntN(2) == 0 {
			s.kind = schema.Bulk
		}
	case n == 8 && s.kind != schema.Optional && (s.elem == nil || s.elem.elem == nil):
		return &shape{kind: schema.Optional, elem: s}
	case n == 9 && s.elem == nil:
		return &shape{kind: schema.List, elem: s}
	}
	return s
}

// change makes the next version. Names are few, so that they come back with new meanings.
func (r *studio) change() {
	for i, d := range r.decls {
		var used []string
		for _, m := range d.members {
			used, m.was = append(used, m.name), ""
		}
		fresh := func() string {
			for {
				if name := string(rune('a' + r.IntN(26))); !slices.Contains(used, name) {
					used = append(used, name)
					return name
				}
			}
		}
		if len(d.members) > 0 && r.IntN(4) == 0 {
			continue
		}
		d.members = slices.DeleteFunc(d.members, func(*member) bool { return r.IntN(5) == 0 })
		for _, m := range d.members {
			if r.IntN(4) == 0 {
				m.name, m.was = fresh(), m.name
			}
			if m.shape != nil {
				m.shape = r.widen(m.shape, false)
			}
		}
		for n := r.IntN(2); n > 0 || len(d.members) < 3+i/6*5; n-- {
			m := &member{name: fresh()}
			if d.members = append(d.members, m); d.base == "" {
				m.shape = r.shape(i, 0, false)
			}
		}
		r.Shuffle(len(d.members), func(a, b int) { d.members[a], d.members[b] = d.members[b], d.members[a] })
		for at, n := range r.Perm(len(d.members)) {
			m := d.members[at]
			if m.number = uint64(n * 3); d.kind == schema.Flags {
				m.number = 1 << n
			} else if i == len(r.decls)-1 {
				m.attributes = pick(r, "", "", " @dynamic", " @temporary")
			}
		}
		if d.name = fmt.Sprintf("T%dN%d", i, r.IntN(2)); d.base != "" {
			d.base = pick(r, "u8", "u16", "u64")
		}
	}
	for _, d := range r.decls {
		for _, m := range d.members {
			if m.preset = nil; d.kind != schema.Struct || r.IntN(2) == 0 || strings.Contains(m.shape.String(), "bulk") || strings.Contains(m.shape.String(), "??") {
				continue
			}
			if k := m.shape.innermost().kind; k != schema.Struct && k != schema.Union && k != schema.Ref {
				m.preset = r.value(m.shape, 0)
			}
		}
	}
}

func randomHistory(t *testing.T, seed uint64, native wire.Order) (h history) {
	r := &studio{Rand: rand.New(rand.NewPCG(seed, 6))}
	for _, kind := range []schema.Kind{schema.Enum, schema.Flags, schema.Struct, schema.Union, schema.Struct, schema.Union, schema.Struct} {
		r.decls = append(r.decls, &decl{kind: kind, base: map[bool]string{true: "u8"}[kind < schema.Struct]})
	}
	root := &shape{kind: schema.Struct, decl: r.decls[len(r.decls)-1]}
	var values []*value
	var cooked []map[wire.Order][]byte
	for version := 1; version <= 4; version++ {
		r.change()
		typ := parse(t, source(r.decls, version))
		h.versions = append(h.versions, typ)
		for i, v := range values {
			values[i] = carry(root, v, nil)
		}
		for range 3 {
			v := r.value(root, 0)
			values = append(values, v)
			cooked = append(cooked, map[wire.Order][]byte{
				wire.Little: cook(t, typ, lower(root, v), wire.Little), wire.Big: cook(t, typ, lower(root, v), wire.Big)})
		}
	}
	for i, v := range values {
		for order, old := range cooked[i] {
			got, err := migrate.Upgrade(old, h.versions)
			if want := cook(t, h.versions[3], lower(root, v), order); err != nil || !bytes.Equal(got, want) {
				t.Fatalf("seed %d: version %d gives %v and\n%x, and cooking afresh\n%x\n%s\n%s", seed, i/3+1, err, got, want,
					h.versions[i/3].File.Source, h.versions[3].File.Source)
			}
		}
		old := cooked[i][native]
		h.trials = append(h.trials, trial{data: old}, trial{data: old[:1+r.IntN(len(old))]})
		for range 20 {
			damaged := bytes.Clone(old)
			for range 1 + r.IntN(2) {
				at := r.IntN(min(len(old), pick(r, 160, len(old))))
				damaged[at] = pick(r, damaged[at]+1, damaged[at]-1, damaged[at]+4, 0, 0xff, byte(r.Uint32()))
			}
			h.trials = append(h.trials, trial{data: damaged})
		}
	}
	return h
}

func TestRandomChangesGiveTheBytesOfAFreshCook(t *testing.T) {
	t.Parallel()
	for seed := range uint64(100) {
		randomHistory(t, 1000+seed, wire.Little)
	}
}

func TestTheRuntimeAgreesOnRandomChangesAndDamage(t *testing.T) {
	t.Parallel()
	agree(t, func(order wire.Order) (histories []history) {
		for seed := range uint64(30) {
			histories = append(histories, randomHistory(t, seed, order))
		}
		return histories
	})
}
