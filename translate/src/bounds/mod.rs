//! What an instance may hold: its atoms, its tuples, and the choices among them.

mod cells;
mod pools;
mod table;

pub use cells::{Cell, CellKind};
pub use pools::{Pool, pools_of};
pub use table::{Table, Tuple, TupleId};

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use alloy_lite::{Atom, AtomValue, Instance, Relation, Universe};

use crate::Problem;
use crate::error::{Error, Result};
use crate::limits::{MAX_ATOMS, MAX_TUPLES};
use crate::symmetry::{Plan, Ranking};

pub struct Bounds {
    pub universe: Arc<Universe>,
    /// Each pool with its atoms. Those that cannot be renamed come first.
    pub pools: Vec<(Pool, Range<usize>)>,
    pub table: Table,
    /// The order of lex-leader constraints, unless atoms are numbered breadth-first.
    pub ranking: Option<Ranking>,
    /// In the order in which they are decided.
    pub cells: Vec<Cell>,
}

impl Bounds {
    pub fn new(problem: &Problem, plan: Plan) -> Result<Self> {
        Self::within(problem, plan, MAX_TUPLES)
    }

    /// Refuses bounds of more than `max_tuples` tuples.
    pub fn within(problem: &Problem, plan: Plan, max_tuples: usize) -> Result<Self> {
        let (mut objects, mut pools) = (Universe::default(), Vec::new());
        for pool in plan.pools {
            let first = objects.len();
            (0..pool.atoms).for_each(|_| _ = objects.add(AtomValue::Object));
            pools.push((pool, first..objects.len()));
        }
        let with_literals = |ints: &BTreeSet<i128>| {
            let mut universe = objects.clone();
            let strings = problem.scope.strings.iter().cloned().map(AtomValue::Str);
            let literals = ints.iter().copied().map(AtomValue::Int).chain(strings);
            literals.for_each(|value| _ = universe.add(value));
            let table = Table::new(problem, &universe, &pools, max_tuples.min(MAX_TUPLES))?;
            Ok::<_, Error>((universe, table))
        };
        let mut ints = BTreeSet::from_iter(problem.scope.integers.values());
        let (mut universe, mut table) = with_literals(&ints)?;
        // Each tuple of a distinct field needs an integer of its own.
        let distinct = problem.patterns.distinct.iter();
        let needed = (distinct.flat_map(|&field| table.ids(Relation::Field(field)))).count();
        if needed > MAX_ATOMS {
            return Err(Error::too_large(MAX_ATOMS, "atoms", problem.span()));
        } else if needed > ints.len() {
            ints.extend(0..needed as i128);
            (universe, table) = with_literals(&ints)?;
        }

        let ranking = (!plan.is_breadth_first).then(|| Ranking::new(&pools, &table));
        let mut bounds = Self {
            universe: Arc::new(universe),
            pools,
            table,
            ranking,
            cells: Vec::new(),
        };
        bounds.cells = cells::cells_of(problem, &bounds);
        Ok(bounds)
    }

    /// `None` for an integer or a string.
    pub fn pool_of(&self, atom: Atom) -> Option<&Pool> {
        let index = self
            .pools
            .partition_point(|(_, atoms)| atoms.end <= atom.index());
        self.pools.get(index).map(|(pool, _)| pool)
    }

    pub fn is_movable(&self, atom: Atom) -> bool {
        self.pool_of(atom).is_some_and(|pool| pool.is_movable)
    }

    /// The atoms of each pool whose atoms may be renamed.
    pub fn movable_pools(&self) -> impl Iterator<Item = Range<usize>> {
        self.pools
            .iter()
            .filter(|(pool, _)| pool.is_movable)
            .map(|(_, atoms)| atoms.clone())
    }

    pub fn instance(&self, tuples: impl IntoIterator<Item = TupleId>) -> Instance {
        let mut instance = Instance::new(Arc::clone(&self.universe));
        for id in tuples {
            let tuple = self.table.tuple(id);
            instance.insert(tuple.relation, tuple.atoms.clone());
        }
        instance
    }
}
