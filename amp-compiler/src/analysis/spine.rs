//! The *spine* of a tiled kernel: the statements that decide which meetings an item comes to.
//!
//! It has the meetings, the jumps that can skip any part of the spine, and whatever encloses those.
//! All the items of a tile must take the same path along it.

use std::collections::HashMap;

use crate::ir::{Action, Block, Label, MessageId, Statement};

#[derive(Debug)]
struct Node<'a> {
    statement: &'a Statement,
    parent: Option<usize>,
    /// The position after the statement, and after the block that it is in.
    end: usize,
    block_end: usize,
    /// The position of a meeting that it decides, if it is on the spine.
    decides: Option<usize>,
}

#[derive(Debug)]
pub(crate) struct Spine<'a> {
    /// By position.
    nodes: Vec<Node<'a>>,
    labels: HashMap<Label, usize>,
}

impl<'a> Spine<'a> {
    pub(crate) fn of(body: &'a Block) -> Self {
        let mut spine = Self {
            nodes: Vec::new(),
            labels: HashMap::new(),
        };
        spine.add(body, None);
        let positions = 0..spine.nodes.len();
        for position in positions.clone() {
            if let Action::Meet(..) = spine.nodes[position].statement.action {
                spine.mark(position, position);
            }
        }
        loop {
            let members: Vec<_> = positions.clone().filter(|&at| spine.has(at)).collect();
            let skipping = |at| Some((at, spine.skipped_by(at, &members)?));
            let others = positions.clone().filter(|&at| !spine.has(at));
            let found: Vec<_> = others.filter_map(skipping).collect();
            if found.is_empty() {
                return spine;
            }
            for (jump, meeting) in found {
                spine.mark(jump, meeting);
            }
        }
    }

    fn add(&mut self, block: &'a Block, parent: Option<usize>) {
        let mut positions = Vec::with_capacity(block.len());
        for statement in block {
            let position = self.nodes.len();
            positions.push(position);
            self.nodes.push(Node {
                statement,
                parent,
                end: 0,
                block_end: 0,
                decides: None,
            });
            self.labels
                .extend(statement.action.label().map(|label| (label, position)));
            for inner in statement.action.blocks() {
                self.add(inner, Some(position));
            }
            self.nodes[position].end = self.nodes.len();
        }
        for position in positions {
            self.nodes[position].block_end = self.nodes.len();
        }
    }

    fn mark(&mut self, position: usize, meeting: usize) {
        let mut next = Some(position);
        while let Some(at) = next.filter(|&at| !self.has(at)) {
            self.nodes[at].decides = Some(meeting);
            next = self.nodes[at].parent;
        }
    }

    /// A meeting that hangs on whether the statement at `position` runs, if that is a jump.
    fn skipped_by(&self, position: usize, members: &[usize]) -> Option<usize> {
        let action = &self.nodes[position].statement.action;
        let (Action::Break(label) | Action::Continue(label)) = action else {
            return None;
        };
        let (target, mut at) = (self.labels[label], position);
        while at != target {
            let Node {
                end,
                block_end,
                parent,
                ..
            } = self.nodes[at];
            let next = members.get(members.partition_point(|&member| member < end));
            if let Some(&member) = next.filter(|&&member| member < block_end) {
                return self.nodes[member].decides;
            }
            at = parent?;
            let skips_turns = matches!(self.nodes[at].statement.action, Action::Loop { .. })
                && (at != target || matches!(action, Action::Break(_)));
            if skips_turns && self.has(at) {
                return self.nodes[at].decides;
            }
        }
        None
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.members().next().is_none()
    }

    pub(crate) fn has(&self, position: usize) -> bool {
        self.nodes[position].decides.is_some()
    }

    /// A meeting that the statement at `position` decides.
    pub(crate) fn meeting_of(&self, position: usize) -> Option<&'a Statement> {
        Some(self.nodes[self.nodes[position].decides?].statement)
    }

    /// The message of that meeting.
    pub(crate) fn message_of(&self, position: usize) -> Option<MessageId> {
        match self.meeting_of(position)?.action {
            Action::Meet(_, message) => Some(message),
            _ => None,
        }
    }

    /// The statements on the spine, with their positions.
    pub(crate) fn members(&self) -> impl Iterator<Item = (usize, &'a Statement)> {
        let nodes = self.nodes.iter().enumerate();
        nodes.filter_map(|(position, node)| node.decides.map(|_| (position, node.statement)))
    }
}
