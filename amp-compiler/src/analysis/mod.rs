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
mod known;
mod loops;
mod relevance;
mod state;
mod values;
mod walk;

use affine::Affine;
use amp_core::domain::Grid;
use facts::{Facts, Items};
pub(crate) use interval::Interval;
use relevance::Relevance;
use state::State;
use walk::Walk;

use crate::BufferUse;
use crate::ir::{BufferId, Constant, Kernel, Outline, ParameterId, Table};

/// Enough for the two edges and the middle of a row.
const MAX_BOXES: usize = 3;

/// A kernel, with what the analysis needs that no launch changes.
#[derive(Debug)]
pub(crate) struct Analyser {
    pub(crate) kernel: Kernel,
    outline: Outline,
    relevance: Relevance,
    /// The range of each table's entries.
    tables: Vec<Interval>,
}

/// The numbers of one launch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Inputs<'a> {
    pub(crate) grid: Grid<'a>,
    /// The bits of each parameter.
    pub(crate) words: &'a [u64],
    /// The elements in each buffer.
    pub(crate) lens: &'a [usize],
}

/// What holds of one launch.
#[derive(Debug, Default)]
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
    /// The host holds a `&mut`.
    Lend,
    /// The host holds a `&`.
    Share,
}

impl AccessKind {
    /// Whether no other item may touch the element at all.
    fn is_exclusive(self) -> bool {
        matches!(self, Self::Store | Self::Lend)
    }

    pub(crate) fn is_on_device(self) -> bool {
        matches!(self, Self::Load | Self::Store)
    }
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

    pub(crate) fn analyse(&self, inputs: Inputs<'_>) -> Analysis {
        let mut buffers = vec![BufferUse::default(); self.kernel.buffers.len()];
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
        by_buffer.sort_by_key(|access| access.buffer);
        let mut independent = true;
        for accesses in by_buffer.chunk_by(|a, b| a.buffer == b.buffer) {
            let index = accesses[0].buffer.index();
            let hull = |kinds: &[AccessKind]| {
                let chosen = accesses
                    .iter()
                    .filter(|access| kinds.contains(&access.kind));
                chosen.map(|access| access.range).reduce(Interval::hull)
            };
            let elements = |range: Option<Interval>| {
                range.map_or(0..0, |r| r.low as usize..r.high as usize + 1)
            };
            let touched = hull(&[AccessKind::Load, AccessKind::Store]);
            buffers[index] = BufferUse {
                touched: elements(touched),
                written: elements(hull(&[AccessKind::Store])),
                needs_contents: touched.is_some_and(|range| {
                    walk.reads_old[index] || !endings.overwrite(accesses, range)
                }),
            };
            if independent && accesses.iter().any(|access| access.kind.is_exclusive()) {
                independent = independence::are_independent(accesses, &walk.quotients.remainders);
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

/// What is known at the end of the kernel, for all the items and for some boxes of them.
struct Endings<'a> {
    analyser: &'a Analyser,
    inputs: Inputs<'a>,
    known: Vec<(Items, Option<State>)>,
}

impl Endings<'_> {
    /// Whether the accesses to one buffer are sure to overwrite all of `range`.
    ///
    /// A store under `if i < n` is not sure for every item, but it is for those that can reach it.
    /// So while something is left over, those are followed again by themselves.
    fn overwrite(&mut self, accesses: &[&Access], range: Interval) -> bool {
        let id = accesses[0].buffer;
        let buffer = &self.analyser.kernel.buffers[id];
        let stores = accesses
            .iter()
            .filter(|access| access.kind == AccessKind::Store);
        let mut boxes = stores.map(|store| store.facts.items());
        loop {
            let runs = self.known.iter().filter_map(|(items, end)| {
                Some(end.as_ref()?.stores.overwritten(id, buffer, items))
            });
            if coverage::tile(runs.flatten().collect(), range) {
                return true;
            }
            let untried = boxes.find(|items| self.known.iter().all(|known| known.0 != *items));
            let Some(items) = untried.filter(|_| self.known.len() <= MAX_BOXES) else {
                return false;
            };
            let (_, end) = Walk::of(self.analyser, self.inputs, &items);
            self.known.push((items, end));
        }
    }
}
