//! What a failed launch does to the arrays and views that it captures.

use amp_compiler::{Likeness, Numbers};
use amp_core::bindings::{Access, Binding, Bindings};
use amp_core::domain::Grid;

use super::captures::{Captured, window_of};
use super::site::Instance;
use crate::error::Error;

/// Poisons all that the launch should have written. Its plan is no guide to that: it leaves out
/// whatever comes after a check that is sure to fail.
#[cold]
pub(super) fn poison(known: Option<(&Instance, Grid<'_>)>, bindings: &Bindings<'_>, error: &Error) {
    let buffers = bindings.buffers();
    let is_at_stake =
        |binding: &Binding<'_>| binding.access == Access::Write && window_of(binding).is_some();
    if !buffers.iter().any(is_at_stake) {
        return;
    }
    let lens = Vec::from_iter(buffers.iter().map(|binding| Captured::of(binding).len()));
    let intended = known
        .filter(|(instance, grid)| instance.likeness != Likeness::Doubtful && grid.size().is_some())
        .and_then(|(instance, grid)| {
            instance.planner.intended_writes(Numbers {
                grid,
                words: bindings.words(),
                lens: &lens,
            })
        });
    for (index, binding) in buffers
        .iter()
        .enumerate()
        .filter(|(_, binding)| is_at_stake(binding))
    {
        let elements = intended
            .as_ref()
            .map_or(0..lens[index], |written| written[index].clone());
        let positions = Captured::of(binding).positions(&elements);
        window_of(binding)
            .into_iter()
            .for_each(|window| window.poison_within(&positions, error));
    }
}
