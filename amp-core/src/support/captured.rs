//! A capture while it is borrowed for a launch.
//!
//! Every host thread runs the same closure, so it cannot hold `&mut` captures as Rust's closures
//! do. It holds these instead, and each thread makes its own stand-ins for the user's variables.
#![expect(unsafe_code, reason = "shares borrowed captures between host threads")]

use std::any::TypeId;
use std::convert::identity;
use std::marker::PhantomData;
use std::mem::{MaybeUninit, needs_drop};
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use super::borrowing::Written;
use super::lending::Lend;
use super::slots::Slot;
use crate::bindings::{Access, Bindings, Mode, Read, Write};
use crate::capture::{Capture, CaptureType, Room};
use crate::chunk::{self, Chunk};
use crate::container::Container;

/// A capture of type `C`, borrowed in mode `M` and bound.
///
/// Only making one needs `C: Capture`, so a type that lacks it is reported once.
pub struct Captured<'a, C: ?Sized, M> {
    this: NonNull<C>,
    describe: fn(&C) -> CaptureType,
    /// From the type of `C` to that of the variable.
    outside: fn(CaptureType) -> CaptureType,
    borrow: PhantomData<(&'a C, M)>,
}

// SAFETY: a `Capture` is `Sync`, which covers reading. The methods that give write access are
// unsafe, and writable captures hold only `Send` elements.
unsafe impl<C: ?Sized, M> Sync for Captured<'_, C, M> {}

/// A [`Captured`] of any type.
pub trait Described {
    /// What was bound.
    fn describe(&self) -> CaptureType;
}

impl<C: ?Sized, M> Described for Captured<'_, C, M> {
    fn describe(&self) -> CaptureType {
        // SAFETY: it is borrowed, and nothing writes to it until the kernel has been described.
        (self.outside)((self.describe)(unsafe { self.this.as_ref() }))
    }
}

/// What a captured name refers to. The kernel has the value of a constant built in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// A local variable.
    Variable,
    /// A constant or a static of this type. What it dereferences to may still change.
    Constant(TypeId),
}

impl Origin {
    /// Tells which a name is from a closure that mentions it, and so captures it if it can.
    #[inline]
    pub fn of<X: ?Sized, F: Fn() -> Slot<X>>(_mention: F) -> Self {
        if size_of::<F>() == 0 {
            Self::Constant(typeid::of::<X>())
        } else {
            Self::Variable
        }
    }

    /// Whether a kernel has the value of a `C` from here, so that nothing is bound.
    #[inline]
    pub(super) fn is_built_in<C: Capture + ?Sized>(self) -> bool {
        C::IS_ELEMENT && self == Self::Constant(typeid::of::<C>())
    }
}

/// Describes a capture that is [built in](Origin::is_built_in).
pub(super) fn built_in<C: Capture + ?Sized>(value: &C) -> CaptureType {
    CaptureType::Constant(value.to_constant().expect("it is an element"))
}

/// `&C` or `&mut C`. Binding is kept out of line, to be compiled for each type and not each kernel.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot capture this as `{Self}`",
    note = "kernels read `Element`s, and `Vec`s, slices, arrays and views of them; use `#[derive(Clone, Copy, Element)]` on plain data, or `#[derive(Capture)]` on a struct that holds views",
    note = "items run at the same time, so they write only to elements of buffers; to combine their values, use atomics or `reduce`"
)]
pub trait Borrow<'a> {
    /// `C`.
    type Whole: Capture + ?Sized;
    /// What holds the elements of a `C`.
    type Elements: Capture + ?Sized;
    /// Which of the two it is.
    type Mode: Mode;

    /// Binds a capture that the closure uses as a whole.
    fn whole(
        self,
        origin: Origin,
        bindings: &mut Bindings<'a>,
    ) -> Captured<'a, Self::Whole, Self::Mode>;

    /// Binds a capture that the closure only subscripts and measures.
    fn elements(
        self,
        origin: Origin,
        bindings: &mut Bindings<'a>,
    ) -> Captured<'a, Self::Elements, Self::Mode>;
}

impl<'a, C: Capture + ?Sized> Borrow<'a> for &'a C {
    type Whole = C;
    type Elements = C;
    type Mode = Read;

    #[inline(never)]
    fn whole(self, origin: Origin, bindings: &mut Bindings<'a>) -> Captured<'a, C, Read> {
        let mut describe: fn(&C) -> CaptureType = |value| value.describe(Access::Read);
        if origin.is_built_in::<C>() {
            describe = built_in;
        } else {
            C::bind(self, bindings);
        }
        Captured {
            this: self.into(),
            describe,
            outside: identity,
            borrow: PhantomData,
        }
    }

    #[inline(never)]
    fn elements(self, origin: Origin, bindings: &mut Bindings<'a>) -> Captured<'a, C, Read> {
        self.whole(origin, bindings)
    }
}

impl<'a, C: Written + ?Sized> Borrow<'a> for &'a mut C {
    type Whole = C;
    type Elements = C::Elements;
    type Mode = Write;

    #[inline(never)]
    fn whole(self, _: Origin, bindings: &mut Bindings<'a>) -> Captured<'a, C, Write> {
        if C::ALIAS.is_none() {
            bindings.demand_one_thread();
        }
        Captured::writable(self, bindings)
    }

    #[inline(never)]
    fn elements(self, _: Origin, bindings: &mut Bindings<'a>) -> Captured<'a, C::Elements, Write> {
        if C::Elements::IS_USER_TYPE {
            bindings.demand_one_thread();
        }
        Captured::writable(self.__glue_elements(), bindings)
    }
}

impl<'a, C: Capture + ?Sized> Captured<'a, C, Write> {
    #[inline]
    fn writable(value: &'a mut C, bindings: &mut Bindings<'a>) -> Self {
        let mut this = NonNull::from(value);
        // SAFETY: `this` is borrowed for `'a`. A launch writes through the bindings or through
        // `this`, never both.
        C::bind_mut(unsafe { this.as_mut() }, bindings);
        Self {
            this,
            describe: |value| value.describe(Access::Write),
            outside: identity,
            borrow: PhantomData,
        }
    }
}

impl<'a, C: ?Sized, M: Mode> Captured<'a, C, M> {
    /// Says that the variable through which it was borrowed is an `X`.
    #[inline]
    pub fn through<X: Holds<C>>(self, _: Slot<X>) -> Self {
        let outside = |bound| match (bound, X::ARRAY_LEN) {
            (CaptureType::Slice(element, access), Some(len)) => {
                CaptureType::Array(element, len, access)
            }
            (bound, _) if X::BY_REFERENCE => CaptureType::Pointer(Box::new(bound)),
            (bound, _) => bound,
        };
        Self { outside, ..self }
    }

    /// What a debugger is to show of `variable`.
    ///
    /// # Safety
    ///
    /// `variable` must stay where it is during `'w`.
    #[inline]
    pub unsafe fn shown<'w, X>(&self, variable: &Variable<'_, X, M>) -> &'w M::Shown
    where
        M: Show<X>,
    {
        // SAFETY: the caller's promise, and nothing writes what is shown.
        unsafe { NonNull::from(M::show(variable)).as_ref() }
    }

    /// A stand-in for the variable of type `X`.
    ///
    /// # Safety
    ///
    /// If `M` is `Write`, no other stand-in may be alive, unless `C` has an [`Alias`](crate::capture::Alias); then what
    /// that needs must hold.
    #[inline]
    pub unsafe fn variable<'r, X: Holds<C>>(
        &'r self,
        _: Slot<X>,
        room: &'r mut Room,
    ) -> Variable<'r, X, M>
    where
        C: Capture,
    {
        // SAFETY: it is borrowed, and the caller promises the rest.
        let this = C::ALIAS.map_or(self.this, |alias| unsafe {
            alias(self.this.as_ref(), room)
        });
        let mut copy = MaybeUninit::<Inline>::uninit();
        let small =
            size_of::<X>() <= size_of::<Inline>() && align_of::<X>() <= align_of::<Inline>();
        let copied = X::BY_REFERENCE || (!needs_drop::<X>() && small && M::ACCESS == Access::Read);
        if X::BY_REFERENCE {
            // SAFETY: `Inline` has room for any pointer.
            unsafe { copy.as_mut_ptr().cast::<NonNull<C>>().write(this) };
        } else if copied {
            // SAFETY: it fits. The copy is only read, and a `Capture` with nothing to drop has no
            // interior mutability.
            unsafe {
                copy.as_mut_ptr()
                    .cast::<X>()
                    .copy_from_nonoverlapping(this.as_ptr().cast(), 1)
            };
        }
        Variable {
            copy,
            original: (!copied).then(|| this.cast()),
            borrow: PhantomData,
        }
    }
}

impl<'a, C: Container + ?Sized, M> Captured<'a, C, M>
where
    C::Shape: Lend<'a, C::Element, M>,
{
    /// A stand-in that lends one subscript at a time.
    ///
    /// # Safety
    ///
    /// The elements must be current on the host, and no two threads may use the same element if
    /// `M` is `Write`. `mode` must be the chunk's, or checked.
    #[inline]
    pub unsafe fn subscripted(
        &self,
        chunk: &Chunk<'_>,
        mode: chunk::Mode,
    ) -> <C::Shape as Lend<'a, C::Element, M>>::Lender {
        // SAFETY: the caller promises what both calls need.
        unsafe {
            let (first, shape) = C::host_elements(self.this);
            shape.lend(first, chunk, mode)
        }
    }
}

/// Stands in for [`Captured::subscripted`] when the capture has its own impl of `Index`.
pub trait SubscriptedWhole {
    /// A reference to the capture.
    type Reference;

    /// # Safety
    ///
    /// As [`Captured::variable`].
    unsafe fn subscripted(&self, _: &Chunk<'_>, _: chunk::Mode) -> Self::Reference;
}

impl<'a, C: ?Sized> SubscriptedWhole for Captured<'a, C, Read> {
    type Reference = &'a C;

    #[inline]
    unsafe fn subscripted(&self, _: &Chunk<'_>, _: chunk::Mode) -> &'a C {
        // SAFETY: it is borrowed for `'a`.
        unsafe { self.this.as_ref() }
    }
}

impl<'a, C: ?Sized> SubscriptedWhole for Captured<'a, C, Write> {
    type Reference = &'a mut C;

    #[inline]
    unsafe fn subscripted(&self, _: &Chunk<'_>, _: chunk::Mode) -> &'a mut C {
        // SAFETY: it is borrowed mutably for `'a`, and the caller makes no other stand-in.
        unsafe { &mut *self.this.as_ptr() }
    }
}

/// The type of a variable through which a `C` was borrowed.
///
/// # Safety
///
/// `Self` must be a reference to `C` if `BY_REFERENCE`, and otherwise have the same bytes.
#[diagnostic::on_unimplemented(
    message = "a kernel can subscript a captured `{Self}`, but not use it as a whole",
    note = "capture a reference to the `{C}` inside it instead"
)]
pub unsafe trait Holds<C: ?Sized> {
    /// Whether it is a reference to `C`.
    const BY_REFERENCE: bool = true;
    /// Its length, if it is the array that the slice `C` was borrowed from.
    const ARRAY_LEN: Option<usize> = None;
}

// SAFETY: it is `C`.
unsafe impl<C> Holds<C> for C {
    const BY_REFERENCE: bool = false;
}
// SAFETY: it is all of the slice.
unsafe impl<T, const N: usize> Holds<[T]> for [T; N] {
    const BY_REFERENCE: bool = false;
    const ARRAY_LEN: Option<usize> = Some(N);
}
// SAFETY: it is a reference to `C`.
unsafe impl<C: ?Sized> Holds<C> for &C {}
// SAFETY: it is a reference to `C`.
unsafe impl<C: ?Sized> Holds<C> for &mut C {}

type Inline = [u128; 4];

/// Dereferences to a captured variable of type `X`.
///
/// It holds a small one by value. Behind a pointer it would be read again after every store
/// in the loop, which stops the loop from being vectorised.
pub struct Variable<'a, X, M> {
    copy: MaybeUninit<Inline>,
    original: Option<NonNull<X>>,
    borrow: PhantomData<&'a M>,
}

/// A mode in which a debugger can be shown an `X`.
pub trait Show<X>: Sized {
    /// What it sees, which never changes.
    type Shown;

    /// That part of `variable`.
    fn show<'v>(variable: &'v Variable<'_, X, Self>) -> &'v Self::Shown;
}

impl<X> Show<X> for Read {
    type Shown = X;

    fn show<'v>(variable: &'v Variable<'_, X, Self>) -> &'v X {
        variable
    }
}

/// A second reference to what is written would be undefined behaviour.
impl<X> Show<X> for Write {
    type Shown = ();

    fn show<'v>(_: &'v Variable<'_, X, Self>) -> &'v () {
        &()
    }
}

impl<X, M> Deref for Variable<'_, X, M> {
    type Target = X;

    #[inline]
    fn deref(&self) -> &X {
        // SAFETY: `copy` holds an `X` unless `original` points to a borrowed one.
        unsafe {
            &*self
                .original
                .map_or(self.copy.as_ptr().cast(), |x| x.as_ptr().cast_const())
        }
    }
}

impl<X> DerefMut for Variable<'_, X, Write> {
    #[inline]
    fn deref_mut(&mut self) -> &mut X {
        // SAFETY: as in `deref`; the borrow is mutable, and this is its only stand-in.
        unsafe {
            &mut *self
                .original
                .map_or(self.copy.as_mut_ptr().cast(), NonNull::as_ptr)
        }
    }
}
