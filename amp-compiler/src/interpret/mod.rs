//! Runs IR on the host, one item at a time. This is the IR's meaning in executable form.

mod machine;
mod math;

use std::ops::Range;

use amp_core::domain::Grid;

use crate::CompilerBug;
use crate::ir::{
    self, Action, Address, Atomic, Block, BufferId, Constant, Counter, Expression, Kernel, Label,
    Location, Meeting, MessageId, Operand, Record, Scalar, Statement, VariableId, WordAddress,
};
pub use machine::{Machine, bits_of};
pub(crate) use math::calculate;

/// What a variable holds before it is set: not zero, so that relying on it shows.
const UNSET: u64 = 0xa5a5_a5a5_a5a5_a5a5;

/// Why an item did not finish.
#[derive(Clone, Debug, PartialEq)]
pub enum Stop {
    /// A check failed, with this message and payload.
    Fault(MessageId, Vec<u64>),
    /// It did something that a check should have prevented.
    Undefined(CompilerBug),
}

/// How a statement ends, other than by going on to the next.
enum Exit {
    Break(Label),
    Continue(Label),
    Stop(Box<Stop>),
}

/// Runs the items of one launch of a valid kernel. It recurses as deeply as the kernel nests.
#[derive(Debug)]
pub struct Interpreter<'a> {
    kernel: &'a Kernel,
    grid: Grid<'a>,
    words: &'a [u64],
    coordinates: Vec<usize>,
    values: Vec<u64>,
    variables: Vec<Vec<u64>>,
    /// Those that the item has stored to, and for each variable whether it is among them.
    used: Vec<VariableId>,
    is_used: Vec<bool>,
    location: &'a Location,
    /// What the item has failed with, if it went on.
    failure: Option<Stop>,
}

impl<'a> Interpreter<'a> {
    /// `words` has the zero-extended bits of each parameter.
    pub fn new(kernel: &'a Kernel, grid: Grid<'a>, words: &'a [u64]) -> Self {
        let variables = kernel.variables.iter();
        Self {
            kernel,
            grid,
            words,
            coordinates: Vec::new(),
            values: vec![0; kernel.values.len()],
            variables: variables
                .map(|(_, variable)| vec![UNSET; variable.len.unwrap_or(1)])
                .collect(),
            used: Vec::new(),
            is_used: vec![false; kernel.variables.len()],
            location: &kernel.location,
            failure: None,
        }
    }

    /// Runs the item with this number in the grid.
    pub fn run(&mut self, item: usize, machine: &mut impl Machine) -> Result<(), Stop> {
        self.coordinates = self.grid.coordinates(item);
        // Or the unused payload of an enum would depend on the item that ran before.
        for variable in self.used.drain(..) {
            self.variables[variable.index()].fill(UNSET);
            self.is_used[variable.index()] = false;
        }
        match self.block(&self.kernel.body, machine) {
            Err(Exit::Stop(stop)) => Err(*stop),
            _ => self.failure.take().map_or(Ok(()), Err),
        }
    }

    fn undefined(&self, problem: &str) -> Exit {
        Exit::Stop(Box::new(Stop::Undefined(CompilerBug {
            stage: "compiling",
            location: self.location.clone(),
            problem: format!("nothing guards {problem}"),
        })))
    }

    fn get(&self, operand: Operand) -> Constant {
        match operand {
            Operand::Value(value) => {
                Constant::from_bits(self.kernel.values[value].ty, self.values[value.index()])
            }
            Operand::Constant(constant) => constant,
        }
    }

    fn index(&self, operand: Operand) -> usize {
        self.get(operand).bits() as usize
    }

    fn payload(&self, record: &Record) -> Vec<u64> {
        record.payload.iter().map(|&x| self.get(x).bits()).collect()
    }

    fn block(&mut self, block: &'a Block, machine: &mut impl Machine) -> Result<(), Exit> {
        block
            .iter()
            .try_for_each(|statement| self.statement(statement, machine))
    }

    fn statement(
        &mut self,
        statement: &'a Statement,
        machine: &mut impl Machine,
    ) -> Result<(), Exit> {
        self.location = &statement.location;
        let ending = match statement.action {
            Action::If {
                condition,
                ref then,
                ref otherwise,
            } => self.block(
                if self.get(condition).bits() != 0 {
                    then
                } else {
                    otherwise
                },
                machine,
            ),
            Action::Block(_, ref body) => self.block(body, machine),
            Action::Loop {
                label,
                counter,
                ref body,
            } => self.repeat(label, counter, body, machine),
            Action::Break(label) => Err(Exit::Break(label)),
            Action::Continue(label) => Err(Exit::Continue(label)),
            ref action => self.simple(action, machine),
        };
        match ending {
            Err(Exit::Break(label)) if statement.action.label() == Some(label) => Ok(()),
            ending => ending,
        }
    }

    fn repeat(
        &mut self,
        label: Label,
        counter: Option<Counter>,
        body: &'a Block,
        machine: &mut impl Machine,
    ) -> Result<(), Exit> {
        let bound = |x| self.get(x).to_integer().unwrap_or_default();
        for turn in counter.map_or(0..i128::MAX, |counter| {
            bound(counter.start)..bound(counter.end)
        }) {
            if let Some(counter) = counter {
                self.values[counter.value.index()] = turn as u64;
            }
            match self.block(body, machine) {
                Err(Exit::Continue(target)) if target == label => {}
                ending => ending?,
            }
        }
        Ok(())
    }

    fn simple(&mut self, action: &Action, machine: &mut impl Machine) -> Result<(), Exit> {
        match *action {
            Action::Let(value, ref expression) => {
                let bits = self.evaluate(expression, self.kernel.values[value].ty, machine);
                self.values[value.index()] =
                    bits.ok_or_else(|| self.undefined(&format!("`{expression}`")))?;
            }
            Action::Store(address, value) => {
                let stored = self.store(address, self.get(value), machine);
                stored.ok_or_else(|| self.undefined(&format!("the store to `{address}`")))?;
            }
            Action::Check(condition, ref record) if self.get(condition).bits() == 0 => {
                return Err(Exit::Stop(Box::new(Stop::Fault(
                    record.message,
                    self.payload(record),
                ))));
            }
            Action::Fail(ref record) => {
                self.failure = Some(Stop::Fault(record.message, self.payload(record)));
            }
            Action::Atomic(atomic) => {
                let old = self.atomic(atomic, machine);
                self.values[atomic.result.index()] =
                    old.ok_or_else(|| self.undefined("an atomic"))?;
            }
            Action::Allocate(buffer, len) => machine.allocate(buffer, self.index(len)),
            Action::Meet(meeting, message) => self.meet(meeting, message, machine),
            Action::Fence(fences) => machine.fence(fences),
            Action::Print(ref record) => {
                machine.print(record.message, self.payload(record), self.location)
            }
            Action::Lend {
                buffer,
                start,
                len,
                is_mutable,
            } => {
                let (start, len) = (self.index(start), self.index(len));
                machine.lend(
                    buffer,
                    start..start.saturating_add(len),
                    is_mutable,
                    self.location,
                );
            }
            Action::LoadWords(ref values, address) => {
                let bytes = self.word_bytes(address, values.len());
                let bytes =
                    bytes.and_then(|bytes| machine.load(address.buffer, bytes, self.location));
                let bytes = bytes.ok_or_else(|| self.undefined("a load of words"))?;
                for (value, word) in values.iter().zip(bytes.chunks(size_of::<u32>())) {
                    self.values[value.index()] = Scalar::U32.read_bits(word);
                }
            }
            Action::StoreWords(address, ref words) => {
                let bytes = words
                    .iter()
                    .flat_map(|&word| (self.get(word).bits() as u32).to_le_bytes());
                let (bytes, place) = (Vec::from_iter(bytes), self.word_bytes(address, words.len()));
                let stored = place.and_then(|place| {
                    machine.store(address.buffer, place.start, &bytes, self.location)
                });
                stored.ok_or_else(|| self.undefined("a store of words"))?;
            }
            _ => {}
        }
        Ok(())
    }

    fn atomic(&mut self, atomic: Atomic, machine: &mut impl Machine) -> Option<u64> {
        if atomic.op == ir::AtomicOp::Abandoned {
            return Some(0);
        }
        let ty = self.kernel.values[atomic.result].ty;
        let Address::Buffer {
            buffer,
            element,
            offset,
        } = atomic.address
        else {
            return None;
        };
        let change = |old| {
            let is_expected = |expected| self.get(expected).bits() == old;
            let new = (atomic.op).apply(Constant::from_bits(ty, old), self.get(atomic.operand))?;
            (atomic.op != ir::AtomicOp::Load && atomic.expected.is_none_or(is_expected))
                .then_some(new.bits())
        };
        let bytes = self.scalar_bytes(buffer, element, offset, ty)?;
        let overwrites = atomic.op == ir::AtomicOp::Exchange && atomic.expected.is_none();
        machine.atomic(buffer, bytes, self.location, overwrites, change)
    }

    fn meet(&mut self, meeting: Meeting, message: MessageId, machine: &mut impl Machine) {
        let (result, word) = match meeting {
            Meeting::Barrier(fences) => {
                machine.barrier(fences);
                machine.meet(message, 0);
                return;
            }
            Meeting::Shuffle {
                result,
                offer,
                lane,
            } => {
                let offers = machine.meet(message, self.get(offer).bits() as u32);
                (
                    result,
                    offers.get(self.index(lane)).copied().unwrap_or_default(),
                )
            }
            Meeting::Ballot { result, vote } => {
                let votes = machine.meet(message, self.get(vote).bits() as u32);
                (result, votes.iter().rfold(0, |all, vote| all << 1 | vote))
            }
        };
        self.values[result.index()] = word.into();
    }

    fn word_bytes(&self, address: WordAddress, words: usize) -> Option<Range<usize>> {
        aligned(self.index(address.byte), words * size_of::<u32>())
    }

    fn scalar_bytes(
        &self,
        buffer: BufferId,
        element: Operand,
        offset: Operand,
        ty: Scalar,
    ) -> Option<Range<usize>> {
        let size = self.kernel.buffers[buffer].element_size;
        let offset = Some(self.index(offset)).filter(|&offset| offset < size)?;
        aligned(
            self.index(element).checked_mul(size)?.checked_add(offset)?,
            ty.size(),
        )
    }

    fn evaluate(
        &self,
        expression: &Expression,
        ty: Scalar,
        machine: &mut impl Machine,
    ) -> Option<u64> {
        match *expression {
            Expression::Parameter(parameter) => self.words.get(parameter.index()).copied(),
            Expression::Coordinate(k) => Some(self.coordinates[k] as u64),
            Expression::TileExtent(k) => Some(self.grid.extent[k] as u64),
            Expression::Load(Address::Variable(variable, index)) => self.variables
                [variable.index()]
            .get(index.map_or(0, |x| self.index(x)))
            .copied(),
            Expression::Load(Address::Table(table, index)) => self.kernel.tables[table]
                .entries
                .get(self.index(index))
                .copied(),
            Expression::Load(Address::Buffer {
                buffer,
                element,
                offset,
            }) => {
                let bytes = self.scalar_bytes(buffer, element, offset, ty)?;
                Some(ty.read_bits(machine.load(buffer, bytes, self.location)?))
            }
            Expression::Texel(ref texel) => {
                self.evaluate(&Expression::Load(texel.address()), ty, machine)
            }
            _ => calculate(expression, ty, |x| Some(self.get(x))).map(Constant::bits),
        }
    }

    fn store(
        &mut self,
        address: Address,
        value: Constant,
        machine: &mut impl Machine,
    ) -> Option<()> {
        match address {
            Address::Variable(variable, index) => {
                let index = index.map_or(0, |x| self.index(x));
                *self.variables[variable.index()].get_mut(index)? = value.bits();
                if !std::mem::replace(&mut self.is_used[variable.index()], true) {
                    self.used.push(variable);
                }
            }
            Address::Buffer {
                buffer,
                element,
                offset,
            } => {
                let bytes = self.scalar_bytes(buffer, element, offset, value.ty())?;
                let bits = value.bits().to_le_bytes();
                machine.store(buffer, bytes.start, &bits[..bytes.len()], self.location)?;
            }
            Address::Table(..) => return None,
        }
        Some(())
    }
}

fn aligned(start: usize, len: usize) -> Option<Range<usize>> {
    start
        .is_multiple_of(len)
        .then_some(start..start.checked_add(len)?)
}
