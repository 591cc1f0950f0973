//! Random kernels whose every operation is defined, with a launch for each.

use fastrand::Rng;

use crate::ir::{
    Action, Address, Binary, Block, Buffer, BufferId, Builder, Comparison, Constant, Expression,
    Kernel, Label, Location, MessageId, Operand, Record, Scalar, Table, Unary, Variable,
    VariableId,
};

use Scalar::*;

const USIZE: Scalar = Scalar::USIZE;
const INTEGERS: &[Scalar] = &[USIZE, USIZE, USIZE, I8, I16, I32, I32, I64, U8, U16, U32];
const SCALARS: &[Scalar] = &[
    Bool, I8, I16, I32, I64, U8, U8, U16, U32, U64, F32, F32, F64,
];

/// The size of each struct, and the offset and type of each of its fields.
const STRUCTS: &[(usize, &[(usize, Scalar)])] = &[
    (3, &[(0, U8), (1, U8), (2, U8)]),
    (8, &[(0, F32), (4, I16), (6, Bool)]),
    (12, &[(0, I32), (4, I32), (8, I32)]),
    (16, &[(0, U8), (8, F64)]),
];

/// A kernel and all the inputs of one launch.
#[derive(Clone, Debug)]
pub struct Case {
    pub kernel: Kernel,
    pub origin: usize,
    pub extent: Vec<usize>,
    pub words: Vec<u64>,
    pub memory: Vec<Vec<u8>>,
    /// The offset and type of each scalar in an element of each buffer.
    pub fields: Vec<Vec<(usize, Scalar)>>,
}

/// A buffer, and the index by which an item reaches its own element.
#[derive(Clone, Copy)]
struct Container {
    id: BufferId,
    len: Operand,
    own: Operand,
}

struct Generator {
    rng: Rng,
    builder: Builder,
    case: Case,
    /// How many in a hundred choices leave the element-wise path.
    wildness: u32,
    containers: Vec<Container>,
    variables: Vec<VariableId>,
    in_scope: Vec<Operand>,
    /// The jumps that can be made from here.
    jumps: Vec<Action>,
    messages: u32,
}

fn usize(value: usize) -> Operand {
    Constant::usize(value).into()
}

pub fn case(seed: u64) -> Case {
    let mut rng = Rng::with_seed(seed);
    let extent = match rng.u8(..8) {
        0 => vec![rng.usize(..4)],
        1..4 => vec![rng.usize(1..90)],
        4 => vec![rng.usize(1..4), rng.usize(126..140) * rng.usize(1..5)],
        _ => (0..rng.usize(2..5)).map(|_| rng.usize(1..6)).collect(),
    };
    let origin = if extent.len() == 1 && rng.bool() {
        rng.usize(..20)
    } else {
        0
    };
    let location = Location {
        file: "random.rs".into(),
        line: 1,
        column: 1,
    };
    let kernel = Kernel::new("random", location, extent.len());
    let mut generator = Generator {
        wildness: [0, 5, 20, 60][rng.usize(..4)],
        rng,
        builder: Builder::new(kernel.clone()).0,
        case: Case {
            kernel,
            origin,
            extent,
            words: Vec::new(),
            memory: Vec::new(),
            fields: Vec::new(),
        },
        containers: Vec::new(),
        variables: Vec::new(),
        in_scope: Vec::new(),
        jumps: Vec::new(),
        messages: 0,
    };
    generator.declare();
    generator.labelled(3);
    Case {
        kernel: generator.builder.kernel,
        ..generator.case
    }
}

impl Generator {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn is_wild(&mut self) -> bool {
        self.rng.u32(..100) < self.wildness
    }

    fn constant(&mut self, ty: Scalar) -> Constant {
        if ty.is_float() {
            return Constant::float(
                ty,
                self.pick(&[1.0, -2.5, 0.1, 300.0, 3e9, 1e-40, 16777217.0]),
            );
        }
        let len = self.pick(&self.case.extent.clone()) as i128;
        let value = match self.rng.u8(..10) {
            0 => self.pick(&[
                ty.least(),
                ty.greatest(),
                ty.greatest() / 2 + 1,
                -1,
                -2,
                255,
            ]),
            1..4 => len + self.rng.i128(-1..2),
            _ => self.rng.i128(0..6),
        };
        Constant::integer(ty, value)
    }

    fn parameter(&mut self, value: Constant) -> Operand {
        self.case.words.push(value.bits());
        self.builder.parameter("p", value.ty())
    }

    fn declare(&mut self) {
        let coordinates = (0..self.case.extent.len()).map(Expression::Coordinate);
        self.in_scope = coordinates
            .map(|coordinate| self.builder.define(coordinate, USIZE))
            .collect();
        let common = self.pick(SCALARS);
        for k in 0..self.rng.usize(1..5) {
            self.declare_buffer(common, k < 2);
        }
        for len in [None, None, None, Some(3)] {
            let ty = if self.rng.bool() {
                self.pick(INTEGERS)
            } else {
                self.pick(&[Bool, F32])
            };
            let variable = self.builder.kernel.variables.push(Variable {
                name: "v".into(),
                ty,
                len,
            });
            for k in 0..len.unwrap_or(1) {
                let value = self.value(ty, 0);
                self.builder.push(Action::Store(
                    Address::Variable(variable, len.map(|_| usize(k))),
                    value,
                ));
            }
            self.variables.push(variable);
        }
    }

    fn declare_buffer(&mut self, common: Scalar, writable: bool) {
        let ty = if self.rng.bool() {
            common
        } else {
            self.pick(SCALARS)
        };
        let scalar = (self.rng.u8(..5) > 0).then_some(ty);
        let only = [(0, ty)];
        let (element_size, fields) = if scalar.is_some() {
            (ty.size(), &only[..])
        } else {
            self.pick(STRUCTS)
        };
        let data_size = fields.iter().map(|field| field.1.size()).sum();
        let buffer = Buffer {
            name: "b".into(),
            element_size,
            data_size,
            scalar,
            writable,
        };
        let id = self.builder.kernel.buffers.push(buffer);

        let offset = self.pick(&[0, 0, 0, 1, 2, 7, 16]);
        let (mut own, mut stride) = (self.parameter(Constant::usize(offset)), 1);
        for k in (0..self.case.extent.len()).rev() {
            let step = self.parameter(Constant::usize(stride));
            let step = self
                .builder
                .binary(Binary::Multiply, self.in_scope[k], step);
            own = self.builder.binary(Binary::Add, own, step);
            stride = stride * self.case.extent[k] + self.pick(&[0, 0, 0, 0, 1, 4]);
        }
        let needed = offset + self.case.origin + stride;
        let len = if self.is_wild() {
            self.rng.usize(..=3 * needed)
        } else {
            needed + self.rng.usize(..3)
        };
        let mask = self.pick(&[0xff, 0x07]);
        self.case.memory.push(
            (0..len * element_size)
                .map(|_| self.rng.u8(..) & mask)
                .collect(),
        );
        self.case.fields.push(fields.to_vec());
        let len = self.parameter(Constant::usize(len));
        self.containers.push(Container { id, len, own });
    }

    fn record(&mut self) -> Record {
        self.messages += 1;
        Record {
            message: MessageId(self.messages),
            payload: vec![self.pick(&self.in_scope.clone())],
        }
    }

    fn check(&mut self, condition: Operand) {
        // Nothing may follow a check of the constant `false`.
        let condition = match condition.constant() {
            Some(constant) => self.parameter(constant),
            None => condition,
        };
        let record = self.record();
        self.builder.push(Action::Check(condition, record));
    }

    fn leaf(&mut self, ty: Scalar) -> Operand {
        let constant = self.constant(ty);
        match self.rng.u8(..6) {
            0 => constant.into(),
            1 => self.parameter(constant),
            _ => {
                let newest = self
                    .rng
                    .usize(..self.in_scope.len())
                    .max(self.rng.usize(..self.in_scope.len()));
                self.convert(self.in_scope[newest], ty)
            }
        }
    }

    fn convert(&mut self, x: Operand, to: Scalar) -> Operand {
        match self.builder.kernel.type_of(x) {
            from if to == Bool && from != Bool => {
                let threshold = self.constant(from).into();
                self.builder.compare(Comparison::Less, x, threshold)
            }
            _ => self.builder.cast(x, to),
        }
    }

    fn value(&mut self, ty: Scalar, depth: u32) -> Operand {
        if depth == 0 || self.rng.u8(..5) == 0 {
            return self.leaf(ty);
        }
        let value = match self.rng.u8(..10) {
            0 => {
                let (condition, a, b) = (
                    self.value(Bool, depth - 1),
                    self.value(ty, depth - 1),
                    self.leaf(ty),
                );
                self.builder.select(condition, a, b)
            }
            1 => {
                let from = self.pick(INTEGERS);
                let x = self.value(from, depth - 1);
                self.convert(x, ty)
            }
            2 => {
                let (address, from) = self.private_address();
                let x = self.builder.define(Expression::Load(address), from);
                self.convert(x, ty)
            }
            _ if ty == Bool => self.condition(depth),
            _ if ty.is_float() => {
                // None of these makes a NaN from a number, or depends on one's bits.
                let (x, by) = (self.value(ty, depth - 1), self.constant(ty).into());
                let op = self.pick(&[Binary::Add, Binary::Multiply, Binary::Divide]);
                self.builder.binary(op, x, by)
            }
            _ => self.integer(ty, depth),
        };
        self.in_scope.push(value);
        value
    }

    fn condition(&mut self, depth: u32) -> Operand {
        use Comparison::*;
        let ty = if self.rng.u8(..3) == 0 {
            Bool
        } else {
            self.pick(INTEGERS)
        };
        let (a, b) = (self.value(ty, depth - 1), self.value(ty, depth - 1));
        match self.rng.u8(..5) {
            0 if ty == Bool => self.builder.define(Expression::Unary(Unary::Not, a), Bool),
            1..4 if ty == Bool => {
                let op = self.pick(&[
                    Binary::And,
                    Binary::And,
                    Binary::Or,
                    Binary::Or,
                    Binary::Xor,
                ]);
                self.builder.binary(op, a, b)
            }
            _ => {
                let op = self.pick(&[Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual]);
                self.builder.compare(op, a, b)
            }
        }
    }

    fn integer(&mut self, ty: Scalar, depth: u32) -> Operand {
        use Binary::*;
        let a = self.value(ty, depth - 1);
        if self.rng.u8(..16) == 0 {
            let op = self.pick(&[
                Unary::Negate,
                Unary::Not,
                Unary::CountOnes,
                Unary::LeadingZeros,
                Unary::TrailingZeros,
            ]);
            let result = if matches!(op, Unary::Negate | Unary::Not) {
                ty
            } else {
                U32
            };
            let x = self.builder.define(Expression::Unary(op, a), result);
            return self.builder.cast(x, ty);
        }
        let b = if self.rng.bool() {
            self.constant(ty).into()
        } else {
            self.value(ty, depth - 1)
        };
        let op = match self.rng.bool() {
            true => self.pick(&[Add, Add, Subtract, Multiply, Divide, Remainder]),
            false => self.pick(&[
                Add,
                And,
                Or,
                Xor,
                ShiftLeft,
                ShiftRight,
                Min,
                Max,
                SaturatingAdd,
                SaturatingSubtract,
            ]),
        };
        let test = match op {
            Divide | Remainder => {
                let refused = if ty.is_signed() { &[0, -1][..] } else { &[0] };
                let safe = refused.iter().fold(b, |b, &value| {
                    let is_refused = self.builder.compare(
                        Comparison::Equal,
                        b,
                        Constant::integer(ty, value).into(),
                    );
                    self.builder
                        .select(is_refused, Constant::integer(ty, 3).into(), b)
                });
                return self.builder.binary(op, a, safe);
            }
            Add => Some(AddOverflows),
            Subtract => Some(SubtractOverflows),
            Multiply => Some(MultiplyOverflows),
            _ => None,
        };
        if let Some(test) = test.filter(|_| self.rng.u8(..6) == 0) {
            let overflows = self.builder.binary(test, a, b);
            self.in_scope.push(overflows);
            if self.is_wild() {
                let fits = self
                    .builder
                    .define(Expression::Unary(Unary::Not, overflows), Bool);
                self.check(fits);
            }
        }
        self.builder.binary(op, a, b)
    }

    fn position_among(&mut self, len: usize) -> Operand {
        let x = if self.is_wild() {
            self.leaf(USIZE)
        } else {
            usize(self.rng.usize(..len))
        };
        self.builder.binary(Binary::Remainder, x, usize(len))
    }

    fn variable_address(&mut self) -> (Address, Scalar) {
        let variable = self.pick(&self.variables.clone());
        let Variable { ty, len, .. } = self.builder.kernel.variables[variable];
        (
            Address::Variable(variable, len.map(|len| self.position_among(len))),
            ty,
        )
    }

    fn private_address(&mut self) -> (Address, Scalar) {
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

    fn access(&mut self) {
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

    fn nested(&mut self, write: impl FnOnce(&mut Self)) -> Block {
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

    fn counted(&mut self, start: Operand, end: Operand, write: impl FnOnce(&mut Self, Operand)) {
        let (label, value) = (
            self.builder.label(),
            self.builder.value(self.builder.kernel.type_of(start)),
        );
        let body = self.turn(label, |generator| {
            generator.in_scope.push(value.into());
            write(generator, value.into());
        });
        let counter = Some(crate::ir::Counter { value, start, end });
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

    fn labelled(&mut self, depth: u32) {
        let label = self.builder.label();
        let body = self.nested(|generator| {
            generator.jumps.push(Action::Break(label));
            generator.statements(depth);
        });
        self.builder.push(Action::Block(label, body));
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
                0 => {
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
                8 if self.rng.bool() && self.is_wild() => {
                    let record = self.record();
                    self.builder.push(Action::Print(record));
                }
                9 if self.rng.bool() && self.is_wild() => {
                    let condition = self.value(Bool, 3);
                    self.check(condition);
                }
                _ => self.access(),
            }
        }
    }
}
