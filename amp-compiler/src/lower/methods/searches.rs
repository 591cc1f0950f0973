//! The binary searches of slices. They probe the elements that `std` does, and so give its answer
//! among equal elements, or in a slice that is not sorted.

use amp_core::support::twins::SliceMethod;

use super::Hint;
use crate::ir::{Operand, Scalar, usize};
use crate::lower::compare::Verdict;
use crate::lower::value::{Sequence, Value};
use crate::lower::{Flow, Lowerer};

impl Lowerer {
    pub(super) fn search_method(
        &mut self,
        method: SliceMethod,
        hint: Hint<'_>,
        slice: &Sequence,
        arguments: Vec<Value>,
    ) -> Flow<Value> {
        let closure = self.owned(arguments[arguments.len() - 1].clone())?;
        let order = |this: &mut Self, element: Value| match method {
            SliceMethod::BinarySearch => this.order_by(hint.meaning(), &element, &arguments[0]),
            SliceMethod::BinarySearchByKey => {
                let key = this.apply(&closure, [element])?;
                this.order_by(hint.meaning(), &key, &arguments[0])
            }
            SliceMethod::PartitionPoint => {
                let is_before = this.apply_for_scalar(&closure, element)?;
                Ok(this.select(
                    is_before,
                    Verdict::Less.operand(),
                    Verdict::Greater.operand(),
                ))
            }
            _ => {
                let ordering = this.apply(&closure, [element])?;
                this.tag(&ordering.into())
            }
        };
        let outcome = self.choose(
            self.is_zero(slice.len),
            |_| {
                Ok(Value::tuple([
                    usize(0).into(),
                    Verdict::Greater.operand().into(),
                ]))
            },
            |this| this.last_probe(slice, order),
        )?;
        let [position, verdict] = self.fields(&outcome.into())?;
        let (position, verdict) = (self.read_scalar(&position)?, self.read_scalar(&verdict)?);
        let is = |expected: Verdict| self.eq(verdict, expected.operand());
        let gap = self.add(position, self.cast(is(Verdict::Less), Scalar::USIZE));
        // It is never more, but the analysis cannot tell.
        let gap = self.min(gap, slice.len);
        Ok(match method {
            SliceMethod::PartitionPoint => gap.into(),
            _ => self.ok_if(is(Verdict::Equal), position.into(), gap.into()),
        })
    }

    /// The position at which the search of a slice with some elements ends, and its [`Verdict`].
    fn last_probe(
        &mut self,
        slice: &Sequence,
        mut order: impl FnMut(&mut Self, Value) -> Flow<Operand>,
    ) -> Flow<Value> {
        let last = self.offset(slice.len, -1);
        let mut probe = |this: &mut Self, position| {
            // It is never more, but the analysis cannot tell.
            let position = this.min(position, last);
            let verdict = order(this, this.advance(&slice.first, position).borrow())?;
            Ok((position, verdict))
        };
        let (base, size) = (
            self.variable("base", usize(0))?,
            self.variable("size", slice.len)?,
        );
        self.repeat(|this, exit| {
            let (start, len) = (this.read_scalar(&base)?, this.read_scalar(&size)?);
            this.when(this.le(len, usize(1)), |this| this.leave(exit, Value::UNIT))?;
            let half = this.div(len, usize(2));
            let (middle, verdict) = probe(this, this.add(start, half))?;
            let is_past = this.eq(verdict, Verdict::Greater.operand());
            this.write(&base, this.select(is_past, start, middle))?;
            this.write(&size, this.sub(len, half))
        })?;
        let base = self.read_scalar(&base)?;
        let (position, verdict) = probe(self, base)?;
        Ok(Value::tuple([position.into(), verdict.into()]))
    }
}
