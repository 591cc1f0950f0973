//! Random kernels whose every operation is defined, with a launch for each.

mod control;
mod memory;
mod nests;
mod values;

use fastrand::Rng;

pub use nests::nest;

use crate::ir::Scalar::{self, *};
use crate::ir::{
    Action, Address, Binary, Buffer, BufferId, Builder, Constant, Expression, Kernel, Location,
    MessageId, Operand, Record, Variable, VariableId, usize,
};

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
    for _ in 0..generator.rng.u8(1..3) {
        generator.labelled(3);
    }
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
            tile: None,
            is_held: false,
            image: None,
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
}
