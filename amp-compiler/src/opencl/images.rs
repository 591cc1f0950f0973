//! Reads of images.

use super::Argument;
use super::memory::Declared;
use super::scalars::type_name;
use super::writer::Writer;
use crate::ir::{Scalar, Texel};

impl Writer<'_> {
    /// The `ty` that `texel` names, from the image if the launch has one.
    pub(super) fn texel(&mut self, texel: &Texel, ty: Scalar) -> String {
        let buffer = &self.kernel.buffers[texel.buffer];
        let Some(format) = buffer.image.filter(|_| self.target.images) else {
            return self.load(texel.address(), ty);
        };
        let image = self.name_of(
            Declared::Image(texel.buffer),
            &buffer.name,
            |writer, name| {
                let declaration = format!("read_only image{}d_t {name}", format.rank);
                writer.argument(Argument::Image(texel.buffer), declaration);
            },
        );
        let index: Vec<_> = texel.index.iter().rev().map(|&x| self.operand(x)).collect();
        let index = match &index[..] {
            [x] => format!("(int){x}"),
            [x, y] => format!("(int2)({x}, {y})"),
            all => format!("(int4)({}, 0)", all.join(", ")),
        };
        // The scalars of one texel follow each other, and share a read.
        let read = format!("read_imageui({image}, {index})");
        let channels = match self.last_texel.take_if(|(last, _)| *last == read) {
            Some((_, name)) => name,
            None => {
                let name = self.namer.name("");
                self.line(format!("const uint4 {name} = {read};"));
                name
            }
        };
        self.last_texel = Some((read, channels.clone()));
        let (first, name) = (texel.offset / format.channel_bytes, type_name(ty));
        match ty.size() {
            8 => format!("as_{name}({channels}.s{first}{})", first + 1),
            _ if ty == Scalar::Bool => format!("{channels}.s{first} != 0u"),
            _ => format!(
                "as_{name}(({}){channels}.s{first})",
                type_name(ty.unsigned())
            ),
        }
    }
}
