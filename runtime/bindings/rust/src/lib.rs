//! Loads abuild's paks in a game. docs/bindings.md is the manual.
//!
//! A [`Handle`] keeps an asset loaded. What is read from it borrows both the handle and the [`Store`], and all that
//! moves or frees a held asset's bytes takes the store as `&mut`. So no borrow outlives its bytes.
//!
//! ```no_run
//! use abuild::{types::Texture, Id, MountOptions, Settings, Store};
//!
//! const SKY: Id = Id::of("levels/sky.png");
//!
//! let store = Store::new(Settings::default())?;
//! store.mount("forest.pak", &MountOptions::default())?;
//! let handle = store.load::<Texture>(SKY)?;
//! let sky = handle.get(&store);
//! for mip in sky.mips.get(sky.sections())? {
//!     println!("{}x{}: {} bytes", mip.width, mip.height, mip.texels.get(sky.sections())?.len());
//! }
//! # Ok::<(), abuild::Error>(())
//! ```

mod animation;
mod asset;
mod audio;
mod error;
mod handle;
mod hooks;
mod id;
mod mounts;
mod reload;
mod request;
mod sections;
mod settings;
mod store;
mod streaming;
mod unwind;
mod view;

/// The C functions themselves.
#[rustfmt::skip]
pub mod sys;
/// The built-in types of asset.
#[rustfmt::skip]
pub mod types;

pub use animation::Track;
pub use asset::Asset;
pub use audio::decode_adpcm;
pub use error::{Error, Result};
pub use handle::{Handle, Kind, Untyped};
pub use hooks::{Hooks, Loaded};
pub use id::{Entry, Guid, Id};
pub use mounts::{Mount, MountOptions};
pub use reload::{Change, ReloadEvent, ReloadOptions};
pub use request::{Request, Ticket};
pub use sections::Instance;
pub use settings::{Job, Settings};
pub use store::{Frame, Store};
pub use streaming::{Cell, CellEvent, Streamer};
pub use sys::{ChangeKind, LogLevel, Matrix, Range, ReferenceMode, ReloadState, Result as ErrorKind, Transform};
/// What generated declarations are built on. A studio's module names it before its `include!`:
/// `use ::abuild::layout as abuild;`
pub use types::abuild as layout;
pub use view::{Head, View};
