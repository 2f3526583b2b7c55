//! Dropping the options that no instance takes, and translating again without them.
//!
//! Under breadth-first numbering most pointers can only lead forward. Once the others are gone,
//! closures take one pass, and constraints such as acyclicity fold away.

use crate::bounds::{Bounds, CellKind};
use crate::encode::{Encoding, Purpose};
use crate::error::Result;
use crate::sat::{Answer, Cnf, Engine, Ladder, Solver};
use crate::{Interrupt, Problem};

const MAX_ROUNDS: usize = 6;
/// The conflicts that one probe may take. A pigeonhole would otherwise never end.
const PROBE_BUDGET: usize = 16_000;

/// For each cell, whether each of its options is still thought possible.
type Possible = Vec<Vec<bool>>;

pub fn tightened(
    problem: &Problem,
    bounds: &mut Bounds,
    size: usize,
    interrupt: &Interrupt,
) -> Result<(Cnf, Option<Engine>)> {
    let mut may_search = bounds.ranking.is_none();
    if may_search {
        drop_pointers_back_to_owned(problem, bounds);
    }
    let mut round = 0;
    loop {
        round += 1;
        let encoding = Encoding::new(
            problem,
            bounds,
            Purpose::Enumeration { size: Some(size) },
            interrupt,
        )?;
        let constraints = encoding.constraints();
        let cnf = Cnf::simplified(encoding.circuit, constraints);
        let Some(mut engine) = Engine::new(&cnf) else {
            return Ok((cnf, None));
        };
        if round == MAX_ROUNDS {
            return Ok((cnf, Some(engine)));
        }
        let ladders = &cnf.ladders[..bounds.cells.len()];
        let Some(mut possible) = probe_by_propagation(&mut engine, ladders, interrupt)? else {
            return Ok((cnf, None));
        };
        let is_tight =
            |possible: &Possible| possible.iter().flatten().all(|&is_possible| is_possible);
        if is_tight(&possible) && std::mem::take(&mut may_search) {
            probe_by_search(&cnf, bounds, &mut possible, interrupt)?;
        }
        if is_tight(&possible) {
            return Ok((cnf, Some(engine)));
        }
        for (cell, possible) in bounds.cells.iter_mut().zip(possible) {
            let mut possible = possible.into_iter();
            cell.options.retain(|_| possible.next() == Some(true));
        }
    }
}

/// An atom gets its number when a pointer first reaches it, which is after that pointer's owner got
/// its own. If no second pointer may reach the atom, none leads back to it.
fn drop_pointers_back_to_owned(problem: &Problem, bounds: &mut Bounds) {
    let is_owned =
        |&sig: &_| (problem.model.ancestors(sig)).any(|sig| problem.owned.contains(&sig));
    let pools = bounds.pools.iter();
    for (_, atoms) in pools.filter(|(pool, _)| pool.is_movable && pool.sigs.iter().all(is_owned)) {
        for cell in &mut bounds.cells {
            if cell.kind == CellKind::Pointer && atoms.contains(&cell.owner.index()) {
                let earlier = atoms.start..=cell.owner.index();
                let leads_back = |&tuple: &_| {
                    let target = bounds.table.tuple(tuple).atoms.last();
                    target.is_some_and(|target| earlier.contains(&target.index()))
                };
                cell.options.retain(|option| !option.iter().any(leads_back));
            }
        }
    }
}

/// Tries each option alone. `None` if some cell has none left.
fn probe_by_propagation(
    engine: &mut Engine,
    ladders: &[Ladder],
    interrupt: &Interrupt,
) -> Result<Option<Possible>> {
    let mut possible = Possible::new();
    for ladder in ladders {
        interrupt.check()?;
        let options: Vec<bool> = (0..ladder.options)
            .map(|option| {
                let holds = ladder
                    .exactly(option)
                    .into_iter()
                    .all(|lit| engine.assume(lit));
                engine.backtrack(0);
                holds
            })
            .collect();
        let (Some(first), Some(last)) = (
            options.iter().position(|&holds| holds),
            options.iter().rposition(|&holds| holds),
        ) else {
            return Ok(None);
        };
        for lit in [ladder.at_least(first), !ladder.at_least(last + 1)] {
            if engine.is_true(!lit) {
                return Ok(None);
            }
            engine.imply(lit);
            if engine.propagate().is_some() {
                return Ok(None);
            }
        }
        possible.push(options);
    }
    Ok(Some(possible))
}

/// Asks the solver about each pointer that leads backward, since those make closures costly.
fn probe_by_search(
    cnf: &Cnf,
    bounds: &Bounds,
    possible: &mut Possible,
    interrupt: &Interrupt,
) -> Result<()> {
    let mut doubted: Vec<(usize, usize)> = Vec::new();
    for (index, cell) in bounds
        .cells
        .iter()
        .enumerate()
        .filter(|(_, cell)| cell.kind == CellKind::Pointer)
    {
        let leads_back = |&tuple: &_| {
            bounds
                .table
                .tuple(tuple)
                .atoms
                .last()
                .is_some_and(|&target| target <= cell.owner && bounds.is_movable(target))
        };
        doubted.extend(
            (0..cell.options.len())
                .filter(|&option| cell.options[option].iter().any(leads_back))
                .map(|option| (index, option)),
        );
    }
    if doubted.is_empty() {
        return Ok(());
    }
    doubted.reverse();
    let mut solver = Solver::new(cnf, interrupt);
    while let Some((cell, option)) = doubted.pop() {
        match solver.solve_within(&cnf.ladders[cell].exactly(option), PROBE_BUDGET) {
            Answer::Satisfiable => doubted.retain(|&(cell, option)| {
                cnf.ladders[cell].chosen(|lit| solver.is_true(lit)) != option
            }),
            Answer::Unsatisfiable => possible[cell][option] = false,
            Answer::Stopped => break,
        }
    }
    interrupt.check()
}
