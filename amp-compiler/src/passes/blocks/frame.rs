//! Adds the work-groups that run the items which no block has, one to a work-item.

use crate::ir::{Binary, Block, Builder, Comparison, Kernel, Operand, usize};
use crate::schedule::Blocks;

/// `kernel` runs the blocks, and `one_item` is what any item does.
pub(super) fn add_frame(kernel: Kernel, one_item: Block, blocks: &Blocks) -> Kernel {
    let group_size = blocks.shape.group_size();
    let (mut builder, in_blocks) = Builder::new(kernel.in_groups_of(group_size));
    let one_item = builder.copy(&one_item);
    let [group, local] = builder.coordinates(2)[..] else {
        unreachable!("there are two")
    };
    let frame = builder.nested(|builder| {
        let number = builder.linear(group, group_size as i128, local);
        let is_item = builder.compare(Comparison::Less, number, usize(blocks.frame_items()));
        builder.when(is_item, |builder| {
            let coordinates = in_frame(builder, number, blocks);
            builder.inline(one_item, &coordinates);
        });
    });
    let rest = builder.nested(|builder| {
        let group = builder.offset(group, -(blocks.frame_groups() as i128));
        let mut coordinates = builder.unflatten(group, &blocks.groups());
        let work_items = Vec::from_iter(blocks.shape.axes.iter().map(|axis| axis.work_items));
        coordinates.extend(builder.unflatten(local, &work_items));
        builder.inline(in_blocks, &coordinates);
    });
    let is_frame = builder.compare(Comparison::Less, group, usize(blocks.frame_groups()));
    builder.branch(is_frame, frame, rest);
    builder.kernel
}

/// The coordinates of the frame's item that has this number.
fn in_frame(builder: &mut Builder, number: Operand, blocks: &Blocks) -> Vec<Operand> {
    let rank = blocks.stretches.len();
    let (mut coordinates, mut first) = (vec![usize(0); rank], 0);
    for k in 0..rank {
        let extent = blocks.slab(k);
        if extent.contains(&0) {
            continue;
        }
        let in_slab = builder.offset(number, -(first as i128));
        let mut found = builder.unflatten(in_slab, &extent);
        for (coordinate, stretch) in found.iter_mut().zip(&blocks.stretches).take(k) {
            *coordinate = builder.offset(*coordinate, stretch.items.start as i128);
        }
        let items = &blocks.stretches[k].items;
        let is_after = builder.compare(Comparison::GreaterOrEqual, found[k], usize(items.start));
        let skipped = builder.select(is_after, usize(items.len()), usize(0));
        found[k] = builder.binary(Binary::Add, found[k], skipped);
        let is_here = builder.compare(Comparison::GreaterOrEqual, number, usize(first));
        for (coordinate, found) in coordinates.iter_mut().zip(found) {
            *coordinate = builder.select(is_here, found, *coordinate);
        }
        first += extent.iter().product::<usize>();
    }
    coordinates
}
