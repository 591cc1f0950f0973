//! The radix sort of wide keys with no values, on a CPU.
//!
//! A pass over all the keys hands nearly every line of the cache to another core. So the highest
//! byte comes first, and one item then sorts each bucket, which stays in its cache.

use std::ops::Range;

use amp_core::Scalar;

use super::runs::{LEAST_RUN, Runs, Word, take_next};
use super::{DIGITS, Digit};
use crate::algorithms::place::Place;
use crate::{ArrayViewMut, AtomicInt, Result, copy, parallel_for_each, restrict};

/// An item sorts so many keys sooner than they could be split again.
const LEAST_TO_SPLIT_AGAIN: usize = 1 << 17;

const MOST_BYTES: usize = size_of::<u64>();

/// The same stretch of the keys and of the spare array.
struct Stretch<'a, W> {
    /// The one that has the keys now.
    from: ArrayViewMut<'a, W>,
    to: ArrayViewMut<'a, W>,
    is_in_spare: bool,
    /// How many of the keys' bytes, from the lowest, may still differ.
    bytes: usize,
}

struct Sorter<'a> {
    place: &'a Place,
    ty: Scalar,
    /// One item would keep the others waiting with a larger bucket.
    most_for_an_item: usize,
}

pub(super) fn sort_in_buckets<W: Word + AtomicInt>(
    place: &Place,
    mut keys: ArrayViewMut<'_, W>,
    ty: Scalar,
) -> Result<()> {
    let (len, cores) = (keys.len(), place.view.accelerator().compute_units());
    let sorter = Sorter {
        place,
        ty,
        most_for_an_item: (len / (2 * cores)).max(LEAST_TO_SPLIT_AGAIN),
    };
    let mut spare = place.scratch(len)?;
    sorter.sort(Stretch {
        from: keys.view_mut(),
        to: spare.view_mut(),
        is_in_spare: false,
        bytes: ty.size(),
    })
}

/// Turns counts into where the first of each goes, from `start` on.
#[restrict]
#[inline(always)]
fn add_up(counts: &mut [u32; DIGITS], mut start: u32) {
    for count in counts {
        start = start.wrapping_add(std::mem::replace(count, start));
    }
}

impl Sorter<'_> {
    fn sort<W: Word + AtomicInt>(&self, mut stretch: Stretch<'_, W>) -> Result<()> {
        let len = stretch.from.len();
        if stretch.bytes == 0 || len < 2 {
            return match stretch.is_in_spare {
                true => copy(&stretch.from, &mut stretch.to),
                false => Ok(()),
            };
        }
        if len <= LEAST_RUN {
            return self.finish(&mut stretch, &[[0, len]]);
        }
        stretch.bytes -= 1;
        let runs = Runs::count(
            self.place,
            stretch.from.view(),
            Digit::new(self.ty, stretch.bytes),
        )?;
        let buckets = buckets_of(&runs, len)?;
        let is_split = !buckets.contains(&(0..len));
        if is_split {
            W::deal(&runs, stretch.to.view_mut())?;
        }
        drop(runs);
        if is_split {
            std::mem::swap(&mut stretch.from, &mut stretch.to);
            stretch.is_in_spare = !stretch.is_in_spare;
        }
        if !is_split || stretch.bytes == 0 {
            return self.sort(stretch);
        }

        let is_large = |bucket: &Range<usize>| bucket.len() > self.most_for_an_item;
        let small = buckets.iter().map(|bucket| match is_large(bucket) {
            true => [0, 0],
            false => [bucket.start, bucket.end],
        });
        self.finish(&mut stretch, &Vec::from_iter(small))?;
        buckets.into_iter().filter(is_large).try_for_each(|bucket| {
            self.sort(Stretch {
                from: stretch.from.section_mut(bucket.start, bucket.len())?,
                to: stretch.to.section_mut(bucket.start, bucket.len())?,
                ..stretch
            })
        })
    }

    /// Gives each bucket to an item, which leaves it sorted among the keys.
    fn finish<W: AtomicInt>(
        &self,
        stretch: &mut Stretch<'_, W>,
        buckets: &[[usize; 2]],
    ) -> Result<()> {
        let Stretch {
            from, to, bytes, ..
        } = stretch;
        // A pass over a byte in which the keys agree only moves them.
        let passes = *bytes + (*bytes + usize::from(stretch.is_in_spare)) % 2;
        let digits: [Digit; MOST_BYTES] =
            std::array::from_fn(|byte| Digit::new(self.ty, byte % self.ty.size()));
        let len = from.len();
        // No analysis can see that the buckets are apart. With atomics, `host` still uses all its cores.
        parallel_for_each!(&self.place.view, buckets.len(), |number| {
            let (start, end) = (buckets[number][0], buckets[number][1].min(len));
            for k in 0..if start < end { passes } else { 0 } {
                let (digit, is_even, mut next) = (digits[k % MOST_BYTES], k % 2 == 0, [0; DIGITS]);
                for i in start..end {
                    let key = if is_even {
                        from.atomic(i).load()
                    } else {
                        to.atomic(i).load()
                    };
                    take_next(&mut next[digit.of(key)]);
                }
                add_up(&mut next, start as u32);
                let mut place = |key: W| take_next(&mut next[digit.of(key)]).min(len - 1);
                if is_even {
                    for i in start..end {
                        let key = from.atomic(i).load();
                        to.atomic(place(key)).store(key);
                    }
                } else {
                    for i in start..end {
                        let key = to.atomic(i).load();
                        from.atomic(place(key)).store(key);
                    }
                }
            }
        })
    }
}

/// Where the keys of each digit go.
fn buckets_of<W: Word>(runs: &Runs<'_, W>, len: usize) -> Result<Vec<Range<usize>>> {
    let table = runs.starts()?;
    let firsts = table.as_slice()?.iter().step_by(table.extent()[1]);
    let starts = firsts.map(|&start| start as usize);
    let ends = starts.clone().skip(1).chain([len]);
    Ok(starts.zip(ends).map(|(start, end)| start..end).collect())
}
