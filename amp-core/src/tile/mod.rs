//! Tiles: groups of items that share memory and can wait for each other.

mod barrier;
pub mod crew;
mod extent;
mod index;
mod memory;

pub use barrier::{Lanes, TileBarrier};
pub use extent::{BadTiling, TiledExtent};
pub use index::TiledIndex;
pub use memory::{Lengths, TileStatic, declared_at};

/// The items in a subgroup, on every accelerator. A tile's last subgroup may have fewer.
pub const SUBGROUP_SIZE: usize = 32;
