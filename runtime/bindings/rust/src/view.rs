use crate::layout::{tables::Type, Root, Sections};
use crate::types::{Audio, PrefabNode, Texture};
use crate::{asset, error::text, settings, sys};
use crate::{Asset, Error, ErrorKind, Id, Range, Result, Store};
use std::{marker::PhantomData, ops::Deref};

/// An ab_view that is open.
struct Open(Box<sys::View>);

// Nothing changes it before it is closed, and any thread may free memory.
unsafe impl Send for Open {}
unsafe impl Sync for Open {}

impl Open {
    fn bytes(&self) -> &[u8] {
        unsafe { std::slice::from_raw_parts(self.0.bytes.cast(), self.0.size) }
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        unsafe { sys::ab_view_close(&mut *self.0) }
    }
}

fn not_of_type<T: Root>() -> Error {
    let name = unsafe { text(T::TYPE.name.cast()) };
    Error::new(ErrorKind::ARGUMENT, format!("the asset is not of type {name}"))
}

/// An asset that is read without a store: in place, unless it is of an older version or not at a multiple of 16.
pub struct View<'a, T>(Open, PhantomData<&'a [u8]>, PhantomData<fn() -> T>);

impl<'a, T: Root> View<'a, T> {
    /// Checks bytes from anywhere as a load would.
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        // C goes by the magic for its further checks of a built-in type, whatever a schema declares under it.
        let own = &T::TYPE;
        let of: &Type = sys::BUILT_IN.iter().find(|of| of.magic == T::MAGIC).unwrap_or(own);
        let mut view = Box::<sys::View>::default();
        match unsafe { sys::ab_view_open(&settings::plain(), of, bytes.as_ptr().cast(), bytes.len(), &mut *view) } {
            ErrorKind::OK => {
                let view = Open(view);
                asset::open::<T>(view.bytes()).ok_or_else(not_of_type::<T>)?;
                Ok(View(view, PhantomData, PhantomData))
            }
            kind => Err(Error::new(kind, unsafe { text(view.error.as_ptr()) })),
        }
    }

    /// Opens a node's component of this type, if it has one. The sections are the prefab's, and so are its slots.
    pub fn component(node: &PrefabNode, sections: &Sections<'a>) -> Result<Option<Self>> {
        let found = node
            .components
            .get(sections)?
            .iter()
            .find(|component| component.magic == T::MAGIC);
        found
            .map(|component| View::open(component.data.get(sections)?))
            .transpose()
    }

    pub fn get(&self) -> Asset<'_, T> {
        unsafe { Asset::checked(self.0.bytes()) }.expect("a view keeps its type")
    }
}

/// A copy of an asset's structs without its texels, vertices or samples, which are read as ranges. It dereferences to
/// the root struct.
pub struct Head<T>(Open, PhantomData<fn() -> T>);

impl Store {
    pub fn read_head<T: Root>(&self, id: Id) -> Result<Head<T>> {
        let mut view = Box::<sys::View>::default();
        self.check(unsafe { sys::ab_read_head(self.as_ptr(), id.0, &mut *view) })?;
        // The store's settings point into it, and a head may outlive it.
        view.settings = settings::plain();
        let view = Open(view);
        asset::open::<T>(view.bytes()).ok_or_else(not_of_type::<T>)?;
        Ok(Head(view, PhantomData))
    }
}

impl<T: Root> Head<T> {
    fn open(&self) -> (&T, Sections<'_>) {
        asset::open(self.0.bytes()).expect("a head keeps its type")
    }

    /// What the pointers of its structs take. One that leads to what was left out gives an error.
    pub fn sections(&self) -> Sections<'_> {
        self.open().1
    }
}

impl<T: Root> Deref for Head<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.open().0
    }
}

impl Head<Texture> {
    /// Where a mip's texels lie. The range is empty for a level that the texture lacks.
    pub fn mip_range(&self, level: u32) -> Range {
        unsafe { sys::ab_mip_range(&**self, level) }
    }
}

impl Head<Audio> {
    /// Where its samples or encoded bytes lie.
    pub fn range(&self) -> Range {
        unsafe { sys::ab_audio_range(&**self) }
    }
}
