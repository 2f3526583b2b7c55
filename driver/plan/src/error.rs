//! Why a spec could not be read, or a check could not be run.

use std::fmt;

use alloy_lite::{Diagnostic, Sources};

/// A bad spec or bad settings. A counterexample is not an error.
///
/// It prints as rustc's errors do, with the spec's lines and carets.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    sources: Sources,
    diagnostics: Vec<Diagnostic>,
    /// What another process made of its own.
    rendered: Option<String>,
    is_of_the_scope: bool,
    is_too_costly: bool,
}

impl Error {
    /// An error that points at no place in a spec.
    #[doc(hidden)]
    pub fn new(message: impl Into<String>) -> Self {
        Self::at(Diagnostic::error(message), &Sources::default())
    }

    #[doc(hidden)]
    pub fn at(diagnostic: Diagnostic, sources: &Sources) -> Self {
        Self::all(vec![diagnostic], sources.clone())
    }

    #[doc(hidden)]
    pub fn all(diagnostics: Vec<Diagnostic>, sources: Sources) -> Self {
        Self(Box::new(Details {
            sources,
            diagnostics,
            rendered: None,
            is_of_the_scope: false,
            is_too_costly: false,
        }))
    }

    /// An error that another process has put into words.
    #[doc(hidden)]
    pub fn rendered(text: String) -> Self {
        let mut error = Self::all(Vec::new(), Sources::default());
        error.0.rendered = Some(text);
        error
    }

    /// Marks it as one of listing a scope's inputs, rather than of running or judging one.
    #[doc(hidden)]
    pub fn of_the_scope(mut self) -> Self {
        self.0.is_of_the_scope = true;
        self
    }

    #[doc(hidden)]
    pub fn is_of_the_scope(&self) -> bool {
        self.0.is_of_the_scope
    }

    #[doc(hidden)]
    pub fn too_costly_if(mut self, is_too_costly: bool) -> Self {
        self.0.is_too_costly = is_too_costly;
        self
    }

    /// Whether an input could not be judged only because that takes too many steps or integers,
    /// or arithmetic beyond an `i128`.
    #[doc(hidden)]
    pub fn is_too_costly(&self) -> bool {
        self.0.is_too_costly
    }

    /// The text that `Display` gives, with ANSI colours if `color` is true.
    pub fn render(&self, color: bool) -> String {
        let render = |diagnostic: &Diagnostic| diagnostic.render(&self.0.sources, color);
        let rendered: Vec<String> = self.0.diagnostics.iter().map(render).collect();
        let text = self.0.rendered.clone();
        text.unwrap_or_else(|| rendered.join("\n\n"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

/// `unwrap` and `?` in a test print this form, so it is the readable one too.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Error {}

#[doc(hidden)]
impl From<alloy_lite::LoadError> for Error {
    fn from(error: alloy_lite::LoadError) -> Self {
        Self::all(error.diagnostics, error.sources)
    }
}

#[doc(hidden)]
impl From<smallscope_runtime::SetupError> for Error {
    fn from(error: smallscope_runtime::SetupError) -> Self {
        Self::new(error.0)
    }
}
