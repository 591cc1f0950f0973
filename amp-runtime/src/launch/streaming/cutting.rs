//! Cuts a launch along its first dimension until each piece's data fits on the device.

use std::ops::Range;

use amp_compiler::{BufferUse, Numbers, Plan, Planner};
use amp_core::domain::Grid;

use super::is_movable;
use crate::error::{Error, ErrorKind, Label, Result, Stage};
use crate::launch::Launch;
use crate::launch::captures::Captured;
use crate::launch::site::refusal;
use crate::memory::{RangeSet, overlap};
use crate::opencl::{Device, Lease};

/// One piece goes up while one runs and one comes down.
const MOST_AT_ONCE: usize = 3;
/// Enough to make a transfer's own cost small. More would only delay the first kernel.
const USUAL_PIECE_BYTES: usize = 512 << 20;
const MOST_PIECES: usize = 1 << 16;
/// Pieces and their windows start at multiples of these where they can, so that all are aligned alike.
const GRANULE_ITEMS: usize = 1 << 10;
const GRANULE_BYTES: usize = 256;

/// How one of the launch's buffers gets to the device.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Passage {
    /// It is an array that lives there, or a view of one.
    AtHome,
    /// Once, for all the pieces.
    Whole,
    /// A part for each piece.
    Streamed,
}

pub(super) struct Piece {
    /// Of the first dimension.
    pub(super) rows: Range<usize>,
    pub(super) buffers: Vec<BufferUse>,
}

pub(super) struct Cut {
    pub(super) passages: Vec<Passage>,
    pub(super) pieces: Vec<Piece>,
    /// For each buffer, the bytes of its largest window.
    pub(super) sizes: Vec<usize>,
    /// How many pieces can be on the device at once.
    pub(super) depth: usize,
}

/// The elements that a device has of a buffer whose elements take `size` bytes, for this use.
pub(super) fn window(used: &BufferUse, size: usize) -> Range<usize> {
    let granule = GRANULE_BYTES >> size.trailing_zeros().min(GRANULE_BYTES.ilog2());
    used.touched.start / granule * granule..used.touched.end
}

fn window_bytes(used: &BufferUse, captured: Captured<'_>) -> usize {
    let size = captured.codec().device.size;
    window(used, size).len().saturating_mul(size)
}

/// The bytes that launches may take, in all and in one buffer. The driver needs some too.
fn limits(device: &Device) -> [usize; 2] {
    let memory = device.info.memory - device.info.memory / 32;
    [memory, device.info.max_allocation].map(|bytes| usize::try_from(bytes).unwrap_or(usize::MAX))
}

fn sum(sizes: impl Iterator<Item = usize>) -> usize {
    sizes.fold(0, usize::saturating_add)
}

fn fit(sizes: impl Iterator<Item = usize> + Clone, device: &Device, room: usize) -> bool {
    sizes.clone().all(|size| size <= limits(device)[1])
        && sum(sizes.map(|size| Lease::size_for(device, size))) <= room
}

struct Cutter<'a> {
    launch: &'a Launch<'a>,
    device: &'a Device,
    whole: &'a Plan,
    shifted: &'a Planner,
    captures: Vec<Captured<'a>>,
    passages: Vec<Passage>,
}

impl Launch<'_> {
    /// The bytes of each buffer if the launch runs in one piece, with `plan` or else at most.
    fn undivided_sizes(&self, plan: Option<&Plan>) -> impl Iterator<Item = usize> + Clone {
        (0..self.buffers.len()).map(move |index| match Captured::of(&self.buffers[index]) {
            Captured::Window(window) => window.reach.len(),
            slice => {
                let len = plan.map_or(slice.len(), |plan| plan.buffers[index].touched.end);
                slice.positions(&(0..len)).end
            }
        })
    }

    pub(in crate::launch) fn surely_fits(&self, device: &Device) -> bool {
        fit(self.undivided_sizes(None), device, limits(device)[0])
    }

    /// One that would leave the driver too little room is still tried whole if it cannot be cut up.
    pub(in crate::launch) fn is_better_streamed(&self, device: &Device, plan: &Plan) -> bool {
        let sizes = self.undivided_sizes(Some(plan));
        let may_fit = sum(sizes.clone()) as u64 <= device.info.memory
            && fit(sizes.clone(), device, usize::MAX);
        !fit(sizes, device, limits(device)[0])
            && (!may_fit || self.cut_to_fit(device, plan).is_ok())
    }

    /// Pieces that fit, of the launch that has the plan `whole`.
    pub(super) fn cut_to_fit(&self, device: &Device, whole: &Plan) -> Result<Cut> {
        let mut cutter = Cutter {
            launch: self,
            device,
            whole,
            shifted: &self.instance.shifted()?.planner,
            captures: self.buffers.iter().map(Captured::of).collect(),
            passages: Vec::new(),
        };
        let total = self.grid.extent[0];
        let probes = [0, total / 2, total - 1].map(|row| cutter.piece(row..row + 1));
        let probes: Vec<_> = probes.into_iter().collect::<Result<_>>()?;
        cutter.passages = (0..self.buffers.len())
            .map(|index| cutter.passage(index, &probes))
            .collect();
        cutter.cut(&probes)
    }
}

impl Cutter<'_> {
    fn with_rows<T>(&self, rows: &Range<usize>, work: impl FnOnce(Numbers<'_>) -> T) -> T {
        self.launch.with_numbers(|numbers| {
            work(Numbers {
                grid: Grid {
                    extent: &[&[rows.len()], &numbers.grid.extent[1..]].concat(),
                    ..numbers.grid
                },
                words: &[numbers.words, &[rows.start as u64]].concat(),
                ..numbers
            })
        })
    }

    fn piece(&self, rows: Range<usize>) -> Result<Piece> {
        let plan = self.with_rows(&rows, |numbers| self.shifted.plan(numbers, None));
        let plan = plan.map_err(|error| refusal(ErrorKind::Untranslatable, error))?;
        // Each plan errs on the safe side, but only what the whole one names has been made ready.

        let clamp = |(part, all): (&BufferUse, &BufferUse)| BufferUse {
            touched: overlap(&part.touched, &all.touched),
            written: overlap(&part.written, &all.written),
            needs_contents: part.needs_contents,
        };
        let buffers = plan.buffers.iter().zip(&self.whole.buffers).map(clamp);
        Ok(Piece {
            rows,
            buffers: buffers.collect(),
        })
    }

    fn passage(&self, index: usize, probes: &[Piece]) -> Passage {
        let (captured, [memory, most]) = (self.captures[index], limits(self.device));
        let all = window_bytes(&self.whole.buffers[index], captured);
        let needs_most = |probe: &Piece| window_bytes(&probe.buffers[index], captured) > all / 2;
        if !is_movable(captured, self.device) {
            Passage::AtHome
        } else if all <= most && (all <= memory / 64 || probes.iter().any(needs_most)) {
            Passage::Whole
        } else {
            Passage::Streamed
        }
    }

    /// The bytes that a buffer takes on the device while this piece runs.
    fn size(&self, index: usize, piece: &Piece) -> usize {
        match (self.passages[index], self.captures[index]) {
            (Passage::AtHome, Captured::Window(window)) => window.reach.len(),
            (Passage::Streamed, captured) => window_bytes(&piece.buffers[index], captured),
            (_, captured) => window_bytes(&self.whole.buffers[index], captured),
        }
    }

    fn buffers(&self, are_streamed: bool) -> impl Iterator<Item = usize> + Clone {
        let is_chosen =
            move |&index: &usize| (self.passages[index] == Passage::Streamed) == are_streamed;
        (0..self.passages.len()).filter(is_chosen)
    }

    fn streamed_sizes(&self, piece: &Piece) -> impl Iterator<Item = usize> + Clone {
        self.buffers(true).map(|index| self.size(index, piece))
    }

    fn cut(self, probes: &[Piece]) -> Result<Cut> {
        let (device, total) = (self.device, self.launch.grid.extent[0]);
        let leased = |size| Lease::size_for(device, size);
        let fixed = self
            .buffers(false)
            .map(|index| self.size(index, &probes[0]));
        let spare = limits(device)[0].checked_sub(sum(fixed.map(leased)));
        let spare = spare.ok_or_else(|| self.too_large(&probes[0]))?;
        // Half is left for the program's other arrays, unless a row with its halo needs that.
        let least = probes
            .iter()
            .map(|probe| sum(self.streamed_sizes(probe).map(leased)));
        let for_a_piece = (spare / 2 / MOST_AT_ONCE)
            .min(USUAL_PIECE_BYTES)
            .max(least.max().unwrap_or(0).saturating_mul(4).min(spare));

        let all = self
            .buffers(true)
            .map(|index| window_bytes(&self.whole.buffers[index], self.captures[index]));
        let count = sum(all).div_ceil((for_a_piece / 4 * 3).max(1));
        let step = self.rounded(total.div_ceil(count.clamp(1, MOST_PIECES / 2)));
        let starts = (0..total).step_by(step).rev();
        let mut waiting =
            Vec::from_iter(starts.map(|start| start..total.min(start.saturating_add(step))));
        let mut pieces = Vec::new();
        while let Some(rows) = waiting.pop() {
            let piece = self.piece(rows.clone())?;
            let room = if rows.len() == 1 { spare } else { for_a_piece };
            if fit(self.streamed_sizes(&piece), device, room) {
                pieces.push(piece);
            } else if rows.len() > 1 && pieces.len() + waiting.len() < MOST_PIECES {
                let middle = rows.start + self.rounded(rows.len() / 2);
                waiting.extend([middle..rows.end, rows.start..middle]);
            } else {
                return Err(self.too_large(&piece));
            }
        }

        let largest = |index| pieces.iter().map(|piece| self.size(index, piece)).max();
        let sizes = Vec::from_iter((0..self.passages.len()).filter_map(largest));
        let each = sum(self.buffers(true).map(|index| leased(sizes[index])));
        let depth = match self.buffers(true).any(|index| share_writes(&pieces, index)) {
            true => 1,
            false => (spare / each.max(1)).clamp(1, MOST_AT_ONCE.min(pieces.len())),
        };
        Ok(Cut {
            passages: self.passages,
            pieces,
            sizes,
            depth,
        })
    }

    /// No more rows than these, and at least one.
    fn rounded(&self, rows: usize) -> usize {
        let granule = GRANULE_ITEMS.div_ceil(self.launch.items / self.launch.grid.extent[0]);
        if rows > granule {
            rows - rows % granule
        } else {
            rows
        }
    }

    #[cold]
    fn too_large(&self, piece: &Piece) -> Error {
        let sizes = (0..self.passages.len()).map(|index| (self.size(index, piece), index));
        let movable = sizes
            .clone()
            .filter(|&(_, index)| self.passages[index] != Passage::AtHome);
        let (size, index) = movable.max().or(sizes.clone().max()).unwrap_or_default();
        let (kernel, info) = (self.shifted.kernel(), &self.device.info);
        let name = kernel
            .buffers
            .iter()
            .nth(index)
            .map_or("", |(_, buffer)| &buffer.name);
        let rows = &piece.rows;
        let message = format!(
            "the loop's data does not fit on the device, and cannot be cut up: the items in {rows:?} of the first dimension may reach across {size} bytes of `{name}`"
        );
        let sizes = format!(
            "they need {} bytes in all; the device has {}, and allows {} in one piece",
            sum(sizes.map(|(size, _)| size)),
            info.memory,
            info.max_allocation
        );
        let help = "let neighbouring items use neighbouring elements, launch over parts of the data, or run the loop on `host`";
        let access = self.with_rows(rows, |numbers| self.shifted.furthest_access(numbers, index));
        let error = Error::new(ErrorKind::OutOfMemory, message)
            .during(Stage::Analysing)
            .note(Label::Note, sizes)
            .note(Label::Help, help);
        access.iter().fold(error, Error::at)
    }
}

/// Whether one piece may write what another has on the device. It would overwrite the other's
/// results with its own old copy, unless the two take turns.
fn share_writes(pieces: &[Piece], index: usize) -> bool {
    let (mut all_touched, mut all_written) = (RangeSet::default(), RangeSet::default());
    pieces.iter().any(|piece| {
        let used = &piece.buffers[index];
        let [touched, written] =
            [&used.touched, &used.written].map(|range| RangeSet::of(range.clone()));
        let clashes = written.meets(&all_touched) || touched.meets(&all_written);
        all_touched.insert(&touched);
        all_written.insert(&written);
        clashes
    })
}
