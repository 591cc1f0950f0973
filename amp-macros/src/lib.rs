//! The procedural macros of `amp`. Programs use them through `amp-rs`, which documents them.

mod body;
mod captures;
mod derive;
mod errors;
mod kernel;
mod launch;
mod options;
mod restrict;
mod tile_sites;

use proc_macro::TokenStream;
use quote::quote;
use tile_sites::with_sites;

/// Implemented in `amp-macros`.
#[proc_macro]
pub fn parallel_for_each(input: TokenStream) -> TokenStream {
    let expand = |input| {
        syn::parse2(input)
            .and_then(launch::expand)
            .unwrap_or_else(errors::in_expression)
    };
    with_sites(input.into(), expand).into()
}

/// Implemented in `amp-macros`.
#[proc_macro]
pub fn kernel(input: TokenStream) -> TokenStream {
    let expand = |input| {
        syn::parse2(input)
            .and_then(kernel::expand)
            .unwrap_or_else(errors::in_expression)
    };
    with_sites(input.into(), expand).into()
}

/// Implemented in `amp-macros`.
#[proc_macro_attribute]
pub fn restrict(options: TokenStream, input: TokenStream) -> TokenStream {
    let original = proc_macro2::TokenStream::from(input);
    // Keeping the item means that one mistake gives one message.
    let fallback = |error: syn::Error| {
        let error = error.into_compile_error();
        quote!(#original #error)
    };
    let expand = |input| restrict::expand(options.into(), input).unwrap_or_else(fallback);
    with_sites(body::with_messages(original.clone()), expand).into()
}

/// Implemented in `amp-macros`.
#[proc_macro_derive(Element)]
pub fn element(input: TokenStream) -> TokenStream {
    let expansion = syn::parse(input).and_then(|input| derive::element(&input));
    expansion
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// Implemented in `amp-macros`.
#[proc_macro_derive(Capture)]
pub fn capture(input: TokenStream) -> TokenStream {
    let expansion = syn::parse(input).and_then(|input| derive::capture(&input));
    expansion
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}
