//! Runtime contracts on large red-black trees, and fault injection into real calls.

use std::time::Duration;

use smallscope::{Check, Contract, Counterexample, Error, Report};
pub use smallscope_specs::RBTREE as SPEC;
use smallscope_specs::{HEAP, RBTREE};

use crate::heap::Heap;
use crate::rbtree::Tree;

/// A corrupted link may well close a cycle, and no honest call takes this long.
const HANG_AFTER: Duration = Duration::from_millis(100);

type Verdict = Result<Result<(), Counterexample>, Error>;

/// A contract, and one way to use it on a tree.
pub struct TreeContract {
    /// What `judge` did, for a sentence that goes on with the number of trees.
    pub description: &'static str,
    /// Makes the contract under this name.
    pub contract: fn(&str) -> Contract,
    /// Builds a tree from a number of nodes and a seed, and uses the contract on it.
    pub judge: fn(&Contract, usize, usize) -> Verdict,
}

/// Injects faults under a name, into structures up to a size. The closure may adjust the check.
pub type Injection = fn(&str, usize, &dyn Fn(Check) -> Check) -> Result<Report, Error>;

/// Distinct even keys in no order. So an odd one is new.
pub fn scattered(count: usize, seed: usize) -> impl Iterator<Item = i32> {
    // It is 2 mod 3, so cubing permutes its residues.
    const PRIME: u64 = 999_983;
    let numbers = (1..=count as u64).map(move |number| (number * 7_919 + seed as u64) % PRIME);
    numbers.map(|number| 2 * (number.pow(3) % PRIME) as i32)
}

pub fn tree_of(keys: impl Iterator<Item = i32>) -> Tree {
    let mut tree = Tree::default();
    keys.for_each(|key| _ = tree.insert(key));
    tree
}

/// The red-black invariant, of a tree that is the first of `parameters`.
pub fn red_black(name: &str, parameters: &[&str]) -> Contract {
    let contract = Contract::new(name, parameters).spec_text(RBTREE.name, RBTREE.text);
    contract.invariant("repOk")
}

pub const INVARIANT: TreeContract = TreeContract {
    description: "asserted `repOk` of",
    contract: |name| red_black(name, &["tree"]),
    judge: |contract, nodes, seed| contract.try_assert(&tree_of(scattered(nodes, seed))),
};

pub const INSERTION: TreeContract = TreeContract {
    description: "judged one insertion into each of",
    contract: |name| red_black(name, &["tree", "k"]).post("insertPost"),
    judge: |contract, nodes, seed| {
        let mut tree = tree_of(scattered(nodes, seed));
        let key = scattered(nodes, seed).min().unwrap_or(0) + 1;
        let outcome = contract.try_call((&mut tree, key), |(tree, key)| tree.insert(key))?;
        Ok(outcome.map(drop))
    },
};

pub const FAULTY_REMOVAL: TreeContract = TreeContract {
    description: "judged the removals of the largest keys from each of",
    contract: |name| red_black(name, &["tree", "k"]).post("removePost"),
    judge: |contract, nodes, seed| {
        let mut tree = tree_of(scattered(nodes, seed));
        let mut keys = Vec::from_iter(scattered(nodes, seed));
        keys.sort_unstable();
        // Of the last three nodes, one is a black leaf when its turn comes, and needs rebalancing.
        for &key in keys.iter().rev().take(3) {
            let outcome = contract.try_call((&mut tree, key), |(tree, key)| {
                tree.remove_swapped_colors(key)
            })?;
            if let Err(example) = outcome {
                return Ok(Err(example));
            }
        }
        Ok(Ok(()))
    },
};

/// The real calls are those that grow one tree.
pub fn inject_rbtree_insert(
    name: &str,
    size: usize,
    set_up: &dyn Fn(Check) -> Check,
) -> Result<Report, Error> {
    let keys = Vec::from_iter(scattered(size + 1, 0));
    let inputs = (1..keys.len()).map(|nodes| (tree_of(keys[..nodes].iter().copied()), keys[nodes]));
    let check = Check::new(name, &["tree", "k"], Tree::insert_asserting)
        .spec_text(RBTREE.name, RBTREE.text)
        .invariant("repOk")
        .post("insertPost");
    set_up(check.hang_after(HANG_AFTER)).inject_faults(inputs)
}

pub fn inject_heap_pop(
    name: &str,
    size: usize,
    set_up: &dyn Fn(Check) -> Check,
) -> Result<Report, Error> {
    let heap_of = |items| {
        let mut heap = Heap::default();
        scattered(items, 0).for_each(|item| heap.push(item % 100));
        (heap,)
    };
    let check = Check::new(name, &["heap"], Heap::pop_asserting)
        .spec_text(HEAP.name, HEAP.text)
        .invariant("heapOrder")
        .post("popPost");
    set_up(check.hang_after(HANG_AFTER)).inject_faults((1..=size).map(heap_of))
}
