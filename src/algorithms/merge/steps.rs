//! What an item of the merge sort does on any accelerator.

use crate::{Array, Element, Int, restrict};

/// How a pass is cut into parts. A pair of stretches has a power of two of them.
#[derive(Clone, Copy, Element)]
pub(super) struct Cut {
    len: usize,
    sorted: usize,
    pub(super) part: usize,
    parts_in_pair: usize,
}

impl Cut {
    pub(super) fn new(len: usize, sorted: usize, part: usize) -> Self {
        Self {
            len,
            sorted,
            part,
            parts_in_pair: 2 * sorted / part,
        }
    }

    /// A part that is a whole pair needs none.
    pub(super) fn searches(self) -> usize {
        match self.parts_in_pair {
            1 => 0,
            _ => self.len.div_ceil(self.part),
        }
    }
}

#[restrict]
impl Cut {
    /// Where the pair that has a part starts, where its right stretch does, and where it ends.
    #[inline]
    pub(super) fn pair_with(self, number: usize) -> [usize; 3] {
        let start = (number & !(self.parts_in_pair - 1)) * self.part;
        [0, 1, 2].map(|k| self.len.min(start + k * self.sorted))
    }

    /// Where a part's elements start and end in the left stretch, and in the right.
    #[inline(always)]
    pub(super) fn sources(self, number: usize, lefts: &Array<usize>) -> [[usize; 2]; 2] {
        let ([start, middle, end], position) = (self.pair_with(number), number * self.part);
        let part_end = self.len.min(position + self.part);
        let left = [
            if position == start {
                start
            } else {
                lefts[number]
            },
            if part_end == end {
                middle
            } else {
                lefts[(number + 1).min(lefts.len() - 1)]
            },
        ];
        let right = [position + middle - left[0], part_end + middle - left[1]];
        check_order(left[0] <= left[1] && right[0] <= right[1]);
        [left, right]
    }
}

/// Where neighbours disagree on what each of them takes, going on would lose elements.
#[restrict]
#[inline]
pub(super) fn check_order(is_agreed: bool) {
    assert!(is_agreed, "the comparison is not a total order");
}

/// The first element of the left stretch that a merge puts at `position` or later.
#[restrict]
#[inline]
pub(super) fn first_of_left<T: Element, I: Int>(
    element: impl Fn(I) -> T,
    [start, middle, end]: [I; 3],
    position: I,
    is_less: impl Fn(T, T) -> bool,
) -> I {
    let sum = position + middle;
    let (mut low, mut high) = ((start + end).max(sum) - end, middle.min(position));
    while low < high {
        let left = low + ((high - low) >> 1);
        if is_less(element(sum - left - I::one()), element(left)) {
            high = left;
        } else {
            low = left + I::one();
        }
    }
    low
}

/// Sorts the first `len` elements by exchanging neighbours. The subscripts are constants, so that the
/// run can stay in registers.
#[restrict]
#[inline(always)]
pub(super) fn sort_run<T: Element, const RUN: usize>(
    mut run: [T; RUN],
    len: usize,
    is_less: impl Fn(T, T) -> bool,
) -> [T; RUN] {
    let mut order = |k: usize| {
        let (a, b) = (run[k - 1], run[k]);
        (run[k - 1], run[k]) = if k < len && is_less(b, a) {
            (b, a)
        } else {
            (a, b)
        };
    };
    for _ in 0..RUN.div_ceil(2) {
        (0..RUN / 2).for_each(|pair| order(2 * pair + 1));
        (1..RUN.div_ceil(2)).for_each(|pair| order(2 * pair));
    }
    run
}
