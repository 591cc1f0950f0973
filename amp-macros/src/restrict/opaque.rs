//! Results of type `impl Trait`.
//!
//! The bounds take part in inference: they make `0..4` a range of `u64` in a function that returns
//! `impl Iterator<Item = u64>`. A shadow is a closure, which cannot return `impl Trait`, so a
//! helper function puts the same bounds on the slot of its result.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Generics, Ident, Lifetime, Type, TypeParamBound};

/// A function like one with these generics and parameters, that also takes the slot of `result`.
pub fn bounding_function(
    name: &Ident,
    generics: &Generics,
    parameters: &[TokenStream],
    result: &Type,
) -> TokenStream {
    let mut names = NameOpaqueTypes {
        generics: generics.clone(),
        lifetime: Lifetime::new("'__amp", Span::call_site()),
    };
    let mut result = result.clone();
    names.visit_type_mut(&mut result);
    let NameOpaqueTypes {
        mut generics,
        lifetime,
    } = names;
    generics.params.insert(0, syn::parse_quote!(#lifetime));
    let bounds = &generics.where_clause;
    quote!(fn #name #generics (#(#parameters,)* _: ::amp::__private::Slot<#result>) #bounds {})
}

/// Turns each `impl Trait` into a type parameter, in whose bounds no lifetime may be elided.
struct NameOpaqueTypes {
    generics: Generics,
    lifetime: Lifetime,
}

impl VisitMut for NameOpaqueTypes {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        visit_mut::visit_type_mut(self, ty);
        match ty {
            Type::Reference(reference) => drop(
                reference
                    .lifetime
                    .get_or_insert_with(|| self.lifetime.clone()),
            ),
            Type::ImplTrait(opaque) => {
                let name = format_ident!("__Amp{}", self.generics.params.len());
                let bounds = opaque
                    .bounds
                    .iter()
                    .filter(|bound| matches!(bound, TypeParamBound::Trait(_)));
                self.generics
                    .params
                    .push(syn::parse_quote!(#name: #(#bounds)+*));
                *ty = syn::parse_quote!(#name);
            }
            _ => {}
        }
    }

    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if lifetime.ident == "_" {
            *lifetime = self.lifetime.clone();
        }
    }

    // `Fn(&T) -> &U` has its own rules for elision.
    fn visit_parenthesized_generic_arguments_mut(
        &mut self,
        _: &mut syn::ParenthesizedGenericArguments,
    ) {
    }
}
