//! Internal to smallscope: reads Alloy text into a typed model, and evaluates it.
//!
//! Its interface may change in any release. Depend on `smallscope` instead.

mod diagnostic;
mod document;
mod eval;
mod index;
mod instance;
pub mod limits;
mod model;
mod resolve;
mod source;
mod suggest;
mod syntax;
mod term;
pub mod words;

pub use diagnostic::{Diagnostic, Label, Severity};
pub use document::{DeclaredSig, Document, LoadError, MalformedText, decode, load};
pub use eval::*;
pub use instance::{Atom, AtomValue, Instance, TupleSet, Universe};
pub use model::*;
pub use source::{FileId, SourceFile, Sources, Span};
pub use syntax::is_keyword;
pub use term::*;
