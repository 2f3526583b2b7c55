//! Checking an object by the sequences of calls that it is given, against the states of a spec.
//!
//! Workers run the sequences, and judge them: an [`Oracle`](oracle::Oracle) tracks the spec's states
//! that fit what the object has returned. The parent decides which sequences to run, and counts.

mod calls;
mod coverage;
mod model;
mod oracle;
mod run;
mod search;
mod shorten;
mod stages;
mod states;
mod symmetry;
mod tree;
mod worker;

use alloy_lite::words::count;
use smallscope_plan::patterns::has_patterns;
use smallscope_plan::settings::{MAX_VALUES, Settings};
use smallscope_plan::{Error, Mode, operation_names};
use smallscope_report::regressions::Saved;
use smallscope_report::restore::restore;
use smallscope_report::{Content, Record, StageName, State, Summary, Tally};
use smallscope_runtime::{Heap, Schema};
use smallscope_translate::Interrupt;

use self::model::Model;
use self::run::{Books, Run, with_run};
use self::worker::Runner;
use self::worker::protocol::Left;
use crate::emit::{Emitter, Origin};
use crate::explain::sequence_schema;
use crate::heaps::is_same_input;
use crate::sampling::Ceilings;
use crate::session::{Options, Replay, Replayed, Search, Target};
use crate::stop::Stop;
use crate::subject::{IN_STATES, IN_THE_GUARD, ObjectUnderTest};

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
    /// A setting that needs a subject, and was given to a check that has none.
    pub misplaced: Option<&'static str>,
}

#[derive(Clone, Copy)]
pub(crate) struct Task<'a> {
    pub name: &'a str,
    pub subject: &'a ObjectUnderTest,
    pub settings: &'a Settings,
    pub sequencing: &'a Sequencing,
    pub options: &'a Options,
    pub origin: &'a Origin,
}

pub(crate) struct SequenceCheck<'a> {
    task: Task<'a>,
    /// Of one call with its result.
    schema: Schema,
    prepared: Option<Prepared>,
}

/// A search at one scope.
struct Prepared {
    model: Model,
    /// Whether that scope was asked for, which makes it the default depth.
    has_scope: bool,
    /// Saved sequences that are known to fail.
    skipped: Vec<Vec<Heap>>,
    /// How many the scope has, as far as they were counted.
    sequences: u64,
    ceilings: Ceilings,
}

impl Sequencing {
    pub fn first_setting(&self) -> Option<&'static str> {
        first_of([
            ("depth", self.depth.is_some()),
            ("interchangeable", !self.interchangeable.is_empty()),
            ("purpose", !self.purposes.is_empty()),
            ("walks", self.walk_length.is_some()),
        ])
        .or(self.misplaced)
    }
}

fn first_of<const N: usize>(settings: [(&'static str, bool); N]) -> Option<&'static str> {
    let mut given = settings.into_iter().filter(|&(_, is_given)| is_given);
    given.next().map(|(name, _)| name)
}

impl Task<'_> {
    fn check_settings(&self) -> Result<(), Error> {
        let Self {
            settings,
            sequencing,
            options,
            ..
        } = self;
        let unfit = first_of([
            ("post", !settings.posts.is_empty()),
            ("invariant", !settings.invariants.is_empty()),
            ("from_scope", options.from_scope.is_some()),
        ]);
        let fault = match (
            unfit,
            sequencing.purposes.first().or(options.known.first()),
            sequencing.walk_length,
            sequencing.depth.or(Some(settings.scope)),
        ) {
            _ if settings.pres.len() + settings.rust_pres.len() > 0 => {
                "a check of call sequences has no precondition, but guards: the conjuncts of an operation's predicate, or a function of `(&Object, &Call)`, as `pre = function` in the attribute or `guard` in the builder".to_owned()
            }
_ if sequencing.misplaced.is_some() => "`sequence_elements` takes checks of call sequences".to_owned(),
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
        let (schema, _) = task.subject.make()?;
        if operation_names(&schema).is_empty() {
            return Err(Error::new(
                "the type of a call must be an enum, with a variant for each operation",
            ));
        }
        if has_patterns(&schema) && !task.sequencing.purposes.is_empty() {
            return Err(Error::new(
                "`purpose` cannot look ahead through calls that have a `Key` or a `Token`; use an integer",
            ));
        }
        for instance in &task.subject.elements {
            if !schema.has_the_heaps_of(&instance.make()?.0) {
                return Err(Error::new(
                    "the instances of the function do not take the same calls; where a type holds items, write the `Element` parameter for all of them or for none",
                ));
            }
        }
        Ok(Self {
            task,
            schema,
            prepared: None,
        })
    }

    /// That of a whole sequence, as a function of `calls` would have it.
    pub fn whole_schema(&self) -> Schema {
        Schema {
            recipes: (self.task.subject.recipes)(),
            ..sequence_schema(&self.schema)
        }
    }

    /// The calls of a heap of the [`whole_schema`](Self::whole_schema).
    pub fn given(&self, whole: &Heap) -> Vec<Heap> {
        calls::split(&self.schema, whole)
    }

    fn calls_of(&self, state: &State) -> Result<Vec<Heap>, String> {
        let Some(Content::Items(calls)) = state.arguments.get("calls") else {
            return Err("it is no sequence of calls".to_owned());
        };
        let mut one = state.clone();
        let heap = |call: &_| {
            one.arguments = [("call".to_owned(), Content::One(Clone::clone(call)))].into();
            restore(&self.schema, &one).map_err(|fault| format!("the types have changed: {fault}"))
        };
        calls.iter().map(heap).collect()
    }

    /// At `scope`, or else at the one that is prepared, set or chosen.
    fn prepared(
        &mut self,
        scope: Option<usize>,
        interrupt: &Interrupt,
    ) -> Result<&mut Prepared, Stop> {
        let (task, schema) = (self.task, &self.schema);
        let prepared = self.prepared.take();
        let prepared =
            match prepared.filter(|own| scope.is_none_or(|scope| scope == own.model.plan.scope)) {
                Some(prepared) => prepared,
                None => {
                    let set = scope.or(task.settings.has_scope.then_some(task.settings.scope));
                    let scope =
                        set.map_or_else(|| stages::choose_scope(task, schema, interrupt), Ok)?;
                    Prepared {
                        model: Model::new(task, schema, scope, interrupt)?,
                        has_scope: set.is_some(),
                        skipped: Vec::new(),
                        sequences: 0,
                        ceilings: Ceilings::default(),
                    }
                }
            };
        Ok(self.prepared.insert(prepared))
    }

    /// For sequences that no search produced, so any scope will do.
    fn with_given<T>(
        &self,
        interrupt: &Interrupt,
        work: impl FnOnce(&mut Run) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let task = self.task;
        let made;
        let model = match &self.prepared {
            Some(prepared) => &prepared.model,
            None => {
                let least = task.settings.scope.min(stages::LEAST_DEFAULT_SCOPE);
                let scope = if task.settings.has_scope {
                    task.settings.scope
                } else {
                    least
                };
                made = Model::new(task, &self.schema, scope, interrupt)?;
                &made
            }
        };
        let books = Books {
            tally: &mut Tally::new(model.summary(task)),
            meter: None,
            ceilings: None,
        };
        with_run(Runner::new(task, model, &[], interrupt), books, work)
    }
}

impl Run<'_, '_, '_> {
    fn replay(&mut self, calls: &[Heap]) -> Result<Replayed, Stop> {
        let arguments = &self.runner.model.arguments;
        if let Some(objection) = calls.iter().find_map(|call| arguments.objection(call)) {
            return Ok(Replayed::NotRun(objection));
        }
        let results = self.follow(calls.to_vec(), false, self.mode())?;
        Ok(
            match (
                results.left,
                results.failures.first().or(results.unsettled.as_ref()),
            ) {
                (Some(Left { call, .. }), _) => {
                    Replayed::NotRun(format!("its call {call} is no longer enabled"))
                }
                (None, Some(failed)) => Replayed::Failed(self.capture(failed)?.into()),
                (None, None) => Replayed::Passed,
            },
        )
    }
}

impl Target for SequenceCheck<'_> {
    /// Its calls. A regression file has them as the one argument `calls`.
    type Input = Vec<Heap>;

    fn admit(&mut self, saved: &Saved) -> Result<Vec<Heap>, String> {
        self.calls_of(&saved.state)
    }

    fn is_same(&self, first: &Vec<Heap>, second: &Vec<Heap>) -> bool {
        let mut pairs = first.iter().zip(second);
        first.len() == second.len()
            && pairs.all(|(own, twin)| is_same_input(&self.schema, own, twin))
    }

    /// The spec's state depends on what the calls return, so those before the known one are made.
    fn known_as(&mut self, calls: &Vec<Heap>) -> Result<Option<String>, Error> {
        let predicates = &self.task.options.known;
        if predicates.is_empty() {
            return Ok(None);
        }
        let follow = |run: &mut Run| run.follow(calls.clone(), false, run.mode());
        match self.with_given(&Interrupt::default(), follow) {
            Ok(results) => {
                Ok((results.left.and_then(|left| left.known)).map(|own| predicates[own].clone()))
            }
            Err(stop) => Stop::is_complete(Err(stop)).map(|_| None),
        }
    }

    fn replay(&mut self, inputs: &[&Vec<Heap>], interrupt: &Interrupt) -> Result<Replay, Stop> {
        self.with_given(interrupt, |run| {
            let mut outcomes = Vec::new();
            for calls in inputs {
                outcomes.push(run.replay(calls)?);
                if matches!(outcomes.last(), Some(Replayed::Failed(_)))
                    && !self.task.options.keep_going
                {
                    break;
                }
            }
            Ok(Replay {
                summary: Summary {
                    sequences: None,
                    ..run.books.tally.summary().clone()
                },
                outcomes,
                output: run.supervisor.output(),
            })
        })
    }

    fn prepare(
        &mut self,
        scope: Option<usize>,
        skipped: &[&Vec<Heap>],
        interrupt: &Interrupt,
    ) -> Result<Summary, Stop> {
        let task = self.task;
        let prepared = self.prepared(scope, interrupt)?;
        prepared.skipped = skipped.iter().map(|&calls| calls.clone()).collect();
        prepared.ceilings = Ceilings::default();
        let mut summary = prepared.model.summary(task);
        let predicates = task.options.known.iter().map(|name| format!("`{name}`"));
        let saved = (!skipped.is_empty()).then(|| count(skipped.len() as u64, "saved input"));
        summary.kept.known = predicates.chain(saved).collect();
        Ok(summary)
    }

    fn run_stage(&mut self, stage: StageName, search: &mut Search) -> Result<(), Stop> {
        let prepared = self.prepared.as_mut().expect("a session prepares first");
        match stage {
            StageName::Saved => Ok(()),
            StageName::Scope => prepared.scope(self.task, search),
            StageName::Edges => prepared.edges(self.task, search),
            StageName::Samples => prepared.walks(self.task, search),
        }
    }

    fn no_inputs(&self, _: &Summary, _: &Interrupt) -> Error {
        Error::new("`assume!` rules out every sequence, even that of no calls")
    }

    fn review_pass(&mut self, search: &mut Search) -> Result<(), Stop> {
        let model = &self
            .prepared
            .as_ref()
            .expect("a session prepares first")
            .model;
        let oracle = &mut model.oracle(&model.calls, search.interrupt);
        let account = search.tally.summary_mut().sequences.get_or_insert_default();
        coverage::check(oracle, account, self.task.options.shard.is_some())
    }

    fn write_test(&self, record: &Record) -> Result<String, &'static str> {
        let (task, schema) = (self.task, &self.whole_schema());
        if task.options.limits.is_isolated {
            return Err("it would make the calls outside the isolated child");
        }
        let message = record.fault.as_ref().map_or("", |fault| &fault.message);
        if message.ends_with(IN_THE_GUARD) || message.ends_with(IN_STATES) {
            return Err("it is not a call that fails");
        }
        let emitter = Emitter {
            schema,
            settings: task.settings,
            mode: Mode::Call,
            origin: task.origin,
            elements: Vec::from_iter(
                task.subject
                    .elements
                    .iter()
                    .map(|own| (own.recipes)().function),
            ),
        };
        let calls = self.calls_of(&record.before).ok();
        let whole = calls.map(|calls| calls::joined(&self.schema, &calls));
        (whole.and_then(|whole| emitter.test(record, &whole)))
            .ok_or("Rust has no way to build these calls step by step")
    }
}
