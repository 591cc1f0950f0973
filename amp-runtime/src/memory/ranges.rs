//! Sets of element positions, kept as ranges.

use std::ops::Range;

use smallvec::SmallVec;

pub(crate) type Ranges = SmallVec<[Range<usize>; 2]>;

/// Sorted ranges that are not empty and do not touch. There is usually one, or none.
#[derive(Clone, Debug, Default)]
pub(crate) struct RangeSet(Ranges);

/// The positions that both ranges have.
pub(crate) fn overlap(a: &Range<usize>, b: &Range<usize>) -> Range<usize> {
    a.start.max(b.start)..a.end.min(b.end)
}

impl RangeSet {
    pub(crate) fn of(range: Range<usize>) -> Self {
        let mut set = Self::default();
        set.insert(&range);
        set
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Range<usize>> {
        self.0.iter()
    }

    /// Where the stored ranges that share a position with `range` are.
    fn meeting(&self, range: &Range<usize>) -> Range<usize> {
        if range.is_empty() {
            return 0..0;
        }
        let first = self.0.partition_point(|stored| stored.end <= range.start);
        first..self.0.partition_point(|stored| stored.start < range.end)
    }

    pub(crate) fn meets(&self, range: &Range<usize>) -> bool {
        !self.meeting(range).is_empty()
    }

    pub(crate) fn covers(&self, range: &Range<usize>) -> bool {
        range.is_empty()
            || matches!(&self.0[self.meeting(range)], [only] if overlap(only, range) == *range)
    }

    /// The parts of `range` that are in the set.
    pub(crate) fn within(&self, range: &Range<usize>) -> Ranges {
        self.0[self.meeting(range)]
            .iter()
            .map(|stored| overlap(stored, range))
            .collect()
    }

    /// The parts of `range` that are not in the set.
    pub(crate) fn gaps(&self, range: &Range<usize>) -> Ranges {
        let mut gaps = Self::of(range.clone());
        self.0[self.meeting(range)]
            .iter()
            .for_each(|stored| gaps.remove(stored));
        gaps.0
    }

    pub(crate) fn insert(&mut self, range: &Range<usize>) {
        if self.covers(range) {
            return;
        }
        let touching = self.meeting(&(range.start.saturating_sub(1)..range.end.saturating_add(1)));
        let at = touching.start;
        let merged = self
            .0
            .drain(touching)
            .fold(range.clone(), |merged, stored| {
                merged.start.min(stored.start)..merged.end.max(stored.end)
            });
        self.0.insert(at, merged);
    }

    pub(crate) fn remove(&mut self, range: &Range<usize>) {
        let meeting = self.meeting(range);
        if meeting.is_empty() {
            return;
        }
        let at = meeting.start;
        let rest = [
            self.0[at].start..range.start,
            range.end..self.0[meeting.end - 1].end,
        ];
        self.0.drain(meeting);
        self.0
            .insert_many(at, rest.into_iter().filter(|part| !part.is_empty()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIZE: usize = 6;

    fn bits<'a>(ranges: impl IntoIterator<Item = &'a Range<usize>>) -> u32 {
        ranges
            .into_iter()
            .cloned()
            .flatten()
            .map(|position| 1 << position)
            .sum()
    }

    #[test]
    fn every_operation_on_every_small_set_matches_a_bit_mask() {
        for mask in 0..1 << SIZE {
            let mut set = RangeSet::default();
            (0..SIZE)
                .filter(|at| mask >> at & 1 == 1)
                .for_each(|at| set.insert(&(at..at + 1)));
            for range in (0..=SIZE).flat_map(|start| (start..=SIZE).map(move |end| start..end)) {
                let probe = bits([&range]);
                assert_eq!(set.meets(&range), mask & probe != 0);
                assert_eq!(set.covers(&range), mask & probe == probe);
                assert_eq!(bits(&set.within(&range)), mask & probe);
                assert_eq!(bits(&set.gaps(&range)), !mask & probe);
                let (mut grown, mut shrunk) = (set.clone(), set.clone());
                grown.insert(&range);
                shrunk.remove(&range);
                assert_eq!(bits(grown.iter()), mask | probe);
                assert_eq!(bits(shrunk.iter()), mask & !probe);
                assert!(grown.0.windows(2).all(|pair| pair[0].end < pair[1].start));
            }
        }
    }
}
