//! `#[derive(Capture)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::spanned::Spanned;
use syn::{DeriveInput, Type, TypeParam};

use super::{Shape, bare_parameters, enclosed};
use crate::body::hidden;

pub fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    let shape = Shape::of(input)?;
    if shape.is_enum {
        let message = "only a struct can derive `Capture`; an enum of plain data derives `Element`";
        return Err(syn::Error::new_spanned(&input.ident, message));
    }
    let variant = &shape.variants[0];
    let mut bounded = input.generics.clone();
    for ty in variant.types() {
        bounded
            .make_where_clause()
            .predicates
            .push(syn::parse_quote_spanned!(hidden(ty.span())=> #ty: __amp::Capture));
    }
    let (name, (generics, arguments, bounds)) = (&input.ident, bounded.split_for_impl());
    let (members, names): (Vec<_>, _) = (variant.fields.members().collect(), variant.field_names());
    let passed = variant.types().fold(quote!(__amp::Read), |mode, ty| {
        // Generic code has to know how to borrow it.
        let is_parameter = |parameter: &TypeParam| matches!(ty, Type::Path(path) if path.path.is_ident(&parameter.ident));
        match input.generics.type_params().any(is_parameter) {
            true => mode,
            false => quote!(<#mode as __amp::Mode>::Or<<#ty as __amp::Capture>::Lent>),
        }
    });
    let (parameters, common) = (bare_parameters(&bounded), shape.common_impls(input));
    let by_mode = quote!(__amp::borrow_by_mode!([#parameters] #name #arguments #bounds););
    Ok(enclosed(&quote! {
        // The fields are described and bound in one order, with one access.
        unsafe impl #generics __amp::Capture for #name #arguments #bounds {
            type Passed = #passed;
            type Lent = Self::Passed;
            const IS_USER_TYPE: bool = true;

            fn describe(&self, __amp_access: __amp::Access) -> __amp::CaptureType {
                __amp::CaptureType::Record(::std::vec![#((#names, __amp::Capture::describe(&self.#members, __amp_access))),*])
            }

            #[inline]
            fn bind<'__amp>(&'__amp self, __amp_bindings: &mut __amp::Bindings<'__amp>) {
                #(__amp::Capture::bind(&self.#members, __amp_bindings);)*
            }

            #[inline]
            fn bind_mut<'__amp>(&'__amp mut self, __amp_bindings: &mut __amp::Bindings<'__amp>) {
                #(__amp::Capture::bind_mut(&mut self.#members, __amp_bindings);)*
            }
        }

        #[doc(hidden)]
        impl #generics __amp::Writable for #name #arguments #bounds {}
        #by_mode
        #common
    }))
}
