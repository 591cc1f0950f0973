//! The arguments of `panic!`, `println!` and their relatives.

use amp_core::tree::Destination;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::{Expr, Lit, LitStr, Token};

use super::marker::{as_ident, path_to};

/// A format string and its arguments, with those that it names made explicit.
pub struct Formatting {
    text: String,
    span: Span,
    arguments: Vec<(Option<Ident>, Expr)>,
}

impl Formatting {
    pub fn empty(span: Span) -> Self {
        Self {
            text: String::new(),
            span,
            arguments: Vec::new(),
        }
    }

    /// Puts `heading` first, and a colon between it and whatever there was.
    pub fn under(mut self, heading: &str) -> Self {
        let colon = if self.text.is_empty() { "" } else { ": " };
        self.text = format!("{heading}{colon}{}", self.text);
        self
    }

    pub fn followed_by(mut self, text: &str) -> Self {
        self.text.push_str(text);
        self
    }

    pub fn with_argument(mut self, name: &str, value: Expr) -> Self {
        self.arguments
            .push((Some(Ident::new(name, self.span)), value));
        self
    }

    /// Separates the expressions that a kernel has to evaluate from the rest.
    pub fn split(self, destination: Destination, span: Span) -> (Message, Vec<Expr>) {
        let mut evaluated = Vec::new();
        let mut arguments = Vec::new();
        for (name, value) in self.arguments {
            let is_text = match &value {
                Expr::Lit(literal) => matches!(literal.lit, Lit::Str(_)),
                Expr::Macro(call) => call.mac.path.segments.last().is_some_and(|last| {
                    ["stringify", "concat", "file", "module_path"]
                        .iter()
                        .any(|m| last.ident == m)
                }),
                _ => false,
            };
            if is_text {
                arguments.push((name, Some(value)));
            } else {
                arguments.push((name, None));
                evaluated.push(value);
            }
        }
        let format = LitStr::new(&self.text, self.span);
        (
            Message {
                destination,
                span,
                format,
                arguments,
            },
            evaluated,
        )
    }
}

impl Parse for Formatting {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        if input.is_empty() {
            return Ok(Self::empty(input.span()));
        }
        let format: LitStr = input.parse()?;
        let mut arguments = Vec::new();
        while input.parse::<Option<Token![,]>>()?.is_some() && !input.is_empty() {
            arguments.push(match input.parse()? {
                Expr::Assign(named) if as_ident(&named.left).is_some() => {
                    (as_ident(&named.left).cloned(), *named.right)
                }
                positional => (None, positional),
            });
        }
        let (text, span) = (format.value(), format.span());
        for name in names_in(&text) {
            let Ok(mut ident) = syn::parse_str::<Ident>(name) else {
                continue;
            };
            ident.set_span(span);
            if !arguments
                .iter()
                .any(|(known, _)| known.as_ref() == Some(&ident))
            {
                arguments.push((Some(ident.clone()), path_to(ident)));
            }
        }
        Ok(Self {
            text,
            span,
            arguments,
        })
    }
}

/// What stands for an argument in each placeholder: `{name}`, `{:name$}` and `{:.name$}`.
fn names_in(format: &str) -> Vec<&str> {
    let mut names = Vec::new();
    let mut rest = format;
    while let Some((_, after)) = rest.split_once('{') {
        if let Some(after_escape) = after.strip_prefix('{') {
            rest = after_escape;
            continue;
        }
        let Some((placeholder, after)) = after.split_once('}') else {
            break;
        };
        let (argument, style) = placeholder.split_once(':').unwrap_or((placeholder, ""));
        names.push(argument.trim());
        for (end, _) in style.match_indices('$') {
            let word = style[..end]
                .rsplit(|c: char| !c.is_alphanumeric() && c != '_')
                .next();
            names.extend(word.map(|word| word.trim_start_matches('0')));
        }
        rest = after;
    }
    names
}

/// A formatting macro without the expressions that a kernel evaluates.
pub struct Message {
    pub destination: Destination,
    span: Span,
    format: LitStr,
    /// Each with its value if that is constant text.
    arguments: Vec<(Option<Ident>, Option<Expr>)>,
}

impl Message {
    /// The input of a formatting macro, with `evaluated` put back.
    pub fn input(&self, evaluated: impl IntoIterator<Item: ToTokens>) -> TokenStream {
        let mut evaluated = evaluated.into_iter();
        let arguments = self.arguments.iter().map(|(name, text)| {
            let name = name.iter();
            let value = text.is_none().then(|| evaluated.next());
            quote!(#(#name =)* #text #value)
        });
        let format = &self.format;
        quote!(#format #(, #arguments)*)
    }

    /// The macro that the host runs.
    pub fn call(&self, evaluated: impl IntoIterator<Item: ToTokens>) -> TokenStream {
        let input = self.input(evaluated);
        match self.destination {
            Destination::Panic => quote_spanned!(self.span=> ::std::panic!(#input)),
            Destination::Stdout => quote!(::std::print!(#input)),
            Destination::Stderr => quote!(::std::eprint!(#input)),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_the_names_in_placeholders_only() {
        let names = super::names_in("{{a}} {b} {0:?} {c:>0w$.p$} {{{d}}}");
        assert_eq!(names, ["b", "0", "c", "w", "p", "d"]);
    }
}
