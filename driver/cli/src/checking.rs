//! Running a check from the command line, and printing its report.

use std::time::Duration;

use smallscope::internal::Overrides;
use smallscope::{Check, Report};
use smallscope_translate::Interrupt;

use crate::args::{Common, duration};
use crate::exit::{Exit, Failure, Outcome};
use crate::files::ReportFiles;
use crate::outputs::{Files, Kind};
use crate::progress::Progress;
use crate::regression_flags::RegressionFlags;
use crate::shard::Shard;
use crate::shell::flag;
use crate::terminal;

#[derive(clap::Args)]
pub struct Reporting {
    #[command(flatten)]
    pub common: Common,
    /// Keep at most this many counterexamples, the smallest [default: 10]
    #[arg(long, value_name = "N")]
    max_counterexamples: Option<usize>,
    /// Count an input as a hang once it has computed or slept for this long [default: 3s]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    hang_after: Option<Duration>,
    /// Count an input as a runaway allocation once it uses this much [default: 1024]
    #[arg(long, value_name = "MIB")]
    memory_limit: Option<usize>,
    /// Count a leaked node as no failure
    #[arg(long)]
    allow_leaks: bool,
    /// Use no child processes: a crash ends the run, and a hang never does
    #[arg(long)]
    in_process: bool,
    /// Take share K of N, counted from 1; `smallscope merge` joins the JSON results
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
    #[command(flatten)]
    pub files: ReportFiles,
    #[command(flatten)]
    pub regressions: RegressionFlags,
}

impl Reporting {
    pub fn files(&self) -> Files<'_> {
        let saved = &self.regressions.regressions;
        self.files
            .files()
            .writes("--regressions", saved, Kind::Regressions)
    }

    /// What the flags set, whether the check runs here or in a test binary.
    pub fn overrides(&self) -> Overrides {
        Overrides {
            threads: self.common.threads_if_given(),
            max_counterexamples: self.max_counterexamples,
            shard: self.shard.map(|shard| (shard.index, shard.count)),
            in_process: self.in_process.then_some(true),
            hang_after: self.hang_after,
            memory_limit: self.memory_limit.map(|mib| mib.saturating_mul(1 << 20)),
            allow_leaks: self.allow_leaks.then_some(true),
            ..self.regressions.overrides()
        }
    }

    /// The flags without which a replay could meet another counterexample, or none.
    pub fn replay_words(&self) -> Vec<String> {
        let patience = self.hang_after.map(|time| time.as_secs_f64());
        let mut words = self.regressions.replay_words(self.shard.is_some());
        words.extend(flag("--hang-after", patience));
        words.extend(flag("--memory-limit", self.memory_limit));
        words.extend(self.allow_leaks.then(|| "--allow-leaks".to_owned()));
        words
    }
}

/// Shows a progress bar meanwhile, titled `name`.
pub fn run(name: &str, check: Check, interrupt: &Interrupt) -> Result<Report, Failure> {
    let mut check = check.interrupt(interrupt.clone());
    let progress = Progress::start(name);
    if let Some(bar) = progress.as_ref().map(Progress::bar) {
        check = check.on_progress(move |step| {
            bar.set_length(step.largest_size as u64 + 1);
            bar.set_position(step.size as u64);
            bar.set_message(step.to_string());
        });
    }
    Ok(check.run()?)
}

pub fn print(report: &Report, as_json: bool) -> Outcome {
    if as_json {
        terminal::print(report.to_json())?;
        explain_incomplete(report);
    } else {
        terminal::print(report.render(terminal::color_on_stdout()))?;
    }
    Ok(Exit::of_report(report))
}

/// For output that does not say in words which sizes were finished.
pub fn explain_incomplete(report: &Report) {
    if !report.is_complete() {
        let summary = report.summary();
        terminal::note(format!(
            "{} is incomplete; {}",
            summary.name,
            summary.finished_sizes()
        ));
        let obstacles = report.notes().filter(|note| note.starts_with("not run: "));
        obstacles.for_each(terminal::note);
    }
}
