// Code generated from the runtime's C headers, which document it. DO NOT EDIT.

use crate::types;
use std::mem::{align_of, size_of};
use std::os::raw::{c_char, c_int, c_void};

#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Result(pub c_int);
impl Result {
    pub const OK: Self = Self(0);
    pub const ARGUMENT: Self = Self(1);
    pub const MEMORY: Self = Self(2);
    pub const IO: Self = Self(3);
    pub const NOT_FOUND: Self = Self(4);
    pub const MISSING_BASE: Self = Self(5);
    pub const DAMAGED: Self = Self(6);
    pub const VERSION: Self = Self(7);
    pub const BYTE_ORDER: Self = Self(8);
    pub const UNSUPPORTED: Self = Self(9);
    pub const AMBIGUOUS: Self = Self(10);
    pub const SIGNATURE: Self = Self(11);
    pub const CANCELLED: Self = Self(12);
    pub const PENDING: Self = Self(13);
}
impl std::fmt::Debug for Result {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(["OK", "ARGUMENT", "MEMORY", "IO", "NOT_FOUND", "MISSING_BASE", "DAMAGED", "VERSION", "BYTE_ORDER", "UNSUPPORTED", "AMBIGUOUS", "SIGNATURE", "CANCELLED", "PENDING"].get(self.0 as usize).unwrap_or(&"?"))
    }
}

#[repr(C)]
pub struct Store([u8; 0]);

pub type Id = u64;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Guid {
    pub bytes: [u8; 16],
}
const _: () = assert!(size_of::<usize>() != 8 || size_of::<Guid>() == 16 && align_of::<Guid>() == 1);
impl Default for Guid {
    fn default() -> Self {
        unsafe { std::mem::zeroed() }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Handle {
    pub index: u32,
    pub generation: u32,
}
const _: () = assert!(size_of::<usize>() != 8 || size_of::<Handle>() == 8 && align_of::<Handle>() == 4);
impl Default for Handle {
    fn default() -> Self {
        unsafe { std::mem::zeroed() }
    }
}

#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LogLevel(pub c_int);
impl LogLevel {
    pub const ERROR: Self = Self(0);
    pub const INFO: Self = Self(1);
}
impl std::fmt::Debug for LogLevel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(["ERROR", "INFO"].get(self.0 as usize).unwrap_or(&"?"))
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct PublicKey {
    pub bytes: [u8; 32],
}
const _: () = assert!(size_of::<usize>() != 8 || size_of::<PublicKey>() == 32 && align_of::<PublicKey>() == 1);
impl Default for PublicKey {
    fn default() -> Self {
        unsafe { std::mem::zeroed() }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub allocate: Option<unsafe extern "C" fn(user: *mut c_void, size: usize, alignment: usize) -> *mut c_void>,
    pub deallocate: Option<unsafe extern "C" fn(user: *mut c_void, memory: *mut c_void, size: usize)>,
    pub log: Option<unsafe extern "C" fn(user: *mut c_void, level: LogLevel, message: *const c_char)>,
    pub submit: Option<unsafe extern "C" fn(user: *mut c_void, run: Option<unsafe extern "C" fn(job: *mut c_void)>, job: *mut c_void)>,
    pub user: *mut c_void,
    pub verify_checksums: c_int,
    pub skip_validation: c_int,
    pub thread_count: u32,
    pub public_key_count: u32,
    pub public_keys: *const PublicKey,
    pub memory_budget: u64,
}
const _: () = assert!(size_of::<usize>() != 8 || size_of::<Settings>() == 72 && align_of::<Settings>() == 8);
impl Default for Settings {
    fn default() -> Self {
        unsafe { std::mem::zeroed() }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub id: Id,
    pub guid: Guid,
    pub name: *const c_char,
    pub type_: *const c_char,
    pub size: u64,
    pub reference_count: u32,
}
const _: () = assert!(size_of::<usize>() != 8 || size_of::<Entry>() == 56 && align_of::<Entry>() == 8);
impl Default for Entry {
    fn default() -> Self {
        unsafe { std::mem::zeroed() }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct View {
    pub root: *const c_void,
    pub bytes: *const c_void,
    pub size: usize,
    pub copy: *mut c_void,
    pub settings: Settings,
    pub error: [c_char; 256],
}
const _: () = assert!(size_of::<usize>() != 8 || size_of::<View>() == 360 && align_of::<View>() == 8);
impl Default for View {
    fn default() -> Self {
        unsafe { std::mem::zeroed() }
    }
}

#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ReferenceMode(pub c_int);
impl ReferenceMode {
    pub const EAGER: Self = Self(0);
    pub const LAZY: Self = Self(1);
    pub const EXTERNAL: Self = Self(2);
}
impl std::fmt::Debug for ReferenceMode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(["EAGER", "LAZY", "EXTERNAL"].get(self.0 as usize).unwrap_or(&"?"))
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Transform {
    pub translation: [f32; 3],
    pub rotation: [f32; 4],
    pub scale: [f32; 3],
}
const _: () = assert!(size_of::<usize>() != 8 || size_of::<Transform>() == 40 && align_of::<Transform>() == 4);
impl Default for Transform {
    fn default() -> Self {
        unsafe { std::mem::zeroed() }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Matrix {
    pub m: [f32; 16],
}
const _: () = assert!(size_of::<usize>() != 8 || size_of::<Matrix>() == 64 && align_of::<Matrix>() == 4);
impl Default for Matrix {
    fn default() -> Self {
        unsafe { std::mem::zeroed() }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Asset {
    pub handle: Handle,
    pub entry: *const Entry,
    pub bytes: *const c_void,
    pub size: usize,
    pub root: *const c_void,
    pub data: *mut c_void,
}
const _: () = assert!(size_of::<usize>() != 8 || size_of::<Asset>() == 48 && align_of::<Asset>() == 8);
impl Default for Asset {
    fn default() -> Self {
        unsafe { std::mem::zeroed() }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Hooks {
    pub load: Option<unsafe extern "C" fn(user: *mut c_void, asset: *mut Asset) -> Result>,
    pub reload: Option<unsafe extern "C" fn(user: *mut c_void, asset: *mut Asset, old: *const Asset) -> Result>,
    pub reference_reloaded: Option<unsafe extern "C" fn(user: *mut c_void, asset: *mut Asset)>,
    pub unload: Option<unsafe extern "C" fn(user: *mut c_void, asset: *const Asset)>,
    pub user: *mut c_void,
}
const _: () = assert!(size_of::<usize>() != 8 || size_of::<Hooks>() == 40 && align_of::<Hooks>() == 8);
impl Default for Hooks {
    fn default() -> Self {
        unsafe { std::mem::zeroed() }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub index: u32,
    pub generation: u32,
}
const _: () = assert!(size_of::<usize>() != 8 || size_of::<Request>() == 8 && align_of::<Request>() == 4);
impl Default for Request {
    fn default() -> Self {
        unsafe { std::mem::zeroed() }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Completion {
    pub request: Request,
    pub id: Id,
    pub result: Result,
    pub handle: Handle,
    pub error: *const c_char,
}
const _: () = assert!(size_of::<usize>() != 8 || size_of::<Completion>() == 40 && align_of::<Completion>() == 8);
impl Default for Completion {
    fn default() -> Self {
        unsafe { std::mem::zeroed() }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RequestOptions {
    pub priority: c_int,
    pub on_done: Option<unsafe extern "C" fn(user: *mut c_void, completion: *const Completion)>,
    pub user: *mut c_void,
}
const _: () = assert!(size_of::<usize>() != 8 || size_of::<RequestOptions>() == 24 && align_of::<RequestOptions>() == 8);
impl Default for RequestOptions {
    fn default() -> Self {
        unsafe { std::mem::zeroed() }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Range {
    pub offset: u64,
    pub size: u64,
}
const _: () = assert!(size_of::<usize>() != 8 || size_of::<Range>() == 16 && align_of::<Range>() == 8);
impl Default for Range {
    fn default() -> Self {
        unsafe { std::mem::zeroed() }
    }
}

pub type MountId = u64;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MountOptions {
    pub priority: c_int,
    pub map_on_demand: c_int,
    pub verify_all: c_int,
    pub extensions: *const c_char,
    pub name: *const c_char,
    pub on_close: Option<unsafe extern "C" fn(user: *mut c_void)>,
    pub user: *mut c_void,
}
const _: () = assert!(size_of::<usize>() != 8 || size_of::<MountOptions>() == 48 && align_of::<MountOptions>() == 8);
impl Default for MountOptions {
    fn default() -> Self {
        unsafe { std::mem::zeroed() }
    }
}

#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ReloadState(pub c_int);
impl ReloadState {
    pub const OFF: Self = Self(0);
    pub const WAITING: Self = Self(1);
    pub const REFUSED: Self = Self(2);
    pub const CONNECTED: Self = Self(3);
}
impl std::fmt::Debug for ReloadState {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(["OFF", "WAITING", "REFUSED", "CONNECTED"].get(self.0 as usize).unwrap_or(&"?"))
    }
}

#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ChangeKind(pub c_int);
impl ChangeKind {
    pub const ADDED: Self = Self(0);
    pub const REPLACED: Self = Self(1);
    pub const DEPENDENT: Self = Self(2);
    pub const REMOVED: Self = Self(3);
    pub const REJECTED: Self = Self(4);
}
impl std::fmt::Debug for ChangeKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(["ADDED", "REPLACED", "DEPENDENT", "REMOVED", "REJECTED"].get(self.0 as usize).unwrap_or(&"?"))
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Change {
    pub kind: ChangeKind,
    pub id: Id,
    pub handle: Handle,
    pub name: *const c_char,
    pub type_: *const c_char,
    pub reason: *const c_char,
}
const _: () = assert!(size_of::<usize>() != 8 || size_of::<Change>() == 48 && align_of::<Change>() == 8);
impl Default for Change {
    fn default() -> Self {
        unsafe { std::mem::zeroed() }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ReloadOptions {
    pub file: *const c_char,
    pub address: *const c_char,
    pub token: *const c_char,
    pub on_change: Option<unsafe extern "C" fn(user: *mut c_void, change: *const Change)>,
    pub on_errors: Option<unsafe extern "C" fn(user: *mut c_void, text: *const c_char)>,
    pub on_state: Option<unsafe extern "C" fn(user: *mut c_void, state: ReloadState, detail: *const c_char)>,
    pub user: *mut c_void,
    pub batch_limit: u64,
}
const _: () = assert!(size_of::<usize>() != 8 || size_of::<ReloadOptions>() == 64 && align_of::<ReloadOptions>() == 8);
impl Default for ReloadOptions {
    fn default() -> Self {
        unsafe { std::mem::zeroed() }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Instance {
    pub asset: Handle,
    pub root: *const c_void,
    pub dynamic: *mut c_void,
    pub size: usize,
}
const _: () = assert!(size_of::<usize>() != 8 || size_of::<Instance>() == 32 && align_of::<Instance>() == 8);
impl Default for Instance {
    fn default() -> Self {
        unsafe { std::mem::zeroed() }
    }
}

#[repr(C)]
pub struct Streamer([u8; 0]);

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Cell {
    pub x: i32,
    pub z: i32,
    pub id: Id,
    pub entities: Handle,
    pub result: Result,
}
const _: () = assert!(size_of::<usize>() != 8 || size_of::<Cell>() == 32 && align_of::<Cell>() == 8);
impl Default for Cell {
    fn default() -> Self {
        unsafe { std::mem::zeroed() }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct StreamerOptions {
    pub on_arrive: Option<unsafe extern "C" fn(user: *mut c_void, cell: *const Cell)>,
    pub on_leave: Option<unsafe extern "C" fn(user: *mut c_void, cell: *const Cell)>,
    pub user: *mut c_void,
    pub priority: c_int,
}
const _: () = assert!(size_of::<usize>() != 8 || size_of::<StreamerOptions>() == 32 && align_of::<StreamerOptions>() == 8);
impl Default for StreamerOptions {
    fn default() -> Self {
        unsafe { std::mem::zeroed() }
    }
}

pub(crate) const BUILT_IN: &[types::abuild::tables::Type] = &[
    <types::Atlas as types::abuild::Root>::TYPE,
    <types::Audio as types::abuild::Root>::TYPE,
    <types::Clip as types::abuild::Root>::TYPE,
    <types::Collider as types::abuild::Root>::TYPE,
    <types::Level as types::abuild::Root>::TYPE,
    <types::Material as types::abuild::Root>::TYPE,
    <types::Mesh as types::abuild::Root>::TYPE,
    <types::Prefab as types::abuild::Root>::TYPE,
    <types::Schema as types::abuild::Root>::TYPE,
    <types::Shader as types::abuild::Root>::TYPE,
    <types::Skeleton as types::abuild::Root>::TYPE,
    <types::Texture as types::abuild::Root>::TYPE,
];

extern "C" {
    pub fn ab_store_create(settings: *const Settings, store: *mut *mut Store) -> Result;
    pub fn ab_store_destroy(store: *mut Store);
    pub fn ab_store_error(store: *const Store) -> *const c_char;
    pub fn ab_result_name(result: Result) -> *const c_char;
    pub fn ab_id_of(name: *const c_char) -> Id;
    pub fn ab_guid_parse(text: *const c_char, guid: *mut Guid) -> Result;
    pub fn ab_load(store: *mut Store, id: Id, handle: *mut Handle) -> Result;
    pub fn ab_retain(store: *mut Store, handle: Handle) -> Result;
    pub fn ab_release(store: *mut Store, handle: Handle) -> Result;
    pub fn ab_collect(store: *mut Store) -> usize;
    pub fn ab_trim(store: *mut Store, budget: u64) -> usize;
    pub fn ab_loaded_size(store: *const Store) -> u64;
    pub fn ab_bytes(store: *const Store, handle: Handle, size: *mut usize) -> *const c_void;
    pub fn ab_entry_of(store: *const Store, handle: Handle) -> *const Entry;
    pub fn ab_get_atlas(store: *const Store, handle: Handle) -> *const types::Atlas;
    pub fn ab_get_audio(store: *const Store, handle: Handle) -> *const types::Audio;
    pub fn ab_get_clip(store: *const Store, handle: Handle) -> *const types::Clip;
    pub fn ab_get_collider(store: *const Store, handle: Handle) -> *const types::Collider;
    pub fn ab_get_level(store: *const Store, handle: Handle) -> *const types::Level;
    pub fn ab_get_material(store: *const Store, handle: Handle) -> *const types::Material;
    pub fn ab_get_mesh(store: *const Store, handle: Handle) -> *const types::Mesh;
    pub fn ab_get_prefab(store: *const Store, handle: Handle) -> *const types::Prefab;
    pub fn ab_get_schema(store: *const Store, handle: Handle) -> *const types::Schema;
    pub fn ab_get_shader(store: *const Store, handle: Handle) -> *const types::Shader;
    pub fn ab_get_skeleton(store: *const Store, handle: Handle) -> *const types::Skeleton;
    pub fn ab_get_texture(store: *const Store, handle: Handle) -> *const types::Texture;
    pub fn ab_register_type(store: *mut Store, type_: *const types::abuild::tables::Type) -> Result;
    pub fn ab_get(store: *const Store, handle: Handle, magic: u32) -> *const c_void;
    pub fn ab_view_open(settings: *const Settings, type_: *const types::abuild::tables::Type, bytes: *const c_void, size: usize, view: *mut View) -> Result;
    pub fn ab_view_component(settings: *const Settings, type_: *const types::abuild::tables::Type, node: *const types::PrefabNode, view: *mut View) -> Result;
    pub fn ab_view_close(view: *mut View);
    pub fn ab_atlas_find(atlas: *const types::Atlas, name: *const c_char) -> *const types::AtlasSprite;
    pub fn ab_reference_id(store: *const Store, owner: Handle, slot: types::abuild::Slot, id: *mut Id, mode: *mut ReferenceMode) -> Result;
    pub fn ab_reference(store: *const Store, owner: Handle, slot: types::abuild::Slot) -> Handle;
    pub fn ab_audio_decode(audio: *const types::Audio, first_frame: u64, samples: *mut i16, capacity: usize) -> usize;
    pub fn ab_adpcm_decode(block: *const c_void, size: usize, channels: u32, skip: u32, samples: *mut i16, capacity: usize) -> usize;
    pub fn ab_clip_find(clip: *const types::Clip, target: u64, property: types::TrackProperty) -> *const types::Track;
    pub fn ab_track_sample(track: *const types::Track, seconds: f32, value: *mut f32, capacity: usize) -> usize;
    pub fn ab_clip_apply(clip: *const types::Clip, target: u64, seconds: f32, transform: *mut Transform);
    pub fn ab_transform_matrix(transform: *const Transform) -> Matrix;
    pub fn ab_matrix_multiply(outer: *const Matrix, inner: *const Matrix) -> Matrix;
    pub fn ab_skeleton_pose(skeleton: *const types::Skeleton, clip: *const types::Clip, seconds: f32, pose: *mut Transform, pose_count: usize) -> Result;
    pub fn ab_skeleton_matrices(skeleton: *const types::Skeleton, pose: *const Transform, pose_count: usize, bones: *mut Matrix, bone_count: usize) -> Result;
    pub fn ab_skeleton_palette(skeleton: *const types::Skeleton, bones: *const Matrix, bone_count: usize, joints: *mut Matrix, joint_count: usize) -> Result;
    pub fn ab_register_hooks(store: *mut Store, type_: *const c_char, hooks: *const Hooks) -> Result;
    pub fn ab_data_of(store: *const Store, handle: Handle) -> *mut c_void;
    pub fn ab_refresh(store: *mut Store, handle: Handle) -> Result;
    pub fn ab_update(store: *mut Store) -> u64;
    pub fn ab_frame_done(store: *mut Store, frame: u64);
    pub fn ab_load_async(store: *mut Store, id: Id, options: *const RequestOptions, request: *mut Request) -> Result;
    pub fn ab_poll(store: *mut Store, request: Request, handle: *mut Handle) -> Result;
    pub fn ab_wait(store: *mut Store, request: Request, handle: *mut Handle) -> Result;
    pub fn ab_cancel(store: *mut Store, request: Request) -> Result;
    pub fn ab_prioritize(store: *mut Store, request: Request, priority: c_int) -> Result;
    pub fn ab_read_range(store: *mut Store, id: Id, range: Range, buffer: *mut c_void) -> Result;
    pub fn ab_read_range_async(store: *mut Store, id: Id, range: Range, buffer: *mut c_void, options: *const RequestOptions, request: *mut Request) -> Result;
    pub fn ab_read_head(store: *mut Store, id: Id, view: *mut View) -> Result;
    pub fn ab_mip_range(texture: *const types::Texture, level: u32) -> Range;
    pub fn ab_audio_range(audio: *const types::Audio) -> Range;
    pub fn ab_mount(store: *mut Store, path: *const c_char, priority: c_int) -> Result;
    pub fn ab_mount_path(store: *mut Store, path: *const c_char, options: *const MountOptions, mount: *mut MountId) -> Result;
    pub fn ab_mount_memory(store: *mut Store, bytes: *const c_void, size: usize, options: *const MountOptions, mount: *mut MountId) -> Result;
    pub fn ab_mount_descriptor(store: *mut Store, descriptor: c_int, offset: u64, size: u64, options: *const MountOptions, mount: *mut MountId) -> Result;
    pub fn ab_find_mount(store: *mut Store, name: *const c_char, mount: *mut MountId) -> Result;
    pub fn ab_unmount(store: *mut Store, mount: MountId) -> Result;
    pub fn ab_find(store: *mut Store, id: Id, entry: *mut Entry) -> Result;
    pub fn ab_find_guid(store: *mut Store, guid: Guid, entry: *mut Entry) -> Result;
    pub fn ab_find_name(store: *mut Store, name: *const c_char, entry: *mut Entry) -> Result;
    pub fn ab_list(store: *mut Store, type_: *const c_char, entries: *mut Entry, capacity: usize, count: *mut usize) -> Result;
    pub fn ab_reload_connect(store: *mut Store, options: *const ReloadOptions) -> Result;
    pub fn ab_reload_disconnect(store: *mut Store);
    pub fn ab_reload_state_of(store: *mut Store) -> ReloadState;
    pub fn ab_instance_create(store: *mut Store, asset: Handle, instance: *mut *mut Instance) -> Result;
    pub fn ab_instance_destroy(store: *mut Store, instance: *mut Instance);
    pub fn ab_drop_temporary(store: *mut Store, asset: Handle) -> Result;
    pub fn ab_restore_temporary(store: *mut Store, asset: Handle) -> Result;
    pub fn ab_streamer_create(store: *mut Store, level: Handle, options: *const StreamerOptions, streamer: *mut *mut Streamer) -> Result;
    pub fn ab_streamer_move(streamer: *mut Streamer, x: f32, z: f32, radius: f32) -> Result;
    pub fn ab_streamer_wait(streamer: *mut Streamer) -> Result;
    pub fn ab_streamer_pending(streamer: *const Streamer) -> usize;
    pub fn ab_streamer_cells(streamer: *const Streamer, cells: *mut Cell, capacity: usize) -> usize;
    pub fn ab_streamer_destroy(streamer: *mut Streamer);
}
