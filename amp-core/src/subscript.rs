use std::fmt;

use crate::Index;
use crate::index::for_dimensions;
use crate::tile::TiledIndex;

pub(crate) mod sealed {
    pub trait Sealed {}
}
use sealed::Sealed;

/// An integer that can be a component of a [`Subscript`].
pub trait Component: Copy + Sealed {
    /// As a `usize`, wrapping if negative.
    fn to_component(self) -> usize;
}

/// What can subscript an array or view of rank `N`: an [`Index`], an array of `N` integers of any
/// type, or for rank 1 an integer. A negative component is out of bounds.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot subscript an array or view of rank {N}",
    note = "use an `Index<{N}>` or an array of {N} integers"
)]
pub trait Subscript<const N: usize>: Copy + Sealed {
    /// As an index, with negative components wrapped.
    fn to_index(self) -> Index<N>;
}

macro_rules! components {
    ($($int:ty),*) => {$(
        impl Sealed for $int {}

        impl Component for $int {
            #[inline(always)]
            fn to_component(self) -> usize {
                // Truncating on a narrow host could land a bad subscript back in range.
                let fits = Self::BITS <= usize::BITS || usize::try_from(self).is_ok() || isize::try_from(self).is_ok();
                if fits { self as usize } else { usize::MAX }
            }
        }

        impl Subscript<1> for $int {
            #[inline(always)]
            fn to_index(self) -> Index<1> {
                Index([self.to_component()])
            }
        }
    )*};
}

components!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);

impl<C: Component, const N: usize> Sealed for [C; N] {}

impl<C: Component, const N: usize> Subscript<N> for [C; N] {
    #[inline(always)]
    fn to_index(self) -> Index<N> {
        let mut index = [0; N];
        for_dimensions!(k in 0..N => index[k] = self[k].to_component());
        Index(index)
    }
}

impl<const N: usize> Sealed for Index<N> {}

impl<const N: usize> Subscript<N> for Index<N> {
    #[inline(always)]
    fn to_index(self) -> Self {
        self
    }
}

impl<const N: usize> Sealed for TiledIndex<N> {}

impl<const N: usize> Subscript<N> for TiledIndex<N> {
    #[inline(always)]
    fn to_index(self) -> Index<N> {
        self.global
    }
}

/// The message for a subscript outside an array or view, the same on every accelerator.
#[derive(Clone, Copy, Debug)]
pub struct OutOfBounds<'a> {
    /// The lengths of the array or view.
    pub extent: &'a [usize],
    /// The subscript's components.
    pub index: &'a [usize],
}

impl fmt::Display for OutOfBounds<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let index: Vec<isize> = self.index.iter().map(|c| c.cast_signed()).collect();
        let extent = self.extent;
        write!(
            f,
            "index out of bounds: the extent is {extent:?} but the index is {index:?}"
        )
    }
}
