//! Patterns. Testing one has no effect, and binding one assumes that it matches.

use amp_core::tree::{Binding, Bound, FieldKey, Pattern, PatternKind, Symbol};

use super::expressions::{Access, literal_as};
use super::places::{Outline, Part};
use super::value::{Place, Sequence, Value};
use super::{Flow, Lowerer, Stop};
use crate::ir::{Operand, boolean, usize};

pub(super) fn children(pattern: &Pattern) -> Vec<&Pattern> {
    match &*pattern.kind {
        PatternKind::Bind { inner, .. } => inner.iter().collect(),
        PatternKind::Deref(inner) | PatternKind::Coerce(inner, _) => vec![inner],
        PatternKind::Or(alternatives) => alternatives.iter().collect(),
        PatternKind::Fields { fields, .. } => fields.iter().map(|(_, field)| field).collect(),
        PatternKind::Elements {
            before,
            rest,
            after,
        } => before.iter().chain(rest).chain(after).collect(),
        PatternKind::Wildcard
        | PatternKind::Place(_)
        | PatternKind::Equal(_)
        | PatternKind::Range { .. } => Vec::new(),
    }
}

fn contains(pattern: &Pattern, found: &impl Fn(&Pattern) -> bool) -> bool {
    found(pattern)
        || children(pattern)
            .into_iter()
            .any(|child| contains(child, found))
}

pub(super) fn borrows_mutably(pattern: &Pattern) -> bool {
    contains(pattern, &|pattern| {
        matches!(
            *pattern.kind,
            PatternKind::Bind {
                binding: Binding::RefMut,
                ..
            }
        )
    })
}

/// The variables that a pattern makes, and whether each is `mut`.
fn names(pattern: &Pattern) -> Vec<(Symbol, bool)> {
    let mut children = children(pattern);
    let mut own = None;
    match *pattern.kind {
        PatternKind::Bind {
            symbol, mutable, ..
        } => own = Some((symbol, mutable)),
        PatternKind::Or(_) => children.truncate(1),
        _ => {}
    }
    own.into_iter()
        .chain(children.into_iter().flat_map(names))
        .collect()
}

/// How a plain name binds: by reference once the pattern has looked through one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Move,
    Borrow,
}

/// A struct, variant or array pattern, set against a place.
struct Parts<'p> {
    /// Whether it has the right variant or length, without which the parts must not be read.
    applies: Operand,
    parts: Vec<(&'p Pattern, Place)>,
    mode: Mode,
}

impl Lowerer {
    /// Makes the variables of a `let` that has no value yet.
    pub(super) fn declare(&mut self, pattern: &Pattern) {
        for (symbol, _) in names(pattern) {
            let place = self.cells.variable(&self.frame.unit.tree.symbols[symbol.0]);
            self.frame.scope.push((symbol, place));
        }
    }

    pub(super) fn test(&mut self, pattern: &Pattern, place: &Place) -> Flow<Operand> {
        self.at(pattern.at, |this| match &*pattern.kind {
            PatternKind::Wildcard
            | PatternKind::Place(_)
            | PatternKind::Bind { inner: None, .. } => Ok(boolean(true)),
            PatternKind::Bind {
                inner: Some(inner), ..
            }
            | PatternKind::Coerce(inner, _) => this.test(inner, place),
            PatternKind::Deref(inner) => this
                .dereference(place)
                .and_then(|target| this.test(inner, &target)),
            PatternKind::Or(alternatives) => this
                .chosen(pattern, alternatives)
                .iter()
                .try_fold(boolean(false), |any, alternative| {
                    this.lazily(any, true, |this| this.test(alternative, place))
                }),
            PatternKind::Equal(Bound::Constant(fact)) => {
                this.structurally_equal(place, &this.constant_place(*fact))
            }
            PatternKind::Equal(bound) => {
                let value = this.read_scalar(place)?;
                this.bound(bound, value).map(|bound| this.eq(value, bound))
            }
            PatternKind::Range {
                start,
                end,
                inclusive,
            } => {
                let (value, mut inside) = (this.read_scalar(place)?, boolean(true));
                if let Some(start) = start {
                    inside = this
                        .bound(start, value)
                        .map(|start| this.le(start, value))?;
                }
                if let Some(end) = end {
                    let end = this.bound(end, value)?;
                    inside = this.and(
                        inside,
                        if *inclusive {
                            this.le(value, end)
                        } else {
                            this.lt(value, end)
                        },
                    );
                }
                Ok(inside)
            }
            PatternKind::Fields { .. } | PatternKind::Elements { .. } => {
                let Some(Parts { applies, parts, .. }) = this.parts(pattern, place, Mode::Move)?
                else {
                    return Ok(boolean(false));
                };
                parts.iter().try_fold(applies, |all, (pattern, part)| {
                    this.lazily(all, false, |this| this.test(pattern, part))
                })
            }
        })
    }

    fn bound(&mut self, bound: &Bound, like: Operand) -> Flow<Operand> {
        match bound {
            Bound::Literal(literal) => Ok(literal_as(literal, self.ty(like))),
            Bound::Constant(fact) => self.read_scalar(&self.constant_place(*fact)),
        }
    }

    /// The parts, unless it is already known that the pattern does not match.
    fn parts<'p>(
        &mut self,
        pattern: &'p Pattern,
        place: &Place,
        mode: Mode,
    ) -> Flow<Option<Parts<'p>>> {
        let mode = if let Outline::Ref = self.outline(place)? {
            Mode::Borrow
        } else {
            mode
        };
        let place = self.strip_references(place)?;
        let (applies, parts) = match (&*pattern.kind, self.outline(&place)?) {
            (
                PatternKind::Fields {
                    variant: Some(key),
                    fields,
                },
                Outline::Enum(variants),
            ) => {
                let position = self.variant_position(&variants, key)?;
                let Some((applies, payload)) = self.as_variant(&place, position)? else {
                    return Ok(None);
                };
                (applies, self.field_parts(fields, &payload)?)
            }
            (PatternKind::Fields { fields, .. }, _) => {
                (boolean(true), self.field_parts(fields, &place)?)
            }
            (
                PatternKind::Elements {
                    before,
                    rest,
                    after,
                },
                outline,
            ) => {
                let (len, listed) = (self.len(&place)?, usize(before.len() + after.len()));
                let applies = if rest.is_some() {
                    self.le(listed, len)
                } else {
                    self.eq(listed, len)
                };
                if applies == boolean(false) {
                    return Ok(None);
                }
                let mut parts = Vec::new();
                for (position, pattern) in before.iter().enumerate() {
                    parts.push((pattern, self.element(&place, usize(position))?));
                }
                if let Some(pattern) = rest
                    .as_ref()
                    .filter(|rest| !matches!(*rest.kind, PatternKind::Wildcard))
                {
                    let whole = self.sequence(&place)?;
                    let middle =
                        self.subsequence(&whole, usize(before.len()), self.sub(len, listed));
                    parts.push((
                        pattern,
                        Place::Sequence(Sequence {
                            is_array: matches!(outline, Outline::Array(_)),
                            ..middle
                        }),
                    ));
                }
                for (position, pattern) in after.iter().enumerate() {
                    parts.push((
                        pattern,
                        self.element(&place, self.sub(len, usize(after.len() - position)))?,
                    ));
                }
                (applies, parts)
            }
            _ => unreachable!("only these patterns have parts"),
        };
        Ok(Some(Parts {
            applies,
            parts,
            mode,
        }))
    }

    fn field_parts<'p>(
        &mut self,
        fields: &'p [(FieldKey, Pattern)],
        record: &Place,
    ) -> Flow<Vec<(&'p Pattern, Place)>> {
        let Outline::Record(_, names) = self.outline(record)? else {
            return Err(self.error(
                "a kernel takes this name for a struct or variant; spell a constant in capitals",
            ));
        };
        let part = |(key, pattern): &'p (FieldKey, Pattern)| {
            let part = match key {
                FieldKey::Member(member) => self.member(record, member),
                FieldKey::FromEnd(back) => {
                    self.part(record, Part::Field(names.len().wrapping_sub(*back)))
                }
            };
            Ok((pattern, part?))
        };
        fields.iter().map(part).collect()
    }

    pub(super) fn bind(&mut self, pattern: &Pattern, place: &Place) -> Flow<()> {
        self.bind_in_mode(pattern, place, Mode::Move)
    }

    fn bind_in_mode(&mut self, pattern: &Pattern, place: &Place, mode: Mode) -> Flow<()> {
        self.at(pattern.at, |this| match &*pattern.kind {
            PatternKind::Wildcard | PatternKind::Equal(_) | PatternKind::Range { .. } => Ok(()),
            PatternKind::Place(target) => {
                let (value, target) = (this.read(place)?, this.place(target, Access::Mutable)?);
                this.write(&target, value)
            }
            PatternKind::Bind {
                symbol,
                binding,
                mutable,
                inner,
            } => {
                // `mut` binds by value in the editions that allow it here.
                let borrows = *binding != Binding::Value || (mode == Mode::Borrow && !mutable);
                let value = if borrows {
                    place.clone().borrow()
                } else {
                    this.read(place)?
                };
                this.define(*symbol, *mutable, value)?;
                inner
                    .as_ref()
                    .map_or(Ok(()), |inner| this.bind_in_mode(inner, place, mode))
            }
            PatternKind::Deref(inner) => this
                .dereference(place)
                .and_then(|target| this.bind(inner, &target)),
            PatternKind::Coerce(inner, depth) => {
                let value = this.read(place)?;
                let value = this.coerce(value, this.number_fact(*depth))?;
                this.bind(inner, &value.into())
            }
            PatternKind::Or(alternatives) => this.bind_alternatives(
                &names(pattern),
                this.chosen(pattern, alternatives),
                place,
                mode,
            ),
            PatternKind::Fields { .. } | PatternKind::Elements { .. } => {
                let Parts { parts, mode, .. } =
                    this.parts(pattern, place, mode)?.ok_or(Stop::Diverged)?;
                parts
                    .iter()
                    .try_for_each(|(pattern, part)| this.bind_in_mode(pattern, part, mode))
            }
        })
    }

    fn bind_alternatives(
        &mut self,
        names: &[(Symbol, bool)],
        alternatives: &[Pattern],
        place: &Place,
        mode: Mode,
    ) -> Flow<()> {
        if names.is_empty() {
            return Ok(());
        }
        let merged = self.first_that_applies(alternatives.len(), |this, position, unless| {
            if position + 1 < alternatives.len() {
                let matches = this.test(&alternatives[position], place)?;
                this.require(matches, unless)?;
            }
            this.scoped(|this| {
                this.bind_in_mode(&alternatives[position], place, mode)?;
                let values = names.iter().map(|(symbol, _)| {
                    this.read(&this.frame.lookup(*symbol).cloned().ok_or(Stop::Diverged)?)
                });
                Ok(Value::tuple(values.collect::<Flow<Vec<_>>>()?))
            })
        })?;
        let Value::Record(_, values) = merged else {
            unreachable!("each alternative gives a tuple")
        };
        names
            .iter()
            .zip(values)
            .try_for_each(|(&(symbol, mutable), (_, value))| self.define(symbol, mutable, value))
    }

    fn define(&mut self, symbol: Symbol, mutable: bool, value: Value) -> Flow<()> {
        let name = self.frame.unit.tree.symbols[symbol.0].clone();
        if let Value::Scalar(Operand::Value(value)) = value {
            self.kernel.borrow_mut().values[value]
                .name
                .get_or_insert_with(|| name.clone());
        }
        let place = if mutable {
            self.variable(&name, value)?
        } else {
            self.settle(&name, value)?.into()
        };
        self.frame.scope.push((symbol, place));
        Ok(())
    }
}
