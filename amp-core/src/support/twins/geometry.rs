//! Twins of the methods of indices, extents, arrays and views.

use crate::container::View;
use crate::support::rivals::screen;
use crate::{Extent, Index, Subscript};

twins! {
    Components(ComponentsMethod): trait ComponentsTwins [<const N: usize>: Sized] {
        New: Read __amp_new(_: [usize; N]) -> Self;
        ToArray: Read __amp_to_array(self) -> [usize; N];
        Size: Read __amp_size(self) -> usize [where Self: Lengths];
        Contains: Read __amp_contains[S: Subscript<N>](self, _: S) -> bool [where Self: Lengths];
    }
}

/// An extent, and not an index.
pub trait Lengths {}

impl<const N: usize> Lengths for Extent<N> {}

impl<const N: usize> ComponentsTwins<N> for Index<N> {}
impl<const N: usize> ComponentsTwins<N> for Extent<N> {}

twins! {
    View(ViewMethod): trait ViewTwins [: View] {
        Extent: Read __amp_extent(&self) -> Self::Extent;
        Len: Read __amp_len(&self) -> usize;
        IsEmpty: Read __amp_is_empty(&self) -> bool;
    }
}

impl<V: View + ?Sized> ViewTwins for V {}

/// An array of `ndarray`'s.
pub trait Dimensioned {
    type Pattern;
}

twins! {
    Dimension(DimensionMethod): trait DimensionTwins [: Dimensioned] {
        Dim: Read __amp_dim(&self) -> Self::Pattern;
        Rows: Read __amp_nrows(&self) -> usize [where Self: Dimensioned<Pattern = (usize, usize)>];
        Columns: Read __amp_ncols(&self) -> usize [where Self: Dimensioned<Pattern = (usize, usize)>];
    }
}

impl<A: Dimensioned + ?Sized> DimensionTwins for A {}

screen! {
    ComponentsMethod: [const N: usize] Index<N>, [const N: usize] Extent<N>;
    ViewMethod: [V: View + ?Sized] V;
}
