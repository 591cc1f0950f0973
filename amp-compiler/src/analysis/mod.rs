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
mod endings;
mod facts;
mod independence;
mod integer;
mod interval;
mod known;
mod loops;
mod relevance;
mod spine;
mod state;
mod survey;
mod tile_memory;
mod uniformity;
mod values;
mod walk;
mod witness;

pub(crate) use affine::Affine;
use endings::Endings;
use facts::{Facts, Items};
use independence::Sharing;
pub(crate) use interval::Interval;
use relevance::Relevance;
pub(crate) use spine::Spine;
pub(crate) use survey::Survey;
pub(crate) use uniformity::{Failures, Spread, Uniformity, check_meetings};
use walk::Walk;
pub(crate) use witness::find_race;

use crate::ir::{BufferId, Constant, Kernel, Outline, ParameterId, Table, TileMemory};
use crate::{BufferUse, LowerError, Numbers};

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
#[derive(Debug, Default)]
pub(crate) struct Analysis {
    /// For the launch's buffers.
    pub(crate) buffers: Vec<BufferUse>,
    /// For the buffers after those.
    pub(crate) tile_memory: Vec<TileMemory>,
    /// Why no device can run it.
    pub(crate) refusal: Option<LowerError>,
    pub(crate) independent: bool,
    pub(crate) references_clash: bool,
    /// Those that may run, in order of position.
    pub(crate) accesses: Vec<Access>,
    /// The positions of the checks that may fail and the prints that may run, in order.
    pub(crate) reports: Vec<usize>,
    /// Roughly how many statements an item runs.
    pub(crate) work: f64,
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
    Atomic,
    /// The host holds a `&mut`.
    Lend,
    /// The host holds a `&`.
    Share,
}

impl AccessKind {
    fn sharing(self) -> Sharing {
        match self {
            Self::Load | Self::Share => Sharing::Readers,
            Self::Atomic => Sharing::Atomics,
            Self::Store | Self::Lend => Sharing::Nobody,
        }
    }

    pub(crate) fn writes(self) -> bool {
        matches!(self, Self::Store | Self::Atomic)
    }

    pub(crate) fn is_on_device(self) -> bool {
        matches!(self, Self::Load | Self::Store | Self::Atomic)
    }
}

impl Analyser {
    pub(crate) fn new(kernel: Kernel) -> Self {
        let relevance = Relevance::of(&kernel);
        Self::following(kernel, relevance)
    }

    fn following(kernel: Kernel, relevance: Relevance) -> Self {
        Self {
            outline: Outline::of(&kernel.body),
            relevance,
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

    /// The parameters that give tile memory its size.
    pub(crate) fn sizing_parameters(&self) -> &[ParameterId] {
        &self.relevance.parameters[..self.relevance.sizing]
    }

    pub(crate) fn analyse(&self, inputs: Numbers<'_>) -> Analysis {
        let mut buffers = vec![BufferUse::default(); inputs.lens.len()];
        let coordinates = inputs
            .grid
            .extent
            .iter()
            .map(|&len| Interval::between(0, len as i128 - 1));
        let Some(items) = coordinates.collect::<Option<Items>>() else {
            return Analysis {
                buffers,
                independent: true,
                ..Analysis::default()
            };
        };
        let (walk, end) = Walk::of(self, inputs, &items);
        let mut endings = Endings {
            analyser: self,
            inputs,
            known: vec![(items, end)],
        };
        let mut by_buffer: Vec<_> = walk.accesses.iter().collect();
        by_buffer.retain(|access| access.buffer.index() < buffers.len());
        by_buffer.sort_by_key(|access| access.buffer);
        let mut independent = true;
        let mut references_clash = self.kernel.tile_buffers().any(|(_, buffer)| buffer.is_held);
        for accesses in by_buffer.chunk_by(|a, b| a.buffer == b.buffer) {
            let index = accesses[0].buffer.index();
            let hull = |is_chosen: fn(AccessKind) -> bool| {
                let chosen = accesses.iter().filter(|access| is_chosen(access.kind));
                chosen.map(|access| access.range).reduce(Interval::hull)
            };
            let elements = |range: Option<Interval>| {
                range.map_or(0..0, |r| r.low as usize..r.high as usize + 1)
            };
            let touched = hull(AccessKind::is_on_device);
            buffers[index] = BufferUse {
                touched: elements(touched),
                written: elements(hull(AccessKind::writes)),
                needs_contents: touched.is_some_and(|range| {
                    walk.reads_old[index] || !endings.overwrite(accesses, range)
                }),
            };
            let are_independent =
                |rank| independence::are_independent(accesses, &walk.quotients.remainders, rank);
            independent = independent && are_independent(self.kernel.outer_rank());
            references_clash |= self.kernel.buffers[accesses[0].buffer].is_held
                && !are_independent(self.kernel.rank);
        }
        let uses = buffers.iter_mut().zip(inputs.lens);
        for ((_, buffer), (used, &len)) in self.kernel.buffers.iter().zip(uses) {
            if buffer.image.is_some() {
                (used.touched, used.needs_contents) = (0..len, true);
            }
        }
        let tile_memory = (buffers.len()..self.kernel.buffers.len()).map(|index| TileMemory {
            len: walk.lens[index].unwrap_or(0),
            needs_zeros: walk.reads_old[index],
        });
        Analysis {
            tile_memory: tile_memory.collect(),
            refusal: walk.refusal,
            references_clash,
            buffers,
            independent,
            accesses: walk.accesses,
            reports: walk.reports,
            work: walk.work,
            can_fail: walk.can_fail,
            prints: walk.prints,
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
