//! Telling the user how far a long run has come, and how long it may take.

use std::fmt;
use std::io::Write;
use std::time::{Duration, Instant};

use alloy_lite::words::{count, grouped};
use smallscope_report::StageName;

use super::Options;

/// How a line of progress begins. A test that was started again passes such lines on.
pub(crate) const PROGRESS_PREFIX: &str = "smallscope: ";
/// A run that is over by then shows nothing.
const QUIET: Duration = Duration::from_secs(3);
const LONGEST_SILENCE: Duration = Duration::from_secs(60);

/// How far a run has come. It prints as one line.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    pub stage: StageName,
    pub size: usize,
    pub largest_size: usize,
    /// Those of this stage that were begun.
    pub inputs: u64,
    /// Of all the inputs of this stage.
    pub estimate: Option<f64>,
    /// Since this stage began.
    pub elapsed: Duration,
}

pub(crate) struct Meter<'a> {
    name: &'a str,
    options: &'a Options,
    progress: Progress,
    stage_started: Instant,
    has_estimated: bool,
    next_line: Instant,
    silence: Duration,
}

impl<'a> Meter<'a> {
    pub(super) fn new(name: &'a str, options: &'a Options) -> Self {
        Self {
            name,
            options,
            progress: Progress::default(),
            stage_started: Instant::now(),
            has_estimated: false,
            next_line: Instant::now() + QUIET,
            silence: QUIET,
        }
    }

    pub(super) fn begin_stage(&mut self, stage: StageName) {
        self.progress = Progress {
            stage,
            ..Progress::default()
        };
        (self.stage_started, self.has_estimated) = (Instant::now(), false);
    }

    pub fn begin_size(&mut self, size: usize, largest_size: usize) {
        (self.progress.size, self.progress.largest_size) = (size, largest_size);
    }

    pub fn largest_size(&self) -> usize {
        self.progress.largest_size
    }

    /// Counts more inputs. `estimate` is asked for the stage's total once, when the run proves long.
    pub fn add(&mut self, inputs: u64, estimate: &dyn Fn() -> Option<f64>) {
        let is_due = Instant::now() >= self.next_line;
        self.progress.inputs += inputs;
        self.progress.elapsed = self.stage_started.elapsed();
        if is_due && !std::mem::replace(&mut self.has_estimated, true) {
            self.progress.estimate = estimate();
        }
        if let Some(show) = &self.options.on_progress {
            show(&self.progress);
        } else if is_due {
            // A test harness would hold a print back until the test is over, but not a write.
            let line = format!("{PROGRESS_PREFIX}{}: {}\n", self.name, self.progress);
            let _ = std::io::stderr().write_all(line.as_bytes());
            self.silence = (2 * self.silence).min(LONGEST_SILENCE);
            self.next_line = Instant::now() + self.silence;
        }
    }
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let stage = match self.stage {
            StageName::Saved | StageName::Scope => "",
            StageName::Edges => "edge cases, ",
            StageName::Samples => "samples, ",
        };
        write!(f, "{stage}size {} of {}, ", self.size, self.largest_size)?;
        let done = self.inputs as f64;
        let Some(all) = self.estimate.filter(|&all| all > done && done > 0.0) else {
            return f.write_str(&count(self.inputs, "input"));
        };
        let left = self.elapsed.as_secs_f64() * (all - done) / done;
        let (inputs, all, left) = (grouped(self.inputs), rounded(all), time(left));
        write!(f, "{inputs} of about {all} inputs, about {left} left")
    }
}

/// To two digits.
fn rounded(number: f64) -> String {
    let text = format!("{number:.1e}");
    match text.parse::<f64>() {
        Ok(short) if short < 1e15 => grouped(short as u64),
        _ => text,
    }
}

fn time(seconds: f64) -> String {
    let units = [
        ("year", 31_557_600.0),
        ("day", 86_400.0),
        ("hour", 3_600.0),
        ("minute", 60.0),
    ];
    let mut fitting = units
        .into_iter()
        .filter(|&(_, length)| seconds >= 2.0 * length);
    let (unit, length) = fitting.next().unwrap_or(("second", 1.0));
    count((seconds / length).ceil() as u64, unit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_left_follows_from_the_rate_so_far() {
        let progress = Progress {
            size: 7,
            largest_size: 15,
            inputs: 1_000_000,
            estimate: Some(5.96e10),
            elapsed: Duration::from_secs(4),
            ..Progress::default()
        };
        assert_eq!(
            progress.to_string(),
            "size 7 of 15, 1,000,000 of about 60,000,000,000 inputs, about 3 days left"
        );
    }
}
