//! Explaining a sequence of calls that failed.

use alloy_lite::Evaluator;
use smallscope_plan::{Error, Obligation, Plan};
use smallscope_report::counterexample::{Spelled, Step, Trace, VERSION};
use smallscope_report::describe::{self, Names};
use smallscope_report::{Counterexample, Datum, Failure, Fault, Record};
use smallscope_runtime::{Form, Heap, ObjectId, Schema, SigId};

use super::Explainer;
use crate::subject::Incident;

/// Why the spec rejects the last call's output.
pub(crate) struct Rejection {
    pub states: Vec<String>,
    pub state_count: usize,
    pub conjuncts: usize,
    pub failures: Vec<Failure>,
}

/// The schema of a whole sequence, whose one parameter is `calls`.
pub(crate) fn sequence_schema(schema: &Schema) -> Schema {
    let mut schema = schema.clone();
    let fields = &mut schema.sigs[SigId::CALL.index()].fields;
    fields.truncate(1);
    (fields[0].name, fields[0].rust_name) = ("calls".to_owned(), "calls".to_owned());
    fields[0].shape.form = Form::Seq { length: None };
    schema
}

/// `calls` is a heap of the [`sequence_schema`]. Each step has a call, and says whether it returned.
pub(crate) fn capture_trace(
    name: &str,
    plan: &Plan,
    calls: &Heap,
    steps: &[(Heap, bool)],
    ending: Result<Rejection, &Incident>,
) -> Counterexample {
    let (schema, whole) = (&plan.schema, &sequence_schema(&plan.schema));
    let step = |(heap, has_returned): &(Heap, bool)| {
        let spelled = Spelled::new(schema, heap);
        let result = schema.result().filter(|_| *has_returned);
        Step {
            call: spelled.call(),
            result: result.map(|field| spelled.argument(field)),
        }
    };
    let mut trace = Trace {
        steps: steps.iter().map(step).collect(),
        ..Trace::default()
    };
    let mut record = Record {
        version: VERSION,
        name: name.to_owned(),
        spec: plan.spec.clone(),
        scope: plan.scope,
        size: steps.len(),
        parameters: describe::field_types(whole, SigId::CALL),
        signatures: describe::signatures(whole),
        before: describe::input_state(whole, calls),
        ..Record::default()
    };
    match ending {
        Ok(rejection) => {
            let has_output = |(heap, _): &(Heap, bool)| {
                (schema.result()).is_some_and(|field| !heap.items(ObjectId::ROOT, field).is_empty())
            };
            trace.verdict = Some(match steps.last().is_some_and(has_output) {
                _ if rejection.state_count == 0 => "ends in an error".to_owned(),
                true => "ends in an output that no state of the spec allows".to_owned(),
                false => "ends in a silence that no state of the spec allows".to_owned(),
            });
            (trace.states, trace.state_count) = (rejection.states, rejection.state_count);
            (record.postconditions, record.failures) = (rejection.conjuncts, rejection.failures);
        }
        Err(incident) => {
            record.fault = Some(Fault {
                kind: incident.kind().to_owned(),
                message: incident.fault.to_string(),
                site: incident.site.clone(),
            });
        }
    }
    record.trace = Some(trace);
    record.into()
}

/// Those of `obligations` that do not hold. The objects of `heap` are given by value, as they are in a trace.
pub(crate) fn explain_step<'a>(
    plan: &'a Plan,
    heap: &Heap,
    evaluator: Evaluator<'a>,
    obligations: &[Obligation],
) -> Result<Vec<Failure>, Error> {
    let (names, spelled) = (
        &Names::new(&plan.schema, heap, None),
        Spelled::new(&plan.schema, heap),
    );
    let mut explainer = Explainer {
        plan,
        names,
        evaluator,
    };
    let mut failures = Vec::new();
    for obligation in obligations {
        if explainer.evaluator.formula(&obligation.formula) == Ok(true) {
            continue;
        }
        let mut failure = explainer.failure(obligation)?;
        let bindings = failure.bindings.iter_mut().chain(&mut failure.operands);
        for datum in bindings.flat_map(|binding| &mut binding.value).flatten() {
            if spelled.state.object(datum).is_some() {
                let mut text = String::new();
                spelled.datum(datum, &mut text);
                *datum = Datum::Name(text);
            }
        }
        failure.atoms.clear();
        failures.push(failure);
    }
    Ok(failures)
}
