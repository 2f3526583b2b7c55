//! The states of the ordered map, against a count of all AA trees.

use smallscope_subjects::Demo;

/// How many AA trees have this many nodes and a root of this level. They are the 2-3 trees.
fn trees(nodes: u64, level: u32) -> u64 {
    let forests = |count: u32, nodes: u64| -> u64 {
        let below = |nodes| trees(nodes, level - 1);
        let pairs = |nodes: u64| {
            (0..=nodes)
                .map(|left| below(left) * below(nodes - left))
                .sum()
        };
        match count {
            2 => pairs(nodes),
            _ => (0..=nodes)
                .map(|left| below(left) * pairs(nodes - left))
                .sum(),
        }
    };
    match (level, nodes) {
        (0, _) => u64::from(nodes == 0),
        (_, 0) => 0,
        (_, 1) => forests(2, 0),
        _ => forests(2, nodes - 1) + forests(3, nodes - 2),
    }
}

#[test]
fn the_search_closes_at_every_tree_over_every_set_of_keys() {
    let keys = 6;
    let shapes = |nodes| (0..4).map(|level| trees(nodes, level)).sum::<u64>();
    let states: u64 = (0..1_u32 << keys)
        .map(|set| shapes(set.count_ones().into()))
        .sum();
    let demo = Demo::named("ordered_map::every_state").unwrap();
    let report = demo.check(keys).run().unwrap();
    assert!(report.is_pass(), "{report}");
    assert_eq!(report.inputs(), 1 + states * 4 * keys as u64);
    assert!(
        report
            .to_string()
            .contains(&format!("closed at {states} states"))
    );
}
