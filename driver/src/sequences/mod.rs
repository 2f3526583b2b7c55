//! Checking an object by the sequences of calls that it is given, against the states of a spec.
//!
//! The object runs behind a [`Stage`](stage::Stage), and is seen only through what it returns. An
//! [`Oracle`](oracle::Oracle) tracks the spec's states that fit that.

mod calls;
mod follow;
mod object;
mod oracle;
mod run;
mod search;
mod stage;
mod symmetry;
mod walk;

use smallscope_runtime::Schema;

use self::calls::Calls;
pub(crate) use self::object::{Subject, subject};
use self::oracle::Oracle;
use self::run::Run;
use self::symmetry::Symmetry;
use crate::keep::{Keeping, traces};
use crate::run::Options;
use crate::{Error, Report};
use smallscope_plan::settings::{MAX_VALUES, Settings};
use smallscope_plan::{Machine, Mode, Plan, operation_names};

const MAX_WALK: usize = 100_000;

/// The settings that only a check of sequences has.
#[derive(Clone, Default)]
pub(crate) struct Sequencing {
    pub subject: Option<Subject>,
    pub depth: Option<usize>,
    pub interchangeable: Vec<String>,
    pub purposes: Vec<String>,
    /// How many, and how long.
    pub walks: Option<(u64, usize)>,
    pub seed: Option<u64>,
}

impl Sequencing {
    pub fn first_setting(&self) -> Option<&'static str> {
        first_of([
            ("depth", self.depth.is_some()),
            ("interchangeable", !self.interchangeable.is_empty()),
            ("purpose", !self.purposes.is_empty()),
            ("walks", self.walks.is_some()),
            ("seed", self.seed.is_some()),
        ])
    }
}

fn first_of<const N: usize>(settings: [(&'static str, bool); N]) -> Option<&'static str> {
    let mut given = settings.into_iter().filter(|&(_, is_given)| is_given);
    given.next().map(|(name, _)| name)
}

/// Why work ends early.
enum Stop {
    Interrupted,
    Error(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Task<'a> {
    pub settings: &'a Settings,
    pub sequencing: &'a Sequencing,
    pub options: &'a Options,
    pub keeping: &'a Keeping,
}

/// All that does not depend on the object.
struct Setup {
    oracle: Oracle,
    symmetry: Symmetry,
}

impl Task<'_> {
    /// One report for each named object. They must all have the same types.
    pub fn run<'s>(
        &self,
        subjects: impl Iterator<Item = (&'s str, Option<&'s Subject>)>,
    ) -> Result<Vec<Report>, Error> {
        self.check_settings()?;
        if let Err(obstacle) = self.options.supervision.try_isolation() {
            let not_run = |(name, _)| crate::run::not_run(name, self.settings.scope, &obstacle);
            return Ok(subjects.map(not_run).collect());
        }
        let interrupt = &self.options.start_clock();
        let unlike = || Error::new("only checks of the same call sequences can run together");
        let (schema, _) = self.sequencing.subject.as_ref().ok_or_else(unlike)?()?;
        let mut plan = self.plan(&schema)?;
        let enums = symmetry::enums_named(&schema, &self.sequencing.interchangeable)?;
        let reading = (self.settings.spec.as_ref())
            .map(|_| Machine::read(&mut plan, self.settings, &self.sequencing.purposes, &enums))
            .transpose()?;
        let mut calls = Calls::of(&plan, interrupt)?;
        let mut saved = Vec::new();
        let subjects: Vec<_> = subjects.collect();
        for &(name, _) in &subjects {
            let path = self.keeping.regressions.as_deref();
            saved.push(match (&mut calls, path) {
                (Some(calls), Some(path)) => traces::load(path, name, &plan)?
                    .into_iter()
                    .map(|trace| trace.map(|call| calls.add(&schema, call)))
                    .collect(),
                _ => Vec::new(),
            });
        }
        let machine = reading.map(|reading| reading.into_machine(&mut plan));
        let setup = calls.map(|calls| -> Result<Setup, Error> {
            Ok(Setup {
                symmetry: Symmetry::new(&schema, &enums, &calls)?,
                oracle: Oracle::new(plan, machine, calls, interrupt.clone()),
            })
        });
        let mut setup = setup.transpose()?;
        let mut reports = Vec::new();
        for ((name, subject), saved) in subjects.into_iter().zip(saved) {
            let (own, object) = subject.ok_or_else(unlike)?()?;
            (own == schema).then_some(()).ok_or_else(unlike)?;
            reports.push(match &mut setup {
                Some(setup) => Run::new(name, *self, setup, object, interrupt).report(&saved)?,
                None => Report::missing(name, self.settings.scope, "no call was made"),
            });
        }
        Ok(reports)
    }

    fn depth(&self) -> usize {
        self.sequencing.depth.unwrap_or(self.settings.scope)
    }

    fn check_settings(&self) -> Result<(), Error> {
        let Self {
            settings,
            sequencing,
            options,
            keeping,
        } = self;
        let unfit = first_of([
            ("pre", settings.pres.len() + settings.rust_pres.len() > 0),
            ("post", !settings.posts.is_empty()),
            ("invariant", !settings.invariants.is_empty()),
            ("shard", options.shard.is_some()),
            ("skip_known", keeping.skips_saved),
            ("known", !keeping.known.is_empty()),
            ("from_scope", keeping.from_scope.is_some()),
            ("budget", keeping.budget.is_some()),
        ]);
        let fault = match (unfit, sequencing.purposes.first(), sequencing.walks) {
            (Some(name), ..) => format!("`{name}` does not apply to a check of call sequences"),
            (_, Some(name), _) if settings.spec.is_none() => {
                format!("`{name}` names a predicate, but no spec is given")
            }
            (.., Some((_, length))) if length > MAX_WALK => {
                format!("a walk of {length} calls is too long: the limit is {MAX_WALK}")
            }
            (.., None) if sequencing.seed.is_some() => "`seed` needs `walks`".to_owned(),
            _ if self.depth() > MAX_VALUES => {
                let depth = self.depth();
                format!("a depth of {depth} is too large: the limit is {MAX_VALUES}")
            }
            _ => return Ok(()),
        };
        Err(Error::new(fault))
    }

    /// The types alone say what a call is.
    fn plan(&self, schema: &Schema) -> Result<Plan, Error> {
        if operation_names(schema).is_empty() {
            return Err(Error::new(
                "the type of a call must be an enum, with a variant for each operation",
            ));
        }
        let settings = Settings {
            spec: None,
            ..self.settings.clone()
        };
        Plan::new(schema, &settings, Mode::Call)
    }
}
