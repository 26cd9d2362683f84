// Code generated from the runtime's C headers, which document it. DO NOT EDIT.

package abuild

import "types"

// Build the runtime with CMake, and copy its library into this folder.
when ODIN_OS == .Windows {
	foreign import lib {"abuild_runtime.lib", "system:ws2_32.lib"}
} else {
	foreign import lib {"libabuild_runtime.a", "system:pthread"}
}

Result :: enum i32 {
	Ok,
	Argument,
	Memory,
	Io,
	Not_Found,
	Missing_Base,
	Damaged,
	Version,
	Byte_Order,
	Unsupported,
	Ambiguous,
	Signature,
	Cancelled,
	Pending,
}

Store :: struct {}

Id :: u64

Guid :: struct {
	bytes: [16]u8,
}

Handle :: struct {
	index: u32,
	generation: u32,
}

Log_Level :: enum i32 {
	Error,
	Info,
}

Public_Key :: struct {
	bytes: [32]u8,
}

Settings :: struct {
	allocate: proc "c" (user: rawptr, size: uint, alignment: uint) -> rawptr,
	deallocate: proc "c" (user: rawptr, memory: rawptr, size: uint),
	log: proc "c" (user: rawptr, level: Log_Level, message: cstring),
	submit: proc "c" (user: rawptr, run: proc "c" (job: rawptr), job: rawptr),
	user: rawptr,
	verify_checksums: i32,
	skip_validation: i32,
	thread_count: u32,
	public_key_count: u32,
	public_keys: ^Public_Key,
	memory_budget: u64,
}

Entry :: struct {
	id: Id,
	guid: Guid,
	name: cstring,
	type: cstring,
	size: u64,
	reference_count: u32,
}

View :: struct {
	root: rawptr,
	bytes: rawptr,
	size: uint,
	copy: rawptr,
	settings: Settings,
	error: [256]u8,
}

Reference_Mode :: enum i32 {
	Eager,
	Lazy,
	External,
}

Transform :: struct {
	translation: [3]f32,
	rotation: [4]f32,
	scale: [3]f32,
}

Matrix :: struct {
	m: [16]f32,
}

Asset :: struct {
	handle: Handle,
	entry: ^Entry,
	bytes: rawptr,
	size: uint,
	root: rawptr,
	data: rawptr,
}

Hooks :: struct {
	load: proc "c" (user: rawptr, asset: ^Asset) -> Result,
	reload: proc "c" (user: rawptr, asset: ^Asset, old: ^Asset) -> Result,
	reference_reloaded: proc "c" (user: rawptr, asset: ^Asset),
	unload: proc "c" (user: rawptr, asset: ^Asset),
	user: rawptr,
}

Request :: struct {
	index: u32,
	generation: u32,
}

Completion :: struct {
	request: Request,
	id: Id,
	result: Result,
	handle: Handle,
	error: cstring,
}

Request_Options :: struct {
	priority: i32,
	on_done: proc "c" (user: rawptr, completion: ^Completion),
	user: rawptr,
}

Range :: struct {
	offset: u64,
	size: u64,
}

Mount_Id :: u64

Mount_Options :: struct {
	priority: i32,
	map_on_demand: i32,
	verify_all: i32,
	extensions: cstring,
	name: cstring,
	on_close: proc "c" (user: rawptr),
	user: rawptr,
}

Reload_State :: enum i32 {
	Off,
	Waiting,
	Refused,
	Connected,
}

Change_Kind :: enum i32 {
	Added,
	Replaced,
	Dependent,
	Removed,
	Rejected,
}

Change :: struct {
	kind: Change_Kind,
	id: Id,
	handle: Handle,
	name: cstring,
	type: cstring,
	reason: cstring,
}

Reload_Options :: struct {
	file: cstring,
	address: cstring,
	token: cstring,
	on_change: proc "c" (user: rawptr, change: ^Change),
	on_errors: proc "c" (user: rawptr, text: cstring),
	on_state: proc "c" (user: rawptr, state: Reload_State, detail: cstring),
	user: rawptr,
	batch_limit: u64,
}

Instance :: struct {
	asset: Handle,
	root: rawptr,
	dynamic_: rawptr,
	size: uint,
}

Streamer :: struct {}

Cell :: struct {
	x: i32,
	z: i32,
	id: Id,
	entities: Handle,
	result: Result,
}

Streamer_Options :: struct {
	on_arrive: proc "c" (user: rawptr, cell: ^Cell),
	on_leave: proc "c" (user: rawptr, cell: ^Cell),
	user: rawptr,
	priority: i32,
}

@(default_calling_convention = "c", link_prefix = "ab_")
foreign lib {
	store_create :: proc(settings: ^Settings, store: ^^Store) -> Result ---
	store_destroy :: proc(store: ^Store) ---
	store_error :: proc(store: ^Store) -> cstring ---
	result_name :: proc(result: Result) -> cstring ---
	id_of :: proc(name: cstring) -> Id ---
	guid_parse :: proc(text: cstring, guid: ^Guid) -> Result ---
	load :: proc(store: ^Store, id: Id, handle: ^Handle) -> Result ---
	retain :: proc(store: ^Store, handle: Handle) -> Result ---
	release :: proc(store: ^Store, handle: Handle) -> Result ---
	collect :: proc(store: ^Store) -> uint ---
	trim :: proc(store: ^Store, budget: u64) -> uint ---
	loaded_size :: proc(store: ^Store) -> u64 ---
	bytes :: proc(store: ^Store, handle: Handle, size: ^uint) -> rawptr ---
	entry_of :: proc(store: ^Store, handle: Handle) -> ^Entry ---
	get_atlas :: proc(store: ^Store, handle: Handle) -> ^types.Atlas ---
	get_audio :: proc(store: ^Store, handle: Handle) -> ^types.Audio ---
	get_clip :: proc(store: ^Store, handle: Handle) -> ^types.Clip ---
	get_collider :: proc(store: ^Store, handle: Handle) -> ^types.Collider ---
	get_level :: proc(store: ^Store, handle: Handle) -> ^types.Level ---
	get_material :: proc(store: ^Store, handle: Handle) -> ^types.Material ---
	get_mesh :: proc(store: ^Store, handle: Handle) -> ^types.Mesh ---
	get_prefab :: proc(store: ^Store, handle: Handle) -> ^types.Prefab ---
	get_schema :: proc(store: ^Store, handle: Handle) -> ^types.Schema ---
	get_shader :: proc(store: ^Store, handle: Handle) -> ^types.Shader ---
	get_skeleton :: proc(store: ^Store, handle: Handle) -> ^types.Skeleton ---
	get_texture :: proc(store: ^Store, handle: Handle) -> ^types.Texture ---
	register_type :: proc(store: ^Store, type: ^types.Asset_Type) -> Result ---
	get :: proc(store: ^Store, handle: Handle, magic: u32) -> rawptr ---
	view_open :: proc(settings: ^Settings, type: ^types.Asset_Type, bytes: rawptr, size: uint, view: ^View) -> Result ---
	view_component :: proc(settings: ^Settings, type: ^types.Asset_Type, node: ^types.PrefabNode, view: ^View) -> Result ---
	view_close :: proc(view: ^View) ---
	atlas_find :: proc(atlas: ^types.Atlas, name: cstring) -> ^types.AtlasSprite ---
	reference_id :: proc(store: ^Store, owner: Handle, slot: types.Asset_Slot, id: ^Id, mode: ^Reference_Mode) -> Result ---
	reference :: proc(store: ^Store, owner: Handle, slot: types.Asset_Slot) -> Handle ---
	audio_decode :: proc(audio: ^types.Audio, first_frame: u64, samples: ^i16, capacity: uint) -> uint ---
	adpcm_decode :: proc(block: rawptr, size: uint, channels: u32, skip: u32, samples: ^i16, capacity: uint) -> uint ---
	clip_find :: proc(clip: ^types.Clip, target: u64, property: types.TrackProperty) -> ^types.Track ---
	track_sample :: proc(track: ^types.Track, seconds: f32, value: ^f32, capacity: uint) -> uint ---
	clip_apply :: proc(clip: ^types.Clip, target: u64, seconds: f32, transform: ^Transform) ---
	transform_matrix :: proc(transform: ^Transform) -> Matrix ---
	matrix_multiply :: proc(outer: ^Matrix, inner: ^Matrix) -> Matrix ---
	skeleton_pose :: proc(skeleton: ^types.Skeleton, clip: ^types.Clip, seconds: f32, pose: ^Transform, pose_count: uint) -> Result ---
	skeleton_matrices :: proc(skeleton: ^types.Skeleton, pose: ^Transform, pose_count: uint, bones: ^Matrix, bone_count: uint) -> Result ---
	skeleton_palette :: proc(skeleton: ^types.Skeleton, bones: ^Matrix, bone_count: uint, joints: ^Matrix, joint_count: uint) -> Result ---
	register_hooks :: proc(store: ^Store, type: cstring, hooks: ^Hooks) -> Result ---
	data_of :: proc(store: ^Store, handle: Handle) -> rawptr ---
	refresh :: proc(store: ^Store, handle: Handle) -> Result ---
	update :: proc(store: ^Store) -> u64 ---
	frame_done :: proc(store: ^Store, frame: u64) ---
	load_async :: proc(store: ^Store, id: Id, options: ^Request_Options, request: ^Request) -> Result ---
	poll :: proc(store: ^Store, request: Request, handle: ^Handle) -> Result ---
	wait :: proc(store: ^Store, request: Request, handle: ^Handle) -> Result ---
	cancel :: proc(store: ^Store, request: Request) -> Result ---
	prioritize :: proc(store: ^Store, request: Request, priority: i32) -> Result ---
	read_range :: proc(store: ^Store, id: Id, range: Range, buffer: rawptr) -> Result ---
	read_range_async :: proc(store: ^Store, id: Id, range: Range, buffer: rawptr, options: ^Request_Options, request: ^Request) -> Result ---
	read_head :: proc(store: ^Store, id: Id, view: ^View) -> Result ---
	mip_range :: proc(texture: ^types.Texture, level: u32) -> Range ---
	audio_range :: proc(audio: ^types.Audio) -> Range ---
	mount :: proc(store: ^Store, path: cstring, priority: i32) -> Result ---
	mount_path :: proc(store: ^Store, path: cstring, options: ^Mount_Options, mount: ^Mount_Id) -> Result ---
	mount_memory :: proc(store: ^Store, bytes: rawptr, size: uint, options: ^Mount_Options, mount: ^Mount_Id) -> Result ---
	mount_descriptor :: proc(store: ^Store, descriptor: i32, offset: u64, size: u64, options: ^Mount_Options, mount: ^Mount_Id) -> Result ---
	find_mount :: proc(store: ^Store, name: cstring, mount: ^Mount_Id) -> Result ---
	unmount :: proc(store: ^Store, mount: Mount_Id) -> Result ---
	find :: proc(store: ^Store, id: Id, entry: ^Entry) -> Result ---
	find_guid :: proc(store: ^Store, guid: Guid, entry: ^Entry) -> Result ---
	find_name :: proc(store: ^Store, name: cstring, entry: ^Entry) -> Result ---
	list :: proc(store: ^Store, type: cstring, entries: ^Entry, capacity: uint, count: ^uint) -> Result ---
	reload_connect :: proc(store: ^Store, options: ^Reload_Options) -> Result ---
	reload_disconnect :: proc(store: ^Store) ---
	reload_state_of :: proc(store: ^Store) -> Reload_State ---
	instance_create :: proc(store: ^Store, asset: Handle, instance: ^^Instance) -> Result ---
	instance_destroy :: proc(store: ^Store, instance: ^Instance) ---
	drop_temporary :: proc(store: ^Store, asset: Handle) -> Result ---
	restore_temporary :: proc(store: ^Store, asset: Handle) -> Result ---
	streamer_create :: proc(store: ^Store, level: Handle, options: ^Streamer_Options, streamer: ^^Streamer) -> Result ---
	streamer_move :: proc(streamer: ^Streamer, x: f32, z: f32, radius: f32) -> Result ---
	streamer_wait :: proc(streamer: ^Streamer) -> Result ---
	streamer_pending :: proc(streamer: ^Streamer) -> uint ---
	streamer_cells :: proc(streamer: ^Streamer, cells: ^Cell, capacity: uint) -> uint ---
	streamer_destroy :: proc(streamer: ^Streamer) ---
}

when size_of(rawptr) == 8 {
	#assert(size_of(Guid) == 16)
	#assert(offset_of(Guid, bytes) == 0)
	#assert(size_of(Handle) == 8)
	#assert(offset_of(Handle, index) == 0)
	#assert(offset_of(Handle, generation) == 4)
	#assert(size_of(Public_Key) == 32)
	#assert(offset_of(Public_Key, bytes) == 0)
	#assert(size_of(Settings) == 72)
	#assert(offset_of(Settings, allocate) == 0)
	#assert(offset_of(Settings, deallocate) == 8)
	#assert(offset_of(Settings, log) == 16)
	#assert(offset_of(Settings, submit) == 24)
	#assert(offset_of(Settings, user) == 32)
	#assert(offset_of(Settings, verify_checksums) == 40)
	#assert(offset_of(Settings, skip_validation) == 44)
	#assert(offset_of(Settings, thread_count) == 48)
	#assert(offset_of(Settings, public_key_count) == 52)
	#assert(offset_of(Settings, public_keys) == 56)
	#assert(offset_of(Settings, memory_budget) == 64)
	#assert(size_of(Entry) == 56)
	#assert(offset_of(Entry, id) == 0)
	#assert(offset_of(Entry, guid) == 8)
	#assert(offset_of(Entry, name) == 24)
	#assert(offset_of(Entry, type) == 32)
	#assert(offset_of(Entry, size) == 40)
	#assert(offset_of(Entry, reference_count) == 48)
	#assert(size_of(View) == 360)
	#assert(offset_of(View, root) == 0)
	#assert(offset_of(View, bytes) == 8)
	#assert(offset_of(View, size) == 16)
	#assert(offset_of(View, copy) == 24)
	#assert(offset_of(View, settings) == 32)
	#assert(offset_of(View, error) == 104)
	#assert(size_of(Transform) == 40)
	#assert(offset_of(Transform, translation) == 0)
	#assert(offset_of(Transform, rotation) == 12)
	#assert(offset_of(Transform, scale) == 28)
	#assert(size_of(Matrix) == 64)
	#assert(offset_of(Matrix, m) == 0)
	#assert(size_of(Asset) == 48)
	#assert(offset_of(Asset, handle) == 0)
	#assert(offset_of(Asset, entry) == 8)
	#assert(offset_of(Asset, bytes) == 16)
	#assert(offset_of(Asset, size) == 24)
	#assert(offset_of(Asset, root) == 32)
	#assert(offset_of(Asset, data) == 40)
	#assert(size_of(Hooks) == 40)
	#assert(offset_of(Hooks, load) == 0)
	#assert(offset_of(Hooks, reload) == 8)
	#assert(offset_of(Hooks, reference_reloaded) == 16)
	#assert(offset_of(Hooks, unload) == 24)
	#assert(offset_of(Hooks, user) == 32)
	#assert(size_of(Request) == 8)
	#assert(offset_of(Request, index) == 0)
	#assert(offset_of(Request, generation) == 4)
	#assert(size_of(Completion) == 40)
	#assert(offset_of(Completion, request) == 0)
	#assert(offset_of(Completion, id) == 8)
	#assert(offset_of(Completion, result) == 16)
	#assert(offset_of(Completion, handle) == 20)
	#assert(offset_of(Completion, error) == 32)
	#assert(size_of(Request_Options) == 24)
	#assert(offset_of(Request_Options, priority) == 0)
	#assert(offset_of(Request_Options, on_done) == 8)
	#assert(offset_of(Request_Options, user) == 16)
	#assert(size_of(Range) == 16)
	#assert(offset_of(Range, offset) == 0)
	#assert(offset_of(Range, size) == 8)
	#assert(size_of(Mount_Options) == 48)
	#assert(offset_of(Mount_Options, priority) == 0)
	#assert(offset_of(Mount_Options, map_on_demand) == 4)
	#assert(offset_of(Mount_Options, verify_all) == 8)
	#assert(offset_of(Mount_Options, extensions) == 16)
	#assert(offset_of(Mount_Options, name) == 24)
	#assert(offset_of(Mount_Options, on_close) == 32)
	#assert(offset_of(Mount_Options, user) == 40)
	#assert(size_of(Change) == 48)
	#assert(offset_of(Change, kind) == 0)
	#assert(offset_of(Change, id) == 8)
	#assert(offset_of(Change, handle) == 16)
	#assert(offset_of(Change, name) == 24)
	#assert(offset_of(Change, type) == 32)
	#assert(offset_of(Change, reason) == 40)
	#assert(size_of(Reload_Options) == 64)
	#assert(offset_of(Reload_Options, file) == 0)
	#assert(offset_of(Reload_Options, address) == 8)
	#assert(offset_of(Reload_Options, token) == 16)
	#assert(offset_of(Reload_Options, on_change) == 24)
	#assert(offset_of(Reload_Options, on_errors) == 32)
	#assert(offset_of(Reload_Options, on_state) == 40)
	#assert(offset_of(Reload_Options, user) == 48)
	#assert(offset_of(Reload_Options, batch_limit) == 56)
	#assert(size_of(Instance) == 32)
	#assert(offset_of(Instance, asset) == 0)
	#assert(offset_of(Instance, root) == 8)
	#assert(offset_of(Instance, dynamic_) == 16)
	#assert(offset_of(Instance, size) == 24)
	#assert(size_of(Cell) == 32)
	#assert(offset_of(Cell, x) == 0)
	#assert(offset_of(Cell, z) == 4)
	#assert(offset_of(Cell, id) == 8)
	#assert(offset_of(Cell, entities) == 16)
	#assert(offset_of(Cell, result) == 24)
	#assert(size_of(Streamer_Options) == 32)
	#assert(offset_of(Streamer_Options, on_arrive) == 0)
	#assert(offset_of(Streamer_Options, on_leave) == 8)
	#assert(offset_of(Streamer_Options, user) == 16)
	#assert(offset_of(Streamer_Options, priority) == 24)
}
