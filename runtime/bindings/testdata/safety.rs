//! What the crate must do when safe code abuses it. It runs in the cooked example's folder.
use abuild::types::{Audio, Level, Texture};
use abuild::*;
use std::alloc::{GlobalAlloc, Layout, System};
use std::panic::{catch_unwind, AssertUnwindSafe};
use std::sync::atomic::{AtomicIsize, AtomicUsize, Ordering::SeqCst};
use std::sync::{mpsc, Arc, Mutex};

mod items {
    use ::abuild::layout as abuild;
    include!("../example/abuild-out/linux/items.rs");
}
use items::Item;

const PAK: &str = "abuild-out/linux/game.pak";
const WALL: Id = Id::of("wall.png");
const AXE: Id = Id::of("axe.json");

/// Counts the bytes in use, and spoils those that are freed, so that a use after that shows.
struct Counting;
static LIVE: AtomicIsize = AtomicIsize::new(0);

#[global_allocator]
static HEAP: Counting = Counting;

unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE.fetch_add(layout.size() as isize, SeqCst);
        System.alloc(layout)
    }
    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        LIVE.fetch_sub(layout.size() as isize, SeqCst);
        memory.write_bytes(0xdd, layout.size());
        System.dealloc(memory, layout)
    }
}

fn mounted(settings: Settings) -> Store {
    let store = Store::new(settings).unwrap();
    store.mount(PAK, &MountOptions::default()).unwrap();
    store
}

fn store() -> Store {
    mounted(Settings::default())
}

fn panic_of(f: impl FnOnce()) -> String {
    let panic = catch_unwind(AssertUnwindSafe(f)).expect_err("a panic");
    panic.downcast_ref::<&str>().expect("a message").to_string()
}

#[test]
fn ids_and_guids_are_those_of_c() {
    assert_eq!(Id::of("größe/剣.png").0, unsafe {
        sys::ab_id_of("größe/剣.png\0".as_ptr().cast())
    });
    let guid = store().find(WALL).unwrap().guid;
    assert_eq!(guid.to_string().parse(), Ok(guid));
    assert!("12".parse::<Guid>().is_err());
    assert!(store().find_name("wall\0.png").unwrap_err().to_string().contains("NUL"));
}

#[test]
fn a_handle_is_refused_by_another_store_and_outlives_its_own() {
    let (first, second) = (store(), store());
    let wall = first.load::<Texture>(WALL).unwrap();
    let _twin = second.load::<Texture>(WALL).unwrap();
    assert!(panic_of(|| assert!(wall.bytes(&second).is_empty())).contains("another store"));
    let instance = Instance::new(&first, &wall).unwrap();
    let request = first
        .read_range_async(WALL, Range { offset: 0, size: 9000 }, 0)
        .unwrap();
    let mut streamer = Streamer::new(&first, &first.load::<Level>(Id::of("world.json")).unwrap(), 0).unwrap();
    streamer.move_to(&first, 5.0, 5.0, 1.0).unwrap();
    let head = first.read_head::<Texture>(WALL).unwrap();
    drop(first);
    assert_eq!(head.mip_range(0).size, 64 * 64 * 4);
    assert!(head.mips.get(&head.sections()).unwrap()[0]
        .texels
        .get(&head.sections())
        .is_err());
    drop((wall.clone(), wall, instance, request, streamer, head));
}

#[test]
fn a_wrong_or_unregistered_type_is_an_error_that_holds_nothing() {
    let store = store();
    let message = store.load::<Audio>(WALL).unwrap_err().to_string();
    assert_eq!(message, "wall.png is of type texture, and not audio");
    assert!(store.load::<Item>(AXE).unwrap_err().to_string().contains("register it"));
    assert!(store.read_head::<Audio>(WALL).is_err());
    store.collect();
    assert_eq!(store.loaded_size(), 0);
}

#[test]
fn a_dropped_section_is_out_of_reach_of_every_handle() {
    let mut store = Store::new(Settings::default()).unwrap();
    unsafe { store.map(PAK, &MountOptions::default()) }.unwrap();
    let (wall, plain) = (
        store.load::<Texture>(WALL).unwrap(),
        store.load::<Untyped>(WALL).unwrap(),
    );
    let whole = plain.bytes(&store).to_vec();
    store.drop_temporary(&wall).unwrap();
    assert!(wall.get(&store).sections().temporary.is_empty());
    assert!(plain.bytes(&store).len() < 1000);
    store.restore_temporary(&wall).unwrap();
    assert_eq!(plain.bytes(&store), whole);
}

#[test]
fn damaged_bytes_are_refused_or_read_within_bounds() {
    let store = store();
    let damage = |id, check: &dyn Fn(&[u8]) -> bool| {
        let whole = store.load::<Untyped>(id).unwrap().bytes(&store).to_vec();
        assert!(check(&whole));
        let refused = (0..whole.len().min(200)).filter(|&i| {
            let mut bytes = whole.clone();
            bytes[i] ^= 0x81;
            !check(&bytes)
        });
        assert!(refused.count() > 40);
    };
    let decode = |sound: View<Audio>| sound.get().decode(0, &mut [0; 999]);
    damage(Id::of("beep.wav"), &|bytes| View::open(bytes).map(decode).is_ok());
    // The tables of a studio's type do what its C validator would.
    let known = |item: View<Item>| assert!(item.get().rarity.name().is_some());
    damage(AXE, &|bytes| View::open(bytes).map(known).is_ok());
}

struct Failing(fn() -> Result<()>);

impl Hooks for Failing {
    type Data = ();

    fn load(&self, _: &Store, _: &Loaded) -> Result<()> {
        self.0()
    }

    fn unload(&self, _: ()) {
        panic!("in unload")
    }
}

#[test]
fn a_panic_in_a_hook_goes_round_c() {
    let mut store = store();
    store.register_hooks("texture", Failing(|| panic!("in load"))).unwrap();
    store.register_hooks("audio", Failing(|| Ok(()))).unwrap();
    assert_eq!(panic_of(|| drop(store.load::<Texture>(WALL))), "in load");
    assert_eq!(
        panic_of(|| drop(store.load_async::<Texture>(WALL, 0).unwrap().wait(&store))),
        "in load"
    );
    store.load::<Audio>(Id::of("beep.wav")).unwrap();
    assert_eq!(panic_of(|| assert!(store.collect() > 0)), "in unload");
    assert_eq!(store.loaded_size(), 0);
}

#[test]
fn the_error_of_a_hook_keeps_its_words() {
    let mut store = store();
    store
        .register_hooks("texture", Failing(|| Err(Error::new(ErrorKind::OK, "the GPU is full"))))
        .unwrap();
    let message = store.load::<Texture>(WALL).unwrap_err().to_string();
    assert!(
        message.contains("wall.png") && message.ends_with("the GPU is full"),
        "{message}"
    );
}

/// Keeps an item's icon, and counts how often that was reloaded.
struct Icons(Arc<AtomicUsize>);

impl Hooks for Icons {
    type Data = Handle<Texture>;

    fn load(&self, _: &Store, asset: &Loaded) -> Result<Self::Data> {
        Ok(asset.reference(asset.get::<Item>().unwrap().icon).unwrap())
    }

    fn reference_reloaded(&self, store: &Store, _: &Loaded, icon: &mut Self::Data) {
        self.0.fetch_add(icon.get(store).width as usize, SeqCst);
    }
}

#[test]
fn data_may_hold_handles_and_all_is_freed() {
    let run = || {
        let (mut store, widths) = (store(), Arc::new(AtomicUsize::new(0)));
        store.register::<Item>().unwrap();
        store.register_hooks("item", Icons(widths.clone())).unwrap();
        let axe = store.load::<Item>(AXE).unwrap();
        assert!(axe.data::<u32>(&store).is_none());
        let icon = axe.data::<Handle<Texture>>(&store).unwrap().clone();
        store.drop_temporary(&icon).unwrap();
        store.mount("repainted.pak", &MountOptions::default()).unwrap();
        store.refresh(&icon).unwrap();
        assert_eq!(widths.load(SeqCst), 32);
        assert!(!icon.get(&store).sections().temporary.is_empty());
    };
    run();
    let before = LIVE.load(SeqCst);
    run();
    assert_eq!(LIVE.load(SeqCst), before);
}

#[test]
fn mounted_bytes_last_until_their_last_asset_is_freed() {
    let mut store = store();
    let wall = store.load::<Texture>(WALL).unwrap();
    let whole = wall.bytes(&store).to_vec();
    store.unmount(store.find_mount(PAK).unwrap()).unwrap();
    assert!(store.find(WALL).is_err() && wall.bytes(&store) == whole);
    let before = LIVE.load(SeqCst);
    drop(wall);
    store.trim(0);
    assert!(before - LIVE.load(SeqCst) >= std::fs::metadata(PAK).unwrap().len() as isize);
}

#[test]
fn jobs_run_where_the_game_says() {
    let (jobs, (log, heard)) = (Arc::new(Mutex::new(Vec::new())), mpsc::channel());
    let queue = jobs.clone();
    let mut store = mounted(Settings {
        submit: Some(Box::new(move |job| queue.lock().unwrap().push(job))),
        log: Some(log),
        ..Default::default()
    });
    assert_eq!(heard.try_recv().unwrap().0, LogLevel::INFO);
    let mut request = store.load_async::<Texture>(WALL, 0).unwrap();
    let ticket = store
        .load_async::<Untyped>(AXE, 0)
        .unwrap()
        .then(&store, |_, _| panic!("it was cancelled"));
    assert!(request.poll(&store).is_none());
    let all: Vec<Job> = std::mem::take(&mut jobs.lock().unwrap());
    std::thread::spawn(|| all.into_iter().for_each(Job::run))
        .join()
        .unwrap();
    assert!(store.cancel(ticket) && !store.cancel(ticket));
    store.update();
    assert_eq!(request.poll(&store).unwrap().unwrap().get(&store).width, 64);
}

#[test]
fn threads_share_a_store() {
    fn shared<T: Send + Sync>() {}
    shared::<(
        Store,
        Handle<Item>,
        Instance<Item>,
        Request<Handle>,
        Streamer,
        Head<Item>,
        Asset<Item>,
        Error,
    )>();
    let store = store();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for _ in 0..200 {
                    let wall = store.load_async::<Texture>(WALL, 0).unwrap().wait(&store).unwrap();
                    store.collect();
                    assert_eq!(wall.get(&store).sections().temporary.last(), Some(&255));
                }
            });
        }
    });
}

#[test]
fn a_pak_is_mapped_from_within_a_file() {
    let (pak, path) = (std::fs::read(PAK).unwrap(), "archive");
    std::fs::write(path, [&[0; 12], &pak[..]].concat()).unwrap();
    let (store, range) = (Store::new(Settings::default()).unwrap(), Range { offset: 12, size: 0 });
    unsafe { store.map_file(&std::fs::File::open(path).unwrap(), range, &MountOptions::default()) }.unwrap();
    assert_eq!(store.load::<Texture>(WALL).unwrap().get(&store).width, 64);
}

#[test]
fn a_store_with_a_key_takes_only_what_it_signed() {
    let store = Store::new(Settings {
        public_keys: vec![*include_bytes!("../example/key.bin")],
        ..Default::default()
    })
    .unwrap();
    let options = MountOptions::default();
    assert_eq!(store.mount(PAK, &options).unwrap_err().kind(), ErrorKind::SIGNATURE);
    store.mount("signed.pak", &options).unwrap();
    assert_eq!(store.load::<Texture>(WALL).unwrap().get(&store).width, 32);
}
