//! A window with its element type and shape: all that arrays and views have in common.

#![expect(unsafe_code, reason = "makes references to elements")]

use std::marker::PhantomData;
use std::ptr::NonNull;
use std::sync::Arc;

use amp_core::bindings::{Access, Bindings, Codec};

use amp_core::container::Strided;
use amp_core::reshape::{Misfit, Part};

use amp_core::{Element, Extent, Index, Subscript};

use super::backing::Backing;
use crate::error::{Error, ErrorKind, Result, Stage, to_caller};
use crate::memory::{self, Elements, Origin, Role, Storage, Timing, Usage, Window};
use crate::{AcceleratorView, CompletionFuture};

/// Its owner must hold the borrow that the storage needs, and use the methods that take
/// `&mut self` only if that borrow is exclusive.
pub struct Frame<T, const N: usize> {
    pub(super) window: Backing,
    pub(super) shape: Strided<N>,
    element: PhantomData<T>,
}

fn size_of_extent<const N: usize>(extent: Extent<N>) -> Result<usize> {
    let too_many = || Misfit::Uncountable(extent.to_array().into()).into();
    extent.checked_size().ok_or_else(too_many)
}

#[inline]
pub(super) fn expect_size<const N: usize>(extent: Extent<N>, len: usize) -> Result<()> {
    match extent.checked_size() {
        Some(size) if size == len => Ok(()),
        _ => Err(Misfit::of_slice(extent.to_array().into(), len).into()),
    }
}

impl<T: Element, const N: usize> Frame<T, N> {
    fn new(storage: Arc<Storage>, start: usize, shape: Strided<N>, role: Role) -> Self {
        const { assert!(N > 0, "an array or view needs at least one dimension") };
        let window = Window::new(storage, start, shape, Codec::of::<T>(), role);
        Self {
            window: Backing::Window(window.into()),
            shape,
            element: PhantomData,
        }
    }

    /// # Safety
    /// The frame's owner must borrow the elements of `shape` at `first`, in a kernel on `host`.
    #[inline]
    pub(super) unsafe fn bare(first: NonNull<T>, shape: Strided<N>) -> Self {
        Self {
            window: Backing::Bare(first.cast()),
            shape,
            element: PhantomData,
        }
    }

    /// Zeros that the frame and those made from it own.
    pub(super) fn owning(extent: Extent<N>, origin: Origin) -> Result<Self> {
        let role = if matches!(origin, Origin::Nowhere) {
            Role::Derived
        } else {
            Role::Array
        };
        let storage = Storage::owned(Codec::of::<T>(), size_of_extent(extent)?, origin)?;
        Ok(Self::new(
            Arc::new(storage),
            0,
            Strided::dense(extent),
            role,
        ))
    }

    pub(super) fn zeros(home: &AcceleratorView, extent: Extent<N>) -> Result<Self> {
        let origin =
            size_of_extent(extent).and_then(|len| Origin::array(home, Codec::of::<T>(), len));
        origin
            .and_then(|origin| Self::owning(extent, origin))
            .map_err(|error| error.on(&home.accelerator()))
    }

    /// [`Self::over`] for a view, which a kernel may be making.
    ///
    /// # Safety
    /// As for that.
    #[inline]
    #[track_caller]
    pub(super) unsafe fn viewing(extent: Extent<N>, data: NonNull<[T]>) -> Result<Self> {
        if !crate::launch::is_in_kernel() {
            // SAFETY: passed on from the caller.
            let mut frame = unsafe { Self::over(extent, data, Origin::Borrowed) }?;
            frame.window.made_at = Some(std::panic::Location::caller());
            return Ok(frame);
        }
        expect_size(extent, data.len())?;
        // SAFETY: the shape has exactly the elements that the owner borrows.
        Ok(unsafe { Self::bare(data.cast(), Strided::dense(extent)) })
    }

    /// # Safety
    /// The frame's owner must borrow `data`.
    pub(super) unsafe fn over(
        extent: Extent<N>,
        data: NonNull<[T]>,
        origin: Origin,
    ) -> Result<Self> {
        expect_size(extent, data.len())?;
        // SAFETY: passed on from the caller.
        unsafe { Self::over_elements(extent, Elements::of(data), origin) }
    }

    /// # Safety
    /// The frame's owner must borrow `elements`, which are as many `T`s as `extent` has. If they
    /// are scattered, it may only be the source of a copy.
    unsafe fn over_elements(extent: Extent<N>, elements: Elements, origin: Origin) -> Result<Self> {
        // SAFETY: every use of the storage goes through this frame or one that borrows its owner.
        let storage =
            unsafe { Storage::borrowed(Codec::of::<T>(), extent.size(), elements, origin) }?;
        Ok(Self::new(
            Arc::new(storage),
            0,
            Strided::dense(extent),
            Role::Root,
        ))
    }

    /// Elements of type `U` that start `offset` of the frame's own in.
    #[inline]
    fn derive<U: Element, const M: usize>(&self, Part { offset, shape }: Part<M>) -> Frame<U, M> {
        let window = match self.window.bare_start() {
            // SAFETY: the part lies within this frame.
            Some(first) => Backing::Bare(unsafe { first.cast::<T>().add(offset) }.cast()),
            None => Frame::<U, M>::tracked(&self.window, offset * T::LAYOUT.size, shape),
        };
        Frame {
            window,
            shape,
            element: PhantomData,
        }
    }

    /// What is behind the elements of `shape` that start `bytes` into `parent`.
    #[inline(never)]
    fn tracked(parent: &Window, bytes: usize, shape: Strided<N>) -> Backing {
        let (storage, start) = (
            Arc::clone(&parent.storage),
            parent.region.span.start + bytes,
        );
        Self::new(storage, start, shape, Role::Derived).window
    }

    #[inline]
    pub(super) fn whole(&self) -> Self {
        self.derive(Part {
            offset: 0,
            shape: self.shape,
        })
    }

    /// The frame of a part of its shape, for a public function.
    #[inline]
    #[track_caller]
    pub(super) fn part<const M: usize>(
        &self,
        part: Result<Part<M>, Misfit>,
    ) -> Result<Frame<T, M>> {
        match part {
            Ok(part) => Ok(self.derive(part)),
            Err(misfit) => to_caller(Err(misfit.into())),
        }
    }

    #[inline]
    #[track_caller]
    pub(super) fn split_at(&self, dimension: usize, at: usize) -> Result<[Self; 2]> {
        let parts = to_caller(self.shape.split_at(dimension, at).map_err(Error::from))?;
        Ok(parts.map(|part| self.derive(part)))
    }

    #[track_caller]
    pub(super) fn chunks(&self, dimension: usize, len: usize) -> Result<Vec<Self>> {
        let total = self.shape.extent.to_array().get(dimension).copied();
        let Some(total) = total.filter(|_| len > 0) else {
            let message = format!(
                "the extent {} has no chunks of length {len} in dimension {dimension}",
                self.shape.extent
            );
            return to_caller(Err(Error::new(ErrorKind::InvalidExtent, message)));
        };
        let chunk = |start: usize| {
            let (mut origin, mut extent) = (Index::from([0; N]), self.shape.extent);
            (origin[dimension], extent[dimension]) = (start, len.min(total - start));
            self.part(self.shape.section(origin, extent))
        };
        (0..total).step_by(len).map(chunk).collect()
    }

    #[inline]
    pub(super) fn reinterpret_as<U: Element>(&self) -> Result<Frame<U, 1>> {
        let shape = self.shape.reinterpret_as::<T, U>()?;
        // The runtime's own memory starts at a multiple of 16, and may not exist yet.
        let (address, most) = match &self.window {
            Backing::Bare(first) => (first.addr().get(), usize::MAX),
            window if matches!(window.storage.origin, Origin::Borrowed) => (
                window.host_start().map_or(0, |start| start.addr().get()),
                usize::MAX,
            ),
            window => (window.region.span.start, memory::LEAST_ALIGN),
        };
        if align_of::<U>() > most || !address.is_multiple_of(align_of::<U>()) {
            return Err(Misfit::Misaligned(align_of::<U>()).into());
        }
        Ok(self.derive(Part { offset: 0, shape }))
    }

    #[inline(always)]
    #[track_caller]
    pub(super) fn element(&self, subscript: impl Subscript<N>) -> &T {
        let position = self.shape.position(subscript);
        // SAFETY: the position is in bounds and current, and only an exclusive borrow changes that.
        unsafe { &*self.window.for_reading(position).cast::<T>().add(position) }
    }

    #[inline(always)]
    #[track_caller]
    pub(super) fn element_mut(&mut self, subscript: impl Subscript<N>) -> &mut T {
        let position = self.shape.position(subscript);
        // SAFETY: the position is in bounds and current, and the frame is borrowed exclusively.
        unsafe { &mut *self.window.for_writing(position).cast::<T>().add(position) }
    }

    /// The first element and the shape, if it is bare.
    #[inline]
    pub(super) fn bare_elements(&self) -> Option<(NonNull<T>, Strided<N>)> {
        match self.window {
            Backing::Bare(first) => Some((first.cast(), self.shape)),
            Backing::Window(_) => None,
        }
    }

    /// All the elements on the host, where `access` allows what it says.
    fn on_host(&self, access: Access) -> Result<NonNull<[T]>> {
        let (len, span) = (self.shape.extent.size(), &self.window.region.span);
        self.shape.view_as(Extent::new([len]))?;
        let written = if access == Access::Write {
            span.clone()
        } else {
            0..0
        };
        self.window.use_on_host(&Usage {
            needed: span.clone(),
            written,
        })?;
        Ok(NonNull::slice_from_raw_parts(self.host_elements().0, len))
    }

    pub(super) fn as_slice(&self) -> Result<&[T]> {
        // SAFETY: they are current, and only an exclusive borrow changes that.
        self.on_host(Access::Read)
            .map(|elements| unsafe { elements.as_ref() })
    }

    pub(super) fn as_mut_slice(&mut self) -> Result<&mut [T]> {
        // SAFETY: they are current, and the frame is borrowed exclusively.
        self.on_host(Access::Write)
            .map(|mut elements| unsafe { elements.as_mut() })
    }

    pub(super) fn to_vec(&self) -> Result<Vec<T>> {
        let len = self.shape.extent.size();
        let mut elements = Vec::<T>::new();
        elements.try_reserve_exact(len).map_err(|cause| {
            Error::new(ErrorKind::OutOfMemory, cause.to_string()).during(Stage::Allocating)
        })?;
        memory::prefer_large_pages(elements.spare_capacity_mut());
        let room =
            NonNull::slice_from_raw_parts(NonNull::from(elements.spare_capacity_mut()).cast(), len);
        // SAFETY: the frame ends before the room does. A copy never reads a lent target, and sets
        // every element if it succeeds.
        unsafe {
            Self::over(self.shape.extent, room, Origin::Lent)?.copy_from(self, Timing::Blocking)?;
            elements.set_len(len);
        }
        Ok(elements)
    }

    /// The owner must be allowed to write.
    pub(super) fn copy_from(
        &mut self,
        source: &Self,
        timing: Timing,
    ) -> Result<Option<CompletionFuture>> {
        let [from, to] = [source.shape.extent, self.shape.extent];
        if from != to {
            let message = format!("cannot copy the extent {from} to the extent {to}");
            return Err(Error::new(ErrorKind::InvalidExtent, message));
        }
        self.window.expect_changes();
        // SAFETY: the frames have one type and size, and this one is borrowed exclusively.
        unsafe { memory::copy(&source.window, &self.window, timing) }
    }

    /// Overwrites every element from `source`, in row-major order. The owner must be allowed to write.
    #[cfg(feature = "ndarray")]
    pub(super) fn copy_from_ndarray(
        &mut self,
        source: &ndarray::ArrayRef<T, ndarray::Dim<[usize; N]>>,
    ) -> Result<()>
    where
        ndarray::Dim<[usize; N]>: ndarray::Dimension,
    {
        let (extent, source) = (
            self.shape.extent,
            amp_core::bindings::RawSlice::from(source),
        );
        expect_size(extent, source.len)?;
        // SAFETY: the frame is only copied from, and ends before the borrow does.
        let source = unsafe { Self::over_elements(extent, source.into(), Origin::Lent) }?;
        self.copy_from(&source, Timing::Blocking).map(drop)
    }

    #[inline]
    pub(super) fn bind<'a>(&'a self, bindings: &mut Bindings<'a>, access: Access) {
        bindings.push_view(&*self.window, self.window.offset, self.shape, access);
    }

    /// The first element and the shape, for a launch that has readied the host's copy.
    #[inline]
    pub(super) fn host_elements(&self) -> (NonNull<T>, Strided<N>) {
        let start = self
            .window
            .host_start()
            .expect("the launch has made a host copy");
        (start.cast(), self.shape)
    }
}
