//! What a generic parameter stands for: a probe that `--generic` names, or a type's own default.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use smallscope_runtime::SOURCES;
use syn::visit::{self, Visit};
use syn::{GenericArgument, GenericParam, Ident, Item, PathArguments, Type, TypePath};

use super::items::{Module, Program};
use super::resolve::{declarations, full_path, imports_of};

/// `value`, with the full path of each name of `smallscope::probe` in it. A type of the user's own
/// with such a name keeps it.
pub fn with_probes(program: &Program, module: &Module, value: TokenStream) -> TokenStream {
    let listing = SOURCES.iter().find(|(path, _)| *path == "probe/mod.rs");
    let listing = listing.and_then(|(_, text)| syn::parse_file(text).ok());
    let mut items = listing.expect("the runtime has its probes").items;
    items.retain(
        |item| matches!(item, Item::Use(own) if matches!(own.vis, syn::Visibility::Public(_))),
    );
    let probes = Vec::from_iter(imports_of(&items).into_iter().filter_map(|(name, _)| name));
    replace_names(value, &|name| {
        let is_probe = probes.iter().any(|own| name == own)
            && declarations(program, module, &syn::parse_quote!(#name)).is_empty();
        is_probe.then(|| quote!(::smallscope_runtime::probe::#name))
    })
}

/// The default of the first parameter of a type that `uses` give `name` for, as `module` can spell
/// it. With `struct Bag<T = bool>` and the use `Bag<X>`, that of `X` is `bool`.
pub fn default_of(
    program: &Program,
    module: &Module,
    uses: &[&Type],
    name: &Ident,
) -> Option<TokenStream> {
    let mut paths = Paths::default();
    uses.iter().for_each(|own| paths.visit_type(own));
    paths.0.into_iter().find_map(|written| {
        let mut bare = written.clone();
        let last = &mut bare.path.segments.last_mut()?.arguments;
        let PathArguments::AngleBracketed(list) = std::mem::take(last) else {
            return None;
        };
        let (home, item) = declarations(program, module, &Type::Path(bare)).pop()?;
        let arguments = list
            .args
            .iter()
            .filter(|own| !matches!(own, GenericArgument::Lifetime(_)));
        let pairs = Vec::from_iter(parameters(item).zip(arguments.map(ToTokens::to_token_stream)));
        let ((_, default), _) = pairs
            .iter()
            .find(|(_, argument)| *name == argument.to_string())?;
        Some(replace_names(default.clone()?, &|word| {
            if let Some((_, argument)) = pairs.iter().find(|((own, _), _)| *own == word) {
                return Some(argument.clone());
            }
            let path = full_path(program, home, &word.to_string());
            path.filter(|_| home.path != module.path)?
                .join("::")
                .parse()
                .ok()
        }))
    })
}

/// Those that are no lifetime, each with its default.
fn parameters(item: &Item) -> impl Iterator<Item = (&Ident, Option<TokenStream>)> {
    let generics = match item {
        Item::Struct(item) => Some(&item.generics),
        Item::Enum(item) => Some(&item.generics),
        Item::Union(item) => Some(&item.generics),
        Item::Type(item) => Some(&item.generics),
        _ => None,
    };
    let all = generics.into_iter().flat_map(|own| &own.params);
    all.filter_map(|parameter| match parameter {
        GenericParam::Lifetime(_) => None,
        GenericParam::Type(own) => Some((
            &own.ident,
            own.default.as_ref().map(|own| own.1.to_token_stream()),
        )),
        GenericParam::Const(own) => Some((
            &own.ident,
            own.default.as_ref().map(|own| own.1.to_token_stream()),
        )),
    })
}

#[derive(Default)]
struct Paths<'t>(Vec<&'t TypePath>);

impl<'t> Visit<'t> for Paths<'t> {
    fn visit_type_path(&mut self, written: &'t TypePath) {
        self.0.push(written);
        visit::visit_type_path(self, written);
    }
}

/// Offers `replacement` each name that starts a path.
fn replace_names(
    tokens: TokenStream,
    replacement: &dyn Fn(&Ident) -> Option<TokenStream>,
) -> TokenStream {
    let mut is_continued = false;
    let replace = |token: TokenTree| {
        let continues = matches!(&token, TokenTree::Punct(own) if ":'".contains(own.as_char()));
        let starts = !std::mem::replace(&mut is_continued, continues);
        let replaced = match &token {
            TokenTree::Ident(name) if starts => replacement(name),
            TokenTree::Group(group) => {
                let inner = replace_names(group.stream(), replacement);
                Some(Group::new(group.delimiter(), inner).into_token_stream())
            }
            _ => None,
        };
        replaced.unwrap_or_else(|| token.into())
    };
    tokens.into_iter().map(replace).collect()
}
