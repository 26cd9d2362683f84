//! Mounts paks and loads their assets. Any thread may call it. After an error, lastError has the words.

const std = @import("std");
const c = @import("c.zig");
const assets = @import("assets.zig");
const Error = @import("abuild.zig").Error;
const Handle = assets.Handle;
const Request = @import("request.zig").Request;
const Store = @This();

raw: *c.Store,
allocator: std.mem.Allocator,
settings: Settings,

pub const Settings = struct {
    /// Hears of each error and mount. It must not call into the store.
    log: ?*const fn (user: ?*anyopaque, level: c.LogLevel, message: []const u8) void = null,
    /// Has the game's job system run a job once, in place of the store's own threads.
    submit: ?*const fn (user: ?*anyopaque, job: Job) void = null,
    user: ?*anyopaque = null,
    verify_checksums: bool = false,
    skip_validation: bool = false,
    thread_count: u32 = 0,
    public_keys: []const c.PublicKey = &.{},
    memory_budget: u64 = 0,
};

pub const Job = struct {
    function: *const fn (?*anyopaque) callconv(.c) void,
    argument: ?*anyopaque,

    pub fn run(self: Job) void {
        self.function(self.argument);
    }
};

/// The allocator is called from every thread that uses the store or runs its jobs.
pub fn create(allocator: std.mem.Allocator, settings: Settings) Error!*Store {
    const self = try allocator.create(Store);
    errdefer allocator.destroy(self);
    self.* = .{ .raw = undefined, .allocator = allocator, .settings = settings };
    var raw: ?*c.Store = null;
    try c.check(c.ab_store_create(&c.Settings{
        .allocate = host.allocate,
        .deallocate = host.deallocate,
        .log = if (settings.log != null) host.log else null,
        .submit = if (settings.submit != null) host.submit else null,
        .user = self,
        .verify_checksums = @intFromBool(settings.verify_checksums),
        .skip_validation = @intFromBool(settings.skip_validation),
        .thread_count = settings.thread_count,
        .public_key_count = @intCast(settings.public_keys.len),
        .public_keys = if (settings.public_keys.len > 0) settings.public_keys.ptr else null,
        .memory_budget = settings.memory_budget,
    }, &raw));
    self.raw = raw.?;
    return self;
}

const host = struct {
    fn of(user: ?*anyopaque) *Store {
        return @ptrCast(@alignCast(user));
    }

    // C frees without an alignment, so everything gets the largest.
    fn allocate(user: ?*anyopaque, size: usize, _: usize) callconv(.c) ?*anyopaque {
        return of(user).allocator.rawAlloc(@max(size, 1), .@"16", @returnAddress());
    }

    fn deallocate(user: ?*anyopaque, memory: ?*anyopaque, size: usize) callconv(.c) void {
        const start: [*]u8 = @ptrCast(memory orelse return);
        of(user).allocator.rawFree(start[0..@max(size, 1)], .@"16", @returnAddress());
    }

    fn log(user: ?*anyopaque, level: c.LogLevel, message: ?[*:0]const u8) callconv(.c) void {
        of(user).settings.log.?(of(user).settings.user, level, std.mem.span(message.?));
    }

    fn submit(user: ?*anyopaque, run: ?*const fn (?*anyopaque) callconv(.c) void, job: ?*anyopaque) callconv(.c) void {
        of(user).settings.submit.?(of(user).settings.user, .{ .function = run.?, .argument = job });
    }
};

pub fn destroy(self: *Store) void {
    c.ab_store_destroy(self.raw);
    self.allocator.destroy(self);
}

/// What went wrong in the last call of this thread that the runtime refused.
pub fn lastError(self: *Store) [:0]const u8 {
    return std.mem.span(c.ab_store_error(self.raw).?);
}

pub fn mount(self: *Store, path: [:0]const u8, options: c.MountOptions) Error!c.MountId {
    return self.filled(c.MountId, c.ab_mount_path, .{ path.ptr, &options });
}

/// The bytes must stay as they are until options.on_close is called.
pub fn mountMemory(self: *Store, bytes: []const u8, options: c.MountOptions) Error!c.MountId {
    return self.filled(c.MountId, c.ab_mount_memory, .{ bytes.ptr, bytes.len, &options });
}

pub fn mountDescriptor(self: *Store, descriptor: c_int, range: c.Range, options: c.MountOptions) Error!c.MountId {
    return self.filled(c.MountId, c.ab_mount_descriptor, .{ descriptor, range.offset, range.size, &options });
}

pub fn findMount(self: *Store, name: [:0]const u8) ?c.MountId {
    return self.filled(c.MountId, c.ab_find_mount, .{name.ptr}) catch null;
}

pub fn unmount(self: *Store, mounted: c.MountId) Error!void {
    try c.check(c.ab_unmount(self.raw, mounted));
}

pub fn find(self: *Store, id: c.Id) Error!c.Entry {
    return self.filled(c.Entry, c.ab_find, .{id});
}

pub fn findGuid(self: *Store, guid: c.Guid) Error!c.Entry {
    return self.filled(c.Entry, c.ab_find_guid, .{guid});
}

pub fn findName(self: *Store, name: [:0]const u8) Error!c.Entry {
    return self.filled(c.Entry, c.ab_find_name, .{name.ptr});
}

/// The assets of a type such as "texture", or all of them. The caller frees the slice.
pub fn list(self: *Store, allocator: std.mem.Allocator, type_name: ?[*:0]const u8) Error![]c.Entry {
    var entries: []c.Entry = &.{};
    errdefer allocator.free(entries);
    // Another thread may mount more between the count and the copy.
    while (true) {
        const capacity = entries.len;
        entries = try allocator.realloc(entries, try self.filled(usize, c.ab_list, .{ type_name, entries.ptr, capacity }));
        if (entries.len <= capacity) return entries;
    }
}

/// Has a studio's type validated as it loads, and its older versions migrated.
pub fn register(self: *Store, comptime T: type) Error!void {
    try c.check(c.ab_register_type(self.raw, assets.typeOf(T)));
}

/// hooks points at a struct that stays in place, with any of these public functions:
///
///     fn load(self, asset: *c.Asset) !void
///     fn reload(self, asset: *c.Asset, old: *const c.Asset) !void
///     fn referenceReloaded(self, asset: *c.Asset) void
///     fn unload(self, asset: *const c.Asset) void
pub fn registerHooks(self: *Store, type_name: [:0]const u8, hooks: anytype) Error!void {
    const Hooks = std.meta.Child(@TypeOf(hooks));
    const calls = struct {
        fn load(user: ?*anyopaque, asset: [*c]c.Asset) callconv(.c) c.Result {
            Hooks.load(@ptrCast(@alignCast(user)), asset) catch |failure| return c.resultOf(failure);
            return .ok;
        }
        fn reload(user: ?*anyopaque, asset: [*c]c.Asset, old: [*c]const c.Asset) callconv(.c) c.Result {
            Hooks.reload(@ptrCast(@alignCast(user)), asset, old) catch |failure| return c.resultOf(failure);
            return .ok;
        }
        fn referenceReloaded(user: ?*anyopaque, asset: [*c]c.Asset) callconv(.c) void {
            Hooks.referenceReloaded(@ptrCast(@alignCast(user)), asset);
        }
        fn unload(user: ?*anyopaque, asset: [*c]const c.Asset) callconv(.c) void {
            Hooks.unload(@ptrCast(@alignCast(user)), asset);
        }
    };
    try c.check(c.ab_register_hooks(self.raw, type_name, &c.Hooks{
        .load = if (@hasDecl(Hooks, "load")) calls.load else null,
        .reload = if (@hasDecl(Hooks, "reload")) calls.reload else null,
        .reference_reloaded = if (@hasDecl(Hooks, "referenceReloaded")) calls.referenceReloaded else null,
        .unload = if (@hasDecl(Hooks, "unload")) calls.unload else null,
        .user = hooks,
    }));
}

pub fn load(self: *Store, comptime T: type, id: c.Id) Error!Handle(T) {
    return .adopt(self, try self.filled(c.Handle, c.ab_load, .{id}));
}

pub fn loadAsync(self: *Store, comptime T: type, id: c.Id, priority: c_int) Error!Request(Handle(T)) {
    const options: c.RequestOptions = .{ .priority = priority };
    return .{ .store = self, .raw = try self.filled(c.Request, c.ab_load_async, .{ id, &options }) };
}

pub fn loadThen(self: *Store, comptime T: type, id: c.Id, priority: c_int, then: *Request(Handle(T)).Completion) Error!void {
    const options = then.options(self, priority);
    try c.check(c.ab_load_async(self.raw, id, &options, &then.request.raw));
}

pub fn readRange(self: *Store, id: c.Id, offset: u64, buffer: []u8) Error!void {
    try c.check(c.ab_read_range(self.raw, id, .{ .offset = offset, .size = buffer.len }, buffer.ptr));
}

/// Here and below, the buffer must last until the request ends.
pub fn readRangeAsync(self: *Store, id: c.Id, offset: u64, buffer: []u8, priority: c_int) Error!Request(void) {
    const range: c.Range = .{ .offset = offset, .size = buffer.len };
    const options: c.RequestOptions = .{ .priority = priority };
    return .{ .store = self, .raw = try self.filled(c.Request, c.ab_read_range_async, .{ id, range, buffer.ptr, &options }) };
}

pub fn readRangeThen(self: *Store, id: c.Id, offset: u64, buffer: []u8, priority: c_int, then: *Request(void).Completion) Error!void {
    const options = then.options(self, priority);
    try c.check(c.ab_read_range_async(self.raw, id, .{ .offset = offset, .size = buffer.len }, buffer.ptr, &options, &then.request.raw));
}

/// Call this once a frame. It returns the frame's number.
pub fn update(self: *Store) u64 {
    return c.ab_update(self.raw);
}

pub fn frameDone(self: *Store, frame: u64) void {
    c.ab_frame_done(self.raw, frame);
}

pub fn collect(self: *Store) usize {
    return c.ab_collect(self.raw);
}

pub fn trim(self: *Store, budget: u64) usize {
    return c.ab_trim(self.raw, budget);
}

pub fn loadedSize(self: *Store) u64 {
    return c.ab_loaded_size(self.raw);
}

/// Connects to `abuild watch`. listener takes the place of the callbacks in options. It points at a struct that stays
/// in place, with any of these public functions, which run inside update:
///
///     fn onChange(self, change: Change) void
///     fn onErrors(self, text: []const u8) void
///     fn onState(self, state: ReloadState, detail: []const u8) void
pub fn connect(self: *Store, options: c.ReloadOptions, listener: anytype) Error!void {
    const Listener = std.meta.Child(@TypeOf(listener));
    const calls = struct {
        fn onChange(user: ?*anyopaque, change: [*c]const c.Change) callconv(.c) void {
            if (@hasDecl(Listener, "onChange")) Listener.onChange(@ptrCast(@alignCast(user)), change.*);
        }
        fn onErrors(user: ?*anyopaque, text: ?[*:0]const u8) callconv(.c) void {
            if (@hasDecl(Listener, "onErrors")) Listener.onErrors(@ptrCast(@alignCast(user)), std.mem.span(text.?));
        }
        fn onState(user: ?*anyopaque, state: c.ReloadState, detail: ?[*:0]const u8) callconv(.c) void {
            if (@hasDecl(Listener, "onState")) Listener.onState(@ptrCast(@alignCast(user)), state, std.mem.span(detail.?));
        }
    };
    var all = options;
    all.on_change = calls.onChange;
    all.on_errors = calls.onErrors;
    all.on_state = calls.onState;
    all.user = listener;
    try c.check(c.ab_reload_connect(self.raw, &all));
}

pub fn disconnect(self: *Store) void {
    c.ab_reload_disconnect(self.raw);
}

pub fn reloadState(self: *Store) c.ReloadState {
    return c.ab_reload_state_of(self.raw);
}

/// Calls a function that takes the store first, and fills in a T last.
fn filled(self: *Store, comptime T: type, comptime function: anytype, arguments: anytype) Error!T {
    var value: T = undefined;
    try c.check(@call(.auto, function, .{self.raw} ++ arguments ++ .{&value}));
    return value;
}
