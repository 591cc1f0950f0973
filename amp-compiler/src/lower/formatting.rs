//! Panics and prints, whose arguments go to the host to be formatted.

use amp_core::description::Fact;
use amp_core::tree::{Destination, Expr, FactId};
use amp_core::types::{Type, TypeKind};

use super::builder::{boolean, usize};
use super::memory;
use super::messages::{Stream, Text};
use super::places::Part;
use super::value::{Place, Value};
use super::{Flow, Lowerer, Stop};
use crate::ir::{Action, Constant, Operand};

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
        if memory::leaves(&format.arguments) > MAX_FORMATTED {
            return Err(self.error(format!(
                "a kernel can format at most {MAX_FORMATTED} numbers at once; print them in a loop"
            )));
        }
        let nested = self
            .values(arguments)?
            .into_iter()
            .rfold(Value::UNIT, |rest, first| Value::tuple([first, rest]));
        let mut payload = Vec::new();
        self.flatten(Some(nested.into()), &format.arguments, &mut payload)?;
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
