//! The fields that a precondition defines by their own values in other objects.

use std::collections::BTreeSet;

use super::Widener;
use super::additions::Ranges;
use super::constraints::Constraint;
use super::isolate::Demand;
use super::numbers::{Numbers, Source};

impl Widener<'_> {
    /// The constraints, with each that refers to its own field replaced by what it adds up to.
    pub(super) fn unrolled(&self, initial: &Ranges, current: &Ranges) -> Vec<Constraint> {
        let (recursive, constraints): (Vec<Constraint>, Vec<Constraint>) = self
            .constraints(current.clone())
            .into_iter()
            .partition(is_recursive);
        let is_defining =
            |constraint: &&Constraint| matches!(constraint.demand, Demand::Equal | Demand::Part);
        let mut needs = Vec::new();
        for source in recursive
            .iter()
            .filter(is_defining)
            .map(|constraint| constraint.source)
            .collect::<BTreeSet<_>>()
        {
            let bases = constraints
                .iter()
                .filter(is_defining)
                .filter(|constraint| constraint.source == source);
            let most = initial.get(&source).map_or(0, Numbers::max);
            let base = bases
                .map(|constraint| {
                    match constraint.numbers.is_counted || !constraint.numbers.reads.is_empty() {
                        true => constraint.numbers.max().min(most),
                        false => constraint.numbers.max(),
                    }
                })
                .max()
                .unwrap_or(0);
            let at = |own: i128| {
                let mut ranges = current.clone();
                ranges.insert(source, Numbers::of([0, own]));
                self.constraints(ranges)
                    .into_iter()
                    .filter(move |constraint| {
                        constraint.source == source
                            && is_recursive(constraint)
                            && is_defining(&constraint)
                    })
            };
            needs.extend(
                at(0)
                    .zip(at(1))
                    .map(|(step, next)| self.accumulated(step, &next, base)),
            );
        }
        needs.extend(constraints);
        needs
    }

    /// A field that is defined by its own value in other objects, such as a height or a subtree's
    /// size, gathers at most one step from each object. `step` is the constraint where those are 0, and
    /// `next` where they are 1.
    fn accumulated(&self, mut step: Constraint, next: &Constraint, base: i128) -> Constraint {
        let objects = match step.source {
            Source::Column(field, _) => self.scope.sigs[self.model.field(field).owner.index()]
                .atoms
                .max(self.items().get(&field).copied().unwrap_or(0)),
            Source::Int | Source::Var(_) => 1,
        } as i128;
        let adds_up = next.numbers.max() > step.numbers.max().saturating_add(1);
        // `a.d = b.d - 1` also says that `b.d = a.d + 1`.
        let rise = match step.numbers.max() {
            ..0 => step.numbers.min().saturating_neg(),
            most => most,
        };
        let highest = rise.max(if adds_up { base } else { 0 });
        let from_base = base.saturating_add(rise.saturating_mul(objects - 1));
        let needed = step.numbers.with(
            step.numbers.min().min(0).saturating_mul(objects)
                ..=highest.saturating_mul(objects).max(from_base),
        );
        // A product grows with each object, and not by a step.
        if step.numbers.is_scaled {
            step.demand = Demand::Unknown;
        }
        let is_counted = needed.is_counted || highest > 0;
        Constraint {
            numbers: Numbers {
                is_counted,
                ..needed
            },
            ..step
        }
    }
}

pub(super) fn is_recursive(constraint: &Constraint) -> bool {
    constraint.numbers.reads.contains(&constraint.source)
}
