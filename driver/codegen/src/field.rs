//! The code for one field.

use crate::attributes::Options;
use crate::live::Live;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Ident, Member, Path, Type};

pub(crate) struct Field<'i> {
    pub member: Member,
    /// What a pattern calls it.
    pub binding: Ident,
    pub declared: &'i Type,
    pub options: Options,
    pub runtime: &'i Path,
    pub owner: String,
}

impl Field<'_> {
    /// The types that must be relational for the field to be.
    pub fn needed_types(&self) -> impl Iterator<Item = &Type> {
        let own = self.options.via.as_ref().unwrap_or(self.declared);
        [own].into_iter().chain(&self.options.index)
    }

    /// The type of a field that is filled by `Default`.
    pub fn defaulted_type(&self) -> Option<&Type> {
        matches!(self.options.skip, Some(None)).then_some(self.declared)
    }

    /// Whether it is an index that may refer to nothing, though its type is one integer.
    pub fn has_sentinel(&self) -> bool {
        self.options.none.is_some()
    }

    /// The type that the runtime sees.
    pub fn seen_type(&self) -> TokenStream {
        let (runtime, declared) = (self.runtime, self.declared);
        let value = self.value_type();
        match self.options.live {
            None => value,
            Some(Live::Run { .. }) => quote!(#runtime::InOrder<#declared>),
            Some(Live::Each(_)) => quote!(#runtime::ByPosition<#declared>),
            Some(Live::When(_)) => quote!(::core::option::Option<#value>),
        }
    }

    /// The seen type of its value, or of the one that its `MaybeUninit` may hold.
    pub fn value_type(&self) -> TokenStream {
        let (runtime, declared) = (self.runtime, self.declared);
        let own = match self.options.live {
            Some(Live::When(_)) => quote!(<#declared as #runtime::Single>::Item),
            _ => declared.to_token_stream(),
        };
        match (&self.options.via, self.options.pinned) {
            (Some(model), _) => quote_spanned!(model.span()=> #runtime::Via<#model>),
            (None, Some(_)) => quote!(#runtime::Pinned<#own>),
            (None, None) => own,
        }
    }

    /// Whether its seen type is a wrapper around the declared one.
    fn is_wrapped(&self) -> bool {
        self.options.via.is_some() || self.options.pinned.is_some()
    }

    /// A reference to the field, of its seen type, once its record's pattern has matched.
    pub fn seen(&self) -> TokenStream {
        let (binding, seen) = (&self.binding, self.value_type());
        match (self.is_wrapped(), &self.options.live) {
            (false, _) => quote!(#binding),
            (true, None) => quote!(<#seen>::from_ref(#binding)),
            (true, Some(_)) => quote!(<#seen>::from_slot(#binding)),
        }
    }

    /// The field's value, given it as it is seen.
    pub fn unwrapped(&self, value: TokenStream) -> TokenStream {
        let seen = self.value_type();
        match (self.is_wrapped(), &self.options.live) {
            (false, _) => value,
            (true, None) => quote!(#value.0),
            (true, Some(_)) => quote!(<#seen>::into_slot(#value)),
        }
    }

    /// The value of a skipped field.
    pub fn skipped_value(&self) -> Option<TokenStream> {
        let declared = self.declared;
        Some(match self.options.skip.as_ref()? {
            Some(value) => value.to_token_stream(),
            None => quote!(<#declared as ::core::default::Default>::default()),
        })
    }

    pub fn name(&self) -> String {
        match &self.member {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(index) => index.index.to_string(),
        }
    }

    /// Its name in Rust and its rename, as two arguments.
    pub fn names(&self) -> TokenStream {
        let (name, rename) = (self.name(), optional(self.options.rename.as_ref()));
        quote!(#name, #rename)
    }

    /// Its shape, from `smallscope_describer`.
    pub fn shape(&self) -> TokenStream {
        let (runtime, seen) = (self.runtime, self.seen_type());
        (self.refined_shape()).unwrap_or_else(
            || quote!(<#seen as #runtime::Readable>::describe(smallscope_describer)),
        )
    }

    /// The same, if an attribute changes that of its type.
    pub fn refined_shape(&self) -> Option<TokenStream> {
        let (seen, place) = (self.seen_type(), format!("{}.{}", self.owner, self.name()));
        if let Some(values) = &self.options.values {
            return Some(quote!(smallscope_describer.with_values::<#seen>(#place, #values)));
        }
        let (item, base) = (self.options.index.as_ref()?, optional(self.options.base));
        Some(match &self.options.none {
            Some(none) => {
                quote!(smallscope_describer.with_sentinel::<#seen, #item>(#place, #base, #none))
            }
            None => quote!(smallscope_describer.with_index::<#seen, #item>(#place, #base)),
        })
    }
}

pub(crate) fn optional(value: Option<impl ToTokens>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}
