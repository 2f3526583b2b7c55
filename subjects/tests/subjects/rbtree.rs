use smallscope_specs::RBTREE;
use smallscope_subjects::rbtree::Tree;

use crate::demo;

/// The demo as a test, for `smallscope check --coverage`.
#[smallscope::test(spec_text(RBTREE.name, RBTREE.text), invariant = "repOk", post = "removePost")]
fn remove(tree: &mut Tree, k: i32) -> bool {
    tree.remove(k)
}

/// The shapes and colourings with `nodes` nodes and `height` black nodes on every path.
fn trees(nodes: u64, height: u32, may_be_red: bool) -> u64 {
    if nodes == 0 {
        return u64::from(height == 0);
    }
    let pairs = |height, may_be_red| -> u64 {
        (0..nodes)
            .map(|left| {
                trees(left, height, may_be_red) * trees(nodes - 1 - left, height, may_be_red)
            })
            .sum()
    };
    let black = if height > 0 {
        pairs(height - 1, true)
    } else {
        0
    };
    black + if may_be_red { pairs(height, false) } else { 0 }
}

/// A tree with a black root, a set of keys for it, and a key to look for.
fn inputs(scope: u64) -> u64 {
    let key_sets = |nodes| (0..nodes).fold(1, |sets, taken| sets * (scope - taken) / (taken + 1));
    let black_rooted = |nodes| {
        (0..4)
            .map(|height| trees(nodes, height, false))
            .sum::<u64>()
    };
    (0..=scope)
        .map(|nodes| black_rooted(nodes) * key_sets(nodes) * scope)
        .sum()
}

#[test]
fn insert_and_remove_pass_on_every_tree() {
    assert_eq!((inputs(5), inputs(8)), (370, 13_384));
    for (name, scope) in [("rbtree::insert", 6), ("rbtree::remove", 8)] {
        let report = demo(name).scope(scope as usize).run().unwrap();
        assert!(report.is_pass(), "{report}");
        assert_eq!(report.inputs(), inputs(scope));
    }
}

#[test]
fn with_keys_each_tree_has_one_input_for_each_key_and_each_gap() {
    let of_size = |nodes| {
        (0..4)
            .map(|height| trees(nodes, height, false))
            .sum::<u64>()
            * (2 * nodes + 1)
    };
    for name in ["rbtree::insert_any_key", "rbtree::remove_any_key"] {
        crate::passes(name, 8, (0..=8).map(of_size).sum());
    }
}

#[test]
fn swapped_colors_fail_alike_on_any_number_of_threads() {
    let [one, several] = [1, 4].map(|threads| {
        demo("rbtree::remove_swapped_colors")
            .threads(threads)
            .run()
            .unwrap()
    });
    assert_eq!(one, several);
    // A smaller tree has no black leaf but its root, so no removal rebalances it.
    assert_eq!(one.counterexamples()[0].size(), 3);
}
