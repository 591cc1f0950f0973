//! `bool` values, kept as formulas until a branch or a check asks what they imply.

use std::rc::Rc;

use super::affine::Affine;
use super::facts::Facts;
use super::integer::Integer;
use super::interval::Interval;
use crate::ir::Comparison;

/// A larger formula is taken as unknown, so that each statement takes bounded time.
const MAX_SIZE: usize = 128;

#[derive(Debug)]
pub(super) enum Condition {
    Unknown,
    Known(bool),
    Compare(Comparison, Rc<Integer>, Rc<Integer>),
    Within(Affine, Interval),
    Not(Rc<Self>),
    /// Whether both have the truth `when`: `&` if that is true, and `!(a | b)` if it is false.
    Both {
        parts: [Rc<Self>; 2],
        when: bool,
        size: usize,
    },
    /// What follows if it is false, and if it is true: a variable that several paths have set.
    Cases([Option<Facts>; 2]),
}

impl Condition {
    fn size(&self) -> usize {
        match self {
            Self::Not(inner) => inner.size(),
            Self::Both { size, .. } => *size,
            _ => 1,
        }
    }

    pub(super) fn not(self: Rc<Self>) -> Rc<Self> {
        match &*self {
            Self::Not(inner) => Rc::clone(inner),
            _ => Rc::new(Self::Not(self)),
        }
    }

    fn both(parts: [Rc<Self>; 2], when: bool) -> Rc<Self> {
        let size = 1 + parts[0].size() + parts[1].size();
        Rc::new(if size > MAX_SIZE {
            Self::Unknown
        } else {
            Self::Both { parts, when, size }
        })
    }

    pub(super) fn and(self: Rc<Self>, other: Rc<Self>) -> Rc<Self> {
        Self::both([self, other], true)
    }

    pub(super) fn or(self: Rc<Self>, other: Rc<Self>) -> Rc<Self> {
        Self::both([self, other], false).not()
    }

    /// The `x` for which this is `x != 0`.
    pub(super) fn tests_nonzero(&self) -> Option<&Integer> {
        let (test, expected) = match self {
            Self::Not(inner) => (&**inner, Comparison::Equal),
            _ => (self, Comparison::NotEqual),
        };
        match test {
            Self::Compare(op, x, zero) if *op == expected && zero.as_constant() == Some(0) => {
                Some(x)
            }
            _ => None,
        }
    }

    /// `a` if this is true, else `b`.
    pub(super) fn select(self: Rc<Self>, a: Rc<Self>, b: Rc<Self>) -> Rc<Self> {
        Rc::clone(&self).and(a).or(self.not().and(b))
    }

    /// `facts`, and what follows from this having the given truth; `None` if it cannot.
    pub(super) fn assume(&self, truth: bool, mut facts: Facts) -> Option<Facts> {
        match self {
            Self::Unknown => {}
            Self::Known(known) => (*known == truth).then_some(())?,
            Self::Compare(op, a, b) => {
                compare(if truth { *op } else { op.negated() }, a, b, &mut facts)?;
            }
            Self::Within(form, range) if truth => facts.restrict(form, *range)?,
            Self::Within(form, range) => {
                let outside = [
                    Interval::at_most(range.low - 1),
                    Interval::at_least(range.high + 1),
                ];
                let possible = facts.range(form);
                match outside.map(|side| possible.intersect(side)) {
                    [Some(_), Some(_)] => {}
                    [below, above] => facts.restrict(form, below.or(above)?)?,
                }
            }
            Self::Not(inner) => return inner.assume(!truth, facts),
            Self::Both {
                parts: [a, b],
                when,
                ..
            } if truth => {
                return b.assume(*when, a.assume(*when, facts)?);
            }
            Self::Both {
                parts: [a, b],
                when,
                ..
            } => {
                return Facts::either(a.assume(!when, facts.clone()), b.assume(!when, facts));
            }
            Self::Cases(cases) => facts.meet(cases[usize::from(truth)].as_ref()?)?,
        }
        Some(facts)
    }
}

fn compare(op: Comparison, a: &Integer, b: &Integer, facts: &mut Facts) -> Option<()> {
    let difference = |facts: &Facts| a.exact(facts).minus(&b.exact(facts));
    let allowed = match op {
        Comparison::Equal => Interval::point(0),
        Comparison::Less => Interval::at_most(-1),
        Comparison::LessOrEqual => Interval::at_most(0),
        Comparison::Greater => Interval::at_least(1),
        Comparison::GreaterOrEqual => Interval::at_least(0),
        Comparison::NotEqual => match difference(facts).map(|form| facts.range(&form)) {
            Some(Interval { low: 0, .. }) => Interval::at_least(1),
            Some(Interval { high: 0, .. }) => Interval::at_most(-1),
            _ => return Some(()),
        },
    };
    if a.may_have_wrapped() {
        a.restrict(b.range(facts) + allowed, facts)?;
    }
    if b.may_have_wrapped() {
        b.restrict(a.range(facts) - allowed, facts)?;
    }
    difference(facts).map_or(Some(()), |form| facts.restrict(&form, allowed))
}
