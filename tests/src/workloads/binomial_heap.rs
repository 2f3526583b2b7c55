//! Binomial heaps, whose shape follows from their size.

use std::ptr::NonNull;

use smallscope::Relational;

use super::forests::{Parents, for_each_heap_order, is_heap_order};
use super::{KoratExample, Workload, allocate, any_word, inputs};

pub const WORKLOAD: Workload = Workload {
    name: "binomial_heap",
    title: "Binomial heaps, up to {} nodes",
    size: 7,
    korat: Some(KoratExample {
        class: "binheap.BinomialHeap",
        bounds: |n| vec![n],
    }),
    ours: |n| Box::new(inputs::<Heap>("binomial_heap", n)),
    candidate: |n, choices, tally| {
        let parents = shape(choices.r#gen(n));
        let keys = any_word(choices, parents.len(), n);
        if is_heap_order(&parents, &keys) {
            tally.take(build(&parents, &keys));
        }
    },
    generate: |n, tally| {
        for parents in (0..=n).map(shape) {
            for_each_heap_order(&parents, n, |keys| tally.take(build(&parents, keys)));
        }
    },
};

type Link = Option<NonNull<Node>>;

#[derive(Relational)]
struct Heap {
    first: Link,
    size: usize,
}

#[derive(Relational)]
struct Node {
    child: Link,
    sibling: Link,
    parent: Link,
    degree: usize,
    key: usize,
}

impl Drop for Heap {
    fn drop(&mut self) {
        fn free(mut link: Link) {
            while let Some(node) = link {
                // SAFETY: each node is a leaked box, to which one child or sibling link leads.
                let node = unsafe { Box::from_raw(node.as_ptr()) };
                free(node.child);
                link = node.sibling;
            }
        }
        free(self.first);
    }
}

/// The largest tree comes first. Within a tree, clearing a number's lowest bit gives its parent.
fn shape(size: usize) -> Vec<Option<usize>> {
    let mut parents = Vec::with_capacity(size);
    while let Some(degree) = (size - parents.len()).checked_ilog2() {
        let root = parents.len();
        parents.push(None);
        parents.extend((1..1 << degree).map(|node| Some(root + (node & (node - 1)))));
    }
    parents
}

/// Each node goes in front of its siblings.
fn build(parents: &Parents, keys: &[usize]) -> Heap {
    let (mut first, size) = (None, keys.len());
    let mut nodes: Vec<NonNull<Node>> = Vec::with_capacity(size);
    for (parent, &key) in parents.iter().zip(keys) {
        let parent = parent.map(|up| nodes[up]);
        let front = parent.map_or(&mut first, |mut parent| {
            // SAFETY: the parent was just allocated, and no other reference to it exists.
            let parent = unsafe { parent.as_mut() };
            parent.degree += 1;
            &mut parent.child
        });
        let node = allocate(Node {
            child: None,
            sibling: *front,
            parent,
            degree: 0,
            key,
        });
        nodes.push(*front.insert(node));
    }
    Heap { first, size }
}
