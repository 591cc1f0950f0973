//! Replaces jumps with a flag, for drivers that mishandle jumps out of nested conditions.
//!
//! A jump sets a variable to its own code, and whatever it would skip runs only while that
//! variable is zero. The only `Break`s left are one at the very end of each loop that needs it.

use std::collections::BTreeSet;
use std::mem;

use super::scopes::restore_scopes;
use crate::ir::{
    Action, Block, Builder, Building, Comparison, Constant, Jump, Kernel, Label, Operand, Scalar,
    Statement, VariableId,
};

pub(crate) fn replace_jumps_with_flags(kernel: Kernel) -> Kernel {
    let (mut builder, body) = Builder::new(kernel);
    let pending = builder.variable("pending jump", Scalar::U32);
    let mut flagger = Flagger { builder, pending };
    flagger.set(None);
    flagger.block(body);
    restore_scopes(flagger.builder.kernel)
}

fn code(jump: Option<Jump>) -> Operand {
    let code = match jump {
        None => 0,
        Some(Jump::Break(label)) => 2 * label.0 + 1,
        Some(Jump::Continue(label)) => 2 * label.0 + 2,
    };
    Constant::integer(Scalar::U32, code.into()).into()
}

/// The jumps that may be pending after some code.
type Jumps = BTreeSet<Jump>;

/// Adds the smaller set to the larger, which keeps deep nesting from taking quadratic time.
fn unite(mut a: Jumps, mut b: Jumps) -> Jumps {
    if a.len() < b.len() {
        mem::swap(&mut a, &mut b);
    }
    a.extend(b);
    a
}

struct Flagger {
    builder: Builder,
    pending: VariableId,
}

impl Building for Flagger {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

impl Flagger {
    fn set(&mut self, jump: Option<Jump>) {
        self.builder.store(self.pending, code(jump));
    }

    fn is_pending(&mut self, jump: Option<Jump>) -> Operand {
        let pending = self.builder.load(self.pending);
        self.builder.compare(Comparison::Equal, pending, code(jump))
    }

    /// Clears the flag if it holds `jump`, which has now arrived.
    fn land(&mut self, jump: Jump, jumps: &mut Jumps) {
        if jumps.remove(&jump) {
            let arrived = self.is_pending(Some(jump));
            let pending = self.pending;
            self.builder
                .when(arrived, |builder| builder.store(pending, code(None)));
        }
    }

    /// The guards follow one another, so that many jumps do not make deep nesting.
    fn block(&mut self, block: Block) -> Jumps {
        let mut rest = block.into_iter();
        let mut jumps = self.until_jump(&mut rest);
        while rest.len() > 0 {
            let running = self.is_pending(None);
            let (guarded, more) = self.apart(|flagger| flagger.until_jump(&mut rest));
            self.builder.branch(running, guarded, Block::new());
            jumps = unite(jumps, more);
        }
        jumps
    }

    /// Writes statements up to and including the first that may leave a jump pending.
    fn until_jump(&mut self, rest: &mut impl Iterator<Item = Statement>) -> Jumps {
        let mut jumps = rest.map(|statement| self.statement(statement));
        jumps.find(|jumps| !jumps.is_empty()).unwrap_or_default()
    }

    fn statement(&mut self, Statement { action, location }: Statement) -> Jumps {
        self.builder.location = location.clone();
        let (action, mut jumps) = match action {
            _ if let Some(jump) = action.jump() => return self.jump(jump),
            Action::If {
                condition,
                then,
                otherwise,
            } => {
                let (then, some) = self.apart(|flagger| flagger.block(then));
                let (otherwise, others) = self.apart(|flagger| flagger.block(otherwise));
                (
                    Action::If {
                        condition,
                        then,
                        otherwise,
                    },
                    unite(some, others),
                )
            }
            Action::Block(label, body) => {
                let (body, jumps) = self.apart(|flagger| flagger.block(body));
                (Action::Block(label, body), jumps)
            }
            Action::Loop {
                label,
                counter,
                body,
            } => {
                let (body, jumps) = self.apart(|flagger| flagger.turn(label, body));
                (
                    Action::Loop {
                        label,
                        counter,
                        body,
                    },
                    jumps,
                )
            }
            action => (action, Jumps::new()),
        };
        let label = action.label();
        self.builder.location = location;
        self.builder.push(action);
        if let Some(label) = label {
            self.land(Jump::Break(label), &mut jumps);
        }
        jumps
    }

    fn jump(&mut self, jump: Jump) -> Jumps {
        self.set(Some(jump));
        Jumps::from([jump])
    }

    fn turn(&mut self, label: Label, body: Block) -> Jumps {
        let mut jumps = self.block(body);
        self.land(Jump::Continue(label), &mut jumps);
        if !jumps.is_empty() {
            let running = self.is_pending(None);
            let leave = self
                .builder
                .nested(|builder| builder.push(Action::Break(label)));
            self.builder.branch(running, Block::new(), leave);
        }
        jumps
    }
}
