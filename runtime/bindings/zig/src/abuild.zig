//! Loads abuild's paks in a game. docs/bindings.md is the manual, and the C headers say what each call does.

const std = @import("std");
const assets = @import("assets.zig");

/// The C functions themselves.
pub const c = @import("c.zig");
/// The built-in types of asset.
pub const types = @import("types.zig");

/// WrongType is an asset of another type than was asked for, or of one that is not registered.
pub const Error = c.Error || error{WrongType};

pub const Store = @import("Store.zig");
pub const Streamer = @import("Streamer.zig");
pub const Asset = assets.Asset;
pub const Handle = assets.Handle;
pub const Instance = assets.Instance;
pub const View = assets.View;
pub const Request = @import("request.zig").Request;

pub const Id = c.Id;
pub const Guid = c.Guid;
pub const Entry = c.Entry;
pub const Range = c.Range;
pub const Cell = c.Cell;
pub const Change = c.Change;
pub const Matrix = c.Matrix;
pub const Transform = c.Transform;
pub const ReloadState = c.ReloadState;

/// The ID of an asset's full name, such as "levels/sky.png", worked out as the game is compiled.
pub inline fn id(comptime name: []const u8) Id {
    comptime {
        @setEvalBranchQuota(1000 + 4 * name.len);
        return idOf(name);
    }
}

/// The same for a name that is known only as the game runs.
pub fn idOf(name: []const u8) Id {
    return std.hash.Fnv1a_64.hash(name);
}

pub fn parseGuid(digits: [:0]const u8) Error!Guid {
    var guid: Guid = .{};
    try c.check(c.ab_guid_parse(digits, &guid));
    return guid;
}

/// An asset that a hook was given, if it is of a built-in or registered type and that is T.
pub fn open(comptime T: type, asset: *const c.Asset) Error!Asset(T) {
    return if (asset.root == null) error.WrongType else assets.open(T, asset.bytes, asset.size);
}

// Each struct that these take must lie in a loaded asset, or for a range in a head.

pub fn findSprite(atlas: *const types.Atlas, name: [:0]const u8) ?*const types.AtlasSprite {
    return c.ab_atlas_find(atlas, name);
}

pub const mipRange = c.ab_mip_range;
pub const audioRange = c.ab_audio_range;

/// Decodes as many whole frames of a pcm16 or adpcm sound as fit, and returns their samples.
pub fn decode(audio: *const types.Audio, first_frame: u64, samples: []i16) []i16 {
    return samples[0 .. c.ab_audio_decode(audio, first_frame, samples.ptr, samples.len) * audio.channels];
}

/// The same for one block of a sound that is read in ranges, without its first skip frames.
pub fn decodeAdpcm(block: []const u8, channels: u32, skip: u32, samples: []i16) []i16 {
    return samples[0 .. c.ab_adpcm_decode(block.ptr, block.len, channels, skip, samples.ptr, samples.len) * channels];
}

pub const findTrack = c.ab_clip_find;

/// Returns as much of a track's value at a time as fits.
pub fn sample(track: *const types.Track, seconds: f32, value: []f32) []f32 {
    return value[0..c.ab_track_sample(track, seconds, value.ptr, value.len)];
}

/// Overwrites those parts of a transform that a clip moves for target.
pub fn apply(clip: *const types.Clip, target: u64, seconds: f32, transform: *Transform) void {
    c.ab_clip_apply(clip, target, seconds, transform);
}

pub fn matrixOf(transform: Transform) Matrix {
    return c.ab_transform_matrix(&transform);
}

pub fn multiply(outer: Matrix, inner: Matrix) Matrix {
    return c.ab_matrix_multiply(&outer, &inner);
}

/// Each bone's transform at a time, or with no clip at rest. Here and below, a slice that is too short is an error.
pub fn pose(skeleton: *const types.Skeleton, clip: ?*const types.Clip, seconds: f32, bones: []Transform) error{Argument}!void {
    if (c.ab_skeleton_pose(skeleton, clip, seconds, bones.ptr, bones.len) != .ok) return error.Argument;
}

/// Each bone's matrix in the model's space.
pub fn matrices(skeleton: *const types.Skeleton, posed: []const Transform, bones: []Matrix) error{Argument}!void {
    if (c.ab_skeleton_matrices(skeleton, posed.ptr, posed.len, bones.ptr, bones.len) != .ok) return error.Argument;
}

/// Each joint's matrix for the vertex shader.
pub fn palette(skeleton: *const types.Skeleton, bones: []const Matrix, joints: []Matrix) error{Argument}!void {
    if (c.ab_skeleton_palette(skeleton, bones.ptr, bones.len, joints.ptr, joints.len) != .ok) return error.Argument;
}
