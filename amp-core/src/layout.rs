//! Where an element's bytes lie in device memory.

use crate::Scalar;

/// How an element's bytes on the host compare with those on a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// They are the same, and every bit pattern is a valid value, so they are copied either way.
    Plain,
    /// They are the same, and all zeros are valid, but not every pattern is. What comes back from a
    /// device goes through `decode`.
    Restricted,
    /// They differ, and go through `encode` and `decode`.
    Converted,
}

/// The size and alignment of an element on a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// A multiple of `align`; it may be zero.
    pub size: usize,
    /// A power of two.
    pub align: usize,
    /// Whether its bytes can be copied as they are.
    pub form: Form,
    /// How many scalars it holds, saturating.
    pub leaves: usize,
    /// How many of its bytes those take up.
    pub data_size: usize,
    /// Whether it holds an enum that has fields, which share their bytes on the host.
    pub has_payload: bool,
}

impl Layout {
    /// Whether its form is [`Form::Plain`].
    #[inline]
    pub const fn is_plain(&self) -> bool {
        matches!(self.form, Form::Plain)
    }

    /// Whether a device can read the host's bytes as they are.
    #[inline]
    pub const fn is_verbatim(&self) -> bool {
        !matches!(self.form, Form::Converted)
    }

    pub(crate) const fn of_scalar(scalar: Scalar, form: Form) -> Self {
        Self {
            size: scalar.size(),
            align: scalar.size(),
            form,
            leaves: 1,
            data_size: scalar.size(),
            has_payload: false,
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
    /// The fields one after another, as C lays them out.
    const fn in_order(fields: [Layout; K]) -> Self {
        let mut layout = Layout {
            size: 0,
            align: 1,
            form: Form::Converted,
            leaves: 0,
            data_size: 0,
            has_payload: false,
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
            layout.has_payload |= fields[k].has_payload;
            k += 1;
        }
        layout.size = layout.size.next_multiple_of(layout.align);
        Self { layout, offsets }
    }

    /// An enum's tag followed by the fields of every variant: with nothing overlapping, a byte is
    /// only ever read as one type.
    pub const fn of_enum(tag_and_fields: [Layout; K]) -> Self {
        let mut record = Self::in_order(tag_and_fields);
        record.layout.has_payload = K > 1;
        record
    }

    /// The layout of the struct or tuple `T`, whose fields lie at `host_offsets`: the host's own
    /// if a device can use it.
    pub const fn of_struct<T>(fields: [Layout; K], host_offsets: [usize; K]) -> Self {
        let staged = Self::in_order(fields);
        let (mut verbatim, mut plain) = (align_of::<T>() >= staged.layout.align, true);
        let mut k = 0;
        while k < K {
            verbatim &= fields[k].is_verbatim() && host_offsets[k].is_multiple_of(fields[k].align);
            plain &= fields[k].is_plain();
            k += 1;
        }
        if !verbatim {
            return staged;
        }
        let layout = Layout {
            size: size_of::<T>(),
            form: if plain { Form::Plain } else { Form::Restricted },
            ..staged.layout
        };
        Self {
            layout,
            offsets: host_offsets,
        }
    }
}
