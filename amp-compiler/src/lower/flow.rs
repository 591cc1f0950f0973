//! Branches, jumps and blocks that have values.

use std::cell::Cell;
use std::rc::Rc;

use super::value::{Place, Value};
use super::{Flow, Lowerer, Stop};
use crate::ir::{Action, Binary, Block, Expression, Label, Operand, Statement, boolean, known};

/// Somewhere that control can jump to.
#[derive(Clone)]
pub(super) struct Jump {
    pub label: Label,
    uses: Rc<Cell<usize>>,
}

/// The end of a block or loop, and where its value goes.
#[derive(Clone)]
pub(super) struct Exit {
    pub jump: Jump,
    pub result: Place,
}

/// `None` if control does not get through.
pub(super) fn reached<T>(flow: Flow<T>) -> Flow<Option<T>> {
    match flow {
        Ok(value) => Ok(Some(value)),
        Err(Stop::Diverged) => Ok(None),
        Err(error) => Err(error),
    }
}

fn is_break(statement: &Statement, label: Label) -> bool {
    statement.action == Action::Break(label)
}

/// The position and condition of a statement of `block` that [`Lowerer::require`] made.
fn find_requirement(block: &Block, unless: Label) -> Option<(usize, Operand)> {
    block
        .iter()
        .enumerate()
        .find_map(|(position, statement)| match &statement.action {
            Action::If {
                condition,
                then,
                otherwise,
            } if then.is_empty() && matches!(&otherwise[..], [only] if is_break(only, unless)) => {
                Some((position, *condition))
            }
            _ => None,
        })
}

/// Whether running it needlessly can do no harm.
fn is_harmless(statement: &Statement) -> bool {
    !matches!(
        statement.action,
        Action::Let(
            _,
            Expression::Load(_)
                | Expression::Math(..)
                | Expression::Binary(Binary::Divide | Binary::Remainder, ..)
        )
    ) && matches!(statement.action, Action::Let(..))
}

impl Lowerer {
    /// Lowers into a block of its own.
    pub(super) fn nested<T>(
        &mut self,
        lower: impl FnOnce(&mut Self) -> Flow<T>,
    ) -> Flow<(Block, Option<T>)> {
        let outer = self.swap_block(Block::new());
        let flow = lower(self);
        let block = self.swap_block(outer);
        Ok((block, reached(flow)?))
    }

    /// Continues a block that [`nested`](Self::nested) returned.
    fn extend(&mut self, block: Block, lower: impl FnOnce(&mut Self) -> Flow<()>) -> Flow<Block> {
        let extended = self.nested(|this| {
            this.append(block);
            lower(this)
        });
        Ok(extended?.0)
    }

    fn new_jump(&self) -> Jump {
        Jump {
            label: self.label(),
            uses: Rc::default(),
        }
    }

    pub(super) fn new_exit(&mut self) -> Exit {
        Exit {
            jump: self.new_jump(),
            result: self.cells.variable(""),
        }
    }

    pub(super) fn jump(&self, to: &Jump) -> Stop {
        to.uses.set(to.uses.get() + 1);
        self.push(Action::Break(to.label));
        Stop::Diverged
    }

    pub(super) fn leave<T>(&mut self, exit: &Exit, value: Value) -> Flow<T> {
        self.write(&exit.result, value)?;
        Err(self.jump(&exit.jump))
    }

    /// Says that `exit` has no value, so that jumping to it is as good as leaving.
    pub(super) fn expect_unit(&mut self, exit: &Exit) -> Flow<()> {
        self.write(&exit.result, Value::UNIT)
    }

    /// Goes on only if `condition` holds, and otherwise jumps.
    pub(super) fn require(&mut self, condition: Operand, unless: &Jump) -> Flow<()> {
        self.unless(condition, |this| Err(this.jump(unless)))
    }

    /// Runs `action` if `condition` does not hold.
    pub(super) fn unless(
        &mut self,
        condition: Operand,
        action: impl FnOnce(&mut Self) -> Flow<()>,
    ) -> Flow<()> {
        match known(condition) {
            Some(0) => action(self),
            Some(_) => Ok(()),
            None => {
                let (otherwise, _) = self.nested(action)?;
                self.push(Action::If {
                    condition,
                    then: Block::new(),
                    otherwise,
                });
                Ok(())
            }
        }
    }

    /// Runs `action` if `condition` holds.
    pub(super) fn when(
        &mut self,
        condition: Operand,
        action: impl FnOnce(&mut Self) -> Flow<()>,
    ) -> Flow<()> {
        let unit = |this: &mut Self| action(this).map(|()| Value::UNIT);
        self.choose(condition, unit, |_| Ok(Value::UNIT)).map(drop)
    }

    pub(super) fn choose(
        &mut self,
        condition: Operand,
        then: impl FnOnce(&mut Self) -> Flow<Value>,
        otherwise: impl FnOnce(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        self.branch(
            |this, unless| this.require(condition, unless).and_then(|()| then(this)),
            otherwise,
        )
    }

    /// Runs `then`, and if that jumps because a requirement fails, `otherwise`.
    pub(super) fn branch(
        &mut self,
        then: impl FnOnce(&mut Self, &Jump) -> Flow<Value>,
        otherwise: impl FnOnce(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        let unless = self.new_jump();
        let (mut first, value) = self.nested(|this| then(this, &unless))?;
        let fails_at_end = first
            .last()
            .is_some_and(|last| is_break(last, unless.label));
        match unless.uses.get() {
            0 => {
                self.append(first);
                return value.ok_or(Stop::Diverged);
            }
            1 if fails_at_end => {
                first.pop();
                self.append(first);
                return otherwise(self);
            }
            _ => {}
        }
        let end = self.new_exit();
        let only_requirement =
            find_requirement(&first, unless.label).filter(|_| unless.uses.get() == 1);
        let Some((position, condition)) = only_requirement else {
            let first = self.extend(first, |this| {
                value.map_or(Ok(()), |value| this.leave(&end, value))
            })?;
            return self.finish_block(&end, |this| {
                this.push(Action::Block(unless.label, first));
                otherwise(this)
            });
        };
        let then = first.split_off(position + 1);
        first.pop();
        self.append(first);
        let Some(value) = value else {
            self.push(Action::If {
                condition,
                then,
                otherwise: Block::new(),
            });
            return otherwise(self);
        };
        let then = self.extend(then, |this| this.write(&end.result, value))?;
        let (otherwise, _) =
            self.nested(|this| otherwise(this).and_then(|value| this.write(&end.result, value)))?;
        self.push(Action::If {
            condition,
            then,
            otherwise,
        });
        self.read(&end.result)
    }

    /// Tries `count` cases in turn, of which one is sure to apply. Unlike nested branches, this
    /// stays flat however many there are.
    pub(super) fn first_that_applies(
        &mut self,
        count: usize,
        mut case: impl FnMut(&mut Self, usize, &Jump) -> Flow<Value>,
    ) -> Flow<Value> {
        self.labelled(|this, end| {
            for position in 0..count {
                let attempt = |this: &mut Self, unless: &Jump| {
                    let value = case(this, position, unless)?;
                    if unless.uses.get() > 0 {
                        this.leave(end, value)
                    } else {
                        Ok(value)
                    }
                };
                let mut falls_through = false;
                let value = this.branch(attempt, |_| {
                    falls_through = true;
                    Ok(Value::UNIT)
                })?;
                if !falls_through {
                    return Ok(value);
                }
            }
            Err(Stop::Diverged)
        })
    }

    /// A block that `body` can leave early.
    pub(super) fn labelled(
        &mut self,
        body: impl FnOnce(&mut Self, &Exit) -> Flow<Value>,
    ) -> Flow<Value> {
        let exit = self.new_exit();
        self.finish_block(&exit, |this| body(this, &exit))
    }

    fn finish_block(
        &mut self,
        exit: &Exit,
        body: impl FnOnce(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        let (block, value) = self.nested(body)?;
        if exit.jump.uses.get() == 0 {
            self.append(block);
            return value.ok_or(Stop::Diverged);
        }
        let block = self.extend(block, |this| {
            value.map_or(Ok(()), |value| this.write(&exit.result, value))
        })?;
        self.push(Action::Block(exit.jump.label, block));
        self.read(&exit.result)
    }

    /// Rust's `a && b`, or `a || b` if `decided_by` is true.
    pub(super) fn lazily(
        &mut self,
        a: Operand,
        decided_by: bool,
        b: impl FnOnce(&mut Self) -> Flow<Operand>,
    ) -> Flow<Operand> {
        match known(a) {
            Some(known) if known == i128::from(decided_by) => return Ok(a),
            Some(_) => return b(self),
            None => {}
        }
        let (block, b) = self.nested(b)?;
        if let Some(b) = b.filter(|_| block.iter().all(is_harmless)) {
            self.append(block);
            return Ok(if decided_by {
                self.or(a, b)
            } else {
                self.and(a, b)
            });
        }
        let result = self.variable("", boolean(decided_by))?;
        let block = self.extend(block, |this| b.map_or(Ok(()), |b| this.write(&result, b)))?;
        let (then, otherwise) = if decided_by {
            (Block::new(), block)
        } else {
            (block, Block::new())
        };
        self.push(Action::If {
            condition: a,
            then,
            otherwise,
        });
        self.read_scalar(&result)
    }
}
