//! Mutable variables of any type, as trees of IR variables.
//!
//! A cell has no declared type. It takes the shape of what is stored in it, and grows when it is
//! given another variant of an enum or a reference to another place. Growth inside a loop can
//! make an earlier read wrong, so the loop is then lowered again.

use std::rc::Rc;

use amp_core::types::VariantName;

use super::references::Anchor;
use super::value::{Kind, Name, Place, TAG, Value};
use super::{Flow, Lowerer};
use crate::ir::{self, Scalar, VariableId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct CellId(usize);

#[derive(Clone, Debug)]
pub(super) enum Shape {
    /// Nothing has been stored.
    Empty,
    Scalar(VariableId, Scalar),
    Record(Kind, Vec<(Name, CellId)>),
    Enum {
        variants: Rc<[VariantName]>,
        tag: CellId,
        payloads: Vec<Option<CellId>>,
    },
    /// Its element's cell has that many lanes for each of this one's.
    Array(CellId, usize),
    /// Each place that it may point into, with a cell for the indices that say where.
    Ref {
        tag: CellId,
        targets: Vec<(Anchor, CellId)>,
    },
}

struct Cell {
    name: String,
    /// How many copies there are, if it is inside an array.
    lanes: Option<usize>,
    shape: Shape,
    /// Whether it is written once and then only read.
    frozen: bool,
    /// Whether any code depends on its shape.
    observed: bool,
}

#[derive(Default)]
pub(super) struct Cells {
    cells: Vec<Cell>,
    oldest_grown: Option<CellId>,
}

/// The state of the cells when a loop began.
pub(super) struct Watch {
    first_inside: CellId,
    grown_before: Option<CellId>,
}

impl Cells {
    fn push(&mut self, name: String, lanes: Option<usize>, frozen: bool) -> CellId {
        self.cells.push(Cell {
            name,
            lanes,
            shape: Shape::Empty,
            frozen,
            observed: false,
        });
        CellId(self.cells.len() - 1)
    }

    pub fn variable(&mut self, name: &str) -> Place {
        Place::Private(self.push(name.into(), None, false), None)
    }

    pub fn frozen(&mut self, name: &str) -> Place {
        Place::Private(self.push(name.into(), None, true), None)
    }

    pub fn child(&mut self, parent: CellId, field: &str) -> CellId {
        let Cell {
            name,
            lanes,
            frozen,
            ..
        } = &self.cells[parent.0];
        let name = if field.is_empty() {
            name.clone()
        } else {
            format!("{name}.{field}")
        };
        self.push(name, *lanes, *frozen)
    }

    pub fn is_frozen(&self, cell: CellId) -> bool {
        self.cells[cell.0].frozen
    }

    /// The shape, for code that does not depend on its being final.
    pub fn peek(&self, cell: CellId) -> &Shape {
        &self.cells[cell.0].shape
    }

    pub fn observe(&mut self, cell: CellId) -> Shape {
        self.cells[cell.0].observed = true;
        self.peek(cell).clone()
    }

    pub fn grow(&mut self, cell: CellId, shape: Shape) {
        self.cells[cell.0].shape = shape;
        if self.cells[cell.0].observed {
            self.oldest_grown = self.oldest_grown.into_iter().chain([cell]).min();
        }
    }

    pub fn watch(&mut self) -> Watch {
        Watch {
            first_inside: CellId(self.cells.len()),
            grown_before: self.oldest_grown.take(),
        }
    }

    /// Whether a cell from before `watch` has grown since in a way that code may have missed.
    pub fn grew_since(&mut self, watch: Watch) -> bool {
        let grew = self
            .oldest_grown
            .is_some_and(|cell| cell < watch.first_inside);
        self.oldest_grown = self
            .oldest_grown
            .into_iter()
            .chain(watch.grown_before)
            .min();
        grew
    }

    /// How many scalars it holds.
    pub fn leaves(&self, cell: CellId) -> usize {
        match self.peek(cell) {
            Shape::Record(_, fields) => fields.iter().map(|(_, field)| self.leaves(*field)).sum(),
            Shape::Enum { payloads, .. } => {
                1 + payloads
                    .iter()
                    .flatten()
                    .map(|cell| self.leaves(*cell))
                    .sum::<usize>()
            }
            Shape::Array(element, len) => self.leaves(*element).saturating_mul(*len),
            Shape::Empty | Shape::Scalar(..) | Shape::Ref { .. } => 1,
        }
    }
}

impl Lowerer {
    /// A new mutable place that holds `value`.
    pub(super) fn variable(&mut self, name: &str, value: impl Into<Value>) -> Flow<Place> {
        let place = self.cells.variable(name);
        self.write(&place, value.into())?;
        Ok(place)
    }

    /// Grows `cell` at its top level, so that it has a part for each part of `value`.
    pub(super) fn fit(&mut self, cell: CellId, value: &Value) -> Flow<()> {
        let shape = match (self.cells.peek(cell).clone(), value) {
            (Shape::Empty, _) => self.first_shape(cell, value),
            (Shape::Scalar(_, ty), Value::Scalar(operand)) if ty == self.ty(*operand) => {
                return Ok(());
            }
            (Shape::Record(held, _), Value::Record(kind, _)) if held == *kind => return Ok(()),
            (Shape::Array(_, len), Value::Array(array)) if len == array.len() => return Ok(()),
            (Shape::Ref { .. }, Value::Ref(_)) => return Ok(()),
            (
                Shape::Enum {
                    variants,
                    tag,
                    mut payloads,
                },
                Value::Enum(given),
            ) => {
                let pairs = payloads.iter_mut().zip(&given.payloads);
                let missing: Vec<_> = pairs
                    .filter(|(held, given)| held.is_none() && given.is_some())
                    .collect();
                if missing.is_empty() {
                    return Ok(());
                }
                for (held, _) in missing {
                    *held = Some(self.cells.child(cell, ""));
                }
                Shape::Enum {
                    variants,
                    tag,
                    payloads,
                }
            }
            _ => {
                return Err(self.error(
                    "a kernel cannot keep these two values in one variable; give each its own, or \
                     write out the conversion that Rust makes here",
                ));
            }
        };
        self.cells.grow(cell, shape);
        Ok(())
    }

    fn scalar_shape(&self, cell: CellId, ty: Scalar) -> Shape {
        let Cell { name, lanes, .. } = &self.cells.cells[cell.0];
        let variable = ir::Variable {
            name: name.clone(),
            ty,
            len: *lanes,
        };
        Shape::Scalar(self.kernel.borrow_mut().variables.push(variable), ty)
    }

    fn tag_cell(&mut self, parent: CellId) -> CellId {
        let tag = self.cells.child(parent, "tag");
        self.cells.cells[tag.0].shape = self.scalar_shape(tag, TAG);
        tag
    }

    fn first_shape(&mut self, cell: CellId, value: &Value) -> Shape {
        match value {
            Value::Scalar(operand) => self.scalar_shape(cell, self.ty(*operand)),
            Value::Record(kind, fields) => Shape::Record(
                kind.clone(),
                fields
                    .iter()
                    .map(|(name, _)| (*name, self.cells.child(cell, name)))
                    .collect(),
            ),
            Value::Enum(given) => Shape::Enum {
                variants: Rc::clone(&given.variants),
                tag: self.tag_cell(cell),
                payloads: given
                    .payloads
                    .iter()
                    .map(|payload| payload.as_ref().map(|_| self.cells.child(cell, "")))
                    .collect(),
            },
            Value::Array(array) => {
                let element = self.cells.child(cell, "");
                let lanes = &mut self.cells.cells[element.0].lanes;
                *lanes = Some(lanes.unwrap_or(1).saturating_mul(array.len()));
                Shape::Array(element, array.len())
            }
            Value::Ref(_) => Shape::Ref {
                tag: self.tag_cell(cell),
                targets: Vec::new(),
            },
        }
    }
}
