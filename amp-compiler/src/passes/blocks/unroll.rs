//! Writes out the turns of loops.

use std::ops::Range;

use super::strips::Strips;
use crate::ir::{
    self, Action, Address, Binary, Block, Builder, Comparison, Constant, Counter, Expression,
    Kernel, Label, Operand, Statement,
};

/// A loop is short if it has at most so many turns, and statements in all of them.
const MAX_SHORT_TURNS: i128 = 32;
const MAX_SHORT_STATEMENTS: usize = 2048;

/// A loop is tiny if it has at most so many turns, and statements in each.
const MAX_TINY_TURNS: i128 = 6;
const MAX_TINY_STATEMENTS: usize = 48;

/// A driver writes out a function such as `sin` at each call, and takes long over many.
const MATH_STATEMENTS: usize = 40;

/// No more are added to a kernel in one round.
const MAX_ADDED_STATEMENTS: usize = 8192;

fn size(block: &Block) -> usize {
    let weight = |statement: &Statement| match statement.action {
        Action::Let(_, Expression::Math(..)) => MATH_STATEMENTS,
        _ => 1,
    };
    ir::statements(block).map(weight).sum()
}

fn has_loop(block: &Block) -> bool {
    ir::statements(block).any(|statement| matches!(statement.action, Action::Loop { .. }))
}

/// Appends one turn of the loop `label`, for which `Break` has to go to `exit`.
pub(super) fn turn(
    builder: &mut Builder,
    (label, counter, body): (Label, Counter, &Block),
    at: Operand,
    exit: Label,
) {
    let (end, location) = (builder.label(), builder.location.clone());
    let mut turn = vec![Statement {
        action: Action::Let(counter.value, Expression::Cast(at)),
        location,
    }];
    turn.extend_from_slice(body);
    ir::for_each_mut(&mut turn, &mut |statement| match statement.action {
        Action::Break(to) if to == label => statement.action = Action::Break(exit),
        Action::Continue(to) if to == label => statement.action = Action::Break(end),
        _ => {}
    });
    let turn = builder.copy(&turn);
    builder.push(Action::Block(end, turn));
}

/// Whether a loop is like `(0..3).all(|k| at[k] > 0)`: a few small turns over locals.
pub(super) fn is_tiny(turns: i128, body: &Block) -> bool {
    let actions = || ir::actions(body);
    let is_local = |action: &Action| match action {
        Action::Let(..) | Action::Store(..) => {
            !matches!(action.address(), Some(Address::Buffer { .. }))
        }
        Action::If { .. } | Action::Block(..) | Action::Check(..) => true,
        _ => matches!(action, Action::Break(_) | Action::Continue(_)),
    };
    turns <= MAX_TINY_TURNS && size(body) <= MAX_TINY_STATEMENTS && actions().all(is_local)
}

/// The kernel with each short loop that `is_wanted` replaced by its turns, unless it has none.
pub(super) fn write_out_short_loops(
    kernel: &Kernel,
    is_wanted: fn(i128, &Block) -> bool,
) -> Option<Kernel> {
    let mut added = 0;
    let kernel = Builder::rewrite(kernel.clone(), |builder, _, action| {
        if let Action::Loop {
            label,
            counter: Some(counter),
            ref body,
        } = action
            && let Some(turns) = counter.turns().filter(|&turns| turns <= MAX_SHORT_TURNS)
            && let statements = (size(body) + 1) * turns as usize
            && statements <= MAX_SHORT_STATEMENTS
            && added + statements <= MAX_ADDED_STATEMENTS
            && !has_loop(body)
            && is_wanted(turns, body)
        {
            added += statements;
            let all = builder.nested(|builder| {
                for k in 0..turns {
                    let at = builder.offset(counter.start, k);
                    turn(builder, (label, counter, body), at, label);
                }
            });
            builder.push(Action::Block(label, all));
        } else {
            builder.push(action);
        }
    });
    (added > 0).then_some(kernel)
}

/// Takes the turns of each innermost loop `factor` at a time, and those that are left one by one.
pub(super) fn unroll(kernel: Kernel, factor: usize, touched: &[Range<usize>]) -> Kernel {
    Builder::rewrite(kernel, |builder, _, action| {
        let (label, counter, body) = match &action {
            Action::Loop {
                label,
                counter: Some(counter),
                body,
            } if factor > 1 && !has_loop(body) => (*label, *counter, body),
            &Action::Loop {
                label,
                counter: None,
                ref body,
            } if !has_loop(body) => {
                let body = (0..factor)
                    .flat_map(|_| builder.copy(body))
                    .collect::<Block>();
                let end = body
                    .iter()
                    .position(|statement| statement.action.ends_block())
                    .map_or(body.len(), |last| last + 1);
                return builder.push(Action::Loop {
                    label,
                    counter: None,
                    body: body[..end].to_vec(),
                });
            }
            _ => return builder.push(action),
        };
        if let Some(strips) = Strips::find(&builder.kernel, (counter, body), factor, touched) {
            let all = builder.nested(|builder| strips.write(builder, (label, counter, body)));
            return builder.push(Action::Block(label, all));
        }
        let ty = builder.kernel.type_of(counter.start);
        let number = |value| Operand::from(Constant::integer(ty.unsigned(), value));
        let span = builder.binary(Binary::Subtract, counter.end, counter.start);
        let (span, has_turns) = (
            builder.cast(span, ty.unsigned()),
            builder.compare(Comparison::Less, counter.start, counter.end),
        );
        let span = builder.select(has_turns, span, number(0));
        let strips = builder.binary(Binary::Divide, span, number(factor as i128));
        let start_of = |builder: &mut Builder, strip| {
            let strip = builder.cast(strip, ty);
            builder.linear(strip, factor as i128, counter.start)
        };
        let both = builder.nested(|builder| {
            let all_turns = |builder: &mut Builder, strip| {
                let first = start_of(builder, strip);
                for k in 0..factor {
                    let at = builder.offset(first, k as i128);
                    turn(builder, (label, counter, body), at, label);
                }
            };
            match strips == number(1) {
                true => all_turns(builder, number(0)),
                false => builder.count(number(0), strips, |builder, _, strip| {
                    all_turns(builder, strip)
                }),
            }
            let rest = start_of(builder, strips);
            builder.count(rest, counter.end, |builder, _, at| {
                turn(builder, (label, counter, body), at, label)
            });
        });
        builder.push(Action::Block(label, both));
    })
}
