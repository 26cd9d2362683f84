use crate::store::{lock, Inner};
use crate::{sys, unwind, Error, ErrorKind, Handle, Id, Kind, Range, Result, Store};
use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, Weak};

/// Polls a request, and returns whether it has run its callback.
type Callback = Box<dyn FnMut(&mut Store) -> bool + Send>;

#[derive(Default)]
pub(crate) struct Requests {
    /// C writes into these. They are the store's, since a request may be dropped while another thread destroys that.
    buffers: Mutex<HashMap<u64, Vec<u8>>>,
    callbacks: Mutex<BTreeMap<u64, Callback>>,
    count: AtomicU64,
}

/// Names a request that has a callback.
#[derive(Clone, Copy, Debug)]
pub struct Ticket {
    number: u64,
    raw: sys::Request,
}

/// Work in the background. Dropping it cancels it.
#[must_use = "dropping a request cancels it"]
pub struct Request<T> {
    store: Weak<Inner>,
    ticket: Ticket,
    /// Makes the result of a request that succeeded. `None` once it has ended.
    finish: Option<Finish<T>>,
}

type Finish<T> = fn(&Store, sys::Handle, Vec<u8>) -> Result<T>;

impl Store {
    /// Starts a load, which also reads the assets' pages from the disk. The higher priority starts first.
    pub fn load_async<T: Kind>(&self, id: Id, priority: i32) -> Result<Request<Handle<T>>> {
        let finish: Finish<_> = |store, handle, _| store.adopt(handle).cast(store);
        self.start(priority, Vec::new(), finish, |options, _, request| unsafe {
            sys::ab_load_async(self.as_ptr(), id.0, options, request)
        })
    }

    /// Fills a buffer from an offset of an asset, without loading it.
    pub fn read_range(&self, id: Id, offset: u64, buffer: &mut [u8]) -> Result<()> {
        let size = buffer.len() as u64;
        self.check(unsafe {
            sys::ab_read_range(self.as_ptr(), id.0, Range { offset, size }, buffer.as_mut_ptr().cast())
        })
    }

    pub fn read_range_async(&self, id: Id, range: Range, priority: i32) -> Result<Request<Vec<u8>>> {
        let mut buffer = Vec::new();
        match usize::try_from(range.size) {
            Ok(size) if buffer.try_reserve_exact(size).is_ok() => buffer.resize(size, 0),
            _ => {
                return Err(Error::new(
                    ErrorKind::MEMORY,
                    format!("no memory for {} bytes", range.size),
                ))
            }
        }
        let finish: Finish<_> = |_, _, buffer| Ok(buffer);
        self.start(priority, buffer, finish, |options, buffer, request| unsafe {
            sys::ab_read_range_async(self.as_ptr(), id.0, range, buffer.cast(), options, request)
        })
    }

    fn start<T>(
        &self,
        priority: i32,
        mut buffer: Vec<u8>,
        finish: Finish<T>,
        call: impl FnOnce(&sys::RequestOptions, *mut u8, &mut sys::Request) -> ErrorKind,
    ) -> Result<Request<T>> {
        let options = sys::RequestOptions {
            priority,
            ..Default::default()
        };
        let (number, mut raw) = (
            self.0.requests.count.fetch_add(1, Ordering::Relaxed),
            Default::default(),
        );
        let result = self.check(call(&options, buffer.as_mut_ptr(), &mut raw));
        unwind::resume(result.map(|()| {
            if !buffer.is_empty() {
                lock(&self.0.requests.buffers).insert(number, buffer);
            }
            let (store, ticket, finish) = (self.weak(), Ticket { number, raw }, Some(finish));
            Request { store, ticket, finish }
        }))
    }

    /// Ends a request whose callback has not run, and returns whether there was one.
    pub fn cancel(&self, ticket: Ticket) -> bool {
        let callback = lock(&self.0.requests.callbacks).remove(&ticket.number);
        callback.is_some()
    }

    /// Changes a request's priority, which matters until it starts.
    pub fn prioritize(&self, ticket: Ticket, priority: i32) {
        unsafe { sys::ab_prioritize(self.as_ptr(), ticket.raw, priority) };
    }

    /// A callback may cancel others and add more, so none runs under the lock.
    pub(crate) fn run_callbacks(&mut self) {
        let numbers: Vec<u64> = lock(&self.0.requests.callbacks).keys().copied().collect();
        for number in numbers {
            let callback = lock(&self.0.requests.callbacks).remove(&number);
            if let Some(mut callback) = callback {
                if !callback(self) {
                    lock(&self.0.requests.callbacks).insert(number, callback);
                }
            }
        }
    }
}

impl<T: 'static> Request<T> {
    /// The result, once there is one. Polling again after that panics.
    pub fn poll(&mut self, store: &Store) -> Option<Result<T>> {
        self.take(store, sys::ab_poll)
    }

    /// If the work has not started, this thread does it.
    pub fn wait(mut self, store: &Store) -> Result<T> {
        self.take(store, sys::ab_wait).expect("a wait ends its request")
    }

    /// Has the first [`Store::update`] after it finishes pass the result to a callback.
    pub fn then(mut self, store: &Store, callback: impl FnOnce(&mut Store, Result<T>) + Send + 'static) -> Ticket {
        store.must_own(&self.store);
        let (ticket, mut callback) = (self.ticket, Some(callback));
        let poll = move |store: &mut Store| match (self.poll(store), callback.take()) {
            (Some(result), Some(callback)) => {
                callback(store, result);
                true
            }
            (_, waiting) => {
                callback = waiting;
                false
            }
        };
        lock(&store.0.requests.callbacks).insert(ticket.number, Box::new(poll));
        ticket
    }

    /// Changes its priority, which matters until it starts.
    pub fn prioritize(&self, store: &Store, priority: i32) {
        store.must_own(&self.store);
        store.prioritize(self.ticket, priority);
    }

    fn take(
        &mut self,
        store: &Store,
        call: unsafe extern "C" fn(*mut sys::Store, sys::Request, *mut sys::Handle) -> ErrorKind,
    ) -> Option<Result<T>> {
        store.must_own(&self.store);
        let finish = self.finish.expect("the request has given its result already");
        let mut handle = sys::Handle::default();
        let result = unsafe { call(store.as_ptr(), self.ticket.raw, &mut handle) };
        if result == ErrorKind::PENDING {
            return unwind::resume(None);
        }
        let result = store.check(result);
        // A call that C refused has left the request running.
        unsafe { sys::ab_cancel(store.as_ptr(), self.ticket.raw) };
        self.finish = None;
        let buffer = lock(&store.0.requests.buffers).remove(&self.ticket.number);
        unwind::resume(Some(
            result.and_then(|()| finish(store, handle, buffer.unwrap_or_default())),
        ))
    }
}

impl<T> Drop for Request<T> {
    fn drop(&mut self) {
        if let Some(store) = self.finish.and_then(|_| self.store.upgrade()) {
            unsafe { sys::ab_cancel(store.raw, self.ticket.raw) };
            lock(&store.requests.buffers).remove(&self.ticket.number);
            unwind::resume(());
        }
    }
}
