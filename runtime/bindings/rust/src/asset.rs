use crate::layout::{Root, Sections};
use crate::types::{Atlas, AtlasSprite, Texture};
use crate::{error::c_text, sys, Range};
use std::mem::size_of;
use std::ops::Deref;

pub(crate) const HEADER_SIZE: usize = 48;

fn word(bytes: &[u8], index: usize) -> Option<u32> {
    Some(u32::from_ne_bytes(
        bytes.get(4 * index..4 * index + 4)?.try_into().ok()?,
    ))
}

/// Where a section starts and ends, by an asset's header.
pub(crate) fn extent(header: &[u8], section: usize) -> Option<(usize, usize)> {
    let (start, size) = (word(header, 6 + 2 * section)?, word(header, 7 + 2 * section)?);
    Some((start as usize, start.checked_add(size)? as usize))
}

/// The root and sections of an asset whose bytes may stop early. It trusts nothing: the type that C checked may be
/// another with the same magic.
pub(crate) fn open<T: Root>(bytes: &[u8]) -> Option<(&T, Sections<'_>)> {
    let section = |i| extent(bytes, i).map(|(start, end)| &bytes[start.min(bytes.len())..end.min(bytes.len())]);
    let (static_, dynamic, temporary) = (section(0)?, section(1)?, section(2)?);
    let fits = static_.len() >= size_of::<T>() && static_.as_ptr() as usize & 15 == 0;
    let sections = Sections {
        static_,
        dynamic,
        temporary,
    };
    (fits && word(bytes, 0)? == T::MAGIC && word(bytes, 1)? == T::VERSION)
        .then(|| (unsafe { &*static_.as_ptr().cast() }, sections))
}

/// An asset that the runtime has validated, read in place. It dereferences to its root struct.
pub struct Asset<'a, T> {
    root: &'a T,
    sections: Sections<'a>,
}

impl<'a, T: Root> Asset<'a, T> {
    /// The C helpers follow pointers unchecked, so C must have accepted the bytes as a type with T's magic.
    pub(crate) unsafe fn checked(bytes: &'a [u8]) -> Option<Self> {
        open(bytes).map(|(root, sections)| Asset { root, sections })
    }

    pub fn root(&self) -> &'a T {
        self.root
    }

    /// What the pointers of its structs take. A temporary section that was dropped is empty.
    pub fn sections(&self) -> &Sections<'a> {
        &self.sections
    }
}

impl<T> Clone for Asset<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Asset<'_, T> {}

impl<T> Deref for Asset<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.root
    }
}

impl Asset<'_, Texture> {
    /// Where a mip's texels lie. The range is empty for a level that the texture lacks.
    pub fn mip_range(&self, level: u32) -> Range {
        unsafe { sys::ab_mip_range(self.root, level) }
    }
}

impl<'a> Asset<'a, Atlas> {
    /// The sprite with a name such as "icons/axe.png", or with a shorter one that fits no other.
    pub fn find(&self, name: &str) -> Option<&'a AtlasSprite> {
        unsafe { sys::ab_atlas_find(self.root, c_text(name).ok()?.as_ptr()).as_ref() }
    }
}
