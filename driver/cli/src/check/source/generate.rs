//! Copying a program, with the conversions of the method's types added.
//!
//! Each addition is an `include!` within an existing line, so the copy has the original's line
//! numbers, and rustc's errors about generated code can be told from the others.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{
    Attribute, Data, DeriveInput, Field, Fields, Item, LitStr, Meta, Token, Type, parse_quote,
};

use super::items::{Module, Program, folder_of, words};
use super::method::Method;
use super::resolve::declarations;
use crate::exit::Failure;
use crate::files;

const INCLUDES: [&str; 3] = ["include", "include_str", "include_bytes"];

pub struct Copy {
    pub root: PathBuf,
    /// The folder of each copied file, and that of its original.
    pub folders: Vec<(PathBuf, PathBuf)>,
    pub additions: Vec<Addition>,
}

/// A file of generated code.
pub struct Addition {
    pub path: PathBuf,
    /// Of the type or the function that it is for.
    pub place: String,
    /// The names in each field's type, and its place.
    pub fields: Vec<(BTreeSet<String>, String)>,
}

struct Copier<'p> {
    program: &'p Program,
    folder: &'p Path,
    /// For each file, an offset and what to put there.
    insertions: Vec<Vec<(usize, String)>>,
    additions: Vec<Addition>,
    /// Those of `--relational` whose type or field has not been met yet.
    options: Vec<&'p (String, String)>,
}

pub fn copy(
    program: &Program,
    method: &Method,
    options: &[(String, String)],
    folder: &Path,
) -> Result<Copy, Failure> {
    let mut copier = Copier {
        program,
        folder,
        insertions: vec![Vec::new(); program.files.len()],
        additions: Vec::new(),
        options: options.iter().collect(),
    };
    let named = |written| declarations(program, method.module, written);
    let (mut seen, mut pending) = (
        BTreeSet::new(),
        Vec::from_iter(method.types.iter().flat_map(named)),
    );
    while let Some((module, item)) = pending.pop() {
        if seen.insert(std::ptr::from_ref(item)) {
            for written in copier.derive(module, item)? {
                pending.extend(declarations(program, module, &written));
            }
        }
    }
    if let Some((name, _)) = copier.options.first() {
        return Err(Failure::new(format!(
            "`--relational {name}=…` names no type that the function reaches, and no `Type.field` or `Variant.field` of one"
        )));
    }
    let place = program.place(method.module.file, method.span);
    copier.add(method.module, &method.code, place, Vec::new())?;
    copier.finish()
}

impl Copier<'_> {
    /// Adds the code that `item` needs, and returns the types that it holds.
    fn derive(&mut self, module: &Module, item: &Item) -> Result<Vec<Type>, Failure> {
        let mut input: DeriveInput = match item {
            Item::Struct(item) => item.clone().into(),
            Item::Enum(item) => item.clone().into(),
            Item::Union(item) => item.clone().into(),
            Item::Type(alias) => return Ok(vec![(*alias.ty).clone()]),
            _ => return Ok(Vec::new()),
        };
        let (program, mut held) = (self.program, Vec::new());
        unwrap_options(&mut input.attrs);
        if let Data::Enum(data) = &mut input.data {
            data.variants
                .iter_mut()
                .for_each(|variant| unwrap_options(&mut variant.attrs));
        }
        let name = input.ident.unraw().to_string();
        self.add_options(&name, &mut input.attrs)?;
        for (name, field) in fields_of(&name, &mut input.data) {
            unwrap_options(&mut field.attrs);
            self.add_options(&name, &mut field.attrs)?;
            let is_skip = |option: &Attribute| {
                option.path().is_ident("relational") && words(option).contains("skip")
            };
            if !field.attrs.iter().any(is_skip) {
                held.push(field.ty.clone());
            }
        }
        let code = smallscope_codegen::relational(&input, &parse_quote!(::smallscope_runtime))
            .map_err(|error| match error.span().join(input.ident.span()) {
                Some(_) => program.refuse(module.file, error.span(), error),
                // It lies in no file.
                None => Failure::new(format!("`--relational` for `{name}`: {error}")),
            })?;
        let place = |span| program.place(module.file, span);
        let fields = held
            .iter()
            .map(|written| (words(written), place(written.span())));
        self.add(module, &code, place(input.ident.span()), fields.collect())?;
        let defaults = input
            .generics
            .type_params()
            .filter_map(|parameter| Some(parameter.default.as_ref()?.1.clone()));
        Ok(held.into_iter().chain(defaults).collect())
    }

    fn add_options(&mut self, name: &str, attributes: &mut Vec<Attribute>) -> Result<(), Failure> {
        for (_, text) in self.options.iter().filter(|(own, _)| own == name) {
            let options: TokenStream = text.parse().map_err(|_| {
                Failure::new(format!(
                    "`--relational {name}=…` has a bracket or a quote that is not closed"
                ))
            })?;

            attributes.push(parse_quote!(#[relational(#options)]));
        }
        self.options.retain(|(own, _)| own != name);
        Ok(())
    }

    fn add(
        &mut self,
        module: &Module,
        code: &TokenStream,
        place: String,
        fields: Vec<(BTreeSet<String>, String)>,
    ) -> Result<(), Failure> {
        let path = self
            .folder
            .join(format!("generated-{}.rs", self.additions.len()));
        files::write_scratch(&path, &code.to_string())?;
        let item = format!("::core::include!({path:?});");
        self.insertions[module.file].push((module.end, item));
        self.additions.push(Addition {
            path,
            place,
            fields,
        });
        Ok(())
    }

    fn finish(self) -> Result<Copy, Failure> {
        let files = &self.program.files;
        let folder = |file: usize| self.folder.join(format!("file-{file}"));
        let path =
            |file: usize| folder(file).join(files[file].path.file_name().unwrap_or_default());
        for (index, (file, mut insertions)) in files.iter().zip(self.insertions).enumerate() {
            // The last line may end in a comment.
            let (mut text, end) = (format!("{}\n", file.text), file.text.len());
            insertions
                .iter_mut()
                .for_each(|(offset, _)| *offset += usize::from(*offset == end));
            let original = std::path::absolute(&file.path).unwrap_or_else(|_| file.path.clone());
            adapt(file.tokens.clone(), folder_of(&original), &mut insertions);
            let links = file.children.iter();
            insertions.extend(
                links.map(|&(offset, child)| (offset, format!("#[path = {:?}] ", path(child)))),
            );
            insertions.sort_by_key(|&(offset, _)| Reverse(offset));
            for (offset, item) in insertions {
                text.insert_str(offset, &item);
            }
            files::write_scratch(&path(index), &text)?;
        }
        let original = |file: usize| (folder(file), folder_of(&files[file].path).to_owned());
        Ok(Copy {
            root: path(0),
            folders: (0..files.len()).map(original).collect(),
            additions: self.additions,
        })
    }
}

/// Adds the insertions that let `tokens` compile outside `folder`, and with our allocator.
fn adapt(tokens: TokenStream, folder: &Path, insertions: &mut Vec<(usize, String)>) {
    let tokens = Vec::from_iter(tokens);
    for (position, token) in tokens.iter().enumerate() {
        let TokenTree::Group(group) = token else {
            continue;
        };
        let mut wrap = |opening: String| {
            insertions.push((group.span_open().byte_range().end, opening));
            insertions.push((group.span_close().byte_range().start, ")".to_owned()));
        };
        let is_relative = |path: LitStr| Path::new(&path.value()).is_relative();
        match &tokens[..position] {
            [.., TokenTree::Ident(name), TokenTree::Punct(_)]
                if INCLUDES.iter().any(|known| name == known)
                    && syn::parse2(group.stream()).is_ok_and(is_relative) =>
            {
                wrap(format!("::core::concat!({:?}, ", folder.join("")));
            }
            [.., TokenTree::Punct(mark)]
                if mark.as_char() == '#' && group.stream().to_string() == "global_allocator" =>
            {
                wrap("cfg_attr(any(), ".to_owned());
            }
            _ => adapt(group.stream(), folder, insertions),
        }
    }
}

/// Each with its name, such as `Node.next`, `Pair.0` or, in an enum, `Variant.field`.
fn fields_of<'d>(name: &str, data: &'d mut Data) -> Vec<(String, &'d mut Field)> {
    let named = |owner: String, fields: &'d mut Fields| {
        fields.iter_mut().enumerate().map(move |(position, field)| {
            let own = field
                .ident
                .as_ref()
                .map_or(position.to_string(), |own| own.unraw().to_string());
            (format!("{owner}.{own}"), field)
        })
    };
    match data {
        Data::Struct(data) => named(name.to_owned(), &mut data.fields).collect(),
        Data::Enum(data) => (data.variants.iter_mut())
            .flat_map(|variant| named(variant.ident.unraw().to_string(), &mut variant.fields))
            .collect(),
        Data::Union(_) => Vec::new(),
    }
}

/// Makes `#[cfg_attr(test, relational(…))]`, which rustc leaves out, count for the generator.
fn unwrap_options(attributes: &mut Vec<Attribute>) {
    let conditional = attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident("cfg_attr"));
    let lists = conditional.flat_map(|attribute| {
        attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)
    });
    let options = lists
        .flatten()
        .filter(|meta| meta.path().is_ident("relational"));
    let options = Vec::from_iter(options.map(Meta::into_token_stream));
    attributes.extend(options.iter().map(|option| parse_quote!(#[#option])));
}
