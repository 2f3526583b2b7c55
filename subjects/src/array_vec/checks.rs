//! The vector's methods against those of a `Vec`, with items whose `drop` may panic.

use smallscope::Check;
use smallscope::probe::Item;

type ArrayVec = super::ArrayVec<Item, 3>;

fn keys(vector: &ArrayVec) -> Vec<u8> {
    vector.as_slice().iter().map(Item::key).collect()
}

pub fn insert(name: &str) -> Check {
    let insert = |vector: &mut ArrayVec, at: usize, item: Item| {
        let mut expected = keys(vector);
        let fits = expected.len() < 3 && at <= expected.len();
        if fits {
            expected.insert(at, item.key());
        }
        assert_eq!(vector.insert(at, item).is_ok(), fits);
        assert_eq!(keys(vector), expected);
    };
    Check::new(name, &["vector", "at", "item"], insert)
}

pub fn truncate(name: &str) -> Check {
    truncates(name, ArrayVec::truncate)
}

pub fn truncate_length_last(name: &str) -> Check {
    truncates(name, ArrayVec::truncate_length_last)
}

fn truncates(name: &str, method: fn(&mut ArrayVec, usize)) -> Check {
    let truncate = move |vector: &mut ArrayVec, len: usize| {
        let mut expected = keys(vector);
        expected.truncate(len);
        method(vector, len);
        assert_eq!(keys(vector), expected);
    };
    Check::new(name, &["vector", "len"], truncate)
}
