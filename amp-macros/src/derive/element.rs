//! `#[derive(Element)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

use super::{Shape, Variant, bare_parameters, bounded, enclosed};

/// The arms and entries that one variant adds to each method.
struct Parts {
    fields: TokenStream,
    encode: TokenStream,
    decode: TokenStream,
    push_leaves: TokenStream,
}

pub fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    let shape = Shape::of(input)?;
    let mut bounded = bounded(&input.generics, &quote!(__amp::Element));
    let field_checks = field_checks(input, &shape, &bounded);
    // With `for<'_>` a false bound is no error, so a bad field is reported once, by its check.
    for ty in shape.variants.iter().flat_map(Variant::types) {
        bounded
            .make_where_clause()
            .predicates
            .push(syn::parse_quote!(for<'__amp_any> #ty: __amp::Element));
    }
    let (name, (generics, arguments, bounds)) = (&input.ident, bounded.split_for_impl());
    let (tag, tag_scalar) = match shape.variants.len() {
        ..=0x100 => (quote!(u8), quote!(U8)),
        _ => (quote!(u32), quote!(U32)),
    };

    let tag_layout = shape
        .is_enum
        .then(|| quote!(<#tag as __amp::Element>::LAYOUT));
    let field_types = shape.variants.iter().flat_map(Variant::types);
    let field_layouts = field_types.map(|ty| quote!(<#ty as __amp::Element>::LAYOUT));
    let layouts: Vec<_> = tag_layout.into_iter().chain(field_layouts).collect();
    let count = layouts.len();
    let record = quote!(<Self as __amp::Record<#count>>::RECORD);

    let parts: Vec<_> = (0..shape.variants.len())
        .map(|position| parts(&shape, position, &record, &tag))
        .collect();
    let encode = parts.iter().map(|part| &part.encode);
    let push_leaves = parts.iter().map(|part| &part.push_leaves);
    let (fields, decode) = (parts.iter().map(|part| &part.fields), &parts[0].decode);
    let (layout, kind, decode) = if shape.is_enum {
        let names = shape.variants.iter().map(Variant::variant_name);
        let others = parts
            .iter()
            .enumerate()
            .skip(1)
            .map(|(position, Parts { decode, .. })| quote!(#position => #decode,));
        (
            quote!(__amp::RecordLayout::of_enum([#(#layouts),*])),
            quote!(__amp::TypeKind::Enum {
                tag: __amp::Scalar::#tag_scalar,
                variants: ::std::vec![#(__amp::Variant { name: #names, fields: #fields }),*],
            }),
            quote!(match <#tag as __amp::Element>::decode(__amp_bytes) as usize { #(#others)* _ => #decode }),
        )
    } else {
        let members = shape.variants[0].fields.members();
        (
            quote!(__amp::RecordLayout::of_struct::<Self>([#(#layouts),*], [#(::core::mem::offset_of!(Self, #members)),*])),
            quote!(__amp::TypeKind::Record(#(#fields)*)),
            decode.clone(),
        )
    };

    let (parameters, common) = (bare_parameters(&bounded), shape.common_impls(input));
    let comparisons = (shape.is_plain_enum() && input.generics.params.is_empty())
        .then(|| comparisons(&shape, name));
    Ok(enclosed(&quote! {
        #[doc(hidden)]
        impl #generics __amp::Record<#count> for #name #arguments #bounds {
            const RECORD: __amp::RecordLayout<#count> = #layout;
        }

        // The layout is plain only if `of_struct`, given every field, finds it so.
        unsafe impl #generics __amp::Element for #name #arguments #bounds {
            const LAYOUT: __amp::Layout = #record.layout;

            fn kind() -> __amp::TypeKind { #kind }

            #[inline]
            fn encode(&self, __amp_bytes: &mut [u8]) { match *self { #(#encode)* } }

            #[inline]
            fn decode(__amp_bytes: &[u8]) -> Self { #decode }

            #[inline]
            fn push_leaves(&self, __amp_words: &mut __amp::Words) { match *self { #(#push_leaves)* } }
        }

        __amp::capture_as_element!([#parameters] #name #arguments #bounds);
        #[doc(hidden)]
        impl #generics __amp::NotWritten for #name #arguments #bounds {}
        #field_checks
        #common
        #comparisons
    }))
}

fn field_checks(input: &DeriveInput, shape: &Shape<'_>, generics: &syn::Generics) -> TokenStream {
    let (name, (generics, arguments, bounds)) = (&input.ident, generics.split_for_impl());
    let types = shape.variants.iter().flat_map(Variant::types);
    quote! {
        trait __AmpChecked { fn check(); }
        impl #generics __AmpChecked for #name #arguments #bounds {
            fn check() { #(__amp::Codec::of::<#types>();)* }
        }
    }
}

fn parts(shape: &Shape<'_>, position: usize, record: &TokenStream, tag: &TokenStream) -> Parts {
    let (before, [variant, after @ ..]) = shape.variants.split_at(position) else {
        unreachable!("it is a variant's position")
    };
    let first = usize::from(shape.is_enum) + before.iter().flat_map(Variant::types).count();
    let offsets: Vec<_> = (first..first + variant.fields.len())
        .map(|k| quote!(#record.offsets[#k]))
        .collect();
    let (pattern, bindings) = variant.destructure();
    let (path, members, names) = (
        &variant.path,
        variant.fields.members(),
        variant.field_names(),
    );
    let types: Vec<_> = variant.types().collect();
    let tag = shape
        .is_enum
        .then(|| quote!(&(#position as #tag)))
        .into_iter()
        .collect::<Vec<_>>();
    let (absent_before, absent_after) = (
        before.iter().flat_map(Variant::types),
        after.iter().flat_map(Variant::types),
    );
    Parts {
        fields: quote!(::std::vec![#(__amp::Field::of::<#types>(#names, #offsets)),*]),
        encode: quote!(#pattern => {
            #(__amp::Element::encode(#tag, __amp_bytes);)*
            #(<#types as __amp::Element>::encode(&#bindings, &mut __amp_bytes[#offsets..]);)*
        }),
        decode: quote!(#path { #(#members: <#types as __amp::Element>::decode(&__amp_bytes[#offsets..])),* }),
        push_leaves: quote!(#pattern => {
            #(__amp::Element::push_leaves(#tag, __amp_words);)*
            #(__amp::push_absent::<#absent_before>(__amp_words);)*
            #(<#types as __amp::Element>::push_leaves(&#bindings, __amp_words);)*
            #(__amp::push_absent::<#absent_after>(__amp_words);)*
        }),
    }
}

/// Lets kernels compare an enum with no payloads. `for<'_>` keeps a false bound from being an error.
fn comparisons(shape: &Shape<'_>, name: &syn::Ident) -> TokenStream {
    let variants = shape.variants.iter().map(
        |Variant {
             path, discriminant, ..
         }| quote!((#path {}, #discriminant)),
    );
    let variants = quote!(&[#(#variants),*]);
    let tests = [
        (quote!(Ord), quote!(|a, b| ::core::cmp::Ord::cmp(a, b))),
        (quote!(PartialEq), quote!(|a, b| (a == b, a != b))),
        (
            quote!(PartialOrd),
            quote!(|a, b| [a < b, a <= b, a > b, a >= b]),
        ),
    ];
    let impls = tests.into_iter().map(|(operator, test)| {
        quote! {
            #[doc(hidden)]
            impl __amp::Compare<__amp::op::#operator> for #name where for<'__amp> Self: ::core::cmp::#operator {
                fn meaning() -> __amp::Meaning { __amp::compare_variants(#variants, #test, #test) }
            }
        }
    });
    impls.collect()
}
