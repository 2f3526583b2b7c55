use crate::{choose, factorial, fails, passes};

/// Keys in an order of use, a layout, a `bool` for each, and a capacity with room for them.
fn caches(scope: u64) -> u64 {
    let capacities = |len: u64| scope + 1 - len.max(1);
    (0..=scope)
        .map(|len| choose(scope, len) * factorial(len).pow(2) * (1 << len) * capacities(len))
        .sum()
}

#[test]
fn get_and_put_pass_on_every_cache() {
    passes("lru::get", 3, caches(3) * 3);
    passes("lru::put", 3, caches(3) * 3 * 2);
}

#[test]
fn a_missing_refresh_shows_on_the_older_of_two_entries() {
    fails("lru::put_without_refresh", 4, "becomesNewest");
}

#[test]
fn the_sequences_beside_the_model_are_counted_up_to_renaming_keys() {
    let run = |name| crate::demo(name).run().unwrap();
    // By Burnside's lemma: of the 9 calls, a swap of two keys fixes 3 and a rotation none.
    let classes =
        |length: u32| (9_u64.pow(length) + 3 * 3_u64.pow(length) + 2 * 0_u64.pow(length)) / 6;
    let report = run("lru::against_model");
    assert!(report.is_pass(), "{report}");
    assert_eq!(report.inputs(), (0..=5).map(classes).sum::<u64>());
    // Fill the cache, overwrite the older entry, evict one, and look for it.
    assert_eq!(
        run("lru::against_model_without_refresh").counterexamples()[0].size(),
        5
    );
}
