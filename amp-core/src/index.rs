use std::fmt;

/// A position in an [`Extent`](crate::Extent): `N` components, the last of which varies fastest.
///
/// `+ - * / %` work on each component, with any [`Step`](crate::Step). They take components as
/// signed and wrap, so a step off the low edge gives an index that no extent
/// [`contains`](crate::Extent::contains).
///
/// ```
/// # use amp_core::{Extent, Index};
/// let corner = Index::new([0, 2]);
/// assert_eq!(corner + [1, -1], Index::new([1, 1]));
/// assert_eq!(2 * corner + 1, Index::new([1, 5]));
/// assert!(!Extent::new([4, 4]).contains(corner + [-1, 0]));
/// ```
#[doc(alias = "index")]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Index<const N: usize>(pub(crate) [usize; N]);

impl<const N: usize> Index<N> {
    /// The index with these components.
    #[inline]
    pub const fn new(components: [usize; N]) -> Self {
        Self(components)
    }

    /// Its components.
    #[inline]
    pub const fn to_array(self) -> [usize; N] {
        self.0
    }
}

/// A `for` loop for what every subscript runs. An iterator costs an unoptimised build ten times as much.
macro_rules! for_dimensions {
    ($k:ident in 0..$end:expr => $body:expr) => {
        let mut $k = 0;
        while $k < $end {
            $body;
            $k += 1;
        }
    };
}
pub(crate) use for_dimensions;

/// What `Index` and `Extent` share as wrappers of `[usize; N]`.
macro_rules! component_access {
    ($Type:ident) => {
        impl<const N: usize> Default for $Type<N> {
            fn default() -> Self {
                Self([0; N])
            }
        }

        impl<const N: usize> From<[usize; N]> for $Type<N> {
            #[inline]
            fn from(components: [usize; N]) -> Self {
                Self(components)
            }
        }

        impl From<usize> for $Type<1> {
            #[inline]
            fn from(component: usize) -> Self {
                Self([component])
            }
        }

        impl<const N: usize> ::std::ops::Index<usize> for $Type<N> {
            type Output = usize;

            #[inline]
            fn index(&self, dimension: usize) -> &usize {
                &self.0[dimension]
            }
        }

        impl<const N: usize> ::std::ops::IndexMut<usize> for $Type<N> {
            #[inline]
            fn index_mut(&mut self, dimension: usize) -> &mut usize {
                &mut self.0[dimension]
            }
        }

        impl<const N: usize> ::std::fmt::Debug for $Type<N> {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                write!(f, "{}({self})", stringify!($Type))
            }
        }
    };
}
pub(crate) use component_access;

component_access!(Index);

impl<const N: usize> fmt::Display for Index<N> {
    /// Components that have wrapped below zero print as negative.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.0.map(usize::cast_signed))
    }
}
