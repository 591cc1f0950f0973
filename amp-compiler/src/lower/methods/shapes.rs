//! Views that a kernel makes: of parts of other views, in other shapes, and of slices.

use amp_core::description::Fact;
use amp_core::reshape::Misfit;
use amp_core::support::twins::ShapeMethod;

use super::results::Failure;
use super::{Hint, exactly, with_receiver};
use crate::ir::{Operand, boolean, usize};
use crate::lower::value::{Kind, Place, Value};
use crate::lower::{Flow, Lowerer};

/// Every misfit has at least this many numbers, so that different ones fit one variable.
const MISFIT_WORDS: usize = 16;

/// Which [`Misfit`] a payload stands for. It has that, a rank, and then the misfit's numbers.
#[derive(Clone, Copy)]
enum Reason {
    Section,
    Projection,
    Split,
    Gaps,
    Larger,
    Leftover,
    Misaligned,
    Slice,
}

const REASONS: [Reason; 8] = {
    use Reason::*;
    [
        Section, Projection, Split, Gaps, Larger, Leftover, Misaligned, Slice,
    ]
};

pub(super) fn misfit_message(payload: &[u64]) -> String {
    let words: Vec<_> = payload.iter().map(|&word| word as usize).collect();
    let (extent, rest) = words[2..].split_at(words[1]);
    let (rank, extent) = (extent.len(), extent.to_vec());
    let misfit = match REASONS[words[0]] {
        Reason::Section => Misfit::Section {
            bounds: extent,
            origin: rest[..rank].iter().map(|k| k.cast_signed()).collect(),
            extent: rest[rank..][..rank].into(),
        },
        Reason::Projection => Misfit::Projection {
            bounds: extent,
            index: rest[0].cast_signed(),
        },
        Reason::Split => Misfit::Split {
            bounds: extent,
            dimension: rest[0],
            at: rest[1],
        },
        Reason::Gaps => Misfit::Gaps(extent),
        Reason::Larger => Misfit::Larger {
            extent,
            len: rest[0],
        },
        Reason::Leftover => Misfit::Leftover {
            bytes: rest[0],
            size: rest[1],
        },
        Reason::Misaligned => Misfit::Misaligned(rest[0]),
        Reason::Slice => Misfit::of_slice(extent, rest[0]),
    };
    misfit.to_string()
}

/// What must hold for a view to exist, and the payload of the error otherwise.
struct Condition {
    holds: Operand,
    payload: Vec<Operand>,
}

fn condition(holds: Operand, reason: Reason, extent: &[Operand], rest: &[Operand]) -> Condition {
    let mut payload = [&[usize(reason as usize), usize(extent.len())], extent, rest].concat();
    payload.resize(payload.len().max(MISFIT_WORDS), usize(0));
    Condition { holds, payload }
}

/// The fields of a [`Kind::View`].
#[derive(Clone)]
pub(in crate::lower) struct View {
    pub first: Place,
    pub extent: Vec<Operand>,
    pub strides: Vec<Operand>,
}

impl From<View> for Value {
    fn from(
        View {
            first,
            extent,
            strides,
        }: View,
    ) -> Self {
        Self::record(
            Kind::View,
            [first.borrow(), Self::array(extent), Self::array(strides)],
        )
    }
}

impl Lowerer {
    /// The view that `place` holds, or refers to.
    pub(in crate::lower) fn view(&mut self, place: &Place) -> Flow<View> {
        let place = self.strip_references(place)?;
        let [first, extent, strides] = self.fields(&place)?;
        Ok(View {
            extent: self.components(&extent)?,
            strides: self.components(&strides)?,
            first: self.dereference(&first)?,
        })
    }

    /// The row-major view with no gaps.
    pub(super) fn dense_view(&self, first: Place, extent: Vec<Operand>) -> View {
        let mut strides = vec![usize(1); extent.len()];
        for k in (1..extent.len()).rev() {
            strides[k - 1] = self.mul(strides[k], extent[k]);
        }
        View {
            first,
            extent,
            strides,
        }
    }

    /// The element at `index`, unchecked.
    pub(in crate::lower) fn element_at(&self, view: &View, index: &[Operand]) -> Place {
        let steps = index.iter().zip(&view.strides);
        let position = steps.fold(usize(0), |sum, (&k, &stride)| {
            self.add(sum, self.mul(k, stride))
        });
        self.advance(&view.first, position)
    }

    fn all(&self, conditions: impl IntoIterator<Item = Operand>) -> Operand {
        (conditions.into_iter()).fold(boolean(true), |all, holds| self.and(all, holds))
    }

    /// `Ok(value)`, or the error of the first condition that fails.
    fn fitted(&self, conditions: Vec<Condition>, value: impl Into<Value>) -> Value {
        let holds = self.all(conditions.iter().map(|condition| condition.holds));
        let words = conditions
            .iter()
            .map(|condition| condition.payload.len())
            .max();
        let word = |k| {
            let each = conditions.iter().rev();
            let each = each.map(|condition| {
                (
                    condition.holds,
                    condition.payload.get(k).copied().unwrap_or(usize(0)),
                )
            });
            let first =
                each.reduce(|(_, later), (holds, word)| (holds, self.select(holds, later, word)));
            first.map_or(usize(0), |(_, word)| word)
        };
        let error = Failure::Misfit.with((0..words.unwrap_or(0)).map(word));
        self.ok_if(holds, value.into(), error)
    }

    /// The number of elements, and the condition that they are consecutive.
    fn dense_len(&self, view: &View) -> (Operand, Condition) {
        let dense = self
            .dense_view(view.first.clone(), view.extent.clone())
            .strides;
        let len = self.mul(dense[0], view.extent[0]);
        let is_tight = (0..dense.len()).map(|k| {
            self.or(
                self.eq(view.extent[k], usize(1)),
                self.eq(view.strides[k], dense[k]),
            )
        });
        let holds = self.or(self.has_no_indices(&view.extent), self.all(is_tight));
        (len, condition(holds, Reason::Gaps, &view.extent, &[]))
    }

    fn section(&self, view: &View, origin: &[Operand], extent: Vec<Operand>) -> View {
        View {
            first: self.element_at(view, origin),
            extent,
            strides: view.strides.clone(),
        }
    }

    pub(super) fn shape_method(
        &mut self,
        method: ShapeMethod,
        hint: Hint<'_>,
        arguments: Vec<Value>,
    ) -> Flow<Value> {
        use ShapeMethod as M;
        let (receiver, arguments) = with_receiver(arguments);
        let view = self.view(&receiver.into())?;
        let arguments = arguments
            .into_iter()
            .map(|argument| self.index_components(&argument.into()));
        let (arguments, bounds) = (arguments.collect::<Flow<Vec<_>>>()?, &view.extent);
        Ok(match method {
            M::View | M::ViewMut => view.into(),
            M::Section | M::SectionMut => {
                let [origin, extent] = exactly(arguments);
                let fits = self.all((0..bounds.len()).map(|k| {
                    let room = self.sub(bounds[k], origin[k]);
                    self.and(self.le(origin[k], bounds[k]), self.le(extent[k], room))
                }));
                let fits = condition(
                    fits,
                    Reason::Section,
                    bounds,
                    &[&origin[..], &extent].concat(),
                );
                self.fitted(vec![fits], self.section(&view, &origin, extent))
            }
            M::SplitAt | M::SplitAtMut => {
                let [dimension, at] = exactly(arguments.concat());
                let each = |make: &dyn Fn(Operand, Operand) -> Operand| {
                    let lengths = bounds.iter().enumerate();
                    Vec::from_iter(lengths.map(|(k, &len)| make(self.eq(dimension, usize(k)), len)))
                };
                let inside = each(&|is_split, len| self.or(self.not(is_split), self.le(at, len)));
                let fits = self.and(self.lt(dimension, usize(bounds.len())), self.all(inside));
                let before = each(&|is_split, len| self.select(is_split, at, len));
                let origin = each(&|is_split, _| self.select(is_split, at, usize(0)));
                let rest = bounds
                    .iter()
                    .zip(&origin)
                    .map(|(&len, &start)| self.sub(len, start));
                let parts = [
                    self.section(&view, &[], before),
                    self.section(&view, &origin, rest.collect()),
                ];
                let fits = condition(fits, Reason::Split, bounds, &[dimension, at]);
                self.fitted(vec![fits], Value::tuple(parts.map(Value::from)))
            }
            M::Project | M::ProjectMut => {
                let [index] = exactly(arguments.concat());
                let part = View {
                    first: self.element_at(&view, &[index]),
                    extent: bounds[1..].into(),
                    strides: view.strides[1..].into(),
                };
                let fits = condition(
                    self.lt(index, bounds[0]),
                    Reason::Projection,
                    bounds,
                    &[index],
                );
                self.fitted(vec![fits], part)
            }
            M::ViewAs | M::ViewAsMut => {
                let ([extent], (len, is_dense)) = (exactly(arguments), self.dense_len(&view));
                let (size, is_countable) = self.checked_size(&extent);
                let fits = self.and(is_countable, self.le(size, len));
                let fits = condition(fits, Reason::Larger, &extent, &[len]);
                self.fitted(vec![is_dense, fits], self.dense_view(view.first, extent))
            }
            M::Reinterpret | M::ReinterpretMut => self.reinterpret(&view, hint)?,
        })
    }

    fn reinterpret(&mut self, view: &View, hint: Hint<'_>) -> Flow<Value> {
        let Some(Fact::Reinterpretation(target)) = hint.0 else {
            unreachable!("the twin hints at a reinterpretation")
        };
        let (ty, align) = target
            .clone()
            .map_err(|misfit| self.error(misfit.to_string()))?;
        self.on_each_option(&view.first, &mut |this, first| {
            let (first, old_size) = this.reinterpreted(first, ty.clone())?;
            let (len, is_dense) = this.dense_len(view);
            let (bytes, size) = (this.mul(len, usize(old_size)), usize(ty.size));
            let divides = |a, b| this.is_zero(this.rem(a, b));
            let conditions = vec![
                is_dense,
                condition(divides(bytes, size), Reason::Leftover, &[], &[bytes, size]),
                condition(
                    divides(first.offset, usize(align)),
                    Reason::Misaligned,
                    &[],
                    &[usize(align)],
                ),
            ];
            let view = this.dense_view(Place::Memory(first), vec![this.div(bytes, size)]);
            Ok(this.fitted(conditions, view))
        })
    }

    /// `ArrayView::new` and `ArrayViewMut::new`.
    pub(super) fn view_of_slice(&mut self, arguments: Vec<Value>) -> Flow<Value> {
        let [extent, data] = exactly(arguments);
        let (extent, data) = (
            self.components(&extent.into())?,
            self.sequence(&data.into())?,
        );
        let (size, is_countable) = self.checked_size(&extent);
        let fits = self.and(is_countable, self.eq(size, data.len));
        let fits = condition(fits, Reason::Slice, &extent, &[data.len]);
        Ok(self.fitted(vec![fits], self.dense_view(*data.first, extent)))
    }
}
