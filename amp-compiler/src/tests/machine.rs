//! Interprets a whole launch, noting everything that it does.

use std::ops::Range;

use amp_core::domain::Grid;

use super::random::Case;
use crate::interpret::{Interpreter, Machine, Stop};
use crate::ir::{BufferId, Kernel, Location, MessageId, Scalar};
use crate::report::Report;
use crate::{Launch, Numbers};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Load,
    Store,
    Lend,
    Share,
}

#[derive(Debug)]
pub struct Touch {
    /// The item, or the work-item of a variant.
    pub by: usize,
    pub kind: Kind,
    pub buffer: usize,
    pub bytes: Range<usize>,
}

#[derive(Debug, Default)]
pub struct Run {
    pub memory: Vec<Vec<u8>>,
    pub touches: Vec<Touch>,
    pub prints: Vec<Report>,
    /// One for each item that failed. The others still run, as they may on a device.
    pub faults: Vec<Report>,
    element_sizes: Vec<usize>,
    pub(super) item: usize,
}

impl Run {
    pub(super) fn end(&mut self, outcome: Result<(), Stop>, kernel: &Kernel) {
        match outcome {
            Ok(()) => {}
            Err(Stop::Fault(message, payload)) => self.faults.push(Report {
                message,
                item: self.item,
                payload,
            }),
            Err(Stop::Undefined(bug)) => panic!("item {}: {bug}\n{kernel}", self.item),
        }
    }

    fn note(&mut self, kind: Kind, buffer: BufferId, bytes: Range<usize>) -> Option<&mut [u8]> {
        assert!(self.touches.len() < 1 << 22, "the kernel does not end");
        let buffer = buffer.index();
        self.touches.push(Touch {
            by: self.item,
            kind,
            buffer,
            bytes: bytes.clone(),
        });
        self.memory[buffer].get_mut(bytes)
    }
}

impl Machine for Run {
    fn load(&mut self, buffer: BufferId, bytes: Range<usize>, _: &Location) -> Option<&[u8]> {
        Some(self.note(Kind::Load, buffer, bytes)?)
    }

    fn store(&mut self, buffer: BufferId, start: usize, bytes: &[u8], _: &Location) -> Option<()> {
        self.note(Kind::Store, buffer, start..start + bytes.len())
            .map(|place| place.copy_from_slice(bytes))
    }

    fn allocate(&mut self, _: BufferId, _: usize) {
        unreachable!("`groups` runs the kernels that have tiles");
    }

    fn meet(&mut self, _: MessageId, _: u32) -> &[u32] {
        unreachable!("`groups` runs the kernels that have tiles");
    }

    fn lend(&mut self, buffer: BufferId, elements: Range<usize>, is_mutable: bool, _: &Location) {
        let size = self.element_sizes[buffer.index()];
        let kind = if is_mutable { Kind::Lend } else { Kind::Share };
        self.note(kind, buffer, elements.start * size..elements.end * size);
    }

    fn print(&mut self, message: MessageId, payload: Vec<u64>, _: &Location) {
        assert!(self.prints.len() < 1 << 22, "the kernel does not end");
        self.prints.push(Report {
            message,
            item: self.item,
            payload,
        });
    }
}

impl Case {
    pub fn grid(&self) -> Grid<'_> {
        Grid {
            origin: self.origin,
            extent: &self.extent,
        }
    }

    pub fn numbers<'a>(&'a self, lens: &'a [usize]) -> Numbers<'a> {
        Numbers {
            grid: self.grid(),
            words: &self.words,
            lens,
        }
    }

    pub fn element_sizes(&self) -> Vec<usize> {
        self.kernel
            .buffers
            .iter()
            .map(|(_, buffer)| buffer.element_size)
            .collect()
    }

    pub fn lens(&self) -> Vec<usize> {
        let sizes = self.element_sizes().into_iter();
        sizes
            .zip(&self.memory)
            .map(|(size, bytes)| bytes.len() / size)
            .collect()
    }

    fn interpret(&self, kernel: &Kernel, grid: Grid<'_>, words: &[u64]) -> Run {
        let mut run = Run {
            memory: self.memory.clone(),
            element_sizes: self.element_sizes(),
            ..Run::default()
        };
        if kernel.buffers.len() > self.memory.len() || kernel.tile_rank > 0 {
            return super::groups::run(kernel, grid, words, run);
        }
        let mut interpreter = Interpreter::new(kernel, grid, words);
        for item in 0..grid.size().unwrap() {
            run.item = item;
            let outcome = interpreter.run(item, &mut run);
            run.end(outcome, kernel);
        }
        run
    }

    /// Runs a kernel that has this one's parameters and domain.
    pub fn run(&self, kernel: &Kernel) -> Run {
        self.interpret(kernel, self.grid(), &self.words)
    }

    /// Runs the specialised kernel of `launch`, with some surplus work-items.
    pub fn run_variant(&self, kernel: &Kernel, launch: &Launch) -> Run {
        let words: Vec<_> = kernel
            .parameters
            .iter()
            .map(|(id, _)| launch.word(id, &self.words))
            .collect();
        let extent = match kernel.tile_items {
            Some(_) => &[launch.work_items / launch.group_size, launch.group_size][..kernel.rank],
            None => &[launch.work_items + 3],
        };
        let mut run = self.interpret(kernel, Grid { origin: 0, extent }, &words);
        for report in run.prints.iter_mut().chain(&mut run.faults) {
            report.item = report.payload.remove(0) as usize;
        }
        run
    }

    /// The value of every scalar in `memory`, which leaves out padding and the bits of a NaN.
    pub fn scalars(&self, memory: &[Vec<u8>]) -> Vec<Vec<u64>> {
        let read = |bytes: &[u8], ty: Scalar| {
            let value = crate::ir::Constant::from_bits(ty, ty.read_bits(bytes));
            if value.to_float().is_some_and(f64::is_nan) {
                u64::MAX
            } else {
                value.bits()
            }
        };
        let buffers = memory.iter().zip(self.element_sizes()).zip(&self.fields);
        let scalars = buffers.map(|((bytes, size), fields)| {
            let elements = bytes.chunks(size);
            elements
                .flat_map(|element| fields.iter().map(|&(at, ty)| read(&element[at..], ty)))
                .collect()
        });
        scalars.collect()
    }
}
