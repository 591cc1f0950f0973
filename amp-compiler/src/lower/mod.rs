//! Turns a kernel's tree and facts into IR.
//!
//! Lowering runs the kernel symbolically. Calls are inlined, and structs, enums, references,
//! closures and iterators exist only here, as [`Value`](value::Value)s whose leaves are IR
//! operands. Types are whatever the values have, so rustc is asked only about what values cannot
//! tell: literals, casts, and which function a call means.

mod arrays;
mod builder;
mod calls;
mod captures;
mod cells;
mod choices;
mod compare;
mod constructors;
mod control;
mod expressions;
mod flow;
mod formatting;
mod frame;
mod loans;
mod loops;
mod memory;
mod messages;
mod methods;
mod operators;
mod patterns;
mod places;
mod references;
mod reinterpreted;
mod subscripts;
mod value;

use std::any::TypeId;
use std::collections::HashMap;
use std::ops::Deref;
use std::rc::Rc;

use amp_core::Location;
use amp_core::bindings::Access;
use amp_core::capture::CaptureType;
use amp_core::description::Description;
use amp_core::domain::ItemKind;

use crate::{ir, stack};
use builder::Builder;
use cells::Cells;
use frame::{Frame, Unit};
use loops::Draft;
pub use messages::{DIVERGENT_BARRIER, Fault, FaultKind, Messages, Printed, Stream};

/// Lowering recurses over the user's expressions, which the caller's stack may be too small for.
const STACK_BYTES: usize = 256 << 20;

/// A kernel in the IR, with the texts of its checks and prints.
#[derive(Debug)]
pub struct Lowered {
    /// What each item does.
    pub kernel: ir::Kernel,
    /// What its records say.
    pub messages: Messages,
    /// How far what is proved about the kernel holds for the host's closure.
    pub likeness: Likeness,
}

/// How like a kernel the host's closure is sure to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Likeness {
    /// It does the same.
    Exact,
    /// An unmarked function might take over a call, but each item writes only its own elements.
    OwnElements,
    /// An unmarked function might take over a call, and with it the choice of elements.
    Doubtful,
}

/// Rust that compiles, but that no device can run.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct LowerError {
    /// What is wrong, and what to write instead.
    pub message: String,
    /// Where.
    pub location: Location,
}

/// Lowers one instantiation of a kernel.
///
/// # Errors
///
/// If the kernel uses what the macros could not refuse, such as recursion through two functions.
pub fn lower(description: &Description) -> Result<Lowered, LowerError> {
    stack::with_stack(STACK_BYTES, || Lowerer::run(description))
}

/// Why lowering did not get a result.
#[derive(Debug)]
enum Stop {
    /// Control never gets past this point.
    Diverged,
    Error(LowerError),
}

type Flow<T> = Result<T, Stop>;

struct Lowerer {
    builder: Builder,
    cells: Cells,
    frame: Frame,
    /// How many enclose the expression at hand.
    loops: usize,
    draft: Option<Draft>,
    /// How many have been lowered.
    expressions: usize,
    units: HashMap<TypeId, Rc<Unit>>,
    /// The marked functions that are being inlined.
    call_stack: Vec<TypeId>,
    /// Whether the host might make other calls than were lowered.
    presumes_calls: bool,
    /// The buffer for each `tile_static`, by its function and the fact of its call.
    tile_memory: HashMap<(*const Unit, usize), ir::BufferId>,
}

impl Deref for Lowerer {
    type Target = Builder;

    fn deref(&self) -> &Builder {
        &self.builder
    }
}

impl Lowerer {
    fn run(description: &Description) -> Result<Lowered, LowerError> {
        let unit = Unit::new(&description.function);
        let floats = if unit.tree.fast_math {
            ir::FloatMode::Fast
        } else {
            ir::FloatMode::Exact
        };
        let mut lowerer = Self {
            builder: Builder::new(
                description.name.clone(),
                unit.start(),
                description.rank,
                floats,
            ),
            cells: Cells::default(),
            frame: Frame::new(Rc::clone(&unit), Rc::default()),
            loops: 0,
            draft: None,
            expressions: 0,
            units: HashMap::new(),
            call_stack: Vec::new(),
            presumes_calls: false,
            tile_memory: HashMap::new(),
        };
        // Whatever is given a whole writable view may subscript it otherwise.
        let is_passed = |capture: &CaptureType| matches!(capture, CaptureType::Pointer(target) if matches!(**target, CaptureType::View { access: Access::Write, .. }));
        let keeps_to_own_item =
            unit.tree.keeps_to_own_item && !description.captures.iter().any(is_passed);
        match lowerer.kernel(description, unit) {
            Ok(()) | Err(Stop::Diverged) => {
                Ok(lowerer
                    .builder
                    .finish(match (lowerer.presumes_calls, keeps_to_own_item) {
                        (false, _) => Likeness::Exact,
                        (true, true) => Likeness::OwnElements,
                        (true, false) => Likeness::Doubtful,
                    }))
            }
            Err(Stop::Error(error)) => Err(error),
        }
    }

    fn kernel(&mut self, description: &Description, unit: Rc<Unit>) -> Flow<()> {
        if description.item == ItemKind::Tiled {
            let kernel = self.builder.kernel.get_mut();
            (kernel.rank, kernel.tile_rank) = (2 * description.rank, description.rank);
        }
        let captures = self.bind_captures(&unit, &description.captures)?;
        let item = self.item(description.item, description.rank);
        let lambda = unit.tree.lambda.clone();
        self.enter(Frame::new(unit, captures), &lambda, vec![item])
            .map(drop)
    }
}
