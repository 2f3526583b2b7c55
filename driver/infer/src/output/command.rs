//! A `run` command whose instances are the values that a check would take as inputs.

use crate::inquiry::{Inquiry, Setup};
use alloy_lite::{AtomValue, Child, ExprKind, Formula, IntExpr, IntKind, IntOp};
use smallscope_plan::Error;
use smallscope_runtime::Target;
use smallscope_translate::{Domain, solve};

use crate::recording::Point;
use crate::solver::slots;
use crate::templates::Writer;
use crate::words::{Words, about, camel_case, plain};
use crate::{Finding, Options};

/// Each integer of the width is an atom, and the translator takes no more.
const MAX_WIDTH: u32 = 14;
/// More values than this, with no gap, are written as a range.
const MAX_LISTED: usize = 5;

pub(super) struct Commander<'a> {
    pub point: &'a Point,
    pub points: &'a [Point],
    pub finding: &'a Finding,
    pub options: &'a Options,
}

impl Commander<'_> {
    /// `predicate` is the invariant's text. None, with a note, if integers would wrap.
    pub fn command(
        &self,
        predicate: Option<&str>,
        words: &mut Words,
        notes: &mut Vec<String>,
    ) -> Result<Option<String>, Error> {
        let Self {
            point,
            finding,
            options,
            ..
        } = *self;
        let (shifted, hints) = self.shifted();
        let mut setup = options.bounded(shifted, point, self.points);
        if predicate.is_some() {
            setup = setup.pre(&finding.predicate);
        }
        let text = predicate.unwrap_or_default();
        let inquiry = setup.inquiry(&point.schema, &(words.definitions(text) + text))?;
        let Some(width) = width(&inquiry) else {
            notes.push(format!(
                "the spec has no command for `{}`, as its integers need more than {MAX_WIDTH} bits and would wrap; a check never wraps, and can use it",
                point.name
            ));
            return Ok(None);
        };

        let mut problem = inquiry.problem().clone();
        problem.goals = inquiry.assumed().iter().map(|own| own.1.clone()).collect();
        if matches!(solve(&problem, &options.interrupt), Ok(None)) {
            let (predicate, scope) = (&finding.predicate, options.scope);
            notes.push(format!(
                "{predicate} allows no value at scope {scope}: loosen it, or raise the scope"
            ));
        }

        let variable = words.variable_for(&point.name);
        let reached = Writer::new(point, words).nothing_else(&Vec::from_iter(point.inputs()));
        let mut lines =
            Vec::from_iter(reached.iter().map(|own| plain(&about(own, &variable), &[])));
        let rules = setup
            .rules_of_a_value(&point.schema, &variable)?
            .into_iter();
        lines.extend(rules.map(|(reason, formula)| format!("{formula} -- {reason}")));
        let domains = inquiry.problem().domains.iter();
        lines.extend(domains.filter_map(|domain| values(&inquiry, domain, &words.x)));

        let in_scope = words.claim(&format!("{}InScope", camel_case(&point.name)), false);
        let label = words.claim(&format!("{}Values", camel_case(&point.name)), false);
        let invariant = predicate
            .map(|_| format!(" and {}[{variable}]", finding.predicate))
            .unwrap_or_default();
        let (name, scope, body) = (&point.name, options.scope, lines.join("\n  "));
        Ok(Some(format!(
            "-- For `smallscope run` and `count`: what the Rust types and scope {scope} allow. A check needs none of it.\n{hints}\
             pred {in_scope}[{variable}: {name}] {{\n  {body}\n}}\n\
             {label}: run {{ some {variable}: {name} | {in_scope}[{variable}]{invariant} }} for 0 but {}{width} Int\n",
            self.scopes(&inquiry)
        )))
    }

    /// Moves each field's values to its proposed bound, if that rules out all the usual ones.
    /// Also gives the comments that tell a check to do the same.
    fn shifted(&self) -> (Setup, String) {
        let (mut setup, mut hints) = (Setup::default().scope(self.options.scope), String::new());
        let (all, last) = (slots(&self.point.schema), self.options.scope as i128 - 1);
        for bound in self.finding.proposed().filter_map(|own| own.bound.as_ref()) {
            let (low, high) = match (bound.is_upper, bound.value) {
                (true, value) if value < 0 => (value.saturating_sub(last), value),
                (false, value) if value > last => (value, value.saturating_add(last)),
                _ => continue,
            };
            let is_chosen = |name: &String| self.options.values.iter().any(|own| own.0 == *name);
            let slot = all
                .iter()
                .find(|own| Some(&own.name) == bound.slot.as_ref() && !is_chosen(&own.name));
            if let Some(slot) = slot.filter(|own| own.shape.values.is_none() && last >= 0)
                && let Target::Int { min, max, .. } = slot.shape.target
            {
                let (name, low, high) = (&slot.name, low.max(min), high.min(max));
                setup = setup.values(name, low..=high);
                hints += &format!(
                    "-- But give a check `values(\"{name}\", {low}..={high})`, as its usual values are ruled out.\n"
                );
            }
        }
        (setup, hints)
    }

    /// Each with a comma after it.
    fn scopes(&self, inquiry: &Inquiry) -> String {
        let (schema, scope) = (&self.point.schema, &inquiry.problem().scope);
        let mut text = String::new();
        for sig in inquiry.top_level_sigs() {
            let own = scope.sigs[inquiry.sig(sig).index()];
            if own.atoms > 0 {
                let exactly = if own.is_exact { "exactly " } else { "" };
                text += &format!("{exactly}{} {}, ", own.atoms, schema.sig(sig).name);
            }
        }
        if inquiry.model().fields.iter().any(|field| field.is_seq) {
            text += &format!("{} seq, ", scope.max_seq);
        }
        text
    }
}

/// That a column holds only its domain's values. None if the command's scope says as much.
fn values(inquiry: &Inquiry, domain: &Domain, x: &str) -> Option<String> {
    let (model, field) = (inquiry.model(), inquiry.model().field(domain.field));
    let is_index = field.is_seq && domain.column == 1;
    if is_index && domain.values.len() == inquiry.problem().scope.max_seq {
        return None;
    }
    let all = format!("{}.{}", model.sig(field.owner).name, field.name);
    let column = match (field.columns.len(), domain.column) {
        (1, _) => all,
        (_, 1) => format!("{all}.univ"),
        _ => format!("{all}[univ]"),
    };
    let literal = |value: &AtomValue| match value {
        AtomValue::Str(text) => {
            let escaped = text
                .replace('\\', "\\\\")
                .replace('"', "\\\"")
                .replace('\n', "\\n");
            format!("\"{escaped}\"")
        }
        AtomValue::Int(int) => int.to_string(),
        AtomValue::Object => "none".to_owned(),
    };
    Some(match &domain.values[..] {
        [] => format!("no {column}"),
        all @ [AtomValue::Int(low), .., AtomValue::Int(high)]
            if all.len() > MAX_LISTED && high - low + 1 == all.len() as i128 =>
        {
            format!("all {x}: {column} | {x} >= {low} and {x} <= {high}")
        }
        all => format!(
            "{column} in {}",
            Vec::from_iter(all.iter().map(literal)).join(" + ")
        ),
    })
}

/// The least bit width, from Alloy's usual 4 on, at which nothing in the command wraps.
fn width(inquiry: &Inquiry) -> Option<u32> {
    let scope = &inquiry.problem().scope;
    let ints = scope.integers.values();
    let counts = scope
        .sigs
        .iter()
        .map(|own| own.atoms)
        .chain([scope.max_seq]);
    let sizes = Magnitudes {
        value: ints.iter().map(|int| int.unsigned_abs()).max().unwrap_or(0),
        count: counts.max().unwrap_or(0) as u128,
    };
    let conjuncts = inquiry
        .assumed()
        .iter()
        .map(|(_, formula)| sizes.within(formula));
    let largest = conjuncts.fold(sizes.value.max(sizes.count), u128::max);
    Some((u128::BITS - largest.leading_zeros() + 1).max(4)).filter(|&width| width <= MAX_WIDTH)
}

/// How far from zero a field's value may lie, and a count. The templates sum no set of several.
struct Magnitudes {
    value: u128,
    count: u128,
}

impl Magnitudes {
    fn within(&self, formula: &Formula) -> u128 {
        let mut largest = 0;
        Child::Formula(formula).for_each_descendant(&mut |term| {
            if let Child::Int(int) = term {
                largest = largest.max(self.of(int));
            }
        });
        largest
    }

    fn of(&self, int: &IntExpr) -> u128 {
        match int.kind() {
            IntKind::Constant(value) => value.unsigned_abs(),
            IntKind::Cardinality(_) => self.count,
            IntKind::Binary(IntOp::Multiply, left, right) => {
                self.of(left).saturating_mul(self.of(right))
            }
            IntKind::Binary(_, left, right) => self.of(left).saturating_add(self.of(right)),
            IntKind::SumOf(set) if let ExprKind::Int(inner) = set.kind() => self.of(inner),
            _ => self.value.max(1),
        }
    }
}
