//! Appends statements to the IR. It takes `&self`, so that operations can be nested.

use std::cell::{Cell, RefCell};

use super::loans::Loans;
use super::messages::{Messages, Stream, Text};
use super::{Flow, Likeness, LowerError, Lowered, Stop};
use crate::ir::{
    self, Action, Binary, Block, Comparison, Expression, Label, Location, Operand, Record, Scalar,
    Statement, Unary, boolean, known, number,
};

pub(super) struct Builder {
    /// Its body is the block that is being appended to.
    pub kernel: RefCell<ir::Kernel>,
    pub location: RefCell<Location>,
    pub loans: Loans,
    messages: RefCell<Messages>,
    labels: Cell<u32>,
}

macro_rules! operations {
    ($method:ident, $Op:ident: $($name:ident = $Variant:ident),* $(,)?) => {$(
        pub fn $name(&self, a: Operand, b: Operand) -> Operand {
            self.$method($Op::$Variant, a, b)
        }
    )*};
}

impl Builder {
    pub fn new(name: String, location: Location, rank: usize, floats: ir::FloatMode) -> Self {
        let kernel = ir::Kernel {
            floats,
            ..ir::Kernel::new(name, location.clone(), rank)
        };
        Self {
            kernel: kernel.into(),
            location: location.into(),
            loans: Loans::default(),
            messages: RefCell::default(),
            labels: Cell::new(0),
        }
    }

    pub fn finish(self, likeness: Likeness) -> Lowered {
        Lowered {
            likeness,
            kernel: self.kernel.into_inner(),
            messages: self.messages.into_inner(),
        }
    }

    pub fn error(&self, message: impl Into<String>) -> Stop {
        Stop::Error(LowerError {
            message: message.into(),
            location: self.location.borrow().clone(),
        })
    }

    /// The error for a value that is not what its use needs. Rust has checked the types, so it
    /// got there through an impl that lowering does not see.
    pub fn unexpected(&self, needed: &str) -> Stop {
        self.error(format!(
            "a kernel needs {needed} here, and cannot run your own impl of `Deref` or `Iterator` to get \
             one; name the field or call a `#[restrict]` method"
        ))
    }

    pub fn push(&self, action: Action) {
        let location = self.location.borrow().clone();
        self.kernel
            .borrow_mut()
            .body
            .push(Statement { action, location });
    }

    pub fn append(&self, block: Block) {
        self.kernel.borrow_mut().body.extend(block);
    }

    /// Makes `block` the one that is appended to, and returns the one that was.
    pub fn swap_block(&self, block: Block) -> Block {
        std::mem::replace(&mut self.kernel.borrow_mut().body, block)
    }

    pub fn label(&self) -> Label {
        Label(self.labels.replace(self.labels.get() + 1))
    }

    pub fn ty(&self, operand: Operand) -> Scalar {
        self.kernel.borrow().type_of(operand)
    }

    /// `value` in the type of `like`.
    pub fn like(&self, like: Operand, value: i128) -> Operand {
        number(self.ty(like), value)
    }

    pub fn new_value(&self, ty: Scalar) -> ir::ValueId {
        self.kernel
            .borrow_mut()
            .values
            .push(ir::Value { name: None, ty })
    }

    pub fn emit(&self, ty: Scalar, expression: Expression) -> Operand {
        ir::fold(&expression, ty).unwrap_or_else(|| self.define_value(ty, expression))
    }

    /// Emits `expression` even if its value is known.
    pub fn define_value(&self, ty: Scalar, expression: Expression) -> Operand {
        let value = self.new_value(ty);
        self.push(Action::Let(value, expression));
        value.into()
    }

    pub fn unary(&self, op: Unary, a: Operand) -> Operand {
        let counts = matches!(
            op,
            Unary::CountOnes | Unary::LeadingZeros | Unary::TrailingZeros
        );
        self.emit(
            if counts { Scalar::U32 } else { self.ty(a) },
            Expression::Unary(op, a),
        )
    }

    pub fn binary(&self, op: Binary, a: Operand, b: Operand) -> Operand {
        self.emit(op.result(self.ty(a)), Expression::Binary(op, a, b))
    }

    pub fn relation(&self, op: Comparison, a: Operand, b: Operand) -> Operand {
        self.emit(Scalar::Bool, Expression::Compare(op, a, b))
    }

    operations!(binary, Binary: add = Add, sub = Subtract, mul = Multiply, div = Divide, rem = Remainder,
        and = And, or = Or, xor = Xor, shl = ShiftLeft, shr = ShiftRight, min = Min, max = Max);
    operations!(relation, Comparison: eq = Equal, ne = NotEqual, lt = Less, le = LessOrEqual, gt = Greater);

    pub fn not(&self, a: Operand) -> Operand {
        self.unary(Unary::Not, a)
    }

    pub fn is_zero(&self, a: Operand) -> Operand {
        self.eq(a, self.like(a, 0))
    }

    pub fn is_negative(&self, a: Operand) -> Operand {
        let ty = self.ty(a);
        if ty.is_signed() || ty.is_float() {
            self.lt(a, number(ty, 0))
        } else {
            boolean(false)
        }
    }

    /// `a + step`, wrapping.
    pub fn offset(&self, a: Operand, step: i128) -> Operand {
        if step < 0 {
            self.sub(a, self.like(a, -step))
        } else {
            self.add(a, self.like(a, step))
        }
    }

    pub fn select(&self, condition: Operand, then: Operand, otherwise: Operand) -> Operand {
        self.emit(
            self.ty(then),
            Expression::Select(condition, then, otherwise),
        )
    }

    pub fn cast(&self, a: Operand, to: Scalar) -> Operand {
        if self.ty(a) == to {
            a
        } else {
            self.emit(to, Expression::Cast(a))
        }
    }

    /// Notes where the `[` of the subscript at hand is.
    pub fn note_bracket(&self, bracket: Location) {
        let start = self.location.borrow().clone();
        self.messages.borrow_mut().subscripts.insert(bracket, start);
    }

    pub fn record(&self, text: Text, stream: Stream, payload: Vec<Operand>) -> Record {
        let message = self
            .messages
            .borrow_mut()
            .push(text, self.location.borrow().clone(), stream);
        Record { message, payload }
    }

    /// Fails the launch unless `holds`.
    pub fn check(&self, holds: Operand, text: impl Into<Text>, payload: &[Operand]) -> Flow<()> {
        if known(holds) != Some(1) {
            self.push(Action::Check(
                holds,
                self.record(text.into(), Stream::Stderr, payload.to_vec()),
            ));
        }
        if known(holds) == Some(0) {
            Err(Stop::Diverged)
        } else {
            Ok(())
        }
    }
}
