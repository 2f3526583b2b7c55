//! A relation as a gate for each tuple that it may hold, and the relational operators on those.

use alloy_lite::Atom;

use crate::circuit::{Circuit, Gate};
use crate::limits::MAX_GATES;

const ATOM_BITS: usize = 16;
/// How many atoms a [`Key`] can tell apart.
pub const ATOM_CAPACITY: usize = 1 << ATOM_BITS;

/// A tuple, packed so that keys sort as their tuples do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(u128);

impl Key {
    pub fn of(atoms: &[Atom]) -> Key {
        Key(atoms
            .iter()
            .fold(0, |key, atom| key << ATOM_BITS | atom.index() as u128))
    }

    pub fn atoms(self, arity: usize) -> Vec<Atom> {
        (0..arity)
            .rev()
            .map(|columns| self.without_last(columns).last())
            .collect()
    }

    #[inline(always)]
    pub fn last(self) -> Atom {
        Atom::new(self.0 as usize % ATOM_CAPACITY)
    }

    #[inline(always)]
    pub fn first(self, arity: usize) -> Atom {
        self.without_last(arity - 1).last()
    }

    #[inline(always)]
    pub fn without_last(self, columns: usize) -> Key {
        Key(self.0 >> (ATOM_BITS * columns))
    }

    #[inline(always)]
    fn only_last(self, columns: usize) -> Key {
        Key(self.0 & ((1 << (ATOM_BITS * columns)) - 1))
    }

    #[inline(always)]
    pub fn followed_by(self, rest: Key, rest_arity: usize) -> Key {
        Key(self.0 << (ATOM_BITS * rest_arity) | rest.0)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Matrix {
    pub arity: usize,
    /// Sorted by key, and none is false.
    pub entries: Vec<(Key, Gate)>,
    /// Whether, whatever the inputs, the other columns determine the last.
    pub is_functional: bool,
}

impl Matrix {
    /// The keys must ascend.
    pub fn new(arity: usize, entries: impl IntoIterator<Item = (Key, Gate)>) -> Self {
        let (mut kept, mut least) = (Vec::new(), 0);
        for (key, gate) in entries {
            if !matches!(gate, Gate::FALSE) {
                debug_assert!(key.0 >= least);
                least = key.0.wrapping_add(1);
                kept.push((key, gate));
            }
        }
        Self {
            arity,
            is_functional: kept.len() <= 1,
            entries: kept,
        }
    }

    /// A key may repeat: its tuple is held if any of its gates is true.
    pub fn gathered(circuit: &mut Circuit, arity: usize, mut entries: Vec<(Key, Gate)>) -> Self {
        entries.sort_unstable();
        let groups = entries.chunk_by(|left, right| left.0 == right.0);
        Self::new(
            arity,
            groups.map(|same| (same[0].0, circuit.any(same.iter().map(|entry| entry.1)))),
        )
    }

    #[must_use]
    pub fn functional_if(mut self, is_functional: bool) -> Self {
        self.is_functional |= is_functional;
        self
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn get(&self, key: Key) -> Gate {
        self.entries
            .binary_search_by_key(&key, |entry| entry.0)
            .map_or(Gate::FALSE, |index| self.entries[index].1)
    }

    pub fn gates(&self) -> impl Iterator<Item = Gate> {
        self.entries.iter().map(|entry| entry.1)
    }

    /// Gates of which as many are true as there are tuples. A function has one for each argument.
    pub fn rows(&self, circuit: &mut Circuit) -> Vec<Gate> {
        let rows = self.entries.chunk_by(|left, right| {
            self.is_functional && left.0.without_last(1) == right.0.without_last(1)
        });
        (rows.map(|row| circuit.any(row.iter().map(|entry| entry.1)))).collect()
    }

    /// The entries that start with `atom`.
    fn row(&self, atom: Atom) -> &[(Key, Gate)] {
        let start = self
            .entries
            .partition_point(|entry| entry.0.first(self.arity) < atom);
        let rest = &self.entries[start..];
        &rest[..rest.partition_point(|entry| entry.0.first(self.arity) == atom)]
    }

    /// The tuples for which `keeps` gives a true gate.
    pub fn filtered(&self, circuit: &mut Circuit, keeps: impl Fn(Key) -> Gate) -> Matrix {
        Self::new(
            self.arity,
            self.entries
                .iter()
                .map(|&(key, gate)| (key, circuit.and(gate, keeps(key)))),
        )
        .functional_if(self.is_functional)
    }

    pub fn union(&self, circuit: &mut Circuit, other: &Matrix) -> Matrix {
        match (self.len(), other.len()) {
            (_, 0) => self.clone(),
            (0, _) => other.clone(),
            _ => Self::gathered(
                circuit,
                self.arity,
                [&self.entries[..], &other.entries].concat(),
            ),
        }
    }

    pub fn intersection(&self, circuit: &mut Circuit, other: &Matrix) -> Matrix {
        self.filtered(circuit, |key| other.get(key))
            .functional_if(other.is_functional)
    }

    pub fn overridden(&self, circuit: &mut Circuit, other: &Matrix) -> Matrix {
        let firsts = other
            .entries
            .iter()
            .map(|&(key, gate)| (key.without_last(self.arity - 1), gate));
        let domain = Self::gathered(circuit, 1, firsts.collect());
        let kept = self.filtered(circuit, |key| !domain.get(key.without_last(self.arity - 1)));
        kept.union(circuit, other)
            .functional_if(self.arity > 1 && self.is_functional && other.is_functional)
    }

    pub fn product(&self, circuit: &mut Circuit, other: &Matrix) -> Matrix {
        let pairs = self
            .entries
            .iter()
            .flat_map(|left| other.entries.iter().map(move |right| (left, right)));
        let entries = pairs.map(|(left, right)| {
            (
                left.0.followed_by(right.0, other.arity),
                circuit.and(left.1, right.1),
            )
        });
        Self::new(self.arity + other.arity, entries).functional_if(other.is_functional)
    }

    /// How many pairs of entries a join would meet. The count stops once it passes [`MAX_GATES`].
    pub fn join_cost(&self, other: &Matrix) -> usize {
        let mut cost = 0;
        for (key, _) in &self.entries {
            cost += other.row(key.last()).len();
            if cost > MAX_GATES {
                break;
            }
        }
        cost
    }

    pub fn join(&self, circuit: &mut Circuit, other: &Matrix) -> Matrix {
        let rest = other.arity - 1;
        // A way to a tuple is a pair of entries that meet. Only the ways from one start are sorted
        // together, and then only their negated gates are kept, with the end of each tuple's share.
        let (mut misses, mut tuples) = (Vec::new(), Vec::new());
        let mut ways = Vec::new();
        for same_start in
            (self.entries).chunk_by(|left, right| left.0.without_last(1) == right.0.without_last(1))
        {
            ways.clear();
            for &(left, left_gate) in same_start {
                ways.extend(other.row(left.last()).iter().map(|&(right, right_gate)| {
                    (right.only_last(rest), circuit.and(left_gate, right_gate))
                }));
            }
            ways.sort_unstable_by_key(|way| way.0);
            let start = same_start[0].0.without_last(1);
            for same in ways.chunk_by(|left, right| left.0 == right.0) {
                misses.extend(same.iter().map(|way| !way.1));
                tuples.push((start.followed_by(same[0].0, rest), misses.len()));
            }
        }
        let mut done = 0;
        let entries = tuples.into_iter().map(|(key, end)| {
            let misses = &misses[std::mem::replace(&mut done, end)..end];
            (key, !circuit.all_of(misses))
        });
        Self::new(self.arity + rest - 1, entries)
            .functional_if(rest > 0 && self.is_functional && other.is_functional)
    }

    pub fn transposed(&self) -> Matrix {
        let mut entries: Vec<_> = self
            .entries
            .iter()
            .map(|&(key, gate)| (Key::of(&[key.last(), key.first(2)]), gate))
            .collect();
        entries.sort_unstable();
        Self::new(2, entries)
    }

    pub fn if_else(circuit: &mut Circuit, test: Gate, then: &Matrix, otherwise: &Matrix) -> Matrix {
        let (taken, not_taken) = (
            then.filtered(circuit, |_| test),
            otherwise.filtered(circuit, |_| !test),
        );
        taken
            .union(circuit, &not_taken)
            .functional_if(then.is_functional && otherwise.is_functional)
    }

    pub fn is_subset(&self, circuit: &mut Circuit, other: &Matrix) -> Gate {
        let mut rules: Vec<(Gate, Gate)> = self
            .entries
            .iter()
            .map(|&(key, gate)| (gate, other.get(key)))
            .collect();
        if circuit.read_one_choice(self.gates()) && circuit.read_one_choice(other.gates()) {
            rules = rules
                .iter()
                .map(|&(own, conclusion)| {
                    (widest_premise(circuit, &rules, own, conclusion), conclusion)
                })
                .collect();
        }
        let parts: Vec<Gate> = rules
            .into_iter()
            .map(|(premise, conclusion)| circuit.implies(premise, conclusion))
            .collect();
        circuit.all_of(&parts)
    }

    pub fn has_at_most_one(&self, circuit: &mut Circuit) -> Gate {
        if self.arity == 1 && self.is_functional {
            return Gate::TRUE;
        }
        circuit.at_most_one(&self.gates().collect::<Vec<_>>())
    }
}

/// Every premise that forces `conclusion`. For `a in b.prevs` this turns `a = 3 => b > 3` into
/// `a >= 3 => b > 3`, which propagates before `a` is known.
fn widest_premise(
    circuit: &mut Circuit,
    rules: &[(Gate, Gate)],
    own: Gate,
    conclusion: Gate,
) -> Gate {
    let premises: Vec<Gate> = rules
        .iter()
        .filter(|rule| circuit.is_narrower(rule.1, conclusion))
        .map(|rule| rule.0)
        .collect();
    circuit.any(premises.into_iter().chain([own]))
}
