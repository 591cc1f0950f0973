//! Interprets a tiled kernel whose closure would hold a reference to what another item uses.
#![expect(
    unsafe_code,
    reason = "reads and writes single elements of the captures"
)]

use std::ops::Range;
use std::ptr::NonNull;

use amp_compiler::Messages;
use amp_compiler::interpret::{Interpreter, Machine, Stop};
use amp_compiler::ir::{BufferId, MessageId};
use amp_core::Location;
use amp_core::domain::Grid;
use amp_core::tile::crew::{self, Declaration, Meeting};

use crate::cl::Rows;
use crate::launch::captures::Captured;
use crate::launch::panic::Caught;
use crate::launch::site::Instance;
use crate::launch::{Launch, records};
use crate::memory::Elements;

/// A launch whose captures are current on the host.
pub(super) struct Interpreted<'a> {
    instance: &'a Instance,
    grid: Grid<'a>,
    words: &'a [u64],
    captures: Vec<Option<Elements>>,
}

impl Launch<'_> {
    pub(super) fn interpreted(&self) -> Interpreted<'_> {
        let elements = |binding| match Captured::of(binding) {
            Captured::Slice(slice) => Some(slice.into()),
            Captured::Window(window) => Some(window.storage.host_elements()?.part(&window.reach)),
        };
        Interpreted {
            instance: self.instance,
            grid: self.grid,
            words: self.words,
            captures: self.buffers.iter().map(elements).collect(),
        }
    }
}

impl Interpreted<'_> {
    /// Runs the item that has this number in each of `tiles`.
    pub(super) fn run(
        &self,
        number: usize,
        tile_items: usize,
        tiles: Range<usize>,
    ) -> Result<(), Caught> {
        let Self {
            instance,
            grid,
            words,
            ..
        } = self;
        let kernel = instance.planner.cleaned_kernel();
        let mut interpreter = Interpreter::new(kernel, *grid, words);
        let mut item = Item {
            shared: self,
            tile_memory: vec![None; kernel.buffers.len()],
            element: Vec::new(),
            offers: Vec::new(),
        };
        for tile in tiles {
            crew::next_tile();
            let outcome = interpreter.run(tile * tile_items + number, &mut item);
            outcome.map_err(|stop| caught(stop, &instance.messages))?;
        }
        Ok(())
    }
}

/// The panic that the closure would have raised.
pub(super) fn caught(stop: Stop, messages: &Messages) -> Caught {
    let (message, location) = match stop {
        Stop::Fault(message, payload) => {
            let fault = messages.fault(message, &payload);
            (fault.text, fault.location)
        }
        Stop::Undefined(bug) => (bug.to_string(), bug.location),
    };
    Caught {
        message,
        location: Some(location),
    }
}

struct Item<'a> {
    shared: &'a Interpreted<'a>,
    tile_memory: Vec<Option<NonNull<[u8]>>>,
    /// The element of a capture that is being used, as a device has it.
    element: Vec<u8>,
    offers: Vec<u32>,
}

impl Item<'_> {
    /// These bytes of a buffer; and if they are in a copy, the elements that it is of.
    fn fetch(
        &mut self,
        buffer: BufferId,
        bytes: Range<usize>,
    ) -> Option<(&mut [u8], Option<Elements>)> {
        let Some(capture) = self.shared.captures.get(buffer.index()) else {
            // SAFETY: the crew owns it, and no other item has a turn while this reference lasts.
            let all = unsafe { self.tile_memory[buffer.index()]?.as_mut() };
            return Some((all.get_mut(bytes)?, None));
        };
        let capture = capture.filter(|capture| bytes.end <= capture.size())?;
        let lead = bytes.start % capture.granule();
        let element =
            capture.part(&(bytes.start - lead..bytes.end.next_multiple_of(capture.granule())));
        self.element.clear();
        self.element.resize(element.size(), 0);
        // SAFETY: the launch borrows it, and tiles share threads only if they are independent.
        unsafe { element.source() }.encode(Rows::of(0..element.size()), &mut self.element);
        Some((&mut self.element[lead..][..bytes.len()], Some(element)))
    }
}

impl Machine for Item<'_> {
    fn load(&mut self, buffer: BufferId, bytes: Range<usize>, _: &Location) -> Option<&[u8]> {
        Some(self.fetch(buffer, bytes)?.0)
    }

    fn store(&mut self, buffer: BufferId, start: usize, bytes: &[u8], _: &Location) -> Option<()> {
        let (place, element) = self.fetch(buffer, start..start + bytes.len())?;
        place.copy_from_slice(bytes);
        if let Some(element) = element {
            // SAFETY: as in `fetch`; a valid kernel stores only to what is borrowed mutably.
            unsafe {
                element
                    .sink()
                    .decode(&self.element, Rows::of(0..element.size()))
            };
        }
        Some(())
    }

    fn lend(&mut self, _: BufferId, _: Range<usize>, _: bool, _: &Location) {}

    fn print(&mut self, message: MessageId, payload: Vec<u64>, _: &Location) {
        records::print(&self.shared.instance.messages, message, &payload);
    }

    fn allocate(&mut self, buffer: BufferId, len: usize) {
        let bytes = len * self.shared.instance.planner.kernel().buffers[buffer].element_size;
        let first = crew::memory(Declaration::Numbered(buffer.index()), bytes);
        self.tile_memory[buffer.index()] = Some(NonNull::slice_from_raw_parts(first, bytes));
    }

    fn meet(&mut self, message: MessageId, offer: u32) -> &[u32] {
        crew::exchange(Meeting::Numbered(message.0), offer, |offers| {
            offers.clone_into(&mut self.offers)
        });
        &self.offers
    }
}
