//! Notices references into shared memory that the closure on the host could not soundly hold.
//!
//! A subscript puts a [`Loan`] in the place that it gives, and whatever is derived from that place
//! shares it. So the reference may be alive for as long as lowering still has any of them.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use super::expressions::Access;
use crate::ir::BufferId;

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
    pub fn take_out(&self, buffer: BufferId, access: Access) -> Loan {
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
