//! The memory that interpreted items use, which watches every access.

use std::cell::RefCell;
use std::ops::Range;

use amp_compiler::interpret::{Machine, bits_of};
use amp_compiler::ir::{self, Action, Address, BufferId, Expression, Fences, Kernel, MessageId};
use amp_compiler::{Messages, Race, TouchKind};
use amp_core::Location;
use amp_core::tile::crew::{self, Meeting};

use super::history::{History, Site, Stamp};
use super::memory::Contents;
use super::order::{Order, Spot};
use crate::launch::records;

/// A mistake that only `reference` notices.
pub(super) enum Finding {
    Race(Race),
    DiscardedRead {
        item: usize,
        buffer: BufferId,
        /// Among the buffer's [`Contents`].
        byte: usize,
        element: usize,
        location: Location,
    },
}

/// The statements of a kernel that use buffers.
pub(super) struct Sites {
    /// Sorted by the address of the location that the interpreter passes, and by kind.
    all: Vec<((usize, u8), Site)>,
    /// For each buffer that is written, the size of its smallest scalar.
    granules: Vec<Option<usize>>,
}

fn key(location: &Location, kind: TouchKind) -> (usize, u8) {
    (std::ptr::from_ref(location).addr(), kind as u8)
}

impl Sites {
    pub(super) fn of(kernel: &Kernel) -> Self {
        let (mut all, mut sizes) = (Vec::new(), vec![(usize::MAX, false); kernel.buffers.len()]);
        for ir::Statement { action, location } in ir::statements(&kernel.body) {
            let (address, value, kinds): (_, _, &[_]) = match *action {
                Action::Let(value, Expression::Load(address)) => {
                    (address, value.into(), &[TouchKind::Read])
                }
                Action::Store(address, value) => (address, value, &[TouchKind::Write]),
                Action::Atomic(atomic) => (
                    atomic.address,
                    atomic.operand,
                    &[TouchKind::AtomicRead, TouchKind::AtomicWrite],
                ),
                _ => continue,
            };
            if let Address::Buffer { buffer, .. } = address {
                let (least, is_written) = &mut sizes[buffer.index()];
                *least = kernel.type_of(value).size().min(*least);
                *is_written |= kinds != [TouchKind::Read];
                all.extend(kinds.iter().map(|&kind| {
                    let site = Site {
                        kind,
                        location: location.clone(),
                    };
                    (key(location, kind), site)
                }));
            }
        }
        all.sort_by_key(|&(key, _)| key);
        let granule = |(least, is_written): (usize, bool)| is_written.then_some(least);
        Self {
            all,
            granules: sizes.into_iter().map(granule).collect(),
        }
    }

    fn find(&self, location: &Location, kind: TouchKind) -> Option<&Site> {
        let found = (self.all).binary_search_by_key(&key(location, kind), |&(key, _)| key);
        Some(&self.all[found.ok()?].1)
    }
}

/// What all the items of a launch share.
pub(super) struct World<'a> {
    kernel: &'a Kernel,
    sites: &'a Sites,
    /// The launch's buffers, and then the running tile's.
    pub(super) contents: Vec<Contents>,
    histories: Vec<History<'a>>,
    global: Order,
    local: Order,
    /// Where each item of the tile is waiting, unless it has ended.
    pub(super) meetings: Vec<Option<MessageId>>,
    pub(super) finding: Option<Finding>,
}

impl<'a> World<'a> {
    pub(super) fn new(
        kernel: &'a Kernel,
        sites: &'a Sites,
        mut contents: Vec<Contents>,
        tile_items: usize,
    ) -> Self {
        contents.resize_with(kernel.buffers.len(), Contents::default);
        Self {
            kernel,
            sites,
            histories: contents.iter().map(|_| History::default()).collect(),
            contents,
            global: Order::new(tile_items),
            local: Order::new(tile_items),
            meetings: vec![None; tile_items],
            finding: None,
        }
    }

    pub(super) fn start_tile(&mut self, tile: usize) {
        if self.kernel.tile_rank == 0 {
            return;
        }
        for (id, buffer) in self.kernel.buffers.iter() {
            if buffer.tile.is_some() {
                self.contents[id.index()].bytes.fill(0);
                self.histories[id.index()] = History::default();
            }
        }
        self.global.start_tile(tile);
        self.local.start_tile(tile);
    }

    fn orders(&mut self, fences: Fences) -> impl Iterator<Item = &mut Order> {
        let global = (fences != Fences::Tile).then_some(&mut self.global);
        (global.into_iter()).chain((fences != Fences::Global).then_some(&mut self.local))
    }

    /// These bytes of a buffer, counted from the start of its contents.
    fn within(&self, buffer: BufferId, bytes: Range<usize>) -> Option<Range<usize>> {
        let contents = &self.contents[buffer.index()];
        let bytes = bytes.start.checked_sub(contents.start)?..bytes.end - contents.start;
        (bytes.end <= contents.bytes.len()).then_some(bytes)
    }

    /// Notes an access that leaves `new` in the bytes, if anything. Fails if that is a mistake.
    fn access(&mut self, access: Access<'_>, new: Option<&[u8]>) -> Option<()> {
        let Access {
            item,
            kind,
            buffer,
            bytes,
            at,
        } = access;
        let (declared, contents) = (
            &self.kernel.buffers[buffer],
            &mut self.contents[buffer.index()],
        );
        let element = (contents.start + bytes.start) / declared.element_size;
        let is_undefined = contents.undefined.get(bytes.start) == Some(&true);
        if is_undefined && kind != TouchKind::Write {
            self.finding = Some(Finding::DiscardedRead {
                item,
                buffer,
                byte: bytes.start,
                element,
                location: at.clone(),
            });
            return None;
        }
        if let Some(granule) = self.sites.granules[buffer.index()] {
            let order = match declared.tile {
                Some(_) => &mut self.local,
                None => &mut self.global,
            };
            let stamp = Stamp {
                moment: order.now(item),
                site: self.sites.find(at, kind)?,
            };
            let changes = is_undefined || new != Some(&contents.bytes[bytes.clone()]);
            let history = &mut self.histories[buffer.index()];
            if let Err(earlier) = history.note(bytes.start / granule, stamp, changes, order) {
                self.finding = Some(Finding::Race(Race {
                    buffer,
                    element,
                    touches: [earlier.touch(), stamp.touch()],
                }));
                return None;
            }
        }
        if let Some(new) = new {
            contents.define(bytes.clone());
            contents.bytes[bytes].copy_from_slice(new);
        }
        Some(())
    }
}

struct Access<'a> {
    item: usize,
    kind: TouchKind,
    buffer: BufferId,
    /// Among the buffer's [`Contents`].
    bytes: Range<usize>,
    at: &'a Location,
}

/// One item of each tile in turn.
pub(super) struct Item<'w, 'a> {
    world: &'w RefCell<World<'a>>,
    messages: &'w Messages,
    /// In the grid.
    pub(super) number: usize,
    loaded: [u8; size_of::<u64>()],
    offers: Vec<u32>,
}

impl<'w, 'a> Item<'w, 'a> {
    pub(super) fn new(world: &'w RefCell<World<'a>>, messages: &'w Messages) -> Self {
        Self {
            world,
            messages,
            number: 0,
            loaded: Default::default(),
            offers: Vec::new(),
        }
    }

    pub(super) fn wait_at(&self, meeting: Option<MessageId>) {
        let meetings = &mut self.world.borrow_mut().meetings;
        let number = self.number % meetings.len();
        meetings[number] = meeting;
    }

    fn access<'l>(
        &self,
        kind: TouchKind,
        buffer: BufferId,
        bytes: Range<usize>,
        at: &'l Location,
    ) -> Access<'l> {
        Access {
            item: self.number,
            kind,
            buffer,
            bytes,
            at,
        }
    }
}

impl Machine for Item<'_, '_> {
    fn load(&mut self, buffer: BufferId, bytes: Range<usize>, at: &Location) -> Option<&[u8]> {
        let mut world = self.world.borrow_mut();
        let bytes = world.within(buffer, bytes)?;
        world.access(
            self.access(TouchKind::Read, buffer, bytes.clone(), at),
            None,
        )?;
        let loaded = self.loaded.get_mut(..bytes.len())?;
        loaded.copy_from_slice(&world.contents[buffer.index()].bytes[bytes]);
        Some(loaded)
    }

    fn store(&mut self, buffer: BufferId, start: usize, new: &[u8], at: &Location) -> Option<()> {
        let mut world = self.world.borrow_mut();
        let bytes = world.within(buffer, start..start + new.len())?;
        world.access(self.access(TouchKind::Write, buffer, bytes, at), Some(new))
    }

    fn atomic(
        &mut self,
        buffer: BufferId,
        bytes: Range<usize>,
        at: &Location,
        overwrites: bool,
        change: impl FnOnce(u64) -> Option<u64>,
    ) -> Option<u64> {
        let mut world = self.world.borrow_mut();
        let bytes = world.within(buffer, bytes)?;
        let contents = &mut world.contents[buffer.index()];
        let was_undefined = overwrites && contents.define(bytes.clone());
        let old = bits_of(&contents.bytes[bytes.clone()]);
        let stored = change(old);
        let new = stored.filter(|&new| new != old || was_undefined);
        let kind = new.map_or(TouchKind::AtomicRead, |_| TouchKind::AtomicWrite);
        let new = new.map(u64::to_le_bytes);
        let new = new.as_ref().map(|new| &new[..bytes.len()]);
        let spot = Spot {
            buffer,
            byte: bytes.start,
            is_in_tile: world.kernel.buffers[buffer].tile.is_some(),
        };
        world.access(self.access(kind, buffer, bytes, at), new)?;
        for order in world.orders(Fences::All) {
            order.atomic(self.number, spot, stored.is_some());
        }
        Some(old)
    }

    fn fence(&mut self, fences: Fences) {
        (self.world.borrow_mut().orders(fences)).for_each(|order| order.fence(self.number));
    }

    fn barrier(&mut self, fences: Fences) {
        (self.world.borrow_mut().orders(fences)).for_each(|order| order.reach_barrier(self.number));
    }

    fn meet(&mut self, message: MessageId, offer: u32) -> &[u32] {
        self.wait_at(Some(message));
        crew::exchange(Meeting::Numbered(message.0), offer, |offers| {
            offers.clone_into(&mut self.offers)
        });
        &self.offers
    }

    fn allocate(&mut self, buffer: BufferId, len: usize) {
        let mut world = self.world.borrow_mut();
        let size = len * world.kernel.buffers[buffer].element_size;
        world.contents[buffer.index()].bytes.resize(size, 0);
    }

    fn lend(&mut self, _: BufferId, _: Range<usize>, _: bool, _: &Location) {}

    fn print(&mut self, message: MessageId, payload: Vec<u64>, _: &Location) {
        records::print(self.messages, message, &payload);
    }
}
