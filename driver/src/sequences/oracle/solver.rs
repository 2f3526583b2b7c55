//! Listing the later states that formulas allow, with all else fixed.
//!
//! The solver's fields stand for the later state. Every other relation is written out as a constant,
//! for which each object of the call gets a `one` signature.
//!
//! The solver chooses among listed integers, which begin with the [`Thresholds`]. The list has probes
//! beside it: the neighbours of its integers, and two far away. It grows while a state takes a
//! neighbour, and a state that takes a far one shows that nothing bounds the field. A spare string
//! and a spare index do likewise.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::Arc;

use alloy_lite::{
    Atom, AtomValue, BinaryOp, Child, Column, Diagnostic, Expr, ExprKind, FieldId, Formula,
    IntExpr, IntKind, Integers, Model, Multiplicity, Parent, Quantifier, Relation, Rewriter, Scope,
    Sig, SigId, SigScope, Span, State as When,
};
use rustc_hash::FxHashMap;
use smallscope_translate::{self as translate, Enumeration, Interrupt, Layer, Problem, Solution};

use super::assignments::Settled;
use super::thresholds::{Obstacle, Thresholds};
use super::world::{Item, State, World};
use crate::stop::Stop;
use smallscope_plan::leaves::{Leaves, combined};
use smallscope_plan::{Obligation, Plan, later_fields};

/// The gaps between integers that are at most this far apart are filled from the start.
const MAX_GAP: u128 = 16;
/// How far the far probes lie beyond twice the largest integer.
const FAR: i128 = 1 << 20;
const SPARE_STRING: &str = "any other string";

/// A field that has more values than this, taken alone, counts as having no bound.
const MOST_VALUES_OF_A_FIELD: usize = 4096;

/// The values that a later state is chosen from.
#[derive(Clone)]
struct Candidates {
    ints: BTreeSet<i128>,
    /// What the spec's arithmetic makes of those, as `mul[S.n', 2]` does.
    derived: BTreeSet<i128>,

    /// The index of the last item of a sequence that is longer than the spec can be asking for.
    spare_index: i128,
    /// Of the tuples in a later relation, as far as arithmetic on a count is followed.
    largest_count: i128,
}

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
        conditions: &[Obligation],
        settled: &Settled,
        limit: usize,
    ) -> Result<Vec<State>, Stop> {
        let mut candidates = Candidates::new(world, &settled.fields, conditions, &settled.parts);
        let mut bounded = Vec::new();
        loop {
            let thresholds = Thresholds::of(
                world,
                conditions,
                settled,
                &bounded,
                candidates.largest_count,
            );
            candidates.add(&thresholds.ints);

            // Any state will do for an explanation.
            let Some(obstacle) = thresholds.obstacles.first().filter(|_| limit > 1) else {
                let states = self.list(world, conditions, settled, candidates, limit)?;
                return states
                    .map_err(|field| world.error(no_bound(world.plan, field, conditions)).into());
            };
            let known = bounded.len();
            for field in BTreeSet::from_iter(
                thresholds
                    .obstacles
                    .iter()
                    .flat_map(|own| own.fields.clone()),
            ) {
                let alone = about_one_field(world.plan, conditions, settled, &thresholds, field);
                let states = self.list(
                    world,
                    &alone,
                    settled,
                    candidates.clone(),
                    MOST_VALUES_OF_A_FIELD + 1,
                )?;
                if let Some(states) = states
                    .ok()
                    .filter(|all| all.len() <= MOST_VALUES_OF_A_FIELD)
                {
                    candidates.ints.extend(states.iter().flat_map(ints_of));
                    bounded.push((field, states.into_iter().flatten().collect()));
                    break;
                }
            }
            if bounded.len() == known {
                return Err(world.error(unsolved(world.plan, obstacle)).into());
            }
        }
    }

    /// The states, or else a field that nothing bounds.
    fn list(
        &mut self,
        world: &World,
        conditions: &[Obligation],
        Settled { fields, parts, .. }: &Settled,
        mut candidates: Candidates,
        limit: usize,
    ) -> Result<Result<Vec<State>, FieldId>, Stop> {
        let mut margin = 1;
        loop {
            candidates.derived = candidates.derive(world, fields, conditions, parts);
            let problem = self.problem(world, fields, conditions, &candidates);
            let states = self.solutions(world, problem, limit)?;
            // Any state will do for an explanation.
            if states.len() == 1 && limit == 1 {
                return Ok(Ok(states));
            }
            if let Some(field) = states
                .iter()
                .flatten()
                .find_map(|tuple| candidates.unbounded(world.plan, tuple))
            {
                return Ok(Err(field));
            }
            let (known, used) = (
                candidates.ints.len(),
                BTreeSet::from_iter(states.iter().flat_map(ints_of)),
            );
            for value in &used - &candidates.ints {
                candidates
                    .ints
                    .extend(value.saturating_sub(margin)..=value.saturating_add(margin));
            }
            candidates.ints.extend(
                states
                    .iter()
                    .flat_map(|state| values_of_terms(world, state, conditions)),
            );
            if candidates.ints.len() == known || states.len() >= limit {
                return Ok(Ok(states));
            }
            margin *= 4;
        }
    }

    fn solutions(&self, world: &World, problem: Problem, limit: usize) -> Result<Vec<State>, Stop> {
        let mut states = Vec::new();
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

    fn problem(
        &mut self,
        world: &World,
        fields: &[FieldId],
        conditions: &[Obligation],
        candidates: &Candidates,
    ) -> Problem {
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
                values: Vec::from_iter(&candidates.with_probes() | &candidates.derived),
            },
            max_seq: candidates.spare_index as usize + 1,
            strings: universe
                .strings()
                .map(|(text, _)| text)
                .chain([SPARE_STRING])
                .map(Arc::from)
                .collect(),
        };
        let fixer = Fixer { world, fields };
        let mut reader = Leaves::in_one_state(|expr, when| fixer.fixed(expr, when));
        let mut problem = Problem {
            goals: conditions
                .iter()
                .map(|goal| reader.formula(&goal.formula))
                .collect(),
            model,
            scope,
            domains: Vec::new(),
            only_reachable: false,
            measure: Vec::new(),
            unmeasured: Vec::new(),
            owned: Vec::new(),
            patterns: Default::default(),
        };
        if let Some(field) = plan.layout.by_value {
            smallscope_plan::by_value::remove_from(&mut problem, field);
        }
        problem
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

impl Candidates {
    /// The integers of the world and of the closed terms.
    fn new(world: &World, fields: &[FieldId], conditions: &[Obligation], parts: &[State]) -> Self {
        let (model, universe, nothing) = (&world.plan.model, &world.before.universe, State::new());
        let parts = parts.iter().chain([&nothing]);
        let terms = BTreeSet::from_iter(
            parts
                .clone()
                .flat_map(|part| values_of_terms(world, part, conditions)),
        );
        let mut ints = BTreeSet::from_iter(
            universe
                .ints()
                .map(|(value, _)| value)
                .chain(parts.flat_map(ints_of)),
        );
        let sequences = model.field_ids().filter(|&field| model.field(field).is_seq);
        let items: usize = sequences
            .map(|field| world.before.tuples(Relation::Field(field)).len())
            .sum();
        let named = terms
            .range(0..=MAX_GAP as i128)
            .next_back()
            .copied()
            .unwrap_or(0);
        let spare_index = match fields.iter().any(|&field| model.field(field).is_seq) {
            true => named.max(2 * items as i128 + 1),
            false => 0,
        };
        ints.extend(terms.into_iter().chain(0..=spare_index));
        let tuples = |field| world.before.tuples(Relation::Field(field)).len() as i128;
        Self {
            largest_count: named
                .max(2 * model.field_ids().map(tuples).max().unwrap_or(0) + 1)
                .max(spare_index),
            ints,
            derived: BTreeSet::new(),

            spare_index,
        }
    }

    fn add(&mut self, more: &BTreeSet<i128>) {
        let listed = Vec::from_iter(&self.ints | more);
        let gaps = listed
            .windows(2)
            .filter(|pair| pair[0].abs_diff(pair[1]) <= MAX_GAP);
        self.ints.extend(
            gaps.flat_map(|pair| pair[0]..pair[1])
                .chain(more.iter().copied()),
        );
    }

    fn far(&self) -> [i128; 2] {
        let largest = self.ints.iter().map(|value| value.saturating_abs()).max();
        let far = largest.unwrap_or(0).saturating_mul(2).saturating_add(FAR);
        [-far, far]
    }

    fn with_probes(&self) -> BTreeSet<i128> {
        let near = |&value: &i128| [value.saturating_sub(1), value, value.saturating_add(1)];
        self.ints.iter().flat_map(near).chain(self.far()).collect()
    }

    /// The values of the terms where one field that `parts` leave open holds one candidate.
    fn derive(
        &self,
        world: &World,
        fields: &[FieldId],
        conditions: &[Obligation],
        parts: &[State],
    ) -> BTreeSet<i128> {
        let (Plan { model, layout, .. }, mut derived) = (world.plan, BTreeSet::new());
        let base = parts.first().cloned().unwrap_or_default();
        for &id in fields
            .iter()
            .filter(|&&id| base.iter().all(|tuple| tuple.0 != id))
        {
            let field = model.field(id);
            let owner = layout.constants.iter().position(|&sig| sig == field.owner);
            let Some(owner) = owner.filter(|_| field.columns == [[Column::Int]]) else {
                continue;
            };
            for value in self.with_probes() {
                let mut later = base.clone();
                later.insert((
                    id,
                    vec![
                        Item::Constant(Atom::new(owner)),
                        Item::Literal(AtomValue::Int(value)),
                    ],
                ));
                derived.extend(values_of_terms(world, &later, conditions));
            }
        }
        derived
    }

    /// The field of a tuple that has a value which no bound would allow.
    fn unbounded(&self, plan: &Plan, (field, items): &(FieldId, Vec<Item>)) -> Option<FieldId> {
        let is_spare = |(column, item): (usize, &Item)| match item {
            Item::Literal(AtomValue::Int(index))
                if column == 1 && plan.model.field(*field).is_seq =>
            {
                *index == self.spare_index
            }
            Item::Literal(AtomValue::Int(value)) => {
                !self.ints.contains(value) && self.far().contains(value)
            }
            Item::Literal(AtomValue::Str(text)) => &**text == SPARE_STRING,
            _ => false,
        };
        items.iter().enumerate().any(is_spare).then_some(*field)
    }
}

/// What `conditions` say of `field` without any obstacle. The other unsettled fields are empty.
fn about_one_field(
    plan: &Plan,
    conditions: &[Obligation],
    settled: &Settled,
    thresholds: &Thresholds,
    field: FieldId,
) -> Vec<Obligation> {
    let others = &(&settled.unsettled - &BTreeSet::from([field]));
    let weakened = conditions
        .iter()
        .map(|own| thresholds.weakened(&own.formula, others));
    let empty = others.iter().map(|&other| {
        let span = plan.model.field(other).span;
        let later = Expr::relation(&plan.model, Relation::Field(other), span).at(When::After);
        Formula::count(Quantifier::No, &later, span)
    });
    let obligation = |formula| Obligation {
        formula,
        ..conditions[0].clone()
    };
    weakened.chain(empty).map(obligation).collect()
}

fn later_path(plan: &Plan, field: FieldId) -> String {
    let field = plan.model.field(field);
    format!("{}.{}'", plan.model.sig(field.owner).name, field.name)
}

fn unsolved(plan: &Plan, obstacle: &Obstacle) -> Diagnostic {
    let path = obstacle
        .fields
        .first()
        .map_or_else(String::new, |&field| later_path(plan, field));
    Diagnostic::error(format!("this arithmetic cannot be solved for `{path}`, so the states that fit cannot be listed"))
        .label(obstacle.span, "any integer might satisfy this")
        .help(format!("bound the field by itself too, to at most {MOST_VALUES_OF_A_FIELD} values, as in `{path} >= 0 and {path} <= n`"))
}

fn no_bound(plan: &Plan, field: FieldId, conditions: &[Obligation]) -> Diagnostic {
    let (path, field) = (later_path(plan, field), plan.model.field(field));
    let is_about_it = |own: &&Obligation| {
        later_fields(&own.formula)
            .iter()
            .any(|&own| plan.model.field(own).span == field.span)
    };
    let place = conditions
        .iter()
        .find(is_about_it)
        .map_or(field.span, |own| own.formula.span());
    Diagnostic::error(format!("nothing bounds `{path}`, so the states that fit cannot be listed"))
        .label(place, "this allows endlessly many values")
        .help(format!("say which it may take, as in `{path} <= mul[2, n]`, or leave it out of the state and say what is known of a result"))
}

fn ints_of(state: &State) -> impl Iterator<Item = i128> {
    state
        .iter()
        .flat_map(|(_, items)| items)
        .filter_map(|item| match item {
            Item::Literal(AtomValue::Int(value)) => Some(*value),
            _ => None,
        })
}

/// The values of the integer terms that have no variable, with `later` as the later state.
fn values_of_terms(world: &World, later: &State, conditions: &[Obligation]) -> Vec<i128> {
    let (after, mut values) = (world.after(later), Vec::new());
    let mut evaluator = world.evaluator(Some(&after));
    for condition in conditions {
        smallscope_plan::walk(&condition.formula, |term, when| match term {
            Child::Int(int) if int.free_vars().is_empty() => {
                let atom = Expr::new(ExprKind::Int(int.clone()), int.span());
                values.extend(evaluator.int(&atom.at(when).summed(int.span())));
            }
            _ => {}
        });
    }
    values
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
