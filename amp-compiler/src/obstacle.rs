use std::collections::HashSet;
use std::fmt;

use crate::analysis::Analysis;
use crate::ir::{self, Action, Address, Kernel, Location, Operand, Statement};
use crate::passes::blocks::can_share;
use crate::schedule::Tally;

/// Something in a kernel that stands in the optimiser's way.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Obstacle {
    /// Where.
    pub location: Location,
    /// What.
    pub kind: ObstacleKind,
}

/// What an [`Obstacle`] is. It prints as its cause and its cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ObstacleKind {
    /// A check that may fail.
    Check,
    /// A print that may run.
    Print,
    /// A loop whose turns differ between items.
    UnevenLoop,
    /// An atomic that is not gathered.
    Atomic,
    /// An access whose element does not follow from the item's index and loop counters.
    Irregular,
}

impl Obstacle {
    pub(crate) fn among(kernel: &Kernel, analysis: &Analysis, tallies: &[Tally]) -> Vec<Self> {
        let shared = can_share(kernel, vec![true; kernel.rank]);
        let from_data = subscripted_by_data(kernel);

        let kind_of = |position: usize, action: &Action| {
            Some(match action {
                Action::Check(..) if analysis.reports.contains(&position) => ObstacleKind::Check,
                Action::Print(_) if analysis.reports.contains(&position) => ObstacleKind::Print,
                _ if kernel.tile_rank > 0 => return None,
                Action::Loop { .. } if !shared[position] => ObstacleKind::UnevenLoop,
                Action::Atomic(_)
                    if tallies
                        .iter()
                        .all(|tally| !tally.positions.contains(&position)) =>
                {
                    ObstacleKind::Atomic
                }
                Action::Let(..) | Action::Store(..) if from_data.contains(&position) => {
                    ObstacleKind::Irregular
                }
                _ => return None,
            })
        };
        let all = ir::statements(&kernel.body)
            .enumerate()
            .filter_map(|(position, statement)| {
                Some(Self {
                    kind: kind_of(position, &statement.action)?,
                    location: statement.location.clone(),
                })
            });
        let mut all = Vec::from_iter(all);
        all.sort();
        all.dedup_by(|a, b| {
            (&a.location.file, a.location.line, a.kind)
                == (&b.location.file, b.location.line, b.kind)
        });
        all
    }
}

/// The positions of the accesses whose element is computed from what a buffer holds.
fn subscripted_by_data(kernel: &Kernel) -> HashSet<usize> {
    let (mut data, mut positions) = (HashSet::<Operand>::new(), HashSet::new());
    for (position, Statement { action, .. }) in ir::statements(&kernel.body).enumerate() {
        let address = action
            .address()
            .filter(|address| matches!(address, Address::Buffer { .. }));
        if address.is_some_and(|address| address.operands().iter().any(|x| data.contains(x))) {
            positions.insert(position);
        }
        if address.is_some() || action.operands().iter().any(|x| data.contains(x)) {
            data.extend(
                action
                    .results()
                    .into_iter()
                    .map(|&value| Operand::from(value)),
            );
        }
    }
    positions
}

impl fmt::Display for ObstacleKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Check => "a check remains, so the launch waits for its result",
            Self::Print => "it prints, so the launch waits, and its items are not run in blocks",
            Self::UnevenLoop => "items take different turns of this loop, so they cannot share it",
            Self::Atomic => {
                "this atomic is not gathered: that takes many changes to few integers, whose \
                 results and elements the kernel does not otherwise use"
            }
            Self::Irregular => "which element this is depends on data, so it is moved by itself",
        })
    }
}
