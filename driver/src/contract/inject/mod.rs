//! Fault injection: how many corrupted states a spec notices, and how many the code itself does.

mod faults;

use smallscope_runtime::{Fault, Heap, Hold, Passing, Phase, Schema};
use smallscope_translate::Interrupt;

use self::faults::{Corrupted, Corruption};
use super::oracle::Oracle;
use crate::explain::Failed;
use crate::heaps::copy;
use crate::stages::Task;
use crate::stop::Stop;
use crate::{Counterexample, Error, Report};
use smallscope_report::injection::{Injection, Reaction, Side};
use smallscope_report::{CubeTally, Summary, Tally};

struct Injector<'a> {
    task: Task<'a>,
    /// The function again, but it drops nothing. None if no child process is there to run it in.
    isolated: Option<Task<'a>>,
    oracle: Oracle,
    interrupt: Interrupt,
    injection: Injection,
    tally: Tally,
    /// The size of the largest real input.
    largest: usize,
    /// The number of the real call at hand, from 1.
    call: u64,
}

pub(crate) fn inject(
    task: Task,
    mut inputs: &mut dyn Iterator<Item = Result<Heap, Error>>,
) -> Result<Report, Error> {
    let mut without_drop = task;
    without_drop.subject.drops_values = false;
    let isolated = task.options.limits.uses_children().then_some(without_drop);
    let oracle = Oracle::of_calls(task.schema(), task.settings)?;
    let summary = Summary {
        postconditions: oracle.postconditions(),
        keep_going: true,
        ranges: Vec::new(),
        notes: Vec::new(),
        ..task.options.summary(task.name, &oracle.plan)
    };
    let mut injector = Injector {
        task,
        isolated,
        oracle,
        interrupt: task.options.start_clock(),
        injection: Injection::new(isolated.is_some()),
        tally: Tally::new(summary),
        largest: 0,
        call: 0,
    };
    let is_complete =
        Stop::is_complete((&mut inputs).try_for_each(|input| injector.real_call(&input?)))?;
    if injector.call == 0 {
        return Err(Error::new("there is no real input to inject faults into"));
    }
    let mut report = injector.tally.finish(is_complete);
    let summary = report.summary_mut();
    summary.scope = injector.largest;
    summary.counterexamples.sort_by_key(Counterexample::size);
    injector.injection.add_to(summary);
    Ok(report)
}

impl Injector<'_> {
    /// A call that fails as it is gets no faults.
    fn real_call(&mut self, before: &Heap) -> Result<(), Stop> {
        self.call += 1;
        let call = self.call;
        if let Some(example) = self.oracle.judge_input(self.task.name, before, None)? {
            let text =
                format!("error: real input {call} does not meet the precondition: it {example}");
            return Err(Error::rendered(text).into());
        }
        let Some((after, example)) = self.judged_call(before)? else {
            return Err(Error::new(format!("real input {call} cannot be built again")).into());
        };
        let (size, has_passed) = (self.oracle.plan.size_of(before), example.is_none());
        self.largest = self.largest.max(size);
        _ = self.tally.add(CubeTally::of_one(size, example));
        if has_passed {
            self.corrupt_input(before)?;
            self.corrupt_output(before, &after)?;
        }
        Ok(())
    }

    /// The state after, and how the call failed. None if `before` is no value of the types.
    fn judged_call(&self, before: &Heap) -> Result<Option<(Heap, Option<Counterexample>)>, Stop> {
        let Some(Failed {
            after, incident, ..
        }) = self.task.run_alone(before, &self.interrupt)?
        else {
            return Ok(None);
        };
        let example =
            (self.oracle).judge_outcome(self.task.name, before.clone(), after.clone(), incident)?;
        Ok(Some((after, example)))
    }

    fn corrupt_input(&mut self, before: &Heap) -> Result<(), Stop> {
        let schema = self.task.schema();
        let parameters = Vec::from_iter(0..schema.parameters.len());
        for corruption in Corruption::all(schema, before, &parameters) {
            let as_input = |corrupted: &Corrupted| corrupted.heap.clone();
            let Some((corrupted, input)) = self.first_value(&corruption, before, as_input)? else {
                continue;
            };
            if !self.oracle.unmet(&input)?.is_empty() {
                let reaction = self.reaction(self.isolated, &input)?;
                self.count(Side::Input, before, &corrupted, true, reaction);
                continue;
            }
            // It is another valid input, so a call that fails on it is at fault itself.
            match self.judged_call(&input)? {
                Some((_, None)) => {
                    self.count(Side::Input, before, &corrupted, false, Reaction::None)
                }
                Some((_, Some(example))) => {
                    _ = self
                        .tally
                        .add(CubeTally::of_one(example.size(), Some(example)));
                }
                None => {}
            }
        }
        Ok(())
    }

    /// The code's own assertions get to see an output when it is the input of the next call.
    fn corrupt_output(&mut self, before: &Heap, after: &Heap) -> Result<(), Stop> {
        let schema = self.task.schema();
        let honest = next_input(schema, before, after);
        let subject = match self.isolated {
            Some(subject) if self.is_good_input(subject, &honest)? => Some(subject),
            Some(_) => {
                self.injection.unrepeated_calls += 1;
                None
            }
            None => None,
        };
        for corruption in Corruption::all(schema, after, &outputs(schema)) {
            let as_input = |corrupted: &Corrupted| next_input(schema, before, &corrupted.heap);
            let Some((corrupted, input)) = self.first_value(&corruption, after, as_input)? else {
                continue;
            };
            let is_noticed = !self.oracle.broken(before, &corrupted.heap)?.is_empty();
            let reaction = self.reaction(subject.filter(|_| input != honest), &input)?;
            self.count(Side::Output, after, &corrupted, is_noticed, reaction);
        }
        Ok(())
    }

    /// The first way to make this fault that Rust's types allow, and that state as an input.
    fn first_value(
        &self,
        corruption: &Corruption,
        real: &Heap,
        as_input: impl Fn(&Corrupted) -> Heap,
    ) -> Result<Option<(Corrupted, Heap)>, Stop> {
        for corrupted in corruption.attempts(self.task.schema(), real, self.call) {
            if self.interrupt.is_raised() {
                return Err(Stop::Interrupted);
            }
            let input = as_input(&corrupted);
            if self.oracle.plan.fits_the_types(&input)? {
                return Ok(Some((corrupted, input)));
            }
        }
        Ok(None)
    }

    fn reaction(&self, subject: Option<Task>, input: &Heap) -> Result<Reaction, Stop> {
        let run = subject
            .map(|subject| subject.run_alone(input, &self.interrupt))
            .transpose()?;
        let Some(incident) = run.flatten().and_then(|run| run.incident) else {
            return Ok(Reaction::None);
        };
        Ok(match incident.fault {
            Fault::Panic {
                phase: Phase::Call, ..
            } => Reaction::Panic,
            Fault::Crash { .. } => Reaction::Crash,
            _ => Reaction::None,
        })
    }

    fn is_good_input(&self, subject: Task, input: &Heap) -> Result<bool, Stop> {
        Ok(self.oracle.plan.fits_the_types(input)?
            && self.oracle.unmet(input)?.is_empty()
            && (subject.run_alone(input, &self.interrupt)?).is_some_and(|run| !run.is_failure()))
    }

    fn count(
        &mut self,
        side: Side,
        real: &Heap,
        fault: &Corrupted,
        is_noticed: bool,
        reaction: Reaction,
    ) {
        let (schema, call) = (self.task.schema(), self.call);
        let example = || format!("{}, in call {call}", fault.describe(schema, real, side));
        let field = fault.field_name(schema, real);
        (self.injection).count(side, field, is_noticed, reaction, example);
    }
}

/// The call's fields through which it can leave something behind.
fn outputs(schema: &Schema) -> Vec<usize> {
    let can_change_shared =
        (schema.shapes()).any(|shape| shape.through_cell || shape.hold == Hold::Raw);
    let is_output = |&field: &usize| match schema.parameters[field] {
        Passing::Value => false,
        Passing::Shared => can_change_shared,
        Passing::Mutable => true,
    };
    let parameters = (0..schema.parameters.len()).filter(is_output);
    parameters.chain(schema.result()).collect()
}

/// What `after` leaves of the arguments, with copies of those that the call consumed.
fn next_input(schema: &Schema, before: &Heap, after: &Heap) -> Heap {
    let parameters = 0..schema.parameters.len();
    let (consumed, kept): (Vec<usize>, _) =
        parameters.partition(|&field| schema.parameters[field] == Passing::Value);
    let mut input = Heap::new(schema);
    copy(schema, after, &kept, &[], &mut input);
    copy(schema, before, &consumed, &[], &mut input);
    input
}
