//! Reading a Rust file and the files of its modules.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, Expr, ExprLit, Item, ItemMod, Lit, Meta};

use super::cfg::Cfg;
use crate::exit::Failure;

/// The parser recurses, so brackets may nest no deeper.
const MAX_NESTING: usize = 128;

pub struct Program {
    cfg: Cfg,
    /// The root is first.
    pub files: Vec<File>,
    pub modules: Vec<Module>,
}

pub struct File {
    pub path: PathBuf,
    pub text: String,
    pub tokens: TokenStream,
    /// Where each `mod name;` starts, and the file that it stands for.
    pub children: Vec<(usize, usize)>,
}

pub struct Module {
    pub path: Vec<String>,
    pub file: usize,
    /// The offset at which an item can be added.
    pub end: usize,
    pub items: Vec<Item>,
}

impl Program {
    pub fn read(path: &Path, cfg: Cfg) -> Result<Self, Failure> {
        let mut program = Self {
            cfg,
            files: Vec::new(),
            modules: Vec::new(),
        };
        program.add_file(path, Vec::new(), folder_of(path))?;
        Ok(program)
    }

    pub fn module(&self, path: &[String]) -> Option<&Module> {
        self.modules.iter().find(|module| module.path == path)
    }

    /// `file:line:column`.
    pub fn place(&self, file: usize, span: Span) -> String {
        let (path, start) = (self.files[file].path.display(), span.start());
        format!("{path}:{}:{}", start.line, start.column + 1)
    }

    pub fn refuse(&self, file: usize, span: Span, message: impl std::fmt::Display) -> Failure {
        Failure::new(format!("{}: {message}", self.place(file, span)))
    }

    /// `folder` holds the files of its modules.
    fn add_file(&mut self, path: &Path, module: Vec<String>, folder: &Path) -> Result<(), Failure> {
        let mut text = crate::files::read(path)?;
        let is_shebang = |rest: &str| !rest.trim_start().starts_with('[');
        if text.strip_prefix("#!").is_some_and(is_shebang) {
            text.insert_str(0, "// ");
        }
        let (file, end, tokens) = (self.files.len(), text.len(), text.parse::<TokenStream>());
        self.files.push(File {
            path: path.to_owned(),
            text,
            tokens: tokens.as_ref().cloned().unwrap_or_default(),
            children: Vec::new(),
        });
        let unbalanced = "a bracket, string or comment here is not closed, or not opened";
        let tokens = tokens.map_err(|error| self.refuse(file, error.span(), unbalanced))?;
        if let Some(span) = too_deep(tokens.clone(), MAX_NESTING) {
            return Err(self.refuse(
                file,
                span,
                format!("brackets nest more than {MAX_NESTING} deep"),
            ));
        }
        let syntax: syn::File =
            syn::parse2(tokens).map_err(|error| self.refuse(file, error.span(), error))?;
        let module = Module {
            path: module,
            file,
            end,
            items: match self.cfg.keeps(&syntax.attrs) {
                true => syntax.items,
                false => Vec::new(),
            },
        };
        self.add_module(module, folder, folder_of(path))
    }

    /// A `#[path]` is relative to `base`.
    fn add_module(
        &mut self,
        mut module: Module,
        folder: &Path,
        base: &Path,
    ) -> Result<(), Failure> {
        self.cfg.prune(&mut module.items);
        for item in &module.items {
            if let Item::Mod(child) = item {
                self.add_child(&module, child, folder, base)?;
            }
        }
        self.modules.push(module);
        Ok(())
    }

    fn add_child(
        &mut self,
        parent: &Module,
        child: &ItemMod,
        folder: &Path,
        base: &Path,
    ) -> Result<(), Failure> {
        let (name, file) = (child.ident.unraw().to_string(), parent.file);
        let (path, own_folder) = (
            [&parent.path[..], std::slice::from_ref(&name)].concat(),
            folder.join(&name),
        );
        let given = child.attrs.iter().find_map(path_attribute);
        let given = given.map(|given| base.join(given));
        if let Some((braces, items)) = &child.content {
            let own_folder = given.unwrap_or(own_folder);
            let Range { start: end, .. } = braces.span.close().byte_range();
            let items = items.clone();
            return self.add_module(
                Module {
                    path,
                    file,
                    end,
                    items,
                },
                &own_folder,
                &own_folder,
            );
        }
        let usual = [folder.join(format!("{name}.rs")), own_folder.join("mod.rs")];
        // If there is none, rustc says so.
        let places = given.as_ref().map_or(&usual[..], std::slice::from_ref);
        let Some(found) = places.iter().find(|path| path.is_file()) else {
            return Ok(());
        };
        let is_read = |file: &File| file.path.canonicalize().ok() == found.canonicalize().ok();
        if self.files.iter().any(is_read) {
            return Err(self.refuse(
                file,
                child.ident.span(),
                "this module's file is another's too",
            ));
        }
        let link = (child.span().byte_range().start, self.files.len());
        self.files[file].children.push(link);
        self.add_file(found, path, given.as_deref().map_or(&own_folder, folder_of))
    }
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

pub fn path_attribute(attribute: &Attribute) -> Option<String> {
    match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("path") => match &pair.value {
            Expr::Lit(ExprLit {
                lit: Lit::Str(text),
                ..
            }) => Some(text.value()),
            _ => None,
        },
        _ => None,
    }
}

/// Every identifier in it.
pub fn words(syntax: impl ToTokens) -> BTreeSet<String> {
    let of = |token| match token {
        TokenTree::Ident(name) => BTreeSet::from([name.unraw().to_string()]),
        TokenTree::Group(group) => words(group.stream()),
        _ => BTreeSet::new(),
    };
    syntax
        .into_token_stream()
        .into_iter()
        .flat_map(of)
        .collect()
}

fn too_deep(tokens: TokenStream, room: usize) -> Option<Span> {
    tokens.into_iter().find_map(|token| match token {
        TokenTree::Group(group) if room == 0 => Some(group.span()),
        TokenTree::Group(group) => too_deep(group.stream(), room - 1),
        _ => None,
    })
}
