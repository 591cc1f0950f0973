//! Parts and other shapes of an array or view, and why one may not exist.

use crate::container::Strided;
use crate::domain::checked_product;
use crate::{Element, Extent, Index};

/// Implemented by `Extent<N>` for `M = N - 1`, up to rank 32, so that rustc infers the rank of a
/// projection.
#[diagnostic::on_unimplemented(
    message = "an array or view with an `{Self}` has no projection of rank {M}",
    note = "a projection has one dimension fewer, and at least one; subscript a view of rank 1"
)]
pub trait Projection<const M: usize> {}

macro_rules! projections {
    ($($lower:literal)*) => {$(
        impl Projection<$lower> for Extent<{ $lower + 1 }> {}
    )*};
}

projections!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31);

/// A shape inside another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part<const N: usize> {
    /// How many elements after the other's first one it starts. Zero if it is empty.
    pub offset: usize,
    /// Its extent and strides.
    pub shape: Strided<N>,
}

/// Why a shape does not fit in another. It reads the same on every accelerator.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum Misfit {
    #[error(
        "section out of bounds: the extent is {bounds:?} but the section is {extent:?} at {origin:?}"
    )]
    Section {
        bounds: Vec<usize>,
        origin: Vec<isize>,
        extent: Vec<usize>,
    },
    #[error("projection out of bounds: the extent is {bounds:?} but the index is {index}")]
    Projection { bounds: Vec<usize>, index: isize },
    #[error(
        "split out of bounds: the extent is {bounds:?} but the split is at {at} in dimension {dimension}"
    )]
    Split {
        bounds: Vec<usize>,
        dimension: usize,
        at: usize,
    },
    #[error("the view of extent {0:?} has gaps between its rows, so it can take no other shape")]
    Gaps(Vec<usize>),
    #[error("the extent {extent:?} has more elements than the {len} that are there")]
    Larger { extent: Vec<usize>, len: usize },
    #[error("{bytes} bytes are not a whole number of elements of {size} bytes")]
    Leftover { bytes: usize, size: usize },
    #[error("`{0}` cannot be reinterpreted: it is empty, or has padding or invalid bit patterns")]
    NotBits(&'static str),
    #[error(
        "the elements do not start at a multiple of {0} bytes, as those of the other type must"
    )]
    Misaligned(usize),
    #[error("the extent {0:?} has more elements than a usize can count")]
    Uncountable(Vec<usize>),
    #[error("the extent {extent:?} has {size} elements but the slice has {len}")]
    Unequal {
        extent: Vec<usize>,
        size: usize,
        len: usize,
    },
}

impl Misfit {
    /// Why a slice of `len` elements does not have this extent.
    #[cold]
    pub fn of_slice(extent: Vec<usize>, len: usize) -> Self {
        match checked_product(&extent) {
            Some(size) => Self::Unequal { extent, size, len },
            None => Self::Uncountable(extent),
        }
    }
}

/// Whether every byte of a `T` is data, and any bytes are a `T`.
#[inline]
fn is_bits<T: Element>() -> bool {
    T::LAYOUT.is_plain() && T::LAYOUT.data_size == size_of::<T>() && size_of::<T>() > 0
}

/// Says which of two types cannot be reinterpreted as the other, if either.
#[inline]
pub fn check_bits<T: Element, U: Element>() -> Result<(), Misfit> {
    match [is_bits::<T>(), is_bits::<U>()] {
        [false, _] => Err(Misfit::NotBits(std::any::type_name::<T>())),
        [_, false] => Err(Misfit::NotBits(std::any::type_name::<U>())),
        _ => Ok(()),
    }
}

impl<const N: usize> Strided<N> {
    fn bounds(&self) -> Vec<usize> {
        self.extent.0.into()
    }

    /// The rectangle of this `extent` that starts at `origin`.
    #[inline]
    pub fn section(&self, origin: Index<N>, extent: Extent<N>) -> Result<Part<N>, Misfit> {
        let bounds = self.extent;
        if !(0..N).all(|k| origin[k] <= bounds[k] && extent[k] <= bounds[k] - origin[k]) {
            return Err(Misfit::Section {
                bounds: self.bounds(),
                origin: origin.0.map(usize::cast_signed).into(),
                extent: extent.0.into(),
            });
        }
        // An empty section's origin may lie past the last element.
        let is_empty = extent.0.contains(&0);
        Ok(Part {
            offset: if is_empty { 0 } else { self.position(origin) },
            shape: Self { extent, ..*self },
        })
    }

    /// What lies before `at` in `dimension`, and the rest.
    #[inline]
    pub fn split_at(&self, dimension: usize, at: usize) -> Result<[Part<N>; 2], Misfit> {
        if self.extent.0.get(dimension).is_none_or(|&len| at > len) {
            return Err(Misfit::Split {
                bounds: self.bounds(),
                dimension,
                at,
            });
        }
        let (mut first, mut origin, mut rest) = (self.extent, Index([0; N]), self.extent);
        (first.0[dimension], origin.0[dimension]) = (at, at);
        rest.0[dimension] -= at;
        Ok([
            self.section(Index([0; N]), first)?,
            self.section(origin, rest)?,
        ])
    }

    /// The elements whose first component is `index`.
    #[inline]
    pub fn project<const M: usize>(&self, index: usize) -> Result<Part<M>, Misfit>
    where
        Extent<N>: Projection<M>,
    {
        if index >= self.extent[0] {
            return Err(Misfit::Projection {
                bounds: self.bounds(),
                index: index.cast_signed(),
            });
        }
        let lower = |all: [usize; N]| std::array::from_fn(|k| all[k + 1]);
        let is_empty = self.extent.0.contains(&0);
        Ok(Part {
            offset: if is_empty { 0 } else { index * self.strides[0] },
            shape: Strided {
                extent: Extent(lower(self.extent.0)),
                strides: lower(self.strides),
            },
        })
    }

    /// The number of elements, if they are consecutive.
    #[inline]
    fn dense_len(&self) -> Result<usize, Misfit> {
        let (len, dense) = (self.extent.size(), Self::dense(self.extent).strides);
        match len == 0 || (0..N).all(|k| self.extent[k] == 1 || self.strides[k] == dense[k]) {
            true => Ok(len),
            false => Err(Misfit::Gaps(self.bounds())),
        }
    }

    /// The first elements, in another shape.
    #[inline]
    pub fn view_as<const M: usize>(&self, extent: Extent<M>) -> Result<Part<M>, Misfit> {
        let len = self.dense_len()?;
        if extent.checked_size().is_none_or(|size| size > len) {
            let extent = extent.0.into();
            return Err(Misfit::Larger { extent, len });
        }
        Ok(Part {
            offset: 0,
            shape: Strided::dense(extent),
        })
    }

    /// The shape of the `U`s that have the bytes of these `T`s. Alignment is left to the caller.
    #[inline]
    pub fn reinterpret_as<T: Element, U: Element>(&self) -> Result<Strided<1>, Misfit> {
        check_bits::<T, U>()?;
        let (bytes, size) = (self.dense_len()? * size_of::<T>(), size_of::<U>());
        match bytes.is_multiple_of(size) {
            true => Ok(Strided::dense(Extent([bytes / size]))),
            false => Err(Misfit::Leftover { bytes, size }),
        }
    }
}
