//! Builds a domain into its kernel, and cuts a flat one into the rows that the kernel looks for.

use crate::ir::{self, Action, Binary, Builder, Expression, Kernel, Operand, usize};

/// The constant by which the kernel first divides its only coordinate.
pub(crate) fn row_len(kernel: &Kernel) -> Option<usize> {
    let mut coordinate = None;
    ir::statements(&kernel.body).find_map(|statement| match statement.action {
        Action::Let(value, Expression::Coordinate(0)) => {
            coordinate = Some(Operand::Value(value));
            None
        }
        Action::Let(_, Expression::Binary(Binary::Divide | Binary::Remainder, x, divisor))
            if Some(x) == coordinate =>
        {
            Some(divisor.constant()?.bits() as usize)
        }
        _ => None,
    })
}

/// The kernel over `extent`, whose coordinates start at zero, and each of whose records starts with
/// the item's number. If `extent` has one more dimension than the kernel, the last is its rows.
pub(crate) fn in_rows(kernel: Kernel, origin: usize, extent: &[usize]) -> Kernel {
    let is_cut = extent.len() > kernel.rank;
    let (mut builder, mut body) = Builder::new(Kernel {
        rank: extent.len(),
        ..kernel
    });
    let mut coordinates = builder.coordinates(extent.len());
    let both = coordinates.iter().zip(extent);
    let number = both.fold(usize(0), |number, (&coordinate, &len)| {
        builder.linear(number, len as i128, coordinate)
    });
    let mut flat = None;
    ir::for_each_mut(&mut body, &mut |statement| match &mut statement.action {
        Action::Let(value, Expression::Coordinate(_)) if is_cut => {
            flat = Some(Operand::Value(*value))
        }
        Action::Let(_, expression) => {
            if let Expression::Binary(op @ (Binary::Divide | Binary::Remainder), x, divisor) =
                *expression
                && Some(x) == flat
                && divisor == usize(extent[1])
            {
                *expression = Expression::Cast(coordinates[usize::from(op == Binary::Remainder)]);
            }
        }
        action => action
            .record_mut()
            .into_iter()
            .for_each(|record| record.payload.insert(0, number)),
    });
    if is_cut {
        coordinates = vec![number];
    }
    let last = coordinates.len() - 1;
    coordinates[last] = builder.offset(coordinates[last], origin as i128);
    builder.inline(body, &coordinates);
    builder.kernel
}
