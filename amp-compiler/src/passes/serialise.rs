//! Lets one work-item run a whole tile, as a loop over its items between each barrier and the next.
//!
//! A CPU's driver would do the same, but PoCL does it wrongly when barriers are under conditions.
//! What steers the [`Spine`] runs once. Each *run* of other statements gets a loop, and whatever
//! an item carries from one run to another goes in an array.

use std::collections::{HashMap, HashSet};
use std::mem;

use amp_core::tile::SUBGROUP_SIZE;

use super::steering::steering;
use crate::analysis::{Failures, Spine, Uniformity};
use crate::ir::{
    self, Action, Address, Binary, Block, Builder, Building, Comparison, Constant, Expression,
    Kernel, Label, Meeting, MessageId, Operand, Outline, Record, Scalar, Statement, ValueId,
    Variable, VariableId, boolean, usize,
};

/// A value that takes no more operations is computed again in each run, so that the driver can see
/// how it follows from the item's number.
const MAX_RECOMPUTED: usize = 32;

/// Takes a kernel whose tiles have been dealt to work-groups.
pub(crate) fn serialise(kernel: Kernel) -> Kernel {
    let spine = Spine::of(&kernel.body);
    let steers = steering(
        &kernel,
        &spine,
        &Uniformity::of(&kernel, &spine, Failures::Impossible),
    );
    let steering = ir::statements(&kernel.body)
        .zip(&steers)
        .filter(|(_, steers)| **steers);
    let tile_wide = steering.filter_map(|(statement, _)| match statement.action {
        Action::Store(Address::Variable(variable, _), _) => Some(variable),
        _ => None,
    });
    let (builder, body) = Builder::new(kernel.clone());
    let mut serialiser = Serialiser {
        items: kernel.tile_items.unwrap_or(1),
        outline: Outline::of(&body),
        spine: &spine,
        tile_wide: tile_wide.collect(),
        steers,
        builder,
        origins: HashMap::new(),
        saved: HashMap::new(),
        users: HashMap::new(),
        spread: HashMap::new(),
        left: Vec::new(),
        left_early: HashSet::new(),
    };
    serialiser.survey(&body, 0, false);
    serialiser.block(body, 0);
    Kernel {
        rank: 1,
        tile_rank: 0,
        ..serialiser.builder.kernel
    }
}

/// Names a run by the position of its first statement.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Run(usize);

/// Where a value comes from that each item has its own of.
struct Origin {
    run: Run,
    /// Its expression and how many operations it takes, if it can be computed again.
    recipe: Option<(Expression, usize)>,
}

struct Serialiser<'a> {
    builder: Builder,
    items: usize,
    outline: Outline,
    spine: &'a Spine<'a>,
    steers: Vec<bool>,
    /// The variables that steer.
    tile_wide: HashSet<VariableId>,
    origins: HashMap<ValueId, Origin>,
    /// The array for each value that is used in a later run.
    saved: HashMap<ValueId, VariableId>,
    /// The first run that uses each variable of the items' own.
    users: HashMap<VariableId, Run>,
    /// The array for each of those that has to last longer than a run.
    spread: HashMap<VariableId, VariableId>,
    /// The labels that some jump in a run goes to.
    left_early: HashSet<Label>,
    /// For each of those that encloses the run at hand, which items have jumped.
    left: Vec<(Label, VariableId)>,
}

/// One item's turn in a run.
struct Turn {
    item: Operand,
    /// The label of the loop over the items.
    label: Label,
    imported: HashMap<ValueId, Operand>,
}

impl Building for Serialiser<'_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

impl Serialiser<'_> {
    fn array(&mut self, name: &str, ty: Scalar, in_each: usize) -> VariableId {
        let len = Some(self.items.saturating_mul(in_each));
        self.builder.kernel.variables.push(Variable {
            name: name.into(),
            ty,
            len,
        })
    }

    fn survey(&mut self, block: &Block, mut position: usize, repeats: bool) {
        let mut run = Run(position);
        for statement in block {
            let end = self.outline.span(position).end;
            if self.steers[position] {
                let action = &statement.action;
                self.note_operands(action, Run(position));
                if let Action::Meet(..) = action {
                    self.note_results(action, Run(position));
                }
                let starts = self.outline.starts(action, position);
                for (inner, start) in action.blocks().into_iter().zip(starts) {
                    self.survey(
                        inner,
                        start,
                        repeats || matches!(action, Action::Loop { .. }),
                    );
                }
                run = Run(end);
            } else {
                for inner in ir::statements(std::slice::from_ref(statement)) {
                    self.note(&inner.action, run, repeats);
                }
            }
            position = end;
        }
    }

    fn note(&mut self, action: &Action, run: Run, repeats: bool) {
        self.note_operands(action, run);
        self.note_results(action, run);
        if let Action::Break(label) | Action::Continue(label) = *action {
            self.left_early.insert(label);
        }
        if let Some(&Address::Variable(id, _)) = action.address()
            && !self.tile_wide.contains(&id)
            && (*self.users.entry(id).or_insert(run) != run || repeats)
            && !self.spread.contains_key(&id)
        {
            let Variable { name, ty, len } = self.builder.kernel.variables[id].clone();
            let array = self.array(&name, ty, len.unwrap_or(1));
            self.spread.insert(id, array);
        }
    }

    fn note_operands(&mut self, action: &Action, run: Run) {
        for operand in action.operands() {
            if let Operand::Value(value) = *operand
                && self
                    .origins
                    .get(&value)
                    .is_some_and(|origin| origin.run != run && origin.recipe.is_none())
                && !self.saved.contains_key(&value)
            {
                let ir::Value { name, ty } = self.builder.kernel.values[value].clone();
                let array = self.array(&name.unwrap_or_default(), ty, 1);
                self.saved.insert(value, array);
            }
        }
    }

    fn note_results(&mut self, action: &Action, run: Run) {
        let cost_of = |operand: &Operand| match operand {
            Operand::Value(value) if let Some(origin) = self.origins.get(value) => {
                Some(origin.recipe.as_ref()?.1)
            }
            _ => Some(0),
        };
        let recipe = match action {
            Action::Let(_, Expression::Load(_) | Expression::Math(..)) => None,
            Action::Let(_, expression) => {
                let cost = expression
                    .operands()
                    .into_iter()
                    .map(cost_of)
                    .sum::<Option<usize>>();
                cost.filter(|&cost| cost < MAX_RECOMPUTED)
                    .map(|cost| (expression.clone(), cost + 1))
            }
            _ => None,
        };
        for &value in action.results() {
            self.origins.insert(
                value,
                Origin {
                    run,
                    recipe: recipe.clone(),
                },
            );
        }
    }

    fn block(&mut self, block: Block, mut position: usize) {
        let (mut statements, mut run) = (Block::new(), Run(position));
        for statement in block {
            let end = self.outline.span(position).end;
            if self.steers[position] {
                self.run(mem::take(&mut statements), mem::replace(&mut run, Run(end)));
                self.steer(statement, position);
            } else {
                statements.push(statement);
            }
            position = end;
        }
        self.run(statements, run);
    }

    fn each_item(&mut self, write: impl FnOnce(&mut Self, &mut Turn)) {
        let (label, value) = (self.builder.label(), self.builder.value(Scalar::USIZE));
        let mut turn = Turn {
            item: value.into(),
            label,
            imported: HashMap::new(),
        };
        let body = self.nested(|this| write(this, &mut turn));
        let counter = Some(ir::Counter {
            value,
            start: usize(0),
            end: usize(self.items),
        });
        self.builder.push(Action::Loop {
            label,
            counter,
            body,
        });
    }

    fn load(&mut self, array: VariableId, index: Operand) -> Operand {
        let ty = self.builder.kernel.variables[array].ty;
        self.builder
            .define(Expression::Load(Address::Variable(array, Some(index))), ty)
    }

    fn store(&mut self, array: VariableId, index: Operand, value: Operand) {
        self.builder
            .push(Action::Store(Address::Variable(array, Some(index)), value));
    }

    /// The item's value of an operand from an earlier run.
    fn import(&mut self, operand: Operand, turn: &mut Turn) -> Operand {
        let Operand::Value(value) = operand else {
            return operand;
        };
        let Some(origin) = self.origins.get(&value) else {
            return operand;
        };
        if let Some(&imported) = turn.imported.get(&value) {
            return imported;
        }
        let imported = match origin.recipe.clone() {
            Some((Expression::Coordinate(1), _)) => turn.item,
            Some((mut expression, _)) => {
                for input in expression.operands_mut() {
                    *input = self.import(*input, turn);
                }
                self.builder
                    .define(expression, self.builder.kernel.values[value].ty)
            }
            None => self.load(self.saved[&value], turn.item),
        };
        *turn.imported.entry(value).or_insert(imported)
    }

    fn run(&mut self, mut statements: Block, run: Run) {
        if statements.is_empty() {
            return;
        }
        self.each_item(|this, turn| {
            for (_, flags) in this.left.clone() {
                let has_left = this.load(flags, turn.item);
                this.builder.when(has_left, |builder| builder.push(Action::Continue(turn.label)));
            }
            ir::for_each_mut(&mut statements, &mut |statement| {
                for operand in statement.action.operands_mut() {
                    if matches!(operand, Operand::Value(value) if this.origins.get(value).is_some_and(|origin| origin.run != run)) {
                        *operand = this.import(*operand, turn);
                    }
                }
            });
            ir::rewrite(&mut statements, |_, statement, block| {
                this.builder.location = statement.location;
                block.extend(this.nested(|this| this.in_run(statement.action, turn)));
            });
            this.builder.kernel.body.extend(statements);
        });
    }

    fn in_run(&mut self, mut action: Action, turn: &Turn) {
        if let Some(Address::Variable(id, index)) = action.address_mut()
            && let Some(&array) = self.spread.get(id)
        {
            let len = self.builder.kernel.variables[*id].len.unwrap_or(1);
            let first = self.builder.binary(Binary::Multiply, turn.item, usize(len));
            (*id, *index) = (
                array,
                Some(
                    self.builder
                        .binary(Binary::Add, first, index.unwrap_or(usize(0))),
                ),
            );
        }
        match &mut action {
            Action::Let(_, expression @ Expression::Coordinate(1)) => {
                *expression = Expression::Cast(turn.item)
            }
            Action::Break(to) | Action::Continue(to)
                if let Some(&(_, flags)) = self.left.iter().find(|(label, _)| label == to) =>
            {
                self.store(flags, turn.item, boolean(true));
                action = Action::Continue(turn.label);
            }
            Action::Fence(_) => return,
            _ => {}
        }
        let results: Vec<_> = action.results().into_iter().copied().collect();
        self.builder.push(action);
        for value in results {
            self.export(value, value.into(), turn);
        }
    }

    fn export(&mut self, name: ValueId, value: Operand, turn: &Turn) {
        if let Some(&array) = self.saved.get(&name) {
            self.store(array, turn.item, value);
        }
    }

    fn steer(
        &mut self,
        Statement {
            mut action,
            location,
        }: Statement,
        position: usize,
    ) {
        self.builder.location = location.clone();
        if let Action::Meet(meeting, _) = action {
            return self.exchange(meeting);
        }
        if let Some(message) = self.spine.message_of(position) {
            for operand in action.operands_mut() {
                *operand = self.agree(*operand, message);
            }
        }
        let label = action
            .label()
            .filter(|label| self.left_early.contains(label));
        let starts = self.outline.starts(&action, position);
        for (inner, start) in action.blocks_mut().into_iter().zip(starts) {
            *inner = self.nested(|this| {
                let outer = this.left.len();
                if let Some(label) = label {
                    let flags = this.array("has left", Scalar::Bool, 1);
                    this.each_item(|this, turn| this.store(flags, turn.item, boolean(false)));
                    this.left.push((label, flags));
                }
                this.block(mem::take(inner), start);
                this.left.truncate(outer);
            });
        }
        self.builder.location = location;
        self.builder.push(action);
    }

    /// The value that all the items have; the launch fails if they differ.
    fn agree(&mut self, own: Operand, message: MessageId) -> Operand {
        if !matches!(own, Operand::Value(value) if self.origins.contains_key(&value)) {
            return own;
        }
        let mut first = Turn {
            item: usize(0),
            label: self.builder.label(),
            imported: HashMap::new(),
        };
        let common = self.import(own, &mut first);
        self.each_item(|this, turn| {
            let (own, builder) = (this.import(own, turn), &mut this.builder);
            let agrees = builder.compare(Comparison::Equal, own, common);
            let tile = builder.define(Expression::Coordinate(0), Scalar::USIZE);
            let first = builder.binary(Binary::Multiply, tile, usize(this.items));
            let payload = vec![builder.binary(Binary::Add, first, turn.item)];
            builder.push(Action::Check(agrees, Record { message, payload }));
        });
        common
    }

    fn exchange(&mut self, meeting: Meeting) {
        let (result, offer, lane) = match meeting {
            Meeting::Barrier(_) => return,
            Meeting::Shuffle {
                result,
                offer,
                lane,
            } => (result, offer, Some(lane)),
            Meeting::Ballot { result, vote } => (result, vote, None),
        };
        let offers = self.array("offers", Scalar::U32, 1);
        self.each_item(|this, turn| {
            let offer = this.import(offer, turn);
            let offer = this.builder.cast(offer, Scalar::U32);
            this.store(offers, turn.item, offer);
        });
        let last = usize(self.items - 1);
        self.each_item(|this, turn| {
            let first = this
                .builder
                .binary(Binary::And, turn.item, usize(!(SUBGROUP_SIZE - 1)));
            let offer_of = |this: &mut Self, lane| {
                let item = this.builder.binary(Binary::Add, first, lane);
                let is_there = this.builder.compare(Comparison::LessOrEqual, item, last);
                let item = this.builder.select(is_there, item, last);
                let offer = this.load(offers, item);
                this.builder
                    .select(is_there, offer, Constant::integer(Scalar::U32, 0).into())
            };
            let taken = match lane {
                Some(lane) => {
                    let lane = this.import(lane, turn);
                    let lane = this.builder.cast(lane, Scalar::USIZE);
                    offer_of(this, lane)
                }
                None => (0..SUBGROUP_SIZE).fold(
                    Constant::integer(Scalar::U32, 0).into(),
                    |votes, lane| {
                        let vote = offer_of(this, usize(lane));
                        let bit = this.builder.binary(Binary::ShiftLeft, vote, usize(lane));
                        this.builder.binary(Binary::Or, votes, bit)
                    },
                ),
            };
            this.export(result, taken, turn);
        });
    }
}
