//! Refusing comparisons that go by an object's identity where that cannot be what is meant.
//!
//! A struct, a tuple or a row is an atom that equals only itself, whatever `PartialEq` says.

use alloy_lite::{
    BinaryOp, Child, Column, Diagnostic, Expr, ExprKind, FieldId, Formula, FormulaKind, IntKind,
    Quantifier, Span, State,
};
use smallscope_runtime::{Container, Form, Hold, Passing, Shape, SigId, SigKind};

use super::typing::{Atoms, Exists, Origin, Typing};
use crate::excerpt;
use crate::extent::leads_to;
use crate::forms::{as_join, in_any_state, is_var};
use crate::reads::Reads;

const EQUALS_ONLY_ITSELF: &str =
    "a struct, a tuple, a row or an enum with data equals only itself, whatever it holds";

/// How two columns meet.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Meeting {
    /// `=`, `in` or `&`.
    Comparison,
    /// `-`.
    Removal,
    /// A join or a restriction, as in `m[k]` or `v.indsOf[e]`.
    Lookup,
}

/// An expression, and one of its columns.
type Side<'e> = (&'e Expr, &'e Atoms);

struct Checker<'t, 'a> {
    typing: &'t mut Typing<'a>,
    rust: &'a Reads<'a>,
    place: Span,
    /// The bodies of the quantifiers around the term.
    binders: &'t [Formula],
}

/// `place` is the nearest text that the user wrote.
pub(super) fn check(
    typing: &mut Typing,
    term: Child,
    place: Span,
    binders: &[Formula],
) -> Result<(), Diagnostic> {
    use {BinaryOp as B, FormulaKind as F};
    let Some(rust) = typing.rust else {
        return Ok(());
    };
    let mut this = Checker {
        typing,
        rust,
        place,
        binders,
    };
    match term {
        Child::Formula(formula) => match formula.kind() {
            F::Equal(left, right) | F::In(left, right) => {
                for (primed, other) in [(left, right), (right, left)] {
                    let is_itself = in_any_state(primed).id() == in_any_state(other).id();
                    if is_itself && this.primed_object(primed).is_some_and(is_never_replaced) {
                        return Err(idle_prime(primed));
                    }
                }
                this.by_column(left, right, Meeting::Comparison)
            }
            F::Count(Quantifier::One | Quantifier::Lone, set) => this.count(set),
            _ => Ok(()),
        },
        Child::Expr(expr) => match expr.kind() {
            ExprKind::Binary(B::Intersection, left, right) => {
                this.by_column(left, right, Meeting::Comparison)
            }
            ExprKind::Binary(B::Difference, left, right) => {
                this.by_column(left, right, Meeting::Removal)
            }
            ExprKind::Binary(
                op @ (B::Join | B::DomainRestriction | B::RangeRestriction | B::Override),
                left,
                right,
            ) => {
                let (ours, theirs) = (this.typing.of(left), this.typing.of(right));
                let is_field = *op == B::Join
                    && right.arity() > 1
                    && theirs.first().origin == Origin::Signature;
                if is_field
                    && theirs.first().exists == this.typing.here()
                    && this.primed_object(left).is_some()
                {
                    return Err(idle_prime(left));
                }
                let ours = if *op == B::Override {
                    ours.first()
                } else {
                    ours.last()
                };
                match is_field {
                    // Whether the objects have that field is asked of each input.
                    true => Ok(()),
                    false => this.meeting((left, ours), (right, theirs.first()), Meeting::Lookup),
                }
            }
            _ => Ok(()),
        },
        Child::Int(int) => match int.kind() {
            IntKind::Cardinality(set) => this.count(set),
            _ => Ok(()),
        },
    }
}

impl<'a> Checker<'_, 'a> {
    fn text(&self, expr: &Expr) -> String {
        excerpt(&self.typing.model.sources, expr.span())
    }

    fn rust_sig(&self, atoms: &Atoms) -> Option<SigId> {
        match atoms.sort {
            Some(Column::Sig(sig)) => self
                .rust
                .layout
                .rust_sig(sig)
                .filter(|&sig| sig != SigId::CALL),
            _ => None,
        }
    }

    /// The fields that the atoms were taken from, each with its column and its Rust shape.
    fn places(&self, atoms: &Atoms) -> Vec<(FieldId, usize, &'a Shape)> {
        let Origin::Fields(fields) = &atoms.origin else {
            return Vec::new();
        };
        let place = |&(field, column): &_| Some((field, column, self.typing.shape(field, column)?));
        fields.iter().filter_map(place).collect()
    }

    /// Whether they are all held inline, and so have no identity across the call.
    fn is_inline(&self, atoms: &Atoms) -> bool {
        let Some(sig) = self
            .rust_sig(atoms)
            .map(|sig| self.rust.schema.top_level(sig))
        else {
            return false;
        };
        let places = self.places(atoms);
        let holders = self
            .rust
            .schema
            .shapes()
            .filter(|shape| shape.sig() == Some(sig));
        let holds = Vec::from_iter(
            holders
                .map(|shape| shape.hold)
                .filter(|&hold| hold != Hold::Borrow),
        );
        let all_inline =
            |holds: &[Hold]| !holds.is_empty() && holds.iter().all(|&hold| hold == Hold::Inline);
        all_inline(&holds) || all_inline(&Vec::from_iter(places.iter().map(|place| place.2.hold)))
    }

    /// Whether the type holds its like, as the nodes of a tree do. Those are told apart by identity.
    fn is_recursive(&self, sig: SigId) -> bool {
        let (schema, top) = (self.rust.schema, self.rust.schema.top_level(sig));
        let variants = schema.sig_ids().filter(|&own| schema.top_level(own) == top);
        let mut held = variants
            .flat_map(|own| &schema.sig(own).fields)
            .filter_map(|field| field.shape.sig());
        held.any(|held| leads_to(schema, held, top))
    }

    /// Whether the field may only borrow its items, as a returned slice does.
    fn may_be_a_view(&self, field: FieldId, exists: Exists) -> bool {
        let schema = self.rust.schema;
        let Some((owner, index)) = self.rust.layout.rust_field(self.typing.model, field) else {
            return false;
        };
        let shape = &schema.sig(owner).fields[index].shape;
        let returned = schema
            .result()
            .and_then(|at| schema.sig(SigId::CALL).fields[at].shape.sig());
        let is_returned = match owner {
            SigId::CALL => Some(index) == schema.result(),
            _ => returned.is_some_and(|start| leads_to(schema, start, schema.top_level(owner))),
        };
        let is_slice =
            shape.form == Form::Seq { length: None } && shape.container == Container::Fixed;
        exists == Exists::In(State::After) && is_returned && is_slice
    }

    /// Whether the place is a set, or the keys of a map, so that no two of its items are equal.
    fn has_distinct_items(&self, field: FieldId, column: usize) -> bool {
        let form = self.typing.shape(field, 0).map(|shape| &shape.form);
        matches!(
            (form, column),
            (Some(Form::Set), _) | (Some(Form::Map { .. }), 1)
        )
    }

    fn by_column(&mut self, left: &Expr, right: &Expr, how: Meeting) -> Result<(), Diagnostic> {
        let (ours, theirs) = (self.typing.of(left), self.typing.of(right));
        let mut pairs = ours.columns.iter().zip(&theirs.columns).rev();
        pairs.try_for_each(|(ours, theirs)| self.meeting((left, ours), (right, theirs), how))
    }

    fn meeting(&mut self, left: Side, right: Side, how: Meeting) -> Result<(), Diagnostic> {
        let (Exists::In(ours), Exists::In(theirs)) = (left.1.exists, right.1.exists) else {
            return Ok(());
        };
        let is_shared = |owner: usize| self.rust.schema.parameters[owner] == Passing::Shared;
        match (ours, theirs) {
            (State::Before, State::After) => self.across_the_call(left, right)?,
            (State::After, State::Before) => self.across_the_call(right, left)?,
            _ => self.in_one_state(left, right, how)?,
        }
        match left.1.owner.zip(right.1.owner) {
            // Only the call can move an object from one parameter to another.
            Some((first, second))
                if first != second && (ours == theirs || is_shared(first) || is_shared(second)) =>
            {
                Err(self.never_one(left.0, right.0))
            }
            _ => Ok(()),
        }
    }

    fn across_the_call(
        &self,
        (earlier, before): Side,
        (later, after): Side,
    ) -> Result<(), Diagnostic> {
        if self.is_variant(earlier) && !self.is_variant(later) {
            let error = Diagnostic::error(
                "this tests a value after the call for a variant before it",
            )
            .label(
                earlier.span(),
                "only the values that had this variant before the call",
            )
            .label(later.span(), "read after the call")
            .help(
                "prime the variant too, as in `result in Ok'`, or put `after` before the formula",
            );
            return Err(match self.is_inline(after) || self.is_inline(before) {
                true => error,
                false => error.help("to ask what the kept objects were, take them from the unprimed enum, as in `(Job & queue.jobs'.elems) in Todo`"),
            });
        }
        if !self.is_inline(before) && !self.is_inline(after) {
            return Ok(());
        }
        let unprimed = |side| self.text(side).replace('\'', "");
        Err(Diagnostic::error("this compares values that never exist in the same state")
            .label(earlier.span(), "read before the call")
            .label(later.span(), "read after the call, so it has none of those")
            .help("an inline value, such as a field or an item that is no pointer, a result, or an argument that is passed by value, has no identity across the call")
            .help(format!("compare what they hold: `({}.byValue)'` with `{}.byValue`", unprimed(later), unprimed(earlier))))
    }

    /// Whether it only names variants of an enum, as a test of a value's variant does.
    fn is_variant(&self, expr: &Expr) -> bool {
        match in_any_state(expr).kind() {
            ExprKind::Binary(BinaryOp::Union, left, right) => {
                self.is_variant(left) && self.is_variant(right)
            }
            &ExprKind::Relation {
                relation: alloy_lite::Relation::Sig(sig),
                ..
            } => (self.rust.layout.rust_sig(sig)).is_some_and(|sig| {
                matches!(self.rust.schema.sig(sig).kind, SigKind::Variant { .. })
            }),
            _ => false,
        }
    }

    fn in_one_state(&mut self, left: Side, right: Side, how: Meeting) -> Result<(), Diagnostic> {
        let (ours, theirs) = (self.places(left.1), self.places(right.1));
        let is_owned = |&(field, _, shape): &(FieldId, usize, &Shape)| {
            shape.hold.is_sole_owner() && !self.may_be_a_view(field, left.1.exists)
        };
        let are_owned = ours.iter().chain(&theirs).all(is_owned);
        let Some(sig) = self
            .rust_sig(left.1)
            .filter(|_| are_owned && !ours.is_empty() && !theirs.is_empty())
        else {
            return Ok(());
        };
        let is_inline = self.is_inline(left.1) || self.is_inline(right.1);
        let is_common = |place: &&(FieldId, usize, _)| {
            theirs
                .iter()
                .any(|other| (other.0, other.1) == (place.0, place.1))
        };
        let Some(&(field, column, shape)) = ours.iter().find(is_common) else {
            // Boxes in two fields are compared for their identity, as when a spec forbids sharing.
            return if is_inline {
                Err(self.never_one(left.0, right.0))
            } else {
                Ok(())
            };
        };
        let variables = [left.0, right.0].map(|side| match *side.kind() {
            ExprKind::Var { var, .. } => Some(var),
            _ => None,
        });
        let has_variable = variables.iter().any(Option::is_some);
        let are_single = self.typing.of(left.0).is_lone() && self.typing.of(right.0).is_lone();
        let is_identity = match (how, variables) {
            (Meeting::Removal, _) if self.typing.of(right.0).is_lone() => true,
            _ if self.has_distinct_items(field, column)
                && (has_variable || self.rust.parameter(field).is_some()) =>
            {
                true
            }
            (_, [Some(_), Some(second)]) if self.is_disj(second) => true,
            _ if has_variable
                && are_single
                && variables
                    .into_iter()
                    .flatten()
                    .all(|var| self.reads_a_field_of(var)) =>
            {
                true
            }
            _ if self.is_recursive(sig) => has_variable || !is_inline || how != Meeting::Comparison,
            // `v.hasDups` looks each item up, as a search for where a box went does.
            _ => {
                shape.hold == Hold::Arena
                    || !is_inline
                        && has_variable
                        && !self
                            .typing
                            .model
                            .sources
                            .text(self.place)
                            .contains("hasDups")
            }
        };
        match is_identity {
            true => Ok(()),
            false => Err(Diagnostic::error("this tells values apart even if they are equal")
                .label(self.place, EQUALS_ONLY_ITSELF)
                .help(self.by_value(left.0, right.0))
                .help("to mean two different items, declare them with `disj`, or compare their indices")),
        }
    }

    /// Whether the comparison at hand stands for the `disj` in the declaration of `var`.
    fn is_disj(&self, var: alloy_lite::VarId) -> bool {
        let (name, place) = (self.typing.model.var(var).span, self.place);
        name.file == place.file && (place.start..place.end).contains(&name.start)
    }

    /// In `a.key = b.key => a = b`, the fields stand for the content, and so `=` for identity.
    fn reads_a_field_of(&self, var: alloy_lite::VarId) -> bool {
        let mut is_read = false;
        for body in self.binders {
            Child::Formula(body).for_each_descendant(&mut |term| {
                is_read |= matches!(term, Child::Expr(expr) if as_join(expr).is_some_and(|(left, right)| is_var(left, var) || is_var(right, var)));
            });
        }
        is_read
    }

    fn by_value(&self, left: &Expr, right: &Expr) -> String {
        let is_named = |side: &&Expr| self.typing.is_written(side.span());
        let sides = [left, right].into_iter().filter(is_named);
        let sides = Vec::from_iter(sides.map(|side| format!("`{}.byValue`", self.text(side))));
        match sides.is_empty() {
            true => "to go by what they hold, put `.byValue` after them".to_owned(),
            false => format!("to go by what they hold, write {}", sides.join(" and ")),
        }
    }

    fn never_one(&self, left: &Expr, right: &Expr) -> Diagnostic {
        let place = |side: &Expr| {
            if self.typing.is_written(side.span()) {
                side.span()
            } else {
                self.place
            }
        };
        Diagnostic::error("this compares values that are never the same atom")
            .label(place(left), "these have one owner")
            .label(place(right), "and these have another")
            .help(EQUALS_ONLY_ITSELF)
            .help(self.by_value(left, right))
    }

    /// Refuses `#v.elems` and `#users.id`, which seem to count the different values.
    fn count(&mut self, set: &Expr) -> Result<(), Diagnostic> {
        let found = self.typing.of(set);
        let is_path = set.arity() == 1 && as_join(in_any_state(set)).is_some();
        let (places, atoms) = (self.places(found.first()), found.first());
        let may_repeat = places
            .iter()
            .any(|&(field, column, _)| !self.has_distinct_items(field, column));
        let is_value = self.is_inline(atoms)
            && self
                .rust_sig(atoms)
                .is_some_and(|sig| !self.is_recursive(sig));
        let is_declared = self.typing.model.sources.text(self.place).contains(':');
        if !is_path || found.is_lone() || !may_repeat || !is_value || is_declared {
            return Ok(());
        }
        let text = self.text(set);
        Err(Diagnostic::error("this counts equal values more than once")
            .label(self.place, EQUALS_ONLY_ITSELF)
            .help(format!("the different values are `{text}.byValue`; to count all, count what holds them, as in `#v`")))
    }

    /// How the function takes `expr` and its shape, if it is a primed parameter that holds one object.
    fn primed_object(&self, expr: &Expr) -> Option<(Passing, &'a Shape)> {
        let field = crate::forms::as_field(as_join(in_any_state(expr))?.1)?;
        let passing = self.rust.schema.parameters[self.rust.parameter(field)?];
        let (ExprKind::At(marked, operand), shape) = (expr.kind(), self.typing.shape(field, 0)?)
        else {
            return None;
        };
        let is_primed = match passing {
            // It has a mark of its own, under the prime.
            Passing::Value => matches!(operand.kind(), ExprKind::At(..)),
            Passing::Shared | Passing::Mutable => shape.hold != Hold::Inline,
        };
        let is_object =
            shape.sig().is_some() && !shape.form.is_collection() && !self.typing.has_one_heap;
        (is_primed && *marked != self.typing.state && is_object).then_some((passing, shape))
    }
}

/// A `&mut Box<T>` has the shape of a `&mut T`, and so counts.
fn is_never_replaced((passing, shape): (Passing, &Shape)) -> bool {
    match passing {
        Passing::Value => true,
        Passing::Shared => shape.form == Form::One,
        Passing::Mutable => shape.form == Form::One && shape.hold == Hold::Box,
    }
}

fn idle_prime(expr: &Expr) -> Diagnostic {
    Diagnostic::error("this prime reads none of the object's fields in the other state")
        .label(expr.span(), "this names the object, not what it holds")
        .help("prime the whole expression, as in `(list.len)'` or `(list.byValue)'`, or put `after` before a predicate")
        .help("to mean the object itself, as where a `&mut Box` is replaced, write `(Node' & node')`")
}
