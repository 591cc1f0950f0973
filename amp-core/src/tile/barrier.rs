use std::panic::Location;

use super::crew::{self, Meeting};
use crate::Element;

/// Where the items of a tile wait for each other.
///
/// Every item of the tile must reach the same wait. A wait that hangs on an item's own index is
/// refused at the launch, and one that hangs on a value in memory is checked as the kernel runs.
/// Nothing makes one tile wait for another.
#[doc(alias = "tile_barrier")]
#[derive(Clone, Copy, Debug)]
pub struct TileBarrier(pub(super) ());

// On the host a tile's items take turns on one thread, so every access is ordered already.
impl TileBarrier {
    /// Waits for the whole tile. Each item then sees what the others wrote before, to tile memory
    /// and to captured containers.
    #[doc(alias = "wait_with_all_memory_fence")]
    #[inline]
    #[track_caller]
    pub fn wait(self) {
        crew::meet(Meeting::Source(Location::caller()));
    }

    /// As [`wait`](Self::wait), but orders only accesses to captured containers.
    #[inline]
    #[track_caller]
    pub fn wait_with_global_memory_fence(self) {
        self.wait();
    }

    /// As [`wait`](Self::wait), but orders only accesses to tile memory.
    #[inline]
    #[track_caller]
    pub fn wait_with_tile_static_memory_fence(self) {
        self.wait();
    }

    /// Keeps the tile from seeing this item's later accesses before its earlier ones. It does not
    /// wait, so not every item need call it.
    #[inline]
    pub fn all_memory_fence(self) {}

    /// As [`all_memory_fence`](Self::all_memory_fence), for captured containers only.
    #[inline]
    pub fn global_memory_fence(self) {}

    /// As [`all_memory_fence`](Self::all_memory_fence), for tile memory only.
    #[inline]
    pub fn tile_static_memory_fence(self) {}
}

/// The two exchanges from which all that a subgroup does is made.
#[derive(Debug)]
pub struct Lanes;

impl Lanes {
    /// The `offer` of the item in `lane`, which the subgroup must have.
    #[inline]
    #[track_caller]
    pub fn shuffle<T: Element>(offer: T, lane: u32) -> T {
        crew::exchange(Meeting::Source(Location::caller()), offer, |offers| {
            offers[lane as usize]
        })
    }

    /// A bit for each lane's `vote`.
    #[inline]
    #[track_caller]
    pub fn ballot(vote: bool) -> u32 {
        crew::exchange(Meeting::Source(Location::caller()), vote, |votes| {
            votes
                .iter()
                .rfold(0, |all, &vote| all << 1 | u32::from(vote))
        })
    }
}
