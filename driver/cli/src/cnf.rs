//! `smallscope cnf`.

use std::io::{self, BufWriter, Write};
use std::time::Duration;

use smallscope_translate::{Dimacs, Error};

use crate::args::{Commands, duration, on_ctrl_c, stop_now};
use crate::exit::{Exit, Outcome, allow_closed_pipe};
use crate::terminal;

const WITNESSES_WOULD_FIT: &str = "or add `--witnesses` for the clauses that `run` solves, which do fit: \
    without it, `cnf` unrolls each quantifier so that an instance has just one model";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub commands: Commands,
    /// Write the clauses that `run` solves, which give each existential quantifier a witness
    #[arg(long)]
    witnesses: bool,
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
    let problem = command.problem()?;
    let dimacs = match args.witnesses {
        true => Dimacs::for_verdict(&problem),
        false => Dimacs::for_listing(&problem),
    };
    let dimacs = match dimacs {
        Ok(dimacs) => dimacs,
        Err(Error::Interrupted) => return Ok(Exit::Incomplete),
        Err(Error::Refused(mut why)) => {
            if !args.witnesses && Dimacs::for_verdict(&problem).is_ok() {
                why = why.help(WITNESSES_WOULD_FIT);
            }
            return Err(command.error(why).into());
        }
    };
    let mut output = BufWriter::new(io::stdout().lock());
    let flushed = dimacs.write(&mut output).and_then(|()| output.flush());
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
