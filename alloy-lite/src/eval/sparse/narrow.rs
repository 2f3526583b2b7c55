//! Skipping the bindings that cannot give a quantifier's body the value that is sought.
//!
//! In `all a, b: Node | depth[a] = depth[b]`, only a `b` of another depth is a counterexample. So
//! the values of `b` are sorted by depth once, and each `a` looks those up: an index join.

use std::cmp::Ordering;
use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::bindings::{Stamp, Visit};
use super::{Evaluator, Outcome, Rel};
use crate::{
    Comparison, Decl, Expr, ExprKind, Formula, FormulaKind as F, IntExpr, State, TermId, VarId,
};

/// How many parts of a body are searched for clues.
const MAX_PARTS: usize = 64;

/// The bindings under which `body` has `value`.
#[derive(Clone, Copy)]
pub(super) struct Sought<'f> {
    pub body: &'f Formula,
    pub value: bool,
    /// Whether they must come in the order of their bounds.
    pub is_ordered: bool,
}

#[derive(Clone)]
enum Key {
    Int(IntExpr),
    /// It is sorted by its hash, so only its equality tells anything.
    Set(Expr),
}

/// A comparison that holds under every binding that is sought.
struct Clue {
    /// It reads the innermost variable, and `other` does not.
    own: Key,
    other: Key,
    /// Whether `own` may be less than `other`, equal to it, and greater.
    allows: [bool; 3],
}

/// Positions in a bound, by their keys.
type Sorted = Rc<[(i128, usize)]>;

enum Index {
    /// So many bindings were tried without it. It is built once that is as many as it would take.
    Unbuilt(u64),
    Built(Sorted),
    /// Some key has no value.
    Impossible,
}

/// By body, the value that is sought, and variable.
type CluesByBody = FxHashMap<(TermId, bool, VarId), (Formula, Rc<[Clue]>)>;
/// By key, bound, variable and state.
type Indexes = FxHashMap<(TermId, TermId, VarId, State), (Expr, Stamp, Index)>;

/// Each entry holds its terms, so that no other term can take their ids.
#[derive(Default)]
pub(super) struct Narrowing {
    clues: CluesByBody,
    indexes: Indexes,
}

impl<'f> Sought<'f> {
    pub fn in_any_order(body: &'f Formula, value: bool) -> Self {
        Self {
            body,
            value,
            is_ordered: false,
        }
    }
}

impl Key {
    fn id_and_vars(&self) -> (TermId, &[VarId]) {
        match self {
            Key::Int(int) => (int.id(), int.free_vars()),
            Key::Set(set) => (set.id(), set.free_vars()),
        }
    }
}

impl<'a> Evaluator<'a> {
    /// Like [`Self::search`], but it may leave out bindings that are not `sought`.
    pub(super) fn seek(
        &mut self,
        decls: &[Decl],
        sought: Sought,
        visit: Visit<'_, 'a>,
    ) -> Outcome<bool> {
        let Some((last, outer)) = decls.split_last().filter(|(last, _)| last.is_first_order())
        else {
            return self.search(decls, visit);
        };
        let clues = self.clues(sought, last.var);
        if clues.is_empty() {
            return self.search(decls, visit);
        }
        self.search(outer, &mut |this| {
            this.seek_by(&clues, last, sought.is_ordered, visit)
        })
    }

    fn seek_by(
        &mut self,
        clues: &[Clue],
        decl: &Decl,
        is_ordered: bool,
        visit: Visit<'_, 'a>,
    ) -> Outcome<bool> {
        let bound = self.rel(&decl.bound)?;
        let found = clues
            .iter()
            .filter_map(|clue| self.look_up(clue, decl, &bound));
        let Some((sorted, runs)) =
            found.min_by_key(|(_, runs)| runs.iter().map(|run| run.len()).sum::<usize>())
        else {
            let started = self.bindings.clock();
            let is_done = self.search(std::slice::from_ref(decl), visit);
            let tried = self.bindings.clock() - started;
            for clue in clues {
                if let Index::Unbuilt(work) = self.index(clue, decl) {
                    *work += tried;
                }
            }
            return is_done;
        };
        self.spend_on_bindings(decl, runs.iter().map(|run| run.len()).sum())?;
        let positions = runs.into_iter().flatten().map(|rank| sorted[rank].1);
        let value = |position| Rel::single(bound.tuple(position));
        if is_ordered {
            let mut positions = Vec::from_iter(positions);
            positions.sort_unstable();
            return self.visit_each(decl.var, &mut positions.into_iter().map(value), visit);
        }
        self.visit_each(decl.var, &mut positions.map(value), visit)
    }

    /// The index, and the runs in it that the clue allows.
    fn look_up(
        &mut self,
        clue: &Clue,
        decl: &Decl,
        bound: &Rel,
    ) -> Option<(Sorted, [std::ops::Range<usize>; 3])> {
        if matches!(self.index(clue, decl), Index::Unbuilt(work) if *work >= bound.len().max(1) as u64)
        {
            let sorted = self.sorted(&clue.own, decl, bound);
            *self.index(clue, decl) = sorted.map_or(Index::Impossible, Index::Built);
        }
        let Index::Built(sorted) = self.index(clue, decl) else {
            return None;
        };
        let (sorted, other) = (Rc::clone(sorted), self.key(&clue.other).ok()?);
        let end_of = |last: Ordering| sorted.partition_point(|(key, _)| key.cmp(&other) <= last);
        let ends = [
            0,
            end_of(Ordering::Less),
            end_of(Ordering::Equal),
            sorted.len(),
        ];
        let runs = [0, 1, 2].map(|run| ends[run]..ends[run + usize::from(clue.allows[run])]);
        Some((sorted, runs))
    }

    /// It lasts while the other variables of the key and of the bound keep their values.
    fn index(&mut self, clue: &Clue, decl: &Decl) -> &mut Index {
        let (id, vars) = clue.own.id_and_vars();
        let others = vars.iter().filter(|&&var| var != decl.var);
        let now = (self.bindings).latest(others.chain(decl.bound.free_vars()).copied());
        let fresh = || (decl.bound.clone(), now, Index::Unbuilt(0));
        let key = (id, decl.bound.id(), decl.var, self.state);
        let entry = self.narrowing.indexes.entry(key).or_insert_with(fresh);
        if entry.1 != now {
            *entry = fresh();
        }
        &mut entry.2
    }

    fn sorted(&mut self, key: &Key, decl: &Decl, bound: &Rel) -> Outcome<Sorted> {
        let mut keys = Vec::with_capacity(bound.len());
        self.visit_each(
            decl.var,
            &mut bound.tuples().map(Rel::single),
            &mut |this| {
                keys.push((this.key(key)?, keys.len()));
                Ok(false)
            },
        )?;
        keys.sort_unstable();
        Ok(keys.into())
    }

    fn key(&mut self, key: &Key) -> Outcome<i128> {
        match key {
            Key::Int(int) => self.number(int),
            Key::Set(set) => Ok(FxBuildHasher.hash_one(self.rel(set)?.atoms()).into()),
        }
    }

    fn clues(&mut self, sought: Sought, var: VarId) -> Rc<[Clue]> {
        let key = (sought.body.id(), sought.value, var);
        if let Some((_, clues)) = self.narrowing.clues.get(&key) {
            return Rc::clone(clues);
        }
        let (mut parts, mut clues) = (vec![(sought.body, sought.value)], Vec::new());
        for _ in 0..MAX_PARTS {
            let Some((part, value)) = parts.pop() else {
                break;
            };
            match (part.kind(), value) {
                (F::Not(body), _) => parts.push((body, !value)),
                (F::Call(_, body), _) => parts.push((body, value)),
                (F::And(all) | F::Or(all), _) if all.len() == 1 => parts.push((&all[0], value)),
                (F::And(all), true) | (F::Or(all), false) => {
                    parts.extend(all.iter().map(|part| (part, value)));
                }
                (F::Implies(guard, claim), false) => parts.extend([(guard, true), (claim, false)]),
                _ => clues.extend(self.clue(part, value, var)),
            }
        }
        let clues = Rc::from(clues);
        (self.narrowing.clues).insert(key, (sought.body.clone(), Rc::clone(&clues)));
        clues
    }

    fn clue(&mut self, part: &Formula, value: bool, var: VarId) -> Option<Clue> {
        const EQUAL: [bool; 3] = [false, true, false];
        let ints = |left: &IntExpr, right: &IntExpr| [left, right].map(|int| Key::Int(int.clone()));
        let (mut sides, when_true) = match part.kind() {
            F::Compare(Comparison::Equal, left, right) => (ints(left, right), EQUAL),
            F::Compare(Comparison::Less, left, right) => (ints(left, right), [true, false, false]),
            F::Compare(Comparison::LessOrEqual, left, right) => {
                (ints(left, right), [true, true, false])
            }
            F::Equal(left, right) => match (left.kind(), right.kind()) {
                (ExprKind::Int(left), ExprKind::Int(right)) => (ints(left, right), EQUAL),
                _ if !value || self.is_wide(left) || self.is_wide(right) => return None,
                _ => ([left, right].map(|set| Key::Set(set.clone())), EQUAL),
            },
            _ => return None,
        };
        let mut allows = when_true.map(|is_true| is_true == value);
        match sides
            .each_ref()
            .map(|side| side.id_and_vars().1.contains(&var))
        {
            [true, false] => {}
            [false, true] => {
                sides.reverse();
                allows.reverse();
            }
            _ => return None,
        }
        let [own, other] = sides;
        Some(Clue { own, other, allows })
    }
}
