//! Short vectors, floats that are held to a range, and textures.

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
