//! How a launch borrows each capture, worked out from all of its uses.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::Expr;
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use crate::body::hidden;

/// A variable, or a field of one, that a closure uses.
pub struct Capture {
    /// Such as `x` or `self.dt`.
    pub path: Expr,
    root: Ident,
    number: usize,
    pub uses: Uses,
}

#[derive(Default)]
pub struct Uses {
    /// Something is assigned through it or borrowed mutably from it, here.
    pub written: Option<Span>,
    /// It has a method called whose name is that of one that changes a slice.
    pub written_if_slice: bool,
    /// The slots of the methods that are called on its elements, any of which may write.
    pub element_methods: Vec<Ident>,
    /// It is an argument or receiver, so its type tells whether it may be written.
    pub passed: bool,
    /// It is needed as itself, and not only for subscripts and its size.
    pub whole: bool,
    /// It has a method called that a shared slice has too.
    pub read_as_slice: bool,
}

/// What the host copy uses in the place of a capture.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StandIn {
    /// It may be a constant, which has to stay one in such places as `[0; N]`.
    Itself,
    /// Something that only takes subscripts, and so can be shared between threads.
    Subscripted,
    /// Something that dereferences to the variable.
    Variable,
}

impl Capture {
    /// The capture that `expr` uses, of which its last `fields` are no part.
    pub fn new(expr: &Expr, fields: usize, number: usize) -> Self {
        fn bases(expr: &Expr) -> impl Iterator<Item = &Expr> {
            std::iter::successors(Some(expr), |expr| match expr {
                Expr::Field(field) => Some(&*field.base),
                _ => None,
            })
        }
        let root = match bases(expr).last() {
            Some(Expr::Path(root)) => root.path.segments[0].ident.clone(),
            _ => unreachable!("a capture starts with a name"),
        };
        let path = bases(expr).nth(fields).unwrap_or(expr).clone();
        Self {
            path,
            root,
            number,
            uses: Uses::default(),
        }
    }

    pub fn name(&self) -> String {
        self.path.to_token_stream().to_string().replace(' ', "")
    }

    pub fn may_be_constant(&self) -> bool {
        self.uses.written.is_none()
            && self
                .root
                .unraw()
                .to_string()
                .starts_with(char::is_uppercase)
    }

    pub fn may_be_written(&self) -> bool {
        self.uses.written.is_some()
            || self.uses.written_if_slice
            || !self.uses.element_methods.is_empty()
    }

    pub fn stand_in(&self) -> StandIn {
        if !(self.uses.whole || self.uses.read_as_slice && self.may_be_written()) {
            StandIn::Subscripted
        } else if self.may_be_constant() && !self.may_be_written() {
            StandIn::Itself
        } else {
            StandIn::Variable
        }
    }

    /// The variable's own name where that can be shadowed, for messages and debuggers.
    pub fn stand_in_name(&self, span: Span) -> Ident {
        let is_plain =
            matches!(self.path, Expr::Path(_)) && self.root != "self" && !self.may_be_constant();
        let mut name = if is_plain {
            self.root.clone()
        } else {
            let words = self
                .name()
                .replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            format_ident!("_{words}_{}", self.number)
        };
        name.set_span(span);
        name
    }

    fn local(&self, role: &str) -> Ident {
        format_ident!("__amp_{role}_{}", self.number)
    }

    /// The path as this macro's own code. Errors about it still point into the closure, but a
    /// breakpoint on that line does not stop in the launch's preparations.
    pub fn hidden_path(&self) -> TokenStream {
        fn hide(path: &Expr) -> TokenStream {
            let Expr::Field(field) = path else {
                return quote_spanned!(hidden(path.span())=> (#path));
            };
            let (base, span) = (hide(&field.base), hidden(field.member.span()));
            let member = field.member.to_token_stream().into_iter().map(|mut token| {
                token.set_span(span);
                token
            });
            quote_spanned!(span=> #base.#(#member)*)
        }
        hide(&self.path)
    }

    /// An expression that borrows it as its uses need.
    fn borrow(&self) -> TokenStream {
        let (path, span) = (self.hidden_path(), hidden(self.root.span()));
        let methods = &self.uses.element_methods;
        match self.stand_in() {
            _ if self.uses.written.is_some() => quote_spanned!(span=> #path.__glue_written()),
            _ if self.uses.written_if_slice => quote_spanned!(span=> #path.__glue_receiver()),
            _ if !methods.is_empty() => {
                quote_spanned!(span=> #path[__amp::ByMode::READ #(.or(#methods))*].__glue_borrow())
            }
            StandIn::Subscripted => quote_spanned!(span=> #path.__glue_subscripted()),
            StandIn::Variable if self.uses.passed => quote_spanned!(span=> #path.__glue_passed()),
            StandIn::Variable | StandIn::Itself => quote_spanned!(span=> &#path),
        }
    }

    /// An expression that tells whether it is a constant.
    pub fn origin(&self) -> TokenStream {
        let path = self.hidden_path();
        if self.may_be_constant() {
            quote!(__amp::Origin::of(|| __amp::Slot::of(&#path)))
        } else {
            quote!(__amp::Origin::Variable)
        }
    }

    /// Statements that borrow it and add it to `bindings`.
    pub fn bind(&self, bindings: &Ident) -> TokenStream {
        let (path, span) = (self.hidden_path(), hidden(self.root.span()));
        let [slot, borrowed, captured] =
            ["type", "borrowed", "captured"].map(|role| self.local(role));
        let origin = self.origin();
        let (declare_slot, how) = match self.stand_in() {
            StandIn::Subscripted => (None, Ident::new("elements", span)),
            _ => (
                Some(quote!(let #slot = __amp::Slot::of(&#path);)),
                Ident::new("whole", span),
            ),
        };
        let borrow = self.borrow();
        let argument = Ident::new(&borrowed.to_string(), span);
        let bind = quote_spanned!(span=> __amp::Borrow::#how(#argument, #origin, #bindings));
        let through = declare_slot.as_ref().map(|_| quote!(.through(#slot)));
        quote!(#declare_slot let #argument = #borrow; let #captured = #bind #through;)
    }

    /// The variable that holds it once it is bound.
    pub fn captured(&self) -> Ident {
        self.local("captured")
    }

    /// A statement that makes one thread's stand-in.
    pub fn declare_stand_in(&self) -> Option<TokenStream> {
        let (slot, captured) = (self.local("type"), self.local("captured"));
        let room = self.local("room");
        let declare_room = (self.stand_in() == StandIn::Variable)
            .then(|| quote!(let #room = &mut { __amp::ROOM };));
        let value = match self.stand_in() {
            StandIn::Itself => return None,
            StandIn::Subscripted => quote!(#captured.subscripted(__amp_chunk, __amp_mode)),
            StandIn::Variable => quote!(#captured.variable(#slot, #room)),
        };
        let name = self.stand_in_name(self.root.span().located_at(Span::call_site()));
        // The runtime runs the closure only once the elements are on the host, and on several
        // threads only if the bindings allow it and the items are proved independent.
        Some(
            quote!(#declare_room #[allow(unused_mut, unused_variables, non_snake_case)] let mut #name = unsafe { #value };),
        )
    }

    /// Statements that let a debugger see the value behind the stand-in, under the same name: one
    /// to follow [`Self::declare_stand_in`], and one to start the closure.
    pub fn show(&self) -> Option<[TokenStream; 2]> {
        let stand_in = self.stand_in_name(self.root.span().located_at(Span::call_site()));
        let (shown, captured) = (self.stand_in_name(Span::mixed_site()), self.captured());
        (self.stand_in() == StandIn::Variable && self.uses.written.is_none()).then(|| {
            [
                quote!(#[allow(non_snake_case)] let #shown = unsafe { #captured.shown(&#stand_in) };),
                quote!(let _ = &*#shown;),
            ]
        })
    }
}
