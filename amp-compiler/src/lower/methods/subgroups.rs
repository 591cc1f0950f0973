//! Exchanges between the items of a subgroup.

use super::exactly;
use crate::ir::{Expression, Meeting, Operand, Scalar, number};
use crate::lower::value::{Array, Enum, Value};
use crate::lower::{Flow, Lowerer};
use amp_core::support::twins::LanesMethod;

impl Lowerer {
    pub(super) fn lanes_method(
        &mut self,
        method: LanesMethod,
        arguments: Vec<Value>,
    ) -> Flow<Value> {
        match method {
            LanesMethod::Shuffle => {
                let [offer, lane] = exactly(arguments);
                let lane = self.scalar(lane)?;
                self.shuffle(offer, lane)
            }
            LanesMethod::Ballot => {
                let ([vote], result) = (self.scalars(arguments)?, self.new_value(Scalar::U32));
                self.meet(Meeting::Ballot { result, vote })?;
                Ok(Operand::from(result).into())
            }
        }
    }

    fn shuffle(&mut self, offer: Value, lane: Operand) -> Flow<Value> {
        Ok(match offer {
            Value::Scalar(scalar) => self.shuffle_scalar(scalar, lane)?.into(),
            Value::Record(kind, fields) => {
                let fields = fields
                    .into_iter()
                    .map(|(name, field)| Ok((name, self.shuffle(field, lane)?)));
                Value::Record(kind, fields.collect::<Flow<_>>()?)
            }
            Value::Enum(value) => {
                let tag = self.shuffle_scalar(value.tag, lane)?;
                let payloads = value.payloads.into_iter().map(|payload| {
                    payload
                        .map(|payload| self.shuffle(payload, lane))
                        .transpose()
                });
                Value::Enum(Enum {
                    tag,
                    payloads: payloads.collect::<Flow<_>>()?,
                    ..value
                })
            }
            Value::Array(Array::Repeated(element, len)) => {
                Value::Array(Array::Repeated(self.shuffle(*element, lane)?.into(), len))
            }
            Value::Array(ref array) => {
                let (len, array) = (array.len(), self.settle("", offer)?.into());
                self.tabulate(len, |this, position| {
                    let element = this.element(&array, position)?;
                    this.read(&element)
                        .and_then(|element| this.shuffle(element, lane))
                })?
            }
            Value::Ref(_) => return Err(self.unexpected("an element")),
        })
    }

    fn shuffle_scalar(&self, offer: Operand, lane: Operand) -> Flow<Operand> {
        let ty = self.ty(offer);
        let bits = if ty.is_float() {
            self.emit(ty.unsigned(), Expression::Bitcast(offer))
        } else {
            offer
        };
        let wide = if ty.size() > Scalar::U32.size() {
            Scalar::U64
        } else {
            Scalar::U32
        };
        let (bits, mut taken) = (self.cast(bits, wide), number(wide, 0));
        for shift in (0..wide.bits()).step_by(u32::BITS as usize) {
            let (shift, result) = (
                number(Scalar::U32, shift.into()),
                self.new_value(Scalar::U32),
            );
            let offer = self.cast(self.shr(bits, shift), Scalar::U32);
            self.meet(Meeting::Shuffle {
                result,
                offer,
                lane,
            })?;
            taken = self.or(taken, self.shl(self.cast(result.into(), wide), shift));
        }
        Ok(match ty {
            Scalar::Bool => self.not(self.is_zero(taken)),
            Scalar::F32 | Scalar::F64 => self.emit(ty, Expression::Bitcast(taken)),
            _ => self.cast(taken, ty),
        })
    }
}
