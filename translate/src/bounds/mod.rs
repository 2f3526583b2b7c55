//! What an instance may hold: its atoms, its tuples, and the choices among them.

mod cells;
mod pools;
mod table;

pub use cells::{Cell, CellKind};
pub use pools::{Pool, pools_of};
pub use table::{Table, Tuple, TupleId};

use std::ops::Range;
use std::sync::Arc;

use alloy_lite::{Atom, AtomValue, Instance, Universe};

use crate::Problem;
use crate::error::Result;
use crate::limits::MAX_TUPLES;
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
        let mut universe = Universe::default();
        let mut pools = Vec::new();
        for pool in plan.pools {
            let first = universe.len();
            (0..pool.atoms).for_each(|_| _ = universe.add(AtomValue::Object));
            pools.push((pool, first..universe.len()));
        }
        let ints = problem
            .scope
            .integers
            .values()
            .into_iter()
            .map(AtomValue::Int);
        let strings = problem.scope.strings.iter().cloned().map(AtomValue::Str);
        ints.chain(strings)
            .for_each(|value| _ = universe.add(value));

        let table = Table::new(problem, &universe, &pools, max_tuples.min(MAX_TUPLES))?;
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
