//! The expansion of `#[smallscope::test]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{
    Error, Expr, FnArg, Generics, Ident, ItemFn, Pat, Result, Safety, Signature, Token, TypeParam,
    TypeParamBound, WherePredicate, parenthesized, token,
};

/// A `#[test]` that checks `function`. Each of `arguments` becomes a call of the builder.
pub fn test(arguments: TokenStream, function: ItemFn) -> Result<TokenStream> {
    let settings = Punctuated::<Setting, Token![,]>::parse_terminated.parse2(arguments)?;
    let ItemFn {
        attrs,
        vis,
        modifiers,
        mut sig,
        block,
    } = function;
    modifiers.require_empty()?;
    check_signature(&sig)?;
    let elements = element_parameters(&sig.generics)?;
    let parameters = sig
        .inputs
        .iter()
        .map(parameter_name)
        .collect::<Result<Vec<_>>>()?;
    let source = crate::source::function(&sig, &block);
    let subject = format_ident!("smallscope_subject", span = sig.ident.span());
    let name = std::mem::replace(&mut sig.ident, subject.clone());
    let listed = name.to_string();
    let title = name.unraw().to_string();
    let (library, settings): (Vec<_>, Vec<_>) = settings.iter().partition(|s| s.name == "crate");
    let library = library.iter().flat_map(|setting| &setting.values).next();
    let library = library.map_or_else(|| quote!(::smallscope), |path| quote!(#path));
    let (start, settings): (Vec<_>, Vec<_>) = settings.into_iter().partition(|s| s.name == "start");
    let start = start.iter().flat_map(|setting| &setting.values).next();
    let pre_fn = if start.is_some() { "guard" } else { "pre_fn" };
    let calls = settings
        .iter()
        .map(|setting| setting.calls(&library, pre_fn));
    let should_panic = attrs
        .iter()
        .any(|attribute| attribute.path().is_ident("should_panic"));
    // A named lifetime means nothing outside the function.
    let types = sig.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(typed) if sig.generics.params.is_empty() => Some(&typed.ty),
        _ => None,
    });
    let [item, zero_sized, large] = ["Item", "ZeroSized", "Large"].map(|name| {
        let name = format_ident!("{name}");
        let arguments = (0..elements).map(|_| quote!(#library::probe::#name));
        quote!(#subject::<#(#arguments),*>)
    });
    let instances = (elements > 0).then(|| quote!(.elements(#zero_sized, #large)));
    let (assertions, check) = match start {
        Some(start) => {
            let [item, zero_sized, large] = [item, zero_sized, large]
                .map(|step| quote!(#library::Check::sequences(#title, #start, #step)));
            let instances = (elements > 0).then(|| quote!(.sequence_elements(#zero_sized, #large)));
            let text = crate::source::tidy(start);
            (None, quote!(#item #instances .start_text(#text)))
        }
        None => (
            Some(quote!(#(#library::__runtime::assert_parameter::<#types, _>();)*)),
            quote!(#library::Check::new(#title, &[#(#parameters),*], #item) #instances),
        ),
    };
    Ok(quote! {
        #[::core::prelude::v1::test]
        #(#attrs)*
        #vis fn #name() {
            #sig #block
            // `smallscope check` tells its tests from the others by this text in the binary.
            ::core::hint::black_box(::core::concat!("smallscope-test:", ::core::module_path!(), "::", #listed, ";"));
            #assertions
            #check
                #(#calls)*
                .source_text(#source)
                .run_as_test(::core::env!("CARGO_MANIFEST_DIR"), ::core::module_path!(), #should_panic);
        }
    })
}

/// How many type parameters there are. Each must be bound by `Element`.
fn element_parameters(generics: &Generics) -> Result<usize> {
    let is_element = |bound: &TypeParamBound| match bound {
        TypeParamBound::Trait(bound) => {
            (bound.path.segments.last()).is_some_and(|last| last.ident == "Element")
        }
        _ => false,
    };
    let is_bound = |parameter: &&TypeParam| {
        let clauses = generics
            .where_clause
            .iter()
            .flat_map(|clause| &clause.predicates);
        let later = clauses.filter_map(|clause| match clause {
            WherePredicate::Type(own)
                if parameter.ident == own.bounded_ty.to_token_stream().to_string() =>
            {
                Some(&own.bounds)
            }
            _ => None,
        });
        later.flatten().chain(&parameter.bounds).any(is_element)
    };
    let count = generics.type_params().filter(is_bound).count();
    match count + generics.lifetimes().count() == generics.params.len() {
        true => Ok(count),
        false => Err(Error::new_spanned(
            generics,
            "a check can be generic only over `smallscope::probe::Element`; name the other types to test",
        )),
    }
}

fn check_signature(signature: &Signature) -> Result<()> {
    if let Some(keyword) = signature.asyncness {
        return Err(Error::new_spanned(
            keyword,
            "a check cannot be `async`; block on the future in its body",
        ));
    }
    match signature.safety {
        Safety::Unsafe(keyword) => Err(Error::new_spanned(
            keyword,
            "a check cannot be `unsafe`; use a block in its body",
        )),
        Safety::Safe(_) | Safety::Default => Ok(()),
    }
}

fn parameter_name(parameter: &FnArg) -> Result<String> {
    match parameter {
        FnArg::Receiver(receiver) => Err(Error::new_spanned(
            receiver,
            "Rust runs only free functions as tests; write one that takes `this: &mut Type` and calls the method",
        )),
        FnArg::Typed(typed) => match &*typed.pat {
            Pat::Ident(pattern) => Ok(pattern.ident.unraw().to_string()),
            other => Err(Error::new_spanned(
                other,
                "a parameter needs a plain name, by which a spec refers to it",
            )),
        },
    }
}

/// `name = value`, `name(values…)`, or a bare `name` for `name = true`.
struct Setting {
    name: Ident,
    values: Vec<Expr>,
}

impl Parse for Setting {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let name = Ident::parse_any(input)?;
        let values = if input.peek(token::Paren) {
            let values;
            parenthesized!(values in input);
            values
                .parse_terminated(Expr::parse, Token![,])?
                .into_iter()
                .collect()
        } else if input.parse::<Option<Token![=]>>()?.is_some() {
            vec![input.parse()?]
        } else {
            vec![syn::parse_quote_spanned!(name.span()=> true)]
        };
        Ok(Setting { name, values })
    }
}

impl Setting {
    /// `pre_fn` is the method that takes a `pre` in Rust.
    fn calls(&self, library: &TokenStream, pre_fn: &str) -> TokenStream {
        let Setting { name, values } = self;
        let takes_predicates = ["invariant", "pre", "post"]
            .iter()
            .any(|known| name == known);
        match &values[..] {
            [Expr::Array(all)] if takes_predicates => all
                .elems
                .iter()
                .map(|one| self.predicate(one, pre_fn))
                .collect(),
            [one] if takes_predicates => self.predicate(one, pre_fn),
            [Expr::Lit(text)] if name == "budget" => quote! {
                .#name(#library::internal::duration(#text).unwrap_or_else(|error| ::core::panic!("{}", error)))
            },
            _ => quote!(.#name(#(#values),*)),
        }
    }

    fn predicate(&self, predicate: &Expr, pre_fn: &str) -> TokenStream {
        let name = &self.name;
        match predicate {
            Expr::Group(group) => self.predicate(&group.expr, pre_fn),
            Expr::Path(_) | Expr::Closure(_) if name == "pre" => {
                let name = Ident::new(pre_fn, name.span());
                quote!(.#name(#predicate))
            }
            _ => quote!(.#name(#predicate)),
        }
    }
}
