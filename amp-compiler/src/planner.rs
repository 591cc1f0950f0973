use amp_core::domain::Grid;

use crate::ir::{Kernel, ParameterId};
use crate::{CompilerBug, Fallback, Launch, Plan, Program, Target, Variant};

/// A kernel made ready to plan launches and to generate code. Make one for each kernel.
#[derive(Debug)]
pub struct Planner {
    kernel: Kernel,
}

impl Planner {
    /// Validates `kernel` and does the work that no launch changes.
    pub fn new(kernel: Kernel) -> Result<Self, CompilerBug> {
        Ok(Self { kernel })
    }

    /// The kernel as it was given.
    pub fn kernel(&self) -> &Kernel {
        &self.kernel
    }

    /// The parameters whose values a plan depends on, in order.
    pub fn relevant_parameters(&self) -> &[ParameterId] {
        todo!()
    }

    /// Analyses a launch over `grid`, which must have the kernel's rank and a size that fits a
    /// `usize`. `words` has the zero-extended bits of each parameter.
    pub fn plan(&self, _grid: Grid<'_>, _words: &[u64], _target: Option<&Target>) -> Plan {
        todo!()
    }

    /// What to use in place of a plan's own [`Launch`]. The rest of the plan still holds.
    pub fn fallback(&self, _grid: Grid<'_>, _fallback: Fallback) -> Launch {
        todo!()
    }

    /// The IR of a variant, in which each item is one work-item.
    pub fn specialise(&self, _variant: &Variant) -> Result<Kernel, CompilerBug> {
        todo!()
    }

    /// The OpenCL C of a variant.
    pub fn generate(&self, _variant: &Variant, _target: &Target) -> Result<Program, CompilerBug> {
        todo!()
    }
}
