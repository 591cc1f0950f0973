//! Runs several neighbouring items in one work-item, which moves their elements up to 16 bytes at
//! a time.
//!
//! Each wide stream gets a *window*: variables that hold its elements as 32-bit words. The windows
//! are filled, the items run one after another against them, and those that changed are written
//! back. A work-item whose windows would not lie wholly inside its row and its streams' ranges
//! runs its items the ordinary way instead.

use std::collections::BTreeSet;

use super::deal::{Dealer, Row};
use super::words::{extract, join, parts};
use crate::ir::{
    self, Action, Address, Binary, BufferId, Builder, Comparison, Operand, Scalar, ValueId,
    VariableId, WordAddress, boolean, usize, word,
};
use crate::schedule::{Quantity, Transfer, WORD, transfer_bytes};

/// Runs the `lanes` items of one piece of a row.
pub(super) fn piece(
    dealer: &Dealer<'_>,
    builder: &mut Builder,
    row: &Row,
    piece: Operand,
    lanes: usize,
) {
    // Pieces are cut where the first stream is aligned, so a row's first may start before it.
    let lead = builder.binary(Binary::And, row.starts[0], usize(lanes - 1));
    let aligned = builder.binary(Binary::Multiply, piece, usize(lanes));
    let first = builder.binary(Binary::Subtract, aligned, lead);

    let mut fits = builder.compare(Comparison::Less, first, dealer.get(Quantity::WideColumns));
    let mut elements = Vec::new();
    for (stream, description) in dealer.schedule.streams.iter().enumerate() {
        let element = builder.binary(Binary::Add, row.starts[stream], first);
        elements.push(element);
        if description.transfer != Transfer::Scalar {
            let above = builder.binary(
                Binary::Subtract,
                element,
                dealer.get(Quantity::Lowest { stream }),
            );
            let inside = builder.compare(
                Comparison::Less,
                above,
                dealer.get(Quantity::Room { stream }),
            );
            fits = builder.binary(Binary::And, fits, inside);
        }
    }
    let wide = builder.nested(|builder| wide_items(dealer, builder, row, first, &elements, lanes));
    let edge = builder.nested(|builder| {
        let start = builder.binary(Binary::SaturatingSubtract, aligned, lead);
        let end = builder.binary(Binary::Add, first, usize(lanes));
        dealer.scalar_items(builder, row, start, end);
    });
    builder.branch(fits, wide, edge);
}

fn wide_items(
    dealer: &Dealer<'_>,
    builder: &mut Builder,
    row: &Row,
    first: Operand,
    elements: &[Operand],
    lanes: usize,
) {
    let open = |(stream, &element)| Window::open(dealer, builder, stream, element, lanes);
    let windows: Vec<_> = elements.iter().enumerate().map(open).collect();
    for lane in 0..lanes {
        let column = builder.binary(Binary::Add, first, usize(lane));
        dealer.item(
            builder,
            row,
            column,
            |builder, stream, action| match &windows[stream] {
                Some(window) => window.access(builder, lane, &action),
                None => builder.push(action),
            },
        );
    }
    for window in windows.iter().flatten().filter(|window| window.is_written) {
        window.write_back(builder);
    }
}

/// The offset in its element of the scalar that a stream's load or store names.
fn field(action: &Action) -> usize {
    match action.address() {
        Some(Address::Buffer {
            offset: Operand::Constant(offset),
            ..
        }) => offset.bits() as usize,
        _ => unreachable!("only accesses to buffers at constant offsets are put in streams"),
    }
}

/// One stream's elements for all the lanes.
struct Window {
    buffer: BufferId,
    element_size: usize,
    /// Where it starts in the buffer.
    byte: Operand,
    words: Vec<VariableId>,
    /// For each word, the bits that need not be fetched before it is written back.
    known: Vec<VariableId>,
    is_written: bool,
    changed: VariableId,
}

impl Window {
    fn open(
        dealer: &Dealer<'_>,
        builder: &mut Builder,
        stream: usize,
        element: Operand,
        lanes: usize,
    ) -> Option<Self> {
        let description = &dealer.schedule.streams[stream];
        if description.transfer == Transfer::Scalar {
            return None;
        }
        let buffer = builder.kernel.buffers[description.buffer].clone();
        let len = lanes * buffer.element_size / WORD;
        let (mut is_read, mut stored_bytes) = (false, BTreeSet::new());
        for (position, statement) in ir::statements(&dealer.body).enumerate() {
            match statement.action {
                _ if !description.accesses.contains(&position) => {}
                Action::Store(_, value) => {
                    let start = field(&statement.action);
                    stored_bytes.extend(start..start + builder.kernel.type_of(value).size());
                }
                _ => is_read = true,
            }
        }
        let window = Self {
            buffer: description.buffer,
            element_size: buffer.element_size,
            byte: builder.binary(Binary::Multiply, element, usize(buffer.element_size)),
            words: (0..len)
                .map(|_| builder.variable(&buffer.name, Scalar::U32))
                .collect(),
            known: (0..len)
                .map(|_| builder.variable("known bits", Scalar::U32))
                .collect(),
            is_written: !stored_bytes.is_empty(),
            changed: builder.variable("changed", Scalar::Bool),
        };
        let contents = match description.transfer {
            Transfer::Shifted => window.fetch_shifted(builder),
            _ if is_read => window.fetch(builder, window.byte, len),
            _ => vec![word(0); len],
        };
        let is_padding = |byte: usize| {
            stored_bytes.len() == buffer.data_size
                && !stored_bytes.contains(&(byte % buffer.element_size))
        };
        for (k, contents) in contents.into_iter().enumerate() {
            let known =
                std::array::from_fn(|b| 0xff * u8::from(is_read || is_padding(k * WORD + b)));
            builder.store(window.words[k], contents);
            builder.store(window.known[k], word(u32::from_le_bytes(known)));
        }
        builder.store(window.changed, boolean(false));
        Some(window)
    }

    fn words_in_transfer(&self) -> usize {
        transfer_bytes(self.words.len() * WORD) / WORD
    }

    fn address(&self, builder: &mut Builder, start: Operand, word: usize) -> WordAddress {
        let byte = builder.binary(Binary::Add, start, usize(word * WORD));
        WordAddress {
            buffer: self.buffer,
            byte,
        }
    }

    fn fetch(&self, builder: &mut Builder, start: Operand, len: usize) -> Vec<Operand> {
        let values: Vec<ValueId> = (0..len).map(|_| builder.value(Scalar::U32)).collect();
        for (k, transfer) in values.chunks(self.words_in_transfer()).enumerate() {
            let address = self.address(builder, start, k * transfer.len());
            builder.push(Action::LoadWords(transfer.to_vec(), address));
        }
        values.into_iter().map(Operand::from).collect()
    }

    /// Fetches the aligned transfers around the window, and shifts them into place. The shift is a
    /// run-time value, so that one variant serves every misalignment.
    fn fetch_shifted(&self, builder: &mut Builder) -> Vec<Operand> {
        let extra = self.words_in_transfer();
        let shift = builder.binary(Binary::And, self.byte, usize(extra * WORD - 1));
        let start = builder.binary(Binary::Subtract, self.byte, shift);
        let shift = builder.cast(shift, Scalar::U32);
        let mut words = self.fetch(builder, start, self.words.len() + extra);
        let can_shift_by = |bytes: usize| !self.element_size.is_multiple_of(2 * bytes);
        for step in [2, 1]
            .into_iter()
            .filter(|&step| step < extra && can_shift_by(step * WORD))
        {
            let bit = builder.binary(Binary::And, shift, word((step * WORD) as u32));
            let moves = builder.compare(Comparison::NotEqual, bit, word(0));
            let moved = |pair: &[Operand]| builder.select(moves, pair[step], pair[0]);
            words = words.windows(step + 1).map(moved).collect();
        }
        if !self.element_size.is_multiple_of(WORD) {
            let bytes = builder.binary(Binary::And, shift, word(WORD as u32 - 1));
            let bits = builder.binary(Binary::Multiply, bytes, word(8));
            let funnel = |pair: &[Operand]| {
                let both = join(builder, pair[0], pair[1]);
                let shifted = builder.binary(Binary::ShiftRight, both, bits);
                builder.cast(shifted, Scalar::U32)
            };
            words = words.windows(2).map(funnel).collect();
        }
        words.truncate(self.words.len());
        words
    }

    /// Does one lane's load or store.
    fn access(&self, builder: &mut Builder, lane: usize, action: &Action) {
        let byte = lane * self.element_size + field(action);
        let (index, shift) = (byte / WORD, (byte % WORD * 8) as u32);
        match *action {
            Action::Let(value, _) => {
                let ty = builder.kernel.values[value].ty;
                let words = self.words[index..][..ty.size().div_ceil(WORD)].iter();
                let words = Vec::from_iter(words.map(|&word| builder.load(word)));
                let expression = extract(builder, &words, shift, ty);
                builder.push(Action::Let(value, expression));
            }
            Action::Store(_, value) => self.insert(builder, index, shift, value),
            _ => {}
        }
    }

    fn insert(&self, builder: &mut Builder, index: usize, shift: u32, value: Operand) {
        let ty = builder.kernel.type_of(value);
        let mask = u32::MAX >> (32 - ty.bits().min(32)) << shift;
        for (k, part) in parts(builder, value, shift).into_iter().enumerate() {
            let old = builder.load(self.words[index + k]);
            let others = builder.binary(Binary::And, old, word(!mask));
            let new = builder.binary(Binary::Or, others, part);
            builder.store(self.words[index + k], new);
            let known = builder.load(self.known[index + k]);
            let known = builder.binary(Binary::Or, known, word(mask));
            builder.store(self.known[index + k], known);
        }
        builder.store(self.changed, boolean(true));
    }

    /// Where every item stores, or none does, the tests here fold away.
    fn write_back(&self, builder: &mut Builder) {
        let changed = builder.load(self.changed);
        builder.when(changed, |builder| {
            let known: Vec<_> = self
                .known
                .iter()
                .map(|&known| builder.load(known))
                .collect();
            let all = known.iter().fold(word(!0), |all, &known| {
                builder.binary(Binary::And, all, known)
            });
            let has_gaps = builder.compare(Comparison::NotEqual, all, word(!0));
            builder.when(has_gaps, |builder| {
                let old = self.fetch(builder, self.byte, self.words.len());
                for ((&variable, known), old) in self.words.iter().zip(known).zip(old) {
                    let unknown = builder.binary(Binary::Xor, known, word(!0));
                    let (kept, new) = (
                        builder.binary(Binary::And, old, unknown),
                        builder.load(variable),
                    );
                    let merged = builder.binary(Binary::Or, kept, new);
                    builder.store(variable, merged);
                }
            });
            for (k, transfer) in self.words.chunks(self.words_in_transfer()).enumerate() {
                let words = transfer
                    .iter()
                    .map(|&variable| builder.load(variable))
                    .collect();
                let address = self.address(builder, self.byte, k * transfer.len());
                builder.push(Action::StoreWords(address, words));
            }
        });
    }
}
