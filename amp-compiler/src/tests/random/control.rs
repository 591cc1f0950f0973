//! Random statements and control flow.

use super::{Generator, INTEGERS};
use crate::ir::Scalar::{Bool, U32};
use crate::ir::{Action, Binary, Block, Comparison, Constant, Counter, Label, Operand};

impl Generator {
    pub(super) fn nested(&mut self, write: impl FnOnce(&mut Self)) -> Block {
        let (values, jumps) = (self.in_scope.len(), self.jumps.len());
        let outer = std::mem::take(&mut self.builder.kernel.body);
        write(self);
        self.in_scope.truncate(values);
        self.jumps.truncate(jumps);
        std::mem::replace(&mut self.builder.kernel.body, outer)
    }

    fn turn(&mut self, label: Label, write: impl FnOnce(&mut Self)) -> Block {
        self.nested(|generator| {
            generator
                .jumps
                .extend([Action::Break(label), Action::Continue(label)]);
            write(generator);
        })
    }

    pub(super) fn counted(
        &mut self,
        start: Operand,
        end: Operand,
        write: impl FnOnce(&mut Self, Operand),
    ) {
        let (label, value) = (
            self.builder.label(),
            self.builder.value(self.builder.kernel.type_of(start)),
        );
        let body = self.turn(label, |generator| {
            generator.in_scope.push(value.into());
            write(generator, value.into());
        });
        let counter = Some(Counter { value, start, end });
        self.builder.push(Action::Loop {
            label,
            counter,
            body,
        });
    }

    fn repeat(&mut self, depth: u32) {
        let ty = self.pick(INTEGERS);
        let number = |value| Operand::from(Constant::integer(ty, value));
        let start = if self.rng.bool() {
            number(0)
        } else {
            self.value(ty, 1)
        };
        let most = self
            .builder
            .binary(Binary::SaturatingAdd, start, number(self.rng.i128(0..5)));
        let end = if self.rng.bool() {
            most
        } else {
            self.value(ty, 1)
        };
        let end = self.builder.binary(Binary::Min, end, most);
        if self.rng.bool() {
            return self.counted(start, end, |generator, _| generator.statements(depth));
        }
        let (from, to, op, step) = self.pick(&[
            (start, end, Comparison::Less, Binary::Add),
            (most, start, Comparison::Greater, Binary::Subtract),
        ]);
        let (label, k) = (self.builder.label(), self.builder.variable("k", ty));
        self.builder.store(k, from);
        let body = self.turn(label, |generator| {
            let builder = &mut generator.builder;
            let now = builder.load(k);
            let (goes_on, leave) = (
                builder.compare(op, now, to),
                builder.nested(|b| b.push(Action::Break(label))),
            );
            builder.branch(goes_on, Block::new(), leave);
            let next = builder.binary(step, now, number(1));
            builder.store(k, next);
            generator.in_scope.push(now);
            generator.statements(depth);
        });
        self.builder.push(Action::Loop {
            label,
            counter: None,
            body,
        });
        self.in_scope.push(self.builder.load(k));
    }

    pub(super) fn labelled(&mut self, depth: u32) {
        let label = self.builder.label();
        let body = self.nested(|generator| {
            generator.jumps.push(Action::Break(label));
            generator.statements(depth);
        });
        self.builder.push(Action::Block(label, body));
    }

    /// Sets a tag and a payload on several paths, as a helper that returns an enum does, and then
    /// matches on the tag.
    fn tagged(&mut self, depth: u32) {
        let (tag_type, ty) = (self.pick(&[Bool, U32]), self.pick(INTEGERS));
        let (tag, payload) = (
            self.builder.variable("tag", tag_type),
            self.builder.variable("payload", ty),
        );
        let any_tag =
            |generator: &mut Self| Constant::integer(tag_type, generator.rng.i128(0..3)).into();
        let set = |generator: &mut Self| {
            let (number, value) = (any_tag(generator), generator.value(ty, 2));
            generator.builder.store(tag, number);
            generator.builder.store(payload, value);
        };
        let label = self.builder.label();
        let body = self.nested(|generator| {
            for _ in 0..generator.rng.u8(1..3) {
                let condition = generator.value(Bool, 2);
                let mut then = generator.nested(set);
                then.extend(
                    generator
                        .builder
                        .nested(|builder| builder.push(Action::Break(label))),
                );
                generator.builder.branch(condition, then, Block::new());
            }
            generator.access();
            set(generator);
        });
        self.builder.push(Action::Block(label, body));
        let (found, wanted) = (self.builder.load(tag), any_tag(self));
        let matches = self.builder.compare(Comparison::Equal, found, wanted);
        self.in_scope.push(self.builder.load(payload));
        let (then, otherwise) = (self.arm(depth), self.arm(depth));
        self.builder.branch(matches, then, otherwise);
    }

    /// A print that is dropped shows a condition that was wrongly taken to be false.
    fn probe(&mut self) {
        let condition = if self.rng.bool() {
            self.value(Bool, 3)
        } else {
            let latest = self.in_scope[self.in_scope.len().saturating_sub(self.rng.usize(1..4))];
            let limit = self.constant(self.builder.kernel.type_of(latest)).into();
            let op = self.pick(&[Comparison::Equal, Comparison::Less, Comparison::Greater]);
            self.builder.compare(op, latest, limit)
        };
        let record = self.record();
        self.builder
            .when(condition, |builder| builder.push(Action::Print(record)));
    }

    fn arm(&mut self, depth: u32) -> Block {
        self.nested(|generator| {
            if generator.rng.u8(..4) > 0 {
                generator.statements(depth);
            }
            match generator.rng.u8(..4) {
                0 if generator.rng.u8(..8) == 0 && generator.is_wild() => {
                    let record = generator.record();
                    generator
                        .builder
                        .push(Action::Check(Constant::bool(false).into(), record));
                }
                0 | 1 => {
                    let jump = generator.pick(&generator.jumps.clone());
                    generator.builder.push(jump);
                }
                _ => {}
            }
        })
    }

    fn statements(&mut self, depth: u32) {
        for _ in 0..self.rng.u32(1..=2 + depth) {
            self.builder.location.line += 1;
            match self.rng.u8(..12) {
                0 | 1 if depth > 0 => {
                    let condition = self.value(Bool, 3);
                    let (then, otherwise) = (self.arm(depth - 1), self.arm(depth - 1));
                    self.builder.branch(condition, then, otherwise);
                }
                2 if depth > 0 => self.labelled(depth - 1),
                3..6 if depth > 0 && self.is_wild() => self.repeat(depth - 1),
                6 | 7 => {
                    let (address, ty) = self.variable_address();
                    let value = self.value(ty, 2);
                    self.builder.push(Action::Store(address, value));
                }
                8 | 10 if self.wildness > 5 => self.probe(),
                11 if depth > 0 && self.is_wild() => self.tagged(depth - 1),
                9 if self.rng.bool() && self.is_wild() => {
                    let condition = self.value(Bool, 3);
                    self.check(condition);
                }
                _ => self.access(),
            }
        }
    }
}
