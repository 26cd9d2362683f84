use crate::{layout, ErrorKind};
use std::ffi::{CStr, CString};
use std::fmt;
use std::os::raw::c_char;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Error {
        let message = message.into();
        Error { kind, message }
    }

    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<layout::Error> for Error {
    fn from(error: layout::Error) -> Error {
        let kind = match error {
            layout::Error::Version { .. } => ErrorKind::VERSION,
            layout::Error::ByteOrder => ErrorKind::BYTE_ORDER,
            layout::Error::Type | layout::Error::Misaligned | layout::Error::Outside => ErrorKind::ARGUMENT,
            layout::Error::TooShort | layout::Error::Damaged => ErrorKind::DAMAGED,
        };
        Error::new(kind, error.to_string())
    }
}

/// Copies a string of C's, which may be null.
pub(crate) unsafe fn text(text: *const c_char) -> String {
    if text.is_null() {
        return String::new();
    }
    CStr::from_ptr(text).to_string_lossy().into_owned()
}

pub(crate) fn c_text(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| Error::new(ErrorKind::ARGUMENT, format!("{text:?} has a NUL in it")))
}

pub(crate) fn utf8(path: &std::path::Path) -> Result<&str> {
    let refuse = || Error::new(ErrorKind::ARGUMENT, format!("{path:?} is not UTF-8: rename it"));
    path.to_str().ok_or_else(refuse)
}

/// A string for C that is null where there is none.
pub(crate) struct MaybeText(Option<CString>);

impl MaybeText {
    pub(crate) fn new(text: Option<&str>) -> Result<MaybeText> {
        Ok(MaybeText(text.map(c_text).transpose()?))
    }

    pub(crate) fn as_ptr(&self) -> *const c_char {
        self.0.as_ref().map_or(std::ptr::null(), |text| text.as_ptr())
    }
}
