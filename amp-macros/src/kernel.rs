//! Expands `kernel!`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Pat};

use crate::body::{self, Body, Source};
use crate::errors::Errors;
use crate::launch::as_closure;

pub fn expand(input: Expr) -> syn::Result<TokenStream> {
    let closure = as_closure(input)?;
    let mut errors = Errors::default();
    for attribute in &closure.attrs {
        errors.refuse(
            attribute,
            "put this on the closure of the `parallel_for_each!` instead",
        );
    }
    for untyped in closure
        .inputs
        .iter()
        .filter(|input| !matches!(input, Pat::Type(_)))
    {
        errors.refuse(
            untyped,
            "give this parameter a type, as in `kernel!(|a: u32| ..)`",
        );
    }
    errors.check()?;

    let Body {
        captures,
        slots,
        shadow_parameters,
        shadow,
        function,
        ..
    } = Body::new(Source {
        runs_as_written: true,
        ..Source::of_closure(closure.clone())?
    })?;
    for span in captures.iter().filter_map(|capture| capture.uses.written) {
        let message =
            "a `kernel!` only reads what it captures; take what it writes as a `&mut` parameter";
        errors.push(syn::Error::new(span, message));
    }
    errors.check()?;

    let enclosed = captures.iter().map(|capture| {
        let (path, span) = (capture.hidden_path(), body::hidden(capture.path.span()));
        // A field may lie behind a `Deref`, which the closure calls each time.
        let origin = match capture.path {
            Expr::Path(_) => capture.origin(),
            _ => quote!(__amp::Origin::Variable),
        };
        match closure.capture {
            Some(_) => quote_spanned!(span=> __amp::enclose_moved(&#path, #origin)),
            None => quote_spanned!(span=> __amp::enclose(&#path, #origin)),
        }
    });
    let describer = body::describer(&function);
    let (imports, quiet, result) = (body::imports(), body::quiet(), &closure.output);
    Ok(quote! {{
        #imports
        let __amp_captures = ::std::vec![#(#enclosed),*];
        let __amp_closure = #closure;
        #slots
        #quiet
        if false {
            loop {}
            let _ = |#(#shadow_parameters),*| #result { loop {} #shadow };
        }
        let __amp_describe = #describer;
        // Both copies come from the same tokens, so the description mirrors the closure.
        unsafe { __amp::Kernel::new(__amp_closure, __amp_describe, __amp_captures) }
    }})
}
