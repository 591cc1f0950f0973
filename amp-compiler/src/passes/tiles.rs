//! Deals the items of a tiled domain: a tile to each work-group, and an item to each work-item.
//!
//! The result has two coordinates, the group's number and the work-item's number in it.

use super::deal::Dealer;
use crate::ir::{
    Action, Binary, Builder, Comparison, Constant, Expression, Kernel, Operand, Scalar,
    WordAddress, usize,
};
use crate::schedule::{Tile, WORD};

pub(super) fn deal_tiles(dealer: &Dealer<'_>, mut builder: Builder, tile: &Tile) -> Kernel {
    let [group, local] = [0, 1].map(|k| builder.define(Expression::Coordinate(k), Scalar::USIZE));
    fill_with_zeros(&mut builder, local, tile.items());

    let mut coordinates = dealer.split(&mut builder, group, tile.extent.len());
    coordinates.extend(builder.unflatten(local, &tile.extent));
    let first = builder.binary(Binary::Multiply, group, usize(tile.items()));
    let number = builder.binary(Binary::Add, first, local);
    dealer.run(&mut builder, number, &coordinates, |builder, _, action| {
        builder.push(action)
    });
    builder.kernel.in_groups_of(tile.items())
}

fn fill_with_zeros(builder: &mut Builder, local: Operand, items: usize) {
    let buffers = builder.kernel.buffers.iter().filter_map(|(id, buffer)| {
        let memory = buffer.tile.filter(|memory| memory.needs_zeros)?;
        Some((
            id,
            memory
                .len
                .saturating_mul(buffer.element_size)
                .div_ceil(WORD),
        ))
    });
    let buffers: Vec<_> = buffers.collect();
    for &(buffer, words) in &buffers {
        builder.count(
            usize(0),
            usize(words.div_ceil(items)),
            |builder, _, turn| {
                let first = builder.binary(Binary::Multiply, turn, usize(items));
                let word = builder.binary(Binary::Add, first, local);
                let is_inside = builder.compare(Comparison::Less, word, usize(words));
                builder.when(is_inside, |builder| {
                    let byte = builder.binary(Binary::Multiply, word, usize(WORD));
                    let zero = Constant::integer(Scalar::U32, 0).into();
                    builder.push(Action::StoreWords(WordAddress { buffer, byte }, vec![zero]));
                });
            },
        );
    }
    if !buffers.is_empty() {
        builder.barrier();
    }
}
