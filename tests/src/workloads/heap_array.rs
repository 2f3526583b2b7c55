//! Binary max-heaps in arrays that may have room to spare.

use smallscope::Relational;

use super::forests::{for_each_heap_order, is_heap_order};
use super::{KoratExample, Workload, any_word, inputs};

pub const WORKLOAD: Workload = Workload {
    name: "heap_array",
    title: "Heap arrays, up to {} cells",
    size: 8,
    korat: Some(KoratExample {
        class: "heaparray.HeapArray",
        bounds: |n| vec![n],
    }),
    ours: |n| Box::new(inputs::<Heap>("heap_array", n).values("Heap.cells", -1..=n as i32)),
    candidate: |n, choices, tally| {
        let length = choices.r#gen(n);
        let size = choices.r#gen(length);
        let keys = any_word(choices, size, n + 1);
        if is_heap_order(&shape(size), &keys) {
            tally.take(build(&keys, length, n));
        }
    },
    generate: |n, tally| {
        for size in 0..=n {
            for_each_heap_order(&shape(size), n + 1, |keys| {
                (size..=n).for_each(|length| tally.take(build(keys, length, n)));
            });
        }
    },
};

#[derive(Relational)]
struct Heap {
    size: usize,
    cells: Vec<i32>,
}

fn shape(size: usize) -> Vec<Option<usize>> {
    let parent = |cell: usize| Some(cell.checked_sub(1)? / 2);
    (0..size).map(parent).collect()
}

/// `keys` are those of a min-heap, and so count down from `largest`.
fn build(keys: &[usize], length: usize, largest: usize) -> Heap {
    let cell = |at: usize| keys.get(at).map_or(-1, |key| (largest - key) as i32);
    Heap {
        size: keys.len(),
        cells: (0..length).map(cell).collect(),
    }
}
