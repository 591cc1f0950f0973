//! Builds into a kernel what its variant fixes.

use crate::ir::{self, Action, Constant, Expression, Kernel, ParameterId, usize};
use crate::schedule::Tile;

/// Gives these parameters these bits.
pub(crate) fn fix_parameters(mut kernel: Kernel, fixed: &[(ParameterId, u64)]) -> Kernel {
    ir::for_each_mut(&mut kernel.body, &mut |statement| {
        if let Action::Let(_, expression) = &mut statement.action
            && let Expression::Parameter(id) = *expression
            && let Some(&(_, bits)) = fixed.iter().find(|(fixed, _)| *fixed == id)
        {
            let ty = kernel.parameters[id].ty;
            *expression = Expression::same_as(Constant::from_bits(ty, bits).into(), ty);
        }
    });
    kernel
}

/// Gives tiles their shape, and their memory its size.
pub(crate) fn fix_tile(mut kernel: Kernel, tile: &Tile) -> Kernel {
    let outer_rank = kernel.outer_rank();
    ir::for_each_mut(&mut kernel.body, &mut |statement| {
        if let Action::Let(_, expression) = &mut statement.action
            && let Expression::TileExtent(k) = *expression
        {
            *expression = Expression::Cast(usize(tile.extent[k - outer_rank]));
        }
    });
    let buffers = kernel.buffers.entries_mut().iter_mut();
    for (memory, fixed) in buffers
        .filter_map(|buffer| buffer.tile.as_mut())
        .zip(&tile.memory)
    {
        *memory = *fixed;
    }
    kernel
}
