//! Lets the last work-group of a dimension overlap the one before, so that no item is left over.
//!
//! An item that is left to the frame shares no loads, and waits for each in turn, which a long loop
//! makes costly. An item in an overlap runs twice instead. Its second run is kept away from the
//! buffers that the kernel writes: its stores do nothing, and its loads give zero.

use std::collections::HashSet;

use crate::ir::{
    self, Action, Address, Binary, BufferId, Builder, Comparison, Constant, Expression, Kernel,
    Operand, usize,
};
use crate::schedule::{Axis, Stretch};

fn buffer_of(action: &Action) -> Option<BufferId> {
    match action.address()? {
        Address::Buffer { buffer, .. } => Some(*buffer),
        _ => None,
    }
}

/// A test for the accesses that a second run must not make.
fn is_guarded(kernel: &Kernel) -> impl Fn(&Action) -> bool + use<> {
    let stores = ir::actions(&kernel.body).filter(|action| matches!(action, Action::Store(..)));
    let written: HashSet<_> = stores
        .filter_map(buffer_of)
        .filter(|&buffer| kernel.buffers[buffer].tile.is_none())
        .collect();
    move |action| buffer_of(action).is_some_and(|buffer| written.contains(&buffer))
}

/// Whether a second run ends and has no effect, whatever it loads; and its loops need no guard.
pub(crate) fn suits_overlap(kernel: &Kernel) -> bool {
    let (is_guarded, actions) = (is_guarded(kernel), || ir::actions(&kernel.body));
    actions().any(|action| matches!(action, Action::Loop { .. }))
        && actions().all(|action| match action {
            Action::Loop { counter, body, .. } => {
                counter.is_some_and(|counter| counter.turns().is_some())
                    && !ir::actions(body).any(&is_guarded)
            }
            Action::Check(..) | Action::Fail(_) | Action::Atomic(_) | Action::Print(_) => false,
            _ => true,
        })
}

/// Gives the kernel a last coordinate, `is_first_run`, which is zero in a second run.
pub(super) fn guard(kernel: Kernel, is_first_run: usize) -> Kernel {
    let (is_guarded, rank) = (is_guarded(&kernel), is_first_run + 1);
    Builder::rewrite(Kernel { rank, ..kernel }, |builder, _, action| {
        if !is_guarded(&action) {
            return builder.push(action);
        }
        let flag = builder.define(Expression::Coordinate(is_first_run), ir::Scalar::USIZE);
        let is_wanted = builder.compare(Comparison::NotEqual, flag, usize(0));
        let Action::Let(value, load) = action else {
            return builder.when(is_wanted, |builder| builder.push(action));
        };
        let ty = builder.kernel.values[value].ty;
        let variable = builder.variable("guarded", ty);
        builder.store(variable, Constant::from_bits(ty, 0).into());
        builder.when(is_wanted, |builder| {
            let loaded = builder.define(load, ty);
            builder.store(variable, loaded);
        });
        let loaded = builder.load(variable);
        builder.push(Action::Let(value, Expression::same_as(loaded, ty)));
    })
}

/// How many of the stretch's items lie before those of a work-group.
pub(super) fn items_before(
    builder: &mut Builder,
    group: Operand,
    axis: Axis,
    stretch: &Stretch,
) -> Operand {
    // Counting in these units shows the analysis how the result is aligned.
    let unit = (axis.span() | stretch.overlap).isolate_lowest_one();
    let mut units = builder.linear(group, (axis.span() / unit) as i128, usize(0));
    if stretch.overlap > 0 {
        let most = (stretch.items.len() - axis.span()) / unit;
        units = builder.binary(Binary::Min, units, usize(most));
    }
    builder.linear(units, unit as i128, usize(0))
}

/// For each of a work-item's items along an axis, whether no earlier group has it. The first of
/// them is at `position` in the stretch.
pub(super) fn first_runs(
    builder: &mut Builder,
    [group, position]: [Operand; 2],
    axis: Axis,
    stretch: &Stretch,
) -> Vec<Operand> {
    if stretch.overlap == 0 {
        return vec![ir::boolean(true); axis.items()];
    }
    let taken = builder.linear(group, axis.span() as i128, usize(0));
    // Neighbours that are sure to agree share an answer, so that their accesses can be merged.
    let alike = (axis.lanes | stretch.overlap).isolate_lowest_one();
    let answers = axis.offsets().step_by(alike).flat_map(|offset| {
        let item = builder.offset(position, offset as i128);
        vec![builder.compare(Comparison::GreaterOrEqual, item, taken); alike]
    });
    answers.collect()
}
