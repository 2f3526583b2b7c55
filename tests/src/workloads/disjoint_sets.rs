//! Union-find forests in an array.

use smallscope::Relational;

use super::{KoratExample, Tally, Workload, any_word, for_each_word, inputs};

pub const WORKLOAD: Workload = Workload {
    name: "disjoint_sets",
    title: "Disjoint sets, up to {} elements",
    size: 5,
    korat: Some(KoratExample {
        class: "disjset.DisjSet",
        bounds: |n| vec![n],
    }),
    ours: |n| Box::new(inputs::<Sets>("disjoint_sets", n).values("Element.rank", 0..n)),
    candidate: |n, choices, tally| {
        let size = choices.r#gen(n);
        let (ranks, parents) = (any_word(choices, size, n), any_word(choices, size, size));
        if (0..size).all(|node| may_hang(&ranks, node, parents[node])) {
            take_if_few_roots(&ranks, &parents, tally);
        }
    },
    generate: |n, tally| {
        for size in 0..=n {
            for_each_word(size, |_| 0..n, |ranks| hang_all(ranks, tally));
        }
    },
};

#[derive(Relational)]
struct Sets {
    elements: Vec<Element>,
    size: usize,
}

#[derive(Relational)]
struct Element {
    #[relational(index = Element)]
    parent: usize,
    rank: usize,
}

fn may_hang(ranks: &[usize], node: usize, parent: usize) -> bool {
    parent == node || ranks[node] < ranks[parent]
}

fn hang_all(ranks: &[usize], tally: &mut Tally) {
    let options = |parents: &[usize]| {
        let node = parents.len();
        (0..ranks.len()).filter(move |&parent| may_hang(ranks, node, parent))
    };
    for_each_word(ranks.len(), options, |parents| {
        take_if_few_roots(ranks, parents, tally);
    });
}

fn take_if_few_roots(ranks: &[usize], parents: &[usize], tally: &mut Tally) {
    let size = ranks.len();
    let roots = (0..size).filter(|&node| parents[node] == node).count();
    if roots <= ranks.iter().filter(|&&rank| rank == 0).count() {
        let element = |(&parent, &rank)| Element { parent, rank };
        let elements = parents.iter().zip(ranks).map(element).collect();
        tally.take(Sets { elements, size });
    }
}
