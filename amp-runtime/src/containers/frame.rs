//! A window with its element type and shape: all that arrays and views have in common.

#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ptr::NonNull;
use std::sync::Arc;

use amp_core::bindings::{Access, Bindings, Codec};
use amp_core::capture::CaptureType;
use amp_core::container::Strided;
use amp_core::types::Type;
use amp_core::{Element, Extent, Index, Subscript};

use crate::AcceleratorView;
use crate::error::{Error, ErrorKind, Result, Stage};
use crate::memory::{Elements, Region, Role, Sink, Source, Storage, Window};

/// Its owner must hold the borrow that the storage needs, and use the methods that take
/// `&mut self` only if that borrow is exclusive.
pub(super) struct Frame<T, const N: usize> {
    pub(super) window: Window,
    pub(super) shape: Strided<N>,
    element: PhantomData<T>,
}

fn size_of_extent<const N: usize>(extent: Extent<N>) -> Result<usize> {
    const { assert!(N > 0, "an array or view needs at least one dimension") };
    extent.checked_size().ok_or_else(|| {
        Error::new(
            ErrorKind::InvalidExtent,
            format!("the extent {extent} has more elements than a usize can count"),
        )
    })
}

pub(super) fn expect_size<const N: usize>(extent: Extent<N>, len: usize) -> Result<()> {
    match size_of_extent(extent)? {
        size if size == len => Ok(()),
        size => {
            let message =
                format!("the extent {extent} has {size} elements but the slice has {len}");
            Err(Error::new(ErrorKind::InvalidExtent, message))
        }
    }
}

impl<T: Element, const N: usize> Frame<T, N> {
    fn new(storage: Arc<Storage>, offset: usize, shape: Strided<N>, role: Role) -> Self {
        let window = Window::new(storage, Region::new(offset, shape), role);
        Self {
            window,
            shape,
            element: PhantomData,
        }
    }

    pub(super) fn zeros(home: &AcceleratorView, extent: Extent<N>) -> Result<Self> {
        let storage = Storage::owned(Codec::of::<T>(), size_of_extent(extent)?, home);
        let storage = storage.map_err(|error| error.on(&home.accelerator()))?;
        Ok(Self::new(
            Arc::new(storage),
            0,
            Strided::dense(extent),
            Role::Array,
        ))
    }

    /// # Safety
    /// The frame's owner must borrow `data`.
    pub(super) unsafe fn over(extent: Extent<N>, data: NonNull<[T]>) -> Result<Self> {
        expect_size(extent, data.len())?;
        // SAFETY: every use of the storage goes through this frame or one that borrows its owner.
        let storage = unsafe { Storage::borrowed(Codec::of::<T>(), Elements::of(data)) }?;
        Ok(Self::new(
            Arc::new(storage),
            0,
            Strided::dense(extent),
            Role::Root,
        ))
    }

    fn offset(&self) -> usize {
        self.window.region.span.start
    }

    pub(super) fn whole(&self) -> Self {
        Self::new(
            Arc::clone(&self.window.storage),
            self.offset(),
            self.shape,
            Role::Derived,
        )
    }

    pub(super) fn section(&self, origin: Index<N>, extent: Extent<N>) -> Result<Self> {
        let bounds = self.shape.extent;
        if !(0..N).all(|k| origin[k] <= bounds[k] && extent[k] <= bounds[k] - origin[k]) {
            let origin = origin.to_array().map(usize::cast_signed);
            let message = format!(
                "section out of bounds: the extent is {bounds} but the section is {extent} at {origin:?}"
            );
            return Err(Error::new(ErrorKind::OutOfBounds, message));
        }
        // An empty section's origin may lie past the last element.
        let skipped = if extent.size() == 0 {
            0
        } else {
            self.shape.position(origin)
        };
        let shape = Strided {
            extent,
            ..self.shape
        };
        Ok(Self::new(
            Arc::clone(&self.window.storage),
            self.offset() + skipped,
            shape,
            Role::Derived,
        ))
    }

    #[inline]
    #[track_caller]
    pub(super) fn element(&self, subscript: impl Subscript<N>) -> &T {
        let position = self.offset() + self.shape.position(subscript);
        // SAFETY: the position is in bounds and current, and only an exclusive borrow changes that.
        unsafe {
            self.window
                .for_reading(position)
                .cast::<T>()
                .add(position)
                .as_ref()
        }
    }

    #[inline]
    #[track_caller]
    pub(super) fn element_mut(&mut self, subscript: impl Subscript<N>) -> &mut T {
        let position = self.offset() + self.shape.position(subscript);
        // SAFETY: the position is in bounds and current, and the frame is borrowed exclusively.
        unsafe {
            self.window
                .for_writing(position)
                .cast::<T>()
                .add(position)
                .as_mut()
        }
    }

    pub(super) fn to_vec(&self) -> Result<Vec<T>> {
        let len = self.shape.extent.size();
        let mut elements = Vec::new();
        elements.try_reserve_exact(len).map_err(|cause| {
            Error::new(ErrorKind::OutOfMemory, cause.to_string()).during(Stage::Allocating)
        })?;
        // SAFETY: the sink has the frame's type and size, and a successful read sets all of it.
        unsafe {
            self.window
                .read(Sink::uninit(&mut elements.spare_capacity_mut()[..len]))?;
            elements.set_len(len);
        }
        Ok(elements)
    }

    pub(super) fn copy_to_slice(&self, target: &mut [T]) -> Result<()> {
        expect_size(self.shape.extent, target.len())?;
        // SAFETY: the sink has the frame's type and size.
        unsafe { self.window.read(Sink::new(target)) }
    }

    pub(super) fn copy_from_slice(&mut self, source: &[T]) -> Result<()> {
        expect_size(self.shape.extent, source.len())?;
        // SAFETY: the source has the frame's type and size, and the owner may write.
        unsafe { self.window.write(&Source::new(source)) }
    }

    pub(super) fn describe(access: Access) -> CaptureType {
        CaptureType::View {
            element: Type::of::<T>(),
            rank: N,
            access,
        }
    }

    #[inline]
    pub(super) fn bind<'a>(&'a self, bindings: &mut Bindings<'a>, access: Access) {
        bindings.push_view(&self.window, self.offset(), self.shape, access);
    }

    /// The first element and the shape, for a launch that has readied the host's copy.
    #[inline]
    pub(super) fn host_elements(&self) -> (NonNull<T>, Strided<N>) {
        let host = self
            .window
            .storage
            .host_elements()
            .expect("the launch has made a host copy");
        // SAFETY: the offset is within the storage.
        (
            unsafe { host.start().cast::<T>().add(self.offset()) },
            self.shape,
        )
    }
}
