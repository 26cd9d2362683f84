//! No borrow outlives its bytes. The compiler must give each error that a line names, and no other.
use abuild::types::{Audio, Clip, Texture};
use abuild::*;

pub fn after_release(store: &Store, handle: Handle<Texture>) -> u32 {
    let texture = handle.get(store);
    drop(handle); // E0505
    texture.width
}

pub fn after_the_store(store: Store, handle: &Handle) -> u8 {
    let bytes = handle.bytes(&store);
    drop(store); // E0505
    bytes[0]
}

pub fn across_a_hot_swap(store: &mut Store, handle: &Handle<Texture>) -> u32 {
    let root = handle.get(store).root();
    store.update(); // E0502
    store.refresh(handle).unwrap(); // E0502
    store.frame_done(1); // E0502
    root.width
}

pub fn across_a_dropped_section(store: &mut Store, handle: &Handle<Texture>) -> Result<u8> {
    let texture = handle.get(store);
    let texels = texture.mips.get(texture.sections())?[0]
        .texels
        .get(texture.sections())?;
    store.drop_temporary(handle)?; // E0502
    store.restore_temporary(handle)?; // E0502
    Ok(texels[0])
}

pub fn across_an_unmount(store: &mut Store, handle: &Handle, mount: Mount) -> u8 {
    let bytes = handle.bytes(store);
    store.unmount(mount).unwrap(); // E0502
    bytes[0]
}

pub fn data_across_a_hot_swap(store: &mut Store, handle: &Handle) -> u32 {
    let data = handle.data::<u32>(store).unwrap();
    store.update(); // E0502
    *data
}

pub fn track_of_a_released_clip(store: &Store, id: Id) -> Option<Track<'_>> {
    let clip = store.load::<Clip>(id).ok()?;
    clip.get(store).tracks().next() // E0515
}

pub fn two_writers(store: &Store, instance: &mut Instance<Texture>) {
    let first = instance.get_mut(store).1;
    instance.get_mut(store); // E0499
    first[0] = 1;
}

pub fn instance_after_the_store(store: Store, instance: &Instance<Texture>) -> u32 {
    let root = instance.get(&store).0;
    drop(store); // E0505
    root.width
}

pub fn view_after_its_bytes(bytes: Vec<u8>) -> u64 {
    let view = View::<Audio>::open(&bytes).unwrap();
    drop(bytes); // E0505
    view.get().frames
}

pub fn hook_that_swaps(store: &Store, _: &Loaded) {
    store.update(); // E0596
}

pub fn mount_of_borrowed_bytes(store: &Store) {
    let bytes = vec![0];
    store.mount_bytes(&bytes[..], &MountOptions::default()).unwrap(); // E0597
}

pub fn copy_of_a_struct_with_pointers(store: &Store, handle: &Handle<Texture>) -> Texture {
    *handle.get(store).root() // E0507
}
