//! Mends a kernel in which a pass has put definitions inside new blocks.

use std::collections::HashMap;
use std::mem;

use crate::ir::{self, Block, Builder, Kernel, Operand, ValueId, VariableId};

/// Passes a value through a variable wherever a guard has ended its scope before a use.
pub(super) fn restore_scopes(kernel: Kernel) -> Kernel {
    let (mut builder, mut body) = Builder::new(kernel);
    let mut ended = vec![false; builder.kernel.values.len()];
    let mut homes = HashMap::new();
    reload(&mut body, &mut builder, &mut ended, &mut homes);
    ir::rewrite(&mut body, |_, statement, block| {
        builder.location = statement.location.clone();
        let saves = builder.nested(|builder| {
            for value in statement.action.results() {
                if let Some(&home) = homes.get(value) {
                    builder.store(home, (*value).into());
                }
            }
        });
        block.push(statement);
        block.extend(saves);
    });
    Kernel {
        body,
        ..builder.kernel
    }
}

fn reload(
    block: &mut Block,
    builder: &mut Builder,
    ended: &mut Vec<bool>,
    homes: &mut HashMap<ValueId, VariableId>,
) {
    for mut statement in mem::take(block) {
        builder.location = statement.location.clone();
        block.extend(builder.nested(|builder| {
            for operand in statement.action.operands_mut() {
                if let Operand::Value(value) = *operand
                    && ended[value.index()]
                {
                    let ty = builder.kernel.values[value].ty;
                    let home = homes
                        .entry(value)
                        .or_insert_with(|| builder.variable("", ty));
                    *operand = builder.load(*home);
                }
            }
        }));
        for inner in statement.action.blocks_mut() {
            reload(inner, builder, ended, homes);
        }
        block.push(statement);
    }
    ended.resize(builder.kernel.values.len(), false);
    for value in block
        .iter()
        .flat_map(|statement| statement.action.results())
    {
        ended[value.index()] = true;
    }
}
