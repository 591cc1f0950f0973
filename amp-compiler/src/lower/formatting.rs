//! Panics and prints, whose arguments go to the host to be formatted.

use amp_core::description::Fact;
use amp_core::tree::{Destination, Expr, FactId};
use amp_core::types::{Type, TypeKind};

use super::memory;
use super::messages::{Stream, Text};
use super::places::{Outline, Part};
use super::value::{Place, Value};
use super::{Flow, Lowerer, Stop};
use crate::ir::{Action, Constant, Operand, boolean, usize};

/// The most scalars in one panic or print.
const MAX_FORMATTED: usize = 256;

impl Lowerer {
    pub(super) fn message(
        &mut self,
        destination: Destination,
        arguments: &[Expr],
        fact: FactId,
    ) -> Flow<Value> {
        let Fact::Format(format) = self.fact(fact) else {
            unreachable!("the macro asked for a format")
        };
        let nested = self
            .values(arguments)?
            .into_iter()
            .rfold(Value::UNIT, |rest, first| Value::tuple([first, rest]));
        let payload = self.payload(nested.into(), &format.arguments)?;
        let stream = match destination {
            Destination::Panic => {
                self.check(boolean(false), Text::Formatted(format), &payload)?;
                return Err(Stop::Diverged);
            }
            Destination::Stdout => Stream::Stdout,
            Destination::Stderr => Stream::Stderr,
        };
        self.push(Action::Print(self.record(
            Text::Formatted(format),
            stream,
            payload,
        )));
        Ok(Value::UNIT)
    }

    /// The scalars of the `ty` in `place`, as the host formats them.
    pub(super) fn payload(&mut self, place: Place, ty: &Type) -> Flow<Vec<Operand>> {
        if memory::leaves(ty) > MAX_FORMATTED {
            return Err(self.error(format!(
                "a kernel can format at most {MAX_FORMATTED} numbers at once; print them in a loop"
            )));
        }
        let mut payload = Vec::new();
        self.flatten(Some(place), ty, &mut payload)
            .map(|()| payload)
    }

    /// Appends the length of a slice, and an array of type `shown` that starts with its elements.
    fn flatten_slice(
        &mut self,
        slice: &Place,
        shown: &Type,
        leaves: &mut Vec<Operand>,
    ) -> Flow<()> {
        let TypeKind::Array(element, count) = &shown.kind else {
            return Err(self.unexpected("an array"));
        };
        let len = self.len(slice)?;
        leaves.push(len);
        let scalars = |this: &mut Self, place| {
            let mut scalars = Vec::new();
            this.flatten(place, element, &mut scalars)?;
            Ok(Value::tuple(scalars.into_iter().map(Value::from)))
        };
        for position in (0..*count).map(usize) {
            let present = |this: &mut Self| {
                this.element(slice, position)
                    .and_then(|place| scalars(this, Some(place)))
            };
            let chosen =
                self.choose(self.lt(position, len), present, |this| scalars(this, None))?;
            let Value::Record(_, chosen) = chosen else {
                unreachable!("both branches give a tuple")
            };
            for (_, scalar) in chosen {
                leaves.push(self.scalar(scalar)?);
            }
        }
        Ok(())
    }

    /// Appends each scalar of a `ty` in `place`; zeros stand for the payload of an absent variant.
    fn flatten(&mut self, place: Option<Place>, ty: &Type, leaves: &mut Vec<Operand>) -> Flow<()> {
        let Some(place) = place else {
            ty.for_each_leaf(0, &mut |_, leaf| {
                leaves.push(Constant::from_bits(leaf, 0).into())
            });
            return Ok(());
        };
        let place = self.strip_references(&place)?;
        match &ty.kind {
            TypeKind::Scalar(_) => leaves.push(self.read_scalar(&place)?),
            TypeKind::Array(element, len) => {
                for position in 0..*len {
                    let part = self.element(&place, usize(position))?;
                    self.flatten(Some(part), element, leaves)?;
                }
            }
            TypeKind::Record(fields) if !matches!(self.outline(&place)?, Outline::Record(..)) => {
                self.flatten_slice(&place, &fields[1].ty, leaves)?;
            }
            TypeKind::Record(fields) => {
                for (position, field) in fields.iter().enumerate() {
                    let part = self.part(&place, Part::Field(position))?;
                    self.flatten(Some(part), &field.ty, leaves)?;
                }
            }
            TypeKind::Enum { variants, .. } => {
                leaves.push(self.tag(&place)?);
                for (position, variant) in variants.iter().enumerate() {
                    let payload = self.try_part(&place, Part::Payload(position));
                    self.flatten(
                        payload,
                        &Type {
                            size: ty.size,
                            kind: TypeKind::Record(variant.fields.clone()),
                        },
                        leaves,
                    )?;
                }
            }
        }
        Ok(())
    }
}
