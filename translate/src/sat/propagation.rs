//! Unit propagation with watched literals, for a search whose decisions are made outside.

use std::ops::RangeInclusive;

use super::learning::Learning;
use super::{Cnf, Ladder, Lit};

/// Why a literal is true, or why propagation failed.
#[derive(Clone, Copy)]
pub enum Reason {
    Decision,
    /// A clause of two literals, of which this is the other, false one.
    Binary(Lit),
    /// The clause at this place in the arena.
    Clause(u32),
}

/// A clause that is false: `lit`, and the literals of `reason`.
#[derive(Clone, Copy)]
pub struct Conflict {
    pub(super) lit: Lit,
    pub(super) reason: Reason,
}

#[derive(Clone, Copy)]
pub(super) struct Watch {
    pub clause: u32,
    /// While this literal of the clause is true, the clause needs no visit.
    pub blocker: Lit,
}

#[derive(Clone)]
pub struct Engine {
    /// By literal, with room to spare. A variable is unassigned if neither of its literals is true.
    /// Without optimisation a slice is far quicker to index than a vector.
    truth: Box<[bool]>,
    /// By variable: its level and its reason.
    pub(super) causes: Vec<(u32, Reason)>,
    pub(super) trail: Vec<Lit>,
    pub(super) level_starts: Vec<usize>,
    propagated: usize,
    /// How many assignments were undone: a measure of the work so far.
    pub undone: u64,
    /// Literal `l` implies `implied[implied_starts[l]..implied_starts[l + 1]]`.
    implied: Box<[Lit]>,
    implied_starts: Vec<u32>,
    /// Each clause is its length, and then its literals with the two watched ones first.
    pub(super) arena: Vec<Lit>,
    /// By literal: the clauses to visit when it turns false.
    pub(super) watches: Vec<Vec<Watch>>,
    pub(super) learning: Learning,
}

impl Engine {
    /// `None` if propagation alone refutes the formula.
    pub fn new(cnf: &Cnf) -> Option<Self> {
        let lits = 2 * (cnf.variables + 1);
        let (implied, implied_starts) = implications(cnf, lits);
        let mut engine = Self {
            truth: vec![false; lits].into(),
            causes: vec![(0, Reason::Decision); cnf.variables + 1],
            trail: Vec::with_capacity(cnf.variables + 1),
            level_starts: Vec::new(),
            propagated: 0,
            undone: 0,
            implied,
            implied_starts,
            arena: Vec::new(),
            watches: vec![Vec::new(); lits],
            learning: Learning::default(),
        };
        engine.assign(Lit::TRUE, Reason::Decision);
        for clause in cnf.clauses() {
            match *clause {
                [] => return None,
                [unit] if engine.is_true(!unit) => return None,
                [unit] if !engine.is_true(unit) => engine.assign(unit, Reason::Decision),
                [_] | [_, _] => {}
                _ => _ = engine.attach(clause),
            }
        }
        engine.learning = Learning::new(cnf.variables + 1, engine.arena.len());
        engine.propagate().is_none().then_some(engine)
    }

    pub(super) fn add_variable(&mut self) {
        if self.truth.len() == 2 * self.causes.len() {
            self.truth = [&self.truth[..], &vec![false; self.truth.len()]]
                .concat()
                .into();
        }
        self.causes.push((0, Reason::Decision));
        self.implied_starts.extend([self.implied.len() as u32; 2]);
        self.watches.extend([Vec::new(), Vec::new()]);
        self.learning.is_seen.push(false);
    }

    #[inline(always)]
    pub fn is_true(&self, lit: Lit) -> bool {
        self.truth[lit.0 as usize]
    }

    #[inline(always)]
    pub fn is_assigned(&self, lit: Lit) -> bool {
        self.truth[lit.0 as usize] | self.truth[lit.0 as usize ^ 1]
    }

    pub fn level(&self) -> usize {
        self.level_starts.len()
    }

    /// The options between the ladder's last true rung and its first false one.
    pub fn open_options(&self, ladder: Ladder) -> RangeInclusive<usize> {
        let last_where = |holds: &dyn Fn(Lit) -> bool| {
            let (mut low, mut high) = (0, ladder.options);
            while high - low > 1 {
                let middle = (low + high) / 2;
                match holds(ladder.at_least(middle)) {
                    true => low = middle,
                    false => high = middle,
                }
            }
            low
        };
        last_where(&|rung| self.is_true(rung))..=last_where(&|rung| !self.is_true(!rung))
    }

    /// The option that the ladder's true rungs lead up to.
    #[inline]
    pub fn chosen(&self, ladder: Ladder) -> usize {
        let mut option = 0;
        while option + 1 < ladder.options
            && self.is_true(Lit::positive(ladder.first_variable + option))
        {
            option += 1;
        }
        option
    }

    /// How many assignments were made so far, undone or not.
    pub fn assignments(&self) -> u64 {
        self.undone + self.trail.len() as u64
    }

    /// Opens a level, in which `lit` is true. It must not be false.
    #[inline]
    pub fn decide(&mut self, lit: Lit) {
        self.level_starts.push(self.trail.len());
        self.imply(lit);
    }

    /// Makes `lit` true at this level. It must not be false.
    #[inline]
    pub fn imply(&mut self, lit: Lit) {
        if !self.is_true(lit) {
            self.assign(lit, Reason::Decision);
        }
    }

    /// Opens a level for `lit` and propagates; if that fails, undoes it and gives false.
    pub fn assume(&mut self, lit: Lit) -> bool {
        if self.is_true(!lit) {
            return false;
        }
        self.decide(lit);
        let holds = self.propagate().is_none();
        if !holds {
            self.backtrack(self.level() - 1);
        }
        holds
    }

    #[inline]
    pub fn backtrack(&mut self, level: usize) {
        if let Some(&start) = self.level_starts.get(level) {
            self.undone += (self.trail.len() - start) as u64;
            let mut undone = &self.trail[start..];
            while let [lit, rest @ ..] = undone {
                self.truth[lit.index()] = false;
                undone = rest;
            }
            self.trail.truncate(start);
            self.level_starts.truncate(level);
            self.propagated = self.propagated.min(start);
        }
    }

    #[inline]
    pub(super) fn assign(&mut self, lit: Lit, reason: Reason) {
        self.truth[lit.index()] = true;
        self.causes.as_mut_slice()[lit.variable()] = (self.level_starts.len() as u32, reason);
        self.trail.push(lit);
    }

    pub(super) fn attach(&mut self, clause: &[Lit]) -> u32 {
        let place = self.arena.len() as u32;
        self.arena.push(Lit(clause.len() as u32));
        self.arena.extend_from_slice(clause);
        self.watches[clause[0].index()].push(Watch {
            clause: place,
            blocker: clause[1],
        });
        self.watches[clause[1].index()].push(Watch {
            clause: place,
            blocker: clause[0],
        });
        place
    }

    pub(super) fn clause(&self, place: u32) -> &[Lit] {
        let start = place as usize + 1;
        &self.arena[start..start + self.arena[start - 1].index()]
    }

    pub fn propagate(&mut self) -> Option<Conflict> {
        while let Some(&lit) = self.trail.get(self.propagated) {
            self.propagated += 1;
            let starts = self.implied_starts.as_slice();
            let (mut next, end) = (starts[lit.index()], starts[lit.index() + 1]);
            while next < end {
                let implied = self.implied[next as usize];
                next += 1;
                if !self.is_true(implied) {
                    if self.is_true(!implied) {
                        return Some(Conflict {
                            lit: implied,
                            reason: Reason::Binary(!lit),
                        });
                    }
                    self.assign(implied, Reason::Binary(!lit));
                }
            }
            if !self.watches.as_slice()[(!lit).index()].is_empty()
                && let Some(conflict) = self.visit_watches(!lit)
            {
                return Some(conflict);
            }
        }
        None
    }

    #[inline]
    fn visit_watches(&mut self, falsified: Lit) -> Option<Conflict> {
        let mut watches = std::mem::take(&mut self.watches[falsified.index()]);
        let mut conflict = None;
        let (mut index, list) = (0, watches.as_mut_slice());
        let mut kept = list.len();
        while index < kept {
            let watch = &mut list[index];
            index += 1;
            if self.is_true(watch.blocker) {
                continue;
            }
            let (arena, start) = (self.arena.as_mut_slice(), watch.clause as usize + 1);
            let other = Lit(arena[start].0 ^ arena[start + 1].0 ^ falsified.0);
            watch.blocker = other;
            if self.truth[other.index()] {
                continue;
            }
            let (mut spare, end) = (start + 2, start + arena[start - 1].index());
            while spare < end && self.truth[(!arena[spare]).index()] {
                spare += 1;
            }
            if spare < end {
                let replacement = arena[spare];
                (arena[start], arena[start + 1], arena[spare]) = (other, replacement, falsified);
                self.watches.as_mut_slice()[replacement.index()].push(*watch);
                (index, kept) = (index - 1, kept - 1);
                list[index] = list[kept];
            } else if self.is_true(!other) {
                conflict = Some(Conflict {
                    lit: other,
                    reason: Reason::Clause(watch.clause),
                });
                break;
            } else {
                self.assign(other, Reason::Clause(watch.clause));
            }
        }
        watches.truncate(kept);
        self.watches[falsified.index()] = watches;
        conflict
    }
}

/// What each literal implies through clauses of two literals.
fn implications(cnf: &Cnf, lits: usize) -> (Box<[Lit]>, Vec<u32>) {
    let mut pairs = Vec::new();
    let mut starts = vec![0_u32; lits + 1];
    let places = starts.as_mut_slice();
    for clause in cnf.clauses() {
        if let [first, second] = *clause {
            places[(!first).index()] += 1;
            places[(!second).index()] += 1;
            pairs.push([first, second]);
        }
    }
    let mut lit = 0;
    while lit < lits {
        places[lit + 1] += places[lit];
        lit += 1;
    }
    let mut implied: Box<[Lit]> = vec![Lit::TRUE; places[lits] as usize].into();
    let mut pairs = pairs.as_slice();
    while let &[[first, second], ref rest @ ..] = pairs {
        places[(!first).index()] -= 1;
        implied[places[(!first).index()] as usize] = second;
        places[(!second).index()] -= 1;
        implied[places[(!second).index()] as usize] = first;
        pairs = rest;
    }
    (implied, starts)
}
