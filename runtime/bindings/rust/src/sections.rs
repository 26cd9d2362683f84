use crate::asset::{self, HEADER_SIZE};
use crate::layout::{Root, Sections};
use crate::store::{lock, Inner};
use crate::{sys, Handle, Result, Store};
use std::collections::HashMap;
use std::os::raw::c_void;
use std::sync::{Mutex, Weak};
use std::{marker::PhantomData, slice};

/// The assets whose temporary sections are gone: for a handle's index, its generation and the address of its bytes.
#[derive(Default)]
pub(crate) struct Dropped(Mutex<HashMap<u32, (u32, usize)>>);

impl Store {
    /// Gives the pages of an asset's temporary section back to the system. For all who hold it, the section is then
    /// empty until it is restored or the asset is reloaded.
    pub fn drop_temporary<T: Root>(&mut self, handle: &Handle<T>) -> Result<()> {
        let (raw, address) = (handle.within(self), handle.bytes(self).as_ptr() as usize);
        self.check(unsafe { sys::ab_drop_temporary(self.as_ptr(), raw) })?;
        lock(&self.0.dropped.0).insert(raw.index, (raw.generation, address));
        Ok(())
    }

    /// Reads a dropped section back, as after the loss of a GPU device.
    pub fn restore_temporary<T: Root>(&mut self, handle: &Handle<T>) -> Result<()> {
        self.check(unsafe { sys::ab_restore_temporary(self.as_ptr(), handle.within(self)) })?;
        lock(&self.0.dropped.0).remove(&handle.raw.index);
        Ok(())
    }

    /// Runs after a swap, while the old bytes still keep their address from newer ones.
    pub(crate) fn forget_replaced_sections(&mut self) {
        lock(&self.0.dropped.0).retain(|&index, &mut (generation, address)| {
            let handle = sys::Handle { index, generation };
            unsafe { sys::ab_bytes(self.as_ptr(), handle, std::ptr::null_mut()) as usize == address }
        });
    }

    /// Those of an asset's bytes that may be read. The caller keeps it loaded for 'a.
    pub(crate) unsafe fn readable<'a>(&self, handle: sys::Handle, bytes: *const c_void, size: usize) -> &'a [u8] {
        if bytes.is_null() {
            return &[];
        }
        let mut end = size;
        if lock(&self.0.dropped.0).get(&handle.index) == Some(&(handle.generation, bytes as usize)) {
            let header = slice::from_raw_parts(bytes.cast(), HEADER_SIZE);
            end = asset::extent(header, 2).map_or(0, |(start, _)| start);
        }
        slice::from_raw_parts(bytes.cast(), end.min(size))
    }
}

/// One user's copy of an asset's dynamic section. It holds the asset, and a reload leaves it as it was. Its temporary
/// section is always empty.
pub struct Instance<T> {
    store: Weak<Inner>,
    raw: *mut sys::Instance,
    root: PhantomData<fn() -> T>,
}

// It alone points at its copy, and the store locks itself to destroy it.
unsafe impl<T> Send for Instance<T> {}
unsafe impl<T> Sync for Instance<T> {}

impl<T: Root> Instance<T> {
    pub fn new(store: &Store, asset: &Handle<T>) -> Result<Self> {
        let mut raw = std::ptr::null_mut();
        store.check(unsafe { sys::ab_instance_create(store.as_ptr(), asset.within(store), &mut raw) })?;
        let (store, root) = (store.weak(), PhantomData);
        Ok(Instance { store, raw, root })
    }

    fn parts<'a>(&self, store: &'a Store) -> (&'a T, &'a [u8], *mut u8, usize) {
        store.must_own(&self.store);
        let raw = unsafe { *self.raw };
        let bytes = unsafe {
            let start = raw.root.cast::<u8>().sub(HEADER_SIZE);
            let (_, end) = asset::extent(slice::from_raw_parts(start, HEADER_SIZE), 0).unwrap_or_default();
            slice::from_raw_parts(start, end)
        };
        let (root, sections) = asset::open(bytes).expect("an instance keeps its type");
        let copy = std::ptr::NonNull::new(raw.dynamic.cast()).unwrap_or(std::ptr::NonNull::dangling());
        (root, sections.static_, copy.as_ptr(), raw.size)
    }

    pub fn get<'a>(&'a self, store: &'a Store) -> (&'a T, Sections<'a>) {
        let (root, static_, copy, size) = self.parts(store);
        let sections = Sections {
            static_,
            dynamic: unsafe { slice::from_raw_parts(copy, size) },
            temporary: &[],
        };
        (root, sections)
    }

    /// The root, and the copy that the `get_mut` of its pointers takes.
    pub fn get_mut<'a>(&'a mut self, store: &'a Store) -> (&'a T, &'a mut [u8]) {
        let (root, _, copy, size) = self.parts(store);
        (root, unsafe { slice::from_raw_parts_mut(copy, size) })
    }
}

impl<T> Drop for Instance<T> {
    fn drop(&mut self) {
        if let Some(store) = self.store.upgrade() {
            unsafe { sys::ab_instance_destroy(store.raw, self.raw) };
        }
    }
}
