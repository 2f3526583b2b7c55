//! Adding up the cubes' results, in their order.

use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

use super::{Cause, Report, Size, Summary, VERSION};
use crate::Counterexample;
use crate::Weakness;
use crate::counterexample::Fault;

/// The result of one cube, or of its inputs up to where the run stopped.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CubeTally {
    pub size: usize,
    pub cube: usize,
    pub inputs: u64,
    pub failed: u64,
    #[serde(default)]
    pub skipped: u64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub causes: Vec<Cause>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub counterexamples: Vec<Counterexample>,
}

impl CubeTally {
    /// Of a single input, which failed if there is an `example`.
    pub fn of_one(size: usize, example: Option<Counterexample>) -> Self {
        let causes = example.iter().flat_map(|example| {
            let fault = example.record().fault.iter().map(Fault::cause);
            let names = example.failed_conditions().map(str::to_owned).chain(fault);
            names.map(|name| Cause {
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

    /// Breaks if the run is to stop here.
    pub fn add(&mut self, cube: CubeTally) -> ControlFlow<()> {
        let room = self.room_for_counterexamples();
        let summary = &mut self.0;
        if let Some(shard) = summary
            .shard
            .as_mut()
            .filter(|_| cube.inputs > 0 || cube.skipped > 0)
        {
            shard.cubes.push(cube.clone());
        }
        if let Some(size) = summary.sizes.last_mut() {
            size.inputs = size.inputs.saturating_add(cube.inputs);
            size.failed = size.failed.saturating_add(cube.failed);
        }
        summary.inputs = summary.inputs.saturating_add(cube.inputs);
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
        if cube.failed > 0 && !summary.keep_going {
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
        {
            self.0.notes.push(format!("no input has the largest size, {size}; if the Rust precondition ties a field to a count, set that field's values"));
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
