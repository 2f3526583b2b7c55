use crate::{choose, fails, passes, smallest};

/// How many sequences of up to `length` items there are over `values` values.
fn lists(values: u64, length: u32) -> u64 {
    (0..=length).map(|items| values.pow(items)).sum()
}

#[test]
fn the_vector_passes_at_every_length_up_to_its_capacity() {
    passes("array_vec::insert", 4, lists(4, 3) * 4 * 4);
    passes("array_vec::truncate", 4, lists(4, 3) * 4);
}

#[test]
fn a_length_that_is_set_last_shows_when_a_drop_panics() {
    smallest(
        "array_vec::truncate_length_last",
        &["the 1st `drop` panicked", "item 1"],
    );
}

#[test]
fn the_queue_passes_wherever_its_ring_starts() {
    let heads = |len: u64| (0..3).map(|spare| (len + spare).clamp(1, 3)).sum::<u64>();
    let queues = (0..=3)
        .map(|len| 3_u64.pow(len) * heads(len.into()))
        .sum::<u64>();
    passes("deque::push_back", 3, queues * 3);
    passes("deque::pop_front", 3, queues);
}

#[test]
fn a_ring_that_grows_while_it_wraps_counts_a_dead_slot() {
    fails("deque::push_back_without_unwrapping", 2, "holds no item");
}

#[test]
fn the_bitmap_passes_on_every_set_of_slots() {
    let maps = (0..=2).map(|live| choose(4, live) << live).sum::<u64>();
    passes("bitmap::insert", 2, maps * 4 * 2);
    fails("bitmap::insert_overwriting", 1, "never dropped");
}

#[test]
fn the_circle_passes_with_each_sentinel_among_its_nodes() {
    passes("circle::push_back", 4, lists(4, 3) * 4);
    passes("circle::pop_front", 4, lists(4, 3));
    let pairs = (0..=2).map(|len| u64::from(len + 1) * 4_u64.pow(len));
    passes("circle::append", 4, pairs.sum());
    smallest(
        "circle::append_even_if_empty",
        &["(size 2)", "n.next.prev = n"],
    );
}

#[test]
fn the_forest_passes_on_every_labelled_forest() {
    // By Cayley's formula.
    let forests = |nodes: u64| (nodes + 1).pow((nodes as u32).saturating_sub(1));
    passes(
        "forest::add",
        4,
        (0..=4).map(|n| forests(n) * (n + 1)).sum(),
    );
    passes("forest::root", 4, (0..=4).map(|n| forests(n) * n).sum());
    fails("forest::add_numbered_from_zero", 1, "the one new node");
}
