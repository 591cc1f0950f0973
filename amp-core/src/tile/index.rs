use super::{Lengths, TileBarrier, TileStatic, crew};
use crate::domain::{Item, ItemKind};
use crate::index::for_dimensions;
use crate::{Element, Extent, Index};

/// An item of a [`TiledExtent`](super::TiledExtent). As a subscript it stands for `global`.
///
/// ```
/// use amp::prelude::*;
///
/// // Each tile reverses its own elements.
/// let mut data = [1, 2, 3, 4, 5, 6];
/// parallel_for_each!(Extent::new([6]).tile([3]), |t| {
///     let mut shared = t.tile_static::<i32, 1>(3);
///     shared[t.local] = data[t.global[0]];
///     t.barrier.wait();
///     data[t.global[0]] = shared[2 - t.local[0]];
/// })?;
/// assert_eq!(data, [3, 2, 1, 6, 5, 4]);
/// # Ok::<(), amp::Error>(())
/// ```
#[doc(alias = "tiled_index")]
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TiledIndex<const N: usize> {
    /// Its position in the domain: `tile_origin + local`.
    pub global: Index<N>,
    /// Its position in its tile.
    pub local: Index<N>,
    /// Its tile's position among the tiles.
    pub tile: Index<N>,
    /// The position in the domain of its tile's first item.
    pub tile_origin: Index<N>,
    /// The lengths of its tile.
    #[doc(alias = "tile_dim")]
    pub tile_extent: Extent<N>,
    /// Where the items of its tile wait for each other.
    pub barrier: TileBarrier,
}

impl<const R: usize> TiledIndex<R> {
    /// Memory that the items of this tile share, which starts zeroed.
    ///
    /// Each call written in the source stands for one instance in each tile, however often it runs,
    /// so a loop or a helper finds what it left there. Its lengths must be known at the launch.
    #[inline]
    pub fn tile_static<T: Element, const N: usize>(
        self,
        extent: impl Lengths<N>,
    ) -> TileStatic<T, N> {
        TileStatic::declared(extent.to_extent())
    }
}

impl<const N: usize> Item<N> for TiledIndex<N> {
    const KIND: ItemKind = ItemKind::Tiled;

    #[inline]
    fn at(tile: [usize; N]) -> Self {
        let (local, tile_extent) = crew::start_item::<N>();
        let (mut origin, mut global) = (tile, local.0);
        for_dimensions!(k in 0..N => {
            origin[k] *= tile_extent.0[k];
            global[k] += origin[k];
        });
        Self {
            global: Index(global),
            local,
            tile: Index(tile),
            tile_origin: Index(origin),
            tile_extent,
            barrier: TileBarrier(()),
        }
    }
}
