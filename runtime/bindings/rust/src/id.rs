use crate::error::{c_text, text};
use crate::{sys, Error, ErrorKind, Result};
use std::{fmt, str::FromStr};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub u64);

impl Id {
    /// The ID of an asset's full name, such as "levels/sky.png".
    pub const fn of(name: &str) -> Id {
        let (mut id, mut i) = (0xcbf29ce484222325u64, 0);
        while i < name.len() {
            id = (id ^ name.as_bytes()[i] as u64).wrapping_mul(0x100000001b3);
            i += 1;
        }
        Id(id)
    }
}

/// Parses from, and displays as, 32 hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Guid(pub [u8; 16]);

impl FromStr for Guid {
    type Err = Error;

    fn from_str(digits: &str) -> Result<Guid> {
        let mut guid = sys::Guid::default();
        match unsafe { sys::ab_guid_parse(c_text(digits)?.as_ptr(), &mut guid) } {
            ErrorKind::OK => Ok(Guid(guid.bytes)),
            kind => Err(Error::new(kind, format!("{digits:?} is not a GUID's 32 hex digits"))),
        }
    }
}

impl fmt::Display for Guid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

/// What the index says of an asset.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    pub id: Id,
    pub guid: Guid,
    /// `None` if the pak's names are stripped.
    pub name: Option<String>,
    /// "texture", "raw", a studio's own...
    pub type_name: String,
    /// After decompression.
    pub size: u64,
    pub reference_count: u32,
}

impl Entry {
    pub(crate) unsafe fn copy(entry: &sys::Entry) -> Entry {
        Entry {
            id: Id(entry.id),
            guid: Guid(entry.guid.bytes),
            name: (!entry.name.is_null()).then(|| text(entry.name)),
            type_name: text(entry.type_),
            size: entry.size,
            reference_count: entry.reference_count,
        }
    }
}
