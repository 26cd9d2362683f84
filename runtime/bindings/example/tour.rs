//! A tour of the runtime in Rust. docs/bindings.md says how to run it.
#![deny(unsafe_code)]

use abuild::types::{Atlas, Audio, Clip, Level, Mesh, Skeleton, Texture, TrackProperty};
use abuild::{CellEvent, ChangeKind, ErrorKind, Handle, Hooks, Id, Instance, Loaded, Matrix, MountOptions};
use abuild::{ReloadEvent, ReloadOptions, Result, Settings, Store, Streamer, Transform, Untyped, View};
use std::{path::Path, sync::mpsc, time::Duration};

#[allow(unsafe_code)]
mod items {
    use ::abuild::layout as abuild;
    include!("abuild-out/linux/items.rs");
}
use items::Item;

const WALL: Id = Id::of("wall.png");

fn frame(store: &mut Store) -> Vec<ReloadEvent> {
    let frame = store.update();
    store.frame_done(frame.number);
    std::thread::sleep(Duration::from_millis(1));
    frame.reloads
}

struct Gpu;

/// Stands for a texture on the GPU.
struct Uploaded(usize);

impl Hooks for Gpu {
    type Data = Uploaded;

    fn load(&self, _: &Store, asset: &Loaded) -> Result<Uploaded> {
        let texture = asset.get::<Texture>().expect("a texture");
        let mut bytes = 0;
        for mip in texture.mips.get(texture.sections())? {
            bytes += mip.texels.get(texture.sections())?.len();
        }
        Ok(Uploaded(bytes))
    }
}

fn show_wall(store: &Store, handle: &Handle<Texture>) -> Result<()> {
    let wall = handle.get(store);
    let red = wall.mips.get(wall.sections())?[0].texels.get(wall.sections())?[0];
    let uploaded = handle.data::<Uploaded>(store).expect("an upload").0;
    println!("wall: {}x{}, red {red}, uploaded {uploaded}", wall.width, wall.height);
    Ok(())
}

fn show_item(store: &Store, handle: &Handle<Item>) -> Result<()> {
    let item = handle.get(store);
    let (name, notes) = (item.name.get(item.sections())?, item.notes.get(item.sections())?);
    println!(
        "item: {name}, price {}, rarity {}, notes {notes}",
        item.price, item.rarity.0
    );
    Ok(())
}

fn look_up(store: &Store) -> Result<()> {
    let name = store.find_guid(store.find_name("wall")?.guid)?.name.unwrap_or_default();
    println!("found: {name}, a {}", store.find(WALL)?.type_name);
    println!(
        "sounds: {}",
        store.list(Some("audio"))?.remove(0).name.unwrap_or_default()
    );
    if matches!(store.load::<Untyped>(Id::of("nothing")), Err(error) if error.kind() == ErrorKind::NOT_FOUND) {
        println!("refused: a missing asset");
    }
    if store.load::<Mesh>(WALL).is_err() {
        println!("refused: a texture as a mesh");
    }
    let icons = store.load::<Atlas>(Id::of("icons"))?;
    let icons = icons.get(store);
    println!(
        "sprite: {}",
        icons.find("wall").expect("a sprite").name.get(icons.sections())?
    );
    Ok(())
}

fn ranges(store: &Store) -> Result<()> {
    let mip = store.read_head::<Texture>(WALL)?.mip_range(1);
    let mut now = vec![0; mip.size as usize];
    store.read_range(WALL, mip.offset, &mut now)?;
    let later = store.read_range_async(WALL, mip, 0)?.wait(store)?;
    println!("mip 1: {} bytes, red {} and {}", now.len(), now[0], later[0]);
    Ok(())
}

fn items(store: &mut Store, old_pak: &str) -> Result<()> {
    let axe = store.load::<Item>(Id::of("axe.json"))?;
    show_item(store, &axe)?;
    let icon = axe.reference::<Texture>(store, axe.get(store).icon).expect("an icon");
    println!("icon: {}", icon.entry(store).name.unwrap_or_default());
    let (mut mine, yours) = (Instance::new(store, &axe)?, Instance::new(store, &axe)?);
    let (item, dynamic) = mine.get_mut(store);
    let charges = item.charges.get_mut(dynamic)?;
    *charges -= 1;
    let (item, sections) = yours.get(store);
    println!("charges: {charges} and {}", item.charges.get(&sections)?);

    // This pak has the axe as version 1, which is migrated.
    let options = MountOptions {
        priority: 1,
        ..Default::default()
    };
    let old = store.mount(old_pak, &options)?;
    store.refresh(&axe)?;
    store.unmount(old)?;
    show_item(store, &axe)
}

fn sound(store: &mut Store) -> Result<()> {
    const BEEP: Id = Id::of("beep.wav");
    let (send, receive) = mpsc::channel();
    let request = store.load_async::<Audio>(BEEP, 0)?;
    request.then(store, move |_, loaded| send.send(loaded).expect("a receiver"));
    let beep = loop {
        frame(store);
        if let Ok(loaded) = receive.try_recv() {
            break loaded?;
        }
    };
    let (beep, mut samples) = (beep.get(store), [0; 1024]);
    println!("beep: {} frames from {}", beep.decode(0, &mut samples), samples[0]);

    let (mut block, mut streamed) = (vec![0; beep.block_bytes as usize], [0; 4]);
    store.read_range(BEEP, beep.range().offset, &mut block)?;
    let frames = abuild::decode_adpcm(&block, beep.channels, 0, &mut streamed);
    println!("streamed: {frames} frames from {}", streamed[0]);
    Ok(())
}

fn animate(store: &Store) -> Result<()> {
    let rig = store
        .load_async::<Skeleton>(Id::of("arm.gltf#skeleton/Rig"), 0)?
        .wait(store)?;
    let reach = store.load::<Clip>(Id::of("arm.gltf#clip/Reach"))?;
    let (rig, reach) = (rig.get(store), reach.get(store));
    let mut pose = vec![Transform::default(); rig.bones.count as usize];
    let mut bones = vec![Matrix::default(); pose.len()];
    let mut joints = vec![Matrix::default(); rig.joints.count as usize];
    rig.pose(Some(reach), 0.5, &mut pose)?;
    rig.matrices(&pose, &mut bones)?;
    rig.palette(&bones, &mut joints)?;
    println!("hand: {} {}", joints[1].m[12], joints[1].m[13]);

    let (shoulder, mut place) = (rig.bones.get(rig.sections())?[0].id, [0.0; 3]);
    let track = reach.find(shoulder, TrackProperty::TRANSLATION).expect("a track");
    track.sample(0.25, &mut place);
    println!("shoulder: {}", place[0]);
    Ok(())
}

fn stream(store: &Store) -> Result<()> {
    let mut streamer = Streamer::new(store, &store.load::<Level>(Id::of("world.json"))?, 0)?;
    for x in [5.0, 105.0] {
        let moved = streamer.move_to(store, x, 5.0, 1.0)?;
        for event in moved.into_iter().chain(streamer.wait(store)?) {
            match event {
                CellEvent::Left(cell) => println!("left: {} {}", cell.x, cell.z),
                CellEvent::Arrived(cell) => {
                    let prefab = cell.entities?;
                    let prefab = prefab.get(store);
                    let item = View::<Item>::component(&prefab.nodes.get(prefab.sections())?[0], prefab.sections())?;
                    let item = item.as_ref().map(View::get);
                    let name = item.map_or(Ok("nothing"), |item| item.root().name.get(item.sections()))?;
                    println!("arrived: {} {}, with {name}", cell.x, cell.z);
                }
                _ => {}
            }
        }
    }
    println!(
        "cells: {}, and {} pending",
        streamer.cells(store).len(),
        streamer.pending(store)
    );
    Ok(())
}

fn reload(store: &mut Store, file: &str, wall: &Handle<Texture>) -> Result<()> {
    store.connect(&ReloadOptions {
        file: Some(Path::new(file)),
        ..Default::default()
    })?;
    let changed = |event: &_| matches!(event, ReloadEvent::Change(c) if c.id == WALL && c.kind == ChangeKind::REPLACED);
    while !frame(store).iter().any(changed) {}
    store.disconnect();
    show_wall(store, wall)
}

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().collect();
    if args.len() < 3 {
        eprintln!("usage: tour GAME.pak OLD.pak [RELOAD.txt]");
        std::process::exit(2);
    }
    let mut store = Store::new(Settings::default())?;
    store.register::<Item>()?;
    store.register_hooks("texture", Gpu)?;
    store.mount(&args[1], &MountOptions::default())?;

    let wall = store.load::<Texture>(WALL)?;
    store.drop_temporary(&wall)?;
    store.restore_temporary(&wall)?;
    show_wall(&store, &wall)?;
    look_up(&store)?;
    ranges(&store)?;
    items(&mut store, &args[2])?;
    sound(&mut store)?;
    animate(&store)?;
    stream(&store)?;
    if let Some(file) = args.get(3) {
        reload(&mut store, file, &wall)?;
    }
    drop(wall);
    frame(&mut store);
    store.collect();
    println!("still loaded: {} bytes", store.loaded_size());
    Ok(())
}
