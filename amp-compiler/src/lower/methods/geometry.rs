//! The methods of indices, extents, views and ranges.

use amp_core::description::Geometry;
use amp_core::domain::SIZE_OVERFLOW;
use amp_core::step::BAD_LENGTH;
use amp_core::support::twins::{ComponentsMethod, DimensionMethod, RangeMethod, ViewMethod};
use amp_core::tree::Operator;

use super::{exactly, with_receiver};
use crate::ir::{Operand, Scalar, boolean, usize};
use crate::lower::places::Outline;
use crate::lower::value::{Kind, Place, RangeKind, Value};
use crate::lower::{Flow, Lowerer};

/// The parts of a range that has both ends.
pub(super) struct Bounds {
    pub start: Operand,
    pub end: Operand,
    pub inclusive: bool,
    pub is_empty: Operand,
}

impl Lowerer {
    pub(super) fn components_method(
        &mut self,
        method: ComponentsMethod,
        arguments: Vec<Value>,
    ) -> Flow<Value> {
        let (receiver, rest) = with_receiver(arguments);
        let components = self.components(&receiver.into())?;
        Ok(match method {
            ComponentsMethod::New | ComponentsMethod::ToArray => Value::array(components),
            ComponentsMethod::Size => self.size(&components)?.into(),
            ComponentsMethod::Contains => {
                let [index] = exactly(rest);
                let index = self.index_components(&index.into())?;
                self.extent_contains(&components, &index).into()
            }
        })
    }

    /// An operator on an index or extent, either operand of which may be one integer.
    pub(in crate::lower) fn geometric(
        &mut self,
        op: Operator,
        geometry: Geometry,
        a: Value,
        b: Value,
    ) -> Flow<Value> {
        let (a, b) = (
            self.index_components(&a.into())?,
            self.index_components(&b.into())?,
        );
        let rank = if a.len() == 1 { b.len() } else { a.len() };
        let divides = matches!(op, Operator::Div | Operator::Rem);
        let component = |(&a, &b)| {
            // These wrap alike with a sign or without, and the analysis follows them best without.
            if geometry == Geometry::Index && !divides {
                return Ok(self.wrapping(op, a, b));
            }
            let [a, b] = [a, b].map(|operand| self.cast(operand, Scalar::ISIZE));
            if divides {
                self.check_divisor(op, b)?;
            }
            let result = self.wrapping(op, a, b);
            if geometry == Geometry::Extent {
                let is_bad = self.or(self.is_negative(result), self.overflows(op, a, b));
                self.check(self.not(is_bad), BAD_LENGTH, &[])?;
            }
            Ok(self.cast(result, Scalar::USIZE))
        };
        let pairs = a.iter().cycle().zip(b.iter().cycle()).take(rank);
        Ok(Value::array(
            pairs.map(component).collect::<Flow<Vec<_>>>()?,
        ))
    }

    pub(super) fn has_no_indices(&self, extent: &[Operand]) -> Operand {
        extent
            .iter()
            .fold(boolean(false), |any, &len| self.or(any, self.is_zero(len)))
    }

    pub(super) fn size(&self, extent: &[Operand]) -> Flow<Operand> {
        let (size, is_countable) = self.checked_size(extent);
        self.check(is_countable, SIZE_OVERFLOW, &[]).map(|()| size)
    }

    /// The product of the lengths, and whether it fits.
    pub(super) fn checked_size(&self, extent: &[Operand]) -> (Operand, Operand) {
        let (size, wrapped) =
            extent
                .iter()
                .fold((usize(1), boolean(false)), |(size, wrapped), &len| {
                    (
                        self.mul(size, len),
                        self.or(wrapped, self.overflows(Operator::Mul, size, len)),
                    )
                });
        (
            size,
            self.or(self.not(wrapped), self.has_no_indices(extent)),
        )
    }

    pub(super) fn view_method(&mut self, method: ViewMethod, arguments: Vec<Value>) -> Flow<Value> {
        let [view] = exactly(arguments);
        let view = self.strip_references(&view.into())?;
        let [_, extent] = self.fields(&view)?;
        let extent = self.components(&extent)?;
        Ok(match method {
            ViewMethod::Extent => Value::array(extent),
            ViewMethod::Len => extent
                .into_iter()
                .fold(usize(1), |size, len| self.mul(size, len))
                .into(),
            ViewMethod::IsEmpty => self.has_no_indices(&extent).into(),
        })
    }

    pub(super) fn dimension_method(
        &mut self,
        method: DimensionMethod,
        arguments: Vec<Value>,
    ) -> Flow<Value> {
        let extent = self.view(&with_receiver(arguments).0.into())?.extent;
        Ok(match (method, &extent[..]) {
            (DimensionMethod::Dim, &[len])
            | (DimensionMethod::Rows, &[len, ..])
            | (DimensionMethod::Columns, &[.., len]) => len.into(),
            _ => Value::tuple(extent.into_iter().map(Value::from)),
        })
    }

    pub(super) fn bounds(&mut self, range: &Place) -> Flow<Bounds> {
        let Outline::Record(Kind::Range(kind), _) = self.outline(range)? else {
            return Err(self.unexpected("a range"));
        };
        let [start, end] = self.fields(range)?;
        let (start, end) = (self.read_scalar(&start)?, self.read_scalar(&end)?);
        let is_empty = if kind.inclusive {
            let [_, _, exhausted] = self.fields(range)?;
            let exhausted = self.read_scalar(&exhausted)?;
            self.or(exhausted, self.not(self.le(start, end)))
        } else {
            self.not(self.lt(start, end))
        };
        Ok(Bounds {
            start,
            end,
            inclusive: kind.inclusive,
            is_empty,
        })
    }

    /// The bounds of a range that is about to be stepped through.
    pub(super) fn iterated_bounds(&mut self, range: &Place) -> Flow<Bounds> {
        let bounds = self.bounds(range)?;
        if let Outline::Record(Kind::Range(kind), _) = self.outline(range)? {
            self.check_chars(kind, bounds.start, bounds.end)?;
        }
        Ok(bounds)
    }

    /// Ranges count in `u32`s, which is right unless they would meet one that is no `char`.
    pub(super) fn check_chars(&self, kind: RangeKind, start: Operand, end: Operand) -> Flow<()> {
        if !kind.of_chars {
            return Ok(());
        }
        let last_before_gap = self.like(start, 0xD7FF);
        let on_one_side = self.or(
            self.le(end, last_before_gap),
            self.lt(last_before_gap, start),
        );
        let valid = self.and(
            on_one_side,
            self.le(end, self.like(end, u32::from(char::MAX).into())),
        );
        self.check(
            valid,
            "a kernel cannot step through a range of `char` across the surrogates; use `u32`",
            &[],
        )
    }

    pub(super) fn range_method(
        &mut self,
        method: RangeMethod,
        arguments: Vec<Value>,
    ) -> Flow<Value> {
        let (range, rest) = with_receiver(arguments);
        let range = self.strip_references(&range.into())?;
        let Bounds {
            start,
            end,
            inclusive,
            is_empty,
        } = self.bounds(&range)?;
        Ok(Value::from(match method {
            RangeMethod::IsEmpty => is_empty,
            RangeMethod::Len => {
                let [start, end] = [start, end].map(|bound| self.cast(bound, Scalar::USIZE));
                self.select(
                    is_empty,
                    usize(0),
                    self.offset(self.sub(end, start), inclusive.into()),
                )
            }
            RangeMethod::Contains => {
                let [value] = self.scalars(rest)?;
                let below_end = if inclusive {
                    self.and(self.le(value, end), self.not(is_empty))
                } else {
                    self.lt(value, end)
                };
                self.and(self.le(start, value), below_end)
            }
        }))
    }
}
