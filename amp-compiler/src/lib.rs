//! The compiler of `amp`: typed tree to IR to OpenCL C. It is pure: no driver and no I/O.

mod analysis;

mod error;
mod fusion;
pub mod interpret;
pub mod ir;
mod lower;
mod obstacle;
mod opencl;
mod passes;
mod plan;
mod planner;
mod race;
mod reduce;
pub mod report;
mod schedule;
mod stack;
mod target;
#[cfg(test)]
mod tests;
mod traits;
mod variant;

pub use error::CompilerBug;
pub use fusion::{Link, fuse};
pub use lower::{
    DIVERGENT_BARRIER, Fault, FaultKind, Likeness, LowerError, Lowered, Messages, Printed, Stream,
    lower,
};
pub use obstacle::{Obstacle, ObstacleKind};
pub use opencl::{Argument, Feature, Program, Requirement, write_opencl};
pub use plan::{BufferUse, Launch, Numbers, Plan};
pub use planner::Planner;
pub use race::{Race, Touch, TouchKind};
pub use reduce::{anonymise, locations, shrink};
pub use schedule::{HostPlan, Total};
pub use target::{Dialect, Language, Processor, Target};
pub use traits::Traits;
pub use variant::{Fallback, Variant};
