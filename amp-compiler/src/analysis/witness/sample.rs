//! Follows one item until its path depends on data, or something orders it with other items.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::interpret::calculate;
use crate::ir::{
    self, Action, Address, Block, BufferId, Constant, Counter, Expression, Kernel, Label, Location,
    Meeting, Memory, Operand, Scalar, Statement, VariableId,
};
use crate::{Numbers, TouchKind};

/// An item is followed for this many statements, so that planning stays quick.
const MOST_STEPS: usize = 1000;

/// What the launch's buffers are taken to hold: numbers with no pattern, of one sign.
#[derive(Clone, Copy, Debug, Hash)]
pub(super) enum Data {
    Positive,
    Negative,
}

/// A scalar in a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub(super) buffer: BufferId,
    pub(super) element: usize,
    offset: usize,
}

/// An access that is sure to be made.
pub(super) struct Use<'a> {
    pub(super) place: Place,
    pub(super) location: &'a Location,
    /// What is stored, unless it is a load of what was there at the start.
    stored: Option<Constant>,
    changes: bool,
}

impl Use<'_> {
    pub(super) fn kind(&self) -> TouchKind {
        self.stored.map_or(TouchKind::Read, |_| TouchKind::Write)
    }

    pub(super) fn clashes(&self, other: &Self) -> bool {
        match self.stored.zip(other.stored) {
            Some((a, b)) => a != b && !(is_nan(a) && is_nan(b)),
            None => self.changes || other.changes,
        }
    }
}

fn is_nan(x: Constant) -> bool {
    x.to_float().is_some_and(f64::is_nan)
}

#[derive(Clone, Copy, Default)]
enum Value {
    /// It is this, whatever the data.
    Certain(Constant),
    /// It would be this with the data that is made up.
    Supposed(Constant),
    #[default]
    Unknown,
}

impl Value {
    fn certain(self) -> Option<Constant> {
        match self {
            Self::Certain(constant) => Some(constant),
            _ => None,
        }
    }

    fn supposed(self) -> Option<Constant> {
        match self {
            Self::Certain(constant) | Self::Supposed(constant) => Some(constant),
            Self::Unknown => None,
        }
    }
}

enum Exit {
    Break(Label),
    Continue(Label),
    /// Nothing more is sure.
    Lost,
    /// A check is sure to fail.
    Fault,
}

struct Follower<'a> {
    kernel: &'a Kernel,
    numbers: Numbers<'a>,
    coordinates: Vec<usize>,
    data: Data,
    steps: usize,
    values: Vec<Value>,
    variables: HashMap<(VariableId, usize), Value>,
    stored: HashMap<Place, Value>,
    /// Where it may have stored anything anywhere.
    blurred: HashSet<Memory>,
    uses: Vec<Use<'a>>,
}

/// Some accesses of `item`, unless it is sure to fail, which is then the better thing to report.
pub(super) fn follow<'a>(
    kernel: &'a Kernel,
    numbers: Numbers<'a>,
    item: usize,
    data: Data,
) -> Option<Vec<Use<'a>>> {
    let mut follower = Follower {
        kernel,
        numbers,
        coordinates: numbers.grid.coordinates(item),
        data,
        steps: 0,
        values: vec![Value::Unknown; kernel.values.len()],
        variables: HashMap::new(),
        stored: HashMap::new(),
        blurred: HashSet::new(),
        uses: Vec::new(),
    };
    let has_failed = matches!(follower.block(&kernel.body), Err(Exit::Fault));
    (!has_failed).then_some(follower.uses)
}

impl<'a> Follower<'a> {
    fn get(&self, operand: Operand) -> Value {
        match operand {
            Operand::Value(value) => self.values[value.index()],
            Operand::Constant(constant) => Value::Certain(constant),
        }
    }

    fn index(&self, operand: Operand) -> Option<usize> {
        Some(self.get(operand).certain()?.bits() as usize)
    }

    fn step(&mut self) -> Result<(), Exit> {
        self.steps += 1;
        (self.steps <= MOST_STEPS).then_some(()).ok_or(Exit::Lost)
    }

    fn block(&mut self, block: &'a Block) -> Result<(), Exit> {
        self.step()?;
        for statement in block {
            match self.step().and_then(|()| self.statement(statement)) {
                Err(Exit::Break(label)) if statement.action.label() == Some(label) => {}
                ending => ending?,
            }
        }
        Ok(())
    }

    fn statement(&mut self, statement: &'a Statement) -> Result<(), Exit> {
        let Statement { action, location } = statement;
        match *action {
            Action::Let(value, ref expression) => {
                let ty = self.kernel.values[value].ty;
                self.values[value.index()] =
                    self.evaluate(expression, ty, location).unwrap_or_default();
            }
            Action::Store(address, value) => self.store(address, self.get(value), location),
            Action::Atomic(atomic) => self.store(atomic.address, Value::Unknown, location),
            Action::If {
                condition,
                ref then,
                ref otherwise,
            } => match self.index(condition) {
                Some(0) => self.block(otherwise)?,
                Some(_) => self.block(then)?,
                None => self.pass_over(statement)?,
            },
            Action::Block(_, ref body) => self.block(body)?,
            Action::Loop {
                label,
                counter,
                ref body,
            } => match self.repeat(label, counter, body)? {
                true => {}
                false => self.pass_over(statement)?,
            },
            Action::Break(label) => return Err(Exit::Break(label)),
            Action::Continue(label) => return Err(Exit::Continue(label)),
            Action::Check(condition, _) if self.index(condition) == Some(0) => {
                return Err(Exit::Fault);
            }
            Action::Meet(Meeting::Barrier(_), _) | Action::Fence(_) => return Err(Exit::Lost),
            _ => {}
        }
        Ok(())
    }

    fn turns(&self, counter: Option<Counter>) -> Option<std::ops::Range<i128>> {
        let bound = |x| self.get(x).certain()?.to_integer();
        counter.map_or(Some(0..i128::MAX), |counter| {
            Some(bound(counter.start)?..bound(counter.end)?)
        })
    }

    /// Says whether the loop was followed to its end. A long one is left for what comes after it.
    fn repeat(
        &mut self,
        label: Label,
        counter: Option<Counter>,
        body: &'a Block,
    ) -> Result<bool, Exit> {
        let Some(turns) = self.turns(counter) else {
            return Ok(false);
        };
        for turn in turns {
            if self.steps > MOST_STEPS / 4 * 3 {
                return Ok(false);
            }
            if let Some(Counter { value, .. }) = counter {
                let turn = Constant::integer(self.kernel.values[value].ty, turn);
                self.values[value.index()] = Value::Certain(turn);
            }
            match self.block(body) {
                Err(Exit::Continue(target)) if target == label => {}
                ending => ending?,
            }
        }
        Ok(true)
    }

    /// Goes on after a branch or a loop that cannot be followed, forgetting whatever it may change.
    fn pass_over(&mut self, statement: &Statement) -> Result<(), Exit> {
        let mut inside = HashSet::new();
        for Statement { action, .. } in ir::statements(std::slice::from_ref(statement)) {
            self.step()?;
            inside.extend(action.label());
            match *action {
                Action::Store(Address::Variable(variable, None), _) => {
                    self.variables.remove(&(variable, 0));
                }
                Action::Store(address, _) | Action::Atomic(ir::Atomic { address, .. }) => {
                    self.blurred.extend(Memory::at(address));
                }
                Action::Break(label) | Action::Continue(label) if !inside.contains(&label) => {
                    return Err(Exit::Lost);
                }
                Action::Meet(Meeting::Barrier(_), _) | Action::Fence(_) => return Err(Exit::Lost),
                _ => {}
            }
        }
        Ok(())
    }

    fn evaluate(
        &mut self,
        expression: &Expression,
        ty: Scalar,
        location: &'a Location,
    ) -> Option<Value> {
        let certain = |bits| Some(Value::Certain(Constant::from_bits(ty, bits)));
        match *expression {
            Expression::Parameter(id) => certain(*self.numbers.words.get(id.index())?),
            Expression::Coordinate(k) => certain(self.coordinates[k] as u64),
            Expression::TileExtent(k) => certain(self.numbers.grid.extent[k] as u64),
            Expression::Load(address) => self.load(address, ty, location),
            Expression::Texel(ref texel) => self.load(texel.address(), ty, location),
            // A device's result may differ a little.
            Expression::Math(..) => {
                calculate(expression, ty, |x| self.get(x).supposed()).map(Value::Supposed)
            }
            _ => (calculate(expression, ty, |x| self.get(x).certain()).map(Value::Certain))
                .or_else(|| {
                    calculate(expression, ty, |x| self.get(x).supposed()).map(Value::Supposed)
                }),
        }
    }

    fn place(&self, address: Address) -> Option<Place> {
        let Address::Buffer {
            buffer,
            element,
            offset,
        } = address
        else {
            return None;
        };
        Some(Place {
            buffer,
            element: self.index(element)?,
            offset: self.index(offset)?,
        })
    }

    fn slot(&self, variable: VariableId, index: Option<Operand>) -> Option<(VariableId, usize)> {
        Some((variable, index.map_or(Some(0), |x| self.index(x))?))
    }

    /// What is there when the launch starts.
    fn original(&self, place: Place, ty: Scalar) -> Constant {
        if self.kernel.buffers[place.buffer].tile.is_some() {
            return Constant::from_bits(ty, 0);
        }
        let mut hasher = DefaultHasher::new();
        (place, self.data).hash(&mut hasher);
        let (noise, sign) = match self.data {
            Data::Positive => (hasher.finish(), 1),
            Data::Negative => (hasher.finish(), -1),
        };
        // Small, so that adding a few does not wrap.
        let size = 1 + i128::from(noise % (1 << (ty.bits() / 2).clamp(5, 16)));
        match ty {
            Scalar::Bool => Constant::bool(size % 2 == 0),
            _ if ty.is_float() => Constant::float(ty, (sign * size) as f64 / 1024.0),
            _ if ty.least() < 0 => Constant::integer(ty, sign * size),
            _ => Constant::integer(ty, size),
        }
    }

    fn load(&mut self, address: Address, ty: Scalar, location: &'a Location) -> Option<Value> {
        if Memory::at(address).is_some_and(|memory| self.blurred.contains(&memory)) {
            return None;
        }
        match address {
            Address::Variable(variable, index) => {
                self.variables.get(&self.slot(variable, index)?).copied()
            }
            Address::Table(table, index) => {
                let bits = self.kernel.tables[table].entries.get(self.index(index)?)?;
                Some(Value::Certain(Constant::from_bits(ty, *bits)))
            }
            Address::Buffer { buffer, .. } => {
                let place = self.place(address)?;
                if let Some(&own) = self.stored.get(&place) {
                    return Some(own);
                }
                if self.kernel.buffers[buffer].writable {
                    self.uses.push(Use {
                        place,
                        location,
                        stored: None,
                        changes: false,
                    });
                }
                Some(Value::Supposed(self.original(place, ty)))
            }
        }
    }

    fn store(&mut self, address: Address, value: Value, location: &'a Location) {
        if let Address::Variable(variable, index) = address
            && let Some(slot) = self.slot(variable, index)
        {
            self.variables.insert(slot, value);
        } else if let Some(place) = self.place(address) {
            self.stored.insert(place, value);
            let used = value.supposed().map(|stored| Use {
                place,
                location,
                stored: Some(stored),
                changes: stored != self.original(place, stored.ty()),
            });
            self.uses.extend(used);
        } else {
            self.blurred.extend(Memory::at(address));
        }
    }
}
