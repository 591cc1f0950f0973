//! What has to run for a tile to follow its [`Spine`].

use super::dead_code::needed_by;
use crate::analysis::{Spine, Spread, Uniformity};
use crate::ir::Kernel;

/// For each position, whether the statement there is on the spine or computes something uniform
/// that the spine depends on.
pub(super) fn steering(
    kernel: &Kernel,
    spine: &Spine<'_>,
    uniformity: &Uniformity<'_>,
) -> Vec<bool> {
    let mut roots: Vec<_> = spine.members().map(|(position, _)| position).collect();
    roots.extend(uniformity.uniform_jumps());
    needed_by(kernel, roots, |operand| {
        uniformity.spread(operand) == Spread::Uniform
    })
}
