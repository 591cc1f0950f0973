//! Reading and sampling a texture, in kernels and on the host alike.

use std::fmt;

use amp_core::texels::Texels;
use amp_runtime::Atlas;

use super::levels::{Level, Levels};
use super::sampler::Taps;
use super::{Coordinates, FilterMode, Filtered, Float2, Float4, Sampler, Texel, Vec4};
use crate::{Capture, Extent, Subscript, restrict};

/// A read-only view of some consecutive mip levels of a [`Texture`](super::Texture), which it
/// numbers from zero. A kernel can capture it only where the texture lives.
///
/// Its methods give the same bits on every accelerator. Outside a kernel they first fetch the
/// texture to the host, and panic where [`to_vec`](super::Texture::to_vec) would fail.
#[doc(alias = "texture_view")]
#[derive(Clone, Copy, Capture)]
pub struct TextureView<'a, T: Texel, const N: usize = 2> {
    pub(super) atlas: &'a Atlas<T, N>,
    pub(super) levels: Levels<N>,
    /// That of its first level.
    pub(super) extent: Extent<N>,
}

#[restrict]
impl<T: Texel, const N: usize> TextureView<'_, T, N> {
    /// The extent of its first level.
    #[doc(alias = "get_extent")]
    #[inline]
    pub fn extent(&self) -> Extent<N> {
        self.extent
    }

    /// How many levels it has.
    #[doc(alias = "get_mipmap_levels")]
    #[inline]
    pub fn mipmap_levels(&self) -> usize {
        self.levels.count as usize
    }

    /// The extent of a level.
    ///
    /// # Panics
    /// If there is no such level.
    #[doc(alias = "get_mipmap_extent")]
    #[inline]
    #[track_caller]
    pub fn mipmap_extent(&self, level: usize) -> Extent<N> {
        self.level(level).extent()
    }

    /// The value of a texel of its first level.
    ///
    /// # Panics
    /// If `subscript` is out of bounds.
    #[inline]
    #[track_caller]
    pub fn get(&self, subscript: impl Subscript<N>) -> T::Value {
        self.value_in(self.levels.at(0), self.extent, subscript)
    }

    /// The value of a texel of any level.
    ///
    /// # Panics
    /// If there is no such level, or `subscript` is out of its bounds.
    #[inline]
    #[track_caller]
    pub fn get_at_level(&self, subscript: impl Subscript<N>, level: usize) -> T::Value {
        let level = self.level(level);
        self.value_in(level, level.extent(), subscript)
    }

    #[inline]
    #[track_caller]
    fn level(&self, level: usize) -> Level<N> {
        let count = self.mipmap_levels();
        assert!(
            level < count,
            "index out of bounds: the view has {count} mip levels but the level is {level}"
        );
        self.levels.at(level as u32)
    }

    #[inline]
    #[track_caller]
    fn value_in(
        &self,
        level: Level<N>,
        extent: Extent<N>,
        subscript: impl Subscript<N>,
    ) -> T::Value {
        let index = self.atlas.components_of(subscript);
        assert!(
            extent.contains(index),
            "index out of bounds: the extent is {:?} but the index is {:?}",
            extent.to_array(),
            index.map(|component| component as isize)
        );
        self.atlas
            .fetch(level.locate(index.map(|component| component as u32)))
            .value()
    }
}

#[restrict]
#[inline]
fn blend(from: Float4, to: Float4, weight: f32) -> Float4 {
    from + (to - from) * weight
}

#[restrict]
impl<T: Filtered, const N: usize> TextureView<'_, T, N> {
    /// The value at a point of its first level, filtered linearly and clamped at the edges.
    #[inline]
    pub fn sample(&self, point: impl Coordinates<N>) -> T::Value {
        self.sample_with(Sampler::default(), point)
    }

    /// The value at a point of its first level.
    #[inline]
    pub fn sample_with(&self, sampler: Sampler, point: impl Coordinates<N>) -> T::Value {
        T::from_rgba(self.filter(sampler, point.slowest_first(), 0) / T::FULL)
    }

    /// The value at a point of a level that may lie between two. One that it lacks counts as its
    /// first or its last.
    #[inline]
    pub fn sample_at_level(
        &self,
        sampler: Sampler,
        point: impl Coordinates<N>,
        level: f32,
    ) -> T::Value {
        let (point, last) = (
            point.slowest_first(),
            self.levels.count.wrapping_sub(1) as f32,
        );
        let mut level = if level > 0.0 { level.min(last) } else { 0.0 };
        if sampler.filter_mode == FilterMode::Point {
            level = level.round();
        }
        let (finer, weight) = (level as u32, level - level.floor());
        let mut levels = self.filter(sampler, point, finer);
        if weight > 0.0 {
            levels = blend(
                levels,
                self.filter(sampler, point, finer.wrapping_add(1)),
                weight,
            );
        }
        T::from_rgba(levels / T::FULL)
    }

    /// The texel at one corner of `taps`. Bit `k` of `corner` chooses in dimension `k`.
    #[inline]
    fn corner(&self, sampler: Sampler, level: Level<N>, taps: [Taps; N], corner: u32) -> Float4 {
        let is_second = |k: usize| corner.wrapping_shr(k as u32) & 1 == 1;
        let index = std::array::from_fn(|k| {
            if is_second(k) {
                taps[k].index[1]
            } else {
                taps[k].index[0]
            }
        });
        let outside: [bool; N] = std::array::from_fn(|k| {
            if is_second(k) {
                taps[k].is_border[1]
            } else {
                taps[k].is_border[0]
            }
        });
        let levels = self.atlas.fetch(level.locate(index)).levels();
        if outside.contains(&true) {
            sampler.border_color * T::FULL
        } else {
            levels
        }
    }

    #[inline]
    fn filter(&self, sampler: Sampler, point: [f32; N], level: u32) -> Float4 {
        let level = self.levels.at(level);
        let taps: [Taps; N] = std::array::from_fn(|k| sampler.taps(point[k], level.lengths[k]));
        let at = |corner: u32| self.corner(sampler, level, taps, corner);
        if sampler.filter_mode == FilterMode::Point {
            return at(0);
        }
        let line = |rest: u32| blend(at(rest), at(rest | 1), taps[0].weight);
        let plane = |rest: u32| blend(line(rest), line(rest | 2), taps[1 % N].weight);
        match N {
            1 => line(0),
            2 => plane(0),
            _ => blend(plane(0), plane(4), taps[2 % N].weight),
        }
    }
}

macro_rules! gathers {
    ($($name:ident $channel:ident),*) => {
        #[restrict]
        impl<T: Filtered> TextureView<'_, T, 2> {$(
            /// One channel of the four texels of its first level that a linear filter would blend:
            /// bottom left, bottom right, top right and top left, where row 0 is at the top.
            #[inline]
            pub fn $name(&self, sampler: Sampler, point: Float2) -> Float4 {
                self.gather(sampler, point).map(|levels| levels.$channel / T::FULL)
            }
        )*}
    };
}

gathers!(gather_red x, gather_green y, gather_blue z, gather_alpha w);

#[restrict]
impl<T: Filtered> TextureView<'_, T, 2> {
    #[inline]
    fn gather(&self, sampler: Sampler, point: Float2) -> Vec4<Float4> {
        let (sampler, level) = (
            Sampler {
                filter_mode: FilterMode::Linear,
                ..sampler
            },
            self.levels.at(0),
        );
        let taps = [
            sampler.taps(point.y, level.lengths[0]),
            sampler.taps(point.x, level.lengths[1]),
        ];
        Vec4::new(0b01, 0b11, 0b10, 0b00).map(|corner| self.corner(sampler, level, taps, corner))
    }
}

impl<T: Texel, const N: usize> fmt::Debug for TextureView<'_, T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TextureView")
            .field("extent", &self.extent)
            .field("levels", &self.levels.count)
            .finish_non_exhaustive()
    }
}
