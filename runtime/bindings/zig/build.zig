const std = @import("std");

/// Exports the module "abuild", with the C runtime compiled into it.
pub fn build(b: *std.Build) !void {
    const target = b.standardTargetOptions(.{});
    const module = b.addModule("abuild", .{
        .root_source_file = b.path("src/abuild.zig"),
        .target = target,
        .optimize = b.standardOptimizeOption(.{}),
        .link_libc = true,
    });
    module.addIncludePath(b.path("../../include"));
    module.addCSourceFiles(.{ .root = b.path("../../src"), .files = try sources(b), .flags = &.{"-std=c99"} });

    if (b.option(bool, "zstd", "Read entries compressed with zstd, through the system's library") orelse false) {
        module.addCMacro("AB_WITH_ZSTD", "1");
        module.linkSystemLibrary("zstd", .{});
    }
    if (b.option(bool, "lz4", "Read entries compressed with LZ4, through the system's library") orelse false) {
        module.addCMacro("AB_WITH_LZ4", "1");
        module.linkSystemLibrary("lz4", .{});
    }
    if (b.option(bool, "hot_reload", "Take changed assets from abuild watch") orelse false) {
        module.addCMacro("AB_WITH_HOT_RELOAD", "1");
        if (target.result.os.tag == .windows) module.linkSystemLibrary("ws2_32", .{});
    }
}

fn sources(b: *std.Build) ![]const []const u8 {
    var folder = try b.build_root.handle.openDir("../../src", .{ .iterate = true });
    defer folder.close();
    var names: std.ArrayList([]const u8) = .empty;
    var entries = folder.iterate();
    while (try entries.next()) |entry| {
        if (std.mem.endsWith(u8, entry.name, ".c")) try names.append(b.allocator, b.dupe(entry.name));
    }
    std.mem.sort([]const u8, names.items, {}, before);
    return names.items;
}

fn before(_: void, a: []const u8, b: []const u8) bool {
    return std.mem.lessThan(u8, a, b);
}
