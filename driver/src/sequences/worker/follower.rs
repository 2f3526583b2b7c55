//! Giving one object its calls, and following them in the spec.

use smallscope_plan::Error;
use smallscope_plan::patterns::normalize;
use smallscope_runtime::probe::run::{Calls, Probed};
use smallscope_runtime::{Fault, Heap};

use super::super::calls::Call;
use super::super::oracle::{Belief, Lookahead, Oracle};
use super::super::symmetry::{Symmetry, Unnoticed};
use super::super::tree::Choice;
use super::Runner;
use super::placing::{Placer, normalized};
use super::protocol::Failed;
use crate::explain::sequence_schema;
use crate::heaps::is_same_input;
use crate::stop::Stop;
use crate::subject::{Called, Incident, Object, Variation};
use crate::supervise::{Beacon, Crash};

/// The steps of an input are the start, each call that is offered, and then these.
const NAMING_STEP: u64 = u32::MAX as u64 - 1;
const DROPPING_STEP: u64 = u32::MAX as u64;
/// The step of a [`Variation`] leaves these bits free for the step within its run.
const STEP_IN_A_VARIATION: u64 = ((1 << 26) - 1) << 37;

/// Why a sequence goes no further.
pub(super) enum End {
    /// With no incident, the last output is not allowed.
    Failed(Option<Box<Incident>>),
    /// By `assume!`.
    RuledOut,
    /// A call failed that the object's state may not have enabled.
    Unspecified,
    /// A callback has panicked, or a probe has broken its contract. The object is then only dropped.
    Provoked,
    /// A call that was made in an earlier run is not enabled in this one.
    Strayed,
    Stop(Stop),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Answer {
    Disabled,
    NoValue,
    /// A known failure, by the predicate at this position or else as a saved input.
    Known(Option<usize>),
    Enabled,
}

pub(super) struct Follower<'a> {
    runner: &'a Runner<'a>,
    beacon: &'a Beacon,
    /// One for each `Element` type, and so usually just one.
    objects: Vec<Box<dyn Object>>,
    variation: Variation,
    pub oracle: Oracle<'a>,
    symmetry: Symmetry<'a>,
    lookahead: Lookahead,
    placer: Option<Placer<'a>>,
    /// The calls that were begun on this object.
    pub calls: Vec<Call>,
    /// The first `returned` are what those calls returned.
    outputs: Vec<Heap>,
    returned: usize,
    pub belief: Belief,
    unnoticed: Unnoticed,
    /// Of the latest run that has ended, if it used probes.
    pub probed: Option<Probed>,
    /// Its callbacks before the last call.
    pub earlier_callbacks: Calls,
    /// Whether a call since the start may have been built and not made.
    has_refused: bool,
    step: u64,
    /// How the input ended an earlier worker. It takes the place of the fatal step.
    pub crash: Option<Crash>,
}

impl From<Stop> for End {
    fn from(stop: Stop) -> Self {
        Self::Stop(stop)
    }
}

impl From<Incident> for End {
    fn from(incident: Incident) -> Self {
        match incident.fault.is_assumption() {
            true => Self::RuledOut,
            false => Self::Failed(Some(Box::new(incident))),
        }
    }
}

impl<'a> Follower<'a> {
    pub fn new(runner: &'a Runner<'a>, beacon: &'a Beacon) -> Result<Self, Error> {
        let (model, subject) = (runner.model, runner.task.subject);
        Ok(Self {
            runner,
            beacon,
            objects: subject.objects()?,
            variation: Variation::default(),
            oracle: model.oracle(runner.calls, runner.interrupt),
            symmetry: Symmetry::new(&model.plan.schema, &model.renamings),
            lookahead: Lookahead::default(),
            placer: Placer::new(&model.plan.schema, runner.calls),
            calls: Vec::new(),
            outputs: Vec::new(),
            returned: 0,
            belief: Belief::default(),
            unnoticed: Symmetry::at_start(),
            earlier_callbacks: Calls::default(),
            probed: None,
            has_refused: false,
            step: 0,
            crash: None,
        })
    }

    /// Between two sequences, keeps what is remembered of the spec from growing without bound.
    pub fn forget_if_full(&mut self) {
        if self.oracle.is_full() {
            let model = self.runner.model;
            self.oracle = model.oracle(self.runner.calls, self.runner.interrupt);
            self.symmetry = Symmetry::new(&model.plan.schema, &model.renamings);
            self.lookahead = Lookahead::default();
            self.calls.clear();
        }
    }

    /// Makes a new object, and gives it calls that have passed before.
    pub fn start(&mut self, choices: &[Choice]) -> Result<(), End> {
        self.begin(Variation::default())?;
        let calls = match &mut self.placer {
            Some(placer) => placer.prefix(&mut self.oracle.calls, choices),
            None => Vec::from_iter(choices.iter().map(|choice| Call::new(choice.call()))),
        };
        for call in calls {
            if self.offer(call, true)? != Answer::Enabled {
                return Err(End::Strayed);
            }
        }
        Ok(())
    }

    /// Runs a sequence that has passed once more, from a new object to its drop.
    pub fn vary(&mut self, calls: &[Call], variation: Variation) -> Result<(), End> {
        let made = self.begin(variation).and_then(|()| {
            calls
                .iter()
                .try_for_each(|&call| match self.offer(call, true)? {
                    Answer::Enabled => Ok(()),
                    _ => Err(End::Strayed),
                })
        });
        self.finish(made, true)
    }

    fn begin(&mut self, variation: Variation) -> Result<(), End> {
        self.calls.clear();
        (self.returned, self.unnoticed) = (0, Symmetry::at_start());
        (self.variation, self.has_refused) = (variation, false);

        self.belief = self.oracle.initial()?;
        match self.take_step(0, |own| own.object().start(variation.injection))? {
            true => Err(End::Provoked),
            false => Ok(()),
        }
    }

    fn object(&mut self) -> &mut dyn Object {
        &mut *self.objects[self.variation.element]
    }

    /// The calls that a listed one stands for, after those that the object was started with.
    pub fn placements(&mut self, listed: Call) -> Vec<Call> {
        match &mut self.placer {
            Some(placer) => placer.placements(&mut self.oracle.calls, listed),
            None => vec![listed],
        }
    }

    /// Whether the scope's renamings and purposes leave this call to be tried next.
    pub fn selects(&mut self, call: Call, depth: usize) -> Result<bool, Stop> {
        let further = depth - self.calls.len() - 1;
        Ok(self.symmetry.is_first_of_its_kind(self.unnoticed, call)
            && (self.runner.task.sequencing.purposes.is_empty()
                || (self.lookahead).leads_to_a_purpose(
                    &mut self.oracle,
                    self.belief,
                    call,
                    further,
                )?))
    }

    /// The positions of the purposes that `call` meets after `belief`.
    pub fn purposes_met(&mut self, belief: Belief, call: Call) -> Result<Vec<usize>, Stop> {
        match self.runner.task.sequencing.purposes.is_empty() {
            true => Ok(Vec::new()),
            false => self.lookahead.purposes_met(&mut self.oracle, belief, call),
        }
    }

    /// Makes the call, if it is enabled and `is_to_be_made`.
    pub fn offer(&mut self, call: Call, is_to_be_made: bool) -> Result<Answer, End> {
        self.step += 1;
        if !self.oracle.enables(self.belief, call)? {
            return Ok(Answer::Disabled);
        }
        let predicate = self.oracle.known_as(self.belief, call)?;
        self.calls.push(call);
        let is_known = predicate.is_some() || self.is_skipped();
        let is_made = is_to_be_made && !is_known;
        if self.outputs.len() == self.returned {
            self.outputs.push(Heap::default());
        }
        let mut called = Ok(Called::Accepted);
        if is_made || self.runner.task.subject.has_guard() {
            called = self.take_step(self.step, |own| {
                let output = is_made.then(|| &mut own.outputs[own.returned]);
                own.objects[own.variation.element].call(own.oracle.calls.heap(call), output)
            });
        }
        let answer = match called {
            Ok(Called::Accepted) if is_made => return self.judge(call).map(|()| Answer::Enabled),
            Ok(Called::Provoking) => return self.judge(call).and(Err(End::Provoked)),
            Ok(Called::Accepted) if is_known => Answer::Known(predicate),
            Ok(Called::Accepted) => Answer::Enabled,
            Ok(Called::Refused) => Answer::Disabled,
            Ok(Called::NoValue) => Answer::NoValue,
            Err(End::Failed(_)) if !self.oracle.surely_enables(self.belief, call)? => {
                return Err(End::Unspecified);
            }

            Err(end) => return Err(end),
        };
        self.calls.pop();
        self.has_refused = true;

        Ok(answer)
    }

    /// Forgets the calls that were offered and not made. Another worker that runs one input alone
    /// then numbers its steps alike.
    pub fn renumber_steps(&mut self) {
        self.step = self.calls.len() as u64;
    }

    fn is_skipped(&self) -> bool {
        let schema = &self.oracle.plan.schema;
        let is_same = |saved: &Vec<Heap>| match self.placer {
            Some(_) => {
                let [saved, own] = [normalized(schema, saved), normalized(schema, self.heaps())];
                is_same_input(&sequence_schema(schema), &saved, &own)
            }
            None => (saved.iter().zip(self.heaps()))
                .all(|(saved, own)| is_same_input(schema, saved, own)),
        };
        (self.runner.skipped.iter()).any(|saved| saved.len() == self.calls.len() && is_same(saved))
    }

    /// Judges the output of the call that has just returned.
    fn judge(&mut self, call: Call) -> Result<(), End> {
        self.returned += 1;
        let is_renamed = self.runner.depth.is_some() && !self.runner.model.renamings.is_empty();
        if !self.oracle.reads_outputs() && !is_renamed {
            return Ok(());
        }
        let output = self.oracle.outputs.add(&self.outputs[self.returned - 1]);
        if self.oracle.reads_outputs() {
            let next = self.oracle.next(self.belief, call, output)?;
            self.belief = next.ok_or(End::Failed(None))?;
        }
        // The renamings are those of the listed calls.
        let call = match self.placer {
            Some(_) if is_renamed => {
                let mut listed = self.oracle.calls.heap(call).clone();
                normalize(&self.oracle.plan.schema, &mut listed);
                self.oracle.calls.add(&listed)
            }
            _ => call,
        };
        if is_renamed && self.oracle.calls.is_in_scope(call) {
            let outputs = &self.oracle.outputs;
            self.unnoticed = self.symmetry.after(self.unnoticed, call, output, outputs);
        }
        Ok(())
    }

    /// Has `look` read the object's state.
    pub fn name_state<T>(
        &mut self,
        look: fn(&mut dyn Object) -> Result<T, Incident>,
    ) -> Result<T, End> {
        self.take_step(NAMING_STEP, |own| look(own.object()))
    }

    /// Drops the object of a sequence that came to `outcome`. The first end is the one that counts.
    /// A sequence that is only run again for the sake of another is not `audited` for leaks.
    pub fn finish<T>(&mut self, outcome: Result<T, End>, is_audited: bool) -> Result<T, End> {
        let dropped = self.take_step(DROPPING_STEP, |own| own.object().end());

        let outcome = match (outcome, dropped) {
            (Ok(_) | Err(End::Provoked), Err(end)) => Err(end),
            (outcome, _) => outcome,
        };
        let own = match &outcome {
            Err(End::Failed(Some(incident))) => Some(&incident.fault),
            _ => None,
        };
        let reports_leaks =
            is_audited && outcome.is_ok() && !self.runner.task.settings.allows_leaks;
        let closed = self.objects[self.variation.element].close(own.cloned(), reports_leaks);
        (self.probed, self.earlier_callbacks) = (closed.probed, closed.earlier_callbacks);
        let fault = closed.fault;
        let is_changed = fault.as_ref() != own;
        let is_judged = self.probed.is_none_or(|own| own.is_judged);
        match (outcome, fault) {
            (Err(end @ (End::Stop(_) | End::Unspecified)), _) => Err(end),
            (_, Some(fault)) if is_changed => Err(Incident::new(fault).into()),
            (Err(End::Failed(_)), None) if is_changed || !is_judged => Err(End::Provoked),
            (outcome, _) => outcome,
        }
    }

    fn take_step<T>(
        &mut self,
        step: u64,
        work: impl FnOnce(&mut Self) -> Result<T, Incident>,
    ) -> Result<T, End> {
        self.step = step;
        self.beacon
            .begin_step(match self.variation == Variation::default() {
                true => step,
                false => {
                    self.variation.step()
                        | step << STEP_IN_A_VARIATION.trailing_zeros() & STEP_IN_A_VARIATION
                }
            });
        // The object of an input that crashed is never dropped, whichever run of it did.
        let outcome = match &self.crash {
            Some(crash) if crash.step <= step || step == DROPPING_STEP => {
                Err(Incident::new(crash.fault.clone()))
            }
            _ => work(self),
        };
        self.beacon.enter(None);
        Ok(outcome?)
    }

    pub fn heaps(&self) -> impl Iterator<Item = &Heap> {
        self.calls.iter().map(|&call| self.oracle.calls.heap(call))
    }

    pub fn failed(&self, position: u64, incident: Option<Incident>) -> Failed {
        let fault = incident.as_ref().map(|incident| &incident.fault);
        let crash = self
            .crash
            .as_ref()
            .filter(|crash| Some(&crash.fault) == fault);
        Failed {
            position,
            calls: self.heaps().cloned().collect(),
            outputs: self.outputs[..self.returned].to_vec(),
            variation: crash.map_or(self.variation, |crash| {
                Variation::of_step(crash.step & !STEP_IN_A_VARIATION)
            }),
            is_doubtful: self.has_refused && matches!(fault, Some(Fault::Item { .. })),
            incident,
        }
    }
}
