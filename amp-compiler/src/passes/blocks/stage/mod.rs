//! Brings the operands of a long loop through tile memory, some turns at a time.
//!
//! That pays if several work-items read the same elements, or if each walks along a row of its own,
//! which the whole group can fetch in the order that memory likes. The result has more coordinates:
//! those of the group's first item, and the work-item's number in its group.

mod share;

use std::collections::BTreeMap;

use crate::analysis::{AccessKind, Survey};
use crate::ir::{
    self, Action, Address, Binary, Block, BufferId, Builder, Counter, Expression, Kernel, Operand,
    Outline, Scalar, usize,
};
use crate::schedule::{Blocks, Shape, Sizes, WIDEST};
use share::Share;

/// The loads of one element in each turn, at `first + step * turn + strides · coordinates`.
#[derive(Debug)]
struct Source {
    buffer: BufferId,
    size: usize,
    first: i128,
    step: i64,
    strides: Vec<i64>,
    /// The type at each offset that is read.
    fields: BTreeMap<u64, Scalar>,
    positions: Vec<usize>,
}

/// A loop that every item runs in full, and what it reads.
#[derive(Debug)]
pub(crate) struct Staging {
    position: usize,
    pub(crate) turns: usize,
    sources: Vec<Source>,
}

/// How the elements of a source that a group needs for some turns lie in tile memory.
struct Panel<'a> {
    source: &'a Source,
    /// The dimension along which the group's items read different elements.
    dimension: Option<usize>,
    /// Whether a line of the panel has the turns of one item, rather than the items of one turn.
    is_by_item: bool,
    lines: usize,
    line_len: usize,
    /// From one line to the next.
    pitch: usize,
}

impl Staging {
    pub(crate) fn find(kernel: &Kernel, sizes: &Sizes) -> Option<Self> {
        let is_plain = |statement: &ir::Statement| {
            !matches!(
                statement.action,
                Action::Check(..) | Action::Break(_) | Action::Continue(_)
            )
        };
        let (outline, mut position) = (Outline::of(&kernel.body), 0);
        let mut top = kernel.body.iter().map(|statement| {
            let own = position;
            position = outline.span(own).end;
            (own, &statement.action)
        });
        let (position, label, turns, body) = top.find_map(|(position, action)| match action {
            Action::Loop {
                label,
                counter,
                body,
            } => Some((position, *label, counter.as_ref()?.turns()?, body)),
            _ => None,
        })?;
        let has_check = ir::statements(&kernel.body)
            .any(|statement| matches!(statement.action, Action::Check(..)));
        if has_check || !ir::statements(body).all(is_plain) {
            return None;
        }
        let (survey, mut at, mut sources) = (
            Survey::of(kernel, &sizes.inside, &sizes.lens),
            position + 1,
            Vec::<Source>::new(),
        );
        for statement in body {
            if let Action::Let(
                value,
                Expression::Load(Address::Buffer {
                    buffer,
                    offset: Operand::Constant(offset),
                    ..
                }),
            ) = statement.action
                && let Some(access) = survey.access_at(at)
                && survey.is_regular(access, kernel.rank, label)
                && let step = survey.step(access, label)
                && step != 0
                && survey
                    .accesses
                    .iter()
                    .all(|other| other.buffer != buffer || other.kind == AccessKind::Load)
            {
                let (first, strides) = (
                    access.element.constant,
                    Vec::from_iter((0..kernel.rank).map(|k| access.element.stride(k))),
                );
                let known = sources.iter().position(|other| {
                    (other.buffer, other.first, other.step, &other.strides)
                        == (buffer, first, step, &strides)
                });
                let index = known.unwrap_or_else(|| {
                    let (size, (fields, positions)) =
                        (kernel.buffers[buffer].element_size, Default::default());
                    sources.push(Source {
                        buffer,
                        size,
                        first,
                        step,
                        strides,
                        fields,
                        positions,
                    });
                    sources.len() - 1
                });
                sources[index]
                    .fields
                    .insert(offset.bits(), kernel.values[value].ty);
                sources[index].positions.push(at);
            }
            at = outline.span(at).end;
        }
        Some(Self {
            position,
            turns: turns.try_into().ok()?,
            sources,
        })
    }

    fn panels(&self, shape: &Shape) -> impl Iterator<Item = Panel<'_>> {
        self.sources.iter().filter_map(|source| {
            let turns = shape.stage?;
            let mut varying = (0..shape.axes.len())
                .filter(|&k| source.strides[k] != 0 && shape.axes[k].span() > 1);
            let (dimension, None) = (varying.next(), varying.next()) else {
                return None;
            };
            let (items, work_items, stride) = dimension.map_or((1, 1, i64::MAX), |k| {
                (
                    shape.axes[k].span(),
                    shape.axes[k].work_items,
                    source.strides[k],
                )
            });
            let is_by_item = source.step.unsigned_abs() < stride.unsigned_abs();
            let (lines, line_len) = if is_by_item {
                (items, turns)
            } else {
                (turns, items)
            };
            // Items that read down a column of the panel would otherwise all use one bank.
            let padding = if is_by_item && lines > 1 {
                WIDEST.div_ceil(source.size)
            } else {
                0
            };
            let pays = work_items < shape.group_size() || (is_by_item && source.step.abs() == 1);
            pays.then_some(Panel {
                source,
                dimension,
                is_by_item,
                lines,
                line_len,
                pitch: line_len + padding,
            })
        })
    }

    /// How much tile memory it takes with this shape; none if nothing is worth staging.
    pub(crate) fn tile_bytes(&self, shape: &Shape) -> usize {
        self.panels(shape)
            .map(|panel| panel.lines * panel.pitch * panel.source.size)
            .sum()
    }

    /// A work-item needs only one of each variable that this adds, however many items it has.
    pub(super) fn apply(&self, kernel: Kernel, blocks: &Blocks) -> Kernel {
        let (rank, strip_len) = (kernel.rank, blocks.shape.stage.unwrap_or(1));
        let (strips, panels) = (
            self.turns / strip_len,
            Vec::from_iter(self.panels(&blocks.shape)),
        );
        if strips == 0 {
            return kernel;
        }
        Builder::rewrite(
            Kernel {
                rank: 2 * rank + 1,
                tile_rank: 1,
                ..kernel
            },
            |builder, position, action| {
                let (counter, body) = match action {
                    Action::Loop {
                        counter: Some(counter),
                        body,
                        ..
                    } if position == self.position => (counter, body),
                    _ => return builder.push(action),
                };
                let coordinates = builder.coordinates(2 * rank + 1);
                let shares = Vec::from_iter(
                    panels
                        .iter()
                        .map(|panel| Share::new(builder, panel, &coordinates, blocks)),
                );

                shares
                    .iter()
                    .for_each(|share| share.fetch(builder, usize(0)));
                builder.count(usize(0), usize(strips), |builder, _, strip| {
                    builder.barrier();
                    shares.iter().for_each(|share| share.put(builder));
                    builder.barrier();
                    let next = builder.offset(strip, 1);
                    let next = builder.binary(Binary::Min, next, usize(strips - 1));
                    let next = builder.linear(next, strip_len as i128, usize(0));
                    shares.iter().for_each(|share| share.fetch(builder, next));
                    builder.count(usize(0), usize(strip_len), |builder, _, turn| {
                        let mut staged = body.clone();
                        let mut at = position;
                        ir::for_each_mut(&mut staged, &mut |statement| {
                            at += 1;
                            if let Some(share) = shares
                                .iter()
                                .find(|share| share.panel.source.positions.contains(&at))
                                && let Some(Address::Buffer {
                                    buffer, element, ..
                                }) = statement.action.address_mut()
                            {
                                (*buffer, *element) =
                                    (share.tile, share.element(builder, &coordinates, turn));
                            }
                        });
                        let number = builder.linear(strip, strip_len as i128, turn);
                        one_turn(builder, counter, staged, number);
                    });
                });
                builder.count(
                    usize(strips * strip_len),
                    usize(self.turns),
                    |builder, _, number| one_turn(builder, counter, body, number),
                );
            },
        )
    }
}

/// Appends the turn of a loop that has this number.
fn one_turn(builder: &mut Builder, counter: Counter, body: Block, number: Operand) {
    let mut turn = builder.nested(|builder| {
        let number = builder.cast(number, builder.kernel.type_of(counter.start));
        builder.push(Action::Let(
            counter.value,
            Expression::Binary(Binary::Add, counter.start, number),
        ));
    });
    turn.extend(body);
    let turn = builder.copy(&turn);
    builder.kernel.body.extend(turn);
}
