//! Which declarations a name can mean in a module.

use super::modules::{Entry, Item, ModuleId};
use super::{Resolver, Result};
use crate::syntax::{ast, hints};
use crate::{Column, Diagnostic, Span, suggest};

impl<'d> Resolver<'d> {
    /// Whether the module is the main file or text appended to it. These share one namespace.
    fn is_main(&self, id: ModuleId) -> bool {
        id == ModuleId::MAIN || self.module(id).is_appended
    }

    /// `id`, with the modules that share its private names.
    fn family(&self, id: ModuleId) -> Vec<ModuleId> {
        match self.is_main(id) {
            true => self
                .module_ids()
                .filter(|&other| self.is_main(other))
                .collect(),
            false => vec![id],
        }
    }

    fn is_family(&self, one: ModuleId, other: ModuleId) -> bool {
        one == other || self.is_main(one) && self.is_main(other)
    }

    /// What `through` opens, as far as `viewer` may know.
    fn opened_by(
        &self,
        through: ModuleId,
        viewer: ModuleId,
    ) -> impl Iterator<Item = (&'d ast::Open, ModuleId)> {
        let module = self.module(through);
        let opens = module.unit.syntax.opens.iter().zip(&module.opens);
        let known =
            opens.filter(move |(open, _)| !open.is_private || self.is_family(through, viewer));
        known.filter_map(|(open, &id)| Some((open, id?)))
    }

    pub(super) fn update_visibility(&mut self) {
        for viewer in self.module_ids() {
            let mut pending = self.family(viewer);
            pending.push(ModuleId::INTEGER);
            if !self.module(viewer).unit.is_library() {
                pending.extend(self.module_ids().filter(|&id| self.module(id).is_appended));
            }
            let mut is_visible = vec![false; self.modules.len()];
            while let Some(id) = pending.pop() {
                if !std::mem::replace(&mut is_visible[id.index()], true) {
                    pending.extend(self.opened_by(id, viewer).map(|(_, opened)| opened));
                }
            }
            self.modules[viewer.index()].visible = self
                .module_ids()
                .filter(|id| is_visible[id.index()])
                .collect();
        }
    }

    /// The modules that `qualifier` names: aliases, one inside another, or the path of an `open`.
    fn qualified(&self, viewer: ModuleId, qualifier: &str) -> Vec<ModuleId> {
        let step = |from: &[ModuleId], is_wanted: &dyn Fn(&ast::Open) -> bool| {
            // A written alias comes before a file's name, which stands for its first `open` only.
            let opened = |&id| {
                let opens = self
                    .opened_by(id, viewer)
                    .filter(|(open, _)| is_wanted(open));
                opens.min_by_key(|(open, _)| open.alias.is_none())
            };
            let mut found: Vec<_> = from.iter().filter_map(opened).map(|(_, id)| id).collect();
            found.sort_unstable();
            found.dedup();
            found
        };
        let family = self.family(viewer);
        let aliases = qualifier.split('/').skip_while(|&alias| alias == "this");
        let by_alias = aliases.fold(family.clone(), |from, alias| {
            step(&from, &|open| open.qualifier() == alias)
        });
        match qualifier {
            _ if !by_alias.is_empty() => by_alias,
            "integer" | "util/integer" => vec![ModuleId::INTEGER],
            _ => step(&family, &|open| open.path.text == qualifier),
        }
    }

    /// The modules to look in for `name`, and its last part.
    fn namespace<'n>(&self, viewer: ModuleId, name: &'n str) -> (Vec<ModuleId>, &'n str) {
        match name.rsplit_once('/') {
            Some((qualifier, name)) => {
                let mut modules = self.qualified(viewer, qualifier);
                // What a module does not declare itself may come from one that it opens.
                let declares_it = |&id: &ModuleId| {
                    let entries = self.module(id).names.get(name);
                    entries.is_some_and(|entries| entries.iter().any(can_be_qualified))
                };
                if !modules.iter().any(declares_it) {
                    let seen = modules.iter().flat_map(|&id| &self.module(id).visible);
                    modules = seen.copied().collect();
                    modules.sort_unstable();
                    modules.dedup();
                }
                (modules, name)
            }
            None => (self.module(viewer).visible.clone(), name),
        }
    }

    fn declarations(&self, viewer: ModuleId, name: &str) -> impl Iterator<Item = Entry<'d>> {
        let is_qualified = name.contains('/');
        let (modules, name) = self.namespace(viewer, name);
        modules
            .into_iter()
            .filter_map(move |id| self.module(id).names.get(name))
            .flatten()
            .filter(move |entry| !is_qualified || can_be_qualified(entry))
            .copied()
    }

    fn can_see(&self, viewer: ModuleId, entry: &Entry<'d>) -> bool {
        !entry.is_private || self.is_family(entry.module, viewer)
    }

    pub(super) fn lookup(&self, viewer: ModuleId, name: &str) -> Vec<Entry<'d>> {
        if name == "pred/totalOrder" {
            return self.lookup(ModuleId::INTEGER, "totalOrder");
        }
        self.declarations(viewer, name)
            .filter(|entry| self.can_see(viewer, entry))
            .collect()
    }

    /// The one declaration of `name` that `select` accepts. The module's own hides the others.
    pub(super) fn lookup_one<T: PartialEq>(
        &self,
        viewer: ModuleId,
        name: &str,
        span: Span,
        select: impl Fn(Entry<'d>) -> Option<T>,
    ) -> Result<Option<T>> {
        let entries = self.lookup(viewer, name).into_iter();
        let mut found: Vec<(Entry, T)> = entries
            .filter_map(|entry| Some((entry, select(entry)?)))
            .collect();
        if found.iter().any(|(entry, _)| entry.module == viewer) {
            found.retain(|(entry, _)| entry.module == viewer);
        }
        found.dedup_by(|one, other| one.1 == other.1);
        if found.len() > 1 {
            let error =
                Diagnostic::error(format!("`{name}` is ambiguous")).label(span, "used here");
            return Err(found
                .iter()
                .fold(error, |error, (entry, _)| {
                    error.label(entry.span, "it could be this")
                })
                .into());
        }
        Ok(found.pop().map(|(_, value)| value))
    }

    pub(super) fn sig_named(&self, viewer: ModuleId, name: &ast::Name) -> Result<Column> {
        let as_sig = |entry: Entry| match entry.item {
            Item::Sig(column) => Some(column),
            _ => None,
        };
        let declared = self.lookup_one(viewer, &name.text, name.span, as_sig)?;
        declared
            .or_else(|| built_in_sig(&name.text))
            .ok_or_else(|| {
                self.not_found(
                    "the signature ",
                    viewer,
                    &name.text,
                    name.span,
                    &|item| matches!(item, Item::Sig(_)),
                    &[],
                )
                .into()
            })
    }

    /// The error for an unknown name, with the likeliest of `locals` and the items that fit.
    pub(super) fn not_found(
        &self,
        what: &str,
        viewer: ModuleId,
        name: &str,
        span: Span,
        fits: &dyn Fn(Item) -> bool,
        locals: &[&str],
    ) -> Diagnostic {
        let mut hidden = self
            .declarations(viewer, name)
            .filter(|entry| fits(entry.item) && !self.can_see(viewer, entry));
        if let Some(entry) = hidden.find(|entry| !self.module(entry.module).unit.is_library()) {
            let error = Diagnostic::error(format!("`{name}` is private to its module"));
            return error
                .label(span, "used here")
                .label(entry.span, "declared here");
        }
        let mut error = Diagnostic::error(format!("cannot find {what}`{name}`"));
        let (modules, last) = self.namespace(viewer, name);
        if modules.is_empty() {
            return error.label(span, "no open module has this alias");
        }
        let declared = modules.iter().flat_map(|&id| &self.module(id).names);
        let is_field = |(&own, entries): (&&str, &Vec<Entry>)| {
            own == last && !entries.iter().all(can_be_qualified)
        };
        if last != name && declared.clone().any(is_field) {
            return error
                .label(span, "a qualified name never means a field")
                .help(format!(
                    "write `{last}`, or `Sig <: {last}` to choose among fields"
                ));
        }
        if let Some(hint) = hints::miscased_keyword(name) {
            error = error.help(hint);
        }
        let fitting = declared.filter(|(_, entries)| {
            entries
                .iter()
                .any(|entry| fits(entry.item) && self.can_see(viewer, entry))
        });
        let names = fitting
            .map(|(&name, _)| name)
            .chain(locals.iter().copied())
            .chain(["Int", "String", "univ"]);
        suggest::closest(error.label(span, "not declared"), last, names)
    }
}

/// As in Alloy, `this/X` and `alias/X` never mean a field.
fn can_be_qualified(entry: &Entry) -> bool {
    !matches!(entry.item, Item::Field(_))
}

/// `Integer` is the paper's name for `Int`.
pub fn built_in_sig(name: &str) -> Option<Column> {
    match name {
        "univ" => Some(Column::Univ),
        "Int" | "Integer" => Some(Column::Int),
        "seq/Int" => Some(Column::SeqIndex),
        "String" => Some(Column::String),
        _ => None,
    }
}
