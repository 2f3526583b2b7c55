//! Listing the later states that formulas allow, with all else fixed.
//!
//! The solver's fields stand for the later state. Every other relation is written out as a constant,
//! for which each object of the call gets a `one` signature.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::Arc;

use alloy_lite::{
    Atom, AtomValue, BinaryOp, Child, Expr, ExprKind, FieldId, Formula, IntExpr, IntKind, Integers,
    Model, Multiplicity, Parent, Relation, Rewriter, Scope, Sig, SigId, SigScope, Span,
    State as When,
};
use rustc_hash::FxHashMap;
use smallscope_translate::{self as translate, Enumeration, Interrupt, Layer, Problem, Solution};

use super::world::{Item, State, World};
use crate::stop::Stop;
use smallscope_plan::Plan;
use smallscope_plan::leaves::{Leaves, combined};

pub(super) struct Solver {
    /// By the number of the call's objects.
    models: FxHashMap<usize, Arc<Model>>,
    interrupt: Interrupt,
}

impl Solver {
    pub fn new(interrupt: Interrupt) -> Self {
        Self {
            models: FxHashMap::default(),
            interrupt,
        }
    }

    pub fn check_interrupt(&self) -> Result<(), Stop> {
        match self.interrupt.is_raised() {
            true => Err(Stop::Interrupted),
            false => Ok(()),
        }
    }

    /// At most `limit` of them.
    pub fn states(
        &mut self,
        world: &World,
        fields: &[FieldId],
        formulas: &[Formula],
        limit: usize,
    ) -> Result<Vec<State>, Stop> {
        let (problem, mut states) = (self.problem(world, fields, formulas), Vec::new());
        let search = || {
            let layer = Enumeration::new(problem)?.layer(0, &self.interrupt)?;
            for cube in layer.cubes(1, &self.interrupt)? {
                let _ = layer.walker().walk(&cube, &self.interrupt, |solution| {
                    states.push(state(world.plan, &layer, solution));
                    match states.len() < limit {
                        true => ControlFlow::Continue(()),
                        false => ControlFlow::Break(()),
                    }
                })?;
            }
            Ok(())
        };
        match { search }() {
            Ok(()) => Ok(states),
            Err(translate::Error::Interrupted) => Err(Stop::Interrupted),
            Err(translate::Error::Refused(why)) => Err(world.error(why).into()),
        }
    }

    fn problem(&mut self, world: &World, fields: &[FieldId], formulas: &[Formula]) -> Problem {
        let (plan, universe) = (world.plan, &world.before.universe);
        let is_object = |&atom: &Atom| *universe.value(atom) == AtomValue::Object;
        let objects = universe.atoms().filter(is_object).count() - plan.layout.constants.len();
        let model = self.models.entry(objects);
        let model = Arc::clone(model.or_insert_with(|| Arc::new(with_objects(plan, objects))));
        let scope_of = |id: SigId| {
            let is_within = |&one: &SigId| {
                model.sig(one).is_one() && model.ancestors(one).any(|ancestor| ancestor == id)
            };
            SigScope {
                atoms: model.sig_ids().filter(is_within).count(),
                is_exact: true,
            }
        };
        let scope = Scope {
            sigs: model.sig_ids().map(scope_of).collect(),
            integers: Integers::Exact {
                values: integers(world, fields, formulas),
            },
            max_seq: world.max_seq,
            strings: universe.strings().map(|(text, _)| text.into()).collect(),
        };
        let fixer = Fixer { world, fields };
        let mut reader = Leaves::in_one_state(|expr, when| fixer.fixed(expr, when));
        Problem {
            goals: formulas.iter().map(|goal| reader.formula(goal)).collect(),
            model,
            scope,
            domains: Vec::new(),
            only_reachable: false,
            measure: Vec::new(),
            unmeasured: Vec::new(),
        }
    }
}

/// The Rust types' signatures stay empty, and there are no facts.
fn with_objects(plan: &Plan, objects: usize) -> Model {
    let mut model = plan.model.clone();
    model.facts.clear();
    for sig in plan.schema.sig_ids() {
        model.sigs[plan.layout.sig(sig).index()].multiplicity = Multiplicity::Set;
    }
    model.sigs.extend((0..objects).map(|number| Sig {
        name: format!("object {number}"),
        span: Span::default(),
        parent: Parent::TopLevel,
        is_abstract: false,
        multiplicity: Multiplicity::One,
    }));
    model
}

/// Those of the world and of the formulas' closed terms, and what adding or subtracting 1 or one
/// of these makes of an integer in the state.
fn integers(world: &World, fields: &[FieldId], formulas: &[Formula]) -> Vec<i128> {
    let universe = &world.before.universe;
    let (mut evaluator, mut amounts) = (world.evaluator(None), BTreeSet::from([1]));
    let mut known = BTreeSet::from_iter(evaluator.universe().ints().map(|(value, _)| value));
    for formula in formulas {
        Child::Formula(formula).for_each_descendant(&mut |term| match term {
            Child::Int(int) if int.free_vars().is_empty() && !int.names_a_state() => {
                amounts.extend(evaluator.int(int));
            }
            _ => {}
        });
    }
    let atoms = fields.iter().flat_map(|&field| {
        let tuples = world.before.tuples(Relation::Field(field)).iter();
        tuples.filter_map(|tuple| tuple.last())
    });
    for &atom in atoms {
        if let AtomValue::Int(held) = *universe.value(atom) {
            let near = |&amount| [held.checked_add(amount), held.checked_sub(amount)];
            known.extend(amounts.iter().flat_map(near).flatten());
        }
    }
    known.union(&amounts).copied().collect()
}

fn state(plan: &Plan, layer: &Layer, solution: &Solution) -> State {
    let tuples = || solution.tuples().map(|id| &layer.tuples()[id.index()]);
    let constant = |atom: Atom| {
        let own = tuples().filter(|tuple| tuple.atoms == [atom]);
        let mut positions = own.filter_map(|tuple| {
            let mut constants = plan.layout.constants.iter();
            constants.position(|&sig| tuple.relation == Relation::Sig(sig))
        });
        Atom::new(positions.next().expect("a state's objects are constants"))
    };
    let item = |&atom: &Atom| match layer.universe().value(atom) {
        AtomValue::Object => Item::Constant(constant(atom)),
        literal => Item::Literal(literal.clone()),
    };
    let of_fields = tuples().filter_map(|tuple| match tuple.relation {
        Relation::Field(field) => Some((field, tuple.atoms.iter().map(item).collect())),
        _ => None,
    });
    of_fields.collect()
}

/// Writes each relation but the later state's fields as a constant.
struct Fixer<'a> {
    world: &'a World<'a>,
    fields: &'a [FieldId],
}

impl Fixer<'_> {
    fn fixed(&self, expr: &Expr, when: When) -> Option<Expr> {
        let ExprKind::Relation { relation, arity } = *expr.kind() else {
            return None;
        };
        let is_fixed = match relation {
            Relation::Sig(sig) => self.world.plan.layout.rust_sig(sig).is_some(),
            Relation::Field(field) => when == When::Before || !self.fields.contains(&field),
            Relation::Order(_) => false,
        };
        is_fixed.then(|| self.written_out(relation, arity, expr.span()))
    }

    fn written_out(&self, relation: Relation, arity: usize, span: Span) -> Expr {
        let tuple = |atoms: &Vec<Atom>| {
            let atoms: Vec<Expr> = atoms.iter().map(|&atom| self.atom(atom, span)).collect();
            combined(BinaryOp::Product, &atoms)
        };
        let tuples: Vec<Expr> = self
            .world
            .before
            .tuples(relation)
            .iter()
            .map(tuple)
            .collect();
        match tuples.is_empty() {
            true => Expr::new(ExprKind::None { arity }, span),
            false => combined(BinaryOp::Union, &tuples),
        }
    }

    fn atom(&self, atom: Atom, span: Span) -> Expr {
        let Plan { model, layout, .. } = self.world.plan;
        let kind = match self.world.before.universe.value(atom) {
            AtomValue::Int(int) => ExprKind::Int(IntExpr::new(IntKind::Constant(*int), span)),
            AtomValue::Str(text) => ExprKind::Str(Arc::clone(text)),
            AtomValue::Object => {
                let own = || SigId::new(model.sigs.len() + atom.index() - layout.constants.len());
                let sig = layout.constants.get(atom.index()).copied();
                ExprKind::Relation {
                    relation: Relation::Sig(sig.unwrap_or_else(own)),
                    arity: 1,
                }
            }
        };
        Expr::new(kind, span)
    }
}
