//! Removes jumps to where control would go anyway, and the blocks that nothing then leaves.
//!
//! `if c { a; break }; b` at the end of the block that it leaves becomes `if c { a } else { b }`.

use std::collections::{HashMap, HashSet};
use std::mem;

use crate::ir::{Action, Block, Kernel, Label, Statement, ends_in_jump};

/// Jumps are traded for nesting only this deep, so that a long run of early returns stays flat.
const MAX_DEPTH: usize = 16;

pub(super) fn tidy_jumps(mut kernel: Kernel) -> Kernel {
    let mut tidier = Tidier::default();
    let end = tidier.point();
    kernel.body = tidier.block(kernel.body, end, 0);
    kernel
}

/// A place that control reaches. Constructs that end together share one.
#[derive(Clone, Copy, PartialEq)]
struct Point(usize);

#[derive(Default)]
struct Tidier {
    points: usize,
    breaks: HashMap<Label, Point>,
    continues: HashMap<Label, Point>,
    broken: HashSet<Label>,
}

impl Tidier {
    fn point(&mut self) -> Point {
        self.points += 1;
        Point(self.points)
    }

    fn jumps_to(&self, statement: Option<&Statement>, point: Point) -> bool {
        match statement.map(|statement| &statement.action) {
            Some(Action::Break(label)) => self.breaks[label] == point,
            Some(Action::Continue(label)) => self.continues[label] == point,
            _ => false,
        }
    }

    /// Tidies a block after which control goes to `end`.
    fn block(&mut self, mut block: Block, end: Point, depth: usize) -> Block {
        if self.jumps_to(block.last(), end) {
            block.pop();
        }
        let mut tidied = Block::with_capacity(block.len());
        let mut rest = block.into_iter();
        while let Some(mut statement) = rest.next() {
            if let Action::If {
                then, otherwise, ..
            } = &mut statement.action
                && depth < MAX_DEPTH
            {
                if self.jumps_to(then.last(), end) && !ends_in_jump(otherwise) {
                    otherwise.extend(&mut rest);
                } else if self.jumps_to(otherwise.last(), end) && !ends_in_jump(then) {
                    then.extend(&mut rest);
                }
            }
            let after = if rest.len() == 0 { end } else { self.point() };
            self.inside(&mut statement.action, after, depth + 1);
            match statement.action {
                Action::Block(label, body) if !self.broken.contains(&label) => tidied.extend(body),
                _ => tidied.push(statement),
            }
            if ends_in_jump(&tidied) {
                break;
            }
        }
        tidied
    }

    fn inside(&mut self, action: &mut Action, after: Point, depth: usize) {
        let mut end = after;
        match *action {
            Action::Block(label, _) => {
                self.breaks.insert(label, after);
            }
            Action::Loop { label, .. } => {
                end = self.point();
                self.breaks.insert(label, after);
                self.continues.insert(label, end);
            }
            Action::Break(label) => {
                self.broken.insert(label);
            }
            _ => {}
        }
        for inner in action.blocks_mut() {
            *inner = self.block(mem::take(inner), end, depth);
        }
    }
}
