use std::collections::HashMap;
use std::mem;

use super::{
    Action, Address, Binary, Block, Comparison, Counter, Expression, Kernel, Label, Location,
    Operand, Parameter, Scalar, Statement, Value, ValueId, Variable, VariableId, fold,
    for_each_mut, statements,
};

/// Writes a new body for a kernel, one statement after another.
#[derive(Debug)]
pub struct Builder {
    /// Its body is the block being written.
    pub kernel: Kernel,
    /// Given to each new statement.
    pub location: Location,
    next_label: u32,
}

impl Builder {
    /// Starts an empty body for `kernel`, and returns the old one.
    pub fn new(mut kernel: Kernel) -> (Self, Block) {
        let old = mem::take(&mut kernel.body);
        let labels = statements(&old).filter_map(|statement| statement.action.label());
        let builder = Self {
            next_label: labels.max().map_or(0, |last| last.0 + 1),
            location: kernel.location.clone(),
            kernel,
        };
        (builder, old)
    }

    /// Appends a statement.
    pub fn push(&mut self, action: Action) {
        let location = self.location.clone();
        self.kernel.body.push(Statement { action, location });
    }

    /// The statements that `write` appends, as a block of their own.
    pub fn nested(&mut self, write: impl FnOnce(&mut Self)) -> Block {
        let outer = mem::take(&mut self.kernel.body);
        write(self);
        mem::replace(&mut self.kernel.body, outer)
    }

    /// A label that is not yet used.
    pub fn label(&mut self) -> Label {
        self.next_label += 1;
        Label(self.next_label - 1)
    }

    /// A value that is not yet defined.
    pub fn value(&mut self, ty: Scalar) -> ValueId {
        self.kernel.values.push(Value { name: None, ty })
    }

    /// A new scalar variable.
    pub fn variable(&mut self, name: &str, ty: Scalar) -> VariableId {
        let (name, len) = (name.to_owned(), None);
        self.kernel.variables.push(Variable { name, ty, len })
    }

    /// The value of a new parameter.
    pub fn parameter(&mut self, name: &str, ty: Scalar) -> Operand {
        let name = name.to_owned();
        let parameter = self.kernel.parameters.push(Parameter { name, ty });
        self.define(Expression::Parameter(parameter), ty)
    }

    /// The value of `expression`, folded if it can be.
    pub fn define(&mut self, expression: Expression, ty: Scalar) -> Operand {
        fold(&expression, ty).unwrap_or_else(|| {
            let value = self.value(ty);
            self.push(Action::Let(value, expression));
            value.into()
        })
    }

    /// See [`Expression::Binary`].
    pub fn binary(&mut self, op: Binary, a: Operand, b: Operand) -> Operand {
        let ty = op.result(self.kernel.type_of(a));
        self.define(Expression::Binary(op, a, b), ty)
    }

    /// See [`Expression::Compare`].
    pub fn compare(&mut self, op: Comparison, a: Operand, b: Operand) -> Operand {
        self.define(Expression::Compare(op, a, b), Scalar::Bool)
    }

    /// See [`Expression::Select`].
    pub fn select(&mut self, condition: Operand, a: Operand, b: Operand) -> Operand {
        self.define(Expression::Select(condition, a, b), self.kernel.type_of(a))
    }

    /// See [`Expression::Cast`].
    pub fn cast(&mut self, x: Operand, to: Scalar) -> Operand {
        if self.kernel.type_of(x) == to {
            return x;
        }
        self.define(Expression::Cast(x), to)
    }

    /// The contents of a scalar variable.
    pub fn load(&mut self, variable: VariableId) -> Operand {
        let ty = self.kernel.variables[variable].ty;
        self.define(Expression::Load(Address::Variable(variable, None)), ty)
    }

    /// Sets a scalar variable.
    pub fn store(&mut self, variable: VariableId, value: Operand) {
        self.push(Action::Store(Address::Variable(variable, None), value));
    }

    /// Appends an `If`.
    pub fn branch(&mut self, condition: Operand, then: Block, otherwise: Block) {
        self.push(Action::If {
            condition,
            then,
            otherwise,
        });
    }

    /// Appends an `If` with nothing to do otherwise.
    pub fn when(&mut self, condition: Operand, then: impl FnOnce(&mut Self)) {
        let then = self.nested(then);
        self.branch(condition, then, Block::new());
    }

    /// Appends a loop over `start..end`. `body` is given its label and its counter.
    pub fn count(
        &mut self,
        start: Operand,
        end: Operand,
        body: impl FnOnce(&mut Self, Label, Operand),
    ) {
        let (label, value) = (self.label(), self.value(self.kernel.type_of(start)));
        let body = self.nested(|builder| body(builder, label, value.into()));
        let counter = Some(Counter { value, start, end });
        self.push(Action::Loop {
            label,
            counter,
            body,
        });
    }

    /// A copy of `block` that defines values and labels of its own.
    pub fn copy(&mut self, block: &Block) -> Block {
        let mut copy = block.clone();
        let (mut values, mut labels) = (HashMap::new(), HashMap::new());
        for_each_mut(&mut copy, &mut |Statement { action, .. }| {
            for operand in action.operands_mut() {
                if let Operand::Value(value) = operand {
                    *value = *values.get(value).unwrap_or(value);
                }
            }
            for value in action.results_mut() {
                let fresh = self.kernel.values.push(self.kernel.values[*value].clone());
                values.insert(mem::replace(value, fresh), fresh);
            }
            match action {
                Action::Block(label, _) | Action::Loop { label, .. } => {
                    let fresh = self.label();
                    labels.insert(mem::replace(label, fresh), fresh);
                }
                Action::Break(label) | Action::Continue(label) => {
                    *label = *labels.get(label).unwrap_or(label);
                }
                _ => {}
            }
        });
        copy
    }
}
