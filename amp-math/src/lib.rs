//! The math functions and short vectors of `amp`. Most are marked functions, so one body serves the
//! host and the devices. Programs depend on `amp-rs`, which re-exports them.

// The macros' output names these through `::amp`.
extern crate self as amp;
use amp_core::Element;
use amp_core::support::names as __private;
#[allow(
    clippy::single_component_path_imports,
    reason = "makes it a member of the crate"
)]
use num_traits;

pub mod bits;
#[cfg(feature = "num-complex")]
#[doc(hidden)]
pub mod complex;
pub mod direct3d;
pub mod fast_math;
mod inverse;
mod library;
mod norm;
pub mod precise_math;
pub mod vectors;

pub use norm::{Norm, Unorm};
pub use vectors::{Vec2, Vec3, Vec4};
