//! A SAT solver: conflict-driven clause learning on an [`Engine`], under assumptions.
//!
//! Its work is measured in conflicts, so a budget ends at the same point on every machine.

use super::database::Database;
use super::minimize::Minimizer;
use super::order::Order;
use super::propagation::{Conflict, Reason};
use super::restarts::Restarts;
use super::{Cnf, Engine, Lit};
use crate::Interrupt;

/// The conflicts before the first reduction of the learnt clauses. Tests reach that rare path.
const FIRST_REDUCTION: usize = if cfg!(test) { 10 } else { 2000 };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Satisfiable,
    Unsatisfiable,
    /// The budget is spent or the interrupt is raised. Asking again goes on from there.
    Stopped,
}

pub struct Solver {
    /// `None` once the clauses are refuted under no assumption.
    search: Option<Search>,
    interrupt: Interrupt,
    model: Vec<bool>,
}

struct Search {
    engine: Engine,
    database: Database,
    minimizer: Minimizer,
    order: Order,
    restarts: Restarts,
    /// By variable: the value that it last had, which a decision gives it again.
    phases: Vec<bool>,
    /// What the stable mode gives it: its value in the longest assignment without a conflict since
    /// the last restart.
    targets: Vec<bool>,
    target_length: usize,
    conflicts: usize,
    next_reduction: usize,
}

impl Solver {
    pub fn new(cnf: &Cnf, interrupt: &Interrupt) -> Self {
        let variables = cnf.variables + 1;
        let search = Engine::new(cnf).map(|engine| Search {
            database: Database::new(&engine),
            engine,
            minimizer: Minimizer::default(),
            order: Order::new(variables),
            restarts: Restarts::default(),
            phases: vec![false; variables],
            targets: vec![false; variables],
            target_length: 0,
            conflicts: 0,
            next_reduction: FIRST_REDUCTION,
        });
        Self {
            search,
            interrupt: interrupt.clone(),
            model: vec![false; variables],
        }
    }

    pub fn add(&mut self, clause: &[Lit]) {
        self.search.take_if(|search| !search.add(clause));
    }

    /// A variable that no clause has yet.
    pub fn fresh(&mut self) -> Lit {
        if let Some(search) = &mut self.search {
            search.engine.add_variable();
            search.order.add_variable();
            search.phases.push(false);
            search.targets.push(false);
        }
        self.model.push(false);
        Lit::positive(self.model.len() - 1)
    }

    /// Has the first decisions go to these variables, the last one first.
    pub fn prefer(&mut self, variables: &[usize]) {
        if let Some(search) = &mut self.search {
            for &variable in variables {
                search.order.bump(variable);
                search
                    .order
                    .decay(1.0 - 1.0 / variables.len().max(2) as f64);
            }
        }
    }

    pub fn solve(&mut self, assumptions: &[Lit]) -> Answer {
        self.solve_within(assumptions, usize::MAX)
    }

    pub fn solve_within(&mut self, assumptions: &[Lit], conflicts: usize) -> Answer {
        let Some(search) = &mut self.search else {
            return Answer::Unsatisfiable;
        };
        let Some(answer) = search.run(assumptions, conflicts, &self.interrupt) else {
            self.search = None;
            return Answer::Unsatisfiable;
        };
        if answer == Answer::Satisfiable {
            for (variable, value) in self.model.iter_mut().enumerate() {
                *value = search.engine.is_true(Lit::positive(variable));
            }
            search.targets.copy_from_slice(&self.model);
        }
        search.backtrack(0);
        answer
    }

    /// In the last model found.
    pub fn is_true(&self, lit: Lit) -> bool {
        self.model[lit.variable()] != lit.is_negative()
    }

    /// The last model found, by variable.
    pub fn model(&self) -> &[bool] {
        &self.model
    }
}

impl Search {
    /// At level 0. False if that refutes the clauses.
    fn add(&mut self, clause: &[Lit]) -> bool {
        let engine = &mut self.engine;
        let mut open: Vec<Lit> = clause.to_vec();
        open.retain(|&lit| !engine.is_true(!lit));
        open.sort_unstable();
        open.dedup();
        match *open {
            [] => return false,
            _ if open.iter().any(|&lit| engine.is_true(lit)) => {}
            [unit] => engine.imply(unit),
            _ => _ = self.database.add(engine, &open, 0),
        }
        engine.propagate().is_none()
    }

    /// `None` if the clauses are refuted. Assumption `n` is the decision of level `n + 1`.
    fn run(&mut self, assumptions: &[Lit], budget: usize, interrupt: &Interrupt) -> Option<Answer> {
        let last_conflict = self.conflicts.saturating_add(budget);
        loop {
            if let Some(conflict) = self.engine.propagate() {
                if self.engine.level() == 0 {
                    return None;
                }
                self.learn(conflict);
            } else if self.conflicts > last_conflict || interrupt.is_raised() {
                return Some(Answer::Stopped);
            } else if self.conflicts >= self.next_reduction {
                self.backtrack(0);
                self.database.reduce(&mut self.engine);
                self.next_reduction = self.conflicts
                    + FIRST_REDUCTION
                    + FIRST_REDUCTION * self.conflicts.isqrt() / 100;
            } else if let Some(&lit) = assumptions.get(self.engine.level()) {
                if self.engine.is_true(!lit) {
                    return Some(Answer::Unsatisfiable);
                }
                self.engine.decide(lit);
            } else if let Some(variable) = self.next_variable() {
                if self.restarts.is_due() {
                    self.restart(assumptions.len(), variable);
                } else {
                    let phases = if self.restarts.is_stable {
                        &self.targets
                    } else {
                        &self.phases
                    };
                    self.engine
                        .decide(Lit::positive(variable).negated_if(!phases[variable]));
                }
            } else {
                return Some(Answer::Satisfiable);
            }
        }
    }

    fn next_variable(&mut self) -> Option<usize> {
        loop {
            let variable = self.order.first()?;
            if !self.engine.is_assigned(Lit::positive(variable)) {
                return Some(variable);
            }
            self.order.remove_first();
        }
    }

    /// Keeps the assumptions, and the decisions that would be made again before `next`.
    fn restart(&mut self, assumed: usize, next: usize) {
        let Engine {
            trail,
            level_starts,
            ..
        } = &self.engine;
        let decisions = level_starts[assumed..]
            .iter()
            .map(|&start| trail[start].variable());
        let repeated = decisions.take_while(|&own| self.order.precedes(own as u32, next as u32));
        self.backtrack(assumed + repeated.count());
        self.target_length = 0;
    }

    fn learn(&mut self, conflict: Conflict) {
        let engine = &mut self.engine;
        let consistent = engine.level_starts[engine.level() - 1];
        if self.restarts.is_stable && consistent > self.target_length {
            self.target_length = consistent;
            for lit in &engine.trail[..consistent] {
                self.targets[lit.variable()] = !lit.is_negative();
            }
        }
        engine.analyze(conflict);
        self.database.note_use(engine, conflict.reason);
        for &lit in &engine.learning.seen {
            self.order.bump(lit.variable());
            if engine.level_of(lit) == engine.level() {
                self.database
                    .note_use(engine, engine.causes[lit.variable()].1);
            }
        }
        self.order.decay(self.restarts.decay());
        let mut clause = std::mem::take(&mut engine.learning.latest);
        self.minimizer.minimize(engine, &mut clause);
        let by_level =
            clause.chunk_by(|&left, &right| engine.level_of(left) == engine.level_of(right));
        let glue = by_level.count() as u32;
        let level = clause.get(1).map_or(0, |&lit| engine.level_of(lit));
        self.backtrack(level);
        let reason = match level {
            0 => Reason::Decision,
            _ => Reason::Clause(self.database.add(&mut self.engine, &clause, glue)),
        };
        self.engine.assign(clause[0], reason);
        self.engine.learning.latest = clause;
        self.conflicts += 1;
        self.restarts.note_conflict(glue);
    }

    fn backtrack(&mut self, level: usize) {
        if let Some(&start) = self.engine.level_starts.get(level) {
            for lit in &self.engine.trail[start..] {
                self.phases[lit.variable()] = !lit.is_negative();
                self.order.insert(lit.variable());
            }
            self.engine.backtrack(level);
        }
    }
}
