//! Literals, and the casts that can give them their types.

use amp_core::Scalar;
use amp_core::tree::{self, ExprKind, FactId, Literal, LiteralType};
use syn::{Expr, Lit, Stmt, UnOp};

use super::{Probe, Translator};
use crate::body::spans::{see, start_of};

fn suffix_type(suffix: &str) -> Option<Scalar> {
    use Scalar::{F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
    // `usize` is left to a slot: this code runs on the build machine, not on the target.
    [I8, I16, I32, I64, U8, U16, U32, U64, F32, F64]
        .into_iter()
        .find(|ty| ty.to_string() == suffix)
}

fn unsigned(magnitude: impl Into<u64>) -> Literal {
    Literal::Integer {
        negative: false,
        magnitude: magnitude.into(),
    }
}

/// The value of a scalar literal, and its type if its spelling shows that.
pub fn scalar(literal: &Lit) -> syn::Result<Option<(Literal, Option<Scalar>)>> {
    Ok(Some(match literal {
        Lit::Bool(value) => (Literal::Bool(value.value), Some(Scalar::Bool)),
        Lit::Byte(value) => (unsigned(value.value()), Some(Scalar::U8)),
        Lit::Char(value) => (unsigned(value.value()), Some(Scalar::U32)),
        Lit::Float(value) => (
            Literal::Float(value.base10_digits().into()),
            suffix_type(value.suffix()),
        ),
        Lit::Int(value) if value.suffix().starts_with('f') => (
            Literal::Float(value.base10_digits().into()),
            suffix_type(value.suffix()),
        ),
        Lit::Int(value) => {
            let digits = value.base10_digits();
            let too_large = |_| {
                syn::Error::new(
                    value.span(),
                    "devices have no integers of more than 64 bits",
                )
            };
            let magnitude = digits.trim_start_matches('-').parse().map_err(too_large)?;
            (
                Literal::Integer {
                    negative: digits.starts_with('-'),
                    magnitude,
                },
                suffix_type(value.suffix()),
            )
        }
        _ => return Ok(None),
    }))
}

/// Whether `expr` is a literal as far as a cast's hint about its type reaches.
fn takes_cast_hint(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(literal) => literal.lit.suffix().is_empty(),
        Expr::Paren(paren) => takes_cast_hint(&paren.expr),
        Expr::Unary(unary) => !matches!(unary.op, UnOp::Deref(_)) && takes_cast_hint(&unary.expr),
        Expr::Block(block) => {
            matches!(block.block.stmts.last(), Some(Stmt::Expr(tail, None)) if takes_cast_hint(tail))
        }
        _ => false,
    }
}

impl Translator<'_> {
    pub(super) fn literal(&mut self, expr: &mut Expr, cast: Option<FactId>) -> ExprKind {
        let Expr::Lit(syn::ExprLit { lit, .. }) = &*expr else {
            unreachable!("the caller matched a literal")
        };
        match (scalar(lit), lit) {
            (Ok(Some((value, Some(ty)))), _) => ExprKind::Literal(value, LiteralType::Known(ty)),
            (Ok(Some((value, None))), _) => {
                let inferred = || LiteralType::Inferred(self.probe_value(expr, "scalar"));
                ExprKind::Literal(value, cast.map_or_else(inferred, LiteralType::CastTo))
            }
            (Ok(None), Lit::Str(text)) => ExprKind::Text(text.value()),
            (Ok(None), _) => self.constant_expr(expr),
            (Err(error), _) => {
                self.errors.push(error);
                ExprKind::Tuple(Vec::new())
            }
        }
    }

    pub(super) fn cast(&mut self, expr: &mut Expr) -> ExprKind {
        let Probe { slot, fact } = self.probe("scalar", start_of(expr));
        let Expr::Cast(cast) = expr else {
            unreachable!("the caller matched a cast")
        };
        let hint = takes_cast_hint(&cast.expr).then_some(fact);
        let operand = self.hinted(&mut cast.expr, hint);
        see(expr, "value", slot);
        ExprKind::Cast(operand, fact)
    }

    /// Translates the operand of a cast. A literal in it stays bare, because wrapping it would
    /// hide the hint: `3_000_000_000 as u64` would overflow, and `0.1 as f32` round twice.
    pub(super) fn hinted(&mut self, expr: &mut Expr, cast: Option<FactId>) -> tree::Expr {
        if cast.is_none() {
            return self.expr(expr);
        }
        let at = self.position(start_of(expr));
        let kind = match expr {
            Expr::Paren(paren) => return self.hinted(&mut paren.expr, cast),
            Expr::Unary(unary) => self.unary(unary, cast),
            Expr::Block(block) => {
                let label = self.label(block.label.as_ref());
                self.block(&mut block.block, label, cast)
            }
            _ => self.literal(expr, cast),
        };
        tree::Expr {
            at,
            kind: kind.into(),
        }
    }
}
