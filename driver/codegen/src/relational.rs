//! The implementations of `Readable` and `Relational` for one type.

use crate::attributes::Options;
use crate::bounds;
use crate::field::{Field, optional};
use crate::record::Record;
use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Data, DataEnum, DeriveInput, Error, Fields, Path, Result, parse_quote};

/// The bodies of the traits' items, and the records whose fields they convert.
struct Bodies<'i> {
    kind: TokenStream,
    describe: TokenStream,
    read: TokenStream,
    build: TokenStream,
    records: Vec<Record<'i>>,
}

/// The items that make `input` relational, to be placed beside it. `runtime` is the path of the
/// runtime's crate, unless the type has `#[relational(crate = …)]`.
pub fn relational(input: &DeriveInput, runtime: &Path) -> Result<TokenStream> {
    let options = Options::of_type(&input.attrs)?;
    let runtime = &match &options.library {
        Some(library) => parse_quote!(#library::__runtime),
        None => runtime.clone(),
    };
    if let (Some(span), Some(_)) = (options.valid_pointers, options.transparent) {
        let message = "a `transparent` struct cannot make this promise; put it on the type that the pointers lead to";
        return Err(Error::new(span, message));
    }
    let generator = Generator {
        input,
        options,
        runtime,
    };
    match (&input.data, generator.options.transparent) {
        (Data::Struct(data), None) => Ok(generator.implement(generator.structure(&data.fields)?)),
        (Data::Struct(data), Some(_)) => {
            Ok(generator.implement(generator.transparent(&data.fields)?))
        }
        (Data::Union(data), _) => {
            let message =
                "smallscope cannot tell which field of a union is in use; give it a `Model`";
            Err(Error::new_spanned(data.union_token, message))
        }
        (Data::Enum(_), Some(span)) => Err(Error::new(span, "only a struct can be `transparent`")),
        (Data::Enum(data), None) if data.variants.is_empty() => Err(Error::new_spanned(
            &input.ident,
            "an enum without variants has no values to test",
        )),
        (Data::Enum(data), None) if data.variants.iter().all(|v| v.fields.is_empty()) => {
            generator.plain_enum(data)
        }
        (Data::Enum(data), None) => Ok(generator.implement(generator.enumeration(data)?)),
    }
}

struct Generator<'i> {
    input: &'i DeriveInput,
    options: Options,
    runtime: &'i Path,
}

impl<'i> Generator<'i> {
    fn structure(&self, fields: &'i Fields) -> Result<Bodies<'i>> {
        let runtime = self.runtime;
        let record = Record::new(quote!(Self), &self.input.ident, fields, runtime)?;
        let (identity, fields, build) = (self.identity(), record.describe(), record.build());
        let records = vec![record];
        Ok(Bodies {
            kind: quote!(#runtime::Kind::Object),
            describe: quote!(smallscope_describer.structure::<Self>(#identity, #fields)),
            read: read_object(quote!(::core::option::Option::None), &records),
            build: quote! {
                let _smallscope_slots = &mut smallscope_builder.slots(smallscope_value);
                #build
            },
            records,
        })
    }

    fn transparent(&self, fields: &'i Fields) -> Result<Bodies<'i>> {
        let runtime = self.runtime;
        let record = Record::new(quote!(Self), &self.input.ident, fields, runtime)?;
        let [field] = record.kept().collect::<Vec<_>>()[..] else {
            let message = "a `transparent` struct has exactly one field that is not skipped";
            return Err(Error::new_spanned(&self.input.ident, message));
        };
        if field.options.live.is_some() || field.options.pinned.is_some() {
            let message = "the field of a `transparent` struct takes neither `live` nor `pinned`";
            return Err(Error::new_spanned(field.declared, message));
        }
        let (inner, seen, pattern) = (field.seen_type(), field.seen(), record.pattern());
        let readable = quote!(<#inner as #runtime::Readable>);
        let shape = field.shape();
        let has_drop = self.has_drop();
        Ok(Bodies {
            kind: match field.has_sentinel() {
                true => quote!(#runtime::Kind::Several),
                false => quote!(#readable::KIND),
            },
            describe: quote! {
                let smallscope_shape = #shape;
                smallscope_describer.transparent::<Self>(#has_drop, smallscope_shape)
            },
            read: quote! {
                let #pattern = self;
                #readable::read(#seen, _smallscope_shape, _smallscope_reader)
            },
            build: record.construct(|field| match field.skipped_value() {
 Some(value) => quote!(smallscope_builder.skipped(|| #value)),
 None => field.unwrapped(quote!(<#inner as #runtime::Relational>::build(smallscope_value, smallscope_builder))),
 }),
records: vec![record],
        })
    }

    fn enumeration(&self, data: &'i DataEnum) -> Result<Bodies<'i>> {
        let runtime = self.runtime;
        let (records, names) = self.variants(data)?;
        let (identity, fields) = (self.identity(), records.iter().map(Record::describe));
        let (index, build) = (
            variant_index(quote!(self), &records),
            choose(quote!(_smallscope_slots.variant()), &records),
        );
        Ok(Bodies {
            kind: quote!(#runtime::Kind::Object),
            describe: quote!(smallscope_describer.enumeration::<Self>(#identity, &[#((#names, #fields)),*])),
            read: read_object(quote!(::core::option::Option::Some(#index)), &records),
            build: quote! {
                let _smallscope_slots = &mut smallscope_builder.slots(smallscope_value);
                #build
            },
            records,
        })
    }

    fn plain_enum(&self, data: &'i DataEnum) -> Result<TokenStream> {
        let runtime = self.runtime;
        let (records, names) = self.variants(data)?;
        let (rename, count) = (optional(self.options.rename.as_ref()), records.len());
        let [index, written] =
            [quote!(self), quote!(&smallscope_value)].map(|value| variant_index(value, &records));
        let conversions = self.implement(Bodies {
            kind: quote!(#runtime::Kind::Scalar),
            describe: quote!(smallscope_describer.plain_enum::<Self>(#rename, &[#((#names)),*])),
            read: quote!(#runtime::Value::Int(#index)),
            build: choose(
                quote!(smallscope_builder.plain_enum(smallscope_value, #count)),
                &records,
            ),
            records,
        });
        let scalar = self.header(quote!(#runtime::Scalar), Vec::new());
        let has_values = self.header(quote!(#runtime::HasValues), Vec::new());
        Ok(quote! {
            #conversions

            #scalar {
                type Written = Self;

                fn literal(smallscope_value: Self) -> #runtime::Literal {
                    #runtime::Literal::Int(#written)
                }
            }

            #has_values {
                type Item = Self;
            }
        })
    }

    /// Each variant's record, and its Rust name and rename as two arguments.
    fn variants(&self, data: &'i DataEnum) -> Result<(Vec<Record<'i>>, Vec<TokenStream>)> {
        let variants = data.variants.iter().map(|variant| {
            let (ident, name) = (&variant.ident, variant.ident.unraw().to_string());
            let rename = optional(Options::of_variant(&variant.attrs)?.rename.as_ref());
            let record = Record::new(quote!(Self::#ident), ident, &variant.fields, self.runtime)?;
            match record.fields.iter().find_map(|field| field.options.pinned) {
                Some(span) => Err(Error::new(
                    span,
                    "only the field of a struct can be `pinned`",
                )),
                None => Ok((record, quote!(#name, #rename))),
            }
        });
        variants.collect()
    }

    /// The type's rename, and whether it implements `Drop`, as two arguments.
    fn identity(&self) -> TokenStream {
        let (rename, has_drop) = (optional(self.options.rename.as_ref()), self.has_drop());
        quote!(#rename, #has_drop)
    }

    fn has_drop(&self) -> TokenStream {
        let runtime = self.runtime;
        quote!(#runtime::DropProbe::<Self>(::core::marker::PhantomData).has_drop())
    }

    fn implement(&self, bodies: Bodies<'_>) -> TokenStream {
        let runtime = self.runtime;
        let Bodies {
            kind,
            mut describe,
            read,
            build,
            records,
        } = bodies;
        if self.options.valid_pointers.is_some() {
            describe = quote! {
                let smallscope_shape = #describe;
                unsafe { smallscope_describer.trust(smallscope_shape) }
            };
        }
        let recipe = self.recipe(&records);
        let [readable, relational] = [quote!(#runtime::Readable), quote!(#runtime::Relational)]
            .map(|goal| {
                let predicates = self.predicates(&records, &goal);
                self.header(goal, predicates)
            });
        quote! {
            #readable {
                const KIND: #runtime::Kind = #kind;

                fn describe(smallscope_describer: &mut #runtime::Describer) -> #runtime::Shape {
                    #describe
                }

                #[inline(always)]
                fn read<'smallscope>(
                    &'smallscope self,
                    _smallscope_shape: &#runtime::Shape,
                    _smallscope_reader: &mut #runtime::Reader<'smallscope>,
                ) -> #runtime::Value {
                    #read
                }
            }

            #relational {
                #[inline]
                fn build(smallscope_value: &#runtime::Value, smallscope_builder: &mut #runtime::Builder<'_>) -> Self {
                    #build
                }

                fn recipe(_smallscope_book: &mut #runtime::Cookbook) -> #runtime::Recipe {
                    #runtime::Recipe::#recipe
                }
            }
        }
    }

    fn recipe(&self, records: &[Record<'_>]) -> TokenStream {
        let constructors = records.iter().map(Record::constructor);
        match (&self.input.data, self.options.transparent) {
            (Data::Enum(_), _) => quote!(Enum(::core::convert::From::from([#(#constructors),*]))),
            (_, Some(_)) => quote!(Transparent(#(#constructors)*)),
            (_, None) => quote!(Struct(#(#constructors)*)),
        }
    }

    fn predicates(&self, records: &[Record<'_>], goal: &TokenStream) -> Vec<TokenStream> {
        let generics = &self.input.generics;
        if let Some(bound) = &self.options.bound {
            return bound.iter().map(|predicate| quote!(#predicate)).collect();
        }
        if generics.type_params().next().is_none() {
            return Vec::new();
        }
        let needed = records
            .iter()
            .flat_map(Record::kept)
            .flat_map(Field::needed_types);
        let mut predicates = bounds::infer(generics, needed, goal);
        let defaulted = records
            .iter()
            .flat_map(|record| &record.fields)
            .filter_map(Field::defaulted_type);
        predicates.extend(defaulted.map(|field| quote!(#field: ::core::default::Default)));
        predicates
    }

    /// All of an `impl` up to its opening brace.
    fn header(&self, implemented: TokenStream, mut predicates: Vec<TokenStream>) -> TokenStream {
        let (name, generics) = (&self.input.ident, &self.input.generics);
        let (parameters, arguments, own) = generics.split_for_impl();
        predicates.extend(bounds::statics(generics));
        let own = own.iter().flat_map(|clause| &clause.predicates);
        quote! {
            #[automatically_derived]
            impl #parameters #implemented for #name #arguments where #(#own,)* #(#predicates,)*
        }
    }
}

fn read_object(variant: TokenStream, records: &[Record<'_>]) -> TokenStream {
    let arms = records.iter().map(Record::read);
    quote! {
        _smallscope_reader.object(self, _smallscope_shape, #variant, |smallscope_this, _smallscope_slots| {
            match smallscope_this { #(#arms)* }
        })
    }
}

/// The position of the variant of `value`.
fn variant_index(value: TokenStream, records: &[Record<'_>]) -> TokenStream {
    let patterns = records.iter().map(Record::wildcard);
    let indices = (0..records.len()).map(syn::Index::from);
    quote!(match #value { #(#patterns => #indices,)* })
}

/// Builds the variant at `index`, which the runtime has checked to be in range.
fn choose(index: TokenStream, records: &[Record<'_>]) -> TokenStream {
    let last = records.len() - 1;
    let arms = records.iter().enumerate().map(|(position, record)| {
        let pattern = if position == last {
            quote!(_)
        } else {
            quote!(#position)
        };
        let value = record.build();
        quote!(#pattern => #value)
    });
    quote!(match #index { #(#arms,)* })
}
