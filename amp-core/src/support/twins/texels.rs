//! The twins of the methods that textures are built on.

use crate::Subscript;
use crate::texels::Texels;

twins! {
    Texels(TexelsMethod): trait TexelsTwins [<const N: usize>: Texels<N>] {
        Fetch: Read __amp_fetch(&self, _: [u32; N]) -> Self::Texel;
        Components: Read __amp_components_of[S: Subscript<N>](&self, _: S) -> [usize; N];
    }
}

impl<T: Texels<N>, const N: usize> TexelsTwins<N> for T {}
