//! Leaving out options so that a large size is cheap to translate.
//!
//! Whatever is left is an instance of the whole problem, so a wrong guess costs only variety.

use std::collections::{BTreeMap, BTreeSet};

use alloy_lite::{AtomValue, FieldId, Relation};
use fastrand::Rng;

use super::guide::shuffle;
use super::space::{self, Space};
use super::{NoSample, Work};
use crate::bounds::{Bounds, Cell, CellKind};
use crate::{Domain, Interrupt, Problem};

/// The objects of each signature, and items of each sequence, in which pointers are studied.
const PILOT_SIZE: usize = 6;
/// Up to this size, studying pointers costs more than it saves.
const MAX_PLAIN_SIZE: usize = 9;
/// Pointers that lead this far or further are not told apart.
const FAR: isize = 3;
/// A field with more cells than this, and more values, keeps only this many of its values.
const MAX_VALUES: usize = 32;

/// A field, and how far ahead in the numbering one of its pointers leads.
type Stride = (Relation, isize);

pub struct Narrowing {
    problem: Problem,
    /// Fewer values and indices for the fields that have many.
    domains: Vec<Domain>,
    /// What no pointer of a small instance does. In a list, each leads just one ahead.
    unused: BTreeSet<Stride>,
}

impl Narrowing {
    pub fn guess(
        problem: &Problem,
        size: usize,
        random: &mut Rng,
        work: &mut Work,
        interrupt: &Interrupt,
    ) -> Result<Self, NoSample> {
        let mut domains = fewer_values(problem, size, random);
        let mut unused = BTreeSet::new();
        if size > MAX_PLAIN_SIZE {
            domains.extend(shorter_rows(problem, size));
            let mut pilot = with_items(problem, PILOT_SIZE);
            pilot.domains.extend(shorter_rows(problem, PILOT_SIZE));
            let study = |work: &mut Work| unused_strides(&pilot, random, work, interrupt);
            unused = work.share(3, study).unwrap_or_default();
        }
        interrupt.check()?;
        Ok(Self {
            problem: with_items(problem, size),
            domains,
            unused,
        })
    }

    pub fn is_none(&self) -> bool {
        self.domains.is_empty() && self.unused.is_empty()
    }

    /// Gives up the boldest guess; false if none is left.
    pub fn widen(&mut self) -> bool {
        !std::mem::take(&mut self.domains).is_empty()
            || !std::mem::take(&mut self.unused).is_empty()
    }

    pub fn space(
        &self,
        size: usize,
        work: &mut Work,
        interrupt: &Interrupt,
    ) -> Result<Space, NoSample> {
        let mut problem = self.problem.clone();
        problem.domains.extend_from_slice(&self.domains);
        let mut bounds = space::bounds(&problem, size, work)?;
        let mut cells = std::mem::take(&mut bounds.cells);
        for cell in cells
            .iter_mut()
            .filter(|cell| cell.kind == CellKind::Pointer)
        {
            let is_used = |option| {
                stride(&bounds, cell, option).is_none_or(|stride| !self.unused.contains(&stride))
            };
            let kept = (0..cell.options.len()).filter(|&option| is_used(option));
            cell.options = kept.map(|option| cell.options[option].clone()).collect();
        }
        bounds.cells = cells;
        Space::new(&problem, bounds, Some(size), work, interrupt)
    }
}

fn first_indices(field: FieldId, count: usize) -> Domain {
    Domain {
        field,
        column: 1,
        values: (0..count as i128).map(AtomValue::Int).collect(),
    }
}

fn owners(problem: &Problem, field: FieldId) -> usize {
    problem.scope.sigs[problem.model.field(field).owner.index()].atoms
}

/// Drops the indices that no sequence reaches in an instance of `size`.
fn with_items(problem: &Problem, size: usize) -> Problem {
    let mut narrowed = problem.clone();
    for &relation in &problem.measure {
        if let Relation::Field(field) = relation
            && problem.model.field(field).is_seq
        {
            narrowed.domains.push(first_indices(field, size));
        }
    }
    narrowed
}

/// Where many objects each have a sequence, as in a B-tree, the bounds let all of them be long.
fn shorter_rows(problem: &Problem, size: usize) -> impl Iterator<Item = Domain> {
    let is_row = |&id: &FieldId| problem.model.field(id).is_seq && owners(problem, id) > PILOT_SIZE;
    let rows = problem.model.field_ids().filter(is_row);
    rows.map(move |field| first_indices(field, size.isqrt() + 1))
}

/// Fields with equal values keep the same ones, so that they can still agree.
fn fewer_values(problem: &Problem, size: usize, random: &mut Rng) -> Vec<Domain> {
    let seed = random.u64(..);
    let is_large = |domain: &&Domain| {
        let field = problem.model.field(domain.field);

        field.is_functional()
            && domain.column == field.columns.len()
            && (field.is_seq || owners(problem, domain.field) > MAX_VALUES)
            && domain.values.len().min(size) > MAX_VALUES
    };
    let narrowed = |domain: &Domain| {
        let mut domain = domain.clone();
        shuffle(&mut Rng::with_seed(seed), &mut domain.values);
        domain.values.truncate(MAX_VALUES);
        domain
    };
    problem
        .domains
        .iter()
        .filter(is_large)
        .map(narrowed)
        .collect()
}

/// `None` unless the option is a pointer between two objects of one pool.
fn stride(bounds: &Bounds, cell: &Cell, option: usize) -> Option<Stride> {
    let tuple = bounds.table.tuple(*cell.options[option].first()?);
    let (owner, target) = (cell.owner.index(), tuple.atoms.last()?.index());
    let mut pools = bounds.movable_pools();
    let is_within_pool = pools.any(|pool| pool.contains(&owner) && pool.contains(&target));
    let distance = (target as isize - owner as isize).clamp(-FAR, FAR);
    (cell.kind == CellKind::Pointer && is_within_pool).then_some((tuple.relation, distance))
}

/// Asks for a small instance with each stride in turn.
fn unused_strides(
    problem: &Problem,
    random: &mut Rng,
    work: &mut Work,
    interrupt: &Interrupt,
) -> Result<BTreeSet<Stride>, NoSample> {
    let bounds = space::bounds(problem, PILOT_SIZE, work)?;
    let mut doubted: BTreeMap<Stride, Vec<(usize, usize)>> = BTreeMap::new();
    for (index, cell) in bounds.cells.iter().enumerate() {
        for option in 0..cell.options.len() {
            if let Some(stride) = stride(&bounds, cell, option) {
                doubted.entry(stride).or_default().push((index, option));
            }
        }
    }
    let mut unused = BTreeSet::new();
    if doubted.is_empty() || bounds.ranking.is_some() {
        return Ok(unused);
    }
    let mut space = Space::new(problem, bounds, None, work, interrupt)?;
    while let Some((stride, places)) = doubted.pop_first() {
        unused.insert(stride);
        for (cell, option) in places {
            let takes_it = space.ladders[cell].exactly(option);
            match space.search(&takes_it, random, work, interrupt) {
                Err(NoSample::Impossible) => continue,
                Err(cause) => return Err(cause),
                Ok(options) => {
                    let is_taken = |&(cell, option): &(usize, usize)| options[cell] == option;
                    doubted.retain(|_, places| !places.iter().any(is_taken));
                }
            }
            unused.remove(&stride);
            break;
        }
    }
    Ok(unused)
}
