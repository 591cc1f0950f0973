//! What the macros' output names.
#![expect(unsafe_code, reason = "passes on the contract of a launch")]

use std::any::{TypeId, type_name};
use std::marker::PhantomData;
use std::mem::ManuallyDrop;

use amp_core::description::{Description, Function};
use amp_core::domain::{Item, Space};
use amp_core::support::captured::Described;
pub use amp_core::support::names::*;
pub use amp_runtime::launch::Site;

pub use crate::__borrow_by_mode as borrow_by_mode;
use crate::{AcceleratorView, Array, ArrayView, ArrayViewMut, Extent, Index, Result};

/// The traits that a shadow imports.
pub mod in_scope {
    pub use amp_core::support::names::in_scope::*;
    #[cfg(feature = "num-complex")]
    pub use amp_math::complex::ComplexTwins as _;
}

/// The view that a launch names; as an argument, it may have any number of `&`s.
#[inline]
pub fn on_view(view: &AcceleratorView) -> Option<&AcceleratorView> {
    Some(view)
}

/// The closure that describes a kernel's code. Its type tells apart the instantiations of a generic
/// kernel. This and [`HostCopy`] have smaller vtables than `Fn`, which every kernel would compile.
pub trait Code {
    /// The closure's type.
    fn key(&self) -> TypeId;

    /// The name of the closure's type, and what it returns.
    fn describe(&self) -> (&'static str, Function);
}

impl<F: Fn() -> Function> Code for F {
    fn key(&self) -> TypeId {
        typeid::of::<F>()
    }

    fn describe(&self) -> (&'static str, Function) {
        (type_name::<F>(), self())
    }
}

/// The closure that `host` runs.
pub trait HostCopy: Sync {
    /// Calls it.
    fn run(&self, chunk: &Chunk);
}

/// A closure that is compiled for each set of instructions if `IS_COPIED`.
pub struct Copies<F, const IS_COPIED: bool>(F);

/// A closure that is compiled once.
#[inline(always)]
pub fn one_copy<F: Fn(&Chunk, RunMode)>(closure: F) -> Copies<F, false> {
    Copies(closure)
}

/// A closure that is compiled with checks, and without them for each set of instructions.
#[inline(always)]
pub fn many_copies<F: Fn(&Chunk, RunMode)>(closure: F) -> Copies<F, true> {
    Copies(closure)
}

impl<F: Fn(&Chunk, RunMode) + Sync, const IS_COPIED: bool> HostCopy for Copies<F, IS_COPIED> {
    fn run(&self, chunk: &Chunk) {
        if IS_COPIED {
            chunk.run(&self.0);
        } else {
            self.0(chunk, RunMode::Checked);
        }
    }
}

/// A launch's bindings, which are made and dropped out of line so that no kernel compiles that.
pub struct Binder<'a>(pub ManuallyDrop<Bindings<'a>>);

impl Binder<'_> {
    /// Nothing is bound yet.
    #[inline(never)]
    #[expect(clippy::new_without_default, reason = "only the macro makes one")]
    pub fn new() -> Self {
        Self(ManuallyDrop::default())
    }
}

impl Drop for Binder<'_> {
    #[inline(never)]
    fn drop(&mut self) {
        // SAFETY: it is not used again.
        unsafe { ManuallyDrop::drop(&mut self.0) }
    }
}

/// A kernel's code and captures.
pub type Parts<'a> = (&'a dyn Code, &'a [&'a dyn Described]);

/// A function's name, without its generic arguments if they would swamp it.
fn abridged(mut name: String) -> String {
    const MOST_BYTES: usize = 40;
    let mut depth = 0;
    let start = name.replace("->", "--").rfind(|c| {
        depth += i32::from(c == '>') - i32::from(c == '<');
        depth == 0
    });
    if let Some(start) = start.filter(|&start| name.len() - start > MOST_BYTES) {
        name.replace_range(start.., "<..>");
    }
    name
}

/// What the compiler is told about a kernel whose items are of type `I`.
pub fn describe<I: Item<N>, const N: usize>((code, captures): Parts<'_>) -> Description {
    let (name, function) = code.describe();
    let captures = captures.iter().map(|capture| capture.describe()).collect();
    Description {
        name: abridged(name.replace("::{{closure}}", "")),
        function,
        captures,
        item: I::KIND,
        rank: N,
    }
}

/// Launches a kernel.
///
/// # Safety
///
/// `parts` must mirror `host` and `bindings`.
#[inline(never)]
pub unsafe fn run<I: Item<N>, const N: usize>(
    site: &'static Site,
    view: Option<&AcceleratorView>,
    space: &Space<I, N>,
    bindings: &Bindings<'_>,
    parts: Parts<'_>,
    host: &dyn HostCopy,
) -> Result<()> {
    let (describe, host) = (|| describe::<I, N>(parts), |chunk: &Chunk| host.run(chunk));
    let key = parts.0.key();
    // SAFETY: passed on from the caller.
    space.with_grid(|grid| unsafe {
        amp_runtime::launch::launch(site, key, &describe, view, grid, bindings, &host)
    })
}

/// The subscript that borrows a capture in mode `M`; see [`InMode`].
pub struct ByMode<M>(PhantomData<M>);

impl ByMode<Read> {
    /// The weakest mode.
    pub const READ: Self = Self(PhantomData);
}

impl<M: Mode> ByMode<M> {
    /// Allows for the method whose twin is in the slot.
    #[inline]
    pub fn or<Other: Mode, F>(self, _: Slot<(Other, F)>) -> ByMode<M::Or<Other>> {
        ByMode(PhantomData)
    }
}

/// Lets a type take a [`ByMode`] subscript: `borrow_by_mode!([generics,] Type where bounds)`.
#[doc(hidden)]
#[macro_export]
macro_rules! __borrow_by_mode {
    ([$($generics:tt)*] $ty:ty $(where $($bounds:tt)*)?) => {
        $crate::__borrow_by_mode!(@mode Read [$($generics)*] $ty $(where $($bounds)*)?);
        $crate::__borrow_by_mode!(@mode Write [$($generics)*] $ty $(where $($bounds)*)?);

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> ::core::ops::IndexMut<$crate::__private::ByMode<$crate::__private::Write>>
            for $ty $(where $($bounds)*)?
        {
            #[inline]
            fn index_mut(&mut self, _: $crate::__private::ByMode<$crate::__private::Write>) -> &mut Self::Output {
                $crate::__private::InMode::new_mut(self)
            }
        }
    };
    (@mode $Mode:ident [$($generics:tt)*] $ty:ty $(where $($bounds:tt)*)?) => {
        #[doc(hidden)]
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> ::core::ops::Index<$crate::__private::ByMode<$crate::__private::$Mode>>
            for $ty $(where $($bounds)*)?
        {
            type Output = $crate::__private::InMode<$crate::__private::$Mode, Self>;

            #[inline]
            fn index(&self, _: $crate::__private::ByMode<$crate::__private::$Mode>) -> &Self::Output {
                $crate::__private::InMode::new(self)
            }
        }
    };
}

__borrow_by_mode!([T][T]);
__borrow_by_mode!([T] Vec<T>);
__borrow_by_mode!([const N: usize] Index<N>);
__borrow_by_mode!([const N: usize] Extent<N>);
__borrow_by_mode!([T: Element, const N: usize] Array<T, N>);
__borrow_by_mode!([T: Element, const N: usize] ArrayView<'_, T, N>);
__borrow_by_mode!([T: Element, const N: usize] ArrayViewMut<'_, T, N>);
#[cfg(feature = "ndarray")]
__borrow_by_mode!([T, D: ndarray::Dimension] ndarray::ArrayRef<T, D>);
#[cfg(feature = "ndarray")]
__borrow_by_mode!([S: ndarray::Data, D: ndarray::Dimension] ndarray::ArrayBase<S, D>);
