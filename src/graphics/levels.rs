//! Where the mip levels of a texture lie in its one array.

use crate::{Element, Extent, restrict};

/// Some consecutive mip levels.
#[derive(Clone, Copy, Debug, Element)]
pub struct Levels<const N: usize> {
    /// That of the texture's level 0.
    pub(super) base: Extent<N>,
    pub(super) first: u32,
    pub(super) count: u32,
}

/// One mip level.
#[derive(Clone, Copy, Element)]
pub(super) struct Level<const N: usize> {
    /// Where it starts in the first dimension.
    pub(super) row: u32,
    pub(super) lengths: [u32; N],
}

#[restrict]
impl<const N: usize> Levels<N> {
    /// The one that is `level` after the first.
    #[inline]
    pub(super) fn at(self, level: u32) -> Level<N> {
        let level = self.first.wrapping_add(level);
        // The sum of the earlier lengths, rounded up by enough to need no loop.
        let twice = (self.base[0] as u32).wrapping_mul(2);
        Level {
            row: twice
                .wrapping_sub(twice.wrapping_shr(level))
                .wrapping_add(level),
            lengths: self
                .base
                .to_array()
                .map(|len| (len as u32).wrapping_shr(level).max(1)),
        }
    }
}

#[restrict]
impl<const N: usize> Level<N> {
    #[inline]
    pub(super) fn extent(self) -> Extent<N> {
        Extent::new(self.lengths.map(|len| len as usize))
    }

    /// Where its texel at `index` is in the array.
    #[inline]
    pub(super) fn locate(self, mut index: [u32; N]) -> [u32; N] {
        index[0] = index[0].wrapping_add(self.row);
        index
    }
}
