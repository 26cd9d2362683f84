const std = @import("std");

pub fn build(b: *std.Build) void {
    const target = b.standardTargetOptions(.{});
    const optimize = b.standardOptimizeOption(.{});
    const abuild = b.dependency("abuild", .{ .target = target, .optimize = optimize, .hot_reload = true });
    const tour = b.createModule(.{ .root_source_file = b.path("tour.zig"), .target = target, .optimize = optimize });
    tour.addImport("abuild", abuild.module("abuild"));
    b.installArtifact(b.addExecutable(.{ .name = "tour", .root_module = tour }));
}
