//! Works out the quantities of a launch whose schedule is chosen.

use super::Layout;
use super::{Quantity, Share, Tile, Transfer, transfer_bytes};

/// Enough runs to keep every core of a CPU busy when items take unequal times.
const CPU_RUNS: usize = 1024;

impl Layout<'_> {
    fn columns(&self) -> usize {
        if self.schedule.by_rows {
            self.last_extent()
        } else {
            self.items
        }
    }

    /// The most items in a piece.
    fn piece(&self) -> usize {
        match self.schedule.share {
            Share::One => self
                .schedule
                .tile
                .as_ref()
                .map_or(1, Tile::items_in_work_item),
            Share::Lanes(lanes) => lanes,
            Share::Run => match self.items / CPU_RUNS {
                // Whole cache lines and whole vectors, whatever the elements.
                run @ 64.. => run / 64 * 64,
                run => run.max(1),
            },
        }
    }

    fn pieces_in_row(&self) -> usize {
        let piece = self.piece();
        let lead = match (self.schedule.share, self.streams.first()) {
            (Share::Lanes(_), Some(first)) => {
                let strides = &first.strides[..self.kernel.rank - 1];
                let drifts =
                    self.schedule.by_rows && strides.iter().any(|&s| s % piece as i64 != 0);
                if drifts {
                    piece - 1
                } else {
                    first.start as usize % piece
                }
            }
            _ => 0,
        };
        self.columns().saturating_add(lead).div_ceil(piece)
    }

    fn pieces(&self) -> usize {
        self.items.checked_div(self.columns()).unwrap_or(0) * self.pieces_in_row()
    }

    fn batch(&self) -> usize {
        if self.schedule.batches_pieces() {
            (self.pieces() / CPU_RUNS).max(1)
        } else {
            1
        }
    }

    pub(crate) fn work_items(&self) -> usize {
        self.pieces().div_ceil(self.batch())
    }

    /// The elements at which a piece of a stream can start and stay inside the stream's range.
    fn wide_starts(&self, stream: usize) -> std::ops::Range<usize> {
        let found = &self.streams[stream];
        let size = self.kernel.buffers[found.buffer].element_size;
        let margin = match self.schedule.streams[stream].transfer {
            Transfer::Shifted => transfer_bytes(self.piece() * size).div_ceil(size),
            Transfer::Aligned | Transfer::Scalar => 0,
        };
        let end = (found.range.high as usize + 1).saturating_sub(margin + self.piece() - 1);
        (found.range.low as usize).saturating_add(margin)..end
    }

    /// The value of each of the schedule's quantities.
    pub(crate) fn words(&self) -> Vec<u64> {
        let value = |quantity| match quantity {
            Quantity::WorkItems => self.work_items(),
            Quantity::Origin => self.grid.origin,
            Quantity::Extent(dimension) => self.grid.extent[dimension],
            Quantity::Columns => self.columns(),
            Quantity::PiecesInRow => self.pieces_in_row(),
            Quantity::Pieces => self.pieces(),
            Quantity::Batch => self.batch(),
            Quantity::Run => self.piece(),
            Quantity::WideColumns => self.columns().saturating_sub(self.piece() - 1),
            Quantity::Start { stream } => self.streams[stream].start as usize,
            Quantity::Stride { stream, dimension } => {
                self.streams[stream].strides[dimension] as usize
            }
            Quantity::Lowest { stream } => self.wide_starts(stream).start,
            Quantity::Room { stream } => self.wide_starts(stream).len(),
        };
        let quantities = self.schedule.quantities(self.kernel.rank).into_iter();
        quantities.map(|quantity| value(quantity) as u64).collect()
    }
}
