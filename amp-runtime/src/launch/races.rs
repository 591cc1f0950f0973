//! The error for a race, whether the analysis proved it or `reference` saw it.

use amp_compiler::ir::{self, Action, BufferId};
use amp_compiler::{Race, Touch, TouchKind};

use super::Launch;
use super::captures::Captured;
use crate::error::{Error, ErrorKind, Label, Stage, spell_item};

const USE_ATOMICS: &str = "to update an element that items share, use `.atomic(index)` with `fetch_add` \
                           or the like, or `amp::algorithms::reduce`";

fn verb(kind: TouchKind) -> &'static str {
    match kind {
        TouchKind::Read => "reads it",
        TouchKind::Write => "writes it",
        TouchKind::AtomicRead => "reads it atomically",
        TouchKind::AtomicWrite => "changes it atomically",
    }
}

impl Launch<'_> {
    /// What the user would call the element at this position in a buffer.
    pub(super) fn name_element(&self, id: BufferId, element: usize) -> String {
        let kernel = self.instance.planner.kernel();
        let Some(binding) = self.buffers.get(id.index()) else {
            let declares = |statement: &&ir::Statement| matches!(statement.action, Action::Allocate(buffer, _) if buffer == id);
            let declaration = ir::statements(&kernel.body).find(declares);
            let location = declaration.map_or(&kernel.location, |statement| &statement.location);
            return format!("element {element} of the tile memory from {location}");
        };
        let index = match Captured::of(binding) {
            Captured::Slice(_) => vec![element],
            Captured::Window(window) => {
                let (start, rank) = (binding.shape_at.0 as usize, binding.shape_at.1 as usize);
                let (extent, strides) = self.words[start + 1..][..2 * rank].split_at(rank);
                let mut rest = element.saturating_sub(window.offset) as u64;
                let component = |(&len, &stride): (&u64, &u64)| {
                    let component = (rest / stride.max(1)).min(len.saturating_sub(1));
                    rest -= component * stride;
                    component as usize
                };
                extent.iter().zip(strides).map(component).collect()
            }
        };
        format!("`{}[{}]`", kernel.buffers[id].name, spell_item(&index))
    }

    #[cold]
    pub(super) fn race_error(&self, race: &Race, stage: Stage) -> Error {
        let [first, second] = &race.touches;
        let [one, other] = [first, second].map(|touch| self.index_of(touch.item));
        let message = format!(
            "data race on {}: item {} {}, and item {} {}",
            self.name_element(race.buffer, race.element),
            spell_item(&one),
            verb(first.kind),
            spell_item(&other),
            verb(second.kind)
        );
        let side = |touch: &Touch, index: &[usize]| {
            let (item, verb) = (spell_item(index), verb(touch.kind));
            format!("item {item} {verb} at {}", touch.location)
        };
        let error = Error::new(ErrorKind::DataRace, message)
            .at(&second.location)
            .during(stage)
            .note(Label::Note, side(first, &one))
            .note(Label::Note, side(second, &other))
            .in_item(other);
        (self.cures(race).into_iter()).fold(error, |error, cure| error.note(Label::Help, cure))
    }

    fn cures(&self, Race { touches, .. }: &Race) -> Vec<&'static str> {
        let kernel = self.instance.planner.kernel();
        let tile_items: usize = self.grid.extent[kernel.outer_rank()..].iter().product();
        let [one, other] = touches.each_ref().map(|touch| touch.item / tile_items);
        let mut cures = match touches.each_ref().map(|touch| touch.kind) {
            [TouchKind::Write, TouchKind::Write] => {
                vec!["give each item an element of its own to write", USE_ATOMICS]
            }
            [TouchKind::Read, TouchKind::Write] | [TouchKind::Write, TouchKind::Read] => vec![
                "to use other items' old values, read from one container and write to another",
                USE_ATOMICS,
            ],
            _ => vec!["make both accesses atomic; `.atomic(index)` has `load` and `store`"],
        };
        match (kernel.tile_rank, one == other) {
            (0, _) => {}
            (_, true) => cures.insert(
                0,
                "the items are in one tile, so `barrier.wait()` between the two accesses orders them",
            ),
            (_, false) => cures.insert(
                0,
                "the items are in different tiles, which no barrier orders; a second launch does",
            ),
        }
        cures
    }
}
