//! Walks over the elements of an array with any strides, a line at a time.

use std::ops::Range;
use std::ptr;

/// Where elements are closer down a column than along a row, a block of these rows and columns is
/// done before the next, so that each cache line is fetched once.
const BLOCK: [usize; 2] = [32, 128];

/// The shape of an array, without the axes of length one at its end.
pub(super) struct Axes<'a> {
    lens: &'a [usize],
    /// In elements.
    strides: &'a [isize],
    element_size: usize,
}

/// `len` elements of `size` bytes each, which start `step` bytes apart.
#[derive(Clone, Copy)]
pub(super) struct Line {
    start: *mut u8,
    step: isize,
    pub(super) len: usize,
    size: usize,
}

impl<'a> Axes<'a> {
    pub(super) fn new(lens: &'a [usize], strides: &'a [isize], element_size: usize) -> Self {
        let rank = 1 + lens.iter().rposition(|&len| len != 1).unwrap_or(0);
        Self {
            lens: &lens[..rank],
            strides: &strides[..rank],
            element_size,
        }
    }

    /// The length, and the stride in bytes, of the axis that is so many before the last.
    fn axis(&self, before_last: usize) -> (usize, isize) {
        let axis = self.lens.len().checked_sub(before_last + 1);
        axis.map_or((1, 0), |axis| {
            let step = self.strides[axis].wrapping_mul(self.element_size.cast_signed());
            (self.lens[axis], step)
        })
    }

    /// How many bytes from the first element the one with this `number` lies.
    fn offset_of(&self, mut number: usize) -> isize {
        let term = |(len, step): (usize, isize)| {
            let index = number % len;
            number /= len;
            index.cast_signed() * step
        };
        (0..self.lens.len()).map(|k| self.axis(k)).map(term).sum()
    }

    /// Gives `visit` lines that have each element with one of these `numbers` once, and the number
    /// of each line's first. The element numbered zero is at `origin`.
    #[inline]
    pub(super) fn each_line(
        &self,
        origin: *mut u8,
        mut numbers: Range<usize>,
        mut visit: impl FnMut(Line, usize),
    ) {
        let ((columns, step), (rows, pitch)) = (self.axis(0), self.axis(1));
        let is_turned = rows > 1 && pitch.unsigned_abs() < step.unsigned_abs();
        let most_len = if is_turned { BLOCK[1] } else { columns };
        while !numbers.is_empty() {
            let first = numbers.start;
            let width = numbers.len().min(columns - first % columns);
            let height = match width == columns {
                true => BLOCK[0]
                    .min(numbers.len() / columns)
                    .min(rows - first / columns % rows),
                false => 1,
            };
            let corner = origin.wrapping_offset(self.offset_of(first));
            for column in (0..width).step_by(most_len) {
                for row in 0..height {
                    let line = Line {
                        start: corner.wrapping_offset(
                            row.cast_signed() * pitch + column.cast_signed() * step,
                        ),
                        step,
                        len: most_len.min(width - column),
                        size: self.element_size,
                    };
                    visit(line, first + row * columns + column);
                }
            }
            numbers.start += height * width;
        }
    }
}

impl Line {
    /// As many elements side by side.
    pub(super) fn packed_at(self, start: *mut u8) -> Self {
        Self {
            start,
            step: self.size.cast_signed(),
            ..self
        }
    }

    fn is_packed(self) -> bool {
        self.step == self.size.cast_signed()
    }

    fn element(self, k: usize) -> *mut u8 {
        self.start.wrapping_offset(k.cast_signed() * self.step)
    }

    /// The start of each part that has no gaps, and its bytes in the line if an element has `size`.
    pub(super) fn stretches(self, size: usize) -> impl Iterator<Item = (*mut u8, Range<usize>)> {
        let len = if self.is_packed() { self.len } else { 1 };
        (0..self.len)
            .step_by(len)
            .map(move |k| (self.element(k), k * size..(k + len) * size))
    }

    /// # Safety
    /// It must be readable, and `target` as long, writable and apart from it.
    #[inline]
    #[expect(unsafe_code, reason = "copies elements without their type")]
    pub(super) unsafe fn copy_to(self, target: Self) {
        let copy = |count: usize, size: usize| {
            for k in 0..count {
                // SAFETY: the caller's promise.
                unsafe { ptr::copy_nonoverlapping(self.element(k), target.element(k), size) };
            }
        };
        // With a constant size, an element takes one load and one store instead of a call.
        match self.size {
            size if self.is_packed() && target.is_packed() => copy(1, self.len * size),
            1 => copy(self.len, 1),
            2 => copy(self.len, 2),
            4 => copy(self.len, 4),
            8 => copy(self.len, 8),
            16 => copy(self.len, 16),
            size => copy(self.len, size),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_have_each_element_once_at_its_address() {
        let shapes: [(&[usize], &[isize]); 6] = [
            (&[7], &[-2]),
            (&[1, 1], &[9, 9]),
            (&[5, 1, 1], &[3, 0, 100]),
            (&[70, 300], &[1, 70]),
            (&[3, 40, 2], &[-200, 5, 1]),
            (&[2, 3, 4, 131], &[0, 1, -3, 12]),
        ];
        for (lens, strides) in shapes {
            let mut offsets = vec![0];
            for (&len, &stride) in lens.iter().zip(strides) {
                let row = |start| (0..len as isize).map(move |k| start + 4 * k * stride);
                offsets = offsets.into_iter().flat_map(row).collect();
            }
            let all = offsets.len();
            for numbers in [0..all, all / 3..all, all / 7..all / 2, all..all] {
                let mut found = Vec::new();
                Axes::new(lens, strides, 4).each_line(
                    ptr::null_mut(),
                    numbers.clone(),
                    |line, first| {
                        found.extend(
                            (0..line.len).map(|k| (first + k, line.element(k).addr() as isize)),
                        );
                    },
                );
                found.sort_unstable();
                assert!(
                    found.into_iter().eq(numbers.map(|k| (k, offsets[k]))),
                    "{lens:?}"
                );
            }
        }
    }
}
