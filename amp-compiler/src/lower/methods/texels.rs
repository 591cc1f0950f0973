//! Reads of a texture's elements.

use amp_core::support::twins::TexelsMethod;

use super::exactly;
use crate::ir::{Action, Address, Expression, Operand, Scalar, Texel, known, usize};
use crate::lower::value::Value;
use crate::lower::{Flow, Lowerer, Stop};

impl Lowerer {
    pub(super) fn texels_method(
        &mut self,
        method: TexelsMethod,
        arguments: Vec<Value>,
    ) -> Flow<Value> {
        let [texels, index] = exactly(arguments);
        match method {
            TexelsMethod::Fetch => self.fetch(texels, index),
            TexelsMethod::Components => self.index_components(&index.into()).map(Value::array),
        }
    }

    fn fetch(&mut self, texels: Value, index: Value) -> Flow<Value> {
        let texels = self.strip_references(&texels.into())?;
        let [first, extent, strides] = self.fields(&texels)?;
        let (extent, strides) = (self.components(&extent)?, self.components(&strides)?);
        let last = |len| self.cast(self.offset(len, -1), Scalar::U32);
        let lasts: Vec<_> = extent.into_iter().map(last).collect();
        let index = self.components(&index.into())?.into_iter().zip(lasts);
        let index: Vec<_> = index
            .map(|(component, last)| self.min(component, last))
            .collect();
        let position = index
            .iter()
            .zip(strides)
            .fold(usize(0), |sum, (&component, stride)| {
                self.add(sum, self.mul(self.cast(component, Scalar::USIZE), stride))
            });
        let first = self.dereference(&first)?;
        let element = self.advance(&first, position);

        let (mut block, value) = self.nested(|this| this.read(&element))?;
        crate::ir::for_each_mut(&mut block, &mut |statement| {
            if let Action::Let(_, expression) = &mut statement.action
                && let Some(texel) = self.as_texel(expression, &index)
            {
                *expression = Expression::Texel(texel.into());
            }
        });
        self.append(block);
        value.ok_or(Stop::Diverged)
    }

    fn as_texel(&self, expression: &Expression, index: &[Operand]) -> Option<Texel> {
        let &Expression::Load(Address::Buffer {
            buffer,
            element,
            offset,
        }) = expression
        else {
            return None;
        };
        self.kernel.borrow().buffers[buffer].image?;
        Some(Texel {
            buffer,
            element,
            index: index.into(),
            offset: known(offset)? as usize,
        })
    }
}
