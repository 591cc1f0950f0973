//! Refuses a method call that Rust resolves to an unmarked method, where the shadow finds a twin.
//!
//! Method lookup tries a fixed sequence of receiver types: for the receiver and each type that it
//! dereferences to, `T`, `&T` and `&mut T`. A trait of the user's wins if it comes earlier than the
//! method that the twin stands for. So after each call, the shadow looks up the *real* name with a
//! decoy trait in scope, which is implemented for the type that comes just before the twin's
//! receiver. The decoy is found exactly if nothing comes earlier.
//!
//! A twin that is not [`Screened`] has the name looked up on a dummy instead.

use std::marker::PhantomData;
use std::ops::Deref;

use super::slots::{Slot, never};
use super::twins::{Call, SliceMethod, Standard, Twin};
use crate::description::Meaning;

/// What stands for the name of a twin among const arguments.
pub const fn key(twin: &str) -> u64 {
    let (bytes, mut hash, mut k) = (twin.as_bytes(), 0xcbf2_9ce4_8422_2325_u64, 0);
    while k < bytes.len() {
        hash = (hash ^ bytes[k] as u64).wrapping_mul(0x100_0000_01b3);
        k += 1;
    }
    hash
}

/// The type of `self` in the method with this [`key`]. `Family` keeps blanket impls apart.
pub trait Receives<const KEY: u64, Family> {}

/// A type that has the methods of a family of twins.
pub trait Serves<Family> {}

/// A twin, or a family of them, whose receiver implements [`Receives`].
pub trait Screened {
    /// The second argument of that impl.
    type Family;
}

impl<F: Screened, const K: usize, H> Screened for Standard<F, K, H> {
    type Family = F;
}

/// Makes a family [`Screened`], given the types that have it: `Family: [generics] Type, ..;`.
macro_rules! screen {
    ($($Family:ident: $([$($generics:tt)*] $ty:ty),*;)*) => {$(
        impl $crate::support::rivals::Screened for $Family {
            type Family = Self;
        }
        $(impl<$($generics)*> $crate::support::rivals::Serves<$Family> for $ty {})*
    )*};
}
pub(crate) use screen;

/// Implements [`Receives`] for a twin with these parameters.
macro_rules! receives {
    ($Family:ident $twin:ident(self $($rest:tt)*)) => {
        $crate::support::rivals::receives!(@ $Family $twin S S);
    };
    ($Family:ident $twin:ident(&$($life:lifetime)? self $($rest:tt)*)) => {
        $crate::support::rivals::receives!(@ $Family $twin S &S);
    };
    ($Family:ident $twin:ident(&mut self $($rest:tt)*)) => {
        $crate::support::rivals::receives!(@ $Family $twin S &mut S);
    };
    ($Family:ident $twin:ident $parameters:tt) => {};
    (@ $Family:ident $twin:ident $S:ident $Receiver:ty) => {
        impl<$S: $crate::support::rivals::Serves<$Family> + ?Sized>
            $crate::support::rivals::Receives<
                { $crate::support::rivals::key(stringify!($twin)) },
                $Family,
            > for $Receiver
        {
        }
    };
}
pub(crate) use receives;

/// The twin of a marked method for which `#[restrict]` has implemented [`Receives`].
pub struct Own<F, Family>(PhantomData<(F, Family)>);

impl<F, Family> Screened for Own<F, Family> {
    type Family = Family;
}

impl<F: Twin, Family> Twin for Own<F, Family> {
    fn meaning() -> Meaning {
        F::meaning()
    }
}

/// The body of such a twin.
pub fn own<R, M, F, Family>(_: Call<R, M, F>) -> Call<R, M, Own<F, Family>> {
    never()
}

/// A receiver that lookup tries just before that of the method with this [`key`].
pub trait Before<const KEY: u64, Rule, V> {}

macro_rules! rules {
    ($($Rule:ident: $Receiver:ty where [$($bounds:tt)*];)*) => {$(
        /// One of the ways in which a receiver follows another.
        pub struct $Rule;

        impl<const KEY: u64, Family, T: ?Sized> Before<KEY, $Rule, Certain<Family>> for $Receiver
        where
            $($bounds)*
        {
        }
    )*};
}

rules! {
    Borrowing: T where [for<'a> &'a T: Receives<KEY, Family>];
    BorrowingMutably: &T where [for<'a> &'a mut T: Receives<KEY, Family>];
    Dereferencing: &mut T where [T: Deref<Target: Receives<KEY, Family>>];
    // A slice is no receiver by value, so its step starts at `&[T]`.
    Slicing: &mut T where [T: OwnsSlice, for<'a> &'a [()]: Receives<KEY, Family>];
}

/// What lookup goes from to a slice.
pub trait OwnsSlice {}

impl<T, const N: usize> OwnsSlice for [T; N] {}
impl<T> OwnsSlice for Vec<T> {}
impl<T> OwnsSlice for Box<[T]> {}
impl<T> OwnsSlice for std::rc::Rc<[T]> {}
impl<T> OwnsSlice for std::sync::Arc<[T]> {}
impl<T> OwnsSlice for &mut [T] {}
impl<T> OwnsSlice for Start<[T]> {}

/// Puts a step before the receiver `R`, so that even the first one has something before it.
pub struct Start<R: ?Sized>(PhantomData<R>);

impl<R: ?Sized> Deref for Start<R> {
    type Target = R;

    fn deref(&self) -> &R {
        never()
    }
}

/// A call's twin, its receiver and its [`Verdict`]. `__glue_lookup_start` gives the receiver on which the
/// real name is looked up.
pub struct Lookup<F, R: ?Sized, V>(PhantomData<(F, V)>, Slot<R>);

impl<T, M, F> Call<T, M, F> {
    /// It is a method so that nothing more is said about a call that has no twin.
    pub fn __glue_lookup<R: ?Sized, V>(&self, _: Slot<R>, _: Slot<V>) -> Lookup<F, R, V> {
        never()
    }
}

impl<const K: usize, H, R: OwnsSlice>
    Lookup<Standard<SliceMethod, K, H>, &mut R, Certain<SliceMethod>>
{
    /// Leaves out the `&mut`, at which the decoy would be found too soon.
    pub fn __glue_lookup_start<Plain>(self, _: Plain) -> Start<R> {
        never()
    }
}

/// Preferred to [`StartUnscreened`] when it applies.
pub trait StartScreened<R: ?Sized>: Sized {
    /// The start of the real lookup.
    fn __glue_lookup_start<Plain>(self, _: Plain) -> Start<R> {
        never()
    }
}

impl<F: Screened, R: ?Sized> StartScreened<R> for Lookup<F, R, Certain<F::Family>> {}

/// The fallback for [`StartScreened`].
pub trait StartUnscreened {
    /// Its argument, which has an inherent method of the name.
    fn __glue_lookup_start<Plain>(&self, plain: Plain) -> Plain {
        plain
    }
}

impl<F, R: ?Sized> StartUnscreened for Lookup<F, R, Unscreened> {}

/// What can be told about a call.
pub trait Verdict {
    /// Whether the twin is known to stand for the real method.
    const IS_CERTAIN: bool;
}

/// Nothing comes before the method of this family.
pub struct Certain<Family>(PhantomData<Family>);

impl<Family> Verdict for Certain<Family> {
    const IS_CERTAIN: bool = true;
}

/// It cannot be told whether something comes before the twin's method.
pub struct Unscreened;

impl Verdict for Unscreened {
    const IS_CERTAIN: bool = false;
}

/// The result of a decoy.
pub struct Found<Rule, V>(PhantomData<(Rule, V)>);

/// Implemented by [`Found`] alone.
#[diagnostic::on_unimplemented(
    message = "Rust finds another method of this name first, which is not marked",
    label = "a kernel would not call what Rust does",
    note = "put `#[restrict]` on the trait and its impls, rename its method, or write out the `*` or `&` of the receiver that you mean"
)]
pub trait Unrivalled<V> {}

#[diagnostic::do_not_recommend]
impl<Rule, V> Unrivalled<V> for Found<Rule, V> {}
