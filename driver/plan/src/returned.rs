//! What is demanded of a result without being asked: that a test returns `Ok` or `true`, and that
//! the values which it owns meet the invariants of their types.

use alloy_lite::{
    BinaryOp, Decl, Expr, ExprKind, Formula, FormulaKind, FuncId, Model, Multiplicity, Quantifier,
    Relation, SourceFile, Span, State, UnaryOp,
};
use smallscope_runtime::{Form, Shape, SigId, SigKind, Target};

use crate::Obligation;
use crate::bind::Binder;
use crate::conjuncts::{self, in_state};
use crate::exact::terms::helper;
use crate::leaves::combined;
use crate::reads::Reads;

/// Reports quote these lines, as they would a postcondition's.
pub const TEST_FILE: &str = "<what a test must return>";
const RETURNS_OK: &str = "result in Ok'";
const RETURNS_TRUE: &str = "result = True";

/// Ends the name of an invariant's conjunct that is checked on the result.
pub(crate) const OF_THE_RESULT: &str = " of the result";

/// For a function that was not written as a test, and whose `Err` may be a right answer.
pub(crate) const UNREAD_RESULT: &str =
    "no postcondition reads the function's `Result`, so an `Err` passes; to fail on one, unwrap it";

pub(crate) fn add_test_file(model: &mut Model) {
    model.sources.add(SourceFile {
        name: TEST_FILE.to_owned(),
        text: format!("{RETURNS_OK}\n{RETURNS_TRUE}\n"),
        is_library: false,
    });
}

/// The signature of `Ok`, if the function returns a `Result`.
pub fn ok_variant(schema: &smallscope_runtime::Schema) -> Option<SigId> {
    let shape = &schema.sig(SigId::CALL).fields[schema.result()?].shape;
    let of = shape.sig().filter(|_| shape.form == Form::One)?;
    schema
        .sig(of)
        .rust_name
        .starts_with("core::result::Result<")
        .then_some(())?;
    let is_ok = |&sig: &SigId| {
        schema.sig(sig).kind == SigKind::Variant { of } && schema.sig(sig).rust_name == "Ok"
    };
    schema.sig_ids().find(is_ok)
}

impl Binder<'_> {
    /// None unless the function returns a `Result`. The model must have the test file.
    pub(crate) fn returns_ok(&self) -> Option<Obligation> {
        let ok = self.layout.sig(ok_variant(self.spelling.schema)?);
        self.result_is_in("returns Ok", RETURNS_OK, ok)
    }

    /// None unless the function returns a `bool`. The model must have the test file.
    pub(crate) fn returns_true(&self) -> Option<Obligation> {
        let schema = self.spelling.schema;
        let shape = &schema.sig(SigId::CALL).fields[schema.result()?].shape;
        let bools = self
            .layout
            .values(Target::Bool)
            .filter(|_| shape.target == Target::Bool && shape.form == Form::One)?;
        self.result_is_in("returns true", RETURNS_TRUE, bools.values[1])
    }

    fn result_is_in(&self, name: &str, text: &str, sig: alloy_lite::SigId) -> Option<Obligation> {
        let files = self.model.sources.files();
        let file = files.iter().position(|file| file.name == TEST_FILE)?;
        let start = files[file].text.find(text)?;
        let part = |from: usize, to: usize| Span {
            file: alloy_lite::FileId::new(file),
            start: (start + from) as u32,
            end: (start + to) as u32,
        };
        let result = self.argument(self.spelling.schema.result()?, part(0, "result".len()));
        let allowed = Expr::relation(
            self.model,
            Relation::Sig(sig),
            part(text.rfind(' ')? + 1, text.len()),
        );
        let formula = Formula::subset(&result, &allowed.at(State::After), part(0, text.len()));
        Some(Obligation::new(name.to_owned(), formula))
    }
}

/// The conjuncts of an invariant of one object, of each value of its type that the result owns.
pub(crate) fn invariant_of_result(
    binder: &Binder,
    reads: &Reads,
    func: FuncId,
    body: &Formula,
) -> Vec<Obligation> {
    let model = binder.model;
    let owned = match &model.func(func).params[..] {
        [decl] if matches!(decl.multiplicity, Multiplicity::One | Multiplicity::Lone) => {
            owned_by_result(binder, reads, &decl.bound).map(|values| Decl::one(decl.var, values))
        }
        _ => None,
    };
    let Some(decl) = owned else {
        return Vec::new();
    };
    let conjuncts = conjuncts::split(model, func, body).into_iter();
    let of_each = |conjunct: conjuncts::Conjunct| {
        let span = conjunct.formula.span();
        let all = FormulaKind::Quantified(Quantifier::All, vec![decl.clone()], conjunct.formula);
        let name = format!("{}{OF_THE_RESULT}", conjunct.name);
        Obligation::new(name, in_state(State::After, &Formula::new(all, span)))
    };
    conjuncts.map(of_each).collect()
}

/// The outermost objects of the signature `wanted` that the result is, or is the only owner of.
fn owned_by_result(binder: &Binder, reads: &Reads, wanted: &Expr) -> Option<Expr> {
    let Reads {
        schema,
        model,
        layout,
    } = *reads;
    let (
        ExprKind::Relation {
            relation: Relation::Sig(sig),
            ..
        },
        span,
    ) = (wanted.kind(), wanted.span())
    else {
        return None;
    };
    let (sig, result) = (schema.top_level(layout.rust_sig(*sig)?), schema.result()?);
    let univ = Expr::new(ExprKind::Univ, span);
    // The objects that the field's value owns, by column, each with their type.
    let items = |value: &Expr, shape: &Shape| {
        let last = if value.arity() == 2 {
            univ.join(value)
        } else {
            value.clone()
        };
        let keys = shape.key().map(|key| (key, value.join(&univ)));
        let owned = keys
            .into_iter()
            .chain([(shape, last)])
            .filter(|(shape, _)| shape.hold.is_sole_owner());
        Vec::from_iter(owned.filter_map(|(shape, items)| Some((shape.sig()?, items))))
    };
    let roots = items(
        &binder.argument(result, span),
        &schema.sig(SigId::CALL).fields[result].shape,
    );
    let (mut reached, mut steps) = (Vec::from_iter(roots.iter().map(|root| root.0)), Vec::new());
    let (mut next, [from, to]) = (0, helper(model));
    while let Some(&holder) = reached.get(next) {
        let is_new = holder != sig && !reached[..next].contains(&holder);
        next += 1;
        for variant in schema
            .sig_ids()
            .filter(|&own| is_new && schema.top_level(own) == holder)
        {
            let owner = Decl::one(
                from,
                Expr::relation(model, Relation::Sig(layout.sig(variant)), span),
            );
            for (index, field) in schema.sig(variant).fields.iter().enumerate() {
                let relation =
                    Expr::relation(model, Relation::Field(layout.field(variant, index)), span);
                for (held, items) in items(&owner.variable(span).join(&relation), &field.shape) {
                    let decls = vec![owner.clone(), Decl::one(to, items)];
                    steps.push(Expr::new(
                        ExprKind::Comprehension(
                            decls,
                            Formula::new(FormulaKind::Constant(true), span),
                        ),
                        span,
                    ));
                    reached.push(held);
                }
            }
        }
    }
    reached.contains(&sig).then_some(())?;
    let mut all = combined(
        BinaryOp::Union,
        &Vec::from_iter(roots.into_iter().map(|root| root.1)),
    );
    if !steps.is_empty() {
        all = all.join(&Expr::new(
            ExprKind::Unary(UnaryOp::ReflexiveClosure, combined(BinaryOp::Union, &steps)),
            span,
        ));
    }
    Some(Expr::binary(BinaryOp::Intersection, wanted, &all, span))
}
