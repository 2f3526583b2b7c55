use crate::{choose, fails, passes};

#[test]
fn append_passes_on_every_ordered_tree_and_pair_of_its_nodes() {
    let catalan = |n| choose(2 * n, n) / (n + 1);
    passes(
        "rctree::append",
        5,
        (1..=5)
            .map(|nodes| catalan(nodes - 1) * nodes * nodes)
            .sum(),
    );
}

#[test]
fn a_shallow_check_lets_a_grandparent_in() {
    fails("rctree::append_shallow_check", 5, "and 3 nodes");
}
