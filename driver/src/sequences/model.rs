//! All that a check of sequences knows apart from its object: the calls, and the spec's states.

use smallscope_plan::settings::{DEFAULT_SCOPE, Settings};
use smallscope_plan::{EdgeValues, Error, Machine, Mode, Plan, operation_names};
use smallscope_report::{Sequences, Summary};
use smallscope_runtime::{Heap, Schema};
use smallscope_translate::Interrupt;

use super::Task;
use super::calls::{Call, Calls, list};
use super::oracle::{Lookahead, Oracle};
use super::symmetry::{self, Symmetry};
use crate::sampling::{Ceilings, Growth};
use crate::session::DEFAULT_INPUTS;
use crate::stop::Stop;

/// With no scope set, arguments take at least this many values, so that two can differ.
const LEAST_DEFAULT_SCOPE: usize = 2;

pub(super) struct Model {
    pub oracle: Oracle,
    pub arguments: Arguments,
    pub symmetry: Symmetry,
    pub lookahead: Lookahead,
    pub ceilings: Ceilings,
    /// By operation.
    pub was_enabled: Vec<bool>,
    pub account: Sequences,
}

/// What the types alone allow as one call. The spec's guards are the oracle's business.
pub(super) struct Arguments {
    pub types: Plan,
    /// Those of `types`.
    pub settings: Settings,
    pub values: EdgeValues,
    is_tree_shaped: bool,
}

impl Model {
    pub fn new(task: Task, schema: &Schema, interrupt: &Interrupt) -> Result<Self, Stop> {
        let settings = &Settings {
            scope: choose_scope(task, schema, interrupt)?,
            ..task.settings.clone()
        };
        let without_spec = Settings {
            spec: None,
            ..settings.clone()
        };
        let mut plan = Plan::new(schema, &without_spec, Mode::Call)?;
        let enums = symmetry::enums_named(schema, &task.sequencing.interchangeable)?;
        let reading = (settings.spec.as_ref())
            .map(|_| Machine::read(&mut plan, settings, &task.sequencing.purposes, &enums))
            .transpose()?;
        let calls = Calls::of(&plan, interrupt)?;
        let machine = reading.map(|reading| reading.into_machine(&mut plan));
        let literals = machine.as_ref().map(Machine::literals).unwrap_or_default();
        Ok(Self {
            arguments: Arguments::new(schema, without_spec, &literals)?,
            symmetry: Symmetry::new(schema, &enums, &calls)?,
            oracle: Oracle::new(plan, machine, calls, interrupt.clone()),
            lookahead: Lookahead::default(),
            ceilings: Ceilings::default(),
            was_enabled: Vec::new(),
            account: Sequences::default(),
        })
    }

    /// Forgets what an earlier search has met.
    pub fn reset(&mut self, task: Task) {
        let purposes = task.sequencing.purposes.iter();
        self.ceilings = Ceilings::default();
        self.was_enabled = vec![false; operation_names(&self.oracle.plan.schema).len()];
        self.account = Sequences {
            interchangeable: task.sequencing.interchangeable.clone(),
            purposes: purposes.map(|name| (name.clone(), 0)).collect(),
            seed: task.options.seed,
            ..Sequences::default()
        };
    }

    pub fn summary(&self, task: Task) -> Summary {
        let oracle = &self.oracle;
        let mut summary = task.options.summary(task.name, &oracle.plan);
        let has_result = oracle.plan.schema.result().is_some();
        for operation in oracle.machine().iter().flat_map(|own| &own.operations) {
            let name = &operation.name;
            summary.postconditions.push(name.clone());
            if !operation.reads_result && has_result {
                let note = format!("`{name}` does not read `result`, so it allows any");
                summary.notes.push(note);
            }
        }
        if oracle.machine().is_some() && !has_result {
            let note = "the calls return nothing, so the spec only says which to make";
            summary.notes.push(note.to_owned());
        }
        summary
    }
}

/// With none set, the largest at which the sequences of the depth, or else of as many calls as the
/// scope, are no more than the default number of inputs.
fn choose_scope(task: Task, schema: &Schema, interrupt: &Interrupt) -> Result<usize, Stop> {
    if task.settings.has_scope {
        return Ok(task.settings.scope);
    }
    let mut fewest = (usize::MAX, DEFAULT_SCOPE);
    for scope in (LEAST_DEFAULT_SCOPE..=DEFAULT_SCOPE).rev() {
        let settings = Settings {
            spec: None,
            scope,
            ..task.settings.clone()
        };
        let plan = Plan::new(schema, &settings, Mode::Call)?;
        let calls = list(&plan, DEFAULT_INPUTS as usize, interrupt)?.len();
        let depth = task.sequencing.depth.unwrap_or(scope) as u32;
        // A smaller scope with just as many calls would only misname them.
        fewest = std::cmp::min_by_key(fewest, (calls, scope), |own| own.0);
        if (calls as u64).saturating_pow(depth) <= DEFAULT_INPUTS {
            break;
        }
    }
    Ok(fewest.1)
}

impl Arguments {
    fn new(schema: &Schema, settings: Settings, literals: &[i128]) -> Result<Self, Error> {
        let types = Plan::new(schema, &settings, Mode::Call)?;
        let values = EdgeValues::new(&types, &settings, literals)?;
        Ok(Self {
            is_tree_shaped: Growth::new(schema, &values).is_tree_shaped(),
            types,
            settings,
            values,
        })
    }

    /// Why a saved call is no value of the types.
    pub fn objection(&self, call: &Heap) -> Option<String> {
        let objection = self.types.objection(call);
        objection.unwrap_or_else(|error| Some(format!("it cannot be judged: {error}")))
    }

    /// For a call that was drawn or shrunk, which keeps a tree a tree.
    pub fn admit(&self, oracle: &mut Oracle, call: &Heap) -> Option<Call> {
        (self.is_tree_shaped || self.objection(call).is_none()).then(|| oracle.calls.add(call))
    }
}
