//! Chooses the schedule of a launch.

use amp_core::domain::Grid;

use super::streams::Found;
use super::{Schedule, Share, Stream, Tile, Transfer, WIDEST, WORD, transfer_bytes};
use crate::analysis::{Access, AccessKind};
use crate::ir::{self, Action, Expression, Kernel};
use crate::{Processor, Target};

/// The most statements in all the lanes of a work-item. A longer kernel is not waiting on memory.
const MAX_WIDE_STATEMENTS: usize = 2048;

/// The most bytes of one stream that a work-item keeps in registers.
const MAX_WINDOW_BYTES: usize = 64;

/// As many 8-byte words of arguments as every device takes, less the fault record, the log and the tables.
const MAX_ARGUMENTS: usize = 125;

/// With fewer pieces in a row, every warp would wait for a slow piece at an edge.
const MIN_PIECES_IN_ROW: usize = 32;

/// In a shorter row, a CPU gains nothing by looping along it.
const MIN_CPU_ROW: usize = 3;

/// In a row this long, a CPU loses nothing by looping along it, and needs no division in the loop.
const LONG_CPU_ROW: usize = 256;

/// A schedule with the numbers of one launch.
pub(crate) struct Layout<'a> {
    pub(crate) schedule: Schedule,
    pub(super) kernel: &'a Kernel,
    pub(super) grid: Grid<'a>,
    pub(super) items: usize,
    pub(super) streams: Vec<Found>,
}

impl<'a> Layout<'a> {
    /// One item to a work-item, which suits any launch.
    pub(crate) fn plain(kernel: &'a Kernel, grid: Grid<'a>, tile: Option<Tile>) -> Self {
        let items = grid.size().unwrap_or(usize::MAX);
        let schedule = Schedule {
            share: Share::One,
            by_rows: false,
            // One dimension needs no division, so its size need not make another variant.
            fits_32_bits: kernel.outer_rank() > 1 && u32::try_from(items).is_ok(),
            streams: Vec::new(),
            streams_all: false,
            tile,
        };
        Self {
            schedule,
            kernel,
            grid,
            items,
            streams: Vec::new(),
        }
    }

    /// The fastest known for an untiled launch that makes these accesses.
    pub(crate) fn best(
        kernel: &'a Kernel,
        grid: Grid<'a>,
        accesses: &[Access],
        target: &Target,
    ) -> Self {
        let plain = || Self::plain(kernel, grid, None);
        match target.processor {
            Processor::Cpu => plain().in_runs(accesses),
            Processor::Gpu if target.aligned_buffers => {
                plain().widened(accesses).unwrap_or_else(plain)
            }
            Processor::Gpu => plain(),
        }
    }

    pub(super) fn last_extent(&self) -> usize {
        self.grid.extent[self.kernel.rank - 1]
    }

    fn add(&mut self, found: Found, transfer: Transfer) {
        let (buffer, accesses) = (found.buffer, found.accesses.clone());
        self.schedule.streams.push(Stream {
            buffer,
            accesses,
            transfer,
        });
        self.streams.push(found);
    }

    fn in_runs(mut self, accesses: &[Access]) -> Self {
        self.schedule.share = Share::Run;
        if self.kernel.rank == 1 {
            return self;
        }
        // Dense streams need no coordinates, and so no division.
        let mut dense = Found::among(accesses, self.kernel.rank).unwrap_or_default();
        dense.retain(|found| found.is_dense(self.grid.extent));
        let in_dense: usize = dense.iter().map(|found| found.accesses.len()).sum();
        let all = accesses
            .iter()
            .filter(|access| access.kind.is_on_device())
            .count();
        let is_flat = in_dense == all && self.last_extent() < LONG_CPU_ROW;
        self.schedule.by_rows = !is_flat && self.last_extent() >= MIN_CPU_ROW;
        if !self.schedule.by_rows {
            for found in dense {
                self.add(found, Transfer::Scalar);
            }
        }
        self
    }

    fn widened(mut self, accesses: &[Access]) -> Option<Self> {
        let (extent, buffers) = (self.grid.extent, &self.kernel.buffers);
        let mut streams = Found::among(accesses, self.kernel.rank)?;
        let size = |found: &Found| buffers[found.buffer].element_size;
        streams.retain(|found| {
            (1..=MAX_WINDOW_BYTES).contains(&size(found))
                && found.spans_domain(extent)
                && found.is_alone(accesses)
        });

        let has_long_rows =
            self.last_extent() >= MIN_PIECES_IN_ROW * lanes(streams.iter().map(size))?;
        self.schedule.by_rows =
            has_long_rows && !streams.iter().all(|found| found.is_dense(extent));
        streams.retain(|found| match self.schedule.by_rows {
            true => !found.is_written || found.is_injective(extent),
            false => found.is_dense(extent),
        });
        let lanes = lanes(streams.iter().map(size))?.min(self.most_lanes(accesses, &streams));
        if streams
            .iter()
            .any(|found| !(lanes * size(found)).is_multiple_of(WORD))
        {
            return None;
        }
        self.schedule.share = Share::Lanes(lanes);
        streams.retain(|found| lanes * size(found) <= MAX_WINDOW_BYTES);

        for found in streams {
            let window = lanes * size(&found);
            // The stream is aligned if it is a multiple of this many elements from the first.
            let period = lanes * transfer_bytes(window) / (1 << window.trailing_zeros());
            let is_aligned = |first| found.keeps_step_with(first, extent, period.max(1));
            if self.streams.first().is_none_or(is_aligned) {
                self.add(found, Transfer::Aligned);
            } else if !found.is_written {
                self.add(found, Transfer::Shifted);
            }
        }
        let mut moves = accesses
            .iter()
            .filter(|access| matches!(access.kind, AccessKind::Load | AccessKind::Store));
        self.schedule.streams_all =
            moves.all(|access| self.schedule.stream_at(access.position).is_some());
        (!self.streams.is_empty() && self.widening_pays(accesses, lanes)).then_some(self)
    }

    /// Loads outside the streams, such as `x[3 * i]`, spread out as the lanes grow, until neighbouring
    /// work-items share no line of the cache.
    fn most_lanes(&self, accesses: &[Access], streams: &[Found]) -> usize {
        let is_gathered = |access: &&Access| {
            access.kind == AccessKind::Load && !streams.iter().any(|found| found.has(access))
        };
        let limit = |access: &Access| {
            let stride = access.element.stride(self.kernel.rank - 1).unsigned_abs() as usize;
            let bytes = stride.saturating_mul(self.kernel.buffers[access.buffer].element_size);
            Some(1 << WIDEST.checked_div(bytes)?.max(1).ilog2())
        };
        accesses
            .iter()
            .filter(is_gathered)
            .filter_map(limit)
            .min()
            .unwrap_or(WIDEST)
    }

    fn widening_pays(&self, accesses: &[Access], lanes: usize) -> bool {
        // Neighbouring work-items' scalar stores, which were side by side, would be far apart.
        let would_scatter = accesses.iter().any(|access| {
            access.kind == AccessKind::Store
                && access.element.stride(self.kernel.rank - 1) != 0
                && self.schedule.stream_at(access.position).is_none()
        });
        let mut arguments =
            self.kernel.buffers.len() + self.schedule.quantities(self.kernel.rank).len();
        let mut statements = 0;
        for statement in ir::statements(&self.kernel.body) {
            statements += lanes;
            match statement.action {
                Action::Loop { .. } => return false,
                Action::Let(_, Expression::Parameter(_)) => arguments += 1,
                _ => {}
            }
        }
        let gains = lanes > 1
            || self
                .streams
                .iter()
                .any(|found| self.kernel.buffers[found.buffer].scalar.is_none());
        gains && !would_scatter && statements <= MAX_WIDE_STATEMENTS && arguments <= MAX_ARGUMENTS
    }
}

/// The fewest items whose largest elements fill the widest transfers, and whose others fill words.
fn lanes(sizes: impl Iterator<Item = usize> + Clone) -> Option<usize> {
    let to_fill = |bytes: usize, size: usize| (bytes >> size.trailing_zeros()).max(1);
    let widest = to_fill(WIDEST, sizes.clone().max()?);
    Some(sizes.fold(widest, |lanes, size| lanes.max(to_fill(WORD, size))))
}
