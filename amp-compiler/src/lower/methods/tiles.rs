//! Tiled indices, tile memory, barriers and exchanges within subgroups.

use std::rc::Rc;

use amp_core::bindings::Access;
use amp_core::description::{Fact, Meaning};
use amp_core::support::twins::{BarrierMethod, LanesMethod};
use amp_core::tree::{Expr, FactId};

use super::exactly;
use crate::ir::{Action, Expression, Fences, Meeting, Operand, Scalar, TileMemory, number};
use crate::lower::memory::Memory;
use crate::lower::messages::{DIVERGENT_BARRIER, Stream};
use crate::lower::value::{Array, Enum, Kind, Place, Value};
use crate::lower::{Flow, Lowerer};

impl Lowerer {
    pub(in crate::lower) fn tiled_index(&self, rank: usize) -> Value {
        let each =
            |expression: &dyn Fn(usize) -> Operand| Vec::from_iter((0..rank).map(expression));
        let tile = each(&|k| self.emit(Scalar::USIZE, Expression::Coordinate(k)));
        let local = each(&|k| self.emit(Scalar::USIZE, Expression::Coordinate(rank + k)));
        let extent = each(&|k| self.emit(Scalar::USIZE, Expression::TileExtent(rank + k)));
        let origin = each(&|k| self.mul(tile[k], extent[k]));
        let global = each(&|k| self.add(origin[k], local[k]));
        let indices = [
            ("global", global),
            ("local", local),
            ("tile", tile),
            ("tile_origin", origin),
            ("tile_extent", extent),
        ];
        let indices = indices
            .into_iter()
            .map(|(name, components)| (name, Value::array(components)));
        Value::Record(
            Kind::Data,
            indices.chain([("barrier", Value::UNIT)]).collect(),
        )
    }

    /// `receiver.tile_static(extent)`, which `call` tells from the others in its function.
    pub(in crate::lower) fn tile_static(
        &mut self,
        receiver: &Expr,
        arguments: &[Expr],
        call: FactId,
    ) -> Flow<Value> {
        self.value(receiver)?;
        let [extent] = exactly(self.values(arguments)?);
        let extent = self.components(&extent.into())?;
        let len = self.size(&extent)?;
        let Meaning::Method(_, Some(hint)) = self.meaning(call) else {
            unreachable!("the twin has a hint")
        };
        let Fact::Constant(sample) = *hint else {
            unreachable!("the twin hints at an element")
        };
        let site = (Rc::as_ptr(&self.frame.unit), call.0);
        let buffer = match self.tile_memory.get(&site) {
            Some(&buffer) => buffer,
            None => {
                let buffer = self.new_buffer("tile", &sample.ty, Access::Write);
                self.kernel.borrow_mut().buffers[buffer].tile = Some(TileMemory {
                    len: 0,
                    needs_zeros: true,
                });
                *self.tile_memory.entry(site).or_insert(buffer)
            }
        };
        self.push(Action::Allocate(buffer, len));
        let first = Place::Memory(Memory::buffer(buffer, sample.ty));
        Ok(self.dense_view(first, extent).into())
    }

    fn meet(&self, meeting: Meeting) -> Flow<()> {
        if self.kernel.borrow().tile_rank == 0 {
            return Err(self.error(
                "only the items of a tiled domain can do this; launch over `extent.tile(..)`",
            ));
        }
        for (buffer, _) in self.loans.alive() {
            self.kernel.borrow_mut().buffers[buffer].is_held = true;
        }
        let record = self.record(DIVERGENT_BARRIER.into(), Stream::Stderr, Vec::new());
        self.push(Action::Meet(meeting, record.message));
        Ok(())
    }

    pub(super) fn barrier_method(&self, method: BarrierMethod) -> Flow<Value> {
        use BarrierMethod::*;
        let fences = match method {
            Wait | Fence => Fences::All,
            WaitGlobal | FenceGlobal => Fences::Global,
            WaitTile | FenceTile => Fences::Tile,
        };
        match method {
            Wait | WaitGlobal | WaitTile => self.meet(Meeting::Barrier(fences))?,
            Fence | FenceGlobal | FenceTile => self.push(Action::Fence(fences)),
        }
        Ok(Value::UNIT)
    }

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
