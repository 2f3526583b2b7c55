//! Relations of any arity as tries of bit sets, laid out flat in a machine's memory.
//!
//! A relation's first word is the set of atoms in its first column. With two columns or more, 64
//! relations of one column less follow, one for each atom. Only those of the atoms in the first
//! word mean anything, and none of them is empty.

use super::bits::{filter, for_each};
use super::op::Logic;
use super::pairs::{self, Pairs, possible_heads};

pub(super) const MAX_ARITY: usize = 4;

/// It reads as an empty relation of any arity.
static EMPTY: Pairs = [0; 65];

/// The words that a relation takes.
#[inline(always)]
pub(super) const fn words(arity: usize) -> usize {
    const WORDS: [usize; MAX_ARITY + 1] = [1, 1, 65, 1 + 64 * 65, 1 + 64 * (1 + 64 * 65)];
    WORDS[arity]
}

/// The relation that starts at the first of some words.
#[derive(Clone, Copy)]
pub(super) struct Table<'m> {
    pub words: &'m [u64],
    pub arity: usize,
}

/// The place of an operation's result.
pub(super) struct TableMut<'m> {
    pub words: &'m mut [u64],
    pub arity: usize,
}

impl<'m> Table<'m> {
    #[inline(always)]
    pub fn heads(self) -> u64 {
        self.words[0]
    }

    #[inline(always)]
    fn pairs(self) -> &'m Pairs {
        self.words
            .first_chunk()
            .expect("a table lies within memory")
    }

    /// `atom.self`.
    #[inline(always)]
    fn tails(self, atom: usize) -> Self {
        let arity = self.arity - 1;
        let words = match self.heads() >> atom & 1 {
            1 => &self.words[1 + atom * words(arity)..],
            _ => &EMPTY,
        };
        Self { words, arity }
    }

    pub fn size(self) -> u64 {
        let mut size = 0;
        match self.arity {
            1 => size = self.heads().count_ones() as u64,
            2 => for_each!(
                at,
                self.heads(),
                size += self.words[1 + at].count_ones() as u64
            ),
            _ => for_each!(at, self.heads(), size += self.tails(at).size()),
        }
        size
    }

    /// The atoms of all columns.
    pub fn atoms(self) -> u64 {
        let mut atoms = self.heads();
        if self.arity > 1 {
            for_each!(head, self.heads(), atoms |= self.tails(head).atoms());
        }
        atoms
    }
}

/// Has the tails of each atom of a set written, which may leave them empty.
macro_rules! build {
    ($out:ident, $atom:ident, $set:expr, $tails:ident, $write:expr) => {
        $out.words[0] = filter!($atom, $set, {
            let mut $tails = $out.place_of($atom);
            $write;
            $tails.words[0] != 0
        })
    };
}

impl TableMut<'_> {
    #[inline(always)]
    fn pairs(&mut self) -> &mut Pairs {
        self.words
            .first_chunk_mut()
            .expect("a table lies within memory")
    }

    #[inline(always)]
    fn place_of(&mut self, atom: usize) -> TableMut<'_> {
        let arity = self.arity - 1;
        let words = &mut self.words[1 + atom * words(arity)..];
        TableMut { words, arity }
    }

    /// Makes `atom` a head, and gives its tails, to which the caller must add.
    #[inline(always)]
    pub fn tails_to_extend(&mut self, atom: usize) -> TableMut<'_> {
        let was_head = self.words[0] >> atom & 1 == 1;
        self.words[0] |= 1 << atom;
        let tails = self.place_of(atom);
        if !was_head {
            tails.words[0] = 0;
        }
        tails
    }

    /// Adds the tuples of `other`.
    pub fn add(&mut self, other: Table) {
        match self.arity {
            1 => self.words[0] |= other.heads(),
            2 => {
                let (own, other) = (self.pairs(), other.pairs());
                for_each!(
                    at,
                    other[0],
                    own[1 + at] = pairs::row(own, at) | other[1 + at]
                );
                own[0] |= other[0];
            }
            _ => for_each!(
                at,
                other.heads(),
                self.tails_to_extend(at).add(other.tails(at))
            ),
        }
    }

    pub fn combine(&mut self, logic: Logic, left: Table, right: Table) {
        if self.arity == 2 {
            return pairs::combine(self.pairs(), logic, left.pairs(), right.pairs());
        }
        let atoms = possible_heads(logic, left.heads(), right.heads());
        build!(
            self,
            at,
            atoms,
            out,
            out.combine(logic, left.tails(at), right.tails(at))
        );
    }

    pub fn join(&mut self, left: Table, right: Table) {
        match (left.arity, right.arity) {
            (1, _) => {
                self.words[0] = 0;
                for_each!(at, left.heads() & right.heads(), self.add(right.tails(at)));
            }
            (2, 1) => self.words[0] = pairs::preimage(left.pairs(), right.heads()),
            (2, 2) => pairs::join(self.pairs(), left.pairs(), right.pairs()),
            _ => build!(self, at, left.heads(), out, out.join(left.tails(at), right)),
        }
    }

    pub fn product(&mut self, left: Table, right: Table) {
        match left.arity {
            1 => build!(self, at, left.heads(), out, out.restrict(!0, right, !0)),
            _ => build!(
                self,
                at,
                left.heads(),
                out,
                out.product(left.tails(at), right)
            ),
        }
    }

    /// `heads <: of :> tails`.
    pub fn restrict(&mut self, heads: u64, of: Table, tails: u64) {
        match self.arity {
            1 => self.words[0] = heads & of.heads() & tails,
            2 => pairs::restrict(self.pairs(), heads, of.pairs(), tails),
            _ => build!(
                self,
                at,
                heads & of.heads(),
                out,
                out.restrict(!0, of.tails(at), tails)
            ),
        }
    }
}
