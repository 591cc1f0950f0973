//! One pass over a kernel, with the parameters of a launch, noting each access and each check
//! that may fail.

use std::collections::HashMap;

use super::affine::{Affine, Symbol};
use super::arithmetic::Quotients;
use super::coverage::Patch;
use super::facts::{Facts, Items};
use super::interval::Interval;
use super::known::Known;
use super::loops::Guesses;
use super::state::State;
use super::survey::Finding;
use super::values::unknown;
use super::{Access, AccessKind, Analyser};
use crate::ir::{
    Action, Address, Block, BufferId, Expression, Fences, Kernel, Label, Meeting, Operand, Scalar,
    Statement, VariableId,
};
use crate::{LowerError, Numbers};

pub(super) struct Walk<'a> {
    pub(super) analyser: &'a Analyser,
    pub(super) kernel: &'a Kernel,
    pub(super) inputs: Numbers<'a>,
    pub(super) guesses: Guesses,
    pub(super) values: Vec<Option<Known>>,
    /// Includes all that has been stored to each array of integers, on any path.
    pub(super) arrays: HashMap<VariableId, Interval>,
    /// The position after every loop that has been entered.
    pub(super) loops_end: usize,
    pub(super) quotients: Quotients,
    /// What is known at the jumps to each label that have been seen.
    pub(super) breaks: HashMap<Label, State>,
    pub(super) continues: HashMap<Label, State>,
    pub(super) accesses: Vec<Access>,
    /// The elements in each buffer; for tile memory, once it has been allocated.
    pub(super) lens: Vec<Option<usize>>,
    /// Why no device can run the launch.
    pub(super) refusal: Option<LowerError>,
    /// For each buffer, whether an item may load what it has not itself stored.
    pub(super) reads_old: Vec<bool>,
    /// The positions of the checks that may fail and the prints that may run.
    pub(super) reports: Vec<usize>,
    pub(super) findings: Vec<Option<Finding>>,
    /// What counts the turns of each loop that has a counter.
    pub(super) turns: HashMap<Label, Symbol>,
    /// Roughly how many times an item runs the statement at hand, and all statements so far.
    pub(super) repeats: f64,
    pub(super) work: f64,
    pub(super) can_fail: bool,
    pub(super) prints: bool,
}

impl<'a> Walk<'a> {
    /// Follows `items` through the kernel, and says what is known of all those that finish.
    pub(super) fn of(
        analyser: &'a Analyser,
        inputs: Numbers<'a>,
        items: &Items,
    ) -> (Self, Option<State>) {
        let mut guesses = Guesses::default();
        loop {
            let mut walk = Self::new(analyser, inputs, guesses);
            let end = walk.block(&analyser.kernel.body, 0, State::new(Facts::new(items)));
            if !walk.guesses.retry() {
                return (walk, end);
            }
            guesses = walk.guesses;
        }
    }

    fn new(analyser: &'a Analyser, inputs: Numbers<'a>, guesses: Guesses) -> Self {
        let kernel = &analyser.kernel;
        Self {
            analyser,
            kernel,
            inputs,
            guesses,
            values: vec![None; kernel.values.len()],
            arrays: HashMap::new(),
            loops_end: 0,
            quotients: Quotients::default(),
            breaks: HashMap::new(),
            continues: HashMap::new(),
            accesses: Vec::new(),
            lens: (0..kernel.buffers.len())
                .map(|k| inputs.lens.get(k).copied())
                .collect(),
            refusal: None,
            reads_old: vec![false; kernel.buffers.len()],
            reports: Vec::new(),
            findings: vec![
                None;
                if analyser.relevance.keeps_findings {
                    kernel.values.len()
                } else {
                    0
                }
            ],
            turns: HashMap::new(),
            repeats: 1.0,
            work: 0.0,
            can_fail: false,
            prints: false,
        }
    }

    /// The state after a block that starts at `position`, if its end can be reached.
    pub(super) fn block(
        &mut self,
        block: &Block,
        mut position: usize,
        mut state: State,
    ) -> Option<State> {
        self.work += self.repeats * block.len() as f64;
        for statement in block {
            state = self.statement(statement, position, state)?;
            position = self.analyser.outline.span(position).end;
        }
        Some(state)
    }

    fn statement(
        &mut self,
        statement: &Statement,
        position: usize,
        mut state: State,
    ) -> Option<State> {
        match statement.action {
            Action::Allocate(buffer, len) => {
                self.allocate(buffer, len, &statement.location, &state);
                Some(state)
            }
            Action::If {
                condition,
                ref then,
                ref otherwise,
            } => {
                let condition = self.condition(condition, &state.facts);
                let [start, middle] = self.analyser.outline.starts(&statement.action, position);
                let taken = state.clone().assume(&condition, true);
                let taken = taken.and_then(|state| self.block(then, start, state));
                let other = state.assume(&condition, false);
                let other = other.and_then(|state| self.block(otherwise, middle, state));
                State::either(taken, other)
            }
            Action::Block(label, ref body) => {
                let end = self.block(body, position + 1, state);
                State::either(end, self.breaks.remove(&label))
            }
            Action::Loop {
                label,
                counter,
                ref body,
            } => self.repeat(label, counter, body, position, state),
            Action::Break(label) => arrive(&mut self.breaks, label, state),
            Action::Continue(label) => arrive(&mut self.continues, label, state),
            Action::Check(condition, _) => {
                let condition = self.condition(condition, &state.facts);
                if condition.assume(false, state.facts.clone()).is_none() {
                    return Some(state);
                }
                self.can_fail = true;
                self.reports.push(position);
                state.assume(&condition, true)
            }
            ref action => {
                self.simple(action, position, &mut state);
                Some(state)
            }
        }
    }

    /// Follows a statement that always goes on to the next.
    fn simple(&mut self, action: &Action, position: usize, state: &mut State) {
        let relevance = &self.analyser.relevance;
        match *action {
            Action::Let(value, ref expression) => {
                let ty = self.kernel.values[value].ty;
                if let Expression::Load(address) = *expression {
                    self.access(AccessKind::Load, address, ty, position, state);
                }
                if relevance.has_value(value) {
                    let known = self
                        .evaluate(expression, ty, position, state)
                        .or_else(|| self.compare_floats(value, expression));
                    self.values[value.index()] =
                        Some(known.unwrap_or_else(|| unknown(ty, &state.facts)));
                    if relevance.keeps_findings {
                        self.find(value, Some(expression), &state.facts);
                    }
                }
            }
            Action::Store(Address::Variable(variable, None), value)
                if relevance.has_variable(variable) =>
            {
                state.set(variable, self.known(value, &state.facts));
            }
            Action::Store(Address::Variable(array, Some(_)), value)
                if relevance.has_variable(array) =>
            {
                let range = self.integer(value, &state.facts).range(&state.facts);
                self.arrays
                    .entry(array)
                    .and_modify(|all| *all = all.hull(range))
                    .or_insert(range);
            }
            Action::Store(address, value) => {
                self.access(
                    AccessKind::Store,
                    address,
                    self.kernel.type_of(value),
                    position,
                    state,
                );
            }
            Action::Lend {
                buffer,
                start,
                len,
                is_mutable,
            } => {
                let kind = if is_mutable {
                    AccessKind::Lend
                } else {
                    AccessKind::Share
                };
                self.lend(kind, buffer, [start, len], position, &state.facts)
            }
            Action::Atomic(atomic) => {
                let ty = self.kernel.values[atomic.result].ty;
                self.access(AccessKind::Atomic, atomic.address, ty, position, state);
            }
            Action::Meet(Meeting::Barrier(Fences::Tile | Fences::All), _) => self.barrier(state),
            Action::Print(_) => {
                self.prints = true;
                self.reports.push(position);
            }
            _ => {}
        }
    }

    fn form(&self, index: Operand, facts: &Facts) -> Affine {
        match index {
            Operand::Constant(constant) => i128::from(constant.bits()).into(),
            Operand::Value(_) => self.integer(index, facts).exact(facts),
        }
    }

    /// The part of `range` that is inside a buffer, as every access that runs is.
    pub(super) fn inside(&self, buffer: BufferId, range: Interval) -> Option<Interval> {
        Interval::between(0, self.lens[buffer.index()]? as i128 - 1)?.intersect(range)
    }

    fn access(
        &mut self,
        kind: AccessKind,
        address: Address,
        ty: Scalar,
        position: usize,
        state: &mut State,
    ) {
        let Address::Buffer {
            buffer,
            element,
            offset,
        } = address
        else {
            return;
        };
        let element = self.form(element, &state.facts);
        let Some(range) = self.inside(buffer, state.facts.range(&element)) else {
            return;
        };
        let patch = Patch {
            buffer,
            element: element.clone(),
            repeats: Default::default(),
            offset: self.form(offset, &state.facts),
            len: ty.size() as i128,
        };
        match kind {
            AccessKind::Store => state.stores.insert(patch),
            _ if state.filled.contains(&buffer) => {}
            _ => self.reads_old[buffer.index()] |= !state.stores.cover(&patch, &state.facts),
        }
        self.accesses.push(Access {
            position,
            buffer,
            kind,
            element,
            range,
            has_constant_offset: kind != AccessKind::Atomic && offset.constant().is_some(),
            most_elements: 1,
            facts: state.facts.clone(),
        });
    }

    fn lend(
        &mut self,
        kind: AccessKind,
        buffer: BufferId,
        [start, len]: [Operand; 2],
        position: usize,
        facts: &Facts,
    ) {
        let (element, len) = (self.form(start, facts), self.form(len, facts));
        let most_elements = facts.range(&len).narrowed(Interval::of(Scalar::USIZE)).high;
        let end = element
            .plus(1, &len)
            .map_or(Interval::ALL, |end| facts.range(&end));
        let range = Interval::between(facts.range(&element).low, end.high - 1);
        if let Some(range) = range.and_then(|range| self.inside(buffer, range))
            && most_elements > 0
        {
            self.accesses.push(Access {
                position,
                buffer,
                kind,
                element,
                range,
                has_constant_offset: false,
                most_elements,
                facts: facts.clone(),
            });
        }
    }
}

/// Ends a path at a jump.
fn arrive(arrivals: &mut HashMap<Label, State>, label: Label, state: State) -> Option<State> {
    let joined = State::either(arrivals.remove(&label), Some(state))?;
    arrivals.insert(label, joined);
    None
}
