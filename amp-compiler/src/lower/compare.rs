//! `==` and `<` and their relatives, on any type that has them.

use amp_core::description::Meaning;
use amp_core::tree::{Comparison, Expr};
use amp_core::types::ORDERING_VARIANTS;

use super::expressions::Access;
use super::places::{Outline, Part};
use super::value::{Place, Value, tag};
use super::{Flow, Lowerer};
use crate::ir::{self, Operand};

/// How two values compare. The first three are the tags of `Ordering`.
#[derive(Clone, Copy)]
pub(super) enum Verdict {
    Less,
    Equal,
    Greater,
    /// Unordered; or unequal, when only that is asked.
    Neither,
}

impl Verdict {
    pub fn operand(self) -> Operand {
        tag(self as usize)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Question {
    Equality,
    Order,
}

impl Lowerer {
    pub(super) fn comparison(
        &mut self,
        op: Comparison,
        meaning: &Meaning,
        a: &Expr,
        b: &Expr,
    ) -> Flow<Operand> {
        if let Meaning::Primitive(_) = meaning {
            let op = match op {
                Comparison::Eq => ir::Comparison::Equal,
                Comparison::Ne => ir::Comparison::NotEqual,
                Comparison::Lt => ir::Comparison::Less,
                Comparison::Le => ir::Comparison::LessOrEqual,
                Comparison::Gt => ir::Comparison::Greater,
                Comparison::Ge => ir::Comparison::GreaterOrEqual,
            };
            let (a, b) = (self.operand(a)?, self.operand(b)?);
            return Ok(self.relation(op, a, b));
        }
        let (a, b) = (
            self.place(a, Access::Shared)?,
            self.place(b, Access::Shared)?,
        );
        let question = if matches!(op, Comparison::Eq | Comparison::Ne) {
            Question::Equality
        } else {
            Question::Order
        };
        let verdict = self.verdict(question, Some(meaning), &a, &b)?;
        let is = |expected: Verdict| self.eq(verdict, expected.operand());
        Ok(match op {
            Comparison::Eq => is(Verdict::Equal),
            Comparison::Ne => self.not(is(Verdict::Equal)),
            Comparison::Lt => is(Verdict::Less),
            Comparison::Le => self.or(is(Verdict::Less), is(Verdict::Equal)),
            Comparison::Gt => is(Verdict::Greater),
            Comparison::Ge => self.or(is(Verdict::Greater), is(Verdict::Equal)),
        })
    }

    /// Equality as a constant in a pattern tests it.
    pub(super) fn structurally_equal(&mut self, a: &Place, b: &Place) -> Flow<Operand> {
        let target = self.strip_references(a)?;
        if let Outline::Scalar(_) = self.outline(&target)? {
            let (a, b) = (self.read_scalar(&target)?, self.read_scalar(b)?);
            return Ok(self.eq(a, b));
        }
        let verdict = self.verdict(Question::Equality, None, a, b)?;
        Ok(self.eq(verdict, Verdict::Equal.operand()))
    }

    /// The [`Verdict`] of a `PartialOrd` with this meaning.
    pub(super) fn order_by(&mut self, meaning: &Meaning, a: &Value, b: &Value) -> Flow<Operand> {
        self.verdict(
            Question::Order,
            Some(meaning),
            &a.clone().into(),
            &b.clone().into(),
        )
    }

    /// The [`Verdict`] on two scalars.
    pub(super) fn order(&self, a: Operand, b: Operand) -> Operand {
        let mut last = Verdict::Greater.operand();
        if self.ty(a).is_float() {
            last = self.select(self.gt(a, b), last, Verdict::Neither.operand());
        }
        self.select(
            self.lt(a, b),
            Verdict::Less.operand(),
            self.select(self.eq(a, b), Verdict::Equal.operand(), last),
        )
    }

    /// Compares as `meaning` says, or with none, by structure alone.
    fn verdict(
        &mut self,
        question: Question,
        meaning: Option<&Meaning>,
        a: &Place,
        b: &Place,
    ) -> Flow<Operand> {
        let (a, b) = (self.strip_references(a)?, self.strip_references(b)?);
        let fields_of = |variant: usize| match meaning {
            Some(Meaning::Fieldwise(variants)) => variants.get(variant).map(Vec::as_slice),
            _ => None,
        };
        match (meaning, self.outline(&a)?) {
            (Some(Meaning::Marked(callee)), _) => {
                let answer = self.inline(*callee, vec![a.borrow(), b.borrow()])?;
                self.marked_verdict(question, answer)
            }
            (Some(unavailable @ Meaning::Unavailable(_)), _) => Err(self.cannot_run(unavailable)),
            (Some(&Meaning::Half(format)), _) => {
                let [a, b] = [self.read_scalar(&a)?, self.read_scalar(&b)?]
                    .map(|half| self.widen_half(format, half));
                Ok(self.order(a, b))
            }
            (Some(Meaning::Sampled), _) => {
                let verdict = self.verdict(question, None, &a, &b)?;
                Ok(self.unary(ir::Unary::Doubted, verdict))
            }
            (_, Outline::Scalar(_)) => {
                let (a, b) = (self.read_scalar(&a)?, self.read_scalar(&b)?);
                Ok(self.order(a, b))
            }
            (_, Outline::Record(..)) => self.fields_verdict(question, fields_of(0), &a, &b),
            (_, Outline::Enum(variants)) => {
                let (first, second) = (self.discriminant(&a)?, self.discriminant(&b)?);
                let mut verdict = self.order(first, second);
                for variant in 0..variants.len() {
                    let (Some((applies, a)), Some((_, b))) =
                        (self.as_variant(&a, variant)?, self.as_variant(&b, variant)?)
                    else {
                        continue;
                    };
                    if !matches!(self.outline(&a)?, Outline::Record(_, fields) if fields.is_empty())
                    {
                        let both = self.and(applies, self.eq(first, second));
                        verdict = self.refine(verdict, both, |this| {
                            this.fields_verdict(question, fields_of(variant), &a, &b)
                        })?;
                    }
                }
                Ok(verdict)
            }
            (Some(Meaning::Elementwise(element)), _) => {
                self.elements_verdict(question, Some(element), &a, &b)
            }
            _ => self.elements_verdict(question, None, &a, &b),
        }
    }

    fn marked_verdict(&mut self, question: Question, answer: Value) -> Flow<Operand> {
        let neither = Verdict::Neither.operand();
        if question == Question::Equality {
            return self
                .scalar(answer)
                .map(|equal| self.select(equal, Verdict::Equal.operand(), neither));
        }
        let answer = Place::from(answer);
        if matches!(self.outline(&answer)?, Outline::Enum(variants) if *variants == ORDERING_VARIANTS)
        {
            return self.tag(&answer);
        }
        let verdict = self.on_option(
            &answer,
            |this, ordering| this.tag(&ordering).map(Value::from),
            |_| Ok(neither.into()),
        )?;
        self.scalar(verdict)
    }

    /// `verdict`, or what `next` gives if `undecided`.
    fn refine(
        &mut self,
        verdict: Operand,
        undecided: Operand,
        next: impl FnOnce(&mut Self) -> Flow<Operand>,
    ) -> Flow<Operand> {
        let refined = self.choose(
            undecided,
            |this| next(this).map(Value::from),
            |_| Ok(verdict.into()),
        )?;
        self.scalar(refined)
    }

    fn then_compare(
        &mut self,
        verdict: Operand,
        next: impl FnOnce(&mut Self) -> Flow<Operand>,
    ) -> Flow<Operand> {
        self.refine(verdict, self.eq(verdict, Verdict::Equal.operand()), next)
    }

    fn fields_verdict(
        &mut self,
        question: Question,
        meanings: Option<&[Meaning]>,
        a: &Place,
        b: &Place,
    ) -> Flow<Operand> {
        let Outline::Record(_, names) = self.outline(a)? else {
            return Err(self.unexpected("a struct"));
        };
        (0..names.len()).try_fold(Verdict::Equal.operand(), |verdict, position| {
            let (a, b) = (
                self.part(a, Part::Field(position))?,
                self.part(b, Part::Field(position))?,
            );
            self.then_compare(verdict, |this| {
                this.verdict(question, meanings.and_then(|all| all.get(position)), &a, &b)
            })
        })
    }

    fn elements_verdict(
        &mut self,
        question: Question,
        meaning: Option<&Meaning>,
        a: &Place,
        b: &Place,
    ) -> Flow<Operand> {
        let (first_len, second_len) = (self.len(a)?, self.len(b)?);
        let (by_length, common) = (
            self.order(first_len, second_len),
            self.min(first_len, second_len),
        );
        let verdict = self.variable(
            "",
            if question == Question::Equality {
                by_length
            } else {
                Verdict::Equal.operand()
            },
        )?;
        let step = |this: &mut Self, position| {
            let so_far = this.read_scalar(&verdict)?;
            let (a, b) = (this.element(a, position)?, this.element(b, position)?);
            let next = this.then_compare(so_far, |this| this.verdict(question, meaning, &a, &b))?;
            this.write(&verdict, next)
        };
        self.each_index(common, step)?;
        let verdict = self.read_scalar(&verdict)?;
        Ok(self.select(
            self.eq(verdict, Verdict::Equal.operand()),
            by_length,
            verdict,
        ))
    }
}
