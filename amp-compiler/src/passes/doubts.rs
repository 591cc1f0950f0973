//! Removes the marks on values that only the closure on the host may have otherwise.

use crate::ir::{self, Action, Expression, Kernel, Unary};

pub(crate) fn has_doubts(kernel: &Kernel) -> bool {
    ir::statements(&kernel.body).any(
        |statement| matches!(&statement.action, Action::Let(_, expression) if expression.is_doubted()),
    )
}

pub(crate) fn without_doubts(mut kernel: Kernel) -> Kernel {
    ir::for_each_mut(&mut kernel.body, &mut |statement| {
        if let Action::Let(_, expression) = &mut statement.action
            && let Expression::Unary(Unary::Doubted, value) = *expression
        {
            *expression = Expression::Cast(value);
        }
    });
    kernel
}
