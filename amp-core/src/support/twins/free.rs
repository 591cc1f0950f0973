//! Twins of the free functions of `std`.

use super::Length;
use crate::support::operators::Primitive;

twins! {
    Free(FreeFunction): trait FreeTwins [] {
        Swap: Read __amp_swap[T](_: &mut T, _: &mut T) -> ();
        Replace: Read __amp_replace[T](_: &mut T, _: T) -> T;
        FromFn: Read __amp_from_fn[T, const N: usize, F: FnMut(usize) -> T](_: F) -> [T; N] => Length<N>;
        Min: Read __amp_min[T: Primitive](_: T, _: T) -> T;
        Max: Read __amp_max[T: Primitive](_: T, _: T) -> T;
    }
}

impl FreeTwins for () {}
