//! Proves that a launch has a race, by finding two items that make it.
//!
//! A few items are followed as far as their path does not depend on data, so each access that is
//! noted is sure to be made. Data is made up, and serves only to tell whether a store changes
//! anything and whether two stores agree. A race counts only if every kind of data shows it, which
//! spares loops such as Floyd and Warshall's, whose shared elements are rewritten unchanged.

mod sample;

use std::collections::{BTreeSet, HashMap};

use amp_core::domain::Grid;

use crate::ir::Kernel;
use crate::{Numbers, Race, Touch, TouchKind};
use sample::{Data, Use, follow};

/// How many items are added because they may own an element that another reads.
const MOST_SUSPECTS: usize = 4;

/// `kernel` must have no load whose value is unused.
pub(crate) fn find_race(kernel: &Kernel, numbers: Numbers<'_>) -> Option<Race> {
    let [first, second] = [Data::Positive, Data::Negative];
    race_with(kernel, numbers, first).filter(|_| race_with(kernel, numbers, second).is_some())
}

fn race_with(kernel: &Kernel, numbers: Numbers<'_>, data: Data) -> Option<Race> {
    let items = numbers.grid.size().filter(|&items| items > 1)?;
    let follow_all = |chosen: &BTreeSet<usize>| -> Option<Vec<_>> {
        let followed = |&item| Some((item, follow(kernel, numbers, item, data)?));
        chosen.iter().map(followed).collect()
    };
    let chosen = spread_over(numbers.grid, items);
    let mut samples = follow_all(&chosen)?;
    let suspects = (samples.iter())
        .flat_map(|(item, uses)| likely_owners(*item, uses))
        .filter(|item| *item < items && !chosen.contains(item));
    samples.extend(follow_all(&suspects.take(MOST_SUSPECTS).collect())?);

    let tile_items: usize = numbers.grid.extent[kernel.outer_rank()..].iter().product();
    let mut earlier = HashMap::<_, Vec<(usize, &Use<'_>)>>::new();
    for (item, uses) in &samples {
        for this in uses {
            let tile = kernel.buffers[this.place.buffer].tile;
            let others = earlier
                .entry((this.place, tile.map(|_| item / tile_items)))
                .or_default();
            let clashes = |(other, that): &&(usize, &Use<'_>)| other != item && this.clashes(that);
            if let Some(&other) = others.iter().find(clashes) {
                return Some(Race {
                    buffer: this.place.buffer,
                    element: this.place.element,
                    touches: [other, (*item, this)].map(|(item, used)| Touch {
                        item,
                        kind: used.kind(),
                        location: used.location.clone(),
                    }),
                });
            }
            others.push((*item, this));
        }
    }
    None
}

/// The last item; and the first and the middle one, their neighbours and the ends of their rows.
fn spread_over(grid: Grid<'_>, items: usize) -> BTreeSet<usize> {
    let (mut steps, mut middle, mut stride) = (vec![2], 0, 1);
    for &len in grid.extent.iter().rev() {
        steps.extend([stride - 1, stride]);
        middle += (len - 1) / 2 * stride;
        stride *= len;
    }
    let near = |start: usize| {
        steps
            .iter()
            .filter_map(move |&step| start.checked_add(step))
    };
    (near(0).chain(near(middle)).chain([items - 1]))
        .filter(|&item| item < items)
        .collect()
}

/// The items that would write what this one reads, if consecutive items write consecutive elements.
fn likely_owners(item: usize, uses: &[Use<'_>]) -> impl Iterator<Item = usize> {
    let of_kind = |kind| uses.iter().filter(move |used| used.kind() == kind);
    of_kind(TouchKind::Write).take(1).flat_map(move |write| {
        of_kind(TouchKind::Read)
            .filter(|read| read.place.buffer == write.place.buffer)
            .map(move |read| {
                item.wrapping_add(read.place.element.wrapping_sub(write.place.element))
            })
    })
}
