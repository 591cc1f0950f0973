//! The types that a kernel can use from its surroundings.
#![expect(unsafe_code, reason = "implements `Capture` for the standard types")]

use std::any::TypeId;
use std::mem::MaybeUninit;
use std::ops::{Range, RangeInclusive};
use std::ptr::NonNull;
use std::sync::Arc;

use crate::Element;
use crate::bindings::{Access, Bindings, Mode, Read, Write, fits_parameters};
use crate::description::Function;
use crate::support::operators::Concrete;
use crate::types::{Constant, Type};

/// A value that a kernel can capture: an [`Element`], a `Vec` or slice of elements, an array, a
/// view, a `kernel!`, or a struct of those with `#[derive(Capture)]`.
///
/// # Safety
///
/// Implement it only by deriving it: what `bind` pushes must be what `describe` says, because
/// that is what proves accesses in range and disjoint. A type with interior mutability must
/// need dropping.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot capture `{Self}`",
    note = "kernels capture `Element`s, and `Vec`s, slices, arrays and views of them",
    note = "use `#[derive(Clone, Copy, Element)]` on plain data, `#[derive(Capture)]` on a struct that holds views, or name only the fields that the kernel needs"
)]
pub unsafe trait Capture: Sync {
    /// How it is borrowed when a kernel calls a method on it.
    #[doc(hidden)]
    type Passed: Mode;

    /// How it makes a struct that holds it be borrowed: mutably if it is a writable loan.
    #[doc(hidden)]
    type Lent: Mode;

    /// Whether `Self` is an [`Element`].
    #[doc(hidden)]
    const IS_ELEMENT: bool = false;

    /// Whether `Self` derives `Capture`, so that subscripting it runs the user's code on the whole.
    #[doc(hidden)]
    const IS_USER_TYPE: bool = false;

    /// How each thread of a launch on `host` gets its own handle on it, if it can.
    #[doc(hidden)]
    const ALIAS: Option<Alias<Self>> = None;

    /// Describes what `bind` pushes for [`Access::Read`], or `bind_mut` for [`Access::Write`].
    /// The result is the same for every value of a type.
    #[doc(hidden)]
    fn describe(&self, access: Access) -> CaptureType;

    #[doc(hidden)]
    fn bind<'a>(&'a self, bindings: &mut Bindings<'a>);

    /// Binds what can be written as writable.
    #[doc(hidden)]
    #[inline]
    fn bind_mut<'a>(&'a mut self, bindings: &mut Bindings<'a>) {
        Self::bind(self, bindings);
    }

    /// The value, if `Self` is an [`Element`].
    #[doc(hidden)]
    fn to_constant(&self) -> Option<Constant> {
        None
    }
}

/// Space for an alias.
pub type Room = MaybeUninit<[usize; 16]>;

/// Empty space for an alias.
pub const ROOM: Room = MaybeUninit::uninit();

/// Puts a handle on a container's elements in the room. It makes references only to single
/// elements, and need not be dropped.
///
/// # Safety
///
/// As [`Container::host_elements`](crate::container::Container::host_elements), for as long as the
/// alias is used; and no two threads may use an element that one of them writes.
pub type Alias<C> = unsafe fn(&C, &mut Room) -> NonNull<C>;

/// A capture's type, and with it the parameters and buffers that it is bound to.
#[derive(Clone, Debug)]
pub enum CaptureType {
    /// A constant or static; nothing is bound.
    Constant(Constant),
    /// A small element: a parameter for each scalar inside.
    Parameters(Type),
    /// A large element: a read-only buffer of one.
    Buffered(Type),
    /// A buffer, and a parameter for its length.
    Slice(Type, Access),
    /// A fixed array and its length, bound as a slice is.
    Array(Type, usize, Access),
    /// An array or view: a buffer, and parameters for its offset, extent and strides.
    View {
        /// The element type.
        element: Type,
        /// The number of dimensions.
        rank: usize,
        /// Whether it may be written.
        access: Access,
    },
    /// The [`Texels`](crate::texels::Texels) of a texture, bound as a read-only view is.
    Texels {
        /// The element type.
        element: Type,
        /// The number of dimensions.
        rank: usize,
    },
    /// Another crate's array. It is bound as a view is, but its last stride can be any.
    Foreign {
        /// The element type.
        element: Type,
        /// The number of dimensions.
        rank: usize,
        /// Whether it may be written.
        access: Access,
    },
    /// A reference or box, which binds what it points to.
    Pointer(Box<CaptureType>),
    /// A struct, which binds each field in turn.
    Record(Vec<(&'static str, CaptureType)>),
    /// A range, which binds its start, its end, and if inclusive whether it is exhausted.
    Range {
        /// The type of its bounds.
        bound: Type,
        /// Whether they are `char`s.
        of_chars: bool,
        /// Whether it includes its end.
        inclusive: bool,
    },
    /// A `kernel!`, which binds each of its own captures in turn.
    Closure(Function, Vec<CaptureType>),
}

impl CaptureType {
    /// The type of a captured `T`.
    pub fn of_element<T: Element>() -> Self {
        if fits_parameters::<T>() {
            Self::Parameters(Type::of::<T>())
        } else {
            Self::Buffered(Type::of::<T>())
        }
    }
}

/// Implements `Capture` for an element: `capture_as_element!([generics] Type where bounds)`.
#[doc(hidden)]
#[macro_export]
macro_rules! capture_as_element {
    ([$($generics:tt)*] $ty:ty $(where $($bounds:tt)*)?) => {
        // SAFETY: `of_element` describes what `push_element` pushes.
        unsafe impl<$($generics)*> $crate::capture::Capture for $ty $(where $($bounds)*)? {
            type Passed = $crate::bindings::Read;
            type Lent = $crate::bindings::Read;
            const IS_ELEMENT: bool = true;

            fn describe(&self, _: $crate::bindings::Access) -> $crate::capture::CaptureType {
                $crate::capture::CaptureType::of_element::<Self>()
            }

            #[inline]
            fn bind<'__amp>(&'__amp self, bindings: &mut $crate::bindings::Bindings<'__amp>) {
                bindings.push_element(self);
            }

            fn to_constant(&self) -> ::core::option::Option<$crate::types::Constant> {
                ::core::option::Option::Some($crate::types::Constant::of(self))
            }
        }
    };
}

// SAFETY: it is an element when read and a slice when written, in description and binding alike.
unsafe impl<T: Element, const N: usize> Capture for [T; N] {
    type Passed = Read;
    type Lent = Read;
    const IS_ELEMENT: bool = true;

    fn describe(&self, access: Access) -> CaptureType {
        match access {
            Access::Read => CaptureType::of_element::<Self>(),
            Access::Write => CaptureType::Array(Type::of::<T>(), N, access),
        }
    }

    #[inline]
    fn bind<'a>(&'a self, bindings: &mut Bindings<'a>) {
        bindings.push_element(self);
    }

    #[inline]
    fn bind_mut<'a>(&'a mut self, bindings: &mut Bindings<'a>) {
        bindings.push_slice_mut(self);
    }

    fn to_constant(&self) -> Option<Constant> {
        Some(Constant::of(self))
    }
}

macro_rules! slice_capture {
    ($ty:ty) => {
        // SAFETY: a slice is described, and a slice is pushed with the same access.
        unsafe impl<T: Element> Capture for $ty {
            type Passed = Read;
            type Lent = Read;

            fn describe(&self, access: Access) -> CaptureType {
                CaptureType::Slice(Type::of::<T>(), access)
            }

            #[inline]
            fn bind<'a>(&'a self, bindings: &mut Bindings<'a>) {
                bindings.push_slice(self);
            }

            #[inline]
            fn bind_mut<'a>(&'a mut self, bindings: &mut Bindings<'a>) {
                bindings.push_slice_mut(self);
            }
        }
    };
}

slice_capture!([T]);
slice_capture!(Vec<T>);

macro_rules! range_capture {
    ($Range:ident, inclusive: $inclusive:literal, $words:expr) => {
        // SAFETY: it pushes the scalars that `CaptureType::Range` stands for.
        unsafe impl<T: Element + Concrete + PartialOrd> Capture for $Range<T> {
            type Passed = Read;
            type Lent = Read;

            fn describe(&self, _: Access) -> CaptureType {
                CaptureType::Range {
                    bound: Type::of::<T>(),
                    of_chars: TypeId::of::<T>() == TypeId::of::<char>(),
                    inclusive: $inclusive,
                }
            }

            #[inline]
            fn bind<'a>(&'a self, bindings: &mut Bindings<'a>) {
                bindings.push_scalars(&$words(self));
            }
        }
    };
}

range_capture!(Range, inclusive: false, |range: &Self| (range.start, range.end));
range_capture!(RangeInclusive, inclusive: true, |range: &Self| {
    let (start, end) = (*range.start(), *range.end());
    (start, end, range.is_empty() && start <= end)
});

macro_rules! pointer_capture {
    ($ty:ty $(: $bound:ident)?, $access:expr, $bind_mut:ident, $Lent:ty) => {
        // SAFETY: the pointee is described and bound with the same access.
        unsafe impl<C: Capture + ?Sized $(+ $bound)?> Capture for $ty {
            type Passed = Read;
            type Lent = $Lent;

            fn describe(&self, access: Access) -> CaptureType {
                CaptureType::Pointer(Box::new(C::describe(self, $access(access))))
            }

            #[inline]
            fn bind<'a>(&'a self, bindings: &mut Bindings<'a>) {
                C::bind(self, bindings);
            }

            #[inline]
            fn bind_mut<'a>(&'a mut self, bindings: &mut Bindings<'a>) {
                C::$bind_mut(self, bindings);
            }
        }
    };
}

pointer_capture!(&C, |_| Access::Read, bind, Read);
pointer_capture!(Arc<C>: Send, |_| Access::Read, bind, Read);
pointer_capture!(&mut C, |access| access, bind_mut, Write);
pointer_capture!(Box<C>, |access| access, bind_mut, C::Lent);
