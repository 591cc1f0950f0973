//! Several accelerators that share each launch.

use std::sync::Arc;

use parking_lot::Mutex;

use super::{Accelerator, AcceleratorKind, AcceleratorView};
use crate::error::{Error, ErrorKind, Result};

/// How many times as fast as a CPU a GPU is taken to be, until they have been timed.
const GPU_SPEED: f64 = 32.0;

pub(crate) struct Group {
    pub(crate) members: Vec<AcceleratorView>,
    /// In proportion to each member's part of a domain.
    pub(crate) shares: Vec<f64>,
    pub(crate) is_measured: bool,
    /// The rows of each member, as the last kernel that was timed settled them.
    pub(crate) last_rows: Mutex<Vec<usize>>,
}

/// Groups are equal if they divide launches alike.
impl PartialEq for Group {
    fn eq(&self, other: &Self) -> bool {
        let [own, theirs] =
            [self, other].map(|group| group.members.iter().map(AcceleratorView::accelerator));
        own.eq(theirs) && self.shares == other.shares && self.is_measured == other.is_measured
    }
}

impl AcceleratorView {
    /// A view whose launches are divided among `accelerators`, by their measured speeds.
    ///
    /// Each takes some rows of the domain, and keeps the arrays' and views' elements that they use.
    /// A launch that cannot be divided, or that gains nothing by it, runs on the fastest member.
    /// For all else, such as where an [`Array`](crate::Array) lives, it stands for the first.
    ///
    /// # Errors
    /// If there is no member, one comes twice, or one is `reference`.
    #[track_caller]
    pub fn group(accelerators: impl IntoIterator<Item = Accelerator>) -> Result<Self> {
        let guess = |member: Accelerator| {
            (
                member,
                if member.kind() == AcceleratorKind::Gpu {
                    GPU_SPEED
                } else {
                    1.0
                },
            )
        };
        Self::of_members(accelerators.into_iter().map(guess), true)
    }

    /// As [`group`](Self::group), with each member's part in a fixed proportion.
    ///
    /// # Errors
    /// As `group`, and if a share is not positive and finite.
    #[track_caller]
    pub fn group_in_shares(members: impl IntoIterator<Item = (Accelerator, f32)>) -> Result<Self> {
        Self::of_members(
            members
                .into_iter()
                .map(|(member, share)| (member, share.into())),
            false,
        )
    }

    #[track_caller]
    fn of_members(
        members: impl Iterator<Item = (Accelerator, f64)>,
        is_measured: bool,
    ) -> Result<Self> {
        let (accelerators, shares): (Vec<_>, Vec<_>) = members.unzip();
        let faults = [
            (accelerators.is_empty(), "a group needs a member"),
            (
                (1..accelerators.len()).any(|k| accelerators[..k].contains(&accelerators[k])),
                "an accelerator can be in a group only once",
            ),
            (
                accelerators.contains(&Accelerator::reference()),
                "`reference` cannot be in a group, since it must see every item",
            ),
            (
                !shares.iter().all(|share| share.is_finite() && *share > 0.0),
                "each member's share must be positive and finite",
            ),
        ];
        if let Some((_, message)) = faults.into_iter().find(|fault| fault.0) {
            return Err(Error::at_caller(ErrorKind::InvalidSetting, message));
        }
        let members = Vec::from_iter(accelerators.iter().map(Accelerator::create_view));
        Ok(Self::standing_for(Arc::new(Group {
            members,
            shares,
            is_measured,
            last_rows: Mutex::default(),
        })))
    }
}
