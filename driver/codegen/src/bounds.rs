//! The bounds that a generic type's implementations need.
//!
//! Bounding each field's whole type would not terminate for a recursive one, so the bounds go on
//! the type parameters that the fields mention.

use proc_macro2::TokenStream;
use quote::quote;
use syn::visit::{self, Visit};
use syn::{GenericArgument, Generics, PathArguments, PathSegment, Type, TypePath};

/// `where` predicates under which each of `types` implements `goal`.
pub(crate) fn infer<'t>(
    generics: &Generics,
    types: impl Iterator<Item = &'t Type>,
    goal: &TokenStream,
) -> Vec<TokenStream> {
    let mut finder = Finder {
        generics,
        goal,
        predicates: Vec::new(),
    };
    types.for_each(|field| finder.visit_type(field));
    finder.predicates
}

/// Predicates that make every parameter `'static`.
pub(crate) fn statics(generics: &Generics) -> Vec<TokenStream> {
    let lifetimes = generics.lifetimes().map(|parameter| &parameter.lifetime);
    let types = generics.type_params().map(|parameter| &parameter.ident);
    let lifetimes = lifetimes.map(|lifetime| quote!(#lifetime: 'static));
    lifetimes
        .chain(types.map(|name| quote!(#name: 'static)))
        .collect()
}

struct Finder<'g> {
    generics: &'g Generics,
    goal: &'g TokenStream,
    predicates: Vec<TokenStream>,
}

impl Finder<'_> {
    /// Whether the path is a type parameter or one of its associated types.
    fn is_parameter(&self, path: &TypePath) -> bool {
        match (&path.qself, path.path.segments.first()) {
            (Some(owner), _) => matches!(&*owner.ty, Type::Path(owner) if self.is_parameter(owner)),
            (None, first) => first
                .is_some_and(|first| self.generics.type_params().any(|p| p.ident == first.ident)),
        }
    }

    /// A set or map, whose first `items` arguments it holds; the next is its hasher.
    fn collection(&mut self, segment: &PathSegment, items: usize, key_bound: TokenStream) {
        let PathArguments::AngleBracketed(arguments) = &segment.arguments else {
            return;
        };
        for (position, argument) in arguments.args.iter().enumerate() {
            let GenericArgument::Type(argument) = argument else {
                continue;
            };
            if position == 0 {
                self.predicates.push(quote!(#argument: #key_bound));
            }
            if position < items {
                self.visit_type(argument);
            } else {
                self.predicates
                    .push(quote!(#argument: ::core::hash::BuildHasher + ::core::default::Default));
            }
        }
    }
}

impl<'t> Visit<'t> for Finder<'_> {
    fn visit_type_path(&mut self, path: &'t TypePath) {
        let Some(last) = path.path.segments.last() else {
            return;
        };
        if self.is_parameter(path) {
            let goal = self.goal;
            return self.predicates.push(quote!(#path: #goal));
        }
        let (hashed, ordered) = (
            quote!(::core::cmp::Eq + ::core::hash::Hash),
            quote!(::core::cmp::Ord),
        );
        match last.ident.to_string().as_str() {
            "PhantomData" => {}
            "HashSet" => self.collection(last, 1, hashed),
            "HashMap" => self.collection(last, 2, hashed),
            "BTreeSet" | "BinaryHeap" => self.collection(last, 1, ordered),
            "BTreeMap" => self.collection(last, 2, ordered),
            _ => visit::visit_type_path(self, path),
        }
    }
}
