//! Declares a kernel's parameters and buffers, in the order in which its captures bind them.

use std::rc::Rc;

use amp_core::bindings::Access;
use amp_core::capture::CaptureType;
use amp_core::domain::ItemKind;
use amp_core::types::{Field, Type, TypeKind};

use super::calls::Code;
use super::frame::Unit;
use super::memory::Memory;
use super::value::{Enum, Kind, Place, RangeKind, Sequence, TAG, Value};
use super::{Flow, Lowerer};
use crate::ir::{self, BufferId, Expression, Operand, Scalar, usize};

fn data_size(ty: &Type) -> usize {
    let mut size = 0;
    ty.for_each_leaf(0, &mut |_, leaf| size += leaf.size());
    size
}

impl Lowerer {
    pub(super) fn item(&self, kind: ItemKind, rank: usize) -> Value {
        let coordinate = |dimension| self.emit(Scalar::USIZE, Expression::Coordinate(dimension));
        match kind {
            ItemKind::Integer => coordinate(0).into(),
            ItemKind::Array | ItemKind::Index => Value::array((0..rank).map(coordinate)),
            ItemKind::Tiled => self.tiled_index(rank),
        }
    }

    pub(super) fn bind_captures(
        &mut self,
        unit: &Unit,
        types: &[CaptureType],
    ) -> Flow<Rc<[Place]>> {
        unit.tree
            .captures
            .iter()
            .zip(types)
            .map(|(name, ty)| self.bind_capture(name, ty))
            .collect()
    }

    fn bind_capture(&mut self, name: &str, ty: &CaptureType) -> Flow<Place> {
        Ok(match ty {
            CaptureType::Constant(constant) => Place::Memory(Memory::constant(constant.clone())),
            CaptureType::Parameters(ty) => self.settle(name, self.parameters(name, ty))?.into(),
            CaptureType::Buffered(ty) => self.buffer(name, ty, Access::Read),
            CaptureType::Slice(element, access) => {
                let len = self.parameter(format!("{name}.len"), Scalar::USIZE);
                Place::Sequence(Sequence::slice(self.buffer(name, element, *access), len))
            }
            CaptureType::Array(element, len, access) => {
                self.parameter(format!("{name}.len"), Scalar::USIZE);
                let first = self.buffer(name, element, *access).into();
                Place::Sequence(Sequence {
                    first,
                    len: usize(*len),
                    is_array: true,
                })
            }
            CaptureType::View {
                element,
                rank,
                access,
            }
            | CaptureType::Foreign {
                element,
                rank,
                access,
            } => {
                let offset = self.parameter(format!("{name}.offset"), Scalar::USIZE);
                let [extent, mut strides] = ["extent", "stride"].map(|part| {
                    (0..*rank)
                        .map(|k| self.parameter(format!("{name}.{part}{k}"), Scalar::USIZE))
                        .collect::<Vec<_>>()
                });
                if let (CaptureType::View { .. }, Some(last)) = (ty, strides.last_mut()) {
                    *last = usize(1);
                }
                let first = self.advance(&self.buffer(name, element, *access), offset);
                Value::record(
                    Kind::View,
                    [first.borrow(), Value::array(extent), Value::array(strides)],
                )
                .into()
            }
            &CaptureType::Range {
                ref bound,
                of_chars,
                inclusive,
            } => {
                let mut fields: Vec<_> = ["start", "end"]
                    .map(|part| (part, self.parameters(&format!("{name}.{part}"), bound)))
                    .into();
                if inclusive {
                    let exhausted = self.parameter(format!("{name}.exhausted"), Scalar::Bool);
                    fields.push(("exhausted", exhausted.into()));
                }
                let kind = RangeKind {
                    has_start: true,
                    has_end: true,
                    inclusive,
                    of_chars,
                };
                Value::Record(Kind::Range(kind), fields).into()
            }
            &CaptureType::Texels { ref element, rank } => {
                let view = CaptureType::View {
                    element: element.clone(),
                    rank,
                    access: Access::Read,
                };
                let place = self.bind_capture(name, &view)?;
                let buffers = &mut self.kernel.borrow_mut().buffers;
                let (id, _) = buffers.iter().last().expect("a view has a buffer");
                buffers[id].image = ir::ImageFormat::of(element, rank);
                place
            }
            CaptureType::Pointer(target) => self.bind_capture(name, target)?.borrow().into(),
            CaptureType::Record(fields) => {
                let fields = fields.iter().map(|(field, ty)| {
                    let place = self.bind_capture(&format!("{name}.{field}"), ty)?;
                    // Reading a writable array would copy it, and lose the writes.
                    let value = if let Place::Sequence(_) = place {
                        place.borrow()
                    } else {
                        self.read(&place)?
                    };
                    Ok((*field, value))
                });
                Value::Record(Kind::Data, fields.collect::<Flow<_>>()?).into()
            }
            CaptureType::Closure(function, captures) => {
                let unit = Unit::new(function);
                let captures = self.bind_captures(&unit, captures)?;
                Value::record(Kind::Closure(Code::of_kernel(unit, captures)), []).into()
            }
        })
    }

    fn parameter(&self, name: String, ty: Scalar) -> Operand {
        let parameter = self
            .kernel
            .borrow_mut()
            .parameters
            .push(ir::Parameter { name, ty });
        self.emit(ty, Expression::Parameter(parameter))
    }

    /// A value of type `ty` with a new parameter for each scalar inside.
    fn parameters(&self, name: &str, ty: &Type) -> Value {
        let record = |fields: &[Field]| {
            let field = |field: &Field| {
                (
                    field.name,
                    self.parameters(&format!("{name}.{}", field.name), &field.ty),
                )
            };
            Value::Record(Kind::Data, fields.iter().map(field).collect())
        };
        match &ty.kind {
            TypeKind::Scalar(scalar) => self.parameter(name.into(), *scalar).into(),
            TypeKind::Array(element, len) => {
                Value::array((0..*len).map(|k| self.parameters(&format!("{name}.{k}"), element)))
            }
            TypeKind::Record(fields) => record(fields),
            TypeKind::Enum { tag, variants } => Value::Enum(Enum {
                variants: variants.iter().map(|variant| variant.name).collect(),
                tag: self.cast(self.parameter(format!("{name}.tag"), *tag), TAG),
                payloads: variants
                    .iter()
                    .map(|variant| Some(record(&variant.fields)))
                    .collect(),
            }),
        }
    }

    /// The first element of a new buffer.
    fn buffer(&self, name: &str, element: &Type, access: Access) -> Place {
        let buffer = self.new_buffer(name, element, access);
        Place::Memory(Memory::buffer(buffer, element.clone()))
    }

    pub(super) fn new_buffer(&self, name: &str, element: &Type, access: Access) -> BufferId {
        self.kernel.borrow_mut().buffers.push(ir::Buffer {
            name: name.into(),
            element_size: element.size,
            data_size: data_size(element),
            scalar: if let TypeKind::Scalar(scalar) = element.kind {
                Some(scalar)
            } else {
                None
            },
            writable: access == Access::Write,
            tile: None,
            is_held: false,
            image: None,
        })
    }
}
