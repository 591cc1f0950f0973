use std::fmt;

use crate::index::{component_access, for_dimensions};
use crate::{Index, Subscript};

/// The shape of an array or of a loop: a length in each of `N` dimensions, row-major.
///
/// `+ - * / %` work on each length, with any [`Step`](crate::Step). They panic if one comes out
/// negative or overflows an `isize`.
///
/// ```
/// use amp::prelude::*;
///
/// let extent = Extent::new([2, 3]);
/// assert_eq!(extent.size(), 6);
/// assert_eq!(extent - 1, Extent::new([1, 2]));
/// assert!(extent.contains([1, 2]) && !extent.contains([-1, 0]));
/// # Ok::<(), amp::Error>(())
/// ```
#[doc(alias = "extent")]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Extent<const N: usize>(pub(crate) [usize; N]);

impl<const N: usize> Extent<N> {
    /// The extent with these lengths.
    #[inline]
    pub const fn new(lengths: [usize; N]) -> Self {
        Self(lengths)
    }

    /// Its lengths.
    #[inline]
    pub const fn to_array(self) -> [usize; N] {
        self.0
    }

    /// How many indices it contains.
    ///
    /// # Panics
    ///
    /// If that is more than `usize::MAX`.
    #[inline]
    #[track_caller]
    pub fn size(self) -> usize {
        self.checked_size().expect(crate::domain::SIZE_OVERFLOW)
    }

    /// How many indices it contains, unless that is more than `usize::MAX`.
    #[inline]
    pub fn checked_size(self) -> Option<usize> {
        crate::domain::checked_product(&self.0)
    }

    /// Whether each component of `index` is at least zero and less than its length.
    #[inline]
    pub fn contains(self, index: impl Subscript<N>) -> bool {
        let Index(index) = index.to_index();
        for_dimensions!(k in 0..N => if index[k] >= self.0[k] {
            return false;
        });
        true
    }
}

component_access!(Extent);

impl<const N: usize> fmt::Display for Extent<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.0)
    }
}
