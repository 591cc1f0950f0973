//! Twins of the methods that make one view from another, or from a slice.

use std::marker::PhantomData;

use super::Hint;
use crate::container::{View, Writable};
use crate::description::Fact;
use crate::reshape::{Projection, check_bits};
use crate::support::rivals::screen;
use crate::tile::Lengths;
use crate::types::Type;
use crate::{Element, Extent, Subscript};

/// An array or view of rank `N`, and the types of `amp-runtime` that its methods give.
pub trait Shaped<const N: usize>: View {
    type Error;
    type Shared<U: Element, const M: usize>;
    type Exclusive<U: Element, const M: usize>;
}

twins! {
    Shape(ShapeMethod): trait ShapeTwins [<const N: usize>: Shaped<N>] {
        View: Read __amp_view(&self) -> Self::Shared<Self::Element, N> [where Self: Writable];
        ViewMut: Write __amp_view_mut(&mut self) -> Self::Exclusive<Self::Element, N> [where Self: Writable];
        Section: Read __amp_section(&self, _: impl Subscript<N>, _: impl Lengths<N>) -> Result<Self::Shared<Self::Element, N>, Self::Error>;
        SectionMut: Write __amp_section_mut(&mut self, _: impl Subscript<N>, _: impl Lengths<N>) -> Result<Self::Exclusive<Self::Element, N>, Self::Error> [where Self: Writable];
        SplitAt: Read __amp_split_at(&self, _: usize, _: usize) -> Result<(Self::Shared<Self::Element, N>, Self::Shared<Self::Element, N>), Self::Error>;
        SplitAtMut: Write __amp_split_at_mut(&mut self, _: usize, _: usize) -> Result<(Self::Exclusive<Self::Element, N>, Self::Exclusive<Self::Element, N>), Self::Error> [where Self: Writable];
        Project: Read __amp_project[const M: usize](&self, _: impl Subscript<1>) -> Result<Self::Shared<Self::Element, M>, Self::Error> [where Extent<N>: Projection<M>];
        ProjectMut: Write __amp_project_mut[const M: usize](&mut self, _: impl Subscript<1>) -> Result<Self::Exclusive<Self::Element, M>, Self::Error> [where Self: Writable, Extent<N>: Projection<M>];
        ViewAs: Read __amp_view_as[const M: usize](&self, _: impl Lengths<M>) -> Result<Self::Shared<Self::Element, M>, Self::Error>;
        ViewAsMut: Write __amp_view_as_mut[const M: usize](&mut self, _: impl Lengths<M>) -> Result<Self::Exclusive<Self::Element, M>, Self::Error> [where Self: Writable];
        Reinterpret: Read __amp_reinterpret_as[U: Element](&self) -> Result<Self::Shared<U, 1>, Self::Error> => Reinterpreted<Self::Element, U>;
        ReinterpretMut: Write __amp_reinterpret_as_mut[U: Element](&mut self) -> Result<Self::Exclusive<U, 1>, Self::Error> [where Self: Writable] => Reinterpreted<Self::Element, U>;
    }
}

impl<V: Shaped<N>, const N: usize> ShapeTwins<N> for V {}

screen! {
    ShapeMethod: [V: View] V;
}

/// A view that is made from a slice.
pub trait Viewing<const N: usize>: Shaped<N> + Sized {
    type Data;
}

twins! {
    Viewing(ViewingMethod): trait ViewingTwins [<const N: usize>: Viewing<N>] {
        New: Read __amp_new(_: impl Lengths<N>, _: Self::Data) -> Result<Self, Self::Error>;
    }
}

impl<V: Viewing<N>, const N: usize> ViewingTwins<N> for V {}

/// Hints at the type `U` that elements of type `T` are taken for.
pub struct Reinterpreted<T, U>(PhantomData<(T, U)>);

impl<T: Element, U: Element> Hint for Reinterpreted<T, U> {
    fn fact() -> Option<Fact> {
        let target = check_bits::<T, U>().map(|()| (Type::of::<U>(), align_of::<U>()));
        Some(Fact::Reinterpretation(target))
    }
}
