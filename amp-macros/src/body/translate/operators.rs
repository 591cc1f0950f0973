//! Unary and binary operators.

use amp_core::tree::{self, Comparison, ExprKind, FactId, Operator};
use proc_macro2::{Ident, Span};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{BinOp, UnOp};

use super::places::{Usage, is_variable, see_place};
use super::{Probe, Translator};
use crate::body::spans::see;

enum Class {
    Value(Operator),
    Assign(Operator),
    Compare(Comparison),
    And,
    Or,
}

fn classify(op: BinOp) -> Option<Class> {
    Some(match op {
        BinOp::Add(_) => Class::Value(Operator::Add),
        BinOp::Sub(_) => Class::Value(Operator::Sub),
        BinOp::Mul(_) => Class::Value(Operator::Mul),
        BinOp::Div(_) => Class::Value(Operator::Div),
        BinOp::Rem(_) => Class::Value(Operator::Rem),
        BinOp::BitAnd(_) => Class::Value(Operator::BitAnd),
        BinOp::BitOr(_) => Class::Value(Operator::BitOr),
        BinOp::BitXor(_) => Class::Value(Operator::BitXor),
        BinOp::Shl(_) => Class::Value(Operator::Shl),
        BinOp::Shr(_) => Class::Value(Operator::Shr),
        BinOp::AddAssign(_) => Class::Assign(Operator::Add),
        BinOp::SubAssign(_) => Class::Assign(Operator::Sub),
        BinOp::MulAssign(_) => Class::Assign(Operator::Mul),
        BinOp::DivAssign(_) => Class::Assign(Operator::Div),
        BinOp::RemAssign(_) => Class::Assign(Operator::Rem),
        BinOp::BitAndAssign(_) => Class::Assign(Operator::BitAnd),
        BinOp::BitOrAssign(_) => Class::Assign(Operator::BitOr),
        BinOp::BitXorAssign(_) => Class::Assign(Operator::BitXor),
        BinOp::ShlAssign(_) => Class::Assign(Operator::Shl),
        BinOp::ShrAssign(_) => Class::Assign(Operator::Shr),
        BinOp::Eq(_) => Class::Compare(Comparison::Eq),
        BinOp::Ne(_) => Class::Compare(Comparison::Ne),
        BinOp::Lt(_) => Class::Compare(Comparison::Lt),
        BinOp::Le(_) => Class::Compare(Comparison::Le),
        BinOp::Gt(_) => Class::Compare(Comparison::Gt),
        BinOp::Ge(_) => Class::Compare(Comparison::Ge),
        BinOp::And(_) => Class::And,
        BinOp::Or(_) => Class::Or,
        _ => return None,
    })
}

impl Translator<'_> {
    /// Translates `-` or `!`. Under the hint of a `cast`, the operand is a bare literal.
    pub(super) fn unary(&mut self, unary: &mut syn::ExprUnary, cast: Option<FactId>) -> ExprKind {
        let operand = self.hinted(&mut unary.expr, cast);
        let negates = matches!(unary.op, UnOp::Neg(_));
        let fact = if cast.is_some() {
            self.fact(quote!(__amp::fact::BUILT_IN))
        } else {
            let Probe { slot, fact } = self.probe_with(
                "unary",
                Some(if negates { "Neg" } else { "Not" }),
                unary.op.span(),
            );
            see(&mut unary.expr, "value", slot);
            fact
        };
        if negates {
            ExprKind::Negate(operand, fact)
        } else {
            ExprKind::Not(operand, fact)
        }
    }

    /// Which side comes first depends on the types, and shows if finding the place can do anything.
    fn assignment_probe(&mut self, operator: Operator, target: &tree::Expr, span: Span) -> Probe {
        let name = format!("{operator:?}Assign");
        if is_variable(target) {
            return self.probe_with("assign", Some(&name), span);
        }
        let span = Span::call_site().located_at(span);
        let (slot, name) = (self.slot(), Ident::new(&name, span));
        let receiver = Ident::new(&slot.to_string(), span);
        Probe {
            slot,
            fact: self.fact(quote_spanned!(span=> #receiver.__glue_assign(__amp::op::#name))),
        }
    }

    pub(super) fn binary(&mut self, binary: &mut syn::ExprBinary) -> ExprKind {
        let syn::ExprBinary {
            left, op, right, ..
        } = binary;
        let Some(class) = classify(*op) else {
            self.unsupported(op);
            return ExprKind::Tuple(Vec::new());
        };
        let usage = if matches!(class, Class::Assign(_)) {
            Usage::ASSIGN
        } else {
            Usage::READ
        };
        let (a, b) = (self.used(left, usage), self.expr(right));
        match class {
            Class::And => ExprKind::And(a, b),
            Class::Or => ExprKind::Or(a, b),
            Class::Value(operator) => {
                let Probe { slot, fact } =
                    self.probe_with("binary", Some(&format!("{operator:?}")), op.span());
                see(left, "left", &slot);
                see(right, "right", &slot);
                ExprKind::Binary(operator, a, b, fact)
            }
            Class::Assign(operator) => {
                let Probe { slot, fact } = self.assignment_probe(operator, &a, op.span());
                see_place(left, "left_place", &slot);
                see(right, "assigned", &slot);
                ExprKind::CompoundAssign(operator, a, b, fact)
            }
            Class::Compare(comparison) => {
                let is_equality = matches!(comparison, Comparison::Eq | Comparison::Ne);
                let operator = if is_equality {
                    "PartialEq"
                } else {
                    "PartialOrd"
                };
                let Probe { slot, fact } = self.probe_with("compare", Some(operator), op.span());
                see_place(left, "left_place", &slot);
                see_place(right, "right_place", &slot);
                ExprKind::Compare(comparison, a, b, fact)
            }
        }
    }
}
