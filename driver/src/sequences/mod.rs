//! Checking an object by the sequences of calls that it is given, against the states of a spec.
//!
//! The object runs on a worker, and is seen only through what it returns. An
//! [`Oracle`](oracle::Oracle) in the parent tracks the spec's states that fit that.

mod calls;
mod coverage;
mod follow;
mod model;
mod objects;
mod oracle;
mod run;
mod search;
mod shorten;
mod symmetry;
mod walk;

use smallscope_plan::settings::{MAX_VALUES, Settings};
use smallscope_plan::{Error, operation_names};
use smallscope_report::regressions::Saved;
use smallscope_report::restore::restore;
use smallscope_report::{Content, Record, StageName, Summary};
use smallscope_runtime::{Heap, Schema};
use smallscope_translate::Interrupt;

use self::follow::Follower;
use self::model::{Arguments, Model};
use self::objects::Objects;
use self::run::Run;
use crate::heaps::is_same_input;
use crate::session::{Options, Replay, Replayed, Search, Target};
use crate::stop::Stop;
use crate::subject::ObjectUnderTest;
use crate::supervise::{Mode, supervise};

const MAX_WALK: usize = 100_000;

/// The settings that only a check of sequences has.
#[derive(Clone, Default)]
pub(crate) struct Sequencing {
    pub subject: Option<ObjectUnderTest>,
    pub depth: Option<usize>,
    pub interchangeable: Vec<String>,
    pub purposes: Vec<String>,
    /// With none, the walks grow from the depth.
    pub walk_length: Option<usize>,
}

#[derive(Clone, Copy)]
pub(crate) struct Task<'a> {
    pub name: &'a str,
    pub subject: &'a ObjectUnderTest,
    pub settings: &'a Settings,
    pub sequencing: &'a Sequencing,
    pub options: &'a Options,
}

pub(crate) struct SequenceCheck<'a> {
    task: Task<'a>,
    /// Of one call with its result.
    schema: Schema,
    /// Made at its first use.
    model: Option<Model>,
}

impl Sequencing {
    pub fn first_setting(&self) -> Option<&'static str> {
        first_of([
            ("depth", self.depth.is_some()),
            ("interchangeable", !self.interchangeable.is_empty()),
            ("purpose", !self.purposes.is_empty()),
            ("walks", self.walk_length.is_some()),
        ])
    }
}

fn first_of<const N: usize>(settings: [(&'static str, bool); N]) -> Option<&'static str> {
    let mut given = settings.into_iter().filter(|&(_, is_given)| is_given);
    given.next().map(|(name, _)| name)
}

impl Task<'_> {
    /// `None` if it is to be as great as the default number of inputs allows.
    fn depth(&self) -> Option<usize> {
        let scope = self.settings.has_scope.then_some(self.settings.scope);
        self.sequencing.depth.or(scope)
    }

    fn check_settings(&self) -> Result<(), Error> {
        let Self {
            settings,
            sequencing,
            options,
            ..
        } = self;
        let unfit = first_of([
            ("pre", settings.pres.len() + settings.rust_pres.len() > 0),
            ("post", !settings.posts.is_empty()),
            ("invariant", !settings.invariants.is_empty()),
            ("shard", options.shard.is_some()),
            ("skip_known", options.skips_saved),
            ("known", !options.known.is_empty()),
            ("from_scope", options.from_scope.is_some()),
            ("budget", options.budget.is_some()),
        ]);
        let fault = match (
            unfit,
            sequencing.purposes.first(),
            sequencing.walk_length,
            self.depth(),
        ) {
            (Some(name), ..) => format!("`{name}` does not apply to a check of call sequences"),
            (_, Some(name), ..) if settings.spec.is_none() => {
                format!("`{name}` names a predicate, but no spec is given")
            }
            (.., Some(length), _) if length > MAX_WALK => {
                format!("a walk of {length} calls is too long: the limit is {MAX_WALK}")
            }
            (.., Some(depth)) if depth > MAX_VALUES => {
                format!("a depth of {depth} is too large: the limit is {MAX_VALUES}")
            }
            _ => return Ok(()),
        };
        Err(Error::new(fault))
    }
}

impl<'a> SequenceCheck<'a> {
    pub fn new(task: Task<'a>) -> Result<Self, Error> {
        task.check_settings()?;
        let (schema, _) = (task.subject)()?;
        if operation_names(&schema).is_empty() {
            return Err(Error::new(
                "the type of a call must be an enum, with a variant for each operation",
            ));
        }
        Ok(Self {
            task,
            schema,
            model: None,
        })
    }

    fn model(&mut self, interrupt: &Interrupt) -> Result<&mut Model, Stop> {
        let made = || Model::new(self.task, &self.schema, interrupt);
        let model = self.model.take().map_or_else(made, Ok)?;
        Ok(self.model.insert(model))
    }
}

impl Target for SequenceCheck<'_> {
    /// Its calls. A regression file has them as the one argument `calls`.
    type Input = Vec<Heap>;

    fn admit(&mut self, saved: &Saved) -> Result<Vec<Heap>, String> {
        let Some(Content::Items(calls)) = saved.state.arguments.get("calls") else {
            return Err("it is no sequence of calls".to_owned());
        };
        let mut one = saved.state.clone();
        let heap = |call: &_| {
            one.arguments = [("call".to_owned(), Content::One(Clone::clone(call)))].into();
            restore(&self.schema, &one).map_err(|fault| format!("the types have changed: {fault}"))
        };
        calls.iter().map(heap).collect()
    }

    fn is_same(&self, first: &Vec<Heap>, second: &Vec<Heap>) -> bool {
        let mut pairs = first.iter().zip(second);
        first.len() == second.len()
            && pairs.all(|(own, twin)| is_same_input(&self.schema, own, twin))
    }

    fn known_as(&mut self, _: &Vec<Heap>) -> Result<Option<String>, Error> {
        Ok(None)
    }

    fn replay(&mut self, inputs: &[&Vec<Heap>], interrupt: &Interrupt) -> Result<Replay, Stop> {
        let Task {
            name,
            subject,
            options,
            ..
        } = self.task;
        let (task, model) = (self.task, self.model(interrupt)?);
        let (summary, mut outcomes) = (model.summary(task), Vec::new());
        let output = supervise(subject, &options.limits, 1, interrupt, |supervisor| {
            let mode = Mode::Full;
            let mut follower = Follower {
                name,
                oracle: &mut model.oracle,
                objects: Objects { supervisor, mode },
            };
            for heaps in inputs {
                let followed = match heaps
                    .iter()
                    .find_map(|heap| model.arguments.objection(heap))
                {
                    Some(objection) => Err(objection),
                    None => {
                        let calls = heaps.iter().map(|heap| follower.oracle.calls.add(heap));
                        let calls = Vec::from_iter(calls);
                        follower.follow_all(&calls)?
                    }
                };
                outcomes.push(match followed {
                    Err(reason) => Replayed::NotRun(reason),
                    Ok(None) => Replayed::Passed,
                    Ok(Some(failed)) => Replayed::Failed(follower.capture(&failed)?.into()),
                });
                if matches!(outcomes.last(), Some(Replayed::Failed(_))) && !options.keep_going {
                    break;
                }
            }
            Ok::<_, Stop>(follower.objects.supervisor.output())
        })?;
        Ok(Replay {
            summary,
            outcomes,
            output,
        })
    }

    fn prepare(
        &mut self,
        _: Option<usize>,
        _: &[&Vec<Heap>],
        interrupt: &Interrupt,
    ) -> Result<Summary, Stop> {
        let task = self.task;
        Ok(self.model(interrupt)?.summary(task))
    }

    fn run_stage(&mut self, stage: StageName, search: &mut Search) -> Result<(), Stop> {
        let (task, interrupt) = (self.task, search.interrupt);
        let model = self.model(interrupt)?;
        let (limits, mode) = match stage.is_beyond_the_scope() {
            true => (
                task.options.limits.beyond_the_scope(),
                model.ceilings.mode(),
            ),
            false => (task.options.limits, Mode::Full),
        };
        if stage == StageName::Scope {
            model.reset(task);
        }
        let outcome = supervise(task.subject, &limits, 1, interrupt, |supervisor| {
            let mut run = Run {
                task,
                follower: Follower {
                    name: task.name,
                    oracle: &mut model.oracle,
                    objects: Objects { supervisor, mode },
                },
                arguments: &model.arguments,
                symmetry: &mut model.symmetry,
                lookahead: &mut model.lookahead,
                ceilings: &mut model.ceilings,
                was_enabled: &mut model.was_enabled,
                account: &mut model.account,
                search,
            };
            match stage {
                StageName::Saved => Ok(()),
                StageName::Scope => run.scope(),
                StageName::Edges => run.edges(),
                StageName::Samples => run.walks(),
            }
        });
        search.tally.summary_mut().sequences = Some(model.account.clone());
        outcome
    }

    fn no_inputs(&self, _: &Summary, _: &Interrupt) -> Error {
        Error::new("`assume!` rules out every sequence, even that of no calls")
    }

    fn review_pass(&mut self, search: &mut Search) -> Result<(), Stop> {
        self.model(search.interrupt)?.check_coverage()
    }

    fn write_test(&self, _: &Record) -> Result<String, &'static str> {
        Err("`emit_test` does not write call sequences")
    }
}
