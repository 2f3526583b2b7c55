//! Reads a file and, in turn, the modules that it opens.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Document, LoadError, Origin, Unit, UnitId, library, text};
use crate::limits::{MAX_MODULES, MAX_SOURCE_BYTES};
use crate::syntax::{self, ast};
use crate::{Diagnostic, FileId, SourceFile, Span, suggest};

const EXTENSIONS: [&str; 2] = ["als", "md"];

pub struct Loader<'d> {
    document: &'d mut Document,
    errors: Vec<Diagnostic>,
    /// The files that are being loaded, outermost first.
    openers: Vec<Origin>,
    failed: Vec<Origin>,
}

impl<'d> Loader<'d> {
    /// Adds `text` and what it opens to `document`.
    pub fn load(
        document: &'d mut Document,
        origin: Origin,
        name: &str,
        text: &str,
    ) -> Result<UnitId, LoadError> {
        let mut loader = Self {
            document,
            errors: Vec::new(),
            openers: Vec::new(),
            failed: Vec::new(),
        };
        match loader.unit(origin, name, text) {
            Some(unit) if loader.errors.is_empty() => Ok(unit),
            _ => Err(LoadError::new(
                loader.document.sources.clone(),
                loader.errors,
            )),
        }
    }

    fn unit(&mut self, origin: Origin, name: &str, text: &str) -> Option<UnitId> {
        let parsed = self.parse(&origin, name, text);
        let Ok((file, syntax)) = parsed.map_err(|errors| self.errors.extend(errors)) else {
            self.failed.push(origin);
            return None;
        };
        self.openers.push(origin.clone());
        let opens: Vec<_> = syntax
            .opens
            .iter()
            .map(|open| self.open(open, file, &syntax))
            .collect();
        self.openers.pop();
        let Some(opens) = opens.into_iter().collect() else {
            self.failed.push(origin);
            return None;
        };
        self.document.units.push(Arc::new(Unit {
            origin,
            syntax,
            opens,
        }));
        Some(UnitId::new(self.document.units.len() - 1))
    }

    fn parse(
        &mut self,
        origin: &Origin,
        name: &str,
        text: &str,
    ) -> Result<(FileId, ast::File), Vec<Diagnostic>> {
        let sources = &mut self.document.sources;
        let users = sources.files().iter().filter(|file| !file.is_library);
        let is_library = matches!(origin, Origin::Library(_));
        if !is_library
            && users.map(|file| file.text.len()).sum::<usize>() + text.len() > MAX_SOURCE_BYTES
        {
            return Err(vec![too_large(name)]);
        }
        let file = sources.add(SourceFile {
            name: name.to_owned(),
            text: text::normalize(text),
            is_library,
        });
        let Some(code) = text::code(name, &sources.file(file).text) else {
            let error = Diagnostic::error("this Markdown file has no `alloy` block");
            let start = Span {
                file,
                start: 0,
                end: 0,
            };
            return Err(vec![
                error.label(start, "expected a fence that starts with ```alloy"),
            ]);
        };
        let syntax = syntax::parse_file(file, &code)?;
        match syntax.opens.get(MAX_MODULES) {
            Some(open) => Err(vec![
                too_many_modules().label(open.path.span, "reached here"),
            ]),
            None => Ok((file, syntax)),
        }
    }

    fn open(&mut self, open: &ast::Open, opener: FileId, syntax: &ast::File) -> Option<UnitId> {
        let path = &open.path;
        let on_disk = self.locate(path, opener, syntax);
        let built_in = library::find(&path.text)
            .filter(|(name, _)| on_disk.is_err() || !library::can_be_replaced(name));
        let (origin, name, text) = if let Some((name, text)) = built_in {
            let is_unbounded = self.document.is_for_code && name == library::SEQUENCES;
            let text = if is_unbounded {
                library::UNBOUNDED_SEQUENCES
            } else {
                text
            };
            (Origin::Library(name), format!("{name}.als"), Some(text))
        } else {
            let found = on_disk.map_err(|error| self.errors.push(error)).ok()?;
            (Origin::of_file(&found), found.display().to_string(), None)
        };
        if let Some(loaded) = self.document.unit_from(&origin) {
            return Some(loaded);
        }
        if self.failed.contains(&origin) {
            return None;
        }
        let text = if self.openers.contains(&origin) {
            Err(Diagnostic::error(format!(
                "the module `{}` opens itself",
                path.text
            )))
        } else if self.document.sources.files().len() > MAX_MODULES {
            Err(too_many_modules())
        } else {
            text.map_or_else(|| read(Path::new(&name)), |text| Ok(text.to_owned()))
        };
        let text = text
            .map_err(|error| self.errors.push(error.label(path.span, "opened here")))
            .ok()?;
        self.unit(origin, &name, &text)
    }

    fn locate(
        &self,
        path: &ast::Name,
        opener: FileId,
        syntax: &ast::File,
    ) -> Result<PathBuf, Diagnostic> {
        let candidates = match self.openers.last() {
            Some(Origin::File(_)) => candidates(
                Path::new(&self.document.sources.file(opener).name),
                syntax,
                &path.text,
            ),
            _ => Vec::new(),
        };
        let mut files = candidates
            .iter()
            .flat_map(|stem| EXTENSIONS.map(|extension| stem.with_extension(extension)));
        files.find(|file| file.is_file()).ok_or_else(|| {
            let error = Diagnostic::error(format!("cannot find the module `{}`", path.text));
            let label = match candidates.first() {
                Some(stem) => format!("it is not built in, and there is no {}.als", stem.display()),
                None => "it is not built in, and this text has no folder to look in".to_owned(),
            };
            suggest::closest(
                error.label(path.span, label),
                &path.text,
                library::MODULES.map(|(name, _)| name),
            )
        })
    }
}

/// Where `open path` in the file `opener` may point, best first and with no extension.
///
/// A header `module a/b/c` says that the file is two folders below the root of all paths. The
/// folders may since have been renamed, so a prefix that both paths share is dropped.
fn candidates(opener: &Path, syntax: &ast::File, path: &str) -> Vec<PathBuf> {
    let folder = opener.parent().unwrap_or(Path::new(""));
    let header = syntax
        .header
        .as_ref()
        .map_or("", |header| &header.path.text);
    let own: Vec<&str> = header.split('/').collect();
    let opened: Vec<&str> = path.split('/').collect();
    let folders = own[..own.len() - 1].iter().zip(&opened[..opened.len() - 1]);
    let shared = folders.take_while(|(own, opened)| own == opened).count();
    let upward = std::iter::repeat_n("..", own.len() - 1 - shared);
    let from_root: PathBuf = upward.chain(opened[shared..].iter().copied()).collect();
    vec![folder.join(from_root), folder.join(path)]
}

pub fn read(path: &Path) -> Result<String, Diagnostic> {
    let name = path.display().to_string();
    let cannot_read =
        |cause: &dyn std::fmt::Display| Diagnostic::error(format!("cannot read {name}: {cause}"));
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| {
            file.take(MAX_SOURCE_BYTES as u64 + 1)
                .read_to_end(&mut bytes)
        })
        .map_err(|error| cannot_read(&error))?;
    if bytes.len() > MAX_SOURCE_BYTES {
        return Err(too_large(&name));
    }
    let text = text::decode(&bytes).map_err(|cause| cannot_read(&cause))?;
    Ok(text.into_owned())
}

pub fn too_large(name: &str) -> Diagnostic {
    Diagnostic::error(format!(
        "{name} takes the spec past the size limit of {MAX_SOURCE_BYTES} bytes"
    ))
}

pub fn too_many_modules() -> Diagnostic {
    Diagnostic::error(format!(
        "the spec has more than the limit of {MAX_MODULES} modules"
    ))
}
