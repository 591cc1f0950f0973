//! Notes the references into shared memory that the closure on the host makes, and those that it
//! could not soundly hold.
//!
//! A subscript puts a [`Loan`] in the place that it gives, and whatever is derived from that place
//! shares it. So the reference may be alive for as long as lowering still has any of them.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use super::builder::Builder;
use super::expressions::Access;
use super::memory::Memory;
use super::value::{Place, tag};
use crate::ir::{Action, Block, BufferId, Operand};

#[derive(Clone, Debug, Default)]
pub(super) struct Loan(#[expect(dead_code, reason = "only its count is read")] Option<Rc<()>>);

/// Two places are the same whoever has borrowed them.
impl PartialEq for Loan {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Default)]
pub(super) struct Loans(RefCell<Vec<(Weak<()>, BufferId, Access)>>);

impl Loans {
    fn take_out(&self, buffer: BufferId, access: Access) -> Loan {
        let token = Rc::new(());
        self.0
            .borrow_mut()
            .push((Rc::downgrade(&token), buffer, access));
        Loan(Some(token))
    }

    /// The buffers that references may still point into.
    pub fn alive(&self) -> Vec<(BufferId, Access)> {
        let mut loans = self.0.borrow_mut();
        loans.retain(|(token, ..)| token.strong_count() > 0);
        loans
            .iter()
            .map(|&(_, buffer, access)| (buffer, access))
            .collect()
    }
}

impl Builder {
    /// Notes that the host's closure makes a reference to `len` elements from `first`.
    pub fn lend(&self, first: &mut Place, len: Operand, access: Access) {
        match first {
            Place::Either(chosen, options) => {
                for (position, option) in options.iter_mut().enumerate() {
                    let outer = self.swap_block(Block::new());
                    self.lend(option, len, access);
                    let then = self.swap_block(outer);
                    if !then.is_empty() {
                        self.push(Action::If {
                            condition: self.eq(*chosen, tag(position)),
                            then,
                            otherwise: Block::new(),
                        });
                    }
                }
            }
            Place::Memory(memory)
                if !memory.region.nested
                    && let Some(id) = self.writable_buffer(memory) =>
            {
                self.push_lend(memory, len, access);
                let buffer = &mut self.kernel.borrow_mut().buffers[id];
                // The borrow checker does not know that two handles can be on the same tile memory.
                let clashes =
                    |&(other, held): &_| other == id && [held, access].contains(&Access::Mutable);
                buffer.is_held |= buffer.tile.is_some() && self.loans.alive().iter().any(clashes);
                memory.region.loan = self.loans.take_out(id, access);
            }
            _ => {}
        }
    }

    /// Keeps other host threads from the `len` elements that start with the one that `first` is in.
    pub fn push_lend(&self, first: &Memory, len: Operand, access: Access) {
        let Some(buffer) = self.writable_buffer(first) else {
            return;
        };
        let (start, len) = match first.reinterpretation() {
            Some(how) => self.covering_elements(how, first, len),
            None => (first.element, len),
        };
        self.push(Action::Lend {
            buffer,
            start,
            len,
            is_mutable: access == Access::Mutable,
        });
    }
}
