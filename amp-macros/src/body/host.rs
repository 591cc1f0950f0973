//! Makes the copy of a closure that the `host` accelerator runs.

use quote::{quote, quote_spanned};
use syn::Expr;
use syn::visit_mut::{self, VisitMut};

use super::Body;
use super::marker::Marker;
use super::spans::{parenthesize, start_of};
use crate::captures::StandIn;
use crate::options;

/// The body, with each capture replaced by its stand-in.
pub fn copy(body: &Body) -> Expr {
    let mut copy = body.marked.clone();
    Replace(body).visit_expr_mut(&mut copy);
    copy
}

struct Replace<'a>(&'a Body);

impl Replace<'_> {
    fn outside(&self, expr: &Expr, is_base: bool) -> Option<Expr> {
        let outside = &self.0.outside[Marker::Outside.read(expr)?];
        let Some((number, fields)) = &outside.capture else {
            return Some(outside.expr.clone());
        };
        let capture = &self.0.captures[*number];
        // A panic is reported at the user's line only if the whole expression has their spans.
        let span = start_of(expr);
        let name = capture.stand_in_name(span);
        Some(match capture.stand_in() {
            StandIn::Itself => outside.expr.clone(),
            StandIn::Subscripted => Expr::Verbatim(quote!(#name)),
            StandIn::Variable if !fields.is_empty() => {
                Expr::Verbatim(quote_spanned!(span=> #name #(.#fields)*))
            }
            StandIn::Variable => {
                let variable = Expr::Verbatim(quote_spanned!(span=> *#name));
                if is_base {
                    parenthesize(variable, span)
                } else {
                    variable
                }
            }
        })
    }
}

impl VisitMut for Replace<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Some(replacement) = self.outside(expr, false) {
            *expr = replacement;
            return;
        }
        let base = match expr {
            Expr::Index(index) => Some(&mut index.expr),
            Expr::MethodCall(call) => Some(&mut call.receiver),
            Expr::Try(attempt) => Some(&mut attempt.expr),
            _ => None,
        };
        if let Some(base) = base
            && let Some(replacement) = self.outside(base, true)
        {
            **base = replacement;
        }
        visit_mut::visit_expr_mut(self, expr);
        // Each copy for wide instructions calls it, and LLVM is loath to inline for several callers.
        if let Expr::Closure(closure) = expr
            && closure.attrs.is_empty()
            && options::optimises()
        {
            *expr = Expr::Verbatim(quote!({
                #[inline(always)]
                #closure
            }));
        }
        if let Expr::Call(call) = expr
            && let Some(number) = Marker::Message.read(&call.func)
        {
            *expr = Expr::Verbatim(self.0.messages[number].call(&call.args));
        }
    }
}
