//! Atomics. An `Atomic` is lowered as a record of one reference.

use amp_core::support::twins::AtomicMethod;
use amp_core::types::{Type, TypeKind};

use super::{exactly, with_receiver};
use crate::ir::{Action, Atomic, AtomicOp, Expression, Operand, Scalar, Unary, number, usize};
use crate::lower::expressions::Access;
use crate::lower::places::Outline;
use crate::lower::value::{Kind, Place, Value};
use crate::lower::{Flow, Lowerer};

const NOT_SHARED: &str = "atomics work on captured containers and tile memory; no other item can see \
                          this, so change it in the ordinary way";

const NOT_A_FIELD: &str = "the closure given to `field` must refer to a field of its argument, and not \
                           to the payload of an enum";

fn has_payload(ty: &Type) -> bool {
    match &ty.kind {
        TypeKind::Scalar(_) => false,
        TypeKind::Array(element, _) => has_payload(element),
        TypeKind::Record(fields) => fields.iter().any(|field| has_payload(&field.ty)),
        TypeKind::Enum { variants, .. } => {
            variants.iter().any(|variant| !variant.fields.is_empty())
        }
    }
}

impl Lowerer {
    /// `container.atomic(subscript)`, for which the host makes no reference.
    pub(super) fn atomic_element(&mut self, arguments: Vec<Value>) -> Flow<Value> {
        let [container, key] = exactly(arguments);
        let (container, key) = (self.strip_references(&container.into())?, key.into());
        let element = if let Outline::Record(Kind::View, _) = self.outline(&container)? {
            self.element_of_view(&container, &key)?
        } else {
            let ([index], len) = (exactly(self.index_components(&key)?), self.len(&container)?);
            self.check_index(index, len)?;
            self.element(&container, index)?
        };
        Ok(Value::tuple([element.borrow()]))
    }

    pub(super) fn atomic_method(
        &mut self,
        method: AtomicMethod,
        arguments: Vec<Value>,
    ) -> Flow<Value> {
        let (atomic, arguments) = with_receiver(arguments);
        let atomic = self.strip_references(&atomic.into())?;
        let [reference] = self.fields(&atomic)?;
        let place = self.dereference(&reference)?;
        self.on_each_option(&place, &mut |this, place| {
            this.at_place(method, place, arguments.clone())
        })
    }

    fn at_place(
        &mut self,
        method: AtomicMethod,
        place: &Place,
        arguments: Vec<Value>,
    ) -> Flow<Value> {
        use AtomicMethod as M;
        let Place::Memory(memory) = place else {
            return Err(self.error(NOT_SHARED));
        };
        if method == M::Field {
            // The host reads such an element, to see that the field is there.
            if has_payload(memory.ty()) {
                self.push_lend(memory, usize(1), Access::Mutable);
            }
            let ([select], sample) = (exactly(arguments), memory.zeroed());
            let part = self.apply(&select.into(), [Place::Memory(sample.clone()).borrow()])?;
            return match self.dereference(&part.into())? {
                Place::Memory(part) if let Some(field) = self.same_part(memory, &sample, &part) => {
                    Ok(Value::tuple([field.borrow()]))
                }
                _ => Err(self.error(NOT_A_FIELD)),
            };
        }
        let Outline::Scalar(ty) = memory.outline() else {
            return Err(self.unexpected("a number"));
        };
        let op = match method {
            M::CompareExchange => {
                let [expected, new] = exactly(arguments);
                let (expected, new) = (self.dereference(&expected.into())?, self.scalar(new)?);
                return self
                    .compare_exchange(place, &expected, new)
                    .map(Value::from);
            }
            M::Update => return self.update(place, ty, arguments),
            M::Field | M::Load => AtomicOp::Load,
            M::Store | M::Exchange => AtomicOp::Exchange,
            M::Add | M::Sub | M::Inc | M::Dec => AtomicOp::Add,
            M::Min => AtomicOp::Min,
            M::Max => AtomicOp::Max,
            M::And => AtomicOp::And,
            M::Or => AtomicOp::Or,
            M::Xor => AtomicOp::Xor,
        };
        let mut operand = self.all_scalars(arguments)?.pop().unwrap_or(number(ty, 1));
        if let M::Sub | M::Dec = method {
            operand = self.unary(Unary::Negate, operand);
        }
        let old = self.atomic(place, op, operand, None)?;
        Ok(if method == M::Store {
            Value::UNIT
        } else {
            old.into()
        })
    }

    fn atomic(
        &self,
        place: &Place,
        op: AtomicOp,
        operand: Operand,
        expected: Option<Operand>,
    ) -> Flow<Operand> {
        let (address, result) = (self.address(place)?, self.new_value(self.ty(operand)));
        self.push(Action::Atomic(Atomic {
            result,
            op,
            address,
            operand,
            expected,
        }));
        Ok(result.into())
    }

    fn compare_exchange(&mut self, place: &Place, expected: &Place, new: Operand) -> Flow<Operand> {
        let guess = self.read_scalar(expected)?;
        let old = self.atomic(place, AtomicOp::Exchange, new, Some(guess))?;
        self.write(expected, old)?;
        let bits = |x| match self.ty(x) {
            ty if ty.is_float() => self.emit(ty.unsigned(), Expression::Bitcast(x)),
            _ => x,
        };
        Ok(self.eq(bits(old), bits(guess)))
    }

    fn update(&mut self, place: &Place, ty: Scalar, arguments: Vec<Value>) -> Flow<Value> {
        let [change] = exactly(arguments).map(Place::from);
        let first = self.atomic(place, AtomicOp::Load, number(ty, 0), None)?;
        let seen = self.variable("seen", first)?;
        self.repeat(|this, exit| {
            let old = this.read(&seen)?;
            let new = this.apply_for_scalar(&change, old.clone())?;
            let is_done = this.compare_exchange(place, &seen, new)?;
            this.when(is_done, |this| this.leave(exit, old))
        })
    }
}
