//! What is certain of an expression for every input: how many tuples it has, and what its atoms are.

use std::rc::Rc;

use alloy_lite::{
    BinaryOp, Child, Column, Comparison, Decl, Expr, ExprKind, FieldId, Formula, FormulaKind,
    IntKind, Model, Multiplicity, Quantifier, Relation, SigId, State, TermId, UnaryOp, VarId,
};
use rustc_hash::FxHashMap;
use smallscope_runtime::{Form, Shape};

use crate::forms::{as_field, is_var};
use crate::reads::Reads;

/// The states in which the atoms of a column exist.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Exists {
    /// Integers, strings and the values of enums without data.
    Always,
    /// In this state, and perhaps in the other too.
    In(State),
    #[default]
    Unknown,
}

/// Where the atoms of a column were taken from.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) enum Origin {
    /// A signature, or the owners of a field.
    Signature,
    /// These fields, each with the position of its column.
    Fields(Vec<(FieldId, usize)>),
    #[default]
    Unknown,
}

/// The atoms of one column.
#[derive(Clone, Default)]
pub(super) struct Atoms {
    pub sort: Option<Column>,
    pub exists: Exists,
    pub origin: Origin,
    /// The position of the parameter that is their only owner, directly or not.
    pub owner: Option<usize>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Extent {
    #[default]
    Finite,
    /// Finite but for pairs `a -> a`, as `iden` and `*r` are.
    Reflexive,
    /// It may hold endlessly many integers or strings.
    Infinite,
}

#[derive(Clone, Default)]
pub(super) struct Type {
    pub columns: Vec<Atoms>,
    pub extent: Extent,
    pub is_empty: bool,
    pub is_some: bool,
    /// Whether the other columns determine the last. A set then has at most one atom.
    pub is_functional: bool,
    /// Whether it may hold an integer that neither state does.
    pub is_computed: bool,
    /// For a binary relation: every atom of this signature has an image.
    total_on: Option<SigId>,
    /// Whether each tuple leads from an object to one of which it is the only owner.
    is_owning: bool,
    /// For a set: each atom has an image under this relation, read in this state.
    keys_of: Option<(Expr, State)>,
}

/// A term in a state, with the types of its variables.
pub(super) type Key = (TermId, State, Vec<*const Type>);

/// The types of expressions at one place in a formula. Its user keeps it at the right place.
pub(super) struct Typing<'a> {
    pub model: &'a Model,
    /// None where only a saved state is known.
    pub rust: Option<&'a Reads<'a>>,
    /// Whether the objects are the same in both states, as they are in a step of a sequence.
    pub has_one_heap: bool,
    pub state: State,
    /// The variables in scope, innermost last.
    bound: Vec<(VarId, Rc<Type>)>,
    /// Each entry holds its term, so that no other term can take its id.
    known: FxHashMap<Key, (Expr, Rc<Type>)>,
    variables: FxHashMap<(*const Type, Multiplicity), Rc<Type>>,
    finite: FxHashMap<TermId, Expr>,
}

impl Type {
    pub fn first(&self) -> &Atoms {
        &self.columns[0]
    }

    pub fn last(&self) -> &Atoms {
        &self.columns[self.columns.len() - 1]
    }

    /// Whether it is a set of at most one atom.
    pub fn is_lone(&self) -> bool {
        self.columns.len() == 1 && self.is_functional
    }

    fn of(sort: Column, arity: usize) -> Self {
        let atoms = Atoms {
            sort: Some(sort),
            exists: Exists::Always,
            ..Atoms::default()
        };
        Self {
            columns: vec![atoms; arity],
            ..Self::default()
        }
    }

    fn single(self) -> Self {
        Self {
            is_some: true,
            is_functional: true,
            ..self
        }
    }

    fn computed(self) -> Self {
        Self {
            is_computed: true,
            ..self
        }
    }

    fn with_extent(self, extent: Extent) -> Self {
        Self { extent, ..self }
    }

    /// The type of any subset.
    fn part(&self) -> Self {
        Self {
            is_some: false,
            total_on: None,
            ..self.clone()
        }
    }
}

impl<'a> Typing<'a> {
    pub fn new(model: &'a Model, rust: Option<&'a Reads<'a>>) -> Self {
        Self {
            model,
            rust,
            has_one_heap: false,
            state: State::Before,
            bound: Vec::new(),
            known: FxHashMap::default(),
            variables: FxHashMap::default(),
            finite: FxHashMap::default(),
        }
    }

    /// Where objects that are read here exist.
    pub fn here(&self) -> Exists {
        Exists::In(if self.has_one_heap {
            State::Before
        } else {
            self.state
        })
    }

    pub fn depth(&self) -> usize {
        self.bound.len()
    }

    /// Forgets the variables that were bound since [`Self::depth`] gave `depth`.
    pub fn unbind(&mut self, depth: usize) {
        self.bound.truncate(depth);
    }

    pub fn bind(&mut self, decl: &Decl) {
        let bound = self.of(&decl.bound);
        let variable = || Type {
            extent: Extent::Finite,
            is_some: matches!(decl.multiplicity, Multiplicity::One | Multiplicity::Some),
            is_functional: matches!(decl.multiplicity, Multiplicity::One | Multiplicity::Lone),
            is_computed: bound.is_computed || bound.extent == Extent::Infinite,
            ..bound.part()
        };
        let entry = self
            .variables
            .entry((Rc::as_ptr(&bound), decl.multiplicity));
        let variable = entry.or_insert_with(|| Rc::new(variable()));
        self.bound.push((decl.var, Rc::clone(variable)));
    }

    pub fn key(&self, term: Child) -> Key {
        let types = term
            .free_vars()
            .iter()
            .filter_map(|&var| self.variable(var));
        (term.id(), self.state, types.map(Rc::as_ptr).collect())
    }

    /// A copy of `expr` in which `Int` and `String` mean only the values that the states hold.
    pub fn as_finite(&mut self, expr: &Expr) -> Expr {
        let copy = Expr::new(expr.kind().clone(), expr.span());
        self.finite.insert(copy.id(), copy.clone());
        copy
    }

    /// The Rust shape of one column of a field.
    pub fn shape(&self, field: FieldId, column: usize) -> Option<&'a Shape> {
        let Reads { schema, layout, .. } = self.rust?;
        let (owner, index) = layout.rust_field(self.model, field)?;
        let shape = &schema.sig(owner).fields[index].shape;
        Some(shape.key().filter(|_| column == 1).unwrap_or(shape))
    }

    pub fn is_written(&self, span: alloy_lite::Span) -> bool {
        !self.model.sources.file(span.file).is_library
    }

    pub fn of(&mut self, expr: &Expr) -> Rc<Type> {
        let key = self.key(Child::Expr(expr));
        if let Some((_, known)) = self.known.get(&key) {
            return Rc::clone(known);
        }
        let mut found = self.infer(expr);
        if self.finite.contains_key(&expr.id()) {
            found.extent = Extent::Finite;
        }
        let found = Rc::new(found);
        self.known.insert(key, (expr.clone(), Rc::clone(&found)));
        found
    }

    fn variable(&self, var: VarId) -> Option<&Rc<Type>> {
        let binding = self.bound.iter().rfind(|(bound, _)| *bound == var);
        binding.map(|(_, found)| found)
    }

    fn infer(&mut self, expr: &Expr) -> Type {
        use ExprKind as E;
        let unknown = Type {
            columns: vec![Atoms::default(); expr.arity()],
            ..Type::default()
        };
        match expr.kind() {
            E::Relation { relation, .. } => self.relation(*relation),
            E::Var { var, .. } => (self.variable(*var)).map_or(unknown, |own| Type::clone(own)),
            E::None { .. } => Type {
                is_empty: true,
                is_functional: true,
                ..unknown
            },
            E::Univ => unknown.with_extent(Extent::Infinite),
            E::Iden => unknown.with_extent(Extent::Reflexive),
            E::Ints | E::SeqIndices | E::IntNext => {
                Type::of(Column::Int, expr.arity()).with_extent(Extent::Infinite)
            }
            E::Strings => Type::of(Column::String, 1).with_extent(Extent::Infinite),
            E::Str(_) => Type::of(Column::String, 1).single(),
            E::Int(_) => Type::of(Column::Int, 1).single().computed(),
            E::Interval(..) | E::IntegersIn(_) => Type::of(Column::Int, 1).computed(),
            E::FirstInRows(_) => unknown,
            E::At(state, operand) => {
                let outer = std::mem::replace(&mut self.state, *state);
                let found = self.of(operand);
                self.state = outer;
                Type::clone(&found)
            }
            E::Unary(op, operand) => unary(*op, &self.of(operand)),
            E::Binary(op, left, right) => self.binary(*op, [left, right], expr),
            E::IfElse(_, then, otherwise) => {
                let (then, otherwise) = (self.of(then), self.of(otherwise));
                Type {
                    is_some: then.is_some && otherwise.is_some,
                    is_functional: then.is_functional && otherwise.is_functional,
                    ..self.union(&then, &otherwise)
                }
            }
            E::Comprehension(decls, body) => {
                if let Some(set) = as_extreme(decls, body) {
                    let found = self.of(set);
                    return Type {
                        is_some: found.is_some,
                        is_functional: true,
                        ..found.part()
                    };
                }
                let (depth, mut found) = (self.depth(), None);
                for decl in decls {
                    let bound = self.of(&decl.bound).part();
                    found =
                        Some(found.map_or(bound.clone(), |front| product(&front, &bound).part()));
                    self.bind(decl);
                }
                self.unbind(depth);
                // A later variable's bound may depend on the earlier ones.
                let found = found.unwrap_or(unknown);
                Type {
                    is_functional: found.is_functional && decls.len() == 1,
                    ..found
                }
            }
        }
    }

    fn atoms(&self, union: &[Column], origin: Origin) -> Atoms {
        let is_constant = |column: &Column| match *column {
            Column::Sig(sig) => is_constant(self.model, sig),
            column => column != Column::Univ,
        };
        let sort = match *union {
            [Column::SeqIndex] => Some(Column::Int),
            [only] if only != Column::Univ => Some(only),
            _ => None,
        };
        let exists = match union.iter().all(is_constant) {
            true => Exists::Always,
            false => self.here(),
        };
        Atoms {
            sort,
            exists,
            origin,
            owner: None,
        }
    }

    fn relation(&self, relation: Relation) -> Type {
        let of_sig = |sig| self.atoms(&[Column::Sig(sig)], Origin::Signature);
        match relation {
            Relation::Sig(sig) => {
                let multiplicity = self.model.sig(sig).multiplicity;
                Type {
                    columns: vec![of_sig(sig)],
                    is_some: matches!(multiplicity, Multiplicity::One | Multiplicity::Some),
                    is_functional: matches!(multiplicity, Multiplicity::One | Multiplicity::Lone),
                    ..Type::default()
                }
            }
            Relation::Order(order) => Type {
                columns: vec![of_sig(self.model.order(order).sig); 2],
                is_functional: true,
                ..Type::default()
            },
            Relation::Field(id) => {
                let field = self.model.field(id);
                let is_owned = |column| {
                    self.shape(id, column)
                        .is_some_and(|shape| shape.sig().is_some() && shape.hold.is_sole_owner())
                };
                let parameter = self.rust.and_then(|rust| rust.parameter(id));
                let columns = field.columns.iter().zip(1..).map(|(union, column)| {
                    let origin = match self.shape(id, column) {
                        Some(_) => Origin::Fields(vec![(id, column)]),
                        None => Origin::Signature,
                    };
                    Atoms {
                        owner: parameter.filter(|_| is_owned(column)),
                        ..self.atoms(union, origin)
                    }
                });
                let is_total = field.arity() == 2 && field.multiplicity == Multiplicity::One;
                Type {
                    columns: [of_sig(field.owner)].into_iter().chain(columns).collect(),
                    is_functional: field.is_functional(),
                    total_on: is_total.then_some(field.owner),
                    is_owning: is_owned(field.columns.len()),
                    ..Type::default()
                }
            }
        }
    }

    fn binary(&mut self, op: BinaryOp, operands: [&Expr; 2], whole: &Expr) -> Type {
        let [left, right] = operands.map(|operand| self.of(operand));
        // A finite set leaves finitely many of the pairs `a -> a`, and of a set's atoms.
        let restricted = |set: &Type, relation: &Type| match relation.extent {
            Extent::Infinite if relation.columns.len() > 1 => Extent::Infinite,
            extent => extent.min(set.extent),
        };
        match op {
            BinaryOp::Join => self.join(operands, [&left, &right], whole),
            BinaryOp::Product => product(&left, &right),
            BinaryOp::Union => self.union(&left, &right),
            BinaryOp::Override => Type {
                is_functional: left.is_functional && right.is_functional && whole.arity() > 1,
                ..self.union(&left, &right)
            },
            BinaryOp::Difference => left.part(),
            BinaryOp::DomainRestriction => right.part().with_extent(restricted(&left, &right)),
            BinaryOp::RangeRestriction => left.part().with_extent(restricted(&right, &left)),
            BinaryOp::Intersection => {
                let common = |(ours, theirs): (&Atoms, &Atoms)| Atoms {
                    sort: ours.sort.or(theirs.sort),
                    exists: match ours.exists == theirs.exists {
                        true => ours.exists,
                        false => Exists::Unknown,
                    },
                    ..ours.clone()
                };
                let is_computed = |side: &Type| side.is_computed || side.extent != Extent::Finite;
                Type {
                    columns: left
                        .columns
                        .iter()
                        .zip(&right.columns)
                        .map(common)
                        .collect(),
                    extent: left.extent.min(right.extent),
                    is_functional: left.is_functional || right.is_functional,
                    is_computed: is_computed(&left) && is_computed(&right),
                    ..left.part()
                }
            }
        }
    }

    fn union(&self, left: &Type, right: &Type) -> Type {
        if left.is_empty || right.is_empty {
            return if left.is_empty { right } else { left }.part();
        }
        let columns = left.columns.iter().zip(&right.columns);
        Type {
            columns: columns
                .map(|(ours, theirs)| self.merged(ours, theirs))
                .collect(),
            extent: left.extent.max(right.extent),
            is_some: left.is_some || right.is_some,
            is_computed: left.is_computed || right.is_computed,
            is_owning: left.is_owning && right.is_owning,
            ..Type::default()
        }
    }

    fn merged(&self, ours: &Atoms, theirs: &Atoms) -> Atoms {
        let sort = match (ours.sort, theirs.sort) {
            (Some(Column::Sig(ours)), Some(Column::Sig(theirs))) => (self.model.ancestors(ours))
                .find(|&sig| self.extends(theirs, sig))
                .map(Column::Sig),
            (ours, theirs) => ours.filter(|_| ours == theirs),
        };
        let exists = match (ours.exists, theirs.exists) {
            (Exists::Always, other) | (other, Exists::Always) => other,
            (ours, theirs) if ours == theirs => ours,
            _ => Exists::Unknown,
        };
        let origin = match (&ours.origin, &theirs.origin) {
            (ours, theirs) if ours == theirs => ours.clone(),
            (Origin::Fields(ours), Origin::Fields(theirs)) => {
                let others = theirs.iter().filter(|field| !ours.contains(field));
                Origin::Fields(ours.iter().chain(others).copied().collect())
            }
            _ => Origin::Unknown,
        };
        Atoms {
            sort,
            exists,
            origin,
            owner: ours.owner.filter(|_| ours.owner == theirs.owner),
        }
    }

    fn extends(&self, sig: SigId, ancestor: SigId) -> bool {
        self.model.ancestors(sig).any(|own| own == ancestor)
    }

    fn join(&self, [from, step]: [&Expr; 2], [left, right]: [&Type; 2], whole: &Expr) -> Type {
        let (front, back) = (&left.columns[..from.arity() - 1], &right.columns[1..]);
        let mut columns = [front, back].concat();
        let last = columns.len() - 1;
        if right.is_owning && !back.is_empty() && left.last().exists == right.first().exists {
            columns[last].owner = columns[last].owner.or(left.last().owner);
        }
        let passed_through = |kept: &Atoms, reached: &Atoms| Atoms {
            origin: Origin::Unknown,
            ..self.merged(kept, reached)
        };
        if right.extent == Extent::Reflexive {
            columns[last] = passed_through(left.last(), &columns[last]);
        }
        if left.extent == Extent::Reflexive {
            columns[0] = passed_through(right.first(), &columns[0]);
        }
        let extent = match (left.extent, right.extent) {
            (Extent::Finite, _) if back.is_empty() => Extent::Finite,
            (_, Extent::Finite) if front.is_empty() => Extent::Finite,
            (Extent::Infinite, _) | (_, Extent::Infinite) => Extent::Infinite,
            (ours, theirs) => ours.min(theirs),
        };
        let has_image = match (left.last().sort, right.total_on, &left.keys_of) {
            (Some(Column::Sig(sig)), Some(owner), _) if self.extends(sig, owner) => true,
            (.., Some((table, state))) if is_same([table, step], [*state, self.state]) => true,
            // The plan itself writes an argument or the result as such a join, all at one place.
            _ => {
                let shape = as_field(step).and_then(|field| self.shape(field, 0));
                step.span() == whole.span() && shape.is_some_and(|shape| shape.form == Form::One)
            }
        };
        let is_projection = from.arity() == 2 && step.arity() == 1;
        Type {
            columns,
            extent,
            is_some: left.is_some && has_image,
            is_functional: left.is_functional && right.is_functional && !back.is_empty(),
            is_computed: left.is_computed && !front.is_empty()
                || right.is_computed && !back.is_empty(),
            is_owning: right.is_owning && (left.is_owning || front.is_empty()),
            keys_of: is_projection.then(|| (from.clone(), self.state)),
            ..Type::default()
        }
    }
}

fn unary(op: UnaryOp, operand: &Type) -> Type {
    let mut found = Type {
        is_functional: false,
        ..operand.part()
    };
    if op == UnaryOp::Transpose {
        found.columns.reverse();
        found.is_owning = false;
        return found;
    }
    // `root !in root.^children` asks about identity, whatever fields it follows.
    found.columns[1].origin = Origin::Unknown;
    if op == UnaryOp::ReflexiveClosure {
        found.extent = found.extent.max(Extent::Reflexive);
    }
    found
}

fn product(left: &Type, right: &Type) -> Type {
    let is_finite = left.extent == Extent::Finite && right.extent == Extent::Finite;
    Type {
        columns: [&left.columns[..], &right.columns].concat(),
        extent: if is_finite {
            Extent::Finite
        } else {
            Extent::Infinite
        },
        is_some: left.is_some && right.is_some,
        is_functional: right.is_functional,
        is_computed: left.is_computed || right.is_computed,
        ..Type::default()
    }
}

/// The `s` of `{ i: s | all j: s | i <= j }`, which is how `min[s]` is defined, and `max[s]` likewise.
fn as_extreme<'e>(decls: &'e [Decl], body: &Formula) -> Option<&'e Expr> {
    let ([own], FormulaKind::Quantified(Quantifier::All, others, claim)) = (decls, body.kind())
    else {
        return None;
    };
    let ([other], FormulaKind::Compare(Comparison::LessOrEqual, left, right)) =
        (&others[..], claim.kind())
    else {
        return None;
    };
    let is_read = |decl: &Decl| {
        [left, right]
            .into_iter()
            .any(|side| matches!(side.kind(), IntKind::SumOf(set) if is_var(set, decl.var)))
    };
    let is_one_set = is_same([&own.bound, &other.bound], [State::Before; 2]);
    (is_one_set && is_read(own) && is_read(other)).then_some(&own.bound)
}

/// Whether `sig` holds the same atoms in every state.
fn is_constant(model: &Model, sig: SigId) -> bool {
    let mut children = model.children(sig).peekable();
    model.sig(sig).is_one()
        || model.sig(sig).is_abstract
            && children.peek().is_some()
            && children.all(|child| is_constant(model, child))
}

/// Whether two paths, each read in its state, are spelled alike.
fn is_same(exprs: [&Expr; 2], states: [State; 2]) -> bool {
    use ExprKind as E;
    let [ours, theirs] = exprs;
    match (ours.kind(), theirs.kind()) {
        (E::At(state, inner), _) => is_same([inner, theirs], [*state, states[1]]),
        (_, E::At(state, inner)) => is_same([ours, inner], [states[0], *state]),
        (E::Var { var: ours, .. }, E::Var { var: theirs, .. }) => ours == theirs,
        _ if states[0] == states[1] && ours.id() == theirs.id() => true,
        (
            E::Relation { relation: ours, .. },
            E::Relation {
                relation: theirs, ..
            },
        ) => ours == theirs && states[0] == states[1],
        (E::Binary(BinaryOp::Join, a, b), E::Binary(BinaryOp::Join, c, d)) => {
            is_same([b, d], states) && is_same([a, c], states)
        }
        _ => false,
    }
}
