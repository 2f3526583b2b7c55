//! The fields that a precondition defines by their own values in other objects.

use std::collections::BTreeSet;

use super::Widener;
use super::find::Tie;
use super::grants::Ranges;
use super::isolate::Demand;
use super::numbers::{Numbers, Source};

impl Widener<'_> {
    /// The ties, with each that refers to its own field replaced by what it adds up to.
    pub(super) fn unrolled(&self, initial: &Ranges, current: &Ranges) -> Vec<Tie> {
        let (recursive, ties): (Vec<Tie>, Vec<Tie>) = self
            .ties(current.clone())
            .into_iter()
            .partition(is_recursive);
        let is_defining = |tie: &&Tie| matches!(tie.demand, Demand::Equal | Demand::Part);
        let mut needs = Vec::new();
        for source in recursive
            .iter()
            .filter(is_defining)
            .map(|tie| tie.source)
            .collect::<BTreeSet<_>>()
        {
            let bases = ties
                .iter()
                .filter(is_defining)
                .filter(|tie| tie.source == source);
            let most = initial.get(&source).map_or(0, Numbers::max);
            let base = bases
                .map(
                    |tie| match tie.numbers.is_counted || !tie.numbers.reads.is_empty() {
                        true => tie.numbers.max().min(most),
                        false => tie.numbers.max(),
                    },
                )
                .max()
                .unwrap_or(0);
            let at = |own: i128| {
                let mut ranges = current.clone();
                ranges.insert(source, Numbers::of([0, own]));
                self.ties(ranges).into_iter().filter(move |tie| {
                    tie.source == source && is_recursive(tie) && is_defining(&tie)
                })
            };
            needs.extend(
                at(0)
                    .zip(at(1))
                    .map(|(step, next)| self.accumulated(step, &next, base)),
            );
        }
        needs.extend(ties);
        needs
    }

    /// A field that is defined by its own value in other objects, such as a height or a subtree's
    /// size, gathers at most one step from each object. `step` is the tie where those are 0, and
    /// `next` where they are 1.
    fn accumulated(&self, mut step: Tie, next: &Tie, base: i128) -> Tie {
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
        if step.numbers.is_scaled {
            step.demand = Demand::Unclear;
        }
        let is_counted = needed.is_counted || highest > 0;
        Tie {
            numbers: Numbers {
                is_counted,
                ..needed
            },
            ..step
        }
    }
}

pub(super) fn is_recursive(tie: &Tie) -> bool {
    tie.numbers.reads.contains(&tie.source)
}
