//! How kernels capture arrays, views and textures, and how `host` reaches their elements.

#![expect(unsafe_code, reason = "implements `Capture` and `Container`")]

use std::ptr::NonNull;

use amp_core::bindings::{Access, Bindings, Mode, Read, Write};
use amp_core::capture::{Alias, Capture, CaptureType, Room};
use amp_core::container::{Container, Strided, View, Writable};
use amp_core::types::Type;
use amp_core::{Element, Extent};

use super::frame::Frame;
use super::{Array, ArrayView, ArrayViewMut, Atlas};

/// `$Most` is how a mutable borrow of the container is bound. `$Lent` is `Write` if it is a loan of
/// someone else's elements.
macro_rules! captures {
    ($($Container:ty: $Most:ty, $Lent:ty;)*) => {$(
        // SAFETY: a view of the same element type, rank and access is described and pushed.
        unsafe impl<T: Element, const N: usize> Capture for $Container {
            type Passed = Read;
            type Lent = $Lent;

            const ALIAS: Option<Alias<Self>> = if size_of::<Self>() <= size_of::<Room>() {
                Some(|this, room| {
                    let ((first, shape), alias) = (this.frame.host_elements(), NonNull::from(room).cast());
                    // SAFETY: it fits, and holds only words. The caller promises what a bare frame needs.
                    unsafe { alias.write(Self::of(Frame::bare(first, shape))) };
                    alias
                })
            } else {
                None
            };

            fn describe(&self, access: Access) -> CaptureType {
                CaptureType::View {
                    element: Type::of::<T>(),
                    rank: N,
                    access: if access == Access::Write { <$Most>::ACCESS } else { access },
                }
            }

            #[inline]
            fn bind<'b>(&'b self, bindings: &mut Bindings<'b>) {
                self.frame.bind(bindings, Access::Read);
            }

            #[inline]
            fn bind_mut<'b>(&'b mut self, bindings: &mut Bindings<'b>) {
                self.frame.window.expect_changes();
                self.frame.bind(bindings, <$Most>::ACCESS);
            }
        }

        // SAFETY: a frame's shape lies within its storage, whose host copy has only valid elements.
        unsafe impl<T: Element, const N: usize> Container for $Container {
            type Element = T;
            type Shape = Strided<N>;

            #[inline]
            unsafe fn host_elements(this: NonNull<Self>) -> (NonNull<T>, Self::Shape) {
                // SAFETY: the launch borrows `this`.
                unsafe { this.as_ref() }.frame.host_elements()
            }

            #[inline]
            fn shared_elements(&self) -> Option<(NonNull<T>, Self::Shape)> {
                self.frame.bare_elements()
            }
        }

        impl<T: Element, const N: usize> View for $Container {
            type Extent = Extent<N>;
        }
    )*};
}

captures! {
    Array<T, N>: Write, Read;
    ArrayView<'_, T, N>: Read, Read;
    ArrayViewMut<'_, T, N>: Write, Write;
}

impl<T: Element, const N: usize> Writable for Array<T, N> {}
impl<T: Element, const N: usize> Writable for ArrayViewMut<'_, T, N> {}

// SAFETY: texels are bound as a read-only view of the same element type and rank.
unsafe impl<T: Element, const N: usize> Capture for Atlas<T, N> {
    type Passed = Read;
    type Lent = Read;

    fn describe(&self, _: Access) -> CaptureType {
        CaptureType::Texels {
            element: Type::of::<T>(),
            rank: N,
        }
    }

    #[inline]
    fn bind<'a>(&'a self, bindings: &mut Bindings<'a>) {
        self.frame.bind(bindings, Access::Read);
    }
}
