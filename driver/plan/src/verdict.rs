//! Judging obligations with the general evaluator: each holds, is broken, or has no meaning.

use std::collections::BTreeMap;

use alloy_lite::{
    Atom, AtomValue, Diagnostic, Evaluator, FieldId, Formula, Instance, Relation, TupleSet,
};

use crate::reads::mention_of_after;
use crate::{Error, Obligation, PARAMETER_SUFFIX, Plan, unqualified};

/// A refusal shows this many objects of a state, and this many items of a collection.
const MAX_SHOWN: usize = 12;

impl Plan {
    /// The positions of the obligations that are plainly false. If there are none, and one is
    /// undefined or cannot be evaluated, that is an error.
    pub fn broken<'o>(
        &self,
        evaluator: &mut Evaluator,
        obligations: impl IntoIterator<Item = &'o Obligation>,
    ) -> Result<Vec<usize>, Error> {
        let (mut broken, mut undecided) = (Vec::new(), None);
        for (position, obligation) in obligations.into_iter().enumerate() {
            let is_defined = obligation
                .defined
                .as_ref()
                .map_or(Ok(true), |defined| evaluator.formula(defined));
            match is_defined.and_then(|is_defined| {
                is_defined
                    .then(|| evaluator.formula(&obligation.formula))
                    .transpose()
            }) {
                Ok(Some(holds)) => broken.extend((!holds).then_some(position)),
                Ok(None) => _ = undecided.get_or_insert(Ok(obligation)),
                Err(why) => _ = undecided.get_or_insert(Err(why)),
            }
        }
        match undecided.filter(|_| broken.is_empty()) {
            None => Ok(broken),
            Some(Ok(undefined)) => Err(self.refusal(evaluator, undefined)),
            Some(Err(why)) => Err(self.evaluation_error(evaluator, why)),
        }
    }

    fn evaluation_error(&self, evaluator: &Evaluator, why: Diagnostic) -> Error {
        Error::at(why, &self.model.sources).too_costly_if(evaluator.is_too_costly())
    }

    /// The evaluator's state before, as indented lines.
    pub fn draw(&self, evaluator: &Evaluator) -> String {
        Drawing::new(self, evaluator).state(evaluator.states().0)
    }

    /// For an obligation that is undefined in the evaluator's states, which it shows.
    fn refusal(&self, evaluator: &mut Evaluator, obligation: &Obligation) -> Error {
        evaluator.limit_steps(None);
        let explained = obligation
            .defined
            .iter()
            .map(|defined: &Formula| evaluator.explain(defined))
            .next();
        let explanation = match explained.transpose().map(Option::flatten) {
            Ok(explanation) => explanation.expect("it is undefined"),
            Err(why) => return self.evaluation_error(evaluator, why),
        };
        let refusal = self.requirements.refusal(&explanation.culprit);
        let mut refusal = refusal.expect("only a requirement can be to blame").clone();
        let (drawing, (before, after)) = (Drawing::new(self, evaluator), evaluator.states());
        let mut shown = vec![format!(
            "that happens for this input:{}",
            drawing.state(before)
        )];
        if let Some(after) = after.filter(|_| mention_of_after(&obligation.formula).is_some()) {
            let after = drawing.state(after);
            shown.extend(
                (!after.is_empty()).then(|| format!("and this state after the call:{after}")),
            );
        }
        let named = explanation.bindings.iter().filter(|(var, _)| {
            !self
                .model
                .sources
                .file(self.model.var(*var).span.file)
                .is_library
        });
        let bindings = Vec::from_iter(named.map(|(var, tuples)| {
            format!(
                "{} = {}",
                self.model.var(*var).name,
                drawing.tuples(tuples).join(", ")
            )
        }));
        shown.extend((!bindings.is_empty()).then(|| format!("where {}", bindings.join(", "))));
        refusal.notes.push(shown.join("\n"));
        Error::at(refusal, &self.model.sources)
    }
}

struct Drawing<'a> {
    plan: &'a Plan,
    evaluator: &'a Evaluator<'a>,
    names: BTreeMap<Atom, String>,
}

impl<'a> Drawing<'a> {
    fn new(plan: &'a Plan, evaluator: &'a Evaluator<'a>) -> Self {
        let (model, (before, after)) = (&plan.model, evaluator.states());
        let (mut names, mut counts) = (BTreeMap::new(), vec![0; model.sigs.len()]);
        for state in [before].into_iter().chain(after) {
            for sig in model
                .sig_ids()
                .filter(|&sig| model.children(sig).next().is_none())
            {
                for tuple in state.tuples(Relation::Sig(sig)) {
                    names.entry(tuple[0]).or_insert_with(|| {
                        let name = unqualified(&model.sig(sig).name);
                        counts[sig.index()] += 1;
                        match model.sig(sig).is_one() {
                            true => name.to_owned(),
                            false => format!("{name}${}", counts[sig.index()] - 1),
                        }
                    });
                }
            }
        }
        Self {
            plan,
            evaluator,
            names,
        }
    }

    fn atom(&self, atom: &Atom) -> String {
        match self.evaluator.universe().value(*atom) {
            AtomValue::Int(value) => value.to_string(),
            AtomValue::Str(text) => format!("{text:?}"),
            AtomValue::Object => self.names.get(atom).cloned().unwrap_or_default(),
        }
    }

    /// In the order of their values, since atoms are numbered as they were met.
    fn tuples<'t>(&self, tuples: impl IntoIterator<Item = &'t Vec<Atom>>) -> Vec<String> {
        let mut tuples = Vec::from_iter(tuples);
        tuples.sort_by_key(|tuple| {
            Vec::from_iter(
                tuple
                    .iter()
                    .map(|&atom| self.evaluator.universe().value(atom)),
            )
        });
        let spelled = |tuple: &Vec<Atom>| {
            Vec::from_iter(tuple.iter().map(|atom| self.atom(atom))).join(" -> ")
        };
        tuples.into_iter().map(spelled).collect()
    }

    fn field(&self, state: &Instance, owner: Atom, id: FieldId) -> String {
        let (field, all) = (self.plan.model.field(id), state.tuples(Relation::Field(id)));
        let rows = all
            .range(vec![owner]..)
            .take_while(|tuple| tuple[0] == owner);
        let mut items = self.tuples(&TupleSet::from_iter(rows.map(|tuple| tuple[1..].to_vec())));
        if items.len() > MAX_SHOWN {
            items.splice(MAX_SHOWN.., ["…".to_owned()]);
        }
        let without_index = |item: &str| {
            item.split_once(" -> ")
                .map_or(item, |(_, rest)| rest)
                .to_owned()
        };
        let value = match &items[..] {
            _ if field.is_seq => format!(
                "[{}]",
                Vec::from_iter(items.iter().map(|item| without_index(item))).join(", ")
            ),
            [] => "none".to_owned(),
            [only] if field.arity() == 2 && field.is_functional() => only.clone(),
            _ => format!("{{{}}}", items.join(", ")),
        };
        format!(
            "{} = {value}",
            field.name.trim_end_matches(PARAMETER_SUFFIX)
        )
    }

    /// The arguments, and then each object that has fields, one a line.
    fn state(&self, state: &Instance) -> String {
        let Plan {
            model,
            layout,
            schema,
            ..
        } = self.plan;
        let call = layout.sig(smallscope_runtime::SigId::CALL);
        let mut lines = Vec::new();
        for sig in [call]
            .into_iter()
            .chain(model.sig_ids().filter(|&sig| sig != call))
        {
            let is_shown = |&id: &FieldId| {
                // There is no result before the call, nor a consumed argument after it.
                let is_absent = sig == call
                    && state.tuples(Relation::Field(id)).is_empty()
                    && layout.rust_field(model, id).is_some_and(|(_, index)| {
                        let is_before = std::ptr::eq(state, self.evaluator.states().0);
                        schema.parameters.get(index).map_or(is_before, |&passing| {
                            !is_before && passing == smallscope_runtime::Passing::Value
                        })
                    });
                model.field(id).owner == sig && Some(id) != layout.by_value && !is_absent
            };
            let fields = Vec::from_iter(model.field_ids().filter(is_shown));
            for owner in state
                .tuples(Relation::Sig(sig))
                .iter()
                .filter(|_| !fields.is_empty())
                .take(MAX_SHOWN + 1)
            {
                let values =
                    Vec::from_iter(fields.iter().map(|&id| self.field(state, owner[0], id)))
                        .join(", ");
                lines.push(if sig == call {
                    values
                } else {
                    format!("{}: {values}", self.atom(&owner[0]))
                });
            }
        }
        if lines.len() > MAX_SHOWN {
            lines.splice(MAX_SHOWN.., ["…".to_owned()]);
        }
        lines.iter().map(|line| format!("\n  {line}")).collect()
    }
}
