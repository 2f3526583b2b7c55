//! The check of one object: saved sequences, then all those up to the depth, then random walks.

use std::ops::ControlFlow;

use alloy_lite::Diagnostic;
use smallscope_runtime::{Heap, ObjectId};
use smallscope_translate::Interrupt;

use super::calls::{Call, fill, graft, with_output};
use super::follow::{Cause, Failed};
use super::object::Object;
use super::oracle::{Foresight, Oracle};
use super::stage::Stage;
use super::symmetry::Symmetry;
use super::{Setup, Stop, Task};
use crate::explain::{capture_trace, sequence_schema};
use crate::keep::NO_TEST;
use crate::keep::traces::{self, SavedTrace};
use crate::run::description;
use crate::{Counterexample, Error, Report};
use alloy_lite::words::count;
use smallscope_plan::operation_names;
use smallscope_report::{self as report, CubeTally, Sequences, Size, Summary, Tally};

pub(super) struct Run<'a> {
    name: &'a str,
    pub task: Task<'a>,
    pub oracle: &'a mut Oracle,
    pub symmetry: &'a mut Symmetry,
    pub foresight: Foresight,
    pub stage: Stage,
    /// By operation.
    pub was_enabled: Vec<bool>,
    tally: Tally,
    pub sizes: Vec<Size>,
    pub account: Sequences,
    pub notes: Vec<String>,
}

impl<'a> Run<'a> {
    pub fn new(
        name: &'a str,
        task: Task<'a>,
        Setup { oracle, symmetry }: &'a mut Setup,
        object: Box<dyn Object>,
        interrupt: &Interrupt,
    ) -> Self {
        let (calls, supervision) = (&oracle.calls.heaps, &task.options.supervision);
        let purposes = task.sequencing.purposes.iter();
        Self {
            name,
            task,
            foresight: Foresight::default(),
            stage: Stage::new(object, calls, &oracle.outputs, supervision, interrupt),
            was_enabled: vec![false; operation_names(&oracle.plan.schema).len()],
            tally: Tally::new(summary(name, task, oracle)),
            sizes: Vec::new(),
            account: Sequences {
                depth: task.depth(),
                interchangeable: task.sequencing.interchangeable.clone(),
                purposes: purposes.map(|name| (name.clone(), 0)).collect(),
                seed: task.sequencing.seed.unwrap_or(0),
                ..Sequences::default()
            },
            notes: Vec::new(),
            oracle,
            symmetry,
        }
    }

    pub fn report(mut self, saved: &[SavedTrace<Call>]) -> Result<Report, Error> {
        let replayed = self.phase(|run| run.replay(saved))?;
        let is_settled = replayed.failed() > 0 && !self.task.options.keep_going;
        let mut found = None;
        if replayed.is_complete() && !is_settled {
            found = Some(self.phase(Self::explore)?);
        }
        let keeping = self.task.keeping;
        let mut report = match found.filter(|found| found.failed() > 0 || replayed.failed() == 0) {
            Some(mut found) => {
                let path = keeping
                    .regressions
                    .as_ref()
                    .filter(|_| !keeping.is_read_only);
                self.notes
                    .extend(path.and_then(|path| traces::save(path, &found)));
                let summary = found.summary_mut();
                (summary.sizes, summary.sequences) = (self.sizes, Some(self.account));
                summary.kept.replayed = replayed.inputs();
                found
            }
            None => {
                let mut replayed = replayed;
                replayed.summary_mut().kept.is_replay = true;
                replayed
            }
        };
        if keeping.emits_tests && report.failed() > 0 {
            self.notes.push(format!(
                "{NO_TEST}: `emit_test` does not write call sequences"
            ));
        }
        report.summary_mut().notes.append(&mut self.notes);
        Ok(report)
    }

    /// The report on what `work` counts.
    fn phase(&mut self, work: impl FnOnce(&mut Self) -> Result<(), Stop>) -> Result<Report, Error> {
        let is_complete = match work(self) {
            Ok(()) => true,
            Err(Stop::Interrupted) => false,
            Err(Stop::Error(error)) => return Err(error),
        };
        let next = Tally::new(summary(self.name, self.task, self.oracle));
        Ok(std::mem::replace(&mut self.tally, next).finish(is_complete))
    }

    fn replay(&mut self, saved: &[SavedTrace<Call>]) -> Result<(), Stop> {
        for SavedTrace { title, calls } in saved {
            let followed = match calls {
                Ok(calls) => self.follow_all(calls)?,
                Err(reason) => Err(reason.clone()),
            };
            match followed {
                Err(reason) => self.notes.push(crate::keep::left_out(title, &reason)),
                Ok(failed) => {
                    self.notes
                        .extend(failed.as_ref().map(|_| format!("{title} fails")));
                    if self.count(failed.as_ref())?.is_break() {
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    fn explore(&mut self) -> Result<(), Stop> {
        self.search()?;
        if self.sizes.iter().any(|size| size.failed > 0) || self.walk()? {
            return Ok(());
        }
        self.check_coverage()
    }

    /// Counts one input. Breaks if the run is to stop here.
    pub fn count(&mut self, failed: Option<&Failed>) -> Result<ControlFlow<()>, Stop> {
        let mut counted = CubeTally {
            inputs: 1,
            ..CubeTally::default()
        };
        if let Some(failed) = failed {
            let example = self.capture(failed)?;
            let mut names: Vec<String> = example.failed_conditions().map(str::to_owned).collect();
            names.extend(example.record().fault.iter().map(|fault| fault.cause()));
            names.sort_unstable();
            names.dedup();
            let cause = |name: String| report::Cause {
                example: (!self.tally.knows(&name)).then(|| example.clone()),
                name,
                failed: 1,
            };
            counted.causes = names.into_iter().map(cause).collect();
            (counted.failed, counted.counterexamples) = (1, vec![example]);
        }
        Ok(self.tally.add(counted))
    }

    fn capture(&mut self, failed: &Failed) -> Result<Counterexample, Stop> {
        let ending = match failed.cause {
            Cause::Mishap(ref mishap) => Err(&**mishap),
            Cause::Rejected(belief, call, output) => {
                Ok(self.oracle.rejection(belief, call, output)?)
            }
        };
        let Oracle {
            plan,
            calls,
            outputs,
            ..
        } = &*self.oracle;
        let schema = &sequence_schema(&plan.schema);
        let (mut all, mut items, mut steps) = (Heap::new(schema), Vec::new(), Vec::new());
        for (position, &call) in failed.calls.iter().enumerate() {
            items.extend(graft(schema, &mut all, calls.heap(call), 0));
            let output = failed
                .outputs
                .get(position)
                .map(|&output| outputs.heap(output));
            let heap = with_output(&plan.schema, calls.heap(call), output.as_deref());
            steps.push((heap, output.is_some()));
        }
        fill(schema, &mut all, ObjectId::ROOT, 0, items);
        Ok(capture_trace(self.name, plan, &all, &steps, ending))
    }

    /// A pass that never made some kind of call, or never met a purpose, would say nothing of it.
    fn check_coverage(&mut self) -> Result<(), Stop> {
        let depth = self.account.depth;
        let within = format!("in sequences of up to {}", count(depth as u64, "call"));
        let help =
            "a check that leaves it out is no pass: loosen it, or raise the depth or the scope";
        for operation in 0..self.was_enabled.len() {
            let is_pruned = !self.account.purposes.is_empty();
            if self.was_enabled[operation]
                || is_pruned && self.foresight.may_enable(self.oracle, operation, depth)?
            {
                continue;
            }
            let name = operation_names(&self.oracle.plan.schema)[operation];
            let mut why =
                Diagnostic::error(format!("the operation `{name}` is never enabled {within}"));
            for guard in self
                .oracle
                .machine()
                .iter()
                .flat_map(|own| &own.operations[operation].guard)
            {
                why = why.label(guard.span(), "it needs this");
            }
            return Err(self.oracle.error(why.help(help)));
        }
        let purposes = self
            .oracle
            .machine()
            .into_iter()
            .flat_map(|own| &own.purposes);
        match purposes
            .zip(&self.account.purposes)
            .find(|(_, (_, met))| *met == 0)
        {
            None => Ok(()),
            Some((purpose, _)) => Err(self.oracle.error(
                Diagnostic::error(format!(
                    "the purpose `{}` selects nothing {within}",
                    purpose.name
                ))
                .label(purpose.span, "no call meets this")
                .help(help),
            )),
        }
    }
}

fn summary(name: &str, task: Task, oracle: &Oracle) -> Summary {
    let mut summary = description(name, &oracle.plan, task.options);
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
