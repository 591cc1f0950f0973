//! Short vectors, floats that are held to a range, and textures.
//!
//! A vector's operators work on each component, with a vector or a scalar on either side; `==` gives
//! one `bool`. A swizzle such as `zyx` or `bgr` picks distinct components, and `set_zyx` assigns to
//! them. The components lie side by side, with no padding.
//!
//! ```
//! use amp::graphics::Float3;
//! use amp::prelude::*;
//!
//! let mut points = [Float3::new(3.0, 0.0, 4.0); 2];
//! parallel_for_each!(2, |i| points[i] = points[i].zyx() * 2.0 / points[i].length())?;
//! assert_eq!(points[0], Float3::new(1.6, 0.0, 1.2));
//! # Ok::<(), amp::Error>(())
//! ```

mod levels;
mod sampler;
mod texel;
mod texture;
mod texture_view;

pub use amp_math::vectors::*;
pub use amp_math::{Norm, Unorm};
pub use sampler::{AddressMode, Coordinates, FilterMode, Sampler};
pub use texel::{Channel, Filtered, Norm8, Norm16, Rgba8, Texel, Unorm8, Unorm16};
pub use texture::{Texture, TextureViewMut};
pub use texture_view::TextureView;
