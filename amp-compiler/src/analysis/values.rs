//! What is known of each expression.

use std::rc::Rc;

use super::affine::{Affine, Symbol};
use super::arithmetic;
use super::condition::Condition;
use super::facts::Facts;
use super::integer::Integer;
use super::interval::Interval;
use super::known::{Case, Known};
use super::relevance::Uniform;
use super::state::State;
use super::walk::Walk;
use crate::ir::{
    self, Address, Binary, Comparison, Constant, Expression, Memory, Operand, Scalar, Unary,
    ValueId,
};

fn constant(constant: Constant) -> Option<Known> {
    Some(match constant.ty() {
        Scalar::Bool => Known::Condition(Rc::new(Condition::Known(constant.bits() != 0))),
        ty => Integer::exactly(constant.to_integer()?, ty).into(),
    })
}

fn compare(op: Comparison, a: Constant, b: Constant) -> Option<Constant> {
    ir::evaluate(
        &Expression::Compare(op, a.into(), b.into()),
        Scalar::Bool,
        Operand::constant,
    )
}

/// `tag op constant`, for a tag with these cases.
fn test_tag(cases: &[Case], op: Comparison, constant: Constant) -> Condition {
    let outcome = |value| compare(op, Constant::integer(constant.ty(), value), constant);
    Condition::Cases([false, true].map(|truth| {
        let matching = cases
            .iter()
            .filter(|case| outcome(case.0) == Some(Constant::bool(truth)));
        matching.fold(None, |all, case| Facts::either(all, Some(case.1.clone())))
    }))
}

/// Any value of an integer type or `bool`.
pub(super) fn unknown(ty: Scalar, facts: &Facts) -> Known {
    match ty {
        Scalar::Bool => Known::Condition(Rc::new(Condition::Unknown)),
        _ => Integer::unknown(ty, facts).into(),
    }
}

impl Walk<'_> {
    /// What is known of an integer or a `bool`.
    pub(super) fn known(&self, operand: Operand, facts: &Facts) -> Known {
        let known = match operand {
            Operand::Value(value) => self.values[value.index()].clone(),
            Operand::Constant(value) => constant(value),
        };
        known.unwrap_or_else(|| unknown(self.kernel.type_of(operand), facts))
    }

    /// The value of an integer that is the same for every item.
    fn as_constant(&self, operand: Operand) -> Option<Constant> {
        let Operand::Value(value) = operand else {
            return operand.constant();
        };
        let integer = self.values[value.index()].as_ref()?.integer()?;
        Some(Constant::integer(integer.ty, integer.as_constant()?))
    }

    /// An integer, or a `bool` as zero or one.
    pub(super) fn integer(&self, operand: Operand, facts: &Facts) -> Rc<Integer> {
        match self.known(operand, facts) {
            Known::Integer(integer) | Known::Tag(integer, _) => integer,
            Known::Condition(condition) => {
                let can_be = |truth| condition.assume(truth, facts.clone()).is_some();
                let range = Interval::between((!can_be(false)).into(), can_be(true).into());
                Rc::new(Integer::within(
                    range.unwrap_or(Interval::new(0, 1)),
                    Scalar::U8,
                    facts,
                ))
            }
        }
    }

    pub(super) fn condition(&self, operand: Operand, facts: &Facts) -> Rc<Condition> {
        match self.known(operand, facts) {
            Known::Condition(condition) => condition,
            _ => Rc::new(Condition::Unknown),
        }
    }

    /// The value of an expression whose type `ty` is an integer or `bool`, if anything is known.
    pub(super) fn evaluate(
        &mut self,
        expression: &Expression,
        ty: Scalar,
        position: usize,
        state: &mut State,
    ) -> Option<Known> {
        let is_float = |&&x: &&Operand| self.kernel.type_of(x).is_float();
        if expression.is_doubted() || expression.operands().iter().any(is_float) {
            return None;
        }
        let facts = &mut state.facts;
        if let Some(value) = ir::evaluate(expression, ty, |x| self.as_constant(x)) {
            return constant(value);
        }
        Some(match *expression {
            Expression::Parameter(id) => {
                constant(Constant::from_bits(ty, *self.inputs.words.get(id.index())?))?
            }
            Expression::Coordinate(k) => {
                let origin = if k + 1 == self.kernel.rank {
                    self.inputs.grid.origin
                } else {
                    0
                };
                Integer::wrapping(Affine::from(Symbol(k)).shifted(origin as i128), ty, facts).into()
            }
            Expression::TileExtent(k) => constant(Constant::usize(self.inputs.grid.extent[k]))?,
            Expression::Load(Address::Variable(variable, None)) => {
                let known = state
                    .get(variable)
                    .cloned()
                    .unwrap_or_else(|| unknown(ty, &state.facts));
                state.set(variable, known.clone());
                known
            }
            _ if ty == Scalar::Bool => Known::Condition(self.formula(expression, facts)?),
            Expression::Load(Address::Variable(array, Some(_))) => {
                // A store that is yet to be walked can have run in an earlier turn.
                if self
                    .analyser
                    .outline
                    .stores(Memory::Variable(array), position..self.loops_end)
                {
                    return None;
                }
                Integer::within(*self.arrays.get(&array)?, ty, facts).into()
            }
            Expression::Load(Address::Table(table, _)) => {
                Integer::within(self.analyser.tables[table.index()], ty, facts).into()
            }
            Expression::Unary(op, x) => {
                arithmetic::unary(op, &self.integer(x, facts), facts).into()
            }
            Expression::Binary(op, a, b) => {
                let (a, b) = (self.integer(a, facts), self.integer(b, facts));
                self.quotients.binary(op, &a, &b, facts)?.into()
            }
            Expression::Cast(x)
                if self.kernel.type_of(x) == Scalar::Bool
                    && let Some(tested) = self.condition(x, facts).tests_nonzero()
                    && let Some(integer) = self.quotients.is_nonzero(tested, ty, facts) =>
            {
                integer.into()
            }
            Expression::Cast(x) => arithmetic::cast(&self.integer(x, facts), ty, facts).into(),
            Expression::Select(condition, a, b) => {
                let condition = self.condition(condition, facts);
                let (a, b) = (self.integer(a, facts), self.integer(b, facts));
                match [true, false].map(|truth| condition.assume(truth, facts.clone())) {
                    [Some(here), Some(there)] => {
                        let range = a.range(&here).hull(b.range(&there));
                        Integer::within(range, ty, facts).into()
                    }
                    [Some(_), None] => Known::Integer(a),
                    [None, _] => Known::Integer(b),
                }
            }
            _ => return None,
        })
    }

    /// The outcome of a comparison of floats that are known at launch.
    pub(super) fn compare_floats(&self, value: ValueId, expression: &Expression) -> Option<Known> {
        let &Expression::Compare(op, left, _) = expression else {
            return None;
        };
        let ty = self.kernel.type_of(left);
        let [a, b] = self
            .analyser
            .relevance
            .float_comparisons
            .get(&value)?
            .map(|uniform| match uniform {
                Uniform::Constant(constant) => constant,
                Uniform::Parameter(id) => Constant::from_bits(ty, self.inputs.words[id.index()]),
            });
        // Some devices take a subnormal `f32` for zero.
        let is_subnormal = |x: Constant| x.to_float().is_some_and(|x| (x as f32).is_subnormal());
        if is_subnormal(a) || is_subnormal(b) {
            return None;
        }
        constant(compare(op, a, b)?)
    }

    fn formula(&self, expression: &Expression, facts: &Facts) -> Option<Rc<Condition>> {
        let (condition, integer) = (|x| self.condition(x, facts), |x| self.integer(x, facts));
        let differ = |a, b| condition(a).select(condition(b).not(), condition(b));
        Some(match *expression {
            Expression::Unary(Unary::Not, x) => condition(x).not(),
            Expression::Binary(Binary::And, a, b) => condition(a).and(condition(b)),
            Expression::Binary(Binary::Or, a, b) => condition(a).or(condition(b)),
            Expression::Binary(Binary::Xor, a, b) => differ(a, b),
            Expression::Binary(op, a, b) => {
                Rc::new(arithmetic::fits(op, &integer(a), &integer(b), facts)).not()
            }
            Expression::Compare(op, a, b) => match (self.kernel.type_of(a), op) {
                (Scalar::Bool, Comparison::NotEqual) => differ(a, b),
                (Scalar::Bool, Comparison::Equal) => differ(a, b).not(),
                _ => Rc::new(match (self.known(a, facts), b.constant()) {
                    (Known::Tag(_, cases), Some(constant)) => test_tag(&cases, op, constant),
                    _ => Condition::Compare(op, integer(a), integer(b)),
                }),
            },
            Expression::Select(test, a, b) => condition(test).select(condition(a), condition(b)),
            _ => return None,
        })
    }
}
