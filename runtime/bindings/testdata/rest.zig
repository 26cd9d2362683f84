//! What the tour leaves out, since Zig compiles only what is used. It runs in the cooked example's folder.

const std = @import("std");
const abuild = @import("abuild");
const expect = std.testing.expect;
const Texture = abuild.types.Texture;

const wall_id = abuild.id("wall.png");

const Game = struct {
    reloads: u32 = 0,
    logged: u32 = 0,
    read: ?abuild.Error!void = null,
    completion: abuild.Request(void).Completion = .{ .done = done },

    pub fn reload(self: *Game, _: *abuild.c.Asset, _: *const abuild.c.Asset) !void {
        self.reloads += 1;
    }

    pub fn referenceReloaded(self: *Game, _: *abuild.c.Asset) void {
        self.reloads += 10;
    }

    fn done(completion: *abuild.Request(void).Completion, result: abuild.Error!void) void {
        @as(*Game, @fieldParentPtr("completion", completion)).read = result;
    }

    fn log(user: ?*anyopaque, _: abuild.c.LogLevel, _: []const u8) void {
        @as(*Game, @ptrCast(@alignCast(user))).logged += 1;
    }

    fn submit(_: ?*anyopaque, job: abuild.Store.Job) void {
        job.run();
    }
};

const Refusing = struct {
    failure: anyerror = error.OutOfMemory,

    pub fn load(self: *Refusing, _: *abuild.c.Asset) !void {
        return self.failure;
    }
};

fn signed(allocator: std.mem.Allocator) !void {
    const store = try abuild.Store.create(allocator, .{ .public_keys = &.{.{ .bytes = @embedFile("key.bin").* }} });
    defer store.destroy();
    try expect(store.mount("repainted.pak", .{}) == error.Signature);
    _ = try store.mount("signed.pak", .{});
    const wall = try store.load(Texture, wall_id);
    defer wall.release();
    try expect(wall.get().root.width == 32);
}

pub fn run(allocator: std.mem.Allocator) !void {
    try signed(allocator);
    try expect(abuild.id("größe/剣.png") == abuild.c.ab_id_of("größe/剣.png"));
    try expect(abuild.parseGuid("12") == error.Argument);
    const moved = abuild.matrixOf(.{ .translation = .{ 2, 0, 0 }, .rotation = .{ 0, 0, 0, 1 }, .scale = @splat(1) });
    try expect(abuild.multiply(moved, moved).m[12] == 4);

    const pak = try std.fs.cwd().readFileAlloc(allocator, "abuild-out/linux/game.pak", 1 << 20);
    defer allocator.free(pak);
    var game: Game = .{};
    var refusing: Refusing = .{};
    const store = try abuild.Store.create(allocator, .{ .log = Game.log, .submit = Game.submit, .user = &game });
    defer store.destroy();
    try store.registerHooks("texture", &game);
    try store.registerHooks("item", &game);
    try store.registerHooks("audio", &refusing);
    try expect(try store.mountMemory(pak, .{ .name = "memory" }) == store.findMount("memory") and game.logged == 1);
    try expect(store.load(anyopaque, abuild.id("beep.wav")) == error.OutOfMemory);
    try expect(std.mem.indexOf(u8, store.lastError(), "beep.wav") != null and store.reloadState() == .off);

    const request = try store.loadAsync(anyopaque, abuild.id("axe.json"), 0);
    request.prioritize(1);
    const axe = (try request.poll()).?;
    try expect(!request.cancel() and axe.as(Texture) == null);
    const slot: abuild.types.abuild.Slot = @enumFromInt(0);
    try expect(axe.referenceId(slot).?.id == wall_id);
    const wall = axe.reference(Texture, slot).?;
    var view: abuild.View(abuild.types.Mesh) = .{};
    try expect(view.open(wall.bytes()) == error.Damaged and view.lastError().len > 0);

    const file = try std.fs.cwd().openFile("repainted.pak", .{});
    defer file.close();
    _ = try store.mountDescriptor(file.handle, .{}, .{});
    try wall.refresh();
    try expect(wall.get().root.width == 32 and game.reloads == 11);

    var magic: [4]u8 = undefined;
    try store.readRangeThen(wall_id, 0, &magic, 0, &game.completion);
    store.frameDone(store.update());
    try game.read.?;
    try expect(std.mem.bytesToValue(u32, &magic) == Texture.MAGIC);

    const clip = try store.load(abuild.types.Clip, abuild.id("arm.gltf#clip/Reach"));
    var transform: abuild.Transform = .{};
    abuild.apply(clip.get().root, (try clip.get().root.tracks.get(clip.get().sections))[0].target, 1, &transform);
    try expect(transform.translation[0] == 4);
    inline for (.{ clip, wall, axe }) |handle| handle.release();
    try expect(store.trim(0) > 0 and store.loadedSize() == 0);
}
