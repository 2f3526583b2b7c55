//! Adding up the cubes' results, in their order.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

use super::{Cause, Report, SetAside, Size, Stage, StageName, Summary, VERSION};
use crate::Counterexample;
use crate::Weakness;
use crate::counterexample::Fault;

/// The result of one cube, or of its inputs up to where the run stopped.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CubeTally {
    #[serde(default)]
    pub stage: StageName,
    /// Of the edges, which start again from the smallest size in each part.
    #[serde(default)]
    pub part: usize,
    pub size: usize,
    pub cube: usize,
    pub inputs: u64,
    pub failed: u64,
    #[serde(default)]
    pub skipped: u64,
    #[serde(default)]
    pub assumed: u64,
    #[serde(flatten)]
    pub set_aside: SetAside,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub causes: Vec<Cause>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub counterexamples: Vec<Counterexample>,
    /// The report shows each once.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Of sequences: by purpose, how many last calls met it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub purposes: Vec<u64>,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub calls_in_walks: u64,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl CubeTally {
    /// What it adds to a report's `inputs`, which beyond the scope count only the failures.
    pub(crate) fn counted_inputs(&self) -> u64 {
        match self.stage.is_beyond_the_scope() {
            true => self.failed,
            false => self.inputs,
        }
    }

    /// Takes in a later piece of the same cube, if that has nothing but counts.
    fn absorb(&mut self, later: &Self) -> bool {
        let place = |own: &Self| (own.stage, own.part, own.size, own.cube);
        let is_plain =
            self.failed + later.failed + later.set_aside.count == 0 && later.notes.is_empty();
        if !is_plain || place(self) != place(later) {
            return false;
        }
        self.inputs += later.inputs;
        self.skipped += later.skipped;
        self.assumed += later.assumed;
        self.calls_in_walks += later.calls_in_walks;
        self.purposes
            .resize(self.purposes.len().max(later.purposes.len()), 0);
        (self.purposes.iter_mut().zip(&later.purposes)).for_each(|(met, more)| *met += more);
        true
    }

    /// Of a single input, which failed if there is an `example`.
    pub fn of_one(size: usize, example: Option<Counterexample>) -> Self {
        let causes = example.iter().flat_map(|example| {
            let fault = example.record().fault.iter().map(Fault::cause);
            let names = example.failed_conditions().map(str::to_owned).chain(fault);
            let names: BTreeSet<String> = names.collect();
            names.into_iter().map(|name| Cause {
                name,
                failed: 1,
                example: Some(example.clone()),
            })
        });
        Self {
            size,
            inputs: 1,
            failed: example.is_some().into(),
            causes: causes.collect(),
            counterexamples: example.into_iter().collect(),
            ..Self::default()
        }
    }
}

/// The report so far, and the guards that were true so far.
pub struct Tally(Summary, u64);

impl Tally {
    /// `summary` describes the run, and has counted nothing yet.
    pub fn new(summary: Summary) -> Self {
        Self(
            Summary {
                version: VERSION,
                ..summary
            },
            0,
        )
    }

    pub fn inputs(&self) -> u64 {
        self.0.inputs
    }

    /// Whether the scope had no input. If that says nothing of the later stages, they count too.
    pub fn has_run_nothing(&self) -> bool {
        let has_inputs = |stage: &Stage| stage.inputs > 0;
        self.0.inputs == 0
            && !(self.may_rest_on_later_stages() && self.0.stages.iter().any(has_inputs))
    }

    /// Whether the scope had too many inputs to run, or `assume!` ruled some out.
    pub fn may_rest_on_later_stages(&self) -> bool {
        self.0.first_size_left_out.is_some() || self.0.stages.iter().any(|stage| stage.assumed > 0)
    }

    pub fn summary(&self) -> &Summary {
        &self.0
    }

    pub fn summary_mut(&mut self) -> &mut Summary {
        &mut self.0
    }

    pub fn begin_stage(&mut self, name: StageName) -> &mut Stage {
        let index = self.0.stages.len();
        self.0.stages.push(Stage {
            name,
            ..Stage::default()
        });
        &mut self.0.stages[index]
    }

    /// The one that was begun last.
    pub fn stage_mut(&mut self) -> Option<&mut Stage> {
        self.0.stages.last_mut()
    }

    /// A stage that stopped at a counterexample has not run to its end.
    pub fn end_stage(&mut self) {
        let keeps_going = self.0.keep_going;
        if let Some(stage) = self.stage_mut() {
            stage.complete = stage.failed == 0 || keeps_going && stage.name != StageName::Samples;
        }
    }

    pub fn room_for_counterexamples(&self) -> usize {
        self.0
            .max_counterexamples
            .saturating_sub(self.0.counterexamples.len())
    }

    pub fn knows(&self, cause: &str) -> bool {
        self.0.causes.iter().any(|known| known.name == cause)
    }

    pub fn meet_guards(&mut self, met: u64) {
        self.1 |= met;
    }

    /// Only a pass can be weak.
    pub fn note_weaknesses(&mut self, find: impl FnOnce(u64) -> Vec<Weakness>) {
        if self.0.failed == 0 {
            self.0.weaknesses = find(self.1);
        }
    }

    pub fn begin_size(&mut self, size: usize) {
        self.0.sizes.push(Size {
            size,
            ..Size::default()
        });
    }

    pub fn end_size(&mut self) {
        if let Some(size) = self.0.sizes.last_mut() {
            size.complete = true;
        }
    }

    /// Of a size that the types rule out, so that it does not look like the precondition's doing.
    pub fn forget_size(&mut self) {
        self.0.sizes.pop();
    }

    /// Adds to the stage that was begun last. Breaks if the run is to stop here.
    pub fn add(&mut self, mut cube: CubeTally) -> ControlFlow<()> {
        let room = self.room_for_counterexamples();
        let summary = &mut self.0;
        if let Some(stage) = summary.stages.last_mut() {
            cube.stage = stage.name;
            stage.inputs = stage.inputs.saturating_add(cube.inputs);
            stage.failed = stage.failed.saturating_add(cube.failed);
            stage.assumed = stage.assumed.saturating_add(cube.assumed);
            stage.set_aside.add(cube.set_aside.clone());
            if cube.inputs > 0 {
                stage.largest_size = stage.largest_size.max(cube.size);
            }
        }
        let counts = [
            cube.inputs,
            cube.skipped,
            cube.assumed,
            cube.set_aside.count,
            cube.notes.len() as u64,
        ];
        if let Some(shard) = summary.shard.as_mut().filter(|_| counts != [0; 5])
            && !shard
                .cubes
                .last_mut()
                .is_some_and(|last| last.absorb(&cube))
        {
            shard.cubes.push(cube.clone());
        }
        if let Some(sequences) = &mut summary.sequences {
            sequences.add(&cube);
        }
        for note in std::mem::take(&mut cube.notes) {
            if !summary.notes.contains(&note) {
                summary.notes.push(note);
            }
        }
        if let Some(size) = summary
            .sizes
            .last_mut()
            .filter(|_| cube.stage == StageName::Scope)
        {
            size.inputs = size.inputs.saturating_add(cube.inputs);
            size.failed = size.failed.saturating_add(cube.failed);
        }
        summary.inputs = summary.inputs.saturating_add(cube.counted_inputs());
        summary.failed = summary.failed.saturating_add(cube.failed);
        summary.kept.skipped = summary.kept.skipped.saturating_add(cube.skipped);
        summary
            .counterexamples
            .extend(cube.counterexamples.into_iter().take(room));
        for cause in cube.causes {
            match summary
                .causes
                .iter_mut()
                .find(|known| known.name == cause.name)
            {
                Some(known) => known.failed = known.failed.saturating_add(cause.failed),
                None => summary.causes.push(cause),
            }
        }
        if cube.failed > 0 && (!summary.keep_going || cube.stage == StageName::Samples) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    pub fn finish(mut self, complete: bool) -> Report {
        let is_whole = self.0.shard.is_none() && complete;
        if let Some(Size {
            size, inputs: 0, ..
        }) = self.0.sizes.last()
            && is_whole
            && self.0.has_rust_precondition
            && self
                .0
                .stages
                .iter()
                .all(|stage| stage.name != StageName::Edges)
        {
            self.0.notes.push(format!("no input has the largest size, {size}; if the Rust precondition ties a field to a count, set that field's values"));
        }
        if let Some(sequences) = self
            .0
            .sequences
            .as_mut()
            .filter(|_| !complete || self.0.failed > 0)
        {
            sequences.never_called.clear();
        }
        let passed = self.0.inputs.saturating_sub(self.0.failed);
        Report(Box::new(Summary {
            complete,
            passed,
            context: self.0.context.filter(|_| self.0.failed > 0),
            ..self.0
        }))
    }
}
