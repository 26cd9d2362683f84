//! Prints each asset as a line of JSON, or why it is refused.
mod builtin;
mod every;
mod names;
mod random;

use every::abuild::{self, Aligned, Bool, Error, List, One, Optional, Plain, Sections, Slot, Text};
use every::{Effect, Item, Rarity, State, Traits, Tree, Vertex};

type Json = Result<String, Error>;

trait Dump {
    fn dump(&self, s: &Sections) -> Json;
}

macro_rules! dump {
    ($([$($generics:tt)*] $t:ty, |$v:ident, $s:pat_param| $body:expr;)*) => {$(
        impl<$($generics)*> Dump for $t {
            fn dump(&self, $s: &Sections) -> Json {
                let $v = self;
                $body
            }
        }
    )*};
}

macro_rules! numbers {
    ($($t:ty)*) => { dump!($([] $t, |v, _| Ok(v.to_string());)*); };
}

macro_rules! record {
    ($t:ty: $($field:ident)*) => {
        dump!([] $t, |v, s| {
            let fields = [$(format!("{:?}:{}", stringify!($field), v.$field.dump(s)?)),*];
            Ok(format!("{{{}}}", fields.join(",")))
        };);
    };
}

fn list<T: Dump>(items: &[T], s: &Sections) -> Json {
    let items: Result<Vec<_>, _> = items.iter().map(|item| item.dump(s)).collect();
    Ok(format!("[{}]", items?.join(",")))
}

fn maybe<T: Dump>(item: Option<&T>, s: &Sections) -> Json {
    item.map_or(Ok("null".into()), |item| item.dump(s))
}

fn member<T: Dump>(name: &str, item: Option<&T>, s: &Sections) -> Option<Json> {
    item.map(|item| Ok(format!("{{{:?}:{}}}", name, item.dump(s)?)))
}

numbers!(u8 u16 u32 u64 i8 i16 i32 i64 f32 f64);
record!(Vertex: position bone weights id);
record!(Tree: label children);
record!(State: on health tags extra cooldowns);
record!(Item: on big small rarity traits weight grid links name names rows switches maybe effect effects
    vertices state charges target note stream);
dump! {
    [] Bool, |v, _| Ok(v.get().to_string());
    [] Slot, |v, s| maybe(v.get().as_ref(), s);
    [] Rarity, |v, _| Ok(format!("{:?}", v.name().ok_or(Error::Damaged)?));
    [] Traits, |v, _| {
        let all = [(Traits::HIGH, "high"), (Traits::STACKS, "stacks"), (Traits::CURSED, "cursed")];
        Ok(format!("{:?}", all.iter().filter(|f| v.contains(f.0)).map(|f| f.1).collect::<Vec<_>>()))
    };
    [] Effect, |v, s| member("heal", v.as_heal(), s)
        .or_else(|| member("radius", v.as_radius(), s))
        .or_else(|| member("script", v.as_script(), s))
        .or_else(|| member("tree", v.as_tree(), s))
        .or_else(|| member("pair", v.as_pair(), s))
        .unwrap_or_else(|| Ok("null".into()));
    [T: Dump, const N: usize] [T; N], |v, s| list(v, s);
    [const S: u8] Text<S>, |v, s| Ok(format!("{:?}", v.get(s)?));
    [T: Dump + Plain, const S: u8] List<T, S>, |v, s| list(v.get(s)?, s);
    [T: Dump + Plain, const S: u8] Optional<T, S>, |v, s| maybe(v.get(s)?, s);
    [T: Dump + Plain, const S: u8] One<T, S>, |v, s| v.get(s)?.dump(s);
}

// A change to a copy of the dynamic section shows there alone.
fn change(item: &Item, sections: &Sections) -> Result<(), Error> {
    let mut copy = Aligned::from(sections.dynamic);
    let before = item.state.get(sections)?.health;
    item.state.get_mut(&mut copy)?.health = !before;
    let state = item.state.get(&Sections {
        dynamic: &copy,
        ..*sections
    })?;
    assert_eq!(state.health, !before);
    assert_eq!(item.state.get(sections)?.health, before);
    assert_eq!(state.tags.get(sections).err(), Some(Error::Outside));
    let cooldowns = state.cooldowns.detach(&copy)?;
    cooldowns.get_mut(&mut copy)?.fill(9);
    let own = Sections {
        dynamic: &copy,
        ..*sections
    };
    assert!(cooldowns.get(&own)?.iter().all(|&c| c == 9));
    Ok(())
}

fn main() {
    for path in std::env::args().skip(1) {
        let data = Aligned::from(&std::fs::read(path).unwrap()[..]);
        let moved = Aligned::from(&[&[0; 4], &data[..]].concat()[..]);
        assert!(data.len() < 48 || abuild::open::<Item>(&moved[4..]).err() == Some(Error::Misaligned));
        let json = abuild::open::<Item>(&data).and_then(|(item, sections)| {
            change(item, &sections)?;
            item.dump(&sections)
        });
        match json {
            Ok(json) => println!("{}", json),
            Err(reason) => println!("{:?}", reason),
        }
    }
}
