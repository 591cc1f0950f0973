//! Folds constants, shares common subexpressions, forwards stores to loads, and decides conditions
//! that an enclosing branch or an earlier check has settled, all in one walk.

use std::collections::HashMap;
use std::mem;
use std::ops::Range;

use super::peephole::Definitions;
use crate::ir::{
    self, Action, Address, Binary, Block, Constant, Expression, Kernel, Memory, Operand, Outline,
    Scalar, Statement, Table, Unary, ValueId, boolean, ends_in_jump,
};

pub(super) fn simplify(mut kernel: Kernel) -> Kernel {
    let body = mem::take(&mut kernel.body);
    let mut simplifier = Simplifier {
        outline: Outline::of(&body),
        replacements: vec![None; kernel.values.len()],
        definitions: Definitions::new(kernel.values.len()),
        kernel,
        available: HashMap::new(),
        undo: Vec::new(),
        loops: Vec::new(),
    };
    let body = simplifier.scope(body, 0, None);
    Kernel {
        body,
        ..simplifier.kernel
    }
}

/// An expression with its type, without which two casts would look alike.
type Typed = (Expression, Scalar);

/// An operand that equalled some expression at a position.
#[derive(Clone, Copy)]
struct Available {
    operand: Operand,
    since: usize,
}

/// How to forget something at the end of the block in which it was learnt.
enum Undo {
    Available(Typed, Option<Available>),
    Truth(ValueId),
}

struct Simplifier {
    kernel: Kernel,
    outline: Outline,
    replacements: Vec<Option<Operand>>,
    definitions: Definitions,
    available: HashMap<Typed, Available>,
    undo: Vec<Undo>,
    /// The spans of the enclosing loops, outermost first.
    loops: Vec<Range<usize>>,
}

impl Simplifier {
    /// Simplifies a block that starts at position `start`, and runs only `given` a condition.
    fn scope(&mut self, block: Block, start: usize, given: Option<(Operand, bool)>) -> Block {
        let mark = self.undo.len();
        if let Some((condition, truth)) = given {
            self.learn(condition, truth);
        }
        let mut simplified = Block::with_capacity(block.len());
        self.append(block, start, &mut simplified);
        for undo in self.undo.drain(mark..).rev() {
            match undo {
                Undo::Available(expression, Some(old)) => {
                    _ = self.available.insert(expression, old)
                }
                Undo::Available(expression, None) => _ = self.available.remove(&expression),
                Undo::Truth(value) => self.replacements[value.index()] = None,
            }
        }
        simplified
    }

    fn append(&mut self, block: Block, mut position: usize, to: &mut Block) {
        for statement in block {
            if ends_in_jump(to) {
                break;
            }
            self.statement(statement, position, to);
            position = self.outline.span(position).end;
        }
    }

    fn statement(&mut self, mut statement: Statement, position: usize, to: &mut Block) {
        for operand in statement.action.operands_mut() {
            *operand = self.resolve(*operand);
        }
        let starts = self.outline.starts(&statement.action, position);
        match &mut statement.action {
            Action::Let(
                value,
                Expression::Load(Address::Table(table, Operand::Constant(index))),
            ) if let Table { ty, entries } = &self.kernel.tables[*table]
                && let Some(&bits) = entries.get(index.bits() as usize) =>
            {
                return self.replace(*value, Constant::from_bits(*ty, bits).into());
            }
            Action::Let(_, expression) if expression.is_doubted() => {}
            Action::Let(value, expression) => {
                if let Some(operand) = self.equal_operand(*value, expression, position) {
                    return self.replace(*value, operand);
                }
                self.definitions.insert(*value, expression.clone());
                self.offer(expression.clone(), (*value).into(), position);
            }
            Action::Store(address, value) => {
                self.offer(Expression::Load(*address), *value, position)
            }
            Action::Check(condition, _) => match condition.constant() {
                Some(known) if known.bits() != 0 => return,
                _ => self.learn(*condition, true),
            },
            Action::If {
                condition,
                then,
                otherwise,
            } => match condition.constant().map(Constant::bits) {
                Some(0) => return self.append(mem::take(otherwise), starts[1], to),
                Some(_) => return self.append(mem::take(then), starts[0], to),
                None => self.branch(condition, [then, otherwise], starts),
            },
            Action::Block(_, body) => *body = self.scope(mem::take(body), position + 1, None),
            Action::Loop { counter, body, .. } => {
                if counter.and_then(ir::Counter::turns) == Some(0) {
                    return;
                }
                self.loops.push(self.outline.span(position));
                *body = self.scope(mem::take(body), position + 1, None);
                self.loops.pop();
            }
            _ => {}
        }
        to.push(statement);
    }

    fn branch(&mut self, condition: &mut Operand, blocks: [&mut Block; 2], starts: [usize; 2]) {
        let [then, otherwise] = blocks;
        *then = self.scope(mem::take(then), starts[0], Some((*condition, true)));
        *otherwise = self.scope(mem::take(otherwise), starts[1], Some((*condition, false)));
        if ends_in_jump(then) != ends_in_jump(otherwise) {
            self.learn(*condition, ends_in_jump(otherwise));
        }
        if let Some(opposite) = self.definitions.negated(*condition) {
            *condition = opposite;
            mem::swap(then, otherwise);
        }
    }

    fn replacement(&self, mut operand: Operand) -> Operand {
        // Twice at most: to the value that replaces it, and then to that one's known truth.
        while let Operand::Value(value) = operand
            && let Some(replacement) = self.replacements[value.index()]
        {
            operand = replacement;
        }
        operand
    }

    /// What to use for `operand` here, where the condition that selected it may be settled.
    fn resolve(&self, operand: Operand) -> Operand {
        let mut operand = self.replacement(operand);
        while let Some(&Expression::Select(condition, a, b)) = self.definitions.of(operand)
            && let Some(truth) = self.replacement(condition).constant()
        {
            operand = self.replacement(if truth.bits() != 0 { a } else { b });
        }
        operand
    }

    fn replace(&mut self, value: ValueId, operand: Operand) {
        self.replacements[value.index()] = Some(operand);
        if let Operand::Value(survivor) = operand
            && self.kernel.values[survivor].name.is_none()
        {
            self.kernel.values[survivor].name = self.kernel.values[value].name.clone();
        }
    }

    /// Simplifies the definition of `value`, and gives an operand to use in its place if it can.
    fn equal_operand(
        &self,
        value: ValueId,
        expression: &mut Expression,
        position: usize,
    ) -> Option<Operand> {
        let ty = self.kernel.values[value].ty;
        loop {
            if let Some(operand) = ir::fold(expression, ty) {
                return Some(operand);
            }
            if let Expression::Cast(operand) = *expression
                && self.kernel.type_of(operand) == ty
            {
                return Some(operand);
            }
            match self.definitions.simpler(expression, ty, &self.kernel) {
                Some(simpler) => *expression = simpler,
                None => break,
            }
        }
        let Available { operand, since } = *self.available.get(&(expression.clone(), ty))?;
        let is_stale = match *expression {
            Expression::Load(address) => {
                Memory::at(address).is_some_and(|memory| self.may_change(memory, since, position))
            }
            _ => false,
        };
        (!is_stale).then_some(operand)
    }

    /// Whether a store to `memory` can run between the statements at two positions. In a loop that
    /// holds only the second, that includes the stores which come after it.
    fn may_change(&self, memory: Memory, since: usize, now: usize) -> bool {
        let entered = self.loops.partition_point(|span| span.start < since);
        let until = self.loops.get(entered).map_or(now, |span| span.end);
        self.outline.stores(memory, since + 1..until)
    }

    fn offer(&mut self, expression: Expression, operand: Operand, since: usize) {
        let expression = (expression, self.kernel.type_of(operand));
        let old = self
            .available
            .insert(expression.clone(), Available { operand, since });
        self.undo.push(Undo::Available(expression, old));
    }

    fn learn(&mut self, condition: Operand, truth: bool) {
        let mut settled = vec![(condition, truth)];
        while let Some((condition, truth)) = settled.pop() {
            let Operand::Value(value) = self.resolve(condition) else {
                continue;
            };
            self.replacements[value.index()] = Some(boolean(truth));
            self.undo.push(Undo::Truth(value));
            match (self.definitions.of(value.into()), truth) {
                (Some(&Expression::Unary(Unary::Not, x)), _) => settled.push((x, !truth)),
                (Some(&Expression::Binary(Binary::And, a, b)), true)
                | (Some(&Expression::Binary(Binary::Or, a, b)), false) => {
                    settled.extend([(a, truth), (b, truth)]);
                }
                _ => {}
            }
        }
    }
}
