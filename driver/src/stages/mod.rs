//! The check of a function. Each stage is a stream of inputs, and one [`Runner`] runs them all.

mod batches;
mod bounds;
mod edges;
mod filter;
mod layers;
mod represented;
mod runner;
mod samples;
mod scope;
mod settle;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::rc::Rc;

use smallscope_plan::settings::Settings;
use smallscope_plan::{Error, Mode, Plan};
use smallscope_report::regressions::Saved;
use smallscope_report::restore::restore;
use smallscope_report::{Record, StageName, Summary};
use smallscope_runtime::{Heap, Schema};
use smallscope_translate::Interrupt;

use self::filter::Filter;
use self::layers::Fitting;
use self::runner::{Detail, Listed, Results, Runner};
use crate::emit::{Emitter, Origin};
use crate::explain::{Failed, capture};
use crate::heaps::is_same_input;
use crate::sampling::Ceilings;
use crate::session::{Options, Replay, Replayed, Search, Target, default_inputs};
use crate::stop::Stop;
use crate::subject::FunctionUnderTest;
use crate::supervise::{self, Supervisor, supervise};
use crate::weakness::weaknesses;

/// A function with all that decides its inputs and judges its outcomes.
#[derive(Clone, Copy)]
pub(crate) struct Task<'a> {
    pub name: &'a str,
    pub subject: FunctionUnderTest<'a>,
    pub settings: &'a Settings,
    pub mode: Mode,
    pub options: &'a Options,
    pub origin: &'a Origin,
}

pub(crate) struct FunctionCheck<'a> {
    task: Task<'a>,
    /// By scope.
    plans: BTreeMap<usize, Rc<Plan>>,
    prepared: Option<Prepared>,
}

/// A search at one scope.
struct Prepared {
    /// With that scope.
    settings: Settings,
    plan: Rc<Plan>,
    filter: Option<Filter>,
    /// The layers to run, if they were translated in choosing the scope.
    fitting: Option<Fitting>,
    /// How many inputs the scope has, as far as they were counted.
    count: u64,
    ceilings: Ceilings,
}

/// An input that no search produced.
pub(crate) struct Given {
    /// At the scope at which it was found, whatever the check's is now.
    plan: Rc<Plan>,
    heap: Heap,
}

impl<'a> Task<'a> {
    pub fn schema(&self) -> &'a Schema {
        self.subject.function.schema()
    }

    /// Runs one input on a new worker, and leaves it unjudged. `None` if it is no input.
    pub fn run_alone(&self, input: &Heap, interrupt: &Interrupt) -> Result<Option<Failed>, Stop> {
        let run = |supervisor: &mut Supervisor<Results>| {
            supervisor.run(Listed::batch(&[input]), supervise::Mode::Full)
        };
        let mut results = self.with_lists(None, &self.options.limits, 0, interrupt, run)?;
        Ok(results.each.pop().flatten())
    }

    /// Gives `drive` a worker whose batches are lists of inputs, and which tells of each.
    fn with_lists<T>(
        &self,
        plan: Option<&Plan>,
        limits: &supervise::Limits,
        most_injections: u64,
        interrupt: &Interrupt,
        drive: impl FnOnce(&mut Supervisor<Results>) -> T,
    ) -> T {
        let runner = Runner {
            subject: self.subject,
            plan,
            stream: &Listed,
            filter: None,
            ceilings: &Ceilings::default(),
            keep_going: self.options.keep_going,
            most_unjudged: u64::MAX,
            most_injections: self.options.most_injections(most_injections),
            report: Detail::EachInput,
            interrupt,
        };
        supervise(&runner, limits, 1, interrupt, drive)
    }

    fn settings_at(&self, scope: usize) -> Settings {
        Settings {
            scope,
            ..self.settings.clone()
        }
    }

    /// For each predicate that tells known failures, a plan that assumes only that.
    fn known_plans(&self, scope: usize) -> Result<Vec<(String, Plan)>, Error> {
        let assuming = |predicate: &String| {
            let settings = Settings {
                pres: vec![predicate.clone()],
                invariants: Vec::new(),
                posts: Vec::new(),
                ..self.settings_at(scope)
            };
            let plan = Plan::new(self.schema(), &settings, Mode::Call)?;
            Ok((predicate.clone(), plan))
        };
        self.options.known.iter().map(assuming).collect()
    }
}

impl<'a> FunctionCheck<'a> {
    pub fn new(task: Task<'a>) -> Self {
        Self {
            task,
            plans: BTreeMap::new(),
            prepared: None,
        }
    }

    /// An input that was built by hand. It must meet the precondition.
    pub fn given(&mut self, heap: Heap) -> Result<Given, Error> {
        let plan = self.plan(self.task.settings.scope)?;
        match plan.objection(&heap)? {
            Some(objection) => Err(Error::new(format!("the input was not run, as {objection}"))),
            None => Ok(Given { plan, heap }),
        }
    }

    fn plan(&mut self, scope: usize) -> Result<Rc<Plan>, Error> {
        let task = &self.task;
        Ok(Rc::clone(match self.plans.entry(scope) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let plan = Plan::new(task.schema(), &task.settings_at(scope), task.mode)?;
                new.insert(Rc::new(plan))
            }
        }))
    }

    fn filter(&self, plan: &Plan, skipped: &[&Given]) -> Result<Option<Filter>, Error> {
        let (task, scope) = (&self.task, plan.scope);
        let earlier = match task.options.from_scope {
            Some(earlier) if earlier >= scope => {
                return Err(Error::new(format!(
                    "scope {scope} has no input that scope {earlier} did not have: the scope to start from must be the smaller"
                )));
            }
            Some(earlier) => Some(Plan::new(
                task.schema(),
                &task.settings_at(earlier),
                task.mode,
            )?),
            None => None,
        };
        let saved = skipped.iter().map(|input| input.heap.clone()).collect();
        Ok(Filter::new(plan, earlier, task.known_plans(scope)?, saved))
    }

    fn prepared(&self) -> &Prepared {
        self.prepared.as_ref().expect("a session prepares first")
    }
}

impl Target for FunctionCheck<'_> {
    type Input = Given;

    fn admit(&mut self, saved: &Saved) -> Result<Given, String> {
        let heap = restore(self.task.schema(), &saved.state)
            .map_err(|fault| format!("the types have changed: {fault}"))?;
        let unjudged = |error| format!("it cannot be judged: {error}");
        let plan = self.plan(saved.scope).map_err(unjudged)?;
        match plan.objection(&heap).map_err(unjudged)? {
            Some(objection) => Err(objection),
            None => Ok(Given { plan, heap }),
        }
    }

    fn is_same(&self, first: &Given, second: &Given) -> bool {
        is_same_input(self.task.schema(), &first.heap, &second.heap)
    }

    fn known_as(&mut self, input: &Given) -> Result<Option<String>, Error> {
        for (predicate, plan) in self.task.known_plans(input.plan.scope)? {
            if plan.objection(&input.heap)?.is_none() {
                return Ok(Some(predicate));
            }
        }
        Ok(None)
    }

    fn replay(&mut self, inputs: &[&Given], interrupt: &Interrupt) -> Result<Replay, Stop> {
        const NO_INPUT: &str =
            "it does not meet the Rust precondition, or is no value of the types";
        let Task { name, options, .. } = self.task;
        let mut replay = Replay {
            summary: options.summary(name, &inputs[0].plan),
            outcomes: Vec::new(),
            output: None,
        };
        for batch in inputs.chunk_by(|first, second| Rc::ptr_eq(&first.plan, &second.plan)) {
            let (plan, heaps) = (
                &*batch[0].plan,
                Vec::from_iter(batch.iter().map(|own| &own.heap)),
            );
            let results = (self.task).with_lists(
                Some(plan),
                &options.limits,
                u64::MAX,
                interrupt,
                |own| {
                    let results = own.run(Listed::batch(&heaps), supervise::Mode::Full);
                    replay.output = own.output();
                    results
                },
            )?;
            for run in &results.each {
                replay.outcomes.push(match run {
                    None => Replayed::NotRun(NO_INPUT.to_owned()),
                    Some(run) if !run.is_failure() => Replayed::Passed,
                    Some(run) => Replayed::Failed(
                        capture(name, plan, plan.size_of(&run.before), run)?.into(),
                    ),
                });
            }
            if results.failed > 0 && !options.keep_going {
                break;
            }
        }
        Ok(replay)
    }

    fn prepare(
        &mut self,
        scope: Option<usize>,
        skipped: &[&Given],
        interrupt: &Interrupt,
    ) -> Result<Summary, Stop> {
        let Task {
            name,
            settings,
            options,
            ..
        } = self.task;
        // Which inputs a smaller scope lacks is a question about one known scope.
        let is_set = settings.has_scope || options.from_scope.is_some();
        let (plan, fitting) = match scope {
            Some(scope) => (self.plan(scope).map_err(Error::of_the_scope)?, None),
            None if is_set => (self.plan(settings.scope)?, None),
            None => (self.choose_scope(interrupt)).map(|(plan, own)| (plan, Some(own)))?,
        };
        if options.known.is_empty() {
            plan.require_a_condition()?;
        }
        plan.check_precondition(interrupt)?;
        let filter = self.filter(&plan, skipped)?;
        let summary = Summary {
            kept: filter.as_ref().map(Filter::description).unwrap_or_default(),
            first_size_left_out: fitting.as_ref().and_then(|own| own.first_size_left_out),
            ..options.summary(name, &plan)
        };
        self.prepared = Some(Prepared {
            settings: self.task.settings_at(plan.scope),
            plan,
            filter,
            fitting,
            count: 0,
            ceilings: Ceilings::default(),
        });
        Ok(summary)
    }

    fn run_stage(&mut self, stage: StageName, search: &mut Search) -> Result<(), Stop> {
        let prepared = self.prepared.as_mut().expect("a session prepares first");
        match stage {
            StageName::Saved => Ok(()),
            StageName::Scope => scope::run(&self.task, prepared, search),
            StageName::Edges => edges::run(&self.task, prepared, search),
            StageName::Samples => samples::run(&self.task, prepared, search),
        }
    }

    fn no_inputs(&self, summary: &Summary, interrupt: &Interrupt) -> Error {
        let Prepared { plan, filter, .. } = self.prepared();
        if summary.first_size_left_out.is_some() {
            return Error::new(format!(
                "no input was run, as the smallest size has more than {}; set a `scope` to run them all",
                default_inputs(&plan.schema)
            ));
        }
        plan.no_inputs(filter.is_some(), interrupt)
    }

    fn review_pass(&mut self, search: &mut Search) -> Result<(), Stop> {
        let Prepared { plan, filter, .. } = self.prepared();
        let find = |met| weaknesses(plan, met, filter.is_some(), search.interrupt);
        search.tally.note_weaknesses(find);
        Ok(())
    }

    fn write_test(&self, record: &Record) -> Result<String, &'static str> {
        let task = &self.task;
        if task.options.limits.is_isolated {
            return Err("it would build the input outside the isolated child");
        }
        let emitter = Emitter {
            schema: task.schema(),
            settings: task.settings,
            mode: task.mode,
            origin: task.origin,
            elements: Vec::from_iter(
                task.subject
                    .elements
                    .iter()
                    .map(|own| own.schema().recipes.function.clone()),
            ),
        };
        let heap = restore(task.schema(), &record.before).ok();
        (heap.and_then(|heap| emitter.test(record, &heap)))
            .ok_or("Rust has no way to build this input step by step")
    }
}
