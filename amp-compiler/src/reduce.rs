//! Makes a kernel that a driver cannot build fit to send to its vendor: anonymous, and small.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use crate::ir::{self, Action, Constant, Kernel, Location, Operand, Statement};
use crate::passes::{Keep, remove_dead_code};
use crate::stack::Nesting;

/// A copy of `kernel` with none of the user's names or paths. Lines and columns stay, so that the
/// author can still find what a report is about.
pub fn anonymise(kernel: &Kernel) -> Kernel {
    Nesting::of(&kernel.body).with_room(|| {
        let mut kernel = kernel.clone();
        let mut files: Vec<(Arc<str>, Arc<str>)> = Vec::new();
        let mut hide = |location: &mut Location| {
            let known = files.iter().position(|(real, _)| *real == location.file);
            let index = known.unwrap_or_else(|| {
                files.push((
                    location.file.clone(),
                    format!("file{}.rs", files.len() + 1).into(),
                ));
                files.len() - 1
            });
            location.file = files[index].1.clone();
        };
        hide(&mut kernel.location);
        ir::for_each_mut(&mut kernel.body, &mut |statement| {
            hide(&mut statement.location)
        });
        kernel.name = "kernel".into();
        for parameter in kernel.parameters.entries_mut() {
            parameter.name = "parameter".into();
        }
        for buffer in kernel.buffers.entries_mut() {
            buffer.name = "buffer".into();
        }
        for variable in kernel.variables.entries_mut() {
            variable.name = "variable".into();
        }
        for value in kernel.values.entries_mut() {
            value.name = None;
        }
        kernel
    })
}

/// The Rust that a kernel's statements came from, in order and without repeats.
pub fn locations(kernel: &Kernel) -> Vec<Location> {
    let all = ir::statements(&kernel.body).map(|statement| &statement.location);
    all.collect::<BTreeSet<_>>().into_iter().cloned().collect()
}

/// Valid kernels with fewer statements than a valid `kernel`, the largest cuts first. They are
/// only to be built: with its checks cut, a kernel is not safe to run.
pub fn shrink(kernel: &Kernel) -> impl Iterator<Item = Kernel> {
    let count = ir::statements(&kernel.body).count();
    let sizes = std::iter::successors(Some(count.div_ceil(2)), |&size| {
        (size > 1).then(|| size.div_ceil(2))
    });
    let runs = sizes.flat_map(move |size| {
        (0..count)
            .step_by(size.max(1))
            .map(move |start| Cut::Remove(start..start + size))
    });
    let compound = ir::statements(&kernel.body).enumerate();
    let compound = compound.filter(|(_, statement)| !statement.action.blocks().is_empty());
    let cuts = runs.chain(compound.map(|(position, _)| Cut::Unwrap(position)));
    let nesting = Nesting::of(&kernel.body);
    cuts.filter_map(move |cut| nesting.with_room(|| cut.apply(kernel)))
}

enum Cut {
    /// Removes the statements at these positions, except those that still have others inside.
    Remove(Range<usize>),
    /// Puts the statements inside the one at this position in its place.
    Unwrap(usize),
}

impl Cut {
    /// What is left, unless the cut removes nothing.
    fn apply(&self, original: &Kernel) -> Option<Kernel> {
        let mut kernel = original.clone();
        let mut has_cut = false;
        ir::rewrite(&mut kernel.body, |position, mut statement, block| {
            let is_cut = match self {
                Self::Remove(positions) => {
                    positions.contains(&position)
                        && statement
                            .action
                            .blocks()
                            .iter()
                            .all(|inner| inner.is_empty())
                }
                Self::Unwrap(unwrapped) => position == *unwrapped,
            };
            has_cut |= is_cut;
            if !is_cut {
                return block.push(statement);
            }
            for inner in statement.action.blocks_mut() {
                block.append(inner);
            }
        });
        has_cut.then(|| remove_dead_code(mend(kernel), Keep::Effects))
    }
}

/// Uses a constant for each value whose definition has gone, and drops jumps that have lost their label
/// and whatever follows a jump.
fn mend(mut kernel: Kernel) -> Kernel {
    let labels: BTreeSet<_> = ir::statements(&kernel.body)
        .filter_map(|s| s.action.label())
        .collect();
    ir::rewrite(&mut kernel.body, |_, statement, block| {
        match statement.action {
            Action::Break(label) | Action::Continue(label) if !labels.contains(&label) => {}
            _ => block.push(statement),
        }
    });
    let mut is_defined = vec![false; kernel.values.len()];
    ir::for_each_mut(&mut kernel.body, &mut |Statement { action, .. }| {
        // Every scalar is aligned at an offset of zero; elsewhere, zero could be a divisor.
        let number = u8::from(action.address().is_none());
        for operand in action.operands_mut() {
            if let Operand::Value(value) = *operand
                && !is_defined[value.index()]
            {
                let ty = kernel.values[value].ty;
                *operand = match ty.is_float() {
                    true => Constant::float(ty, number.into()),
                    false => Constant::integer(ty, number.into()),
                }
                .into();
            }
        }
        for value in action.results() {
            is_defined[value.index()] = true;
        }
    });
    kernel
}
