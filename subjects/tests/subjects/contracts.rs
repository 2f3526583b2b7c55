//! Contracts against validators in plain Rust.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use smallscope_subjects::contracts::{FAULTY_REMOVAL, red_black, scattered, tree_of};
use smallscope_subjects::rbtree::Tree;

/// The keys, if the plain validator accepts the tree.
fn valid_keys(tree: &Tree) -> Option<Vec<i32>> {
    let mut keys = Vec::new();
    let verdict = catch_unwind(AssertUnwindSafe(|| tree.assert_valid(&mut keys)));
    verdict.ok().map(|()| keys)
}

/// A balanced tree whose last, incomplete level is red.
fn plan(nodes: usize, black_levels: u32, steps: &mut Vec<(usize, bool)>) {
    if nodes > 0 {
        steps.push((nodes / 2, black_levels == 0));
        plan(nodes / 2, black_levels.saturating_sub(1), steps);
        plan((nodes - 1) / 2, black_levels.saturating_sub(1), steps);
    }
}

#[test]
fn the_invariant_agrees_with_the_validator_on_every_small_change() {
    const NODES: usize = 20;
    let (contract, mut steps) = (red_black("tree", &["tree"]), Vec::new());
    plan(NODES, (NODES + 1).ilog2(), &mut steps);
    let keys = Vec::from_iter((0..NODES as i32).map(|rank| 2 * rank));
    let mut verdicts = BTreeSet::new();
    for node in 0..NODES {
        for (repaints, shift) in [(true, 0), (false, 1), (false, 2), (false, -5)] {
            let (mut steps, mut keys) = (steps.clone(), keys.clone());
            steps[node].1 ^= repaints;
            keys[node] += shift;
            let tree = Tree::from_plan(&steps, &keys);
            let verdict = contract.try_assert(&tree).unwrap();
            assert_eq!(verdict.is_ok(), valid_keys(&tree).is_some(), "{verdict:?}");
            verdicts.insert(verdict.is_ok());
        }
    }
    assert_eq!(verdicts.len(), 2);
}

#[test]
fn a_wrapped_call_agrees_with_the_validator_and_a_reference_set() {
    let contract = red_black("remove", &["tree", "k"]).post("removePost");
    let (keys, mut verdicts) = (BTreeSet::from_iter(scattered(24, 5)), BTreeSet::new());
    for &key in keys.iter().chain(&[-1]) {
        let (mut tree, mut rest) = (tree_of(scattered(24, 5)), keys.clone());
        let (was_there, mut said) = (rest.remove(&key), None);
        let verdict = contract.try_call((&mut tree, key), |(tree, key)| {
            *said.insert(tree.remove_swapped_colors(key))
        });
        let is_right = said == Some(was_there) && valid_keys(&tree) == Some(Vec::from_iter(rest));
        assert_eq!(verdict.unwrap().is_ok(), is_right, "{key}");
        verdicts.insert(is_right);
    }
    assert_eq!(verdicts.len(), 2);
}

#[test]
fn the_faulty_removal_is_caught_in_each_tree() {
    let contract = (FAULTY_REMOVAL.contract)("remove");
    for (nodes, seed) in (16..22).flat_map(|nodes| (0..3).map(move |seed| (nodes, seed))) {
        let verdict = (FAULTY_REMOVAL.judge)(&contract, nodes, seed).unwrap();
        assert!(verdict.is_err(), "{nodes} nodes, seed {seed}");
    }
}
