//! Judging the two states of a call by the plan's obligations.

use alloy_lite::{Machine, Program, Relation, Scope, Slot, State};
use smallscope_plan::tuples::{self, Writer};
use smallscope_plan::{GuardSet, Plan, Revision, Snapshot};
use smallscope_runtime::Heap;

use crate::Error;

/// One for each thread. It takes heaps of any size and values, and allocates only for those that a
/// [`Machine`] cannot judge.
pub(crate) struct Judge<'p> {
    plan: &'p Plan,
    /// It is made again whenever a guard is met. The inner None says that the formulas do not fit.
    compiled: Option<Option<Compiled>>,
    has_u128: bool,
    step_limit: Option<u64>,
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
    /// The positions of the formulas that say where the obligations are defined.
    definedness: std::ops::Range<usize>,
    /// Where `byValue` goes in each state, if a formula reads it.
    by_value: Option<[Option<Slot>; 2]>,
}

impl<'p> Judge<'p> {
    pub fn new(plan: &'p Plan) -> Self {
        Self {
            plan,
            compiled: None,
            has_u128: plan.has_u128(),
            step_limit: None,
            renumbered: Vec::new(),
            broken: Vec::new(),
            unmet_guards: (0..plan.guards.len()).collect(),
        }
    }

    /// Past this many steps of the general evaluator for one input, judging gives an error that
    /// [is too costly](Error::is_too_costly).
    pub fn limit_steps(&mut self, step_limit: Option<u64>) {
        self.step_limit = step_limit;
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
        if self.has_u128
            && [before, after]
                .iter()
                .any(|heap| !plan.wide_values(heap).is_empty())
        {
            return None;
        }
        let compiled = self
            .compiled
            .get_or_insert_with(|| Compiled::new(plan, &self.unmet_guards))
            .as_mut()?;
        compiled.start(before, revision);
        let machine = &mut compiled.machine;
        let objects = after.number_after(before, &mut self.renumbered);
        Machine::object(machine, plan.layout.constants.len() + objects - 1);
        compiled.after.write(after, &self.renumbered, machine);
        if let Some(places) = compiled.by_value {
            tuples::write_by_value(plan, [before, after], &self.renumbered, places, machine);
        }
        let Ok(()) = machine.run() else { return None };
        let (mut formula, end) = (compiled.definedness.start, compiled.definedness.end);
        while formula < end {
            // Only the general evaluator can say why an obligation is undefined.
            if !machine.holds(formula) {
                return None;
            }
            formula += 1;
        }
        let (obligations, mut is_guard_met) = (plan.obligations.len(), false);
        formula = 0;
        while formula < compiled.definedness.start {
            match machine.holds(formula) {
                false if formula < obligations => self.broken.push(formula),
                true if formula >= obligations => is_guard_met = true,
                _ => {}
            }
            formula += 1;
        }
        if is_guard_met {
            let mut formulas = obligations..;
            (self.unmet_guards).retain(|_| !formulas.next().is_some_and(|own| machine.holds(own)));
            self.compiled = None;
        }
        Some(())
    }

    #[cold]
    fn by_evaluator(&mut self, before: &Heap, after: &Heap) -> Result<(), Error> {
        let snapshot = Snapshot::new(self.plan, before, after).limit_steps(self.step_limit);
        self.broken = snapshot.broken(0..self.plan.obligations.len())?;
        let mut evaluator = snapshot.evaluator();
        let watched = self.unmet_guards.len();
        self.unmet_guards
            .retain(|&guard| evaluator.formula(&self.plan.guards[guard].formula) != Ok(true));
        if self.unmet_guards.len() < watched {
            self.compiled = None;
        }
        Ok(())
    }
}

impl Compiled {
    #[cold]
    fn new(plan: &Plan, guards: &[usize]) -> Option<Self> {
        let obligations = plan
            .obligations
            .iter()
            .map(|obligation| &obligation.formula);
        let watched = guards.iter().map(|&guard| &plan.guards[guard].formula);
        let mut formulas = Vec::from_iter(obligations.chain(watched).cloned());
        let first_definedness = formulas.len();
        formulas.extend(
            plan.obligations
                .iter()
                .filter_map(|obligation| obligation.defined.clone()),
        );
        let scope = Scope {
            max_seq: usize::MAX,
            ..plan.problem.scope.clone()
        };
        let program = Program::compile(&plan.model, &scope, &formulas).ok()?;
        let by_value = plan.layout.by_value.map(|field| {
            [State::Before, State::After].map(|state| {
                Some(program.slot(state, Relation::Field(field))).filter(|slot| slot.is_read())
            })
        });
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
            definedness: first_definedness..formulas.len(),
            by_value: by_value.filter(|places| *places != [None; 2]),
        })
    }

    /// Leaves the machine with `before`, and an empty state after.
    #[inline]
    fn start(&mut self, before: &Heap, revision: Option<&Revision>) {
        // The strings of `byValue` are spelled anew for each input.
        let revision = if self.by_value.is_none() {
            revision
        } else {
            None
        };
        match (revision, self.held) {
            (Some(next), Some(held)) if next.is_patch && next.number == held + 1 => {
                self.machine.reset_after();
                self.before.rewrite(before, &next.places, &mut self.machine);
            }
            _ => {
                self.machine.reset();
                self.before.write(before, &[], &mut self.machine);
            }
        }
        self.held = match revision {
            Some(revision) if self.machine.has_only_literals_in_scope() => Some(revision.number),
            _ => None,
        };
    }
}
