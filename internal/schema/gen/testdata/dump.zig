//! Prints each asset as a line of JSON, or why it is refused.
const std = @import("std");
const every = @import("every.zig");
const abuild = every.abuild;

comptime {
    _ = @import("names.zig");
    _ = @import("builtin.zig");
}

fn dump(w: *std.Io.Writer, v: anytype, s: abuild.Sections) anyerror!void {
    const T = @TypeOf(v.*);
    if (T == abuild.Bool) return w.print("{}", .{v.get()});
    if (T == abuild.Slot) return w.print("{?}", .{v.get()});
    switch (@typeInfo(T)) {
        .int, .float => try w.print("{d}", .{v.*}),
        .array => try list(w, v, s),
        .@"enum" => try w.print("\"{s}\"", .{std.enums.tagName(T, v.*) orelse return error.Damaged}),
        else => if (T == every.Traits) {
            var before: []const u8 = "";
            try w.writeAll("[");
            inline for (.{ "high", "stacks", "cursed" }) |name| if (@field(v, name)) {
                try w.print("{s}\"{s}\"", .{ before, name });
                before = ",";
            };
            try w.writeAll("]");
        } else if (T == every.Effect) {
            inline for (.{ .heal, .radius, .script, .tree, .pair }) |tag| if (abuild.member(v, tag)) |member| {
                try w.writeAll("{\"" ++ @tagName(tag) ++ "\":");
                try dump(w, member, s);
                return w.writeAll("}");
            };
            try w.writeAll("null");
        } else if (@hasDecl(T, "get")) {
            const target = try v.get(s);
            const info = @typeInfo(@TypeOf(target));
            if (@TypeOf(target) == []const u8) {
                return if (std.mem.indexOfScalar(u8, target, '\n') == null) w.print("\"{s}\"", .{target}) else error.Damaged;
            }
            if (info == .optional) return if (target) |one| dump(w, one, s) else w.writeAll("null");
            return if (info.pointer.size == .slice) list(w, target, s) else dump(w, target, s);
        } else {
            inline for (std.meta.fields(T), 0..) |field, i| if (field.name[field.name.len - 1] != '_') {
                try w.writeAll((if (i == 0) "{\"" else ",\"") ++ field.name ++ "\":");
                try dump(w, &@field(v, field.name), s);
            };
            try w.writeAll("}");
        },
    }
}

fn list(w: *std.Io.Writer, items: anytype, s: abuild.Sections) anyerror!void {
    try w.writeAll("[");
    for (items, 0..) |*item, i| {
        if (i > 0) try w.writeAll(",");
        try dump(w, item, s);
    }
    try w.writeAll("]");
}

var file: [1 << 16]u8 align(16) = undefined;
var copy: [1 << 16]u8 align(16) = undefined;
var line: [1 << 20]u8 = undefined;

fn show(w: *std.Io.Writer, data: []const u8) !void {
    const item = try abuild.open(every.Item, data);
    std.debug.assert(abuild.open(every.Item, data[4..]) == error.Misaligned);

    // A change to a copy of the dynamic section shows there alone.
    const own = copy[0..item.sections.dynamic.len];
    @memcpy(own, item.sections.dynamic);
    const state = try item.root.state.getMut(own);
    state.health = ~state.health;
    std.debug.assert((try item.root.state.get(item.sections)).health == ~state.health);
    std.debug.assert(state.tags.get(item.sections) == error.Outside);
    @memset(try state.cooldowns.getMut(own), 9);

    try dump(w, item.root, item.sections);
}

pub fn main() !void {
    for (std.os.argv[1..]) |path| {
        var w: std.Io.Writer = .fixed(&line);
        const data = try std.fs.cwd().readFile(std.mem.span(path), &file);
        try std.fs.File.stdout().writeAll(if (show(&w, data)) w.buffered() else |reason| @errorName(reason));
        try std.fs.File.stdout().writeAll("\n");
    }
}
