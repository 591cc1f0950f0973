//! Turns an array whose indices are all constants into separate scalars, which can be forwarded
//! and analysed.

use std::collections::{HashMap, HashSet};

use crate::ir::{self, Address, Kernel, Operand, Variable};

pub(super) fn split_arrays(mut kernel: Kernel) -> Kernel {
    let indexed: HashSet<_> = ir::statements(&kernel.body)
        .filter_map(|statement| match *statement.action.address()? {
            Address::Variable(array, Some(Operand::Value(_))) => Some(array),
            _ => None,
        })
        .collect();
    let mut scalars = HashMap::new();
    ir::for_each_mut(&mut kernel.body, &mut |statement| {
        if let Some(address) = statement.action.address_mut()
            && let Address::Variable(array, Some(Operand::Constant(index))) = *address
            && !indexed.contains(&array)
        {
            let scalar = scalars.entry((array, index)).or_insert_with(|| {
                let Variable { ref name, ty, .. } = kernel.variables[array];
                let name = format!("{name} {}", index.bits());
                kernel.variables.push(Variable {
                    name,
                    ty,
                    len: None,
                })
            });
            *address = Address::Variable(*scalar, None);
        }
    });
    kernel
}
