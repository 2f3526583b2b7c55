//! A check across runs: replaying what earlier ones found, leaving out what they covered, and
//! keeping what this one finds.

mod budget;
mod file;
pub(crate) mod given;
mod keeper;
mod proposed;
mod replay;

pub(crate) mod traces;

use std::path::PathBuf;
use std::time::Duration;

use smallscope_runtime::{Heap, Schema};

pub use self::budget::duration;
pub(crate) use self::keeper::Keeper;
pub(crate) use self::proposed::inputs_of;
pub use self::proposed::save_inputs;
use self::replay::Admitted;
pub(crate) use self::replay::left_out;

use crate::emit::{Emitter, Origin};
use crate::run::{self, Alone, Options, Sieve, Subject};
use crate::{Error, Report};
use smallscope_plan::settings::Settings;
use smallscope_plan::{Mode, Plan};
use smallscope_report::Tally;

pub(crate) use smallscope_report::NO_TEST;

#[derive(Clone, Default)]
pub(crate) struct Keeping {
    pub regressions: Option<PathBuf>,
    pub is_read_only: bool,
    pub skips_saved: bool,
    /// The predicates that hold of inputs that are known to fail.
    pub known: Vec<String>,
    pub from_scope: Option<usize>,
    pub budget: Option<Duration>,
    pub emits_tests: bool,
    pub origin: Origin,
}

/// A check that is ready to run.
#[derive(Clone, Copy)]
pub(crate) struct Task<'a> {
    pub name: &'a str,
    pub schema: &'a Schema,
    pub settings: &'a Settings,
    pub mode: Mode,
    pub subject: &'a dyn Subject,
    pub options: &'a Options,
    pub keeping: &'a Keeping,
}

impl Task<'_> {
    pub fn run(&self) -> Result<Report, Error> {
        // The replays and the search share one timeout.
        let options = &Options {
            interrupt: Some(self.options.start_clock()),
            ..self.options.clone()
        };
        let task = Task { options, ..*self };
        let keeping = self.keeping;
        if keeping.skips_saved && keeping.regressions.is_none() {
            return Err(Error::new(
                "there is no regression file whose inputs could be skipped",
            ));
        }
        if let Err(obstacle) = options.supervision.try_isolation() {
            return Ok(run::not_run(self.name, self.settings.scope, &obstacle));
        }
        let mut notes = Vec::new();
        let mut saved = task.load(&mut notes)?;
        let known = task.take_known(&mut saved, &mut notes)?;
        let mut report = task.replay_and_search(&saved, &mut notes)?;
        // The search has counted those within its scope. One beyond it must not leave a pass.
        let kept = &mut report.summary_mut().kept;
        if kept.skipped == 0 && options.shard.is_none() && !kept.is_replay {
            kept.skipped = known;
        }
        let may_save =
            !keeping.is_read_only && options.shard.is_none() && !report.summary().kept.is_replay;
        if let Some(path) = keeping.regressions.as_ref().filter(|_| may_save) {
            notes.extend(task.save(path, &report, &saved));
        }
        report.summary_mut().notes.append(&mut notes);
        if keeping.emits_tests {
            task.emit_tests(&mut report);
        }
        Ok(report)
    }

    fn replay_and_search(
        &self,
        saved: &[Admitted],
        notes: &mut Vec<String>,
    ) -> Result<Report, Error> {
        if self.keeping.skips_saved {
            let heaps: Vec<Heap> = saved.iter().map(|input| input.heap.clone()).collect();
            return self.search(&heaps);
        }
        if self.options.shard.is_some() && !saved.is_empty() {
            notes.push("a shard does not replay the saved inputs".to_owned());
            return self.search(&[]);
        }
        let Some(replayed) = self.replay(saved, notes)? else {
            return self.search(&[]);
        };
        if !replayed.is_complete() || replayed.failed() > 0 && !self.options.keep_going {
            return Ok(replayed);
        }
        let mut report = self.search(&[])?;
        if replayed.failed() > 0 && report.failed() == 0 {
            notes.push(format!(
                "the search itself found no failure among {} inputs",
                report.inputs()
            ));
            return Ok(replayed);
        }
        report.summary_mut().kept.replayed = replayed.inputs();
        Ok(report)
    }

    fn search(&self, skipped: &[Heap]) -> Result<Report, Error> {
        if let Some(budget) = self.keeping.budget {
            return self.grow(budget, skipped);
        }
        let (plan, sieve) = self.sifted_plan(self.settings.scope, skipped)?;
        run::check(
            self.name,
            &plan,
            sieve.as_deref(),
            self.subject,
            self.options,
        )
    }

    fn plan(&self, scope: usize) -> Result<Plan, Error> {
        let settings = Settings {
            scope,
            ..self.settings.clone()
        };
        Plan::new(self.schema, &settings, self.mode)
    }

    /// Boxed, as a child must not depend on this thread's stack.
    fn sifted_plan(
        &self,
        scope: usize,
        skipped: &[Heap],
    ) -> Result<(Box<Plan>, Option<Box<Sieve>>), Error> {
        let mut plan = Box::new(self.plan(scope)?);
        let earlier = match self.keeping.from_scope {
            Some(earlier) if earlier >= scope => {
                return Err(Error::new(format!(
                    "scope {scope} has no input that scope {earlier} did not have: the scope to start from must be the smaller"
                )));
            }
            earlier => earlier.map(|earlier| self.plan(earlier)).transpose()?,
        };
        let known = self.known_plans(scope)?;
        for slip in known.iter().flat_map(|(_, own)| &own.slips) {
            if !plan.notes.contains(slip) {
                plan.notes.push(slip.clone());
            }
        }
        let sieve = Sieve::new(&plan, earlier, known, skipped);
        Ok((plan, sieve))
    }

    /// For each predicate that tells known failures, a plan that assumes only that.
    fn known_plans(&self, scope: usize) -> Result<Vec<(String, Plan)>, Error> {
        let assuming = |predicate: &String| {
            let settings = Settings {
                scope,
                pres: vec![predicate.clone()],
                invariants: Vec::new(),
                posts: Vec::new(),
                ..self.settings.clone()
            };
            let plan = Plan::new(self.schema, &settings, Mode::Call)?;
            Ok((predicate.clone(), plan))
        };
        self.keeping.known.iter().map(assuming).collect()
    }

    fn emit_tests(&self, report: &mut Report) {
        if self.options.supervision.is_isolated {
            let note = format!("{NO_TEST}: it would build the input outside the isolated child");
            let has_failed = report.failed() > 0;
            return (report.summary_mut().notes).extend(has_failed.then_some(note));
        }
        let emitter = Emitter {
            schema: self.schema,
            settings: self.settings,
            mode: self.mode,
            origin: &self.keeping.origin,
        };
        let summary = report.summary_mut();
        for example in &mut summary.counterexamples {
            let mut record = example.record().clone();
            let heap = smallscope_report::restore::restore(self.schema, &record.before);
            record.test = heap.ok().and_then(|heap| emitter.test(&record, &heap));
            *example = record.into();
        }
        if summary
            .counterexamples
            .first()
            .is_some_and(|smallest| smallest.test().is_none())
        {
            summary.notes.push(format!(
                "{NO_TEST}: Rust has no way to build this input step by step"
            ));
        }
    }

    /// Runs and judges one input, which must meet the precondition.
    pub fn run_on(&self, heap: &Heap) -> Result<Report, Error> {
        let plan = self.plan(self.settings.scope)?;
        let refuse = |reason: &str| Error::new(format!("the input was not run, as {reason}"));
        if let Some(objection) = plan.objection(heap)? {
            return Err(refuse(&objection));
        }
        let mut tally = Tally::new(run::description(self.name, &plan, self.options));
        match run::alone(self.name, &plan, self.subject, self.options, heap)? {
            Alone::Ran(result) => _ = tally.add(result),
            Alone::NotAnInput => return Err(refuse("it does not meet the Rust precondition")),
            Alone::Interrupted => return Ok(tally.finish(false)),
        }
        Ok(tally.finish(true))
    }
}
