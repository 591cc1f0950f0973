//! What the host can do to run the closure that rustc compiled faster.

use crate::analysis::{Access, Analysis};
use crate::ir::{self, Action, AtomicOp, Constant, Kernel, MessageId};

/// Elements this many bytes apart share no cache line.
const CACHE_LINE: u64 = 64;

/// How a launch runs on the host.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HostPlan {
    /// The checks that may fail, whether or not arithmetic is checked for overflow.
    pub open_checks: Vec<MessageId>,
    /// The buffers of which a thread can change a copy of its own.
    pub totals: Vec<Total>,
    /// Whether an item's neighbour in the next row uses the same cache lines, and that in its own
    /// row does not.
    pub wants_blocks: bool,
}

/// A buffer of numbers that only one kind of atomic changes, with no result used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Total {
    /// Its position among the launch's buffers.
    pub buffer: usize,
    /// How it changes.
    pub op: AtomicOp,
    /// The operand that changes nothing.
    pub identity: Constant,
}

impl HostPlan {
    /// `analysis` must be of `kernel` without overflow checks, and `buffers` of those are the launch's.
    pub(crate) fn of(kernel: &Kernel, analysis: &Analysis, buffers: usize) -> Self {
        let actions = Vec::from_iter(ir::actions(&kernel.body));
        let open_checks = analysis
            .reports
            .iter()
            .filter_map(|&position| match actions[position] {
                Action::Check(_, record) => Some(record.message),
                _ => None,
            });
        let crosses_lines = |access: &Access| {
            let size = kernel.buffers[access.buffer].element_size as u64;
            let bytes = |dimension| {
                access
                    .element
                    .stride(dimension)
                    .unsigned_abs()
                    .saturating_mul(size)
            };
            bytes(kernel.rank - 1) >= CACHE_LINE && bytes(kernel.rank - 2) < CACHE_LINE
        };
        Self {
            open_checks: open_checks.collect(),
            totals: totals(kernel, &actions, &analysis.accesses, buffers),
            wants_blocks: kernel.rank > 1 && analysis.accesses.iter().any(crosses_lines),
        }
    }
}

fn totals(kernel: &Kernel, actions: &[&Action], accesses: &[Access], buffers: usize) -> Vec<Total> {
    if !actions
        .iter()
        .any(|action| matches!(action, Action::Atomic(_)))
    {
        return Vec::new();
    }
    let used = ir::used_operands(&kernel.body);
    let unseen_change = |access: &Access| match actions[access.position] {
        Action::Atomic(atomic)
            if atomic.expected.is_none() && !used.contains(&atomic.result.into()) =>
        {
            Some(atomic.op)
        }
        _ => None,
    };
    let total = |(id, buffer): (ir::BufferId, &ir::Buffer)| {
        let mut changes = accesses
            .iter()
            .filter(|access| access.buffer == id)
            .map(unseen_change);
        let op = changes.next()??;
        let identity = op.identity(buffer.scalar?)?;
        let buffer = id.index();
        changes.all(|other| other == Some(op)).then_some(Total {
            buffer,
            op,
            identity,
        })
    };
    kernel
        .buffers
        .iter()
        .take(buffers)
        .filter_map(total)
        .collect()
}
