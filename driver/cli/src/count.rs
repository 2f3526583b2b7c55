//! `smallscope count`, and the loop over commands that `gen` shares.

use std::sync::Mutex;

use smallscope::spec::Command;
use smallscope_translate::listing::{self, Tally};

use crate::args::Listing;
use crate::exit::{Exit, Failure, Outcome};
use crate::progress::Progress;
use crate::summary::{Share, Summary};
use crate::terminal::counted;

pub fn execute(args: &Listing) -> Outcome {
    let lister = Lister {
        kind: "count",
        shows_progress: true,
        list: &|command, listing| {
            let tally = listing.count(command.problem()?);
            Ok(tally.map_err(|why| command.error(why))?)
        },
        print: |summary, args| summary.print(args.common.json),
    };
    lister.execute(args)
}

pub struct Lister<'a> {
    pub kind: &'static str,
    pub shows_progress: bool,
    pub list: &'a dyn Fn(&Command, &listing::Listing) -> Result<Tally, Failure>,
    pub print: fn(&Summary, &Listing) -> std::io::Result<()>,
}

impl Lister<'_> {
    pub fn execute(&self, args: &Listing) -> Outcome {
        let interrupt = args.common.interrupt();
        let mut exit = Exit::Held;
        let commands = args.commands.load()?;
        let jobs = commands.len();
        for command in commands {
            let listing = listing::Listing {
                threads: args.common.threads(),
                shard: args.shard.map(|shard| (shard.index, shard.count)),
                on_progress: None,
                interrupt: &interrupt,
            };
            let count = match self.list_with_progress(&command, listing) {
                Ok(count) => count,
                Err(refusal @ Failure::Input(_)) => {
                    exit = exit.max(refusal.report());
                    continue;
                }
                Err(failure) => return Err(failure),
            };
            let share = |shard| Share::new(self.kind, jobs, &command, &count, shard);
            let summary = Summary::new(&command, &count, args.shard.map(share));
            (self.print)(&summary, args)?;
            summary.explain_exit();
            exit = exit.max(summary.exit());
        }
        Ok(exit)
    }

    fn list_with_progress(
        &self,
        command: &Command,
        listing: listing::Listing,
    ) -> Result<Tally, Failure> {
        let progress = self
            .shows_progress
            .then(|| Progress::start(command.label()));
        let Some(progress) = progress.flatten() else {
            return (self.list)(command, &listing);
        };
        let (bar, seen) = (progress.bar(), Mutex::new((None, 0)));
        let show = move |step: listing::Progress| {
            let Ok(mut seen) = seen.lock() else { return };
            if seen.0.replace(step.size) != Some(step.size) {
                bar.set_position(0);
                bar.set_length(step.cubes_of_size as u64);
            }
            seen.1 += step.new_instances;
            bar.inc(step.new_cubes as u64);
            bar.set_message(format!(
                "size {}, {}",
                step.size,
                counted(seen.1, "instance")
            ));
        };
        let on_progress = Some(&show as _);
        (self.list)(
            command,
            &listing::Listing {
                on_progress,
                ..listing
            },
        )
    }
}
