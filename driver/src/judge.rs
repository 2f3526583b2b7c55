//! Judging the two states of a call by the plan's obligations.

use alloy_lite::{Child, ExprKind, Formula, Machine, Program, Scope, Slot, State};
use smallscope_runtime::Heap;

use crate::Error;
use smallscope_plan::GuardSet;
use smallscope_plan::Plan;
use smallscope_plan::Revision;
use smallscope_plan::Snapshot;
use smallscope_plan::tuples::{self, Writer};

/// One for each thread. It allocates only for an input that a [`Machine`] cannot judge.
pub(crate) struct Judge<'p> {
    plan: &'p Plan,
    /// By `max_seq`; None if the formulas do not fit.
    compiled: Vec<(usize, Option<Compiled>)>,
    /// If not, one machine serves however long the call makes a sequence.
    reads_seq_indices: bool,
    renumbered: Vec<usize>,
    broken: Vec<usize>,
    /// The plan's guards that have not been true yet. Each is evaluated after the obligations.
    unmet_guards: Vec<usize>,
}

struct Compiled {
    machine: Machine,
    before: Writer<Slot>,
    after: Writer<Slot>,
    /// The revision that the machine has as its state before, if it can keep it.
    held: Option<u64>,
    /// The position of the formula that says that `Int` lacks what a condition looks for.
    falls_short: Option<usize>,
}

impl<'p> Judge<'p> {
    pub fn new(plan: &'p Plan) -> Self {
        let mut reads_seq_indices = false;
        for obligation in &plan.obligations {
            Child::Formula(&obligation.formula).for_each_descendant(&mut |term| {
                reads_seq_indices |= matches!(term, Child::Expr(expr) if matches!(expr.kind(), ExprKind::SeqIndices));
            });
        }
        Self {
            plan,
            compiled: Vec::new(),
            reads_seq_indices,
            renumbered: Vec::new(),
            broken: Vec::new(),
            unmet_guards: (0..plan.guards.len()).collect(),
        }
    }

    /// The guards that were true of some input so far.
    pub fn guards_met(&self) -> GuardSet {
        self.unmet_guards
            .iter()
            .fold(GuardSet::MAX, |met, guard| met & !(1 << guard))
    }

    /// The positions of the obligations that do not hold.
    #[inline]
    pub fn broken(&mut self, before: &Heap, after: &Heap) -> Result<&[usize], Error> {
        self.judge(before, None, after)
    }

    /// The same for heaps that one [`Heaps`](super::Heaps) gives, which differ little.
    #[inline]
    pub fn broken_in_turn(
        &mut self,
        before: &Heap,
        revision: &Revision,
        after: &Heap,
    ) -> Result<&[usize], Error> {
        self.judge(before, Some(revision), after)
    }

    #[inline]
    fn judge(
        &mut self,
        before: &Heap,
        revision: Option<&Revision>,
        after: &Heap,
    ) -> Result<&[usize], Error> {
        self.broken.clear();
        if !self.plan.obligations.is_empty() && self.by_machine(before, revision, after).is_none() {
            self.by_evaluator(before, after)?;
        }
        Ok(&self.broken)
    }

    #[inline]
    fn by_machine(
        &mut self,
        before: &Heap,
        revision: Option<&Revision>,
        after: &Heap,
    ) -> Option<()> {
        let plan = self.plan;
        let max_seq = if self.reads_seq_indices {
            tuples::max_seq(plan, after)
        } else {
            plan.problem.scope.max_seq
        };
        let known = self.compiled.iter().position(|known| known.0 == max_seq);
        let position = known.unwrap_or_else(|| {
            let compiled = Compiled::new(plan, max_seq, &self.unmet_guards);
            self.compiled.push((max_seq, compiled));
            self.compiled.len() - 1
        });
        let compiled = self.compiled[position].1.as_mut()?;
        compiled.start(before, revision);
        let machine = &mut compiled.machine;
        let objects = after.number_after(before, &mut self.renumbered);
        Machine::object(machine, plan.layout.constants.len() + objects - 1);
        compiled.after.write(after, &self.renumbered, machine);
        machine.run().ok()?;
        // Only a snapshot can give `Int` more members.
        if compiled.falls_short.is_some_and(|own| machine.holds(own)) {
            return None;
        }
        self.broken
            .extend((0..plan.obligations.len()).filter(|&index| !machine.holds(index)));
        let (watched, mut positions) = (self.unmet_guards.len(), plan.obligations.len()..);
        self.unmet_guards.retain(|_| {
            !positions
                .next()
                .is_some_and(|position| machine.holds(position))
        });
        if self.unmet_guards.len() < watched {
            self.compiled.clear();
        }
        Some(())
    }

    #[cold]
    fn by_evaluator(&mut self, before: &Heap, after: &Heap) -> Result<(), Error> {
        let snapshot = Snapshot::new(self.plan, before, after);
        self.broken = snapshot.broken(0..self.plan.obligations.len())?;
        let mut evaluator = snapshot.evaluator();
        let watched = self.unmet_guards.len();
        self.unmet_guards
            .retain(|&guard| evaluator.formula(&self.plan.guards[guard].formula) == Ok(false));
        if self.unmet_guards.len() < watched {
            self.compiled.clear();
        }
        Ok(())
    }
}

impl Compiled {
    #[cold]
    fn new(plan: &Plan, max_seq: usize, guards: &[usize]) -> Option<Self> {
        let mut formulas: Vec<Formula> = plan
            .obligations
            .iter()
            .map(|obligation| obligation.formula.clone())
            .chain(
                guards
                    .iter()
                    .map(|&guard| plan.guards[guard].formula.clone()),
            )
            .collect();
        let falls_short = plan.ranging.falls_short().map(|formula| {
            formulas.push(formula);
            formulas.len() - 1
        });
        let program = Program::compile(
            &plan.model,
            &Scope {
                max_seq,
                ..plan.problem.scope.clone()
            },
            &formulas,
        )
        .ok()?;
        let [before, after] = [State::Before, State::After].map(|state| {
            Writer::new(
                plan,
                state,
                |relation| {
                    let slot = program.slot(state, relation);
                    (slot, slot.is_read())
                },
                program.slot_of_objects(state),
            )
        });
        Some(Self {
            machine: program.machine(),
            before,
            after,
            held: None,
            falls_short,
        })
    }

    /// Leaves the machine with `before`, and an empty state after.
    #[inline]
    fn start(&mut self, before: &Heap, revision: Option<&Revision>) {
        let follows = |next: &&Revision| next.is_patch && self.held == Some(next.number - 1);
        if let Some(Revision { places, .. }) = revision.filter(follows) {
            self.machine.reset_after();
            (places.iter())
                .for_each(|&place| self.before.rewrite(before, place, &mut self.machine));
        } else {
            self.machine.reset();
            self.before.write(before, &[], &mut self.machine);
        }
        let revision = revision.filter(|_| self.machine.has_only_literals_in_scope());
        self.held = revision.map(|revision| revision.number);
    }
}
