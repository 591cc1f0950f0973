//! Which values are the same for all the items of a tile.
//!
//! A variable varies as much as anything that is stored to it, or that decides whether it is. Items
//! agree about each branch on the [`Spine`], by proof or by a check, so those decide nothing here.

use std::collections::HashMap;

use super::spine::Spine;
use crate::LowerError;
use crate::ir::{
    Action, Address, AtomicOp, Block, Expression, Jump, Kernel, Label, Operand, Statement,
};

/// How a value can differ between the items of a tile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Spread {
    /// Not at all.
    #[default]
    Uniform,
    /// It comes from memory, so only running the kernel tells.
    Observed,
    /// It depends on the item's own index.
    Own,
}

/// Whether an item may be running on after it has failed. It then reads no memory and skips the
/// loops that are not on the spine, so it lacks whatever those compute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Failures {
    Impossible,
    Possible,
}

/// The jumps that leave some code, with how much it varies whether each is taken.
type Escapes = HashMap<Jump, Spread>;

#[derive(Debug)]
pub(crate) struct Uniformity<'a> {
    kernel: &'a Kernel,
    spine: &'a Spine<'a>,
    /// For each coordinate, whether the items differ in it.
    differs: Vec<bool>,
    /// The least spread of what a failed item lacks.
    lacked: Spread,
    values: Vec<Spread>,
    variables: Vec<Spread>,
    /// How much it varies when each loop is left.
    exits: HashMap<Label, Spread>,
    /// The positions of the jumps that all the items take together.
    uniform_jumps: Vec<usize>,
    position: usize,
    has_grown: bool,
}

impl<'a> Uniformity<'a> {
    pub(crate) fn of(kernel: &'a Kernel, spine: &'a Spine<'a>, failures: Failures) -> Self {
        let differs = (0..kernel.rank).map(|k| k >= kernel.outer_rank());
        Self::among(kernel, spine, failures, differs.collect())
    }

    /// The same for any items that differ only in the coordinates that `differs` marks.
    pub(crate) fn among(
        kernel: &'a Kernel,
        spine: &'a Spine<'a>,
        failures: Failures,
        differs: Vec<bool>,
    ) -> Self {
        let mut uniformity = Self {
            differs,
            kernel,
            spine,
            lacked: match failures {
                Failures::Impossible => Spread::Uniform,
                Failures::Possible => Spread::Observed,
            },
            values: vec![Spread::Uniform; kernel.values.len()],
            variables: vec![Spread::Uniform; kernel.variables.len()],
            exits: HashMap::new(),
            uniform_jumps: Vec::new(),
            position: 0,
            has_grown: true,
        };
        while std::mem::take(&mut uniformity.has_grown) {
            uniformity.position = 0;
            uniformity.uniform_jumps.clear();
            uniformity.block(&kernel.body, Spread::Uniform);
        }
        uniformity
    }

    pub(crate) fn spread(&self, operand: Operand) -> Spread {
        match operand {
            Operand::Value(value) => self.values[value.index()],
            Operand::Constant(_) => Spread::Uniform,
        }
    }

    pub(crate) fn uniform_jumps(&self) -> &[usize] {
        &self.uniform_jumps
    }

    fn of_operands(&self, action: &Action) -> Spread {
        let operands = action.operands().into_iter();
        operands
            .map(|&operand| self.spread(operand))
            .max()
            .unwrap_or_default()
    }

    /// The position of the first branch or loop on the spine that varies this much.
    pub(crate) fn first_decision(&self, spread: Spread) -> Option<(usize, &'a Statement)> {
        self.spine.members().find(|(_, statement)| {
            !statement.action.blocks().is_empty() && self.of_operands(&statement.action) >= spread
        })
    }

    fn block(&mut self, block: &Block, mut control: Spread) -> Escapes {
        let mut escapes = Escapes::new();
        for statement in block {
            for (jump, spread) in self.action(&statement.action, control) {
                control = control.max(spread);
                raise(escapes.entry(jump).or_default(), spread);
            }
        }
        escapes
    }

    fn action(&mut self, action: &Action, control: Spread) -> Escapes {
        let position = self.position;
        self.position += 1;
        let operands = self.of_operands(action);
        let decided = match self.spine.has(position) {
            true => Spread::Uniform,
            false => control.max(operands),
        };
        match *action {
            Action::If {
                ref then,
                ref otherwise,
                ..
            } => {
                let mut escapes = self.block(then, decided);
                for (jump, spread) in self.block(otherwise, decided) {
                    raise(escapes.entry(jump).or_default(), spread);
                }
                return escapes;
            }
            Action::Block(label, ref body) => {
                let mut escapes = self.block(body, decided);
                escapes.remove(&Jump::Break(label));
                return escapes;
            }
            Action::Loop {
                label,
                counter,
                ref body,
            } => {
                let mut turns = decided;
                if !self.spine.has(position) {
                    turns = turns
                        .max(self.lacked)
                        .max(*self.exits.entry(label).or_default());
                }
                if let Some(counter) = counter {
                    self.values[counter.value.index()] = turns;
                }
                let mut escapes = self.block(body, turns);
                escapes.remove(&Jump::Continue(label));
                let exits = escapes.values().copied().max().unwrap_or_default();
                self.has_grown |= raise(self.exits.entry(label).or_default(), exits);
                escapes.remove(&Jump::Break(label));
                return escapes;
            }
            _ if let Some(jump) = action.jump() => {
                if decided == Spread::Uniform {
                    self.uniform_jumps.push(position);
                }

                return Escapes::from([(jump, decided)]);
            }
            Action::Store(Address::Variable(variable, _), _) => {
                self.has_grown |= raise(&mut self.variables[variable.index()], decided);
            }
            _ => {
                for value in action.results() {
                    self.values[value.index()] = self.of_result(action, operands);
                }
            }
        }
        Escapes::new()
    }

    fn of_result(&self, action: &Action, operands: Spread) -> Spread {
        let address = match *action {
            Action::Let(_, Expression::Coordinate(k)) if self.differs[k] => {
                return Spread::Own;
            }
            Action::Let(_, Expression::Load(address)) => address,
            Action::Let(_, Expression::Texel(ref texel)) => texel.address(),
            Action::Atomic(atomic) if atomic.op == AtomicOp::Load => atomic.address,
            Action::Atomic(_) => return Spread::Own,
            Action::Meet(..) => return Spread::Observed,
            _ => return operands,
        };
        match address {
            Address::Variable(variable, None) => self.variables[variable.index()],
            Address::Variable(array, _) => {
                self.variables[array.index()].max(operands).max(self.lacked)
            }
            Address::Buffer { buffer, .. } if self.kernel.buffers[buffer].tile.is_some() => {
                Spread::Observed
            }
            Address::Buffer { buffer, .. } if self.kernel.buffers[buffer].writable => {
                operands.max(Spread::Observed)
            }
            Address::Buffer { .. } | Address::Table(..) => operands.max(self.lacked),
        }
    }
}

/// Says whether `spread` grew.
fn raise(spread: &mut Spread, to: Spread) -> bool {
    std::mem::replace(spread, to.max(*spread)) < to
}

/// Refuses a kernel in which an item's own index decides whether it comes to a meeting.
pub(crate) fn check_meetings(kernel: &Kernel) -> Result<(), LowerError> {
    let spine = Spine::of(&kernel.body);
    let uniformity = Uniformity::of(kernel, &spine, Failures::Impossible);
    let divergence = uniformity.first_decision(Spread::Own);
    match divergence.and_then(|(position, decision)| Some((decision, spine.meeting_of(position)?)))
    {
        None => Ok(()),
        Some((decision, meeting)) => Err(LowerError {
            message: format!(
                "every item of a tile must reach the barrier or subgroup operation at {}, but \
                 whether it does depends on the item's own index at {}; move it out of that \
                 branch or loop, or guard only the code around it",
                meeting.location, decision.location
            ),
            location: meeting.location.clone(),
        }),
    }
}
