package migrate_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/schema/migrate"
	"github.com/abuild/abuild/internal/schema/wire"
)

// versionsOf takes, for each version, the asset's fields and, after a |, other types.
func versionsOf(t testing.TB, texts ...string) (versions []*schema.Type) {
	t.Helper()
	for i, text := range texts {
		fields, others, _ := strings.Cut(text, "|")
		versions = append(versions, parse(t, fmt.Sprintf("asset Item \"ITEM\" version %d { %s }\n%s", i+1, fields, others)))
	}
	return versions
}

func compact(t *testing.T, data []byte, typ *schema.Type) string {
	t.Helper()
	var text, short bytes.Buffer
	check(t, wire.Dump(&text, data, typ))
	check(t, json.Compact(&short, text.Bytes()))
	return short.String()
}

func of(items ...wire.Value) wire.Value { return wire.Value{Items: items} }

// In these, the first version's defaults are the old data.
var changes = []struct {
	want     string
	versions []string
}{
	{`{"c":1,"a":9}`, []string{`a: u8 = 1`, `b: u8 @was("a")`, `c: u8 @was("b"), a: u8 = 9`}},
	{`{"c":1}`, []string{`a: u8 = 1`, `b: u8 @was("a")`, `b: u16 @was("a")`, `c: u16 @was("a", "b")`}},
	{`{"a":"new","k":2}`, []string{`a: u8 = 1, k: u8 = 2`, `k: u8`, `a: string = "new", k: u8`}},
	{`{"k":1,"a":5}`, []string{`k: u8 = 1`, `k: u8, a: u8 = 5`, `k: u8, a: u8 = 6`}},
	{`{"a":-128,"b":4294967295,"c":0.10000000149011612,"d":-32768}`,
		[]string{`a: i8 = -128, b: u32 = 4294967295, c: f32 = 0.1, d: i16 = -32768`, `a: i64, b: i64, c: f64, d: f32`}},
	{`{"a":10,"b":-2,"c":0.5,"d":[1,3]}`, []string{`a: u8 = 200, b: i8 = -7, c: f32 = -1, d: [2]u8 = [0, 9]`,
		`a: u8 @range(1, 10), b: i8 @range(-2, 2), c: f32 @range(0.5, 1), d: []u8 @range(1, 3)`}},
	{`{"a":[1,2,7,8],"b":[3,4],"c":5,"d":["x"]}`, []string{`a: [2]u8 = [1, 2], b: [2]u8 = [3, 4], c: u8 = 5, d: string = "x"`,
		`a: [4]u16 = [5, 6, 7, 8], b: []f32, c: ?u8 @dynamic, d: []string @temporary`}},
	{`{"a":"keep","b":"fine","c":"keep","d":"none"}`, []string{`a: E = keep, b: E = gone, c: E = junk, d: E = gone | enum E { keep, gone, junk }`,
		`a: E, b: E = fine, c: E, d: E | enum E: u8 { none, fine, keep @was("junk") }`}},
	{`{"f":["z","x"]}`, []string{`f: F = [x, y, w] | flags F: u8 { x, y, w }`, `f: G | flags G: u64 { v, z @was("w"), x }`}},
	{`{"u":{"cure":3},"v":null}`, []string{`u: U = {heal: 3}, v: U = {say: "hi"} | union U { heal: u8, say: string }`,
		`u: U, v: U | union U { hit: bool, cure: f64 @was("heal") }`}},
	{`{"k":1,"p":{"x":1,"s":"own"},"ps":[{"x":2,"s":"s"},{"x":3,"s":"s"}],"o":{"x":7,"s":"s"},"u":{"p":{"x":4,"s":"s"}},"r":null,"b":true}`,
		[]string{`k: u8 = 1`, `k: u8, p: P = {x: 1, s: "own"}, ps: []P = [{x: 2}, {x: 3}], o: ?P = {}, u: U = {p: {x: 4}}, r: ref, b: bool = true @dynamic
			| struct P { x: u64 = 7, s: string = "s" } union U { n: u8, p: P }`}},
	{`{"p":[{"y":-2,"x":1,"z":[6,7]}]}`, []string{`p: []P = [{x: 1, y: -2}] | struct P { x: u8, y: i8 }`, `p: bulk P @temporary | struct P { x: u8, y: i8 }`,
		`p: bulk P | struct P { y: i32, x: f32, z: [2]u16 = [6, 7] }`}},
	{`{"k":1,"s":"` + strings.Repeat("?", 5000) + `"}`, []string{`k: u8 = 1`, `k: u8, s: string = "` + strings.Repeat("?", 5000) + `"`}},
}

func TestChanges(t *testing.T) {
	t.Parallel()
	agree(t, func(order wire.Order) []history { return append(changeHistories(t, order), edges(t, order)...) })
}

// changeHistories checks the changes in both orders, for a runtime that reads one.
func changeHistories(t *testing.T, native wire.Order) (histories []history) {
	for _, c := range changes {
		versions := versionsOf(t, c.versions...)
		h := history{versions: versions}
		for _, order := range []wire.Order{wire.Big, wire.Little} {
			old := cook(t, versions[0], wire.Default(versions[0], nil), order)
			got, err := migrate.Upgrade(old, versions)
			check(t, err)
			if text := compact(t, got, versions[len(versions)-1]); text != c.want || wire.OrderOf(got) != order {
				t.Errorf("%q gives %s, want %s", c.versions, text, c.want)
			}
			refusal := map[wire.Order]string{wire.Big: "is big-endian", wire.Little: "is little-endian"}
			refusal[native] = ""
			h.trials = append(h.trials, trial{old, refusal[order]})
		}
		histories = append(histories, h)
	}
	return histories
}

// edges are the limits, odd floats, and payloads of each size that the hash treats apart.
func edges(t *testing.T, order wire.Order) []history {
	text := history{versions: versionsOf(t, `s: string`, `s: string @temporary`)}
	for size := range 270 {
		text.trials = append(text.trials, trial{data: cook(t, text.versions[0], of(wire.Value{Text: strings.Repeat("x", size)}), order)})
	}
	// These end in a block of 0 to 17 bytes, or have many blocks.
	for _, size := range []int{65494, 65495, 65496, 65497, 65498, 65499, 65503, 65504, 65511, 65512, 140_000, 1_100_000, 2_100_000} {
		text.trials = append(text.trials, trial{data: cook(t, text.versions[0], of(wire.Value{Text: strings.Repeat("y", size)}), order)})
	}

	floats := history{versions: versionsOf(t, `a: f32, b: f32, c: f32`, `a: f64, b: f32 @range(-1, 1), c: ?f32`)}
	for bits, want := range map[uint64]string{
		0xffa00001: `{"a":"NaN","b":-1,"c":"NaN"}`, 0x7f800000: `{"a":"+Inf","b":1,"c":"+Inf"}`, 0x80000000: `{"a":-0,"b":-0,"c":-0}`,
	} {
		x := wire.Value{Bits: bits}
		old := cook(t, floats.versions[0], of(x, x, x), order)
		got, err := migrate.Upgrade(old, floats.versions)
		if check(t, err); compact(t, got, floats.versions[1]) != want {
			t.Errorf("%#x gives %s, want %s", bits, compact(t, got, floats.versions[1]), want)
		}
		floats.trials = append(floats.trials, trial{data: old})
	}

	deep := history{versions: versionsOf(t, `n: N | struct N { next: ?N }`, `n: ?N | struct N { next: ?N }`)}
	for depth, refusal := range map[int]string{schema.MaxDepth - 1: "", schema.MaxDepth: "from version 1 to 2: it would hold a value more than 64"} {
		n := of(of())
		for range depth {
			n = of(of(n))
		}
		deep.trials = append(deep.trials, trial{cook(t, deep.versions[0], of(n), order), refusal})
	}

	huge := history{versions: versionsOf(t, `a: [][1]u8`, `a: [][1048576]u8`)}
	rows := make([]wire.Value, math.MaxUint32>>20+1)
	for i := range rows {
		rows[i] = of(wire.Value{})
	}
	huge.trials = []trial{{cook(t, huge.versions[0], of(of(rows...)), order), "it would be 4 GiB or more"}}

	all := versionsOf(t, `a: u8`, `a: u16`, `a: u32`, `a: u64`)
	return []history{text, floats, deep, huge, {all[1:3], []trial{
		{cook(t, all[0], of(wire.Value{}), order), "an item of version 1, and this runtime reads version 3 and has no migration"},
		{cook(t, all[3], of(wire.Value{}), order), "an item of version 4, and this runtime reads version 3: update"},
	}}}
}

func TestWhatCannotMigrateSaysWhy(t *testing.T) {
	for _, c := range [][3]string{
		{`a: u16`, `a: u8`, "item.schema:1:31: Item.a cannot migrate from version 1 of Item: u8 does not hold every u16"},
		{`a: u8`, `a: i8`, "i8 does not hold every u8"},
		{`a: i8`, `a: u64`, "u64 does not hold every i8"},
		{`a: i32`, `a: f32`, "f32 does not hold every i32"},
		{`a: u64`, `a: f64`, "f64 does not hold every u64"},
		{`a: f64`, `a: f32`, "f32 does not hold every f64"},
		{`a: f32`, `a: i64`, "i64 does not hold every f32"},
		{`a: [3]u8`, `a: [2]u8`, "[2]u8 does not hold every [3]u8"},
		{`a: []u8`, `a: [2]u8`, "[2]u8 does not hold every []u8"},
		{`a: ?u8`, `a: u8`, "u8 does not hold every ?u8"},
		{`a: string`, `a: u8`, "u8 does not hold every string"},
		{`a: ref Texture`, `a: ref Mesh`, "ref Mesh does not hold every ref Texture"},
		{`a: []P | struct P { x: u16 }`, `a: []Q | struct Q { x: u8 }`, "item.schema:2:13: Q.x cannot migrate"},
		{`a: u8`, `a: u8, b: u8 @range(1, 2)`, "Item.b cannot start as zero: 0 is not from 1 to 2"},
		{`a: u8`, `a: u8, p: P | struct P { e: E } enum E { x = 1 }`, "P.e cannot start as zero"},
		{`a: [1]E | enum E { x = 1 }`, `a: [2]E | enum E { x = 1 }`, "Item.a cannot start as zero"},
		{`a: E | enum E { x = 1, y = 2 }`, `a: E | enum E { x = 1 }`, "E no longer has y"},
		{`speed: u8`, `pace: u8 @was("sped")`, `it says @was("sped"), and Item had no such member`},
		{`a: u8, b: u8`, `b: u8 @was("a")`, "it could take the value of b or of a"},
	} {
		versions := versionsOf(t, c[0], c[1])
		if err := migrate.Check(versions[0], versions[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s to %s gives %v, want %s", c[0], c[1], err, c[2])
		}
	}
}

func FuzzUpgrade(f *testing.F) {
	var all [][]*schema.Type
	for i, c := range changes {
		all = append(all, versionsOf(f, c.versions...))
		f.Add(uint8(i), cook(f, all[i][0], wire.Default(all[i][0], nil), i%2 == 0))
	}
	f.Fuzz(func(t *testing.T, n uint8, data []byte) {
		versions := all[int(n)%len(all)]
		if got, err := migrate.Upgrade(data, versions); err == nil {
			check(t, wire.Validate(got, versions[len(versions)-1]))
		}
	})
}
