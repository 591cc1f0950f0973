//! `#[restrict]` on the user's own traits and their impls.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{ImplItem, ItemImpl, ItemTrait, TraitItem, Visibility};

use super::function::{Function, Owner};
use super::operators::implied_by;
use super::{twin_name, twins_in, unique_name};
use crate::body;
use crate::errors::Errors;

pub fn expand_trait(mut item: ItemTrait) -> syn::Result<TokenStream> {
    let mut errors = Errors::default();
    let (mut twins, mut comparable) = (Vec::new(), Vec::new());
    for member in &item.items {
        let TraitItem::Fn(method) = member else {
            continue;
        };
        let function = Function {
            attributes: &method.attrs,
            signature: &method.sig,
            owner: Owner::Trait(None),
            within: None,
        };
        match function.twin(&Visibility::Inherited, method.default.as_ref()) {
            Ok(twin) => twins.push(TraitItem::Verbatim(twin)),
            Err(error) => errors.push(error),
        }
        let is_conditional = method
            .attrs
            .iter()
            .any(|attribute| attribute.path().is_ident("cfg"));
        if !is_conditional && !function.is_generic() {
            comparable.push(method.sig.ident.clone());
        }
    }
    errors.check()?;
    // Every impl has to be marked, so none can override a method and inherit the default's twin.
    twins.push(TraitItem::Verbatim(quote! {
        #[doc(hidden)]
        fn mark_this_impl_with_restrict() where Self: Sized;
    }));
    item.items.extend(twins);
    for bound in implied_by(&item.supertraits, &quote!(Self)) {
        item.supertraits.push(syn::parse2(bound)?);
    }
    let check = hiding_check(&item, &comparable);
    Ok(quote!(#item #check))
}

/// A macro that shares the trait's name, and so is imported with it. In an impl, it refuses an
/// unmarked inherent method that the host would call where a kernel would call the trait's.
fn hiding_check(item: &ItemTrait, methods: &[syn::Ident]) -> TokenStream {
    let (name, visibility) = (&item.ident, &item.vis);
    let unique = unique_name("trait", name.span(), item);
    let export = matches!(visibility, Visibility::Public(_)).then(|| quote!(#[macro_export]));
    let checks = methods
        .iter()
        .map(|method| same_origin(method, [&quote!($Trait); 2], &quote!(), None));
    quote! {
        #[doc(hidden)]
        #[allow(unused_macros, non_local_definitions)]
        #export
        macro_rules! #unique {
            ($Trait:path) => {
                #(#checks)*
            };
        }
        #[doc(hidden)]
        #[allow(unused_imports)]
        #visibility use #unique as #name;
    }
}

/// A statement that compiles only if `Self::method` and its twin are both the trait's or both
/// inherent. Calling them with `arguments` settles the type arguments that `turbofish` cannot.
pub fn same_origin(
    method: &syn::Ident,
    [path, twin_path]: [&TokenStream; 2],
    turbofish: &TokenStream,
    arguments: Option<TokenStream>,
) -> TokenStream {
    let origins = [(method.clone(), path), (twin_name(method), twin_path)].map(|(name, path)| {
        let calls = arguments.as_ref().map(|arguments| quote!(both.0(#arguments); both.1(#arguments);));
        quote!({
            let both = ::amp::__private::see::Functions(Self::#name #turbofish, <Self as #path>::#name #turbofish);
            #calls
            both.origin()
        })
    });
    quote_spanned! {method.span()=> {
        use ::amp::__private::see::Differ as _;
        ::amp::__private::see::agree((#(#origins),*));
    }}
}

/// The same check for `default` or `clone`, whose twins every type has.
pub fn standard_origin(standard: &TokenStream, name: &syn::Ident) -> Option<TokenStream> {
    let (method, twins) = match name.to_string().as_str() {
        "Default" => ("default", quote!(::amp::__private::AnyTwins)),
        "Clone" => ("clone", quote!(::amp::__private::CloneTwins)),
        _ => return None,
    };
    let check = same_origin(
        &syn::Ident::new(method, name.span()),
        [standard, &twins],
        &quote!(),
        None,
    );
    Some(quote!({ #[allow(unused_imports)] use #twins as _; #check }))
}

pub fn expand_impl(item: &ItemImpl, path: &syn::Path) -> syn::Result<TokenStream> {
    let [twins, beside] = twins_in(item, Owner::Trait(Some(path)))?;
    let mut check = path.clone();
    check
        .segments
        .iter_mut()
        .for_each(|segment| segment.arguments = syn::PathArguments::None);
    let quiet = body::quiet();
    let mut item = item.clone();
    item.items.push(ImplItem::Verbatim(quote! {
        #twins
        #quiet
        fn mark_this_impl_with_restrict() where Self: Sized {
            #check!(#path);
        }
    }));
    Ok(quote!(#item #beside))
}

/// The same check for both ways to call an impl of `From` whose parameter is of type `source`.
pub fn conversion_origin(source: &syn::Type, span: proc_macro2::Span) -> TokenStream {
    let see = quote!(::amp::__private::see);
    let calls = [
        (
            quote!(Self::from),
            quote!(<Self as ::core::convert::From<#source>>::from),
        ),
        (
            quote!(<#source>::into),
            quote!(<#source as ::core::convert::Into<Self>>::into),
        ),
    ];
    let checks = calls.into_iter().map(|(found, meant)| {
        quote_spanned! {span=>
            #see::agree((#see::Functions(#found, #meant).origin(), #see::TraitMethod));
        }
    });
    quote!({ use #see::Differ as _; #(#checks)* })
}
