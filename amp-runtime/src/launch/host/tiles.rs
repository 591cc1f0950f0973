//! Runs tiles on the host. Each thread takes whole tiles, whose items are coroutines that change
//! turns where they meet.
#![expect(unsafe_code, reason = "makes coroutines that borrow from their caller")]

use std::cell::Cell;
use std::ops::Range;

use amp_compiler::ir::MessageId;
use amp_compiler::{DIVERGENT_BARRIER, Messages, Plan};
use amp_core::domain::{Chunk, Grid};
use amp_core::tile::crew::{Crew, Meeting, Pause};
use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};

use super::Body;
use super::stacks::{self, Stack, Stacks};
use super::threads::{Outcome, Runner};
use crate::error::{Result, location_of};
use crate::launch::Launch;
use crate::launch::panic::{self, Caught};
use crate::launch::site::Instance;

/// Runs one item, given its number in a tile, in each of some tiles.
type Items<'a> = &'a dyn Fn(usize, Range<usize>) -> Result<(), Caught>;

struct Member<'a>(Coroutine<(), (), Result<(), Caught>, &'a mut DefaultStack>);

impl Drop for Member<'_> {
    fn drop(&mut self) {
        if cfg!(panic = "abort") {
            // SAFETY: nothing outside points into its stack, so what is on it can be forgotten.
            unsafe { self.0.force_reset() };
        }
    }
}

impl Launch<'_> {
    pub(super) fn tiles_on_host(&self, plan: &Plan, body: Body<'_>) -> Result<Outcome> {
        let traits = self.instance.planner.traits();
        let tile_items = plan.launch.group_size;
        let tiles = self.items / tile_items;

        let is_interpreted = self.is_interpreted(plan);
        let interpreted = is_interpreted.then(|| self.interpreted());
        let can_share = if is_interpreted {
            !traits.has_atomics
        } else {
            !self.one_thread
        };
        let items = |number, tiles| match &interpreted {
            Some(interpreted) => interpreted.run(number, tile_items, tiles),
            None => {
                body(&Chunk::new(tiles));
                Ok(())
            }
        };

        let mut most_threads = if plan.independent && can_share {
            tiles
        } else {
            1
        };
        let mut stacks = None;
        if traits.meets {
            most_threads = most_threads
                .min(rayon::current_num_threads())
                .min(stacks::MOST_IN_A_LAUNCH / tile_items);
            stacks = Some(self.stacks(most_threads, tile_items)?);
        }
        let (instance, grid) = (self.instance, self.grid);
        let run = |tiles| instance.run_tiles(grid, tiles, &items, stacks.as_ref());
        Ok(Runner {
            run: &run,
            cost: &self.instance.host_cost,
            most_threads,
        }
        .run_all(tiles))
    }

    pub(super) fn stacks(&self, threads: usize, tile_items: usize) -> Result<Stacks> {
        let traits = self.instance.planner.traits();
        // Unoptimised code copies arrays about, and the interpreter recurses.
        let extra = 8 * traits.private_bytes + 2048 * traits.depth;
        let bytes = extra.saturating_mul(2).max(stacks::USUAL_BYTES);
        Stacks::new(threads, tile_items, bytes)
    }
}

impl Instance {
    /// Runs some tiles on this thread. Their items can meet only if there are `stacks`.
    pub(super) fn run_tiles(
        &self,
        grid: Grid<'_>,
        numbers: Range<usize>,
        items: Items<'_>,
        stacks: Option<&Stacks>,
    ) -> Outcome {
        let crew = Crew::new(&grid.extent[self.planner.kernel().outer_rank()..]);
        let running = Cell::new(numbers.start * crew.items());
        let tiles = Tiles {
            crew: &crew,
            numbers,
            items,
            messages: &self.messages,
            running: &running,
        };
        let outcome = match stacks {
            Some(stacks) => stacks.with_set(|set| panic::catch(|| tiles.in_turns(set))),
            None => panic::catch(|| tiles.one_by_one()),
        };
        outcome.flatten().map_err(|caught| (running.get(), caught))
    }
}

/// Consecutive tiles for one thread to run.
struct Tiles<'a> {
    crew: &'a Crew<'a>,
    numbers: Range<usize>,
    items: Items<'a>,
    messages: &'a Messages,
    /// The number in the grid of the item that has its turn.
    running: &'a Cell<usize>,
}

impl Tiles<'_> {
    fn in_turns(&self, stacks: &mut [Stack]) -> Result<(), Caught> {
        let Self {
            crew,
            numbers,
            items,
            running,
            ..
        } = self;
        let mut members = Vec::with_capacity(stacks.len());
        for (number, stack) in stacks.iter_mut().enumerate() {
            let work = move |yielder: &Yielder<(), ()>, ()| {
                // SAFETY: a kernel whose references might clash is interpreted, and so makes none.
                unsafe { crew.run_as(number, Some(yielder), || items(number, numbers.clone())) }
            };
            // SAFETY: the coroutine is dropped in this call, before anything that it borrows.
            members.push(Member(unsafe {
                Coroutine::with_stack_unchecked(&mut stack.0, work)
            }));
        }
        // Each item starts by asking for the first tile.
        let mut tile = numbers.start.wrapping_sub(1);
        loop {
            let mut first = None;
            for (number, Member(member)) in members.iter_mut().enumerate() {
                running.set(tile.wrapping_mul(crew.items()).wrapping_add(number));
                let pause = match member.resume(()) {
                    CoroutineResult::Yield(()) => Some(crew.last_pause()),
                    CoroutineResult::Return(outcome) => outcome.map(|()| None)?,
                };
                let first = *first.get_or_insert(pause);
                if pause != first {
                    return Err(self.divergence([first, pause]));
                }
            }
            let Some(Some(pause)) = first else {
                return Ok(());
            };
            tile = tile.wrapping_add((pause == Pause::NextTile).into());
            crew.gather(pause);
        }
    }

    #[cold]
    fn divergence(&self, pauses: [Option<Pause>; 2]) -> Caught {
        let location = pauses.into_iter().find_map(|pause| match pause? {
            Pause::NextTile => None,
            Pause::At(Meeting::Source(location)) => Some(location_of(location)),
            Pause::At(Meeting::Numbered(message)) => {
                Some(self.messages.fault(MessageId(message), &[]).location)
            }
        });
        Caught {
            message: DIVERGENT_BARRIER.into(),
            location,
        }
    }

    /// Items that never meet need no coroutines.
    fn one_by_one(&self) -> Result<(), Caught> {
        for tile in self.numbers.clone() {
            self.crew.gather(Pause::NextTile);
            for number in 0..self.crew.items() {
                self.running.set(tile * self.crew.items() + number);
                let work = || (self.items)(number, tile..tile + 1);
                // SAFETY: as in `in_turns`.
                unsafe { self.crew.run_as(number, None, work) }?;
            }
        }
        Ok(())
    }
}
