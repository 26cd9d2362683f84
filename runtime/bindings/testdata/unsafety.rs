//! What the runtime cannot check is unsafe. The compiler must give each error that a line names, and no other.
use abuild::*;

pub fn no_validation() -> Result<Store> {
    Store::without_validation(Settings::default()) // E0133
}

pub fn file_that_may_change(store: &Store) -> Result<Mount> {
    store.map("game.pak", &MountOptions::default()) // E0133
}
