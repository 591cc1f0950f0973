//! Read-only buffers that a device may read through an image.

use amp_core::types::Type;
use serde::{Deserialize, Serialize};

use super::{Address, BufferId, Constant, Operand};

/// The image that can hold the elements of a buffer. Its channels are unsigned integers, so that
/// every bit is read as it was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImageFormat {
    /// 1, 2 or 3.
    pub rank: usize,
    /// 1, 2 or 4.
    pub channels: usize,
    /// 1, 2 or 4. A scalar of 8 bytes takes two channels.
    pub channel_bytes: usize,
}

impl ImageFormat {
    /// The format for elements of type `texel`, if OpenCL has one.
    pub fn of(texel: &Type, rank: usize) -> Option<Self> {
        let mut sizes = Vec::new();
        texel.for_each_leaf(0, &mut |_, leaf| sizes.push(leaf.size()));
        let size = *sizes.first()?;
        let is_uniform =
            sizes.iter().all(|&other| other == size) && size * sizes.len() == texel.size;
        let channel_bytes = size.min(size_of::<u32>());
        let channels = texel.size / channel_bytes;
        (is_uniform && matches!((rank, channels), (1..=3, 1 | 2 | 4))).then_some(Self {
            rank,
            channels,
            channel_bytes,
        })
    }
}

/// A scalar in a buffer that has an [`ImageFormat`], named both as the buffer and as the image
/// has it. It is always in range.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Texel {
    /// The buffer.
    pub buffer: BufferId,
    /// The element's position in it, a `usize`.
    pub element: Operand,
    /// The element's index in the image, as `u32`s with the slowest first.
    pub index: Vec<Operand>,
    /// The scalar's offset inside the element, in bytes.
    pub offset: usize,
}

impl Texel {
    /// Where the buffer has it.
    pub(crate) fn address(&self) -> Address {
        Address::Buffer {
            buffer: self.buffer,
            element: self.element,
            offset: Constant::usize(self.offset).into(),
        }
    }
}
