//! Kernels that are made from a kernel, for the runtime's own purposes.

use std::ops::Range;

use crate::ir::{self, Action, Binary, Builder, Scalar};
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
