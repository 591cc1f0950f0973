//! Takes a loop over an item's own stretch of some buffers in aligned strips.
//!
//! Neighbouring items' stretches are far apart, so each load costs a whole sector of the cache.
//! A strip is loaded at once, in wide transfers, and its turns outside the stretch are skipped.

use std::collections::BTreeSet;
use std::ops::Range;

use super::unroll::turn;
use crate::ir::{
    self, Action, Address, Binary, Block, BufferId, Builder, Comparison, Constant, Counter,
    Expression, Kernel, Label, Operand, Scalar, ValueId,
};

/// Leaves room to round up in an `i32`.
const MAX_POSITION: usize = i32::MAX as usize - 1024;

/// A load of the element that the counter names.
struct Stream {
    value: ValueId,
    buffer: BufferId,
    offset: Operand,
}

pub(super) struct Strips {
    streams: Vec<Stream>,
    width: usize,
    /// Whole strips, which may be read in each of the buffers.
    readable: Range<usize>,
}

impl Strips {
    /// `touched` has the elements of each of the launch's buffers that may be read.
    pub(super) fn find(
        kernel: &Kernel,
        (counter, body): (Counter, &Block),
        width: usize,
        touched: &[Range<usize>],
    ) -> Option<Self> {
        let (mut names, mut streams) = (BTreeSet::from([counter.value]), Vec::new());
        let (mut start, mut end) = (0, MAX_POSITION);
        for statement in ir::statements(body) {
            match statement.action {
                Action::Let(value, Expression::Cast(Operand::Value(x)))
                    if names.contains(&x) && holds_positions(kernel.values[value].ty) =>
                {
                    names.insert(value);
                }
                Action::Let(
                    value,
                    Expression::Load(Address::Buffer {
                        buffer,
                        element: Operand::Value(element),
                        offset: offset @ Operand::Constant(_),
                    }),
                ) if names.contains(&element)
                    && !kernel.buffers[buffer].writable
                    && let Some(range) = touched.get(buffer.index()) =>
                {
                    (start, end) = (range.start.max(start), range.end.min(end));
                    streams.push(Stream {
                        value,
                        buffer,
                        offset,
                    });
                }
                _ => {}
            }
        }
        let readable = start.next_multiple_of(width)..end / width * width;
        let suits =
            counter.start.constant().is_none() && holds_positions(kernel.values[counter.value].ty);
        (suits && !streams.is_empty() && !readable.is_empty()).then_some(Self {
            streams,
            width,
            readable,
        })
    }

    /// Appends the turns of a loop, whose `Break` leaves a block around them.
    pub(super) fn write(&self, builder: &mut Builder, whole: (Label, Counter, &Block)) {
        let (label, Counter { start, end, .. }, _) = whole;
        let ty = builder.kernel.type_of(start);
        let number = |value: usize| Operand::from(Constant::integer(ty, value as i128));
        let tests = [
            (number(self.readable.start), start),
            (start, end),
            (end, number(self.readable.end)),
        ];
        let is_readable = tests.map(|(a, b)| builder.compare(Comparison::LessOrEqual, a, b));
        let is_readable = is_readable
            .into_iter()
            .reduce(|a, b| builder.binary(Binary::And, a, b));
        let in_strips = builder.nested(|builder| {
            let bounds = [start, builder.offset(end, self.width as i128 - 1)];
            let [first, last] =
                bounds.map(|x| builder.binary(Binary::Divide, x, number(self.width)));
            builder.count(first, last, |builder, _, strip| {
                let at = builder.binary(Binary::Multiply, strip, number(self.width));
                self.strip(builder, whole, at);
            });
        });
        let one_by_one = builder.nested(|builder| {
            builder.count(start, end, |builder, _, at| turn(builder, whole, at, label));
        });
        builder.branch(is_readable.expect("there are tests"), in_strips, one_by_one);
    }

    fn strip(
        &self,
        builder: &mut Builder,
        (label, counter, body): (Label, Counter, &Block),
        first: Operand,
    ) {
        let turns = Vec::from_iter((0..self.width).map(|k| {
            let (at, mut body) = (builder.offset(first, k as i128), body.clone());
            let element = builder.cast(at, Scalar::U64);
            ir::for_each_mut(&mut body, &mut |statement| {
                if let Action::Let(value, expression) = &mut statement.action
                    && let Some(&Stream { buffer, offset, .. }) =
                        self.streams.iter().find(|stream| stream.value == *value)
                {
                    let address = Address::Buffer {
                        buffer,
                        element,
                        offset,
                    };
                    let ty = builder.kernel.values[*value].ty;
                    *expression =
                        Expression::same_as(builder.define(Expression::Load(address), ty), ty);
                }
            });
            (at, body)
        }));
        for (at, body) in turns {
            let has_begun = builder.compare(Comparison::LessOrEqual, counter.start, at);
            let goes_on = builder.compare(Comparison::Less, at, counter.end);
            let is_taken = builder.binary(Binary::And, has_begun, goes_on);
            builder.when(is_taken, |builder| {
                turn(builder, (label, counter, &body), at, label)
            });
        }
    }
}

/// Whether it is an integer that any position in a strip fits.
fn holds_positions(ty: Scalar) -> bool {
    !ty.is_float() && ty.size() >= 4
}
