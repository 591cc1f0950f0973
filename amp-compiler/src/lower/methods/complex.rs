//! The operators of complex numbers, which round as `num-complex` does.

use amp_core::tree::Operator::{self, Add, Div, Mul, Sub};

use crate::ir::Operand;
use crate::lower::places::Outline;
use crate::lower::value::{Kind, Value};
use crate::lower::{Flow, Lowerer};

fn complex(re: Operand, im: Operand) -> Value {
    Value::Record(Kind::Data, vec![("re", re.into()), ("im", im.into())])
}

impl Lowerer {
    pub(in crate::lower) fn complex_from(&self, re: Operand) -> Value {
        complex(re, self.like(re, 0))
    }

    /// The real part, and the imaginary one unless it is a real number.
    fn complex_parts(&mut self, value: Value) -> Flow<(Operand, Option<Operand>)> {
        let place = self.strip_references(&value.into())?;
        if let Outline::Scalar(_) = self.outline(&place)? {
            return Ok((self.read_scalar(&place)?, None));
        }
        let [re, im] = self.fields(&place)?;
        Ok((self.read_scalar(&re)?, Some(self.read_scalar(&im)?)))
    }

    /// `x op y`, of which at least one is complex.
    pub(in crate::lower) fn complex(&mut self, op: Operator, x: Value, y: Value) -> Flow<Value> {
        let ((a, b), (c, d)) = (self.complex_parts(x)?, self.complex_parts(y)?);
        let apply = |op, x, y| self.arithmetic(op, x, y);
        let products = |[w, x]: [Operand; 2], op, [y, z]: [Operand; 2]| {
            apply(op, apply(Mul, w, x)?, apply(Mul, y, z)?)
        };
        let zero = self.like(a, 0);
        let (re, im) = match (op, b, d) {
            (Add | Sub, Some(b), Some(d)) => (apply(op, a, c)?, apply(op, b, d)?),
            (Add | Sub, Some(b), None) | (Add, None, Some(b)) => (apply(op, a, c)?, b),
            (Sub, None, Some(d)) => (apply(op, a, c)?, apply(op, zero, d)?),
            (Mul | Div, Some(b), None) => (apply(op, a, c)?, apply(op, b, c)?),
            (Mul, None, Some(d)) => (apply(op, a, c)?, apply(op, a, d)?),
            (Mul, Some(b), Some(d)) => (
                products([a, c], Sub, [b, d])?,
                products([a, d], Add, [b, c])?,
            ),
            (Div, Some(b), Some(d)) => {
                let size = products([c, c], Add, [d, d])?;
                let (re, im) = (
                    products([a, c], Add, [b, d])?,
                    products([b, c], Sub, [a, d])?,
                );
                (apply(Div, re, size)?, apply(Div, im, size)?)
            }
            (Div, None, Some(d)) => {
                let size = products([c, c], Add, [d, d])?;
                let scaled = |part| apply(Div, apply(Mul, a, part)?, size);
                (scaled(c)?, apply(Sub, zero, scaled(d)?)?)
            }
            _ => return Err(self.unexpected("a complex number")),
        };
        Ok(complex(re, im))
    }
}
