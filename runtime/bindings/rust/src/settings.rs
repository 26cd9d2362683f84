use crate::store::lock;
use crate::{error::text, sys, unwind, LogLevel};
use std::alloc::{alloc, dealloc, Layout};
use std::os::raw::{c_char, c_void};
use std::sync::{mpsc::Sender, Mutex};

type Submit = Box<dyn Fn(Job) + Send + Sync>;

/// Has a struct of options end in `..Default::default()`, so that it can gain fields. `non_exhaustive` would forbid that.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rest(());

/// Memory comes from Rust's global allocator, and assets are always validated.
#[derive(Default)]
pub struct Settings {
    /// Receives each error and mount.
    pub log: Option<Sender<(LogLevel, String)>>,
    /// Hands work to the game's job system, in place of the store's own threads.
    pub submit: Option<Submit>,
    /// Checks each entry's checksum as it is loaded, which reads all its bytes.
    pub verify_checksums: bool,
    /// Without `submit`, the most threads that requests start: 2 if this is 0.
    pub thread_count: u32,
    /// With any, only paks that are signed with one of them mount.
    pub public_keys: Vec<[u8; 32]>,
    /// Unless this is 0, each update trims the loaded assets to it.
    pub memory_budget: u64,
    #[doc(hidden)]
    pub _rest: Rest,
}

/// Work for any thread. Dropping it runs it too, since dropping the store waits for every job.
pub struct Job(unsafe extern "C" fn(*mut c_void), *mut c_void);

unsafe impl Send for Job {}

impl Job {
    pub fn run(self) {}
}

impl Drop for Job {
    fn drop(&mut self) {
        unsafe { self.0(self.1) };
        unwind::resume(());
    }
}

/// What the callbacks of a store's settings get as `user`.
pub(crate) struct Host {
    log: Option<Mutex<Sender<(LogLevel, String)>>>,
    submit: Option<Submit>,
}

impl Host {
    pub(crate) fn take(settings: &mut Settings) -> Host {
        Host {
            log: settings.log.take().map(Mutex::new),
            submit: settings.submit.take(),
        }
    }

    /// The result points at both arguments.
    pub(crate) fn settings(&self, settings: &Settings) -> sys::Settings {
        let keys = Some(&settings.public_keys).filter(|keys| !keys.is_empty());
        sys::Settings {
            log: self.log.as_ref().map(|_| log as _),
            submit: self.submit.as_ref().map(|_| submit as _),
            user: self as *const Host as *mut c_void,
            verify_checksums: settings.verify_checksums.into(),
            thread_count: settings.thread_count,
            public_key_count: settings.public_keys.len().try_into().unwrap_or(u32::MAX),
            public_keys: keys.map_or(std::ptr::null(), |keys| keys.as_ptr().cast()),
            memory_budget: settings.memory_budget,
            ..plain()
        }
    }
}

pub(crate) fn plain() -> sys::Settings {
    sys::Settings {
        allocate: Some(allocate),
        deallocate: Some(deallocate),
        ..Default::default()
    }
}

// C frees without an alignment, so everything gets the largest.
fn layout(size: usize) -> Option<Layout> {
    Layout::from_size_align(size.max(1), 16)
        .ok()
        .filter(|_| size < isize::MAX as usize - 16)
}

unsafe extern "C" fn allocate(_: *mut c_void, size: usize, _: usize) -> *mut c_void {
    layout(size).map_or(std::ptr::null_mut(), |layout| alloc(layout).cast())
}

unsafe extern "C" fn deallocate(_: *mut c_void, memory: *mut c_void, size: usize) {
    if let Some(layout) = layout(size).filter(|_| !memory.is_null()) {
        dealloc(memory.cast(), layout);
    }
}

// A channel runs none of the game's code, which could not be kept from calling the store.
unsafe extern "C" fn log(user: *mut c_void, level: LogLevel, message: *const c_char) {
    if let Some(log) = &(*user.cast::<Host>()).log {
        unwind::catch(|| lock(log).send((level, text(message))));
    }
}

unsafe extern "C" fn submit(user: *mut c_void, run: Option<unsafe extern "C" fn(*mut c_void)>, job: *mut c_void) {
    if let (Some(submit), Some(run)) = (&(*user.cast::<Host>()).submit, run) {
        unwind::catch(|| submit(Job(run, job)));
    }
}
