//! Twins of the methods of tiles, their memory and their barriers.

use std::marker::PhantomData;

use super::{Call, Hint, Standard, ViewMethod};
use crate::bindings::Read;
use crate::description::{Fact, Meaning};
use crate::element::zero;
use crate::support::borrowing::Subscripted;
use crate::support::operators::Indexed;
use crate::support::rivals::{Serves, screen};
use crate::support::slots::never;
use crate::tile::{Lanes, Lengths, TileBarrier, TileStatic, TiledIndex};
use crate::types::Constant;
use crate::{Element, Extent};

/// Hints at the element type `T`, by a value of it.
pub struct ElementOf<T>(PhantomData<T>);

impl<T: Element> Hint for ElementOf<T> {
    fn fact() -> Option<Fact> {
        Some(Fact::Constant(Constant::of(&zero::<T>())))
    }
}

twins! {
    Tile(TileMethod): trait TileTwins [: Sized] {
        Static: Read __amp_tile_static[T: Element, const N: usize](self, _: impl Lengths<N>) -> TileStatic<T, N> => ElementOf<T>;
    }
}

impl<const N: usize> TileTwins for TiledIndex<N> {}

twins! {
    Barrier(BarrierMethod): trait BarrierTwins [: Sized] {
        Wait: Read __amp_wait(self) -> ();
        WaitGlobal: Read __amp_wait_with_global_memory_fence(self) -> ();
        WaitTile: Read __amp_wait_with_tile_static_memory_fence(self) -> ();
        Fence: Read __amp_all_memory_fence(self) -> ();
        FenceGlobal: Read __amp_global_memory_fence(self) -> ();
        FenceTile: Read __amp_tile_static_memory_fence(self) -> ();
    }
}

impl BarrierTwins for TileBarrier {}

twins! {
    Lanes(LanesMethod): trait LanesTwins [] {
        Shuffle: Read __amp_shuffle[T: Element](_: T, _: u32) -> T;
        Ballot: Read __amp_ballot(_: bool) -> u32;
    }
}

impl LanesTwins for Lanes {}

type AsView<R, const K: usize> = Call<R, Read, Standard<ViewMethod, K>>;

// Once it is declared, tile memory is lowered as any view is.
#[doc(hidden)]
impl<T, const N: usize> TileStatic<T, N> {
    pub fn __amp_extent(&self) -> AsView<Extent<N>, { ViewMethod::Extent as usize }> {
        never()
    }

    pub fn __amp_len(&self) -> AsView<usize, { ViewMethod::Len as usize }> {
        never()
    }

    pub fn __amp_is_empty(&self) -> AsView<bool, { ViewMethod::IsEmpty as usize }> {
        never()
    }
}

impl<T, const N: usize> Serves<ViewMethod> for TileStatic<T, N> {}

#[diagnostic::do_not_recommend]
impl<T, const N: usize> Subscripted for TileStatic<T, N> {}

#[diagnostic::do_not_recommend]
impl<T, I, M, const N: usize> Indexed<I, M> for TileStatic<T, N> {
    fn meaning() -> Meaning {
        Meaning::BuiltIn
    }
}

screen! {
    TileMethod: [const N: usize] TiledIndex<N>;
    BarrierMethod: [] TileBarrier;
}
