//! `smallscope run`.

use std::io;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use alloy_lite::words::shortened;
use serde_json::{Value, json};
use smallscope::spec::{Command, Verdict};
use smallscope_translate::{Interrupt, conflict, in_order};

use crate::args::{Commands, Common};
use crate::exit::{Exit, Failure, Outcome};
use crate::progress::Progress;
use crate::terminal;

/// Finding a conflict solves the command again for each constraint, so only quick ones get it.
const CONFLICT_BUDGET: Duration = Duration::from_secs(1);
const EXCERPT_CHARS: usize = 80;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub commands: Commands,
    #[command(flatten)]
    common: Common,
}

struct Answer<'a> {
    command: &'a Command,
    verdict: Verdict,
    refusal: Option<smallscope::Error>,
    /// Each constraint's place and text.
    conflict: Option<Vec<(String, String)>>,
}

pub fn execute(args: &Args) -> Outcome {
    let interrupt = args.common.interrupt();
    let commands = args.commands.load()?;
    let wait_for = |job: usize| Progress::start(&commands.get(job)?.to_string());
    let (mut exit, mut printed, mut progress) = (Exit::Held, Ok(()), wait_for(0));
    let _ = in_order(
        (0..commands.len()).collect(),
        args.common.threads(),
        || (),
        |(), job: usize, outbox| {
            let _ = outbox.send((job, Answer::find(&commands[job], &interrupt)));
            Vec::new()
        },
        |(job, answer)| {
            drop(progress.take());
            exit = exit.max(answer.exit());
            printed = answer.print(args.common.json);
            if printed.is_err() {
                interrupt.raise();
                return ControlFlow::Break(());
            }
            progress = wait_for(job + 1);
            ControlFlow::Continue(())
        },
    );
    printed?;
    Ok(exit)
}

impl<'a> Answer<'a> {
    fn find(command: &'a Command, interrupt: &Interrupt) -> Self {
        let start = Instant::now();
        let (verdict, refusal) = match command.run_until(interrupt) {
            Ok(verdict) => (verdict, None),
            Err(error) => (Verdict::Unknown, Some(error)),
        };
        let is_surprise = matches!(verdict, Verdict::Unsat)
            && !command.is_check()
            && command.expects_instance() != Some(false);
        let is_quick = start.elapsed() < CONFLICT_BUDGET;
        let conflict = (is_surprise && is_quick).then(|| conflict_of(command));
        Self {
            command,
            verdict,
            refusal,
            conflict: conflict.flatten(),
        }
    }

    fn exists(&self) -> Option<bool> {
        match self.verdict {
            Verdict::Sat(_) => Some(true),
            Verdict::Unsat => Some(false),
            _ => None,
        }
    }

    fn exit(&self) -> Exit {
        match self.refusal {
            Some(_) => Exit::BadInput,
            None => Exit::of_verdict(self.exists(), self.command.expects_instance()),
        }
    }

    fn print(self, as_json: bool) -> io::Result<()> {
        terminal::print(if as_json { self.json() } else { self.text() })?;
        let command = self.command;
        match (self.refusal, self.verdict) {
            (Some(error), _) => _ = Failure::from(error).report(),
            (_, Verdict::Sat(instance)) if !instance.is_verified() => terminal::note(format!(
                "note: the instance of `{command}` has too many subsets to be checked a second time"
            )),
            (_, Verdict::Unknown) => terminal::note(format!(
                "`{command}` is incomplete: it was stopped before it had an answer"
            )),
            _ => {}
        }
        Ok(())
    }

    fn json(&self) -> String {
        let (index, label) = (self.command.index(), Value::from(self.command.label()));
        let (verdict, is_complete) = match self.exists() {
            Some(true) => ("sat", true),
            Some(false) => ("unsat", true),
            None => ("unknown", false),
        };
        let details = match (&self.verdict, &self.conflict) {
            (Verdict::Sat(instance), _) => {
                let (is_verified, instance) = (instance.is_verified(), instance.to_json());
                format!(r#","verified":{is_verified},"instance":{instance}"#)
            }
            (_, Some(conflict)) => {
                let entry = |(at, text): &(String, String)| json!({ "at": at, "text": text });
                format!(
                    r#","conflict":{}"#,
                    Value::from_iter(conflict.iter().map(entry))
                )
            }
            _ => String::new(),
        };
        format!(
            r#"{{"index":{index},"command":{label},"verdict":"{verdict}","complete":{is_complete}{details}}}"#
        )
    }

    fn text(&self) -> String {
        let mut lines = vec![format!("{}: {}", self.command, self.headline())];
        if let Verdict::Sat(instance) = &self.verdict {
            lines.extend(instance.to_string().lines().map(str::to_owned));
        }
        if let Some(conflict) = &self.conflict {
            lines.push(match conflict.len() {
                0 => "the signatures do not fit in the scope".to_owned(),
                1 => "this cannot hold within the scope:".to_owned(),
                _ => "these cannot all hold within the scope:".to_owned(),
            });
            lines.extend(
                conflict
                    .iter()
                    .map(|(at, text)| format!("  {at}: {}", shortened(text, EXCERPT_CHARS))),
            );
        }
        lines.join("\n  ")
    }

    fn headline(&self) -> String {
        let is_check = self.command.is_check();
        let finding = match (self.exists(), is_check) {
            (None, _) => return "unknown".to_owned(),
            (Some(true), false) => "found an instance",
            (Some(true), true) => "found a counterexample",
            (Some(false), false) => "no instance within the scope",
            (Some(false), true) => "no counterexample within the scope",
        };
        match (self.exit(), is_check && self.exists() == Some(true)) {
            (Exit::Failed, true) => terminal::alarming(finding),
            (Exit::Failed, false) => {
                terminal::alarming(&format!("{finding}, against its `expect`"))
            }
            (_, true) => format!("{finding}, as expected"),
            _ => finding.to_owned(),
        }
    }
}

/// The place and text of each of a minimal set of conflicting constraints, if it is found in time.
fn conflict_of(command: &Command) -> Option<Vec<(String, String)>> {
    let spans = conflict(&command.problem().ok()?, &Interrupt::after(CONFLICT_BUDGET)).ok()??;
    let sources = &command.model().sources;
    let describe = |span| {
        let words: Vec<&str> = sources.text(span).split_whitespace().collect();
        (sources.location(span), words.join(" "))
    };
    Some(spans.into_iter().map(describe).collect())
}
