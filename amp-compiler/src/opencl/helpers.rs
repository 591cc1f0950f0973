//! Functions in OpenCL C that a program includes when it calls them.

use std::borrow::Cow;

use super::float_atomics::FloatAtomic;
use crate::Dialect;

/// In an order in which each follows those that it calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Helper {
    /// `amp_divide` and `amp_sqrt`, correctly rounded.
    ExactF32,
    /// `amp_float_of_ulong` and `amp_float_of_long`.
    LongToFloat,
    /// `amp_claim_fault`
    Fault,
    /// `amp_claim_log`
    Log,
    FloatAtomic(FloatAtomic),
    /// `amp_shuffle` and `amp_ballot`.
    Subgroups(Dialect),
}

impl Helper {
    pub(super) fn source(self) -> Cow<'static, str> {
        Cow::Borrowed(match self {
            Self::ExactF32 => include_str!("helpers/exact_f32.cl"),
            Self::LongToFloat => include_str!("helpers/long_to_float.cl"),
            Self::Fault => include_str!("helpers/fault.cl"),
            Self::Log => include_str!("helpers/log.cl"),
            Self::FloatAtomic(atomic) => return atomic.source().into(),
            Self::Subgroups(Dialect::Ptx) => include_str!("helpers/subgroups_ptx.cl"),
            Self::Subgroups(_) => include_str!("helpers/subgroups.cl"),
        })
    }
}
