//! Choosing between breadth-first numbering and lex-leader constraints.

use alloy_lite::{Column, Field, Model, Parent, Relation, SigId};

use super::reachability::proves_all_reachable;
use crate::Problem;
use crate::bounds::{Pool, pools_of};
use crate::error::Result;

#[derive(Clone)]
pub struct Plan {
    /// Those that cannot be renamed come first. Under breadth-first numbering, no pointer
    /// leads from a pool to an earlier one that can.
    pub pools: Vec<Pool>,
    pub is_breadth_first: bool,
}

impl Plan {
    pub fn new(problem: &Problem) -> Result<Self> {
        let (movable, mut pools): (Vec<Pool>, Vec<Pool>) = pools_of(problem)?
            .into_iter()
            .partition(|pool| pool.is_movable);
        let heap = Heap {
            model: &problem.model,
            movable: &movable,
        };
        let is_breadth_first = if problem.only_reachable {
            problem.model.fields.iter().all(|field| {
                heap.is_pointer(field) || !field.columns.iter().any(|union| heap.is_movable(union))
            })
        } else {
            proves_all_reachable(problem, &heap)
        };
        pools.extend(if is_breadth_first {
            heap.in_pointer_order()
        } else {
            movable
        });
        Ok(Self {
            pools,
            is_breadth_first,
        })
    }

    /// Lex-leader constraints, which suit the search for one instance of any size.
    pub fn for_verdict(problem: &Problem) -> Result<Self> {
        if problem.only_reachable {
            return Self::new(problem);
        }
        let mut pools = pools_of(problem)?;
        pools.sort_by_key(|pool| pool.is_movable);
        Ok(Self {
            pools,
            is_breadth_first: false,
        })
    }

    /// The same plan without the atoms that no instance of `size` has room for.
    pub fn for_size(&self, problem: &Problem, size: usize) -> Self {
        let is_within = |sig: SigId, relation: Relation| {
            (problem.model.ancestors(sig)).any(|ancestor| Relation::Sig(ancestor) == relation)
        };
        let counts = |sig| (problem.measure.iter()).any(|&relation| is_within(sig, relation));
        let is_measured = |pool: &Pool| pool.sigs.iter().copied().all(counts);
        // The most atoms that the pool has in unmeasured signatures, if the problem bounds them.
        let unmeasured = |pool: &Pool| {
            let mut others = Vec::from_iter(pool.sigs.iter().filter(|&&sig| !counts(sig)));
            let mut atoms = 0_usize;
            for bound in &problem.unmeasured {
                let is_bounded = |sig: &mut &SigId| is_within(**sig, Relation::Sig(bound.sig));
                if others.extract_if(.., is_bounded).count() > 0 {
                    let most = bound
                        .per_size
                        .saturating_mul(size)
                        .saturating_add(bound.fixed);
                    atoms = atoms.saturating_add(most);
                }
            }
            others.is_empty().then_some(atoms)
        };
        let taken: usize = self
            .pools
            .iter()
            .filter(|pool| !pool.is_optional && is_measured(pool))
            .map(|pool| pool.atoms)
            .sum();
        let mut plan = self.clone();
        for pool in plan.pools.iter_mut().filter(|pool| pool.is_optional) {
            if let Some(unmeasured) = unmeasured(pool) {
                let most = size.saturating_sub(taken).saturating_add(unmeasured);
                pool.atoms = pool.atoms.min(most);
            }
        }
        plan
    }
}

/// The pools whose atoms can be renamed, and the fields between them.
pub struct Heap<'a> {
    pub model: &'a Model,
    pub movable: &'a [Pool],
}

impl Heap<'_> {
    fn overlaps(&self, pool: &Pool, union: &[Column]) -> bool {
        union.iter().any(|&column| match column {
            Column::Univ => true,
            Column::Int | Column::SeqIndex | Column::String => false,
            Column::Sig(sig) => match &self.model.sig(sig).parent {
                Parent::Subset { of, .. } => self.overlaps(pool, of),
                _ => pool.may_hold(self.model, sig),
            },
        })
    }

    pub fn is_movable(&self, union: &[Column]) -> bool {
        self.movable.iter().any(|pool| self.overlaps(pool, union))
    }

    /// Whether an object's tuples of the field have an order that no renaming changes.
    pub fn is_pointer(&self, field: &Field) -> bool {
        field.is_functional()
            && !field
                .columns
                .iter()
                .rev()
                .skip(1)
                .any(|union| self.is_movable(union))
    }

    fn points(&self, from: &Pool, to: &Pool) -> bool {
        self.model.fields.iter().any(|field| {
            self.is_pointer(field)
                && self.overlaps(from, &[Column::Sig(field.owner)])
                && field
                    .columns
                    .last()
                    .is_some_and(|union| self.overlaps(to, union))
        })
    }

    /// Pools that lead to each other are merged, so that one sequence of atoms serves as the
    /// queue whatever signatures its atoms turn out to have.
    fn in_pointer_order(&self) -> Vec<Pool> {
        let count = self.movable.len();
        let points_to = |from: usize| {
            (0..count)
                .map(|to| from == to || self.points(&self.movable[from], &self.movable[to]))
                .collect()
        };
        let mut leads: Vec<Vec<bool>> = (0..count).map(points_to).collect();
        for via in 0..count {
            let onward = leads[via].clone();
            for row in leads.iter_mut().filter(|row| row[via]) {
                row.iter_mut()
                    .zip(&onward)
                    .for_each(|(leads, &onward)| *leads |= onward);
            }
        }
        let group =
            |pool: usize| (0..count).find(|&other| leads[pool][other] && leads[other][pool]);
        let mut order: Vec<usize> = (0..count).collect();
        order.sort_by_key(|&pool| (leads.iter().filter(|row| row[pool]).count(), group(pool)));
        let merged = |members: &[usize]| {
            let mut pool = self.movable[members[0]].clone();
            for other in members[1..].iter().map(|&other| &self.movable[other]) {
                pool.atoms += other.atoms;
                pool.sigs.extend(&other.sigs);
                pool.is_optional |= other.is_optional;
            }
            pool
        };
        order
            .chunk_by(|&left, &right| group(left) == group(right))
            .map(merged)
            .collect()
    }
}
