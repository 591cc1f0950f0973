//! Makes one kernel of several that are launched in a row over one domain.

use std::collections::{HashMap, HashSet};

use crate::ir::{self, Action, Address, BufferId, Expression, Kernel, Label, Operand, Statement};
use crate::passes::{self, Keep};
use crate::{CompilerBug, Numbers, Plan, Planner};

/// One of the launches. It must be of a [fusable](Planner::is_fusable) kernel, and its plan must
/// say that it neither fails nor prints.
#[derive(Clone, Copy, Debug)]
pub struct Link<'a> {
    /// Its kernel.
    pub planner: &'a Planner,
    /// Its parameters.
    pub words: &'a [u64],
    /// For each of its buffers, the position among those of all the launches, which are numbered
    /// as they are first named.
    pub buffers: &'a [usize],
}

impl Planner {
    /// Whether the kernel is simple enough to be fused: it has no loop, and its items do nothing
    /// together and read no image.
    pub fn is_fusable(&self) -> bool {
        let kernel = self.cleaned_kernel();
        let is_plain = |statement: &Statement| {
            !matches!(
                statement.action,
                Action::Loop { .. } | Action::Atomic(_) | Action::Fence(_)
            )
        };
        kernel.tile_rank == 0
            && kernel
                .buffers
                .iter()
                .all(|(_, buffer)| buffer.image.is_none())
            && ir::statements(&kernel.body).all(is_plain)
    }
}

/// A kernel that does what `links` do in turn, unless an item of one may use an element that
/// another item writes in another, or its plan would depend on more than theirs do.
///
/// Its parameters are those of all the links in order, which `numbers` must have. It has no checks,
/// so it serves only launches that have these links' plans. It need not write the buffers for which
/// `is_dropped` holds.
pub fn fuse(
    links: &[Link<'_>],
    numbers: Numbers<'_>,
    is_dropped: &[bool],
) -> Result<Option<Planner>, CompilerBug> {
    let first = links[0].planner.kernel();
    let is_alike = |link: &Link<'_>| {
        (link.planner.kernel().floats, link.planner.kernel().rank) == (first.floats, first.rank)
    };
    if !links.iter().all(is_alike) {
        return Ok(None);
    }
    let mut joiner = Joiner {
        kernel: Kernel {
            floats: first.floats,
            ..Kernel::new(&*first.name, first.location.clone(), first.rank)
        },
        buffers: Vec::new(),
        sizes: HashMap::new(),
        labels: 0,
    };
    links.iter().for_each(|link| joiner.append(link));
    // A parameter that one link only stores can be a part of the next one's index. It may change
    // while the links' plans stay the same.
    let fixed = HashSet::<_>::from_iter(joiner.sizes.into_values());
    let has_one_plan = |planner: &Planner| {
        let mut relevant = planner.relevant_parameters().iter();
        relevant.all(|id| fixed.contains(id))
    };
    let joined = Planner::new(joiner.kernel)?;
    let is_independent = |plan: Plan| plan.independent;
    if !(has_one_plan(&joined) && joined.plan(numbers, None).is_ok_and(is_independent)) {
        return Ok(None);
    }
    let kernel = passes::clean_up(joined.cleaned_kernel().clone(), Keep::Effects)?;
    let fused = Planner::new(without_unseen_stores(kernel, is_dropped))?;
    Ok(Some(fused).filter(has_one_plan))
}

struct Joiner {
    kernel: Kernel,
    buffers: Vec<BufferId>,
    /// The first parameter with each value, among those that the plans fix. Sharing it shows that
    /// two links name the same element, without building the value in.
    sizes: HashMap<(ir::Scalar, u64), ir::ParameterId>,
    labels: u32,
}

impl Joiner {
    fn append(&mut self, link: &Link<'_>) {
        let (part, whole) = (link.planner.cleaned_kernel(), &mut self.kernel);
        let values = copy_all(&part.values, &mut whole.values);
        let variables = copy_all(&part.variables, &mut whole.variables);
        let tables = copy_all(&part.tables, &mut whole.tables);
        let mut parameters = copy_all(&part.parameters, &mut whole.parameters);
        for &id in link.planner.relevant_parameters() {
            let (own, key) = (
                &mut parameters[id.index()],
                (part.parameters[id].ty, link.words[id.index()]),
            );
            *own = *self.sizes.entry(key).or_insert(*own);
        }
        for ((_, buffer), &position) in part.buffers.iter().zip(link.buffers) {
            match self.buffers.get(position) {
                Some(&shared) => whole.buffers[shared].writable |= buffer.writable,
                None => self.buffers.push(whole.buffers.push(buffer.clone())),
            }
        }

        let (mut body, first_label) = (part.body.clone(), self.labels);
        ir::rewrite(&mut body, |_, statement, block| {
            if !matches!(
                statement.action,
                Action::Check(..) | Action::Print(_) | Action::Lend { .. }
            ) {
                block.push(statement);
            }
        });
        ir::for_each_mut(&mut body, &mut |Statement { action, .. }| {
            action
                .results_mut()
                .into_iter()
                .for_each(|value| *value = values[value.index()]);
            for operand in action.operands_mut() {
                if let Operand::Value(value) = operand {
                    *value = values[value.index()];
                }
            }
            match action.address_mut() {
                Some(Address::Variable(id, _)) => *id = variables[id.index()],
                Some(Address::Table(id, _)) => *id = tables[id.index()],
                Some(Address::Buffer { buffer, .. }) => {
                    *buffer = self.buffers[link.buffers[buffer.index()]]
                }
                None => {}
            }
            match action {
                Action::Let(_, Expression::Parameter(id)) => *id = parameters[id.index()],
                Action::Block(Label(label), _) | Action::Break(Label(label)) => {
                    *label += first_label;
                    self.labels = self.labels.max(*label + 1);
                }
                _ => {}
            }
        });
        whole.body.append(&mut body);
    }
}

fn copy_all<T: Clone>(from: &ir::Arena<T>, to: &mut ir::Arena<T>) -> Vec<ir::Handle<T>> {
    from.iter()
        .map(|(_, entry)| to.push(entry.clone()))
        .collect()
}

/// Removes the outermost stores that nothing loads before they are overwritten or dropped. No item
/// may see another's stores.
fn without_unseen_stores(mut kernel: Kernel, is_dropped: &[bool]) -> Kernel {
    let (mut is_unread, mut overwritten) = (is_dropped.to_vec(), HashSet::new());
    let mut kept = Vec::new();
    while let Some(statement) = kernel.body.pop() {
        if let Action::Store(address @ Address::Buffer { buffer, .. }, _) = statement.action
            && (is_unread[buffer.index()] || !overwritten.insert((buffer, address)))
        {
            continue;
        }
        for inner in ir::statements(std::slice::from_ref(&statement)) {
            if let Action::Let(_, Expression::Load(Address::Buffer { buffer, .. })) = inner.action {
                is_unread[buffer.index()] = false;
                overwritten.retain(|&(other, _)| other != buffer);
            }
        }
        kept.push(statement);
    }
    kernel.body = kept.into_iter().rev().collect();
    kernel
}
