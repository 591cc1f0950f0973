//! Moves checks down past loads, so that the loads can all be in flight at once.
//!
//! A load that a check has passed is kept inside its buffer. If it then reads the wrong element, the
//! check still fails before anything is stored.

use std::mem;
use std::ops::Range;

use crate::ir::{
    Action, Address, Binary, Block, Builder, Expression, Kernel, Statement, boolean, usize,
};

/// `touched` has the elements of each of the launch's buffers that may be read.
pub(super) fn sink_checks(kernel: Kernel, touched: &[Range<usize>]) -> Kernel {
    let (mut builder, body) = Builder::new(kernel);
    sink(&mut builder, body, touched);
    builder.kernel
}

fn sink(builder: &mut Builder, block: Block, touched: &[Range<usize>]) {
    let is_check = |statement: &&Statement| matches!(statement.action, Action::Check(..));
    let has_several = block.iter().filter(is_check).nth(1).is_some();
    let mut waiting = Block::new();
    for mut statement in block {
        builder.location = statement.location.clone();
        match &mut statement.action {
            Action::Check(condition, _) if has_several && condition.constant().is_none() => {
                waiting.push(statement);
                continue;
            }
            Action::Let(
                _,
                Expression::Load(Address::Buffer {
                    buffer,
                    element,
                    offset,
                }),
            ) if !waiting.is_empty()
                && offset.constant().is_some()
                && let Some(range) = touched
                    .get(buffer.index())
                    .filter(|range| !range.is_empty()) =>
            {
                *element = builder.binary(Binary::Max, *element, usize(range.start));
                *element = builder.binary(Binary::Min, *element, usize(range.end - 1));
            }
            action if action.needs_no_guard() => {}
            _ => settle_up(builder, mem::take(&mut waiting)),
        }
        for inner in statement.action.blocks_mut() {
            let statements = mem::take(inner);
            *inner = builder.nested(|builder| sink(builder, statements, touched));
        }
        builder.kernel.body.push(statement);
    }
    settle_up(builder, waiting);
}

/// Appends checks behind one test of them all.
fn settle_up(builder: &mut Builder, checks: Block) {
    if checks.len() < 2 {
        return builder.kernel.body.extend(checks);
    }
    let conditions = checks.iter().map(|check| *check.action.operands()[0]);
    let all = conditions.fold(boolean(true), |all, condition| {
        builder.binary(Binary::And, all, condition)
    });
    builder.branch(all, Block::new(), checks);
}
