//! Kernels that are made from a kernel, for the runtime's own purposes.

use std::ops::Range;

use crate::ir::{self, Action, Address, Binary, Builder, Expression, Scalar};
use crate::passes::keep_only_reports;
use crate::{CompilerBug, Numbers, Planner};

impl Planner {
    /// The same kernel with one more parameter, a `usize` that is added to its first coordinate.
    pub fn shifted(&self) -> Result<Self, CompilerBug> {
        let (mut builder, body) = Builder::new(self.kernel().clone());
        let mut coordinates = builder.coordinates(self.kernel().rank);
        let first_row = builder.parameter("first row", Scalar::USIZE);
        coordinates[0] = builder.binary(Binary::Add, coordinates[0], first_row);
        builder.inline(body, &coordinates);
        Self::new(builder.kernel)
    }

    /// The [shifted](Self::shifted) kernel with a further `usize` parameter for each of the launch's
    /// buffers: how many of its first elements are missing. It must be zero for an image.
    pub fn windowed(&self) -> Result<Self, CompilerBug> {
        let mut kernel = self.shifted()?.kernel().clone();
        let own = kernel.buffers.iter().filter(|(_, own)| own.tile.is_none());
        let starts = Vec::from_iter(own.map(|(_, buffer)| {
            kernel.parameters.push(ir::Parameter {
                name: format!("{} start", buffer.name),
                ty: Scalar::USIZE,
            })
        }));
        Self::new(Builder::rewrite(kernel, |builder, _, mut action| {
            let index = match &mut action {
                Action::Lend { buffer, start, .. } => Some((*buffer, start)),
                action => match action.address_mut() {
                    Some(Address::Buffer {
                        buffer, element, ..
                    }) => Some((*buffer, element)),
                    _ => None,
                },
            };
            if let Some((buffer, element)) = index
                && let Some(&start) = starts.get(buffer.index())
            {
                let start = builder.define(Expression::Parameter(start), Scalar::USIZE);
                *element = builder.binary(Binary::Subtract, *element, start);
            }
            builder.push(action);
        }))
    }

    /// For each of the launch's buffers, a range with every element that would be written if no
    /// check failed. There is no telling for a kernel that can panic outright, since the code that
    /// would have followed is not there.
    pub fn intended_writes(&self, numbers: Numbers<'_>) -> Option<Vec<Range<usize>>> {
        let panics = |statement: &ir::Statement| {
            matches!(statement.action, Action::Check(..)) && statement.action.ends_block()
        };
        if ir::statements(&self.kernel().body).any(panics) {
            return None;
        }
        let unchecked = Self::new(keep_only_reports(self.kernel().clone(), &[])).ok()?;
        let plan = unchecked.plan(numbers, None).ok()?;
        Some(plan.buffers.into_iter().map(|used| used.written).collect())
    }
}
