//! Expressions for the places in a state: the arguments, and the fields along a path from an object.

use smallscope_runtime::{Field, Form, Shape, SigId, SigKind, Target};

use super::Writer;

use crate::candidate::{Candidate, Column, Kind, Role, quantified};

/// An argument, or a field that a path of single objects leads to.
#[derive(Clone)]
pub struct Member<'s> {
    pub expr: String,
    pub field: &'s Field,
    /// The object that has the field, and its signature.
    pub owner: Option<(String, SigId)>,
    /// Whether it is one object, whose fields are members too.
    pub is_opened: bool,
}

/// Members that are read under one quantifier, or none.
pub struct Locale<'s> {
    pub variables: String,
    /// A formula that mentions those variables and is true.
    pub mention: String,
    pub members: Vec<Member<'s>>,
}

impl<'s> Member<'s> {
    pub fn shape(&self) -> &'s Shape {
        &self.field.shape
    }

    pub fn is_single(&self) -> bool {
        !self.shape().form.is_collection()
    }

    pub fn is_number(&self) -> bool {
        self.shape().form == Form::One && is_int(self.shape())
    }
}

pub fn is_int(shape: &Shape) -> bool {
    matches!(shape.target, Target::Int { .. })
}

/// Whether a spec sees one type in both.
pub fn is_alike(first: &Shape, second: &Shape) -> bool {
    first.target == second.target || is_int(first) && is_int(second)
}

impl<'a> Writer<'a> {
    pub(super) fn name(&self, sig: SigId) -> &'a str {
        &self.point.schema.sig(sig).name
    }

    pub(super) fn propose(&mut self, kind: Kind, formula: String) -> &mut Candidate {
        self.made.candidates.push_mut(Candidate::new(kind, formula))
    }

    /// Proposes `body` for every binding of the locale. Only one that meets `test` is evidence.
    pub(super) fn propose_in(
        &mut self,
        locale: &Locale,
        kind: Kind,
        body: &str,
        test: Option<&str>,
    ) -> &mut Candidate {
        let test = test.or((!locale.variables.is_empty()).then_some(&locale.mention));
        let candidate = self.propose(kind, quantified("all", &locale.variables, body));
        candidate.evidence = test.map(|test| quantified("some", &locale.variables, test));
        candidate
    }

    pub(super) fn arguments(&self, roots: &[&'a Field]) -> Locale<'a> {
        let mut members = Vec::new();
        for &root in roots {
            self.open(
                self.point.variable(root).to_owned(),
                root,
                None,
                &mut members,
            );
        }
        Locale {
            variables: String::new(),
            mention: String::new(),
            members,
        }
    }

    /// The members of `object`, whose signature is `sig`.
    pub(super) fn members(&self, object: &str, sig: SigId) -> Vec<Member<'a>> {
        let mut members = Vec::new();
        for field in &self.point.schema.sig(sig).fields {
            let owner = Some((object.to_owned(), sig));
            self.open(
                format!("{object}.@{}", field.name),
                field,
                owner,
                &mut members,
            );
        }
        members
    }

    fn open(
        &self,
        expr: String,
        field: &'a Field,
        owner: Option<(String, SigId)>,
        members: &mut Vec<Member<'a>>,
    ) {
        let shape = &field.shape;
        let opened = shape.sig().filter(|&sig| {
            let is_part = shape.hold.is_sole_owner() && !self.graph.is_recursive(sig);
            shape.form == Form::One && !self.is_enum(sig) && (owner.is_none() || is_part)
        });
        let inner = opened.map(|sig| self.members(&expr, sig));
        members.push(Member {
            expr,
            field,
            owner,
            is_opened: opened.is_some(),
        });
        members.extend(inner.into_iter().flatten());
    }

    /// A call may give such an object another variant, which to the solver makes it another object.
    pub(super) fn is_enum(&self, sig: SigId) -> bool {
        matches!(self.point.schema.sig(sig).kind, SigKind::Enum { .. })
    }

    /// A struct itself, or an enum's variants.
    pub(super) fn variants(&self, sig: SigId) -> Vec<SigId> {
        match self.point.schema.sig(sig).kind {
            SigKind::Enum { variants } => (1..=variants).map(|own| SigId(sig.0 + own)).collect(),
            _ => vec![sig],
        }
    }

    /// Those of `objects` that are in `sig`.
    pub(super) fn narrowed(&self, objects: &str, sig: SigId) -> String {
        match self.point.schema.top_level(sig) == sig {
            true => objects.to_owned(),
            false => format!("({objects} & {})", self.name(sig)),
        }
    }

    /// The items of a field with this shape, and before them its keys.
    pub(super) fn contents(&self, expr: &str, shape: &'a Shape) -> Vec<(String, &'a Shape)> {
        match &shape.form {
            Form::Seq { .. } => vec![(self.words.items(expr), shape)],
            Form::Map { key } => vec![
                (format!("{expr}.univ"), key),
                (format!("{expr}[univ]"), shape),
            ],
            _ => vec![(expr.to_owned(), shape)],
        }
    }

    pub(super) fn items(&self, member: &Member<'a>) -> String {
        let mut contents = self.contents(&member.expr, member.shape());
        contents.swap_remove(contents.len() - 1).0
    }

    /// The name by which a check sets the member's values.
    pub(super) fn slot(&self, member: &Member) -> String {
        match member.owner {
            Some((_, sig)) => format!("{}.{}", self.name(sig), member.field.name),
            None => member.field.name.clone(),
        }
    }

    /// For each variant or value that an item or one of its fields may have, how many items do.
    /// A field may store such a count, as a slab's `len` does.
    pub(super) fn counts_by_case(&mut self, members: &[Member<'a>]) -> Vec<String> {
        let (mut counted, mut groups) = (Vec::new(), Vec::new());
        for member in members.iter().filter(|member| !member.is_single()) {
            let (expr, shape) = (&member.expr, member.shape());
            for case in self.cases(shape.target) {
                counted.push(match shape.form {
                    Form::Set => format!("({expr} & {case})"),
                    _ => format!("{expr}.{case}"),
                });
            }
            groups.extend(shape.sig().map(|sig| (self.items(member), sig)));
        }
        for root in members.iter().filter(|member| member.owner.is_none()) {
            for own in self.populations(root.field) {
                if self.graph.is_recursive(own.sig) {
                    let cases = self.cases(Target::Sig(own.sig)).into_iter();
                    counted.extend(cases.map(|case| format!("({} & {case})", own.expr)));
                    groups.push((own.expr, own.sig));
                }
            }
        }
        let m = &self.words.m;
        for (items, sig) in groups {
            for field in self.members(m, sig).iter().filter(|own| own.is_single()) {
                let (expr, cases) = (&field.expr, self.cases(field.shape().target));
                let mut tests =
                    Vec::from_iter(cases.iter().map(|case| format!("some {expr} & {case}")));
                if field.shape().form == Form::Lone {
                    tests.extend([format!("some {expr}"), format!("no {expr}")]);
                }
                counted.extend(
                    tests
                        .iter()
                        .map(|test| format!("{{ {m}: {items} | {test} }}")),
                );
            }
        }
        counted.iter().map(|set| format!("#{set}")).collect()
    }

    /// The integers among `members`, and the sizes of their collections and of what they reach.
    pub(super) fn columns(&mut self, members: &[Member<'a>]) -> Vec<Column> {
        let mut columns = Vec::new();
        for member in members {
            if member.is_number() {
                columns.push(Column {
                    slot: Some(self.slot(member)),
                    ..Column::new(member.expr.clone(), Role::Stored)
                });
            } else if !member.is_single() {
                columns.push(Column::new(format!("#{}", member.expr), Role::Size));
            }
        }
        for root in members.iter().filter(|member| member.owner.is_none()) {
            let all = self.populations(root.field).into_iter();
            let linked = all.filter(|own| self.graph.is_recursive(own.sig));
            columns.extend(linked.map(|own| Column::new(format!("#{}", own.expr), Role::Size)));
        }
        columns
    }
}
