//! Finds what is wrong with a kernel or a launch, and what slows it.

use super::Planner;
use crate::analysis::{Interval, check_meetings, find_race};
use crate::ir::{self};
use crate::{LowerError, Numbers, Obstacle, Plan, Race};

impl Planner {
    /// A race that the launch with this `plan` has whatever its buffers hold, if one is found.
    pub fn proven_race(&self, numbers: Numbers<'_>, plan: &Plan) -> Option<Race> {
        if plan.independent && self.lowered.tile_rank == 0 {
            return None;
        }
        let kernel = self.essential_kernel();
        self.analysed_nesting
            .with_room(|| find_race(kernel, numbers))
    }

    /// Refuses a kernel in which an item's own index decides whether it reaches a barrier.
    pub fn check_barriers(&self) -> Result<(), LowerError> {
        match self.lowered.tile_rank {
            0 => Ok(()),
            _ => self
                .analysed_nesting
                .with_room(|| check_meetings(&self.analyser.kernel)),
        }
    }

    /// What keeps a launch from being faster.
    pub fn obstacles(&self, numbers: Numbers<'_>, plan: &Plan) -> Vec<Obstacle> {
        self.analysed_nesting.with_room(|| {
            Obstacle::among(
                &self.analyser.kernel,
                &self.analyser.analyse(numbers),
                plan.launch.variant.tallies(),
            )
        })
    }

    /// The access that does most to stretch the range which a launch touches of the buffer with
    /// this position: one that is wide itself, or lies far from the middle one.
    pub fn furthest_access(&self, numbers: Numbers<'_>, buffer: usize) -> Option<ir::Location> {
        let mut accesses = (self.analysed_nesting).with_room(|| {
            let all = self.analyser.analyse(numbers).accesses.into_iter();
            let own = all.filter(|access| access.buffer.index() == buffer);
            Vec::from_iter(own.map(|access| (access.range, access.position)))
        });
        accesses.sort_by_key(|(range, _)| range.low);
        let (middle, _) = *accesses.get(accesses.len() / 2)?;
        let reach = |(range, _): &(Interval, _)| (range.width(), range.hull(middle).width());
        let (_, position) = accesses.into_iter().max_by_key(reach)?;
        let statement = ir::statements(&self.analyser.kernel.body).nth(position)?;
        Some(statement.location.clone())
    }
}
