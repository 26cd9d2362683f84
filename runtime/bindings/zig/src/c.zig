// Code generated from the runtime's C headers, which document it. DO NOT EDIT.

const std = @import("std");
const types = @import("types.zig");

pub const Result = enum(c_int) {
    ok,
    argument,
    memory,
    io,
    not_found,
    missing_base,
    damaged,
    version,
    byte_order,
    unsupported,
    ambiguous,
    signature,
    cancelled,
    pending,
};

pub const Store = opaque {};

pub const Id = u64;

pub const Guid = extern struct {
    bytes: [16]u8 = @splat(0),
};

pub const Handle = extern struct {
    index: u32 = 0,
    generation: u32 = 0,
};

pub const LogLevel = enum(c_int) {
    error_,
    info,
};

pub const PublicKey = extern struct {
    bytes: [32]u8 = @splat(0),
};

pub const Settings = extern struct {
    allocate: ?*const fn (user: ?*anyopaque, size: usize, alignment: usize) callconv(.c) ?*anyopaque = null,
    deallocate: ?*const fn (user: ?*anyopaque, memory: ?*anyopaque, size: usize) callconv(.c) void = null,
    log: ?*const fn (user: ?*anyopaque, level: LogLevel, message: ?[*:0]const u8) callconv(.c) void = null,
    submit: ?*const fn (user: ?*anyopaque, run: ?*const fn (job: ?*anyopaque) callconv(.c) void, job: ?*anyopaque) callconv(.c) void = null,
    user: ?*anyopaque = null,
    verify_checksums: c_int = 0,
    skip_validation: c_int = 0,
    thread_count: u32 = 0,
    public_key_count: u32 = 0,
    public_keys: [*c]const PublicKey = null,
    memory_budget: u64 = 0,
};

pub const Entry = extern struct {
    id: Id = 0,
    guid: Guid = .{},
    name: ?[*:0]const u8 = null,
    type: ?[*:0]const u8 = null,
    size: u64 = 0,
    reference_count: u32 = 0,
};

pub const View = extern struct {
    root: ?*const anyopaque = null,
    bytes: ?*const anyopaque = null,
    size: usize = 0,
    copy: ?*anyopaque = null,
    settings: Settings = .{},
    error_: [256]u8 = @splat(0),
};

pub const ReferenceMode = enum(c_int) {
    eager,
    lazy,
    external,
};

pub const Transform = extern struct {
    translation: [3]f32 = @splat(0),
    rotation: [4]f32 = @splat(0),
    scale: [3]f32 = @splat(0),
};

pub const Matrix = extern struct {
    m: [16]f32 = @splat(0),
};

pub const Asset = extern struct {
    handle: Handle = .{},
    entry: [*c]const Entry = null,
    bytes: ?*const anyopaque = null,
    size: usize = 0,
    root: ?*const anyopaque = null,
    data: ?*anyopaque = null,
};

pub const Hooks = extern struct {
    load: ?*const fn (user: ?*anyopaque, asset: [*c]Asset) callconv(.c) Result = null,
    reload: ?*const fn (user: ?*anyopaque, asset: [*c]Asset, old: [*c]const Asset) callconv(.c) Result = null,
    reference_reloaded: ?*const fn (user: ?*anyopaque, asset: [*c]Asset) callconv(.c) void = null,
    unload: ?*const fn (user: ?*anyopaque, asset: [*c]const Asset) callconv(.c) void = null,
    user: ?*anyopaque = null,
};

pub const Request = extern struct {
    index: u32 = 0,
    generation: u32 = 0,
};

pub const Completion = extern struct {
    request: Request = .{},
    id: Id = 0,
    result: Result = @enumFromInt(0),
    handle: Handle = .{},
    error_: ?[*:0]const u8 = null,
};

pub const RequestOptions = extern struct {
    priority: c_int = 0,
    on_done: ?*const fn (user: ?*anyopaque, completion: [*c]const Completion) callconv(.c) void = null,
    user: ?*anyopaque = null,
};

pub const Range = extern struct {
    offset: u64 = 0,
    size: u64 = 0,
};

pub const MountId = u64;

pub const MountOptions = extern struct {
    priority: c_int = 0,
    map_on_demand: c_int = 0,
    verify_all: c_int = 0,
    extensions: ?[*:0]const u8 = null,
    name: ?[*:0]const u8 = null,
    on_close: ?*const fn (user: ?*anyopaque) callconv(.c) void = null,
    user: ?*anyopaque = null,
};

pub const ReloadState = enum(c_int) {
    off,
    waiting,
    refused,
    connected,
};

pub const ChangeKind = enum(c_int) {
    added,
    replaced,
    dependent,
    removed,
    rejected,
};

pub const Change = extern struct {
    kind: ChangeKind = @enumFromInt(0),
    id: Id = 0,
    handle: Handle = .{},
    name: ?[*:0]const u8 = null,
    type: ?[*:0]const u8 = null,
    reason: ?[*:0]const u8 = null,
};

pub const ReloadOptions = extern struct {
    file: ?[*:0]const u8 = null,
    address: ?[*:0]const u8 = null,
    token: ?[*:0]const u8 = null,
    on_change: ?*const fn (user: ?*anyopaque, change: [*c]const Change) callconv(.c) void = null,
    on_errors: ?*const fn (user: ?*anyopaque, text: ?[*:0]const u8) callconv(.c) void = null,
    on_state: ?*const fn (user: ?*anyopaque, state: ReloadState, detail: ?[*:0]const u8) callconv(.c) void = null,
    user: ?*anyopaque = null,
    batch_limit: u64 = 0,
};

pub const Instance = extern struct {
    asset: Handle = .{},
    root: ?*const anyopaque = null,
    dynamic: ?*anyopaque = null,
    size: usize = 0,
};

pub const Streamer = opaque {};

pub const Cell = extern struct {
    x: i32 = 0,
    z: i32 = 0,
    id: Id = 0,
    entities: Handle = .{},
    result: Result = @enumFromInt(0),
};

pub const StreamerOptions = extern struct {
    on_arrive: ?*const fn (user: ?*anyopaque, cell: [*c]const Cell) callconv(.c) void = null,
    on_leave: ?*const fn (user: ?*anyopaque, cell: [*c]const Cell) callconv(.c) void = null,
    user: ?*anyopaque = null,
    priority: c_int = 0,
};

pub const Error = error{
    Argument,
    OutOfMemory,
    Io,
    NotFound,
    MissingBase,
    Damaged,
    Version,
    ByteOrder,
    Unsupported,
    Ambiguous,
    Signature,
    Cancelled,
    Pending,
};

pub fn check(result: Result) Error!void {
    return switch (result) {
        .ok => {},
        .argument => error.Argument,
        .memory => error.OutOfMemory,
        .io => error.Io,
        .not_found => error.NotFound,
        .missing_base => error.MissingBase,
        .damaged => error.Damaged,
        .version => error.Version,
        .byte_order => error.ByteOrder,
        .unsupported => error.Unsupported,
        .ambiguous => error.Ambiguous,
        .signature => error.Signature,
        .cancelled => error.Cancelled,
        .pending => error.Pending,
    };
}

pub fn resultOf(failure: anyerror) Result {
    return switch (failure) {
        error.Argument => .argument,
        error.OutOfMemory => .memory,
        error.Io => .io,
        error.NotFound => .not_found,
        error.MissingBase => .missing_base,
        error.Damaged => .damaged,
        error.Version => .version,
        error.ByteOrder => .byte_order,
        error.Unsupported => .unsupported,
        error.Ambiguous => .ambiguous,
        error.Signature => .signature,
        error.Cancelled => .cancelled,
        error.Pending => .pending,
        else => .unsupported,
    };
}

pub extern fn ab_store_create(settings: [*c]const Settings, store: [*c]?*Store) Result;
pub extern fn ab_store_destroy(store: ?*Store) void;
pub extern fn ab_store_error(store: ?*const Store) ?[*:0]const u8;
pub extern fn ab_result_name(result: Result) ?[*:0]const u8;
pub extern fn ab_id_of(name: ?[*:0]const u8) Id;
pub extern fn ab_guid_parse(text: ?[*:0]const u8, guid: [*c]Guid) Result;
pub extern fn ab_load(store: ?*Store, id: Id, handle: [*c]Handle) Result;
pub extern fn ab_retain(store: ?*Store, handle: Handle) Result;
pub extern fn ab_release(store: ?*Store, handle: Handle) Result;
pub extern fn ab_collect(store: ?*Store) usize;
pub extern fn ab_trim(store: ?*Store, budget: u64) usize;
pub extern fn ab_loaded_size(store: ?*const Store) u64;
pub extern fn ab_bytes(store: ?*const Store, handle: Handle, size: [*c]usize) ?*const anyopaque;
pub extern fn ab_entry_of(store: ?*const Store, handle: Handle) [*c]const Entry;
pub extern fn ab_get_atlas(store: ?*const Store, handle: Handle) ?*const types.Atlas;
pub extern fn ab_get_audio(store: ?*const Store, handle: Handle) ?*const types.Audio;
pub extern fn ab_get_clip(store: ?*const Store, handle: Handle) ?*const types.Clip;
pub extern fn ab_get_collider(store: ?*const Store, handle: Handle) ?*const types.Collider;
pub extern fn ab_get_level(store: ?*const Store, handle: Handle) ?*const types.Level;
pub extern fn ab_get_material(store: ?*const Store, handle: Handle) ?*const types.Material;
pub extern fn ab_get_mesh(store: ?*const Store, handle: Handle) ?*const types.Mesh;
pub extern fn ab_get_prefab(store: ?*const Store, handle: Handle) ?*const types.Prefab;
pub extern fn ab_get_schema(store: ?*const Store, handle: Handle) ?*const types.Schema;
pub extern fn ab_get_shader(store: ?*const Store, handle: Handle) ?*const types.Shader;
pub extern fn ab_get_skeleton(store: ?*const Store, handle: Handle) ?*const types.Skeleton;
pub extern fn ab_get_texture(store: ?*const Store, handle: Handle) ?*const types.Texture;
pub extern fn ab_register_type(store: ?*Store, type: [*c]const types.abuild.Type) Result;
pub extern fn ab_get(store: ?*const Store, handle: Handle, magic: u32) ?*const anyopaque;
pub extern fn ab_view_open(settings: [*c]const Settings, type: [*c]const types.abuild.Type, bytes: ?*const anyopaque, size: usize, view: [*c]View) Result;
pub extern fn ab_view_component(settings: [*c]const Settings, type: [*c]const types.abuild.Type, node: ?*const types.PrefabNode, view: [*c]View) Result;
pub extern fn ab_view_close(view: [*c]View) void;
pub extern fn ab_atlas_find(atlas: ?*const types.Atlas, name: ?[*:0]const u8) ?*const types.AtlasSprite;
pub extern fn ab_reference_id(store: ?*const Store, owner: Handle, slot: types.abuild.Slot, id: [*c]Id, mode: [*c]ReferenceMode) Result;
pub extern fn ab_reference(store: ?*const Store, owner: Handle, slot: types.abuild.Slot) Handle;
pub extern fn ab_audio_decode(audio: ?*const types.Audio, first_frame: u64, samples: [*c]i16, capacity: usize) usize;
pub extern fn ab_adpcm_decode(block: ?*const anyopaque, size: usize, channels: u32, skip: u32, samples: [*c]i16, capacity: usize) usize;
pub extern fn ab_clip_find(clip: ?*const types.Clip, target: u64, property: types.TrackProperty) ?*const types.Track;
pub extern fn ab_track_sample(track: ?*const types.Track, seconds: f32, value: [*c]f32, capacity: usize) usize;
pub extern fn ab_clip_apply(clip: ?*const types.Clip, target: u64, seconds: f32, transform: [*c]Transform) void;
pub extern fn ab_transform_matrix(transform: [*c]const Transform) Matrix;
pub extern fn ab_matrix_multiply(outer: [*c]const Matrix, inner: [*c]const Matrix) Matrix;
pub extern fn ab_skeleton_pose(skeleton: ?*const types.Skeleton, clip: ?*const types.Clip, seconds: f32, pose: [*c]Transform, pose_count: usize) Result;
pub extern fn ab_skeleton_matrices(skeleton: ?*const types.Skeleton, pose: [*c]const Transform, pose_count: usize, bones: [*c]Matrix, bone_count: usize) Result;
pub extern fn ab_skeleton_palette(skeleton: ?*const types.Skeleton, bones: [*c]const Matrix, bone_count: usize, joints: [*c]Matrix, joint_count: usize) Result;
pub extern fn ab_register_hooks(store: ?*Store, type: ?[*:0]const u8, hooks: [*c]const Hooks) Result;
pub extern fn ab_data_of(store: ?*const Store, handle: Handle) ?*anyopaque;
pub extern fn ab_refresh(store: ?*Store, handle: Handle) Result;
pub extern fn ab_update(store: ?*Store) u64;
pub extern fn ab_frame_done(store: ?*Store, frame: u64) void;
pub extern fn ab_load_async(store: ?*Store, id: Id, options: [*c]const RequestOptions, request: [*c]Request) Result;
pub extern fn ab_poll(store: ?*Store, request: Request, handle: [*c]Handle) Result;
pub extern fn ab_wait(store: ?*Store, request: Request, handle: [*c]Handle) Result;
pub extern fn ab_cancel(store: ?*Store, request: Request) Result;
pub extern fn ab_prioritize(store: ?*Store, request: Request, priority: c_int) Result;
pub extern fn ab_read_range(store: ?*Store, id: Id, range: Range, buffer: ?*anyopaque) Result;
pub extern fn ab_read_range_async(store: ?*Store, id: Id, range: Range, buffer: ?*anyopaque, options: [*c]const RequestOptions, request: [*c]Request) Result;
pub extern fn ab_read_head(store: ?*Store, id: Id, view: [*c]View) Result;
pub extern fn ab_mip_range(texture: ?*const types.Texture, level: u32) Range;
pub extern fn ab_audio_range(audio: ?*const types.Audio) Range;
pub extern fn ab_mount(store: ?*Store, path: ?[*:0]const u8, priority: c_int) Result;
pub extern fn ab_mount_path(store: ?*Store, path: ?[*:0]const u8, options: [*c]const MountOptions, mount: [*c]MountId) Result;
pub extern fn ab_mount_memory(store: ?*Store, bytes: ?*const anyopaque, size: usize, options: [*c]const MountOptions, mount: [*c]MountId) Result;
pub extern fn ab_mount_descriptor(store: ?*Store, descriptor: c_int, offset: u64, size: u64, options: [*c]const MountOptions, mount: [*c]MountId) Result;
pub extern fn ab_find_mount(store: ?*Store, name: ?[*:0]const u8, mount: [*c]MountId) Result;
pub extern fn ab_unmount(store: ?*Store, mount: MountId) Result;
pub extern fn ab_find(store: ?*Store, id: Id, entry: [*c]Entry) Result;
pub extern fn ab_find_guid(store: ?*Store, guid: Guid, entry: [*c]Entry) Result;
pub extern fn ab_find_name(store: ?*Store, name: ?[*:0]const u8, entry: [*c]Entry) Result;
pub extern fn ab_list(store: ?*Store, type: ?[*:0]const u8, entries: [*c]Entry, capacity: usize, count: [*c]usize) Result;
pub extern fn ab_reload_connect(store: ?*Store, options: [*c]const ReloadOptions) Result;
pub extern fn ab_reload_disconnect(store: ?*Store) void;
pub extern fn ab_reload_state_of(store: ?*Store) ReloadState;
pub extern fn ab_instance_create(store: ?*Store, asset: Handle, instance: [*c][*c]Instance) Result;
pub extern fn ab_instance_destroy(store: ?*Store, instance: [*c]Instance) void;
pub extern fn ab_drop_temporary(store: ?*Store, asset: Handle) Result;
pub extern fn ab_restore_temporary(store: ?*Store, asset: Handle) Result;
pub extern fn ab_streamer_create(store: ?*Store, level: Handle, options: [*c]const StreamerOptions, streamer: [*c]?*Streamer) Result;
pub extern fn ab_streamer_move(streamer: ?*Streamer, x: f32, z: f32, radius: f32) Result;
pub extern fn ab_streamer_wait(streamer: ?*Streamer) Result;
pub extern fn ab_streamer_pending(streamer: ?*const Streamer) usize;
pub extern fn ab_streamer_cells(streamer: ?*const Streamer, cells: [*c]Cell, capacity: usize) usize;
pub extern fn ab_streamer_destroy(streamer: ?*Streamer) void;

comptime {
    if (@sizeOf(usize) == 8) {
        std.debug.assert(@sizeOf(Guid) == 16);
        std.debug.assert(@offsetOf(Guid, "bytes") == 0);
        std.debug.assert(@sizeOf(Handle) == 8);
        std.debug.assert(@offsetOf(Handle, "index") == 0);
        std.debug.assert(@offsetOf(Handle, "generation") == 4);
        std.debug.assert(@sizeOf(PublicKey) == 32);
        std.debug.assert(@offsetOf(PublicKey, "bytes") == 0);
        std.debug.assert(@sizeOf(Settings) == 72);
        std.debug.assert(@offsetOf(Settings, "allocate") == 0);
        std.debug.assert(@offsetOf(Settings, "deallocate") == 8);
        std.debug.assert(@offsetOf(Settings, "log") == 16);
        std.debug.assert(@offsetOf(Settings, "submit") == 24);
        std.debug.assert(@offsetOf(Settings, "user") == 32);
        std.debug.assert(@offsetOf(Settings, "verify_checksums") == 40);
        std.debug.assert(@offsetOf(Settings, "skip_validation") == 44);
        std.debug.assert(@offsetOf(Settings, "thread_count") == 48);
        std.debug.assert(@offsetOf(Settings, "public_key_count") == 52);
        std.debug.assert(@offsetOf(Settings, "public_keys") == 56);
        std.debug.assert(@offsetOf(Settings, "memory_budget") == 64);
        std.debug.assert(@sizeOf(Entry) == 56);
        std.debug.assert(@offsetOf(Entry, "id") == 0);
        std.debug.assert(@offsetOf(Entry, "guid") == 8);
        std.debug.assert(@offsetOf(Entry, "name") == 24);
        std.debug.assert(@offsetOf(Entry, "type") == 32);
        std.debug.assert(@offsetOf(Entry, "size") == 40);
        std.debug.assert(@offsetOf(Entry, "reference_count") == 48);
        std.debug.assert(@sizeOf(View) == 360);
        std.debug.assert(@offsetOf(View, "root") == 0);
        std.debug.assert(@offsetOf(View, "bytes") == 8);
        std.debug.assert(@offsetOf(View, "size") == 16);
        std.debug.assert(@offsetOf(View, "copy") == 24);
        std.debug.assert(@offsetOf(View, "settings") == 32);
        std.debug.assert(@offsetOf(View, "error_") == 104);
        std.debug.assert(@sizeOf(Transform) == 40);
        std.debug.assert(@offsetOf(Transform, "translation") == 0);
        std.debug.assert(@offsetOf(Transform, "rotation") == 12);
        std.debug.assert(@offsetOf(Transform, "scale") == 28);
        std.debug.assert(@sizeOf(Matrix) == 64);
        std.debug.assert(@offsetOf(Matrix, "m") == 0);
        std.debug.assert(@sizeOf(Asset) == 48);
        std.debug.assert(@offsetOf(Asset, "handle") == 0);
        std.debug.assert(@offsetOf(Asset, "entry") == 8);
        std.debug.assert(@offsetOf(Asset, "bytes") == 16);
        std.debug.assert(@offsetOf(Asset, "size") == 24);
        std.debug.assert(@offsetOf(Asset, "root") == 32);
        std.debug.assert(@offsetOf(Asset, "data") == 40);
        std.debug.assert(@sizeOf(Hooks) == 40);
        std.debug.assert(@offsetOf(Hooks, "load") == 0);
        std.debug.assert(@offsetOf(Hooks, "reload") == 8);
        std.debug.assert(@offsetOf(Hooks, "reference_reloaded") == 16);
        std.debug.assert(@offsetOf(Hooks, "unload") == 24);
        std.debug.assert(@offsetOf(Hooks, "user") == 32);
        std.debug.assert(@sizeOf(Request) == 8);
        std.debug.assert(@offsetOf(Request, "index") == 0);
        std.debug.assert(@offsetOf(Request, "generation") == 4);
        std.debug.assert(@sizeOf(Completion) == 40);
        std.debug.assert(@offsetOf(Completion, "request") == 0);
        std.debug.assert(@offsetOf(Completion, "id") == 8);
        std.debug.assert(@offsetOf(Completion, "result") == 16);
        std.debug.assert(@offsetOf(Completion, "handle") == 20);
        std.debug.assert(@offsetOf(Completion, "error_") == 32);
        std.debug.assert(@sizeOf(RequestOptions) == 24);
        std.debug.assert(@offsetOf(RequestOptions, "priority") == 0);
        std.debug.assert(@offsetOf(RequestOptions, "on_done") == 8);
        std.debug.assert(@offsetOf(RequestOptions, "user") == 16);
        std.debug.assert(@sizeOf(Range) == 16);
        std.debug.assert(@offsetOf(Range, "offset") == 0);
        std.debug.assert(@offsetOf(Range, "size") == 8);
        std.debug.assert(@sizeOf(MountOptions) == 48);
        std.debug.assert(@offsetOf(MountOptions, "priority") == 0);
        std.debug.assert(@offsetOf(MountOptions, "map_on_demand") == 4);
        std.debug.assert(@offsetOf(MountOptions, "verify_all") == 8);
        std.debug.assert(@offsetOf(MountOptions, "extensions") == 16);
        std.debug.assert(@offsetOf(MountOptions, "name") == 24);
        std.debug.assert(@offsetOf(MountOptions, "on_close") == 32);
        std.debug.assert(@offsetOf(MountOptions, "user") == 40);
        std.debug.assert(@sizeOf(Change) == 48);
        std.debug.assert(@offsetOf(Change, "kind") == 0);
        std.debug.assert(@offsetOf(Change, "id") == 8);
        std.debug.assert(@offsetOf(Change, "handle") == 16);
        std.debug.assert(@offsetOf(Change, "name") == 24);
        std.debug.assert(@offsetOf(Change, "type") == 32);
        std.debug.assert(@offsetOf(Change, "reason") == 40);
        std.debug.assert(@sizeOf(ReloadOptions) == 64);
        std.debug.assert(@offsetOf(ReloadOptions, "file") == 0);
        std.debug.assert(@offsetOf(ReloadOptions, "address") == 8);
        std.debug.assert(@offsetOf(ReloadOptions, "token") == 16);
        std.debug.assert(@offsetOf(ReloadOptions, "on_change") == 24);
        std.debug.assert(@offsetOf(ReloadOptions, "on_errors") == 32);
        std.debug.assert(@offsetOf(ReloadOptions, "on_state") == 40);
        std.debug.assert(@offsetOf(ReloadOptions, "user") == 48);
        std.debug.assert(@offsetOf(ReloadOptions, "batch_limit") == 56);
        std.debug.assert(@sizeOf(Instance) == 32);
        std.debug.assert(@offsetOf(Instance, "asset") == 0);
        std.debug.assert(@offsetOf(Instance, "root") == 8);
        std.debug.assert(@offsetOf(Instance, "dynamic") == 16);
        std.debug.assert(@offsetOf(Instance, "size") == 24);
        std.debug.assert(@sizeOf(Cell) == 32);
        std.debug.assert(@offsetOf(Cell, "x") == 0);
        std.debug.assert(@offsetOf(Cell, "z") == 4);
        std.debug.assert(@offsetOf(Cell, "id") == 8);
        std.debug.assert(@offsetOf(Cell, "entities") == 16);
        std.debug.assert(@offsetOf(Cell, "result") == 24);
        std.debug.assert(@sizeOf(StreamerOptions) == 32);
        std.debug.assert(@offsetOf(StreamerOptions, "on_arrive") == 0);
        std.debug.assert(@offsetOf(StreamerOptions, "on_leave") == 8);
        std.debug.assert(@offsetOf(StreamerOptions, "user") == 16);
        std.debug.assert(@offsetOf(StreamerOptions, "priority") == 24);
    }
}
