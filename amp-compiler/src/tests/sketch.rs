//! Short ways to build IR by hand.

use amp_core::domain::Grid;

use crate::ir::{
    Action, Address, Buffer, BufferId, Builder, Comparison, Expression, Kernel, Location,
    MessageId, Operand, Record, Scalar, usize,
};
use crate::{Numbers, Planner, Processor, Program, Target};

pub const GPU: Target = Target {
    processor: Processor::Gpu,
    exact_f32_division: true,
    aligned_buffers: true,
    images: true,
    group_size: 1024,
    tile_bytes: 48 << 10,
    compute_units: 2,
    dialect: crate::Dialect::Portable,
};
pub const CPU: Target = Target {
    processor: Processor::Cpu,
    ..GPU
};

/// The items in each launch of a sketch, and the length of each of its slices.
pub const LEN: usize = 100;

/// A kernel of rank one with nothing in it yet, and its coordinate.
pub fn sketch() -> (Builder, Operand) {
    let location = Location {
        file: "src/main.rs".into(),
        line: 10,
        column: 5,
    };
    let (mut builder, _) = Builder::new(Kernel::new("app::example::{{closure}}", location, 1));
    let i = builder.define(Expression::Coordinate(0), Scalar::USIZE);
    (builder, i)
}

/// The program for a launch in which every parameter is [`LEN`].
pub fn program(kernel: Kernel, target: &Target) -> Program {
    let (words, lens) = (
        vec![LEN as u64; kernel.parameters.len()],
        vec![LEN; kernel.buffers.len()],
    );
    let planner = Planner::new(kernel).unwrap();
    let plan = planner
        .plan(
            Numbers {
                grid: Grid {
                    origin: 0,
                    extent: &[LEN],
                },
                words: &words,
                lens: &lens,
            },
            Some(target),
        )
        .unwrap();
    planner.generate(&plan.launch.variant, target).unwrap()
}

#[derive(Clone, Copy)]
pub struct Slice {
    pub buffer: BufferId,
    len: Operand,
    ty: Scalar,
}

impl Slice {
    pub fn new(builder: &mut Builder, name: &str, ty: Scalar, writable: bool) -> Self {
        let buffer = Buffer {
            tile: None,
            is_held: false,
            image: None,
            name: name.into(),
            element_size: ty.size(),
            data_size: ty.size(),
            scalar: Some(ty),
            writable,
        };
        let buffer = builder.kernel.buffers.push(buffer);
        Self {
            buffer,
            len: builder.parameter(&format!("{name}.len"), Scalar::USIZE),
            ty,
        }
    }

    fn checked(self, builder: &mut Builder, element: Operand) -> Address {
        let is_inside = builder.compare(Comparison::Less, element, self.len);
        let record = Record {
            message: MessageId(builder.location.line),
            payload: vec![element, self.len],
        };
        builder.push(Action::Check(is_inside, record));
        Address::Buffer {
            buffer: self.buffer,
            element,
            offset: usize(0),
        }
    }

    pub fn load(self, builder: &mut Builder, element: Operand) -> Operand {
        let address = self.checked(builder, element);
        builder.define(Expression::Load(address), self.ty)
    }

    pub fn store(self, builder: &mut Builder, element: Operand, value: Operand) {
        let (value, address) = (builder.cast(value, self.ty), self.checked(builder, element));
        builder.push(Action::Store(address, value));
    }
}
