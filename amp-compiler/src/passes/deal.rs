//! Deals the items of a domain to work-items in one dimension, as a [`Schedule`] says.
//!
//! In the result, the only coordinate is the work-item's number, and every record starts with the
//! number of the item that made it.

use std::collections::HashMap;

use super::{tiles, widen};
use crate::ir::{
    self, Action, Address, Binary, Block, Builder, Comparison, Expression, Kernel, Operand, Scalar,
    Statement, usize,
};
use crate::schedule::{Quantity, Schedule, Share};

pub(crate) fn deal_items(kernel: Kernel, schedule: &Schedule) -> Kernel {
    let rank = kernel.rank;
    let (mut builder, body) = Builder::new(kernel);
    let quantities = schedule.quantities(rank).into_iter();
    let quantities = quantities
        .map(|quantity| {
            (
                quantity,
                builder.parameter(&quantity.to_string(), Scalar::USIZE),
            )
        })
        .collect();
    let dealer = Dealer {
        schedule,
        body,
        rank,
        quantities,
    };
    if let Some(tile) = &schedule.tile {
        return tiles::deal_tiles(&dealer, builder, tile);
    }
    let work_item = builder.define(Expression::Coordinate(0), Scalar::USIZE);
    let has_work = builder.compare(Comparison::Less, work_item, dealer.get(Quantity::WorkItems));
    builder.when(has_work, |builder| dealer.work_item(builder, work_item));
    Kernel {
        rank: 1,
        ..builder.kernel
    }
}

pub(super) struct Dealer<'a> {
    pub(super) schedule: &'a Schedule,
    /// What one item does.
    pub(super) body: Block,
    rank: usize,
    quantities: HashMap<Quantity, Operand>,
}

/// Consecutive items, told apart by their *column*: one row of the domain, or the whole of it.
pub(super) struct Row {
    /// The number of the item in column zero.
    first_item: Operand,
    /// The coordinates that they all share.
    shared: Vec<Operand>,
    /// The element of each stream in column zero.
    pub(super) starts: Vec<Operand>,
}

impl Dealer<'_> {
    pub(super) fn get(&self, quantity: Quantity) -> Operand {
        self.quantities[&quantity]
    }

    fn work_item(&self, builder: &mut Builder, work_item: Operand) {
        if !self.schedule.batches_pieces() {
            return self.piece(builder, work_item);
        }
        let (first, end) = self.nth_part(builder, work_item, Quantity::Batch);
        let end = builder.binary(Binary::Min, end, self.get(Quantity::Pieces));
        builder.count(first, end, |builder, _, number| self.piece(builder, number));
    }

    /// The start and the end of one of a series of parts of equal length.
    fn nth_part(&self, builder: &mut Builder, n: Operand, len: Quantity) -> (Operand, Operand) {
        let start = builder.binary(Binary::Multiply, n, self.get(len));
        (
            start,
            builder.binary(Binary::SaturatingAdd, start, self.get(len)),
        )
    }

    /// Runs the piece that has this number among those of all rows.
    fn piece(&self, builder: &mut Builder, number: Operand) {
        let (row, piece) = self.locate(builder, number);
        match self.schedule.share {
            Share::One => self.scalar_item(builder, &row, piece),
            Share::Run => {
                let (first, end) = self.nth_part(builder, piece, Quantity::Run);
                self.scalar_items(builder, &row, first, end);
            }
            Share::Lanes(lanes) => widen::piece(self, builder, &row, piece, lanes),
        }
    }

    /// A piece's row, and its number in that row.
    fn locate(&self, builder: &mut Builder, overall: Operand) -> (Row, Operand) {
        let (mut number, mut piece, mut shared) = (usize(0), overall, Vec::new());
        if self.schedule.by_rows {
            (number, piece) = self.divide(builder, overall, Quantity::PiecesInRow);
            shared = self.split(builder, number, self.rank - 1);
        }
        let start_of = |stream| {
            let mut start = self.get(Quantity::Start { stream });
            for (dimension, &coordinate) in shared.iter().enumerate() {
                let stride = self.get(Quantity::Stride { stream, dimension });
                let step = builder.binary(Binary::Multiply, coordinate, stride);
                start = builder.binary(Binary::Add, start, step);
            }
            start
        };
        let starts = (0..self.schedule.streams.len()).map(start_of).collect();
        let first_item = builder.binary(Binary::Multiply, number, self.get(Quantity::Columns));
        (
            Row {
                first_item,
                shared,
                starts,
            },
            piece,
        )
    }

    /// The quotient and the remainder.
    fn divide(&self, builder: &mut Builder, x: Operand, by: Quantity) -> (Operand, Operand) {
        let ty = if self.schedule.fits_32_bits {
            Scalar::U32
        } else {
            Scalar::USIZE
        };
        let (x, by) = (builder.cast(x, ty), builder.cast(self.get(by), ty));
        let quotient = builder.binary(Binary::Divide, x, by);
        let whole = builder.binary(Binary::Multiply, quotient, by);
        let remainder = builder.binary(Binary::Subtract, x, whole);
        (
            builder.cast(quotient, Scalar::USIZE),
            builder.cast(remainder, Scalar::USIZE),
        )
    }

    /// The coordinates with this row-major number in the first `dimensions` of the domain.
    pub(super) fn split(
        &self,
        builder: &mut Builder,
        number: Operand,
        dimensions: usize,
    ) -> Vec<Operand> {
        let mut coordinates = vec![number; dimensions];
        for k in (1..dimensions).rev() {
            (coordinates[0], coordinates[k]) =
                self.divide(builder, coordinates[0], Quantity::Extent(k));
        }
        coordinates
    }

    /// Runs the items in columns `first..end`, as far as the row goes, one after another.
    pub(super) fn scalar_items(
        &self,
        builder: &mut Builder,
        row: &Row,
        first: Operand,
        end: Operand,
    ) {
        let end = builder.binary(Binary::Min, end, self.get(Quantity::Columns));
        builder.count(first, end, |builder, _, column| {
            self.scalar_item(builder, row, column)
        });
    }

    fn scalar_item(&self, builder: &mut Builder, row: &Row, column: Operand) {
        self.item(builder, row, column, |builder, _, action| {
            builder.push(action)
        });
    }

    /// Runs one item. `access` writes each load and store of a stream, given the stream's index.
    pub(super) fn item(
        &self,
        builder: &mut Builder,
        row: &Row,
        column: Operand,
        mut access: impl FnMut(&mut Builder, usize, Action),
    ) {
        let number = builder.binary(Binary::Add, row.first_item, column);
        let mut coordinates = row.shared.clone();
        coordinates.extend(self.split(builder, column, self.rank - row.shared.len()));
        let last = &mut coordinates[self.rank - 1];
        *last = builder.binary(Binary::Add, *last, self.get(Quantity::Origin));

        self.run(
            builder,
            number,
            &coordinates,
            |builder, position, mut action| {
                if let Some(stream) = self.schedule.stream_at(position)
                    && let Some(Address::Buffer { element, .. }) = action.address_mut()
                {
                    *element = builder.binary(Binary::Add, row.starts[stream], column);
                    return access(builder, stream, action);
                }
                builder.push(action);
            },
        );
    }

    /// Runs the item that has this number and these coordinates. `write` writes each statement,
    /// given its position.
    pub(super) fn run(
        &self,
        builder: &mut Builder,
        number: Operand,
        coordinates: &[Operand],
        mut write: impl FnMut(&mut Builder, usize, Action),
    ) {
        let outer_location = builder.location.clone();
        let mut body = builder.copy(&self.body);
        ir::rewrite(&mut body, |position, statement, block| {
            let Statement {
                mut action,
                location,
            } = statement;
            if let Some(record) = action.record_mut() {
                record.payload.insert(0, number);
            }
            builder.location = location;
            block.extend(builder.nested(|builder| write(builder, position, action)));
        });
        builder.location = outer_location;
        builder.inline(body, coordinates);
    }
}
