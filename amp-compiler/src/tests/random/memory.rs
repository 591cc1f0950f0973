//! Random accesses to variables, tables and buffers.

use super::{Container, Generator, SCALARS, USIZE, usize};
use crate::ir::{
    Action, Address, Binary, Block, BufferId, Comparison, Expression, Operand, Scalar, Table,
    Variable,
};

impl Generator {
    fn position_among(&mut self, len: usize) -> Operand {
        let x = if self.is_wild() {
            self.leaf(USIZE)
        } else {
            usize(self.rng.usize(..len))
        };
        self.builder.binary(Binary::Remainder, x, usize(len))
    }

    pub(super) fn variable_address(&mut self) -> (Address, Scalar) {
        let variable = self.pick(&self.variables.clone());
        let Variable { ty, len, .. } = self.builder.kernel.variables[variable];
        (
            Address::Variable(variable, len.map(|len| self.position_among(len))),
            ty,
        )
    }

    pub(super) fn private_address(&mut self) -> (Address, Scalar) {
        if self.rng.u8(..5) > 0 {
            return self.variable_address();
        }
        let (ty, len) = (self.pick(SCALARS), self.pick(&[2, 40]));
        let entries = (0..len).map(|_| self.constant(ty).bits()).collect();
        let table = self.builder.kernel.tables.push(Table { ty, entries });
        (Address::Table(table, self.position_among(len)), ty)
    }

    fn element(&mut self, container: Container) -> Operand {
        if !self.is_wild() {
            return container.own;
        }
        let (near, far) = (self.leaf(USIZE), self.value(USIZE, 2));
        let [scale, other] = [(); 2].map(|()| self.constant(USIZE).into());
        let (high, low) = match self.rng.u8(..6) {
            0 => return far,
            1 => return self.builder.binary(Binary::Add, container.own, other),
            2 => (container.own, other),
            3 => (container.own, near),
            4 => (near, far),
            _ => {
                let by = usize(self.rng.usize(1..6));
                let digits = [Binary::Divide, Binary::Remainder]
                    .map(|op| self.builder.binary(op, container.own, by));
                self.pick(&[(digits[0], digits[1]), (digits[1], digits[0])])
            }
        };
        let high = self.builder.binary(Binary::Multiply, high, scale);
        self.builder.binary(Binary::Add, high, low)
    }

    pub(super) fn access(&mut self) {
        let container = self.pick(&self.containers.clone());
        let element = self.element(container);
        let mut in_range = self
            .builder
            .compare(Comparison::Less, element, container.len);
        let lent = (self.builder.kernel.buffers[container.id].writable
            && self.is_wild()
            && self.rng.bool())
        .then(|| {
            let (len, room) = (
                self.leaf(USIZE),
                self.builder
                    .binary(Binary::Subtract, container.len, element),
            );
            let fits = self.builder.compare(Comparison::LessOrEqual, len, room);
            in_range = self.builder.binary(Binary::And, in_range, fits);
            len
        });
        let touch = |generator: &mut Self| match lent {
            Some(len) => generator.builder.push(Action::Lend {
                buffer: container.id,
                start: element,
                len,
                is_mutable: generator.rng.bool(),
            }),
            None => generator.touch(container.id, element),
        };
        if element == container.own || self.rng.u8(..4) == 0 {
            self.check(in_range);
            touch(self);
        } else {
            let then = self.nested(touch);
            self.builder.branch(in_range, then, Block::new());
        }
    }

    fn touch(&mut self, buffer: BufferId, element: Operand) {
        let mut fields = self.case.fields[buffer.index()].clone();
        let stores = self.builder.kernel.buffers[buffer].writable && self.rng.u8(..4) > 0;
        let is_array = fields.len() > 1 && fields.iter().all(|field| field.1 == fields[0].1);
        let touch = |generator: &mut Self, offset, ty| {
            let address = Address::Buffer {
                buffer,
                element,
                offset,
            };
            if stores {
                let value = generator.value(ty, 2);
                generator.builder.push(Action::Store(address, value));
            } else {
                let value = generator.builder.define(Expression::Load(address), ty);
                generator.in_scope.push(value);
            }
        };
        if is_array && self.is_wild() {
            let (ty, end) = (fields[0].1, usize(self.rng.usize(2..=fields.len())));
            return self.counted(usize(0), end, |generator, k| {
                let offset = generator
                    .builder
                    .binary(Binary::Multiply, k, usize(ty.size()));
                touch(generator, offset, ty);
            });
        }
        self.rng.shuffle(&mut fields);
        fields.truncate(self.rng.usize(1..6));
        for (offset, ty) in fields {
            touch(self, usize(offset), ty);
        }
    }
}
