//! Interprets a launch whose items meet, and demands that they do so in good order: all at the same
//! barrier, and with one between any two uses of tile memory that clash.
#![expect(unsafe_code, reason = "makes coroutines that borrow from their caller")]

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;

use amp_core::domain::Grid;
use amp_core::tile::SUBGROUP_SIZE;
use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};

use super::machine::Run;
use crate::interpret::{Interpreter, Machine};
use crate::ir::{self, Action, BufferId, Kernel, Location, MessageId};

/// What tile memory holds if it is not zeroed.
const RUBBISH: u8 = 0x5a;

/// Who has used a byte of tile memory since the last barrier.
#[derive(Clone, Copy, Default)]
struct Users {
    writer: Option<usize>,
    reader: Option<usize>,
    has_readers: bool,
}

struct Group<'a> {
    kernel: &'a Kernel,
    run: Run,
    memory: HashMap<BufferId, (Vec<u8>, Vec<Users>)>,
    /// Those on which items may rightly clash.
    unwatched: Vec<BufferId>,
    offers: [Vec<u32>; 2],
    round: usize,
}

impl Group<'_> {
    fn allocate(&mut self, id: BufferId, len: usize, byte: u8) {
        let bytes = (len * self.kernel.buffers[id].element_size).next_multiple_of(size_of::<u32>());
        self.memory
            .entry(id)
            .or_insert((vec![byte; bytes], vec![Users::default(); bytes]));
    }
}

struct Member<'a, 'b> {
    group: &'a RefCell<Group<'b>>,
    yielder: &'a Yielder<(), MessageId>,
    number: usize,
    bytes: Vec<u8>,
    offers: Vec<u32>,
}

impl Machine for Member<'_, '_> {
    fn load(&mut self, buffer: BufferId, bytes: Range<usize>, at: &Location) -> Option<&[u8]> {
        let Group {
            memory,
            run,
            unwatched,
            ..
        } = &mut *self.group.borrow_mut();
        let found = match memory.get_mut(&buffer) {
            None => run.load(buffer, bytes, at)?,
            Some((contents, users)) => {
                for users in users.get_mut(bytes.clone())? {
                    assert!(
                        users.writer.is_none_or(|writer| writer == self.number)
                            || unwatched.contains(&buffer),
                        "a read of {buffer:?} races"
                    );
                    users.has_readers |= *users.reader.get_or_insert(self.number) != self.number;
                }
                &contents[bytes]
            }
        };
        found.clone_into(&mut self.bytes);
        Some(&self.bytes)
    }

    fn store(&mut self, buffer: BufferId, start: usize, bytes: &[u8], at: &Location) -> Option<()> {
        let Group {
            memory,
            run,
            unwatched,
            ..
        } = &mut *self.group.borrow_mut();
        let Some((contents, users)) = memory.get_mut(&buffer) else {
            return run.store(buffer, start, bytes, at);
        };
        for users in users.get_mut(start..start + bytes.len())? {
            let is_unread =
                !users.has_readers && users.reader.is_none_or(|reader| reader == self.number);
            assert!(
                is_unread || unwatched.contains(&buffer),
                "a write to {buffer:?} races"
            );
            users.writer = Some(self.number);
        }
        contents[start..][..bytes.len()].copy_from_slice(bytes);
        Some(())
    }

    fn lend(&mut self, _: BufferId, _: Range<usize>, _: bool, _: &Location) {}

    fn print(&mut self, message: MessageId, payload: Vec<u64>, at: &Location) {
        self.group.borrow_mut().run.print(message, payload, at);
    }

    fn allocate(&mut self, buffer: BufferId, len: usize) {
        self.group.borrow_mut().allocate(buffer, len, 0);
    }

    fn meet(&mut self, message: MessageId, offer: u32) -> &[u32] {
        let round = self.group.borrow().round % 2;
        self.group.borrow_mut().offers[round][self.number] = offer;
        self.yielder.suspend(message);
        let group = self.group.borrow();
        group.offers[round]
            .chunks(SUBGROUP_SIZE)
            .nth(self.number / SUBGROUP_SIZE)
            .unwrap()
            .clone_into(&mut self.offers);
        &self.offers
    }
}

/// Where the items of a kernel that has not been dealt part ways, that is a fault, as on the host.
pub(super) fn run(kernel: &Kernel, grid: Grid<'_>, words: &[u64], run: Run) -> Run {
    let items: usize = grid.extent[kernel.outer_rank()..].iter().product();
    let unwatched = ir::statements(&kernel.body).filter_map(|statement| match statement.action {
        Action::Atomic(ir::Atomic {
            address: ir::Address::Buffer { buffer, .. },
            ..
        }) => Some(buffer),
        _ => None,
    });
    let (memory, offers) = (HashMap::new(), [vec![0; items], vec![0; items]]);
    let group = RefCell::new(Group {
        kernel,
        run,
        memory,
        unwatched: unwatched.collect(),
        offers,
        round: 0,
    });
    let mut stacks = Vec::from_iter((0..items).map(|_| DefaultStack::new(256 << 10).unwrap()));
    for first in (0..grid.size().unwrap()).step_by(items) {
        group.borrow_mut().memory.clear();
        for (id, buffer) in kernel
            .buffers
            .iter()
            .filter(|_| kernel.tile_items.is_some())
        {
            buffer
                .tile
                .into_iter()
                .for_each(|memory| group.borrow_mut().allocate(id, memory.len, RUBBISH));
        }
        let mut members = Vec::new();
        for (number, stack) in stacks.iter_mut().enumerate() {
            let group = &group;
            let work = move |yielder: &Yielder<_, _>, ()| {
                let mut member = Member {
                    group,
                    yielder,
                    number,
                    bytes: Vec::new(),
                    offers: Vec::new(),
                };
                Interpreter::new(kernel, grid, words).run(first + number, &mut member)
            };
            // SAFETY: the coroutine is dropped in this turn, before anything that it borrows.
            members.push(unsafe { Coroutine::with_stack_unchecked(stack, work) });
        }
        loop {
            let meetings = members.iter_mut().enumerate().map(|(number, member)| {
                group.borrow_mut().run.item = first + number;
                match member.resume(()) {
                    CoroutineResult::Yield(message) => Some(message),
                    CoroutineResult::Return(outcome) => {
                        group.borrow_mut().run.end(outcome, kernel);
                        None
                    }
                }
            });
            let (meetings, group) = (Vec::from_iter(meetings), &mut *group.borrow_mut());
            if meetings.iter().any(|meeting| *meeting != meetings[0]) {
                assert!(
                    kernel.tile_items.is_none(),
                    "a work-group is stranded: {meetings:?}\n{kernel}"
                );
                let message = meetings.into_iter().flatten().next().unwrap();
                group.run.end(
                    Err(crate::interpret::Stop::Fault(message, Vec::new())),
                    kernel,
                );
                break;
            }
            if meetings[0].is_none() {
                break;
            }
            group.round += 1;
            group
                .memory
                .values_mut()
                .for_each(|(_, users)| users.fill(Users::default()));
        }
    }
    group.into_inner().run
}
