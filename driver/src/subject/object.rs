//! Making an object, and giving it one call after another.

use std::any::{Any, TypeId, type_name};
use std::hash::{Hash, Hasher};
use std::mem::ManuallyDrop;
use std::sync::Arc;

use rustc_hash::FxHasher;
use smallscope_runtime::probe::run::{self as probes, Injection, Probed, armed};
use smallscope_runtime::{
    Auditor, Converter, Fault, Heap, Phase, Readable, Recipes, Relational, Schema, SetupError,
    caught, untracked,
};

use super::Incident;
use super::forward::ForwardedObject;
use crate::supervise::spawn::Link;
use crate::supervise::{Beacon, panics, phase_observer, renew_scratch_dir};

/// These end the message of a panic that was not the check's own.
pub(crate) const IN_THE_GUARD: &str = " (in `pre`)";
pub(crate) const IN_STATES: &str = " (in `states`)";

type Made = Result<(Schema, Box<dyn Object>), SetupError>;
type Guard = Arc<dyn Fn(&dyn Any, &dyn Any) -> bool + Send + Sync>;
type Naming = Arc<dyn Fn(&dyn Any) -> Box<dyn StateName> + Send + Sync>;

/// The functions of a check of sequences, with their types erased.
#[derive(Clone)]
pub(crate) struct ObjectUnderTest {
    make: Arc<dyn Fn(Observers) -> Made + Send + Sync>,
    /// Of the one argument `calls`, a `Vec` of them.
    pub recipes: fn() -> Recipes,
    /// The object's and the call's.
    types: [(TypeId, &'static str); 2],
    observers: Observers,
    /// The functions again at the other `Element` types, if they are generic.
    pub elements: Vec<Self>,
    /// Why an observer does not fit.
    mismatch: Option<SetupError>,
}

/// The user's functions that only look at the object.
#[derive(Clone, Default)]
struct Observers {
    guards: Vec<Guard>,
    naming: Option<Naming>,
}

pub(crate) enum Called {
    /// The heap is no value of the call's type.
    NoValue,
    /// By a guard.
    Refused,
    Accepted,
    /// It was made, and a callback has panicked or a probe has broken its contract.
    Provoking,
}

/// What a run came to, once the probes have had their say.
pub(crate) struct Closed {
    pub fault: Option<Fault>,
    /// `None` if it used no probe.
    pub probed: Option<Probed>,
    /// The callbacks before the last call.
    pub earlier_callbacks: probes::Calls,
}

/// A run is `start`, some calls, `end` and `close`. Only those two may follow a `start` that fails.
pub(crate) trait Object {
    /// Makes a new object, in a run in which the callback `injection` panics. Returns whether it has
    /// done so already, or a probe has broken its contract.
    fn start(&mut self, injection: Option<Injection>) -> Result<bool, Incident>;

    /// Asks the guards, and then makes the call if there is a heap for its result.
    fn call(&mut self, call: &Heap, result: Option<&mut Heap>) -> Result<Called, Incident>;

    /// Of the name that `states` gives the object.
    fn hash_state(&mut self) -> Result<u64, Incident>;

    /// Keeps that name, also past the end of this object.
    fn remember_state(&mut self) -> Result<(), Incident>;

    fn is_in_remembered_state(&mut self) -> Result<bool, Incident>;

    /// Drops the object, if there is one.
    fn end(&mut self) -> Result<(), Incident>;

    /// Ends a run whose first fault was `fault`. An object that is still there is never dropped.
    fn close(&mut self, fault: Option<Fault>, reports_leaks: bool) -> Closed;
}

/// What `states` returns.
trait StateName: Any {
    fn hashed(&self) -> u64;
    fn equals(&self, other: &dyn Any) -> bool;
}

impl<T: Hash + Eq + 'static> StateName for T {
    fn hashed(&self) -> u64 {
        let mut hasher = FxHasher::default();
        self.hash(&mut hasher);
        hasher.finish()
    }

    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}

struct Typed<T, Start, Step, Call, Output> {
    functions: Arc<(Start, Step)>,
    observers: Observers,
    object: Option<T>,
    earlier_callbacks: probes::Calls,
    remembered: Option<Box<dyn StateName>>,
    calls: Converter<Call>,
    results: Converter<Output>,
    auditor: Auditor,
    /// The first `made` are the calls that this object has had, which a leak needs again.
    history: Vec<Heap>,
    made: usize,
    /// Whether they may have left nodes that are exempt from the audit, which cannot tell them apart.
    has_orphans: bool,
}

const STARTED: &str = "the object was started";

fn type_of<T: 'static>() -> (TypeId, &'static str) {
    (TypeId::of::<T>(), type_name::<T>())
}

fn typed<T: 'static>(value: &dyn Any) -> &T {
    value.downcast_ref().expect("the types were compared")
}

impl ObjectUnderTest {
    pub fn new<T, Call, Output, Start, Step>(start: Start, step: Step) -> Self
    where
        T: 'static,
        Call: Relational,
        Output: Readable,
        Start: Fn() -> T + Send + Sync + 'static,
        Step: Fn(&mut T, Call) -> Output + Send + Sync + 'static,
    {
        let functions = Arc::new((start, step));
        let make = move |observers| {
            let (calls, results) = Converter::<Call>::with_result::<Output>("call")?;
            let schema = calls.schema().clone();
            let object = Typed {
                functions: Arc::clone(&functions),
                observers,
                object: None,
                earlier_callbacks: probes::Calls::default(),
                remembered: None,
                calls,
                results,
                auditor: Auditor::new(&schema),
                history: Vec::new(),
                made: 0,
                has_orphans: false,
            };
            Ok((schema, Box::new(object) as Box<dyn Object>))
        };
        Self {
            make: Arc::new(make),
            recipes: || Recipes::of_one::<Vec<Call>>(type_name::<Step>(), "calls"),
            types: [type_of::<T>(), type_of::<Call>()],
            observers: Observers::default(),
            elements: Vec::new(),
            mismatch: None,
        }
    }

    pub fn add_guard<T: 'static, Call: 'static>(
        &mut self,
        guard: impl Fn(&T, &Call) -> bool + Send + Sync + 'static,
    ) {
        self.compare_types("the guard", &[type_of::<T>(), type_of::<Call>()]);
        let guard: Guard = Arc::new(move |object, call| guard(typed(object), typed(call)));
        self.observers.guards.push(guard);
    }

    pub fn name_states<T: 'static, Name: Hash + Eq + 'static>(
        &mut self,
        name: impl Fn(&T) -> Name + Send + Sync + 'static,
    ) {
        self.compare_types("`states`", &[type_of::<T>()]);
        self.observers.naming = Some(Arc::new(move |object| Box::new(name(typed(object)))));
    }

    fn compare_types(&mut self, what: &str, parameters: &[(TypeId, &'static str)]) {
        let expected = &self.types[..parameters.len()];
        if parameters != expected {
            let [given, expected] = [parameters, expected].map(|types| {
                Vec::from_iter(types.iter().map(|(_, name)| format!("&{name}"))).join(", ")
            });
            let why = format!("{what} takes ({given}), but must take ({expected})");
            self.mismatch.get_or_insert(SetupError(why));
        }
    }

    pub fn has_guard(&self) -> bool {
        !self.observers.guards.is_empty()
    }

    pub fn names_states(&self) -> bool {
        self.observers.naming.is_some()
    }

    /// For a worker: one for each `Element` type.
    pub fn objects(&self) -> Result<Vec<Box<dyn Object>>, SetupError> {
        let mut objects = Vec::new();
        for (element, instance) in [self].into_iter().chain(&self.elements).enumerate() {
            let (_, direct) = instance.make()?;
            objects.push(match Link::of_this_thread() {
                Some(link) => Box::new(ForwardedObject { link, element }),
                None => direct,
            });
        }
        Ok(objects)
    }

    /// The schema of a call with its result, and a means to make such calls.
    pub fn make(&self) -> Made {
        match &self.mismatch {
            Some(mismatch) => Err(mismatch.clone()),
            None => (self.make)(self.observers.clone()),
        }
    }
}

fn enter(phase: Phase) {
    if let Some(observe) = phase_observer() {
        observe(phase);
    }
}

fn in_phase<T>(
    auditor: &mut Auditor,
    phase: Phase,
    work: impl FnOnce() -> T,
) -> Result<T, Incident> {
    enter(phase);
    panics::quietly(|| auditor.track(|| caught(phase, work))).map_err(Incident::new)
}

/// Runs an observer, which `place` names in the message of a panic.
fn observing(auditor: &mut Auditor, place: &str, work: &mut dyn FnMut()) -> Result<(), Incident> {
    in_phase(auditor, Phase::Call, work).map_err(|mut incident| {
        if !incident.fault.is_assumption()
            && let Fault::Panic { message, .. } = &mut incident.fault
        {
            *message += place;
        }
        incident
    })
}

impl Observers {
    fn allow(
        &self,
        auditor: &mut Auditor,
        object: &dyn Any,
        call: &dyn Any,
    ) -> Result<bool, Incident> {
        let mut is_allowed = true;
        if !self.guards.is_empty() {
            let ask = &mut || is_allowed = self.guards.iter().all(|guard| guard(object, call));
            observing(auditor, IN_THE_GUARD, ask)?;
        }
        Ok(is_allowed)
    }

    fn with_name(
        &self,
        auditor: &mut Auditor,
        object: &dyn Any,
        take: &mut dyn FnMut(Box<dyn StateName>),
    ) -> Result<(), Incident> {
        let naming = self.naming.as_ref().expect("the check has `states`");
        observing(auditor, IN_STATES, &mut || take(naming(object)))
    }
}

impl<T, Start, Step, Call, Output> Object for Typed<T, Start, Step, Call, Output>
where
    T: 'static,
    Start: Fn() -> T,
    Step: Fn(&mut T, Call) -> Output,
    Call: Relational,
    Output: Readable,
{
    fn start(&mut self, injection: Option<Injection>) -> Result<bool, Incident> {
        renew_scratch_dir();
        probes::begin(injection);
        self.auditor.begin();
        (self.made, self.has_orphans) = (0, false);
        self.earlier_callbacks = probes::Calls::default();
        self.object = Some(armed(|| {
            in_phase(&mut self.auditor, Phase::Build, || self.functions.0())
        })?);
        Ok(probes::is_provoked())
    }

    fn call(&mut self, heap: &Heap, result: Option<&mut Heap>) -> Result<Called, Incident> {
        let object = self.object.as_mut().expect(STARTED);
        let Some(call) = in_phase(&mut self.auditor, Phase::Build, || self.calls.build(heap))?
        else {
            probes::restore_contract();
            return Ok(Called::NoValue);
        };
        let is_allowed = self.observers.allow(&mut self.auditor, &*object, &call);
        let (Some(result), Ok(true)) = (result, &is_allowed) else {
            probes::restore_contract();
            in_phase(&mut self.auditor, Phase::Drop, || drop(call))?;
            return Ok(if is_allowed? {
                Called::Accepted
            } else {
                Called::Refused
            });
        };
        self.has_orphans |= self.calls.may_leave_orphans();
        match self.history.get_mut(self.made) {
            Some(spare) => spare.copy_from(heap),
            None => self.history.push(heap.clone()),
        }
        self.made += 1;
        self.earlier_callbacks = probes::calls().unwrap_or_default();
        let output = armed(|| {
            in_phase(&mut self.auditor, Phase::Call, || {
                self.functions.1(object, call)
            })
        })?;
        // The output is dropped in this phase too.
        let results = &mut self.results;
        let read = move || untracked(|| results.read(&output, result));
        in_phase(&mut self.auditor, Phase::Read, read)?.map_err(Incident::new)?;
        Ok(if probes::is_provoked() {
            Called::Provoking
        } else {
            Called::Accepted
        })
    }

    fn hash_state(&mut self) -> Result<u64, Incident> {
        let (object, mut hash) = (self.object.as_ref().expect(STARTED), 0);
        (self.observers).with_name(&mut self.auditor, object, &mut |name| hash = name.hashed())?;
        Ok(hash)
    }

    fn remember_state(&mut self) -> Result<(), Incident> {
        let object = self.object.as_ref().expect(STARTED);
        (self.observers).with_name(&mut self.auditor, object, &mut |name| {
            self.remembered = Some(name)
        })
    }

    fn is_in_remembered_state(&mut self) -> Result<bool, Incident> {
        let (object, mut is_same) = (self.object.as_ref().expect(STARTED), false);
        self.observers
            .with_name(&mut self.auditor, object, &mut |name| {
                is_same = (self.remembered.as_deref()).is_some_and(|other| (*name).equals(other));
            })?;
        Ok(is_same)
    }

    fn end(&mut self) -> Result<(), Incident> {
        armed(|| in_phase(&mut self.auditor, Phase::Drop, || drop(self.object.take())))
    }

    fn close(&mut self, mut fault: Option<Fault>, reports_leaks: bool) -> Closed {
        std::mem::forget(self.object.take());
        let is_suspect = (self.auditor).end(&mut fault, reports_leaks && !self.has_orphans);
        let probed = probes::end(&mut fault, reports_leaks);
        if is_suspect && fault.is_none() || matches!(fault, Some(Fault::Item { .. })) {
            let (start, step) = &*self.functions;
            let steps = &mut |auditor: &mut Auditor| {
                renew_scratch_dir();
                // After a panic the object is not dropped, as that might panic again.
                let Ok(mut object) = in_phase(auditor, Phase::Build, || ManuallyDrop::new(start()))
                else {
                    return false;
                };
                let mut make = |heap| {
                    enter(Phase::Build);
                    let call = || drop(self.calls.build(heap).map(|call| step(&mut object, call)));
                    in_phase(auditor, Phase::Call, call).is_ok()
                };
                self.history[..self.made].iter().all(&mut make)
                    && in_phase(auditor, Phase::Drop, || {
                        drop(ManuallyDrop::into_inner(object))
                    })
                    .is_ok()
            };
            self.auditor.confirm_undropped(&mut fault, steps);
            if is_suspect && fault.is_none() {
                fault = self.auditor.confirm(steps, &|| enter(Phase::Build));
            }
            Beacon::of_this_child().inspect(|beacon| beacon.enter(None));
        }
        Closed {
            probed,
            fault,
            earlier_callbacks: self.earlier_callbacks,
        }
    }
}
