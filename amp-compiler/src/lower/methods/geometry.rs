//! The methods of indices, extents and views.

use amp_core::description::Geometry;
use amp_core::domain::SIZE_OVERFLOW;
use amp_core::step::BAD_LENGTH;
use amp_core::support::twins::{ComponentsMethod, DimensionMethod, ViewMethod};
use amp_core::tree::Operator;

use super::{exactly, with_receiver};
use crate::ir::{Operand, Scalar, boolean, usize};
use crate::lower::value::Value;
use crate::lower::{Flow, Lowerer};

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
}
