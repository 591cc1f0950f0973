//! The stacks on which the items of a tile wait for each other.

use corosensei::stack::DefaultStack;
use parking_lot::Mutex;

use crate::error::{Error, ErrorKind, Result, Stage};

/// Enough for a panic's message and an unoptimised closure. Only the pages in use take memory.
pub(super) const USUAL_BYTES: usize = 256 << 10;

/// Each stack takes two of the 65,530 mappings that Linux allows a process by default.
pub(super) const MOST_IN_A_LAUNCH: usize = 16 << 10;

/// Mapping a stack and touching it takes microseconds, so this many outlast their launch.
const MOST_SPARE: usize = 4 << 10;

pub(super) struct Stack(pub(super) DefaultStack);

#[expect(unsafe_code, reason = "a stack has a pointer on some systems")]
// SAFETY: it owns its mapping, and a coroutine borrows it for as long as anything is on it.
unsafe impl Send for Stack {}

static SPARE: Mutex<Vec<Stack>> = Mutex::new(Vec::new());

/// A set of stacks for each thread of a launch.
pub(super) struct Stacks {
    sets: Mutex<Vec<Vec<Stack>>>,
    bytes: usize,
}

impl Stacks {
    pub(super) fn new(sets: usize, in_each: usize, bytes: usize) -> Result<Self> {
        let one = || {
            let spare = (bytes == USUAL_BYTES).then(|| SPARE.lock().pop()).flatten();
            spare.map_or_else(|| DefaultStack::new(bytes).map(Stack), Ok)
        };
        let all = (0..sets).map(|_| (0..in_each).map(|_| one()).collect());
        let all = all.collect::<std::io::Result<_>>().map_err(|cause| {
            let message = format!(
                "the host has no room for the stacks of {sets} tiles of {in_each} items: {cause}"
            );
            Error::new(ErrorKind::OutOfMemory, message).during(Stage::Allocating)
        })?;
        Ok(Self {
            sets: Mutex::new(all),
            bytes,
        })
    }

    pub(super) fn with_set<R>(&self, work: impl FnOnce(&mut [Stack]) -> R) -> R {
        let mut set = self
            .sets
            .lock()
            .pop()
            .expect("there is a set for each thread");
        let result = work(&mut set);
        self.sets.lock().push(set);
        result
    }
}

impl Drop for Stacks {
    fn drop(&mut self) {
        if self.bytes == USUAL_BYTES {
            let mut spare = SPARE.lock();
            let room = MOST_SPARE.saturating_sub(spare.len());
            spare.extend(self.sets.get_mut().drain(..).flatten().take(room));
        }
    }
}
