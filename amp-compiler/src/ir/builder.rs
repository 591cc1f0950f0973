use std::collections::HashMap;
use std::mem;

use super::{
    Action, Address, Binary, Block, Comparison, Constant, Counter, Expression, Fences, Kernel,
    Label, Location, Meeting, MessageId, Operand, Parameter, Scalar, Statement, Value, ValueId,
    Variable, VariableId, fold, for_each_mut, statements,
};

/// Writes a new body for a kernel, one statement after another.
#[derive(Debug)]
pub(crate) struct Builder {
    /// Its body is the block being written.
    pub(crate) kernel: Kernel,
    /// Given to each new statement.
    pub(crate) location: Location,
    next_label: u32,
}

/// A pass that keeps its [`Builder`] among its other state.
pub(crate) trait Building {
    fn builder(&mut self) -> &mut Builder;

    /// The statements that `write` appends, as a block of their own, and its result.
    fn apart<R>(&mut self, write: impl FnOnce(&mut Self) -> R) -> (Block, R) {
        let outer = mem::take(&mut self.builder().kernel.body);
        let result = write(self);
        (mem::replace(&mut self.builder().kernel.body, outer), result)
    }

    /// See [`Builder::nested`].
    fn nested(&mut self, write: impl FnOnce(&mut Self)) -> Block {
        self.apart(write).0
    }
}

impl Building for Builder {
    fn builder(&mut self) -> &mut Builder {
        self
    }
}

impl Builder {
    /// Starts an empty body for `kernel`, and returns the old one.
    pub(crate) fn new(mut kernel: Kernel) -> (Self, Block) {
        let old = mem::take(&mut kernel.body);
        let labels = statements(&old).filter_map(|statement| statement.action.label());
        let builder = Self {
            next_label: labels.max().map_or(0, |last| last.0 + 1),
            location: kernel.location.clone(),
            kernel,
        };
        (builder, old)
    }

    /// Changes a kernel statement by statement, inner ones first. `write` is given each one's
    /// position and action, and appends what is to take its place.
    pub(crate) fn rewrite(
        kernel: Kernel,
        mut write: impl FnMut(&mut Self, usize, Action),
    ) -> Kernel {
        let (mut builder, mut body) = Self::new(kernel);
        super::rewrite(
            &mut body,
            |position, Statement { action, location }, block| {
                builder.location = location;
                block.extend(builder.nested(|builder| write(builder, position, action)));
            },
        );
        Kernel {
            body,
            ..builder.kernel
        }
    }

    /// Appends a statement.
    pub(crate) fn push(&mut self, action: Action) {
        let location = self.location.clone();
        self.kernel.body.push(Statement { action, location });
    }

    /// The statements that `write` appends, as a block of their own.
    pub(crate) fn nested(&mut self, write: impl FnOnce(&mut Self)) -> Block {
        self.apart(write).0
    }

    /// A label that is not yet used.
    pub(crate) fn label(&mut self) -> Label {
        self.next_label += 1;
        Label(self.next_label - 1)
    }

    /// A value that is not yet defined.
    pub(crate) fn value(&mut self, ty: Scalar) -> ValueId {
        self.kernel.values.push(Value { name: None, ty })
    }

    /// A new scalar variable.
    pub(crate) fn variable(&mut self, name: &str, ty: Scalar) -> VariableId {
        let (name, len) = (name.to_owned(), None);
        self.kernel.variables.push(Variable { name, ty, len })
    }

    /// The value of a new parameter.
    pub(crate) fn parameter(&mut self, name: &str, ty: Scalar) -> Operand {
        let name = name.to_owned();
        let parameter = self.kernel.parameters.push(Parameter { name, ty });
        self.define(Expression::Parameter(parameter), ty)
    }

    /// The value of `expression`, folded if it can be.
    pub(crate) fn define(&mut self, expression: Expression, ty: Scalar) -> Operand {
        fold(&expression, ty).unwrap_or_else(|| {
            let value = self.value(ty);
            self.push(Action::Let(value, expression));
            value.into()
        })
    }

    /// See [`Expression::Binary`].
    pub(crate) fn binary(&mut self, op: Binary, a: Operand, b: Operand) -> Operand {
        let ty = op.result(self.kernel.type_of(a));
        self.define(Expression::Binary(op, a, b), ty)
    }

    /// `x * factor + offset`, wrapping in the type of `x`.
    pub(crate) fn linear(&mut self, x: Operand, factor: i128, offset: Operand) -> Operand {
        let factor = Constant::integer(self.kernel.type_of(x), factor).into();
        let product = self.binary(Binary::Multiply, x, factor);
        self.binary(Binary::Add, product, offset)
    }

    /// `x + step`, wrapping.
    pub(crate) fn offset(&mut self, x: Operand, step: i128) -> Operand {
        let step = Constant::integer(self.kernel.type_of(x), step).into();
        self.binary(Binary::Add, x, step)
    }

    /// The coordinates of the item with this number in `extent`, all as `usize`s.
    pub(crate) fn unflatten(&mut self, number: Operand, extent: &[usize]) -> Vec<Operand> {
        let size = extent
            .iter()
            .try_fold(1_u32, |size, &len| size.checked_mul(len.try_into().ok()?));
        let ty = if size.is_some() {
            Scalar::U32
        } else {
            Scalar::USIZE
        };
        let mut coordinates = vec![self.cast(number, ty); extent.len()];
        for k in (1..extent.len()).rev() {
            let len = Constant::integer(ty, extent[k] as i128).into();
            coordinates[k] = self.binary(Binary::Remainder, coordinates[0], len);
            coordinates[0] = self.binary(Binary::Divide, coordinates[0], len);
        }
        coordinates
            .into_iter()
            .map(|coordinate| self.cast(coordinate, Scalar::USIZE))
            .collect()
    }

    /// Appends `block` with these in place of its coordinates. It may end in a panic.
    pub(crate) fn inline(&mut self, mut block: Block, coordinates: &[Operand]) {
        for_each_mut(&mut block, &mut |statement| {
            if let Action::Let(_, expression) = &mut statement.action
                && let Expression::Coordinate(k) = *expression
            {
                *expression = Expression::Cast(coordinates[k]);
            }
        });
        let label = self.label();
        self.push(Action::Block(label, block));
    }

    /// The values of the kernel's first `rank` coordinates.
    pub(crate) fn coordinates(&mut self, rank: usize) -> Vec<Operand> {
        (0..rank)
            .map(|k| self.define(Expression::Coordinate(k), Scalar::USIZE))
            .collect()
    }

    /// See [`Expression::Compare`].
    pub(crate) fn compare(&mut self, op: Comparison, a: Operand, b: Operand) -> Operand {
        self.define(Expression::Compare(op, a, b), Scalar::Bool)
    }

    /// See [`Expression::Select`].
    pub(crate) fn select(&mut self, condition: Operand, a: Operand, b: Operand) -> Operand {
        self.define(Expression::Select(condition, a, b), self.kernel.type_of(a))
    }

    /// See [`Expression::Cast`].
    pub(crate) fn cast(&mut self, x: Operand, to: Scalar) -> Operand {
        if self.kernel.type_of(x) == to {
            return x;
        }
        self.define(Expression::Cast(x), to)
    }

    /// The contents of a scalar variable.
    pub(crate) fn load(&mut self, variable: VariableId) -> Operand {
        let ty = self.kernel.variables[variable].ty;
        self.define(Expression::Load(Address::Variable(variable, None)), ty)
    }

    /// Sets a scalar variable.
    pub(crate) fn store(&mut self, variable: VariableId, value: Operand) {
        self.push(Action::Store(Address::Variable(variable, None), value));
    }

    /// Appends a barrier for tile memory that every item comes to, so that it needs no message.
    pub(crate) fn barrier(&mut self) {
        self.push(Action::Meet(Meeting::Barrier(Fences::Tile), MessageId(0)));
    }

    /// Appends an `If`.
    pub(crate) fn branch(&mut self, condition: Operand, then: Block, otherwise: Block) {
        self.push(Action::If {
            condition,
            then,
            otherwise,
        });
    }

    /// Appends an `If` with nothing to do otherwise.
    pub(crate) fn when(&mut self, condition: Operand, then: impl FnOnce(&mut Self)) {
        let then = self.nested(then);
        self.branch(condition, then, Block::new());
    }

    /// Appends a loop over `start..end`. `body` is given its label and its counter.
    pub(crate) fn count(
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
    pub(crate) fn copy(&mut self, block: &[Statement]) -> Block {
        let mut copy = block.to_vec();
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
