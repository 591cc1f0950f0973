use crate::ir::ParameterId;
use crate::schedule::Schedule;

/// One way to compile a kernel. It means something only to the [`Planner`](crate::Planner) that
/// made it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub(crate) source: Source,
    pub(crate) schedule: Schedule,
}

/// What one item of a variant does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    /// The cleaned kernel.
    Analysed {
        /// The positions of the checks and prints that remain.
        reports: Vec<usize>,
        /// The parameters that are built in, with their bits.
        fixed: Vec<(ParameterId, u64)>,
    },
    Fallback(Fallback),
}

/// A variant that suits every launch whose tiles are alike: it keeps all checks and runs one item to a work-item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fallback {
    /// Cleaned up as usual. For when a kernel has too many variants.
    General,
    /// As lowering left it, less unused code. For when a driver cannot build the others.
    Unoptimised,
    /// `Unoptimised`, with flags in place of jumps out of nested conditions.
    Flags,
}
