//! Random stencils and loop nests, whose items are independent and numerous enough for blocks.

use fastrand::Rng;

use super::{Case, SCALARS, STRUCTS, USIZE, usize};
use crate::ir::Scalar::{self, I32, U32, U64};
use crate::ir::{
    Action, Address, Atomic, AtomicOp, Binary, Block, Buffer, BufferId, Builder, Building,
    Comparison, Constant, Expression, Kernel, Label, Location, MessageId, Operand, Record,
    VariableId,
};

/// What an item does about a neighbour that the domain lacks.
#[derive(Clone, Copy)]
enum Edge {
    Clamp,
    Wrap,
    Skip,
    /// The buffer has room for it.
    Halo,
}

/// A buffer that is laid out along some of the domain's dimensions and a loop.
#[derive(Clone)]
struct Field {
    id: BufferId,
    first: Operand,
    len: Operand,
    /// For each dimension, and then for a turn of the loop.
    strides: Vec<Operand>,
}

const HALO: usize = 3;

struct Nest {
    rng: Rng,
    builder: Builder,
    case: Case,
    extent: Vec<usize>,
    coordinates: Vec<Operand>,
    turns: usize,
    /// Depends on all that the item has read, in order.
    digest: VariableId,
    messages: u32,
}

pub fn nest(seed: u64) -> Case {
    let mut rng = Rng::with_seed(seed);
    let mut side = |most: usize| {
        rng.usize(most / 3..most)
            .next_multiple_of([1, 4][rng.usize(..2)])
    };
    let extent = match seed % 5 {
        0 => vec![side(300)],
        1 => vec![side(4), side(7), side(20)],
        _ => vec![side(18), side(40)],
    };
    let is_flat = extent.len() == 2 && rng.u8(..5) == 0;
    let domain = if is_flat {
        vec![extent[0] * extent[1]]
    } else {
        extent.clone()
    };
    let kernel = Kernel::new(
        "nest",
        Location {
            file: "nest.rs".into(),
            line: 1,
            column: 1,
        },
        domain.len(),
    );
    let mut builder = Builder::new(kernel.clone()).0;
    let case = Case {
        kernel,
        origin: 0,
        extent: domain,
        words: Vec::new(),
        memory: Vec::new(),
        fields: Vec::new(),
    };
    let (digest, coordinates) = (
        builder.variable("digest", U32),
        builder.coordinates(case.extent.len()),
    );
    let turns = [0, 0, 3, 34, 40][rng.usize(..5)];
    let mut nest = Nest {
        rng,
        builder,
        case,
        extent,
        coordinates,
        turns,
        digest,
        messages: 0,
    };
    if is_flat {
        let (flat, row) = (nest.coordinates[0], nest.parameter(nest.extent[1]));
        nest.coordinates = [Binary::Divide, Binary::Remainder]
            .map(|op| nest.builder.binary(op, flat, row))
            .into();
    }
    nest.body();
    Case {
        kernel: nest.builder.kernel,
        ..nest.case
    }
}

impl Building for Nest {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

impl Nest {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn parameter(&mut self, value: usize) -> Operand {
        self.case.words.push(value as u64);
        self.builder.parameter("p", USIZE)
    }

    fn buffer(&mut self, scalar: Option<Scalar>, len: usize, writable: bool) -> BufferId {
        let only = scalar.map(|ty| [(0, ty)]);
        let (element_size, fields) = match &only {
            Some(only) => (only[0].1.size(), &only[..]),
            None => self.pick(STRUCTS),
        };
        let data_size = fields.iter().map(|field| field.1.size()).sum();
        self.case.fields.push(fields.to_vec());
        self.case.memory.push(
            (0..len * element_size)
                .map(|_| self.rng.u8(..0x48))
                .collect(),
        );
        let buffer = Buffer {
            name: "b".into(),
            element_size,
            data_size,
            scalar,
            writable,
            tile: None,
            is_held: false,
            image: None,
        };
        self.builder.kernel.buffers.push(buffer)
    }

    /// A written one has an element for each item.
    fn field(&mut self, is_written: bool, halo: usize, turns: usize) -> Field {
        let lens = Vec::from_iter(self.extent.iter().map(|len| len + 2 * halo).chain([turns]));
        let mut order = Vec::from_iter((0..lens.len()).rev());
        match self.rng.u8(..4) {
            0 => self.rng.shuffle(&mut order),
            1 => order.rotate_left(1),
            _ => {}
        }
        let (mut strides, mut size) = (vec![0; lens.len()], 1);
        for k in order {
            if lens[k] > 0
                && (is_written || k == self.extent.len() || self.rng.u8(..4) > u8::from(turns > 0))
            {
                strides[k] = size;
                size = (size * lens[k]).next_multiple_of(self.pick(&[1, 4, 16]));
            }
        }
        let lead = self.pick(&[0, 0, 0, 1, 6]);
        let len = lead
            + if self.rng.u8(..40) == 0 {
                size / 2
            } else {
                size
            };
        let scalar = (self.rng.u8(..6) > 0).then(|| self.pick(SCALARS));
        let first = lead + halo * strides[..self.extent.len()].iter().sum::<usize>();
        Field {
            id: self.buffer(scalar, len, is_written),
            first: self.parameter(first),
            len: self.parameter(len),
            strides: strides
                .into_iter()
                .map(|stride| self.parameter(stride))
                .collect(),
        }
    }

    fn check_index(&mut self, index: Operand, len: Operand) {
        self.messages += 1;
        let in_range = self.builder.compare(Comparison::Less, index, len);
        self.builder.push(Action::Check(
            in_range,
            Record {
                message: MessageId(self.messages),
                payload: vec![index],
            },
        ));
    }

    fn element(&mut self, field: &Field, position: &[Operand]) -> Operand {
        let element =
            position
                .iter()
                .zip(&field.strides)
                .fold(field.first, |sum, (&coordinate, &stride)| {
                    let step = self.builder.binary(Binary::Multiply, coordinate, stride);
                    self.builder.binary(Binary::Add, sum, step)
                });
        self.check_index(element, field.len);
        element
    }

    /// Takes some scalars of an element into the digest.
    fn read(&mut self, buffer: BufferId, element: Operand) {
        for (offset, ty) in self.case.fields[buffer.index()].clone() {
            if offset == 0 || self.rng.u8(..4) > 0 {
                let mut value = self.builder.define(
                    Expression::Load(Address::Buffer {
                        buffer,
                        element,
                        offset: usize(offset),
                    }),
                    ty,
                );
                if ty.is_float() {
                    value = self
                        .builder
                        .define(Expression::Bitcast(value), ty.unsigned());
                }
                let (value, digest) = (
                    self.builder.cast(value, U32),
                    self.builder.load(self.digest),
                );
                let digest = self.builder.linear(digest, 31, value);
                self.builder.store(self.digest, digest);
            }
        }
    }

    fn read_neighbour(&mut self, field: &Field, edge: Edge, steps: &[Operand], turn: Operand) {
        let (mut position, mut is_there) = (Vec::new(), Constant::bool(true).into());
        for (k, &step) in steps.iter().enumerate() {
            let (len, builder) = (usize(self.extent[k]), &mut self.builder);
            let moved = builder.binary(Binary::Add, self.coordinates[k], step);
            position.push(match edge {
                Edge::Clamp => {
                    let signed = builder.cast(moved, I32);
                    let low = builder.binary(Binary::Max, signed, Constant::integer(I32, 0).into());
                    let both = builder.binary(
                        Binary::Min,
                        low,
                        Constant::integer(I32, self.extent[k] as i128 - 1).into(),
                    );
                    builder.cast(both, USIZE)
                }
                Edge::Wrap => {
                    let above = builder.linear(len, HALO as i128, moved);
                    builder.binary(Binary::Remainder, above, len)
                }
                Edge::Skip => {
                    let is_inside = builder.compare(Comparison::Less, moved, len);
                    is_there = builder.binary(Binary::And, is_there, is_inside);
                    moved
                }
                Edge::Halo => moved,
            });
        }
        position.push(turn);
        let then = self.nested(|nest| {
            let element = nest.element(field, &position);
            nest.read(field.id, element);
        });
        self.builder.branch(is_there, then, Block::new());
    }

    fn count(
        &mut self,
        start: Operand,
        end: Operand,
        body: impl FnOnce(&mut Self, Label, Operand),
    ) {
        let (label, value) = (
            self.builder.label(),
            self.builder.value(self.builder.kernel.type_of(start)),
        );
        let body = self.nested(|nest| body(nest, label, value.into()));
        self.builder.push(Action::Loop {
            label,
            counter: Some(crate::ir::Counter { value, start, end }),
            body,
        });
    }

    fn stencil(&mut self) {
        let edge = self.pick(&[Edge::Clamp, Edge::Wrap, Edge::Skip, Edge::Halo]);
        let (field, rank) = (
            self.field(false, if let Edge::Halo = edge { HALO } else { 0 }, 0),
            self.extent.len(),
        );
        for _ in 0..self.rng.u8(1..4) {
            let mut steps = Vec::from_iter(
                (0..rank).map(|_| Constant::integer(USIZE, self.rng.i128(-1..=1)).into()),
            );
            if self.rng.bool() {
                self.read_neighbour(&field, edge, &steps, usize(0));
                continue;
            }
            let (radius, along) = (self.rng.i128(1..=HALO as i128), self.rng.usize(..rank));
            let [start, end] =
                [-radius, radius + 1].map(|bound| Constant::integer(I32, bound).into());
            self.count(start, end, |nest, _, step| {
                steps[along] = nest.builder.cast(step, USIZE);
                nest.read_neighbour(&field, edge, &steps, usize(0));
            });
        }
    }

    /// Whether the digest has some property that one value in `odds` has.
    fn luck(&mut self, odds: i128) -> Operand {
        let digest = self.builder.load(self.digest);
        let rest = self.builder.binary(
            Binary::Remainder,
            digest,
            Constant::integer(U32, odds).into(),
        );
        self.builder
            .compare(Comparison::Equal, rest, Constant::integer(U32, 1).into())
    }

    /// A position among `len`, which the digest chooses; or if it `may_miss`, seldom beyond.
    fn chosen(&mut self, len: usize, may_miss: bool) -> Operand {
        let digest = self.builder.load(self.digest);
        let position = self.builder.binary(
            Binary::Remainder,
            digest,
            Constant::integer(U32, len as i128).into(),
        );
        let misses = if may_miss {
            self.luck(20011)
        } else {
            Constant::bool(false).into()
        };
        let position = self.builder.cast(position, USIZE);
        let position = self.builder.select(misses, usize(len), position);
        self.check_index(position, usize(len));
        position
    }

    /// A loop over a stretch of some buffers that the digest chooses, and that may overrun them.
    fn own_stretch(&mut self) {
        let (len, ty) = (self.rng.usize(20..70), self.pick(&[USIZE, U32, I32]));
        let buffers = Vec::from_iter((0..self.rng.u8(1..3)).map(|_| {
            let scalar = self.rng.bool().then(|| self.pick(SCALARS));
            self.buffer(scalar, len, false)
        }));
        let overrun = usize::from(self.rng.u8(..8) == 0);
        let (start, turns) = (
            self.chosen(len - 11 + overrun, false),
            self.chosen(13, false),
        );
        let end = self.builder.binary(Binary::Add, start, turns);
        let [start, end] = [start, end].map(|bound| self.builder.cast(bound, ty));
        self.count(start, end, |nest, label, turn| {
            let element = nest.builder.cast(turn, USIZE);
            for &buffer in &buffers {
                nest.check_index(element, usize(len));
                nest.read(buffer, element);
                let (leaves, jump) = (nest.luck(11), nest.pick(&[Action::Break, Action::Continue]));
                nest.builder
                    .when(leaves, |builder| builder.push(jump(label)));
            }
        });
    }

    fn long_loop(&mut self) {
        let (turns, style) = (self.turns, self.rng.u8(..8));
        let fields = Vec::from_iter((0..self.rng.u8(1..3)).map(|_| self.field(false, 0, turns)));
        let (table, still) = (
            self.buffer(Some(U32), 9, false),
            vec![usize(0); self.extent.len()],
        );
        let (start, mut end) = (usize(self.rng.usize(..2)), self.parameter(turns));
        if style == 0 {
            end = self.chosen(turns, false);
        }
        self.count(start, end, |nest, label, turn| {
            for field in &fields {
                nest.read_neighbour(field, Edge::Halo, &still, turn);
            }
            let jump = if nest.rng.bool() {
                Action::Break(label)
            } else {
                Action::Continue(label)
            };
            let leaves = match style {
                1 => nest.luck(29),
                2 => nest
                    .builder
                    .compare(Comparison::Equal, turn, usize(turns - 2)),
                _ => Constant::bool(false).into(),
            };
            nest.builder.when(leaves, |builder| builder.push(jump));
            if style <= 3 {
                let position = nest.chosen(9, style == 3);
                nest.read(table, position);
            }
        });
    }

    fn write(&mut self) {
        let field = self.field(true, 0, 0);
        let element = self.element(&field, &self.coordinates.clone());
        if self.rng.u8(..3) == 0 {
            self.read(field.id, element);
        }
        let is_wanted = if self.rng.u8(..5) == 0 {
            self.luck(2)
        } else {
            Constant::bool(true).into()
        };
        let (digest, odd) = (self.builder.load(self.digest), self.luck(2));
        let fields = self.case.fields[field.id.index()].clone();
        self.builder.when(is_wanted, |builder| {
            for (offset, ty) in fields {
                let value = if ty == Scalar::Bool {
                    odd
                } else {
                    builder.cast(digest, ty)
                };
                builder.push(Action::Store(
                    Address::Buffer {
                        buffer: field.id,
                        element,
                        offset: usize(offset),
                    },
                    value,
                ));
            }
        });
    }

    fn tally(&mut self) {
        use AtomicOp::*;
        let (ty, len, op) = (
            self.pick(&[U32, I32, U64]),
            self.pick(&[1, 1, 3]),
            self.pick(&[Add, Add, Min, Max, And, Or, Xor]),
        );
        let (bins, may_miss) = (self.buffer(Some(ty), len + 2, true), self.rng.bool());
        let (bin, digest) = (self.chosen(len, may_miss), self.builder.load(self.digest));
        let (address, operand) = (
            Address::element(bins, self.builder.offset(bin, 1)),
            self.builder.cast(digest, ty),
        );
        let result = self.builder.value(ty);
        self.builder.push(Action::Atomic(Atomic {
            result,
            op,
            address,
            operand,
            expected: None,
        }));
    }

    fn body(&mut self) {
        self.builder
            .store(self.digest, Constant::integer(U32, 7).into());
        if self.turns == 0 || self.rng.u8(..3) == 0 {
            self.stencil();
        }
        if self.turns > 0 {
            self.long_loop();
        }
        if self.rng.u8(..5) == 0 {
            self.own_stretch();
        }
        for _ in 0..self.rng.u8(1..3) {
            if self.rng.u8(..4) == 0 {
                self.tally()
            } else {
                self.write()
            }
        }
    }
}
