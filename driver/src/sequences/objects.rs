//! Giving objects their calls on a worker: many sequences to a batch, or one call at a time.

use rustc_hash::FxHashMap;
use smallscope_plan::Error;
use smallscope_runtime::{Fault, Heap, Wire};

use super::calls::{Call, Output};
use super::oracle::Oracle;
use crate::heaps::bytes_of;
use crate::stop::Stop;
use crate::subject::{Incident, Object, ObjectUnderTest};
use crate::supervise::{self, Beacon, Job, Mode, Outcomes, Supervisor, Work, Worker, wire_struct};

/// A step is one of these, or the position of a call among its batch's, counted on from them.
const START: usize = 0;
const END: usize = 1;
const FIRST_CALL: usize = 2;

#[derive(Clone, Copy)]
pub(super) enum Step {
    /// Make a new object.
    Start,
    Call(Call),
    /// Drop the object.
    End,
}

/// What came of the steps of one input.
#[derive(Clone, Default)]
pub(super) struct Observed {
    /// The calls that were begun.
    pub calls: Vec<Call>,
    /// One for each call that returned.
    pub outputs: Vec<Output>,
    pub incident: Option<Box<Incident>>,
    /// How many calls were left out, as no value of their type or by `assume!`.
    pub left_out: usize,
    pub is_assumed: bool,
}

#[derive(Default)]
struct Batch {
    calls: Vec<Heap>,
    /// The steps of each input.
    inputs: Vec<Vec<usize>>,
}

#[derive(Default)]
pub(super) struct Traces {
    /// Each is sent once.
    outputs: Vec<Heap>,
    traces: Vec<Trace>,
}

#[derive(Default)]
struct Trace {
    /// For each call that was begun or left out: the position of its output, if it returned one.
    outputs: Vec<Option<usize>>,
    incident: Option<Incident>,
    /// Whether the last call is the one that failed.
    has_failed_in_call: bool,
    is_assumed: bool,
}

wire_struct! {
    Batch { calls, inputs }
    Traces { outputs, traces }
    Trace { outputs, incident, has_failed_in_call, is_assumed }
}

impl Outcomes for Traces {
    fn append(&mut self, mut later: Self) {
        let positions = later.traces.iter_mut().flat_map(|trace| &mut trace.outputs);
        (positions.flatten()).for_each(|position| *position += self.outputs.len());
        self.outputs.append(&mut later.outputs);
        self.traces.append(&mut later.traces);
    }

    fn has_failure(&self) -> bool {
        self.traces.iter().any(|trace| trace.incident.is_some())
    }

    /// A crash is slow, and the run may well stop at it, so its batch does.
    fn is_final(&self) -> bool {
        let incident = self.traces.last().and_then(|trace| trace.incident.as_ref());
        incident.is_some_and(|incident| matches!(incident.fault, Fault::Crash { .. }))
    }
}

impl Work<Traces> for ObjectUnderTest {
    fn worker<'a>(&'a self, beacon: &'a Beacon) -> Result<Worker<'a, Traces>, Error> {
        let (_, object) = self()?;
        let mut driver = Driver {
            object,
            beacon,
            output: Heap::default(),
            positions: FxHashMap::default(),
            traces: Traces::default(),
        };
        Ok(Box::new(move |job, mut bytes| {
            let Batch { calls, inputs } = Batch::decode(&mut bytes).unwrap_or_default();
            let inputs = (0..job.end).zip(&inputs).skip(job.start as usize);
            for (position, steps) in inputs.take_while(|_| !beacon.must_stop()) {
                beacon.begin(position);
                driver.run(job, &calls, steps);
            }
            driver.positions.clear();
            Ok(std::mem::take(&mut driver.traces))
        }))
    }
}

/// A worker's state. The object lasts from one batch to the next.
struct Driver<'a> {
    object: Box<dyn Object>,
    beacon: &'a Beacon,
    output: Heap,
    /// Of the outputs in `traces`, by their bytes.
    positions: FxHashMap<Vec<u8>, usize>,
    traces: Traces,
}

impl Driver<'_> {
    /// After a failure, only the step that drops the object is taken.
    fn run(&mut self, job: &Job, calls: &[Heap], steps: &[usize]) {
        let observer = supervise::phase_observer();
        let enter = &|phase| observer.iter().for_each(|observe| observe(phase));
        let mut trace = Trace::default();
        for (number, &step) in (0..).zip(steps) {
            self.beacon.begin_step(number);
            let crash = job.crash.as_ref().filter(|crash| crash.step == number);
            let has_returned = match (step, crash) {
                _ if trace.incident.is_some() && step != END => continue,
                (_, Some(crash)) => Err(Incident::new(crash.fault.clone())),
                (START, _) => self.object.start(enter).map(|()| false),
                // The object of an input that crashed is never dropped.
                (END, _) if job.crash.is_some() => continue,
                (END, _) => self.object.end(enter).map(|()| false),
                _ => (self.object).call(&calls[step - FIRST_CALL], &mut self.output, enter),
            };
            self.beacon.enter(None);
            if step >= FIRST_CALL {
                let output = matches!(has_returned, Ok(true)).then(|| self.position_of_output());
                trace.outputs.push(output);
            }
            match has_returned {
                Err(incident) if incident.fault.is_assumption() => trace.is_assumed = true,
                Err(incident) if trace.incident.is_none() => {
                    (trace.incident, trace.has_failed_in_call) =
                        (Some(incident), step >= FIRST_CALL);
                }
                _ => {}
            }
        }
        self.traces.traces.push(trace);
    }

    fn position_of_output(&mut self) -> usize {
        let outputs = &mut self.traces.outputs;
        *(self.positions.entry(bytes_of(&self.output))).or_insert_with(|| {
            outputs.push(self.output.clone());
            outputs.len() - 1
        })
    }
}

/// The parent's side.
pub(super) struct Objects<'a, 's> {
    pub supervisor: &'a mut Supervisor<'s, Traces>,
    pub mode: Mode,
}

impl Objects<'_, '_> {
    /// Runs each sequence on a new object. It stops after one that crashes or hangs.
    pub fn run(&mut self, oracle: &Oracle, sequences: &[Vec<Call>]) -> Result<Vec<Observed>, Stop> {
        let whole = |calls: &Vec<Call>| {
            let calls = calls.iter().copied().map(Step::Call);
            Vec::from_iter([Step::Start].into_iter().chain(calls).chain([Step::End]))
        };
        let inputs: Vec<Vec<Step>> = sequences.iter().map(whole).collect();
        let traces = self.supervisor.run(batch(oracle, &inputs), self.mode)?;
        Ok(observations(oracle, &inputs, traces))
    }

    /// Takes one step on the object that the last steps left. `None` if that ended the worker.
    pub fn step(&mut self, oracle: &Oracle, step: Step) -> Result<Option<Observed>, Stop> {
        let inputs = [vec![step]];
        let traces = self.supervisor.resume(&batch(oracle, &inputs), self.mode)?;
        Ok(traces.and_then(|traces| observations(oracle, &inputs, traces).pop()))
    }
}

fn batch(oracle: &Oracle, inputs: &[Vec<Step>]) -> Vec<u8> {
    let (mut batch, mut positions) = (Batch::default(), FxHashMap::default());
    let mut number = |step: &Step| match *step {
        Step::Start => START,
        Step::End => END,
        Step::Call(call) => *positions.entry(call).or_insert_with(|| {
            batch.calls.push(oracle.calls.heap(call).clone());
            FIRST_CALL + batch.calls.len() - 1
        }),
    };
    let inputs = inputs
        .iter()
        .map(|steps| steps.iter().map(&mut number).collect());
    batch.inputs = inputs.collect();
    let mut bytes = Vec::new();
    batch.encode(&mut bytes);
    bytes
}

fn observations(oracle: &Oracle, inputs: &[Vec<Step>], traces: Traces) -> Vec<Observed> {
    let outputs = traces
        .outputs
        .into_iter()
        .map(|heap| oracle.outputs.add(heap));
    let outputs: Vec<Output> = outputs.collect();
    let observed = |(steps, trace): (&Vec<Step>, Trace)| {
        let calls = steps.iter().filter_map(|step| match *step {
            Step::Call(call) => Some(call),
            _ => None,
        });
        let mut observed = Observed::default();
        for (number, (call, position)) in (1..).zip(calls.zip(&trace.outputs)) {
            let output = position.and_then(|position| outputs.get(position));
            let has_failed = trace.has_failed_in_call && number == trace.outputs.len();
            observed.outputs.extend(output);
            match output.is_some() || has_failed {
                true => observed.calls.push(call),
                false => observed.left_out += 1,
            }
        }
        (observed.incident, observed.is_assumed) = (trace.incident.map(Box::new), trace.is_assumed);
        observed
    };
    inputs.iter().zip(traces.traces).map(observed).collect()
}

impl Observed {
    pub fn append(&mut self, later: Self) {
        self.calls.extend(later.calls);
        self.outputs.extend(later.outputs);
        self.incident = self.incident.take().or(later.incident);
        self.left_out += later.left_out;
        self.is_assumed |= later.is_assumed;
    }
}
