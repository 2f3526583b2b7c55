//! Relations as tries of bit sets, laid out flat in a machine's memory.
//!
//! A relation's first word is the set of atoms in its first column. With two columns or more, 64
//! relations of one column less follow, one for each atom. Only those of the atoms in the first
//! word mean anything, and none of them is empty. So one store empties a relation.

use std::cell::Cell;

use super::op::Logic;

pub(super) const MAX_ARITY: usize = 4;

/// Memory starts with this many zeros, which read as an empty relation of any arity.
pub(super) const RESERVED: usize = words(2);

/// The words that a relation takes.
#[inline(always)]
pub(super) const fn words(arity: usize) -> usize {
    const WORDS: [usize; MAX_ARITY + 1] = [1, 1, 65, 1 + 64 * 65, 1 + 64 * (1 + 64 * 65)];
    WORDS[arity]
}

/// The members of a set, in ascending order.
#[inline(always)]
pub(super) fn bits(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (set != 0).then(|| set.trailing_zeros() as usize % 64);
        set &= set.wrapping_sub(1);
        bit
    })
}

#[inline(always)]
pub(super) fn filter(set: u64, mut keep: impl FnMut(usize) -> bool) -> u64 {
    bits(set).fold(0, |kept, bit| kept | u64::from(keep(bit)) << bit)
}

#[inline(always)]
pub(super) fn is_many(set: u64) -> bool {
    set & set.wrapping_sub(1) != 0
}

/// The atoms that may start a tuple once two relations are combined.
#[inline(always)]
fn possible_heads(logic: Logic, left: u64, right: u64) -> u64 {
    match logic {
        Logic::And => left & right,
        Logic::AndNot => left,
        Logic::Or | Logic::Xor => left | right,
    }
}

/// A relation of two columns.
#[derive(Clone, Copy)]
pub(super) struct Pairs<'m>(&'m [Cell<u64>; words(2)]);

impl Pairs<'_> {
    #[inline(always)]
    pub fn heads(self) -> u64 {
        self.0[0].get()
    }

    #[inline(always)]
    fn cell(&self, atom: usize) -> &Cell<u64> {
        &self.0[1 + atom % 64]
    }

    /// The row of an atom that is known to be in the first column.
    #[inline(always)]
    pub fn row_of_head(self, atom: usize) -> u64 {
        self.cell(atom).get()
    }

    #[inline(always)]
    pub fn row(self, atom: usize) -> u64 {
        self.row_of_head(atom) & (self.heads() >> atom & 1).wrapping_neg()
    }

    #[inline(always)]
    pub fn fill(self, atoms: u64, mut row_of: impl FnMut(usize) -> u64) {
        self.0[0].set(filter(atoms, |atom| {
            let row = row_of(atom);
            self.cell(atom).set(row);
            row != 0
        }));
    }

    #[inline(always)]
    pub fn insert(self, from: usize, to: usize) {
        self.cell(from).set(self.row(from) | 1 << to);
        self.0[0].set(self.heads() | 1 << from);
    }

    #[inline(always)]
    pub fn image(self, set: u64) -> u64 {
        bits(set & self.heads()).fold(0, |image, atom| image | self.row_of_head(atom))
    }

    #[inline(always)]
    pub fn heads_where(self, test: impl Fn(usize, u64) -> bool) -> u64 {
        filter(self.heads(), |atom| test(atom, self.row_of_head(atom)))
    }

    #[inline(always)]
    pub fn reach(self, from: u64) -> u64 {
        let (mut reached, mut pending) = (0, from & self.heads());
        let mut unvisited = self.heads();
        while let Some(atom) = bits(pending).next() {
            unvisited &= !(1 << atom);
            reached |= self.row_of_head(atom);
            pending = (from | reached) & unvisited;
        }
        reached
    }

    /// `left` may be `self`. Each operation gets a loop of its own.
    #[inline(never)]
    pub fn combine(self, logic: Logic, left: Pairs, right: Pairs) {
        let atoms = possible_heads(logic, left.heads(), right.heads());
        match logic {
            Logic::And => self.fill(atoms, |at| left.row_of_head(at) & right.row_of_head(at)),
            Logic::AndNot => self.fill(atoms, |at| left.row_of_head(at) & !right.row(at)),
            Logic::Or => self.fill(atoms, |at| left.row(at) | right.row(at)),
            Logic::Xor => self.fill(atoms, |at| left.row(at) ^ right.row(at)),
        }
    }

    /// Transposes the rows of the atoms in `set`.
    pub fn transpose(self, of: Pairs, set: u64) {
        let mut heads = 0_u64;
        for from in bits(of.heads() & set) {
            let row = of.row_of_head(from);
            for to in bits(row) {
                let so_far = self.row_of_head(to) & (heads >> to & 1).wrapping_neg();
                self.cell(to).set(so_far | 1 << from);
            }
            heads |= row;
        }
        self.0[0].set(heads);
    }

    /// A search that meets an atom whose row is finished takes that row whole.
    pub fn close(self, step: Pairs) {
        let heads = step.heads();
        let mut unfinished = heads;
        // Atoms tend to be numbered from a root outwards, so the last have the least to reach.
        while let Some(start) = unfinished.checked_ilog2() {
            let mut reached = step.row_of_head(start as usize);
            let mut unvisited = heads & !(1 << start);
            while let Some(atom) = bits(reached & unvisited).next() {
                unvisited &= !(1 << atom);
                if unfinished >> atom & 1 == 1 {
                    reached |= step.row_of_head(atom);
                } else {
                    reached |= self.row_of_head(atom);
                    unvisited &= !self.row_of_head(atom);
                }
            }
            self.cell(start as usize).set(reached);
            unfinished &= !(1 << start);
        }
        self.0[0].set(heads);
    }
}

/// A relation of any arity. The operations write their result to `self`.
#[derive(Clone, Copy)]
pub(super) struct Table<'m> {
    pub memory: &'m [Cell<u64>],
    pub at: usize,
    pub arity: usize,
}

impl<'m> Table<'m> {
    #[inline(always)]
    pub fn heads(self) -> u64 {
        self.memory[self.at].get()
    }

    #[inline(always)]
    pub fn set_heads(self, heads: u64) {
        self.memory[self.at].set(heads);
    }

    #[inline(always)]
    pub fn pairs(self) -> Pairs<'m> {
        let words = self.memory[self.at..].first_chunk();
        Pairs(words.expect("a table lies within memory"))
    }

    #[inline(always)]
    fn place_of(self, atom: usize) -> Self {
        let arity = self.arity - 1;
        let at = self.at + 1 + atom * words(arity);
        Self { at, arity, ..self }
    }

    /// `atom.self`.
    #[inline(always)]
    fn tails(self, atom: usize) -> Self {
        let tails = self.place_of(atom);
        let is_head = self.heads() >> atom & 1 == 1;
        let at = if is_head { tails.at } else { 0 };
        Self { at, ..tails }
    }

    #[inline(always)]
    pub fn build(self, atoms: u64, mut write: impl FnMut(usize, Self)) {
        self.set_heads(filter(atoms, |atom| {
            write(atom, self.place_of(atom));
            self.place_of(atom).heads() != 0
        }));
    }

    pub fn insert(self, head: usize, rest: &mut dyn Iterator<Item = usize>) {
        if let Some(next) = rest.next() {
            self.place_of(head).set_heads(self.tails(head).heads());
            self.place_of(head).insert(next, rest);
        }
        self.set_heads(self.heads() | 1 << head);
    }

    pub fn size(self) -> u64 {
        if self.arity == 1 {
            return self.heads().count_ones().into();
        }
        bits(self.heads()).map(|atom| self.tails(atom).size()).sum()
    }

    /// The atoms of all columns.
    pub fn atoms(self) -> u64 {
        let heads = bits(self.heads()).filter(|_| self.arity > 1);
        heads.fold(self.heads(), |atoms, head| atoms | self.tails(head).atoms())
    }

    pub fn copy(self, from: Self) {
        self.keep_tails(from, !0);
    }

    /// `left` may be `self`.
    pub fn combine(self, logic: Logic, left: Self, right: Self) {
        match self.arity {
            1 => self.set_heads(logic.apply(left.heads(), right.heads())),
            2 => self.pairs().combine(logic, left.pairs(), right.pairs()),
            _ => self.build(
                possible_heads(logic, left.heads(), right.heads()),
                |atom, out| {
                    out.combine(logic, left.tails(atom), right.tails(atom));
                },
            ),
        }
    }

    pub fn join(self, left: Self, right: Self) {
        match (left.arity, right.arity) {
            (1, _) => {
                self.set_heads(0);
                for atom in bits(left.heads() & right.heads()) {
                    self.combine(Logic::Or, self, right.tails(atom));
                }
            }
            (2, 1) => self.set_heads(left.pairs().heads_where(|_, row| row & right.heads() != 0)),
            (2, 2) => {
                let (left, right) = (left.pairs(), right.pairs());
                let row = |atom| right.image(left.row_of_head(atom));
                self.pairs().fill(left.heads(), row);
            }
            _ => self.build(left.heads(), |atom, out| out.join(left.tails(atom), right)),
        }
    }

    pub fn product(self, left: Self, right: Self) {
        match (left.arity, right.arity) {
            (1, 1) => self.pairs().fill(left.heads(), |_| right.heads()),
            (1, _) => self.build(left.heads(), |_, out| out.copy(right)),
            _ => self.build(left.heads(), |at, out| out.product(left.tails(at), right)),
        }
    }

    pub fn keep_heads(self, set: u64, of: Self) {
        let atoms = set & of.heads();
        match self.arity {
            2 => self.pairs().fill(atoms, |at| of.pairs().row_of_head(at)),
            _ => self.build(atoms, |atom, out| out.copy(of.tails(atom))),
        }
    }

    pub fn keep_tails(self, of: Self, set: u64) {
        match self.arity {
            1 => self.set_heads(of.heads() & set),
            2 => {
                let of = of.pairs();
                self.pairs().fill(of.heads(), |at| of.row_of_head(at) & set);
            }
            _ => self.build(of.heads(), |atom, out| out.keep_tails(of.tails(atom), set)),
        }
    }
}
