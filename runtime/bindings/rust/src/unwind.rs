//! A panic may not cross C. It is caught in the callback, and goes on once the runtime has returned.

use std::any::Any;
use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::panic::{catch_unwind, resume_unwind, AssertUnwindSafe};

type Panic = Box<dyn Any + Send>;

thread_local! {
    // Dropping a payload could panic in turn, so any that is displaced leaks.
    static CAUGHT: Cell<Option<ManuallyDrop<Panic>>> = const { Cell::new(None) };
}

/// Runs the game's code for C.
pub(crate) fn catch<R>(callback: impl FnOnce() -> R) -> Option<R> {
    let earlier = CAUGHT.with(Cell::take);
    let (result, panic) = match catch_unwind(AssertUnwindSafe(callback)) {
        Ok(result) => (Some(result), None),
        Err(panic) => (None, Some(ManuallyDrop::new(panic))),
    };
    CAUGHT.with(|caught| caught.set(earlier.or(panic)));
    result
}

/// Passes on the result of a call that may have run the game's code, or else its first panic.
pub(crate) fn resume<R>(result: R) -> R {
    match CAUGHT.with(Cell::take) {
        Some(panic) if !std::thread::panicking() => resume_unwind(ManuallyDrop::into_inner(panic)),
        _ => result,
    }
}
