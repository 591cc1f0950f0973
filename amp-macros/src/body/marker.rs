//! Stand-ins that one pass leaves in the syntax for a later one.

use proc_macro2::{Ident, Span};
use syn::Expr;

#[derive(Clone, Copy)]
pub enum Marker {
    /// A path for something from outside the body.
    Outside,
    /// The callee of a call that stands for a formatting macro.
    Message,
}

impl Marker {
    fn prefix(self) -> &'static str {
        match self {
            Self::Outside => "__amp_outside_",
            Self::Message => "__amp_message_",
        }
    }

    pub fn make(self, number: usize, span: Span) -> Expr {
        path_to(Ident::new(&format!("{}{number}", self.prefix()), span))
    }

    /// The number of the marker that `expr` is.
    pub fn read(self, expr: &Expr) -> Option<usize> {
        as_ident(expr)?
            .to_string()
            .strip_prefix(self.prefix())?
            .parse()
            .ok()
    }
}

pub fn path_to(ident: Ident) -> Expr {
    Expr::Path(syn::ExprPath {
        attrs: Vec::new(),
        qself: None,
        path: ident.into(),
    })
}

/// The name that `expr` is, if it is nothing more.
pub fn as_ident(expr: &Expr) -> Option<&Ident> {
    match expr {
        Expr::Path(path) if path.qself.is_none() => path.path.get_ident(),
        _ => None,
    }
}
