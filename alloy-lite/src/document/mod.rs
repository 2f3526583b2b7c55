//! A spec's files, parsed and ready to resolve. Only this module reads the disk.

pub(crate) mod library;
mod loader;
mod text;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::limits::{MAX_ERRORS, MAX_SOURCE_BYTES};
use crate::syntax::{self, ast};
use crate::{Body, Diagnostic, Model, SourceFile, Sources, Span, resolve};
use loader::Loader;
pub(crate) use loader::too_many_modules;
pub use text::{MalformedText, decode};

crate::index_type!(
    /// A parsed file in a [`Document`].
    pub(crate) UnitId
);

/// Why a spec did not load.
#[derive(Clone)]
pub struct LoadError {
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
}

/// A parsed main file with the modules that it opens.
#[derive(Clone, Debug)]
pub struct Document {
    pub(crate) sources: Sources,
    pub(crate) units: Vec<Arc<Unit>>,
    pub(crate) main: UnitId,
    pub(crate) appended: Vec<UnitId>,
    /// `util/integer`, which is always open.
    pub(crate) integer: UnitId,
    /// See [`Document::for_code`].
    pub(crate) is_for_code: bool,
}

#[derive(Debug)]
pub(crate) struct Unit {
    pub origin: Origin,
    pub syntax: ast::File,
    /// What each of its `open`s names.
    pub opens: Vec<UnitId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Library(&'static str),
    File(PathBuf),
    Text,
}

/// A signature, enum or enum value that the user wrote.
#[derive(Clone, Debug)]
pub struct DeclaredSig {
    pub name: String,
    pub span: Span,
    pub fields: Vec<String>,
}

/// Parses and resolves a spec that opens only library modules.
pub fn load(name: &str, text: &str) -> Result<Model, LoadError> {
    Document::parse(name, text)?.resolve()
}

impl Document {
    /// Reads a spec or a Markdown file, and the modules beside it.
    pub fn read(path: &Path) -> Result<Self, LoadError> {
        let text =
            loader::read(path).map_err(|error| LoadError::new(Sources::default(), vec![error]))?;
        Self::new(Origin::of_file(path), &path.display().to_string(), &text)
    }

    /// Parses a spec that opens only library modules.
    pub fn parse(name: &str, text: &str) -> Result<Self, LoadError> {
        Self::new(Origin::Text, name, text)
    }

    fn new(origin: Origin, name: &str, text: &str) -> Result<Self, LoadError> {
        let mut document = Self {
            sources: Sources::default(),
            units: Vec::new(),
            main: UnitId::default(),
            appended: Vec::new(),
            integer: UnitId::default(),
            is_for_code: false,
        };
        document.main = Loader::load(&mut document, origin, name, text)?;
        let origin = Origin::Library(library::INTEGER);
        document.integer = match document.unit_from(&origin) {
            Some(opened) => opened,
            None => {
                let (name, text) = library::find(library::INTEGER).expect("it is built in");
                Loader::load(&mut document, origin, &format!("{name}.als"), text)?
            }
        };
        Ok(document)
    }

    /// Prepares it for a check of Rust code. No meaning changes, but the sequence functions no
    /// longer stop at the end of `seq/Int`, and a written `sum[e]` resolves to `sum x: e | x`, which
    /// tells it from a set that is only used as a number.
    #[must_use]
    pub fn for_code(mut self) -> Self {
        let origin = Origin::Library(library::SEQUENCES);
        if let (Some(bounded), false) = (self.unit_from(&origin), self.is_for_code) {
            let name = format!("{}.als", library::SEQUENCES);
            Loader::load(&mut self, origin, &name, library::UNBOUNDED_SEQUENCES)
                .expect("it is built in");
            self.units.swap_remove(bounded.index());
        }
        self.is_for_code = true;
        self
    }

    /// The text of every file so far.
    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// The signatures of the user's files, enums included.
    pub fn declared_sigs(&self) -> Vec<DeclaredSig> {
        let sigs = self.user_files().flat_map(|file| &file.sigs);
        sigs.flat_map(|sig| {
            sig.names.iter().map(|name| DeclaredSig {
                name: name.text.clone(),
                span: name.span,
                fields: sig
                    .fields
                    .iter()
                    .flat_map(|decl| &decl.names)
                    .map(|field| field.text.clone())
                    .collect(),
            })
        })
        .collect()
    }

    /// The predicates and functions of the user's files.
    pub fn declared_funcs(&self) -> Vec<String> {
        let funcs = self.user_files().flat_map(|file| &file.funcs);
        funcs.map(|func| func.name.text.clone()).collect()
    }

    /// Adds paragraphs to the main module's namespace. The main file and the user's other modules
    /// see them, and they see the main file's names. In them, no macro or function of the user's
    /// hides a signature or a field.
    pub fn append(&mut self, name: &str, text: &str) -> Result<(), LoadError> {
        let unit = Loader::load(self, Origin::Text, name, text)?;
        self.appended.push(unit);
        Ok(())
    }

    pub fn resolve(&self) -> Result<Model, LoadError> {
        resolve::resolve(self, self.sources.clone(), None, false).map(|(model, _)| model)
    }

    /// Resolves for the sake of the commands alone. As in Alloy, recursion or an impossible scope
    /// spoils only the commands that have it, so the caller must heed each one's `refusal`.
    pub fn resolve_commands(&self) -> Result<Model, LoadError> {
        resolve::resolve(self, self.sources.clone(), None, true).map(|(model, _)| model)
    }

    /// Resolves, and also types `text` as a formula or expression in the main module's namespace.
    pub fn resolve_with_term(&self, name: &str, text: &str) -> Result<(Model, Body), LoadError> {
        let mut sources = self.sources.clone();
        if text.len() > MAX_SOURCE_BYTES {
            return Err(LoadError::new(sources, vec![loader::too_large(name)]));
        }
        let file = sources.add(SourceFile {
            name: name.to_owned(),
            text: text::normalize(text),
            is_library: false,
        });
        let term = match syntax::parse_term(file, &sources.file(file).text) {
            Ok(term) => term,
            Err(errors) => return Err(LoadError::new(sources, errors)),
        };
        let (model, body) = resolve::resolve(self, sources, Some(&term), false)?;
        Ok((
            model,
            body.expect("a term that does not resolve is an error"),
        ))
    }

    pub(crate) fn unit(&self, id: UnitId) -> &Unit {
        &self.units[id.index()]
    }

    fn unit_from(&self, origin: &Origin) -> Option<UnitId> {
        self.units
            .iter()
            .position(|unit| unit.origin == *origin)
            .map(UnitId::new)
    }

    /// The main file first.
    fn user_files(&self) -> impl Iterator<Item = &ast::File> {
        let units = (0..=self.main.index())
            .rev()
            .map(|index| &self.units[index]);
        units
            .filter(|unit| !unit.is_library())
            .map(|unit| &unit.syntax)
    }
}

impl Unit {
    pub fn is_library(&self) -> bool {
        matches!(self.origin, Origin::Library(_))
    }
}

impl Origin {
    /// The same for every path to one file.
    fn of_file(path: &Path) -> Self {
        Self::File(path.canonicalize().unwrap_or_else(|_| path.to_owned()))
    }
}

impl LoadError {
    /// Keeps the first few of `diagnostics`, in the order of the text.
    pub(crate) fn new(sources: Sources, mut diagnostics: Vec<Diagnostic>) -> Self {
        diagnostics.sort_by_key(|diagnostic| diagnostic.labels.first().map(|label| label.span));
        diagnostics.truncate(MAX_ERRORS);
        Self {
            sources,
            diagnostics,
        }
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rendered: Vec<String> = self
            .diagnostics
            .iter()
            .map(|diagnostic| diagnostic.render(&self.sources, false))
            .collect();
        formatter.write_str(&rendered.join("\n\n"))
    }
}

/// As `Display`, so that `unwrap` shows the messages and not the whole source.
impl fmt::Debug for LoadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "\n{self}")
    }
}

impl std::error::Error for LoadError {}
