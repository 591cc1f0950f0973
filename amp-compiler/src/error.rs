use crate::ir::Location;

/// A mistake of the compiler's own, never the user's: it made IR that breaks the IR's rules.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("internal compiler error after {stage}, at {location}: {problem}")]
pub struct CompilerBug {
    /// What produced the IR.
    pub stage: &'static str,
    /// The Rust that the faulty statement came from.
    pub location: Location,
    /// The rule that it breaks.
    pub problem: String,
}
