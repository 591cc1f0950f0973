//! What `reference` keeps of a capture for one launch: its bytes as a device would have them.
#![expect(unsafe_code, reason = "copies the captures in and out")]

use std::ops::Range;

use amp_compiler::{BufferUse, ir};
use amp_core::bindings::Binding;

use crate::cl::Rows;
use crate::error::Result;
use crate::launch::captures::{Captured, usage_of};
use crate::memory::{Discarded, Elements, RangeSet, Window};

/// The part of a buffer that a launch touches.
#[derive(Default)]
pub(super) struct Contents {
    /// Where in the buffer `bytes` start.
    pub(super) start: usize,
    pub(super) bytes: Vec<u8>,
    /// For each byte, whether it was discarded and has not been written. Empty if none was.
    pub(super) undefined: Vec<bool>,
}

impl Contents {
    /// Notes that a scalar is written, and says whether it had been discarded.
    pub(super) fn define(&mut self, bytes: Range<usize>) -> bool {
        let Some(flags) = self.undefined.get_mut(bytes) else {
            return false;
        };
        let was_undefined = flags[0];
        flags.fill(false);
        was_undefined
    }
}

/// Where some [`Contents`] came from.
pub(super) struct Origin<'a> {
    host: Option<Elements>,
    window: Option<&'a Window>,
    /// The position of the first byte.
    first: usize,
    written: RangeSet,
    discards: Vec<Discarded>,
}

impl<'a> Origin<'a> {
    /// Brings the capture to the host, and copies it.
    pub(super) fn open(binding: &Binding<'a>, planned: &BufferUse) -> Result<(Self, Contents)> {
        let (captured, usage) = (Captured::of(binding), usage_of(binding, planned));
        let span = captured.positions(&planned.touched);
        let (origin, owned) = match captured {
            Captured::Slice(slice) => {
                let origin = Self {
                    host: Some(slice.into()),
                    window: None,
                    first: span.start,
                    written: RangeSet::of(usage.written),
                    discards: Vec::new(),
                };
                (origin, RangeSet::of(span.clone()))
            }
            Captured::Window(window) => {
                let discards = window.discards_within(&span);
                window.use_on_host(&usage)?;
                let origin = Self {
                    host: window.storage.host_elements(),
                    window: Some(window),
                    first: span.start,
                    written: window.region.within(&usage.written),
                    discards,
                };
                (origin, window.region.within(&span))
            }
        };
        let mut contents = Contents {
            start: planned.touched.start * captured.codec().device.size,
            bytes: vec![0; span.len()],
            undefined: Vec::new(),
        };
        for (run, host) in owned.iter().zip(origin.host.iter().cycle()) {
            let bytes = &mut contents.bytes[origin.locally(run)];
            // SAFETY: the launch borrows these elements, and the host's copy always holds valid ones.
            unsafe { host.source() }.encode(Rows::of(run.clone()), bytes);
        }
        for run in (origin.discards.iter()).flat_map(|discard| discard.positions.iter()) {
            contents.undefined.resize(span.len(), false);
            contents.undefined[origin.locally(run)].fill(true);
        }
        Ok((origin, contents))
    }

    fn locally(&self, positions: &Range<usize>) -> Range<usize> {
        positions.start - self.first..positions.end - self.first
    }

    /// The call that discarded this byte of the contents.
    pub(super) fn discarder(&self, byte: usize) -> Option<&Discarded> {
        let byte = RangeSet::of(self.first + byte..self.first + byte + 1);
        (self.discards.iter()).find(|discard| discard.positions.meets(&byte))
    }

    /// Gives the capture what the launch has written.
    pub(super) fn close(self, mut contents: Contents, buffer: &ir::Buffer) {
        for (run, host) in self.written.iter().zip(self.host.iter().cycle()) {
            let bytes = &contents.bytes[self.locally(run)];
            // SAFETY: a usage writes only where the binding is an exclusive borrow.
            unsafe { host.sink().decode(bytes, Rows::of(run.clone())) };
        }
        let Some(window) = self.window.filter(|_| !contents.undefined.is_empty()) else {
            return;
        };
        // No store reaches an element's padding.
        for element in contents.undefined.chunks_mut(buffer.element_size) {
            if element
                .iter()
                .filter(|&&is_undefined| !is_undefined)
                .count()
                >= buffer.data_size
            {
                element.fill(false);
            }
        }
        let positions = self.written.iter().cloned().flatten();
        let missed: RangeSet = positions
            .filter(|position| contents.undefined[position - self.first])
            .map(|position| position..position + 1)
            .collect();
        for Discarded { positions, by } in self.discards {
            let positions = positions.common(&missed);
            window.keep_discarded(Discarded { positions, by });
        }
    }
}
