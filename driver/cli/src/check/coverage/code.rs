//! Telling the code under test from tests, generated code and dependencies.
//!
//! It reads folders and not the tree of modules, so that it finds the files that macros bring in.

use std::collections::BTreeMap;
use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Attribute, ImplItem, Item, ItemFn, ItemImpl, ItemMod, Meta, Token};

use crate::check::source::{folder_of, path_attribute};
use crate::files::canonical;
use crate::terminal;

/// All paths are canonical.
#[derive(Default)]
pub struct Code {
    /// Each file, with the lines that do not count.
    files: BTreeMap<PathBuf, Vec<RangeInclusive<usize>>>,
    /// The files and folders that hold only tests, without an extension.
    test_modules: Vec<PathBuf>,
}

impl Code {
    /// For files that were compiled without their tests.
    pub fn of_files<'p>(files: impl Iterator<Item = &'p Path>) -> Self {
        Self {
            files: files.map(|file| (canonical(file), Vec::new())).collect(),
            test_modules: Vec::new(),
        }
    }

    /// `roots` are the first files of the crates.
    pub fn of_crates(roots: &[PathBuf]) -> Self {
        let mut code = Self::default();
        roots
            .iter()
            .for_each(|root| code.add_folder(folder_of(root)));
        code
    }

    /// Whether a function that starts there counts.
    pub fn has(&self, file: &Path, line: usize) -> bool {
        let module = file.with_extension("");
        let counts = |left_out: &Vec<RangeInclusive<usize>>| {
            !left_out.iter().any(|lines| lines.contains(&line))
        };
        self.files.get(file).is_some_and(counts)
            && !self
                .test_modules
                .iter()
                .any(|tests| module.starts_with(tests))
    }

    fn add_folder(&mut self, folder: &Path) {
        let is_package = folder.join("Cargo.toml").exists();
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let (path, name) = (entry.path(), entry.file_name());
            if path.extension().is_some_and(|extension| extension == "rs") {
                self.add_file(&path);
            } else if entry.file_type().is_ok_and(|kind| kind.is_dir())
                && !(is_package
                    && [".git", "benches", "examples", "target", "tests"]
                        .iter()
                        .any(|other| name == *other))
            {
                self.add_folder(&path);
            }
        }
    }

    fn add_file(&mut self, path: &Path) {
        let path = canonical(path);
        if self.files.contains_key(&path) {
            return;
        }
        self.files.insert(path.clone(), Vec::new());
        let text = fs::read_to_string(&path).unwrap_or_default();
        // Only the root and a `mod.rs` keep their modules beside them, but a root has any name.
        let folders = [folder_of(&path).to_owned(), path.with_extension("")];
        let owns_a_folder = folders[1].is_dir();
        match syn::parse_file(&text) {
            Ok(file) => self.add_items(&path, &folders[usize::from(owns_a_folder)], &file.items),
            Err(error) if text.contains("test") => terminal::note(format!(
                "note: tests in this file count as code under test: {}:{}: {error}",
                path.display(),
                error.span().start().line
            )),
            Err(_) => {}
        }
    }

    /// `folder` holds the files of their modules.
    fn add_items(&mut self, file: &Path, folder: &Path, items: &[Item]) {
        for item in items {
            match item {
                // A derive's code lies at its type.
                Item::Struct(_) | Item::Enum(_) | Item::Union(_) => self.leave_out(file, item),
                Item::Fn(ItemFn { attrs, .. }) | Item::Impl(ItemImpl { attrs, .. })
                    if is_for_tests(attrs) =>
                {
                    self.leave_out(file, item);
                }
                Item::Impl(block) => {
                    let is_helper = |item: &&ImplItem| matches!(item, ImplItem::Fn(method) if is_for_tests(&method.attrs));
                    block
                        .items
                        .iter()
                        .filter(is_helper)
                        .for_each(|helper| self.leave_out(file, helper));
                }
                Item::Mod(module) => self.add_module(file, folder, module),
                _ => {}
            }
        }
    }

    fn add_module(&mut self, file: &Path, folder: &Path, module: &ItemMod) {
        let own_folder = folder.join(module.ident.unraw().to_string());
        let given = module.attrs.iter().find_map(path_attribute);
        let given = given.map(|given| canonical(&folder_of(file).join(given)));
        if is_for_tests(&module.attrs) {
            self.leave_out(file, module);
            self.test_modules
                .push(given.unwrap_or(own_folder).with_extension(""));
        } else if let Some((_, items)) = &module.content {
            self.add_items(file, &own_folder, items);
        } else if let Some(given) = given.filter(|given| !self.files.contains_key(given)) {
            self.add_file(&given);
            if given.ends_with("mod.rs") {
                self.add_folder(folder_of(&given));
            }
        }
    }

    fn leave_out(&mut self, file: &Path, syntax: &impl Spanned) {
        let (left_out, span) = (
            self.files.entry(file.to_owned()).or_default(),
            syntax.span(),
        );
        left_out.push(span.start().line..=span.end().line);
    }
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    attributes
        .iter()
        .any(|attribute| needs_tests(&attribute.meta))
}

/// As `test`, `smallscope::test` and `cfg(all(test, unix))` do.
fn needs_tests(meta: &Meta) -> bool {
    match meta {
        Meta::List(list) if list.path.is_ident("cfg") || list.path.is_ident("all") => list
            .parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)
            .is_ok_and(|conditions| conditions.iter().any(needs_tests)),
        _ => meta
            .path()
            .segments
            .last()
            .is_some_and(|last| last.ident == "test"),
    }
}
