//! Elements of one type that lie in a buffer of another.
//!
//! The passes and the drivers assume that each byte is only ever accessed as one type. So the
//! buffer's own scalars are loaded and stored, and the others are put together from their bits.

use amp_core::types::Type;

use super::Flow;
use super::builder::Builder;
use super::memory::Memory;
use super::value::Place;
use crate::ir::{Action, Address, BufferId, Expression, Operand, Scalar, number, usize};

const ON_THE_HOST: &str = "call `reinterpret_as` before the launch, and capture the result";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Reinterpreted {
    pub buffer: BufferId,
    /// The type of every scalar in the buffer.
    stored: Scalar,
    /// The size of the new elements.
    stride: usize,
}

impl Builder {
    /// The `ty` that starts where `first` does, and the size of what is there.
    pub fn reinterpreted(&self, first: &Place, ty: Type) -> Flow<(Memory, usize)> {
        let refusal = |what| self.error(format!("a kernel cannot reinterpret {what}"));
        let local = || refusal("a local or constant array; use `to_bits` and `from_bits`".into());
        let Place::Memory(memory) = first else {
            return Err(local());
        };
        let (how, stride) = match (memory.reinterpretation(), memory.own_buffer()) {
            (Some(how), _) => (how, how.stride),
            (_, Some(buffer)) => {
                let mut scalars = Vec::new();
                memory
                    .ty()
                    .for_each_leaf(0, &mut |_, scalar| scalars.push(scalar));
                scalars.dedup();
                let stride = self.element_size(buffer);
                if memory.ty().size != stride {
                    return Err(refusal(
                        "a part of an element; use `to_bits` and `from_bits`".into(),
                    ));
                }
                let [stored] = scalars[..] else {
                    return Err(refusal(format!("elements of mixed types; {ON_THE_HOST}")));
                };
                (
                    Reinterpreted {
                        buffer,
                        stored,
                        stride,
                    },
                    stride,
                )
            }
            _ => return Err(local()),
        };
        let offset = self.byte(Reinterpreted { stride, ..how }, memory);
        let how = Reinterpreted {
            stride: ty.size,
            ..how
        };
        Ok((Memory::reinterpreting(how, ty, offset), memory.ty().size))
    }

    fn element_size(&self, buffer: BufferId) -> usize {
        self.kernel.borrow().buffers[buffer].element_size
    }

    /// How many bytes into its buffer `memory` is.
    fn byte(&self, how: Reinterpreted, memory: &Memory) -> Operand {
        self.add(self.mul(memory.element, usize(how.stride)), memory.offset)
    }

    /// The first of the buffer's elements that `len` from `first` overlap, and how many they do.
    pub fn covering_elements(
        &self,
        how: Reinterpreted,
        first: &Memory,
        len: Operand,
    ) -> (Operand, Operand) {
        let (size, start) = (self.element_size(how.buffer), self.byte(how, first));
        let bytes = self.add(
            self.rem(start, usize(size)),
            self.mul(len, usize(first.ty().size)),
        );
        let count = self.div(self.add(bytes, usize(size - 1)), usize(size));
        (self.div(start, usize(size)), count)
    }

    /// The stored scalars that hold a `ty` at `memory`, lowest first.
    fn pieces(&self, how: Reinterpreted, memory: &Memory, ty: Scalar) -> Vec<Address> {
        let (size, first) = (
            how.stored.size(),
            self.div(self.byte(how, memory), usize(how.stored.size())),
        );
        let per_element = usize(self.element_size(how.buffer) / size);
        let piece = |k| {
            let position = self.add(first, usize(k));
            Address::Buffer {
                buffer: how.buffer,
                element: self.div(position, per_element),
                offset: self.mul(self.rem(position, per_element), usize(size)),
            }
        };
        (0..ty.size().div_ceil(size)).map(piece).collect()
    }

    /// The low bits of `x` as a `to`.
    fn with_bits(&self, x: Operand, to: Scalar) -> Operand {
        let bitcast = |x, to: Scalar| match (self.ty(x).is_float(), to.is_float()) {
            (false, false) => self.cast(x, to),
            _ => self.emit(to, Expression::Bitcast(x)),
        };
        bitcast(
            self.cast(bitcast(x, self.ty(x).unsigned()), to.unsigned()),
            to,
        )
    }

    pub fn load_reinterpreted(&self, how: Reinterpreted, memory: &Memory, ty: Scalar) -> Operand {
        let wide = if ty.size() > how.stored.size() {
            ty
        } else {
            how.stored
        }
        .unsigned();
        let mut bits = number(wide, 0);
        for (k, piece) in self.pieces(how, memory, ty).into_iter().enumerate() {
            let piece = self.with_bits(self.emit(how.stored, Expression::Load(piece)), wide);
            bits = self.or(bits, self.shl(piece, usize(k * how.stored.size() * 8)));
        }
        if ty.size() < how.stored.size() {
            let inside = self.rem(self.byte(how, memory), usize(how.stored.size()));
            bits = self.shr(bits, self.mul(inside, usize(8)));
        }
        self.with_bits(bits, ty)
    }

    pub fn store_reinterpreted(
        &self,
        how: Reinterpreted,
        memory: &Memory,
        value: Operand,
    ) -> Flow<()> {
        let ty = self.ty(value);
        // Changing a part of a scalar would undo what another item does to the rest.
        if ty.size() < how.stored.size() {
            return Err(self.error(format!(
                "a kernel cannot write to numbers that it has reinterpreted as smaller ones; {ON_THE_HOST}"
            )));
        }
        let bits = self.with_bits(value, ty.unsigned());
        for (k, piece) in self.pieces(how, memory, ty).into_iter().enumerate() {
            let bits = self.shr(bits, usize(k * how.stored.size() * 8));
            self.push(Action::Store(piece, self.with_bits(bits, how.stored)));
        }
        Ok(())
    }
}
