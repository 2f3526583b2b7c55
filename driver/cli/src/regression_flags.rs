//! The flags for regressions, for leaving inputs out, and for a budget.

use std::path::PathBuf;
use std::time::Duration;

use smallscope::internal::Overrides;

use crate::args::duration;
use crate::shell::flag;

#[derive(clap::Args)]
pub struct RegressionFlags {
    /// Replay the inputs in this file or `folder/` first, and save counterexamples in it
    #[arg(long, value_name = "PATH")]
    pub regressions: Option<PathBuf>,
    /// Replay the saved inputs, but save no more
    #[arg(long)]
    no_save: bool,
    /// Count the saved inputs as known failures, and do not run them
    #[arg(long)]
    skip_known: bool,
    /// Count the inputs that satisfy this predicate as known failures, and do not run them
    #[arg(long, value_name = "PRED")]
    known: Vec<String>,
    /// Write the smallest counterexample as a #[test]
    #[arg(long)]
    emit_test: bool,
    /// Run only the inputs that scope M did not have
    #[arg(long, value_name = "M")]
    from_scope: Option<usize>,
    /// Grow the scope from 1 for this long, such as 10s, and report the last one finished
    #[arg(long, value_name = "TIME", value_parser = duration, conflicts_with_all = ["scope", "shard"])]
    pub budget: Option<Duration>,
}

impl RegressionFlags {
    pub fn overrides(&self) -> Overrides {
        Overrides {
            regressions: self.regressions.clone(),
            save: self.no_save.then_some(false),
            skip_known: self.skip_known.then_some(true),
            known: (!self.known.is_empty()).then(|| self.known.clone()),
            emit_test: self.emit_test.then_some(true),
            from_scope: self.from_scope,
            budget: self.budget,
            ..Overrides::default()
        }
    }

    /// The flags that decide which inputs are run. A shard replays no saved input.
    pub fn replay_words(&self, is_shard: bool) -> Vec<String> {
        let file = (self.regressions.as_ref()).filter(|_| !is_shard || self.skip_known);
        let mut words = Vec::new();
        words.extend(flag("--budget", self.budget.map(|time| time.as_secs_f64())));
        words.extend(flag("--from-scope", self.from_scope));
        words.extend(flag("--known", &self.known));
        words.extend(flag("--regressions", file.map(|path| path.display())));
        words.extend(self.skip_known.then(|| "--skip-known".to_owned()));
        words
    }

    /// The first flag that was given and that suits only a single check.
    pub fn flag_for_one_check(&self) -> Option<&'static str> {
        let flags = [
            ("--regressions", self.regressions.is_some()),
            ("--skip-known", self.skip_known),
            ("--known", !self.known.is_empty()),
            ("--emit-test", self.emit_test),
            ("--from-scope", self.from_scope.is_some()),
        ];
        flags.into_iter().find(|flag| flag.1).map(|flag| flag.0)
    }
}
