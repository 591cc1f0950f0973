//! Places in buffers and in constants, which have declared types and layouts.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use amp_core::types::{self, Type, TypeKind};

use super::builder::Builder;

use super::loans::Loan;
use super::places::{Outline, Part};
use super::reinterpreted::Reinterpreted;
use super::value::{Kind, Place, Sequence};
use crate::ir::{
    self, Address, BufferId, Constant, Expression, Operand, Scalar, TableId, known, usize,
};

#[derive(Clone, Debug)]
pub(super) struct Memory {
    pub region: Region,
    pub element: Operand,
    /// In bytes from the start of the element.
    pub offset: Operand,
}

/// The part of a [`Memory`] place that is known while lowering.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Region {
    base: Base,
    ty: Type,
    /// Whether it is inside an element, rather than all of one.
    pub nested: bool,
    /// Whether it is in the payload of an enum, and so may not be there at all.
    in_payload: bool,
    pub loan: Loan,
}

#[derive(Clone, Debug, PartialEq)]
enum Base {
    Buffer(BufferId),
    /// A place here is `element` times `stride` plus `offset` bytes into the buffer.
    Reinterpreted(Reinterpreted),
    Constant(Rc<ConstantData>),
}

#[derive(Debug)]
struct ConstantData {
    bytes: Vec<u8>,
    /// The same bytes, for each type that is loaded at an offset known only at run time.
    tables: RefCell<HashMap<Scalar, TableId>>,
}

impl PartialEq for ConstantData {
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes
    }
}

pub(super) fn leaves(ty: &Type) -> usize {
    let sum = |fields: &[types::Field]| fields.iter().map(|field| leaves(&field.ty)).sum::<usize>();
    match &ty.kind {
        TypeKind::Scalar(_) => 1,
        TypeKind::Array(element, len) => leaves(element).saturating_mul(*len),
        TypeKind::Record(fields) => sum(fields),
        TypeKind::Enum { variants, .. } => {
            1 + variants
                .iter()
                .map(|variant| sum(&variant.fields))
                .sum::<usize>()
        }
    }
}

impl Memory {
    fn at_start(base: Base, ty: Type) -> Self {
        Self {
            region: Region {
                base,
                ty,
                nested: false,
                in_payload: false,
                loan: Loan::default(),
            },
            element: usize(0),
            offset: usize(0),
        }
    }

    /// The first element of a buffer.
    pub fn buffer(buffer: BufferId, element: Type) -> Self {
        Self::at_start(Base::Buffer(buffer), element)
    }

    pub fn constant(constant: types::Constant) -> Self {
        let data = ConstantData {
            bytes: constant.bytes,
            tables: RefCell::default(),
        };
        Self::at_start(Base::Constant(Rc::new(data)), constant.ty)
    }

    /// A constant of the same type whose bytes are all zero.
    pub fn zeroed(&self) -> Self {
        Self::constant(types::Constant {
            ty: self.ty().clone(),
            bytes: vec![0; self.ty().size],
        })
    }

    /// The `ty` that starts `offset` bytes into a buffer.
    pub fn reinterpreting(how: Reinterpreted, ty: Type, offset: Operand) -> Self {
        Self {
            offset,
            ..Self::at_start(Base::Reinterpreted(how), ty)
        }
    }

    /// The buffer that it is in as one of its own type, if it is.
    pub fn own_buffer(&self) -> Option<BufferId> {
        match self.region.base {
            Base::Buffer(buffer) => Some(buffer),
            _ => None,
        }
    }

    /// How it lies in a buffer of another type, if it does.
    pub fn reinterpretation(&self) -> Option<Reinterpreted> {
        match self.region.base {
            Base::Reinterpreted(how) => Some(how),
            _ => None,
        }
    }

    pub fn ty(&self) -> &Type {
        &self.region.ty
    }

    pub fn outline(&self) -> Outline {
        match &self.ty().kind {
            TypeKind::Scalar(ty) => Outline::Scalar(*ty),
            TypeKind::Array(_, len) => Outline::Array(*len),
            TypeKind::Record(fields) => {
                Outline::Record(Kind::Data, fields.iter().map(|field| field.name).collect())
            }
            TypeKind::Enum { variants, .. } => {
                Outline::Enum(variants.iter().map(|variant| variant.name).collect())
            }
        }
    }
}

impl Builder {
    fn inside(&self, memory: &Memory, offset: usize, ty: Type) -> Place {
        let region = Region {
            base: memory.region.base.clone(),
            ty,
            nested: true,
            in_payload: memory.region.in_payload
                || matches!(memory.ty().kind, TypeKind::Enum { .. }),
            loan: memory.region.loan.clone(),
        };
        Place::Memory(Memory {
            region,
            element: memory.element,
            offset: self.add(memory.offset, usize(offset)),
        })
    }

    pub fn memory_part(&self, memory: &Memory, part: Part) -> Option<Place> {
        let size = memory.ty().size;
        let (offset, ty) = match (&memory.ty().kind, part) {
            (TypeKind::Record(fields), Part::Field(position)) => {
                (fields.get(position)?.offset, fields[position].ty.clone())
            }
            (TypeKind::Enum { tag, .. }, Part::Tag) => (
                0,
                Type {
                    size: tag.size(),
                    kind: TypeKind::Scalar(*tag),
                },
            ),
            (TypeKind::Enum { variants, .. }, Part::Payload(position)) => (
                0,
                Type {
                    size,
                    kind: TypeKind::Record(variants.get(position)?.fields.clone()),
                },
            ),
            _ => return None,
        };
        Some(self.inside(memory, offset, ty))
    }

    /// What is to `memory` as `part` is to `sample`, if that is a part which it always has.
    pub fn same_part(&self, memory: &Memory, sample: &Memory, part: &Memory) -> Option<Place> {
        let (Base::Constant(whole), Base::Constant(found)) =
            (&sample.region.base, &part.region.base)
        else {
            return None;
        };
        let moved = Memory {
            offset: self.add(memory.offset, part.offset),
            ..memory.clone()
        };
        (Rc::ptr_eq(whole, found) && !part.region.in_payload)
            .then(|| self.inside(&moved, 0, part.ty().clone()))
    }

    pub fn memory_sequence(&self, memory: &Memory) -> Option<Sequence> {
        let TypeKind::Array(element, len) = &memory.ty().kind else {
            return None;
        };
        Some(Sequence::slice(
            self.inside(memory, 0, Type::clone(element)),
            usize(*len),
        ))
    }

    pub fn advance_memory(&self, memory: &Memory, steps: Operand) -> Memory {
        let mut moved = memory.clone();
        if memory.region.nested {
            moved.offset = self.add(memory.offset, self.mul(steps, usize(memory.ty().size)));
        } else {
            moved.element = self.add(memory.element, steps);
        }
        moved
    }

    /// The buffer that it is in, if that can change.
    pub fn writable_buffer(&self, memory: &Memory) -> Option<BufferId> {
        let buffer = memory
            .own_buffer()
            .or(memory.reinterpretation().map(|how| how.buffer));
        buffer.filter(|&buffer| self.kernel.borrow().buffers[buffer].writable)
    }

    pub fn load(&self, memory: &Memory, ty: Scalar) -> Operand {
        let Memory {
            element, offset, ..
        } = *memory;
        let address = match &memory.region.base {
            Base::Buffer(buffer) => Address::Buffer {
                buffer: *buffer,
                element,
                offset,
            },
            Base::Reinterpreted(how) => return self.load_reinterpreted(*how, memory, ty),
            Base::Constant(data) => {
                let start = known(offset).and_then(|offset| data.bytes.get(offset as usize..));
                match start {
                    Some(bytes) if bytes.len() >= ty.size() => {
                        return Constant::from_bits(ty, ty.read_bits(bytes)).into();
                    }
                    None if data.bytes.len() >= ty.size() && known(offset).is_none() => {}
                    // Past the end, where a check has made sure that no item goes.
                    _ => return Constant::from_bits(ty, 0).into(),
                }
                let table = *data.tables.borrow_mut().entry(ty).or_insert_with(|| {
                    let entries = data.bytes.chunks_exact(ty.size());
                    let entries = entries
                        .map(|entry| Constant::from_bits(ty, ty.read_bits(entry)).bits())
                        .collect();
                    self.kernel
                        .borrow_mut()
                        .tables
                        .push(ir::Table { ty, entries })
                });
                Address::Table(table, self.div(offset, usize(ty.size())))
            }
        };
        self.emit(ty, Expression::Load(address))
    }
}
