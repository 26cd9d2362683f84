//! Safe code cannot skip a check. The compiler must give each error that a line names, and no other.
use abuild::types::{Audio, Mesh, Texture};
use abuild::*;

pub fn another_type(store: &Store, handle: &Handle<Texture>) {
    let _: Asset<Mesh> = handle.get(store); // E0308
}

pub fn no_type(store: &Store, handle: &Handle) {
    handle.get(store); // E0599
}

pub fn no_validation(settings: &mut Settings) {
    settings.skip_validation = true; // E0609
}

pub fn samples_of_a_head(head: &Head<Audio>) {
    head.decode(0, &mut []); // E0599
}

pub fn unchecked_root(audio: &Audio) {
    audio.decode(0, &mut []); // E0599
}

pub fn job_system_of_one_thread(settings: &mut Settings, count: std::rc::Rc<u32>) {
    settings.submit = Some(Box::new(move |_| assert!(*count > 0))); // E0277
}

pub fn callback_of_one_thread(store: &Store, request: Request<Handle>, count: std::rc::Rc<u32>) {
    request.then(store, move |_, _| drop(count)); // E0277
}

#[rustfmt::skip]
pub fn options_that_could_not_grow() -> ReloadOptions<'static> {
    ReloadOptions { file: None, address: None, token: None, batch_limit: 0 } // E0063
}
