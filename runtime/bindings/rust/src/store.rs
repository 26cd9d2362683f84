use crate::error::text;
use crate::layout::Root;
use crate::settings::Host;
use crate::{request, sections, streaming, sys, unwind};
use crate::{Error, ErrorKind, ReloadEvent, Result, Settings};
use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

/// Mounts paks and loads their assets. Any number of threads may share one.
pub struct Store(pub(crate) Arc<Inner>);

/// Handles and the like point here weakly. So the data of a hook may keep one without a cycle, and one that outlives
/// its store does nothing.
pub(crate) struct Inner {
    pub(crate) raw: *mut sys::Store,
    pub(crate) requests: request::Requests,
    pub(crate) dropped: sections::Dropped,
    pub(crate) streamers: streaming::Streamers,
    pub(crate) events: Mutex<Vec<ReloadEvent>>,
    /// What C points at until the store is destroyed.
    pub(crate) kept: Mutex<Vec<Arc<dyn Any + Send + Sync>>>,
}

// The C store locks itself, and each other field is behind a mutex.
unsafe impl Send for Inner {}
unsafe impl Sync for Inner {}

impl Drop for Inner {
    fn drop(&mut self) {
        self.streamers.destroy_all();
        unsafe { sys::ab_store_destroy(self.raw) };
        unwind::resume(());
    }
}

/// No lock of this crate guards anything that a panic could leave half done.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What an update did.
#[derive(Debug)]
#[non_exhaustive]
pub struct Frame {
    /// Counts from 1.
    pub number: u64,
    pub reloads: Vec<ReloadEvent>,
}

impl Store {
    pub fn new(settings: Settings) -> Result<Store> {
        Store::create(settings, false)
    }

    /// A store that trusts the insides of assets.
    ///
    /// # Safety
    /// Every asset that it loads must be as abuild cooked it.
    pub unsafe fn without_validation(settings: Settings) -> Result<Store> {
        Store::create(settings, true)
    }

    fn create(mut settings: Settings, skip_validation: bool) -> Result<Store> {
        let host = Arc::new(Host::take(&mut settings));
        let settings = sys::Settings {
            skip_validation: skip_validation.into(),
            ..host.settings(&settings)
        };
        let mut raw = std::ptr::null_mut();
        match unsafe { sys::ab_store_create(&settings, &mut raw) } {
            ErrorKind::OK => Ok(Store(Arc::new(Inner {
                raw,
                requests: Default::default(),
                dropped: Default::default(),
                streamers: Default::default(),
                events: Default::default(),
                kept: Mutex::new(vec![host]),
            }))),
            kind => Err(Error::new(kind, format!("cannot create a store: {kind:?}"))),
        }
    }

    /// Has a studio's type validated as it loads, and its older versions migrated. Call this before loading any.
    pub fn register<T: Root>(&mut self) -> Result<()> {
        self.check(unsafe { sys::ab_register_type(self.as_ptr(), &T::TYPE) })
    }

    /// Call this once a frame. It swaps in reloaded assets, keeps the memory budget, and runs the callbacks of
    /// finished requests.
    pub fn update(&mut self) -> Frame {
        self.0.streamers.destroy_unused();
        let number = unwind::resume(unsafe { sys::ab_update(self.as_ptr()) });
        if !lock(&self.0.events).is_empty() {
            self.forget_replaced_sections();
        }
        self.run_callbacks();
        let reloads = std::mem::take(&mut *lock(&self.0.events));
        Frame { number, reloads }
    }

    /// Frees the bytes that reloads replaced in a frame and in those before it.
    pub fn frame_done(&mut self, frame: u64) {
        unsafe { sys::ab_frame_done(self.as_ptr(), frame) };
        unwind::resume(());
    }

    /// Frees each asset that is neither held nor eagerly referenced from one that is, and returns how many.
    pub fn collect(&self) -> usize {
        unwind::resume(unsafe { sys::ab_collect(self.as_ptr()) })
    }

    /// Frees such assets, the least recently released first, until the rest take at most `budget` bytes.
    pub fn trim(&self, budget: u64) -> usize {
        unwind::resume(unsafe { sys::ab_trim(self.as_ptr(), budget) })
    }

    pub fn loaded_size(&self) -> u64 {
        unsafe { sys::ab_loaded_size(self.as_ptr()) }
    }

    /// For the functions of [`sys`], and for the parts of a game that are in C.
    pub fn as_ptr(&self) -> *mut sys::Store {
        self.0.raw
    }

    pub(crate) fn check(&self, result: ErrorKind) -> Result<()> {
        match result {
            ErrorKind::OK => Ok(()),
            kind => Err(crate::hooks::explain(kind, unsafe {
                text(sys::ab_store_error(self.as_ptr()))
            })),
        }
    }

    pub(crate) fn weak(&self) -> Weak<Inner> {
        Arc::downgrade(&self.0)
    }

    /// A weak pointer keeps its address from being used again, so no later store passes for its own.
    #[track_caller]
    pub(crate) fn must_own(&self, owner: &Weak<Inner>) {
        assert!(owner.as_ptr() == Arc::as_ptr(&self.0), "this belongs to another store");
    }
}
