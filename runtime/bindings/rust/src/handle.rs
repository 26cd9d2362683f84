use crate::layout::{Root, Slot};
use crate::store::Inner;
use crate::{error::text, sys, unwind};
use crate::{Asset, Entry, Error, ErrorKind, Id, ReferenceMode, Result, Store};
use std::hash::{Hash, Hasher};
use std::sync::Weak;
use std::{fmt, marker::PhantomData};

/// An asset of any type, which is read as bytes.
pub enum Untyped {}

/// What a handle may be of: the root struct of a type of asset, or [`Untyped`].
pub trait Kind: sealed::Checked + 'static {}

impl<T: Root> Kind for T {}
impl Kind for Untyped {}

mod sealed {
    pub trait Checked {
        fn check(store: &crate::Store, handle: &crate::Handle) -> crate::Result<()>;
    }
}

impl sealed::Checked for Untyped {
    fn check(_: &Store, _: &Handle) -> Result<()> {
        Ok(())
    }
}

impl<T: Root> sealed::Checked for T {
    fn check(store: &Store, handle: &Handle) -> Result<()> {
        if handle.try_get::<T>(store).is_some() {
            return Ok(());
        }
        let (entry, wanted) = (handle.entry(store), unsafe { text(T::TYPE.name.cast()) });
        let name = entry.name.unwrap_or_else(|| format!("{:016x}", entry.id.0));
        let message = if entry.type_name == wanted {
            format!("{name} is not of a type that the store knows as this {wanted}: register it before loading any")
        } else {
            format!("{name} is of type {}, and not {wanted}", entry.type_name)
        };
        Err(Error::new(ErrorKind::ARGUMENT, message))
    }
}

/// One hold on a loaded asset. It stays good through reloads. Using it with another store than its own panics.
pub struct Handle<T = Untyped> {
    pub(crate) store: Weak<Inner>,
    pub(crate) raw: sys::Handle,
    kind: PhantomData<fn() -> T>,
}

impl Store {
    /// Loads an asset, with all that it references eagerly. One of another type is an error.
    pub fn load<T: Kind>(&self, id: Id) -> Result<Handle<T>> {
        let mut raw = sys::Handle::default();
        let result = self.check(unsafe { sys::ab_load(self.as_ptr(), id.0, &mut raw) });
        unwind::resume(result.map(|()| self.adopt(raw)))?.cast(self)
    }

    /// Reloads an asset now from the mount that wins, as after mounting a patch.
    pub fn refresh<T>(&mut self, handle: &Handle<T>) -> Result<()> {
        let result = self.check(unsafe { sys::ab_refresh(self.as_ptr(), handle.within(self)) });
        self.forget_replaced_sections();
        unwind::resume(result)
    }

    /// Takes over a hold that C gave.
    pub(crate) fn adopt(&self, raw: sys::Handle) -> Handle {
        let (store, kind) = (self.weak(), PhantomData);
        Handle { store, raw, kind }
    }

    /// Adds a hold, unless the handle is stale.
    pub(crate) fn hold(&self, raw: sys::Handle) -> Option<Handle> {
        // Retaining a stale handle would be logged.
        let loaded = unsafe { !sys::ab_bytes(self.as_ptr(), raw, std::ptr::null_mut()).is_null() };
        (loaded && unsafe { sys::ab_retain(self.as_ptr(), raw) } == ErrorKind::OK).then(|| self.adopt(raw))
    }

    pub(crate) fn reference<T: Kind>(&self, owner: sys::Handle, slot: Slot) -> Option<Handle<T>> {
        self.hold(unsafe { sys::ab_reference(self.as_ptr(), owner, slot) })?
            .cast(self)
            .ok()
    }
}

impl<T: Root> Handle<T> {
    pub fn get<'a>(&'a self, store: &'a Store) -> Asset<'a, T> {
        self.try_get(store).expect("a held asset keeps its type")
    }
}

impl<T> Handle<T> {
    #[track_caller]
    pub(crate) fn within(&self, store: &Store) -> sys::Handle {
        store.must_own(&self.store);
        self.raw
    }

    fn try_get<'a, U: Root>(&'a self, store: &'a Store) -> Option<Asset<'a, U>> {
        let checked = unsafe { !sys::ab_get(store.as_ptr(), self.within(store), U::MAGIC).is_null() };
        checked.then(|| unsafe { Asset::checked(self.bytes(store)) })?
    }

    /// The whole asset, up to its temporary section if that was dropped.
    pub fn bytes<'a>(&'a self, store: &'a Store) -> &'a [u8] {
        let mut size = 0;
        unsafe {
            let bytes = sys::ab_bytes(store.as_ptr(), self.within(store), &mut size);
            store.readable(self.raw, bytes, size)
        }
    }

    pub fn entry(&self, store: &Store) -> Entry {
        unsafe {
            let entry = sys::ab_entry_of(store.as_ptr(), self.within(store));
            Entry::copy(entry.as_ref().expect("a held asset stays loaded"))
        }
    }

    /// The same hold as another kind, if the asset is of it.
    pub fn cast<U: Kind>(self, store: &Store) -> Result<Handle<U>> {
        let handle = self.retype();
        U::check(store, &handle).map(|()| handle.retype())
    }

    fn retype<U>(mut self) -> Handle<U> {
        let (store, raw, kind) = (std::mem::take(&mut self.store), self.raw, PhantomData);
        Handle { store, raw, kind }
    }

    /// The asset in a slot, if it is loaded and of that kind.
    pub fn reference<U: Kind>(&self, store: &Store, slot: Slot) -> Option<Handle<U>> {
        store.reference(self.within(store), slot)
    }

    /// What a slot refers to, loaded or not.
    pub fn reference_id(&self, store: &Store, slot: Slot) -> Option<(Id, ReferenceMode)> {
        let (mut id, mut mode) = (0, ReferenceMode::EAGER);
        let result = unsafe { sys::ab_reference_id(store.as_ptr(), self.within(store), slot, &mut id, &mut mode) };
        (result == ErrorKind::OK).then_some((Id(id), mode))
    }

    /// For the functions of [`sys`]. The hold stays this handle's.
    pub fn as_raw(&self) -> sys::Handle {
        self.raw
    }

    fn key(&self) -> (*const Inner, u32, u32) {
        (self.store.as_ptr(), self.raw.index, self.raw.generation)
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        if let Some(store) = self.store.upgrade() {
            let result = unsafe { sys::ab_retain(store.raw, self.raw) };
            assert!(result == ErrorKind::OK, "the asset has too many holds");
        }
        let (store, raw, kind) = (self.store.clone(), self.raw, PhantomData);
        Handle { store, raw, kind }
    }
}

impl<T> Drop for Handle<T> {
    fn drop(&mut self) {
        if let Some(store) = self.store.upgrade() {
            unsafe { sys::ab_release(store.raw, self.raw) };
        }
    }
}

impl<T, U> PartialEq<Handle<U>> for Handle<T> {
    fn eq(&self, other: &Handle<U>) -> bool {
        self.key() == other.key()
    }
}

impl<T> Eq for Handle<T> {}

impl<T> Hash for Handle<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.raw.fmt(f)
    }
}
