//! A file as it was written, before any name has a meaning.

use crate::{BinaryOp, CommandKind, IntOp, Multiplicity, Quantifier, Span, UnaryOp};

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Debug, Default)]
pub struct File {
    pub header: Option<Header>,
    /// The written ones, then those that `enum` and `seq` imply.
    pub opens: Vec<Open>,
    pub sigs: Vec<Sig>,
    pub funcs: Vec<Func>,
    pub macros: Vec<Macro>,
    pub facts: Vec<Claim>,
    pub assertions: Vec<Claim>,
    pub commands: Vec<Command>,
}

impl File {
    /// Whether it has no paragraph.
    pub fn is_empty(&self) -> bool {
        self.opens.is_empty()
            && self.sigs.is_empty()
            && self.funcs.is_empty()
            && self.macros.is_empty()
            && self.facts.is_empty()
            && self.assertions.is_empty()
            && self.commands.is_empty()
    }
}

#[derive(Debug)]
pub struct Header {
    pub path: Name,
    pub params: Vec<ModuleParam>,
}

#[derive(Debug)]
pub struct ModuleParam {
    pub name: Name,
    pub is_exact: bool,
}

#[derive(Debug)]
pub struct Open {
    pub path: Name,
    pub args: Vec<Name>,
    pub alias: Option<Name>,
    pub is_private: bool,
}

impl Open {
    /// What qualifies the names of the opened module.
    pub fn qualifier(&self) -> &str {
        let path = &self.path.text;
        match &self.alias {
            Some(alias) => &alias.text,
            None => path.rsplit('/').next().unwrap_or(path),
        }
    }
}

#[derive(Debug)]
pub struct Sig {
    pub names: Vec<Name>,
    pub parent: Parent,
    pub multiplicity: Multiplicity,
    pub is_abstract: bool,
    pub is_private: bool,
    pub is_enum: bool,
    pub fields: Vec<Decl>,
    pub fact: Option<Expr>,
}

#[derive(Debug)]
pub enum Parent {
    TopLevel,
    Extends(Name),
    Subset { of: Vec<Name>, is_exact: bool },
}

#[derive(Debug)]
pub struct Func {
    pub name: Name,
    /// A receiver comes first, as a declaration of `this`.
    pub params: Vec<Decl>,
    /// `None` for a predicate.
    pub returns: Option<Expr>,
    pub body: Expr,
    pub is_private: bool,
    /// The `Sig` of `fun Sig::name`.
    pub paper_receiver: Option<Name>,
}

#[derive(Debug)]
pub struct Macro {
    pub name: Name,
    pub params: Vec<Name>,
    pub body: Expr,
    pub is_private: bool,
}

/// A fact or an assertion.
#[derive(Debug)]
pub struct Claim {
    pub name: Option<Name>,
    pub body: Expr,
}

#[derive(Debug)]
pub struct Command {
    pub kind: CommandKind,
    pub span: Span,
    pub label: Option<Name>,
    pub goal: Goal,
    pub scope: Scope,
    pub expect: Option<Number>,
}

#[derive(Debug)]
pub enum Goal {
    Named(Name),
    Block(Expr),
}

#[derive(Debug, Default)]
pub struct Scope {
    pub overall: Option<Number>,
    pub entries: Vec<ScopeEntry>,
}

#[derive(Debug)]
pub struct ScopeEntry {
    pub is_exact: bool,
    pub count: Number,
    /// A signature, or one of the words `Int`, `int`, `seq` and `String`.
    pub target: Name,
}

#[derive(Clone, Copy, Debug)]
pub struct Number {
    pub value: i128,
    pub span: Span,
}

#[derive(Debug)]
pub struct Decl {
    pub names: Vec<Name>,
    pub bound: Expr,
    pub is_private: bool,
    /// `disj a, b: e`.
    pub names_are_disjoint: bool,
    /// `f: disj e`.
    pub values_are_disjoint: bool,
    /// `f = e`.
    pub is_definition: bool,
}

#[derive(Debug)]
pub struct Expr {
    pub kind: Box<Kind>,
    pub span: Span,
    /// The span with any parentheses around it.
    pub extent: Span,
    pub depth: usize,
}

#[derive(Debug)]
pub enum Kind {
    Name(String),
    /// `@name`: a field, without the implicit `this`.
    RawName(String),
    Number(i128),
    Str(String),
    Unary(Prefix, Expr),
    Prime(Expr),
    Binary(Infix, Expr, Expr),
    /// Two or more operands of an associative operator.
    Chain(Associative, Vec<Expr>),
    IfElse(Expr, Expr, Expr),
    /// `target[arguments]`.
    Apply(Expr, Vec<Expr>),
    Block(Vec<Expr>),
    Bind(Binder, Vec<Decl>, Expr),
    Let(Vec<(Name, Expr)>, Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prefix {
    Not,
    After,
    No,
    /// A test of size, or a multiplicity if it starts a bound.
    Multiplicity(Multiplicity),
    Seq,
    Cardinality,
    Sum,
    Relational(UnaryOp),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Infix {
    Iff,
    Implies,
    Compare { test: Test, is_negated: bool },
    Arithmetic(IntOp),
    Arrow(Multiplicity, Multiplicity),
    Relational(BinaryOp),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Associative {
    And,
    Or,
    Union,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    In,
    Equal,
    Less,
    Greater,
    AtMost,
    AtLeast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binder {
    Quantifier(Quantifier),
    Sum,
    Comprehension,
}
