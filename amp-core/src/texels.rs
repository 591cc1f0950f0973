//! The elements of a texture, which a device may read through an image.

use crate::{Element, Subscript};

/// The texels of every level of one texture. There is at least one.
pub trait Texels<const N: usize> {
    /// What it holds.
    type Texel: Element;

    /// The texel at `index`, or at the last index in any dimension where that is beyond it.
    fn fetch(&self, index: [u32; N]) -> Self::Texel;

    /// The components of any subscript, with negative ones wrapped.
    #[inline]
    fn components_of(&self, subscript: impl Subscript<N>) -> [usize; N] {
        subscript.to_index().to_array()
    }
}
