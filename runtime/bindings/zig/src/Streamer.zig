//! Loads a level's cells around a point that moves. Destroy it before its store.

const std = @import("std");
const c = @import("c.zig");
const Error = @import("abuild.zig").Error;
const Level = @import("assets.zig").Handle(@import("types.zig").Level);
const Streamer = @This();

raw: *c.Streamer,

/// listener points at a struct that stays in place, with either or neither of these public functions, which run
/// inside move, wait and destroy:
///
///     fn onArrive(self, cell: Cell) void
///     fn onLeave(self, cell: Cell) void
pub fn create(level: Level, listener: anytype, priority: c_int) Error!Streamer {
    const Listener = std.meta.Child(@TypeOf(listener));
    const calls = struct {
        fn onArrive(user: ?*anyopaque, cell: [*c]const c.Cell) callconv(.c) void {
            if (@hasDecl(Listener, "onArrive")) Listener.onArrive(@ptrCast(@alignCast(user)), cell.*);
        }
        fn onLeave(user: ?*anyopaque, cell: [*c]const c.Cell) callconv(.c) void {
            if (@hasDecl(Listener, "onLeave")) Listener.onLeave(@ptrCast(@alignCast(user)), cell.*);
        }
    };
    const options: c.StreamerOptions = .{ .on_arrive = calls.onArrive, .on_leave = calls.onLeave, .user = listener, .priority = priority };
    var raw: ?*c.Streamer = null;
    try c.check(c.ab_streamer_create(level.store.raw, level.raw, &options, &raw));
    return .{ .raw = raw.? };
}

pub fn destroy(self: Streamer) void {
    c.ab_streamer_destroy(self.raw);
}

/// Call this once a frame, after update.
pub fn move(self: Streamer, x: f32, z: f32, radius: f32) Error!void {
    try c.check(c.ab_streamer_move(self.raw, x, z, radius));
}

/// Blocks until every cell that was started has arrived.
pub fn wait(self: Streamer) Error!void {
    try c.check(c.ab_streamer_wait(self.raw));
}

pub fn pending(self: Streamer) usize {
    return c.ab_streamer_pending(self.raw);
}

/// The loaded cells, by z and then x. The caller frees the slice.
pub fn cells(self: Streamer, allocator: std.mem.Allocator) Error![]c.Cell {
    const all = try allocator.alloc(c.Cell, c.ab_streamer_cells(self.raw, null, 0));
    _ = c.ab_streamer_cells(self.raw, all.ptr, all.len);
    return all;
}
