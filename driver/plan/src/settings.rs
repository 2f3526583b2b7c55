//! What decides a check's inputs, and the builder methods that `Check` and `Inputs`
//! share.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use smallscope_runtime::{Literal, Predicate};

use crate::ranges::Range;
use crate::slots::SlotId;

pub const DEFAULT_SCOPE: usize = 5;
/// The most values that one field may take.
pub const MAX_VALUES: usize = 1024;

#[derive(Clone)]
pub enum SpecSource {
    File(PathBuf),
    Text { name: String, text: String },
}

#[derive(Clone)]
pub struct Settings {
    pub spec: Option<SpecSource>,
    pub invariants: Vec<String>,
    pub pres: Vec<String>,
    pub posts: Vec<String>,
    pub rust_pres: Vec<Predicate>,
    pub allows_leaks: bool,
    /// Whether the function was written as a test, so that a returned `Err` or `false` is a failure.
    pub is_test: bool,
    pub scope: usize,
    /// Whether the user has set `scope`. If not, a check chooses it by the number of inputs.
    pub has_scope: bool,
    /// By the name of a type, field or parameter. Later entries win.
    pub scopes: Vec<(String, usize)>,
    pub values: Vec<(String, Vec<Literal>)>,
    /// The values that a stage after the scope gives a slot, in place of all the above.
    pub stage_values: BTreeMap<SlotId, BTreeSet<Literal>>,
    /// Whether each parameter may reach the scope, rather than all of them together.
    pub is_scope_per_parameter: bool,
    /// Whether to ask the solver for the bounds of fields. At a sample's size that takes seconds.
    pub finds_bounds: bool,
}

impl Settings {
    /// Makes plans give the slot of `range` exactly its values. Keys and tokens follow the scope.
    pub(crate) fn fix(&mut self, range: &Range) {
        if !range.is_enumerated() && !range.slot.shape.target.is_relative() {
            self.stage_values
                .insert(range.slot.id(), range.values.clone());
        }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            spec: None,
            invariants: Vec::new(),
            pres: Vec::new(),
            posts: Vec::new(),
            rust_pres: Vec::new(),
            allows_leaks: false,
            is_test: false,
            scope: DEFAULT_SCOPE,
            has_scope: false,
            scopes: Vec::new(),
            values: Vec::new(),
            stage_values: BTreeMap::new(),
            is_scope_per_parameter: false,
            finds_bounds: true,
        }
    }
}

/// A value that a field can be given: a number, a `bool`, a `char` or a string.
///
/// It cannot be implemented outside this crate.
pub trait Scalar: sealed::IntoLiteral {}

pub mod sealed {
    pub trait IntoLiteral {
        fn into_literal(self) -> smallscope_runtime::Literal;
    }
}

macro_rules! scalars {
    ($($($scalar:ty),+ => $convert:expr;)+) => {$($(
        impl Scalar for $scalar {}

        impl sealed::IntoLiteral for $scalar {
            fn into_literal(self) -> Literal {
                $convert(self)
            }
        }
    )+)+};
}

scalars! {
    i8, i16, i32, i64, u8, u16, u32, u64, bool => |value| Literal::Int(i128::from(value));
    isize, usize, char => |value| Literal::Int(value as i128);
    i128 => Literal::Int;
    u128 => |value: u128| value.try_into().map_or_else(|_| Literal::Text(value.to_string()), Literal::Int);
    f32, f64 => |value| Literal::Text(smallscope_runtime::Float::from(value).to_string());
    &str => |value| Literal::Text(String::from(value));
    String => Literal::Text;
}

#[doc(hidden)]
impl Scalar for Literal {}

impl sealed::IntoLiteral for Literal {
    fn into_literal(self) -> Literal {
        self
    }
}

/// The methods of a builder that has a field `settings`.
#[macro_export]
macro_rules! input_settings {
    () => {
        /// Reads the spec from a file. With no spec, the Rust types alone give the inputs.
        #[must_use]
        pub fn spec(mut self, path: impl Into<std::path::PathBuf>) -> Self {
            self.settings.spec = Some($crate::settings::SpecSource::File(path.into()));
            self
        }

        /// Takes the spec's text. Messages call it `name`.
        #[must_use]
        pub fn spec_text(mut self, name: &str, text: &str) -> Self {
            let (name, text) = (name.to_owned(), text.to_owned());
            self.settings.spec = Some($crate::settings::SpecSource::Text { name, text });
            self
        }

        /// Adds a predicate of the spec that every input satisfies.
        #[must_use]
        pub fn pre(mut self, predicate: &str) -> Self {
            self.settings.pres.push(predicate.to_owned());
            self
        }

        /// Allows up to `scope` objects of each type and items in each collection, and the
        /// integers `0..scope`. By default a check takes the largest scope, up to 8, that has at
        /// most 20,000 inputs, and a list of inputs takes 5.
        #[must_use]
        pub fn scope(mut self, scope: usize) -> Self {
            (self.settings.scope, self.settings.has_scope) = (scope, true);
            self
        }

        /// Sets the scope of one type (`"Node"`), or the most items of one collection, which is
        /// a field (`"Stack.items"`) or a parameter.
        #[must_use]
        pub fn scope_of(mut self, name: &str, scope: usize) -> Self {
            self.settings.scopes.push((name.to_owned(), scope));
            self
        }

        /// Sets the values of a field (`"Node.elem"`), a parameter, a map's keys
        /// (`"Cache.entries.keys"`), or everything of a primitive type (`"i32"`).
        #[must_use]
        pub fn values(
            mut self,
            name: &str,
            values: impl IntoIterator<Item = impl $crate::settings::Scalar>,
        ) -> Self {
            use $crate::settings::{MAX_VALUES, sealed::IntoLiteral};
            // One too many is enough to refuse them, however long the range is.
            let values = values.into_iter().take(MAX_VALUES + 1);
            let literals = values.map(IntoLiteral::into_literal).collect();
            self.settings.values.push((name.to_owned(), literals));
            self
        }
    };
}
