//! The cache, driven through its methods beside a reference model in plain Rust. There is no spec.

use smallscope::{Check, Relational};

use super::Cache;

const CAPACITY: usize = 2;

/// One more than the cache has room for.
#[derive(Clone, Copy, PartialEq, Relational)]
enum Key {
    A,
    B,
    C,
}

#[derive(Relational)]
enum Call {
    Put { key: Key, value: bool },
    Get { key: Key },
}

type Put = fn(&mut Cache<bool>, u8, bool) -> Option<bool>;

/// The entries, least recently used first.
#[derive(Default)]
struct Model(Vec<(Key, bool)>);

impl Model {
    fn take(&mut self, key: Key) -> Option<bool> {
        let position = self.0.iter().position(|entry| entry.0 == key)?;
        Some(self.0.remove(position).1)
    }

    fn get(&mut self, key: Key) -> Option<bool> {
        self.take(key).inspect(|&value| self.0.push((key, value)))
    }

    fn put(&mut self, key: Key, value: bool) -> Option<bool> {
        let old = self.take(key);
        if self.0.len() == CAPACITY {
            self.0.remove(0);
        }
        self.0.push((key, value));
        old
    }
}

pub fn against_model(name: &str, _scope: usize) -> Check {
    agrees(name, Cache::put)
}

pub fn against_model_without_refresh(name: &str, _scope: usize) -> Check {
    agrees(name, Cache::put_without_refresh)
}

fn agrees(name: &str, put: Put) -> Check {
    let start = || (Cache::new(CAPACITY), Model::default());
    let step = move |(cache, model): &mut (Cache<bool>, Model), call| {
        let (actual, expected) = match call {
            Call::Put { key, value } => (put(cache, key as u8, value), model.put(key, value)),
            Call::Get { key } => (cache.get(key as u8).copied(), model.get(key)),
        };
        assert_eq!(actual, expected, "the cache, on the left, and the model");
        actual
    };
    Check::sequences(name, start, step)
        .interchangeable("Key")
        .samples(0)
}
