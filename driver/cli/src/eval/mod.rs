//! `smallscope eval`: expressions on a saved instance or counterexample.

mod answer;
mod call;
mod query;
mod reading;
mod states;
mod world;

use std::io::{self, BufRead, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use alloy_lite::Document;
use smallscope::Error;
use smallscope_report::{Context, Record};

use self::world::World;
use crate::exit::{Exit, Failure, Outcome, allow_closed_pipe};
use crate::outputs::Files;
use crate::saved::{Item, Source};
use crate::{files, terminal};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// Alloy expressions or formulas [default: each line of standard input, with a prompt]
    #[arg(value_name = "EXPRESSION", allow_negative_numbers = true)]
    expressions: Vec<String>,
    /// The Alloy file; an instance needs it [default: the counterexample's own]
    #[arg(long, value_name = "SPEC")]
    spec: Option<PathBuf>,
    /// Print one JSON object a line, and nothing else, on standard output
    #[arg(long)]
    json: bool,
}

pub fn execute(args: &Args) -> Outcome {
    if args.source.is_stdin() && args.expressions.is_empty() {
        return Err(Failure::new(
            "standard input holds the file, so give the expressions as arguments",
        ));
    }
    let mut outcome = Ok(Exit::Held);
    args.source.each_item(|number, item| {
        outcome = args.converse(&args.world(item)?, &item.title(number));
        Ok(ControlFlow::Break(()))
    })?;
    allow_closed_pipe(outcome)
}

impl Args {
    pub fn files(&self) -> Files<'_> {
        Files::default()
            .reads([&self.source.path])
            .reads(&self.spec)
    }

    fn world(&self, item: Item) -> Result<World, Failure> {
        let given = self
            .spec
            .as_deref()
            .map(Document::read)
            .transpose()
            .map_err(Error::from)?;
        Ok(match (item, given) {
            (Item::Instance(instance), Some(spec)) => World::of_instance(instance, spec)?,
            (Item::Instance(_), None) => {
                return Err(Failure::new(
                    "an instance does not name its spec: give it with `--spec`",
                ));
            }
            (Item::Counterexample(record, _), _) if record.trace.is_some() => {
                return Err(Failure::new(
                    "a sequence of calls has no one state to evaluate on; `show` lists those that fit it",
                ));
            }
            (Item::Input(input), given) => {
                let spec = given.map_or_else(|| self.own_spec(&input.record, None), Ok)?;
                World::of_call(&input.record, None, spec)?
            }
            (Item::Counterexample(record, summary), given) => {
                let context = summary.and_then(|summary| summary.context.as_ref());
                let spec = given.map_or_else(|| self.own_spec(record, context), Ok)?;
                World::of_call(record, context, spec)?
            }
        })
    }

    /// The text that was checked, if it was saved whole. Otherwise the file, whose path may start
    /// here or at a package's root above the saved file.
    fn own_spec(&self, record: &Record, context: Option<&Context>) -> Result<Document, Error> {
        let name = match (context.map(|context| &context.files[..]), &record.spec) {
            (Some([only]), _) => return Ok(Document::parse(&only.name, &only.text)?),
            (_, None) => return Ok(Document::parse("<no spec>", "")?),
            (_, Some(name)) => name,
        };
        let saved = self.source.path.canonicalize().unwrap_or_default();
        let folders = [Path::new("")].into_iter().chain(saved.ancestors().skip(1));
        match folders
            .map(|folder| folder.join(name))
            .find(|path| path.is_file())
        {
            Some(path) => Ok(Document::read(&path)?),
            None => Err(Error::new(format!(
                "cannot find the spec {name}: give it with `--spec`"
            ))),
        }
    }

    fn converse(&self, world: &World, title: &str) -> Outcome {
        if !self.expressions.is_empty() {
            let mut answers = self.expressions.iter().map(|text| self.reply(world, text));
            return answers.try_fold(Exit::Held, |exit, own| Ok(exit.max(own?)));
        }
        let is_typed = io::stdin().is_terminal();
        if is_typed {
            terminal::note(format!("{title}\n{}\nCtrl-D ends.", world.hint()));
        }
        // Looking for a byte order mark takes three bytes, for which a prompt must not wait.
        let input: Box<dyn BufRead> = match is_typed {
            true => Box::new(io::stdin().lock()),
            false => Box::new(files::decoded(io::stdin())),
        };
        let (mut exit, mut lines) = (Exit::Held, input.lines());
        loop {
            if is_typed {
                let _ = write!(io::stderr(), "> ");
            }
            let line = lines.next().transpose();
            match line
                .map_err(|error| Failure::new(format!("cannot read standard input: {error}")))?
            {
                // A mistake that was seen and corrected at the prompt is no failure.
                None => return Ok(if is_typed { Exit::Held } else { exit }),
                Some(line) if is_blank(&line) => {}
                Some(line) => exit = exit.max(self.reply(world, &line)?),
            }
        }
    }

    fn reply(&self, world: &World, text: &str) -> Outcome {
        // Alloy would read it as an empty block, which is true.
        if text.lines().all(is_blank) {
            return Ok(Failure::new("the expression is empty").report());
        }
        match answer::answer(world, text) {
            Ok(answer) if self.json => terminal::print(answer.json(text))?,
            Ok(answer) => terminal::print(answer)?,
            Err(error) => return Ok(Failure::from(error).report()),
        }
        Ok(Exit::Held)
    }
}

fn is_blank(line: &str) -> bool {
    let text = line.trim();
    text.is_empty() || text.starts_with("--") || text.starts_with("//")
}
