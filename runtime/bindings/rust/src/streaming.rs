use crate::store::{lock, Inner};
use crate::types::{Level, Prefab};
use crate::{sys, unwind, Error, ErrorKind, Handle, Id, Result, Store};
use std::os::raw::c_void;
use std::sync::{Arc, Mutex, Weak};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cell {
    pub x: i32,
    pub z: i32,
    pub id: Id,
    /// Keeping this keeps the cell loaded after it has left.
    pub entities: Result<Handle<Prefab>>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum CellEvent {
    /// It has loaded, or has failed: then it is tried again after it has left.
    Arrived(Cell),
    Left(Cell),
}

/// What the C streamer's callbacks get as `user`.
struct Listener {
    store: Weak<Inner>,
    events: Mutex<Vec<CellEvent>>,
}

/// Loads a level's cells around a point that moves. Once it is dropped, the next update releases them.
pub struct Streamer {
    raw: Raw,
    listener: Arc<Listener>,
}

#[derive(Clone, Copy)]
struct Raw(*mut sys::Streamer);

// A C streamer must be used by one thread at a time, and not beside ab_update. All that changes it takes it as `&mut`
// with a `&Store`, and the store destroys it under `&mut`.
unsafe impl Send for Raw {}
unsafe impl Sync for Raw {}

#[derive(Default)]
pub(crate) struct Streamers(Mutex<Vec<(Raw, Arc<Listener>)>>);

impl Streamers {
    fn destroy(&self, unused: impl Fn(&Arc<Listener>) -> bool) {
        let mut all = lock(&self.0);
        let (gone, kept): (Vec<_>, _) = all.drain(..).partition(|(_, listener)| unused(listener));
        *all = kept;
        drop(all);
        // Pairs with the release in the drop of the other Arc, which strong_count does not.
        std::sync::atomic::fence(std::sync::atomic::Ordering::Acquire);
        for (raw, _listener) in gone {
            unsafe { sys::ab_streamer_destroy(raw.0) };
        }
    }

    pub(crate) fn destroy_unused(&self) {
        self.destroy(|listener| Arc::strong_count(listener) == 1);
    }

    pub(crate) fn destroy_all(&self) {
        self.destroy(|_| true);
    }
}

impl Streamer {
    /// `priority` is that of the cell under the point, and falls by one with each cell of distance.
    pub fn new(store: &Store, level: &Handle<Level>, priority: i32) -> Result<Streamer> {
        let listener = Arc::new(Listener {
            store: store.weak(),
            events: Mutex::default(),
        });
        let options = sys::StreamerOptions {
            on_arrive: Some(arrive),
            on_leave: Some(leave),
            user: Arc::as_ptr(&listener) as *mut c_void,
            priority,
        };
        let mut raw = Raw(std::ptr::null_mut());
        store.check(unsafe { sys::ab_streamer_create(store.as_ptr(), level.within(store), &options, &mut raw.0) })?;
        lock(&store.0.streamers.0).push((raw, listener.clone()));
        Ok(Streamer { raw, listener })
    }

    /// Call this once a frame, after the update. It starts to load each cell within `radius` metres of the point, and
    /// releases those that are farther than that and one more cell.
    pub fn move_to(&mut self, store: &Store, x: f32, z: f32, radius: f32) -> Result<Vec<CellEvent>> {
        self.events(store, unsafe {
            sys::ab_streamer_move(self.within(store), x, z, radius)
        })
    }

    /// Blocks until every cell that was started has arrived.
    pub fn wait(&mut self, store: &Store) -> Result<Vec<CellEvent>> {
        self.events(store, unsafe { sys::ab_streamer_wait(self.within(store)) })
    }

    /// How many cells are still loading.
    pub fn pending(&self, store: &Store) -> usize {
        unsafe { sys::ab_streamer_pending(self.within(store)) }
    }

    /// The loaded cells, by z and then x.
    pub fn cells(&self, store: &Store) -> Vec<Cell> {
        let raw = self.within(store);
        let mut cells = vec![sys::Cell::default(); unsafe { sys::ab_streamer_cells(raw, std::ptr::null_mut(), 0) }];
        unsafe { sys::ab_streamer_cells(raw, cells.as_mut_ptr(), cells.len()) };
        cells.iter().map(|raw| cell(store, raw)).collect()
    }

    fn within(&self, store: &Store) -> *mut sys::Streamer {
        store.must_own(&self.listener.store);
        self.raw.0
    }

    fn events(&self, store: &Store, result: ErrorKind) -> Result<Vec<CellEvent>> {
        unwind::resume(store.check(result))?;
        Ok(std::mem::take(&mut *lock(&self.listener.events)))
    }
}

fn cell(store: &Store, raw: &sys::Cell) -> Cell {
    let (x, z, id) = (raw.x, raw.z, Id(raw.id));
    let entities = match store.hold(raw.entities) {
        Some(handle) => handle.cast(store),
        None => Err(Error::new(
            raw.result,
            format!("cell {x}, {z} did not load: {:?}", raw.result),
        )),
    };
    Cell { x, z, id, entities }
}

unsafe fn tell(user: *mut c_void, raw: *const sys::Cell, event: fn(Cell) -> CellEvent) {
    let listener = &*user.cast::<Listener>();
    if let Some(store) = listener.store.upgrade().map(Store) {
        if let Some(cell) = unwind::catch(|| cell(&store, &*raw)) {
            lock(&listener.events).push(event(cell));
        }
    }
}

unsafe extern "C" fn arrive(user: *mut c_void, cell: *const sys::Cell) {
    tell(user, cell, CellEvent::Arrived);
}

unsafe extern "C" fn leave(user: *mut c_void, cell: *const sys::Cell) {
    tell(user, cell, CellEvent::Left);
}
