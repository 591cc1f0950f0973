//! Expands `#[restrict]`: keeps the item as it is, and adds twins beside it.

mod derived;
mod function;
mod opaque;
mod operators;
mod traits;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{ImplItem, Item, ItemFn, ItemImpl};

use crate::errors::Errors;
use function::{Function, Owner};

/// The name of a method's twin.
pub fn twin_name(function: &Ident) -> Ident {
    format_ident!("__amp_{}", function.unraw(), span = function.span())
}

pub fn expand(options: TokenStream, original: TokenStream) -> syn::Result<TokenStream> {
    if !options.is_empty() {
        return Err(syn::Error::new_spanned(
            options,
            "`#[restrict]` takes no options",
        ));
    }
    let added = match syn::parse2(original.clone())? {
        Item::Fn(item) => free_function(&item)?,
        Item::Impl(item) => match item.trait_.as_ref().map(|(_, path, _)| path) {
            Some(path) if operators::is_standard(path) => operators::expand(&item, path)?,
            Some(path) => return traits::expand_impl(&item, path),
            None => inherent_impl(&item)?,
        },
        Item::Trait(item) => return traits::expand_trait(item),
        Item::Struct(item) => derived::expand(&item.into())?,
        Item::Enum(item) => derived::expand(&item.into())?,
        other => {
            let message =
                "`#[restrict]` goes on a function, an impl, a trait, or above a `#[derive]`";
            return Err(syn::Error::new_spanned(other, message));
        }
    };
    Ok(quote!(#original #added))
}

fn free_function(item: &ItemFn) -> syn::Result<TokenStream> {
    let (visibility, name) = (&item.vis, &item.sig.ident);
    let mut function = Function {
        attributes: &item.attrs,
        signature: &item.sig,
        owner: Owner::Module,
    };
    // An attribute cannot see what it is inside, but only an impl has `self` and `Self`.
    let signature = item.sig.to_token_stream().to_string();
    if signature
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .any(|word| word == "self" || word == "Self")
    {
        function.owner = Owner::Type;
        return function.twin(visibility, Some(&item.block));
    }
    let twin = function.twin(visibility, Some(&item.block))?;
    // A struct with braces is in the type namespace only, so one `use` imports it and the function.
    Ok(quote! {
        #[doc(hidden)]
        #[allow(non_camel_case_types, dead_code, missing_debug_implementations, missing_copy_implementations)]
        #visibility struct #name {}
        impl #name { #twin }
    })
}

/// The twins of the functions in an impl.
fn twins_in(item: &ItemImpl, owner: Owner<'_>) -> syn::Result<TokenStream> {
    let mut errors = Errors::default();
    let mut twins = TokenStream::new();
    for member in &item.items {
        if let ImplItem::Fn(method) = member {
            let function = Function {
                attributes: &method.attrs,
                signature: &method.sig,
                owner,
            };
            match function.twin(&method.vis, Some(&method.block)) {
                Ok(twin) => twins.extend(twin),
                Err(error) => errors.push(error),
            }
        }
    }
    errors.check().map(|()| twins)
}

fn inherent_impl(item: &ItemImpl) -> syn::Result<TokenStream> {
    let twins = twins_in(item, Owner::Type)?;
    let (generics, _, bounds) = item.generics.split_for_impl();
    let ty = &item.self_ty;
    Ok(quote!(impl #generics #ty #bounds { #twins }))
}
