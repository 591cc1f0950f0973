//! What is behind a frame.

#![expect(unsafe_code, reason = "lets a pointer to elements cross threads")]

use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use crate::memory::Window;

/// It dereferences to its window. That is boxed so that a frame which a kernel makes never has its
/// address taken, and stays in registers.
pub(super) enum Backing {
    Window(Box<Window>),
    /// The first element, for a frame that is made in a kernel on `host`. The launch has made
    /// current whatever the kernel uses, so nothing needs to be tracked.
    Bare(NonNull<u8>),
}

// SAFETY: a window is `Send` and `Sync`. A bare frame stands for its owner's borrow of elements, which
// are both too.
unsafe impl Send for Backing {}
// SAFETY: as above.
unsafe impl Sync for Backing {}

const BARE: &str = "a view that a kernel has made can be used only as kernels use views";

impl Deref for Backing {
    type Target = Window;

    #[inline]
    fn deref(&self) -> &Window {
        match self {
            Self::Window(window) => window,
            Self::Bare(_) => panic!("{BARE}"),
        }
    }
}

impl DerefMut for Backing {
    #[inline]
    fn deref_mut(&mut self) -> &mut Window {
        match self {
            Self::Window(window) => window,
            Self::Bare(_) => panic!("{BARE}"),
        }
    }
}

impl Backing {
    /// The first element, if frames that are made from this one can be bare.
    #[inline]
    pub(super) fn bare_start(&self) -> Option<NonNull<u8>> {
        match self {
            // A kernel's thread also runs the user's `Display` impls, which may have other arrays.
            Self::Window(window) => (window.is_lent_to_host() && crate::launch::is_in_kernel())
                .then(|| window.host_start())?,
            Self::Bare(first) => Some(*first),
        }
    }

    /// As [`Window::for_reading`].
    #[inline]
    #[track_caller]
    pub(super) fn for_reading(&self, position: usize) -> *mut u8 {
        match self {
            Self::Window(window) => window.for_reading(position),
            Self::Bare(first) => first.as_ptr(),
        }
    }

    /// As [`Window::for_writing`].
    #[inline]
    #[track_caller]
    pub(super) fn for_writing(&mut self, position: usize) -> *mut u8 {
        match self {
            Self::Window(window) => window.for_writing(position),
            Self::Bare(first) => first.as_ptr(),
        }
    }

    /// As [`Window::expect_changes`].
    #[inline]
    pub(super) fn expect_changes(&mut self) {
        if let Self::Window(window) = self {
            window.expect_changes();
        }
    }
}
