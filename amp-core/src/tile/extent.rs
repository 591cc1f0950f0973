use std::array;

use crate::Extent;

/// An [`Extent`] cut into tiles of one shape. It counts items, not tiles.
///
/// A launch needs each length to be a multiple of the tile's; [`pad`](Self::pad) and
/// [`truncate`](Self::truncate) make it so.
///
/// ```
/// # use amp_core::Extent;
/// let tiled = Extent::new([100, 30]).tile([16, 16]);
/// assert_eq!(tiled.pad().extent(), Extent::new([112, 32]));
/// assert_eq!(tiled.truncate().extent(), Extent::new([96, 16]));
/// ```
#[doc(alias = "tiled_extent")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TiledExtent<const N: usize> {
    extent: Extent<N>,
    tile: Extent<N>,
}

/// Why a [`TiledExtent`] cannot be launched.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadTiling {
    /// The tile has this extent, in which a length is zero.
    #[error("a tile of {0:?} has no items")]
    Empty(Vec<usize>),
    /// Some items would be left over.
    #[error(
        "the extent {extent:?} cannot be cut into tiles of {tile:?}: {} is not a multiple of {}; use `pad()` or `truncate()`",
        extent[*dimension], tile[*dimension]
    )]
    Uneven {
        /// The domain's lengths.
        extent: Vec<usize>,
        /// The tile's.
        tile: Vec<usize>,
        /// The first that does not divide.
        dimension: usize,
    },
}

impl<const N: usize> Extent<N> {
    /// The same items, in tiles of this shape.
    #[doc(alias = "tile_with_dynamic")]
    #[inline]
    pub fn tile(self, tile: impl Into<Self>) -> TiledExtent<N> {
        TiledExtent {
            extent: self,
            tile: tile.into(),
        }
    }
}

impl<const N: usize> TiledExtent<N> {
    /// The lengths of the whole domain.
    #[inline]
    pub fn extent(self) -> Extent<N> {
        self.extent
    }

    /// The lengths of one tile.
    #[doc(alias("get_tile_extent", "tile_dim"))]
    #[inline]
    pub fn tile_extent(self) -> Extent<N> {
        self.tile
    }

    /// How many whole tiles there are in each dimension.
    #[inline]
    pub fn tiles(self) -> Extent<N> {
        self.each(|len, tile| len.checked_div(tile).unwrap_or(0))
    }

    /// Rounds each length up to whole tiles. The extra items run, so the kernel has to guard its
    /// subscripts, and still reach every barrier.
    #[must_use]
    #[inline]
    pub fn pad(self) -> Self {
        // One that cannot be rounded stays uneven, and its launch says so.
        let extent = self.each(|len, tile| len.checked_next_multiple_of(tile).unwrap_or(len));
        Self { extent, ..self }
    }

    /// Rounds each length down to whole tiles.
    #[must_use]
    #[inline]
    pub fn truncate(self) -> Self {
        let extent = self.each(|len, tile| len - len.checked_rem(tile).unwrap_or(0));
        Self { extent, ..self }
    }

    fn each(self, combine: impl Fn(usize, usize) -> usize) -> Extent<N> {
        Extent::new(array::from_fn(|k| combine(self.extent[k], self.tile[k])))
    }

    pub(crate) fn check(self) -> Result<(), BadTiling> {
        let (extent, tile) = (self.extent.to_array(), self.tile.to_array());
        if tile.contains(&0) {
            return Err(BadTiling::Empty(tile.into()));
        }
        match (0..N).find(|&k| !extent[k].is_multiple_of(tile[k])) {
            Some(dimension) => Err(BadTiling::Uneven {
                extent: extent.into(),
                tile: tile.into(),
                dimension,
            }),
            None => Ok(()),
        }
    }
}
