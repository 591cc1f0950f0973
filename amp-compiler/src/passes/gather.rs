//! Gathers each [`Tally`] in tile memory, or for one element in a register, and changes the buffer
//! only once for each work-group.
//!
//! So that this is seldom, each work-group does the work of several.

use crate::ir::{
    self, Action, Address, Atomic, AtomicOp, Binary, Buffer, BufferId, Builder, Comparison,
    Expression, Kernel, Operand, Scalar, TileMemory, VariableId, usize,
};
use crate::schedule::Tally;

/// Points each tally's atomics at a new buffer, by which [`gather`] knows them once items are dealt.
/// No position changes.
pub(crate) fn mark_tallies(mut kernel: Kernel, tallies: &[Tally]) -> Kernel {
    let mark = |tally: &Tally| {
        let memory = TileMemory {
            len: 0,
            needs_zeros: false,
        };
        kernel.buffers.push(Buffer {
            tile: Some(memory),
            ..kernel.buffers[tally.buffer].clone()
        })
    };
    let (marks, mut position) = (Vec::from_iter(tallies.iter().map(mark)), 0);
    ir::for_each_mut(&mut kernel.body, &mut |statement| {
        if let Some(index) = tallies
            .iter()
            .position(|tally| tally.positions.contains(&position))
            && let Some(Address::Buffer { buffer, .. }) = statement.action.address_mut()
        {
            *buffer = marks[index];
        }
        position += 1;
    });
    kernel
}

/// A group's copy of a tally's elements.
struct Bins<'a> {
    tally: &'a Tally,
    tile: BufferId,
    /// What changes nothing.
    neutral: Operand,
    /// Each work-item's own copy, if there is one element.
    register: Option<VariableId>,
}

/// The kernel gains two parameters: how many groups it was dealt to, and how many there now are.
pub(crate) fn gather(kernel: Kernel, tallies: &[Tally], group_size: usize) -> Kernel {
    let marks = Vec::from_iter(kernel.tile_buffers().map(|(id, _)| id));
    let is_flat = kernel.tile_rank == 0;
    let (mut builder, mut body) = Builder::new(kernel.in_groups_of(group_size));
    let all = Vec::from_iter(
        tallies
            .iter()
            .zip(marks)
            .map(|(tally, tile)| Bins::new(&mut builder, tally, tile)),
    );
    // A lone work-item has its tile memory to itself.
    let is_alone = group_size == 1;
    let meet = |builder: &mut Builder| {
        if !is_alone {
            builder.barrier();
        }
    };
    ir::rewrite(&mut body, |_, statement, block| match statement.action {
        Action::Atomic(Atomic {
            address: Address::Buffer {
                buffer, element, ..
            },
            operand,
            ..
        }) if let Some(bins) = all.iter().find(|bins| bins.tile == buffer) => {
            builder.location = statement.location;
            block.extend(builder.nested(|builder| {
                let bin = builder.offset(element, -(bins.tally.elements.start as i128));
                let address = bins.register.map_or(Address::element(buffer, bin), |own| {
                    Address::Variable(own, None)
                });
                change(
                    builder,
                    bins.tally.op,
                    address,
                    operand,
                    is_alone || bins.register.is_some(),
                );
            }));
        }
        _ => block.push(statement),
    });

    builder.location = builder.kernel.location.clone();
    let [dealt, groups] =
        ["groups dealt", "groups"].map(|name| builder.parameter(name, Scalar::USIZE));
    let [group, local] = builder.coordinates(2)[..] else {
        unreachable!("there are two")
    };
    for bins in &all {
        bins.each(&mut builder, local, group_size, |builder, bin| {
            builder.push(Action::Store(
                Address::element(bins.tile, bin),
                bins.neutral,
            ))
        });
    }
    meet(&mut builder);
    let (next, label) = (
        builder.variable("next group", Scalar::USIZE),
        builder.label(),
    );
    builder.store(next, group);
    let body = builder.nested(|builder| {
        let group = builder.load(next);
        let is_done = builder.compare(Comparison::GreaterOrEqual, group, dealt);
        builder.when(is_done, |builder| builder.push(Action::Break(label)));
        let later = builder.binary(Binary::Add, group, groups);
        builder.store(next, later);
        let flat = builder.linear(group, group_size as i128, local);
        builder.inline(
            body,
            &if is_flat {
                [flat, flat]
            } else {
                [group, local]
            },
        );
    });
    builder.push(Action::Loop {
        label,
        counter: None,
        body,
    });
    for bins in &all {
        if let Some(own) = bins.register {
            let own = builder.load(own);
            change(
                &mut builder,
                bins.tally.op,
                Address::element(bins.tile, usize(0)),
                own,
                is_alone,
            );
        }
    }
    meet(&mut builder);
    for bins in &all {
        bins.each(&mut builder, local, group_size, |builder, bin| {
            bins.pass_on(builder, bin)
        });
    }
    builder.kernel
}

/// Applies `op` to the integer at `address`, atomically unless it is the work-item's own.
fn change(builder: &mut Builder, op: AtomicOp, address: Address, operand: Operand, is_own: bool) {
    let ty = builder.kernel.type_of(operand);
    if let Some(op) = op.binary().filter(|_| is_own) {
        let old = builder.define(Expression::Load(address), ty);
        let new = builder.binary(op, old, operand);
        return builder.push(Action::Store(address, new));
    }
    let result = builder.value(ty);
    builder.push(Action::Atomic(Atomic {
        result,
        op,
        address,
        operand,
        expected: None,
    }));
}

impl<'a> Bins<'a> {
    fn new(builder: &mut Builder, tally: &'a Tally, tile: BufferId) -> Self {
        let buffer = &mut builder.kernel.buffers[tile];
        buffer.tile = Some(TileMemory {
            len: tally.elements.len(),
            needs_zeros: false,
        });
        let neutral = buffer.scalar.and_then(|ty| tally.op.identity(ty));
        let neutral = neutral.expect("a tally combines integers");
        let (ty, neutral) = (neutral.ty(), neutral.into());
        let register = (tally.elements.len() == 1).then(|| builder.variable("tally", ty));
        register
            .into_iter()
            .for_each(|own| builder.store(own, neutral));
        Self {
            tally,
            tile,
            neutral,
            register,
        }
    }

    /// Shares the bins out among the work-items.
    fn each(
        &self,
        builder: &mut Builder,
        local: Operand,
        group_size: usize,
        action: impl FnOnce(&mut Builder, Operand),
    ) {
        let len = self.tally.elements.len();
        builder.count(
            usize(0),
            usize(len.div_ceil(group_size)),
            |builder, _, turn| {
                let bin = builder.linear(turn, group_size as i128, local);
                let is_bin = builder.compare(Comparison::Less, bin, usize(len));
                builder.when(is_bin, |builder| action(builder, bin));
            },
        );
    }

    fn pass_on(&self, builder: &mut Builder, bin: Operand) {
        let total = builder.define(
            Expression::Load(Address::element(self.tile, bin)),
            builder.kernel.type_of(self.neutral),
        );
        let matters = builder.compare(Comparison::NotEqual, total, self.neutral);
        builder.when(matters, |builder| {
            let element = builder.offset(bin, self.tally.elements.start as i128);
            change(
                builder,
                self.tally.op,
                Address::element(self.tally.buffer, element),
                total,
                false,
            );
        });
    }
}
