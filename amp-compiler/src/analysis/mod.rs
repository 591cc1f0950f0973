//! The access analysis: which elements each item reads and writes in one launch.
//!
//! Parameters are known by now, so an index is an affine form over the item's coordinates, the
//! turns of loops, and unknowns with a range. Branches and passed checks add facts about them.
//! Whatever is carried along a path has a bounded size, which makes the time linear in the size
//! of the kernel; forgetting something only ever proves less.

mod affine;
mod arithmetic;
mod condition;
mod coverage;
mod facts;
mod independence;
mod integer;
mod interval;
mod loops;
mod relevance;
mod state;
mod values;
mod walk;

use affine::Affine;
use amp_core::domain::Grid;
use facts::Facts;
pub(crate) use interval::Interval;
use loops::Guesses;
use relevance::Relevance;
use state::State;
use walk::Walk;

use crate::BufferUse;
use crate::ir::{BufferId, Constant, Kernel, Outline, ParameterId, Table};

/// A kernel, with what the analysis needs that no launch changes.
#[derive(Debug)]
pub(crate) struct Analyser {
    pub(crate) kernel: Kernel,
    outline: Outline,
    relevance: Relevance,
    /// The range of each table's entries.
    tables: Vec<Interval>,
}

/// What holds of one launch.
#[derive(Debug)]
pub(crate) struct Analysis {
    pub(crate) buffers: Vec<BufferUse>,
    pub(crate) independent: bool,
    /// Those that may run, in order of position.
    pub(crate) accesses: Vec<Access>,
    /// The positions of the checks that may fail and the prints that may run, in order.
    pub(crate) reports: Vec<usize>,
    pub(crate) can_fail: bool,
    pub(crate) prints: bool,
}

/// A statement that touches a buffer.
#[derive(Debug)]
pub(crate) struct Access {
    pub(crate) position: usize,
    pub(crate) buffer: BufferId,
    pub(crate) kind: AccessKind,
    /// Equals the element, or the first of them, whenever the statement runs.
    pub(crate) element: Affine,
    /// Includes every element that it reaches, and lies inside the buffer.
    pub(crate) range: Interval,
    /// Whether it is a load or store of a fixed field.
    pub(crate) has_constant_offset: bool,
    most_elements: i128,
    facts: Facts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AccessKind {
    Load,
    Store,
    Lend,
}

impl Analyser {
    pub(crate) fn new(kernel: Kernel) -> Self {
        Self {
            outline: Outline::of(&kernel.body),
            relevance: Relevance::of(&kernel),
            tables: kernel
                .tables
                .iter()
                .map(|(_, table)| range_of(table))
                .collect(),
            kernel,
        }
    }

    pub(crate) fn relevant_parameters(&self) -> &[ParameterId] {
        &self.relevance.parameters
    }

    /// `lens` has the number of elements in each buffer.
    pub(crate) fn analyse(&self, grid: Grid<'_>, words: &[u64], lens: &[usize]) -> Analysis {
        let mut guesses = Guesses::default();
        loop {
            let mut walk = Walk::new(self, grid, words, lens, guesses);
            let start = (!grid.extent.contains(&0)).then(|| State::new(Facts::new(grid.extent)));
            let end = start.and_then(|start| walk.block(&self.kernel.body, 0, start));
            if !walk.guesses.retry() {
                return conclude(walk, end);
            }
            guesses = walk.guesses;
        }
    }
}

fn range_of(table: &Table) -> Interval {
    let entries = table
        .entries
        .iter()
        .map(|&bits| Constant::from_bits(table.ty, bits));
    let points = entries
        .filter_map(Constant::to_integer)
        .map(Interval::point);
    points.reduce(Interval::hull).unwrap_or(Interval::ALL)
}

/// `end` is what is known of every item that finishes.
fn conclude(walk: Walk<'_>, end: Option<State>) -> Analysis {
    let (kernel, extent) = (walk.kernel, walk.grid.extent);
    let mut by_buffer: Vec<_> = walk.accesses.iter().collect();
    by_buffer.sort_by_key(|access| access.buffer);
    let mut buffers = vec![BufferUse::default(); kernel.buffers.len()];
    let mut independent = true;
    for accesses in by_buffer.chunk_by(|a, b| a.buffer == b.buffer) {
        let id = accesses[0].buffer;
        let hull = |kinds: &[AccessKind]| {
            let chosen = accesses
                .iter()
                .filter(|access| kinds.contains(&access.kind));
            chosen.map(|access| access.range).reduce(Interval::hull)
        };
        let elements =
            |range: Option<Interval>| range.map_or(0..0, |r| r.low as usize..r.high as usize + 1);
        let touched = hull(&[AccessKind::Load, AccessKind::Store]);
        let is_overwritten = |range| {
            let overwrites =
                |end: &State| end.stores.overwrite(id, &kernel.buffers[id], extent, range);
            !walk.reads_old[id.index()] && end.as_ref().is_some_and(overwrites)
        };
        buffers[id.index()] = BufferUse {
            touched: elements(touched),
            written: elements(hull(&[AccessKind::Store])),
            needs_contents: !touched.is_none_or(is_overwritten),
        };
        if independent && hull(&[AccessKind::Store, AccessKind::Lend]).is_some() {
            independent =
                independence::are_independent(accesses, &walk.quotients.remainders, kernel.rank);
        }
    }
    Analysis {
        buffers,
        independent,
        accesses: walk.accesses,
        reports: walk.reports,
        can_fail: walk.can_fail,
        prints: walk.prints,
    }
}
