//! The options of `#[relational(…)]`.

use crate::live::Live;
use proc_macro2::Span;
use syn::meta::ParseNestedMeta;
use syn::parse::Parse;
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Expr, LitInt, LitStr, Path, Result, Token, Type, WherePredicate};

#[derive(Default)]
pub(crate) struct Options {
    pub rename: Option<LitStr>,
    pub transparent: Option<Span>,
    /// The place of `unsafe(valid_pointers)`.
    pub valid_pointers: Option<Span>,
    pub bound: Option<Punctuated<WherePredicate, Token![,]>>,
    /// The path of the `smallscope` crate.
    pub library: Option<Path>,
    /// With the field's value, unless that is its default.
    pub skip: Option<Option<Expr>>,
    pub values: Option<Expr>,
    pub index: Option<Type>,
    pub none: Option<Expr>,
    pub base: Option<u32>,
    pub via: Option<Type>,
    pub pinned: Option<Span>,
    pub live: Option<Live>,
}

impl Options {
    pub fn of_type(attributes: &[Attribute]) -> Result<Self> {
        Self::parse(
            attributes,
            &[
                "rename",
                "transparent",
                "bound",
                "crate",
                "unsafe(valid_pointers)",
            ],
        )
    }

    pub fn of_variant(attributes: &[Attribute]) -> Result<Self> {
        Self::parse(attributes, &["rename"])
    }

    pub fn of_field(field: &syn::Field) -> Result<Self> {
        let options = Self::parse(
            &field.attrs,
            &[
                "rename",
                "skip",
                "values",
                "index",
                "none",
                "base",
                "via",
                "pinned",
                "unsafe(live)",
            ],
        )?;
        let Options {
            skip,
            values,
            index,
            via,
            pinned,
            live,
            ..
        } = &options;
        let roles = [
            skip.is_some(),
            values.is_some(),
            index.is_some(),
            via.is_some(),
            pinned.is_some(),
        ];
        let message = if roles.iter().filter(|&&role| role).count() > 1 {
            "a field takes only one of `skip`, `values`, `index`, `via` and `pinned`"
        } else if let (Some(none), None) = (&options.none, index) {
            return Err(Error::new_spanned(none, "`none` needs `index`"));
        } else if options.base.is_some() && index.is_none() {
            "`base` needs `index`"
        } else if live.is_some() && (skip.is_some() || via.is_some() || options.none.is_some()) {
            "a field with `live` takes none of `skip`, `via` and `none`"
        } else if pinned.is_some() && matches!(live, Some(Live::Run { .. } | Live::Each(_))) {
            "a row of slots cannot be `pinned`"
        } else {
            return Ok(options);
        };
        Err(Error::new_spanned(&field.ty, message))
    }

    /// Whether a field is seen as something else than its type.
    pub fn has_role(&self) -> bool {
        self.skip.is_some()
            || self.index.is_some()
            || self.via.is_some()
            || self.pinned.is_some()
            || self.live.is_some()
    }

    fn parse(attributes: &[Attribute], allowed: &[&str]) -> Result<Self> {
        let mut options = Options::default();
        for attribute in attributes
            .iter()
            .filter(|a| a.path().is_ident("relational"))
        {
            attribute.parse_nested_meta(|meta| {
                let is_it =
                    |name: &&&str| meta.path.is_ident(name.split('(').next().unwrap_or(name));
                match allowed.iter().find(is_it) {
                    Some(name) => options.read(name, &meta),
                    None if meta.path.is_ident("live") => Err(meta.error(
                        "`live` is a promise about a field: write `unsafe(live = …)` on it",
                    )),
                    None => Err(meta.error(format!("expected one of `{}`", allowed.join("`, `")))),
                }
            })?;
        }
        Ok(options)
    }

    fn read(&mut self, name: &str, meta: &ParseNestedMeta<'_>) -> Result<()> {
        match name {
            "rename" => set(&mut self.rename, spec_name(value(meta)?)?, meta),
            "transparent" => set(
                &mut self.transparent,
                meta.path.require_ident()?.span(),
                meta,
            ),
            "bound" => {
                let bound = value::<LitStr>(meta)?.parse_with(Punctuated::parse_terminated)?;
                set(&mut self.bound, bound, meta)
            }
            "unsafe(live)" => meta.parse_nested_meta(|inner| match inner.path.is_ident("live") {
                true => set(&mut self.live, value(&inner)?, &inner),
                false => Err(inner.error("expected `live`")),
            }),
            "pinned" => set(&mut self.pinned, meta.path.require_ident()?.span(), meta),
            "base" => set(&mut self.base, value::<LitInt>(meta)?.base10_parse()?, meta),
            "unsafe(valid_pointers)" => {
                meta.parse_nested_meta(|inner| match inner.path.get_ident() {
                    Some(name) if name == "valid_pointers" => {
                        set(&mut self.valid_pointers, name.span(), &inner)
                    }
                    _ => Err(inner.error("expected `valid_pointers`")),
                })
            }
            "crate" => set(&mut self.library, value(meta)?, meta),
            "skip" if meta.input.peek(Token![=]) => set(&mut self.skip, Some(value(meta)?), meta),
            "skip" => set(&mut self.skip, None, meta),
            "values" => set(&mut self.values, value(meta)?, meta),
            "index" => set(&mut self.index, value(meta)?, meta),
            "none" => set(&mut self.none, value(meta)?, meta),
            _ => set(&mut self.via, value(meta)?, meta),
        }
    }
}

fn value<T: Parse>(meta: &ParseNestedMeta<'_>) -> Result<T> {
    meta.value()?.parse()
}

fn set<T>(option: &mut Option<T>, value: T, meta: &ParseNestedMeta<'_>) -> Result<()> {
    match option.replace(value) {
        Some(_) => Err(Error::new_spanned(&meta.path, "this option is given twice")),
        None => Ok(()),
    }
}

fn spec_name(name: LitStr) -> Result<LitStr> {
    let text = name.value();
    let is_name = text.starts_with(char::is_alphabetic)
        && text.chars().all(|c| c.is_alphanumeric() || c == '_');
    match is_name {
        true => Ok(name),
        false => Err(Error::new_spanned(
            name,
            "a name is a letter, then letters, digits and `_`",
        )),
    }
}
