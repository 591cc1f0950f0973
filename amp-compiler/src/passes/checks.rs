//! Removes checks: those that cannot fail in a launch, or those for overflow.

use std::collections::HashSet;

use crate::ir::{self, Action, Expression, Kernel, Operand, Unary, boolean};

/// Disarms each check and print whose position is not in `kept`, which is sorted. They become
/// checks of `true`, so that no position changes until the next clean-up.
pub(crate) fn keep_only_reports(mut kernel: Kernel, kept: &[usize]) -> Kernel {
    let mut position = 0;
    ir::for_each_mut(&mut kernel.body, &mut |statement| {
        if let Action::Check(_, record) | Action::Print(record) = &statement.action
            && kept.binary_search(&position).is_err()
        {
            statement.action = Action::Check(boolean(true), record.clone());
        }
        position += 1;
    });
    kernel
}

/// The kernel as it would be if arithmetic wrapped, unless it is that already.
pub(crate) fn without_overflow_checks(kernel: &Kernel) -> Option<Kernel> {
    let (mut overflows, mut fits) = (HashSet::new(), HashSet::new());
    let (mut kept, mut has_any) = (Vec::new(), false);
    for (position, statement) in ir::statements(&kernel.body).enumerate() {
        match statement.action {
            Action::Let(value, Expression::Binary(op, ..)) if op.tests_overflow() => {
                overflows.insert(Operand::Value(value));
            }
            Action::Let(value, Expression::Unary(Unary::Not, x)) if overflows.contains(&x) => {
                fits.insert(Operand::Value(value));
            }
            Action::Check(condition, _) if fits.contains(&condition) => has_any = true,
            Action::Check(..) => kept.push(position),
            _ => {}
        }
    }
    has_any.then(|| keep_only_reports(kernel.clone(), &kept))
}
