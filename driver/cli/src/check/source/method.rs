//! Finding the function that `--method` names, and writing the code that exports it.

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::quote;
use syn::ext::IdentExt;
use syn::{
    FnArg, GenericParam, Ident, ImplItem, Item, ItemImpl, Lifetime, Pat, ReceiverKind, ReturnType,
    Safety, Signature, Type, parse_quote,
};

use super::generics::{default_of, with_probes};
use super::items::{Module, Program, words};
use crate::exit::Failure;
use crate::terminal;

/// The symbol that the compiled library exports.
pub const ENTRY: &str = "smallscope_entry";
const DEFAULT_TYPE: &str = "i32";

pub struct Method<'p> {
    pub module: &'p Module,
    pub span: Span,
    /// Those of its parameters and result, and what the names in them stand for.
    pub types: Vec<Type>,
    /// Items to add to its module.
    pub code: TokenStream,
}

struct Candidate<'p> {
    name: String,
    module: &'p Module,
    block: Option<&'p ItemImpl>,
    signature: &'p Signature,
}

pub fn find<'p>(
    program: &'p Program,
    name: &str,
    generics: &[(String, String)],
) -> Result<Method<'p>, Failure> {
    let all = Vec::from_iter(program.modules.iter().flat_map(candidates));
    let name = name.strip_prefix("crate::").unwrap_or(name);
    let suffix = format!("::{name}");
    let rank = |candidate: &Candidate| {
        let is_of_trait = candidate.block.is_some_and(|block| block.trait_.is_some());
        let is_whole = candidate.name == name;
        (is_whole || candidate.name.ends_with(&suffix)).then_some((is_whole, !is_of_trait))
    };
    let best = all.iter().filter_map(rank).max();
    let found = Vec::from_iter(all.iter().filter(|one| best.is_some() && rank(one) == best));
    let listed = |one: &Candidate| {
        let place = program.place(one.module.file, one.signature.ident.span());
        format!("\n  {} at {place}", one.name)
    };
    let path = program.files[0].path.display();
    match found[..] {
        [one] => one.export(program, generics),
        [] if all.is_empty() => Err(Failure::new(format!("{path} has no function"))),
        [] => {
            let names = String::from_iter(all.iter().map(listed));
            Err(Failure::new(format!(
                "{path} has no function `{name}`; there are:{names}"
            )))
        }
        _ => {
            let names = String::from_iter(found.into_iter().map(listed));
            Err(Failure::new(format!("`{name}` may be any of:{names}")))
        }
    }
}

fn candidates<'p>(module: &'p Module) -> Vec<Candidate<'p>> {
    let mut found = Vec::new();
    let mut add = |block: Option<_>, signature: &'p Signature| {
        let own = block
            .and_then(type_name)
            .into_iter()
            .chain([&signature.ident]);
        let names = module
            .path
            .iter()
            .cloned()
            .chain(own.map(|name| name.unraw().to_string()));
        let name = Vec::from_iter(names).join("::");
        found.push(Candidate {
            name,
            module,
            block,
            signature,
        });
    };
    for item in &module.items {
        match item {
            Item::Fn(function) => add(None, &function.sig),
            Item::Impl(block) => {
                for item in &block.items {
                    if let ImplItem::Fn(function) = item {
                        add(Some(block), &function.sig);
                    }
                }
            }
            _ => {}
        }
    }
    found
}

fn type_name(block: &ItemImpl) -> Option<&Ident> {
    match &*block.self_ty {
        Type::Path(path) => path.path.segments.last().map(|segment| &segment.ident),
        _ => None,
    }
}

impl<'p> Candidate<'p> {
    fn export(
        &self,
        program: &Program,
        generics: &[(String, String)],
    ) -> Result<Method<'p>, Failure> {
        let span = self.signature.ident.span();
        let refuse = |message| program.refuse(self.module.file, span, message);
        if matches!(self.signature.safety, Safety::Unsafe(_)) || self.signature.asyncness.is_some()
        {
            let message =
                "an `unsafe` or `async` function cannot be checked; check one that calls it";
            return Err(refuse(message.to_owned()));
        }
        if words(&self.signature.inputs).contains("impl") {
            let message =
                "an `impl Trait` parameter has no one type; check a function that calls this one";
            return Err(refuse(message.to_owned()));
        }
        if let Some(lifetime) = self.lent_for() {
            return Err(refuse(format!(
                "a parameter borrows for the `impl`'s `{lifetime}`, and inputs are lent for one call; check a free function that calls this one"
            )));
        }
        let aliases = self.aliases(program, generics).map_err(refuse)?;
        let (entry, path) = (Ident::new(ENTRY, span), self.path());
        let names = self.signature.inputs.iter().enumerate().map(parameter_name);
        let code = quote! {
            const _: () = {
                #(#aliases)*

                // The crate may be `no_std`, or call another crate `std`.
                extern crate std as smallscope_std;

                #[global_allocator]
                static SMALLSCOPE_ALLOCATOR: ::smallscope_runtime::Allocator =
                    ::smallscope_runtime::Allocator::new(smallscope_std::alloc::System);

                #[unsafe(no_mangle)]
                unsafe extern "C" fn #entry(
                    smallscope_request: *const u8,
                    smallscope_length: usize,
                    smallscope_listener: ::smallscope_runtime::Listener,
                ) {
                    unsafe {
                        ::smallscope_runtime::serve(
                            || ::smallscope_runtime::Function::new(&[#(#names),*], #path),
                            smallscope_request,
                            smallscope_length,
                            smallscope_listener,
                        )
                    }
                }
            };
        };
        Ok(Method {
            module: self.module,
            span,
            types: self.types(&aliases),
            code,
        })
    }

    /// A lifetime of the `impl` for which a parameter is a reference.
    fn lent_for(&self) -> Option<&Lifetime> {
        let block = self.block?;
        let of_type = |ty: &'p Type| match ty {
            Type::Reference(reference) => reference.lifetime.as_ref(),
            _ => None,
        };
        let mut lifetimes = self
            .signature
            .inputs
            .iter()
            .filter_map(|input| match input {
                FnArg::Receiver(receiver) => match &receiver.kind {
                    ReceiverKind::Reference(_, lifetime, _) => lifetime.as_ref(),
                    ReceiverKind::Typed(_, ty) => of_type(ty),
                    _ => of_type(&block.self_ty),
                },
                FnArg::Typed(typed) => of_type(&typed.ty),
            });
        lifetimes.find(|&own| {
            block
                .generics
                .lifetimes()
                .any(|declared| declared.lifetime == *own)
        })
    }

    fn types(&self, aliases: &[Item]) -> Vec<Type> {
        let own: Type = parse_quote!(Self);
        let mut types = Vec::from_iter(self.signature.inputs.iter().map(|input| match input {
            FnArg::Receiver(receiver) => match &receiver.kind {
                ReceiverKind::Typed(_, ty) => &**ty,
                _ => &own,
            },
            FnArg::Typed(typed) => &*typed.ty,
        }));
        if let ReturnType::Type(_, result) = &self.signature.output {
            types.push(result);
        }
        let names = words(quote!(#(#types)*));
        if let Some(block) = self.block.filter(|_| names.contains("Self")) {
            types.push(&block.self_ty);
            types.extend(block.items.iter().filter_map(|item| match item {
                ImplItem::Type(alias) if names.contains(&alias.ident.to_string()) => {
                    Some(&alias.ty)
                }
                _ => None,
            }));
        }
        types.extend(aliases.iter().filter_map(|item| match item {
            Item::Type(alias) => Some(&*alias.ty),
            _ => None,
        }));
        types.into_iter().cloned().collect()
    }

    /// Items that give each generic parameter's name a meaning.
    fn aliases(
        &self,
        program: &Program,
        generics: &[(String, String)],
    ) -> Result<Vec<Item>, String> {
        let outer = self.block.iter().flat_map(|block| &block.generics.params);
        let parameters = Vec::from_iter(outer.chain(&self.signature.generics.params));
        let names = Vec::from_iter(parameters.iter().copied().filter_map(generic_name));
        if let Some((name, _)) = generics
            .iter()
            .find(|(name, _)| !names.iter().any(|own| *own == name))
        {
            return Err(format!("`{}` has no generic parameter `{name}`", self.name));
        }
        let inputs = self
            .signature
            .inputs
            .iter()
            .filter_map(|input| match input {
                FnArg::Typed(typed) => Some(&*typed.ty),
                FnArg::Receiver(_) => None,
            });
        let uses = Vec::from_iter(
            self.block
                .map(|block| &*block.self_ty)
                .into_iter()
                .chain(inputs),
        );
        let value = |name: &Ident, otherwise: Option<&str>| {
            if let Some((_, given)) = generics.iter().rfind(|(own, _)| name == own) {
                let given = given
                    .parse()
                    .map_err(|_| format!("`--generic {name}=…` cannot be read"))?;
                return Ok(with_probes(program, self.module, given));
            }
            let value = default_of(program, self.module, &uses, name)
                .or_else(|| otherwise?.parse().ok())
                .ok_or_else(|| format!("give `{name}` a value, as in `--generic {name}=3`"))?;
            let shown = value.to_string().replace(" :: ", "::");
            terminal::note(format!(
                "note: `{name}` is {shown}; `--generic {name}=…` sets it"
            ));
            Ok::<_, String>(value)
        };
        let bad = |name: &Ident, error: syn::Error| {
            format!("`--generic {name}=…` cannot be read: {error}")
        };
        let alias = |parameter: &&GenericParam| match parameter {
            GenericParam::Lifetime(_) => Ok(None),
            GenericParam::Type(syn::TypeParam { ident, .. }) => {
                let value = value(ident, Some(DEFAULT_TYPE))?;
                let value: Type = syn::parse2(value).map_err(|error| bad(ident, error))?;
                Ok(Some(parse_quote!(type #ident = #value;)))
            }
            GenericParam::Const(syn::ConstParam { ident, ty, .. }) => {
                let value = value(ident, None)?;
                let value: syn::Expr = syn::parse2(value).map_err(|error| bad(ident, error))?;
                Ok(Some(parse_quote!(const #ident: #ty = #value;)))
            }
        };
        parameters
            .iter()
            .map(alias)
            .filter_map(Result::transpose)
            .collect()
    }

    fn path(&self) -> TokenStream {
        let owner = match self.block {
            None => quote!(self),
            Some(ItemImpl {
                self_ty,
                trait_: None,
                ..
            }) => quote!(<#self_ty>),
            Some(ItemImpl {
                self_ty,
                trait_: Some((name, _)),
                ..
            }) => quote!(<#self_ty as #name>),
        };
        let (name, generics) = (&self.signature.ident, &self.signature.generics);
        let arguments = generics.params.iter().filter_map(generic_name);
        let declared = self
            .block
            .iter()
            .flat_map(|block| block.generics.lifetimes());
        let lifetimes = Vec::from_iter(declared.map(|own| &own.lifetime.ident));
        let owner = with_inferred(&lifetimes, owner);
        quote!(#owner::#name::<#(#arguments),*>)
    }
}

/// `tokens`, with `'_` for each of `lifetimes`: outside their `impl` they have no name.
fn with_inferred(lifetimes: &[&Ident], tokens: TokenStream) -> TokenStream {
    let mut follows_tick = false;
    let replace = |token: TokenTree| {
        let is_tick = matches!(&token, TokenTree::Punct(own) if own.as_char() == '\'');
        let is_lifetime = std::mem::replace(&mut follows_tick, is_tick);
        match token {
            TokenTree::Ident(name) if is_lifetime && lifetimes.contains(&&name) => {
                Ident::new("_", name.span()).into()
            }
            TokenTree::Group(group) => {
                Group::new(group.delimiter(), with_inferred(lifetimes, group.stream())).into()
            }
            other => other,
        }
    };
    tokens.into_iter().map(replace).collect()
}

fn generic_name(parameter: &GenericParam) -> Option<&Ident> {
    match parameter {
        GenericParam::Lifetime(_) => None,
        GenericParam::Type(parameter) => Some(&parameter.ident),
        GenericParam::Const(parameter) => Some(&parameter.ident),
    }
}

fn parameter_name((position, parameter): (usize, &FnArg)) -> String {
    match parameter {
        FnArg::Receiver(_) => "self".to_owned(),
        FnArg::Typed(typed) => match &*typed.pat {
            Pat::Ident(pattern) => pattern.ident.unraw().to_string(),
            _ => format!("arg{position}"),
        },
    }
}
