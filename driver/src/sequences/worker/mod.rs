//! A worker's side: it runs each sequence on a new object, and judges it.

mod follower;
pub(super) mod placing;
pub(super) mod protocol;
mod walker;

use std::ops::ControlFlow::{self, Break, Continue};

use smallscope_plan::Error;
use smallscope_runtime::{Heap, Wire};
use smallscope_translate::Interrupt;

use self::follower::{Answer, End, Follower};
use self::protocol::{Batch, DESCRIBED, Header, Left, Pair, Reached, Results, Walks, add_at};
use self::walker::Walker;
use super::calls::{Call, Calls, joined};
use super::tree::{Choice, Extensions, Sequence};
use super::{Model, Task};
use crate::explain::sequence_schema;
use crate::sampling::{Growth, describe_input};
use crate::stop::Stop;
use crate::subject::{Variation, prepare_audit};
use crate::supervise::{Beacon, Job, Work, Worker};

/// For how many callbacks of its probes a walk is run again, and a sequence that is being shortened.
const INJECTIONS_OF_A_WALK: u64 = 3;
const INJECTIONS_IN_SHORTENING: u64 = 48;

#[derive(Clone, Copy)]
pub(super) struct Runner<'a> {
    pub task: Task<'a>,
    pub model: &'a Model,
    /// The listed calls. If the scope lacks some, only the sequences with one of those are inputs.
    pub calls: &'a Calls,
    /// Of the scope, where renaming and purposes leave sequences out.
    pub depth: Option<usize>,
    /// Saved sequences that are known to fail.
    pub skipped: &'a [Vec<Heap>],
    pub interrupt: &'a Interrupt,
}

/// One job under way.
struct Trial<'t, 'a> {
    runner: &'a Runner<'a>,
    beacon: &'a Beacon,
    follower: &'t mut Follower<'a>,
    job: &'t Job,
    header: Header,
    results: Results,
    /// Of the input at hand.
    position: u64,
    /// Whether `assume!` has ruled out one of its calls.
    is_doubtful: bool,
}

/// Which callbacks of a sequence are made to panic, and at most how many.
#[derive(Clone, Copy)]
enum Injecting {
    /// Those of the last call and of the drop. The object is only dropped after a panic, so an
    /// earlier one would repeat the run of a prefix.
    AtTheEnd(u64),
    Anywhere(u64),
}

/// It breaks at the end of the job, with the error if there is one.
type Flow<T = ()> = ControlFlow<Option<Error>, T>;

impl<'a> Runner<'a> {
    /// With the calls of the scope, of which it leaves none out.
    pub fn new(
        task: Task<'a>,
        model: &'a Model,
        skipped: &'a [Vec<Heap>],
        interrupt: &'a Interrupt,
    ) -> Self {
        Self {
            task,
            model,
            calls: &model.calls,
            depth: None,
            skipped,
            interrupt,
        }
    }
}

impl Work<Results> for Runner<'_> {
    fn worker<'a>(&'a self, beacon: &'a Beacon) -> Result<Worker<'a, Results>, Error> {
        prepare_audit(self.task.settings.allows_leaks)?;
        let mut follower = Follower::new(self, beacon)?;
        Ok(Box::new(move |job, mut bytes| {
            let (header, batch) = (Header::decode(&mut bytes).zip(Batch::decode(&mut bytes)))
                .ok_or_else(|| Error::new("a batch was damaged; this is a bug in smallscope"))?;
            follower.crash.clone_from(&job.crash);
            let mut trial = Trial {
                runner: self,
                beacon,
                follower: &mut follower,
                job,
                header,
                results: Results::default(),
                position: 0,
                is_doubtful: false,
            };
            let flow = match &batch {
                Batch::Run(all, lists) => all
                    .iter()
                    .try_for_each(|own| trial.extend(own, Some(*lists))),
                Batch::Count(all) => all.iter().try_for_each(|own| trial.extend(own, None)),
                Batch::Compare(pairs) => trial.compare(pairs),
                Batch::Walk(walks) => trial.walk(walks),
                Batch::Follow(calls, passes_over) => trial.follow(calls, *passes_over),
            };
            flow.break_value().flatten().map_or(Ok(trial.results), Err)
        }))
    }
}

impl Trial<'_, '_> {
    /// Begins the input at `position`, and says whether it is one of the job's.
    fn begin(&mut self, position: u64) -> Flow<bool> {
        if position >= self.job.end || self.beacon.must_stop() || self.runner.interrupt.is_raised()
        {
            return Break(None);
        }
        if position >= self.job.start {
            self.beacon.begin(position);
            (self.position, self.is_doubtful) = (position, false);
        }
        Continue(position >= self.job.start)
    }

    /// Drops the object of a sequence that is no input itself.
    fn finish<T>(&mut self, outcome: Result<T, End>) -> Flow<Option<T>> {
        let outcome = self.follower.finish(outcome, false);
        self.record(outcome)
    }

    /// Records how the sequence ended, unless it passed.
    fn record<T>(&mut self, outcome: Result<T, End>) -> Flow<Option<T>> {
        let results = &mut self.results;
        match outcome {
            Ok(value) => return Continue(Some(value)),
            Err(End::RuledOut) => results.assumed += 1,
            Err(End::Unspecified | End::Provoked) => {}
            Err(End::Strayed) => results.has_strayed = true,
            Err(End::Failed(incident)) => {
                let mut failed = self
                    .follower
                    .failed(self.position, incident.map(|own| *own));
                failed.is_doubtful |= self.is_doubtful;
                if failed.is_doubtful || self.job.is_short && failed.exhaustion().is_some() {
                    (results.unsettled, results.is_final) = (Some(failed), true);
                } else {
                    results.failures.push(failed);
                    results.is_final = !self.header.keep_going;
                }
            }
            Err(End::Stop(Stop::Error(error))) if self.job.is_short && error.is_too_costly() => {
                results.unjudged += 1;
                if results.first_unjudged.len() < DESCRIBED {
                    let schema = &self.runner.model.plan.schema;
                    let whole = joined(schema, self.follower.heaps());
                    let calls = describe_input(&sequence_schema(schema), &whole);
                    (results.first_unjudged).push(format!("{calls}, which is too costly to judge"));
                }
            }
            Err(End::Stop(Stop::Error(error))) => return Break(Some(error)),
            Err(End::Stop(Stop::Interrupted)) => return Break(None),
        }
        if results.is_final {
            Break(None)
        } else {
            Continue(None)
        }
    }

    /// With `lists`, the sequences are run, and else only counted. An object that has had the prefix
    /// serves until a call is made on it.
    fn extend(&mut self, extensions: &Extensions, lists: Option<bool>) -> Flow {
        let Some(prefix) = &extensions.prefix else {
            if self.begin(Sequence::EMPTY.code)? {
                self.results.tried += 1;
                if let Some(lists) = lists {
                    let started = self.follower.start(&[]);
                    self.conclude(
                        started,
                        self.runner.calls.added() == 0,
                        lists,
                        Injecting::AtTheEnd(u64::MAX),
                    )?;
                }
            }
            return Continue(());
        };
        self.follower.forget_if_full();
        let mut has_object = false;
        let flow = self.try_calls(extensions, prefix, lists, &mut has_object);
        if has_object {
            self.finish(Ok(()))?;
        }
        flow
    }

    fn try_calls(
        &mut self,
        extensions: &Extensions,
        prefix: &[Choice],
        lists: Option<bool>,
        has_object: &mut bool,
    ) -> Flow {
        let is_new = |call| !self.runner.calls.is_in_scope(Call::new(call));
        let is_input =
            self.runner.calls.added() == 0 || prefix.iter().any(|own| is_new(own.call()));
        for listed in extensions.first_call..extensions.end_call {
            let is_input = is_input || !self.runner.calls.is_in_scope(Call::new(listed));
            // How many there are is known once an object has had the prefix.
            let (mut placement, mut placements) = (0, None::<Vec<Call>>);
            while placements.as_ref().is_none_or(|all| placement < all.len()) {
                let Some(choice) = Choice::new(listed, placement) else {
                    return Break(Some(Error::new(
                        "one call has too many forms; lower the depth",
                    )));
                };
                placement += 1;
                let position = Sequence::new(extensions.node, choice).code;
                if position | u64::from(u16::MAX) < self.job.start {
                    break;
                }
                if !self.begin(position)? {
                    continue;
                }
                if !*has_object && let Err(end) = self.follower.start(prefix) {
                    self.finish::<()>(Err(end))?;
                    break;
                }
                *has_object = true;
                let all =
                    placements.get_or_insert_with(|| self.follower.placements(Call::new(listed)));
                let Some(&call) = all.get(choice.placement()) else {
                    break;
                };
                let outcome =
                    match self.try_call(Call::new(listed), call, is_input, lists.is_some()) {
                        Ok(false) => continue,
                        outcome => outcome.map(drop),
                    };
                *has_object = false;
                self.conclude(
                    outcome,
                    is_input,
                    lists == Some(true),
                    Injecting::AtTheEnd(u64::MAX),
                )?;
            }
        }
        Continue(())
    }

    /// Whether the call was made.
    fn try_call(
        &mut self,
        listed: Call,
        call: Call,
        is_input: bool,
        is_to_be_made: bool,
    ) -> Result<bool, End> {
        let is_selected = match self.runner.depth {
            Some(depth) => self.follower.selects(listed, depth)?,
            None => self.is_affordable(call),
        };
        if !is_selected {
            return Ok(false);
        }
        self.follower.renumber_steps();
        let (before, answer) = (
            self.follower.belief,
            self.follower.offer(call, is_to_be_made),
        );
        self.results.tried += u64::from(!matches!(answer, Ok(Answer::Disabled)));
        if matches!(
            answer,
            Ok(Answer::Known(_) | Answer::Enabled) | Err(End::Failed(_) | End::Provoked)
        ) && is_input
        {
            self.note_operation(call);
            self.results.skipped += u64::from(matches!(answer, Ok(Answer::Known(_))));
            if self.runner.depth.is_some() {
                for purpose in self.follower.purposes_met(before, call)? {
                    add_at(&mut self.results.purposes, purpose, 1);
                }
            }
        }
        Ok(answer? == Answer::Enabled && is_to_be_made)
    }

    fn note_operation(&mut self, call: Call) {
        let operation = self.follower.oracle.operation_of(call);
        add_at(&mut self.results.operations, operation, 1);
    }

    /// Whether nothing like the sequence with this call more has proved too costly.
    fn is_affordable(&self, call: Call) -> bool {
        let (ceilings, oracle) = (&self.header.ceilings, &self.follower.oracle);
        ceilings.is_empty() || {
            let calls = self.follower.heaps().chain([oracle.calls.heap(call)]);
            let schema = &oracle.plan.schema;
            ceilings.admit(&sequence_schema(schema), &joined(schema, calls))
        }
    }

    /// Ends a sequence that has had all its calls, runs its variations, and counts it.
    fn conclude(
        &mut self,
        outcome: Result<(), End>,
        is_input: bool,
        lists: bool,
        injecting: Injecting,
    ) -> Flow {
        let follower = &mut *self.follower;
        let hash = outcome.and_then(
            |()| match lists && self.runner.task.subject.names_states() {
                true => (follower.name_state(|object| object.hash_state()))
                    .map(|hash| hash.wrapping_add(follower.oracle.hash(follower.belief))),
                false => Ok(0),
            },
        );
        let hash = match follower.finish(hash, true) {
            Err(End::Provoked) => Ok(None),
            hash => hash.map(Some),
        };
        let length = follower.calls.len();
        let varied = hash.and_then(|hash| self.run_variations(injecting).map(|()| hash));
        let Some(hash) = self.record(varied)? else {
            return Continue(());
        };
        if is_input {
            self.results.passed += 1;
            self.results.calls += length as u64;
            self.results.longest = self.results.longest.max(length);
        }
        if let Some(hash) = hash.filter(|_| lists) {
            self.results.reached.push(Reached {
                sequence: Sequence {
                    code: self.position,
                },
                hash: (hash ^ hash >> 32) as u32,
            });
        }
        Continue(())
    }

    /// Of the sequence whose plain run has just passed.
    fn run_variations(&mut self, injecting: Injecting) -> Result<(), End> {
        let (follower, task) = (&mut *self.follower, self.runner.task);
        if follower.probed.is_none() && task.subject.elements.is_empty() {
            return Ok(());
        }
        let calls = &follower.calls.clone();
        // Whether it was a run of this sequence.
        let vary = |follower: &mut Follower, element, injection| match follower
            .vary(calls, Variation { element, injection })
        {
            Err(end @ (End::Failed(_) | End::Stop(_))) => Err(end),
            outcome => Ok(matches!(outcome, Ok(()) | Err(End::Provoked))),
        };
        for element in 0..=task.subject.elements.len() {
            if element > 0 && !vary(follower, element, None)? {
                continue;
            }
            let (earlier, most) = match injecting {
                Injecting::AtTheEnd(most) => (follower.earlier_callbacks, most),
                Injecting::Anywhere(most) => (Default::default(), most),
            };
            let callbacks = follower.probed.map(|own| own.calls).unwrap_or_default();
            for injection in callbacks.injections_since(earlier, task.options.most_injections(most))
            {
                vary(follower, element, Some(injection))?;
            }
        }
        Ok(())
    }

    /// A pair is two inputs, so that a crash is laid to the right sequence.
    fn compare(&mut self, pairs: &[Pair]) -> Flow {
        let mut remembered = None;
        for (number, Pair { first, second }) in pairs.iter().enumerate() {
            let position = 2 * number as u64;
            if self.begin(position)? && remembered.is_none_or(|(own, _)| own != first) {
                self.follower.forget_if_full();
                let named = (self.follower.start(first))
                    .and_then(|()| self.follower.name_state(|object| object.remember_state()));
                remembered = self.finish(named)?.map(|()| (first, self.follower.belief));
            }
            if self.begin(position + 1)? {
                let is_same = (self.follower.start(second)).and_then(|()| {
                    (self.follower).name_state(|object| object.is_in_remembered_state())
                });
                if self.finish(is_same)? == Some(true)
                    && remembered == Some((first, self.follower.belief))
                {
                    self.results.same.push(number);
                }
            }
        }
        Continue(())
    }

    fn walk(&mut self, walks: &Walks) -> Flow {
        let arguments = &self.runner.model.arguments;
        let growth = &Growth::new(&arguments.types.schema, &arguments.values);
        let ceilings = &self.header.ceilings.clone();
        for number in walks.first..walks.end {
            if self.begin(number)? && ceilings.admit_size(walks.length) {
                self.follower.forget_if_full();
                let mut walker = Walker::new(self.runner, growth, ceilings, number, walks.length);
                let walked = walker.walk(self.follower);
                self.is_doubtful = walker.has_met_an_assumption;
                self.results.skipped += u64::from(walker.has_met_a_known_failure);
                for call in self.follower.calls.clone() {
                    self.note_operation(call);
                }
                self.conclude(
                    walked,
                    true,
                    false,
                    Injecting::Anywhere(INJECTIONS_OF_A_WALK),
                )?;
            }
        }
        Continue(())
    }

    fn follow(&mut self, calls: &[Heap], passes_over: bool) -> Flow {
        if !self.begin(0)? {
            return Continue(());
        }
        self.follower.forget_if_full();
        let outcome = self.follower.start(&[]).and_then(|()| {
            for (heap, number) in calls.iter().zip(1..) {
                let call = self.follower.oracle.calls.add(heap);
                let known = match self.follower.offer(call, true) {
                    Ok(Answer::Enabled) => continue,
                    Ok(Answer::Known(known)) => known,
                    Ok(_) => None,
                    Err(End::RuledOut) => {
                        self.follower.calls.pop();
                        self.is_doubtful = true;
                        None
                    }
                    Err(end) => return Err(end),
                };
                if !passes_over {
                    self.results.left = Some(Left {
                        call: number,
                        known,
                    });
                    break;
                }
            }
            Ok(())
        });
        let injecting = match passes_over {
            true => Injecting::AtTheEnd(INJECTIONS_IN_SHORTENING),
            false => Injecting::Anywhere(u64::MAX),
        };
        self.conclude(outcome, true, false, injecting)
    }
}
