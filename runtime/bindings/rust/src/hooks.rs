use crate::layout::{Root, Slot};
use crate::store::{lock, Inner};
use crate::{error::c_text, sys, unwind};
use crate::{Asset, Entry, Error, ErrorKind, Handle, Kind, Result, Store};
use std::any::Any;
use std::cell::Cell;
use std::os::raw::c_void;
use std::sync::{Arc, Weak};

/// What a game does as the assets of a type come, change and go. A hook runs on the thread whose call to the store
/// led to it, and if it panics, so does that call.
pub trait Hooks: Send + Sync + 'static {
    /// What the game keeps for each asset, such as its texture on the GPU. [`Handle::data`] gives it.
    type Data: Send + Sync + 'static;

    /// Runs after the hooks of the asset's eager references. An error fails the load.
    fn load(&self, store: &Store, asset: &Loaded) -> Result<Self::Data>;

    /// The asset has new bytes. By default it is loaded again. An error brings back the old bytes.
    fn reload(&self, store: &Store, asset: &Loaded, data: &mut Self::Data) -> Result<()> {
        self.unload(std::mem::replace(data, self.load(store, asset)?));
        Ok(())
    }

    /// Something that the asset references, at any depth, was reloaded.
    fn reference_reloaded(&self, _store: &Store, _asset: &Loaded, _data: &mut Self::Data) {}

    /// Runs before the hooks of the asset's eager references.
    fn unload(&self, _data: Self::Data) {}
}

/// An asset as a hook sees it.
pub struct Loaded<'a> {
    store: &'a Store,
    raw: sys::Asset,
}

impl Loaded<'_> {
    pub fn entry(&self) -> Entry {
        unsafe { Entry::copy(&*self.raw.entry) }
    }

    pub fn bytes(&self) -> &[u8] {
        unsafe { self.store.readable(self.raw.handle, self.raw.bytes, self.raw.size) }
    }

    /// The asset, if it is of a built-in or registered type and that is T.
    pub fn get<T: Root>(&self) -> Option<Asset<'_, T>> {
        (!self.raw.root.is_null()).then(|| unsafe { Asset::checked(self.bytes()) })?
    }

    /// The asset in a slot, if it is loaded and of that kind.
    pub fn reference<T: Kind>(&self, slot: Slot) -> Option<Handle<T>> {
        self.store.reference(self.raw.handle, slot)
    }
}

/// What an asset's data points at in C. It is empty while a hook has it as `&mut`.
type Data = Option<Box<dyn Any + Send + Sync>>;

struct Registered<H> {
    store: Weak<Inner>,
    hooks: H,
}

impl Store {
    /// Sets the hooks of a type by its name in paks: "texture", "raw" or a studio's own. Call this before loading any.
    pub fn register_hooks<H: Hooks>(&mut self, type_name: &str, hooks: H) -> Result<()> {
        let store = self.weak();
        let user = Arc::new(Registered { store, hooks });
        let hooks = sys::Hooks {
            load: Some(load::<H>),
            reload: Some(reload::<H>),
            reference_reloaded: Some(reference_reloaded::<H>),
            unload: Some(unload::<H>),
            user: Arc::as_ptr(&user) as *mut c_void,
        };
        self.check(unsafe { sys::ab_register_hooks(self.as_ptr(), c_text(type_name)?.as_ptr(), &hooks) })?;
        lock(&self.0.kept).push(user);
        Ok(())
    }
}

impl<T> Handle<T> {
    /// What the hooks of the asset's type made for it, if that is a D.
    pub fn data<'a, D: 'static>(&'a self, store: &'a Store) -> Option<&'a D> {
        let data = unsafe {
            sys::ab_data_of(store.as_ptr(), self.within(store))
                .cast::<Data>()
                .as_ref()
        };
        data?.as_ref()?.downcast_ref()
    }
}

thread_local! {
    /// The error of the last hook that failed, whose words C has no room for.
    static FAILURE: Cell<Option<Error>> = const { Cell::new(None) };
}

pub(crate) fn explain(kind: ErrorKind, message: String) -> Error {
    match FAILURE.try_with(Cell::take) {
        Ok(Some(cause)) if cause.kind() == kind => Error::new(kind, format!("{message}: {cause}")),
        _ => Error::new(kind, message),
    }
}

fn refuse(error: Error) -> ErrorKind {
    let is_failure = (ErrorKind::OK.0 + 1..ErrorKind::PENDING.0).contains(&error.kind().0);
    let kind = if is_failure { error.kind() } else { ErrorKind::ARGUMENT };
    let _ = FAILURE.try_with(|failure| failure.set(Some(Error::new(kind, error.to_string()))));
    kind
}

/// C runs these hooks only within a call that borrows the store, so lending it again breaks no borrow.
unsafe fn call<H, R>(user: *mut c_void, raw: sys::Asset, hook: impl FnOnce(&H, &Store, &Loaded) -> R) -> Option<R> {
    let registered = &*user.cast::<Registered<H>>();
    let store = &Store(registered.store.upgrade()?);
    unwind::catch(|| hook(&registered.hooks, store, &Loaded { store, raw }))
}

unsafe extern "C" fn load<H: Hooks>(user: *mut c_void, asset: *mut sys::Asset) -> ErrorKind {
    match call(user, *asset, H::load) {
        Some(Ok(data)) => {
            (*asset).data = Box::into_raw(Box::<Data>::new(Some(Box::new(data)))).cast();
            ErrorKind::OK
        }
        Some(Err(error)) => refuse(error),
        None => ErrorKind::CANCELLED,
    }
}

/// Swaps happen under `&mut Store`, so nothing has borrowed the data from before.
unsafe fn change<H: Hooks, R>(
    user: *mut c_void,
    asset: sys::Asset,
    hook: fn(&H, &Store, &Loaded, &mut H::Data) -> R,
) -> Option<R> {
    let place = asset.data.cast::<Data>();
    let mut taken = place.as_mut()?.take()?;
    let outcome = taken
        .downcast_mut()
        .and_then(|data| call(user, asset, |hooks, store, asset| hook(hooks, store, asset, data)));
    *place = Some(taken);
    outcome
}

unsafe extern "C" fn reload<H: Hooks>(user: *mut c_void, asset: *mut sys::Asset, old: *const sys::Asset) -> ErrorKind {
    (*asset).data = (*old).data;
    match change(user, *asset, H::reload) {
        Some(Ok(())) => ErrorKind::OK,
        Some(Err(error)) => refuse(error),
        None => ErrorKind::CANCELLED,
    }
}

unsafe extern "C" fn reference_reloaded<H: Hooks>(user: *mut c_void, asset: *mut sys::Asset) {
    change(user, *asset, H::reference_reloaded);
}

unsafe extern "C" fn unload<H: Hooks>(user: *mut c_void, asset: *const sys::Asset) {
    let (hooks, place) = (&(*user.cast::<Registered<H>>()).hooks, (*asset).data.cast::<Data>());
    if !place.is_null() {
        let data = *Box::from_raw(place);
        unwind::catch(|| {
            data.and_then(|data| data.downcast().ok())
                .map(|data| hooks.unload(*data))
        });
    }
}
