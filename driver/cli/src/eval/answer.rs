//! The value of one query, in each state.

use std::collections::BTreeMap;

use alloy_lite::{
    Atom, AtomValue, Body, Child, Diagnostic, Evaluator, Expr, ExprKind, Formula, FormulaKind,
    State, TupleSet,
};
use smallscope::Error;
use smallscope_plan::reading_the_dialect;
use smallscope_report::{Binding, Datum};

use super::call::CALL;
use super::query::Query;
use super::reading::{Answer, Reading};
use super::states::States;
use super::world::World;

struct Reader<'a> {
    query: &'a Query<'a>,
    evaluator: Evaluator<'a>,
    names: &'a BTreeMap<Atom, String>,
}

/// A query that names no state is read in both.
pub fn answer(world: &World, text: &str) -> Result<Answer, Error> {
    let query = &Query::new(world, text)?;
    let States {
        before,
        after,
        names,
    } = &States::new(world, &query.model, &query.aliases)?;
    let term = match &query.body {
        Body::Formula(formula) => Child::Formula(formula),
        Body::Expr(expr) => Child::Expr(expr),
    };
    let evaluator = Evaluator::new(
        &query.model,
        &world.integers,
        world.max_seq,
        before,
        after.as_ref(),
    );
    let mut reader = Reader {
        query,
        evaluator,
        names,
    };
    let mut read = |state| {
        reader
            .value(state)
            .map_err(|diagnostic| query.error(diagnostic))
    };
    let names_a_state = term.names_a_state();
    if names_a_state && after.is_none() {
        return Err(Error::new(format!(
            "{}, so a prime or `after` has no meaning",
            world.why_one_state
        )));
    }
    let reading = read(State::Before)?;
    let after = (!names_a_state && after.is_some())
        .then(|| read(State::After))
        .transpose()?;
    Ok(Answer {
        after: after.filter(|after| *after != reading),
        reading,
    })
}

impl Reader<'_> {
    fn value(&mut self, state: State) -> Result<Reading, Diagnostic> {
        match &self.query.body {
            Body::Expr(expr) => {
                let tuples = self
                    .evaluator
                    .expr(&Expr::new(ExprKind::At(state, expr.clone()), expr.span()))?;
                Ok(Reading::Relation(self.binding("", &tuples)))
            }
            Body::Formula(formula) => {
                let formula = reading_the_dialect(&self.query.model, formula);
                self.verdict(&Formula::new(
                    FormulaKind::At(state, formula.clone()),
                    formula.span(),
                ))
            }
        }
    }

    fn verdict(&mut self, formula: &Formula) -> Result<Reading, Diagnostic> {
        let Some(explanation) = self.evaluator.explain(formula)? else {
            return Ok(Reading::True);
        };
        Ok(Reading::False {
            at: self.query.location(explanation.culprit.span()),
            bindings: (explanation.bindings.iter())
                .map(|(var, tuples)| self.binding(&self.query.model.var(*var).name, tuples))
                .collect(),
        })
    }

    fn binding(&self, name: &str, tuples: &TupleSet) -> Binding {
        let datum = |atom: &Atom| match self.evaluator.universe().value(*atom) {
            AtomValue::Int(value) => Datum::of_int(*value),
            AtomValue::Str(text) => Datum::Text(text.to_string()),
            // As a check's report spells it.
            AtomValue::Object if self.names[atom] == CALL => Datum::Name("Call".to_owned()),
            AtomValue::Object => Datum::Name(self.names[atom].clone()),
        };
        let mut value: Vec<Vec<Datum>> = tuples
            .iter()
            .map(|tuple| tuple.iter().map(datum).collect())
            .collect();
        value.sort();
        Binding {
            name: name.to_owned(),
            value,
        }
    }
}
