//! Gives each `tile_static` in the source an identity that the host can see.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::quote_spanned;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Expr, Token};

const METHOD: &str = "tile_static";

/// Expands `input`, and wraps the argument of each call of the method in the result. To another
/// method of that name, the wrapper makes no difference.
pub fn with_sites(
    input: TokenStream,
    expand: impl FnOnce(TokenStream) -> TokenStream,
) -> TokenStream {
    if input.to_string().contains(METHOD) {
        mark(expand(input))
    } else {
        expand(input)
    }
}

fn mark(tokens: TokenStream) -> TokenStream {
    let mut follows_dot = false;
    // Between the method's name and its arguments, how many angle brackets are open.
    let mut brackets: Option<usize> = None;
    let mark_one = |token: TokenTree| {
        let is_arguments = brackets == Some(0);
        brackets = match (&token, brackets) {
            (TokenTree::Ident(name), _) if follows_dot && name == METHOD => Some(0),
            (TokenTree::Punct(punct), Some(open)) if punct.as_char() == '<' => Some(open + 1),
            (TokenTree::Punct(punct), Some(open)) if punct.as_char() == '>' => open.checked_sub(1),
            (TokenTree::Punct(punct), open) if punct.as_char() == ':' => open,
            (_, open) => open.filter(|&open| open > 0),
        };
        follows_dot = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '.');
        let TokenTree::Group(group) = token else {
            return token;
        };
        let mut inside = mark(group.stream());
        if is_arguments && group.delimiter() == Delimiter::Parenthesis && is_one_argument(&inside) {
            let span = Span::call_site().located_at(group.span());
            inside = quote_spanned!(span=> ::amp::__private::declared_at(|| (), #inside));
        }
        let mut marked = Group::new(group.delimiter(), inside);
        marked.set_span(group.span());
        marked.into()
    };
    tokens.into_iter().map(mark_one).collect()
}

fn is_one_argument(tokens: &TokenStream) -> bool {
    let arguments = Punctuated::<Expr, Token![,]>::parse_terminated.parse2(tokens.clone());
    arguments.is_ok_and(|arguments| arguments.len() == 1)
}
