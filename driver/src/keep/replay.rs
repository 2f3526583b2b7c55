//! Replaying the saved inputs, and saving new ones.

use std::path::Path;

use smallscope_runtime::Heap;

use super::Task;
use super::file::{self, Saved};
use crate::run::{self, Alone, is_same_input};
use crate::{Error, Report};
use alloy_lite::words::count;
use smallscope_plan::Plan;
use smallscope_report::Record;
use smallscope_report::Tally;
use smallscope_report::restore::restore;

/// A saved input that fits the types and meets the spec's precondition.
pub(super) struct Admitted {
    /// At the scope at which it was found, whatever the check's is now.
    plan: Plan,
    pub heap: Heap,
    /// Such as `input 2 of list.json`.
    title: String,
}

impl Task<'_> {
    /// Adds a note for each of this check's inputs that is left out.
    pub(super) fn load(&self, notes: &mut Vec<String>) -> Result<Vec<Admitted>, Error> {
        let Some(path) = &self.keeping.regressions else {
            return Ok(Vec::new());
        };
        let mut admitted = Vec::new();
        for (saved, number) in file::read(path)?.iter().zip(1..) {
            if saved.check == self.name {
                let title = format!("input {number} of {}", path.display());
                match self.admit(saved) {
                    Ok((plan, heap)) => admitted.push(Admitted { plan, heap, title }),
                    Err(reason) => notes.push(left_out(&title, &reason)),
                }
            }
        }
        Ok(admitted)
    }

    fn admit(&self, saved: &Saved) -> Result<(Plan, Heap), String> {
        let heap = restore(self.schema, &saved.state)
            .map_err(|fault| format!("the types have changed: {fault}"))?;
        let unjudged = |error| format!("it cannot be judged: {error}");
        let plan = self.plan(saved.scope).map_err(unjudged)?;
        match plan.objection(&heap).map_err(unjudged)? {
            Some(objection) => Err(objection),
            None => Ok((plan, heap)),
        }
    }

    /// Takes out the inputs that a predicate tells as known failures, and counts them.
    pub(super) fn take_known(
        &self,
        saved: &mut Vec<Admitted>,
        notes: &mut Vec<String>,
    ) -> Result<u64, Error> {
        let all = saved.len();
        'inputs: for input in std::mem::take(saved) {
            for (predicate, plan) in self.known_plans(input.plan.scope)? {
                if plan.objection(&input.heap)?.is_none() {
                    let title = &input.title;
                    notes.push(format!(
                        "{title} was NOT replayed, as it is a known failure (`{predicate}`)"
                    ));
                    continue 'inputs;
                }
            }
            saved.push(input);
        }
        Ok((all - saved.len()) as u64)
    }

    /// The report on the saved inputs alone. It is complete unless the run was interrupted.
    pub(super) fn replay(
        &self,
        inputs: &[Admitted],
        notes: &mut Vec<String>,
    ) -> Result<Option<Report>, Error> {
        let Some(first) = inputs.first() else {
            return Ok(None);
        };
        let mut tally = Tally::new(run::description(self.name, &first.plan, self.options));
        let mut is_complete = true;
        for Admitted { plan, heap, title } in inputs {
            match run::alone(self.name, plan, self.subject, self.options, heap)? {
                Alone::Ran(result) => {
                    if result.failed > 0 {
                        notes.push(format!("{title} fails"));
                    }
                    if tally.add(result).is_break() {
                        break;
                    }
                }
                Alone::NotAnInput => notes.push(left_out(
                    title,
                    "it no longer meets the Rust precondition, or is no value of the types",
                )),
                Alone::Interrupted => {
                    is_complete = false;
                    break;
                }
            }
        }
        let mut report = tally.finish(is_complete);
        report.summary_mut().kept.is_replay = true;
        Ok(Some(report))
    }

    /// Says what became of the report's counterexamples, unless they were all saved before.
    pub(super) fn save(&self, path: &Path, report: &Report, known: &[Admitted]) -> Option<String> {
        let is_new = |record: &&Record| {
            let is_known = |heap: Heap| {
                known
                    .iter()
                    .any(|old| is_same_input(self.schema, &old.heap, &heap))
            };
            !restore(self.schema, &record.before).is_ok_and(is_known)
        };
        let records = report
            .counterexamples()
            .iter()
            .map(|example| example.record());
        let new: Vec<&Record> = records.filter(is_new).collect();
        let shown = path.display();
        if new.is_empty() {
            return None;
        }
        if self.keeping.skips_saved {
            return Some(format!(
                "nothing was saved in {shown}, as the next run would skip it"
            ));
        }
        Some(store(path, new))
    }
}

/// Says what became of them.
pub(super) fn store(path: &Path, new: Vec<&Record>) -> String {
    let (what, shown) = (count(new.len() as u64, "counterexample"), path.display());
    if let Some(refusal) = not_under_ci(path, &what) {
        return refusal;
    }
    match file::add(
        path,
        new.into_iter().map(|own| (Saved::of(own), own)).collect(),
        None,
    ) {
        Ok(_) => {
            format!("saved {what} in {shown}; later runs replay that file first, so commit it")
        }
        Err(reason) => format!("could not save {what} in {shown}: {reason}"),
    }
}

/// Why `what` is not saved in `path`, if CI forbids it.
pub(super) fn not_under_ci(path: &Path, what: &str) -> Option<String> {
    let shown = path.display();
    file::is_in_tree_under_ci(path).then(|| {
        format!("nothing was saved in {shown}, as CI is set; the same run without it saves {what}")
    })
}

pub(crate) fn left_out(title: &str, reason: &str) -> String {
    format!(
        "{title} was NOT replayed, as {reason}; it stays in the file until you edit or delete it"
    )
}
