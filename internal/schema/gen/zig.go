package gen

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/schema"
)

var zigDialect = dialect{
	words: scopeOf(`addrspace align allowzero and anyframe anytype asm async await break callconv catch comptime const
		continue defer else enum errdefer error export extern fn for if inline linksection noalias noinline nosuspend
		opaque or orelse packed pub resume return struct suspend switch test threadlocal try union unreachable
		usingnamespace var volatile while`),
	indent: "    ", comment: "///", boolean: "abuild.Bool", slot: "abuild.Slot",
	record: "pub const %[1]s = extern struct {", enum: "pub const %s = enum(%s) {", end: "};",
	tag: "enum(u32) {", overlay: "extern union {", other: "_,", wide: " align(8)",
	assert: "    std.debug.assert(%s == %d);", sizeOf: "@sizeOf(%s)", alignOf: "@alignOf(%s)", offsetOf: "@offsetOf(%s, %q)",

	flags: zigFlags,
	pointer: func(w *walk, t *schema.Type) string {
		return fmt.Sprintf("abuild.Pointer(.%s, %s, .%s)", strings.ToLower(shapes[t.Kind]), w.typeOf(t.Elem), strings.ToLower(targets[t.Section]))
	},
	inside: func(w *walk, t *schema.Type) {
		if t.IsAsset() {
			w.line("\n    pub const MAGIC: u32 = %#x;\n    pub const VERSION: u32 = %d;", t.Magic, t.Version)
		}
	},
	after: func(*walk, *schema.Type) {},
}

func zig(types []*schema.Type) []byte {
	w := newWalk(zigDialect, types, "MAGIC VERSION")
	w.line("// %s\n", banner)
	w.prelude("zig")
	w.declare(types)
	w.line("comptime {\n    @setEvalBranchQuota(%d);", 1000+10*len(w.checks))
	for _, check := range w.checks {
		w.line("%s", check)
	}
	w.line("}")
	return w.Bytes()
}

// A packed struct starts at its number's lowest bit, in either byte order.
func zigFlags(w *walk, t *schema.Type) {
	w.line("pub const %s = packed struct(%s) {", w.names[t], t.Elem.Name)
	next := 0
	pad := func(to int) {
		if next < to {
			w.at(1, "pad%d_: u%d = 0,", next, to-next)
		}
		next = to + 1
	}
	for _, v := range slices.SortedFunc(slices.Values(t.Values), func(a, b schema.Value) int { return cmp.Compare(a.Number, b.Number) }) {
		pad(bits.TrailingZeros64(v.Number))
		w.doc(1, v.Doc)
		w.at(1, "%s: bool = false,", w.words.avoid(v.Name))
	}
	pad(8 * t.Size)
	w.line("};")
}
