//! Texels that live on an accelerator.

use std::fmt;

use amp_runtime::Atlas;

use super::levels::Levels;
use super::{Filtered, Texel, TextureView, Vec4};
use crate::{
    Accelerator, AcceleratorView, ArrayView, ArrayViewMut, Capture, Extent, Index, Result,
    Subscript, copy, parallel_for_each, restrict,
};

/// A writable view of one mip level: `view[index].set(value)` writes a [`Texel`], and
/// `view[index].value()` reads one.
#[doc(alias = "writeonly_texture_view")]
pub type TextureViewMut<'a, T, const N: usize = 2> = ArrayViewMut<'a, T, N>;

/// Texels of rank 1 to 3 on one accelerator, with one or more mip levels.
///
/// Kernels read it through an OpenCL image where the device has one that fits.
///
/// ```
/// use amp::graphics::*;
/// use amp::prelude::*;
///
/// let ramp = Texture::from_slice(2, &[Unorm8(0), Unorm8(255)])?;
/// let (view, mut samples) = (ramp.view(), [0.0; 3]);
/// parallel_for_each!(3, |i| samples[i] = view.sample(0.25 * (i + 1) as f32).get())?;
/// assert_eq!(samples, [0.0, 0.5, 1.0]);
/// # Ok::<(), amp::Error>(())
/// ```
#[doc(alias = "texture")]
#[derive(Capture)]
pub struct Texture<T: Texel, const N: usize = 2> {
    atlas: Atlas<T, N>,
    levels: Levels<N>,
}

#[restrict]
impl<T: Texel, const N: usize> Texture<T, N> {
    /// A read-only view of all its levels.
    #[inline]
    pub fn view(&self) -> TextureView<'_, T, N> {
        TextureView {
            atlas: &self.atlas,
            levels: self.levels,
            extent: self.levels.base,
        }
    }

    /// The extent of level 0, the largest.
    #[doc(alias = "get_extent")]
    #[inline]
    pub fn extent(&self) -> Extent<N> {
        self.levels.base
    }

    /// How many mip levels it has.
    #[doc(alias = "get_mipmap_levels")]
    #[inline]
    pub fn mipmap_levels(&self) -> usize {
        self.levels.count as usize
    }

    /// The value of a texel of level 0.
    ///
    /// # Panics
    /// If `subscript` is out of bounds.
    #[inline]
    #[track_caller]
    pub fn get(&self, subscript: impl Subscript<N>) -> T::Value {
        self.view().get(subscript)
    }
}

impl<T: Texel, const N: usize> Texture<T, N> {
    /// One level of zeros on the default accelerator.
    ///
    /// # Errors
    /// If the extent is empty, or there is no such accelerator or it has too little memory.
    #[track_caller]
    pub fn zeros(extent: impl Into<Extent<N>>) -> Result<Self> {
        Self::zeros_on(&Accelerator::default()?.default_view(), extent)
    }

    /// One level of zeros on `view`.
    ///
    /// # Errors
    /// As [`zeros`](Self::zeros).
    #[track_caller]
    pub fn zeros_on(view: &AcceleratorView, extent: impl Into<Extent<N>>) -> Result<Self> {
        Self::with_mipmaps_on(view, extent, 1)
    }

    /// `count` levels of zeros on the default accelerator. Each length is half that of the level
    /// before, rounded down, and at least one.
    ///
    /// # Errors
    /// As [`zeros`](Self::zeros), and if `count` is zero or goes past a level of one texel.
    #[track_caller]
    pub fn with_mipmaps(extent: impl Into<Extent<N>>, count: usize) -> Result<Self> {
        Self::with_mipmaps_on(&Accelerator::default()?.default_view(), extent, count)
    }

    /// `count` levels of zeros on `view`.
    ///
    /// # Errors
    /// As [`with_mipmaps`](Self::with_mipmaps).
    #[track_caller]
    pub fn with_mipmaps_on(
        view: &AcceleratorView,
        extent: impl Into<Extent<N>>,
        count: usize,
    ) -> Result<Self> {
        let levels = Levels {
            base: extent.into(),
            first: 0,
            count: count as u32,
        };
        let place = |level: usize| {
            let level = levels.at(level as u32);
            (level.row as usize, level.extent())
        };
        Atlas::new(view, levels.base, count, place).map(|atlas| Self { atlas, levels })
    }

    /// One level with a copy of `texels`, which are in row-major order, on the default accelerator.
    ///
    /// # Errors
    /// As [`zeros`](Self::zeros), and if `texels` does not have exactly the extent's size.
    #[track_caller]
    pub fn from_slice(extent: impl Into<Extent<N>>, texels: &[T]) -> Result<Self> {
        Self::from_slice_on(&Accelerator::default()?.default_view(), extent, texels)
    }

    /// One level with a copy of `texels` on `view`.
    ///
    /// # Errors
    /// As [`from_slice`](Self::from_slice).
    #[track_caller]
    pub fn from_slice_on(
        view: &AcceleratorView,
        extent: impl Into<Extent<N>>,
        texels: &[T],
    ) -> Result<Self> {
        let mut texture = Self::zeros_on(view, extent)?;
        copy(texels, &mut texture.view_mut())?;
        Ok(texture)
    }

    /// Where it lives.
    #[doc(alias = "get_accelerator_view")]
    pub fn accelerator_view(&self) -> &AcceleratorView {
        self.atlas.accelerator_view()
    }

    /// Whether kernels read it through an OpenCL image, and not a buffer. The results are the same.
    pub fn is_image(&self) -> bool {
        self.atlas.is_image()
    }

    /// Waits for queued launches, and copies level 0 out in row-major order.
    ///
    /// # Errors
    /// If the transfer fails, or a launch that should have written the texels did.
    #[track_caller]
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.level(0)?.to_vec()
    }

    /// A read-only view of `count` levels from `first` on.
    ///
    /// # Errors
    /// If it lacks one of them, or `count` is zero.
    #[track_caller]
    pub fn view_levels(&self, first: usize, count: usize) -> Result<TextureView<'_, T, N>> {
        self.atlas.expect_levels(first, count)?;
        let levels = Levels {
            first: first as u32,
            count: count as u32,
            ..self.levels
        };
        Ok(TextureView {
            levels,
            extent: levels.at(0).extent(),
            ..self.view()
        })
    }

    /// The texels of a level as they are stored, to [`copy`] or reinterpret.
    ///
    /// # Errors
    /// If there is no such level.
    #[track_caller]
    pub fn level(&self, level: usize) -> Result<ArrayView<'_, T, N>> {
        self.atlas.level(level)
    }

    /// A writable view of level 0.
    pub fn view_mut(&mut self) -> TextureViewMut<'_, T, N> {
        self.levels_mut().swap_remove(0)
    }

    /// A writable view of a level.
    ///
    /// # Errors
    /// If there is no such level.
    #[track_caller]
    pub fn level_mut(&mut self, level: usize) -> Result<TextureViewMut<'_, T, N>> {
        self.atlas.expect_levels(level, 1)?;
        Ok(self.levels_mut().swap_remove(level))
    }

    /// A writable view of each level, so that a kernel can compute one from another.
    pub fn levels_mut(&mut self) -> Vec<TextureViewMut<'_, T, N>> {
        self.atlas.levels_mut()
    }
}

impl<T: Filtered, const N: usize> Texture<T, N> {
    /// Computes each level after the first from the one before: a texel is the mean of the two in
    /// each dimension that it covers. An odd length loses its last texel.
    ///
    /// # Errors
    /// If a launch fails.
    pub fn generate_mipmaps(&mut self) -> Result<()> {
        let mut levels = self.levels_mut().into_iter();
        let Some(mut finer) = levels.next() else {
            return Ok(());
        };
        for mut coarser in levels {
            let lasts = finer.extent().to_array().map(|len| len - 1);
            parallel_for_each!(coarser.extent(), |index| {
                let (corners, mut sum) = (1_usize << N, Vec4::splat(0.0));
                for corner in 0..corners {
                    let covered =
                        std::array::from_fn(|k| (2 * index[k] + (corner >> k & 1)).min(lasts[k]));
                    sum += finer[Index::<N>::new(covered)].levels();
                }
                coarser[index] = T::nearest(T::from_rgba(sum / (corners as f32 * T::FULL)));
            })?;
            finer = coarser;
        }
        Ok(())
    }
}

impl<T: Texel, const N: usize> fmt::Debug for Texture<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Texture").field(&self.view()).finish()
    }
}
