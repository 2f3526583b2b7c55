//! Every tuple that an instance may hold, numbered.

use std::collections::BTreeMap;
use std::ops::Range;

use alloy_lite::{Atom, AtomValue, Column, FieldId, Parent, Relation, Span, Universe};

use super::Pool;
use crate::Problem;
use crate::error::{Error, Result};
use crate::limits::MAX_ARITY;

alloy_lite::index_type!(
    /// A tuple that an instance may hold.
    pub TupleId
);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tuple {
    pub relation: Relation,
    pub atoms: Vec<Atom>,
}

/// A relation's tuples: the product of its columns, in lexicographic order.
pub struct Block {
    pub tuples: Range<usize>,
    /// Each ascends, and holds all of a pool's atoms or none.
    pub columns: Vec<Vec<Atom>>,
}

impl Block {
    /// How far apart two tuples are that differ by one step in `column`.
    pub fn stride(&self, column: usize) -> usize {
        self.columns[column + 1..].iter().map(Vec::len).product()
    }
}

#[derive(Default)]
pub struct Table {
    pub tuples: Vec<Tuple>,
    pub blocks: BTreeMap<Relation, Block>,
    max_tuples: usize,
}

impl Table {
    pub fn new(
        problem: &Problem,
        universe: &Universe,
        pools: &[(Pool, Range<usize>)],
        max_tuples: usize,
    ) -> Result<Self> {
        let model = &*problem.model;
        let atoms = Atoms {
            problem,
            universe,
            pools,
        };
        let mut table = Table {
            max_tuples,
            ..Table::default()
        };
        for sig in model.sig_ids() {
            table.add(
                Relation::Sig(sig),
                vec![atoms.of(&[Column::Sig(sig)])],
                model.sig(sig).span,
            )?;
        }
        for field in model.field_ids() {
            table.add(
                Relation::Field(field),
                atoms.of_field(field),
                model.field(field).span,
            )?;
        }
        for order in model.order_ids() {
            let sig = model.order(order).sig;
            table.add(
                Relation::Order(order),
                vec![atoms.of(&[Column::Sig(sig)]); 2],
                model.sig(sig).span,
            )?;
        }
        Ok(table)
    }

    fn add(&mut self, relation: Relation, columns: Vec<Vec<Atom>>, span: Span) -> Result<()> {
        if columns.len() > MAX_ARITY {
            return Err(Error::too_large(MAX_ARITY, "columns", span));
        }
        let first = self.tuples.len();
        let count = columns.iter().map(Vec::len).fold(1, usize::saturating_mul);
        if count > self.max_tuples - first {
            return Err(Error::too_large(self.max_tuples, "tuples", span));
        }
        let block = Block {
            tuples: first..first + count,
            columns,
        };
        let strides: Vec<usize> = (0..block.columns.len())
            .map(|column| block.stride(column))
            .collect();
        self.tuples.extend((0..count).map(|offset| {
            let atoms = block
                .columns
                .iter()
                .zip(&strides)
                .map(|(atoms, stride)| atoms[offset / stride % atoms.len()]);
            Tuple {
                relation,
                atoms: atoms.collect(),
            }
        }));
        self.blocks.insert(relation, block);
        Ok(())
    }

    pub fn tuple(&self, id: TupleId) -> &Tuple {
        &self.tuples[id.index()]
    }

    pub fn ids(&self, relation: Relation) -> impl Iterator<Item = TupleId> + use<> {
        self.blocks[&relation].tuples.clone().map(TupleId::new)
    }

    pub fn find(&self, relation: Relation, atoms: &[Atom]) -> Option<TupleId> {
        let block = &self.blocks[&relation];
        let mut offset = 0;
        for (column, atom) in block.columns.iter().zip(atoms) {
            offset = offset * column.len() + column.binary_search(atom).ok()?;
        }
        Some(TupleId::new(block.tuples.start + offset))
    }
}

struct Atoms<'a> {
    problem: &'a Problem,
    universe: &'a Universe,
    pools: &'a [(Pool, Range<usize>)],
}

impl Atoms<'_> {
    fn of_field(&self, id: FieldId) -> Vec<Vec<Atom>> {
        let field = self.problem.model.field(id);
        let mut columns = vec![self.of(&[Column::Sig(field.owner)])];
        columns.extend(field.columns.iter().map(|union| self.of(union)));
        for domain in self
            .problem
            .domains
            .iter()
            .filter(|domain| domain.field == id)
        {
            columns[domain.column].retain(|&atom| match self.universe.value(atom) {
                AtomValue::Object => true,
                literal => domain.values.contains(literal),
            });
        }
        columns
    }

    fn of(&self, union: &[Column]) -> Vec<Atom> {
        let mut atoms: Vec<Atom> = union
            .iter()
            .flat_map(|&column| self.of_column(column))
            .collect();
        atoms.sort_unstable();
        atoms.dedup();
        atoms
    }

    fn of_column(&self, column: Column) -> Vec<Atom> {
        let model = &*self.problem.model;
        let indices = 0..self.problem.scope.max_seq as i128;
        match column {
            Column::Univ => self.universe.atoms().collect(),
            Column::Int => self.universe.ints().map(|(_, atom)| atom).collect(),
            Column::SeqIndex => self
                .universe
                .ints()
                .filter(|(value, _)| indices.contains(value))
                .map(|(_, atom)| atom)
                .collect(),
            Column::String => self.universe.strings().map(|(_, atom)| atom).collect(),
            Column::Sig(sig) => match &model.sig(sig).parent {
                Parent::Subset { of, .. } => self.of(of),
                _ => {
                    let pools = self
                        .pools
                        .iter()
                        .filter(|(pool, _)| pool.may_hold(model, sig));
                    pools
                        .flat_map(|(_, atoms)| atoms.clone().map(Atom::new))
                        .collect()
                }
            },
        }
    }
}
