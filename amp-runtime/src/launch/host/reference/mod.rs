//! The `reference` accelerator. It interprets a kernel on one thread, always in the same order, and
//! stops at the first race, divergent barrier or read of discarded data.

mod history;
mod machine;
mod memory;
mod order;

use std::cell::RefCell;
use std::ops::Range;

use amp_compiler::interpret::Interpreter;
use amp_compiler::ir::MessageId;
use amp_core::tile::crew;

use super::interpreted::caught;
use crate::error::{Error, ErrorKind, Label, Result, Stage, location_of, spell_item};
use crate::launch::{Launch, explain};
use crate::profile::{Stopwatch, blame};
use machine::{Finding, Item, Sites, World};
use memory::Origin;

const METHOD: &str = "interpreted on one thread, with every access checked";

impl Launch<'_> {
    pub(in crate::launch) fn on_reference(&self) -> Result<()> {
        let plan = self.host_plan()?;
        if explain::is_wanted() {
            self.explain("reference".into(), METHOD.into(), &plan, None);
        }
        let (kernel, messages) = (
            self.instance.planner.essential_kernel(),
            &self.instance.messages,
        );
        let tile_items: usize = self.grid.extent[kernel.outer_rank()..].iter().product();
        let stacks = self.stacks(1, tile_items)?;
        let opened = self.buffers.iter().enumerate().map(|(index, binding)| {
            let _blame = blame(|| self.instance.capture(index));
            Origin::open(binding, &plan.buffers[index])
        });
        let (origins, contents): (Vec<_>, _) = opened.collect::<Result<_>>()?;

        let sites = Sites::of(kernel);
        let world = RefCell::new(World::new(kernel, &sites, contents, tile_items));
        let items = |number, tiles: Range<usize>| {
            let mut interpreter = Interpreter::new(kernel, self.grid, self.words);
            let mut item = Item::new(&world, messages);
            for tile in tiles {
                crew::next_tile();
                if number == 0 {
                    world.borrow_mut().start_tile(tile);
                }
                item.number = tile * tile_items + number;
                (interpreter.run(item.number, &mut item)).map_err(|stop| caught(stop, messages))?;
                item.wait_at(None);
            }
            Ok(())
        };
        // Without tiles each item is one, which gives the interpreter a stack that is deep enough.
        let (tiles, stopwatch) = (0..self.items / tile_items, Stopwatch::start());
        let outcome = (self.instance).run_tiles(self.grid, tiles, &items, Some(&stacks));
        stopwatch.stop(|| self.kernel_activity(&plan, &METHOD, &"reference"));

        let world = world.into_inner();
        let outcome = outcome.map_err(|(item, caught)| match world.finding {
            Some(finding) => self.report(finding, &origins),
            None => self.with_meetings(self.panic_error(item, caught), item, &world.meetings),
        });
        let buffers = world.contents.into_iter().zip(kernel.buffers.iter());
        for (origin, (contents, (_, buffer))) in origins.into_iter().zip(buffers) {
            origin.close(contents, buffer);
        }
        outcome
    }

    fn report(&self, finding: Finding, origins: &[Origin<'_>]) -> Error {
        match finding {
            Finding::Race(race) => self.race_error(&race, Stage::Running),
            Finding::DiscardedRead {
                item,
                buffer,
                byte,
                element,
                location,
            } => {
                let message = format!(
                    "{} is read, but it was discarded and has not been written since",
                    self.name_element(buffer, element)
                );
                let help = "write the element first, or discard only a section that leaves it out";
                let error = Error::new(ErrorKind::DiscardedRead, message)
                    .at(&location)
                    .in_item(self.index_of(item))
                    .during(Stage::Running)
                    .note(Label::Help, help);
                let discarder = origins[buffer.index()].discarder(byte).into_iter();
                discarder.fold(error, |error, discard| {
                    let location = location_of(discard.by);
                    error.note(Label::Note, format!("it was discarded at {location}"))
                })
            }
        }
    }

    /// For a divergent barrier, adds where `item` and the first of its tile have got to.
    fn with_meetings(&self, error: Error, item: usize, meetings: &[Option<MessageId>]) -> Error {
        let number = item % meetings.len();
        if error.kind() != ErrorKind::DivergentBarrier || meetings[0] == meetings[number] {
            return error;
        }
        [0, number].into_iter().fold(error, |error, member| {
            let index = spell_item(&self.index_of(item - number + member));
            let whereabouts = match meetings[member] {
                Some(message) => {
                    let location = self.instance.messages.fault(message, &[]).location;
                    format!("item {index} waits at {location}")
                }
                None => format!("item {index} has ended"),
            };
            error.note(Label::Note, whereabouts)
        })
    }
}
