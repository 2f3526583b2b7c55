//! The code for the fields of one struct or variant.

use crate::attributes::Options;
use crate::field::{Field, optional};
use crate::live::Live;
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{Error, Ident, Member, Path, Result};

/// A struct or a variant.
pub(crate) struct Record<'i> {
    /// `Self` or `Self::Variant`.
    path: TokenStream,
    name: String,
    is_bare: bool,
    runtime: &'i Path,
    pub fields: Vec<Field<'i>>,
}

/// Picks the field that has a buffer's length, or its start.
type Role = fn(&Live) -> Option<&Member>;

impl<'i> Record<'i> {
    pub fn new(
        path: TokenStream,
        name: &Ident,
        fields: &'i syn::Fields,
        runtime: &'i Path,
    ) -> Result<Self> {
        let field = |(position, (field, member)): (usize, (&'i syn::Field, Member))| {
            Ok(Field {
                member,
                binding: format_ident!("smallscope_field_{position}"),
                declared: &field.ty,
                options: Options::of_field(field)?,
                runtime,
                owner: name.unraw().to_string(),
            })
        };
        let is_bare = matches!(fields, syn::Fields::Unit);
        let fields = fields.iter().zip(fields.members()).enumerate().map(field);
        let record = Record {
            path,
            name: name.to_string(),
            is_bare,
            runtime,
            fields: fields.collect::<Result<_>>()?,
        };
        record.check_counts().map(|()| record)
    }

    /// Checks the fields that `prefix` and `ring` name.
    fn check_counts(&self) -> Result<()> {
        let lives = self.fields.iter().flat_map(|field| &field.options.live);
        for member in lives.flat_map(|live| live.start().into_iter().chain(live.length())) {
            let Some(position) = self.position(member) else {
                let message = format!("`{}` has no such field", self.name);
                return Err(Error::new_spanned(member, message));
            };
            let (field, options) = (&self.fields[position], &self.fields[position].options);
            let is_start = self.counted_by(field, Live::start).next().is_some();
            let message = match self.is_length(field) {
                true if is_start => "one field cannot be both a start and a length",
                true if options.has_role()
                    || options.values.is_some()
                    || options.rename.is_some() =>
                {
                    "a length follows from the items, so its field takes no option"
                }
                false if options.has_role() => "a ring's start takes only `values` and `rename`",
                _ => continue,
            };
            return Err(Error::new_spanned(member, message));
        }
        Ok(())
    }

    fn position(&self, member: &Member) -> Option<usize> {
        self.fields.iter().position(|own| own.member == *member)
    }

    /// The position of the field that has this `role` for `buffer`.
    fn count_of(&self, buffer: &Field<'_>, role: Role) -> Option<usize> {
        self.position(role(buffer.options.live.as_ref()?)?)
    }

    /// The buffers for which `field` has this `role`.
    fn counted_by(&self, field: &Field<'_>, role: Role) -> impl Iterator<Item = &Field<'i>> {
        let position = self.position(&field.member);
        (self.fields.iter()).filter(move |buffer| self.count_of(buffer, role) == position)
    }

    fn is_length(&self, field: &Field<'_>) -> bool {
        self.counted_by(field, Live::length).next().is_some()
    }

    /// The start and the length of a prefix or a ring, as two arguments. `borrow` is what makes a
    /// reference of a field's variable.
    fn run(&self, buffer: &Field<'_>, borrow: TokenStream) -> TokenStream {
        let runtime = self.runtime;
        let counts = [Live::start as Role, Live::length].map(|role| {
            let field = self
                .count_of(buffer, role)
                .map(|at| &self.fields[at].binding);
            field.map_or(
                quote!(0),
                |own| quote!(#runtime::Count::count(#borrow #own)),
            )
        });
        quote!(#(#counts),*)
    }

    /// Those that are not skipped.
    pub fn kept(&self) -> impl Iterator<Item = &Field<'i>> + Clone {
        self.fields
            .iter()
            .filter(|field| field.options.skip.is_none())
    }

    /// Those that a heap has. It lacks a buffer's length, which follows from the items.
    fn seen(&self) -> impl Iterator<Item = &Field<'i>> {
        self.kept().filter(|field| !self.is_length(field))
    }

    /// A closure that lists the fields.
    pub fn describe(&self) -> TokenStream {
        let fields = self.seen().map(|field| {
            let (added, member) = (self.describe_field(field), &field.member);
            let pinned = field.options.pinned.map(|_| {
                quote!(unsafe { _smallscope_fields.pin::<Self>(::core::mem::offset_of!(Self, #member)) };)
            });
            let function = field.options.live.as_ref().and_then(is_live);
let noted = function.map(|_| quote!(_smallscope_fields.note_live_function();));
quote!(_smallscope_fields.#added; #pinned #noted)
        });
        quote!(|_smallscope_fields| { #(#fields)* })
    }

    fn describe_field(&self, field: &Field<'_>) -> TokenStream {
        let (names, declared, shape) = (field.names(), field.declared, field.shape());
        if let Some(live @ (Live::Run { .. } | Live::Each(_))) = &field.options.live {
            let is_ring = live.start().is_some();
            return quote!(add_buffer::<#declared>(#names, #is_ring, |smallscope_describer| #shape));
        }
        if let Some(Field { declared: ring, .. }) = self.counted_by(field, Live::start).next() {
            return quote!(add_refined(#names, |smallscope_describer| {
                let smallscope_shape = #shape;
                smallscope_describer.ring_start::<#ring>(smallscope_shape)
            }));
        }
        let seen = field.seen_type();
        match field.refined_shape() {
            Some(shape) => quote!(add_refined(#names, |smallscope_describer| #shape)),
            None => quote!(add::<#seen>(#names)),
        }
    }

    /// Its `Constructor`, whose members' types it adds to `_smallscope_book`.
    pub fn constructor(&self) -> TokenStream {
        let (name, is_bare, runtime) = (&self.name, self.is_bare, self.runtime);
        let members = self.fields.iter().map(|field| {
            let (name, added) = (
                field.member.to_token_stream().to_string(),
                self.recipe(field),
            );
            quote!((#name, _smallscope_book.#added))
        });
        quote!(#runtime::Constructor::new(#name, #is_bare, &[#(#members),*]))
    }

    fn recipe(&self, field: &Field<'_>) -> TokenStream {
        let (options, declared, value) = (&field.options, field.declared, field.value_type());
        match (&options.skip, &options.via, &options.live) {
            (Some(value), ..) => {
                let source = value
                    .as_ref()
                    .map_or_else(|| "Default::default()".to_owned(), crate::source::tidy);
                quote!(add_skipped(#source))
            }
            (_, Some(model), _) => quote!(add_real::<#model>()),
            (_, _, Some(Live::When(_))) => quote!(add_single::<#value>()),
            (_, _, Some(_)) => {
                let counts = [Live::start as Role, Live::length];
                let counts = counts.map(|role| optional(self.count_of(field, role)));
                quote!(add_buffer::<#declared>(#(#counts),*))
            }
            _ => quote!(add::<#value>()),
        }
    }

    /// A pattern that binds the kept fields.
    pub fn pattern(&self) -> TokenStream {
        let path = &self.path;
        let fields = self.kept().map(
            |Field {
                 member, binding, ..
             }| quote!(#member: #binding),
        );
        quote!(#path { #(#fields,)* .. })
    }

    /// A pattern that binds nothing.
    pub fn wildcard(&self) -> TokenStream {
        let path = &self.path;
        quote!(#path { .. })
    }

    /// An arm of a match on `smallscope_this` that writes the fields to `_smallscope_slots`.
    pub fn read(&self) -> TokenStream {
        let pattern = self.pattern();
        let fields = self.seen().map(|field| {
            let (seen_type, seen) = (field.seen_type(), field.seen());
            let Some(live) = &field.options.live else {
                return quote!(_smallscope_slots.put::<#seen_type>(#seen););
            };
            let (method, arguments) = match live {
                Live::Run { .. } => (quote!(put_run), self.run(field, quote!())),
                Live::Each(_) => (quote!(put_scattered), quote!(smallscope_is_live)),
                Live::When(_) => (quote!(put_single), quote!(smallscope_is_live(0))),
            };
            // The user's function stands outside the `unsafe` block.
            let function = is_live(live).map(|own| quote!(let smallscope_is_live = #own;));
            quote!(#function unsafe { _smallscope_slots.#method(#seen, #arguments) };)
        });
        quote!(#pattern => { #(#fields)* })
    }

    /// The value, given the code for each of its fields.
    pub fn construct(&self, value: impl Fn(&Field<'_>) -> TokenStream) -> TokenStream {
        let (path, values) = (&self.path, self.fields.iter().map(value));
        let members = self.fields.iter().map(|field| &field.member);
        quote!(#path { #(#members: #values,)* })
    }

    /// The value, from `_smallscope_slots`.
    pub fn build(&self) -> TokenStream {
        let take = |field: &Field<'_>| match (field.skipped_value(), field.seen_type()) {
            (Some(value), _) => quote!(_smallscope_slots.skipped(|| #value)),
            (None, seen) => field.unwrapped(quote!(_smallscope_slots.take::<#seen>())),
        };
        if self.fields.iter().all(|field| field.options.live.is_none()) {
            return self.construct(take);
        }
        // A buffer is filled only once its start and its length are settled.
        let (mut taken, mut counted, mut filled, mut checked) = (vec![], vec![], vec![], vec![]);
        for field in &self.fields {
            let (binding, declared, value) = (&field.binding, field.declared, field.value_type());
            let buffers =
                |role| Vec::from_iter(self.counted_by(field, role).map(|own| &own.binding));
            let (rings, runs) = (buffers(Live::start), buffers(Live::length));
            if !runs.is_empty() {
                counted.push(
                    quote!(let #binding = _smallscope_slots.length::<#declared>(&[#(#runs),*]);),
                );
                continue;
            }
            if !rings.is_empty() {
                counted.push(
                    quote!(let #binding = _smallscope_slots.start(#binding, &[#(#rings),*]);),
                );
            }
            let are_live = format_ident!("{binding}_live");
            taken.push(match &field.options.live {
                None => {
                    let value = take(field);
                    quote!(let #binding: #declared = #value;)
                }
                Some(Live::Run { .. }) => {
                    let run = self.run(field, quote!(&));
                    filled.push(
                        quote!(let #binding = _smallscope_slots.run::<#declared>(#binding, #run);),
                    );
                    quote!(let #binding = _smallscope_slots.contents::<#declared>(1);)
                }
                Some(Live::Each(_)) => {
                    quote!(let (#binding, #are_live) = _smallscope_slots.scattered::<#declared>();)
                }
                Some(Live::When(_)) => {
                    let slot = field.unwrapped(quote!(#binding));
                    quote! {
                        let (#binding, #are_live) = _smallscope_slots.single::<#value>();
                        let #binding = #slot;
                    }
                }
            });
            let function = field.options.live.as_ref().and_then(is_live);
            checked.extend(function.map(|own| quote!(_smallscope_slots.agree(&#are_live, #own);)));
        }
        let value = self.construct(|field| field.binding.to_token_stream());
        // A value is not dropped if a function panics, as its slots may not be what it says.
        quote!({
            #(#taken)* #(#counted)* #(#filled)*
            let smallscope_built = ::core::mem::ManuallyDrop::new(#value);
            {
                #[allow(unused_variables)]
                let smallscope_this: &Self = &smallscope_built;
                #(#checked)*
            }
            ::core::mem::ManuallyDrop::into_inner(smallscope_built)
        })
    }
}

/// The user's function, as a reference to a closure from a position in `smallscope_this`.
fn is_live(live: &Live) -> Option<TokenStream> {
    let identity = quote!(::core::convert::identity);
    match live {
        Live::Run { .. } => None,
        Live::Each(function) => Some(quote! {
            &|smallscope_slot: usize| #identity::<fn(&Self, usize) -> bool>(#function)(smallscope_this, smallscope_slot)
        }),
        Live::When(function) => {
            Some(quote!(&|_: usize| #identity::<fn(&Self) -> bool>(#function)(smallscope_this)))
        }
    }
}
