//! Merges accesses that are a known distance apart: equal ones into one, and neighbours into
//! aligned transfers of up to 16 bytes.

use std::collections::{BTreeMap, HashMap};
use std::mem;
use std::ops::Range;

use crate::analysis::{Access, Survey};
use crate::ir::{
    self, Action, Address, Binary, Block, BufferId, Builder, Building, Expression, Kernel, Memory,
    Operand, Outline, Scalar, Statement, WordAddress, usize, word,
};
use crate::passes::words::{extract, parts};
use crate::schedule::{Sizes, WIDEST, WORD};

pub(super) fn merge_accesses(kernel: Kernel, survey: &Survey, sizes: &Sizes) -> Kernel {
    let (builder, body) = Builder::new(kernel);
    let mut merger = Merger {
        outline: Outline::of(&body),
        builder,
        survey,
        sizes,
        stored: Vec::new(),
    };
    for statement in ir::statements(&body) {
        if let Action::Store(Address::Buffer { buffer, .. }, _)
        | Action::Atomic(ir::Atomic {
            address: Address::Buffer { buffer, .. },
            ..
        }) = statement.action
        {
            merger.stored.push(buffer);
        }
    }
    merger.block(body, 0);
    merger.builder.kernel
}

/// Loads, or stores, of one block that are a known distance apart and can change places.
struct Family<'a> {
    /// The first, from whose element the others are counted.
    leader: &'a Access,
    element: Operand,
    is_store: bool,
    /// The type at each byte, counted from where the leader's symbols put it.
    scalars: BTreeMap<i128, Scalar>,
    /// The position of the last.
    last: usize,
    /// What has been loaded from each byte, or is to be stored there.
    values: BTreeMap<i128, Operand>,
    /// The words that have been loaded.
    words: HashMap<i128, Operand>,
}

struct Merger<'a> {
    builder: Builder,
    outline: Outline,
    survey: &'a Survey,
    sizes: &'a Sizes,
    stored: Vec<BufferId>,
}

impl Building for Merger<'_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

impl<'a> Merger<'a> {
    fn element_size(&self, family: &Family<'_>) -> i128 {
        self.builder.kernel.buffers[family.leader.buffer].element_size as i128
    }

    /// The families of a block, and for each member its family and its byte.
    fn families(
        &self,
        block: &Block,
        mut position: usize,
    ) -> (Vec<Family<'a>>, HashMap<usize, (usize, i128)>) {
        let (mut families, mut members) = (Vec::<Family<'_>>::new(), HashMap::new());
        let mut open = Vec::<usize>::new();
        for Statement { action, .. } in block {
            let span = self.outline.span(position);
            let access = self
                .survey
                .access_at(position)
                .filter(|access| access.has_constant_offset);
            let is_store = matches!(action, Action::Store(..));
            let joins = |family: &Family<'_>| {
                access.is_some_and(|access| {
                    access.buffer == family.leader.buffer
                        && access.element.keeps_step_with(&family.leader.element)
                }) && family.is_store == is_store
            };
            open.retain(|&index| {
                let (family, buffer) = (&families[index], families[index].leader.buffer);
                match action.address() {
                    _ if joins(family) => true,
                    _ if !family.is_store => {
                        !self.stored.contains(&buffer)
                            || !self.outline.stores(Memory::Buffer(buffer), span.clone())
                    }
                    Some(&address) => Memory::at(address) != Some(Memory::Buffer(buffer)),
                    None => matches!(
                        action,
                        Action::Let(..) | Action::Check(Operand::Value(_), _)
                    ),
                }
            });
            if let (
                Some(access),
                Some(&Address::Buffer {
                    element,
                    offset: Operand::Constant(offset),
                    ..
                }),
            ) = (access, action.address())
            {
                let index = open
                    .iter()
                    .copied()
                    .find(|&index| joins(&families[index]))
                    .unwrap_or_else(|| {
                        open.push(families.len());
                        let (scalars, values, words) = Default::default();
                        families.push(Family {
                            leader: access,
                            element,
                            is_store,
                            scalars,
                            last: position,
                            values,
                            words,
                        });
                        families.len() - 1
                    });
                let byte = access.element.constant * self.element_size(&families[index])
                    + i128::from(offset.bits());
                let scalar = match *action {
                    Action::Store(_, value) => value,
                    _ => (*action.results()[0]).into(),
                };
                families[index]
                    .scalars
                    .insert(byte, self.builder.kernel.type_of(scalar));
                families[index].last = position;
                members.insert(position, (index, byte));
            }
            position = span.end;
        }
        (families, members)
    }

    fn block(&mut self, block: Block, mut position: usize) {
        let (mut families, members) = self.families(&block, position);
        for mut statement in block {
            self.builder.location = statement.location.clone();
            match (members.get(&position), &mut statement.action) {
                (Some(&(index, byte)), Action::Let(value, _)) => {
                    let (value, loaded) = (*value, self.load(&mut families[index], byte));
                    self.builder.push(Action::Let(
                        value,
                        Expression::same_as(loaded, self.builder.kernel.values[value].ty),
                    ));
                }
                (Some(&(index, byte)), Action::Store(_, value)) => {
                    families[index].values.insert(byte, *value);
                    if families[index].last == position {
                        self.store_all(&mut families[index]);
                    }
                }
                (_, action) => {
                    let starts = self.outline.starts(action, position);
                    for (inner, start) in action.blocks_mut().into_iter().zip(starts) {
                        *inner = self.nested(|this| this.block(mem::take(inner), start));
                    }
                    self.builder.kernel.body.push(statement);
                }
            }
            position = self.outline.span(position).end;
        }
    }

    /// The bytes of the best transfer that has the scalar at `byte` and another, if there is one.
    fn window(&self, family: &Family<'_>, byte: i128) -> Option<Range<i128>> {
        let (leader, size) = (family.leader, self.element_size(family));
        let buffer = &self.builder.kernel.buffers[leader.buffer];
        let zeros = leader.element.common_zeros() + size.trailing_zeros();
        let widest = if self.sizes.aligned_buffers || buffer.tile.is_some() {
            WIDEST.min(1 << zeros.min(8))
        } else {
            0
        };
        let is_stored = self.stored.contains(&leader.buffer);
        // C lets a lone `uint` be reordered with the 16-bit numbers that it overlaps.
        let narrowest = if is_stored && family.scalars.values().any(|ty| ty.size() == 2) {
            2 * WORD
        } else {
            WORD
        };

        let allowed = self
            .sizes
            .touched
            .get(leader.buffer.index())
            .cloned()
            .or(buffer.tile.map(|memory| 0..memory.len))?;
        let origin = leader.element.constant;
        let readable = (allowed.start as i128 - leader.range.low + origin) * size
            ..(allowed.end as i128 - leader.range.high + origin) * size;
        let widths = [WORD, 2 * WORD, WIDEST]
            .into_iter()
            .filter(|width| (narrowest..=widest).contains(width));
        let windows = widths.filter_map(|width| {
            let start = byte - byte.rem_euclid(width as i128);
            let window = start..start + width as i128;
            let inside = family.scalars.range(window.clone());
            let (count, used) = inside.fold((0, 0), |(count, used), (_, ty)| {
                (count + 1, used + ty.size())
            });
            let may_have_gaps = !family.is_store
                && (!is_stored || buffer.tile.is_some())
                && readable.start <= window.start
                && window.end <= readable.end;
            (count > 1 && used <= width && (used == width || may_have_gaps))
                .then_some((count, window))
        });
        // Of those with the most scalars, the narrowest.
        windows
            .rev()
            .max_by_key(|&(count, _)| count)
            .map(|(_, window)| window)
    }

    fn address(&mut self, family: &Family<'_>, byte: i128) -> Address {
        let size = self.element_size(family);
        let element = self.builder.offset(
            family.element,
            byte.div_euclid(size) - family.leader.element.constant,
        );
        Address::Buffer {
            buffer: family.leader.buffer,
            element,
            offset: usize(byte.rem_euclid(size) as usize),
        }
    }

    fn word_address(&mut self, family: &Family<'_>, byte: i128) -> WordAddress {
        let size = self.element_size(family);
        let leader = self
            .builder
            .binary(Binary::Multiply, family.element, usize(size as usize));
        WordAddress {
            buffer: family.leader.buffer,
            byte: self
                .builder
                .offset(leader, byte - family.leader.element.constant * size),
        }
    }

    fn load(&mut self, family: &mut Family<'_>, byte: i128) -> Operand {
        if let Some(&loaded) = family.values.get(&byte) {
            return loaded;
        }
        let (ty, shift) = (family.scalars[&byte], byte.rem_euclid(WORD as i128));
        if !family.words.contains_key(&(byte - shift))
            && let Some(window) = self.window(family, byte)
        {
            let starts = Vec::from_iter(window.clone().step_by(WORD));
            let values = Vec::from_iter(starts.iter().map(|_| self.builder.value(Scalar::U32)));
            family.words.extend(
                starts
                    .into_iter()
                    .zip(values.iter().copied().map(Operand::from)),
            );
            let address = self.word_address(family, window.start);
            self.builder.push(Action::LoadWords(values, address));
        }
        let starts = (byte - shift..byte + ty.size() as i128).step_by(WORD);
        let expression = match starts
            .map(|start| family.words.get(&start).copied())
            .collect::<Option<Vec<_>>>()
        {
            Some(words) => extract(&mut self.builder, &words, 8 * shift as u32, ty),
            None => Expression::Load(self.address(family, byte)),
        };
        *family
            .values
            .entry(byte)
            .or_insert(self.builder.define(expression, ty))
    }

    fn store_all(&mut self, family: &mut Family<'_>) {
        let mut values = mem::take(&mut family.values);
        while let Some((&byte, &value)) = values.first_key_value() {
            let Some(window) = self.window(family, byte) else {
                let address = self.address(family, byte);
                self.builder.push(Action::Store(address, value));
                values.remove(&byte);
                continue;
            };
            let later = values.split_off(&window.end);
            let mut words = vec![word(0); (window.end - window.start) as usize / WORD];
            for (byte, value) in mem::replace(&mut values, later) {
                let inside = (byte - window.start) as usize;
                for (word, part) in words[inside / WORD..].iter_mut().zip(parts(
                    &mut self.builder,
                    value,
                    8 * (inside % WORD) as u32,
                )) {
                    *word = self.builder.binary(Binary::Or, *word, part);
                }
            }
            let address = self.word_address(family, window.start);
            self.builder.push(Action::StoreWords(address, words));
        }
    }
}
