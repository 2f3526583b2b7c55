//! Explaining a failed input, and describing it without reference to the plan.

mod suspects;
mod trace;

use alloy_lite::{Atom, AtomValue, Evaluator, TupleSet, Value as Operand};
use smallscope_plan::{Error, Obligation, Plan, Snapshot, excerpt};
use smallscope_report::counterexample::VERSION;
use smallscope_report::describe::{self, Names};
use smallscope_report::{Binding, Counterexample, Datum, Failure, Fault, Quote, Record};
use smallscope_runtime::{self as runtime, Heap, ObjectId, Place, SigId};

pub(crate) use self::trace::{Rejection, capture_trace, explain_step, sequence_schema};
use crate::subject::{Incident, Variation};
use crate::supervise::wire_struct;

/// One input, and what came of running it.
#[derive(Clone)]
pub(crate) struct Failed {
    pub before: Heap,
    pub after: Heap,
    pub incident: Option<Incident>,
    /// The obligations that do not hold.
    pub broken: Vec<usize>,
    /// The run of the input that this is.
    pub variation: Variation,
}

wire_struct! { Failed { before, after, incident, broken, variation } }

impl Failed {
    pub fn is_failure(&self) -> bool {
        self.incident.is_some() || !self.broken.is_empty()
    }
}

pub(crate) fn capture(
    name: &str,
    plan: &Plan,
    size: usize,
    failed: &Failed,
) -> Result<Counterexample, Error> {
    let Failed {
        before, incident, ..
    } = failed;
    let schema = &plan.schema;
    let after = incident
        .as_ref()
        .is_none_or(|incident| incident.fault.has_state_after())
        .then_some(&failed.after)
        // A memory fault may follow a panic, after which nothing was read.
        .filter(|after| after.object_count() > 0);
    let names = Names::new(schema, before, after);
    Ok(Counterexample::from(Record {
        version: VERSION,
        name: name.to_owned(),
        spec: plan.spec.clone(),
        scope: plan.scope,
        size,
        parameters: describe::field_types(schema, SigId::CALL),
        signatures: describe::signatures(schema),
        before: describe::state(schema, before, &names, alloy_lite::State::Before),
        after: after.map(|after| describe::state(schema, after, &names, alloy_lite::State::After)),
        fault: incident
            .as_ref()
            .map(|incident| fault(plan, incident, &failed.after, &names)),
        postconditions: plan
            .obligations
            .iter()
            .filter(|obligation| !obligation.is_fact)
            .count(),
        failures: failures(plan, failed, &names)?,
        output: None,
        test: None,
        trace: None,
        preamble: failed.variation.preamble(incident.as_ref()),
    }))
}

fn fault(plan: &Plan, incident: &Incident, after: &Heap, names: &Names) -> Fault {
    let field = |&Place { object, field }: &Place| {
        let field = &plan.schema.sig(after.sig(object)).fields[field].name;
        if object == ObjectId::ROOT {
            field.clone()
        } else {
            format!("{}.{field}", names.after(object))
        }
    };
    let involved: Vec<String> = match &incident.fault {
        runtime::Fault::Dangling(place)
        | runtime::Fault::SharedBox(place)
        | runtime::Fault::Overfull { place, .. }
        | runtime::Fault::Unreadable { place, .. } => vec![field(place)],
        runtime::Fault::DoubleFree { object } | runtime::Fault::UseAfterFree { object } => object
            .iter()
            .map(|&object| names.before(object).to_owned())
            .collect(),
        runtime::Fault::Leak { objects, .. } => objects
            .iter()
            .map(|&object| names.before(object).to_owned())
            .collect(),
        _ => Vec::new(),
    };
    let message = if involved.is_empty() {
        incident.fault.to_string()
    } else {
        format!("{} ({})", incident.fault, involved.join(", "))
    };
    Fault {
        kind: incident.kind().to_owned(),
        message,
        site: incident.site.clone(),
    }
}

fn failures(plan: &Plan, failed: &Failed, names: &Names) -> Result<Vec<Failure>, Error> {
    if failed.broken.is_empty() {
        return Ok(Vec::new());
    }
    let snapshot = Snapshot::new(plan, &failed.before, &failed.after);
    let mut explainer = Explainer {
        plan,
        names,
        evaluator: snapshot.evaluator(),
    };
    failed
        .broken
        .iter()
        .map(|&index| explainer.failure(&plan.obligations[index]))
        .collect()
}

struct Explainer<'a> {
    pub plan: &'a Plan,
    pub names: &'a Names,
    pub evaluator: Evaluator<'a>,
}

impl Explainer<'_> {
    pub fn failure(&mut self, obligation: &Obligation) -> Result<Failure, Error> {
        let model = &self.plan.model;
        let explained = self
            .evaluator
            .explain(&obligation.formula)
            .map_err(|diagnostic| Error::at(diagnostic, &model.sources))?;
        let explanation = explained.ok_or_else(|| {
            Error::new(format!(
                "the two evaluators disagree about `{}`; this is a bug in smallscope",
                obligation.name
            ))
        })?;
        let suspects = suspects::atoms(&mut self.evaluator, &explanation);
        let culprit = explanation.culprit.span();
        let bindings = explanation.bindings.iter().map(|(var, tuples)| Binding {
            name: model.var(*var).name.clone(),
            value: self.tuples(tuples),
        });
        let operands = explanation
            .operands
            .iter()
            .filter(|operand| operand.span != culprit)
            .map(|operand| Binding {
                name: excerpt(&model.sources, operand.span),
                value: match &operand.value {
                    Operand::Bool(truth) => vec![vec![Datum::Bool(*truth)]],
                    Operand::Int(int) => vec![vec![Datum::Int(*int)]],
                    Operand::Tuples(tuples) => self.tuples(tuples),
                },
            });
        let bindings: Vec<Binding> = bindings.collect();
        let says_nothing = |operand: &Binding| {
            bindings.contains(operand) || operand.to_string() == format!("{0} = {0}", operand.name)
        };
        Ok(Failure {
            name: obligation.name.clone(),
            is_fact: obligation.is_fact,
            conjunct: Quote::new(&model.sources, obligation.formula.span()),
            falsified: Quote::new(&model.sources, culprit),
            is_true: explanation.is_true,
            is_after: explanation.state == alloy_lite::State::After,
            operands: operands.filter(|operand| !says_nothing(operand)).collect(),
            bindings,
            atoms: suspects.into_iter().map(|atom| self.datum(atom)).collect(),
            fields: suspects::fields(model, &explanation.culprit),
        })
    }

    fn tuples(&self, tuples: &TupleSet) -> Vec<Vec<Datum>> {
        let mut tuples: Vec<Vec<Datum>> = tuples
            .iter()
            .map(|tuple| tuple.iter().map(|&atom| self.datum(atom)).collect())
            .collect();
        tuples.sort();
        tuples
    }

    fn datum(&self, atom: Atom) -> Datum {
        let constants = &self.plan.layout.constants;
        match (
            self.evaluator.universe().value(atom),
            constants.get(atom.index()),
        ) {
            (AtomValue::Int(int), _) => Datum::of_int(*int),
            (AtomValue::Str(text), _) => Datum::Text(text.to_string()),
            (AtomValue::Object, Some(&sig)) => {
                Datum::Name(smallscope_plan::unqualified(&self.plan.model.sig(sig).name).to_owned())
            }
            (AtomValue::Object, None) => Datum::Name(
                self.names
                    .of_number(atom.index() - constants.len())
                    .to_owned(),
            ),
        }
    }
}
