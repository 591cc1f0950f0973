//! Removes the tests, clamps and checks whose outcome a [`Survey`] knows.

use crate::analysis::Survey;
use crate::ir::{self, Action, Binary, Constant, Expression, Kernel};
use crate::passes::keep_only_reports;

pub(super) fn settle(mut kernel: Kernel, survey: &Survey) -> Kernel {
    ir::for_each_mut(&mut kernel.body, &mut |statement| {
        if let Action::Let(value, expression) = &mut statement.action
            && let Some(finding) = survey.finding(*value)
        {
            let ty = kernel.values[*value].ty;
            if let Some(known) = finding.range.single() {
                *expression = Expression::same_as(Constant::integer(ty, known).into(), ty);
            } else if let Some((operand, step)) = finding.follows {
                *expression =
                    Expression::Binary(Binary::Add, operand, Constant::integer(ty, step).into());
            }
        }
    });
    keep_only_reports(kernel, &survey.reports)
}
