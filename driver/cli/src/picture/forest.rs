//! Choosing the pointers that make the boxes a forest.

use std::collections::BTreeMap;

use super::field::Field;

/// The pointer by which a box hangs from another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Branch {
    pub from: usize,
    pub field: usize,
    pub item: usize,
}

/// In the order in which they are followed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Single,
    /// A collection of its owner's own type.
    Children,
    /// Any other collection. It waits for all else, so a tree in an arena is drawn as a tree.
    Arena,
}

struct Search<'a> {
    fields: &'a [Vec<Field<'a>>],
    is_reached: Vec<bool>,
    branches: BTreeMap<usize, Branch>,
    /// The boxes whose arenas have not been followed yet.
    waiting: Vec<usize>,
}

/// By the box that hangs.
pub fn branches(fields: &[Vec<Field>]) -> BTreeMap<usize, Branch> {
    let mut search = Search {
        fields,
        is_reached: vec![false; fields.len()],
        branches: BTreeMap::new(),
        waiting: Vec::new(),
    };
    for root in 0..fields.len() {
        if !std::mem::replace(&mut search.is_reached[root], true) {
            search.descend(root);
        }
        while let Some(owner) = search.waiting.pop() {
            search.spread(owner, Kind::Arena);
        }
    }
    search.branches
}

impl Search<'_> {
    fn descend(&mut self, from: usize) {
        self.waiting.push(from);
        for (to, branch) in self.pointers(from, Kind::Single) {
            if self.claim(to, branch) {
                self.descend(to);
            }
        }
        self.spread(from, Kind::Children);
    }

    /// The items of a collection stand side by side, whatever links they have among themselves.
    fn spread(&mut self, from: usize, kind: Kind) {
        let mut items = self.pointers(from, kind);
        items.retain(|&(to, branch)| self.claim(to, branch));
        for (item, _) in items {
            self.descend(item);
        }
    }

    fn claim(&mut self, to: usize, branch: Branch) -> bool {
        let is_new = !std::mem::replace(&mut self.is_reached[to], true);
        self.branches.extend(is_new.then_some((to, branch)));
        is_new
    }

    fn pointers(&self, from: usize, kind: Kind) -> Vec<(usize, Branch)> {
        let kind_of = |field: &Field| match (field.declared.is_single(), field.is_onward) {
            (true, _) => Kind::Single,
            (false, true) => Kind::Children,
            (false, false) => Kind::Arena,
        };
        let fields = self.fields[from].iter().enumerate();
        fields
            .filter(|(_, field)| !field.is_back_link && kind_of(field) == kind)
            .flat_map(|(field, Field { pointers, .. })| {
                let pointers = pointers.iter().enumerate();
                pointers.map(move |(item, pointer)| (pointer.to, Branch { from, field, item }))
            })
            .collect()
    }
}
