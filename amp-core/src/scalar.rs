use std::fmt;

use serde::{Deserialize, Serialize};

/// A primitive type as a device holds it.
///
/// `usize` and `isize` are the integers of the host's width, and `char` is [`Scalar::U32`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[expect(missing_docs, reason = "named for the Rust types")]
pub enum Scalar {
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F32,
    F64,
}

impl Scalar {
    /// The type of `usize`.
    pub const USIZE: Self = if usize::BITS == 64 {
        Self::U64
    } else {
        Self::U32
    };
    /// The type of `isize`.
    pub const ISIZE: Self = Self::USIZE.signed();

    /// The bytes that it takes in memory, which is also its alignment on a device.
    #[inline]
    pub const fn size(self) -> usize {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// [`size`](Self::size) in bits.
    #[inline]
    pub const fn bits(self) -> u32 {
        self.size() as u32 * 8
    }

    /// Whether it is `f32` or `f64`.
    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// Whether it is a signed or unsigned integer; `bool` is not.
    #[inline]
    pub const fn is_integer(self) -> bool {
        !self.is_float() && !matches!(self, Self::Bool)
    }

    /// Whether it is a signed integer.
    #[inline]
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// The unsigned integer of the same size.
    pub const fn unsigned(self) -> Self {
        [Self::U8, Self::U16, Self::U32, Self::U64][self.size().ilog2() as usize]
    }

    /// The signed integer of the same size.
    pub const fn signed(self) -> Self {
        [Self::I8, Self::I16, Self::I32, Self::I64][self.size().ilog2() as usize]
    }

    /// The least value of an integer type or `bool`.
    #[inline]
    pub const fn least(self) -> i128 {
        if self.is_signed() {
            -(1 << (self.bits() - 1))
        } else {
            0
        }
    }

    /// The greatest value of an integer type or `bool`.
    #[inline]
    pub const fn greatest(self) -> i128 {
        match self {
            Self::Bool => 1,
            _ => self.least() + (1 << self.bits()) - 1,
        }
    }

    /// The zero-extended bits of the value that `bytes` start with.
    #[inline]
    pub fn read_bits(self, bytes: &[u8]) -> u64 {
        let mut word = [0; 8];
        word[..self.size()].copy_from_slice(&bytes[..self.size()]);
        u64::from_le_bytes(word)
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}
