//! Transformations of the IR, one to a file. None changes a result or loses an error.

mod arrays;
mod checks;
mod constants;
mod converge;
mod dead_code;
mod deal;
mod flags;
mod peephole;
mod scopes;
mod selects;
mod serialise;
mod simplify;
mod steering;
mod structure;
mod tiles;
mod widen;

pub(crate) use checks::{keep_only_reports, without_overflow_checks};
pub(crate) use constants::{fix_parameters, fix_tile};
pub(crate) use converge::converge;
pub(crate) use dead_code::{Keep, remove_dead_code};
pub(crate) use deal::deal_items;
pub(crate) use flags::replace_jumps_with_flags;
pub(crate) use serialise::serialise;

use crate::CompilerBug;
use crate::ir::{self, Kernel};

/// Each pass opens chances for the others, but after this many rounds few are left.
const MAX_ROUNDS: usize = 6;

/// A pass that needs to be told nothing, with its name.
pub(crate) type Pass = (&'static str, fn(Kernel) -> Kernel);

/// One round of [`clean_up`], before dead code is removed.
pub(crate) const CLEAN_UP: [Pass; 4] = [
    ("tidying jumps", structure::tidy_jumps),
    ("splitting arrays", arrays::split_arrays),
    ("making selects", selects::make_selects),
    ("simplifying", simplify::simplify),
];

/// `kernel`, if `stage` has left it valid.
pub(crate) fn validated(kernel: Kernel, stage: &'static str) -> Result<Kernel, CompilerBug> {
    ir::validate(&kernel, stage).map(|()| kernel)
}

/// Removes the clutter that lowering and the other passes leave.
pub(crate) fn clean_up(mut kernel: Kernel, keep: Keep) -> Result<Kernel, CompilerBug> {
    let size = |kernel: &Kernel| {
        (
            ir::statements(&kernel.body).count(),
            ir::depth(&kernel.body),
        )
    };
    for _ in 0..MAX_ROUNDS {
        let before = size(&kernel);
        for (stage, pass) in CLEAN_UP {
            kernel = validated(pass(kernel), stage)?;
        }
        kernel = validated(remove_dead_code(kernel, keep), "removing dead code")?;
        if size(&kernel) == before {
            break;
        }
    }
    Ok(kernel)
}
