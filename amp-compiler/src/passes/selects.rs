//! Replaces a small `If` that only computes and sets variables with `Select`s.

use crate::ir::{self, Action, Address, Builder, Expression, Kernel, Statement, Unary};

/// Both branches will always run, so they must be short.
const MAX_STATEMENTS: usize = 12;

pub(super) fn make_selects(kernel: Kernel) -> Kernel {
    let (mut builder, mut body) = Builder::new(kernel);
    ir::rewrite(&mut body, |_, statement, block| match statement.action {
        Action::If {
            condition,
            then,
            otherwise,
        } if then.len() + otherwise.len() <= MAX_STATEMENTS
            && then.iter().chain(&otherwise).all(can_always_run) =>
        {
            let branches = [(then, true), (otherwise, false)];
            block.extend(builder.nested(|builder| {
                for (branch, taken_if) in branches {
                    for Statement { action, location } in branch {
                        builder.location = location;
                        let Action::Store(Address::Variable(variable, _), new) = action else {
                            builder.push(action);
                            continue;
                        };
                        let old = builder.load(variable);
                        let (a, b) = if taken_if { (new, old) } else { (old, new) };
                        let chosen = builder.select(condition, a, b);
                        builder.store(variable, chosen);
                    }
                }
            }));
        }
        _ => block.push(statement),
    });
    Kernel {
        body,
        ..builder.kernel
    }
}

/// Whether it is cheap, and safe without the condition that guards it.
fn can_always_run(statement: &Statement) -> bool {
    let is_slow = matches!(
        statement.action,
        Action::Let(_, Expression::Math(..) | Expression::Unary(Unary::Sqrt, _))
    );
    statement.action.needs_no_guard() && !is_slow
}
