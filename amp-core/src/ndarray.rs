//! `ndarray`'s arrays and views as captures, whatever their strides.
#![expect(
    unsafe_code,
    reason = "implements `Capture`, and lends elements through pointers"
)]

use std::array;
use std::ptr::NonNull;

use ndarray::{ArrayBase, ArrayRef, DataMut, Dim, Dimension, NdIndex};

use crate::atomic::{Atomic, Atomics};
use crate::bindings::{Access, Bindings, RawSlice, Read, Spacing, Write};
use crate::capture::{Capture, CaptureType};
use crate::chunk::{Chunk, Mode};
use crate::container::{Container, Strided, View, Writable};
use crate::domain::{Domain, Space};
use crate::index::for_dimensions;
use crate::support::borrowing::Written;
use crate::support::lending::{Lend, Lender, Locate};
use crate::support::rivals::Serves;
use crate::support::twins::{Dimensioned, ViewMethod};
use crate::tile::TiledIndex;
use crate::types::Type;
use crate::{Element, Extent, Index, Subscript};

type Ix<const N: usize> = Dim<[usize; N]>;

/// A shape whose strides may be anything, negative included.
#[derive(Clone, Copy, Debug)]
pub struct Spaced<const N: usize> {
    extent: Extent<N>,
    strides: [isize; N],
}

impl<const N: usize> Spaced<N>
where
    Ix<N>: Dimension,
{
    #[inline]
    fn of<T>(array: &ArrayRef<T, Ix<N>>) -> Self {
        Self {
            extent: Extent(array::from_fn(|k| array.shape()[k])),
            strides: array::from_fn(|k| array.strides()[k]),
        }
    }
}

/// The elements in row-major order, whatever the strides.
impl<'a, T: Element, const N: usize> From<&'a ArrayRef<T, Ix<N>>> for RawSlice<'a>
where
    Ix<N>: Dimension,
{
    fn from(array: &'a ArrayRef<T, Ix<N>>) -> Self {
        let first = NonNull::new(array.as_ptr().cast_mut()).expect("an array has an address");
        let mut elements = Self::new(NonNull::slice_from_raw_parts(first, array.len()));
        elements.spacing = (!array.is_standard_layout()).then(|| Spacing {
            lens: array.shape().into(),
            strides: array.strides().into(),
        });
        elements
    }
}

/// `array` must be borrowed exclusively if `access` is to write.
fn bind<'a, T: Element, const N: usize>(
    array: &'a ArrayRef<T, Ix<N>>,
    access: Access,
    bindings: &mut Bindings<'a>,
) where
    Ix<N>: Dimension,
{
    let (mut elements, Spaced { extent, strides }) = (RawSlice::from(array), Spaced::of(array));
    let is_block =
        array.as_slice_memory_order().is_some() && strides.iter().all(|&stride| stride >= 0);
    let strides = if is_block {
        elements.spacing = None;
        strides.map(isize::cast_unsigned)
    } else {
        Strided::dense(extent).strides
    };
    bindings.push_foreign(elements, [extent.0, strides], access);
}

// SAFETY: what is pushed is what is described, and its subscripts name the same elements.
unsafe impl<T: Element, const N: usize> Capture for ArrayRef<T, Ix<N>>
where
    Ix<N>: Dimension,
{
    type Passed = Read;
    type Lent = Read;

    fn describe(&self, access: Access) -> CaptureType {
        CaptureType::Foreign {
            element: Type::of::<T>(),
            rank: N,
            access,
        }
    }

    fn bind<'a>(&'a self, bindings: &mut Bindings<'a>) {
        bind(self, Access::Read, bindings);
    }

    fn bind_mut<'a>(&'a mut self, bindings: &mut Bindings<'a>) {
        bind(self, Access::Write, bindings);
    }
}

// SAFETY: the pointer and the shape are the array's own. Only one that cannot be written can have
// two subscripts for one element.
unsafe impl<T: Element, const N: usize> Container for ArrayRef<T, Ix<N>>
where
    Ix<N>: Dimension,
{
    type Element = T;
    type Shape = Spaced<N>;

    #[inline]
    unsafe fn host_elements(this: NonNull<Self>) -> (NonNull<T>, Spaced<N>) {
        // SAFETY: it is borrowed, and its pointer is never null.
        unsafe {
            (
                NonNull::new_unchecked(this.as_ref().as_ptr().cast_mut()),
                Spaced::of(this.as_ref()),
            )
        }
    }
}

impl<T: Element, const N: usize> View for ArrayRef<T, Ix<N>>
where
    Ix<N>: Dimension,
{
    type Extent = Extent<N>;
}

impl<T: Element, const N: usize> Writable for ArrayRef<T, Ix<N>> where Ix<N>: Dimension {}

impl<T: Element, const N: usize> Atomics<N> for ArrayRef<T, Ix<N>>
where
    Ix<N>: Dimension,
    [usize; N]: NdIndex<Ix<N>>,
{
    type Element = T;

    #[inline]
    fn atomic(&mut self, subscript: impl Subscript<N>) -> Atomic<'_, T> {
        Atomic::of(&mut self[subscript.to_index().0])
    }
}

impl<T: Element, const N: usize> Dimensioned for ArrayRef<T, Ix<N>>
where
    Ix<N>: Dimension,
{
    type Pattern = <Ix<N> as Dimension>::Pattern;
}

// Its own `len` and `is_empty` are its target's.
impl<S: ndarray::RawData, D> Serves<ViewMethod> for ArrayBase<S, D> {}

/// Implements `Capture` for each kind of storage, through the [`ArrayRef`] that it dereferences to.
macro_rules! arrays {
    ($($Storage:ty: $Lent:ty, $access:expr, $bind_mut:ident;)*) => {$(
        // SAFETY: it is described and bound as its target is, with one access.
        unsafe impl<T: Element, const N: usize> Capture for ArrayBase<$Storage, Ix<N>, T> where Ix<N>: Dimension {
            type Passed = Read;
            type Lent = $Lent;

            fn describe(&self, access: Access) -> CaptureType {
                ArrayRef::describe(self, $access(access))
            }

            fn bind<'a>(&'a self, bindings: &mut Bindings<'a>) {
                ArrayRef::bind(self, bindings);
            }

            fn bind_mut<'a>(&'a mut self, bindings: &mut Bindings<'a>) {
                ArrayRef::$bind_mut(self, bindings);
            }
        }
    )*};
}

arrays! {
    ndarray::OwnedRepr<T>: Read, |access| access, bind_mut;
    ndarray::OwnedArcRepr<T>: Read, |access| access, bind_mut;
    ndarray::CowRepr<'_, T>: Read, |access| access, bind_mut;
    ndarray::ViewRepr<&T>: Read, |_| Access::Read, bind;
    ndarray::ViewRepr<&mut T>: Write, |access| access, bind_mut;
}

impl<S: DataMut<Elem: Element>, const N: usize> Written for ArrayBase<S, Ix<N>>
where
    Self: Capture,
    Ix<N>: Dimension,
{
    type Elements = ArrayRef<S::Elem, Ix<N>>;

    #[inline]
    fn __glue_elements(&mut self) -> &mut Self::Elements {
        self
    }
}

/// The domain of an array's subscripts, from its `raw_dim()`.
impl<const N: usize> Domain<N> for Ix<N>
where
    Self: Dimension,
{
    type Item = [usize; N];

    #[inline]
    fn into_space(self) -> Space<[usize; N], N> {
        array::from_fn(|k| self[k]).into_space()
    }
}

macro_rules! subscripts {
    ($($Type:ident),*) => {$(
        // SAFETY: it does what the array of its components does.
        unsafe impl<const N: usize> NdIndex<Ix<N>> for $Type<N> where [usize; N]: NdIndex<Ix<N>> {
            #[inline]
            fn index_checked(&self, dim: &Ix<N>, strides: &Ix<N>) -> Option<isize> {
                self.to_index().0.index_checked(dim, strides)
            }

            #[inline]
            fn index_unchecked(&self, strides: &Ix<N>) -> isize {
                self.to_index().0.index_unchecked(strides)
            }
        }
    )*};
}

subscripts!(Index, TiledIndex);

impl<'a, T: 'a, M, const N: usize> Lend<'a, T, M> for Spaced<N> {
    type Lender = Lender<'a, T, Self, M>;

    #[inline]
    unsafe fn lend(self, first: NonNull<T>, chunk: &Chunk<'_>, mode: Mode) -> Self::Lender {
        // SAFETY: passed on from the caller.
        unsafe { Lender::new(first, self, chunk, mode) }
    }
}

// SAFETY: the subscript is checked, unless it is proved.
unsafe impl<T, I: Subscript<N>, const N: usize> Locate<Spaced<N>, T> for I {
    type Output = T;

    #[inline]
    unsafe fn locate(self, first: NonNull<T>, shape: &Spaced<N>, mode: Mode) -> *mut T {
        let (index, mut position) = (self.to_index(), 0);
        if let Mode::Checked = mode {
            shape.extent.check(index);
        }
        for_dimensions!(k in 0..N => position += index.0[k].cast_signed() * shape.strides[k]);
        // SAFETY: it is one of the shape's elements.
        unsafe { first.as_ptr().offset(position) }
    }
}

macro_rules! tuples {
    ($($N:literal: $Tuple:ty),*) => {$(
        impl crate::subscript::sealed::Sealed for $Tuple {}

        // SAFETY: it does what the array of its components does.
        unsafe impl<T> Locate<Spaced<$N>, T> for $Tuple {
            type Output = T;

            #[inline]
            unsafe fn locate(self, first: NonNull<T>, shape: &Spaced<$N>, mode: Mode) -> *mut T {
                // SAFETY: passed on from the caller.
                unsafe { <[usize; $N]>::from(self).locate(first, shape, mode) }
            }
        }
    )*};
}

tuples!(2: (usize, usize), 3: (usize, usize, usize), 4: (usize, usize, usize, usize), 5: (usize, usize, usize, usize, usize), 6: (usize, usize, usize, usize, usize, usize));

/// These are as for the array.
#[expect(missing_docs, reason = "said above")]
impl<T, M, const N: usize> Lender<'_, T, Spaced<N>, M>
where
    Ix<N>: Dimension,
{
    #[inline]
    pub fn len(&self) -> usize {
        self.shape().extent.size()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn dim(&self) -> <Ix<N> as Dimension>::Pattern {
        let mut dim = Ix::<N>::zeros(N);
        dim.slice_mut().copy_from_slice(&self.shape().extent.0);
        dim.into_pattern()
    }

    #[inline]
    pub fn nrows(&self) -> usize {
        self.shape().extent[0]
    }

    #[inline]
    pub fn ncols(&self) -> usize {
        self.shape().extent[1]
    }
}

impl<T: Element, const N: usize> Lender<'_, T, Spaced<N>, Write> {
    /// As for the array.
    #[inline]
    #[track_caller]
    pub fn atomic(&mut self, subscript: impl Subscript<N>) -> Atomic<'_, T> {
        self.atomic_at(subscript)
    }
}
