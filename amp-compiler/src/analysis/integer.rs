//! Integer values, which wrap.

use super::affine::{Affine, Symbol};
use super::facts::Facts;
use super::interval::Interval;
use crate::ir::Scalar;

/// A longer sum is not an index, and would slow everything that uses it.
const MAX_TERMS: usize = 16;

/// What is known of an integer value.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Integer {
    /// Equals the value modulo the size of its type; and exactly, unless `wrapped` is set.
    form: Affine,
    /// Stands for the value itself, if `form` may have wrapped. Later facts can show that it did
    /// not, as `i - 1 < n` does.
    wrapped: Option<Symbol>,
    pub(super) ty: Scalar,
}

impl Integer {
    /// The value that equals `form`.
    pub(super) fn exactly(form: impl Into<Affine>, ty: Scalar) -> Self {
        Self {
            form: form.into(),
            wrapped: None,
            ty,
        }
    }

    /// Some value in `range`; or any value, if that might not fit the type.
    pub(super) fn within(range: Interval, ty: Scalar, facts: &Facts) -> Self {
        match range.single() {
            _ if !Interval::of(ty).includes(range) => Self::unknown(ty, facts),
            Some(value) => Self::exactly(value, ty),
            None => Self::exactly(facts.symbol(range), ty),
        }
    }

    pub(super) fn unknown(ty: Scalar, facts: &Facts) -> Self {
        Self::exactly(facts.symbol(Interval::of(ty)), ty)
    }

    /// The value that `form` wraps to.
    pub(super) fn wrapping(form: Affine, ty: Scalar, facts: &Facts) -> Self {
        if form.terms.len() > MAX_TERMS {
            return Self::within(facts.range(&form), ty, facts);
        }
        match wrap_by(facts.range(&form), ty) {
            Some(shift) => Self::exactly(form.shifted(shift), ty),
            None => Self {
                form,
                wrapped: Some(facts.symbol(Interval::of(ty))),
                ty,
            },
        }
    }

    pub(super) fn as_constant(&self) -> Option<i128> {
        self.form.as_constant()
    }

    /// A form that equals the value.
    pub(super) fn exact(&self, facts: &Facts) -> Affine {
        let Some(symbol) = self.wrapped else {
            return self.form.clone();
        };
        match wrap_by(facts.range(&self.form), self.ty) {
            Some(shift) => self.form.clone().shifted(shift),
            None => symbol.into(),
        }
    }

    /// The most telling form that equals the value modulo the size of its type.
    pub(super) fn modular(&self, facts: &Facts) -> Affine {
        match self.wrapped {
            Some(symbol) if facts.range_of(symbol) != Interval::of(self.ty) => self.exact(facts),
            _ => self.form.clone(),
        }
    }

    pub(super) fn range(&self, facts: &Facts) -> Interval {
        facts
            .range(&self.exact(facts))
            .narrowed(Interval::of(self.ty))
    }

    pub(super) fn may_have_wrapped(&self) -> bool {
        self.wrapped.is_some()
    }

    /// Learns that the value lies in `allowed`, unless it cannot.
    pub(super) fn restrict(&self, allowed: Interval, facts: &mut Facts) -> Option<()> {
        let allowed = allowed.intersect(Interval::of(self.ty))?;
        let Some(symbol) = self.wrapped else {
            return facts.restrict(&self.form, allowed);
        };
        facts.restrict(&symbol.into(), allowed)?;
        let modulus = 1 << self.ty.bits();
        let laps = (facts.range(&self.form) - allowed).multiples_of(modulus)?;
        match laps.single() {
            Some(_) => facts.restrict(&self.form, allowed + laps * modulus),
            None => Some(()),
        }
    }
}

/// What wrapping to `ty` adds to every number in `range`, if it adds the same to each.
fn wrap_by(range: Interval, ty: Scalar) -> Option<i128> {
    let lap = |value: i128| (value - ty.least()) >> ty.bits();
    let is_small = range.is_bounded() && range.low.abs() < 1 << 90;
    (is_small && lap(range.low) == lap(range.high)).then(|| -lap(range.low) << ty.bits())
}
