//! The fast evaluator: formulas compiled to straight-line code over bit sets.
//!
//! The stages: `lower` turns terms into a graph in which equal subterms are one node; `lift`
//! replaces loops by operations on whole relations where it can; `schedule` puts each node in the
//! outermost loop that it can stand in; and `execute` runs the result, skipping what reads only
//! relations that are as in the last run.

mod atoms;
mod bits;
mod compare;
mod execute;
mod graph;
mod lift;
mod lower;
mod machine;
mod op;
mod pairs;
mod schedule;
mod table;

pub use machine::{Datum, Machine, Slot};

use rustc_hash::FxHashMap;

use crate::{Formula, Integers, Model, Parent, Relation, Scope, State};
use atoms::Atoms;
use lower::Lowering;
use op::Op;
use schedule::{Code, Schedule};

/// The formulas or the input are beyond a [`Machine`]: use an [`Evaluator`](crate::Evaluator).
///
/// A machine takes first-order formulas without free variables, relations of up to four columns,
/// 64 atoms, and integers that fit in an `i64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DoesNotFit;

/// Formulas, compiled once. Each thread runs them on a [`Machine`] of its own.
#[derive(Clone, Debug)]
pub struct Program {
    code: Code,
    /// Where each formula's value ends up.
    results: Box<[usize]>,
    /// The relations that the formulas read. `None` stands for the union of the signatures.
    inputs: FxHashMap<(State, Option<Relation>), Slot>,
    top_level_sigs: Vec<Relation>,
    /// The scope's integers and strings, and the formulas' strings.
    atoms: Atoms,
    integers: Integers,
    max_seq: usize,
}

impl Program {
    /// Of the scope, only the integers, the strings and `max_seq` matter.
    pub fn compile(model: &Model, scope: &Scope, formulas: &[Formula]) -> Result<Self, DoesNotFit> {
        let mut lowering = Lowering::new(scope)?;
        let roots = formulas.iter().map(|formula| lowering.formula(formula));
        let roots = roots.collect::<Result<Vec<_>, _>>()?;
        let Lowering { graph, atoms, .. } = lowering;
        let mut schedule = Schedule::new(&graph);
        let results = roots.into_iter().map(|root| Ok(schedule.place(root)?.at));
        let results = results.collect::<Result<_, _>>()?;
        let inputs = schedule
            .placed()
            .filter_map(|(node, placed)| match node.op {
                Op::Input(state, relation) => Some(((state, relation), Slot::new(placed))),
                _ => None,
            });
        let is_top_level = |&sig: &_| model.sig(sig).parent == Parent::TopLevel;
        Ok(Self {
            top_level_sigs: (model.sig_ids().filter(is_top_level).map(Relation::Sig)).collect(),
            inputs: inputs.collect(),
            code: schedule.finish(),
            results,
            atoms,
            integers: scope.integers.clone(),
            max_seq: scope.max_seq,
        })
    }

    /// Where a relation's tuples go. Look it up once, not for each input.
    pub fn slot(&self, state: State, relation: Relation) -> Slot {
        let slot = self.inputs.get(&(state, Some(relation)));
        slot.copied().unwrap_or(Slot::UNREAD)
    }

    /// Where the atoms of all signatures go as well, if a formula reads `univ`, `iden` or `*r`.
    pub fn slot_of_objects(&self, state: State) -> Option<Slot> {
        self.inputs.get(&(state, None)).copied()
    }

    pub fn machine(&self) -> Machine {
        Machine::new(self.clone())
    }
}
