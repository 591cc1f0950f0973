//! The lookups that refuse a call whose real name Rust resolves otherwise than its twin's.
//! `amp_core::support::rivals` explains them.

use amp_core::support::rivals::key;
use amp_core::tree::FactId;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Expr;

use super::Translator;
use super::places::see_place;
use crate::body::spans::{ends, parenthesize, take};
use crate::restrict::twin_name;

/// Imports the trait that has a function of this name for numbers, if they lack an inherent one.
/// The user's own trait then makes a call of it ambiguous.
pub fn witness(function: &Ident) -> Option<TokenStream> {
    let name = function.to_string();
    let witness = match name.as_str() {
        "zero" | "is_zero" => quote!(Zero),
        "one" | "is_one" => quote!(One),
        "nan" | "infinity" | "neg_infinity" | "neg_zero" | "epsilon" | "min_positive_value" => {
            quote!(Float)
        }
        "to_i32" | "to_i64" | "to_isize" | "to_u8" | "to_u32" | "to_u64" | "to_usize"
        | "to_f32" | "to_f64" => quote!(ToPrimitive),
        _ if !name.contains(char::is_lowercase) => quote!(FloatConst),
        _ => return None,
    };
    Some(quote!(use ::amp::num_traits::#witness as _;))
}

impl Translator<'_> {
    /// Adds the lookups to `expr`, a call of the twin of `method` that is to fill the slot `twin`.
    /// Returns the fact of its meaning.
    pub(super) fn screen_method(
        &mut self,
        expr: &mut Expr,
        method: &Ident,
        twin: &Ident,
    ) -> FactId {
        let Expr::MethodCall(call) = expr else {
            unreachable!("the caller matched a method call")
        };
        let (first, last) = ends(&call.to_token_stream());
        let (place, verdict) = (self.slot(), self.slot());
        see_place(&mut call.receiver, "receiver", &place);
        *call.receiver = parenthesize(take(&mut call.receiver), first);

        let span = Span::call_site().located_at(method.span());
        let key = key(&twin_name(method).to_string());
        let parameters = vec![quote!(_: ()); call.args.len()];
        let values = vec![quote_spanned!(span=> __amp::never()); call.args.len()];
        let witnessed = witness(method).filter(|_| call.args.is_empty()).map(
            |witness| quote_spanned!(span=> { #witness (*__amp::see::place(#place)).#method(); }),
        );
        let [twin, verdict] = [twin, &verdict].map(|slot| Ident::new(&slot.to_string(), span));
        let lookups = quote_spanned! {span=> __amp_call => {
            #witnessed
            {
                trait __AmpDecoy<Rule, V>: ::core::marker::Sized {
                    fn #method(self, #(#parameters),*) -> __amp::Found<Rule, V> { loop {} }
                }
                impl<T: __amp::Before<#key, Rule, V>, Rule, V> __AmpDecoy<Rule, V> for T {}
                struct __AmpPlain;
                impl __AmpPlain {
                    fn #method(self, #(#parameters),*) -> __amp::Found<(), __amp::Unscreened> { loop {} }
                }
                __amp::see::unrivalled(
                    #verdict,
                    __amp_call.__glue_lookup(#place, #verdict).__glue_lookup_start(__AmpPlain).#method(#(#values),*),
                );
            }
            __amp_call
        }};
        let (keyword, arms) = (
            quote_spanned!(first=> match),
            quote_spanned!(last=> { #lookups }),
        );
        *expr = Expr::Verbatim(quote!(#keyword #call #arms));
        self.fact(quote_spanned!(span=> __amp::fact::method(#twin, #verdict)))
    }
}
