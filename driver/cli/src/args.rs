//! The arguments that several commands share.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use smallscope::Spec;
use smallscope::spec::Command;
use smallscope_translate::Interrupt;

use crate::exit::{Exit, Failure};
use crate::outputs::Files;
use crate::shard::Shard;
use crate::terminal;

/// More would only exhaust the system.
const MAX_THREADS: usize = 1024;

#[derive(clap::Args)]
pub struct Commands {
    /// The Alloy file
    #[arg(value_name = "SPEC")]
    spec: PathBuf,
    /// Take only the command with this label or 0-based index
    #[arg(long, value_name = "C")]
    command: Option<String>,
}

#[derive(clap::Args)]
pub struct Common {
    /// Print one JSON object a line, and nothing else, on standard output
    #[arg(long)]
    pub json: bool,
    /// Use this many threads [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Stop after this long, with exit code 3
    #[arg(long, value_name = "TIME", value_parser = duration)]
    timeout: Option<Duration>,
}

#[derive(clap::Args)]
pub struct Listing {
    #[command(flatten)]
    pub commands: Commands,
    #[command(flatten)]
    pub common: Common,
    /// Take share K of N, counted from 1; `smallscope merge` joins the JSON results
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
}

impl Commands {
    pub fn files(&self) -> Files<'_> {
        Files::default().reads([&self.spec])
    }

    /// Reads the spec, prints its warnings, and gives one command or more.
    pub fn load(&self) -> Result<Vec<Command>, Failure> {
        let spec = Spec::read(&self.spec)?;
        for warning in spec.warnings(terminal::color_on_stderr()) {
            terminal::note(format!("{warning}\n"));
        }
        let commands: Vec<Command> = match &self.command {
            Some(name) => vec![spec.command(name)?],
            None => spec.commands().collect(),
        };
        if commands.is_empty() {
            let path = self.spec.display();
            let message = format!("{path} has no command: add one, such as `run {{}} for 3`");
            return Err(Failure::new(message));
        }
        Ok(commands)
    }
}

impl Common {
    pub fn threads(&self) -> usize {
        let threads = self.threads.or(std::thread::available_parallelism().ok());
        threads.map_or(1, usize::from).min(MAX_THREADS)
    }

    pub fn threads_if_given(&self) -> Option<usize> {
        self.threads.map(|_| self.threads())
    }

    /// Starts the clock of `--timeout`, and has Ctrl-C and SIGTERM raise the same interrupt. Call it once.
    pub fn interrupt(&self) -> Interrupt {
        let interrupt = self.timeout.map(Interrupt::after).unwrap_or_default();
        let (raised, mut is_repeated) = (interrupt.clone(), false);
        on_ctrl_c(move || {
            if std::mem::replace(&mut is_repeated, true) {
                stop_now();
            }
            raised.raise();
        });
        interrupt
    }
}

/// If the handler cannot be set, Ctrl-C still ends the process, only with less to say.
pub fn on_ctrl_c(handler: impl FnMut() + Send + 'static) {
    let _ = ctrlc::set_handler(handler);
}

pub fn stop_now() {
    terminal::note("interrupted: the output is incomplete");
    std::process::exit(Exit::Incomplete.code().into());
}

/// A number of seconds, or a time with units such as `500ms` or `1h 30m`.
pub fn duration(text: &str) -> Result<Duration, &'static str> {
    let duration = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(text).ok(),
    };
    duration.ok_or("expected a number of seconds or a duration, such as 30, 0.5, 500ms or 5m")
}
