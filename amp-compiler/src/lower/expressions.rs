//! Lowers expressions to values and places, in Rust's order of evaluation.

use amp_core::description::{Fact, Meaning};
use amp_core::support::twins::Method;
use amp_core::tree::{Expr, ExprKind, FactId, Literal, LiteralType};
use amp_core::types;

use super::calls::Passed;
use super::memory::Memory;
use super::operators::Prefix;
use super::value::{Array, Kind, Place, RangeKind, Value};
use super::{Flow, Lowerer};
use crate::ir::{Constant, Operand, Scalar, boolean, number};

/// Whether a place may be written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Shared,
    Mutable,
}

/// `literal` in the type `ty`, which rustc has checked that it can have.
pub(super) fn literal_as(literal: &Literal, ty: Scalar) -> Operand {
    const DIGITS: &str = "rustc has parsed the literal";
    match *literal {
        Literal::Bool(value) => boolean(value),
        Literal::Integer {
            negative,
            magnitude,
        } => number(
            ty,
            if negative {
                -i128::from(magnitude)
            } else {
                magnitude.into()
            },
        ),
        Literal::Float(ref digits) if ty == Scalar::F32 => {
            Constant::float(ty, digits.parse::<f32>().expect(DIGITS).into()).into()
        }
        Literal::Float(ref digits) => Constant::float(ty, digits.parse().expect(DIGITS)).into(),
    }
}

impl Lowerer {
    pub(super) fn values(&mut self, exprs: &[Expr]) -> Flow<Vec<Value>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    pub(super) fn operand(&mut self, expr: &Expr) -> Flow<Operand> {
        let value = self.value(expr)?;
        self.at(expr.at, |this| this.scalar(value))
    }

    pub(super) fn place(&mut self, expr: &Expr, access: Access) -> Flow<Place> {
        self.at(expr.at, |this| match &*expr.kind {
            ExprKind::Local(symbol) => this
                .frame
                .lookup(*symbol)
                .cloned()
                .ok_or_else(|| this.unexpected("a variable")),
            ExprKind::Capture(number) => Ok(this.frame.captures[*number].clone()),
            ExprKind::Constant(fact) if access == Access::Shared => Ok(this.constant_place(*fact)),
            ExprKind::Field(base, member) => {
                let base = this.place(base, access)?;
                let base = this.strip_references(&base)?;
                this.member(&base, member)
            }
            ExprKind::Deref(pointer) => {
                let pointer = this.place(pointer, Access::Shared)?;
                this.dereference(&pointer)
            }
            ExprKind::Subscript(base, key, fact, bracket) => {
                this.note_bracket(this.frame.unit.location(*bracket));
                let base = this.place(base, access)?;
                let base = this.strip_references(&base)?;
                let key = this.value(key)?;
                let Meaning::Marked(callee) = this.meaning(*fact) else {
                    return this.subscript(&base, key, access);
                };
                let element = this.inline(callee, vec![base.borrow(), key])?;
                this.dereference(&element.into())
            }
            _ => match this.value(expr)? {
                value @ Value::Ref(_) => Ok(value.into()),
                value if access == Access::Mutable => this.variable("", value),
                value => Ok(value.into()),
            },
        })
    }

    pub(super) fn value(&mut self, expr: &Expr) -> Flow<Value> {
        self.count_expression()?;
        self.at(expr.at, |this| this.evaluate(expr))
    }

    fn evaluate(&mut self, expr: &Expr) -> Flow<Value> {
        Ok(match &*expr.kind {
            ExprKind::Local(_)
            | ExprKind::Capture(_)
            | ExprKind::Constant(_)
            | ExprKind::Field(..)
            | ExprKind::Deref(_)
            | ExprKind::Subscript(..) => {
                let place = self.place(expr, Access::Shared)?;
                self.read(&place)?
            }
            ExprKind::Literal(literal, ty) => self.literal(literal, *ty).into(),
            ExprKind::Text(text) => Value::record(Kind::Text(text.as_str().into()), []),
            ExprKind::Borrow(target) => self.place(target, Access::Shared)?.borrow(),
            ExprKind::BorrowMut(target) => self.place(target, Access::Mutable)?.borrow(),
            ExprKind::Coerce(inner, depth) => {
                let value = self.value(inner)?;
                self.coerce(value, self.number_fact(*depth))?
            }
            ExprKind::Negate(operand, fact) | ExprKind::Not(operand, fact) => {
                let op = match (&*expr.kind, &*operand.kind) {
                    (ExprKind::Not(..), _) => Prefix::Not,
                    (_, ExprKind::Literal(..)) => Prefix::NegateLiteral,
                    _ => Prefix::Negate,
                };
                let operand = self.value(operand)?;
                self.prefix(op, &self.meaning(*fact), operand)?
            }
            ExprKind::Binary(op, a, b, fact) => {
                let (a, b) = (self.value(a)?, self.value(b)?);
                self.operator(*op, self.meaning(*fact), a, b)?
            }
            ExprKind::CompoundAssign(op, target, operand, fact) => {
                self.compound_assign(*op, *fact, target, operand)?
            }
            ExprKind::Compare(op, a, b, fact) => {
                self.comparison(*op, &self.meaning(*fact), a, b)?.into()
            }
            ExprKind::And(a, b) | ExprKind::Or(a, b) => {
                let a = self.operand(a)?;
                self.lazily(a, matches!(*expr.kind, ExprKind::Or(..)), |this| {
                    this.operand(b)
                })?
                .into()
            }
            ExprKind::Cast(operand, fact) => {
                let operand = match self.value(operand)? {
                    value @ Value::Enum(_) => self.discriminant(&value.into())?,
                    value => self.scalar(value)?,
                };
                self.cast(operand, self.scalar_fact(*fact)).into()
            }
            ExprKind::Assign(target, source) => {
                let source = self.value(source)?;
                self.bind(target, &source.into())?;
                Value::UNIT
            }
            ExprKind::Tuple(fields) => Value::tuple(self.values(fields)?),
            ExprKind::Array(elements) => Value::array(self.values(elements)?),
            ExprKind::Repeat(element, len) => Value::Array(Array::Repeated(
                self.value(element)?.into(),
                self.number_fact(*len),
            )),
            ExprKind::Range {
                start,
                end,
                inclusive,
                is_char,
            } => {
                let of_chars =
                    is_char.is_some_and(|fact| matches!(self.fact(fact), Fact::IsChar(true)));
                let kind = RangeKind {
                    has_start: start.is_some(),
                    has_end: end.is_some(),
                    inclusive: *inclusive,
                    of_chars,
                };
                self.range(start.as_ref(), end.as_ref(), kind)?
            }
            ExprKind::Construct {
                variant,
                fields,
                rest,
                fact,
            } => self.construct(variant, fields, rest.as_ref(), *fact)?,
            ExprKind::Closure(closure) => self.closure(closure)?,
            ExprKind::Function(fact) => {
                Value::record(Kind::Function(Passed(self.called(*fact).into())), [])
            }
            ExprKind::Call(arguments, fact) => {
                let arguments = self.values(arguments)?;
                let meaning = self.called(*fact);
                self.call(meaning, arguments)?
            }
            ExprKind::MethodCall(receiver, arguments, fact, ..)
                if matches!(self.meaning(*fact), Meaning::Method(Method::Tile(_), _)) =>
            {
                self.tile_static(receiver, arguments, *fact)?
            }
            ExprKind::MethodCall(receiver, arguments, fact) => {
                let meaning = self.called(*fact);
                self.method_call(receiver, arguments, meaning)?
            }
            ExprKind::CallValue(callee, arguments) => {
                let (callee, arguments) =
                    (self.place(callee, Access::Shared)?, self.values(arguments)?);
                self.apply(&callee, arguments)?
            }
            ExprKind::Message(destination, arguments, fact) => {
                self.message(*destination, arguments, *fact)?
            }
            _ => self.control(expr)?,
        })
    }

    fn literal(&self, literal: &Literal, ty: LiteralType) -> Operand {
        let ty = match ty {
            LiteralType::Known(ty) => ty,
            LiteralType::Inferred(fact) => self.scalar_fact(fact),
            LiteralType::CastTo(fact) => match (literal, self.scalar_fact(fact)) {
                (Literal::Float(_), target) if !target.is_float() => Scalar::F64,
                (Literal::Integer { .. }, target) if target.is_float() => Scalar::I32,
                (_, target) => target,
            },
        };
        literal_as(literal, ty)
    }

    pub(super) fn constant_place(&self, fact: FactId) -> Place {
        match self.fact(fact) {
            Fact::Constant(constant) => Place::Memory(Memory::constant(constant)),
            Fact::ConstantRef(constant) => {
                Place::Memory(Memory::constant(constant)).borrow().into()
            }
            _ => unreachable!("the macro asked for a constant"),
        }
    }

    pub(super) fn constant(&mut self, constant: types::Constant) -> Flow<Value> {
        self.read(&Place::Memory(Memory::constant(constant)))
    }
}
