//! Runs a loop whose data is too large for the device, a piece of the domain at a time.
//!
//! The device holds a *window* of each container: the elements that one piece uses, halo included.
//! The kernel subtracts each window's start from its indices. A device that shares the host's
//! memory is lent each window where it lies.

#![expect(
    unsafe_code,
    reason = "moves parts of borrowed elements on several threads"
)]

mod cutting;

use std::ops::Range;
use std::ptr::NonNull;
use std::sync::Arc;

use amp_compiler::{BufferUse, Plan};
use amp_core::bindings::{Access, Binding, RawSlice, Source};
use amp_core::domain::Grid;

use super::Launch;
use super::captures::{Captured, usage_of};
use super::pipeline::{Pipeline, upload_and_wait};
use super::site::Instance;
use crate::cl::Buffer;
use crate::error::Result;
use crate::memory::{Elements, Mapping, Region};
use crate::opencl::{Device, Lease, Queue};
use crate::profile::blame;
use cutting::{Cut, Passage, Piece, window};

/// Whether it lives anywhere but on `device`.
fn is_movable(captured: Captured<'_>, device: &Device) -> bool {
    let Captured::Window(window) = captured else {
        return true;
    };
    let home = window.storage.home().and_then(|home| home.queue());
    !home.is_some_and(|queue| std::ptr::eq(queue.device, device))
}

/// A capture that is current on the host, and moves from there.
struct Traveller {
    instance: &'static Instance,
    index: usize,
    host: Elements,
    /// The positions that the launch borrows.
    region: Region,
    /// That of the buffer's first element.
    origin: usize,
    size: usize,
    is_writable: bool,
}

impl Traveller {
    fn positions(&self, elements: &Range<usize>) -> Range<usize> {
        self.origin + elements.start * self.size..self.origin + elements.end * self.size
    }

    /// The way for some `elements`, and where the window for `used` starts.
    fn mapping(&self, elements: &Range<usize>, used: &BufferUse) -> (Mapping, usize) {
        let positions = self.region.within(&self.positions(elements));
        let start = self.positions(&window(used, self.size)).start;
        (Mapping::identity(&positions), start)
    }

    fn upload(&self, queue: &Queue, used: &BufferUse, buffer: &Buffer) -> Result<()> {
        if !used.needs_contents {
            return Ok(());
        }
        let (_blame, (mapping, start)) = (
            blame(|| self.instance.capture(self.index)),
            self.mapping(&used.touched, used),
        );
        // SAFETY: the launch borrows these elements, and pieces that write them take turns with it.
        let source = unsafe { self.host.source() };
        (mapping.moves(0, start)).try_for_each(|rows| queue.upload(&source, buffer, rows).map(drop))
    }

    fn download(&self, queue: &Queue, used: &BufferUse, buffer: &Buffer) -> Result<()> {
        if !self.is_writable {
            return Ok(());
        }
        let (_blame, (mapping, start)) = (
            blame(|| self.instance.capture(self.index)),
            self.mapping(&used.written, used),
        );
        // SAFETY: the borrow is exclusive, and pieces that use these elements take turns with it.
        let mut sink = unsafe { self.host.sink() };
        (mapping.moves(start, 0)).try_for_each(|rows| queue.download(buffer, &mut sink, rows))
    }
}

impl Launch<'_> {
    /// Runs the launch, whose plan is `whole`, in pieces.
    #[cold]
    pub(super) fn streamed(&self, queue: &Arc<Queue>, whole: &Plan) -> Result<()> {
        let cut = self.cut_to_fit(queue.device, whole)?;
        let (mut once, mut streamed) = (Vec::new(), Vec::new());
        for (index, passage) in cut.passages.iter().enumerate() {
            let travellers = match passage {
                Passage::AtHome => continue,
                Passage::Whole => &mut once,
                Passage::Streamed => &mut streamed,
            };
            let traveller = self.traveller(index, whole)?;
            if self.in_place(&self.buffers[index], queue.device).is_none() {
                travellers.push(traveller);
            }
        }
        // A set of buffers for each piece that is on the device. Those that go once are in all.
        let mut leases = Vec::new();
        let mut sets = vec![vec![None; self.buffers.len()]; cut.depth];
        let mut lease = |index: usize| -> Result<_> {
            let lease = leases.push_mut(Lease::new(queue, cut.sizes[index])?);
            Ok(Some(Arc::clone(lease)))
        };
        for &Traveller { index, .. } in &once {
            let buffer = lease(index)?;
            sets.iter_mut().for_each(|set| set[index] = buffer.clone());
        }
        for set in &mut sets {
            for &Traveller { index, .. } in &streamed {
                set[index] = lease(index)?;
            }
        }
        let each = |travellers: &[Traveller], uses: &[BufferUse], part: usize, carry: Carry<'_>| {
            travellers.iter().try_for_each(|traveller| {
                let buffer = sets[part % cut.depth][traveller.index].as_deref();
                let buffer = buffer.expect("each traveller has a buffer");
                carry(traveller, &uses[traveller.index], buffer)
            })
        };
        let upload = |travellers: &[Traveller], uses: &[BufferUse], queue: &Queue, part| {
            each(travellers, uses, part, &|traveller, used, buffer| {
                traveller.upload(queue, used, buffer)
            })
        };
        let download = |travellers: &[Traveller], uses: &[BufferUse], queue: &Queue, part| {
            each(travellers, uses, part, &|traveller, used, buffer| {
                traveller.download(queue, used, buffer)
            })
        };

        upload_and_wait(queue, || upload(&once, &whole.buffers, queue, 0))?;
        let pipeline = Pipeline {
            parts: cut.pieces.len(),
            depth: cut.depth,
            upload: &|queue, part| upload(&streamed, &cut.pieces[part].buffers, queue, part),
            compute: &|part| {
                let set = &sets[part % cut.depth];
                self.run_piece(queue, &cut, &cut.pieces[part], whole, set)
            },
            download: &|queue, part| download(&streamed, &cut.pieces[part].buffers, queue, part),
        };
        pipeline.run(queue)?;
        download(&once, &whole.buffers, queue, 0)
    }

    fn traveller(&self, index: usize, whole: &Plan) -> Result<Traveller> {
        let binding = &self.buffers[index];
        let captured = Captured::of(binding);
        let (host, region) = match captured {
            Captured::Slice(slice) => (
                slice.into(),
                Region::of(captured.positions(&(0..slice.len))),
            ),
            Captured::Window(window) => {
                let _blame = blame(|| self.instance.capture(index));
                window.use_on_host(&usage_of(binding, &whole.buffers[index]))?;
                let host = window.storage.host_elements();
                (host.expect("it is on the host"), window.region.clone())
            }
        };
        Ok(Traveller {
            instance: self.instance,
            index,
            host,
            region,
            origin: captured.positions(&(0..0)).start,
            size: captured.codec().device.size,
            is_writable: binding.access == Access::Write,
        })
    }

    fn run_piece(
        &self,
        queue: &Arc<Queue>,
        cut: &Cut,
        piece: &Piece,
        whole: &Plan,
        resident: &[Option<Arc<Buffer>>],
    ) -> Result<()> {
        let mut words = [self.words, &[piece.rows.start as u64]].concat();
        let mut buffers = self.buffers.to_vec();
        for (index, Binding { source, .. }) in buffers.iter_mut().enumerate() {
            let used = match cut.passages[index] {
                Passage::AtHome => {
                    words.push(0);
                    continue;
                }
                Passage::Whole => &whole.buffers[index],
                Passage::Streamed => &piece.buffers[index],
            };
            let codec = Captured::of(&self.buffers[index]).codec();
            let size = codec.device.size;
            let window = window(used, size);
            words.push(window.start as u64);
            let lent = (self.in_place(&self.buffers[index], queue.device))
                .map(|host| host.part(&(window.start * size..window.end * size)));
            let start = lent.map_or(NonNull::<u128>::dangling().cast(), Elements::start);
            // SAFETY: the launch borrows what it lends, and uses a resident buffer for the rest.
            *source = Source::Slice(unsafe { RawSlice::from_parts(start, window.len(), codec) });
        }
        let extent = [&[piece.rows.len()], &self.grid.extent[1..]].concat();
        let launch = Launch {
            instance: self.instance.windowed()?,
            grid: Grid {
                extent: &extent,
                ..self.grid
            },
            items: extent.iter().product(),
            words: &words,
            buffers: &buffers,
            resident,
            ..*self
        };
        let tile = &extent[self.instance.planner.kernel().outer_rank()..];
        let first_row = piece.rows.start * tile.first().unwrap_or(&1);
        (launch.on_device(queue)).map_err(|error| error.rows_further_on(first_row))
    }
}

type Carry<'a> = &'a dyn Fn(&Traveller, &BufferUse, &Buffer) -> Result<()>;
