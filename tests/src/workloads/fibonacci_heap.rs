//! Fibonacci heaps: any heap-ordered forest, with a pointer to a least root.

use std::ptr::NonNull;

use smallscope::Relational;

use super::forests::{Parents, for_each_heap_order, is_heap_order};
use super::{KoratExample, Tally, Workload, allocate, any_word, for_each_word, inputs};

pub const WORKLOAD: Workload = Workload {
    name: "fibonacci_heap",
    title: "Fibonacci heaps, up to {} nodes",
    size: 5,
    korat: Some(KoratExample {
        class: "fibheap.FibonacciHeap",
        bounds: |n| vec![n],
    }),
    ours: |n| Box::new(inputs::<Heap>("fibonacci_heap", n)),
    candidate: |n, choices, tally| {
        let mut depths = Vec::new();
        for _ in 0..choices.r#gen(n) {
            depths.push(choices.r#gen(deepest_next(&depths)));
        }
        let (parents, keys) = (parents_of(&depths), any_word(choices, depths.len(), n));
        if is_heap_order(&parents, &keys) {
            take_each(&parents, &keys, tally);
        }
    },
    generate: |n, tally| {
        for size in 0..=n {
            let next_depths = |depths: &[usize]| 0..=deepest_next(depths);
            for_each_word(size, next_depths, |depths| {
                let parents = parents_of(depths);
                for_each_heap_order(&parents, n, |keys| take_each(&parents, keys, tally));
            });
        }
    },
};

type Link = Option<NonNull<Node>>;

#[derive(Relational)]
struct Heap {
    first: Link,
    least: Link,
    size: usize,
}

#[derive(Relational)]
struct Node {
    child: Link,
    right: NonNull<Node>,
    left: NonNull<Node>,
    parent: Link,
    degree: usize,
    key: usize,
}

impl Drop for Heap {
    fn drop(&mut self) {
        fn free(first: Link) {
            let mut link = first;
            while let Some(node) = link {
                // SAFETY: each node is a leaked box in one ring, which is walked once.
                let node = unsafe { Box::from_raw(node.as_ptr()) };
                free(node.child);
                link = Some(node.right).filter(|&right| Some(right) != first);
            }
        }
        free(self.first);
    }
}

/// A forest is given by its nodes' depths in preorder.
fn deepest_next(depths: &[usize]) -> usize {
    depths.last().map_or(0, |depth| depth + 1)
}

fn parents_of(depths: &[usize]) -> Vec<Option<usize>> {
    let parent = |node: usize| depths[..node].iter().rposition(|&up| up < depths[node]);
    (0..depths.len()).map(parent).collect()
}

/// One heap for each root that has the least key.
fn take_each(parents: &Parents, keys: &[usize], tally: &mut Tally) {
    let Some(&least) = keys.iter().min() else {
        return tally.take(build(parents, keys, 0));
    };
    for root in (0..keys.len()).filter(|&node| parents[node].is_none() && keys[node] == least) {
        tally.take(build(parents, keys, root));
    }
}

fn build(parents: &Parents, keys: &[usize], least: usize) -> Heap {
    let (mut first, size) = (None, keys.len());
    let mut nodes: Vec<NonNull<Node>> = Vec::with_capacity(size);
    for (parent, &key) in parents.iter().zip(keys) {
        let parent = parent.map(|up| nodes[up]);
        let mut node = allocate(Node {
            child: None,
            right: NonNull::dangling(),
            left: NonNull::dangling(),
            parent,
            degree: 0,
            key,
        });
        // SAFETY: all nodes were just allocated, and no two references to one are live at once.
        unsafe {
            node.as_mut().left = node;
            let mut right = match parent {
                None => *first.get_or_insert(node),
                Some(mut parent) => {
                    parent.as_mut().degree += 1;
                    *parent.as_mut().child.get_or_insert(node)
                }
            };
            let mut left = std::mem::replace(&mut right.as_mut().left, node);
            left.as_mut().right = node;
            node.as_mut().left = left;
            node.as_mut().right = right;
        }
        nodes.push(node);
    }
    let least = nodes.get(least).copied();
    Heap { first, least, size }
}
