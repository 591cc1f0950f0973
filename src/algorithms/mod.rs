//! Reductions, scans, sorts and more, on slices, arrays and views.
//!
//! ```
//! use amp::algorithms::{inclusive_scan, reduce, sort};
//! use amp::prelude::*;
//!
//! let mut data = vec![3_u32, 1, 2];
//! sort(&mut data)?;
//! inclusive_scan(&mut data, kernel!(|a: u32, b: u32| a + b))?;
//! assert_eq!(data, [1, 3, 6]);
//! assert_eq!(reduce(&data, 0, kernel!(|a: u32, b: u32| a.max(b)))?, 6);
//! # Ok::<(), amp::Error>(())
//! ```
//!
//! Each runs where a launch that captured its first argument would, and takes the elements in
//! row-major order. An operator must be associative, and need not commute. `docs/algorithms.md`
//! has the rest.

mod axis;
mod block;
mod choice;
mod data;
mod elementwise;
mod errors;
mod histogram;
mod look_back;
mod merge;
mod pairwise;
mod place;
mod products;
mod radix;
mod reduce;
mod rows;
mod scan;
mod select;
mod summaries;
#[cfg(test)]
mod tests;
mod tile;

pub use axis::reduce_axis;
pub use data::{Input, Output};
pub use elementwise::{fill, gather, scatter, transform, transpose};
pub use histogram::{histogram, histogram_even};
pub use merge::sort_by;
pub use products::{dot, matrix_product};
pub use radix::{sort, sort_pairs};
pub use reduce::{Sequence, map_reduce, reduce};
pub use scan::{exclusive_scan, inclusive_scan};
pub use select::{copy_if, partition, unique, unique_by};
pub use summaries::{all, any, count, max, max_position, min, min_position, sum};
pub use tile::{tile_exclusive_scan, tile_inclusive_scan, tile_reduce};
