#![expect(unsafe_code, reason = "makes references into the memory of a tile")]

use std::any::{Any, TypeId};
use std::cell::Cell;
use std::ops;
use std::ptr::NonNull;
use std::rc::Rc;

use super::crew::{self, Declaration};
use crate::atomic::{Atomic, Atomics};
use crate::container::Strided;
use crate::{Element, Extent, Subscript};

thread_local! {
    static SITE: Cell<Option<TypeId>> = const { Cell::new(None) };
}

/// The macros put this round the argument of each `tile_static`, with a closure whose type tells
/// that call from all others. Lines and columns do not, inside a `macro_rules!`.
#[inline]
pub fn declared_at<F, E>(_site: F, extent: E) -> E {
    SITE.set(Some(typeid::of::<F>()));
    extent
}

mod sealed {
    pub trait Sealed {}
}

/// The lengths of tile memory: an [`Extent`], a `[usize; N]`, or for rank 1 a `usize`.
pub trait Lengths<const N: usize>: sealed::Sealed {
    /// As an extent.
    fn to_extent(self) -> Extent<N>;
}

macro_rules! lengths {
    ($([$($generics:tt)*] $ty:ty: $rank:tt),*) => {$(
        impl<$($generics)*> sealed::Sealed for $ty {}

        impl<$($generics)*> Lengths<$rank> for $ty {
            #[inline]
            fn to_extent(self) -> Extent<$rank> {
                self.into()
            }
        }
    )*};
}

lengths!([] usize: 1, [const N: usize] [usize; N]: N, [const N: usize] Extent<N>: N);

/// An item's handle on memory that its tile shares, from
/// [`TiledIndex::tile_static`](super::TiledIndex::tile_static). It is subscripted as an array is.
#[doc(alias = "tile_static")]
#[derive(Debug)]
pub struct TileStatic<T, const N: usize> {
    first: NonNull<T>,
    shape: Strided<N>,
    /// Nothing in its type keeps the handle from outliving its tile.
    _owner: Rc<dyn Any>,
}

impl<T: Element, const N: usize> TileStatic<T, N> {
    #[inline]
    pub(super) fn declared(extent: Extent<N>) -> Self {
        let site = SITE
            .take()
            .expect("`tile_static` is called as a method, in a kernel");
        let (first, _owner) = crew::owned_memory(Declaration::Source(site), extent.size());
        Self {
            first,
            shape: Strided::dense(extent),
            _owner,
        }
    }

    /// Its first element and its shape.
    #[doc(hidden)]
    #[inline]
    pub fn elements(&self) -> (NonNull<T>, Strided<N>) {
        (self.first, self.shape)
    }

    /// Its lengths.
    #[inline]
    pub fn extent(&self) -> Extent<N> {
        self.shape.extent
    }

    /// How many elements it has.
    #[inline]
    pub fn len(&self) -> usize {
        self.extent().size()
    }

    /// Whether it has none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    #[track_caller]
    fn locate(&self, subscript: impl Subscript<N>) -> NonNull<T> {
        // SAFETY: `position` checks that it is one of the elements. The handle keeps them.
        unsafe { self.first.add(self.shape.position(subscript)) }
    }
}

impl<T: Element, I: Subscript<N>, const N: usize> ops::Index<I> for TileStatic<T, N> {
    type Output = T;

    #[inline]
    fn index(&self, subscript: I) -> &T {
        // SAFETY: a tile's items share a thread and change turns only at meetings. The closure is
        // not run if such a reference could last across one, or meet one from another handle.
        unsafe { self.locate(subscript).as_ref() }
    }
}

impl<T: Element, I: Subscript<N>, const N: usize> ops::IndexMut<I> for TileStatic<T, N> {
    #[inline]
    fn index_mut(&mut self, subscript: I) -> &mut T {
        // SAFETY: as in `index`.
        unsafe { self.locate(subscript).as_mut() }
    }
}

impl<T: Element, const N: usize> Atomics<N> for TileStatic<T, N> {
    type Element = T;

    #[inline]
    fn atomic(&mut self, subscript: impl Subscript<N>) -> Atomic<'_, T> {
        // SAFETY: the handle keeps the element, and no handle can leave this thread.
        unsafe { Atomic::in_kernel(self.locate(subscript)).owned_if(true) }
    }
}
