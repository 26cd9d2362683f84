//! What holds an asset or a copy of part of one. T is a root struct from types.zig or from a studio's declarations.

const std = @import("std");
const c = @import("c.zig");
const types = @import("types.zig");
const Error = @import("abuild.zig").Error;
const Store = @import("Store.zig");

const header_size = 48;

/// A root struct in place, with the sections that its pointers take.
pub fn Asset(comptime T: type) type {
    return @TypeOf(T.TYPE).shared.Asset(T);
}

/// Every file of declarations has a Type of its own, with one layout.
pub fn typeOf(comptime T: type) *const types.abuild.Type {
    return @ptrCast(&T.TYPE);
}

/// Opens what the runtime has validated. The bytes of a head stop before its sections do.
pub fn open(comptime T: type, start: ?*const anyopaque, size: usize) Error!Asset(T) {
    const words: *const [12]u32 = @ptrCast(@alignCast(start orelse return error.Argument));
    if (words[0] != T.MAGIC or words[1] != T.VERSION or words[7] < @sizeOf(T)) return error.WrongType;
    const bytes: [*]const u8 = @ptrCast(words);
    var parts: [3][]const u8 = undefined;
    for (&parts, 0..) |*part, i| {
        part.* = bytes[@min(words[6 + 2 * i], size)..@min(words[6 + 2 * i] + words[7 + 2 * i], size)];
    }
    return .{
        .root = @ptrCast(@alignCast(bytes + header_size)),
        .sections = .{ .static = parts[0], .dynamic = parts[1], .temporary = parts[2] },
    };
}

/// One hold on a loaded asset, which release gives up. With anyopaque it is of any type.
pub fn Handle(comptime T: type) type {
    return struct {
        store: *Store,
        raw: c.Handle,

        const Self = @This();

        /// Adds a hold on what C gave, as in a cell or a change. Null for a stale handle or another type.
        pub fn retain(store: *Store, raw: c.Handle) ?Self {
            const self: Self = .{ .store = store, .raw = raw };
            return if (self.fits() and c.ab_retain(store.raw, raw) == .ok) self else null;
        }

        /// Takes over a hold that C gave, or releases it if the asset is of another type.
        pub fn adopt(store: *Store, raw: c.Handle) Error!Self {
            const self: Self = .{ .store = store, .raw = raw };
            errdefer self.release();
            return if (self.fits()) self else error.WrongType;
        }

        fn fits(self: Self) bool {
            if (T == anyopaque) return c.ab_bytes(self.store.raw, self.raw, null) != null;
            if (c.ab_get(self.store.raw, self.raw, T.MAGIC) == null) return false;
            return if (open(T, self.bytes().ptr, self.bytes().len)) |_| true else |_| false;
        }

        pub fn release(self: Self) void {
            _ = c.ab_release(self.store.raw, self.raw);
        }

        /// The asset as it is now. After a reload, what this gave lasts until frameDone.
        pub fn get(self: Self) Asset(T) {
            const all = self.bytes();
            if (all.len == 0) @panic("the handle is stale");
            return open(T, all.ptr, all.len) catch unreachable;
        }

        /// Empty for a stale handle.
        pub fn bytes(self: Self) []const u8 {
            var size: usize = 0;
            const start: [*]const u8 = @ptrCast(c.ab_bytes(self.store.raw, self.raw, &size) orelse return &.{});
            return start[0..size];
        }

        pub fn entry(self: Self) ?*const c.Entry {
            return c.ab_entry_of(self.store.raw, self.raw);
        }

        /// Another hold, if the asset is a U.
        pub fn as(self: Self, comptime U: type) ?Handle(U) {
            return .retain(self.store, self.raw);
        }

        /// A hold on the asset in a slot, if it is loaded and a U.
        pub fn reference(self: Self, comptime U: type, slot: anytype) ?Handle(U) {
            return .retain(self.store, c.ab_reference(self.store.raw, self.raw, @enumFromInt(@intFromEnum(slot))));
        }

        /// What a slot refers to, loaded or not.
        pub fn referenceId(self: Self, slot: anytype) ?struct { id: c.Id, mode: c.ReferenceMode } {
            var id: c.Id = 0;
            var mode: c.ReferenceMode = .eager;
            if (c.ab_reference_id(self.store.raw, self.raw, @enumFromInt(@intFromEnum(slot)), &id, &mode) != .ok) return null;
            return .{ .id = id, .mode = mode };
        }

        /// What the asset's hooks left in its data, which must be a D.
        pub fn data(self: Self, comptime D: type) ?*D {
            return @ptrCast(@alignCast(c.ab_data_of(self.store.raw, self.raw)));
        }

        /// None who hold the asset may read the section again before restoreTemporary.
        pub fn dropTemporary(self: Self) Error!void {
            try c.check(c.ab_drop_temporary(self.store.raw, self.raw));
        }

        pub fn restoreTemporary(self: Self) Error!void {
            try c.check(c.ab_restore_temporary(self.store.raw, self.raw));
        }

        /// Reloads the asset now from the mount that wins.
        pub fn refresh(self: Self) Error!void {
            try c.check(c.ab_refresh(self.store.raw, self.raw));
        }

        pub fn instance(self: Self) Error!Instance(T) {
            var raw: [*c]c.Instance = null;
            try c.check(c.ab_instance_create(self.store.raw, self.raw, &raw));
            const root: [*]const u8 = @ptrCast(raw.*.root.?);
            const dynamic = @as([*]u8, @ptrCast(raw.*.dynamic.?))[0..raw.*.size];
            var asset = open(T, root - header_size, std.math.maxInt(usize)) catch unreachable;
            asset.sections.dynamic = dynamic;
            return .{ .root = asset.root, .sections = asset.sections, .dynamic = dynamic, .store = self.store, .raw = raw };
        }
    };
}

/// One user's copy of an asset's dynamic section. It holds the asset, and a reload leaves it as it was.
pub fn Instance(comptime T: type) type {
    return struct {
        root: *const T,
        sections: @FieldType(Asset(T), "sections"),
        /// The copy, which the getMut of a pointer takes.
        dynamic: []u8,
        store: *Store,
        raw: *c.Instance,

        pub fn destroy(self: @This()) void {
            c.ab_instance_destroy(self.store.raw, self.raw);
        }
    };
}

/// An asset that is read without a store, or the head of one.
pub fn View(comptime T: type) type {
    return struct {
        raw: c.View = .{},

        const Self = @This();

        /// Checks bytes as a load would. They must outlive the view.
        pub fn open(self: *Self, bytes: []const u8) Error!Asset(T) {
            return self.opened(c.ab_view_open(null, typeOf(T), bytes.ptr, bytes.len, &self.raw));
        }

        /// Opens a node's component of this type, if it has one.
        pub fn component(self: *Self, node: *const types.PrefabNode) Error!?Asset(T) {
            const result = c.ab_view_component(null, typeOf(T), node, &self.raw);
            return if (result == .not_found) null else try self.opened(result);
        }

        /// Copies an asset's structs without its texels, vertices or samples. Close it before its store.
        pub fn readHead(self: *Self, store: *Store, id: c.Id) Error!Asset(T) {
            return self.opened(c.ab_read_head(store.raw, id, &self.raw));
        }

        fn opened(self: *Self, result: c.Result) Error!Asset(T) {
            try c.check(result);
            errdefer self.close();
            return @import("assets.zig").open(T, self.raw.bytes, self.raw.size);
        }

        /// Why it did not open.
        pub fn lastError(self: *const Self) []const u8 {
            return std.mem.sliceTo(&self.raw.error_, 0);
        }

        pub fn close(self: *Self) void {
            c.ab_view_close(&self.raw);
        }
    };
}
