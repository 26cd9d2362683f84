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
			zigType(w, t)
		}
	},
	after: func(*walk, *schema.Type) {},
}

func zig(types []*schema.Type, described map[*schema.Type]*tables) []byte {
	w := newWalk(zigDialect, types, described, "MAGIC VERSION TYPE")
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

func zigType(w *walk, t *schema.Type) {
	steps, rules, members := w.tables[t].spell(rowFormats{
		step:   ".{ .name = %q, .version = %d, .root_size = %d, .layout = %d, .rule = %d }",
		rule:   ".{ .op = %d, .from = %s, .to = %s, .item = %d, .first = %d, .count = %d, .low = %d, .high = %d, .name = %q }",
		side:   ".of(%d, %d, %d, %d, %d, %d)",
		member: ".{ .from = %d, .to = %d, .rule = %d }",
	})
	w.at(1, "pub const TYPE: abuild.Type = .{")
	w.at(2, ".name = %q,", schema.Snake(t.Name))
	w.at(2, ".magic = MAGIC,")
	w.at(2, ".version = VERSION,")
	w.at(2, ".root_size = %d,", t.Size)
	w.at(2, ".migration_count = %d,", len(steps)-1)
	w.rows(2, ".migrations = &[_]abuild.Migration{", steps, "},")
	w.at(2, ".rules = rules: {")
	w.at(3, "@setEvalBranchQuota(%d);", 1000+10*len(rules))
	w.rows(3, "break :rules &[_]abuild.Rule{", rules, "};")
	w.at(2, "},")
	w.rows(2, ".members = &[_]abuild.Member{", members, "},")
	w.at(2, `.texts = "%s",`, strings.Join(spell(w.tables[t].texts, func(b byte) string { return fmt.Sprintf(`\x%02x`, b) }), ""))
	w.at(1, "};")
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
