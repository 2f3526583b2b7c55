//! `smallscope cnf`.

use std::io::{self, BufWriter, Write};
use std::time::Duration;

use crate::args::{Commands, duration, on_ctrl_c, stop_now};
use crate::exit::{Exit, Outcome, allow_closed_pipe};
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    commands: Commands,
    /// Stop after this long, with exit code 3
    #[arg(long, value_name = "TIME", value_parser = duration)]
    timeout: Option<Duration>,
}

pub fn execute(args: &Args) -> Outcome {
    on_ctrl_c(stop_now);
    let commands = args.commands.load()?;
    if let Some(timeout) = args.timeout {
        stop_after(timeout);
    }
    let command = &commands[0];
    if commands.len() > 1 {
        let count = commands.len();
        terminal::note(format!(
            "note: writing `{command}`, the first of {count} commands; `--command` chooses another"
        ));
    }
    let mut output = BufWriter::new(io::stdout().lock());
    let written = command.write_dimacs(&mut output)?;
    let flushed = written.and_then(|()| output.flush());
    allow_closed_pipe(flushed.map(|()| Exit::Held).map_err(Into::into))
}

/// Part of a CNF is of no use, so this ends the process, even while a write waits for its reader.
fn stop_after(timeout: Duration) {
    if timeout.is_zero() {
        stop_now();
    }
    std::thread::spawn(move || {
        std::thread::sleep(timeout);
        stop_now();
    });
}
