//! Fixed arrays and slices: where their elements are, and how they are copied.

use super::cells::Shape;
use super::memory;
use super::places::Outline;
use super::value::{Array, Enum, Place, Sequence, Value};
use super::{Flow, Lowerer};
use crate::ir::{Operand, known, usize};

/// Arrays with more scalars than this are copied by loops.
pub(super) const MAX_LISTED: usize = 32;

impl Lowerer {
    /// Gives each listed array in `value` a place, so that subscripting it in a loop stores
    /// nothing. Places that go unused are removed later.
    pub(super) fn settle(&mut self, name: &str, value: Value) -> Flow<Value> {
        Ok(match value {
            Value::Record(kind, fields) => {
                let fields = fields
                    .into_iter()
                    .map(|(field, value)| Ok((field, self.settle(name, value)?)));
                Value::Record(kind, fields.collect::<Flow<_>>()?)
            }
            Value::Array(Array::Listed(elements, None)) => {
                let home = self.store_frozen(name, Array::Listed(elements.clone(), None))?;
                let elements =
                    elements
                        .into_iter()
                        .enumerate()
                        .map(|(position, element)| match element {
                            Value::Array(Array::Listed(inner, None)) => {
                                Ok(Value::Array(Array::Listed(
                                    inner,
                                    Some(self.element(&home, usize(position))?.into()),
                                )))
                            }
                            other => Ok(other),
                        });
                Value::Array(Array::Listed(
                    elements.collect::<Flow<_>>()?,
                    Some(home.into()),
                ))
            }
            Value::Enum(Enum {
                variants,
                tag,
                payloads,
            }) => {
                let payloads = payloads
                    .into_iter()
                    .map(|payload| payload.map(|value| self.settle(name, value)).transpose());
                Value::Enum(Enum {
                    payloads: payloads.collect::<Flow<_>>()?,
                    variants,
                    tag,
                })
            }
            other => other,
        })
    }

    fn store_frozen(&mut self, name: &str, array: Array) -> Flow<Place> {
        let home = self.cells.frozen(name);
        self.write(&home, Value::Array(array))?;
        Ok(home)
    }

    /// The same place, but if it is a temporary array, somewhere that has an address.
    pub(super) fn in_storage(&mut self, place: &Place) -> Flow<Place> {
        let Place::Temporary(value) = place else {
            return Ok(place.clone());
        };
        match &**value {
            Value::Array(Array::Listed(_, Some(home)) | Array::Stored(home, _)) => {
                Ok(Place::clone(home))
            }
            Value::Array(array) => self.store_frozen("", array.clone()),
            _ => Ok(place.clone()),
        }
    }

    /// The elements of the array or slice that `place` holds, or refers to.
    pub(super) fn sequence(&mut self, place: &Place) -> Flow<Sequence> {
        let place = self.strip_references(place)?;
        let place = self.in_storage(&place)?;
        self.elements_in(&place)
    }

    fn elements_in(&mut self, place: &Place) -> Flow<Sequence> {
        let sequence = match place {
            Place::Sequence(sequence) => Some(Sequence {
                is_array: false,
                ..sequence.clone()
            }),
            Place::Memory(memory) => self.memory_sequence(memory),
            Place::Private(cell, lane) => match *self.cells.peek(*cell) {
                Shape::Array(element, len) => {
                    let lane = self.mul(lane.unwrap_or(usize(0)), usize(len));
                    Some(Sequence::slice(
                        Place::Private(element, Some(lane)),
                        usize(len),
                    ))
                }
                _ => None,
            },
            Place::Either(tag, options) => {
                let (mut firsts, mut len) = (Vec::new(), usize(0));
                for (position, option) in options.iter().enumerate() {
                    let option = self.sequence(option)?;
                    let chosen = self.eq(*tag, super::value::tag(position));
                    len = if position == 0 {
                        option.len
                    } else {
                        self.select(chosen, option.len, len)
                    };
                    firsts.push(*option.first);
                }
                Some(Sequence::slice(Place::Either(*tag, firsts), len))
            }
            Place::Temporary(_) => None,
        };
        sequence.ok_or_else(|| self.unexpected("an array or a slice"))
    }

    /// The element that is `steps` after `first`.
    pub(super) fn advance(&self, first: &Place, steps: Operand) -> Place {
        match first {
            Place::Private(cell, lane) => {
                Place::Private(*cell, lane.map(|lane| self.add(lane, steps)))
            }
            Place::Memory(memory) => Place::Memory(self.advance_memory(memory, steps)),
            Place::Either(tag, options) => Place::Either(
                *tag,
                options
                    .iter()
                    .map(|option| self.advance(option, steps))
                    .collect(),
            ),
            Place::Temporary(_) | Place::Sequence(_) => {
                unreachable!("a sequence starts at an address")
            }
        }
    }

    pub(super) fn subsequence(
        &self,
        sequence: &Sequence,
        start: Operand,
        len: Operand,
    ) -> Sequence {
        Sequence::slice(self.advance(&sequence.first, start), len)
    }

    /// An element of an array or slice, unchecked.
    pub(super) fn element(&mut self, place: &Place, index: Operand) -> Flow<Place> {
        if let Place::Temporary(value) = place {
            match (&**value, known(index)) {
                (Value::Array(Array::Listed(elements, _)), Some(index)) => {
                    return Ok(elements[index as usize].clone().into());
                }
                (Value::Array(Array::Repeated(element, _)), _) => {
                    return Ok(Value::clone(element).into());
                }
                _ => {}
            }
        }
        let sequence = self.sequence(place)?;
        Ok(self.advance(&sequence.first, index))
    }

    /// The length of the array or slice in `place`.
    pub(super) fn len(&mut self, place: &Place) -> Flow<Operand> {
        match self.outline(place)? {
            Outline::Array(len) => Ok(usize(len)),
            _ => Ok(self.sequence(place)?.len),
        }
    }

    pub(super) fn read_array(&mut self, place: &Place, len: usize) -> Flow<Array> {
        let first = self.elements_in(place)?.first;
        let (leaves, is_constant) = match &*first {
            Place::Memory(memory) => (
                memory::leaves(memory.ty()),
                self.writable_buffer(memory).is_none(),
            ),
            Place::Private(cell, _) => (self.cells.leaves(*cell), self.cells.is_frozen(*cell)),
            _ => (1, false),
        };
        if leaves.max(1).saturating_mul(len) <= MAX_LISTED {
            let elements =
                (0..len).map(|position| self.read(&self.advance(&first, usize(position))));
            return Ok(Array::Listed(
                elements.collect::<Flow<_>>()?,
                is_constant.then(|| place.clone().into()),
            ));
        }
        let stored = Array::Stored(place.clone().into(), len);
        if is_constant {
            Ok(stored)
        } else {
            Ok(Array::Stored(
                self.store_frozen("copy", stored)?.into(),
                len,
            ))
        }
    }

    pub(super) fn write_array(&mut self, place: &Place, array: Array) -> Flow<()> {
        let first = self.elements_in(place)?.first;
        let (len, is_listed) = (array.len(), matches!(array, Array::Listed(..)));
        let source = Place::from(Value::Array(array));
        let copy = |this: &mut Self, position| {
            let element = this.element(&source, position)?;
            let element = this.read(&element)?;
            this.write(&this.advance(&first, position), element)
        };
        self.each_position(len, is_listed, copy)
    }

    /// Runs `action` on each position in an array of `len`, with a loop unless it is short.
    pub(super) fn each_position(
        &mut self,
        len: usize,
        unroll: bool,
        mut action: impl FnMut(&mut Self, Operand) -> Flow<()>,
    ) -> Flow<()> {
        if unroll || len <= MAX_LISTED / 4 {
            return (0..len).try_for_each(|position| action(self, usize(position)));
        }
        self.count(usize(0), usize(len), |this, position, _| {
            action(this, position)
        })
    }

    /// The same for a length that may be known only at run time.
    pub(super) fn each_index(
        &mut self,
        len: Operand,
        mut action: impl FnMut(&mut Self, Operand) -> Flow<()>,
    ) -> Flow<Value> {
        match known(len) {
            Some(len) => self.each_position(len as usize, false, action)?,
            None => self.count(usize(0), len, |this, position, _| action(this, position))?,
        }
        Ok(Value::UNIT)
    }

    /// The array of `len` elements that `make` gives for each position in turn.
    pub(super) fn tabulate(
        &mut self,
        len: usize,
        mut make: impl FnMut(&mut Self, Operand) -> Flow<Value>,
    ) -> Flow<Value> {
        if len <= MAX_LISTED / 2 {
            return Ok(Value::array(
                (0..len)
                    .map(|position| make(self, usize(position)))
                    .collect::<Flow<Vec<_>>>()?,
            ));
        }
        let home = self.cells.frozen("");
        let Place::Private(cell, _) = home else {
            unreachable!("a cell is private")
        };
        self.fit(
            cell,
            &Value::Array(Array::Repeated(Value::UNIT.into(), len)),
        )?;
        let first = self.elements_in(&home)?.first;
        self.each_position(len, false, |this, position| {
            let element = make(this, position)?;
            this.write(&this.advance(&first, position), element)
        })?;
        Ok(Value::Array(Array::Stored(home.into(), len)))
    }
}
