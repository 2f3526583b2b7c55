//! Finding the declarations that a type names, through modules and `use`.

use std::collections::BTreeMap;

use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{Ident, Item, Type, TypePath, UseTree, Visibility};

use super::items::{Module, Program};

/// The segments of a path.
type Names = Vec<String>;

/// The structs, enums, unions and aliases of the program that `written` names in `module`.
pub fn declarations<'p>(
    program: &'p Program,
    module: &Module,
    written: &Type,
) -> Vec<(&'p Module, &'p Item)> {
    let mut paths = Paths::default();
    paths.visit_type(written);
    let find = |path: &Names| {
        let mut search = Search {
            program,
            answers: BTreeMap::new(),
        };
        declaration(program, &search.follow(&module.path, path)?)
    };
    paths.0.iter().filter_map(find).collect()
}

/// A path by which any module can name what `module` declares or imports as `name`.
pub fn full_path(program: &Program, module: &Module, name: &str) -> Option<Names> {
    let mut search = Search {
        program,
        answers: BTreeMap::new(),
    };
    if let Some(own) = search.follow(&module.path, &[name.to_owned()]) {
        return Some([vec!["crate".to_owned()], own].concat());
    }
    let mut imported = imports_of(&module.items).into_iter();
    imported.find_map(|(own, path)| (own? == name).then_some(path))
}

/// Each name that the `use`s among `items` bring in, or none for a `*`, with its path.
pub fn imports_of(items: &[Item]) -> Vec<(Option<String>, Names)> {
    let of = |item: &Item| match item {
        Item::Use(item) => imports(&item.tree, &[]),
        _ => Vec::new(),
    };
    items.iter().flat_map(of).collect()
}

#[derive(Default)]
struct Paths(Vec<Names>);

impl Visit<'_> for Paths {
    fn visit_type_path(&mut self, written: &TypePath) {
        let names = Vec::from_iter(
            written
                .path
                .segments
                .iter()
                .map(|segment| text(&segment.ident)),
        );
        // Its argument has no values, and need not have any.
        if names.last().is_none_or(|last| last != "PhantomData") {
            visit::visit_type_path(self, written);
        }
        self.0.push(names);
    }
}

/// It answers with paths from the crate's root.
struct Search<'p> {
    program: &'p Program,
    /// One that is being sought has none yet, which ends a cycle of imports.
    answers: BTreeMap<Names, Option<Names>>,
}

impl Search<'_> {
    fn follow(&mut self, from: &[String], path: &[String]) -> Option<Names> {
        path.iter()
            .try_fold(from.to_vec(), |at, name| match name.as_str() {
                "crate" => Some(Vec::new()),
                "self" => Some(at),
                "super" => Some(at.split_last()?.1.to_vec()),
                _ => self.member(&at, name),
            })
    }

    fn member(&mut self, at: &[String], name: &str) -> Option<Names> {
        let own = extended(at, name.to_owned());
        if declaration(self.program, &own).is_some() {
            return Some(own);
        }
        if !self.answers.contains_key(&own) {
            self.answers.insert(own.clone(), None);
            let answer = self.imported(at, name);
            self.answers.insert(own.clone(), answer);
        }
        self.answers[&own].clone()
    }

    fn imported(&mut self, at: &[String], name: &str) -> Option<Names> {
        let program = self.program;
        let all = imports_of(&program.module(at)?.items);
        if let Some((_, path)) = all.iter().find(|(own, _)| own.as_deref() == Some(name)) {
            return self.follow(at, path);
        }
        all.iter()
            .filter(|(own, _)| own.is_none())
            .find_map(|(_, path)| {
                let source = self.follow(at, path)?;
                let found = self.member(&source, name)?;
                let (home, item) = declaration(program, &found)?;
                let is_private = matches!(heading(item)?.0, Visibility::Inherited);
                (!is_private || at.starts_with(&home.path)).then_some(found)
            })
    }
}

fn imports(tree: &UseTree, prefix: &[String]) -> Vec<(Option<String>, Names)> {
    let path = |last| extended(prefix, text(last));
    match tree {
        UseTree::Path(step) => imports(&step.tree, &path(&step.ident)),
        UseTree::Group(group) => {
            Vec::from_iter(group.items.iter().flat_map(|tree| imports(tree, prefix)))
        }
        UseTree::Name(last) if last.ident == "self" => {
            vec![(prefix.last().cloned(), prefix.to_vec())]
        }
        UseTree::Name(last) => vec![(Some(text(&last.ident)), path(&last.ident))],
        UseTree::Rename(last) => vec![(Some(text(&last.rename)), path(&last.ident))],
        UseTree::Glob(_) => vec![(None, prefix.to_vec())],
    }
}

fn declaration<'p>(program: &'p Program, path: &[String]) -> Option<(&'p Module, &'p Item)> {
    let (name, home) = path.split_last()?;
    let module = program.module(home)?;
    let declares = |item: &&Item| heading(item).is_some_and(|(_, own)| own.unraw() == name);
    Some((module, module.items.iter().find(declares)?))
}

/// Of an item in the namespace of types.
fn heading(item: &Item) -> Option<(&Visibility, &Ident)> {
    match item {
        Item::Struct(item) => Some((&item.vis, &item.ident)),
        Item::Enum(item) => Some((&item.vis, &item.ident)),
        Item::Union(item) => Some((&item.vis, &item.ident)),
        Item::Type(item) => Some((&item.vis, &item.ident)),
        Item::Mod(item) => Some((&item.vis, &item.ident)),
        _ => None,
    }
}

fn extended(path: &[String], last: String) -> Names {
    path.iter().cloned().chain([last]).collect()
}

fn text(name: &Ident) -> String {
    name.unraw().to_string()
}
