//! The sizes of the main specs' CNFs, summed over their layers. A change here shows an encoding
//! that got better or worse.

use std::ops::ControlFlow;

use smallscope_translate::{Cube, Interrupt, Layer};

use crate::engine::{layers, layers_of};
use crate::workloads::WORKLOADS;

fn variables_and_clauses(layers: impl IntoIterator<Item = Layer>) -> (usize, usize) {
    let stats = layers.into_iter().map(|layer| layer.stats());
    stats.fold((0, 0), |sum, own| {
        (sum.0 + own.variables, sum.1 + own.clauses)
    })
}

#[test]
fn commands_keep_their_sizes() {
    let size = |spec, command| variables_and_clauses(layers(spec, command));
    let sizes = [
        size("list", "upTo6"),
        size("binary_tree", "exactly10"),
        size("search_tree", "exactly9"),
        size("red_black_tree", "exactly12"),
        size("graph", "exactly5"),
    ];
    assert_eq!(
        sizes,
        [(105, 84), (142, 419), (428, 1816), (970, 3801), (98, 333)]
    );
}

#[test]
fn demos_keep_their_sizes() {
    let size = |name, scope| {
        let workload = WORKLOADS.iter().find(|own| own.name == name).unwrap();
        variables_and_clauses(layers_of((workload.ours)(scope).problem()))
    };
    assert_eq!(
        [size("merge_sort", 7), size("rbtree_remove", 8)],
        [(168, 140), (1078, 3679)]
    );
}

#[test]
fn cubes_over_wide_cells_are_of_like_size() {
    let interrupt = Interrupt::default();
    let layer = layers("list", "upTo6").pop().unwrap();
    let mut walker = layer.walker();
    let size = |cube: &Cube| {
        let mut count = 0;
        let _ = walker.walk(cube, &interrupt, |_| {
            count += 1;
            ControlFlow::Continue(())
        });
        count
    };
    let sizes: Vec<usize> = layer
        .cubes(100, &interrupt)
        .unwrap()
        .iter()
        .map(size)
        .collect();
    assert_eq!(sizes, [6 * 6 * 6; 6 * 6 * 6]);
}
