//! Where an element's bytes lie in device memory.

use crate::Scalar;

/// The size and alignment of an element on a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// A multiple of `align`; it may be zero.
    pub size: usize,
    /// A power of two.
    pub align: usize,
    /// Whether the host's layout is the same and every bit pattern is a valid value, so that
    /// bytes can be copied either way as they are. Other types go through `encode` and `decode`.
    pub plain: bool,
    /// How many scalars it holds, saturating.
    pub leaves: usize,
    /// How many of its bytes those take up.
    pub data_size: usize,
}

impl Layout {
    pub(crate) const fn of_scalar(scalar: Scalar, plain: bool) -> Self {
        Self {
            size: scalar.size(),
            align: scalar.size(),
            plain,
            leaves: 1,
            data_size: scalar.size(),
        }
    }

    pub(crate) const fn repeated(self, len: usize) -> Self {
        Self {
            size: self.size * len,
            leaves: self.leaves.saturating_mul(len),
            data_size: self.data_size * len,
            ..self
        }
    }
}

/// An element with `K` fields.
pub trait Record<const K: usize> {
    /// Where they lie.
    const RECORD: RecordLayout<K>;
}

/// The layout of a type with `K` fields.
#[derive(Clone, Copy, Debug)]
pub struct RecordLayout<const K: usize> {
    /// Of the whole.
    pub layout: Layout,
    /// Of each field.
    pub offsets: [usize; K],
}

impl<const K: usize> RecordLayout<K> {
    /// The fields one after another, as C lays them out. An enum is its tag followed by the
    /// fields of every variant: with nothing overlapping, a byte is only ever read as one type.
    pub const fn in_order(fields: [Layout; K]) -> Self {
        let mut layout = Layout {
            size: 0,
            align: 1,
            plain: false,
            leaves: 0,
            data_size: 0,
        };
        let mut offsets = [0; K];
        let mut k = 0;
        while k < K {
            offsets[k] = layout.size.next_multiple_of(fields[k].align);
            layout.size = offsets[k] + fields[k].size;
            if fields[k].align > layout.align {
                layout.align = fields[k].align;
            }
            layout.leaves = layout.leaves.saturating_add(fields[k].leaves);
            layout.data_size += fields[k].data_size;
            k += 1;
        }
        layout.size = layout.size.next_multiple_of(layout.align);
        Self { layout, offsets }
    }

    /// The layout of the struct or tuple `T`, whose fields lie at `host_offsets`: the host's own
    /// if a device can use it.
    pub const fn of_struct<T>(fields: [Layout; K], host_offsets: [usize; K]) -> Self {
        let staged = Self::in_order(fields);
        let mut plain = align_of::<T>() >= staged.layout.align;
        let mut k = 0;
        while k < K {
            plain &= fields[k].plain && host_offsets[k].is_multiple_of(fields[k].align);
            k += 1;
        }
        if !plain {
            return staged;
        }
        let layout = Layout {
            size: size_of::<T>(),
            plain,
            ..staged.layout
        };
        Self {
            layout,
            offsets: host_offsets,
        }
    }
}
