//! Ends an item that is polling an atomic once the launch has failed, since the item that should
//! have changed it may be the one that failed.

use crate::ir::{
    self, Action, Address, Atomic, AtomicOp, Block, Builder, Comparison, Constant, Kernel, Record,
    boolean,
};

pub(super) fn give_up_waits(kernel: Kernel) -> Kernel {
    // Only the first failure is reported, so any message will do.
    let Some(record) = ir::statements(&kernel.body).find_map(|statement| match &statement.action {
        Action::Check(holds, record) if *holds != boolean(true) => Some(blank(&kernel, record)),
        _ => None,
    }) else {
        return kernel;
    };
    Builder::rewrite(kernel, |builder, _, mut action| {
        if let Action::Loop {
            counter: None,
            body,
            ..
        } = &mut action
            && let Some(poll) = polled(&builder.kernel, body)
        {
            let test = builder.nested(|builder| {
                let ty = builder.kernel.values[poll.result].ty;
                let (result, zero) = (builder.value(ty), Constant::from_bits(ty, 0).into());
                builder.push(Action::Atomic(Atomic {
                    result,
                    op: AtomicOp::Abandoned,
                    operand: zero,
                    ..poll
                }));
                let goes_on = builder.compare(Comparison::Equal, result.into(), zero);
                builder.push(Action::Check(goes_on, record.clone()));
            });
            body.splice(..0, test);
        }
        builder.push(action);
    })
}

fn blank(kernel: &Kernel, record: &Record) -> Record {
    let zero = |&word| Constant::from_bits(kernel.type_of(word), 0).into();
    Record {
        message: record.message,
        payload: record.payload.iter().map(zero).collect(),
    }
}

/// An atomic load of one of the launch's buffers, moved to its first element.
fn polled(kernel: &Kernel, body: &Block) -> Option<Atomic> {
    ir::statements(body).find_map(|statement| match statement.action {
        Action::Atomic(
            atomic @ Atomic {
                op: AtomicOp::Load,
                address: Address::Buffer { buffer, .. },
                ..
            },
        ) if kernel.buffers[buffer].tile.is_none() => {
            let start = ir::usize(0);
            Some(Atomic {
                address: Address::Buffer {
                    buffer,
                    element: start,
                    offset: start,
                },
                ..atomic
            })
        }
        _ => None,
    })
}
