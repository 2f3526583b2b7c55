//! One run of a check, whatever its kind: load, replay, search, save, report.

mod budget;
mod options;
mod progress;
mod replay;
mod target;

use smallscope_plan::Error;
use smallscope_report::regressions::Saved;
use smallscope_report::{NO_TEST, Record, Report, StageName, Summary, Tally};
use smallscope_translate::Interrupt;

pub(crate) use self::options::{Options, Shard};
pub use self::progress::Progress;
pub(crate) use self::progress::{Meter, PROGRESS_PREFIX};
use self::replay::Loaded;
pub(crate) use self::target::{
    DEFAULT_INPUTS, LARGEST_DEFAULT_SCOPE, Replay, Replayed, Search, Target, default_inputs,
};
use crate::stop::Stop;
use crate::{store, supervise};

/// Calls the function that it is given, and may call it again or overrule it if it doubts the
/// result. Nothing is saved until it returns.
pub(crate) type Confirm<'a> =
    &'a dyn Fn(&mut dyn FnMut() -> Result<Report, Error>) -> Result<Report, Error>;

pub(crate) struct Session<'a, T> {
    pub name: &'a str,
    /// For a report on a run that never began.
    pub scope: usize,
    pub options: &'a Options,
    pub target: T,
}

impl<T: Target> Session<'_, T> {
    pub fn run(mut self, confirm: Confirm) -> Result<Report, Error> {
        self.options.check()?;
        if let Err(obstacle) = supervise::try_isolation(&self.options.limits) {
            let note = obstacle.to_string().replacen("error", "not run", 1);
            return Ok(Report::missing(self.name, self.scope, note.trim_end()));
        }
        let interrupt = &self.options.start_clock();
        let saved = self.load()?;
        let mut report = confirm(&mut || self.replay_and_search(&saved, interrupt))?;
        self.save(&mut report, &saved);
        self.write_tests(&mut report);
        Ok(report)
    }

    fn replay_and_search(
        &mut self,
        saved: &Loaded<T::Input>,
        interrupt: &Interrupt,
    ) -> Result<Report, Error> {
        let mut notes = saved.notes.clone();
        let mut report = match self.replay(saved, &mut notes, interrupt)? {
            None => self.search(saved, interrupt)?,
            Some(replayed) if !replayed.is_complete() => replayed,
            Some(replayed) if replayed.failed() > 0 && !self.options.keep_going => replayed,
            Some(replayed) => after_replay(replayed, self.search(saved, interrupt)?, &mut notes),
        };
        let summary = report.summary_mut();
        // The search has counted the known failures that it met. Another must not leave a pass.
        if summary.kept.skipped == 0 && self.options.shard.is_none() && !summary.kept.is_replay {
            summary.kept.skipped = saved.known;
        }
        summary.notes.append(&mut notes);
        self.add_output(summary, interrupt);
        Ok(report)
    }

    fn search(&mut self, saved: &Loaded<T::Input>, interrupt: &Interrupt) -> Result<Report, Error> {
        let skipped = match self.options.skips_saved {
            true => saved.inputs(),
            false => Vec::new(),
        };
        let (tally, is_complete) = match self.options.budget {
            Some(budget) => self.grow_scope(budget, &skipped, interrupt)?,
            None => self.search_scope(None, &skipped, interrupt)?,
        };
        let mut search = self.resumed(tally, interrupt);
        let is_complete = is_complete && Stop::is_complete(self.search_beyond(&mut search))?;
        Ok(search.tally.finish(is_complete))
    }

    /// The tally of the scope stage, and whether that was not interrupted.
    fn search_scope(
        &mut self,
        scope: Option<usize>,
        skipped: &[&T::Input],
        interrupt: &Interrupt,
    ) -> Result<(Tally, bool), Error> {
        let summary = match self.target.prepare(scope, skipped, interrupt) {
            Ok(summary) => summary,
            Err(Stop::Interrupted) => return Ok((Tally::new(self.blank_summary()), false)),
            Err(Stop::Error(error)) => return Err(error),
        };
        let mut search = self.resumed(Tally::new(summary), interrupt);
        let is_complete = Stop::is_complete(self.run_stage(StageName::Scope, &mut search))?;
        Ok((search.tally, is_complete))
    }

    /// Each stage runs only if those before it found no failure.
    fn search_beyond(&mut self, search: &mut Search) -> Result<(), Stop> {
        let Options {
            has_edges, samples, ..
        } = *self.options;
        let needs_inputs = self.options.shard.is_none() && !self.options.allows_no_inputs;
        let needs_the_scope = needs_inputs && !search.tally.may_rest_on_later_stages();
        for (stage, is_on) in [
            (StageName::Edges, has_edges),
            (StageName::Samples, samples != Some(0)),
        ] {
            let is_vacuous = needs_the_scope && search.tally.has_run_nothing();
            if is_on && !is_vacuous && search.tally.summary().failed == 0 {
                self.run_stage(stage, search)?;
            }
        }
        if needs_inputs && search.tally.has_run_nothing() {
            return Err(self
                .target
                .no_inputs(search.tally.summary(), search.interrupt)
                .into());
        }
        match search.tally.summary().failed {
            0 => self.target.review_pass(search),
            _ => Ok(()),
        }
    }

    fn run_stage(&mut self, stage: StageName, search: &mut Search) -> Result<(), Stop> {
        let seed = (stage == StageName::Samples).then_some(self.options.seed);
        search.tally.begin_stage(stage).seed = seed;
        search.meter.begin_stage(stage);
        self.target.run_stage(stage, search)?;
        search.tally.end_stage();
        Ok(())
    }

    fn save(&mut self, report: &mut Report, saved: &Loaded<T::Input>) {
        let Options {
            is_read_only,
            shard,
            skips_saved,
            ..
        } = *self.options;
        let may_save = !is_read_only && shard.is_none() && !report.summary().kept.is_replay;
        let Some(path) = self.options.regressions.as_ref().filter(|_| may_save) else {
            return;
        };
        let is_new = |record: &&Record| {
            let input = self.target.admit(&Saved::of(record));
            let is_saved = |new| (saved.inputs().iter()).any(|old| self.target.is_same(old, &new));
            !input.is_ok_and(is_saved)
        };
        let records = report.counterexamples().iter().map(|own| own.record());
        let new: Vec<&Record> = records.filter(is_new).collect();
        let note = match new[..] {
            [] => return,
            _ if skips_saved => format!(
                "nothing was saved in {}, as the next run would skip it",
                path.display()
            ),
            _ => store::save(path, &new, None).note,
        };
        report.summary_mut().notes.push(note);
    }

    fn write_tests(&self, report: &mut Report) {
        let summary = report.summary_mut();
        let examples = summary.counterexamples.iter_mut().enumerate();
        for (position, example) in examples.filter(|_| self.options.emits_tests) {
            let mut record = example.record().clone();
            match self.target.write_test(&record) {
                Ok(test) => record.test = Some(test),
                Err(reason) if position == 0 => summary.notes.push(format!("{NO_TEST}: {reason}")),
                Err(_) => {}
            }
            *example = record.into();
        }
    }

    fn blank_summary(&self) -> Summary {
        Summary {
            name: self.name.to_owned(),
            scope: self.scope,
            ..Summary::default()
        }
    }
}

impl<'a, T> Session<'a, T> {
    fn resumed<'s>(&self, tally: Tally, interrupt: &'s Interrupt) -> Search<'s>
    where
        'a: 's,
    {
        Search {
            tally,
            meter: Meter::new(self.name, self.options),
            interrupt,
        }
    }
}

/// The report of the search, unless only a saved input failed.
fn after_replay(replayed: Report, mut found: Report, notes: &mut Vec<String>) -> Report {
    if replayed.failed() > 0 && found.failed() == 0 {
        let inputs = found.inputs();
        notes.push(format!(
            "the search itself found no failure among {inputs} inputs"
        ));
        return replayed;
    }
    let summary = found.summary_mut();
    summary.kept.replayed = replayed.inputs();
    (summary.stages).splice(0..0, replayed.summary().stages.iter().cloned());
    found
}
