use crate::error::{c_text, utf8, MaybeText};
use crate::settings::Rest;
use crate::{sys, Entry, Error, ErrorKind, Guid, Id, Result, Store};
use std::borrow::Cow;
use std::os::raw::c_void;
use std::path::Path;

/// Names a mount within its store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mount(u64);

#[derive(Clone, Copy, Debug, Default)]
pub struct MountOptions<'a> {
    /// Where mounts share an ID the higher wins, and among equals the later.
    pub priority: i32,
    /// Maps each entry while it is in use, and not the whole pak at once.
    pub map_on_demand: bool,
    /// Checks the whole pak as it is mounted, and not each part on its first use.
    pub verify_all: bool,
    /// Shows only the assets with one of these extensions, such as "png,wav".
    pub extensions: Option<&'a str>,
    /// What messages and [`Store::find_mount`] call it. The default is its path.
    pub name: Option<&'a str>,
    #[doc(hidden)]
    pub _rest: Rest,
}

unsafe extern "C" fn free_bytes(user: *mut c_void) {
    drop(Box::from_raw(user.cast::<Cow<'static, [u8]>>()));
}

impl Store {
    /// Reads a whole pak or patch into memory, and mounts that. [`Store::map`] reads only what is used.
    pub fn mount(&self, path: impl AsRef<Path>, options: &MountOptions) -> Result<Mount> {
        let (path, mut options) = (path.as_ref().to_owned(), *options);
        let name = path.to_string_lossy();
        options.name = options.name.or(Some(&name));
        match std::fs::read(&path) {
            Ok(bytes) => self.mount_bytes(bytes, &options),
            Err(_) if path.is_dir() => Err(Error::new(ErrorKind::IO, format!("{name} is a folder: use Store::map"))),
            Err(error) => Err(Error::new(ErrorKind::IO, format!("cannot read {name}: {error}"))),
        }
    }

    /// Mounts a `Vec<u8>`, which is freed once it is unmounted and its last asset is, or a `&'static [u8]`.
    pub fn mount_bytes(&self, bytes: impl Into<Cow<'static, [u8]>>, options: &MountOptions) -> Result<Mount> {
        let bytes = Box::new(bytes.into());
        self.mount_with(options, |mut options, mount| unsafe {
            let bytes = Box::into_raw(bytes);
            let slice: &[u8] = &*bytes;
            options.on_close = Some(free_bytes);
            options.user = bytes.cast();
            let result = sys::ab_mount_memory(self.as_ptr(), slice.as_ptr().cast(), slice.len(), &options, mount);
            if result != ErrorKind::OK {
                free_bytes(bytes.cast());
            }
            result
        })
    }

    /// Mounts a pak, a patch or a loose folder in place, with no copy.
    ///
    /// # Safety
    /// Nothing may write into its files while the store uses them. Renaming another file over one, as abuild does,
    /// is harmless.
    pub unsafe fn map(&self, path: impl AsRef<Path>, options: &MountOptions) -> Result<Mount> {
        let path = c_text(utf8(path.as_ref())?)?;
        self.mount_with(options, |options, mount| {
            sys::ab_mount_path(self.as_ptr(), path.as_ptr(), &options, mount)
        })
    }

    /// Mounts a pak at any offset of an open file, as in an APK. A size of 0 means the rest of the file.
    ///
    /// # Safety
    /// As for [`Store::map`].
    #[cfg(unix)]
    pub unsafe fn map_file(&self, file: &std::fs::File, range: crate::Range, options: &MountOptions) -> Result<Mount> {
        let descriptor = std::os::unix::io::AsRawFd::as_raw_fd(file);
        self.mount_with(options, |options, mount| {
            sys::ab_mount_descriptor(self.as_ptr(), descriptor, range.offset, range.size, &options, mount)
        })
    }

    fn mount_with(
        &self,
        options: &MountOptions,
        call: impl FnOnce(sys::MountOptions, &mut u64) -> ErrorKind,
    ) -> Result<Mount> {
        let (extensions, name) = (MaybeText::new(options.extensions)?, MaybeText::new(options.name)?);
        let options = sys::MountOptions {
            priority: options.priority,
            map_on_demand: options.map_on_demand.into(),
            verify_all: options.verify_all.into(),
            extensions: extensions.as_ptr(),
            name: name.as_ptr(),
            ..Default::default()
        };
        let mut mount = 0;
        self.check(call(options, &mut mount)).map(|()| Mount(mount))
    }

    pub fn find_mount(&self, name: &str) -> Option<Mount> {
        let mut mount = 0;
        let result = unsafe { sys::ab_find_mount(self.as_ptr(), c_text(name).ok()?.as_ptr(), &mut mount) };
        (result == ErrorKind::OK).then_some(Mount(mount))
    }

    /// Hides a mount from later look-ups. Assets that were loaded from it stay.
    pub fn unmount(&mut self, mount: Mount) -> Result<()> {
        self.check(unsafe { sys::ab_unmount(self.as_ptr(), mount.0) })
    }

    /// Looks an asset up without loading it.
    pub fn find(&self, id: Id) -> Result<Entry> {
        self.find_with(|entry| unsafe { sys::ab_find(self.as_ptr(), id.0, entry) })
    }

    pub fn find_guid(&self, guid: Guid) -> Result<Entry> {
        self.find_with(|entry| unsafe { sys::ab_find_guid(self.as_ptr(), sys::Guid { bytes: guid.0 }, entry) })
    }

    /// Finds "levels/sky.png" by that name, or else by "sky.png", or else by "sky".
    pub fn find_name(&self, name: &str) -> Result<Entry> {
        let name = c_text(name)?;
        self.find_with(|entry| unsafe { sys::ab_find_name(self.as_ptr(), name.as_ptr(), entry) })
    }

    fn find_with(&self, call: impl FnOnce(&mut sys::Entry) -> ErrorKind) -> Result<Entry> {
        let mut entry = sys::Entry::default();
        self.check(call(&mut entry)).map(|()| unsafe { Entry::copy(&entry) })
    }

    /// Lists the assets of a type such as "texture", or all of them.
    pub fn list(&self, type_name: Option<&str>) -> Result<Vec<Entry>> {
        let name = MaybeText::new(type_name)?;
        let (mut entries, mut count) = (Vec::new(), 0);
        // Another thread may mount more between the count and the copy.
        loop {
            let (buffer, capacity) = (entries.as_mut_ptr(), entries.len());
            self.check(unsafe { sys::ab_list(self.as_ptr(), name.as_ptr(), buffer, capacity, &mut count) })?;
            entries.resize(count, sys::Entry::default());
            if count <= capacity {
                return Ok(entries.iter().map(|entry| unsafe { Entry::copy(entry) }).collect());
            }
        }
    }
}
