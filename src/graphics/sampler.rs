//! How a point in a texture becomes texels and their weights.

use super::{Float2, Float3, Float4, Vec4};
use crate::{Element, restrict};

/// How the texels, and the mip levels, around a point are combined.
#[doc(alias = "filter_mode")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Element)]
pub enum FilterMode {
    /// The nearest is taken.
    Point,
    /// Each is weighted by how near it is.
    #[default]
    Linear,
}

/// What lies outside a texture, on every axis.
#[doc(alias = "address_mode")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Element)]
pub enum AddressMode {
    /// The texture again.
    Wrap,
    /// Its mirror image, and then the texture again.
    Mirror,
    /// The texel at its edge.
    #[default]
    Clamp,
    /// The sampler's border colour.
    Border,
}

/// How a [`TextureView`](super::TextureView) is sampled. A constant one is built into the kernel.
#[doc(alias = "sampler")]
#[derive(Clone, Copy, Debug, PartialEq, Element)]
pub struct Sampler {
    /// Linear by default.
    #[doc(alias = "get_filter_mode")]
    pub filter_mode: FilterMode,
    /// Clamping by default.
    #[doc(alias = "get_address_mode")]
    pub address_mode: AddressMode,
    /// For [`AddressMode::Border`]; zeros by default.
    #[doc(alias = "get_border_color")]
    pub border_color: Float4,
}

#[restrict]
impl Default for Sampler {
    fn default() -> Self {
        Self::new(FilterMode::Linear, AddressMode::Clamp)
    }
}

/// The two texels around a point on one axis. The nearer is the first if it is not filtered.
#[derive(Clone, Copy, Element)]
pub(super) struct Taps {
    pub(super) index: [u32; 2],
    pub(super) is_border: [bool; 2],
    /// Of the second.
    pub(super) weight: f32,
}

#[restrict]
impl Sampler {
    /// A sampler whose border colour is zeros.
    pub const fn new(filter_mode: FilterMode, address_mode: AddressMode) -> Self {
        Self {
            filter_mode,
            address_mode,
            border_color: Vec4::splat(0.0),
        }
    }

    /// For an axis of `len` texels, which `coordinate` spans from 0 to 1.
    #[inline]
    pub(super) fn taps(self, coordinate: f32, len: u32) -> Taps {
        let folded = match self.address_mode {
            AddressMode::Wrap => coordinate - coordinate.floor(),
            AddressMode::Mirror => {
                let period = coordinate - 2.0 * (0.5 * coordinate).floor();
                period.min(2.0 - period)
            }
            AddressMode::Clamp | AddressMode::Border => coordinate,
        };
        let centre = if self.filter_mode == FilterMode::Linear {
            0.5
        } else {
            0.0
        };
        // Nothing changes further out, and a NaN goes to the low end.
        let near = if folded > -1.0 { folded.min(2.0) } else { -1.0 };
        let position = near * len as f32 - centre;
        let (first, len) = (position.floor() as i32, len as i32);
        let pair = [first, first.wrapping_add(1)];
        let inside = |index: i32| match self.address_mode {
            AddressMode::Wrap if index < 0 => len.wrapping_sub(1),
            AddressMode::Wrap if index >= len => 0,
            _ => index.min(len.wrapping_sub(1)).max(0),
        };
        let is_border =
            |index: i32| self.address_mode == AddressMode::Border && (index < 0 || index >= len);
        Taps {
            index: [inside(pair[0]) as u32, inside(pair[1]) as u32],
            is_border: [is_border(pair[0]), is_border(pair[1])],
            weight: position - position.floor(),
        }
    }
}

/// A point in a texture of rank `N`: an `f32`, a [`Float2`] or a [`Float3`].
///
/// The texture spans 0 to 1 on each axis. `x` runs along a row, and so goes with the *last*
/// component of an index.
#[restrict]
pub trait Coordinates<const N: usize>: Element {
    /// Its components, in the order of an index.
    #[doc(hidden)]
    fn slowest_first(self) -> [f32; N];
}

#[restrict]
impl Coordinates<1> for f32 {
    #[inline]
    fn slowest_first(self) -> [f32; 1] {
        [self]
    }
}

#[restrict]
impl Coordinates<2> for Float2 {
    #[inline]
    fn slowest_first(self) -> [f32; 2] {
        [self.y, self.x]
    }
}

#[restrict]
impl Coordinates<3> for Float3 {
    #[inline]
    fn slowest_first(self) -> [f32; 3] {
        [self.z, self.y, self.x]
    }
}
