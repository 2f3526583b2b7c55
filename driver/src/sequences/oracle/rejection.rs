//! Why no state allows an output.

use alloy_lite::{AtomValue, Diagnostic};

use super::super::calls::{Call, Output};
use super::assignments::Assigned;
use super::world::{Item, State, World};
use super::{Belief, Oracle, StateId};
use crate::explain::{Rejection, explain_step};
use crate::stop::Stop;
use smallscope_plan::{Error, Plan, Snapshot, unqualified};
use smallscope_report::counterexample::Spelled;
use smallscope_report::{Binding, Datum, Failure};
use smallscope_runtime::Heap;

/// A report lists and explains this many of the states that fit.
const STATES_SHOWN: usize = 4;

impl Oracle<'_> {
    /// Of a sequence in which a worker found an output that is not allowed.
    pub fn first_rejection(&mut self, calls: &[Heap], outputs: &[Heap]) -> Result<Rejection, Stop> {
        let mut belief = self.initial()?;
        for (call, output) in calls.iter().zip(outputs) {
            let (call, output) = (self.calls.add(call), self.outputs.add(output));
            match self.next(belief, call, output)? {
                Some(next) => belief = next,
                None => return self.rejection(belief, call, output),
            }
        }
        Err(
            Error::new("the code under test corrupted the memory that held the spec's states")
                .into(),
        )
    }

    /// It is an error in the spec if no output at all would have been allowed.
    fn rejection(&mut self, belief: Belief, call: Call, output: Output) -> Result<Rejection, Stop> {
        if self.rules.is_none() {
            let heap = self.heap(call, Some(output));
            let snapshot = Snapshot::new(self.plan, &heap, &heap.unchanged());
            let failures = explain_step(
                self.plan,
                &heap,
                snapshot.evaluator(),
                &self.plan.obligations,
            )?;
            return Ok(Rejection {
                states: Vec::new(),
                state_count: 0,
                conjuncts: 1,
                failures,
            });
        }
        let (rules, states) = (self.rules(), self.enabling(belief, call)?);
        let operation = &rules.machine.operations[self.operation_of(call)];
        let (mut failures, mut explained) = (Vec::new(), 0);
        for &state in &states {
            let Some(own) = self.failures(state, call, output)? else {
                continue;
            };
            for failure in own {
                failures.extend((!failures.contains(&failure)).then_some(failure));
            }
            explained += 1;
            if explained == STATES_SHOWN {
                break;
            }
        }
        let described =
            |&state: &StateId| describe(self.plan, &rules.machine.fields, &self.state(state));
        if explained == 0 {
            let spelled = Spelled::new(&self.plan.schema, self.calls.heap(call)).call();
            return Err(self.error(
                Diagnostic::error(format!("the spec enables `{spelled}`, but has no state for it to lead to"))
                    .label(operation.span, "this cannot hold, whatever the call returns")
                    .help(format!("the state before is {}", described(&states[0])))
                    .help("to disable a call, add a conjunct that reads neither the later state nor `result`"),
            ));
        }
        Ok(Rejection {
            states: states.iter().take(STATES_SHOWN).map(described).collect(),
            state_count: states.len(),
            conjuncts: operation
                .outcome
                .iter()
                .filter(|part| !part.is_fact)
                .count(),
            failures,
        })
    }

    /// Judged with a later state that is right but for the output. `None` if there is no such state.
    fn failures(
        &mut self,
        state: StateId,
        call: Call,
        output: Output,
    ) -> Result<Option<Vec<Failure>>, Stop> {
        let (rules, operation) = (self.rules(), self.operation_of(call));
        let (instance, before) = (self.instance(call, Some(output)), self.state(state));
        let (effect, fields) = (&rules.effects[operation], &rules.machine.fields);
        let world = World::new(self.plan, &instance, &before);
        let later = match effect.assigned_states(&world, fields)? {
            Assigned::All(states) => states,
            Assigned::Partly { settled, .. } => {
                self.solver
                    .states(&world, &effect.conditions, &settled, 1)?
            }
        };
        let Some(after) = later.first().map(|state| world.after(state)) else {
            return Ok(None);
        };
        let (heap, mut evaluator) = (self.heap(call, Some(output)), world.evaluator(Some(&after)));
        let outcome = &rules.machine.operations[operation].outcome;
        let broken = self.plan.broken(&mut evaluator, outcome)?;
        let broken = Vec::from_iter(broken.into_iter().map(|position| outcome[position].clone()));
        Ok(Some(explain_step(self.plan, &heap, evaluator, &broken)?))
    }
}

/// Such as `room = Red, partners = {Ann, Bob}`.
fn describe(plan: &Plan, fields: &[alloy_lite::FieldId], state: &State) -> String {
    let Plan { model, layout, .. } = plan;
    let datum = |item: &Item| match item {
        Item::Literal(AtomValue::Int(int)) => Datum::of_int(*int),
        Item::Literal(AtomValue::Str(text)) => Datum::Text(text.to_string()),
        Item::Literal(AtomValue::Object) => unreachable!("an object is no literal"),
        Item::Constant(atom) => {
            Datum::Name(unqualified(&model.sig(layout.constants[atom.index()]).name).to_owned())
        }
    };
    let field = |&id: &_| {
        let field = model.field(id);
        let hidden = usize::from(model.sig(field.owner).is_one());
        let tuples = state.iter().filter(|(own, _)| *own == id);
        let tuples = tuples.map(|(_, items)| items[hidden..].iter().map(datum).collect());
        let (name, value) = (field.name.clone(), tuples.collect());
        Binding { name, value }.to_string()
    };
    fields.iter().map(field).collect::<Vec<_>>().join(", ")
}
