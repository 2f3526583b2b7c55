//! Running inputs that no search produced: the saved ones, one that was built by hand, or a
//! counterexample once more.

use smallscope_plan::Error;
use smallscope_report::regressions::Saved;
use smallscope_report::{CubeTally, Record, Report, StageName, Summary, Tally};
use smallscope_translate::Interrupt;

use super::{Replay, Replayed, Session, Target};
use crate::stop::Stop;
use crate::store::{self, Entry};
use crate::supervise::CRASHES;

/// What the regression file has for one check.
pub(super) struct Loaded<Input> {
    /// Those that can be run, each with its title.
    admitted: Vec<(String, Input)>,
    /// How many are known failures.
    pub known: u64,
    /// One for each input that is left out.
    pub notes: Vec<String>,
}

impl<Input> Loaded<Input> {
    pub fn inputs(&self) -> Vec<&Input> {
        self.admitted.iter().map(|(_, input)| input).collect()
    }
}

impl<T: Target> Session<'_, T> {
    pub(super) fn load(&mut self) -> Result<Loaded<T::Input>, Error> {
        let mut loaded = Loaded {
            admitted: Vec::new(),
            known: 0,
            notes: Vec::new(),
        };
        let path = self.options.regressions.as_ref();
        let entries = path.map(|path| store::load(path, self.name)).transpose()?;
        for Entry { title, saved } in entries.into_iter().flatten() {
            match self.target.admit(&saved) {
                Err(reason) => loaded.notes.push(left_out(&title, &reason)),
                Ok(input) => match self.target.known_as(&input)? {
                    None => loaded.admitted.push((title, input)),
                    Some(predicate) => {
                        loaded.known += 1;
                        loaded.notes.push(format!(
                            "{title} was NOT replayed, as it is a known failure (`{predicate}`)"
                        ));
                    }
                },
            }
        }
        Ok(loaded)
    }

    /// The report on the saved inputs alone, if any are to be run.
    pub(super) fn replay(
        &mut self,
        saved: &Loaded<T::Input>,
        notes: &mut Vec<String>,
        interrupt: &Interrupt,
    ) -> Result<Option<Report>, Error> {
        if saved.admitted.is_empty() || self.options.skips_saved {
            return Ok(None);
        }
        if self.options.shard.is_some() {
            notes.push("a shard does not replay the saved inputs".to_owned());
            return Ok(None);
        }
        let mut report = self.report_on(&saved.inputs(), interrupt, |position, outcome| {
            let title = &saved.admitted[position].0;
            match outcome {
                Replayed::Passed => {}
                Replayed::Failed(_) => notes.push(format!("{title} fails")),
                Replayed::NotRun(reason) => notes.push(left_out(title, reason)),
            }
        })?;
        report.summary_mut().kept.is_replay = true;
        Ok(Some(report))
    }

    /// Runs and judges one input, which must be an input of the check.
    pub fn run_on(mut self, input: &T::Input) -> Result<Report, Error> {
        let (interrupt, mut refusal) = (&self.options.start_clock(), None);
        let report = self.report_on(&[input], interrupt, |_, outcome| {
            if let Replayed::NotRun(reason) = outcome {
                refusal = Some(Error::new(format!("the input was not run, as {reason}")));
            }
        })?;
        refusal.map_or(Ok(report), Err)
    }

    /// `observe` gets the position and the outcome of each input that the report counts.
    fn report_on(
        &mut self,
        inputs: &[&T::Input],
        interrupt: &Interrupt,
        mut observe: impl FnMut(usize, &Replayed),
    ) -> Result<Report, Error> {
        let replay = match self.target.replay(inputs, interrupt) {
            Ok(replay) => replay,
            Err(Stop::Interrupted) => return Ok(Tally::new(self.blank_summary()).finish(false)),
            Err(Stop::Error(error)) => return Err(error),
        };
        let mut tally = Tally::new(replay.summary);
        tally.begin_stage(StageName::Saved);
        for (position, outcome) in replay.outcomes.into_iter().enumerate() {
            observe(position, &outcome);
            let counted = match outcome {
                Replayed::NotRun(_) => continue,
                Replayed::Passed => CubeTally::of_one(0, None),
                Replayed::Failed(example) => {
                    let mut record = example.into_record();
                    record.output = replay.output.clone().filter(|_| inputs.len() == 1);
                    CubeTally::of_one(record.size, Some(record.into()))
                }
            };
            if tally.add(counted).is_break() {
                break;
            }
        }
        tally.end_stage();
        Ok(tally.finish(true))
    }

    /// Gives the first counterexample what the function printed on it. A worker's output covers
    /// many inputs, so this one is run again alone. A crash was run alone already, and quotes it.
    pub(super) fn add_output(&mut self, summary: &mut Summary, interrupt: &Interrupt) {
        let lacks_output = |record: &Record| {
            let kind = record.fault.as_ref().map(|fault| fault.kind.as_str());
            record.output.is_none() && kind.is_none_or(|kind| !CRASHES.contains(&kind))
        };
        if let Some(example) = summary.counterexamples.first_mut()
            && self.options.limits.uses_children()
            && lacks_output(example.record())
            && let Ok(input) = self.target.admit(&Saved::of(example.record()))
            && let Ok(Replay {
                outcomes, output, ..
            }) = self.target.replay(&[&input], interrupt)
            && let [Replayed::Failed(_)] = outcomes[..]
        {
            let record = example.record().clone();
            *example = Record { output, ..record }.into();
        }
    }
}

fn left_out(title: &str, reason: &str) -> String {
    format!(
        "{title} was NOT replayed, as {reason}; it stays in the file until you edit or delete it"
    )
}
