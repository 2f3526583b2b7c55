//! Keeping the proposals that every sample satisfies.

use std::collections::{BTreeMap, BTreeSet};

use crate::inquiry::{Inquiry, Setup};
use alloy_lite::{
    AtomValue, Decl, Diagnostic, Evaluator, Expr, ExprKind, Formula, FormulaKind, State,
};
use smallscope_plan::Error;
use smallscope_translate::Interrupt;

use crate::candidate::Candidate;
use crate::recording::Point;
use crate::templates::{Proposals, Writer};
use crate::words::Words;
use crate::{Phase, Stop, numbers};

/// Formulas as predicates of a point, so that an inquiry can bind them.
pub struct Sheet<'p> {
    point: &'p Point,
    text: String,
    names: Vec<String>,
}

impl<'p> Sheet<'p> {
    pub fn new(point: &'p Point) -> Self {
        Self {
            point,
            text: String::new(),
            names: Vec::new(),
        }
    }

    /// Returns its position among the formulas that [`Self::posed`] gives.
    pub fn add(&mut self, formula: &str) -> usize {
        let name = format!("inferred__{}", self.names.len());
        self.define(&name, Phase::Outcome, formula);
        self.names.push(name);
        self.names.len() - 1
    }

    /// Adds a predicate that only a setup names.
    pub fn define(&mut self, name: &str, phase: Phase, formula: &str) {
        let (heading, body) = (self.point.heading(name, phase), self.point.plain(formula));
        self.text += &format!("{heading} {{ {body} }}\n");
    }

    /// Adds a predicate in which no parameter hides a field.
    pub fn define_closed(&mut self, name: &str, formula: &str) {
        self.text += &format!("pred {name} {{ {formula} }}\n");
    }

    pub fn text(&self, words: &Words) -> String {
        words.definitions(&self.text) + &self.text
    }

    pub fn posed(&self, setup: &Setup, words: &Words) -> Result<(Inquiry, Vec<Formula>), Error> {
        let inquiry = setup.inquiry(&self.point.schema, &self.text(words))?;
        let formulas = inquiry.bound(&self.names)?;
        Ok((inquiry, formulas))
    }
}

/// In the order of their kinds, and no two alike.
pub fn survivors(
    point: &Point,
    phase: Phase,
    words: &mut Words,
    interrupt: &Interrupt,
) -> Result<Vec<Candidate>, Stop> {
    let Proposals { candidates, gauges } = Writer::new(point, words).proposals(phase);
    let mut sheet = Sheet::new(point);
    let mut positions = BTreeMap::new();
    let mut add = |formula: &str| {
        *positions
            .entry(formula.to_owned())
            .or_insert_with(|| sheet.add(formula))
    };
    let mut open = Vec::new();
    for own in candidates {
        open.push((
            add(&own.formula),
            own.evidence.as_deref().map(&mut add),
            own,
        ));
    }
    let mut tables = Vec::new();
    for gauge in &gauges {
        let terms = Vec::from_iter(
            gauge
                .columns
                .iter()
                .map(|own| format!("some ({})", own.term)),
        );
        let position = add(&gauge.for_all(&format!("({})", terms.join(" and "))));
        tables.push((position, Vec::new()));
    }
    let (inquiry, formulas) = sheet.posed(&Setup::default().scope(1), words)?;
    for sample in point.samples() {
        inquiry.evaluate(&sample.states, |evaluator| {
            // What has no value, as after an overflow, does not hold.
            let mut holds = |position: usize| {
                !interrupt.is_raised() && evaluator.formula(&formulas[position]) == Ok(true)
            };
            open.retain_mut(|(formula, evidence, _)| {
                evidence.take_if(|evidence| holds(*evidence));
                holds(*formula)
            });
            for (position, values) in &mut tables {
                measure(evaluator, &formulas[*position], State::Before, values)
                    .map_err(|diagnostic| Error::at(diagnostic, &inquiry.model().sources))?;
            }
            Stop::if_raised(interrupt)
        })?;
    }
    let tested = open
        .into_iter()
        .filter(|(_, evidence, _)| evidence.is_none());
    let mut found = Vec::from_iter(tested.map(|(_, _, own)| own));
    for (gauge, (_, values)) in gauges.iter().zip(tables) {
        let width = gauge.columns.len();
        let column = |index| values.iter().copied().skip(index).step_by(width).collect();
        found.extend(numbers::relations(
            gauge,
            &Vec::from_iter((0..width).map(column)),
            words,
        ));
    }
    found.sort_by_key(|own| own.kind);
    let mut seen = BTreeSet::new();
    found.retain(|own| seen.insert(own.formula.clone()));
    Ok(found)
}

/// Appends the value of each `some term` in `formula`, for each binding of its quantifiers.
fn measure(
    evaluator: &mut Evaluator,
    formula: &Formula,
    state: State,
    values: &mut Vec<i128>,
) -> Result<(), Diagnostic> {
    match formula.kind() {
        FormulaKind::And(parts) => parts
            .iter()
            .try_for_each(|part| measure(evaluator, part, state, values)),
        FormulaKind::At(state, body) => measure(evaluator, body, *state, values),
        FormulaKind::Quantified(_, decls, body) => {
            measure_each(evaluator, decls, body, state, values)
        }
        FormulaKind::Count(_, term) => {
            let tuples = evaluator.expr(&read_in(state, term))?;
            let value = tuples
                .first()
                .map(|tuple| evaluator.universe().value(tuple[0]));
            let Some(&AtomValue::Int(value)) = value else {
                return Err(no_gauge(formula));
            };
            values.push(value);
            Ok(())
        }
        _ => Err(no_gauge(formula)),
    }
}

fn measure_each(
    evaluator: &mut Evaluator,
    decls: &[Decl],
    body: &Formula,
    state: State,
    values: &mut Vec<i128>,
) -> Result<(), Diagnostic> {
    let Some((first, rest)) = decls.split_first() else {
        return measure(evaluator, body, state, values);
    };
    for tuple in evaluator.expr(&read_in(state, &first.bound))? {
        evaluator.bind(first.var, &[tuple].into());
        measure_each(evaluator, rest, body, state, values)?;
    }
    Ok(())
}

fn read_in(state: State, expr: &Expr) -> Expr {
    match state {
        State::Before => expr.clone(),
        State::After => Expr::new(ExprKind::At(state, expr.clone()), expr.span()),
    }
}

fn no_gauge(formula: &Formula) -> Diagnostic {
    Diagnostic::error("a term has no integer; this is a bug in smallscope")
        .label(formula.span(), "this one")
}
