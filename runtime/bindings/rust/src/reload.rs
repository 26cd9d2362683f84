use crate::error::{text, utf8, MaybeText};
use crate::settings::Rest;
use crate::store::lock;
use crate::{sys, ChangeKind, Id, ReloadState, Result, Store};
use std::os::raw::{c_char, c_void};
use std::{path::Path, sync::Mutex};

/// Give `file`, or else `address` and `token`.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReloadOptions<'a> {
    /// The file in which `abuild watch` leaves its address and token. It need not exist yet.
    pub file: Option<&'a Path>,
    /// `HOST:PORT`.
    pub address: Option<&'a str>,
    pub token: Option<&'a str>,
    /// The most bytes that one batch may hold: 1 GiB if this is 0.
    pub batch_limit: u64,
    #[doc(hidden)]
    pub _rest: Rest,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReloadEvent {
    Change(Change),
    /// The errors of the last build and of rejected assets, as lines. Empty once all are mended.
    Errors(String),
    /// With a line for a person, such as why the connection was refused.
    State(ReloadState, String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    pub kind: ChangeKind,
    pub id: Id,
    /// Empty if it is not known.
    pub name: String,
    pub type_name: String,
    /// Why it was rejected, or else empty.
    pub reason: String,
}

impl Store {
    /// Connects to `abuild watch` in the background, and again whenever it must. Mount first. Each [`Store::update`]
    /// then swaps in what has changed. This needs the feature `hot-reload`.
    pub fn connect(&mut self, options: &ReloadOptions) -> Result<()> {
        let file = MaybeText::new(options.file.map(utf8).transpose()?)?;
        let (address, token) = (MaybeText::new(options.address)?, MaybeText::new(options.token)?);
        let options = sys::ReloadOptions {
            file: file.as_ptr(),
            address: address.as_ptr(),
            token: token.as_ptr(),
            on_change: Some(on_change),
            on_errors: Some(on_errors),
            on_state: Some(on_state),
            user: &self.0.events as *const Events as *mut c_void,
            batch_limit: options.batch_limit,
        };
        self.check(unsafe { sys::ab_reload_connect(self.as_ptr(), &options) })
    }

    /// What was reloaded stays.
    pub fn disconnect(&mut self) {
        unsafe { sys::ab_reload_disconnect(self.as_ptr()) }
    }

    /// As of the last update.
    pub fn reload_state(&self) -> ReloadState {
        unsafe { sys::ab_reload_state_of(self.as_ptr()) }
    }
}

type Events = Mutex<Vec<ReloadEvent>>;

unsafe fn push(user: *mut c_void, event: ReloadEvent) {
    lock(&*user.cast::<Events>()).push(event);
}

unsafe extern "C" fn on_change(user: *mut c_void, change: *const sys::Change) {
    let change = Change {
        kind: (*change).kind,
        id: Id((*change).id),
        name: text((*change).name),
        type_name: text((*change).type_),
        reason: text((*change).reason),
    };
    push(user, ReloadEvent::Change(change));
}

unsafe extern "C" fn on_errors(user: *mut c_void, errors: *const c_char) {
    push(user, ReloadEvent::Errors(text(errors)));
}

unsafe extern "C" fn on_state(user: *mut c_void, state: ReloadState, detail: *const c_char) {
    push(user, ReloadEvent::State(state, text(detail)));
}
