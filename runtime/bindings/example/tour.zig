//! A tour of the runtime in Zig. docs/bindings.md says how to run it.

const std = @import("std");
const abuild = @import("abuild");
const Item = @import("abuild-out/linux/items.zig").Item;
const types = abuild.types;
const Store = abuild.Store;
const print = std.debug.print;

const wall_id = abuild.id("wall.png");

fn frame(store: *Store) void {
    store.frameDone(store.update());
    std.Thread.sleep(std.time.ns_per_ms);
}

/// Stands for a texture on the GPU.
const Uploaded = struct { bytes: usize = 0 };

const Gpu = struct {
    allocator: std.mem.Allocator,

    pub fn load(self: *Gpu, asset: *abuild.c.Asset) !void {
        const texture = try abuild.open(types.Texture, asset);
        var uploaded: Uploaded = .{};
        for (try texture.root.mips.get(texture.sections)) |*mip| uploaded.bytes += (try mip.texels.get(texture.sections)).len;
        const kept = try self.allocator.create(Uploaded);
        kept.* = uploaded;
        asset.data = kept;
    }

    pub fn unload(self: *Gpu, asset: *const abuild.c.Asset) void {
        self.allocator.destroy(@as(*Uploaded, @ptrCast(@alignCast(asset.data))));
    }
};

fn showWall(handle: abuild.Handle(types.Texture)) !void {
    const wall = handle.get();
    const texels = try (try wall.root.mips.get(wall.sections))[0].texels.get(wall.sections);
    print("wall: {}x{}, red {}, uploaded {}\n", .{ wall.root.width, wall.root.height, texels[0], handle.data(Uploaded).?.bytes });
}

fn showItem(handle: abuild.Handle(Item)) !void {
    const item = handle.get();
    const name = try item.root.name.get(item.sections);
    const notes = try item.root.notes.get(item.sections);
    print("item: {s}, price {}, rarity {}, notes {s}\n", .{ name, item.root.price, @intFromEnum(item.root.rarity), notes });
}

fn lookUp(store: *Store) !void {
    const entry = try store.findGuid((try store.findName("wall")).guid);
    print("found: {s}, a {s}\n", .{ entry.name.?, (try store.find(wall_id)).type.? });
    const sounds = try store.list(store.allocator, "audio");
    defer store.allocator.free(sounds);
    print("sounds: {s}\n", .{sounds[0].name.?});
    if (store.load(anyopaque, abuild.id("nothing")) == error.NotFound) print("refused: a missing asset\n", .{});
    if (store.load(types.Mesh, wall_id) == error.WrongType) print("refused: a texture as a mesh\n", .{});
    const icons = try store.load(types.Atlas, abuild.id("icons"));
    defer icons.release();
    print("sprite: {s}\n", .{try abuild.findSprite(icons.get().root, "wall").?.name.get(icons.get().sections)});
}

fn ranges(store: *Store) !void {
    var head: abuild.View(types.Texture) = .{};
    defer head.close();
    const mip = abuild.mipRange((try head.readHead(store, wall_id)).root, 1);
    const texels = try store.allocator.alloc(u8, @intCast(2 * mip.size));
    defer store.allocator.free(texels);
    const now, const later = .{ texels[0 .. texels.len / 2], texels[texels.len / 2 ..] };
    try store.readRange(wall_id, mip.offset, now);
    try (try store.readRangeAsync(wall_id, mip.offset, later, 0)).wait();
    print("mip 1: {} bytes, red {} and {}\n", .{ now.len, now[0], later[0] });
}

fn items(store: *Store, old_pak: [:0]const u8) !void {
    const axe = try store.load(Item, abuild.id("axe.json"));
    defer axe.release();
    try showItem(axe);
    const icon = axe.reference(types.Texture, axe.get().root.icon).?;
    defer icon.release();
    print("icon: {s}\n", .{icon.entry().?.name.?});
    const mine = try axe.instance();
    defer mine.destroy();
    const yours = try axe.instance();
    defer yours.destroy();
    const charges = try mine.root.charges.getMut(mine.dynamic);
    charges.* -= 1;
    print("charges: {} and {}\n", .{ charges.*, (try yours.root.charges.get(yours.sections)).* });

    // This pak has the axe as version 1, which is migrated.
    const old = try store.mount(old_pak, .{ .priority = 1 });
    try axe.refresh();
    try store.unmount(old);
    try showItem(axe);
}

const Sound = struct {
    const Handle = abuild.Handle(types.Audio);

    completion: abuild.Request(Handle).Completion = .{ .done = done },
    loaded: ?abuild.Error!Handle = null,

    fn done(completion: *abuild.Request(Handle).Completion, result: abuild.Error!Handle) void {
        const self: *Sound = @fieldParentPtr("completion", completion);
        self.loaded = result;
    }
};

fn sound(store: *Store) !void {
    var waiting: Sound = .{};
    try store.loadThen(types.Audio, abuild.id("beep.wav"), 0, &waiting.completion);
    while (waiting.loaded == null) frame(store);
    const handle = try waiting.loaded.?;
    defer handle.release();
    const beep = handle.get().root;
    var buffer: [1024]i16 = undefined;
    const samples = abuild.decode(beep, 0, &buffer);
    print("beep: {} frames from {}\n", .{ samples.len, samples[0] });

    const block = try store.allocator.alloc(u8, beep.block_bytes);
    defer store.allocator.free(block);
    try store.readRange(abuild.id("beep.wav"), abuild.audioRange(beep).offset, block);
    const streamed = abuild.decodeAdpcm(block, beep.channels, 0, buffer[4..8]);
    print("streamed: {} frames from {}\n", .{ streamed.len, streamed[0] });
}

fn animate(store: *Store) !void {
    const handle = try (try store.loadAsync(types.Skeleton, abuild.id("arm.gltf#skeleton/Rig"), 0)).wait();
    defer handle.release();
    const reach = try store.load(types.Clip, abuild.id("arm.gltf#clip/Reach"));
    defer reach.release();
    const rig = handle.get();
    var pose: [8]abuild.Transform = undefined;
    var bones: [8]abuild.Matrix = undefined;
    var joints: [8]abuild.Matrix = undefined;
    try abuild.pose(rig.root, reach.get().root, 0.5, &pose);
    try abuild.matrices(rig.root, &pose, &bones);
    try abuild.palette(rig.root, &bones, &joints);
    print("hand: {} {}\n", .{ joints[1].m[12], joints[1].m[13] });

    var place: [3]f32 = undefined;
    const track = abuild.findTrack(reach.get().root, (try rig.root.bones.get(rig.sections))[0].id, .translation).?;
    print("shoulder: {}\n", .{abuild.sample(track, 0.25, &place)[0]});
}

const World = struct {
    store: *Store,

    pub fn onArrive(self: *World, cell: abuild.Cell) void {
        self.spawn(cell) catch |failure| print("cell {} {}: {t}\n", .{ cell.x, cell.z, failure });
    }

    fn spawn(self: *World, cell: abuild.Cell) !void {
        try abuild.c.check(cell.result);
        const handle = abuild.Handle(types.Prefab).retain(self.store, cell.entities).?;
        defer handle.release();
        const prefab = handle.get();
        var view: abuild.View(Item) = .{};
        defer view.close();
        const component = try view.component(&(try prefab.root.nodes.get(prefab.sections))[0]);
        const name = if (component) |item| try item.root.name.get(item.sections) else "nothing";
        print("arrived: {} {}, with {s}\n", .{ cell.x, cell.z, name });
    }

    pub fn onLeave(_: *World, cell: abuild.Cell) void {
        if (cell.x == 0) print("left: {} {}\n", .{ cell.x, cell.z });
    }
};

fn stream(store: *Store) !void {
    const level = try store.load(types.Level, abuild.id("world.json"));
    defer level.release();
    var world: World = .{ .store = store };
    const streamer = try abuild.Streamer.create(level, &world, 0);
    defer streamer.destroy();
    for ([_]f32{ 5, 105 }) |x| {
        try streamer.move(x, 5, 1);
        try streamer.wait();
    }
    const cells = try streamer.cells(store.allocator);
    defer store.allocator.free(cells);
    print("cells: {}, and {} pending\n", .{ cells.len, streamer.pending() });
}

const Watcher = struct {
    changed: bool = false,

    pub fn onChange(self: *Watcher, change: abuild.Change) void {
        if (change.id == wall_id and change.kind == .replaced) self.changed = true;
    }
};

fn reload(store: *Store, file: [:0]const u8, wall: abuild.Handle(types.Texture)) !void {
    var watcher: Watcher = .{};
    try store.connect(.{ .file = file }, &watcher);
    defer store.disconnect();
    while (!watcher.changed) frame(store);
    try showWall(wall);
}

fn tour(store: *Store, args: []const [:0]const u8) !void {
    _ = try store.mount(args[1], .{});
    const wall = try store.load(types.Texture, wall_id);
    defer wall.release();
    try wall.dropTemporary();
    try wall.restoreTemporary();
    try showWall(wall);
    try lookUp(store);
    try ranges(store);
    try items(store, args[2]);
    try sound(store);
    try animate(store);
    try stream(store);
    if (args.len > 3) try reload(store, args[3], wall);
}

pub fn main() !void {
    // It prints each leak, the runtime's included.
    var heap: std.heap.DebugAllocator(.{}) = .init;
    defer _ = heap.deinit();
    const allocator = heap.allocator();
    const args = try std.process.argsAlloc(allocator);
    defer std.process.argsFree(allocator, args);
    if (args.len < 3) {
        print("usage: tour GAME.pak OLD.pak [RELOAD.txt]\n", .{});
        std.process.exit(2);
    }

    var gpu: Gpu = .{ .allocator = allocator };
    const store = try Store.create(allocator, .{});
    defer store.destroy();
    errdefer print("{s}\n", .{store.lastError()});
    try store.register(Item);
    try store.registerHooks("texture", &gpu);
    try tour(store, args);
    frame(store);
    _ = store.collect();
    print("still loaded: {} bytes\n", .{store.loadedSize()});
}
