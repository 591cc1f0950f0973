//! What the macros' output names.
#![expect(unsafe_code, reason = "passes on the contract of a launch")]

use std::any::type_name;
use std::marker::PhantomData;

pub use amp_core::bindings::{Access, Bindings, Codec, Mode, Read, Words, Write};
pub use amp_core::capture::{Capture, CaptureType};
pub use amp_core::container::Writable;
pub use amp_core::description::{Declaration, Fact, Meaning};
use amp_core::description::{Description, Function};
pub use amp_core::domain::{Chunk, Domain};
use amp_core::domain::{Item, Space};
pub use amp_core::element::push_absent;
pub use amp_core::layout::{Layout, Record, RecordLayout};
pub use amp_core::support::borrowing::{InMode, NotWritten, Subscripted};
pub use amp_core::support::captured::{Borrow, Origin};
pub use amp_core::support::kernel::{Kernel, enclose, enclose_moved};
pub use amp_core::support::operators::{
    Compare, Defaulted, Indexed, Operator, compare_variants, constant_default, op,
};
pub use amp_core::support::slots::{Declared, Slot, fact, never, see};
pub use amp_core::support::twins::free::FreeTwins;
pub use amp_core::support::twins::generic::AnyTwins;
pub use amp_core::support::twins::{
    Call, Never, Restricted, Twin, UnmarkedFunction, in_scope, marked, marked_operator,
};
pub use amp_core::types::{Field, TypeKind, Variant, VariantName};
pub use amp_core::{Element, Scalar, capture_as_element};
pub use amp_runtime::launch::Site;

pub use crate::__borrow_by_mode as borrow_by_mode;
use crate::{AcceleratorView, Array, ArrayView, ArrayViewMut, Extent, Index, Result};

/// The view that a launch names; as an argument, it may have any number of `&`s.
#[inline(always)]
pub fn on_view(view: &AcceleratorView) -> Option<&AcceleratorView> {
    Some(view)
}

/// Launches a kernel. The type of `describe` tells apart the instantiations of a generic one.
///
/// # Safety
///
/// `describe` must mirror `host` and `bindings`.
#[inline]
pub unsafe fn run<I: Item<N>, const N: usize, D: Fn() -> (Function, Vec<CaptureType>)>(
    site: &'static Site,
    view: Option<&AcceleratorView>,
    space: &Space<I, N>,
    bindings: &Bindings<'_>,
    describe: &D,
    host: &(dyn Fn(&Chunk) + Sync),
) -> Result<()> {
    let describe = || {
        let (function, captures) = describe();
        let name = type_name::<D>().replace("::{{closure}}", "");
        Description {
            name,
            function,
            captures,
            item: I::KIND,
            rank: N,
        }
    };
    // SAFETY: passed on from the caller.
    unsafe {
        amp_runtime::launch::launch(
            site,
            typeid::of::<D>(),
            &describe,
            view,
            space.grid(),
            bindings,
            host,
        )
    }
}

/// The subscript that borrows a capture in mode `M`; see [`InMode`].
pub struct ByMode<M>(PhantomData<M>);

impl ByMode<Read> {
    /// The weakest mode.
    pub const READ: Self = Self(PhantomData);
}

impl<M: Mode> ByMode<M> {
    /// Allows for the method whose twin is in the slot.
    #[inline(always)]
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
            #[inline(always)]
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

            #[inline(always)]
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
