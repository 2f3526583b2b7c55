//! All that a check of sequences knows apart from its object: the calls, and the spec's states.

use smallscope_plan::settings::Settings;
use smallscope_plan::{EdgeValues, Error, Machine, Mode, Plan, operation_names};
use smallscope_report::{Sequences, Summary, fingerprint};
use smallscope_runtime::{Heap, Schema};
use smallscope_translate::Interrupt;

use super::Task;
use super::calls::Calls;
use super::oracle::{Oracle, Rules};
use super::symmetry::{self, Renamings};
use crate::sampling::Growth;
use crate::stop::Stop;

/// It never changes, so the workers share it.
pub(super) struct Model {
    pub plan: Plan,
    rules: Option<Rules>,
    pub calls: Calls,
    pub arguments: Arguments,
    pub renamings: Renamings,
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
    pub fn new(
        task: Task,
        schema: &Schema,
        scope: usize,
        interrupt: &Interrupt,
    ) -> Result<Self, Stop> {
        let settings = &Settings {
            scope,
            ..task.settings.clone()
        };
        let without_spec = Settings {
            spec: None,
            ..settings.clone()
        };
        let mut plan = Plan::new(schema, &without_spec, Mode::Call)?;
        let enums = symmetry::enums_named(schema, &task.sequencing.interchangeable)?;
        let (purposes, known) = (&task.sequencing.purposes, &task.options.known);
        let reading = (settings.spec.as_ref())
            .map(|_| Machine::read(&mut plan, settings, purposes, known, &enums))
            .transpose()?;
        let calls = Calls::of(&plan, interrupt)?;
        let machine = reading.map(|reading| reading.into_machine(&mut plan));
        let literals = machine.as_ref().map(Machine::literals).unwrap_or_default();
        Ok(Self {
            arguments: Arguments::new(schema, without_spec, &literals)?,
            renamings: Renamings::new(schema, &enums, &calls)?,
            rules: machine.map(|machine| Rules::new(&plan, machine)),
            plan,
            calls,
        })
    }

    pub fn machine(&self) -> Option<&Machine> {
        self.rules.as_ref().map(|rules| &rules.machine)
    }

    pub fn oracle(&self, calls: &Calls, interrupt: &Interrupt) -> Oracle<'_> {
        Oracle::new(
            &self.plan,
            self.rules.as_ref(),
            calls.clone(),
            interrupt.clone(),
        )
    }

    /// Of a search that has counted nothing yet.
    pub fn summary(&self, task: Task) -> Summary {
        let mut summary = task.options.summary(task.name, &self.plan);
        let (sequencing, schema) = (task.sequencing, &self.plan.schema);
        summary.sequences = Some(Sequences {
            interchangeable: sequencing.interchangeable.clone(),
            purposes: Vec::from_iter(sequencing.purposes.iter().map(|name| (name.clone(), 0))),
            seed: task.options.seed,
            never_called: Vec::from_iter(operation_names(schema).into_iter().map(str::to_owned)),
            ..Sequences::default()
        });
        if let Some(shard) = &mut summary.shard {
            let observers = (task.subject.has_guard(), task.subject.names_states());
            let lengths = (
                sequencing.depth,
                sequencing.walk_length,
                task.settings.has_scope,
            );
            let own = format!("{:?}", (observers, lengths, &summary.sequences));
            shard.fingerprint = fingerprint([&shard.fingerprint, &own]);
        }
        let has_result = schema.result().is_some();
        let machine = self.machine().filter(|machine| machine.has_operations);
        for operation in machine.iter().flat_map(|own| &own.operations) {
            let name = &operation.name;
            summary.postconditions.push(name.clone());
            if !operation.reads_result && has_result {
                let note = format!("`{name}` does not read `result`, so it allows any");
                summary.notes.push(note);
            }
        }
        if machine.is_some() && !has_result {
            let note = "the calls return nothing, so the spec only says which to make";
            summary.notes.push(note.to_owned());
        }
        summary
    }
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
    pub fn admit(&self, call: &Heap) -> bool {
        self.is_tree_shaped || self.objection(call).is_none()
    }
}
