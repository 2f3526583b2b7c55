//! The map beside std's, until no new state appears. The scope is the number of keys.

use std::collections::BTreeMap;

use smallscope::{Check, Relational};

use super::Map;

/// More calls than the search takes to close, so that nothing else ends it.
const DEPTH: usize = 1000;

#[derive(Relational)]
enum Call {
    Insert(u8),
    Remove(u8),
    Get(u8),
    Floor(u8),
}

#[derive(Default)]
struct Both {
    map: Map<u8, u32>,
    model: BTreeMap<u8, u32>,
    /// Each insertion has a value of its own.
    insertions: u32,
}

type Remove = fn(&mut Map<u8, u32>, u8) -> Option<u32>;

pub(crate) fn every_state(name: &str, _scope: usize) -> Check {
    agrees(name, Map::remove)
}

pub(crate) fn remove_keeping_the_value(name: &str, _scope: usize) -> Check {
    agrees(name, Map::remove_keeping_the_value)
}

fn agrees(name: &str, remove: Remove) -> Check {
    let step = move |Both {
                         map,
                         model,
                         insertions,
                     }: &mut Both,
                     call| match call {
        Call::Insert(key) => {
            *insertions += 1;
            assert_eq!(map.insert(key, *insertions), model.insert(key, *insertions));
        }
        Call::Remove(key) => assert_eq!(remove(map, key), model.remove(&key)),
        Call::Get(key) => assert_eq!(map.get(key), model.get(&key)),
        Call::Floor(key) => {
            let expected = model.range(..=key).next_back();
            assert_eq!(map.floor(key), expected.map(|(&key, value)| (key, value)));
        }
    };
    // The map only moves its values, so all that matters of each is whether it is the model's.
    let state = |Both { map, model, .. }: &Both| {
        let is_right = |(&key, value)| (key, map.get(key) == Some(value));
        (map.levels(), Vec::from_iter(model.iter().map(is_right)))
    };
    Check::sequences(name, Both::default, step)
        .states(state)
        .depth(DEPTH)
        .samples(0)
}
