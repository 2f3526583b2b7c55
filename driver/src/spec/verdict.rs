//! Finding one instance of a command.

use alloy_lite::{Diagnostic, Evaluator, violation};
use smallscope_translate::{Error as Stop, Interrupt, Solved, solve};

use super::{Command, Instance};
use crate::Error;

/// Whether a command has an instance.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Verdict {
    /// It has this one, which for a `check` is a counterexample.
    Sat(Instance),
    /// It has none within its scope.
    Unsat,
    /// The time ran out.
    Unknown,
}

impl Command {
    /// Looks for one instance. This is much quicker than listing them all.
    ///
    /// # Errors
    /// If the command has an impossible scope, is past a limit, or needs a feature that cannot be translated.
    pub fn run(&self) -> Result<Verdict, Error> {
        self.run_until(&self.start_clock())
    }

    /// For the command line: `interrupt` takes the place of the timeout.
    #[doc(hidden)]
    pub fn run_until(&self, interrupt: &Interrupt) -> Result<Verdict, Error> {
        let solved = match solve(&self.problem()?, interrupt) {
            Ok(Some(solved)) => solved,
            Ok(None) => return Ok(Verdict::Unsat),
            Err(Stop::Interrupted) => return Ok(Verdict::Unknown),
            Err(Stop::Refused(why)) => return Err(self.error(why)),
        };
        let is_verified = match self.violation(&solved) {
            Ok(Some(broken)) => return Err(self.wrong_instance(&broken)),
            result => result.is_ok(),
        };
        Ok(Verdict::Sat(Instance {
            command: self.clone(),
            solved,
            is_verified,
        }))
    }

    /// The evaluator shares no code with the translation, so it checks the solver's answer.
    fn violation(&self, solved: &Solved) -> Result<Option<String>, Diagnostic> {
        let alloy_lite::Command { scope, goal, .. } = self.declared();
        let (model, instance) = (&self.model, &solved.instance);
        let mut evaluator = Evaluator::new(model, &scope.integers, scope.max_seq, instance, None);
        for (var, tuples) in &solved.witnesses {
            evaluator.suggest(*var, tuples);
        }
        let goal_holds = evaluator.formula(goal);
        if goal_holds == Ok(false) {
            return Ok(Some("the command's formula does not hold".to_owned()));
        }
        match violation(model, scope, instance, &solved.witnesses)? {
            None => goal_holds.map(|_| None),
            broken => Ok(broken),
        }
    }

    fn wrong_instance(&self, broken: &str) -> Error {
        let error = Diagnostic::error("internal error: the solver's instance is wrong")
            .label(self.declared().span, broken)
            .help("this is a bug in smallscope: please report it, with this spec");
        self.error(error)
    }
}
