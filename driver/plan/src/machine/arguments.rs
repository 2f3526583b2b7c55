//! The values that a spec needs the arguments of its calls to take.

use alloy_lite::{
    Child, Expr, FieldId, Formula, FormulaKind, IntExpr, Integers, Model, Rewriter, TermId,
};
use rustc_hash::FxHashMap;

use super::super::extent::Extent;
use super::super::forms::as_field;
use super::super::problem::{self, ProblemBuilder};
use super::super::widening::Widener;
use super::super::{Layout, Plan, ranges};
use super::Machine;
use crate::Error;
use crate::settings::Settings;

/// Guards and purposes widen the ranges of `plan` as a precondition does. A string that the spec
/// names anywhere counts, since a guard may find it in the state.
pub(super) fn widen(
    plan: &mut Plan,
    settings: &Settings,
    machine: &Machine,
    model: &Model,
    layout: &Layout,
) -> Result<(), Error> {
    let schema = &plan.schema;
    let extent = &Extent::new(schema, settings)?;
    let mut ranges = ranges::initial(schema, extent, settings)?;
    let literals = problem::string_literals(machine.formulas());
    problem::add_strings(&mut ranges, &literals);

    let guards = machine.operations.iter().flat_map(|own| &own.guard);
    let purposes = machine.purposes.iter().map(|own| &own.condition);
    let mut stateless = Stateless {
        fields: &machine.fields,
        made: FxHashMap::default(),
    };
    let precondition = Vec::from_iter(
        guards
            .chain(purposes)
            .map(|own| stateless.formula(&own.formula)),
    );
    let builder = |model, layout| ProblemBuilder {
        schema,
        model,
        layout,
        extent,
    };
    let ints = Widener {
        schema,
        model,
        layout,
        extent,
        scope: &builder(model, layout).scope(settings.scope, &ranges, literals.clone()),
        precondition: &precondition,
        exact: &[],
    }
    .widen_for_guards(&mut ranges);

    let builder = builder(&plan.model, &plan.layout);
    let mut scope = builder.scope(settings.scope, &ranges, literals);
    scope.integers = Integers::Exact { values: ints };
    plan.problem = builder.problem(scope, Vec::new(), &ranges);
    let listed = ranges.iter().filter(|range| !range.is_enumerated());
    plan.ranges = Vec::from_iter(listed.map(|range| (range.slot.name(schema), range.describe())));

    Ok(())
}

/// Drops what compares with the state's fields, whose values no scope bounds.
struct Stateless<'a> {
    fields: &'a [FieldId],
    made: FxHashMap<TermId, Formula>,
}

impl Stateless<'_> {
    fn is_read_by(&self, term: Child) -> bool {
        let mut is_read = false;
        term.for_each_descendant(&mut |part| {
            if let Child::Expr(expr) = part {
                is_read |= as_field(expr).is_some_and(|field| self.fields.contains(&field));
            }
        });
        is_read
    }
}

impl Rewriter for Stateless<'_> {
    fn formula(&mut self, formula: &Formula) -> Formula {
        if let Some(made) = self.made.get(&formula.id()) {
            return made.clone();
        }
        let mut is_opaque = false;
        Child::Formula(formula).for_each_child(&mut |child| {
            is_opaque |= !matches!(child, Child::Formula(_)) && self.is_read_by(child);
        });
        let made = match is_opaque {
            true => Formula::new(FormulaKind::Constant(true), formula.span()),
            false => formula.map_children(self),
        };
        self.made.insert(formula.id(), made.clone());
        made
    }

    fn expr(&mut self, expr: &Expr) -> Expr {
        expr.clone()
    }

    fn int(&mut self, int: &IntExpr) -> IntExpr {
        int.clone()
    }
}
