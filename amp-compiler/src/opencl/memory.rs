//! Parameters, buffers, variables and tables: each is declared when it is first used.

use super::Argument;
use super::scalars::{literal, stored_type_name, type_name};
use super::writer::Writer;
use crate::ir::{
    Address, BufferId, Constant, ParameterId, Scalar, TableId, VariableId, WordAddress,
};
use crate::schedule::{WIDEST, WORD};

/// A larger table goes in a buffer: GPUs read constant memory one address at a time.
const MAX_INLINE_TABLE_BYTES: usize = 64;

/// Half of the constant memory that every device has.
const MAX_INLINE_BYTES: usize = 32 << 10;

/// Something that has to be declared.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Declared {
    Parameter(ParameterId),
    Buffer(BufferId),
    Image(BufferId),
    Variable(VariableId),
    Table(TableId),
}

impl Writer<'_> {
    /// The identifier of `what`. The first time, `declare` is told it.
    pub(super) fn name_of(
        &mut self,
        what: Declared,
        text: &str,
        declare: impl FnOnce(&mut Self, &str),
    ) -> String {
        if let Some(name) = self.declared.get(&what) {
            return name.clone();
        }
        let name = self.namer.name(text);
        declare(self, &name);
        self.declared.insert(what, name.clone());
        name
    }

    pub(super) fn parameter(&mut self, id: ParameterId) -> String {
        let parameter = &self.kernel.parameters[id];
        self.name_of(Declared::Parameter(id), &parameter.name, |writer, name| {
            writer.argument(Argument::Scalars, "const amp_scalars scalars".into());
            writer.scalars.push((id, parameter.ty));
            writer.local(format!(
                "const {} {name} = scalars.{name};",
                type_name(parameter.ty)
            ));
        })
    }

    fn buffer(&mut self, id: BufferId) -> String {
        let (buffer, space) = (&self.kernel.buffers[id], self.space(id));
        self.name_of(Declared::Buffer(id), &buffer.name, |writer, name| {
            let pointee = stored_type_name(buffer.scalar.unwrap_or(Scalar::U8));
            if let Some(memory) = buffer.tile {
                let bytes = memory.len.saturating_mul(buffer.element_size);
                let bytes = bytes.max(1).div_ceil(WORD).saturating_mul(WORD);
                let len = bytes.div_ceil(buffer.scalar.map_or(1, Scalar::size));
                writer.local(format!(
                    "local {pointee} {name}[{len}] __attribute__((aligned({WIDEST})));"
                ));
                return writer.count_tile(bytes);
            }
            // `restrict` would let a driver keep values in registers across barriers and fences.
            let is_private = !(buffer.writable && writer.orders_buffers);
            let qualifier = if is_private { "restrict " } else { "" };
            writer.argument(
                Argument::Buffer(id),
                format!("{space} {pointee} *{qualifier}{name}"),
            );
        })
    }

    pub(super) fn space(&self, id: BufferId) -> &'static str {
        if self.kernel.buffers[id].tile.is_some() {
            "local"
        } else if self.kernel.buffers[id].writable {
            "global"
        } else {
            "global const"
        }
    }

    fn variable(&mut self, id: VariableId) -> String {
        let variable = &self.kernel.variables[id];
        self.name_of(Declared::Variable(id), &variable.name, |writer, name| {
            // Drivers' optimisers may treat any use of an unset value as unreachable.
            let declaration = match variable.len {
                None => format!("{} {name} = 0;", type_name(variable.ty)),
                Some(len) => format!(
                    "{} {name}[{}] = {{0}};",
                    stored_type_name(variable.ty),
                    len.max(1)
                ),
            };
            writer.local(declaration);
            writer.count_private(variable.ty.size().saturating_mul(variable.len.unwrap_or(1)));
        })
    }

    /// Its entries are unsigned integers, because not every float can be a C constant.
    fn table(&mut self, id: TableId) -> String {
        let table = &self.kernel.tables[id];
        self.name_of(Declared::Table(id), "table", |writer, name| {
            let (size, ty) = (table.ty.size(), table.ty.unsigned());
            let (bytes, entry) = (size * table.entries.len(), type_name(ty));
            if bytes <= MAX_INLINE_TABLE_BYTES && writer.inline_bytes + bytes <= MAX_INLINE_BYTES {
                writer.inline_bytes += bytes.next_multiple_of(size_of::<u64>());
                let entries = table.entries.iter();
                let entries: Vec<_> = entries
                    .map(|&bits| literal(Constant::from_bits(ty, bits)))
                    .collect();
                writer.local(format!(
                    "constant {entry} {name}[] = {{{}}};",
                    entries.join(", ")
                ));
                return;
            }
            writer.argument(
                Argument::Tables,
                "global const uchar *restrict tables".into(),
            );
            let start = writer.tables.len().next_multiple_of(size);
            writer.tables.resize(start, 0);
            for bits in &table.entries {
                writer.tables.extend(&bits.to_le_bytes()[..size]);
            }
            let pointer = format!("global const {entry} *");
            writer.local(format!("{pointer}{name} = ({pointer})(tables + {start});"));
        })
    }

    /// An lvalue for the `ty` at `address`.
    pub(super) fn place(&mut self, address: Address, ty: Scalar) -> String {
        match address {
            Address::Variable(id, None) => self.variable(id),
            Address::Variable(id, Some(index)) => {
                format!("{}[{}]", self.variable(id), self.operand(index))
            }
            Address::Table(id, index) => format!("{}[{}]", self.table(id), self.operand(index)),
            Address::Buffer {
                buffer: id,
                element,
                offset,
            } => {
                let buffer = &self.kernel.buffers[id];
                let (name, element) = (self.buffer(id), self.operand(element));
                if buffer.scalar.is_some() {
                    return format!("{name}[{element}]");
                }
                let (size, offset) = (buffer.element_size, self.operand(offset));
                let (space, pointee) = (self.space(id), stored_type_name(ty));
                format!("*({space} {pointee} *)({name} + {element} * {size} + {offset})")
            }
        }
    }

    pub(super) fn load(&mut self, address: Address, ty: Scalar) -> String {
        let place = self.place(address, ty);
        match address {
            Address::Table(..) if ty.is_float() || ty.is_signed() => {
                format!("as_{}({place})", type_name(ty))
            }
            _ => place,
        }
    }

    /// An lvalue for the `vector` at `address`.
    pub(super) fn words(&mut self, address: WordAddress, vector: &str) -> String {
        let (name, space) = (self.buffer(address.buffer), self.space(address.buffer));
        let byte = self.operand(address.byte);
        format!("*({space} {vector} *)(({space} uchar *){name} + {byte})")
    }
}

/// The type that holds one, two or four words.
pub(super) fn vector_of(words: usize) -> String {
    match words {
        1 => "uint".to_owned(),
        _ => format!("uint{words}"),
    }
}
