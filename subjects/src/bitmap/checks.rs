//! Inserting against an array of options, with items that must be dropped once.

use smallscope::Check;
use smallscope::probe::Item;

use super::SLOTS;

type Bitmap = super::Bitmap<Item>;

pub fn insert(name: &str) -> Check {
    inserts(name, Bitmap::insert)
}

pub fn insert_overwriting(name: &str) -> Check {
    inserts(name, Bitmap::insert_overwriting)
}

fn inserts(name: &str, method: fn(&mut Bitmap, usize, Item) -> Option<Item>) -> Check {
    let keys = |map: &Bitmap| Vec::from_iter((0..SLOTS).map(|slot| map.get(slot).map(Item::key)));
    let insert = move |map: &mut Bitmap, slot: usize, item: Item| {
        let mut expected = keys(map);
        expected[slot] = Some(item.key());
        method(map, slot, item);
        assert_eq!(keys(map), expected);
    };
    Check::new(name, &["map", "slot", "item"], insert).values("slot", 0..SLOTS)
}
