package data

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/internal/bind"
	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/schema/wire"
)

// inventor makes up schemas, and values of them that no JSON was read for.
type inventor struct {
	*rand.Rand
	declared []string
	slots    bind.Slots
}

func (g *inventor) pick(of ...string) string { return of[g.IntN(len(of))] }

func (g *inventor) number() string {
	return g.pick("u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64", "f32", "f64")
}

func (g *inventor) kind(depth int) string {
	switch n := g.IntN(10); {
	case n == 0 && depth > 0:
		return "[]" + g.kind(depth-1)
	case n == 1 && depth > 0:
		return fmt.Sprintf("[%d]%s", 1+g.IntN(3), g.kind(depth-1))
	case n == 2:
		return "?" + g.pick(g.number(), "string", "[]u8", "Pair", "Mood")
	case n == 3:
		return "bulk " + g.pick(g.number(), "u8", "Pair", "[3]f32")
	case n < 6:
		return g.pick(g.declared...)
	case n < 8:
		return g.pick("bool", "string", "ref", "ref Texture")
	}
	return g.number()
}

func (g *inventor) schema() string {
	text := "enum Mood: u16 { calm = 3, wild = 900 }\nflags Bits: u64 { low = 1, high = 0x8000000000000000 }\nstruct Pair { a: u32, b: i16, c: [2]u8 }\n"
	g.declared = []string{"Mood", "Bits", "Pair"}
	for i, last := 0, g.IntN(5); i <= last; i++ {
		head := fmt.Sprintf("%s Type%d", g.pick("struct", "union"), i)
		if i == last {
			head = `asset Root "ROOT" version 2`
		}
		text += head + " {\n"
		for field := range 1 + g.IntN(6) {
			kind := g.kind(2)
			if strings.HasPrefix(kind, "[]") {
				kind += g.pick("", " @reversed")
			}
			if i == last {
				kind += g.pick("", "", " @dynamic", " @temporary")
			}
			text += fmt.Sprintf("  f%d: %s\n", field, kind)
		}
		text += "}\n"
		g.declared = append(g.declared, fmt.Sprint("Type", i))
	}
	return text
}

func (g *inventor) value(t *schema.Type) (v wire.Value) {
	count, shift := t.Len, 64-8*t.Size
	switch t.Kind {
	case schema.Uint:
		v.Bits = g.Uint64() >> shift
	case schema.Int:
		v.Bits = uint64(int64(g.Uint64()) >> shift)
	case schema.Float:
		all := []float64{math.Float64frombits(g.Uint64()), float64(math.Float32frombits(g.Uint32())), math.NaN(), math.Inf(-1), math.Copysign(0, -1)}
		v.Bits = wire.FloatBits(t, all[g.IntN(len(all))])
	case schema.Bool:
		v.Bits = g.Uint64N(2)
	case schema.Enum:
		v.Bits = t.Values[g.IntN(2)].Number
	case schema.Flags:
		v.Bits = g.Uint64() & t.Mask()
	case schema.Ref:
		if v.Bits = schema.NoRef; g.IntN(4) > 0 {
			v.Bits = uint64(g.slots.Slot(bind.Asset{Path: g.pick("a", "b", "c"), Type: t.Target}, func() string { return "" }))
		}
	case schema.String:
		v.Text = g.pick("", "plain", "\"\\\n\t<&>\u2028", "naïve 木 🦊", "// no comment")
	case schema.Bulk:
		// No byte is 0x7f or 0xff, so that no float is a NaN, whose bits JSON loses.
		for range g.IntN(4) * t.Elem.Size {
			v.Text += string([]byte{byte(g.IntN(127) + 128*g.IntN(2))})
		}
	case schema.Struct:
		for _, f := range t.Fields {
			v.Items = append(v.Items, g.value(f.Type))
		}
	case schema.Union:
		if v.Bits = g.Uint64N(uint64(len(t.Fields) + 1)); v.Bits > 0 {
			v.Items = []wire.Value{g.value(t.Fields[v.Bits-1].Type)}
		}
	case schema.List:
		count = g.IntN(4)
	case schema.Optional:
		count = g.IntN(2)
	case schema.Box:
		count = 1
	default:
	}
	for range count {
		v.Items = append(v.Items, g.value(t.Elem))
	}
	return v
}

func TestExportCooksBack(t *testing.T) {
	for seed := range uint64(400) {
		g := &inventor{Rand: rand.New(rand.NewPCG(seed, 6))}
		text := g.schema()
		f := load(t, text)
		root, _ := named(f.file, "Root")
		value, endian := g.value(root), g.pick("little", "big")
		var want, copied cook.Buffer
		if err := wire.Write(&want, root, &value, endian == "big"); err != nil {
			t.Fatal(err)
		}
		exported := f.export(t, result{manifest{"root", g.slots}, want.Bytes()})
		if got, err := f.cook("", "json", endian, exported); err != nil || !bytes.Equal(got.asset, want.Bytes()) {
			t.Fatalf("seed %d gives other bytes, or %v:\n%s%s", seed, err, text, exported)
		}

		// Slots that are renumbered in place give the bytes of a value that had them.
		shifted := bytes.Clone(want.Bytes())
		if err := wire.MapRefs(shifted, root, func(slot uint32) uint32 { return slot + 1 }); err != nil {
			t.Fatal(err)
		}
		read, err := wire.Read(shifted, root)
		if err != nil || wire.Write(&copied, root, read, endian == "big") != nil || !bytes.Equal(copied.Bytes(), shifted) {
			t.Fatalf("seed %d is written back as other bytes, or %v", seed, err)
		}
		g.slots.References = append([]bind.Reference{{}}, g.slots.References...)
		if got := f.export(t, result{manifest{"root", g.slots}, shifted}); got != exported {
			t.Fatalf("seed %d, renumbered:\ngot  %s\nwant %s", seed, got, exported)
		}
	}
}
