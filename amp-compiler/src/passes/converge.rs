//! Keeps the items of a tile together, so that no barrier waits for ever.
//!
//! An item that fails a check cannot end while others wait for it. It goes on along the
//! [`Spine`], computing only the uniform values that steer there, until the tile next looks for
//! failures and ends as one. Where the spine is steered by anything else, the items compare their
//! values through tile memory, and fail if they differ.

use std::mem;

use super::scopes::restore_scopes;
use super::steering::steering;
use crate::analysis::{Failures, Spine, Spread, Uniformity};
use crate::ir::{
    self, Action, Address, Binary, Block, Buffer, BufferId, Builder, Building, Comparison,
    Constant, Counter, Expression, Fences, Kernel, Label, Meeting, MessageId, Operand, Outline,
    Record, Scalar, Statement, TileMemory, VariableId, boolean, usize,
};

/// A loop of so few turns may as well be run to its end after a failure.
const FEW_TURNS: i128 = 1024;

pub(crate) fn converge(kernel: Kernel) -> Kernel {
    let spine = Spine::of(&kernel.body);
    let can_fail =
        ir::statements(&kernel.body).any(|statement| matches!(statement.action, Action::Check(..)));
    let can_disagree = || {
        let uniformity = Uniformity::of(&kernel, &spine, Failures::Impossible);
        uniformity.first_decision(Spread::Observed).is_some()
    };
    if spine.is_empty() || !(can_fail || can_disagree()) {
        return kernel;
    }
    let uniformity = Uniformity::of(&kernel, &spine, Failures::Possible);
    let (mut builder, body) = Builder::new(kernel.clone());
    let mut keeper = Keeper {
        steers: steering(&kernel, &spine, &uniformity),
        outline: Outline::of(&body),
        spine: &spine,
        uniformity: &uniformity,
        end: builder.label(),
        is_well: builder.variable("is well", Scalar::Bool),
        parity: builder.variable("parity", Scalar::USIZE),
        failed: tile_buffer(
            &mut builder,
            "failed",
            Scalar::U32,
            TileMemory {
                len: 2,
                needs_zeros: true,
            },
        ),
        watches: false,
        builder,
    };
    keeper.builder.store(keeper.is_well, boolean(true));
    keeper.builder.store(keeper.parity, usize(0));
    let body = keeper.nested(|keeper| keeper.block(body, 0));
    keeper.builder.push(Action::Block(keeper.end, body));
    restore_scopes(keeper.builder.kernel)
}

fn tile_buffer(builder: &mut Builder, name: &str, ty: Scalar, memory: TileMemory) -> BufferId {
    builder
        .kernel
        .buffers
        .push(Buffer::of_tile(name, ty, memory))
}

struct Keeper<'a> {
    builder: Builder,
    outline: Outline,
    spine: &'a Spine<'a>,
    uniformity: &'a Uniformity<'a>,
    /// For each position, whether a failed item has to run the statement there.
    steers: Vec<bool>,
    /// Around the whole kernel.
    end: Label,
    /// Whether the item has yet to fail.
    is_well: VariableId,
    /// Two flags, used in turn so that none is set while it is being read.
    failed: BufferId,
    parity: VariableId,
    /// Whether the barriers at hand are in a loop that only a failure might end.
    watches: bool,
}

impl Building for Keeper<'_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

impl Keeper<'_> {
    fn block(&mut self, block: Block, mut position: usize) {
        let mut run = Block::new();
        for statement in block {
            if self.steers[position] {
                self.unless_failed(mem::take(&mut run));
                self.steer(statement, position);
            } else {
                run.push(statement);
            }
            position = self.outline.span(position).end;
        }
        self.unless_failed(run);
    }

    fn fail(builder: &mut Builder, is_well: VariableId, record: Record) {
        builder.push(Action::Fail(record));
        builder.store(is_well, boolean(false));
    }

    fn unless_failed(&mut self, mut run: Block) {
        if run.is_empty() {
            return;
        }
        let (builder, label) = (&mut self.builder, &mut None);
        ir::rewrite(&mut run, |_, statement, block| {
            let Action::Check(condition, record) = statement.action else {
                return block.push(statement);
            };
            builder.location = statement.location;
            let label = *label.get_or_insert_with(|| builder.label());
            block.extend(builder.nested(|builder| {
                let failure = builder.nested(|builder| {
                    Self::fail(builder, self.is_well, record);
                    builder.push(Action::Break(label));
                });
                builder.branch(condition, Block::new(), failure);
            }));
        });
        if let Some(label) = *label {
            run = builder.nested(|builder| builder.push(Action::Block(label, run)));
        }
        let is_well = builder.load(self.is_well);
        builder.branch(is_well, run, Block::new());
    }

    /// Writes a statement that failed items run too.
    fn steer(
        &mut self,
        Statement {
            mut action,
            location,
        }: Statement,
        position: usize,
    ) {
        self.builder.location = location.clone();
        let message = self.spine.message_of(position);
        if let Some(message) = message.filter(|_| !action.blocks().is_empty()) {
            for operand in action.operands_mut() {
                if self.uniformity.spread(*operand) != Spread::Uniform {
                    *operand = self.agree(*operand, message);
                }
            }
        }
        match &mut action {
            Action::Meet(Meeting::Barrier(fences), message) if self.watches => {
                let fences = if *fences == Fences::Tile {
                    Fences::Tile
                } else {
                    Fences::All
                };
                return self.end_if_any_failed(fences, *message);
            }
            Action::If { .. } | Action::Block(..) => {
                let starts = self.outline.starts(&action, position);
                for (inner, start) in action.blocks_mut().into_iter().zip(starts) {
                    *inner = self.nested(|this| this.block(mem::take(inner), start));
                }
            }
            Action::Loop {
                label,
                counter,
                body,
            } => {
                let turns = counter.and_then(Counter::turns);
                let is_long = turns.is_none_or(|turns| turns > FEW_TURNS);
                let outer = self.watches;
                self.watches |= is_long;
                let mut turn = Block::new();
                if let Some(message) = message.filter(|_| is_long && !meets_or_leaves(body, *label))
                {
                    turn = self.nested(|this| this.end_if_any_failed(Fences::Tile, message));
                }
                turn.extend(self.nested(|this| this.block(mem::take(body), position + 1)));
                (*body, self.watches) = (turn, outer);
            }
            Action::Let(_, Expression::Binary(Binary::Divide | Binary::Remainder, a, b)) => {
                *b = self.safe_divisor(*a, *b);
            }
            _ => {}
        }
        self.builder.location = location;
        self.builder.push(action);
    }

    /// The divisor, unless the check that a failed item has skipped would have refused it.
    fn safe_divisor(&mut self, dividend: Operand, divisor: Operand) -> Operand {
        let (ty, builder) = (self.builder.kernel.type_of(divisor), &mut self.builder);
        if ty.is_float() {
            return divisor;
        }
        let number = |value| Operand::from(Constant::integer(ty, value));
        let mut is_bad = builder.compare(Comparison::Equal, divisor, number(0));
        if ty.is_signed() {
            let negates = builder.compare(Comparison::Equal, divisor, number(-1));
            let is_least = builder.compare(Comparison::Equal, dividend, number(ty.least()));
            let overflows = builder.binary(Binary::And, negates, is_least);
            is_bad = builder.binary(Binary::Or, is_bad, overflows);
        }
        builder.select(is_bad, number(1), divisor)
    }

    /// The value that all the items have, unless the tile ends here.
    fn agree(&mut self, own: Operand, message: MessageId) -> Operand {
        let (ty, builder) = (self.builder.kernel.type_of(own), &mut self.builder);
        let memory = TileMemory {
            len: 1,
            needs_zeros: false,
        };
        let zero = usize(0);
        let [slot, vouched] = [("agreed", ty), ("vouched", Scalar::Bool)]
            .map(|(name, ty)| Address::element(tile_buffer(builder, name, ty, memory), zero));
        // Only the first item speaks, since stores of different values would race.
        let coordinates = builder.coordinates(builder.kernel.rank);
        let local = coordinates[builder.kernel.outer_rank()..].iter();
        let bits = local.fold(zero, |bits, &k| builder.binary(Binary::Or, bits, k));
        let is_first = builder.compare(Comparison::Equal, bits, zero);
        let is_well = builder.load(self.is_well);
        builder.when(is_first, |builder| {
            builder.push(Action::Store(slot, own));
            builder.push(Action::Store(vouched, is_well));
        });
        builder.push(Action::Meet(Meeting::Barrier(Fences::Tile), message));
        let common = builder.define(Expression::Load(slot), ty);
        let differs = builder.compare(Comparison::NotEqual, common, own);
        let is_vouched = builder.define(Expression::Load(vouched), Scalar::Bool);
        let can_judge = builder.binary(Binary::And, is_well, is_vouched);
        let dissents = builder.binary(Binary::And, can_judge, differs);
        let record = Record {
            message,
            payload: Vec::new(),
        };
        builder.when(dissents, |builder| {
            Self::fail(builder, self.is_well, record)
        });
        self.end_if_any_failed(Fences::Tile, message);
        common
    }

    /// A barrier, after which the tile ends if any of its items has failed.
    fn end_if_any_failed(&mut self, fences: Fences, message: MessageId) {
        let builder = &mut self.builder;
        let (parity, is_well) = (builder.load(self.parity), builder.load(self.is_well));
        let flag = Address::element(self.failed, parity);
        let [no, yes] = [0, 1].map(|bit| Operand::from(Constant::integer(Scalar::U32, bit)));
        let raise = builder.nested(|builder| builder.push(Action::Store(flag, yes)));
        builder.branch(is_well, Block::new(), raise);
        builder.push(Action::Meet(Meeting::Barrier(fences), message));
        let raised = builder.define(Expression::Load(flag), Scalar::U32);
        let has_failed = builder.compare(Comparison::NotEqual, raised, no);
        builder.when(has_failed, |builder| builder.push(Action::Break(self.end)));
        let other = builder.binary(Binary::Xor, parity, usize(1));
        builder.store(self.parity, other);
    }
}

/// Whether each path through a turn of the loop `label` comes to a barrier or leaves the loop.
fn meets_or_leaves(block: &Block, label: Label) -> bool {
    for statement in block {
        let inner = || ir::actions(std::slice::from_ref(statement));
        let may_skip_ahead = |action: &Action| match *action {
            Action::Break(to) if to == label => false,
            Action::Break(to) | Action::Continue(to) => inner().all(|own| own.label() != Some(to)),
            _ => false,
        };
        match &statement.action {
            Action::Meet(Meeting::Barrier(_), _) => return true,
            Action::Break(to) => return *to == label,
            Action::If {
                then, otherwise, ..
            } if meets_or_leaves(then, label) && meets_or_leaves(otherwise, label) => {
                return true;
            }
            _ if inner().any(may_skip_ahead) => return false,
            _ => {}
        }
    }
    false
}
